//! The table of hosts, each of which has a directory here, and the inference of a program's host.
//! No other code asks which host it is running as.

mod chromium;
mod node;

use super::agent::HostProfile;
use crate::engine::Member;
use crate::source::{LoadResult, Source};
use crate::trace::ErrorCause;

/// Whose globals and event loop a program gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HostKind {
    /// A page in Chromium.
    #[default]
    Browser,
    /// A Node process.
    Node,
}

/// In the order of [`HostKind`].
static HOSTS: [(HostKind, &HostProfile); 2] =
    [(HostKind::Browser, &chromium::PROFILE), (HostKind::Node, &node::PROFILE)];

impl HostKind {
    pub(crate) fn list_all() -> impl Iterator<Item = Self> {
        HOSTS.iter().map(|&(kind, _)| kind)
    }

    pub(crate) fn get_profile(self) -> &'static HostProfile {
        HOSTS[self as usize].1
    }

    /// As `--host` spells it.
    pub fn name(self) -> &'static str {
        self.get_profile().names.flag
    }

    /// As a sentence starts with it.
    pub fn title(self) -> &'static str {
        self.get_profile().names.title
    }

    /// The same within a sentence.
    pub(crate) fn noun(self) -> &'static str {
        self.get_profile().names.noun
    }

    /// The host that has this global, if the other does not.
    pub fn owning(global: &str) -> Option<HostKind> {
        // Node has a `navigator` too, though ours does not.
        let is_in_browser =
            global != "navigator" && Member::is_among(chromium::PROFILE.globals, global);
        let is_in_node =
            super::node::is_node_global(global) || Member::is_among(node::PROFILE.globals, global);
        match (is_in_browser, is_in_node) {
            (true, false) => Some(Self::Browser),
            (false, true) => Some(Self::Node),
            _ => None,
        }
    }

    /// The global or module whose absence is `cause`, and its host, if that is not this one.
    pub(crate) fn find_foreign_api(self, cause: &ErrorCause) -> Option<(&str, HostKind)> {
        let (name, owner) = match cause {
            ErrorCause::UndefinedGlobal(name) => (name, Self::owning(name)?),
            ErrorCause::UnresolvedModule(specifier) => (specifier, Self::Node),
            _ => return None,
        };
        (owner != self).then_some((name, owner))
    }

    /// The host that `source` needs, judged by the globals and modules that it uses, and the
    /// parse that decided it. That host runs the same parse unless its format differs.
    pub(crate) fn infer(source: &Source) -> (Self, LoadResult) {
        let is_browser_global = |name: &str| Self::owning(name) == Some(Self::Browser);
        let is_node = |result: &LoadResult| match result {
            Ok(loaded) => super::node::is_node_program(loaded, is_browser_global),
            Err(failure) => failure.error.is_top_level_return(),
        };
        if super::node::is_likely_commonjs(&source.text) {
            let result = source.load(source.kind.to_commonjs_format());
            if is_node(&result) {
                return (Self::Node, result);
            }
        }
        let result = source.load(source.kind.to_script_format());
        (if is_node(&result) { Self::Node } else { Self::Browser }, result)
    }

    fn describe_foreign_api(self, cause: &ErrorCause) -> Option<String> {
        let (owner, run_description) =
            (self.find_foreign_api(cause)?.1, self.get_profile().names.run_description);
        Some(format!(
            "only {} has this, and the program ran {run_description} (see --host)",
            owner.noun()
        ))
    }
}
