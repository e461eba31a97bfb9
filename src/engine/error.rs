//! Throwing, catching and halting, and the error objects that the engine makes.

use std::fmt::{Display, Write};

use super::object::Accessor;
use super::{
    Attributes, Call, GcBox, Instance, Intrinsic, JsString, Object, Property, Value, Vm, builtins,
    trace_fields, trace_leaf,
};
use crate::engine::HeapSlot;
use crate::trace::{ErrorCause, Site};

pub type Completion<T> = Result<T, Throw>;

/// Says that an exception or a halt is waiting in the VM.
#[derive(Debug)]
pub struct Throw(());

/// Why a run was stopped. No `catch` or `finally` sees this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The host asked, and knows why.
    Host,
    StepLimit,
    HeapLimit,
    /// Names a feature, argument or option that is not implemented.
    Unsupported(Box<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Error,
    Eval,
    Range,
    Reference,
    Syntax,
    Type,
    Uri,
}

/// One line of a stack trace.
#[derive(Clone, Copy)]
pub struct StackFrame {
    /// `None` for top-level code.
    pub function: Option<Object>,
    /// The prototype of a method's `this`, which gives the `Type` of `Type.method`.
    pub receiver_prototype: Option<Object>,
    /// Nowhere, for a native.
    pub site: Site,
    pub is_construct: bool,
    /// It is not running, but awaiting the frame before it.
    pub is_awaiting: bool,
}

trace_fields!(StackFrame { function, receiver_prototype, site, is_construct, is_awaiting });

/// The `[[ErrorData]]` slot. Most stacks are never read, so the text is made on demand.
pub struct ErrorData {
    pub frames: GcBox<Vec<StackFrame>>,
    cause: Option<GcBox<ErrorCause>>,
    stack: HeapSlot<Option<Value>>,
}

trace_fields!(ErrorData { frames, cause, stack });
trace_leaf!(ErrorCause, |_| 0, |it| it);

const STACK_TRACE_LIMIT: usize = 10;
/// A trace repeats a name for each call, so it leaves out a longer one.
const MAX_NAME_LENGTH: usize = 1000;

static GET_STACK: Intrinsic = Intrinsic::function("", 0, get_stack);
static SET_STACK: Intrinsic = Intrinsic::function("", 1, set_stack);

impl Throw {
    /// Passes on the exception that is already in the VM.
    pub(super) const PENDING: Self = Self(());
}

impl Vm {
    pub fn throw(&self, exception: impl Into<Value>) -> Throw {
        self.rethrow(exception.into(), self.site())
    }

    /// Throws again what was first thrown at `site`.
    pub fn rethrow(&self, exception: Value, site: Site) -> Throw {
        self.exception.set(exception);
        self.throw_site.set(site);
        Throw(())
    }

    /// Takes the thrown value, or passes a halt on.
    pub fn catch(&self, throw: Throw) -> Completion<Value> {
        if self.is_halting() { Err(throw) } else { Ok(self.exception.take()) }
    }

    /// Runs `work`, and gives its result or what it threw. Only a halt is passed on.
    #[inline(always)]
    pub fn try_catch<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<Result<T, Value>> {
        work(self).map(Ok).or_else(|throw| self.catch(throw).map(Err))
    }

    /// Where the latest exception was thrown.
    pub fn throw_site(&self) -> Site {
        self.throw_site.get()
    }

    pub fn halt(&self, reason: Halt) -> Throw {
        let stack = self.capture_stack(None, STACK_TRACE_LIMIT);
        self.halt.borrow_mut().get_or_insert((reason, stack));
        Throw(())
    }

    /// Ends the run, since continuing without `feature` could give a wrong result. `feature` is a
    /// noun phrase, such as "the `recursive` option of fs.readdir".
    #[cold]
    pub fn halt_unsupported(&self, feature: impl Display) -> Throw {
        self.halt(Halt::Unsupported(feature.to_string().into()))
    }

    pub fn is_halting(&self) -> bool {
        self.halt.borrow().is_some()
    }

    /// Why the run stopped and what it was doing. The VM can run again afterwards.
    pub fn take_halt(&self) -> Option<(Halt, Vec<StackFrame>)> {
        self.halt.take()
    }

    #[cold]
    pub fn type_error(&self, message: impl Display) -> Throw {
        self.throw(self.new_error(ErrorKind::Type, &message))
    }

    #[cold]
    pub fn range_error(&self, message: impl Display) -> Throw {
        self.throw(self.new_error(ErrorKind::Range, &message))
    }

    #[cold]
    pub fn reference_error(&self, message: impl Display) -> Throw {
        self.throw(self.new_error(ErrorKind::Reference, &message))
    }

    #[cold]
    pub fn syntax_error(&self, message: impl Display) -> Throw {
        self.throw(self.new_error(ErrorKind::Syntax, &message))
    }

    /// Throws an error whose `cause` the host can read with [`Value::get_error_cause`].
    #[cold]
    pub fn throw_with_cause(
        &self,
        kind: ErrorKind,
        cause: Option<ErrorCause>,
        message: impl Display,
    ) -> Throw {
        let prototype = self.intrinsic(builtins::get_error_prototype(kind));
        let message = self.new_string(&message.to_string());
        self.throw(self.allocate_error(prototype, Some(message), None, cause))
    }

    pub fn new_error(&self, kind: ErrorKind, message: &dyn Display) -> Object {
        let prototype = self.intrinsic(builtins::get_error_prototype(kind));
        self.create_error(prototype, Some(self.new_string(&message.to_string())), None)
    }

    /// An error with `stack` and `message`. Its trace starts below the call of `constructor`.
    pub fn create_error(
        &self,
        prototype: Object,
        message: Option<JsString>,
        constructor: Option<Object>,
    ) -> Object {
        self.allocate_error(prototype, message, constructor, None)
    }

    fn allocate_error(
        &self,
        prototype: Object,
        message: Option<JsString>,
        constructor: Option<Object>,
        cause: Option<ErrorCause>,
    ) -> Object {
        let frames = self.capture_stack(constructor, self.get_stack_trace_limit());
        self.record_external_bytes(size_of_val(frames.as_slice()));
        let data = ErrorData {
            frames: frames.into(),
            cause: cause.map(GcBox::new),
            stack: HeapSlot::new(None),
        };
        let error = self.new_instance(prototype, data).object();
        let stack = Accessor {
            get: Some(self.intrinsic(&GET_STACK)),
            set: Some(self.intrinsic(&SET_STACK)),
        };
        error.put_own(self, self.names.stack, Property::accessor(stack, Attributes::CONFIGURABLE));
        if let Some(message) = message {
            error.put_direct(self, self.names.message, message, Attributes::HIDDEN);
        }
        error
    }

    /// `Error.stackTraceLimit`
    pub fn get_stack_trace_limit(&self) -> usize {
        let Some(error) = self.find_intrinsic(&builtins::ERROR) else {
            return STACK_TRACE_LIMIT;
        };
        error
            .get_without_side_effects(self, "stackTraceLimit")
            .and_then(Value::as_number)
            .map_or(0, |limit| limit as usize)
    }

    /// `heading`, then an `at` line for each frame.
    pub fn format_stack(&self, heading: &str, frames: &[StackFrame]) -> String {
        let mut text = heading.to_owned();
        for frame in frames {
            _ = write!(text, "\n    at {}", frame.describe(self));
        }
        text
    }
}

impl StackFrame {
    /// As V8 writes it: `async Type.method (file.js:1:2)`.
    pub fn describe(&self, vm: &Vm) -> String {
        let name_of = |function: Object| {
            function
                .get_without_side_effects(vm, vm.names.name)?
                .as_string()
                .filter(|name| (1..=MAX_NAME_LENGTH).contains(&name.len()))
        };
        let location =
            vm.locate(self.site).map_or("<anonymous>".into(), |location| location.to_string());
        let prefix = if self.is_awaiting {
            "async "
        } else if self.is_construct {
            "new "
        } else {
            ""
        };
        let owner = self.receiver_prototype.and_then(|prototype| {
            name_of(prototype.get_without_side_effects(vm, vm.names.constructor)?.as_object()?)
        });
        match (owner, self.function.and_then(name_of)) {
            (Some(owner), Some(name)) => format!("{prefix}{owner}.{name} ({location})"),
            (Some(owner), None) => format!("{prefix}{owner}.<anonymous> ({location})"),
            (None, Some(name)) => format!("{prefix}{name} ({location})"),
            (None, None) => format!("{prefix}{location}"),
        }
    }
}

impl Value {
    /// `None` unless this is an error that was thrown with a cause.
    pub fn get_error_cause(self) -> Option<ErrorCause> {
        self.downcast::<ErrorData>()?.cause.as_ref().map(GcBox::cloned)
    }
}

impl Instance<ErrorData> {
    /// The value of the error's `stack`. As in V8, it has the name and message of its first read.
    pub fn get_stack(self, vm: &Vm) -> Value {
        self.stack.get().unwrap_or_else(|| {
            let heading = Value::from(self).to_display_string(vm);
            let stack = vm.new_string(&vm.format_stack(&heading, self.frames.borrow(vm))).into();
            self.stack.set(Some(stack));
            stack
        })
    }
}

/// The accessors also serve an object that inherits from an error.
fn find_error_data(this: Value) -> Option<Instance<ErrorData>> {
    this.as_object()?.ordinary_chain().find_map(Object::downcast)
}

fn get_stack(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(find_error_data(call.this()).map(|error| error.get_stack(vm)).into())
}

fn set_stack(_: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(error) = find_error_data(call.this()) {
        error.stack.set(Some(call.arg(0)));
    }
    Ok(Value::UNDEFINED)
}
