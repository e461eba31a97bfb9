//! `util`: <https://nodejs.org/api/util.html>

use super::{deep_equal, global};
use crate::engine::HeapSlot;
use crate::engine::{
    Attributes, Call, Completion, ErrorData, ErrorKind, Intrinsic, List, Member, NativeFn, Object,
    Promise, Property, Value, Vm, builtins,
};
use crate::host::console::{self, InspectOptions};
use crate::host::node::phases::ticks;
use crate::host::node::warnings::warn;
use crate::host::node::{arguments, errors};

pub const PROMISIFY_CUSTOM: &str = "nodejs.util.promisify.custom";
pub const INSPECT_CUSTOM: &str = "nodejs.util.inspect.custom";

pub static UTIL: Intrinsic = Intrinsic::object(&[
    Member::method("callbackify", 1, callbackify).enumerable(),
    Member::method("deprecate", 2, deprecate).enumerable(),
    Member::method("format", 0, format).enumerable(),
    Member::method("inherits", 2, inherits).enumerable(),
    Member::intrinsic("inspect", &INSPECT).enumerable(),
    Member::method("isDeepStrictEqual", 2, |vm, call| {
        if call.arg(2).to_boolean() {
            return Err(
                vm.halt_unsupported("the `skipPrototype` argument of util.isDeepStrictEqual")
            );
        }
        deep_equal::are_equal(vm, call.arg(0), call.arg(1), true).map(Value::from)
    })
    .enumerable(),
    Member::intrinsic("promisify", &PROMISIFY).enumerable(),
    Member::intrinsic("types", &TYPES).enumerable(),
    global!("TextDecoder"),
    global!("TextEncoder"),
]);

static INSPECT: Intrinsic = Intrinsic::function("inspect", 2, inspect).with(&[
    Member::computed("custom", |vm| vm.symbol_for(INSPECT_CUSTOM).into()).enumerable(),
    Member::accessor(
        "defaultOptions",
        |_, _| Ok(Value::UNDEFINED),
        |vm, _| Err(vm.halt_unsupported("setting util.inspect.defaultOptions")),
    ),
]);

static WARNED_CODES: Intrinsic = Intrinsic::object(&[]);

static PROMISIFY: Intrinsic = Intrinsic::function("promisify", 1, promisify)
    .with(&[Member::computed("custom", |vm| vm.symbol_for(PROMISIFY_CUSTOM).into()).enumerable()]);

static TYPES: Intrinsic = Intrinsic::object(&[
    Member::method("isAsyncFunction", 1, |_, call| {
        Ok(get_function_syntax(call).is_some_and(|function| function.is_async).into())
    })
    .enumerable(),
    Member::method("isGeneratorFunction", 1, |_, call| {
        Ok(get_function_syntax(call).is_some_and(|function| function.is_generator).into())
    })
    .enumerable(),
    Member::method("isPromise", 1, |_, call| Ok(call.arg(0).as_promise().is_some().into()))
        .enumerable(),
    Member::method("isDate", 1, test_type::<builtins::Date>).enumerable(),
    Member::method("isMap", 1, test_type::<builtins::Map>).enumerable(),
    Member::method("isNativeError", 1, test_type::<ErrorData>).enumerable(),
    Member::method("isProxy", 1, test_type::<builtins::Proxy>).enumerable(),
    Member::method("isRegExp", 1, test_type::<builtins::RegExp>).enumerable(),
    Member::method("isSet", 1, test_type::<builtins::Set>).enumerable(),
    Member::method("isTypedArray", 1, test_type::<builtins::TypedArray>).enumerable(),
]);

fn get_function_syntax(call: Call<'_>) -> Option<crate::syntax::ast::Function> {
    Some(call.arg(0).as_object()?.as_closure()?.syntax())
}

fn test_type<T: 'static>(_: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(call.arg(0).downcast::<T>().is_some().into())
}

fn format(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    console::format(vm, call.args(), InspectOptions::default())
        .map(|text| vm.new_string(&text).into())
}

/// Takes an options object, or `showHidden, depth, colors`.
fn inspect(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let positional = vm.new_object();
    for (name, &value) in ["showHidden", "depth", "colors"]
        .into_iter()
        .zip(call.rest(1))
        .filter(|(_, value)| !value.is_object())
    {
        positional.put_direct(vm, name, value, Attributes::DEFAULT);
    }
    let options = InspectOptions::default()
        .overridden_by(vm, positional.into())?
        .overridden_by(vm, call.arg(1))?;
    console::inspect(vm, call.arg(0), options).map(|text| vm.new_string(&text).into())
}

fn inherits(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (child, parent) = (
        arguments::require_function(vm, call.arg(0), "ctor")?,
        arguments::require_function(vm, call.arg(1), "superCtor")?,
    );
    child.define_property_or_throw(vm, "super_", Property::data(parent, Attributes::HIDDEN))?;
    let (own, inherited) =
        (child.get(vm, vm.names.prototype)?, parent.get(vm, vm.names.prototype)?);
    own.to_object(vm)?.set_prototype_of(vm, inherited.as_object()).map(|_| Value::UNDEFINED)
}

fn deprecate(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    fn warn_and_call(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        if let Some(message) = call.captured(1).filter_undefined() {
            call.set_captured(1, Value::UNDEFINED);
            let code = call.captured(2).filter_undefined();
            if let Some(code) = code {
                // Functions that share a code share one warning.
                let (warned_codes, key) = (vm.intrinsic(&WARNED_CODES), code.to_property_key(vm)?);
                if warned_codes.has_own_property(vm, key)? {
                    return vm.call(call.captured(0), call.this(), call.args());
                }
                warned_codes.put_direct(vm, key, true, Attributes::DEFAULT);
            }
            let warning = warn(vm, "DeprecationWarning", &message.to_display_string(vm));
            code.inspect(|&code| warning.put_direct(vm, "code", code, Attributes::DEFAULT));
        }
        vm.call(call.captured(0), call.this(), call.args())
    }

    Ok(vm
        .new_function(
            vm.new_string("deprecated"),
            0,
            warn_and_call,
            &[call.arg(0), call.arg(1), call.arg(2)],
        )
        .into())
}

/// A function over `original`, with its name and `suffix`.
fn wrap(vm: &mut Vm, original: Value, suffix: &str, function: NativeFn) -> Completion<Object> {
    let original = arguments::require_function(vm, original, "original")?;
    let name = original.get(vm, vm.names.name)?.to_string(vm)?.concat(vm, vm.new_string(suffix))?;
    let length = original.get(vm, vm.names.length)?.to_uint32(vm)?;
    Ok(vm.new_function(
        name,
        length.saturating_add(u32::from(!suffix.is_empty())),
        function,
        &[original.into()],
    ))
}

fn promisify(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    /// An error-first callback, which acts once.
    fn settle(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let outcome = if call.arg(0).to_boolean() { Err(call.arg(0)) } else { Ok(call.arg(1)) };
        let promise = call
            .captured(0)
            .as_cell::<HeapSlot<Option<Promise>>>()
            .and_then(|promise| promise.take());
        promise.map_or(Ok(()), |promise| promise.settle(vm, outcome)).map(|()| Value::UNDEFINED)
    }

    fn run(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (promise, arguments) =
            (vm.new_promise(), List::over(vm.array_from_values(call.args())));
        let pending = vm.new_cell(<HeapSlot<_>>::new(Some(promise)));
        arguments.push(vm, vm.new_callback(1, settle, &[Value::cell(pending)]).into());
        if let Err(error) = vm.try_catch(|vm| vm.call(call.captured(0), call.this(), arguments))? {
            pending.take().into_iter().for_each(|promise| promise.reject(vm, error));
        }
        Ok(promise.into())
    }

    let (wrapper, custom) = (wrap(vm, call.arg(0), "", run)?, vm.symbol_for(PROMISIFY_CUSTOM));
    if let Some(custom) = call.arg(0).get(vm, custom)?.filter_undefined() {
        return arguments::require_function(vm, custom, "util.promisify.custom").map(Value::from);
    }
    wrapper.put_direct(vm, custom, wrapper, Attributes::CONFIGURABLE);
    Ok(wrapper.into())
}

fn callbackify(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    /// Captures the callback, its `this`, and whether the promise was fulfilled.
    fn call_callback(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let deliver: NativeFn = |vm, call| vm.call(call.arg(0), call.arg(1), call.rest(2));
        let mut arguments = vec![call.captured(0), call.captured(1)];
        if call.captured(2).to_boolean() {
            arguments.extend([Value::NULL, call.arg(0)]);
        } else if call.arg(0).to_boolean() {
            arguments.push(call.arg(0));
        } else {
            let error = errors::create_coded_error(
                vm,
                ErrorKind::Error,
                "ERR_FALSY_VALUE_REJECTION",
                "Promise was rejected with falsy value",
            );
            error.put_direct(vm, "reason", call.arg(0), Attributes::DEFAULT);
            arguments.push(error.into());
        }
        ticks::queue(vm, vm.new_callback(0, deliver, &[]), &arguments);
        Ok(Value::UNDEFINED)
    }

    fn run(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (callback, others) = call.args().split_last().unwrap_or((&Value::UNDEFINED, &[]));
        arguments::require_function(vm, *callback, "last argument")?;
        let handlers = [true, false].map(|is_fulfilled| {
            vm.new_callback(1, call_callback, &[*callback, call.this(), is_fulfilled.into()]).into()
        });
        vm.call(call.captured(0), call.this(), others)?
            .invoke(vm, vm.names.then, &handlers)
            .map(|_| Value::UNDEFINED)
    }

    wrap(vm, call.arg(0), "Callbackified", run).map(Value::from)
}
