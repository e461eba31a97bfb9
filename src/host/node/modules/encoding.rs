//! Between text and bytes: <https://nodejs.org/api/buffer.html#buffers-and-character-encodings>

use crate::engine::{Completion, ErrorKind, JsString, Units, Value, Vm};
use crate::host::node::errors;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

impl Encoding {
    pub fn from_name(vm: &mut Vm, name: Value) -> Completion<Self> {
        let name = if name.is_nullish() { "utf8".into() } else { name.to_string(vm)?.to_string() };
        Ok(match name.to_ascii_lowercase().as_str() {
            "utf8" | "utf-8" => Self::Utf8,
            "utf16le" | "utf-16le" | "ucs2" | "ucs-2" => Self::Utf16,
            "latin1" | "binary" => Self::Latin1,
            "ascii" => Self::Ascii,
            "base64" => Self::Base64,
            "base64url" => Self::Base64Url,
            "hex" => Self::Hex,
            _ => {
                return Err(errors::throw(
                    vm,
                    ErrorKind::Type,
                    "ERR_UNKNOWN_ENCODING",
                    format_args!("Unknown encoding: {name}"),
                ));
            }
        })
    }

    pub fn decode(self, vm: &Vm, bytes: &[u8]) -> Completion<Value> {
        vm.check_string_length(bytes.len() * if matches!(self, Self::Hex) { 2 } else { 1 })?;
        Ok(Value::from(match self {
            Self::Utf8 => vm.new_string(&String::from_utf8_lossy(bytes)),
            Self::Utf16 => vm.string_from_units(Units::Utf16(
                &bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&pair| u16::from_le_bytes(pair))
                    .collect::<Vec<_>>(),
            )),
            Self::Latin1 => vm.string_from_units(Units::Latin1(bytes)),
            Self::Ascii => vm.string_from_units(Units::Latin1(
                &bytes.iter().map(|byte| byte & 0x7F).collect::<Vec<_>>(),
            )),
            Self::Base64 => vm.new_string(&STANDARD.encode(bytes)),
            Self::Base64Url => vm.new_string(&URL_SAFE_NO_PAD.encode(bytes)),
            Self::Hex => vm.new_string(&hex::encode(bytes)),
        }))
    }

    /// As in Node, what is not valid is skipped, or ends the input.
    pub fn encode(self, text: JsString) -> Vec<u8> {
        let narrow = || text.units().iter().map(|unit| unit as u8).collect::<Vec<_>>();
        match self {
            Self::Utf8 => text.to_string().into_bytes(),
            Self::Utf16 => text.units().iter().flat_map(u16::to_le_bytes).collect(),
            Self::Latin1 | Self::Ascii => narrow(),
            Self::Hex => narrow()
                .as_chunks::<2>()
                .0
                .iter()
                .map_while(|pair| hex::decode(pair).ok())
                .flatten()
                .collect(),
            Self::Base64 | Self::Base64Url => {
                let text = text.to_string().replace('-', "+").replace('_', "/");
                let mut digits: Vec<_> = text
                    .bytes()
                    .filter(|digit| digit.is_ascii_alphanumeric() || b"+/".contains(digit))
                    .collect();
                digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
                data_url::forgiving_base64::decode_to_vec(&digits).unwrap_or_default()
            }
        }
    }
}
