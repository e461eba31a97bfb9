//! The structure of a valid pattern: its group names, and how much a match can backtrack.
//!
//! What an atom matches is left to `regress`. Its budget counts only backtracks, so this also finds
//! the loops that can use memory or time without one.

use std::ops::Range;

use crate::syntax::regexp::Flags;

/// The size of an entry in the backtracking stack of `regress`.
const BYTES_PER_STACK_ENTRY: usize = 16;
/// A loop with a larger maximum count is estimated as if it had none.
const MAX_BOUNDED_REPETITIONS: usize = 1000;
/// Always succeeds, at the cost of one backtrack.
const BUDGET_MARKER: &str = "(?![])";

#[derive(Default)]
pub(super) struct PatternInfo {
    /// Each named group's name and number, in the pattern's order. Names may repeat.
    pub names: Vec<(Vec<u16>, usize)>,
    /// No match is empty.
    pub consumes_input: bool,
    /// An attempt that fails can take time that is not bounded by the pattern's length.
    pub can_backtrack: bool,
    /// A lookaround has a loop, which can scan the subject at every position without backtracking.
    pub has_lookaround_scan: bool,
    /// It can match only at index 0.
    pub is_anchored: bool,
    /// The atoms that can match the first character.
    first_atoms: Vec<Range<usize>>,
    /// Something other than `first_atoms` can match the first character.
    has_opaque_start: bool,
    group_count: usize,
    stack: StackBound,
    /// What [`Self::create_metered_pattern`] inserts, and at which index.
    insertions: Vec<(usize, &'static str)>,
}

/// An upper bound on the entries that a part of a pattern leaves on the backtracking stack.
#[derive(Clone, Copy, Default)]
struct StackBound {
    fixed: usize,
    per_code_unit: usize,
    /// With every loop counted once.
    per_iteration: usize,
}

struct Term {
    consumes_input: bool,
    stack: StackBound,
}

enum Atom {
    /// `regress` repeats it with one stack entry.
    Character,
    /// With the index at which each alternative ends.
    Group(Vec<usize>),
    /// An assertion, a backreference, or a class that may hold strings.
    Other,
}

impl PatternInfo {
    pub fn parse(pattern: &[u16], flags: Flags) -> PatternInfo {
        let parse_with = |previous: &PatternInfo| {
            let mut parser = Parser {
                pattern,
                flags,
                total_group_count: previous.group_count,
                has_names: !previous.names.is_empty(),
                position: 0,
                lookaround_depth: 0,
                is_at_start: true,
                info: PatternInfo::default(),
            };
            let (Term { consumes_input, stack }, ends) = parser.parse_disjunction();
            let is_anchored = ends.len() == 1
                && pattern.first() == Some(&b'^'.into())
                && !flags.contains(Flags::MULTILINE);
            PatternInfo { consumes_input, is_anchored, stack, ..parser.info }
        };
        // Whether `\1` and `\k` are backreferences depends on groups that may follow them.
        let info = parse_with(&PatternInfo::default());
        if info.group_count == 0 { info } else { parse_with(&info) }
    }

    /// Every match begins with a character that one of these parts of the pattern matches.
    pub fn get_first_atoms(&self) -> Option<&[Range<usize>]> {
        (self.consumes_input && !self.has_opaque_start).then_some(&self.first_atoms)
    }

    /// An upper bound on the backtracking memory for a subject of `subject_length` code units.
    pub fn estimate_stack_bytes(&self, subject_length: usize) -> usize {
        let variable = self.stack.per_code_unit.saturating_mul(subject_length);
        self.stack.fixed.saturating_add(variable).saturating_mul(BYTES_PER_STACK_ENTRY)
    }

    /// The largest budget under which the metered pattern stays within `max_bytes`.
    pub fn get_max_metered_budget(&self, max_bytes: usize) -> u64 {
        (max_bytes / BYTES_PER_STACK_ENTRY / self.stack.per_iteration.max(1)) as u64
    }

    /// An equivalent pattern in which each iteration of those loops costs a backtrack.
    pub fn create_metered_pattern(&self, pattern: &[u16]) -> Vec<u16> {
        let mut insertions = self.insertions.clone();
        insertions.sort_by_key(|&(index, _)| index);
        let (mut metered, mut copied_length) = (Vec::new(), 0);
        for (index, text) in insertions {
            metered.extend(&pattern[copied_length..index]);
            metered.extend(text.encode_utf16());
            copied_length = index;
        }
        metered.extend(&pattern[copied_length..]);
        metered
    }
}

impl StackBound {
    fn from_entry_count(entry_count: usize) -> Self {
        Self { fixed: entry_count, per_code_unit: 0, per_iteration: entry_count }
    }

    fn combine(self, other: Self, operation: fn(usize, usize) -> usize) -> Self {
        Self {
            fixed: operation(self.fixed, other.fixed),
            per_code_unit: operation(self.per_code_unit, other.per_code_unit),
            per_iteration: operation(self.per_iteration, other.per_iteration),
        }
    }

    fn add_entries(self, entry_count: usize) -> Self {
        self.combine(Self::from_entry_count(entry_count), usize::saturating_add)
    }

    /// Each iteration beyond `min_count` consumes at least one code unit.
    fn repeat(self, min_count: usize, max_count: usize) -> Self {
        let body = self.add_entries(2);
        if max_count <= MAX_BOUNDED_REPETITIONS {
            return Self { fixed: body.fixed.saturating_mul(max_count), ..body };
        }
        Self {
            fixed: body.fixed.saturating_mul(min_count.saturating_add(1)),
            per_code_unit: body.per_code_unit.saturating_add(body.fixed),
            ..body
        }
    }
}

struct Parser<'a> {
    pattern: &'a [u16],
    flags: Flags,
    total_group_count: usize,
    has_names: bool,
    position: usize,
    lookaround_depth: usize,
    /// The terms before this position can all match without consuming input.
    is_at_start: bool,
    info: PatternInfo,
}

impl Parser<'_> {
    /// Every code unit outside ASCII reads as 128.
    fn peek(&self) -> Option<u8> {
        self.pattern.get(self.position).map(|&unit| unit.min(128) as u8)
    }

    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.position += 1)
    }

    fn eat(&mut self, text: &str) -> bool {
        let mut rest = self.pattern[self.position..].iter();
        let is_next = text.encode_utf16().all(|unit| rest.next() == Some(&unit));
        self.position += if is_next { text.len() } else { 0 };
        is_next
    }

    /// Consumes up to and including `end`, and returns the range that came before it.
    fn skip_until(&mut self, end: u8) -> Range<usize> {
        let start = self.position;
        while self.next().is_some_and(|byte| byte != end) {}
        start..start.max(self.position - 1)
    }

    /// Consumes at most `max_length` digits, and returns their value if there are any.
    fn parse_digits(&mut self, radix: u32, max_length: usize) -> Option<usize> {
        let (start, mut value) = (self.position, 0usize);
        while self.position - start < max_length
            && let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix))
        {
            value = value.saturating_mul(radix as usize).saturating_add(digit as usize);
            self.position += 1;
        }
        (self.position > start).then_some(value)
    }

    /// Consumes exactly `length` hexadecimal digits, or nothing.
    fn parse_hex(&mut self, length: usize) -> Option<usize> {
        let start = self.position;
        let value = self.parse_digits(16, length).filter(|_| self.position == start + length);
        self.position = start + value.map_or(0, |_| length);
        value
    }

    /// Also returns the index at which each alternative ends.
    fn parse_disjunction(&mut self) -> (Term, Vec<usize>) {
        let mut disjunction = Term { consumes_input: true, stack: StackBound::default() };
        let (mut ends, is_at_start) = (Vec::new(), self.is_at_start);
        loop {
            let (mut consumes_input, mut stack) = (false, StackBound::from_entry_count(1));
            while !matches!(self.peek(), None | Some(b'|' | b')')) {
                self.is_at_start = is_at_start && !consumes_input;
                let term = self.parse_term();
                consumes_input |= term.consumes_input;
                stack = stack.combine(term.stack, usize::saturating_add);
            }
            disjunction.consumes_input &= consumes_input;
            disjunction.stack = disjunction.stack.combine(stack, usize::max);
            ends.push(self.position);
            if !self.eat("|") {
                return (disjunction, ends);
            }
        }
    }

    fn parse_term(&mut self) -> Term {
        let start = self.position;
        let (atom, term) = self.parse_atom();
        let end = self.position;
        let Some((min_count, max_count)) = self.parse_quantifier() else { return term };
        let consumes_input = term.consumes_input && min_count > 0;
        let is_character = matches!(atom, Atom::Character);
        self.info.can_backtrack |= !is_character || self.peek().is_some() || min_count > 1;
        let is_scan = self.lookaround_depth > 0 && max_count > MAX_BOUNDED_REPETITIONS;
        self.info.has_lookaround_scan |= is_scan;
        if is_character && !is_scan {
            return Term { consumes_input, stack: StackBound::from_entry_count(1) };
        }
        let insertions = &mut self.info.insertions;
        match atom {
            _ if max_count <= 1 => {}
            Atom::Group(ends) => insertions.extend(ends.iter().map(|&end| (end, BUDGET_MARKER))),
            // A `\c` with no letter after it is a backslash and a `c`, and only the `c` repeats.
            _ if self.pattern[start..end] == b"\\c".map(u16::from) => {
                insertions.extend([(start + 1, "\\(?:"), (end, BUDGET_MARKER), (end, ")")])
            }
            _ => insertions.extend([(start, "(?:"), (end, BUDGET_MARKER), (end, ")")]),
        }
        Term { consumes_input, stack: term.stack.repeat(min_count, max_count) }
    }

    /// The minimum and maximum counts.
    fn parse_quantifier(&mut self) -> Option<(usize, usize)> {
        let start = self.position;
        let counts = match self.next() {
            Some(b'*') => Some((0, usize::MAX)),
            Some(b'+') => Some((1, usize::MAX)),
            Some(b'?') => Some((0, 1)),
            Some(b'{') => self.parse_counts(),
            _ => None,
        };
        match counts {
            Some(_) => _ = self.eat("?"),
            None => self.position = start,
        }
        counts
    }

    fn parse_counts(&mut self) -> Option<(usize, usize)> {
        let min_count = self.parse_digits(10, usize::MAX)?;
        let max_count = if self.eat(",") {
            self.parse_digits(10, usize::MAX).unwrap_or(usize::MAX)
        } else {
            min_count
        };
        self.eat("}").then_some((min_count, max_count))
    }

    fn parse_atom(&mut self) -> (Atom, Term) {
        let start = self.position;
        let atom = match self.next() {
            Some(b'(') => return self.parse_group(),
            Some(b'^' | b'$') => Atom::Other,
            Some(b'\\') => self.parse_escape(),
            Some(b'[') => self.parse_class(start),
            _ => {
                let is_pair = matches!(self.pattern[start..], [0xd800..0xdc00, 0xdc00..0xe000, ..]);
                self.position += usize::from(is_pair && self.flags.is_unicode());
                Atom::Character
            }
        };
        let consumes_input = matches!(atom, Atom::Character);
        if self.is_at_start && self.lookaround_depth == 0 {
            self.add_first_atom(start..self.position, consumes_input);
        }
        (
            atom,
            Term { consumes_input, stack: StackBound::from_entry_count((!consumes_input).into()) },
        )
    }

    fn add_first_atom(&mut self, range: Range<usize>, is_character: bool) {
        let is_written_as =
            |text: &str| text.encode_utf16().eq(self.pattern[range.clone()].iter().copied());
        // A `\c` with no letter after it matches two characters.
        if is_character && !is_written_as("\\c") {
            self.info.first_atoms.push(range);
        } else if !["^", "$", "\\b", "\\B"].into_iter().any(is_written_as) {
            self.info.has_opaque_start = true;
        }
    }

    fn parse_escape(&mut self) -> Atom {
        let (start, is_unicode) = (self.position, self.flags.is_unicode());
        let number =
            self.peek().filter(|&byte| byte != b'0').and_then(|_| self.parse_digits(10, 9));
        let is_numbered = number.is_some_and(|number| number <= self.total_group_count);
        if !is_numbered {
            self.position = start;
        }
        if is_numbered || self.has_names && self.eat("k<") && !self.skip_until(b'>').is_empty() {
            self.info.can_backtrack = true;
            return Atom::Other;
        }
        match self.next() {
            Some(b'b' | b'B') => return Atom::Other,
            Some(b'p' | b'P') if is_unicode => {
                self.skip_until(b'}');
                return self.classify_set(start);
            }
            Some(b'u') if is_unicode && self.eat("{") => _ = self.skip_until(b'}'),
            Some(b'u') => {
                let is_lead = matches!(self.parse_hex(4), Some(0xd800..0xdc00));
                let lead_end = self.position;
                if !(is_unicode
                    && is_lead
                    && self.eat("\\u")
                    && matches!(self.parse_hex(4), Some(0xdc00..0xe000)))
                {
                    self.position = lead_end;
                }
            }
            Some(b'x') => _ = self.parse_hex(2),
            Some(b'0'..=b'3') => _ = self.parse_digits(8, 2),
            Some(b'4'..=b'7') => _ = self.parse_digits(8, 1),
            Some(b'c') if self.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) => {
                self.position += 1
            }
            _ => {}
        }
        Atom::Character
    }

    /// With the `v` flag, classes nest.
    fn parse_class(&mut self, start: usize) -> Atom {
        let mut depth = 1;
        while depth > 0 {
            match self.next() {
                Some(b'\\') => _ = self.next(),
                Some(b'[') if self.flags.contains(Flags::UNICODE_SETS) => depth += 1,
                Some(b']') | None => depth -= 1,
                _ => {}
            }
        }
        self.classify_set(start)
    }

    /// With the `v` flag, `\p{…}` and `\q{…}` may hold strings, which are tried as alternatives.
    fn classify_set(&mut self, start: usize) -> Atom {
        let has_braces = self.pattern[start..self.position].contains(&b'{'.into());
        let may_hold_strings = has_braces && self.flags.contains(Flags::UNICODE_SETS);
        self.info.can_backtrack |= may_hold_strings;
        if may_hold_strings { Atom::Other } else { Atom::Character }
    }

    fn parse_group(&mut self) -> (Atom, Term) {
        let is_lookaround = ["?<=", "?<!", "?=", "?!"].iter().any(|opening| self.eat(opening));
        let earlier_group_count = self.info.group_count;
        if !is_lookaround {
            if self.eat("?<") {
                self.info.group_count += 1;
                let name = unescape_name(&self.pattern[self.skip_until(b'>')]);
                self.info.names.push((name, self.info.group_count));
            } else if self.eat("?") {
                // Modifiers change what the atoms inside match.
                self.info.has_opaque_start |= !self.skip_until(b':').is_empty() && self.is_at_start;
            } else {
                self.info.group_count += 1;
            }
        }
        // A capture saves both of its bounds when a loop resets it, and again when it is set.
        let capture_entry_count = 4 * (self.info.group_count - earlier_group_count);
        self.lookaround_depth += usize::from(is_lookaround);
        let (body, ends) = self.parse_disjunction();
        self.lookaround_depth -= usize::from(is_lookaround);
        self.eat(")");
        self.info.can_backtrack |= ends.len() > 1;
        let consumes_input = body.consumes_input && !is_lookaround;
        let stack = body.stack.add_entries(capture_entry_count);
        (Atom::Group(ends), Term { consumes_input, stack })
    }
}

/// Replaces `\uXXXX` and `\u{X…}`.
fn unescape_name(mut written: &[u16]) -> Vec<u16> {
    let mut name = Vec::new();
    while let Some(&unit) = written.split_off_first() {
        if unit != u16::from(b'\\') {
            name.push(unit);
            continue;
        }
        let end = match written.iter().position(|&unit| unit == u16::from(b'}')) {
            Some(brace) if written.get(1) == Some(&b'{'.into()) => brace + 1,
            _ => written.len().min(5),
        };
        let digits = written[..end].iter().filter_map(|&unit| char::from(unit as u8).to_digit(16));
        let code = digits.fold(0, |code, digit| code << 4 | digit);
        match char::from_u32(code) {
            Some(character) => name.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => name.push(code as u16),
        }
        written = &written[end..];
    }
    name
}
