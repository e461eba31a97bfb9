//! `Symbol` and its registry: <https://tc39.es/ecma262/#sec-symbol-objects>

use foldhash::HashMap;

use super::support::this_primitive;
use crate::engine::UnrecordedCell;
use crate::engine::{
    Attributes, Call, Completion, Intrinsic, JsString, Member, Symbol, SymbolKind, Value, Vm,
    WellKnown, trace_fields,
};

pub(super) static SYMBOL: Intrinsic =
    Intrinsic::constructor("Symbol", 0, construct, Some(&SYMBOL_PROTOTYPE)).with(&[
        Member::method("for", 1, registered),
        Member::method("keyFor", 1, key_for),
        Member::well_known("asyncIterator", WellKnown::AsyncIterator),
        Member::well_known("hasInstance", WellKnown::HasInstance),
        Member::well_known("isConcatSpreadable", WellKnown::IsConcatSpreadable),
        Member::well_known("iterator", WellKnown::Iterator),
        Member::well_known("match", WellKnown::Match),
        Member::well_known("matchAll", WellKnown::MatchAll),
        Member::well_known("replace", WellKnown::Replace),
        Member::well_known("search", WellKnown::Search),
        Member::well_known("species", WellKnown::Species),
        Member::well_known("split", WellKnown::Split),
        Member::well_known("toPrimitive", WellKnown::ToPrimitive),
        Member::well_known("toStringTag", WellKnown::ToStringTag),
        Member::well_known("unscopables", WellKnown::Unscopables),
        Member::well_known("dispose", WellKnown::Dispose),
        Member::well_known("asyncDispose", WellKnown::AsyncDispose),
    ]);

pub static SYMBOL_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&SYMBOL),
    Member::method("toString", 0, |vm, call| {
        descriptive_string(vm, this_symbol(vm, call)?).map(Value::from)
    }),
    Member::method("valueOf", 0, value_of),
    Member::getter("description", |vm, call| Ok(this_symbol(vm, call)?.description.into())),
    Member::string_tag("Symbol"),
    Member::method("", 1, value_of)
        .keyed(WellKnown::ToPrimitive)
        .attributes(Attributes::CONFIGURABLE),
]);

#[derive(Default)]
struct Registry(UnrecordedCell<HashMap<JsString, Symbol>>);

trace_fields!(Registry { 0 });

/// What `Symbol.for(key)` gives, if a script has asked for it.
pub fn registered_symbol(vm: &Vm, key: &str) -> Option<Symbol> {
    vm.get_state::<Registry>().0.borrow(vm).get(&vm.new_string(key)).copied()
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub(super) fn descriptive_string(vm: &Vm, symbol: Symbol) -> Completion<JsString> {
    let description = symbol.description.unwrap_or(vm.empty_string());
    vm.new_string("Symbol(").concat(vm, description)?.concat(vm, vm.new_string(")"))
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.new_target().is_some() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description =
        call.arg(0).filter_undefined().map(|value| value.to_string(vm)).transpose()?;
    Ok(vm.new_symbol(description, SymbolKind::Unique).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
fn registered(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call.arg(0).to_string(vm).map(|key| register(vm, key).into())
}

fn register(vm: &Vm, key: JsString) -> Symbol {
    let registry = vm.get_state::<Registry>();
    *registry
        .0
        .borrow_mut(vm)
        .entry(key)
        .or_insert_with(|| vm.new_symbol(Some(key), SymbolKind::Registered))
}

impl Vm {
    pub fn symbol_for(&self, key: &str) -> Symbol {
        register(self, self.new_string(key))
    }
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.arg(0).as_symbol() {
        Some(symbol) => {
            Ok(symbol.description.filter(|_| symbol.kind == SymbolKind::Registered).into())
        }
        None => {
            Err(vm
                .type_error(format_args!("{} is not a symbol", call.arg(0).to_display_string(vm))))
        }
    }
}

fn value_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    this_symbol(vm, call).map(Value::from)
}

fn this_symbol(vm: &Vm, call: Call<'_>) -> Completion<Symbol> {
    this_primitive(vm, call, "Symbol", Value::as_symbol)
}
