//! Text to bytes and back: `TextEncoder`, `TextDecoder`, `atob` and `btoa`.

use base64::Engine;
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::idl::{Args, Interface, buffer_source, interface, members};
use crate::engine::builtins::{ElementKind, TypedArray, View};
use crate::engine::{
    Attributes, Completion, GcCell, Instance, JsString, Member, Object, StringBuilder, Units, Vm,
    trace_fields, trace_leaf,
};

pub(super) const GLOBALS: &[Member] = &[
    TEXT_ENCODER.global(),
    TEXT_DECODER.global(),
    Member::group(members!("Window" for () {
        fn atob(1) = atob;
        fn btoa(1) = btoa;
    })),
];

/// <https://encoding.spec.whatwg.org/#interface-textencoder>
static TEXT_ENCODER: Interface = interface!(TEXT_ENCODER, "TextEncoder", for Instance<TextEncoder> {
    new(0) = |vm, prototype, _| vm.new_instance(prototype, TextEncoder);
    members {
        get encoding = |_, _| "utf-8";
        fn encode(0) = |vm, _, args| {
            args.optional_text(vm, 0).map(|text| create_byte_array(vm, text.unwrap_or_default().into()))
        };
        fn encodeInto(2) = encode_into;
    }
});

/// <https://encoding.spec.whatwg.org/#interface-textdecoder>
static TEXT_DECODER: Interface = interface!(TEXT_DECODER, "TextDecoder", for Instance<TextDecoder> {
    new(0) = create_decoder;
    members {
        get encoding = |_, decoder| decoder.encoding.name().to_ascii_lowercase();
        get fatal = |_, decoder| decoder.is_fatal;
        get ignoreBOM = |_, decoder| decoder.keeps_bom;
        fn decode(0) = decode;
    }
});

struct TextEncoder;

struct TextDecoder {
    encoding: &'static Encoding,
    is_fatal: bool,
    keeps_bom: bool,
    /// Kept between the chunks of a stream.
    state: GcCell<Option<Decoder>>,
}

trace_fields!(TextEncoder {});
trace_leaf!(Decoder, |_| 0);
trace_fields!(TextDecoder { encoding, is_fatal, keeps_bom, state });

pub(super) fn create_byte_array(vm: &Vm, bytes: Vec<u8>) -> Instance<TypedArray> {
    TypedArray::create(vm, ElementKind::Uint8, View::over_new_buffer(vm, bytes))
}

/// <https://encoding.spec.whatwg.org/#utf-8-decode>
pub fn decode_utf8(vm: &Vm, bytes: &[u8]) -> Completion<JsString> {
    let mut text = StringBuilder::new(vm);
    text.push_str(&UTF_8.decode_with_bom_removal(bytes).0);
    text.finish(vm)
}

fn encode_into(vm: &mut Vm, _: Instance<TextEncoder>, args: Args<'_>) -> Completion<Object> {
    let text = args.text(vm, 0)?;
    let target =
        args.arg(1).downcast::<TypedArray>().filter(|array| array.kind == ElementKind::Uint8);
    let target = target.ok_or_else(|| args.throw_wrong_type(vm, 1, "Uint8Array"))?;
    let (fitting, result) = (&text[..text.floor_char_boundary(target.len(vm))], vm.new_object());
    target.view.bytes_mut(vm)[..fitting.len()].copy_from_slice(fitting.as_bytes());
    result.put_direct(vm, "read", fitting.encode_utf16().count(), Attributes::DEFAULT);
    result.put_direct(vm, "written", fitting.len(), Attributes::DEFAULT);
    Ok(result)
}

fn create_decoder(
    vm: &mut Vm,
    prototype: Object,
    args: Args<'_>,
) -> Completion<Instance<TextDecoder>> {
    let label = args.optional_text(vm, 0)?.unwrap_or("utf-8".into());
    let options = args.dictionary(vm, 1, "TextDecoderOptions")?;
    let (is_fatal, keeps_bom) =
        (options.flag(vm, "fatal")? == Some(true), options.flag(vm, "ignoreBOM")? == Some(true));
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        return Err(vm.range_error(
            args.message(format_args!("The encoding label provided ('{label}') is invalid.")),
        ));
    };
    Ok(vm.new_instance(
        prototype,
        TextDecoder { encoding, is_fatal, keeps_bom, state: GcCell::new(None) },
    ))
}

fn decode(vm: &mut Vm, this: Instance<TextDecoder>, args: Args<'_>) -> Completion<JsString> {
    let is_last = args.dictionary(vm, 1, "TextDecodeOptions")?.flag(vm, "stream")? != Some(true);
    let bytes = args.arg(0).filter_undefined().map_or(Some(Vec::new()), |it| buffer_source(vm, it));
    let bytes = bytes.ok_or_else(|| args.throw_wrong_type(vm, 0, "ArrayBuffer"))?;
    let mut decoder = this.state.take(vm).unwrap_or_else(|| match this.encoding {
        unicode if !this.keeps_bom && [UTF_8, UTF_16BE, UTF_16LE].contains(&unicode) => {
            unicode.new_decoder_with_bom_removal()
        }
        other => other.new_decoder_without_bom_handling(),
    });
    let max_units = decoder.max_utf16_buffer_length(bytes.len()).unwrap_or(usize::MAX);
    vm.check_working_memory(max_units)?;
    let mut units = vm.check_string_length(max_units).map(|()| vec![0; max_units])?;
    let written = if this.is_fatal {
        match decoder.decode_to_utf16_without_replacement(&bytes, &mut units, is_last) {
            (DecoderResult::Malformed(..), ..) => {
                return Err(args.type_error(vm, "The encoded data was not valid."));
            }
            (.., written) => written,
        }
    } else {
        decoder.decode_to_utf16(&bytes, &mut units, is_last).2
    };
    this.state.replace(vm, (!is_last).then_some(decoder));
    vm.count_work(2 * written).map(|()| vm.string_from_units(Units::Utf16(&units[..written])))
}

/// <https://html.spec.whatwg.org/multipage/webappapis.html#dom-atob>
fn atob(vm: &mut Vm, _: (), args: Args<'_>) -> Completion<JsString> {
    match data_url::forgiving_base64::decode_to_vec(args.text(vm, 0)?.as_bytes()) {
        Ok(bytes) => Ok(vm.string_from_units(Units::Latin1(&bytes))),
        Err(_) => Err(args.dom_error(
            vm,
            "InvalidCharacterError",
            "The string to be decoded is not correctly encoded.",
        )),
    }
}

fn btoa(vm: &mut Vm, _: (), args: Args<'_>) -> Completion<JsString> {
    match args.string(vm, 0)?.units().iter().map(u8::try_from).collect::<Result<Vec<u8>, _>>() {
        Ok(bytes) => {
            decode_utf8(vm, base64::engine::general_purpose::STANDARD.encode(bytes).as_bytes())
        }
        Err(_) => {
            let problem =
                "The string to be encoded contains characters outside of the Latin1 range.";
            Err(args.dom_error(vm, "InvalidCharacterError", problem))
        }
    }
}
