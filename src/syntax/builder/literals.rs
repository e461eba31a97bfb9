//! The actions for numbers, strings, templates, regular expressions, arrays and objects.

use super::{Builder, Mark};
use crate::syntax::ast::*;
use crate::syntax::lexer::literal;
use crate::syntax::regexp;

/// A template that is being read.
pub struct TemplateMark(Mark<TemplatePart>, Mark<ExprId>);

impl Builder<'_> {
    pub fn build_number(&mut self, span: Span) -> ExprId {
        self.ast.add(Expr {
            kind: ExprKind::Number(literal::decode_number(self.get_source_text(span))),
            span,
        })
    }

    pub fn build_bigint(&mut self, span: Span) -> ExprId {
        let digits = Span { end: span.end - 1, ..span };
        let written = self.get_source_text(digits);
        let text = if written.contains('_') {
            self.cooked(&written.replace('_', ""))
        } else {
            Text::Verbatim(digits)
        };
        self.ast.add(Expr { kind: ExprKind::BigInt(text), span })
    }

    pub fn build_string(&mut self, span: Span) -> ExprId {
        let text = self.decode_string(span);
        self.ast.add(Expr { kind: ExprKind::String(text), span })
    }

    pub(super) fn decode_string(&mut self, quoted: Span) -> Text {
        let inner = Span { start: quoted.start + 1, end: quoted.end - 1 };
        self.cook(inner).unwrap_or_else(|message| {
            self.error.report(quoted, message);
            Text::Verbatim(inner)
        })
    }

    fn cook(&mut self, span: Span) -> Result<Text, &'static str> {
        let written = self.get_source_text(span);
        if !written.bytes().any(|byte| matches!(byte, b'\\' | b'\r')) {
            return Ok(Text::Verbatim(span));
        }
        let mark = self.mark();
        let outcome = literal::cook(written, u16::storage(&mut self.unfinished));
        let units = self.finish(mark);
        outcome.map(|()| Text::Cooked(units))
    }

    fn cooked(&mut self, text: &str) -> Text {
        Text::Cooked(self.ast.list(&text.encode_utf16().collect::<Vec<_>>()))
    }

    pub fn build_regexp(&mut self, span: Span) -> ExprId {
        let slash = span.start + self.get_source_text(span).rfind('/').unwrap_or_default() as u32;
        let pattern = Span { start: span.start + 1, end: slash };
        let flags = Span { start: slash + 1, end: span.end };
        let units: Vec<u16> = self.get_source_text(pattern).encode_utf16().collect();
        if let Err(message) = regexp::check_literal(&units, self.get_source_text(flags)) {
            self.error.report(span, message);
        }
        self.ast.add(Expr { kind: ExprKind::RegExp { pattern, flags }, span })
    }

    pub fn begin_template(&mut self) -> TemplateMark {
        TemplateMark(self.mark(), self.mark())
    }

    pub fn add_template_span(
        &mut self,
        mark: TemplateMark,
        part: Span,
        value: ExprId,
    ) -> TemplateMark {
        let part = self.build_template_part(Span { start: part.start + 1, end: part.end - 2 });
        TemplateMark(self.push(mark.0, part), self.push(mark.1, value))
    }

    pub fn end_template(
        &mut self,
        mark: TemplateMark,
        part: Span,
    ) -> (List<TemplatePart>, List<ExprId>) {
        let part = self.build_template_part(Span { start: part.start + 1, end: part.end - 1 });
        (self.finish_with(mark.0, part), self.finish(mark.1))
    }

    fn build_template_part(&mut self, span: Span) -> TemplatePart {
        let written = self.get_source_text(span);
        let cooked =
            self.cook(span).ok().filter(|_| literal::find_legacy_escape(written).is_none());
        let raw = if written.contains('\r') {
            self.cooked(&written.replace("\r\n", "\n").replace('\r', "\n"))
        } else {
            Text::Verbatim(span)
        };
        TemplatePart { cooked, raw }
    }

    pub fn build_template(
        &mut self,
        start: u32,
        parts: List<TemplatePart>,
        substitutions: List<ExprId>,
        end: u32,
    ) -> ExprId {
        if let Some(part) = self.ast[parts].iter().find(|part| part.cooked.is_none()) {
            let raw = self.decode(part.raw).unwrap_or_default();
            let message =
                match (literal::cook(&raw, &mut Vec::new()), literal::find_legacy_escape(&raw)) {
                    (Err(message), _) => message.to_owned(),
                    (_, kind) => {
                        format!("{} are not allowed in template strings", kind.unwrap_or_default())
                    }
                };
            self.error.report(Span { start, end }, message);
        }
        self.add_expr(start, ExprKind::Template { parts, substitutions }, end)
    }

    /// `None` if the text has a lone surrogate.
    pub(super) fn decode(&self, text: Text) -> Option<String> {
        match text {
            Text::Verbatim(span) => Some(self.get_source_text(span).to_owned()),
            Text::Cooked(units) => String::from_utf16(&self.ast[units]).ok(),
        }
    }

    /// Ends a list of elements that is empty or ends in a comma.
    pub fn finish_after_comma(&mut self, mark: Mark<ExprId>) -> List<ExprId> {
        let list = self.finish(mark);
        if let Some(&last) = self.ast[list].last()
            && let ExprKind::Spread(operand) = self.ast[last].kind
        {
            self.spreads_before_comma.insert(operand);
        }
        list
    }

    pub fn build_object(
        &mut self,
        start: u32,
        mark: Mark<Property>,
        last: Option<Property>,
        end: u32,
    ) -> ExprId {
        let properties = match last {
            Some(last) => self.finish_with(mark, last),
            None => self.finish(mark),
        };
        if let (None, Some(&Property::Spread(operand))) = (last, self.ast[properties].last()) {
            self.spreads_before_comma.insert(operand);
        }
        self.add_expr(start, ExprKind::Object(properties), end)
    }

    pub fn build_property(&mut self, key: Key, value: ExprId) -> Property {
        if self.is_key_named(key, "__proto__") {
            Property::Prototype(value)
        } else {
            Property::Value { key, value }
        }
    }

    pub fn build_shorthand(&mut self, word: Span, default: Option<ExprId>) -> Property {
        let reference = self.add_named_reference(word);
        let target = self.ast.add(Expr { kind: ExprKind::Identifier(reference), span: word });
        let value = default.map_or(target, |value| {
            self.add_expr(
                word.start,
                ExprKind::ShorthandDefault { target, value },
                self.ast[value].span.end,
            )
        });
        Property::Value { key: Key::Name(self.get_reference_name(reference)), value }
    }

    /// <https://tc39.es/ecma262/#sec-static-semantics-propname>
    pub(super) fn is_key_named(&self, key: Key, name: &str) -> bool {
        match key {
            Key::Name(written) => &self.ast[written] == name,
            Key::Private(reference) => &self.ast[self.get_reference_name(reference)] == name,
            Key::Literal(literal) => match self.ast[literal].kind {
                _ if name.starts_with('#') => false,
                ExprKind::String(Text::Verbatim(span)) => self.get_source_text(span) == name,
                ExprKind::String(text) => self.decode(text).is_some_and(|text| text == name),
                _ => false,
            },
            Key::Computed(_) => false,
        }
    }
}
