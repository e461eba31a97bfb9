//! Why each line prints when it does: the record of a real run, as text, JSON or a page.

mod compare;
mod descriptions;
mod diagnosis;
mod fold;
mod index;
mod json;
mod orders;
mod page;
pub(crate) mod style;
mod text;
mod timeline;
mod verdict;
mod why;

use std::cell::RefCell;
use std::rc::Rc;

pub use compare::{Comparison, compare};
use foldhash::HashMap;
use index::Index;
pub use style::Style;
use verdict::VerdictData;
pub use why::Reason;

use crate::explore::Exploration;

use crate::host::agent::{Output, Stream};
use crate::host::profiles::HostKind;
use crate::runtime::{Options, Outcome, Session};
use crate::source::Source;
use crate::trace::{
    Detail, Event, ExecutionTrace, Instruments, Place, Problem, ProblemKind, Redactor, Site,
    TraceWriter,
};

/// One run of a program, with the cause of everything that it did.
pub struct Explanation {
    /// The host that was requested or inferred.
    pub host: HostKind,
    /// How the run ended.
    pub outcome: Outcome,
    /// The errors that the program did not handle, and why it was stopped if it was.
    pub problems: Vec<Problem>,
    source: Source,
    record: ExecutionTrace,
    index: Index,
    locations: HashMap<Site, Place>,
    redactor: Redactor,
    verdict: Option<VerdictData>,
}

/// Runs a program, and keeps as much `detail` as the explanation will need: calls for the verbose
/// text, and statements for the page.
///
/// ```
/// use microtick::{Detail, Options, Source};
///
/// let code = "setTimeout(() => console.log('timer')); queueMicrotask(() => console.log('microtask'));";
/// let explanation = microtick::explain(&Source::new("order.js", code), Options::default(), Detail::Jobs);
///
/// assert_eq!(explanation.output(), ["microtask", "timer"]);
/// assert_eq!(explanation.reason(0, 1).rule, "Microtasks run before the next task.");
/// ```
pub fn explain(source: &Source, options: Options, detail: Detail) -> Explanation {
    let trace_writer = Rc::new(TraceWriter::new(detail));
    let output =
        Rc::new(TraceOutput { trace_writer: trace_writer.clone(), problems: RefCell::default() });
    let redactor = Redactor::new(&options.environment);
    let (host, outcome, mut record, mut locations) = match Session::for_instrumented_source(
        source,
        options,
        output.clone(),
        &Instruments { trace_writer: Some(trace_writer.clone()), ..Instruments::default() },
    ) {
        Ok(mut session) => {
            let (outcome, record) = (session.run(source), trace_writer.take());
            let locations = session.locate_all(list_sites(&record));
            (session.host(), outcome, record, locations)
        }
        Err(problem) => {
            output.report(*problem);
            (HostKind::default(), Outcome::BadScenario, trace_writer.take(), HashMap::default())
        }
    };
    redactor.redact_record(&mut record);
    redactor.redact_generated_sources(&source.name, locations.values_mut());
    let (problems, index) = (output.problems.take(), Index::from_trace(&record));
    Explanation {
        host,
        outcome,
        problems,
        source: source.clone(),
        record,
        index,
        locations,
        redactor,
        verdict: None,
    }
}

impl Explanation {
    /// The lines of standard output.
    pub fn output(&self) -> Vec<&str> {
        self.index.lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// False if a syntax error or a bad scenario line kept it from starting.
    pub fn has_run(&self) -> bool {
        !self.index.tasks.is_empty()
    }

    /// Adds the verdict of a search of the same program to the JSON and the page.
    pub fn set_verdict(&mut self, exploration: &Exploration) {
        let mut verdict = exploration.create_verdict_data();
        // It can quote output that this run does not have.
        verdict.summary = self.redactor.redact(&verdict.summary);
        self.verdict = Some(verdict);
    }

    fn get_location(&self, site: Site) -> Option<&Place> {
        self.locations.get(&site)
    }
}

struct TraceOutput {
    trace_writer: Rc<TraceWriter>,
    problems: RefCell<Vec<Problem>>,
}

impl Output for TraceOutput {
    fn write(&self, stream: Stream, text: &str) {
        self.trace_writer.print(text, stream == Stream::Error);
    }

    fn report(&self, problem: Problem) {
        if !matches!(problem.kind, ProblemKind::Stopped(_)) {
            self.trace_writer.print(&format!("{}\n", problem.message), true);
        }
        self.problems.borrow_mut().push(problem);
    }
}

fn list_sites(record: &ExecutionTrace) -> impl Iterator<Item = Site> {
    let of_events = record.events.iter().filter_map(Event::site);
    let of_promises = record
        .promises
        .iter()
        .flat_map(|promise| [Some(promise.site), promise.first_waiter.map(|(_, site)| site)]);
    of_events.chain(of_promises.flatten()).chain(record.jobs.iter().map(|job| job.site))
}
