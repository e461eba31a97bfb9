//! `ArrayBuffer`, of fixed length: <https://tc39.es/ecma262/#sec-arraybuffer-objects>

use std::cell::{Ref, RefMut};

use super::{DataView, TypedArray, to_index};
use crate::engine::HeapSlot;
use crate::engine::builtins::support::{
    Slots, get_prototype_for_new, read_option, relative_range, require_new,
};
use crate::engine::{
    Call, Completion, GcCell, Instance, Intrinsic, Member, Value, Vm, trace_fields,
};

pub(super) static ARRAY_BUFFER: Intrinsic =
    Intrinsic::constructor("ArrayBuffer", 1, construct, Some(&PROTOTYPE))
        .with(&[Member::method("isView", 1, is_view), Member::species()]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&ARRAY_BUFFER),
    Member::getter("byteLength", byte_length),
    Member::getter("maxByteLength", byte_length),
    Member::getter("resizable", |vm, call| ArrayBuffer::from_this(vm, call).map(|_| Value::FALSE)),
    Member::getter("detached", |vm, call| {
        Ok(ArrayBuffer::from_this(vm, call)?.is_detached().into())
    }),
    Member::method("slice", 2, slice),
    Member::method("transfer", 0, transfer),
    Member::method("transferToFixedLength", 0, transfer),
    Member::string_tag(ArrayBuffer::CLASS),
]);

/// Keeps every index of a typed array an array index.
const MAX_BUFFER_BYTES: usize = u32::MAX as usize - 1;

pub struct ArrayBuffer {
    /// Empty once it is detached.
    bytes: GcCell<Vec<u8>>,
    is_detached: HeapSlot<bool>,
}

/// The part of a buffer that a typed array or a `DataView` shows, as it was before any detaching.
#[derive(Clone, Copy)]
pub struct View {
    pub buffer: Instance<ArrayBuffer>,
    pub offset: usize,
    pub byte_len: usize,
}

trace_fields!(View { buffer, offset, byte_len });

impl Slots for ArrayBuffer {
    const CLASS: &'static str = "ArrayBuffer";
}

trace_fields!(ArrayBuffer { bytes, is_detached } as "an ArrayBuffer");

impl ArrayBuffer {
    pub fn create(vm: &Vm, bytes: Vec<u8>) -> Instance<ArrayBuffer> {
        vm.new_instance(vm.intrinsic(&PROTOTYPE), ArrayBuffer::new(vm, bytes))
    }

    pub fn bytes<'a>(&'a self, vm: &'a Vm) -> Ref<'a, [u8]> {
        Ref::map(self.bytes.borrow(vm), Vec::as_slice)
    }

    pub fn is_detached(&self) -> bool {
        self.is_detached.get()
    }

    /// <https://tc39.es/ecma262/#sec-detacharraybuffer>
    pub fn detach(&self, vm: &Vm) -> Vec<u8> {
        self.is_detached.set(true);
        self.bytes.take(vm)
    }

    fn new(vm: &Vm, bytes: Vec<u8>) -> ArrayBuffer {
        vm.record_external_bytes(bytes.len());
        ArrayBuffer { bytes: GcCell::new(bytes), is_detached: HeapSlot::new(false) }
    }

    #[inline]
    pub(super) fn get_attached_len(&self, vm: &Vm) -> Completion<usize> {
        if self.is_detached() {
            return Err(vm.type_error("Cannot perform this operation on a detached ArrayBuffer"));
        }
        Ok(self.bytes.borrow(vm).len())
    }
}

impl View {
    pub fn over_new_buffer(vm: &Vm, bytes: Vec<u8>) -> View {
        View { offset: 0, byte_len: bytes.len(), buffer: ArrayBuffer::create(vm, bytes) }
    }

    /// Empty once the buffer is detached.
    #[inline(always)]
    pub fn bytes<'a>(&'a self, vm: &'a Vm) -> Ref<'a, [u8]> {
        Ref::map(self.buffer.bytes.borrow(vm), |bytes| {
            bytes.get(self.offset..self.offset + self.byte_len).unwrap_or_default()
        })
    }

    #[inline(always)]
    pub fn bytes_mut<'a>(&'a self, vm: &'a Vm) -> RefMut<'a, [u8]> {
        RefMut::map(self.buffer.bytes.borrow_mut(vm), |bytes| {
            bytes.get_mut(self.offset..self.offset + self.byte_len).unwrap_or_default()
        })
    }
}

/// <https://tc39.es/ecma262/#sec-createbytedatablock>
pub(super) fn zeroed(vm: &mut Vm, len: usize) -> Completion<Vec<u8>> {
    if len > MAX_BUFFER_BYTES || !vm.try_reserve(len) {
        return Err(vm.range_error("Array buffer allocation failed"));
    }
    Ok(vec![0; len])
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_new(vm, call)?;
    let len = to_index(vm, call.arg(0), "array buffer length")?;
    if call.arg(1).is_object() && read_option(vm, call.arg(1), "maxByteLength")?.is_some() {
        return Err(vm.type_error(
            "microtick has no resizable ArrayBuffer, so maxByteLength cannot be given",
        ));
    }
    let prototype = get_prototype_for_new(vm, call, &PROTOTYPE)?;
    zeroed(vm, len).map(|bytes| vm.new_instance(prototype, ArrayBuffer::new(vm, bytes)).into())
}

fn is_view(_: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok((call.arg(0).downcast::<TypedArray>().is_some()
        || call.arg(0).downcast::<DataView>().is_some())
    .into())
}

fn byte_length(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(ArrayBuffer::from_this(vm, call)?.bytes(vm).len().into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
fn slice(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let buffer = ArrayBuffer::from_this(vm, call)?;
    let range = relative_range(vm, call.arg(0), call.arg(1), buffer.get_attached_len(vm)? as u64)?;
    let range = range.start as usize..range.end as usize;
    let constructor = buffer.object().species_constructor(vm, &ARRAY_BUFFER)?;
    let copy =
        match vm.construct(constructor, &[range.len().into()], None)?.downcast::<ArrayBuffer>() {
            Some(copy) if copy != buffer && copy.get_attached_len(vm)? >= range.len() => copy,
            _ => {
                return Err(vm.type_error(
                    "ArrayBuffer subclass did not return a new buffer of the length asked for",
                ));
            }
        };
    buffer.get_attached_len(vm)?;
    copy.bytes.borrow_mut(vm)[..range.len()].copy_from_slice(&buffer.bytes(vm)[range.clone()]);
    Ok(copy.into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let buffer = ArrayBuffer::from_this(vm, call)?;
    let new_len = call
        .arg(0)
        .filter_undefined()
        .map(|len| to_index(vm, len, "array buffer length"))
        .transpose()?;
    let old_len = buffer.get_attached_len(vm)?;
    let bytes = match new_len.filter(|&len| len != old_len) {
        None => buffer.detach(vm),
        Some(len) => {
            let (mut bytes, kept) = (zeroed(vm, len)?, len.min(old_len));
            bytes[..kept].copy_from_slice(&buffer.detach(vm)[..kept]);
            bytes
        }
    };
    Ok(ArrayBuffer::create(vm, bytes).into())
}
