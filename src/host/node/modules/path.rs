//! `path`, for POSIX paths: <https://nodejs.org/api/path.html>

use crate::engine::{Attributes, Call, Completion, Intrinsic, Member, Value, Vm};
use crate::host::node::{arguments, process};

pub static PATH: Intrinsic = Intrinsic::object(&[
    Member::method("resolve", 0, |vm, call| on_paths(vm, call.args(), resolve)).enumerable(),
    Member::method("normalize", 1, |vm, call| {
        on_paths(vm, &[call.arg(0)], |_, paths| normalize(&paths[0]))
    })
    .enumerable(),
    Member::method("isAbsolute", 1, |vm, call| {
        Ok(arguments::require_string(vm, call.arg(0), "path")?.starts_with('/').into())
    })
    .enumerable(),
    Member::method("join", 0, |vm, call| on_paths(vm, call.args(), join)).enumerable(),
    Member::method("relative", 2, |vm, call| on_paths(vm, &[call.arg(0), call.arg(1)], relative))
        .enumerable(),
    Member::method("dirname", 1, |vm, call| {
        on_paths(vm, &[call.arg(0)], |_, paths| dirname(&paths[0]))
    })
    .enumerable(),
    Member::method("basename", 2, basename).enumerable(),
    Member::method("extname", 1, |vm, call| {
        on_paths(vm, &[call.arg(0)], |_, paths| split(&paths[0])[2].into())
    })
    .enumerable(),
    Member::method("format", 1, format).enumerable(),
    Member::method("parse", 1, parse).enumerable(),
    Member::text("sep", "/").enumerable(),
    Member::text("delimiter", ":").enumerable(),
    Member::intrinsic("posix", &PATH).enumerable(),
]);

fn on_paths(
    vm: &Vm,
    values: &[Value],
    operation: fn(&Vm, &[String]) -> String,
) -> Completion<Value> {
    // Normalizing keeps several copies of the text, and a slice for each segment.
    let length: usize =
        values.iter().filter_map(|value| value.as_string()).map(|path| path.len()).sum();
    vm.check_working_memory(8 * length).and_then(|()| vm.count_work(8 * length))?;
    let paths = values
        .iter()
        .map(|&value| arguments::require_string(vm, value, "path"))
        .collect::<Completion<Vec<_>>>()?;
    Ok(vm.new_string(&operation(vm, &paths)).into())
}

pub fn resolve(vm: &Vm, paths: &[String]) -> String {
    let full = match paths.iter().rposition(|path| path.starts_with('/')) {
        Some(start) => paths[start..].join("/"),
        None => format!("{}/{}", process::get_working_directory(vm), paths.join("/")),
    };
    format!("/{}", split_segments(&full).join("/"))
}

/// With `.` and `..` worked out. A `..` that leads out of a relative path stays.
fn split_segments(path: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|&last| last != "..") => _ = segments.pop(),
            ".." if path.starts_with('/') => {}
            _ => segments.push(segment),
        }
    }
    segments
}

pub fn normalize(path: &str) -> String {
    let (body, trailing) =
        (split_segments(path).join("/"), if path.ends_with('/') { "/" } else { "" });
    match (path.starts_with('/'), body.is_empty()) {
        (true, true) => "/".into(),
        (true, false) => format!("/{body}{trailing}"),
        (false, true) => format!(".{trailing}"),
        (false, false) => body + trailing,
    }
}

fn join(_: &Vm, paths: &[String]) -> String {
    normalize(&paths.iter().filter(|path| !path.is_empty()).cloned().collect::<Vec<_>>().join("/"))
}

fn relative(vm: &Vm, paths: &[String]) -> String {
    let (from, to) = (resolve(vm, &paths[..1]), resolve(vm, &paths[1..]));
    let (from, to) = (split_segments(&from), split_segments(&to));
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    [vec![".."; from.len() - shared], to[shared..].to_vec()].concat().join("/")
}

/// The directory, which may be empty, the name, and the extension.
fn split(path: &str) -> [&str; 3] {
    let (directory, base) =
        path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", path.trim_end_matches('/')));
    let dot = base.rfind('.').filter(|&dot| dot > 0 && base != "..").unwrap_or(base.len());
    [
        if directory.is_empty() && path.starts_with('/') { "/" } else { directory },
        &base[..dot],
        &base[dot..],
    ]
}

fn dirname(path: &str) -> String {
    Some(split(path)[0]).filter(|directory| !directory.is_empty()).unwrap_or(".").into()
}

fn basename(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let base = split(&arguments::require_string(vm, call.arg(0), "path")?)[1..].concat();
    let suffix = call
        .arg(1)
        .filter_undefined()
        .map(|suffix| arguments::require_string(vm, suffix, "suffix"))
        .transpose()?;
    Ok(vm
        .new_string(
            suffix
                .and_then(|suffix| base.strip_suffix(&suffix))
                .filter(|rest| !rest.is_empty())
                .unwrap_or(&base),
        )
        .into())
}

fn parse(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let path = arguments::require_string(vm, call.arg(0), "path")?;
    let ([directory, name, extension], parts) = (split(&path), vm.new_object());
    let root = if path.starts_with('/') { "/" } else { "" };
    for (key, text) in [
        ("root", root),
        ("dir", directory),
        ("base", &[name, extension].concat()),
        ("ext", extension),
        ("name", name),
    ] {
        parts.put_direct(vm, key, vm.new_string(text), Attributes::DEFAULT);
    }
    Ok(parts.into())
}

fn format(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut part = |key| {
        Ok(arguments::read_option(vm, call.arg(0), key)?
            .filter(|part| part.to_boolean())
            .map(|part| part.to_display_string(vm)))
    };
    let (root, directory, base, name, extension): (Option<_>, _, _, _, Option<String>) =
        (part("root")?, part("dir")?, part("base")?, part("name")?, part("ext")?);
    let extension = extension
        .map(|extension| format!(".{}", extension.strip_prefix('.').unwrap_or(&extension)));
    let base = base.unwrap_or_else(|| name.unwrap_or_default() + &extension.unwrap_or_default());
    let start = directory
        .filter(|directory| Some(directory) != root.as_ref())
        .map(|directory| directory + "/")
        .or(root);
    Ok(vm.new_string(&(start.unwrap_or_default() + &base)).into())
}
