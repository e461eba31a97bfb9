//! Escaping text: to stand between a literal's slashes, or to match only itself.

use crate::engine::{Call, Completion, JsString, StringBuilder, Value, Vm, is_whitespace};

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub(super) fn for_literal(vm: &Vm, source: JsString) -> StringBuilder {
    let mut escaped = StringBuilder::with_capacity(vm, source.len());
    if source.is_empty() {
        escaped.push_str("(?:)");
    }
    let (mut in_class, mut after_backslash) = (false, false);
    for unit in source.units().iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let spelling = match character {
            '\n' => Some("n"),
            '\r' => Some("r"),
            '\u{2028}' => Some("u2028"),
            '\u{2029}' => Some("u2029"),
            '/' if !in_class => Some("/"),
            _ => None,
        };
        match spelling {
            Some(spelling) => [if after_backslash { "" } else { "\\" }, spelling]
                .iter()
                .for_each(|part| escaped.push_str(part)),
            None => escaped.push_unit(unit),
        }
        if matches!(character, '[' | ']') && !after_backslash {
            in_class = character == '[';
        }
        after_backslash = character == '\\' && !after_backslash;
    }
    escaped
}

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub(super) fn escape(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Some(text) = call.arg(0).as_string() else {
        return Err(vm.type_error(format_args!(
            "{} is not a string",
            call.arg(0).to_typed_display_string(vm)
        )));
    };
    let mut escaped = StringBuilder::with_capacity(vm, text.len());
    let by_number =
        |code: u32| if code < 256 { format!("\\x{code:02x}") } else { format!("\\u{code:04x}") };
    for (index, character) in char::decode_utf16(text.units().iter()).enumerate() {
        match character {
            Err(lone) => escaped.push_str(&by_number(lone.unpaired_surrogate().into())),
            Ok(control @ '\t'..='\r') => {
                escaped.push_str(["\\t", "\\n", "\\v", "\\f", "\\r"][control as usize - 9])
            }
            Ok(syntax) if "^$\\.*+?()[]{}|/".contains(syntax) => {
                escaped.push_str(&format!("\\{syntax}"))
            }
            Ok(other) => {
                let could_join = index == 0 && other.is_ascii_alphanumeric()
                    || ",-=<>#&!%:;@~'`\"".contains(other);
                if could_join || u16::try_from(other).is_ok_and(is_whitespace) {
                    escaped.push_str(&by_number(other.into()));
                } else {
                    escaped.push_code_point(other.into());
                }
            }
        }
    }
    escaped.finish(vm).map(Value::from)
}
