//! The world around a program, and the flags that describe it.

mod route;

use std::time::Duration;

use self::route::parse_route;
use super::agent::{Route, UserInput};
use super::profiles::HostKind;

/// Times count from the start of the run.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    /// `None` infers it from the program.
    pub host: Option<HostKind>,
    /// The page's body.
    pub html: Option<String>,
    /// A selector, and when the user clicks on it.
    pub clicks: Vec<(String, Duration)>,
    /// The times at which the tab is hidden.
    pub hides: Vec<Duration>,
    /// The times at which the tab is shown.
    pub shows: Vec<Duration>,
    /// The stub responses of `fetch` and `XMLHttpRequest`.
    pub routes: Vec<Route>,
    /// In a search, a `setTimeout` with a delay stands for I/O, and may fire at any time.
    pub timers_as_io: bool,
}

impl Scenario {
    /// Each flag's name, the form of its value, and its meaning.
    pub const FLAGS: &[(&str, &str, &str)] = &[
        ("host", "browser|node", "The host; inferred from the program if not given"),
        ("html", "MARKUP", "The page's body"),
        ("click", "SELECTOR TIME", "A user's click, such as '#save 100ms'; repeatable"),
        ("hide", "TIME", "Hide the tab at this time; repeatable"),
        ("show", "TIME", "Show the tab at this time; repeatable"),
        (
            "fetch",
            "[METHOD] URL [DELAY|MIN-MAX] [STATUS|error] [BODY]",
            "A stub route for fetch and XMLHttpRequest; * in URL is a wildcard; repeat a URL for a sequence",
        ),
    ];

    /// The name and meaning of the one flag that has no value. It sets [`Self::timers_as_io`].
    pub(crate) const TIMERS_AS_IO_FLAG: (&str, &str) =
        ("timers-as-io", "In a search, let a setTimeout with a delay take any time, as I/O does");

    /// Applies one of [`Self::FLAGS`].
    pub fn set(&mut self, flag: &str, value: &str) -> Result<(), String> {
        let wrong = |expected: &str| format!("invalid value '{value}' for --{flag}: {expected}");
        match (flag, value) {
            ("host", _) => {
                let host = HostKind::list_all().find(|host| host.name() == value);
                let names: Vec<_> = HostKind::list_all().map(HostKind::name).collect();
                self.host = Some(host.ok_or(wrong(&format!("expected {}", names.join(" or "))))?);
            }
            ("html", _) => self.html.get_or_insert_default().push_str(value),
            ("click", _) => {
                let parts = value.trim().rsplit_once(char::is_whitespace);
                let (selector, time) = parts.ok_or_else(|| {
                    wrong("expected a selector and a time, such as '#save 100ms'")
                })?;
                self.clicks.push((selector.trim().into(), parse_time(time).map_err(wrong)?));
            }
            ("hide", _) => self.hides.push(parse_time(value).map_err(wrong)?),
            ("show", _) => self.shows.push(parse_time(value).map_err(wrong)?),
            ("fetch", _) => self.routes.push(parse_route(value).map_err(|cause| wrong(&cause))?),
            _ => {
                return Err(format!(
                    "a file may set --host, --html, --click, --hide, --show, --fetch and --timers-as-io, but not --{flag}"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn list_inputs(&self) -> Vec<(UserInput, Duration)> {
        let clicks =
            self.clicks.iter().map(|(selector, time)| (UserInput::Click(selector.clone()), *time));
        let hides = self.hides.iter().map(|&time| (UserInput::HideTab, time));
        let shows = self.shows.iter().map(|&time| (UserInput::ShowTab, time));
        clicks.chain(hides).chain(shows).collect()
    }

    /// Takes from `fallback` each flag that this does not have.
    pub(crate) fn or(self, fallback: Scenario) -> Scenario {
        fn choose_nonempty<T>(own: Vec<T>, other: Vec<T>) -> Vec<T> {
            if own.is_empty() { other } else { own }
        }
        Scenario {
            host: self.host.or(fallback.host),
            html: self.html.or(fallback.html),
            clicks: choose_nonempty(self.clicks, fallback.clicks),
            hides: choose_nonempty(self.hides, fallback.hides),
            shows: choose_nonempty(self.shows, fallback.shows),
            routes: choose_nonempty(self.routes, fallback.routes),
            timers_as_io: self.timers_as_io || fallback.timers_as_io,
        }
    }
}

pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    const UNITS: &[(&str, f64)] =
        &[("", 1e6), ("ms", 1e6), ("s", 1e9), ("m", 60e9), ("min", 60e9), ("h", 3600e9)];
    let nanoseconds =
        parse_quantity(text, UNITS).ok_or("expected a time such as 500ms, 2s or 1m")?;
    Ok(Duration::from_nanos(nanoseconds))
}

/// A decimal number, scaled by the unit after it.
pub fn parse_quantity(text: &str, units: &[(&str, f64)]) -> Option<u64> {
    let unit =
        text.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let number: f64 = text[..text.len() - unit.len()].parse().ok()?;
    let (_, scale) = units.iter().find(|(name, _)| *name == unit)?;
    Some((number * scale).round() as u64)
}
