//! Lone surrogates in the text of an `eval`. A Rust string cannot hold them, so each travels
//! through the parser as a private-use character, and is put back in the literals.

use crate::engine::JsString;

const FIRST_SURROGATE: u32 = 0xD800;
const FIRST_PLACEHOLDER: u32 = 0x10_F000;

/// Also says whether it needed any.
pub fn insert(text: JsString) -> (String, bool) {
    if let Some(text) = text.as_ascii() {
        return (text.into(), false);
    }
    let mut has_any = false;
    let characters = char::decode_utf16(text.units().iter()).filter_map(|decoded| {
        has_any |= decoded.is_err();
        decoded.map_or_else(
            |lone| {
                char::from_u32(
                    u32::from(lone.unpaired_surrogate()) - FIRST_SURROGATE + FIRST_PLACEHOLDER,
                )
            },
            Some,
        )
    });
    (characters.collect(), has_any)
}

pub fn remove(text: JsString) -> Vec<u16> {
    let mut units = Vec::new();
    for decoded in char::decode_utf16(text.units().iter()) {
        match decoded {
            Ok(character) => match u32::from(character)
                .checked_sub(FIRST_PLACEHOLDER)
                .filter(|&offset| offset < 0x800)
            {
                Some(offset) => units.push((FIRST_SURROGATE + offset) as u16),
                None => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            },
            Err(lone) => units.push(lone.unpaired_surrogate()),
        }
    }
    units
}
