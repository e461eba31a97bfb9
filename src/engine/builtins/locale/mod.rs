//! `toLocaleString` and `localeCompare` for English, with the commonly used options of ECMA-402.
//!
//! A locale or an option that is not implemented exactly ends the run as unsupported.

mod collation;
mod numbers;
mod options;
mod tags;

use collation::Collation;
pub(super) use numbers::format_number;
pub(super) use options::Options;
pub(super) use tags::Locale;

use crate::engine::{Call, Completion, JsString, Value, Vm};

const WORK_PER_COLLATED_UNIT: usize = 16;

pub(super) fn compare_strings(
    vm: &mut Vm,
    call: Call<'_>,
    left: JsString,
    right: JsString,
) -> Completion<Value> {
    const METHOD: &str = "String.prototype.localeCompare";
    Locale::read(vm, call.arg(1))?.require(vm, METHOD, Locale::is_english)?;
    let options = Options::new(vm, call.arg(2), METHOD)?;
    options.get_choice_or_halt(vm, "usage", &["sort"], &["search"])?;
    options.get_choice(vm, "localeMatcher", &["lookup", "best fit"])?;
    options.require_default(vm, "collation", "default")?;
    let is_numeric = options.get_flag(vm, "numeric")?.unwrap_or(false);
    let case_first = options.get_choice(vm, "caseFirst", &["upper", "lower", "false"])?;
    let sensitivity =
        options.get_choice(vm, "sensitivity", &["base", "accent", "case", "variant"])?;
    let collation = Collation {
        is_numeric,
        ignores_punctuation: options.get_flag(vm, "ignorePunctuation")?.unwrap_or(false),
        sees_accents: !matches!(sensitivity, Some("base" | "case")),
        sees_case: !matches!(sensitivity, Some("base" | "accent")),
        upper_first: case_first == Some("upper"),
    };
    let length = left.len() + right.len();
    vm.count_work(length * WORK_PER_COLLATED_UNIT)?;
    let order = match (left.as_ascii(), right.as_ascii()) {
        (Some(left), Some(right)) => collation.compare_decomposed(left, right),
        _ => {
            vm.check_working_memory(4 * length)?;
            collation.compare(&left.to_string(), &right.to_string()).map_err(|character| {
                let code_point = u32::from(character);
                vm.halt_unsupported(format_args!("the order of U+{code_point:04X} in {METHOD}"))
            })?
        }
    };
    Ok(Value::int(order as i32))
}
