//! Writing JSON text: <https://tc39.es/ecma262/#sec-json.stringify>

use foldhash::HashSet;

use super::RawJson;
use crate::engine::builtins::array::element;
use crate::engine::builtins::string::code_point_at;
use crate::engine::{
    Completion, ErrorKind, IntoKey, JsString, List, Object, Primitive, PropertyKey, StringBuilder,
    Throw, Units, Unpacked, Value, Vm,
};
use crate::trace::ErrorCause;

const MAX_INDENT_LENGTH: usize = 10;

pub(super) fn stringify(
    vm: &mut Vm,
    value: Value,
    replacer: Value,
    space: Value,
) -> Completion<Value> {
    let allowed_keys = match replacer.as_object() {
        Some(list) if list.is_array(vm)? => Some(read_allowed_keys(vm, list)?),
        _ => None,
    };
    let gap = match unwrap_text_or_number(vm, space)?.unpack() {
        Unpacked::Number(width) => {
            vm.new_string(&" ".repeat(MAX_INDENT_LENGTH.min(width as usize)))
        }
        Unpacked::String(gap) => gap.slice(vm, 0..gap.len().min(MAX_INDENT_LENGTH)),
        _ => vm.empty_string(),
    };
    let (open, path) = (List::new(vm), List::new(vm));
    let (text, to_json) = (StringBuilder::with_capacity(vm, 128), "toJSON".into_key(vm));
    let mut writer =
        Writer { text, replacer: replacer.as_callable(), allowed_keys, gap, to_json, open, path };

    let (root, key) = (vm.new_object(), vm.names.empty);
    root.create_data_property(vm, key, value)?;
    let Some(value) = writer.prepare(vm, root, key, value)? else { return Ok(Value::UNDEFINED) };
    writer.write_value(vm, key, value)?;
    writer.text.finish(vm).map(Value::from)
}

fn unwrap_text_or_number(vm: &mut Vm, value: Value) -> Completion<Value> {
    match value.downcast::<Primitive>() {
        Some(wrapper) if wrapper.0.is_number() => value.to_number(vm).map(Value::from),
        Some(wrapper) if wrapper.0.is_string() => value.to_string(vm).map(Value::from),
        _ => Ok(value),
    }
}

fn read_allowed_keys(vm: &mut Vm, list: Object) -> Completion<List<PropertyKey>> {
    let (keys, mut seen) = (List::new(vm), HashSet::default());
    for index in 0..list.length_of_array_like(vm)? {
        vm.count_work(128).and_then(|()| vm.poll_in_builtin())?;
        let item = element(vm, list, index)?;
        let primitive = item.downcast::<Primitive>().map_or(item, |wrapper| wrapper.0);
        if primitive.is_string() || primitive.is_number() {
            let key = item.to_string(vm)?.into_key(vm);
            if seen.insert(key) {
                keys.push(vm, key);
            }
        }
    }
    Ok(keys)
}

struct Writer {
    text: StringBuilder,
    replacer: Option<Object>,
    allowed_keys: Option<List<PropertyKey>>,
    gap: JsString,
    to_json: PropertyKey,
    /// The objects being written, and the key that led to each.
    open: List<Object>,
    path: List<PropertyKey>,
}

impl Writer {
    /// What is to be written for a property, if anything.
    ///
    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>
    #[inline(always)]
    fn prepare(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: PropertyKey,
        mut value: Value,
    ) -> Completion<Option<Value>> {
        if (value.is_object() || value.as_bigint().is_some())
            && let Some(to_json) = value.get(vm, self.to_json)?.as_callable()
        {
            value = vm.call(to_json, value, &[key.to_value(vm)])?;
        }
        if let Some(replacer) = self.replacer {
            value = vm.call(replacer, holder, &[key.to_value(vm), value])?;
        }
        if let Some(wrapper) = value.downcast::<Primitive>() {
            let is_converted =
                wrapper.0.is_number() || wrapper.0.is_string() || wrapper.0.as_symbol().is_some();
            value = if is_converted { unwrap_text_or_number(vm, value)? } else { wrapper.0 };
        }
        Ok(value
            .filter_undefined()
            .filter(|value| !value.is_callable() && value.as_symbol().is_none()))
    }

    fn write_value(&mut self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        match value.unpack() {
            _ if let Some(int) = value.as_int() => {
                self.write_ascii(itoa::Buffer::new().format(int))
            }
            Unpacked::String(string) => self.write_quoted(string.units()),
            Unpacked::Number(number) if number.is_finite() => {
                self.write_ascii(ryu_js::Buffer::new().format(number))
            }
            Unpacked::Boolean(boolean) => self.write_ascii(if boolean { "true" } else { "false" }),
            Unpacked::BigInt(_) => {
                return Err(vm.type_error("Do not know how to serialize a BigInt"));
            }
            Unpacked::Object(object) => match object.downcast::<RawJson>() {
                Some(raw) => self.text.push(raw.0),
                None => self.write_container(vm, key, object)?,
            },
            _ => self.write_ascii("null"),
        }
        self.text.check_length(vm)
    }

    fn write_container(&mut self, vm: &mut Vm, key: PropertyKey, object: Object) -> Completion<()> {
        vm.check_stack()?;
        vm.count_step()?;
        let is_array = object.is_array(vm)?;
        if let Some(start) = self.open.into_iter().position(|open| open == object) {
            return Err(self.throw_circular(vm, start, key));
        }
        self.open.push(vm, object);
        self.path.push(vm, key);
        self.write_ascii(if is_array { "[" } else { "{" });
        let is_empty = if is_array {
            self.write_elements(vm, object)?
        } else {
            self.write_properties(vm, object)?
        };
        self.open.pop();
        self.path.pop();
        if !is_empty {
            self.start_line();
        }
        self.write_ascii(if is_array { "]" } else { "}" });
        Ok(())
    }

    /// Says whether there were none, as does the next.
    fn write_elements(&mut self, vm: &mut Vm, array: Object) -> Completion<bool> {
        let length = array.length_of_array_like(vm)?;
        for index in 0..length {
            vm.count_work(32)?;
            let (key, value) = (index.into_key(vm), element(vm, array, index)?);
            let value = self.prepare(vm, array, key, value)?;
            self.start_member(index == 0);
            self.write_value(vm, key, value.unwrap_or(Value::NULL))?;
        }
        Ok(length == 0)
    }

    fn write_properties(&mut self, vm: &mut Vm, object: Object) -> Completion<bool> {
        let mut is_empty = true;
        for key in self.allowed_keys.map_or_else(|| object.get_enumerable_keys(vm), Ok)? {
            let value = object.get(vm, key)?;
            let Some(value) = self.prepare(vm, object, key, value)? else { continue };
            self.start_member(std::mem::take(&mut is_empty));
            self.write_quoted(key.to_value(vm).to_string(vm)?.units());
            self.write_ascii(if self.gap.is_empty() { ":" } else { ": " });
            self.write_value(vm, key, value)?;
        }
        Ok(is_empty)
    }

    #[inline(always)]
    fn start_member(&mut self, is_first: bool) {
        if !is_first {
            self.write_ascii(",");
        }
        self.start_line();
    }

    #[inline(always)]
    fn start_line(&mut self) {
        if !self.gap.is_empty() {
            self.write_ascii("\n");
            (0..self.open.len()).for_each(|_| self.text.push(self.gap));
        }
    }

    #[inline(always)]
    fn write_ascii(&mut self, text: &str) {
        self.text.push_units(Units::Latin1(text.as_bytes()));
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    fn write_quoted(&mut self, mut rest: Units<'_>) {
        let needs_escape = |unit: u16| matches!(unit, ..0x20 | 0x22 | 0x5c | 0xd800..0xe000);
        self.write_ascii("\"");
        loop {
            let special = match rest {
                Units::Latin1(units) => units.iter().position(|&unit| needs_escape(unit.into())),
                Units::Utf16(units) => units.iter().position(|&unit| needs_escape(unit)),
            };
            self.text.push_units(rest.slice(0..special.unwrap_or(rest.len())));
            let Some((position, code)) =
                special.and_then(|at| Some((at, code_point_at(rest, at)?)))
            else {
                break;
            };
            match code {
                0x08 => self.write_ascii("\\b"),
                0x09 => self.write_ascii("\\t"),
                0x0a => self.write_ascii("\\n"),
                0x0c => self.write_ascii("\\f"),
                0x0d => self.write_ascii("\\r"),
                0x22 => self.write_ascii("\\\""),
                0x5c => self.write_ascii("\\\\"),
                0x10000.. => self.text.push_code_point(code),
                _ => self.write_ascii(&format!("\\u{code:04x}")),
            }
            rest = rest.slice(position + 1 + usize::from(code > 0xffff)..rest.len());
        }
        self.write_ascii("\"");
    }

    /// Shows the cycle as V8 does: its first three objects and its last.
    #[cold]
    fn throw_circular(&self, vm: &Vm, start: usize, closing: PropertyKey) -> Throw {
        let show_key = |key: PropertyKey| match key.as_index() {
            Some(index) => format!("index {index}"),
            None => format!("property '{key}'"),
        };
        let mut lines: Vec<String> = Vec::new();
        for (object, key) in self.open.into_iter().zip(self.path).skip(start) {
            let constructor = object
                .get_without_side_effects(vm, vm.names.constructor)
                .and_then(Value::as_object);
            let name = constructor
                .and_then(|constructor| constructor.get_without_side_effects(vm, vm.names.name));
            let name = name.map_or("Object".into(), |name| name.to_display_string(vm));
            let lead = if lines.is_empty() {
                "--> starting at".into()
            } else {
                format!("|     {} ->", show_key(key))
            };
            lines.push(format!("{lead} object with constructor '{name}'"));
        }
        if lines.len() > 4 {
            lines.splice(3..lines.len() - 1, ["|     ...".into()]);
        }
        let (lines, closing) = (lines.join("\n    "), show_key(closing));
        let message = format!(
            "Converting circular structure to JSON\n    {lines}\n    --- {closing} closes the circle"
        );
        vm.throw_with_cause(ErrorKind::Type, Some(ErrorCause::CircularJson), message)
    }
}
