//! Which paths a program may read.
//!
//! The permissions are computed from a run's options, and nothing that a script does changes them.
//! A path is resolved one component at a time, and is denied at the first component outside the
//! permissions, before the file system is asked about it. So no result depends on what exists there.

use std::io;
use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;

use super::Files;

/// Linux's limit for the resolution of one path.
const MAX_SYMBOLIC_LINKS: usize = 40;

/// The directories that a program may read without being granted them by name.
///
/// Neither `/` nor anything in the home directory is granted by a directory that contains it. A
/// script directly in `/` or the home directory may read the files beside it that are not hidden.
#[derive(Clone, Debug, Default)]
pub struct DefaultAccess {
    /// The directory that contains the entry file.
    pub script_directory: Option<PathBuf>,
    /// The process's working directory.
    pub working_directory: Option<PathBuf>,
    /// The user's home directory.
    pub home_directory: Option<PathBuf>,
}

/// The paths that one run may read. It is plain data, so a resolver can share it between threads.
#[derive(Debug, Default)]
pub struct ReadPermissions {
    /// Canonical, as are the other two.
    trees: Vec<Tree>,
    /// Only the files directly in it are readable, and only if they are not hidden.
    flat_directory: Option<PathBuf>,
    /// The directories and links on the way to a granted directory. A path may pass through them.
    ancestors: HashSet<PathBuf>,
}

#[derive(Debug)]
struct Tree {
    root: PathBuf,
    excluded: Option<PathBuf>,
}

#[derive(Debug)]
pub enum ReadError {
    Denied,
    /// The path is within the permissions, and the file system reported this.
    Io(io::Error),
}

/// Whether a symbolic link in a path's last component is resolved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLink {
    Follow,
    Keep,
}

impl ReadPermissions {
    pub(crate) fn new(files: &dyn Files, granted: &[PathBuf], defaults: &DefaultAccess) -> Self {
        let mut permissions = Self::default();
        let canonicalize = |path: &PathBuf| files.canonicalize(path).ok();
        for directory in granted {
            if let Some(root) = canonicalize(directory) {
                permissions.add_tree(files, directory, Tree { root, excluded: None });
            }
        }
        let home = defaults.home_directory.as_ref().and_then(canonicalize);
        for (directory, is_script_directory) in
            [(&defaults.script_directory, true), (&defaults.working_directory, false)]
        {
            let Some(directory) = directory else { continue };
            let Some(root) = canonicalize(directory) else { continue };
            if root.parent().is_some() && Some(&root) != home.as_ref() {
                let excluded = home.clone().filter(|home| home.starts_with(&root));
                permissions.add_tree(files, directory, Tree { root, excluded });
            } else if is_script_directory {
                permissions.add_ancestors(files, directory, &root);
                permissions.flat_directory = Some(root);
            }
        }
        permissions
    }

    /// The canonical form of the absolute `path`, if the program may read it.
    pub(crate) fn check(
        &self,
        files: &dyn Files,
        path: &Path,
        last_link: LastLink,
    ) -> Result<PathBuf, ReadError> {
        let resolved = self.traverse(files, path, last_link)?;
        self.is_readable(files, &resolved).then_some(resolved).ok_or(ReadError::Denied)
    }

    /// As [`Self::check`], but also accepts an ancestor of a granted directory.
    pub(crate) fn traverse(
        &self,
        files: &dyn Files,
        path: &Path,
        last_link: LastLink,
    ) -> Result<PathBuf, ReadError> {
        let mut is_allowed =
            |step: &Path| self.ancestors.contains(step) || self.is_readable(files, step);
        let resolved = resolve_components(files, path, last_link, &mut is_allowed)?;
        if last_link == LastLink::Keep && files.read_link(&resolved).is_ok_and(|it| it.is_some()) {
            return Ok(resolved);
        }
        // The file system has the last word, as for `file/..`, or a link that `read_link` omits.
        let canonical = files.canonicalize(path).map_err(ReadError::Io)?;
        is_allowed(&canonical).then_some(canonical).ok_or(ReadError::Denied)
    }

    /// Whether `path` is a `package.json` whose scope includes a granted directory.
    pub(crate) fn is_enclosing_manifest(&self, path: &Path) -> bool {
        path.ends_with("package.json")
            && path.parent().is_some_and(|it| self.ancestors.contains(it))
    }

    fn is_readable(&self, files: &dyn Files, path: &Path) -> bool {
        let contains = |Tree { root, excluded }: &Tree| {
            path.starts_with(root) && excluded.as_ref().is_none_or(|it| !path.starts_with(it))
        };
        self.trees.iter().any(contains)
            || self.flat_directory.as_deref().is_some_and(|it| path.parent() == Some(it))
                && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
                && files.info(path).is_ok_and(|info| !info.is_folder)
    }

    /// Also grants each `node_modules` directory that Node searches from the tree's root.
    fn add_tree(&mut self, files: &dyn Files, written_path: &Path, tree: Tree) {
        self.add_ancestors(files, written_path, &tree.root);
        let package_directories = tree.root.ancestors().skip(1).map(|it| it.join("node_modules"));
        self.trees.extend(package_directories.map(|root| Tree { root, excluded: None }));
        self.trees.push(tree);
    }

    fn add_ancestors(&mut self, files: &dyn Files, written_path: &Path, root: &Path) {
        self.ancestors.extend(root.ancestors().map(Path::to_owned));
        let path = files.canonicalize(Path::new(".")).unwrap_or_default().join(written_path);
        _ = resolve_components(files, &path, LastLink::Follow, &mut |step| {
            self.ancestors.insert(step.to_owned());
            true
        });
    }
}

/// Resolves `..` and symbolic links, and asks `is_allowed` before it examines each component.
fn resolve_components(
    files: &dyn Files,
    path: &Path,
    last_link: LastLink,
    is_allowed: &mut dyn FnMut(&Path) -> bool,
) -> Result<PathBuf, ReadError> {
    let (mut resolved, mut remaining) = (PathBuf::new(), path.to_owned());
    'links: for _ in 0..=MAX_SYMBOLIC_LINKS {
        let mut components = remaining.components();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = resolved.pop(),
                Component::Prefix(_) | Component::RootDir => resolved.push(component),
                Component::Normal(name) => {
                    resolved.push(name);
                    if !is_allowed(&resolved) {
                        return Err(ReadError::Denied);
                    }
                    let rest = components.as_path();
                    let is_kept = last_link == LastLink::Keep && rest.as_os_str().is_empty();
                    let target = files.read_link(&resolved).map_err(ReadError::Io)?;
                    if let Some(target) = target.filter(|_| !is_kept) {
                        resolved.pop();
                        remaining = target.join(rest);
                        continue 'links;
                    }
                }
            }
        }
        return Ok(resolved);
    }
    Err(ReadError::Io(io::ErrorKind::TooManyLinks.into()))
}
