//! The `error` event and `reportError`: <https://html.spec.whatwg.org/multipage/webappapis.html#runtime-script-errors>

use crate::engine::{Completion, GcCell, Member, Object, Value, Vm, trace_owned_fields};
use crate::host::agent::Agent;
use crate::host::browser::HtmlLoop;
use crate::host::web::events::{ERROR_EVENT, Event};
use crate::host::web::idl::members;
use crate::trace::{ErrorCause, Place, Problem};

pub const GLOBALS: &[Member] = members!("Window" for () {
    fn reportError(1) = |vm, _, args| Agent::from_vm(vm).driver.report_exception(vm, args.arg(0), vm.site());
});

trace_owned_fields! { Problem { kind, message, constructor, place, label, stack, help, cause } }
trace_owned_fields! { Place { source_name, text, range, line, column } }

/// Whether the problem is still to be reported. An error in one of the listeners gets no event,
/// and as in Chromium it is reported after this one.
pub fn fire_error(
    vm: &mut Vm,
    driver: &HtmlLoop,
    exception: Value,
    problem: &Problem,
) -> Completion<bool> {
    let nested_problems = vm.get_state::<GcCell<Vec<Problem>>>();
    if driver.is_reporting_error.replace(true) {
        nested_problems.borrow_mut(vm).push(problem.clone());
        return Ok(false);
    }
    let is_unhandled = fire_at(vm, vm.global_object(), exception, problem);
    driver.is_reporting_error.set(false);
    let nested_problems = std::mem::take(&mut *nested_problems.borrow_mut(vm));
    if nested_problems.is_empty() {
        return is_unhandled;
    }
    let outer_problem = matches!(is_unhandled, Ok(true)).then(|| problem.clone());
    outer_problem
        .into_iter()
        .chain(nested_problems)
        .for_each(|problem| Agent::from_vm(vm).fail(problem));
    is_unhandled.map(|_| false)
}

/// `false` if a listener cancelled the event.
pub fn fire_at(
    vm: &mut Vm,
    target: Object,
    exception: Value,
    problem: &Problem,
) -> Completion<bool> {
    let is_thrown = problem.place.is_some() || !exception.is_null();
    // The report shows what is not an error as `console.log` would, and the event as V8 does.
    let message = vm.new_string(&match problem.cause == Some(ErrorCause::NonErrorValue) {
        true if !exception.is_null() => format!("Uncaught {}", exception.to_display_string(vm)),
        false if is_thrown => format!("Uncaught {}", problem.message),
        _ => problem.message.clone(),
    });
    let event = Event::new(vm, &ERROR_EVENT, "error")
        .cancelable()
        .with(vm, "message", message)
        .with(vm, "error", exception);
    if let Some(place) = &problem.place {
        event
            .with(vm, "filename", vm.new_string(&place.source_name))
            .with(vm, "lineno", place.line)
            .with(vm, "colno", place.column);
    }
    event.fire(vm, target)
}
