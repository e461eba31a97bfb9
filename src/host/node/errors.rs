//! Node's errors, which carry a `code`: <https://nodejs.org/api/errors.html#nodejs-error-codes>

use std::fmt::Display;

use crate::engine::{Attributes, ErrorKind, Object, Throw, Value, Vm};

pub fn create_coded_error(vm: &Vm, kind: ErrorKind, code: &str, message: impl Display) -> Object {
    let error = vm.new_error(kind, &message);
    error.put_direct(vm, "code", vm.new_string(code), Attributes::DEFAULT);
    error
}

pub fn throw(vm: &Vm, kind: ErrorKind, code: &str, message: impl Display) -> Throw {
    vm.throw(create_coded_error(vm, kind, code, message))
}

/// What an operation that `signal` has aborted rejects with.
pub fn create_abort_error(vm: &Vm, reason: Value) -> Value {
    let error = create_coded_error(vm, ErrorKind::Error, "ABORT_ERR", "The operation was aborted");
    error.put_direct(vm, "cause", reason, Attributes::HIDDEN);
    error.put_direct(vm, vm.names.name, vm.new_string("AbortError"), Attributes::DEFAULT);
    error.into()
}
