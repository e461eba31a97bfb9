//! Building the result of `replace`, for string and regular expression patterns alike.

use std::ops::Range;

use super::index_of;
use crate::engine::{Completion, JsString, List, StringBuilder, Units, Value, Vm};

/// The matched text, as number 0, and the groups after it.
#[derive(Clone, Copy)]
pub(crate) enum Captures<'a> {
    /// Indices in the subject, which need not become strings unless a function is to see them.
    Ranges(&'a Range<usize>, &'a [Option<Range<usize>>]),
    /// Strings or `undefined`.
    Values(List),
}

impl Captures<'_> {
    fn count(self) -> usize {
        match self {
            Self::Ranges(_, groups) => groups.len() + 1,
            Self::Values(values) => values.len(),
        }
    }

    fn matched_len(self) -> usize {
        match self {
            Self::Ranges(whole, _) => whole.len(),
            Self::Values(values) => {
                values.get(0).and_then(Value::as_string).map_or(0, JsString::len)
            }
        }
    }

    fn get(self, vm: &Vm, subject: JsString, number: usize) -> Option<JsString> {
        match self {
            Self::Ranges(whole, _) if number == 0 => Some(subject.slice(vm, whole.clone())),
            Self::Ranges(_, groups) => {
                groups[number - 1].clone().map(|range| subject.slice(vm, range))
            }
            Self::Values(values) => values.get(number)?.as_string(),
        }
    }
}

/// Copies the subject, with a replacement instead of each match that it is told of.
pub(crate) struct Replacer {
    subject: JsString,
    /// A function, or a template string.
    replacement: Value,
    is_literal: bool,
    result: StringBuilder,
    /// How much of the subject has been dealt with. `None` before the first match.
    copied: Option<usize>,
}

const DOLLAR: Units<'_> = Units::Latin1(b"$");

impl Replacer {
    pub fn new(vm: &mut Vm, subject: JsString, replacement: Value) -> Completion<Replacer> {
        let replacement =
            if replacement.is_callable() { replacement } else { replacement.to_string(vm)?.into() };
        vm.count_work(replacement.as_string().map_or(0, JsString::len) / 16)?;
        let is_literal = replacement
            .as_string()
            .is_some_and(|template| index_of(template.units(), DOLLAR, 0).is_none());
        let result = StringBuilder::new(vm);
        Ok(Replacer { subject, replacement, is_literal, result, copied: None })
    }

    pub fn calls_function(&self) -> bool {
        self.replacement.is_callable()
    }

    /// `named` is the match's `groups` property.
    pub fn replace(
        &mut self,
        vm: &mut Vm,
        position: usize,
        captures: Captures<'_>,
        named: Value,
    ) -> Completion<()> {
        vm.count_step()?;
        let subject = self.subject;
        let copied = self.copied.unwrap_or_else(|| {
            self.result = StringBuilder::with_capacity(vm, subject.len() + 16);
            0
        });
        let end = subject.len().min(position + captures.matched_len());
        // A script's own `exec` may go backwards. That replacement is worked out, and then dropped.
        let kept = (position < copied)
            .then(|| std::mem::replace(&mut self.result, StringBuilder::new(vm)));
        self.result.push_units(subject.units().slice(copied.min(position)..position));
        match self.replacement.as_string() {
            Some(template) if self.is_literal && !named.is_null() => self.result.push(template),
            Some(template) => self.expand(vm, template.units(), position..end, captures, named)?,
            None => {
                let arguments = List::with_capacity(vm, captures.count() + 3);
                let texts =
                    (0..captures.count()).map(|number| captures.get(vm, subject, number).into());
                let context =
                    [position.into(), subject.into()].into_iter().chain(named.filter_undefined());
                texts.chain(context).for_each(|argument| arguments.push(vm, argument));
                let replacement = vm.call(self.replacement, Value::UNDEFINED, arguments)?;
                self.result.push(replacement.to_string(vm)?);
            }
        }
        match kept {
            Some(kept) => self.result = kept,
            None => self.copied = Some(end),
        }
        self.result.check_length(vm)
    }

    pub fn finish(mut self, vm: &Vm) -> Completion<Value> {
        let Some(copied) = self.copied else { return Ok(self.subject.into()) };
        self.result.push_units(self.subject.units().slice(copied..self.subject.len()));
        self.result.finish(vm).map(Value::from)
    }

    /// <https://tc39.es/ecma262/#sec-getsubstitution>
    fn expand(
        &mut self,
        vm: &mut Vm,
        template: Units<'_>,
        matched: Range<usize>,
        captures: Captures<'_>,
        named: Value,
    ) -> Completion<()> {
        let named = named.filter_undefined().map(|named| named.to_object(vm)).transpose()?;
        let (subject, result) = (self.subject, &mut self.result);
        let character = |index| template.get(index).and_then(|unit| char::from_u32(unit.into()));
        let digit = |index| Some(character(index)?.to_digit(10)? as usize);
        let mut position = 0;
        while let Some(dollar) = index_of(template, DOLLAR, position) {
            result.push_units(template.slice(position..dollar));
            position = dollar + 2;
            let two_digits =
                digit(dollar + 1).zip(digit(dollar + 2)).map(|(tens, ones)| tens * 10 + ones);
            let two_digits = two_digits.filter(|&number| number < captures.count());
            let number = two_digits
                .or(digit(dollar + 1))
                .filter(|number| (1..captures.count()).contains(number));
            let inserted = match (character(dollar + 1), named, number) {
                (Some('$'), ..) => Some(vm.string_from_units(DOLLAR)),
                (Some('&'), ..) => captures.get(vm, subject, 0),
                (Some('`'), ..) => Some(subject.slice(vm, 0..matched.start)),
                (Some('\''), ..) => Some(subject.slice(vm, matched.end..subject.len())),
                (Some('<'), Some(named), _)
                    if let Some(end) = index_of(template, Units::Latin1(b">"), position) =>
                {
                    let name = vm.intern(template.slice(position..end));
                    position = end + 1;
                    named
                        .get(vm, name)?
                        .filter_undefined()
                        .map(|capture| capture.to_string(vm))
                        .transpose()?
                }
                (.., Some(number)) => {
                    position += usize::from(two_digits.is_some());
                    captures.get(vm, subject, number)
                }
                _ => {
                    position = dollar + 1;
                    Some(vm.string_from_units(DOLLAR))
                }
            };
            inserted.into_iter().for_each(|inserted| result.push(inserted));
        }
        result.push_units(template.slice(position..template.len()));
        Ok(())
    }
}
