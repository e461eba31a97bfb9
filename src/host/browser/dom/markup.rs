//! Markup to nodes, by `html5ever`.
//!
//! The parser cannot hold the VM, since scripts run between its steps. So it writes down what it
//! wants done, by the numbers of nodes, and that is carried out whenever it pauses.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::TokenizerOpts;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ParseOpts, QualName, TokenizerResult, ns};

use super::tree::Kind;
use super::{Element, Node};
use crate::engine::HeapSlot;
use crate::engine::{Completion, List, Vm};
use crate::host::browser::page;

/// The limits are checked after each piece of markup of this size.
const CHUNK_BYTES: usize = 1024;
/// A recorded step, and the node that it may create.
const BYTES_PER_STEP: usize = 256;
const WORK_PER_BYTE: usize = 16;
const WORK_PER_OPEN_ELEMENT: usize = 4;

/// Parses a whole document, a `<script>` at a time.
pub(crate) struct Parser {
    parser: html5ever::Parser<Sink>,
    /// By their numbers.
    nodes: List,
    /// What the parser has not been given yet.
    rest: RefCell<StrTendril>,
    /// The spaces in an unfinished token. Each may start an attribute, which the parser compares
    /// with all the earlier ones.
    pending_space_count: Cell<usize>,
}

enum Progress {
    /// A script has ended, with its first line.
    Script(Element, u64),
    NeedsInput,
    Done,
}

#[derive(Clone)]
struct Handle {
    number: usize,
    /// Empty unless it is an element.
    name: QualName,
    line: u64,
}

enum Step {
    CreateElement(QualName, Vec<Attribute>),
    CreateComment(StrTendril),
    CreateDoctype(StrTendril),
    /// Numbers the content of this template.
    NameContent(usize),
    Append(usize, NodeOrText<Handle>),
    /// With the node to append to instead, if the sibling has no parent.
    InsertBefore(usize, Option<usize>, NodeOrText<Handle>),
    AddAttributes(usize, Vec<Attribute>),
    Remove(usize),
    MoveChildren(usize, usize),
}

#[derive(Default)]
struct Sink {
    steps: RefCell<Vec<Step>>,
    /// Number 0 is the root.
    last_number: Cell<usize>,
    line: Cell<u64>,
    /// The memory that `steps` need. Misnested tags make it quadratic in the markup's length, so
    /// steps beyond `max_bytes` are dropped, and the run then halts.
    pending_bytes: Cell<usize>,
    max_bytes: Cell<usize>,
    /// How often the parser has looked at an open element.
    visit_count: Cell<usize>,
}

impl Parser {
    pub fn new(vm: &Vm, document: Node, markup: &str) -> Parser {
        Parser::start(
            vm,
            html5ever::parse_document(Sink::new(vm), create_options()),
            document,
            markup,
        )
    }

    fn start(vm: &Vm, parser: html5ever::Parser<Sink>, root: Node, markup: &str) -> Parser {
        Parser {
            parser,
            nodes: List::over(vm.array_from_values(&[root.into()])),
            rest: RefCell::new(markup.strip_prefix('\u{feff}').unwrap_or(markup).into()),
            pending_space_count: Cell::new(0),
        }
    }

    /// Builds the tree as far as the end of the next script, and gives that and its first line.
    pub fn next_script(&self, vm: &mut Vm) -> Completion<Option<(Element, u64)>> {
        loop {
            let result = self.feed(vm);
            vm.check_working_memory(self.sink().pending_bytes.take())?;
            let progress = self.apply_steps(vm, result);
            vm.poll_in_builtin()?;
            match progress {
                Progress::Script(script, line) => return Ok(Some((script, line))),
                Progress::NeedsInput => {}
                Progress::Done => return Ok(None),
            }
        }
    }

    /// Builds the rest without checking the limits, for markup that comes from the options and not
    /// from a script. Runs none of its scripts.
    pub fn finish(&self, vm: &Vm) {
        self.sink().max_bytes.set(usize::MAX);
        while !matches!(self.apply_steps(vm, self.feed(vm)), Progress::Done) {}
    }

    fn sink(&self) -> &Sink {
        &self.parser.tokenizer.sink.sink
    }

    /// Parses at most one chunk. `None` at the end of the markup.
    fn feed(&self, vm: &Vm) -> Option<TokenizerResult<Handle>> {
        let (mut rest, input) = (self.rest.borrow_mut(), &self.parser.input_buffer);
        let mut space_count = 0;
        if input.is_empty() {
            if rest.is_empty() {
                self.parser.tokenizer.end();
                return None;
            }
            let length = rest.floor_char_boundary(CHUNK_BYTES);
            space_count = rest[..length].bytes().filter(u8::is_ascii_whitespace).count();
            input.push_back(rest.subtendril(0, length as u32));
            rest.pop_front(length as u32);
            vm.record_work(WORK_PER_BYTE * length);
        }
        let result = self.parser.tokenizer.feed(input);
        let is_in_token = self.sink().steps.borrow().is_empty();
        self.pending_space_count.update(|count| if is_in_token { count + space_count } else { 0 });
        vm.record_work(self.pending_space_count.get() * space_count / 4);
        vm.record_work(WORK_PER_OPEN_ELEMENT * self.sink().visit_count.take());
        Some(result)
    }

    fn apply_steps(&self, vm: &Vm, result: Option<TokenizerResult<Handle>>) -> Progress {
        let steps = self.sink().steps.take();
        vm.record_work(BYTES_PER_STEP * steps.len());
        steps.into_iter().for_each(|step| self.apply_step(vm, step));
        match result {
            Some(TokenizerResult::Script(script)) => {
                Progress::Script(Element(self.node(script.number)), script.line)
            }
            Some(_) => Progress::NeedsInput,
            None => Progress::Done,
        }
    }

    fn node(&self, number: usize) -> Node {
        self.nodes.get(number).and_then(|node| node.downcast()).expect("a step made it")
    }

    fn apply_step(&self, vm: &Vm, step: Step) {
        let number = |node: Node| self.nodes.push(vm, node.into());
        let add_attributes = |element: Element, attributes: Vec<Attribute>| {
            // A new element's attributes are distinct.
            let is_new = element.parts().1.borrow(vm).is_empty();
            let missing = attributes
                .into_iter()
                .filter(|attribute| is_new || !element.has_attribute(vm, &attribute.name.local));
            missing.for_each(|attribute| {
                element.add_attribute(vm, attribute.name, attribute.value.into())
            });
        };
        match step {
            Step::CreateElement(name, attributes) => {
                let element = Element(Kind::element(name).create(vm));
                if element.is("script") {
                    element.0.set_extra(vm, page::STARTED, true);
                    element.0.set_extra(vm, page::FORCE_ASYNC_CLEARED, true);
                }
                add_attributes(element, attributes);
                number(element.0);
            }
            Step::CreateComment(text) => {
                number(Kind::Comment(HeapSlot::new(vm.new_string(&text))).create(vm))
            }
            Step::CreateDoctype(name) => {
                number(Kind::Doctype(String::from(name).into()).create(vm))
            }
            Step::NameContent(template) => number(self.node(template).get_container(vm)),
            Step::Append(parent, child) => self.insert(vm, self.node(parent), child, None),
            Step::InsertBefore(sibling, fallback, child) => {
                match (self.node(sibling).parent(), fallback) {
                    (Some(parent), _) => self.insert(vm, parent, child, Some(self.node(sibling))),
                    (None, Some(parent)) => self.insert(vm, self.node(parent), child, None),
                    (None, None) => {}
                }
            }
            Step::AddAttributes(element, attributes) => {
                add_attributes(Element(self.node(element)), attributes)
            }
            Step::Remove(node) => self.node(node).remove(vm),
            Step::MoveChildren(from, to) => {
                let children: Vec<Node> = self.node(from).children().collect();
                children
                    .into_iter()
                    .for_each(|child| self.insert_node(vm, self.node(to), child, None));
            }
        }
    }

    fn insert(&self, vm: &Vm, parent: Node, child: NodeOrText<Handle>, next: Option<Node>) {
        let text = match child {
            NodeOrText::AppendNode(node) => {
                return self.insert_node(vm, parent, self.node(node.number), next);
            }
            NodeOrText::AppendText(text) => vm.new_string(&text),
        };
        let previous = next
            .map_or(parent.last.get(), |next| next.previous.get())
            .filter(|node| node.is_text());
        match previous
            .and_then(|previous| Some((previous, previous.data()?.concat(vm, text).ok()?)))
        {
            Some((previous, joined)) => previous.set_text(vm, joined),
            None => parent.insert(vm, Kind::Text(HeapSlot::new(text)).create(vm), next),
        }
    }

    /// A script may have moved things so that the node now holds its intended parent.
    fn insert_node(&self, vm: &Vm, parent: Node, node: Node, next: Option<Node>) {
        if node.first.get().is_some() {
            vm.record_work(WORK_PER_OPEN_ELEMENT * parent.list_inclusive_ancestors().count());
        }
        if !parent.is_within(node) {
            parent.insert(vm, node, next);
        }
    }
}

/// <https://html.spec.whatwg.org/multipage/parsing.html#html-fragment-parsing-algorithm>
pub(super) fn parse_fragment(
    vm: &mut Vm,
    context: Option<Element>,
    markup: &str,
) -> Completion<Node> {
    let name = context.map_or(QualName::new(None, ns!(html), "body".into()), |context| {
        context.parts().0.cloned()
    });
    let (root, fragment) = (Kind::Fragment.create(vm), Kind::Fragment.create(vm));
    let parser = html5ever::parse_fragment(Sink::new(vm), create_options(), name, Vec::new(), true);
    let parser = Parser::start(vm, parser, root, markup);
    while parser.next_script(vm)?.is_some() {}
    while let Some(child) = root.first.get().and_then(|html| html.first.get()) {
        fragment.insert(vm, child, None);
    }
    Ok(fragment)
}

/// `html5ever` would drop a byte-order mark at the start of every chunk.
fn create_options() -> ParseOpts {
    let tokenizer = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    ParseOpts { tokenizer, ..ParseOpts::default() }
}

impl Sink {
    fn new(vm: &Vm) -> Sink {
        Sink { max_bytes: vm.get_max_working_memory().into(), ..Sink::default() }
    }

    fn push(&self, step: Step) {
        let attributes = match &step {
            Step::CreateElement(_, attributes) | Step::AddAttributes(_, attributes) => {
                &attributes[..]
            }
            _ => &[],
        };
        let attribute_bytes =
            attributes.iter().map(|attribute| size_of::<Attribute>() + attribute.value.len());
        self.pending_bytes
            .set(self.pending_bytes.get() + BYTES_PER_STEP + attribute_bytes.sum::<usize>());
        if self.pending_bytes.get() <= self.max_bytes.get() {
            self.steps.borrow_mut().push(step);
        }
    }

    fn create(&self, step: Step) -> Handle {
        self.push(step);
        self.last_number.update(|number| number + 1);
        Handle { number: self.last_number.get(), ..self.get_document() }
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a> = &'a QualName;

    fn finish(self) {}

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn set_current_line(&self, line: u64) {
        self.line.set(line);
    }

    fn get_document(&self) -> Handle {
        Handle { number: 0, name: QualName::new(None, ns!(), "".into()), line: self.line.get() }
    }

    fn elem_name<'a>(&'a self, element: &'a Handle) -> &'a QualName {
        self.visit_count.update(|count| count + 1);
        &element.name
    }

    fn same_node(&self, left: &Handle, right: &Handle) -> bool {
        self.visit_count.update(|count| count + 1);
        left.number == right.number
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Handle {
        Handle { name: name.clone(), ..self.create(Step::CreateElement(name, attributes)) }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        self.create(Step::CreateComment(text))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        self.create(Step::NameContent(template.number))
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.push(Step::Append(parent.number, child));
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        self.push(Step::InsertBefore(sibling.number, None, child));
    }

    fn append_based_on_parent_node(
        &self,
        sibling: &Handle,
        fallback: &Handle,
        child: NodeOrText<Handle>,
    ) {
        self.push(Step::InsertBefore(sibling.number, Some(fallback.number), child));
    }

    fn append_doctype_to_document(&self, name: StrTendril, _: StrTendril, _: StrTendril) {
        self.push(Step::Append(0, NodeOrText::AppendNode(self.create(Step::CreateDoctype(name)))));
    }

    fn add_attrs_if_missing(&self, element: &Handle, attributes: Vec<Attribute>) {
        self.push(Step::AddAttributes(element.number, attributes));
    }

    fn remove_from_parent(&self, node: &Handle) {
        self.push(Step::Remove(node.number));
    }

    fn reparent_children(&self, from: &Handle, to: &Handle) {
        self.push(Step::MoveChildren(from.number, to.number));
    }
}
