//! A value as data that belongs to no VM, and back.
//!
//! <https://html.spec.whatwg.org/multipage/structured-data.html#safe-passing-of-structured-data>

use foldhash::HashMap;
use num_bigint::BigInt;

use super::{MessagePort, throw_data_clone_error};
use crate::engine::builtins::{
    self, ArrayBuffer, DataView, Date, ElementKind, Map, RegExp, Set, TypedArray, View,
};
use crate::engine::{
    Attributes, Completion, ErrorData, ErrorKind, Instance, JsString, List, Object, Primitive,
    StringBuilder, Unpacked, Value, Vm,
};
use crate::host::web::idl::Args;
use crate::host::web::{Blob, create_dom_exception};

const ERROR_KINDS: [(&str, ErrorKind); 6] = [
    ("EvalError", ErrorKind::Eval),
    ("RangeError", ErrorKind::Range),
    ("ReferenceError", ErrorKind::Reference),
    ("SyntaxError", ErrorKind::Syntax),
    ("TypeError", ErrorKind::Type),
    ("URIError", ErrorKind::Uri),
];

/// Each object is followed by its parts.
#[derive(Clone)]
pub struct Serialized {
    items: Vec<Item>,
    text_and_bytes: usize,
}

#[derive(Clone)]
enum Item {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    BigInt(BigInt),
    Ascii(Box<str>),
    Wide(Box<[u16]>),
    /// An object that came earlier, by its number. The transferred ports are the first.
    Earlier(usize),
    /// These five are followed by keys and values, up to an `End`.
    Object,
    Array(u32),
    Error(ErrorKind),
    Map,
    Set,
    End,
    /// Followed by the primitive.
    Boxed,
    /// These two are followed by two strings.
    RegExp,
    DomException,
    Date(f64),
    Buffer(Box<[u8]>),
    /// Followed by the buffer. A `DataView` has no kind.
    View {
        kind: Option<ElementKind>,
        offset: usize,
        byte_len: usize,
    },
    Blob(Box<(Vec<u8>, String)>),
}

struct Serializer<'a> {
    args: Args<'a>,
    written: Serialized,
    numbers: HashMap<Object, usize>,
    /// Keeps the objects in `numbers` alive, whatever a getter does.
    visited: List,
}

struct Deserializer<'a> {
    items: std::iter::Peekable<std::slice::Iter<'a, Item>>,
    objects: List,
}

impl Serialized {
    pub fn size(&self) -> usize {
        self.items.capacity() * size_of::<Item>() + self.text_and_bytes
    }

    /// The call's first argument, in which `ports` may occur.
    pub(super) fn serialize(
        vm: &mut Vm,
        args: Args<'_>,
        ports: &[Instance<MessagePort>],
    ) -> Completion<Self> {
        let numbers = ports.iter().map(|port| port.object()).zip(0..).collect();
        let written = Serialized { items: Vec::with_capacity(1), text_and_bytes: 0 };
        let mut serializer = Serializer { args, written, numbers, visited: List::new(vm) };
        serializer.value(vm, args.arg(0)).map(|()| serializer.written)
    }

    pub(super) fn deserialize(&self, vm: &mut Vm, ports: Option<List>) -> Completion<Value> {
        let objects = List::new(vm);
        ports.into_iter().flatten().for_each(|port| objects.push(vm, port));
        Deserializer { items: self.items.iter().peekable(), objects }.value(vm)
    }
}

impl Serializer<'_> {
    fn value(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        vm.reserve(self.written.size())?;
        let item = match value.unpack() {
            Unpacked::Undefined => Item::Undefined,
            Unpacked::Null => Item::Null,
            Unpacked::Boolean(boolean) => Item::Boolean(boolean),
            Unpacked::Number(number) => Item::Number(number),
            Unpacked::BigInt(bigint) => Item::BigInt(bigint.cloned()),
            Unpacked::String(string) => {
                self.written.text_and_bytes += string.len();
                string.as_ascii().map_or_else(
                    || Item::Wide(string.units().iter().collect()),
                    |text| Item::Ascii(text.into()),
                )
            }
            Unpacked::Symbol(_) => return Err(self.throw_uncloneable(vm, value)),
            Unpacked::Object(object) => match self.numbers.get(&object) {
                Some(&number) => Item::Earlier(number),
                None => return self.object(vm, object),
            },
        };
        self.written.items.push(item);
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        vm.check_stack().and_then(|()| vm.count_step())?;
        self.numbers.insert(object, self.numbers.len());
        self.visited.push(vm, object.into());
        let (item, parts) = self
            .create_outline(vm, object)?
            .ok_or_else(|| self.throw_uncloneable(vm, object.into()))?;
        let has_properties = matches!(item, Item::Object | Item::Array(_));
        let has_end = has_properties || matches!(item, Item::Error(_) | Item::Map | Item::Set);
        self.written.items.push(item);
        if !parts.is_empty() {
            List::<Value>::over(vm.array_from_values(&parts))
                .into_iter()
                .try_for_each(|part| self.value(vm, part))?;
        }
        if has_properties {
            for key in object.get_enumerable_keys(vm)? {
                if object.has_own_property(vm, key)? {
                    let value = object.get(vm, key)?;
                    self.value(vm, key.as_index().map_or_else(|| key.to_value(vm), Value::from))?;
                    self.value(vm, value)?;
                }
            }
        }
        self.written.items.extend(has_end.then_some(Item::End));
        Ok(())
    }

    /// The object's item and its parts apart from properties, or `None` if it cannot be cloned.
    fn create_outline(
        &mut self,
        vm: &mut Vm,
        object: Object,
    ) -> Completion<Option<(Item, Vec<Value>)>> {
        let flat = |entries: Vec<(Value, Value)>| {
            entries.into_iter().flat_map(<[Value; 2]>::from).collect()
        };
        let view = |kind, View { buffer, offset, byte_len }| {
            (Item::View { kind, offset, byte_len }, vec![buffer.into()])
        };
        Ok(Some(if let Some(length) = object.array_length() {
            (Item::Array(length), Vec::new())
        } else if object.is_plain_object() || object.is_arguments() {
            (Item::Object, Vec::new())
        } else if let Some(map) = object.downcast::<Map>() {
            (Item::Map, flat(map.entries(vm)))
        } else if let Some(set) = object.downcast::<Set>() {
            (Item::Set, flat(set.entries(vm)))
        } else if let Some(date) = object.downcast::<Date>() {
            (Item::Date(date.time()), Vec::new())
        } else if let Some(regexp) = object.downcast::<RegExp>() {
            (
                Item::RegExp,
                vec![regexp.source().into(), vm.new_string(&regexp.flags().to_string()).into()],
            )
        } else if let Some(boxed) = object.downcast::<Primitive>() {
            (Item::Boxed, vec![boxed.0])
        } else if let Some(buffer) =
            object.downcast::<ArrayBuffer>().filter(|buffer| !buffer.is_detached())
        {
            self.written.text_and_bytes += buffer.bytes(vm).len();
            (Item::Buffer((*buffer.bytes(vm)).into()), Vec::new())
        } else if let Some(array) = object.downcast::<TypedArray>() {
            view(Some(array.kind), array.view)
        } else if let Some(data_view) = object.downcast::<DataView>() {
            view(None, data_view.view)
        } else if let Some(blob) = object.downcast::<Blob>() {
            self.written.text_and_bytes += blob.bytes.borrow(vm).len();
            (Item::Blob(Box::new((blob.bytes.borrow(vm).to_vec(), blob.kind.cloned()))), Vec::new())
        } else if let Some(label) = object.get_error_label(vm) {
            (Item::DomException, label.map(Value::from).into())
        } else if object.downcast::<ErrorData>().is_some() {
            let (name, stack) =
                (object.get(vm, vm.names.name)?.as_string(), object.get(vm, vm.names.stack)?);
            let kind =
                ERROR_KINDS.iter().find(|(known, _)| name.is_some_and(|name| name == **known));
            let parts = List::over(vm.array_from_values(&[vm.new_string("stack").into(), stack]));
            for key in ["message", "cause"] {
                let own = match object.get_own_property(vm, key)?.and_then(|own| own.value()) {
                    Some(message) if key == "message" => Some(message.to_string(vm)?.into()),
                    own => own,
                };
                if let Some(value) = own {
                    parts.push(vm, Value::from(vm.new_string(key)));
                    parts.push(vm, value);
                }
            }
            (
                Item::Error(kind.map_or(ErrorKind::Error, |&(_, kind)| kind)),
                parts.into_iter().collect(),
            )
        } else {
            return Ok(None);
        }))
    }

    fn throw_uncloneable(&self, vm: &Vm, value: Value) -> crate::engine::Throw {
        throw_data_clone_error(
            vm,
            self.args,
            &format!("{} could not be cloned.", value.to_display_string(vm)),
        )
    }
}

impl Deserializer<'_> {
    fn value(&mut self, vm: &mut Vm) -> Completion<Value> {
        Ok(match self.items.next().unwrap_or(&Item::End) {
            Item::Undefined | Item::End => Value::UNDEFINED,
            Item::Null => Value::NULL,
            &Item::Boolean(boolean) => boolean.into(),
            &Item::Number(number) => number.into(),
            Item::BigInt(bigint) => vm.new_bigint(bigint.clone()).into(),
            Item::Ascii(text) => vm.new_string(text).into(),
            Item::Wide(units) => {
                let mut builder = StringBuilder::with_capacity(vm, units.len());
                units.iter().for_each(|&unit| builder.push_unit(unit));
                builder.finish(vm)?.into()
            }
            &Item::Earlier(number) => self.objects.get(number).into(),
            item => {
                vm.check_stack()?;
                let number = self.objects.len();
                self.objects.push(vm, Value::UNDEFINED);
                let object = self.object(vm, item)?;
                self.objects.set(number, object.into());
                if matches!(
                    item,
                    Item::Object | Item::Array(_) | Item::Error(_) | Item::Map | Item::Set
                ) {
                    self.fill(vm, item, object)?;
                }
                object.into()
            }
        })
    }

    fn string(&mut self, vm: &mut Vm) -> Completion<JsString> {
        self.value(vm)?.to_string(vm)
    }

    fn object(&mut self, vm: &mut Vm, item: &Item) -> Completion<Object> {
        Ok(match item {
            &Item::Array(length) => vm.array_create(length.into(), None)?,
            &Item::Error(kind) => {
                vm.create_error(vm.intrinsic(builtins::get_error_prototype(kind)), None, None)
            }
            Item::Map => Map::create(vm).object(),
            Item::Set => Set::create(vm).object(),
            Item::Boxed => self.value(vm)?.to_object(vm)?,
            Item::RegExp => {
                let (source, flags) = (self.string(vm)?, self.string(vm)?);
                builtins::new_regexp(vm, source, flags)?
            }
            Item::DomException => {
                let (name, message) = (self.string(vm)?.to_string(), self.string(vm)?.to_string());
                create_dom_exception(vm, &name, &message).to_object(vm)?
            }
            &Item::Date(time) => Date::create(vm, time).object(),
            Item::Buffer(bytes) => ArrayBuffer::create(vm, bytes.to_vec()).object(),
            &Item::View { kind, offset, byte_len } => {
                let buffer = self.value(vm)?.downcast().expect("a view is followed by its buffer");
                let view = View { buffer, offset, byte_len };
                kind.map_or_else(
                    || DataView::create(vm, view).object(),
                    |kind| TypedArray::create(vm, kind, view).object(),
                )
            }
            Item::Blob(blob) => Blob::create(vm, blob.0.as_slice(), &blob.1).object(),
            _ => vm.new_object(),
        })
    }

    fn fill(&mut self, vm: &mut Vm, item: &Item, object: Object) -> Completion<()> {
        while self.items.next_if(|next| matches!(next, Item::End)).is_none() {
            let (key, value) = (self.value(vm)?, self.value(vm)?);
            if let Some(map) = object.downcast::<Map>() {
                map.insert(vm, key, value);
            } else if let Some(set) = object.downcast::<Set>() {
                set.insert(vm, key, value);
            } else {
                let key = key.to_property_key(vm)?;
                match item {
                    Item::Error(_) => object.put_direct(vm, key, value, Attributes::HIDDEN),
                    _ => object.create_data_property(vm, key, value)?,
                }
            }
        }
        Ok(())
    }
}
