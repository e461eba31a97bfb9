//! Reads the stack for an error: the running frames, then the async functions that await them.

use super::CompilationUnit;
use crate::engine::frame::{Frame, Slot};
use crate::engine::{Gc, Object, StackFrame, Vm};
use crate::syntax::ast::FunctionKind;
use crate::trace::Site;

impl Vm {
    /// Innermost first, starting below the call of `below` if that is on the stack.
    pub fn capture_stack(&self, below: Option<Object>, limit: usize) -> Vec<StackFrame> {
        // `new Error` is near the top, and a deep stack must not be searched for each error.
        let skipped = below.and_then(|below| {
            self.list_running_frames()
                .take(limit.saturating_add(100))
                .position(|(frame, _)| frame.get(Slot::CALLEE) == below.into())
        });
        let mut outermost = None;
        // A native with no name is the engine's or the host's own plumbing.
        let is_named = |(frame, _): &(Frame, Site)| {
            frame
                .get(Slot::CALLEE)
                .as_object()
                .and_then(Object::as_native)
                .is_none_or(|native| !native.name().is_empty())
        };
        let running = self
            .list_running_frames()
            .skip(skipped.map_or(0, |index| index + 1))
            .filter(is_named)
            .take(limit);
        let running = running.inspect(|&(frame, _)| outermost = Some(frame));
        let mut frames: Vec<_> =
            running.map(|(frame, site)| self.describe_frame(frame, site, false)).collect();

        let first = outermost.and_then(Frame::get_coroutine);
        let awaiting = std::iter::successors(first, |coroutine| {
            coroutine.owner.get().as_promise()?.find_awaiter()
        });
        for coroutine in
            awaiting.skip(1).take(limit.min(MAX_ASYNC_FRAMES).saturating_sub(frames.len()))
        {
            let site = coroutine.suspended_at.get().map(|node| node.site).unwrap_or_default();
            frames.push(self.describe_frame(coroutine.frame(), site, true));
        }
        frames
    }

    /// The unit of the innermost running JavaScript.
    pub(super) fn get_running_unit(&self) -> Option<Gc<CompilationUnit>> {
        self.list_running_frames().find_map(|(frame, _)| {
            Some(frame.get(Slot::CALLEE).as_object()?.as_closure()?.code().unit)
        })
    }

    fn list_running_frames(&self) -> impl Iterator<Item = (Frame, Site)> {
        let caller = |&(frame, _): &(Frame, Site)| {
            if frame.is_boundary() {
                let (caller, site) = frame.get_interrupted_frame();
                return Some((caller?, site));
            }
            let (call_site, caller) = frame.get_origin();
            Some((caller, call_site.site))
        };
        std::iter::successors(self.frame.get().map(|frame| (frame, self.site())), caller)
            .filter(|(frame, _)| !frame.is_boundary())
    }

    fn describe_frame(&self, frame: Frame, site: Site, is_awaiting: bool) -> StackFrame {
        let callee = frame.get(Slot::CALLEE).as_object();
        let kind = callee.and_then(Object::as_closure).map(|closure| closure.code().syntax().kind);
        let is_top_level =
            matches!(kind, Some(FunctionKind::Script | FunctionKind::Module | FunctionKind::Eval));
        let is_construct = frame.new_target().is_some();
        let receiver = frame.get(Slot::THIS).as_object().filter(|&this| {
            !is_construct && kind != Some(FunctionKind::Arrow) && this != self.global_object()
        });
        StackFrame {
            function: callee.filter(|_| !is_top_level),
            receiver_prototype: receiver.and_then(Object::ordinary_prototype),
            site: if kind.is_some() { site } else { Site::default() },
            is_construct,
            is_awaiting,
        }
    }
}

/// Async functions can await each other in a circle.
const MAX_ASYNC_FRAMES: usize = 1000;
