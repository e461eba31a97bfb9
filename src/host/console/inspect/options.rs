//! The options of an inspection, in Rust and as a script writes them.

use super::inspect;
use crate::engine::{Attributes, Call, Completion, Object, Value, Vm};

#[derive(Clone, Copy)]
pub struct InspectOptions {
    /// How many levels of objects are opened below the first. May be negative or infinite.
    pub depth: f64,
    pub colors: bool,
    pub shows_hidden: bool,
    pub shows_proxy: bool,
    /// Whether an object's own inspection method is used.
    pub calls_custom: bool,
    pub max_items: usize,
    pub max_string_length: usize,
    pub line_width: usize,
    /// How many of the innermost levels may share one line.
    pub compact_levels: usize,
    /// `compact: true`, which puts every level on one line.
    pub is_single_line: bool,
    pub is_sorted: bool,
}

impl Default for InspectOptions {
    fn default() -> Self {
        InspectOptions {
            depth: 2.0,
            colors: false,
            shows_hidden: false,
            shows_proxy: false,
            calls_custom: true,
            max_items: 100,
            max_string_length: 10_000,
            line_width: 80,
            compact_levels: 3,
            is_single_line: false,
            is_sorted: false,
        }
    }
}

impl InspectOptions {
    /// These options, with those that a script's object sets.
    pub fn overridden_by(mut self, vm: &mut Vm, options: Value) -> Completion<Self> {
        let Some(options) = options.as_object() else { return Ok(self) };
        for name in ["getters", "numericSeparator"] {
            if options.get(vm, name)?.to_boolean() {
                return Err(vm.halt_unsupported(format_args!("the `{name}` option of inspect")));
            }
        }
        if options.get(vm, "sorted")?.is_callable() {
            return Err(vm.halt_unsupported("a function as the `sorted` option of inspect"));
        }
        self.is_single_line = options.get(vm, "compact")? == Value::TRUE;
        for (name, flag) in self.flags() {
            *flag = options.get(vm, name)?.filter_undefined().map_or(*flag, Value::to_boolean);
        }
        let mut number = |name| match options.get(vm, name)?.filter_undefined() {
            Some(value) if value.is_null() => Ok(Some(f64::INFINITY)),
            value => value.map(|value| value.to_number(vm)).transpose(),
        };
        self.depth = number("depth")?.unwrap_or(self.depth);
        for (name, limit) in self.limits() {
            *limit = number(name)?.map_or(*limit, |number| number as usize);
        }
        Ok(self)
    }

    pub(super) fn to_object(mut self, vm: &Vm) -> Object {
        let object = vm.new_object();
        let stylize = vm.new_callback(2, |_, call| Ok(call.arg(0)), &[]);
        object.put_direct(vm, "stylize", stylize, Attributes::DEFAULT);
        object.put_direct(vm, "depth", self.depth, Attributes::DEFAULT);
        for (name, flag) in self.flags() {
            object.put_direct(vm, name, *flag, Attributes::DEFAULT);
        }
        for (name, limit) in self.limits() {
            object.put_direct(vm, name, *limit as f64, Attributes::DEFAULT);
        }
        if self.is_single_line {
            object.put_direct(vm, "compact", true, Attributes::DEFAULT);
        }
        object
    }

    fn flags(&mut self) -> [(&'static str, &mut bool); 5] {
        [
            ("showHidden", &mut self.shows_hidden),
            ("colors", &mut self.colors),
            ("customInspect", &mut self.calls_custom),
            ("showProxy", &mut self.shows_proxy),
            ("sorted", &mut self.is_sorted),
        ]
    }

    fn limits(&mut self) -> [(&'static str, &mut usize); 4] {
        [
            ("maxArrayLength", &mut self.max_items),
            ("maxStringLength", &mut self.max_string_length),
            ("breakLength", &mut self.line_width),
            ("compact", &mut self.compact_levels),
        ]
    }
}

/// `inspect(value, options)`, which a custom inspection method is handed.
pub(super) fn inspect_function(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let options = InspectOptions::default().overridden_by(vm, call.arg(1))?;
    let text = inspect(vm, call.arg(0), options)?;
    Ok(vm.new_string(&text).into())
}
