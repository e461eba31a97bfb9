//! Turns an exception, a rejection or a halt into a [`Problem`], and hands it to the output.

use std::ops::Range;
use std::rc::Rc;

use super::agent::{Agent, SCRIPT_TASK};
use super::console;
use crate::engine::recording;
use crate::engine::{Completion, ErrorData, Halt, Location, SourceFile, StackFrame, Value, Vm};
use crate::source::{LoadError, SourceText};
use crate::syntax::get_type_arguments_hint;
use crate::trace::{ErrorCause, Place, Problem, ProblemKind, Site, StopReason};

impl Agent {
    pub fn report_syntax_error(&self, error: LoadError) {
        self.fail(Self::create_syntax_problem(error));
    }

    pub fn create_syntax_problem(LoadError { source, error }: LoadError) -> Problem {
        let range = error.span.start as usize..error.span.end as usize;
        Problem {
            kind: ProblemKind::Syntax,
            message: format!("SyntaxError: {}", error.message),
            constructor: Some("SyntaxError".into()),
            place: Some(locate_range(source, range)),
            label: error.label,
            stack: Vec::new(),
            help: None,
            cause: None,
        }
    }

    /// Reports what some steps threw, and passes a halt on.
    pub fn report_if_thrown<T>(
        &self,
        vm: &mut Vm,
        completion: Completion<T>,
    ) -> Completion<Option<T>> {
        match completion {
            Ok(value) => Ok(Some(value)),
            Err(throw) => {
                let exception = vm.catch(throw)?;
                self.driver.report_exception(vm, exception, vm.throw_site()).map(|()| None)
            }
        }
    }

    /// Reports the reason of a rejection at the location where the error was made, if it is one.
    pub fn report_rejection(
        &self,
        vm: &mut Vm,
        kind: ProblemKind,
        reason: Value,
        rejected_at: Site,
    ) -> Completion<()> {
        self.report_value(vm, kind, reason, find_origin(reason).unwrap_or(rejected_at))
    }

    /// Reports the halt that is waiting in the VM, after which the VM can run again.
    pub fn report_halt(&self, vm: &Vm) -> StopReason {
        let (halt, frames) = vm.take_halt().expect("only a halt escapes the event loop");
        let reason = match halt {
            Halt::StepLimit => StopReason::StepLimit,
            Halt::HeapLimit => StopReason::HeapLimit,
            Halt::Unsupported(_) => StopReason::Unsupported,
            Halt::Host => self.run_state.stop_reason.take().expect("the host knows why it halted"),
        };
        let why = reason.description();
        let task = self.run_state.task.get().unwrap_or(SCRIPT_TASK);
        let what = task.kind.description();
        let (doing, site, label) = match find_innermost_site(&frames) {
            _ if self.driver.is_in_checkpoint() => {
                let site = find_innermost_site(&frames).unwrap_or(vm.site());
                ("while running the microtasks after", site, "was running this")
            }
            Some(site) => ("while running", site, "was running this"),
            None => ("while waiting for", task.site, "was waiting for this"),
        };
        let (message, label, cause) = match halt {
            Halt::Unsupported(feature) => (
                format!("{why}: {feature}"),
                "not supported",
                Some(ErrorCause::Unsupported(feature)),
            ),
            _ => (format!("{why}, {doing} {what}"), label, None),
        };
        self.output.report(Problem {
            kind: ProblemKind::Stopped(reason),
            message,
            constructor: None,
            place: locate_site(vm, site),
            label: Some(label.into()),
            stack: describe_frames(vm, &frames),
            help: None,
            cause,
        });
        reason
    }

    pub fn report_value(
        &self,
        vm: &mut Vm,
        kind: ProblemKind,
        value: Value,
        site: Site,
    ) -> Completion<()> {
        let error = value.downcast::<ErrorData>();
        let message = match error {
            Some(_) => value.to_display_string(vm),
            None => match console::inspect(vm, value, console::InspectOptions::default()) {
                Ok(text) => format!("Uncaught {text}"),
                Err(throw) => {
                    vm.catch(throw).map(|_| format!("Uncaught {}", value.to_display_string(vm)))?
                }
            },
        };
        let constructor = value.as_object().and_then(|object| {
            object
                .get_without_side_effects(vm, vm.names.constructor)?
                .as_object()?
                .get_without_side_effects(vm, vm.names.name)?
                .as_string()
        });
        let label =
            if kind == ProblemKind::Uncaught { "uncaught" } else { "unhandled promise rejection" };
        let cause = error.map_or(Some(ErrorCause::NonErrorValue), |_| value.get_error_cause());
        let label =
            cause.as_ref().and_then(self.profile.describe_foreign_api).unwrap_or(label.into());
        let typescript =
            || get_type_arguments_hint(vm.locate(site)?.get_line_text()).map(String::from);
        let get_help = |cause| self.driver.get_help(vm, cause);
        let problem = Problem {
            kind,
            help: cause.as_ref().and_then(get_help).or_else(typescript),
            cause,
            message,
            constructor: constructor.map(|name| name.to_string()),
            place: locate_site(vm, site),
            label: Some(label),
            stack: error
                .map(|error| describe_frames(vm, error.frames.borrow(vm)))
                .unwrap_or_default(),
        };
        self.report_problem(vm, value, problem)
    }

    /// Reports a problem, unless the program handles it.
    pub fn report_problem(
        &self,
        vm: &mut Vm,
        exception: Value,
        problem: Problem,
    ) -> Completion<()> {
        if self.driver.should_report(vm, exception, &problem)? {
            self.fail(problem);
        }
        Ok(())
    }

    pub(super) fn fail(&self, problem: Problem) {
        recording::record_output();
        self.run_state.has_failed.set(true);
        self.output.report(problem);
    }
}

/// Where an error was made.
pub fn find_origin(error: Value) -> Option<Site> {
    error.downcast::<ErrorData>()?.frames.inspect(|frames| find_innermost_site(frames))
}

fn find_innermost_site(frames: &[StackFrame]) -> Option<Site> {
    frames.iter().map(|frame| frame.site).find(|&site| site != Site::default())
}

fn describe_frames(vm: &Vm, frames: &[StackFrame]) -> Vec<String> {
    frames.iter().map(|frame| frame.describe(vm)).collect()
}

/// The token at a site.
pub fn locate_site(vm: &Vm, site: Site) -> Option<Place> {
    let location = vm.locate(site)?;
    let end = crate::syntax::find_token_end(&location.source.text, location.offset);
    Some(create_location(&location, location.offset..end))
}

/// A location in a text that has not been compiled.
pub fn locate_range(source: SourceText, range: Range<usize>) -> Place {
    let source = Rc::new(SourceFile::unregistered(source));
    create_location(&Location { source, offset: range.start }, range)
}

fn create_location(location: &Location, range: Range<usize>) -> Place {
    let (line, column) = location.get_line_and_column();
    let source = &*location.source;
    let text = Rc::clone(source.get_padded_text());
    let padding = text.len() - source.text.len();
    let range = range.start + padding..range.end + padding;
    Place { source_name: source.name.clone(), text, range, line, column }
}
