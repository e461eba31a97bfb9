//! `DataView`: <https://tc39.es/ecma262/#sec-dataview-objects>

use std::ops::Range;

use super::{ArrayBuffer, ElementKind, View, to_index};
use crate::engine::builtins::support::{Slots, get_prototype_for_new, require_new};
use crate::engine::{Call, Completion, Instance, Intrinsic, Member, Value, Vm, trace_fields};

pub(super) static DATA_VIEW: Intrinsic =
    Intrinsic::constructor("DataView", 1, construct, Some(&PROTOTYPE));

macro_rules! accessors {
    ($($kind:ident)*) => {
        Member::group(&[$(
            Member::method(concat!("get", stringify!($kind)), 1, |vm, call| get(vm, call, ElementKind::$kind)),
            Member::method(concat!("set", stringify!($kind)), 2, |vm, call| set(vm, call, ElementKind::$kind)),
        )*])
    };
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&DATA_VIEW),
    Member::getter("buffer", |vm, call| Ok(DataView::from_this(vm, call)?.view.buffer.into())),
    Member::getter("byteLength", |vm, call| {
        Ok(DataView::from_this(vm, call)?.get_attached_view(vm)?.byte_len.into())
    }),
    Member::getter("byteOffset", |vm, call| {
        Ok(DataView::from_this(vm, call)?.get_attached_view(vm)?.offset.into())
    }),
    accessors!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64),
    Member::string_tag(DataView::CLASS),
]);

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";

pub struct DataView {
    pub view: View,
}

trace_fields!(DataView { view });

impl Slots for DataView {
    const CLASS: &'static str = "DataView";
}

impl DataView {
    pub fn create(vm: &Vm, view: View) -> Instance<DataView> {
        vm.new_instance(vm.intrinsic(&PROTOTYPE), DataView { view })
    }

    fn get_attached_view(&self, vm: &Vm) -> Completion<View> {
        self.view.buffer.get_attached_len(vm).map(|_| self.view)
    }

    fn locate(&self, vm: &Vm, start: usize, kind: ElementKind) -> Completion<Range<usize>> {
        let end = start + kind.size();
        if end > self.get_attached_view(vm)?.byte_len {
            Err(vm.range_error(OUT_OF_BOUNDS))
        } else {
            Ok(start..end)
        }
    }
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_new(vm, call)?;
    let buffer = call.arg(0).downcast::<ArrayBuffer>();
    let buffer = buffer.ok_or_else(|| {
        vm.type_error("First argument to DataView constructor must be an ArrayBuffer")
    })?;
    let offset = to_index(vm, call.arg(1), "DataView offset")?;
    let Some(available) = buffer.get_attached_len(vm)?.checked_sub(offset) else {
        return Err(vm.range_error(format_args!(
            "Start offset {offset} is outside the bounds of the buffer"
        )));
    };
    let byte_len = call
        .arg(2)
        .filter_undefined()
        .map_or(Ok(available), |len| to_index(vm, len, "DataView length"))?;
    if byte_len > available {
        return Err(vm.range_error(format_args!("Invalid DataView length {byte_len}")));
    }
    let prototype = get_prototype_for_new(vm, call, &PROTOTYPE)?;
    buffer.get_attached_len(vm)?;
    Ok(vm.new_instance(prototype, DataView { view: View { buffer, offset, byte_len } }).into())
}

fn get_view_and_start(vm: &mut Vm, call: Call<'_>) -> Completion<(Instance<DataView>, usize)> {
    let view = DataView::from_this(vm, call)?;
    Ok((view, call.arg(0).to_index(vm)?.ok_or_else(|| vm.range_error(OUT_OF_BOUNDS))? as usize))
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
fn get(vm: &mut Vm, call: Call<'_>, kind: ElementKind) -> Completion<Value> {
    let (this, start) = get_view_and_start(vm, call)?;
    let mut scratch = [0; 8];
    let element = &mut scratch[..kind.size()];
    element.copy_from_slice(&this.view.bytes(vm)[this.locate(vm, start, kind)?]);
    if !call.arg(1).to_boolean() {
        element.reverse();
    }
    Ok(kind.read(vm, element, 0).into())
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
fn set(vm: &mut Vm, call: Call<'_>, kind: ElementKind) -> Completion<Value> {
    let (this, start) = get_view_and_start(vm, call)?;
    let value = kind.coerce(vm, call.arg(1))?;
    let range = this.locate(vm, start, kind)?;
    let element = &mut this.view.bytes_mut(vm)[range];
    kind.write(element, 0, value);
    if !call.arg(2).to_boolean() {
        element.reverse();
    }
    Ok(Value::UNDEFINED)
}
