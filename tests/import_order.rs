//! Checks the layering that `docs/architecture.md` describes, by reading the source files.

use std::fs;
use std::path::Path;

/// Each module may import only those in earlier rows.
const TOP_LEVEL_LAYERS: &[&[&str]] = &[
    &["platform"],
    &["syntax"],
    &["source"],
    &["trace"],
    &["engine"],
    &["event_loop"],
    &["host"],
    &["runtime"],
    &["explore"],
    &["explain"],
    &["quiz"],
    &["cli"],
];
const HOST_LAYERS: &[&[&str]] = &[
    &["agent"],
    &["console"],
    &["report"],
    &["web"],
    &["browser", "node"],
    &["profiles"],
    &["scenario", "test262"],
];

struct SourceFile {
    /// Such as `["host", "web", "abort"]`.
    module_path: Vec<String>,
    /// Without comment lines.
    code: String,
}

fn read_source_files() -> Vec<SourceFile> {
    let mut files = Vec::new();
    read_directory(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut files);
    files
}

fn read_directory(directory: &Path, parent: &[String], files: &mut Vec<SourceFile>) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let mut module_path = parent.to_vec();
        module_path.extend((!["mod", "lib", "main"].contains(&stem)).then(|| stem.to_owned()));
        if path.is_dir() {
            read_directory(&path, &module_path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            files.push(SourceFile { module_path, code: lines.collect::<Vec<_>>().join("\n") });
        }
    }
}

/// The absolute form of each path that starts with `crate::` or `super::`.
fn list_imports(file: &SourceFile) -> Vec<Vec<String>> {
    let mut imports = Vec::new();
    // `super` has another meaning in an inline module.
    let code = file.code.split("\nmod tests {").next().unwrap();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..start].ends_with("::") {
            parse_use_tree(&mut &code[start..], file.module_path.clone(), &mut imports);
        }
    }
    imports
}

fn parse_use_tree(rest: &mut &str, mut path: Vec<String>, imports: &mut Vec<Vec<String>>) {
    loop {
        *rest = rest.trim_start();
        if let Some(group) = rest.strip_prefix('{') {
            *rest = group;
            loop {
                parse_use_tree(rest, path.clone(), imports);
                let (item_end, tail) = rest.split_at(rest.find([',', '}']).unwrap() + 1);
                *rest = tail;
                if item_end.ends_with('}') {
                    return;
                }
            }
        }
        let length = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (segment, tail) = rest.split_at(length);
        match segment {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" | "" => {}
            _ => path.push(segment.into()),
        }
        *rest = tail.strip_prefix("::").unwrap_or(tail);
        if !tail.starts_with("::") {
            return imports.push(path);
        }
    }
}

/// The imports among the children of `parent` that `layers` does not allow.
fn find_violations(files: &[SourceFile], parent: &[&str], layers: &[&[&str]]) -> Vec<String> {
    let get_child = |path: &[String]| {
        path.get(parent.len()).filter(|_| path[..parent.len()] == *parent).cloned()
    };
    let find_layer = |name: &str| layers.iter().position(|layer| layer.contains(&name));
    let mut violations = Vec::new();
    for file in files {
        let Some(importer) = get_child(&file.module_path) else { continue };
        let layer = find_layer(&importer).unwrap_or_else(|| panic!("`{importer}` has no layer"));
        // A re-export of `lib.rs` can come from any layer, so only the last may use one.
        let is_allowed = |name: &str| {
            name == importer || find_layer(name).map_or(importer == "cli", |other| other < layer)
        };
        for import in list_imports(file) {
            if get_child(&import).is_some_and(|name| !is_allowed(&name)) {
                violations.push(format!(
                    "{} -> {}",
                    file.module_path.join("::"),
                    import.join("::")
                ));
            }
        }
    }
    violations
}

/// Whether `line` compares with a `HostKind` variant, or has one as a pattern.
fn is_host_branch(line: &str) -> bool {
    line.contains("HostKind::*")
        || line.match_indices("HostKind::").any(|(start, prefix)| {
            let (before, after) = (&line[..start], &line[start + prefix.len()..]);
            let rest = after.trim_start_matches(char::is_alphanumeric).trim_start();
            let is_compared = ["==", "!="].iter().any(|operator| {
                before.trim_end_matches("Some(").trim_end().ends_with(operator)
                    || rest.starts_with(operator)
            });
            let is_pattern = before.contains("matches!")
                || rest.contains("=>")
                || before.contains("let ") && !before.contains('=');
            after.starts_with(char::is_uppercase) && (is_compared || is_pattern)
        })
}

#[test]
fn top_level_modules_import_only_earlier_layers() {
    assert_eq!(find_violations(&read_source_files(), &[], TOP_LEVEL_LAYERS), [""; 0]);
}

#[test]
fn host_modules_import_only_earlier_layers() {
    assert_eq!(find_violations(&read_source_files(), &["host"], HOST_LAYERS), [""; 0]);
}

#[test]
fn only_profiles_branch_on_host_kind() {
    let mut branches = Vec::new();
    for SourceFile { module_path, code } in read_source_files() {
        let module = module_path.join("::");
        if !module.starts_with("host::profiles") {
            let lines = code.lines().filter(|line| is_host_branch(line));
            branches.extend(lines.map(|line| format!("{module}: {}", line.trim())));
        }
    }
    assert_eq!(branches, [""; 0]);
}

#[test]
fn checks_detect_violations() {
    let files = [SourceFile {
        module_path: ["host", "node", "port"].map(String::from).into(),
        code: "use crate::{host::{web, browser::page}, runtime};\nuse super::super::profiles;"
            .into(),
    }];
    assert_eq!(find_violations(&files, &[], TOP_LEVEL_LAYERS), ["host::node::port -> runtime"]);
    assert_eq!(
        find_violations(&files, &["host"], HOST_LAYERS),
        ["host::node::port -> host::browser::page", "host::node::port -> host::profiles"]
    );
    assert!(is_host_branch("if host == HostKind::Node {"));
    assert!(is_host_branch("Some(HostKind::Node) => 1,"));
    assert!(is_host_branch("if let HostKind::Node = host {"));
    assert!(!is_host_branch("let hosts = [HostKind::Browser, HostKind::Node];"));
}
