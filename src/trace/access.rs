//! What each transition of a run reads and writes, reduced to the dependencies among them.
//!
//! A transition is a task with its microtasks. The first is the script, which precedes all the
//! others, so its accesses are not recorded.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use super::Site;

/// Past this many recorded locations, readers and dependencies, the log is incomplete.
const MAX_ENTRIES: usize = 4_000_000;
const MAX_REACTION_SITES: usize = 8;

/// Transitions are numbered from zero, in the order that they start.
pub type TransitionIndex = u32;

/// One independently readable part of the program's state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    /// The address of a heap cell, or zero for state outside the heap.
    pub cell: usize,
    pub field: u64,
}

/// How a location is described to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocationName {
    Variable(String),
    Property(String),
    Output,
    /// A noun phrase, such as "a Map" or "the state of a promise".
    Internal(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub transition: TransitionIndex,
    pub kind: AccessKind,
    pub site: Site,
}

/// Two accesses to one location by different transitions, of which at least one is a write.
#[derive(Clone)]
pub struct Dependency {
    pub name: LocationName,
    pub earlier: Access,
    pub later: Access,
}

/// The rest of a task after the last decrement of a commutative counter. It is a transition of its
/// own, which follows every transition that decremented the counter.
pub struct Join {
    pub transition: TransitionIndex,
    pub parents: Vec<TransitionIndex>,
}

#[derive(Default)]
pub struct AccessSummary {
    pub dependencies: Vec<Dependency>,
    pub joins: Vec<Join>,
    /// For each transition, where its first few promise reactions ran the program's code.
    pub reaction_sites: Vec<Vec<Site>>,
    /// Some accesses are missing, so any two transitions may depend on each other.
    pub is_incomplete: bool,
}

#[derive(Default)]
pub struct AccessLog {
    transition_count: Cell<TransitionIndex>,
    /// A hash of the values that have decided control flow, in order.
    decision_hash: Cell<u64>,
    state: RefCell<LogState>,
}

#[derive(Default)]
struct LogState {
    histories: HashMap<Location, History>,
    /// The index of each dependency of the running transition, by its earlier side and location.
    reported: HashMap<(TransitionIndex, Location), usize>,
    entry_count: usize,
    summary: AccessSummary,
}

#[derive(Default)]
struct History {
    last_write: Option<Access>,
    /// Since the last write, one for each transition.
    reads: Vec<Access>,
}

impl Location {
    pub const OUTPUT: Self = Self { cell: 0, field: 0 };

    /// For state that a host keeps outside the heap. `category` is not zero.
    pub const fn for_host(category: u32, id: u32) -> Self {
        Self { cell: 0, field: (category as u64) << 32 | id as u64 }
    }
}

impl AccessLog {
    pub fn begin_transition(&self) -> TransitionIndex {
        let state = &mut *self.state.borrow_mut();
        state.reported.clear();
        state.summary.reaction_sites.push(Vec::new());
        self.transition_count.replace(self.transition_count.get() + 1)
    }

    pub fn get_current_transition(&self) -> TransitionIndex {
        self.transition_count.get().saturating_sub(1)
    }

    /// `get_name` is called only for a new dependency, and must not record an access.
    #[inline]
    pub fn record(
        &self,
        location: Location,
        kind: AccessKind,
        site: Site,
        get_name: impl Fn() -> LocationName,
    ) {
        let transition = self.get_current_transition();
        if transition > 0 {
            self.state.borrow_mut().record(location, Access { transition, kind, site }, &get_name);
        }
    }

    /// A decrement that commutes with the others of its counter, because nothing else follows it in
    /// its task but what reaching zero causes. Any other decrement is an ordinary write.
    pub fn record_commutative_decrement(&self, counter: Location, site: Site, reaches_zero: bool) {
        let get_name = || LocationName::Internal("the count of a promise combinator");
        self.record(counter, AccessKind::Read, site, get_name);
        if reaches_zero && self.get_current_transition() > 0 {
            let transition = self.begin_transition();
            let LogState { histories, summary, .. } = &mut *self.state.borrow_mut();
            let reads = histories.get(&counter).into_iter().flat_map(|history| &history.reads);
            let parents = reads.map(|read| read.transition).collect();
            summary.joins.push(Join { transition, parents });
        }
    }

    /// A promise reaction resumes an `await`, or calls a handler, at `site`.
    pub fn record_reaction(&self, site: Site) {
        let sites = &mut self.state.borrow_mut().summary.reaction_sites;
        if let Some(sites) = sites.last_mut().filter(|sites| sites.len() < MAX_REACTION_SITES) {
            sites.push(site);
        }
    }

    /// `value_hash` identifies a primitive that control flow may depend on, equally in every run.
    #[inline]
    pub fn record_decision(&self, value_hash: u64) {
        self.decision_hash.update(|hash| mix_hashes(hash, value_hash));
    }

    pub fn get_decision_hash(&self) -> u64 {
        self.decision_hash.get()
    }

    /// To be called by the collector, since a dead cell's address will be reused.
    pub fn remove_dead_cells(&self, is_alive: impl Fn(usize) -> bool) {
        let LogState { histories, reported, .. } = &mut *self.state.borrow_mut();
        histories.retain(|location, _| location.cell == 0 || is_alive(location.cell));
        reported.clear();
    }

    /// The program has observed state whose accesses are not recorded.
    pub fn mark_incomplete(&self) {
        self.state.borrow_mut().summary.is_incomplete = true;
    }

    pub fn take_summary(&self) -> AccessSummary {
        std::mem::take(&mut self.state.borrow_mut().summary)
    }
}

impl LogState {
    fn record(&mut self, location: Location, access: Access, get_name: &dyn Fn() -> LocationName) {
        if self.entry_count + self.histories.len() > MAX_ENTRIES {
            self.summary.is_incomplete = true;
            return;
        }
        let history = self.histories.entry(location).or_default();
        let is_own = |other: &Access| other.transition == access.transition;
        let is_write = access.kind == AccessKind::Write;
        if history.last_write.as_ref().is_some_and(is_own)
            || !is_write && history.reads.last().is_some_and(is_own)
        {
            return;
        }
        let reads = history.reads.iter().filter(|_| is_write);
        for &earlier in history.last_write.iter().chain(reads).filter(|other| !is_own(other)) {
            let dependencies = &mut self.summary.dependencies;
            let index =
                *self.reported.entry((earlier.transition, location)).or_insert(dependencies.len());
            match dependencies.get_mut(index) {
                // An assignment first reads its variable, to check that it is initialised.
                Some(known) if known.later.site == access.site => known.later = access,
                Some(_) => {}
                None => {
                    self.entry_count += 1;
                    dependencies.push(Dependency { name: get_name(), earlier, later: access });
                }
            }
        }
        if is_write {
            self.entry_count -= history.reads.len();
            history.reads.clear();
            history.last_write = Some(access);
        } else {
            self.entry_count += 1;
            history.reads.push(access);
        }
    }
}

/// Combines two hashes. The result depends on their order.
#[inline]
pub fn mix_hashes(first: u64, second: u64) -> u64 {
    use std::hash::BuildHasher;
    foldhash::quality::FixedState::default().hash_one((first, second))
}

/// SplitMix64's finaliser: a fixed bijection in which every bit affects every other.
#[inline]
pub fn scramble_bits(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
