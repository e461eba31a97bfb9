//! Enough of `Buffer` to use what `fs` reads: <https://nodejs.org/api/buffer.html>

use super::encoding::Encoding;
use super::util::INSPECT_CUSTOM;
use crate::engine::builtins::{ArrayBuffer, ElementKind, TypedArray};
use crate::engine::{
    Attributes, Call, Completion, ErrorKind, Intrinsic, Member, Object, Value, Vm,
};
use crate::host::node::{arguments, errors};

pub static BUFFER: Intrinsic = Intrinsic::constructor("Buffer", 3, construct, Some(&PROTOTYPE))
    .inheriting(Some(ElementKind::Uint8.constructor()))
    .with(&[
        Member::method("from", 3, from).enumerable(),
        Member::method("alloc", 3, alloc).enumerable(),
        Member::alias("allocUnsafe", "alloc").enumerable(),
        Member::method("concat", 2, concat).enumerable(),
        Member::method("isBuffer", 1, is_buffer).enumerable(),
        Member::method("byteLength", 2, |vm, call| from(vm, call)?.get(vm, vm.names.length))
            .enumerable(),
        Member::method("compare", 2, |vm, call| {
            Ok((bytes(vm, call.arg(0))?.cmp(&bytes(vm, call.arg(1))?) as i32).into())
        })
        .enumerable(),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&BUFFER),
    Member::method("toString", 3, to_string),
    Member::method("toJSON", 0, to_json),
    Member::method("equals", 1, |vm, call| {
        Ok((bytes(vm, call.this())? == bytes(vm, call.arg(0))?).into())
    }),
    Member::method("slice", 2, |vm, call| call.this().invoke(vm, "subarray", call.args())),
    Member::method("fill", 4, |vm, call| fill(vm, call.this(), call.args())),
    Member::method("indexOf", 1, |vm, call| {
        Ok(find(vm, call, false)?.map_or(Value::int(-1), Value::from))
    }),
    Member::method("lastIndexOf", 1, |vm, call| {
        Ok(find(vm, call, true)?.map_or(Value::int(-1), Value::from))
    }),
    Member::method("includes", 1, |vm, call| Ok(find(vm, call, false)?.is_some().into())),
    Member::method("", 0, inspect).registered(INSPECT_CUSTOM),
])
.inheriting(Some(ElementKind::Uint8.prototype()));

const MAX_BYTES_SHOWN: usize = 50;

pub fn new_buffer(vm: &mut Vm, bytes: Vec<u8>) -> Completion<Value> {
    create_view(vm, &[ArrayBuffer::create(vm, bytes).into()])
}

/// A copy of the bytes of a typed array.
pub fn get_bytes(vm: &Vm, value: Value) -> Option<Vec<u8>> {
    Some(value.downcast::<TypedArray>()?.view.bytes(vm).to_vec())
}

/// What `new Uint8Array(…arguments)` gives, as a Buffer.
fn create_view(vm: &mut Vm, arguments: &[Value]) -> Completion<Value> {
    vm.construct(
        vm.intrinsic(ElementKind::Uint8.constructor()),
        arguments,
        Some(vm.intrinsic(&BUFFER)),
    )
    .map(Value::from)
}

fn bytes(vm: &Vm, value: Value) -> Completion<Vec<u8>> {
    get_bytes(vm, value).ok_or_else(|| {
        arguments::throw_wrong_type(vm, value, "buffer", "an instance of Buffer or Uint8Array")
    })
}

/// The methods of typed arrays call this as the species.
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.arg(0).is_number() { create_view(vm, call.args()) } else { from(vm, call) }
}

fn from(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match (call.arg(0).as_string(), call.arg(0).as_object()) {
        (Some(text), _) => Encoding::from_name(vm, call.arg(1))
            .and_then(|encoding| new_buffer(vm, encoding.encode(text))),
        (_, Some(json))
            if let Some(data) =
                json.get_without_side_effects(vm, "data").filter(|data| data.is_object()) =>
        {
            create_view(vm, &[data])
        }
        (_, Some(_)) => create_view(vm, call.args()),
        _ => Err(arguments::throw_wrong_type(
            vm,
            call.arg(0),
            "value",
            "of type string or an instance of Buffer, ArrayBuffer, or Array",
        )),
    }
}

fn alloc(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let buffer = create_view(vm, &[call.arg(0)])?;
    let encoding = call.arg(2).as_string().map(Value::from);
    fill(vm, buffer, &[call.arg(1), encoding.into()])
}

/// The bytes that a `value` argument stands for.
fn to_pattern(vm: &mut Vm, value: Value, encoding: Encoding) -> Completion<Vec<u8>> {
    Ok(match (value.as_string(), get_bytes(vm, value)) {
        (Some(text), _) => encoding.encode(text),
        (_, Some(bytes)) => bytes,
        _ => vec![value.to_int32(vm)? as u8],
    })
}

/// Splits `[, offset[, end]][, encoding]`, where the encoding is the first string.
fn split_encoding(vm: &mut Vm, values: &[Value]) -> Completion<([Option<f64>; 2], Encoding)> {
    let index = values.iter().position(|value| value.is_string()).unwrap_or(values.len());
    let mut offsets = [None; 2];
    for (offset, value) in offsets.iter_mut().zip(&values[..index]) {
        *offset = Some(value.to_number(vm)?.trunc()).filter(|number| !number.is_nan());
    }
    Ok((offsets, Encoding::from_name(vm, values.get(index).copied().into())?))
}

fn fill(vm: &mut Vm, buffer: Value, values: &[Value]) -> Completion<Value> {
    let (&value, rest) = values.split_first().unwrap_or((&Value::UNDEFINED, &[]));
    let ([start, end], encoding) = split_encoding(vm, rest)?;
    let pattern = to_pattern(vm, value, encoding)?;
    let array = (buffer.downcast::<TypedArray>())
        .ok_or_else(|| vm.throw_incompatible_receiver("Buffer.prototype.fill", buffer))?;
    let length = array.view.bytes(vm).len() as f64;
    let (start, end) = (start.unwrap_or(0.0), end.unwrap_or(length));
    if start < 0.0 || !(0.0..=length).contains(&end) {
        let name = if start < 0.0 { "offset" } else { "end" };
        let message = format_args!("The value of \"{name}\" is out of range.");
        return Err(errors::throw(vm, ErrorKind::Range, "ERR_OUT_OF_RANGE", message));
    }
    let mut source = pattern.into_iter().cycle();
    for byte in array.view.bytes_mut(vm).iter_mut().take(end as usize).skip(start as usize) {
        *byte = source.next().unwrap_or(0);
    }
    Ok(buffer)
}

fn concat(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut all = Vec::new();
    call.arg(0).iterate(vm, |vm, part| {
        all.extend(bytes(vm, part)?);
        vm.reserve(all.len())
    })?;
    if let Some(length) = call.arg(1).filter_undefined() {
        let length = length.to_length(vm)? as usize;
        vm.reserve(length).map(|()| all.resize(length, 0))?;
    }
    new_buffer(vm, all)
}

fn is_buffer(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call.arg(0).instance_of(vm, vm.intrinsic(&BUFFER).into()).map(Value::from)
}

fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (encoding, start) =
        (Encoding::from_name(vm, call.arg(0))?, call.arg(1).to_length(vm)? as usize);
    let end =
        call.arg(2).filter_undefined().map_or(Ok(u64::MAX), |end| end.to_length(vm))? as usize;
    let array = call
        .this()
        .downcast::<TypedArray>()
        .ok_or_else(|| vm.throw_incompatible_receiver("Buffer.prototype.toString", call.this()))?;
    let bytes = array.view.bytes(vm);
    encoding.decode(vm, bytes.get(start..end.min(bytes.len())).unwrap_or_default())
}

fn to_json(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (json, data): (Object, _) = (vm.new_object(), call.this().iterate_to_list(vm)?);
    json.put_direct(vm, "type", vm.new_string("Buffer"), Attributes::DEFAULT);
    json.put_direct(vm, "data", data.into_array(), Attributes::DEFAULT);
    Ok(json.into())
}

fn find(vm: &mut Vm, call: Call<'_>, is_backward: bool) -> Completion<Option<usize>> {
    let ([offset, end], encoding) = split_encoding(vm, call.rest(1))?;
    if end.is_some() || matches!(encoding, Encoding::Utf16) {
        return Err(vm.halt_unsupported("an `end` or a UTF-16 `encoding` in a search of a Buffer"));
    }
    let pattern = to_pattern(vm, call.arg(0), encoding)?;
    let array = call
        .this()
        .downcast::<TypedArray>()
        .ok_or_else(|| vm.throw_incompatible_receiver("Buffer.prototype.indexOf", call.this()))?;
    let bytes = array.view.bytes(vm);
    let offset = offset.map(|it| if it < 0.0 { it + bytes.len() as f64 } else { it });
    if is_backward {
        let end = offset.map_or(usize::MAX, |it| (it as usize).saturating_add(pattern.len()));
        let index = memchr::memmem::rfind(&bytes[..end.min(bytes.len())], &pattern);
        return Ok(index.filter(|_| offset.is_none_or(|it| it >= 0.0)));
    }
    let start = (offset.unwrap_or(0.0) as usize).min(bytes.len());
    Ok(memchr::memmem::find(&bytes[start..], &pattern).map(|index| start + index))
}

fn inspect(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let bytes = bytes(vm, call.this())?;
    let shown: Vec<_> =
        bytes.iter().take(MAX_BYTES_SHOWN).map(|byte| format!("{byte:02x}")).collect();
    let rest = match bytes.len() - shown.len() {
        0 => String::new(),
        more => format!(" ... {more} more byte{}", if more == 1 { "" } else { "s" }),
    };
    Ok(vm.new_string(&format!("<Buffer {}{rest}>", shown.join(" "))).into())
}
