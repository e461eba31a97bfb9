//! `Uint8Array` to and from base64 and hexadecimal: <https://tc39.es/proposal-arraybuffer-base64/spec/>
//!
//! Decoding is ours because the specification says how much is read and written before an error,
//! which no library reports.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};

use super::{ElementKind, TypedArray, View};
use crate::engine::builtins::string::parse_hex;
use crate::engine::builtins::support::{create_text_value, read_option, throw_wrong_receiver};
use crate::engine::{Attributes, Call, Completion, Instance, JsString, Member, Units, Value, Vm};

pub(super) const STATICS: &[Member] = &[
    Member::method("fromBase64", 1, |vm, call| create(vm, call, decode_base64)),
    Member::method("fromHex", 1, |vm, call| create(vm, call, decode_hex)),
];

pub(super) const METHODS: &[Member] = &[
    Member::method("setFromBase64", 1, |vm, call| set_from(vm, call, decode_base64)),
    Member::method("setFromHex", 1, |vm, call| set_from(vm, call, decode_hex)),
    Member::method("toBase64", 0, to_base64),
    Member::method("toHex", 0, to_hex),
];

#[derive(Default)]
struct Decoded {
    /// In code units.
    read: usize,
    bytes: Vec<u8>,
    error: Option<&'static str>,
}

/// Decodes no more than the given number of bytes.
type Decoder = fn(&mut Vm, Call<'_>, usize) -> Completion<Decoded>;

fn create(vm: &mut Vm, call: Call<'_>, decode: Decoder) -> Completion<Value> {
    let decoded = decode(vm, call, usize::MAX)?;
    match decoded.error {
        Some(error) => Err(vm.syntax_error(error)),
        None => {
            Ok(TypedArray::create(vm, ElementKind::Uint8, View::over_new_buffer(vm, decoded.bytes))
                .into())
        }
    }
}

fn set_from(vm: &mut Vm, call: Call<'_>, decode: Decoder) -> Completion<Value> {
    let array = this_bytes(vm, call)?;
    let Decoded { read, bytes, error } = decode(vm, call, array.len(vm))?;
    array.get_attached_len(vm)?;
    array.view.bytes_mut(vm)[..bytes.len()].copy_from_slice(&bytes);
    if let Some(error) = error {
        return Err(vm.syntax_error(error));
    }
    let result = vm.new_object();
    result.put_direct(vm, "read", read, Attributes::DEFAULT);
    result.put_direct(vm, "written", bytes.len(), Attributes::DEFAULT);
    Ok(result.into())
}

fn to_base64(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this_bytes(vm, call)?;
    let engine = match (
        is_url_alphabet(vm, call.arg(0))?,
        read_option(vm, call.arg(0), "omitPadding")?.is_some_and(Value::to_boolean),
    ) {
        (false, false) => STANDARD,
        (false, true) => STANDARD_NO_PAD,
        (true, false) => URL_SAFE,
        (true, true) => URL_SAFE_NO_PAD,
    };
    vm.check_string_length(array.get_attached_len(vm)?.div_ceil(3) * 4)?;
    create_text_value(vm, &engine.encode(&*array.view.bytes(vm)))
}

fn to_hex(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this_bytes(vm, call)?;
    vm.check_string_length(array.get_attached_len(vm)? * 2)?;
    vm.check_working_memory(array.len(vm) * 2)?;
    let mut hex = String::with_capacity(array.len(vm) * 2);
    array.view.bytes(vm).iter().for_each(|byte| _ = write!(hex, "{byte:02x}"));
    create_text_value(vm, &hex)
}

fn this_bytes(vm: &Vm, call: Call<'_>) -> Completion<Instance<TypedArray>> {
    let array =
        call.this().downcast::<TypedArray>().filter(|array| array.kind == ElementKind::Uint8);
    array.ok_or_else(|| throw_wrong_receiver(vm, call, "Uint8Array"))
}

fn read_input(vm: &Vm, call: Call<'_>) -> Completion<JsString> {
    let text =
        call.arg(0).as_string().ok_or_else(|| vm.type_error("input argument must be a string"))?;
    vm.count_work(8 * text.len()).map(|()| text)
}

/// An option that is one of `allowed`, the first of which is its default. Nothing is converted.
fn read_choice(
    vm: &mut Vm,
    options: Value,
    name: &str,
    allowed: &[&'static str],
) -> Completion<&'static str> {
    if !options.is_object() && !options.is_undefined() {
        return Err(vm.type_error("Invalid options: not an object"));
    }
    let Some(value) = read_option(vm, options, name)? else { return Ok(allowed[0]) };
    let chosen =
        allowed.iter().find(|&&allowed| value.as_string().is_some_and(|value| value == *allowed));
    chosen.copied().ok_or_else(|| {
        vm.type_error(format_args!("invalid option {}", value.to_display_string(vm)))
    })
}

fn is_url_alphabet(vm: &mut Vm, options: Value) -> Completion<bool> {
    Ok(read_choice(vm, options, "alphabet", &["base64", "base64url"])? == "base64url")
}

fn decode_hex(vm: &mut Vm, call: Call<'_>, max_bytes: usize) -> Completion<Decoded> {
    let text = read_input(vm, call)?;
    let count = max_bytes.min(text.len() / 2);
    let pairs = (0..count).take_while(|_| text.len() % 2 == 0);
    let bytes: Vec<u8> =
        pairs.map_while(|index| Some(parse_hex(text.units(), 2 * index, 2)? as u8)).collect();
    let is_wrong = text.len() % 2 == 1 || bytes.len() < count;
    Ok(Decoded {
        read: 2 * bytes.len(),
        bytes,
        error: is_wrong.then_some("Input string must contain hex characters in even length"),
    })
}

fn decode_base64(vm: &mut Vm, call: Call<'_>, max_bytes: usize) -> Completion<Decoded> {
    let (text, is_url) = (read_input(vm, call)?, is_url_alphabet(vm, call.arg(1))?);
    let last_chunk = read_choice(
        vm,
        call.arg(1),
        "lastChunkHandling",
        &["loose", "strict", "stop-before-partial"],
    )?;
    let mut decoded = Decoded::default();
    if decoded.read_base64(text.units(), is_url, last_chunk, max_bytes).is_none() {
        decoded.error = Some(
            "Found a character that cannot be part of a valid base64 string, or an incomplete chunk",
        );
    }
    Ok(decoded)
}

impl Decoded {
    /// `None` at an error. <https://tc39.es/proposal-arraybuffer-base64/spec/#sec-frombase64>
    fn read_base64(
        &mut self,
        text: Units<'_>,
        is_url: bool,
        last_chunk: &str,
        max_bytes: usize,
    ) -> Option<()> {
        let characters = text.iter().map(|unit| unit.min(128) as u8).zip(1..);
        let mut characters = characters.filter(|(byte, _)| !byte.is_ascii_whitespace());
        let (mut bits, mut count) = (0u32, 0);
        while self.bytes.len() < max_bytes {
            let (byte, end) = match characters.next() {
                Some((b'=', _)) if count < 2 => return None,
                Some((b'=', _)) => {
                    let padding: Vec<u8> = characters.take(2).map(|(byte, _)| byte).collect();
                    return match (count, &padding[..]) {
                        (2, []) if last_chunk == "stop-before-partial" => Some(()),
                        (2, b"=") | (3, []) => {
                            self.finish_chunk(bits, count, last_chunk == "strict", text.len())
                        }
                        _ => None,
                    };
                }
                Some(character) => character,
                None => {
                    return match (count, last_chunk) {
                        (0, _) | (2.., "loose") => {
                            self.finish_chunk(bits, count, false, text.len())
                        }
                        (_, "stop-before-partial") => Some(()),
                        _ => None,
                    };
                }
            };
            bits = bits << 6 | u32::from(decode_sextet(byte, is_url)?);
            count += 1;
            // A chunk that would not fit is left unread.
            if count - 1 > max_bytes - self.bytes.len() {
                break;
            }
            if count == 4 {
                self.finish_chunk(
                    std::mem::take(&mut bits),
                    std::mem::take(&mut count),
                    false,
                    end,
                );
            }
        }
        Some(())
    }

    fn finish_chunk(
        &mut self,
        bits: u32,
        count: usize,
        rejects_stray_bits: bool,
        end: usize,
    ) -> Option<()> {
        let [_, chunk @ ..] = (bits << (6 * (4 - count))).to_be_bytes();
        let (bytes, stray) = chunk.split_at(count.saturating_sub(1));
        if rejects_stray_bits && stray.iter().any(|&byte| byte != 0) {
            return None;
        }
        self.bytes.extend_from_slice(bytes);
        self.read = end;
        Some(())
    }
}

fn decode_sextet(byte: u8, is_url: bool) -> Option<u8> {
    match (byte, is_url) {
        (b'A'..=b'Z', _) => Some(byte - b'A'),
        (b'a'..=b'z', _) => Some(byte - b'a' + 26),
        (b'0'..=b'9', _) => Some(byte - b'0' + 52),
        (b'+', false) | (b'-', true) => Some(62),
        (b'/', false) | (b'_', true) => Some(63),
        _ => None,
    }
}
