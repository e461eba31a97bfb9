//! The interfaces that are only a set of read-only attributes, such as an observer's entries.

use crate::engine::{Attributes, Completion, Instance, Object, Value, Vm, trace_fields};
use crate::host::web::idl::Interface;

pub struct Record(Object);

trace_fields!(Record { 0 });

macro_rules! record_interface {
    ($this:ident, $name:literal $(extends $parent:ident)? { $($field:ident),* }) => {
        $crate::host::web::idl::interface!(
            $this, $name $(extends $parent)?, for $crate::engine::Instance<$crate::host::web::idl::Record> {
                members {
                    $(get $field = |vm, record| record.field(vm, stringify!($field));)*
                    fn toJSON(0) = |vm, record, _| record.to_json(vm);
                }
            }
        )
    };
}

pub(crate) use record_interface;

impl Record {
    pub fn create(
        vm: &Vm,
        interface: &'static Interface,
        fields: &[(&str, Value)],
    ) -> Instance<Record> {
        let values = vm.new_object_with_prototype(None);
        for &(name, value) in fields {
            values.put_direct(vm, name, value, Attributes::DEFAULT);
        }
        vm.new_instance(interface.prototype(vm), Record(values))
    }

    pub fn field(&self, vm: &Vm, name: &str) -> Value {
        self.0.get_without_side_effects(vm, name).into()
    }

    pub fn to_json(&self, vm: &mut Vm) -> Completion<Object> {
        let copy = vm.new_object();
        copy.copy_data_properties(vm, self.0.into(), &[]).map(|()| copy)
    }
}
