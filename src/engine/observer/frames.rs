//! A second driver loop, which records calls, returns and statements.

use std::rc::Rc;

use super::Observer;
use super::preview::format_preview;
use crate::engine::Vm;
use crate::engine::frame::Frame;
use crate::engine::node::{Node, Position};
use crate::syntax::ast::FunctionKind;
use crate::trace::{Detail, Event, Site};

/// What the trace has recorded about a running frame.
pub(super) struct TracedFrame {
    frame: Frame,
    site: Site,
    variables: Vec<(Rc<str>, String)>,
}

impl Vm {
    #[inline(never)]
    pub(in crate::engine) fn drive_observed(&mut self, mut position: Position) {
        let (mut depth, mut site) = (0, Site::default());
        self.observe(|observer| {
            (depth, site) = (observer.frames.borrow().len(), observer.trace_writer.site.get())
        });
        while let Some(node) = position.node {
            self.observe(|observer| observer.before_statement(self, position.frame, node, depth));
            position = node.run(self, position.frame);
        }
        self.observe(|observer| {
            observer.return_to(depth);
            // What a handler's result goes on to cause is put down to its last statement.
            if self.frame.get().is_some_and(|frame| !frame.is_boundary()) || depth > 0 {
                observer.trace_writer.site.set(site);
            }
        });
    }
}

impl Observer {
    /// The frames above `base` are those of this loop.
    fn before_statement(&self, vm: &Vm, frame: Frame, node: Node, base: usize) {
        self.trace_writer.site.set(node.site);
        let known = self
            .frames
            .borrow()
            .iter()
            .skip(base)
            .rposition(|traced_frame| traced_frame.frame == frame);
        match known {
            Some(index) => self.return_to(base + index + 1),
            None if self.trace_writer.detail() == Detail::Jobs => return,
            None => {
                let closure = frame.closure();
                let function = vm.get_function_name(closure.object()).unwrap_or_else(|| {
                    match closure.syntax().kind {
                        FunctionKind::Module => "(module)".into(),
                        FunctionKind::Eval => "(eval)".into(),
                        _ if closure.is_top_level() => "(script)".into(),
                        _ => "(anonymous)".into(),
                    }
                });
                self.trace_writer.add_detail(Event::Called { function, site: node.site });
                self.frames.borrow_mut().push(TracedFrame {
                    frame,
                    site: Site::default(),
                    variables: Vec::new(),
                });
            }
        }
        if self.trace_writer.detail() == Detail::Statements
            && let Some((site, variables)) = frame.closure().inspect_frame(vm, frame, node)
            && let Some(traced_frame) = self.frames.borrow_mut().last_mut()
        {
            let variables: Vec<_> = variables
                .into_iter()
                .map(|(name, value)| (name, format_preview(self, vm, value)))
                .collect();
            let has_changed = variables != traced_frame.variables;
            if std::mem::replace(&mut traced_frame.site, site) != site || has_changed {
                traced_frame.variables.clone_from(&variables);
                self.trace_writer
                    .add_detail(Event::Step { site, variables: has_changed.then_some(variables) });
            }
        }
    }

    fn return_to(&self, depth: usize) {
        let mut frames = self.frames.borrow_mut();
        if depth < frames.len() {
            frames.drain(depth..).for_each(|_| self.trace_writer.add(Event::Returned));
        }
    }
}
