//! Reading JSON text (<https://www.json.org>), with V8's messages for its errors.

use std::ops::Range;

use foldhash::HashMap;

use crate::engine::builtins::string::parse_hex;
use crate::engine::{
    Attributes, Completion, Gc, GcCell, IntoKey, JsString, Object, PropertyKey, StringBuilder,
    Throw, Units, Value, Vm, string_to_number, trace_fields,
};

/// The value that the parser gave each property, and its text.
#[derive(Default)]
pub(super) struct Sources(GcCell<HashMap<(Object, PropertyKey), (Value, JsString)>>);

trace_fields!(Sources { 0 });

impl Sources {
    /// `None` unless the property was parsed as `value`.
    pub fn get_source_text(
        &self,
        vm: &Vm,
        holder: Object,
        key: PropertyKey,
        value: Value,
    ) -> Option<JsString> {
        self.0
            .borrow(vm)
            .get(&(holder, key))
            .filter(|(parsed, _)| parsed.same_value(value))
            .map(|&(_, text)| text)
    }
}

/// `JSON.parse` with no reviver.
pub fn parse_json(vm: &mut Vm, text: JsString) -> Completion<Value> {
    parse(vm, text, None)
}

/// Puts the value in `root`, under the empty key.
pub(super) fn parse_with_sources(
    vm: &mut Vm,
    text: JsString,
    root: Object,
    sources: Gc<Sources>,
) -> Completion<()> {
    let value = parse(vm, text, Some(sources))?;
    sources
        .0
        .borrow_mut(vm)
        .insert((root, vm.names.empty), (value, vm.string_from_units(text.units().trim())));
    root.create_data_property(vm, vm.names.empty, value)
}

fn parse(vm: &mut Vm, text: JsString, sources: Option<Gc<Sources>>) -> Completion<Value> {
    vm.count_work(2 * text.len())?;
    match text.units() {
        Units::Latin1(units) => Parser { text, units, position: 0, sources }.parse_document(vm),
        Units::Utf16(units) => Parser { text, units, position: 0, sources }.parse_document(vm),
    }
}

struct Parser<'a, U> {
    text: JsString,
    units: &'a [U],
    position: usize,
    sources: Option<Gc<Sources>>,
}

/// The contents of a string literal.
enum Quoted {
    Verbatim(Range<usize>),
    Unescaped(JsString),
}

/// Doubles hold every integer of this many digits.
const EXACT_DIGITS: usize = 15;

impl<U: Copy + Into<u16>> Parser<'_, U> {
    fn parse_document(mut self, vm: &mut Vm) -> Completion<Value> {
        let value = self.parse_value(vm)?;
        match self.next_token() {
            None => Ok(value),
            Some(_) => {
                Err(self.throw_syntax_error(vm, "Unexpected non-whitespace character after JSON"))
            }
        }
    }

    /// Every unit outside Latin-1 reads as 255.
    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.units.get(self.position).map(|&unit| unit.into().min(255) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.position += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\n' | b'\r' | b'\t')) {
            self.position += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.next_token();
        self.eat(byte)
    }

    fn parse_value(&mut self, vm: &mut Vm) -> Completion<Value> {
        match self.next_token() {
            Some(b'"') => Ok(match self.parse_string(vm)? {
                // A copy, so that one short string does not keep the whole text alive.
                Quoted::Verbatim(range) => {
                    vm.string_from_units(self.text.units().slice(range)).into()
                }
                Quoted::Unescaped(string) => string.into(),
            }),
            Some(b'-' | b'0'..=b'9') => self.parse_number(vm),
            Some(b'{') => self.parse_object(vm),
            Some(b'[') => self.parse_array(vm),
            Some(b't') => self.parse_word(vm, "true", Value::TRUE),
            Some(b'f') => self.parse_word(vm, "false", Value::FALSE),
            Some(b'n') => self.parse_word(vm, "null", Value::NULL),
            _ => Err(self.throw_unexpected_token(vm)),
        }
    }

    #[inline(always)]
    fn parse_word(&mut self, vm: &Vm, word: &str, value: Value) -> Completion<Value> {
        if word.bytes().all(|byte| self.eat(byte)) {
            Ok(value)
        } else {
            Err(self.throw_unexpected_token(vm))
        }
    }

    /// Reads the value of a property or element.
    #[inline(always)]
    fn parse_member(&mut self, vm: &mut Vm, holder: Object, key: PropertyKey) -> Completion<Value> {
        vm.count_step()?;
        self.next_token();
        let start = self.position;
        let value = self.parse_value(vm)?;
        if let Some(sources) = self.sources {
            sources
                .0
                .borrow_mut(vm)
                .insert((holder, key), (value, self.text.slice(vm, start..self.position)));
        }
        Ok(value)
    }

    fn parse_array(&mut self, vm: &mut Vm) -> Completion<Value> {
        vm.check_stack()?;
        self.position += 1;
        if self.eat_token(b']') {
            return Ok(vm.new_array(0).into());
        }
        let array = vm.new_array(4);
        loop {
            let value = self.parse_member(vm, array, array.dense_len().into_key(vm))?;
            array.push_element(vm, value);
            if self.eat_token(b']') {
                return Ok(array.into());
            } else if !self.eat(b',') {
                return Err(
                    self.throw_syntax_error(vm, "Expected ',' or ']' after array element in JSON")
                );
            }
        }
    }

    fn parse_object(&mut self, vm: &mut Vm) -> Completion<Value> {
        vm.check_stack()?;
        self.position += 1;
        let object = vm.new_object();
        if self.eat_token(b'}') {
            return Ok(object.into());
        }
        let mut missing_key = "Expected property name or '}' in JSON";
        loop {
            if self.next_token() != Some(b'"') {
                return Err(self.throw_syntax_error(vm, missing_key));
            }
            missing_key = "Expected double-quoted property name in JSON";
            // Records tend to have the same keys as earlier ones, which saves looking each up.
            let predicted = object.shape().predict_next_key();
            let key = match (self.parse_string(vm)?, predicted) {
                (Quoted::Unescaped(name), _) => name.into_key(vm),
                (Quoted::Verbatim(range), predicted) => {
                    let name = self.text.units().slice(range);
                    let is_match = |key: &PropertyKey| {
                        key.as_name().is_some_and(|predicted| predicted.units() == name)
                    };
                    predicted.filter(is_match).unwrap_or_else(|| vm.intern(name))
                }
            };
            if !self.eat_token(b':') {
                return Err(self.throw_syntax_error(vm, "Expected ':' after property name in JSON"));
            }
            let value = self.parse_member(vm, object, key)?;
            if predicted == Some(key) {
                object.add_slot(vm, key, value, Attributes::DEFAULT);
            } else {
                object.create_data_property(vm, key, value)?;
            }
            if self.eat_token(b'}') {
                return Ok(object.into());
            } else if !self.eat(b',') {
                return Err(
                    self.throw_syntax_error(vm, "Expected ',' or '}' after property value in JSON")
                );
            }
        }
    }

    #[inline(always)]
    fn skip_verbatim(&mut self) -> Range<usize> {
        let start = self.position;
        let is_verbatim = |unit: &&U| !matches!((**unit).into(), ..0x20 | 0x22 | 0x5c);
        self.position += self.units[start..].iter().take_while(is_verbatim).count();
        start..self.position
    }

    #[inline(always)]
    fn parse_string(&mut self, vm: &Vm) -> Completion<Quoted> {
        self.position += 1;
        let run = self.skip_verbatim();
        if self.eat(b'"') {
            Ok(Quoted::Verbatim(run))
        } else {
            self.unescape(vm, run).map(Quoted::Unescaped)
        }
    }

    fn unescape(&mut self, vm: &Vm, mut run: Range<usize>) -> Completion<JsString> {
        let mut string = StringBuilder::with_capacity(vm, run.len() + 32);
        loop {
            string.push_units(self.text.units().slice(run));
            match self.peek() {
                _ if self.eat(b'"') => return string.finish(vm),
                _ if self.eat(b'\\') => string.push_unit(self.escape(vm)?),
                Some(_) => {
                    return Err(self.throw_syntax_error(
                        vm,
                        "Bad control character in string literal in JSON",
                    ));
                }
                None => return Err(self.throw_syntax_error(vm, "Unterminated string in JSON")),
            }
            run = self.skip_verbatim();
        }
    }

    fn escape(&mut self, vm: &Vm) -> Completion<u16> {
        let unit = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => 0x08,
            Some(b'f') => 0x0c,
            Some(b'n') => 0x0a,
            Some(b'r') => 0x0d,
            Some(b't') => 0x09,
            Some(b'u') => (0..4).try_fold(0, |unit, _| {
                self.position += 1;
                let digit = parse_hex(self.text.units(), self.position, 1);
                digit
                    .map(|digit| unit << 4 | digit)
                    .ok_or_else(|| self.throw_syntax_error(vm, "Bad Unicode escape in JSON"))
            })?,
            Some(_) => return Err(self.throw_syntax_error(vm, "Bad escaped character in JSON")),
            None => return Err(self.throw_unexpected_token(vm)),
        };
        self.position += 1;
        Ok(unit)
    }

    /// Adds at least one digit to `value`, which is meaningless once it has wrapped.
    #[inline(always)]
    fn parse_digits(&mut self, vm: &Vm, mut value: u64, if_none: &str) -> Completion<u64> {
        let start = self.position;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.position += 1;
        }
        if self.position == start { Err(self.throw_syntax_error(vm, if_none)) } else { Ok(value) }
    }

    fn parse_number(&mut self, vm: &Vm) -> Completion<Value> {
        let start = self.position;
        let sign = if self.eat(b'-') { -1.0 } else { 1.0 };
        let mut mantissa = 0;
        if !self.eat(b'0') {
            mantissa = self.parse_digits(vm, 0, "No number after minus sign in JSON")?;
        } else if matches!(self.peek(), Some(b'0'..=b'9')) {
            return Err(self.throw_unexpected_token(vm));
        }
        let mut fraction_start = self.position;
        if self.eat(b'.') {
            fraction_start = self.position;
            mantissa = self.parse_digits(vm, mantissa, "Unterminated fractional number in JSON")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.parse_digits(vm, 0, "Exponent part is missing a number in JSON")?;
        } else if self.position - start <= EXACT_DIGITS {
            // Both operands are exact, so the one rounding is the right one.
            let scale = 10i64.pow((self.position - fraction_start) as u32);
            return Ok((sign * mantissa as i64 as f64 / scale as f64).into());
        }
        Ok(string_to_number(self.text.units().slice(start..self.position)).into())
    }

    #[cold]
    fn throw_syntax_error(&self, vm: &Vm, problem: &str) -> Throw {
        let before = self.text.units().slice(0..self.position);
        let ends_line = |&index: &usize| match before.at(index) {
            0x0d => before.get(index + 1) != Some(0x0a),
            unit => unit == 0x0a,
        };
        let (line, start) =
            (0..before.len()).filter(ends_line).fold((1, 0), |(line, _), end| (line + 1, end + 1));
        let (position, column) = (self.position, self.position - start + 1);
        vm.syntax_error(format_args!(
            "{problem} at position {position} (line {line} column {column})"
        ))
    }

    #[cold]
    fn throw_unexpected_token(&self, vm: &Vm) -> Throw {
        const CONTEXT: usize = 10;
        let (text, at) = (self.text, self.position);
        let part = |range| text.slice(vm, range);
        let shown = match self.peek() {
            None => return vm.syntax_error("Unexpected end of JSON input"),
            Some(b'"') => return self.throw_syntax_error(vm, "Unexpected string in JSON"),
            Some(b'-' | b'0'..=b'9') => {
                return self.throw_syntax_error(vm, "Unexpected number in JSON");
            }
            _ if ["undefined", "NaN", "Infinity", "[object Object]"]
                .iter()
                .any(|&common| text == *common) =>
            {
                return vm.syntax_error(format_args!("\"{text}\" is not valid JSON"));
            }
            _ if text.len() <= 2 * CONTEXT => format!("\"{text}\""),
            _ if at < CONTEXT => format!("\"{}\"...", part(0..at + CONTEXT)),
            _ if at < text.len() - CONTEXT => {
                format!("...\"{}\"...", part(at - CONTEXT..at + CONTEXT))
            }
            _ => format!("...\"{}\"", part(at - CONTEXT..text.len())),
        };
        vm.syntax_error(format_args!(
            "Unexpected token '{}', {shown} is not valid JSON",
            part(at..at + 1)
        ))
    }
}
