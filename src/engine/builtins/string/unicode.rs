//! Code points, case and normal forms. The libraries take only well-formed text, so they are given
//! the runs between lone surrogates.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use super::this_string;
use crate::engine::builtins::locale::Locale;
use crate::engine::builtins::support::create_text_value;
use crate::engine::{Call, Completion, JsString, Member, StringBuilder, Units, Value, Vm};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("isWellFormed", 0, is_well_formed),
    Member::method("normalize", 0, normalize),
    Member::method("toLocaleLowerCase", 0, change_locale_case::<false>),
    Member::method("toLocaleUpperCase", 0, change_locale_case::<true>),
    Member::method("toLowerCase", 0, change_case::<false>),
    Member::method("toUpperCase", 0, change_case::<true>),
    Member::method("toWellFormed", 0, |vm, call| {
        let string = this_string(vm, call)?;
        vm.check_working_memory(2 * string.len())?;
        vm.count_work(WORK_PER_MAPPED_UNIT * string.len())?;
        create_text_value(vm, &string.to_string())
    }),
];

const WORK_PER_MAPPED_UNIT: usize = 16;

/// A lone surrogate stands for itself: <https://tc39.es/ecma262/#sec-codepointat>
#[inline(always)]
pub(crate) fn code_point_at(units: Units<'_>, position: usize) -> Option<u32> {
    let first = u32::from(units.get(position)?);
    Some(match (first, units.get(position + 1)) {
        (0xd800..0xdc00, Some(second @ 0xdc00..0xe000)) => {
            0x10000 + ((first & 0x3ff) << 10 | u32::from(second & 0x3ff))
        }
        _ => first,
    })
}

/// The number that `count` hexadecimal digits at `start` spell, if they are all there.
pub(crate) fn parse_hex(units: Units<'_>, start: usize, count: usize) -> Option<u16> {
    (start..start + count).try_fold(0, |number, index| {
        Some(number << 4 | char::from_u32(units.get(index)?.into())?.to_digit(16)? as u16)
    })
}

fn is_well_formed(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    vm.count_work(2 * string.len())?;
    Ok(char::decode_utf16(string.units().iter()).all(|character| character.is_ok()).into())
}

fn map_runs(
    vm: &Vm,
    string: JsString,
    convert: impl Fn(&str, &mut StringBuilder),
) -> Completion<Value> {
    vm.check_working_memory(2 * string.len())?;
    vm.count_work(WORK_PER_MAPPED_UNIT * string.len())?;
    let (mut result, mut run) = (StringBuilder::new(vm), String::new());
    for character in char::decode_utf16(string.units().iter()) {
        match character {
            Ok(character) => run.push(character),
            Err(lone) => {
                convert(&std::mem::take(&mut run), &mut result);
                result.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    convert(&run, &mut result);
    result.finish(vm).map(Value::from)
}

fn change_locale_case<const TO_UPPER: bool>(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let method = if TO_UPPER {
        "String.prototype.toLocaleUpperCase"
    } else {
        "String.prototype.toLocaleLowerCase"
    };
    Locale::read(vm, call.arg(0))?.require(vm, method, Locale::has_default_case_mapping)?;
    map_case::<TO_UPPER>(vm, string)
}

fn change_case<const TO_UPPER: bool>(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    this_string(vm, call).and_then(|string| map_case::<TO_UPPER>(vm, string))
}

fn map_case<const TO_UPPER: bool>(vm: &Vm, string: JsString) -> Completion<Value> {
    vm.count_work(string.len())?;
    let would_change = if TO_UPPER { u8::is_ascii_lowercase } else { u8::is_ascii_uppercase };
    match string.as_ascii() {
        Some(ascii) if !ascii.as_bytes().iter().any(would_change) => Ok(string.into()),
        Some(ascii) => create_text_value(
            vm,
            &if TO_UPPER { ascii.to_ascii_uppercase() } else { ascii.to_ascii_lowercase() },
        ),
        None => map_runs(vm, string, |run, result| {
            result.push_str(&if TO_UPPER { run.to_uppercase() } else { run.to_lowercase() })
        }),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
fn normalize(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let form = call.arg(0).filter_undefined().map(|form| form.to_string(vm)).transpose()?;
    let convert: fn(&str, &mut StringBuilder) = match form.map(|form| form.to_string()).as_deref() {
        None | Some("NFC") => {
            |run, result| _ = ComposingNormalizerBorrowed::new_nfc().normalize_to(run, result)
        }
        Some("NFKC") => {
            |run, result| _ = ComposingNormalizerBorrowed::new_nfkc().normalize_to(run, result)
        }
        Some("NFD") => {
            |run, result| _ = DecomposingNormalizerBorrowed::new_nfd().normalize_to(run, result)
        }
        Some("NFKD") => {
            |run, result| _ = DecomposingNormalizerBorrowed::new_nfkd().normalize_to(run, result)
        }
        _ => {
            return Err(
                vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")
            );
        }
    };
    if string.as_ascii().is_some() { Ok(string.into()) } else { map_runs(vm, string, convert) }
}
