//! `Boolean`: <https://tc39.es/ecma262/#sec-boolean-objects>

use super::support::{create_text_value, this_primitive, wrap_if_new};
use crate::engine::{Call, Completion, Intrinsic, Member, Primitive, Value, Vm};

pub(super) static BOOLEAN: Intrinsic =
    Intrinsic::constructor("Boolean", 1, construct, Some(&BOOLEAN_PROTOTYPE));

pub static BOOLEAN_PROTOTYPE: Intrinsic = Intrinsic::custom(
    |vm, parent| vm.new_instance(parent, Primitive(Value::FALSE)).object(),
    &[
        Member::constructor(&BOOLEAN),
        Member::method("toString", 0, |vm, call| {
            create_text_value(vm, &this_boolean(vm, call)?.to_string())
        }),
        Member::method("valueOf", 0, |vm, call| this_boolean(vm, call).map(Value::from)),
    ],
);

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    wrap_if_new(vm, call, &BOOLEAN_PROTOTYPE, call.arg(0).to_boolean().into())
}

fn this_boolean(vm: &Vm, call: Call<'_>) -> Completion<bool> {
    this_primitive(vm, call, "Boolean", Value::as_boolean)
}
