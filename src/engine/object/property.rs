//! Properties and their descriptors: <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>

use bitflags::bitflags;

use crate::engine::{Completion, Object, PropertyKey, Value, Vm, trace_fields};

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 1 << 1;
        const CONFIGURABLE = 1 << 2;
        /// What assignment gives.
        const DEFAULT = 0b111;
        /// What methods have.
        const HIDDEN = 0b101;
        const NONE = 0;
        /// In a shape only: the slot holds an [`Accessor`].
        const ACCESSOR = 1 << 3;
        /// In a shape only: a built-in member that no script has changed.
        const ORIGINAL = 1 << 4;
    }
}

/// A complete property.
#[derive(Clone, Copy)]
pub struct Property {
    pub content: Content,
    pub attributes: Attributes,
}

#[derive(Clone, Copy)]
pub enum Content {
    Data(Value),
    Accessor(Accessor),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Accessor {
    pub get: Option<Object>,
    pub set: Option<Object>,
}

trace_fields!(Accessor { get, set });

/// A property with any of its fields absent. `get` and `set` are functions or `undefined`.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

trace_fields!(Descriptor { value, get, set, writable, enumerable, configurable });

impl Property {
    #[inline]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Self {
        Self { content: Content::Data(value.into()), attributes }
    }

    pub fn accessor(accessor: Accessor, attributes: Attributes) -> Self {
        Self { content: Content::Accessor(accessor), attributes: attributes - Attributes::WRITABLE }
    }

    /// `None` for an accessor.
    #[inline]
    pub fn value(self) -> Option<Value> {
        match self.content {
            Content::Data(value) => Some(value),
            Content::Accessor(_) => None,
        }
    }

    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// Its value, or what its getter returns for `receiver`.
    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> Completion<Value> {
        match self.content {
            Content::Data(value) => Ok(value),
            Content::Accessor(Accessor { get: Some(getter), .. }) => vm.call(getter, receiver, &[]),
            Content::Accessor(_) => Ok(Value::UNDEFINED),
        }
    }
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Self {
        let common = Self {
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
            ..Self::default()
        };
        match property.content {
            Content::Data(value) => {
                Self { value: Some(value), writable: Some(property.is_writable()), ..common }
            }
            Content::Accessor(Accessor { get, set }) => {
                Self { get: Some(get.into()), set: Some(set.into()), ..common }
            }
        }
    }
}

impl Descriptor {
    pub fn is_accessor(self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// The property that results from applying this to `current`, or `None` if that is not allowed.
    /// <https://tc39.es/ecma262/#sec-validateandapplypropertydescriptor>
    pub fn apply_to(self, current: Option<Property>, is_extensible: bool) -> Option<Property> {
        let Some(current) = current else { return is_extensible.then(|| self.complete()) };
        let merged = self.merged_with(current);
        let is_allowed = current.is_configurable()
            || (merged.attributes ^ current.attributes) - Attributes::WRITABLE == Attributes::NONE
                && match (current.content, merged.content) {
                    (Content::Data(old), Content::Data(new)) => {
                        current.is_writable() || !merged.is_writable() && old.same_value(new)
                    }
                    (Content::Accessor(old), Content::Accessor(new)) => old == new,
                    _ => false,
                };
        is_allowed.then_some(merged)
    }

    /// <https://tc39.es/ecma262/#sec-completepropertydescriptor>
    pub fn complete(self) -> Property {
        self.merged_with(Property::data(Value::UNDEFINED, Attributes::NONE))
    }

    fn merged_with(self, current: Property) -> Property {
        let mut attributes = current.attributes;
        attributes.set(Attributes::WRITABLE, self.writable.unwrap_or(current.is_writable()));
        attributes.set(Attributes::ENUMERABLE, self.enumerable.unwrap_or(current.is_enumerable()));
        attributes
            .set(Attributes::CONFIGURABLE, self.configurable.unwrap_or(current.is_configurable()));
        let old = match current.content {
            Content::Accessor(old) if !self.is_data() => old,
            _ if self.is_accessor() => Accessor::default(),
            _ => return Property::data(self.value.or(current.value()), attributes),
        };
        let get = self.get.map_or(old.get, Value::as_object);
        Property::accessor(
            Accessor { get, set: self.set.map_or(old.set, Value::as_object) },
            attributes,
        )
    }

    /// <https://tc39.es/ecma262/#sec-topropertydescriptor>
    pub fn from_value(vm: &mut Vm, value: Value) -> Completion<Self> {
        let Some(object) = value.as_object() else {
            return Err(vm.type_error(format_args!(
                "Property description must be an object: {}",
                value.to_display_string(vm)
            )));
        };
        let field = |vm: &mut Vm, key: PropertyKey| match object.has_property(vm, key)? {
            true => object.get(vm, key).map(Some),
            false => Ok(None),
        };
        let function = |vm: &mut Vm, key, role| match field(vm, key)? {
            Some(value) if !value.is_undefined() && !value.is_callable() => Err(vm.type_error(
                format_args!("{role} must be a function: {}", value.to_display_string(vm)),
            )),
            value => Ok(value),
        };
        let names = vm.names;
        let descriptor = Self {
            enumerable: field(vm, names.enumerable)?.map(Value::to_boolean),
            configurable: field(vm, names.configurable)?.map(Value::to_boolean),
            value: field(vm, names.value)?,
            writable: field(vm, names.writable)?.map(Value::to_boolean),
            get: function(vm, names.get, "Getter")?,
            set: function(vm, names.set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(vm.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
    pub fn to_object(self, vm: &Vm) -> Object {
        let object = vm.new_object();
        let fields = [
            (vm.names.value, self.value),
            (vm.names.writable, self.writable.map(Value::from)),
            (vm.names.get, self.get),
            (vm.names.set, self.set),
            (vm.names.enumerable, self.enumerable.map(Value::from)),
            (vm.names.configurable, self.configurable.map(Value::from)),
        ];
        for (key, value) in fields {
            if let Some(value) = value {
                object.put_direct(vm, key, value, Attributes::DEFAULT);
            }
        }
        object
    }
}
