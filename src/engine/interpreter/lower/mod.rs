//! Lowering: one function's syntax tree to executable nodes.
//!
//! Names become slots, captures and boxes. Lowering an expression gives a [`Tree`], which has not
//! been evaluated yet; a call, an `await` or anything else that needs a statement is emitted on the
//! way. So an operand is first *held*: saved to a temporary if a later one will emit statements.
//! Every tree must be used exactly once.

mod assign;
mod call;
mod class;
mod condition;
mod control;
mod effects;
mod emit;
mod expression;
mod function;
mod literal;
mod loops;
mod pattern;
mod recorded;
mod specialize;
mod statement;
mod suspend;
mod switch;
mod tree;
mod variable;

use foldhash::HashMap;

use super::code::{Code, CompilationUnit, Layout, Part};
use super::debug::Visible;
use super::expressions::VariableLocation;
use crate::engine::frame::Slot;
use crate::engine::node::{Arena, ArenaRef, Node};
use crate::engine::{Gc, PropertyKey, SourceFile, Value, Vm};
use crate::syntax::Program;
use crate::syntax::ast::{Ast, ExprId, Function, FunctionId, FunctionKind, Name, Span};
use crate::syntax::scope::{BindingId, Scopes};
use crate::trace::{Detail, Site};
use control::Control;
use effects::Effects;
use emit::{Flow, Label};
use tree::{Leaf, Tree};

pub struct Lowered {
    pub call: Node,
    pub construct: Node,
    pub layout: Layout,
}

struct Lowering<'a> {
    vm: &'a Vm,
    program: &'a Program,
    source: &'a SourceFile,
    arena: &'a Arena,
    unit: &'a Gc<CompilationUnit>,
    ast: &'a Ast,
    scopes: &'a Scopes,
    code: &'a Code,
    function: &'a Function,
    /// A class is strict even in a sloppy function.
    is_strict: bool,
    /// Its parameters are aliased by `arguments`.
    maps_arguments: bool,
    locations: HashMap<BindingId, VariableLocation>,
    next_slot: Slot,
    frame_size: u32,
    node_count: u32,
    flow: Flow,
    /// The position of the statement being lowered.
    site: Site,
    handler: Option<Label>,
    controls: Vec<Control>,
    /// Where the innermost optional chain goes when it is cut short.
    short_circuit: Option<Label>,
    /// The resources of the innermost block that has a `using`.
    disposal: Option<Slot>,
    /// The completion value so far, in code that returns one.
    completion: Option<Slot>,
    effects: HashMap<ExprId, Effects>,
    /// A trace will want to see the statements and the variables.
    is_debugging: bool,
    has_begun_body: bool,
    visible: Option<ArenaRef<Visible>>,
}

pub fn lower(vm: &Vm, code: &Code) -> Lowered {
    let program = &**code.unit.program.borrow(vm);
    let function = &program.ast[code.function];
    let captured = get_captures(program, code.function).iter().enumerate();
    let lowering = Lowering {
        vm,
        program,
        source: code.unit.source.borrow(vm),
        arena: code.unit.arena.borrow(vm),
        unit: &code.unit,
        ast: &program.ast,
        scopes: &program.scopes,
        code,
        function,
        is_strict: function.is_strict,
        maps_arguments: false,
        locations: captured
            .map(|(index, &binding)| (binding, VariableLocation::Capture(index as u32)))
            .collect(),
        next_slot: Slot::FIRST_PARAMETER,
        frame_size: Slot::FIRST_PARAMETER.0,
        node_count: 0,
        flow: Flow::default(),
        site: code.unit.source.borrow(vm).site(function.span.start),
        handler: None,
        controls: Vec::new(),
        short_circuit: None,
        disposal: None,
        completion: None,
        effects: HashMap::default(),
        is_debugging: vm
            .get_trace_writer()
            .is_some_and(|trace_writer| trace_writer.detail() == Detail::Statements),
        has_begun_body: false,
        visible: None,
    };
    lowering.lower_function()
}

/// What a closure of `function` holds. A module's variables exist before it runs, so it captures them.
pub fn get_captures(program: &Program, function: FunctionId) -> &[BindingId] {
    let scopes = &program.scopes[function];
    match program.ast[function].kind {
        FunctionKind::Module => &program.scopes[scopes.body].bindings,
        _ => &scopes.captures,
    }
}

impl Lowering<'_> {
    fn allocate_temporary(&mut self) -> Slot {
        self.allocate_temporaries(1)
    }

    /// The first of `count` slots in a row.
    fn allocate_temporaries(&mut self, count: usize) -> Slot {
        let first = self.next_slot;
        self.next_slot = first.after(count);
        self.frame_size = self.frame_size.max(self.next_slot.0);
        first
    }

    /// Frees the slots that `lower` takes. Every recursion of lowering passes through here or
    /// through `deeper`.
    fn with_temporary_scope<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let mark = (self.next_slot, self.visible);
        let result = self.with_nesting(lower);
        (self.next_slot, self.visible) = mark;
        result
    }

    /// The parser limits depth, but to more than a stack is sure to hold.
    fn with_nesting<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        crate::platform::stack::grow(128 << 10, 2 << 20, || lower(self))
    }

    fn get_site_at(&self, offset: u32) -> Site {
        self.source.site(offset)
    }

    fn get_expression_site(&self, expression: ExprId) -> Site {
        self.get_site_at(self.ast[expression].span.start)
    }

    /// A member's position is that of its name, which ends `span`.
    fn get_name_site(&self, span: Span, name: Name) -> Site {
        self.get_site_at(span.end - self.ast[name].len() as u32)
    }

    fn intern_key(&self, name: Name) -> PropertyKey {
        self.unit.key(self.vm, name)
    }

    fn create_constant(&self, value: impl Into<Value>) -> Tree {
        let value = value.into();
        self.unit.retain(self.vm, value);
        Tree::Leaf(Leaf::Constant(value))
    }

    fn create_name_constant(&self, name: Name) -> Tree {
        Tree::Leaf(Leaf::Constant(self.intern_key(name).packed()))
    }

    fn create_text_constant(&self, text: &str) -> Tree {
        self.create_constant(self.vm.new_string(text))
    }

    fn has_initializer(&self) -> bool {
        self.code.part == Part::Constructor { has_initializer: true }
    }
}
