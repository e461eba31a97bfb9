//! Finds the programs, and joins each with what it includes into one file that any engine can run.
//!
//! A line `// include: PATH` stands for a file under `benches/`, and `// include: npm:PATH` for one
//! in a package of `benches/package.json`. With ` as NAME`, the file is a CommonJS module whose
//! exports get that name.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Failure;

const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");
const WORKSPACE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/compare");

/// Programs that share a table.
pub struct Group {
    pub name: String,
    pub files: Vec<PathBuf>,
}

/// Each word is a file, or part of a name such as `octane/splay`. No words means every program.
pub fn select(words: &[String]) -> Result<Vec<Group>, Failure> {
    let (files, filters): (Vec<_>, Vec<_>) =
        words.iter().partition(|word| Path::new(word).is_file());
    let programs = Path::new(BENCHES).join("programs");
    let is_selected = |file: &PathBuf| {
        let name = file.strip_prefix(&programs).unwrap_or(file).to_string_lossy();
        words.is_empty() || filters.iter().any(|filter| name.contains(filter.as_str()))
    };
    let mut groups =
        vec![Group { name: "files".into(), files: files.into_iter().map(Into::into).collect() }];
    for directory in sorted_entries(&programs)? {
        let files = sorted_entries(&directory)?.into_iter().filter(is_selected).collect();
        groups.push(Group { name: stem(&directory), files });
    }
    groups.retain(|group| !group.files.is_empty());
    if groups.is_empty() { Err("no program has such a name".into()) } else { Ok(groups) }
}

/// The file to run, which is `file` itself if that includes nothing.
pub fn assemble(group: &Group, file: &Path) -> Result<PathBuf, Failure> {
    let text = fs::read_to_string(file)?;
    let whole = expand(&text)?;
    if whole == text {
        return Ok(file.into());
    }
    let assembled = Path::new(WORKSPACE).join(format!("{}-{}.js", group.name, stem(file)));
    fs::create_dir_all(WORKSPACE)?;
    fs::write(&assembled, whole)?;
    Ok(assembled)
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn expand(text: &str) -> Result<String, Failure> {
    text.split_inclusive('\n')
        .map(|line| match line.trim_end().strip_prefix("// include: ") {
            None => Ok(line.to_owned()),
            Some(include) => Ok(match include.split_once(" as ") {
                None => read(include)? + "\n",
                Some((path, name)) => format!(
                    "const {name} = ((exports, module, require, process) => {{\n{}\n\
                     return module.exports;\n}})(...((exports) => [exports, {{ exports }}])({{}}));\n",
                    read(path)?
                ),
            }),
        })
        .collect()
}

fn read(path: &str) -> Result<String, Failure> {
    match path.strip_prefix("npm:") {
        Some(path) => Ok(fs::read_to_string(installed_packages()?.join(path))?),
        None => expand(&fs::read_to_string(Path::new(BENCHES).join(path))?),
    }
}

fn installed_packages() -> Result<PathBuf, Failure> {
    let workspace = Path::new(WORKSPACE);
    let (manifest, installed) =
        (fs::read(Path::new(BENCHES).join("package.json"))?, workspace.join("installed.json"));
    if fs::read(&installed).ok().as_ref() != Some(&manifest) {
        fs::create_dir_all(workspace)?;
        fs::write(workspace.join("package.json"), &manifest)?;
        let status = Command::new("npm")
            .args(["install", "--ignore-scripts", "--no-audit", "--no-fund"])
            .current_dir(workspace)
            .stdout(std::io::stderr())
            .status()
            .map_err(|error| format!("cannot run npm: {error}"))?;
        if !status.success() {
            return Err("npm could not install the packages".into());
        }
        fs::write(installed, manifest)?;
    }
    Ok(workspace.join("node_modules"))
}

fn sorted_entries(directory: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut paths: Vec<_> =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<_, Failure>>()?;
    paths.sort();
    Ok(paths)
}
