//! `Blob`, and the URLs that name one: <https://w3c.github.io/FileAPI/#blob-section>

use std::rc::Rc;

use foldhash::HashMap;

use super::ORIGIN;
use super::fetch::{Format, read_blob};
use super::idl::{Args, Interface, buffer_source, interface, members, sequence};
use crate::engine::HeapSlot;
use crate::engine::{Completion, GcBox, GcCell, Instance, Member, Object, Vm, trace_fields};

pub(super) static BLOB: Interface = interface!(BLOB, "Blob", for Instance<Blob> {
    new(0) = construct;
    members {
        get size = |vm, blob| blob.bytes.borrow(vm).len();
        get type = |_, blob| blob.kind.clone();
        fn slice(0) = slice;
        async arrayBuffer(0) = |vm, blob, _| read_blob(vm, blob, Format::Buffer);
        async bytes(0) = |vm, blob, _| read_blob(vm, blob, Format::Bytes);
        async text(0) = |vm, blob, _| read_blob(vm, blob, Format::Text);
    }
});

pub(super) const URL_STATICS: &[Member] = members!("URL" for () {
    fn createObjectURL(1) = |vm, _, args| {
        let (blob, urls) = (args.instance(vm, 0, "Blob")?, vm.get_state::<BlobUrls>());
        let number = urls.created.replace(urls.created.get() + 1);
        let url = format!("blob:{ORIGIN}/00000000-0000-4000-8000-{number:012x}");
        urls.blobs.borrow_mut(vm).insert(url.clone(), blob);
        Ok(url)
    };
    fn revokeObjectURL(1) = |vm, _, args| {
        args.text(vm, 0).map(|url| _ = vm.get_state::<BlobUrls>().blobs.borrow_mut(vm).remove(&url))
    };
});

pub struct Blob {
    pub bytes: GcBox<Rc<[u8]>>,
    /// Its MIME type.
    pub kind: GcBox<String>,
}

trace_fields!(Blob { bytes, kind });

#[derive(Default)]
struct BlobUrls {
    blobs: GcCell<HashMap<String, Instance<Blob>>>,
    created: HeapSlot<u64>,
}

trace_fields!(BlobUrls { blobs, created });

impl Blob {
    pub fn create(vm: &Vm, bytes: impl Into<Rc<[u8]>>, kind: &str) -> Instance<Blob> {
        Blob::create_with(vm, BLOB.prototype(vm), bytes.into(), kind)
    }

    fn create_with(vm: &Vm, prototype: Object, bytes: Rc<[u8]>, kind: &str) -> Instance<Blob> {
        vm.record_external_bytes(bytes.len());
        let is_printable = kind.bytes().all(|byte| (0x20..0x7f).contains(&byte));
        vm.new_instance(
            prototype,
            Blob {
                bytes: bytes.into(),
                kind: if is_printable { kind.to_ascii_lowercase() } else { String::new() }.into(),
            },
        )
    }

    pub(super) fn find_by_url(vm: &Vm, url: &str) -> Option<Instance<Blob>> {
        vm.get_state::<BlobUrls>().blobs.borrow(vm).get(url).copied()
    }
}

pub fn resolve_blob_url(vm: &Vm, url: &str) -> Option<Rc<[u8]>> {
    Blob::find_by_url(vm, url).map(|blob| blob.bytes.cloned())
}

fn construct(vm: &mut Vm, prototype: Object, args: Args<'_>) -> Completion<Instance<Blob>> {
    let mut bytes = Vec::new();
    for part in args
        .arg(0)
        .filter_undefined()
        .map(|parts| sequence(vm, parts))
        .transpose()?
        .into_iter()
        .flatten()
    {
        let piece = match (part.downcast::<Blob>(), buffer_source(vm, part)) {
            (Some(blob), _) => blob.bytes.borrow(vm).to_vec(),
            (_, Some(piece)) => piece,
            _ => part.to_string(vm)?.to_string().into(),
        };
        vm.reserve(bytes.len() + piece.len())?;
        bytes.extend(piece);
    }
    let options = args.dictionary(vm, 1, "BlobPropertyBag")?;
    // The native line ending is the line feed, so only a carriage return would be converted.
    if options.text(vm, "endings")?.is_some_and(|it| it == "native") && bytes.contains(&b'\r') {
        return Err(vm.halt_unsupported("the `endings` option 'native' of Blob"));
    }
    let kind = options.text(vm, "type")?.unwrap_or_default();
    Ok(Blob::create_with(vm, prototype, bytes.into(), &kind))
}

fn slice(vm: &mut Vm, blob: Instance<Blob>, args: Args<'_>) -> Completion<Instance<Blob>> {
    let len = blob.bytes.borrow(vm).len();
    let mut position = |index, default| {
        let Some(provided) = args.arg(index).filter_undefined() else { return Ok(default) };
        let provided = provided.to_number(vm)?.round_ties_even() as i64;
        Ok(if provided < 0 {
            len.saturating_add_signed(provided as isize)
        } else {
            len.min(provided as usize)
        })
    };
    let (start, end) = (position(0, 0)?, position(1, len)?);
    let kind = args.optional_text(vm, 2)?.unwrap_or_default();
    Ok(Blob::create(vm, &blob.bytes.borrow(vm)[start..end.max(start)], &kind))
}
