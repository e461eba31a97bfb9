//! `%TypedArray%` and its twelve subclasses: <https://tc39.es/ecma262/#sec-typedarray-constructors>

use super::buffer::zeroed;
use super::typed_methods::{TYPED_ARRAY_PROTOTYPE, copy_from, validate};
use super::{ArrayBuffer, ElementKind, TypedArray, View, encodings, to_index};
use crate::engine::builtins::array::element;
use crate::engine::builtins::support::get_prototype_for_new;
use crate::engine::{
    Call, Completion, Instance, Intrinsic, IteratorRecord, List, Member, Object, Value, Vm,
    WellKnown,
};

pub(super) static TYPED_ARRAY: Intrinsic = Intrinsic::constructor(
    "TypedArray",
    0,
    |vm, _| Err(vm.type_error("Abstract class TypedArray not directly constructable")),
    Some(&TYPED_ARRAY_PROTOTYPE),
)
.with(&[Member::method("of", 0, of), Member::method("from", 1, from), Member::species()]);

macro_rules! subclasses {
    ($($kind:ident: $constructor:ident, $prototype:ident $(, $statics:path, $methods:path)?;)*) => {
        pub(super) const GLOBALS: &[Member] = &[$(Member::intrinsic(ElementKind::$kind.name(), &$constructor)),*];

        $(
            static $constructor: Intrinsic = Intrinsic::constructor(
                ElementKind::$kind.name(),
                3,
                |vm, call| construct(vm, call, ElementKind::$kind),
                Some(&$prototype),
            )
            .inheriting(Some(&TYPED_ARRAY))
            .with(&[bytes_per_element(ElementKind::$kind) $(, Member::group($statics))?]);

            static $prototype: Intrinsic = Intrinsic::object(&[
                Member::constructor(&$constructor),
                bytes_per_element(ElementKind::$kind)
                $(, Member::group($methods))?
            ])
            .inheriting(Some(&TYPED_ARRAY_PROTOTYPE));
        )*

        impl ElementKind {
            /// Its constructor's, such as `Uint8Array`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => concat!(stringify!($kind), "Array")),*
                }
            }

            pub const fn constructor(self) -> &'static Intrinsic {
                match self {
                    $(Self::$kind => &$constructor),*
                }
            }

            pub const fn prototype(self) -> &'static Intrinsic {
                match self {
                    $(Self::$kind => &$prototype),*
                }
            }
        }
    };
}

subclasses! {
    Int8: INT8, INT8_PROTOTYPE;
    Uint8: UINT8, UINT8_PROTOTYPE, encodings::STATICS, encodings::METHODS;
    Uint8Clamped: UINT8_CLAMPED, UINT8_CLAMPED_PROTOTYPE;
    Int16: INT16, INT16_PROTOTYPE;
    Uint16: UINT16, UINT16_PROTOTYPE;
    Int32: INT32, INT32_PROTOTYPE;
    Uint32: UINT32, UINT32_PROTOTYPE;
    Float16: FLOAT16, FLOAT16_PROTOTYPE;
    Float32: FLOAT32, FLOAT32_PROTOTYPE;
    Float64: FLOAT64, FLOAT64_PROTOTYPE;
    BigInt64: BIGINT64, BIGINT64_PROTOTYPE;
    BigUint64: BIGUINT64, BIGUINT64_PROTOTYPE;
}

const fn bytes_per_element(kind: ElementKind) -> Member {
    Member::constant("BYTES_PER_ELEMENT", kind.size() as f64)
}

/// <https://tc39.es/ecma262/#typedarray-create>, for an array of at least `len` elements.
pub(super) fn create_with(
    vm: &mut Vm,
    constructor: Object,
    len: usize,
) -> Completion<Instance<TypedArray>> {
    let created = vm.construct(constructor, &[len.into()], None)?;
    let array = validate(vm, created.into())?;
    if array.len(vm) < len {
        return Err(
            vm.type_error("Derived TypedArray constructor created an array which was too small")
        );
    }
    Ok(array)
}

/// <https://tc39.es/ecma262/#sec-typedarray>
fn construct(vm: &mut Vm, call: Call<'_>, kind: ElementKind) -> Completion<Value> {
    let source = call.arg(0).as_object();
    let len = match (source, call.new_target()) {
        (None, Some(_)) => to_index(vm, call.arg(0), "typed array length")?,
        _ => 0,
    };
    let prototype = get_prototype_for_new(vm, call, kind.prototype())?;
    let allocate = |vm: &mut Vm, len: usize| {
        let bytes = zeroed(vm, len.saturating_mul(kind.size()))?;
        Ok(vm.new_exotic(prototype, TypedArray { kind, view: View::over_new_buffer(vm, bytes) }))
    };
    let Some(source) = source else { return allocate(vm, len).map(Value::from) };
    if let Some(buffer) = source.downcast() {
        let view = create_view(vm, kind, buffer, call.arg(1), call.arg(2))?;
        return Ok(vm.new_exotic(prototype, TypedArray { kind, view }).into());
    }
    let (source, len) = match source.downcast::<TypedArray>() {
        Some(typed) => (source, typed.get_attached_len(vm)?),
        None => to_array_like(vm, source.into())?,
    };
    let array = allocate(vm, len)?;
    copy_from(vm, array, 0, source, len).map(|()| array.into())
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
fn create_view(
    vm: &mut Vm,
    kind: ElementKind,
    buffer: Instance<ArrayBuffer>,
    offset: Value,
    len: Value,
) -> Completion<View> {
    let (name, size) = (kind.name(), kind.size());
    let offset = to_index(vm, offset, "typed array offset")?;
    if offset % size != 0 {
        return Err(
            vm.range_error(format_args!("start offset of {name} should be a multiple of {size}"))
        );
    }
    let len =
        len.filter_undefined().map(|len| to_index(vm, len, "typed array length")).transpose()?;
    let problem = match (buffer.get_attached_len(vm)?.checked_sub(offset), len) {
        (Some(rest), None) if rest % size == 0 => {
            return Ok(View { buffer, offset, byte_len: rest });
        }
        (Some(rest), Some(len)) if len * size <= rest => {
            return Ok(View { buffer, offset, byte_len: len * size });
        }
        (_, Some(len)) => format!("Invalid typed array length: {len}"),
        (Some(_), None) => format!("byte length of {name} should be a multiple of {size}"),
        (None, None) => format!("Start offset {offset} is outside the bounds of the buffer"),
    };
    Err(vm.range_error(problem))
}

/// What `source` iterates over, or else `source` itself, with its length.
fn to_array_like(vm: &mut Vm, source: Value) -> Completion<(Object, usize)> {
    let object = if source.as_fast_iterable_array(vm).is_some() {
        source.iterate_to_list(vm)?.into_array()
    } else if let Some(method) = source.get_method(vm, WellKnown::Iterator)? {
        let values = List::new(vm);
        IteratorRecord::from_method(vm, source, method)?.for_each(vm, |vm, value| {
            values.push(vm, value);
            Ok(())
        })?;
        values.into_array()
    } else {
        source.to_object(vm)?
    };
    Ok((object, object.length_of_array_like(vm)? as usize))
}

fn this_constructor(vm: &Vm, call: Call<'_>) -> Completion<Object> {
    call.this().as_constructor().ok_or_else(|| {
        vm.type_error(format_args!("{} is not a constructor", call.this().to_display_string(vm)))
    })
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
fn from(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let constructor = this_constructor(vm, call)?;
    let mapper = call.arg(1).filter_undefined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    let (source, len) = to_array_like(vm, call.arg(0))?;
    let array = create_with(vm, constructor, len)?;
    for index in 0..len {
        vm.count_work(16)?;
        let value = element(vm, source, index as u64)?;
        let value = mapper
            .map_or(Ok(value), |mapper| vm.call(mapper, call.arg(2), &[value, index.into()]))?;
        array.store(vm, index, value)?;
    }
    Ok(array.into())
}

fn of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = create_with(vm, this_constructor(vm, call)?, call.args().len())?;
    call.args().iter().enumerate().try_for_each(|(index, &value)| array.store(vm, index, value))?;
    Ok(array.into())
}
