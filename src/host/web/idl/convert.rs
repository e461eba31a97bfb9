//! Between JavaScript's values and the Rust types that stand for Web IDL's.

use crate::engine::builtins::{ArrayBuffer, DataView, TypedArray};
use crate::engine::{Completion, GcBox, Instance, JsString, List, Object, Promise, Value, Vm};

/// A type that an interface's `this`, or an argument, is checked to be.
pub trait Receiver: Sized {
    fn from_js(vm: &Vm, value: Value) -> Option<Self>;
}

impl<T: 'static> Receiver for Instance<T> {
    fn from_js(_: &Vm, value: Value) -> Option<Self> {
        value.downcast()
    }
}

impl Receiver for Object {
    fn from_js(_: &Vm, value: Value) -> Option<Self> {
        value.as_object()
    }
}

/// For a static or global operation, which ignores `this`.
impl Receiver for () {
    fn from_js(_: &Vm, _: Value) -> Option<Self> {
        Some(())
    }
}

/// What a getter or an operation may return.
pub trait IntoJs {
    fn into_js(self, vm: &Vm) -> Completion<Value>;
}

macro_rules! into_js {
    ($($type:ty => |$this:pat_param, $vm:pat_param| $value:expr,)*) => {$(
        impl IntoJs for $type {
            fn into_js(self, $vm: &Vm) -> Completion<Value> {
                let $this = self;
                Ok($value.into())
            }
        }
    )*};
}

into_js! {
    Value => |value, _| value,
    Object => |object, _| object,
    Promise => |promise, _| promise,
    JsString => |string, _| string,
    bool => |boolean, _| boolean,
    f64 => |number, _| number,
    i32 => |number, _| number,
    u32 => |number, _| number,
    usize => |number, _| number,
    () => |(), _| Value::UNDEFINED,
    List => |list, _| list.into_array(),
    &str => |text, vm| vm.new_string(text),
    String => |text, vm| vm.new_string(&text),
}

impl<T> IntoJs for Instance<T> {
    fn into_js(self, _: &Vm) -> Completion<Value> {
        Ok(self.into())
    }
}

/// `None` is `null`.
impl<T: IntoJs> IntoJs for Option<T> {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        self.map_or(Ok(Value::NULL), |value| value.into_js(vm))
    }
}

impl<T: IntoJs> IntoJs for Completion<T> {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        self?.into_js(vm)
    }
}

/// An array.
impl<T: IntoJs> IntoJs for Vec<T> {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        let items: Vec<Value> =
            self.into_iter().map(|item| item.into_js(vm)).collect::<Completion<_>>()?;
        Ok(vm.array_from_values(&items).into())
    }
}

/// <https://webidl.spec.whatwg.org/#js-sequence>
pub fn sequence(vm: &mut Vm, value: Value) -> Completion<List> {
    if !value.is_object() {
        return Err(vm.type_error("The provided value cannot be converted to a sequence."));
    }
    value.iterate_to_list(vm)
}

/// A copy of the bytes of a buffer, or of a view of one.
pub fn buffer_source(vm: &Vm, value: Value) -> Option<Vec<u8>> {
    let typed = value.downcast::<TypedArray>().map(|array| array.view);
    match typed.or(value.downcast::<DataView>().map(|data| data.view)) {
        Some(view) => Some(view.bytes(vm).to_vec()),
        None => Some(value.downcast::<ArrayBuffer>()?.bytes(vm).to_vec()),
    }
}

impl<T: IntoJs + Clone> IntoJs for GcBox<T> {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        self.cloned().into_js(vm)
    }
}
