//! Describes an execution's tasks and accesses by their places in the source, while its session
//! still exists.

use foldhash::HashSet;

use super::causality::CausalGraph;
use super::execution::{AwaitSummary, Baseline, Execution, Job};
use super::independence::Independence;
use super::reorderings::find_reorderings;
use super::runner::Runner;
use super::{Callback, CodeLocation, Conflict, Delay, SharedAccess, SharedState, Upset};
use crate::event_loop::{Ran, TaskKey};
use crate::runtime::{Options, Session};
use crate::source::Source;
use crate::trace::{
    AccessKind, AwaitLog, Dependency, LocationName, Place, Redactor, Site, TaskKind,
};

const MAX_REORDERINGS: usize = 8;
const MAX_CONFLICTS: usize = 4;
const MAX_PENDING_SITES: usize = 100;
const CODE_WIDTH: usize = 60;

pub struct Reporter<'a> {
    pub session: &'a mut Session,
    pub source: &'a Source,
    pub redactor: Redactor,
}

impl Reporter<'_> {
    pub fn summarize_awaits(&mut self, log: &AwaitLog) -> AwaitSummary {
        let pending = log.list_pending();
        let distinct = pending.chunk_by(PartialEq::eq).map(|same| same[0]).take(MAX_PENDING_SITES);
        let locations = distinct.filter_map(|it| Some((it, self.locate(it.site)?))).collect();
        AwaitSummary { pending, locations, finished_counts: log.take_finished_counts() }
    }

    pub fn describe_races(&mut self, execution: &mut Execution, baseline: &Baseline) {
        let graph = CausalGraph::new_if_recorded(execution);
        let mut describe = |task: &Ran| self.describe_task(task, execution, graph.as_ref());
        let pair_count = execution.log.departure_keys.len().min(MAX_REORDERINGS);
        let all_tasks = [&baseline.tasks, &execution.log.tasks].map(Vec::as_slice);
        // To overtake a task that conflicts with nothing is no part of the race.
        let independence =
            graph.as_ref().map(|_| Independence::new(execution)).filter(Independence::can_reduce);
        let dependent_tasks = independence.map(|independence| {
            let is_dependent = |task: &&Ran| !independence.is_known_independent(task.id);
            all_tasks.map(|tasks| tasks.iter().filter(is_dependent).cloned().collect::<Vec<_>>())
        });
        let [usual, own] = match &dependent_tasks {
            Some([usual, own]) if find_reorderings(usual, own).next().is_some() => {
                [usual, own].map(Vec::as_slice)
            }
            _ => all_tasks,
        };
        let pairs = find_reorderings(usual, own).take(pair_count);
        let to_upset = |[winner, loser]: [Option<&Ran>; 2]| Upset {
            winner: winner.map(&mut describe),
            loser: loser.map(&mut describe),
        };
        execution.order.upsets = pairs.map(to_upset).collect();
        if let Some(graph) = graph {
            execution.order.conflicts = self.describe_conflicts(execution, &graph, baseline);
        }
    }

    /// Those whose accesses are not in the order of the usual run, the program's own state first.
    fn describe_conflicts(
        &mut self,
        execution: &Execution,
        graph: &CausalGraph,
        baseline: &Baseline,
    ) -> Vec<Conflict> {
        let get_usual_position =
            |transition: u32| baseline.positions.get(&graph.transitions[transition as usize].key);
        let is_reordered = |it: &&Dependency| match [it.earlier, it.later]
            .map(|access| get_usual_position(access.transition))
        {
            [Some(earlier), Some(later)] => earlier > later,
            _ => true,
        };
        let mut reordered: Vec<_> = graph.list_conflicts(execution).filter(is_reordered).collect();
        let get_rank = |it: &&Dependency| match it.name {
            LocationName::Variable(_) | LocationName::Property(_) => 0,
            LocationName::Internal(_) => 1,
            LocationName::Output => 2,
        };
        let best_rank = reordered.iter().map(get_rank).min();
        let mut seen = HashSet::default();
        reordered.retain(|it| {
            Some(get_rank(it)) == best_rank && seen.insert((it.earlier.site, it.later.site))
        });
        reordered
            .into_iter()
            .filter_map(|it| self.describe_conflict(it))
            .take(MAX_CONFLICTS)
            .collect()
    }

    fn describe_conflict(
        &mut self,
        Dependency { name, earlier, later }: &Dependency,
    ) -> Option<Conflict> {
        let state = match name {
            LocationName::Variable(name) => SharedState::Variable(self.redactor.redact(name)),
            LocationName::Property(name) => SharedState::Property(self.redactor.redact(name)),
            LocationName::Output => SharedState::Output,
            LocationName::Internal(description) => SharedState::Internal(description),
        };
        let [first, second] = [earlier, later].map(|access| {
            let is_write = access.kind == AccessKind::Write;
            self.locate(access.site).map(|location| SharedAccess { is_write, location })
        });
        Some(Conflict { state, first: first?, second: second? })
    }

    /// A timer or a library's task is named by the program's code that waits for it, if any does:
    /// the `await sleep(10)`, and not the `setTimeout` inside `sleep`.
    fn describe_task(
        &mut self,
        task: &Ran,
        execution: &Execution,
        graph: Option<&CausalGraph>,
    ) -> Callback {
        let mut place = self.find_place(task.cause.site);
        if task.cause.kind == TaskKind::Timeout || place.as_ref().is_some_and(is_in_library) {
            let index =
                graph.and_then(|graph| graph.transitions.iter().position(|it| it.key == task.id));
            let sites =
                index.into_iter().flat_map(|index| &execution.accesses.reaction_sites[index]);
            let mut places = sites.filter_map(|&site| self.find_place(site));
            place = places.find(|place| !is_in_library(place)).or(place);
        }
        let location = place.map(|place| self.to_location(&place));
        Callback {
            kind: task.cause.kind,
            delay: task.delay,
            url: task.url.as_deref().map(|url| self.redactor.redact(url)),
            place: location.as_ref().map(|location| location.place.clone()),
            code: location.map(|location| location.code).unwrap_or_default(),
        }
    }

    fn locate(&mut self, site: Site) -> Option<CodeLocation> {
        self.find_place(site).map(|place| self.to_location(&place))
    }

    fn find_place(&mut self, site: Site) -> Option<Place> {
        let mut place = self.session.locate_all([site].into_iter()).into_values().next();
        self.redactor.redact_generated_sources(&self.source.name, &mut place);
        place
    }

    fn to_location(&self, place: &Place) -> CodeLocation {
        CodeLocation {
            place: place.name_beside(&self.source.name),
            code: place.line_excerpt(CODE_WIDTH),
        }
    }
}

/// Runs `job` again, to say where its task `key` pauses.
pub fn describe_pause(runner: &Runner<'_>, job: Job, key: TaskKey) -> Delay {
    let options = Options { is_interrupted: None, ..(runner.create_options)() };
    let redactor = Redactor::new(&options.environment);
    let (execution, session, _) = job.with_accesses().run(runner.source, options, &runner.baseline);
    let paused = execution.log.tasks.iter().find(|task| task.id == key);
    let (Some(mut session), Some(paused)) = (session, paused) else {
        return Delay::PausesInSeveralTasks;
    };
    let mut reporter = Reporter { session: &mut session, source: runner.source, redactor };
    let graph = CausalGraph::new(&execution);
    let get_number = |task: &Ran| graph.find_child_number(&execution, key, task.id);
    // If the task scheduled both sides of the race, it is a pause between the two calls that matters.
    let first_race = find_reorderings(&runner.baseline.tasks, &execution.log.tasks).next();
    let between = first_race.and_then(|[winner, loser]| {
        let (winner, loser) = (winner?, loser?);
        (get_number(winner)? < get_number(loser)?).then_some(())?;
        let calls = [reporter.locate(winner.cause.site)?, reporter.locate(loser.cause.site)?];
        (calls[0].place != calls[1].place).then_some(calls)
    });
    Delay::Pause { task: reporter.describe_task(paused, &execution, Some(&graph)), between }
}

fn is_in_library(place: &Place) -> bool {
    place.source_name.split(['/', '\\']).any(|directory| directory == "node_modules")
}
