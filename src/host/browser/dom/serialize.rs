//! Nodes to markup, by `html5ever`.

use super::tree::{Kind, WORK_PER_NODE};
use super::{Element, Node};
use crate::engine::{Completion, Vm};
use html5ever::QualName;
use html5ever::serialize::{HtmlSerializer, SerializeOpts, Serializer, TraversalScope};

/// <https://html.spec.whatwg.org/multipage/parsing.html#serialising-html-fragments>
pub(super) fn serialize(vm: &Vm, element: Element, includes_itself: bool) -> Completion<String> {
    enum Part {
        Whole(Node),
        EndTag(QualName),
    }
    let scope = match includes_itself {
        true => TraversalScope::IncludeNode,
        false => TraversalScope::ChildrenOnly(Some(element.parts().0.cloned())),
    };
    let mut out = HtmlSerializer::new(
        Vec::new(),
        SerializeOpts { traversal_scope: scope, ..SerializeOpts::default() },
    );
    let contents = |node: Node| {
        std::iter::successors(node.get_container(vm).last.get(), |child| child.previous.get())
            .map(Part::Whole)
    };
    let mut parts =
        if includes_itself { vec![Part::Whole(element.0)] } else { contents(element.0).collect() };
    while let Some(part) = parts.pop() {
        let written = match part {
            Part::EndTag(name) => out.end_elem(name),
            Part::Whole(node) => match &node.kind {
                Kind::Element { name, attributes } => {
                    parts.extend([Part::EndTag(name.cloned())].into_iter().chain(contents(node)));
                    out.start_elem(
                        name.cloned(),
                        attributes.borrow(vm).iter().map(|(name, value)| (name, value.as_str())),
                    )
                }
                Kind::Text(data) => out.write_text(&data.get().to_string()),
                Kind::Comment(data) => out.write_comment(&data.get().to_string()),
                Kind::Document | Kind::Doctype(_) | Kind::Fragment => Ok(()),
            },
        };
        written.expect("a vector takes every write");
        vm.check_string_length(out.writer.len())?;
        vm.check_working_memory(out.writer.len())?;
        vm.count_work(4 * WORK_PER_NODE)?;
    }
    Ok(String::from_utf8_lossy(&out.writer).into_owned())
}
