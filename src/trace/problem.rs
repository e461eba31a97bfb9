//! What went wrong in a run, as data that outlives the VM.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

/// An error that the program did not handle, or the reason why it was stopped.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The category of the problem.
    pub kind: ProblemKind,
    /// For an error object, this starts with its name: `TypeError: x is not a function`.
    pub message: String,
    /// The name of the thrown object's constructor.
    pub constructor: Option<String>,
    /// Where in the source it occurred, if that is known.
    #[doc(alias = "location")]
    pub place: Option<Place>,
    /// A few words about `place`.
    pub label: Option<String>,
    /// The JavaScript stack, innermost first, as in `error.stack`.
    pub stack: Vec<String>,
    /// What the user could do about it.
    pub help: Option<String>,
    /// The structured cause, for the errors that have one.
    pub cause: Option<ErrorCause>,
}

/// Why an error was thrown, or a run stopped. Code that depends on the reason reads this, never the message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[derive(Hash)]
pub enum ErrorCause {
    /// No binding has this name.
    UndefinedGlobal(Box<str>),
    /// This specifier names a package or a built-in module, and the host resolves neither.
    UnresolvedModule(Box<str>),
    /// A property of `null` was read or written.
    NullReceiver,
    /// A host function received `null` for a parameter that requires an object.
    NullArgument,
    /// `JSON.stringify` found a cycle.
    CircularJson,
    /// The thrown value is not an error object.
    NonErrorValue,
    /// The run was stopped because this feature, argument or option is not implemented.
    Unsupported(Box<str>),
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProblemKind {
    /// A `microtick:` line in the source is wrong, so none of it ran.
    Scenario,
    /// The source did not parse, so none of it ran.
    Syntax,
    /// An exception that nothing caught.
    Uncaught,
    /// A rejected promise that had no handler.
    UnhandledRejection,
    /// The run was halted.
    Stopped(StopReason),
}

/// What cut a run short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StopReason {
    /// The clock reached [`Options::until`](crate::Options::until).
    TimeLimit,
    /// The run exceeded [`Options::max_steps`](crate::Options::max_steps).
    StepLimit,
    /// The run exceeded [`Options::max_heap`](crate::Options::max_heap).
    HeapLimit,
    /// The trace is full.
    TraceLimit,
    /// [`Options::is_interrupted`](crate::Options::is_interrupted) returned `true`.
    Interrupt,
    /// The program needs a feature, argument or option that is not implemented.
    Unsupported,
}

/// A stretch of a source text.
#[derive(Clone, Debug)]
#[doc(alias = "Location")]
pub struct Place {
    /// The source's path, or a name such as `[stdin]`.
    pub source_name: String,
    /// The source's whole text.
    pub text: Rc<str>,
    /// In bytes.
    pub range: Range<usize>,
    /// Counts from one.
    pub line: u32,
    /// Counts UTF-16 units from one.
    pub column: u32,
}

impl StopReason {
    /// The start of a message.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::TimeLimit => "Stopped at the time limit",
            Self::StepLimit => "Stopped at the step limit",
            Self::HeapLimit => "Stopped at the heap limit",
            Self::TraceLimit => "Stopped at the trace size limit",
            Self::Interrupt => "Interrupted",
            Self::Unsupported => "Unsupported",
        }
    }
}

impl Place {
    /// `line 4`, or `other.js:4` if it is not in the source with this name.
    pub fn name_beside(&self, main: &str) -> String {
        match self.source_name.rsplit(['/', '\\']).next() {
            Some(file) if self.source_name != main => format!("{file}:{}", self.line),
            _ => format!("line {}", self.line),
        }
    }

    /// [`Self::name_beside`] without the word `line`, for the gutter of a listing.
    pub(crate) fn format_gutter_label(&self, main: &str) -> String {
        if self.source_name == main { self.line.to_string() } else { self.name_beside(main) }
    }

    /// Its line without the indent, or the part from here on if it is further in than `width`.
    pub fn line_excerpt(&self, width: usize) -> String {
        let (before, after) = self.text.split_at_checked(self.range.start).unwrap_or_default();
        let before = before[before.floor_char_boundary(before.len().saturating_sub(8 * width))..]
            .rsplit(['\n', '\r'])
            .next()
            .unwrap_or_default()
            .trim_start();
        let after: String = after
            .chars()
            .take_while(|&character| !matches!(character, '\n' | '\r'))
            .take(2 * width)
            .collect();
        if before.len() < width * 2 / 3 {
            return format!("{before}{}", after.trim_end());
        }
        // The name of a method is of little use without its object.
        let object = before.trim_end_matches(|character: char| {
            character.is_alphanumeric() || "._$".contains(character)
        });
        format!("…{}{}", &before[object.len()..], after.trim_end())
    }
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: String) -> Self {
        Problem {
            kind,
            message,
            constructor: None,
            place: None,
            label: None,
            stack: Vec::new(),
            help: None,
            cause: None,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)?;
        match &self.place {
            Some(place) => write!(out, " ({}:{}:{})", place.source_name, place.line, place.column),
            None => Ok(()),
        }
    }
}
