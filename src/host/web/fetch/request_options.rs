//! The members of `RequestInit` that concern a real network, which the stub mostly cannot observe.

use url::Url;

use crate::engine::{Completion, Value, Vm};
use crate::host::web::ORIGIN;
use crate::host::web::idl::{Args, Dictionary};

const REDIRECT_STATUSES: [u16; 5] = [301, 302, 303, 307, 308];

#[derive(Clone, Copy, Hash)]
pub(super) struct RequestOptions {
    pub cache: &'static str,
    pub credentials: &'static str,
    pub keepalive: bool,
    pub mode: &'static str,
    pub redirect: &'static str,
}

impl RequestOptions {
    pub const DEFAULT: Self = RequestOptions {
        cache: "default",
        credentials: "same-origin",
        keepalive: false,
        mode: "cors",
        redirect: "follow",
    };

    /// These options, with those that `init` sets.
    pub fn merge(self, vm: &mut Vm, args: Args<'_>, init: Dictionary) -> Completion<Self> {
        init.reject_members(vm, "a request", &["integrity"])?;
        let keepalive = init.flag(vm, "keepalive")?.unwrap_or(self.keepalive);
        let mut read = |key, type_name, inherited, allowed: &[&'static str]| {
            let value: Option<Value> = init.get(vm, key)?;
            value.map_or(Ok(inherited), |value| args.enumeration(vm, value, type_name, allowed))
        };
        let caches = ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"];
        let credentials = ["omit", "same-origin", "include"];
        Ok(RequestOptions {
            cache: read("cache", "RequestCache", self.cache, &caches)?,
            credentials: read("credentials", "RequestCredentials", self.credentials, &credentials)?,
            keepalive,
            mode: read("mode", "RequestMode", self.mode, &["same-origin", "no-cors", "cors"])?,
            redirect: read(
                "redirect",
                "RequestRedirect",
                self.redirect,
                &["follow", "error", "manual"],
            )?,
        })
    }

    /// Ends the run if an option would change the response to `url`, which has `status`.
    pub fn check_supported(self, vm: &Vm, url: &Url, status: Option<u16>) -> Completion<()> {
        let is_cross_origin = url.has_host() && url.origin().ascii_serialization() != ORIGIN;
        let is_redirect = status.is_some_and(|status| REDIRECT_STATUSES.contains(&status));
        let (name, value) = match self {
            Self { cache: "only-if-cached", .. } => ("cache", self.cache),
            Self { mode, .. } if is_cross_origin && mode != "cors" => ("mode", mode),
            Self { redirect, .. } if is_redirect && redirect != "follow" => ("redirect", redirect),
            _ => return Ok(()),
        };
        Err(vm.halt_unsupported(format_args!("the `{name}` option '{value}' of fetch for {url}")))
    }
}
