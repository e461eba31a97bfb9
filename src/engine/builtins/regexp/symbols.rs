//! The methods to which `match`, `matchAll`, `replace`, `search` and `split` hand a regular
//! expression. Each drives `exec`, and for a plain one skips the result arrays that nobody would see.

use super::exec::{last_index, next_match, regexp_exec, set_last_index};
use super::matcher::Match;
use super::{Pattern, REGEXP, RegExp, allocate, as_plain};
use crate::engine::HeapSlot;
use crate::engine::builtins::ITERATOR_PROTOTYPE;
use crate::engine::builtins::array::element;
use crate::engine::builtins::string::{Captures, Replacer, code_point_at};
use crate::engine::builtins::support::{Slots, this_object, to_saturated_integer};
use crate::engine::{
    Call, Completion, Instance, Intrinsic, JsString, List, Member, Object, Value, Vm, WellKnown,
    trace_fields,
};
use crate::syntax::regexp::Flags;

pub(super) const MEMBERS: &[Member] = &[
    Member::method("", 1, match_string).keyed(WellKnown::Match),
    Member::method("", 1, match_all).keyed(WellKnown::MatchAll),
    Member::method("", 2, replace).keyed(WellKnown::Replace),
    Member::method("", 1, search).keyed(WellKnown::Search),
    Member::method("", 2, split).keyed(WellKnown::Split),
];

static ITERATOR: Intrinsic =
    Intrinsic::object(&[Member::next(step), Member::string_tag(MatchIterator::CLASS)])
        .inheriting(Some(&ITERATOR_PROTOTYPE));

pub(crate) fn to_split_limit(vm: &mut Vm, limit: Value) -> Completion<usize> {
    Ok(limit.filter_undefined().map_or(Ok(u32::MAX), |limit| limit.to_uint32(vm))? as usize)
}

/// A regular expression, or something like one, at work on a subject.
#[derive(Clone, Copy)]
struct Scan {
    regexp: Object,
    subject: JsString,
    flags: Flags,
}

trace_fields!(Scan { regexp, subject, flags });

impl Scan {
    /// The flags are not yet read.
    #[inline(always)]
    fn new(vm: &mut Vm, call: Call<'_>) -> Completion<Scan> {
        let regexp = this_object(vm, call, RegExp::CLASS)?;
        Ok(Scan { regexp, subject: call.arg(0).to_string(vm)?, flags: Flags::empty() })
    }

    fn read_flag_letters(&mut self, vm: &mut Vm) -> Completion<JsString> {
        let letters = self.regexp.get(vm, "flags")?.to_string(vm)?;
        self.flags = letters
            .to_string()
            .chars()
            .filter_map(|letter| Flags::parse(letter.encode_utf8(&mut [0; 4])))
            .collect();
        Ok(letters)
    }

    /// Reads the flags, and rewinds a global search. Gives the regular expression if it is plain.
    #[inline(always)]
    fn start(&mut self, vm: &mut Vm) -> Completion<Option<Instance<RegExp>>> {
        let plain = as_plain(vm, self.regexp);
        match plain {
            Some(plain) => self.flags = plain.flags(),
            None => _ = self.read_flag_letters(vm)?,
        }
        if self.is_global() {
            set_last_index(vm, self.regexp, 0)?;
        }
        Ok(plain)
    }

    /// Carries on with a new regular expression of the same species.
    fn switch_to_species(&mut self, vm: &mut Vm, makes_sticky: bool) -> Completion<()> {
        let constructor = self.regexp.species_constructor(vm, &REGEXP)?;
        let mut letters = self.read_flag_letters(vm)?;
        if makes_sticky && !self.flags.contains(Flags::STICKY) {
            letters = letters.concat(vm, vm.new_string("y"))?;
        }
        self.regexp = vm.construct(constructor, &[self.regexp.into(), letters.into()], None)?;
        Ok(())
    }

    fn is_global(self) -> bool {
        self.flags.contains(Flags::GLOBAL)
    }

    /// <https://tc39.es/ecma262/#sec-advancestringindex>
    fn index_after(self, index: usize) -> usize {
        index
            + 1
            + usize::from(
                self.flags.is_unicode()
                    && code_point_at(self.subject.units(), index) > Some(0xffff),
            )
    }

    /// Keeps a global search from finding the same empty match for ever.
    fn step_past_empty(self, vm: &mut Vm) -> Completion<()> {
        let index = last_index(vm, self.regexp)?.to_length(vm)?;
        set_last_index(vm, self.regexp, self.index_after(index as usize))
    }

    /// The next result of `exec`. In a global search, also its matched text.
    fn next_result(self, vm: &mut Vm) -> Completion<Option<(Object, Option<JsString>)>> {
        vm.count_step()?;
        let Some(result) = regexp_exec(vm, self.regexp, self.subject)? else { return Ok(None) };
        let matched =
            self.is_global().then(|| element(vm, result, 0)?.to_string(vm)).transpose()?;
        if matched.is_some_and(JsString::is_empty) {
            self.step_past_empty(vm)?;
        }
        Ok(Some((result, matched)))
    }

    /// The match of a global search that follows `previous`, with no use of `lastIndex`.
    #[inline(always)]
    fn find_after(
        self,
        vm: &Vm,
        pattern: &Pattern,
        previous: Option<&Match>,
    ) -> Completion<Option<Match>> {
        let from = previous.map_or(0, |Match { range, .. }| {
            if range.is_empty() { self.index_after(range.end) } else { range.end }
        });
        pattern.find(vm, self.subject, from, self.flags.contains(Flags::STICKY))
    }
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
fn match_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut scan = Scan::new(vm, call)?;
    let plain = scan.start(vm)?;
    if !scan.is_global() {
        return Ok(regexp_exec(vm, scan.regexp, scan.subject)?.map_or(Value::NULL, Value::from));
    }
    let matches = List::new(vm);
    if let Some(plain) = plain {
        let mut previous = None;
        while let Some(found) = scan.find_after(vm, &plain.0.get(), previous.as_ref())? {
            matches.push(vm, scan.subject.slice(vm, previous.insert(found).range.clone()));
            vm.count_step()?;
        }
    } else {
        while let Some((_, Some(matched))) = scan.next_result(vm)? {
            matches.push(vm, matched);
        }
    }
    Ok(if matches.is_empty() { Value::NULL } else { matches.into_array().into() })
}

struct MatchIterator(HeapSlot<Option<Scan>>);

trace_fields!(MatchIterator { 0 });

impl Slots for MatchIterator {
    const CLASS: &'static str = "RegExp String Iterator";
}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
fn match_all(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut scan = Scan::new(vm, call)?;
    let original = scan.regexp;
    match as_plain(vm, original) {
        Some(plain) => {
            (scan.regexp, scan.flags) = (allocate(vm, None, plain.0.get()), plain.flags())
        }
        None => scan.switch_to_species(vm, false)?,
    }
    let index = last_index(vm, original)?.to_length(vm)?;
    set_last_index(vm, scan.regexp, index)?;
    Ok(vm.new_instance(vm.intrinsic(&ITERATOR), MatchIterator(HeapSlot::new(Some(scan)))).into())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = MatchIterator::from_iterator(vm, this)?;
    let Some(scan) = iterator.0.get() else { return Ok(None) };
    let result = scan.next_result(vm)?;
    if result.is_none() || !scan.is_global() {
        iterator.0.set(None);
    }
    Ok(result.map(|(result, _)| result.into()))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
fn replace(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut scan = Scan::new(vm, call)?;
    let mut replacer = Replacer::new(vm, scan.subject, call.arg(1))?;
    match scan.start(vm)? {
        Some(plain) => replace_plain(vm, scan, plain, &mut replacer)?,
        None => replace_results(vm, scan, &mut replacer)?,
    }
    replacer.finish(vm)
}

/// All matching precedes the first call of a function, which can see the last match in `RegExp.$1`.
/// A template needs only one match at a time.
fn replace_plain(
    vm: &mut Vm,
    scan: Scan,
    plain: Instance<RegExp>,
    replacer: &mut Replacer,
) -> Completion<()> {
    let mut next = if scan.is_global() {
        scan.find_after(vm, &plain.0.get(), None)?
    } else {
        next_match(vm, plain, scan.subject)?
    };
    let (pattern, is_deferred) = (plain.0.get(), scan.is_global() && replacer.calls_function());
    let mut replace = |vm: &mut Vm, found: &Match| {
        let named = pattern.named_captures(vm, scan.subject, found);
        replacer.replace(
            vm,
            found.range.start,
            Captures::Ranges(&found.range, &found.groups),
            named,
        )
    };
    let (mut deferred, mut deferred_bytes) = (Vec::new(), 0);
    while let Some(found) = next {
        next = if scan.is_global() { scan.find_after(vm, &pattern, Some(&found))? } else { None };
        if is_deferred {
            deferred_bytes += size_of::<Match>() + size_of_val(found.groups.as_slice());
            vm.check_working_memory(deferred_bytes)?;
            deferred.push(found);
        } else {
            replace(vm, &found)?;
        }
    }
    deferred.iter().try_for_each(|found| replace(vm, found))
}

fn replace_results(vm: &mut Vm, scan: Scan, replacer: &mut Replacer) -> Completion<()> {
    let results = List::new(vm);
    while (results.is_empty() || scan.is_global())
        && let Some((result, _)) = scan.next_result(vm)?
    {
        results.push(vm, result);
    }
    for result in results {
        let (count, captures) = (result.length_of_array_like(vm)?, List::new(vm));
        let matched = element(vm, result, 0)?.to_string(vm)?;
        captures.push(vm, matched.into());
        let index = result.get(vm, "index")?;
        let position = to_saturated_integer(vm, index)?.clamp(0, scan.subject.len() as i64);
        for number in 1..count {
            let capture = element(vm, result, number)?
                .filter_undefined()
                .map(|capture| capture.to_string(vm))
                .transpose()?;
            captures.push(vm, capture.into());
        }
        let named = result.get(vm, "groups")?;
        replacer.replace(vm, position as usize, Captures::Values(captures), named)?;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
fn search(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Scan { regexp, subject, .. } = Scan::new(vm, call)?;
    if let Some(plain) = as_plain(vm, regexp) {
        let found = plain.0.get().find(vm, subject, 0, plain.flags().contains(Flags::STICKY))?;
        return Ok(found.map_or(Value::int(-1), |found| found.range.start.into()));
    }
    let move_to = |vm: &mut Vm, index: Value| {
        let previous = last_index(vm, regexp)?;
        if previous.same_value(index) {
            Ok(previous)
        } else {
            set_last_index(vm, regexp, index).map(|()| previous)
        }
    };
    let previous = move_to(vm, Value::int(0))?;
    let result = regexp_exec(vm, regexp, subject)?;
    move_to(vm, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, "index"))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
fn split(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut scan = Scan::new(vm, call)?;
    // Converting a limit that is an object could change what is plain.
    let pattern =
        as_plain(vm, scan.regexp).filter(|_| !call.arg(1).is_object()).map(|plain| plain.0.get());
    match pattern {
        Some(pattern) => scan.flags = pattern.matcher.borrow(vm).flags,
        None => scan.switch_to_species(vm, true)?,
    }
    let (subject, limit, parts) = (scan.subject, to_split_limit(vm, call.arg(1))?, List::new(vm));
    let push = |vm: &Vm, part: Value| {
        if parts.len() < limit {
            parts.push(vm, part);
        }
    };
    if subject.is_empty() && limit > 0 {
        let is_separator = match pattern {
            Some(pattern) => pattern.find(vm, subject, 0, true)?.is_some(),
            None => regexp_exec(vm, scan.regexp, subject)?.is_some(),
        };
        return Ok(vm.array_from_values(&[subject.into()][usize::from(is_separator)..]).into());
    }

    let (mut start, mut position) = (0, 0);
    while position < subject.len() && parts.len() < limit {
        vm.count_step()?;
        if let Some(pattern) = pattern {
            let found = pattern.find(vm, subject, position, false)?;
            let Some(found) = found.filter(|found| found.range.start < subject.len()) else {
                break;
            };
            if found.range.end != start {
                push(vm, subject.slice(vm, start..found.range.start).into());
                found
                    .groups
                    .into_iter()
                    .for_each(|group| push(vm, group.map(|range| subject.slice(vm, range)).into()));
                (start, position) = (found.range.end, found.range.end);
                continue;
            }
        } else if let Some((end, result)) =
            separator_at(vm, scan, position)?.filter(|&(end, _)| end != start)
        {
            push(vm, subject.slice(vm, start.min(position)..position).into());
            let count = if parts.len() < limit { result.length_of_array_like(vm)? } else { 0 };
            for number in (1..count).take(limit - parts.len()) {
                element(vm, result, number).map(|capture| push(vm, capture))?;
            }
            (start, position) = (end, end);
            continue;
        }
        position = scan.index_after(position);
    }
    push(vm, subject.slice(vm, start..subject.len()).into());
    Ok(parts.into_array().into())
}

/// Where a sticky match at `position` ends, and its result.
fn separator_at(vm: &mut Vm, scan: Scan, position: usize) -> Completion<Option<(usize, Object)>> {
    set_last_index(vm, scan.regexp, position)?;
    let Some(result) = regexp_exec(vm, scan.regexp, scan.subject)? else { return Ok(None) };
    let end = last_index(vm, scan.regexp)?.to_length(vm)? as usize;
    Ok(Some((end.min(scan.subject.len()), result)))
}
