//! An error is shown as its stack, followed by the properties that the stack does not already say.

use super::Inspector;
use super::names::Name;
use super::text::indent;
use crate::engine::{Completion, IntoKey, List, Object, PropertyKey, Value};

impl Inspector<'_> {
    /// The error's text, and what is left of its `keys`.
    pub(super) fn format_error_base(
        &mut self,
        error: Object,
        name: &Name,
        keys: List<PropertyKey>,
    ) -> Completion<(String, List<PropertyKey>)> {
        let names = self.vm.names;
        let own_name =
            self.read_text_property(error, names.name)?.unwrap_or_else(|| "Error".into());
        let message = self.read_text_property(error, names.message)?.unwrap_or_default();
        let mut stack = self
            .read_text_property(error, names.stack)?
            .filter(|stack| !stack.is_empty())
            .unwrap_or_else(|| {
                let separator = if own_name.is_empty() || message.is_empty() { "" } else { ": " };
                format!("{own_name}{separator}{message}")
            });

        self.count_written(stack.len())?;

        let shown = List::new(self.vm);
        for key in keys {
            let may_repeat = !self.options.shows_hidden
                && [names.name, names.message, names.stack].contains(&key);
            if !(may_repeat
                && self.read_text_property(error, key)?.is_some_and(|text| stack.contains(&text)))
            {
                shown.push(self.vm, key);
            }
        }
        let [cause, errors] = ["cause", "errors"].map(|key| key.into_key(self.vm));
        let has_errors = error
            .get_without_side_effects(self.vm, errors)
            .and_then(Value::as_object)
            .is_some_and(|list| list.array_length().is_some());
        for (key, is_wanted) in [(cause, true), (errors, has_errors)] {
            if is_wanted
                && error.has_own_property(self.vm, key)?
                && !shown.into_iter().any(|other| other == key)
            {
                shown.push(self.vm, key);
            }
        }

        insert_class_name(&mut stack, &own_name, name);
        let after_message = stack.find(&message).map_or(0, |start| start + message.len());
        if !stack[after_message..].contains("\n    at") {
            stack = format!("[{stack}]");
        }
        Ok((indent(&stack, self.indentation), shown))
    }
}

/// Puts the class's name in the heading, where it differs from the error's `name`.
fn insert_class_name(stack: &mut String, own_name: &str, name: &Name) {
    let is_heading = stack
        .strip_prefix(own_name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
    if is_heading && own_name.ends_with("Error") {
        let class = name.format_full();
        let heading =
            if class.contains(own_name) { class } else { format!("{class} [{own_name}]") };
        stack.replace_range(..own_name.len(), &heading);
    }
}
