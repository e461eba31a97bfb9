//! The subclasses of `Event`. Each only adds read-only attributes, which its constructor takes from
//! a dictionary, so each is a list of names and types.

use super::event::Flags;
use super::{EVENT, Event, Target};
use crate::engine::{Completion, Instance, IntegrityLevel, Object, Value, Vm, hash_by_address};
use crate::host::web::idl::{Args, Interface, sequence};
use crate::host::web::messaging::MessagePort;

/// In the order of [`crate::event_loop::Priority`].
pub const PRIORITY_NAMES: [&str; 3] = ["user-blocking", "user-visible", "background"];

pub struct EventClass {
    pub interface: Interface,
    pub parent: Option<&'static EventClass>,
    /// In alphabetical order.
    pub fields: &'static [(&'static str, Field)],
}

hash_by_address!(EventClass);

/// An attribute's type, which also gives its default.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// `undefined` by default.
    Any,
    /// Anything, and `null` by default.
    Nullable,
    Boolean,
    Number,
    Integer,
    Unsigned,
    Text,
    /// An `EventTarget`, or `null`.
    Target,
    /// A frozen array of `MessagePort`s.
    Ports,
    /// An object, which must be given.
    Required,
    /// One of [`PRIORITY_NAMES`], which must be given.
    RequiredPriority,
}

/// The optional rows after the fields are those of `interface!`.
macro_rules! event_class {
    ($this:ident, $name:literal extends $parent:ident, $required:literal {
        $($field:ident: $type:ident),* $(,)?
    } $($rows:tt)*) => {{
        use $crate::host::web::events::{Event, EventClass, Field};
        EventClass {
            parent: Some(&$parent),
            fields: &[$((stringify!($field), Field::$type)),*],
            interface: $crate::host::web::idl::interface!(
                $this.interface, $name extends $parent.interface, for $crate::engine::Instance<Event> {
                    new($required) = |vm, prototype, args| $this.construct(vm, prototype, args);
                    members {
                        $(get $field = |vm, event| $this.read(vm, event, stringify!($field));)*
                        $($rows)*
                    }
                }
            ),
        }
    }};
}

pub(crate) use event_class;

pub static CUSTOM_EVENT: EventClass = event_class!(
    CUSTOM_EVENT, "CustomEvent" extends EVENT, 1 { detail: Nullable }
    fn initCustomEvent(1) = |vm, event, args| CUSTOM_EVENT.reinitialize(vm, event, args, &["detail"]);
);

pub static ERROR_EVENT: EventClass = event_class!(
    ERROR_EVENT, "ErrorEvent" extends EVENT, 1 {
        colno: Unsigned, error: Any, filename: Text, lineno: Unsigned, message: Text,
    }
);

pub static MESSAGE_EVENT: EventClass = event_class!(
    MESSAGE_EVENT, "MessageEvent" extends EVENT, 1 {
        data: Nullable, lastEventId: Text, origin: Text, ports: Ports, source: Target,
    }
    fn initMessageEvent(1) = |vm, event, args| {
        let order = ["data", "origin", "lastEventId", "source", "ports"];
        MESSAGE_EVENT.reinitialize(vm, event, args, &order)
    };
);

pub static PROGRESS_EVENT: EventClass = event_class!(
    PROGRESS_EVENT, "ProgressEvent" extends EVENT, 1 {
        lengthComputable: Boolean, loaded: Number, total: Number,
    }
);

pub static PROMISE_REJECTION_EVENT: EventClass = event_class!(
    PROMISE_REJECTION_EVENT, "PromiseRejectionEvent" extends EVENT, 2 {
        promise: Required, reason: Any,
    }
);

impl EventClass {
    /// <https://dom.spec.whatwg.org/#concept-event-constructor>
    pub fn construct(
        &'static self,
        vm: &mut Vm,
        prototype: Object,
        args: Args<'_>,
    ) -> Completion<Instance<Event>> {
        let kind = args.string(vm, 0)?;
        let init = args.dictionary(vm, 1, "EventInit")?;
        let event = Event::create(vm, self, prototype, kind, Flags::empty());
        for (name, flag) in [
            ("bubbles", Flags::BUBBLES),
            ("cancelable", Flags::CANCELABLE),
            ("composed", Flags::COMPOSED),
        ] {
            event.set(flag, init.flag(vm, name)?.unwrap_or(false));
        }
        let lineage: Vec<_> = self.list_ancestors().collect();
        for &(name, field) in lineage.iter().rev().flat_map(|class| class.fields) {
            if let Some(value) = init.get(vm, name)? {
                let value = field.convert(vm, args, value)?;
                event.with(vm, name, value);
            } else if matches!(field, Field::Required | Field::RequiredPriority) {
                return Err(
                    args.type_error(vm, format_args!("Required member {name} is undefined."))
                );
            }
        }
        Ok(event)
    }

    /// The attribute `name`, which this class declares.
    pub fn read(
        &'static self,
        vm: &mut Vm,
        event: Instance<Event>,
        name: &str,
    ) -> Completion<Value> {
        let field = self.field(vm, event, name)?;
        match event.get_stored_field(vm, name) {
            Some(value) => Ok(value),
            // An array must be the same one each time.
            None => field.default(vm).inspect(|&value| _ = event.with(vm, name, value)),
        }
    }

    pub(super) fn list_ancestors(&'static self) -> impl Iterator<Item = &'static EventClass> {
        std::iter::successors(Some(self), |class| class.parent)
    }

    fn field(&'static self, vm: &Vm, event: Instance<Event>, name: &str) -> Completion<Field> {
        let found = self.fields.iter().find(|&&(own, _)| own == name).filter(|_| event.is_a(self));
        found.map(|&(_, field)| field).ok_or_else(|| vm.type_error("Illegal invocation"))
    }

    /// `initCustomEvent` or one like it, whose further arguments are the fields in `order`.
    fn reinitialize(
        &'static self,
        vm: &mut Vm,
        event: Instance<Event>,
        args: Args<'_>,
        order: &[&str],
    ) -> Completion<()> {
        if !event.reinitialize(vm, args)? {
            return Ok(());
        }
        for (index, name) in (3..).zip(order) {
            let field = self.field(vm, event, name)?;
            let value = match args.arg(index).filter_undefined() {
                Some(value) => field.convert(vm, args, value)?,
                None => field.default(vm)?,
            };
            event.with(vm, name, value);
        }
        Ok(())
    }
}

impl Field {
    fn default(self, vm: &mut Vm) -> Completion<Value> {
        Ok(match self {
            Self::Any | Self::Required => Value::UNDEFINED,
            Self::Nullable | Self::Target => Value::NULL,
            Self::Boolean => Value::FALSE,
            Self::Number | Self::Integer | Self::Unsigned => Value::int(0),
            Self::Text | Self::RequiredPriority => vm.empty_string().into(),
            Self::Ports => return freeze(vm, vm.new_array(0)),
        })
    }

    fn convert(self, vm: &mut Vm, args: Args<'_>, value: Value) -> Completion<Value> {
        Ok(match self {
            Self::Boolean => value.to_boolean().into(),
            Self::Number => value.to_number(vm)?.into(),
            Self::Integer => value.to_int32(vm)?.into(),
            Self::Unsigned => value.to_uint32(vm)?.into(),
            Self::Text => value.to_string(vm)?.into(),
            Self::RequiredPriority => {
                let name = args.enumeration(vm, value, "TaskPriority", &PRIORITY_NAMES)?;
                vm.new_string(name).into()
            }
            Self::Target if !value.is_null() => {
                args.cast::<Target>(vm, value, "EventTarget")?.0.into()
            }
            Self::Ports => {
                let ports = sequence(vm, value)?;
                for port in ports {
                    args.cast::<Instance<MessagePort>>(vm, port, "MessagePort")?;
                }
                freeze(vm, ports.into_array())?
            }
            Self::Required if !value.is_object() => {
                return Err(args.type_error(vm, "Failed to convert value to 'object'."));
            }
            Self::Any | Self::Nullable | Self::Target | Self::Required => value,
        })
    }
}

/// Makes a `FrozenArray`.
pub fn freeze(vm: &mut Vm, array: Object) -> Completion<Value> {
    array.set_integrity_level(vm, IntegrityLevel::Frozen).map(|_| array.into())
}
