//! What each function of `fs` does, whichever of its three forms was called.

use std::collections::VecDeque;
use std::io;
use std::path::Path;

use super::buffer;
use super::encoding::Encoding;
use super::path::normalize;
use crate::engine::builtins::Date;
use crate::engine::{
    Attributes, Call, Completion, ErrorKind, Intrinsic, List, Member, Throw, Value, Vm,
    trace_fields,
};
use crate::host::agent::Agent;
use crate::host::node::arguments::{self, Signal};
use crate::host::node::errors;
use crate::platform::{FileInfo, Files, LastLink};

/// Of both `Stats` and `Dirent`.
static ENTRY_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("isFile", 0, |_, call| has_kind(call, EntryKind::File)),
    Member::method("isDirectory", 0, |_, call| has_kind(call, EntryKind::Directory)),
    Member::method("isSymbolicLink", 0, |_, call| has_kind(call, EntryKind::Link)),
]);

/// The arguments of one call.
pub struct Request {
    /// As the script wrote it.
    pub path: String,
    options: Value,
    is_synchronous: bool,
    /// Set by an operation that can be aborted.
    pub signal: Option<Signal>,
    /// How much the operation has read.
    pub byte_count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum EntryKind {
    File,
    Directory,
    Link,
}

struct Entry {
    kind: EntryKind,
}

trace_fields!(Entry { kind });

pub fn read_file(vm: &mut Vm, request: &mut Request) -> Completion<Value> {
    let encoding =
        request.get_encoding_name(vm)?.map(|it| Encoding::from_name(vm, it)).transpose()?;
    arguments::reject_options(vm, request.options, "fs.readFile", &["buffer"])?;
    let flag =
        arguments::read_option(vm, request.options, "flag")?.filter(|flag| flag.to_boolean());
    let flag = flag.map_or("r".into(), |flag| flag.to_display_string(vm));
    if !["r", "rs", "sr"].contains(&flag.as_str()) {
        return Err(vm.halt_unsupported(format_args!("the `flag` option '{flag}' of fs.readFile")));
    }
    request.read_signal(vm)?;
    let path = &request.path;
    vm.reserve(call_system(vm, path, "open", |files, path| files.info(path))?.size as usize)?;
    let bytes = call_system(vm, path, "open", |files, path| files.read(path))?;
    request.byte_count = bytes.len();
    encode_result(vm, bytes, encoding)
}

/// A recursive listing is breadth first and follows links, as Node's does.
pub fn read_directory(vm: &mut Vm, request: &mut Request) -> Completion<Value> {
    let encoding = request.get_path_encoding(vm)?;
    let has_types = request.get_flag(vm, "withFileTypes")?;
    let is_recursive = request.get_flag(vm, "recursive")?;
    let list = List::new(vm);
    // Each directory's path, and the prefix of its entries' names.
    let mut directories = VecDeque::from([(request.path.clone(), String::new())]);
    while let Some((directory, prefix)) = directories.pop_front() {
        for (name, kind) in call_system(vm, &directory, "scandir", list_entries)? {
            vm.count_step()?;
            let shown_name = if has_types { name.clone() } else { format!("{prefix}{name}") };
            let mut item = encode_result(vm, shown_name.into_bytes(), encoding)?;
            if has_types {
                let fields = [("name", item), ("parentPath", vm.new_string(&directory).into())];
                item = create_entry(vm, kind, &fields);
            }
            list.push(vm, item);
            if is_recursive && kind != EntryKind::File {
                let path = normalize(&format!("{directory}/{name}"));
                let info = with_readable_path(vm, &path, LastLink::Follow, |files, path| {
                    files.info(path)
                })?;
                if info.is_ok_and(|info| info.is_folder) {
                    directories.push_back((path, format!("{prefix}{name}/")));
                }
            }
        }
    }
    Ok(list.into_array().into())
}

pub fn stat(vm: &mut Vm, request: &mut Request) -> Completion<Value> {
    request.read_signal(vm)?;
    let missing_kinds = [io::ErrorKind::NotFound, io::ErrorKind::NotADirectory];
    get_stats(vm, request, "stat", LastLink::Follow, &missing_kinds)
}

pub fn lstat(vm: &mut Vm, request: &mut Request) -> Completion<Value> {
    let last_link = if request.path.ends_with('/') { LastLink::Follow } else { LastLink::Keep };
    // Node reads `throwIfNoEntry` only in `lstatSync`.
    let missing_kind = request.is_synchronous.then_some(io::ErrorKind::NotFound);
    get_stats(vm, request, "lstat", last_link, missing_kind.as_slice())
}

pub fn access(vm: &mut Vm, request: &mut Request) -> Completion<Value> {
    let mode = match request.options.as_number() {
        None if request.options.is_nullish() => 0,
        Some(mode) if (0.0..8.0).contains(&mode) => mode as u8,
        Some(_) => {
            let message = "mode is out of range: >= 0 && <= 7";
            return Err(errors::throw(vm, ErrorKind::Range, "ERR_OUT_OF_RANGE", message));
        }
        None => {
            let message = "mode must be int32 or null/undefined";
            return Err(errors::throw(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", message));
        }
    };
    call_system(vm, &request.path, "access", |files, path| files.check_access(path, mode))?;
    Ok(Value::UNDEFINED)
}

pub fn real_path(vm: &mut Vm, request: &mut Request) -> Completion<Value> {
    let encoding = request.get_path_encoding(vm)?;
    let path = call_system(vm, &request.path, "realpath", |_, path| Ok(path.to_owned()))?;
    encode_result(vm, path.into_os_string().into_encoded_bytes(), encoding)
}

impl Request {
    pub fn new(path: String, options: Value, is_synchronous: bool) -> Self {
        Request { path, options, is_synchronous, signal: None, byte_count: 0 }
    }

    fn get_flag(&self, vm: &mut Vm, name: &str) -> Completion<bool> {
        Ok(arguments::read_option(vm, self.options, name)?.is_some_and(Value::to_boolean))
    }

    /// A string instead of the options is the encoding.
    fn get_encoding_name(&self, vm: &mut Vm) -> Completion<Option<Value>> {
        let name = match self.options {
            name if name.is_string() => Some(name),
            options if options.is_object() || options.is_nullish() => {
                arguments::read_option(vm, options, "encoding")?
            }
            other => {
                let expected = "one of type string or object";
                return Err(arguments::throw_wrong_type(vm, other, "options", expected));
            }
        };
        Ok(name.filter(|name| name.to_boolean()))
    }

    /// `None` asks for a Buffer.
    fn get_path_encoding(&self, vm: &mut Vm) -> Completion<Option<Encoding>> {
        match self.get_encoding_name(vm)? {
            Some(name) if name.as_string().is_some_and(|name| name == *"buffer") => Ok(None),
            name => Encoding::from_name(vm, name.into()).map(Some),
        }
    }

    /// Node ignores the `signal` of a synchronous call.
    fn read_signal(&mut self, vm: &mut Vm) -> Completion<()> {
        if !self.is_synchronous {
            self.signal = Signal::from_options(vm, self.options)?;
        }
        Ok(())
    }
}

fn encode_result(vm: &mut Vm, bytes: Vec<u8>, encoding: Option<Encoding>) -> Completion<Value> {
    match encoding {
        Some(encoding) => encoding.decode(vm, &bytes),
        None => buffer::new_buffer(vm, bytes),
    }
}

fn list_entries(files: &dyn Files, directory: &Path) -> io::Result<Vec<(String, EntryKind)>> {
    let mut entries = files.list(directory)?;
    entries.sort();
    let classify = |(name, is_directory): (String, bool)| {
        let kind = get_kind(files, &directory.join(&name), is_directory);
        (name, kind)
    };
    Ok(entries.into_iter().map(classify).collect())
}

fn get_kind(files: &dyn Files, path: &Path, is_directory: bool) -> EntryKind {
    match is_directory {
        true => EntryKind::Directory,
        false if files.read_link(path).is_ok_and(|target| target.is_some()) => EntryKind::Link,
        false => EntryKind::File,
    }
}

/// `missing_kinds` are the errors that `throwIfNoEntry: false` turns into `undefined`.
fn get_stats(
    vm: &mut Vm,
    request: &Request,
    syscall: &str,
    last_link: LastLink,
    missing_kinds: &[io::ErrorKind],
) -> Completion<Value> {
    let uses_bigint = request.get_flag(vm, "bigint")?;
    let allows_missing =
        arguments::read_option(vm, request.options, "throwIfNoEntry")? == Some(Value::FALSE);
    let result = with_readable_path(vm, &request.path, last_link, |files, path| {
        files.get_link_info(path).map(|info| (get_kind(files, path, info.is_folder), info))
    })?;
    let (kind, FileInfo { size, modified_ms, .. }) = match result {
        Ok(stats) => stats,
        Err(error) if allows_missing && missing_kinds.contains(&error.kind()) => {
            return Ok(Value::UNDEFINED);
        }
        Err(error) => return Err(throw_system_error(vm, &error, syscall, &request.path)),
    };
    let modified_ms = if uses_bigint { modified_ms.trunc() } else { modified_ms };
    let [size, time] = [size as f64, modified_ms].map(|number| match uses_bigint {
        true => vm.new_bigint(number as i64).into(),
        false => Value::from(number),
    });
    let date = Date::create(vm, modified_ms.round()).into();
    Ok(create_entry(vm, kind, &[("size", size), ("mtimeMs", time), ("mtime", date)]))
}

fn create_entry(vm: &Vm, kind: EntryKind, fields: &[(&str, Value)]) -> Value {
    let entry = vm.new_instance(vm.intrinsic(&ENTRY_PROTOTYPE), Entry { kind }).object();
    fields.iter().for_each(|&(key, value)| entry.put_direct(vm, key, value, Attributes::DEFAULT));
    entry.into()
}

fn has_kind(call: Call<'_>, kind: EntryKind) -> Completion<Value> {
    Ok(call.this().downcast::<Entry>().is_some_and(|entry| entry.kind == kind).into())
}

/// Runs `work` on the canonical path. Throws only if the program may not read it.
fn with_readable_path<T>(
    vm: &Vm,
    path: &str,
    last_link: LastLink,
    work: impl FnOnce(&dyn Files, &Path) -> io::Result<T>,
) -> Completion<io::Result<T>> {
    if path.is_empty() {
        return Ok(Err(io::ErrorKind::NotFound.into()));
    }
    let agent = Agent::from_vm(vm);
    let (files, canonical_path) = (agent.modules)
        .check_read_permission(Path::new(path), last_link, "read", path)
        .map_err(|message| errors::throw(vm, ErrorKind::Error, "ERR_ACCESS_DENIED", message))?;
    Ok(canonical_path.and_then(|path| work(files, &path)))
}

/// As [`with_readable_path`], and throws the file system's error as that of `syscall`.
fn call_system<T>(
    vm: &Vm,
    path: &str,
    syscall: &str,
    work: impl FnOnce(&dyn Files, &Path) -> io::Result<T>,
) -> Completion<T> {
    with_readable_path(vm, path, LastLink::Follow, work)?
        .map_err(|error| throw_system_error(vm, &error, syscall, path))
}

/// <https://nodejs.org/api/errors.html#class-systemerror>
fn throw_system_error(vm: &Vm, error: &io::Error, syscall: &str, path: &str) -> Throw {
    let (errno, code, meaning) = match error.kind() {
        io::ErrorKind::NotFound => (-2, "ENOENT", "no such file or directory"),
        io::ErrorKind::PermissionDenied => (-13, "EACCES", "permission denied"),
        io::ErrorKind::NotADirectory => (-20, "ENOTDIR", "not a directory"),
        io::ErrorKind::IsADirectory => (-21, "EISDIR", "illegal operation on a directory"),
        io::ErrorKind::ReadOnlyFilesystem => (-30, "EROFS", "read-only file system"),
        io::ErrorKind::TooManyLinks => (-40, "ELOOP", "too many symbolic links encountered"),
        _ => (-5, "EIO", "i/o error"),
    };
    // Opening a directory succeeds, and reading it is what fails.
    let (syscall, path) = if code == "EISDIR" { ("read", None) } else { (syscall, Some(path)) };
    let quoted = path.map(|path| format!(" '{path}'")).unwrap_or_default();
    let error =
        vm.new_error(ErrorKind::Error, &format_args!("{code}: {meaning}, {syscall}{quoted}"));
    error.put_direct(vm, "errno", errno, Attributes::DEFAULT);
    for (key, text) in
        [("code", code), ("syscall", syscall)].into_iter().chain(path.map(|path| ("path", path)))
    {
        error.put_direct(vm, key, vm.new_string(text), Attributes::DEFAULT);
    }
    vm.throw(error)
}
