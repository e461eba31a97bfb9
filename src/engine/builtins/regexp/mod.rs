//! `RegExp`: <https://tc39.es/ecma262/#sec-regexp-regular-expression-objects>
//!
//! `lastIndex` is the first property of every regular expression and cannot be deleted, so it is
//! always in slot 0.

mod escape;
mod exec;
mod legacy;
mod matcher;
mod pattern_info;
mod prefilter;
mod subject;
mod symbols;

use foldhash::HashMap;
use matcher::Matcher;
pub(super) use symbols::to_split_limit;

use super::support::{Slots, create_text_value, this_object, throw_wrong_receiver};
use crate::engine::HeapSlot;
use crate::engine::UnrecordedCell;
use crate::engine::realm::CommonShape;
use crate::engine::{
    Attributes, Call, Completion, Gc, GcBox, Guard, Instance, Intrinsic, JsString, Member, Object,
    Value, Vm, WellKnown, trace_fields, trace_leaf,
};
use crate::syntax::regexp::{Flags, estimate_compiled_bytes};

pub static REGEXP: Intrinsic =
    Intrinsic::constructor("RegExp", 2, construct, Some(&REGEXP_PROTOTYPE)).with(&[
        Member::method("escape", 1, escape::escape),
        Member::group(legacy::MEMBERS),
        Member::species(),
    ]);

pub static REGEXP_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&REGEXP),
    Member::group(exec::MEMBERS),
    Member::getter("dotAll", |vm, call| has_flag(vm, call, Flags::DOT_ALL)),
    Member::getter("flags", flags),
    Member::getter("global", |vm, call| has_flag(vm, call, Flags::GLOBAL)),
    Member::getter("hasIndices", |vm, call| has_flag(vm, call, Flags::HAS_INDICES)),
    Member::getter("ignoreCase", |vm, call| has_flag(vm, call, Flags::IGNORE_CASE)),
    Member::getter("multiline", |vm, call| has_flag(vm, call, Flags::MULTILINE)),
    Member::getter("source", source),
    Member::getter("sticky", |vm, call| has_flag(vm, call, Flags::STICKY)),
    Member::getter("unicode", |vm, call| has_flag(vm, call, Flags::UNICODE)),
    Member::getter("unicodeSets", |vm, call| has_flag(vm, call, Flags::UNICODE_SETS)),
    Member::method("compile", 2, compile_again),
    Member::method("toString", 0, to_string),
    Member::group(symbols::MEMBERS),
]);

/// The getters that `flags` reads, in the order of [`Flags`].
pub const FLAG_GETTERS: [&str; 8] = [
    "hasIndices",
    "global",
    "ignoreCase",
    "multiline",
    "dotAll",
    "unicode",
    "unicodeSets",
    "sticky",
];

const MAX_CACHED_PATTERNS: usize = 256;

pub struct RegExp(HeapSlot<Gc<Pattern>>);

trace_fields!(RegExp { 0 });

/// A source and its flags, compiled.
struct Pattern {
    source: JsString,
    matcher: GcBox<Matcher>,
}

trace_fields!(Pattern { source, matcher });
trace_leaf!(Matcher, |matcher| matcher.compiled_bytes, |matcher| matcher.flags.bits());

/// Spares a `new RegExp` in a loop from compiling each time.
#[derive(Default)]
struct Cache(UnrecordedCell<HashMap<(JsString, u8), Gc<Pattern>>>);

trace_fields!(Cache { 0 });

impl Slots for RegExp {
    const CLASS: &'static str = "RegExp";
}

impl RegExp {
    /// As it was given, without the escapes that the `source` property adds.
    pub fn source(&self) -> JsString {
        self.0.get().source
    }

    pub fn flags(&self) -> Flags {
        self.0.get().matcher.inspect(|matcher| matcher.flags)
    }

    /// Such as `/a\/b/g`.
    pub fn literal_text(&self, vm: &Vm) -> String {
        format!("/{}/{}", escape::for_literal(vm, self.source()).units(), self.flags())
    }
}

/// A regular expression that no script has seen, for [`copy_regexp`] to copy each time that its
/// literal is evaluated.
pub fn new_regexp(vm: &mut Vm, pattern: JsString, flags: JsString) -> Completion<Object> {
    regexp_create(vm, pattern.into(), flags.into())
}

#[inline]
pub fn copy_regexp(vm: &Vm, model: Object) -> Object {
    let model = model.downcast::<RegExp>().expect("made by `new_regexp`");
    allocate(vm, None, model.0.get())
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub(super) fn regexp_create(vm: &mut Vm, source: Value, flags: Value) -> Completion<Object> {
    compile(vm, source, flags).map(|pattern| allocate(vm, None, pattern))
}

/// <https://tc39.es/ecma262/#sec-isregexp>
#[inline]
pub(super) fn is_regexp(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let claim = object.get(vm, WellKnown::Match)?.filter_undefined();
    Ok(claim.map_or(object.downcast::<RegExp>().is_some(), Value::to_boolean))
}

/// `object`, if it is a regular expression for which every look-up would find the built-in.
#[inline(always)]
fn as_plain(vm: &Vm, object: Object) -> Option<Instance<RegExp>> {
    object.downcast().filter(|_| has_plain_shape(vm, object) && vm.holds(Guard::RegExp))
}

#[inline(always)]
fn has_plain_shape(vm: &Vm, object: Object) -> bool {
    object.record_shape_read();
    object.shape() == vm.get_common_shape(CommonShape::RegExp)
}

#[inline]
fn allocate(vm: &Vm, prototype: Option<Object>, pattern: Gc<Pattern>) -> Object {
    let plain = vm.get_common_shape(CommonShape::RegExp);
    let regexp =
        vm.new_instance(prototype.or(plain.prototype), RegExp(HeapSlot::new(pattern))).object();
    if regexp.ordinary_prototype() == plain.prototype {
        regexp.take_layout(vm, plain, &[Value::int(0)]);
    } else {
        regexp.put_direct(vm, "lastIndex", 0, Attributes::WRITABLE);
    }
    regexp
}

/// <https://tc39.es/ecma262/#sec-regexpinitialize>
fn compile(vm: &mut Vm, source: Value, flags: Value) -> Completion<Gc<Pattern>> {
    let mut to_text = |value: Value| {
        value.filter_undefined().map_or(Ok(vm.empty_string()), |value| value.to_string(vm))
    };
    let (source, letters) = (to_text(source)?, to_text(flags)?);
    let flags = letters.as_ascii().map_or_else(|| Flags::parse(&letters.to_string()), Flags::parse);
    let flags = flags.ok_or_else(|| {
        vm.syntax_error(format_args!("Invalid flags supplied to RegExp constructor '{letters}'"))
    })?;

    let cache = vm.get_state::<Cache>();
    if let Some(&pattern) = cache.0.borrow(vm).get(&(source, flags.bits())) {
        return Ok(pattern);
    }
    vm.check_working_memory(2 * source.len())?;
    let units: Vec<u16> = source.units().iter().collect();
    let compiled_bytes = estimate_compiled_bytes(&units, flags);
    vm.reserve(compiled_bytes)?;
    vm.record_external_bytes(compiled_bytes);
    vm.count_work(compiled_bytes)?;
    let matcher = Matcher::new(&units, flags);
    let pattern = vm.new_cell(Pattern {
        source,
        matcher: matcher.map_err(|message| vm.syntax_error(message))?.into(),
    });
    let mut patterns = cache.0.borrow_mut(vm);
    if patterns.len() == MAX_CACHED_PATTERNS {
        patterns.clear();
    }
    patterns.insert((source, flags.bits()), pattern);
    Ok(pattern)
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (model, flags) = (call.arg(0), call.arg(1).filter_undefined());
    let is_like_regexp = is_regexp(vm, model)?;
    if call.new_target().is_none()
        && is_like_regexp
        && flags.is_none()
        && model.get(vm, vm.names.constructor)? == call.callee().into()
    {
        return Ok(model);
    }
    let (source, flags) = match model.downcast::<RegExp>() {
        Some(model) => {
            (model.source().into(), flags.unwrap_or_else(|| flag_letters(vm, model.flags())))
        }
        None if is_like_regexp => {
            (model.get(vm, "source")?, flags.map_or_else(|| model.get(vm, "flags"), Ok)?)
        }
        None => (model, flags.into()),
    };
    let prototype = call
        .new_target()
        .map(|target| target.get_instance_prototype(vm, &REGEXP_PROTOTYPE))
        .transpose()?;
    compile(vm, source, flags).map(|pattern| allocate(vm, prototype, pattern).into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile_again(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let regexp = RegExp::from_this(vm, call)?;
    regexp.0.set(match call.arg(0).downcast::<RegExp>() {
        Some(model) if call.arg(1).is_undefined() => model.0.get(),
        Some(_) => {
            return Err(
                vm.type_error("Cannot supply flags when constructing one RegExp from another")
            );
        }
        None => compile(vm, call.arg(0), call.arg(1))?,
    });
    exec::set_last_index(vm, regexp.object(), 0).map(|()| call.this())
}

fn flag_letters(vm: &Vm, flags: Flags) -> Value {
    vm.new_string(&flags.to_string()).into()
}

/// `None` for `RegExp.prototype` itself, which the getters tolerate.
fn this_unless_prototype(vm: &Vm, call: Call<'_>) -> Completion<Option<Instance<RegExp>>> {
    match call.this().downcast() {
        None if call.this() != vm.intrinsic(&REGEXP_PROTOTYPE).into() => {
            Err(throw_wrong_receiver(vm, call, RegExp::CLASS))
        }
        regexp => Ok(regexp),
    }
}

fn has_flag(vm: &mut Vm, call: Call<'_>, flag: Flags) -> Completion<Value> {
    Ok(this_unless_prototype(vm, call)?.map(|regexp| regexp.flags().contains(flag)).into())
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn flags(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = this_object(vm, call, RegExp::CLASS)?;
    let mut flags = Flags::empty();
    for (flag, getter) in Flags::all().iter().zip(FLAG_GETTERS) {
        flags.set(flag, object.get(vm, getter)?.to_boolean());
    }
    Ok(flag_letters(vm, flags))
}

fn source(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match this_unless_prototype(vm, call)? {
        Some(regexp) => escape::for_literal(vm, regexp.source()).finish(vm).map(Value::from),
        None => create_text_value(vm, "(?:)"),
    }
}

fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = this_object(vm, call, RegExp::CLASS)?;
    let mut literal = vm.empty_string();
    for part in ["source", "flags"] {
        let part = object.get(vm, part)?.to_string(vm)?;
        literal = literal.concat(vm, vm.new_string("/"))?.concat(vm, part)?;
    }
    Ok(literal.into())
}
