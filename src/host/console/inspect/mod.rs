//! A value as text, byte for byte as Node's `util.inspect` writes it.
//!
//! <https://nodejs.org/api/util.html#utilinspectobject-options>
//!
//! An object is shown as `base { contents, properties }`: `kinds` says what those are for each kind
//! of object, `contents` writes the entries, and `layout` arranges them in lines.

mod contents;
mod errors;
mod kinds;
mod layout;
mod names;
mod options;
mod text;

pub use contents::get_iterator_entries;
use foldhash::HashSet;
pub use options::InspectOptions;
pub use text::{indent, measure_width, push_string};

use self::kinds::{Contents, Outline};
use self::text::Style;
use crate::engine::builtins::Proxy;
use crate::engine::{Completion, List, Object, Value, Vm};

/// Once this much has been written, objects are only named. A small graph can unfold into a huge tree.
const OUTPUT_BUDGET: usize = 1 << 27;
/// Each level copies the text of those inside it.
const MAX_DEPTH: usize = 1000;

pub fn inspect(vm: &mut Vm, value: Value, options: InspectOptions) -> Completion<String> {
    let Some(object) = value.as_object() else { return options.format_primitive(vm, value, 0) };
    let mut inspector = Inspector {
        options,
        open: HashSet::default(),
        circular: List::new(vm),
        indentation: 0,
        latest_depth: 0,
        written: 0,
        vm,
    };
    inspector.format_value(object.into(), 0)
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    options: InspectOptions,
    /// The objects that are being written, which their callers keep alive.
    open: HashSet<Object>,
    /// The objects that have been met inside themselves, numbered from one.
    circular: List,
    indentation: usize,
    /// The depth of the object that was opened last, which tells how deep the one around it goes.
    latest_depth: usize,
    written: usize,
}

impl Inspector<'_> {
    fn format_value(&mut self, value: Value, depth: usize) -> Completion<String> {
        self.vm.count_step()?;
        let text = match value.as_object() {
            Some(object) => self.format_object(object, depth)?,
            None => self.options.format_primitive(self.vm, value, self.indentation)?,
        };
        if !value.is_object() {
            self.count_written(text.len())?;
        }
        Ok(text)
    }

    fn count_written(&mut self, length: usize) -> Completion<()> {
        self.written += length;
        self.vm.count_work(4 * length).and_then(|()| self.vm.reserve(self.written))
    }

    /// A value that is written inside another's brackets.
    fn format_nested(&mut self, value: Value, depth: usize) -> Completion<String> {
        self.indentation += 2;
        let text = self.format_value(value, depth);
        self.indentation -= 2;
        text
    }

    fn format_object(&mut self, receiver: Object, depth: usize) -> Completion<String> {
        let mut object = receiver;
        let mut proxies = 0;
        while let Some(proxy) = object.downcast::<Proxy>() {
            match proxy.parts() {
                None => return Ok(self.options.paint("<Revoked Proxy>", Style::Special)),
                Some(parts) if self.options.shows_proxy => return self.format_proxy(parts, depth),
                Some((target, _)) => (object, proxies) = (target, proxies + 1),
            }
        }
        if let Some(text) = self.format_custom(object, receiver, depth)? {
            return Ok(text);
        }
        let text = if self.open.contains(&object) {
            let number = self.get_circular_number(object).unwrap_or_else(|| {
                self.circular.push(self.vm, object.into());
                self.circular.len()
            });
            self.options.paint(format!("[Circular *{number}]"), Style::Special)
        } else {
            self.format_structure(object, depth)?
        };
        if proxies == 0 {
            return Ok(text);
        }
        let [before, after] =
            ["Proxy(", ")"].map(|part| self.options.paint(part, Style::Special).repeat(proxies));
        Ok(before + &text + &after)
    }

    fn get_circular_number(&self, object: Object) -> Option<usize> {
        self.circular
            .into_iter()
            .position(|other| other.as_object() == Some(object))
            .map(|index| index + 1)
    }

    fn is_too_deep(&self, depth: usize) -> bool {
        depth as f64 > self.options.depth || depth > MAX_DEPTH || self.written > OUTPUT_BUDGET
    }

    fn format_proxy(
        &mut self,
        (target, handler): (Object, Object),
        depth: usize,
    ) -> Completion<String> {
        if self.is_too_deep(depth) {
            return Ok(self.options.paint("Proxy [Array]", Style::Special));
        }
        self.vm.check_stack()?;
        let parts = [
            self.format_nested(target.into(), depth + 1)?,
            self.format_nested(handler.into(), depth + 1)?,
        ];
        Ok(self.arrange(&parts, "", ("Proxy [", "]"), depth + 1))
    }

    /// What the object's `Symbol.for('nodejs.util.inspect.custom')` method makes of it.
    fn format_custom(
        &mut self,
        object: Object,
        receiver: Object,
        depth: usize,
    ) -> Completion<Option<String>> {
        let Some(method) = self.get_custom_method(object) else { return Ok(None) };
        self.vm.check_stack()?;
        let remaining = self.options.depth - depth as f64;
        let function =
            self.vm.new_function(self.vm.new_string("inspect"), 2, options::inspect_function, &[]);
        let arguments = [remaining.into(), self.options.to_object(self.vm).into(), function.into()];
        let result = self.vm.call(method, receiver, &arguments)?;
        Ok(match (result.as_object(), result.as_string()) {
            (Some(same), _) if same == receiver => None,
            (_, Some(text)) => Some(indent(&text.to_string(), self.indentation)),
            _ => Some(self.format_value(result, depth)?),
        })
    }

    fn get_custom_method(&self, object: Object) -> Option<Object> {
        let vm = &*self.vm;
        let symbol = crate::engine::builtins::registered_symbol(vm, "nodejs.util.inspect.custom")?;
        let method = object
            .get_without_side_effects(vm, symbol)?
            .as_callable()
            .filter(|_| self.options.calls_custom)?;
        // A class's prototype has the method for its instances, not for itself.
        let class =
            object.get_without_side_effects(vm, vm.names.constructor).and_then(Value::as_object);
        let prototype = class
            .and_then(|class| class.get_without_side_effects(vm, vm.names.prototype)?.as_object());
        (prototype != Some(object)).then_some(method)
    }

    fn format_structure(&mut self, object: Object, depth: usize) -> Completion<String> {
        let name = self.get_name(object, depth)?;
        let Outline { mut base, opening, contents, keys, style } =
            self.create_outline(object, &name)?;
        let closing = if opening.ends_with('[') { "]" } else { "}" };
        if keys.is_empty() && matches!(contents, Contents::None) {
            return Ok(if base.is_empty() {
                opening + closing
            } else {
                self.options.paint(base, style)
            });
        }
        if self.is_too_deep(depth)
            || self.vm.check_stack().is_err_and(|throw| self.vm.catch(throw).is_ok())
        {
            return Ok(match style {
                Style::RegExp => self.options.paint(base, style),
                _ => self.options.paint(name.format_abbreviation(), Style::Special),
            });
        }

        let depth = depth + 1;
        self.latest_depth = depth;
        self.open.insert(object);
        let mut entries = self.format_contents(object, contents, depth)?;
        let is_list = closing == "]";
        let first_sorted_index = if is_list { entries.len() } else { 0 };
        for key in keys {
            entries.push(self.format_property(object, key, depth)?);
        }
        if self.options.is_sorted {
            entries[first_sorted_index..].sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        }
        self.open.remove(&object);

        if let Some(number) = self.get_circular_number(object) {
            let reference = self.options.paint(format!("<ref *{number}>"), Style::Special);
            base = if base.is_empty() { reference } else { format!("{reference} {base}") };
        }
        if self.options.is_single_line {
            return self.join_on_one_line(&entries, &base, (&opening, closing)).ok_or_else(|| {
                self.vm
                    .halt_unsupported("the `compact: true` option of inspect beyond `breakLength`")
            });
        }
        let rows = if is_list {
            self.group_in_columns(&entries, contents::is_numeric(self.vm, object, entries.len()))
        } else {
            None
        };
        self.written += entries.len() * (self.indentation + 4);
        Ok(match rows {
            Some(rows) => self.join_on_separate_lines(&rows, &base, (&opening, closing)),
            None => self.arrange(&entries, &base, (&opening, closing), depth),
        })
    }
}
