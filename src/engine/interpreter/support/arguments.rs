//! Arguments objects: <https://tc39.es/ecma262/#sec-arguments-exotic-objects>

use crate::engine::HeapSlot;
use crate::engine::UnrecordedSlot;
use crate::engine::frame::{Frame, Slot};
use crate::engine::interpreter::Variable;
use crate::engine::node::ArenaRef;
use crate::engine::object::Shape;
use crate::engine::realm::CommonShape;
use crate::engine::{
    Accessor, Attributes, Call, Completion, Descriptor, Exotic, Gc, Intrinsic, List, Member,
    Object, Property, PropertyKey, Value, Vm, WellKnown, builtins, trace_fields,
};

/// <https://tc39.es/ecma262/#sec-addrestrictedfunctionproperties>
pub(in crate::engine) const RESTRICTED_FUNCTION_PROPERTIES: &[Member] = &[
    Member::shared_accessor("arguments", get_thrower),
    Member::shared_accessor("caller", get_thrower),
];

static THROW_TYPE_ERROR: Intrinsic = Intrinsic::custom(create_thrower, &[]);

#[derive(Clone, Copy)]
pub enum Kind {
    Unmapped,
    /// Creating the object also boxes each parameter in its slot. One is not mapped if a later
    /// one has its name.
    Mapped {
        is_mapped: ArenaRef<[bool]>,
    },
}

/// The data of an arguments object that maps nothing.
struct Unmapped;

/// The elements that alias parameters are here, and holes in the object itself.
struct Mapped(List);

struct Alias {
    variable: Variable,
    attributes: HeapSlot<Attributes>,
}

trace_fields!(Unmapped {});
trace_fields!(Mapped { 0 });
trace_fields!(Alias { variable, attributes });

impl Object {
    pub fn is_arguments(self) -> bool {
        self.downcast::<Unmapped>().is_some() || self.downcast::<Mapped>().is_some()
    }
}

pub fn create(vm: &Vm, frame: Frame, kind: Kind) -> Object {
    let values = frame.arguments();
    let prototype = vm.get_common_shape(CommonShape::Object).prototype;
    let aliases =
        matches!(kind, Kind::Mapped { is_mapped } if !is_mapped.is_empty()).then(|| List::new(vm));
    let object = match aliases {
        Some(aliases) => vm.new_exotic(prototype, Mapped(aliases)).object(),
        None => vm.new_instance(prototype, Unmapped).object(),
    };
    object.reserve_elements(vm, values.len());
    values.iter().for_each(|&value| object.push_element(vm, value));
    let callee = matches!(kind, Kind::Mapped { .. }).then(|| frame.get(Slot::CALLEE));
    add_properties(vm, object, values.len(), callee);
    let Kind::Mapped { is_mapped } = kind else { return object };
    for (index, &is_mapped) in is_mapped.iter().enumerate() {
        let slot = Slot::FIRST_PARAMETER.after(index);
        let variable = vm.new_cell(HeapSlot::new(frame.get(slot)));
        frame.set(slot, Value::cell(variable));
        let alias = (is_mapped && object.replace_element(index, Value::HOLE)).then(|| {
            Value::cell(
                vm.new_cell(Alias { variable, attributes: HeapSlot::new(Attributes::DEFAULT) }),
            )
        });
        aliases.into_iter().for_each(|aliases| aliases.push(vm, alias.into()));
    }
    object
}

/// What the first object of each kind came to, for the later ones to copy.
#[derive(Default)]
struct Models([UnrecordedSlot<Option<Model>>; 3]);

#[derive(Clone, Copy)]
struct Model {
    shape: Gc<Shape>,
    iterator: Value,
    /// The accessor that throws, in a kind that has no callee.
    poison: Value,
}

trace_fields!(Models { 0 });

trace_fields!(Model { shape, iterator, poison });

#[inline]
fn add_properties(vm: &Vm, object: Object, length: usize, callee: Option<Value>) {
    let models = vm.get_state::<Models>();
    let model = &models.0[usize::from(callee.is_some()) + usize::from(object.exotic().is_some())];
    if let Some(Model { shape, iterator, poison }) = model.get() {
        return object.take_layout(vm, shape, &[length.into(), iterator, callee.unwrap_or(poison)]);
    }
    let iterator = vm.intrinsic(&builtins::ARRAY_VALUES).into();
    object.put_direct(vm, vm.names.length, length, Attributes::HIDDEN);
    object.put_direct(vm, WellKnown::Iterator, iterator, Attributes::HIDDEN);
    let property = match callee {
        Some(callee) => Property::data(callee, Attributes::HIDDEN),
        None => Property::accessor(get_thrower(vm), Attributes::NONE),
    };
    object.put_own(vm, vm.names.callee, property);
    let poison = callee.is_none().then(|| object.slot(2).get()).into();
    model.set(Some(Model { shape: object.shape(), iterator, poison }));
}

fn get_thrower(vm: &Vm) -> Accessor {
    let function = Some(vm.intrinsic(&THROW_TYPE_ERROR));
    Accessor { get: function, set: function }
}

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>
fn create_thrower(vm: &Vm, _: Option<Object>) -> Object {
    fn throw(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        // Deviation: V8 gives a plain sloppy function these properties itself, and they are null
        // unless it is running.
        let is_plain_sloppy = call
            .this()
            .as_constructor()
            .and_then(Object::as_closure)
            .is_some_and(|closure| !closure.syntax().is_strict);
        if is_plain_sloppy {
            return Ok(Value::NULL);
        }
        Err(vm.type_error(
            "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
             arguments objects for calls to them",
        ))
    }

    let function = vm.new_callback(0, throw, &[]);
    function.put_direct(vm, vm.names.length, 0, Attributes::NONE);
    function.put_direct(vm, vm.names.name, vm.empty_string(), Attributes::NONE);
    function.ordinary_prevent_extensions(vm);
    function
}

impl Mapped {
    fn alias(&self, index: usize) -> Option<Gc<Alias>> {
        self.0.get(index)?.as_cell()
    }

    fn alias_for(&self, key: PropertyKey) -> Option<Gc<Alias>> {
        self.alias(key.as_index()? as usize)
    }

    fn unmap(&self, key: PropertyKey) {
        key.as_index().into_iter().for_each(|index| self.0.set(index as usize, Value::UNDEFINED));
    }
}

impl Alias {
    fn property(&self) -> Property {
        Property::data(self.variable.get(), self.attributes.get())
    }
}

impl Exotic for Mapped {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        self.alias_for(key).is_some()
    }

    fn get_own_property(
        &self,
        _: &mut Vm,
        _: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        Ok(self.alias_for(key).map(|alias| alias.property()))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        let Some(alias) = self.alias_for(key) else { return Ok(false) };
        let Some(property) = descriptor.apply_to(Some(alias.property()), false) else {
            return Ok(false);
        };
        property.value().into_iter().for_each(|value| alias.variable.set(value));
        alias.attributes.set(property.attributes);
        if !property.is_writable() {
            self.unmap(key);
            object.put_own(vm, key, property);
        }
        Ok(true)
    }

    fn delete(&self, _: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        let can_delete = self.alias_for(key).is_none_or(|alias| alias.property().is_configurable());
        Ok(can_delete.then(|| self.unmap(key)).is_some())
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        let keys = List::new(vm);
        let mut aliased = (0..self.0.len())
            .filter(|&index| self.alias(index).is_some())
            .map(|index| index as u32)
            .peekable();
        for key in object.ordinary_own_keys(vm, 0).into_iter().map(Some).chain([None]) {
            while let Some(index) = aliased.next_if(|&index| {
                key.and_then(PropertyKey::as_index).is_none_or(|next| index < next)
            }) {
                keys.push(vm, PropertyKey::index(index));
            }
            key.into_iter().for_each(|key| keys.push(vm, key));
        }
        Ok(keys)
    }

    fn get_element(&self, _: &Vm, index: usize) -> Option<Value> {
        self.alias(index).map(|alias| alias.variable.get())
    }
}
