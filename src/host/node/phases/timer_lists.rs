//! The timer phase. Timers wait in one list for each duration, the lists run in order of expiry,
//! and time is in whole milliseconds that stand still while the phase lasts.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;

use super::ticks::{self, Callback};
use super::uncaught;
use crate::engine::HeapSlot;
use crate::engine::UnrecordedCell;
use crate::engine::UnrecordedSlot;
use crate::engine::recording;
use crate::engine::{Completion, Gc, GcCell, Instance, Object, Value, Vm, trace_fields};
use crate::event_loop::{Deadline, Steps, Task};
use crate::host::agent::Agent;
use crate::host::node::modules::timers::TIMEOUT_PROTOTYPE;
use crate::trace::{Cause, TaskId, TaskKind};

pub type Timeout = Instance<Timer>;

pub struct Timer {
    /// `None` once it has been cleared.
    callback: HeapSlot<Option<Callback>>,
    duration_ms: u32,
    repeats: bool,
    is_referenced: HeapSlot<bool>,
    deadline: UnrecordedSlot<Deadline>,
    /// While it is waiting, its list and its neighbours there.
    list: HeapSlot<Option<Gc<TimerList>>>,
    previous: UnrecordedSlot<Option<Timeout>>,
    next: UnrecordedSlot<Option<Timeout>>,
    /// Given only to a timer that is converted to a number.
    id: HeapSlot<Option<u32>>,
    task_id: UnrecordedSlot<TaskId>,
}

#[derive(Default)]
struct TimerList {
    first: UnrecordedSlot<Option<Timeout>>,
    last: UnrecordedSlot<Option<Timeout>>,
    /// When to look at it next, which is not brought up to date if its first timer goes.
    expiry: UnrecordedSlot<Deadline>,
    rank: UnrecordedSlot<Rank>,
}

/// A list's expiry in milliseconds, then the count of the expiries that were set before it.
type Rank = (u64, u64);

#[derive(Default)]
struct Lists {
    by_duration: UnrecordedCell<HashMap<u32, Gc<TimerList>>>,
    by_rank: UnrecordedCell<BTreeMap<Rank, Gc<TimerList>>>,
    expiries_set: UnrecordedSlot<u64>,
    referenced: UnrecordedSlot<usize>,
    by_id: GcCell<HashMap<u32, Timeout>>,
    last_id: HeapSlot<u32>,
    /// The timer whose callback is running.
    running: UnrecordedSlot<Option<Timeout>>,
}

trace_fields! {
    Timer { callback, duration_ms, repeats, is_referenced, deadline, list, previous, next, id, task_id }
    as "a timer"
}
trace_fields!(TimerList { first, last, expiry, rank });

trace_fields!(Lists { by_duration, by_rank, expiries_set, referenced, by_id, last_id, running });

pub fn start(vm: &Vm, callback: Callback, duration_ms: u32, repeats: bool) -> Timeout {
    let timer = Timer {
        callback: HeapSlot::new(Some(callback)),
        duration_ms,
        repeats,
        is_referenced: HeapSlot::new(true),
        deadline: HeapSlot::default(),
        list: HeapSlot::new(None),
        previous: HeapSlot::new(None),
        next: HeapSlot::new(None),
        id: HeapSlot::new(None),
        task_id: HeapSlot::default(),
    };
    let timer = vm.new_instance(vm.intrinsic(&TIMEOUT_PROTOTYPE), timer);
    // No other task can have seen a new timer.
    recording::without_recording(|| refresh(vm, timer));
    timer
}

/// A timer of Node's own, which does not keep the process alive.
pub fn start_unreferenced(vm: &Vm, function: Object, delay_ms: u64) {
    let duration_ms = i32::try_from(delay_ms).map_or(1, |delay| delay.max(1)) as u32;
    set_referenced(vm, start(vm, Callback::new(vm, function, &[]), duration_ms, false), false);
}

/// Starts its wait again, even if it has fired, unless it has been cleared.
pub fn refresh(vm: &Vm, timer: Timeout) {
    vm.get_state::<Lists>().insert(
        vm,
        timer,
        Agent::from_vm(vm).event_loop.clock.after_whole_ms(timer.duration_ms),
        false,
    );
}

pub fn clear(vm: &Vm, timer: Timeout) {
    let lists = vm.get_state::<Lists>();
    Agent::from_vm(vm).event_loop.record_cancellation(timer.task_id.get());
    timer.callback.set(None);
    lists.unlink(vm, timer);
    lists.remove_id(vm, timer);
}

pub fn set_referenced(vm: &Vm, timer: Timeout, is_referenced: bool) {
    super::record_reference(is_referenced);
    if timer.is_referenced.replace(is_referenced) != is_referenced && timer.list.get().is_some() {
        vm.get_state::<Lists>()
            .referenced
            .update(|count| if is_referenced { count + 1 } else { count - 1 });
    }
}

/// A number that `clearTimeout` takes in the timer's place.
pub fn get_id(vm: &Vm, timer: Timeout) -> u32 {
    let lists = vm.get_state::<Lists>();
    let id = timer.id.get().unwrap_or_else(|| {
        lists.last_id.replace(lists.last_id.get().wrapping_add(1)).wrapping_add(2)
    });
    timer.id.set(Some(id));
    if timer.callback.get().is_some() {
        lists.by_id.borrow_mut(vm).insert(id, timer);
    }
    id
}

pub fn with_id(vm: &Vm, id: u32) -> Option<Timeout> {
    vm.get_state::<Lists>().by_id.borrow(vm).get(&id).copied()
}

pub fn has_referenced(vm: &Vm) -> bool {
    vm.get_state::<Lists>().referenced.get() > 0
}

/// The referenced timers. As in Node, one counts until its callback returns.
pub fn count_active(vm: &Vm) -> usize {
    let lists = vm.get_state::<Lists>();
    let is_running_active = lists.running.get().is_some_and(|timer| {
        timer.is_referenced() && timer.callback.get().is_some() && timer.list.get().is_none()
    });
    lists.referenced.get() + usize::from(is_running_active)
}

pub fn next_due(vm: &Vm) -> Option<(Deadline, Cause<TaskKind>)> {
    let list = vm.get_state::<Lists>().find_earliest(vm)?;
    Some((list.expiry.get(), list.first.get()?.cause()))
}

pub fn list_pending(vm: &Vm) -> Vec<(Cause<TaskKind>, Deadline)> {
    let lists = vm.get_state::<Lists>().by_rank.borrow(vm).clone().into_values();
    let timers =
        lists.flat_map(|list| std::iter::successors(list.first.get(), |timer| timer.next.get()));
    timers.map(|timer| (timer.cause(), timer.deadline.get())).collect()
}

/// `processTimers`. Ticks are drained between timers, except straight after a throw.
pub fn run_due(vm: &mut Vm, agent: &Agent) -> Completion<()> {
    let (lists, clock) = (vm.get_state::<Lists>(), &agent.event_loop.clock);
    let now = clock.whole_ms();
    agent.event_loop.begin_phase();
    let (mut needs_drain, mut current) = (false, None);
    while !agent.is_paused() {
        let usual = lists.next_to_fire(vm, current, now);
        let usual = usual.map(|timer| timer.to_task().with_id(timer.task_id.get()));
        let Some(task) = agent.event_loop.select_timer(vm, usual) else { break };
        let timer = get_timer(task.data);
        current = timer.list.get_unrecorded();
        // Its real time may be a fraction of a millisecond behind.
        clock.wait_until(timer.deadline.get(), &|| true);
        needs_drain = super::run_task(vm, agent, task)?.is_none();
    }
    if needs_drain {
        uncaught::catch_uncaught(vm, ticks::drain)?;
    }
    Ok(())
}

fn get_timer(data: Value) -> Timeout {
    data.downcast().expect("a timer's task holds the timer")
}

impl Timeout {
    fn to_task(self) -> Task {
        const fn create_steps(kind: TaskKind) -> Steps {
            Steps {
                kind,
                run: |vm, data| vm.get_state::<Lists>().fire(vm, get_timer(data)),
                is_cancelled: |data| get_timer(data).list.get().is_none(),
            }
        }
        static STEPS: [Steps; 2] =
            [create_steps(TaskKind::Timeout), create_steps(TaskKind::Interval)];
        Task {
            steps: &STEPS[usize::from(self.repeats)],
            data: self.into(),
            site: self.cause().site,
        }
    }
}

impl Timer {
    pub fn is_referenced(&self) -> bool {
        self.is_referenced.get()
    }

    pub fn duration_ms(&self) -> u32 {
        self.duration_ms
    }

    fn cause(&self) -> Cause<TaskKind> {
        let kind = if self.repeats { TaskKind::Interval } else { TaskKind::Timeout };
        Cause {
            kind,
            site: self.callback.get_unrecorded().map(|callback| callback.site).unwrap_or_default(),
        }
    }
}

impl Lists {
    /// The head of the lists under `TimerOrder::ListPerDelay`, given the `current` one.
    fn next_to_fire(&self, vm: &Vm, current: Option<Gc<TimerList>>, now: u64) -> Option<Timeout> {
        let earliest_due = || self.find_earliest(vm).filter(|list| list.rank.get().0 <= now);
        let mut list = current.or_else(earliest_due)?;
        loop {
            match list.first.get() {
                Some(first) if first.deadline.get().whole_ms() <= now => return Some(first),
                Some(first) => self.set_expiry(vm, list, first.deadline.get()),
                None => {}
            }
            list = earliest_due()?;
        }
    }

    /// An interval counts from the start of its callback, and rejoins its list after it.
    fn fire(&self, vm: &mut Vm, timer: Timeout) -> Completion<()> {
        let again = timer
            .repeats
            .then(|| Agent::from_vm(vm).event_loop.clock.after_whole_ms(timer.duration_ms));
        self.unlink(vm, timer);
        self.running.set(Some(timer));
        let result = timer.callback.get().map_or(Ok(()), |callback| callback.run(vm, timer.into()));
        self.running.set(None);
        match again {
            Some(deadline) => self.insert(vm, timer, deadline, true),
            None if timer.list.get().is_none() => self.remove_id(vm, timer),
            None => {}
        }
        result
    }

    fn insert(&self, vm: &Vm, timer: Timeout, deadline: Deadline, is_repeat: bool) {
        if timer.callback.get().is_none() {
            return;
        }
        let event_loop = &Agent::from_vm(vm).event_loop;
        if timer.list.get().is_some() {
            event_loop.unregister_timer(timer.task_id.get());
            self.unlink(vm, timer);
        }
        let list = *self
            .by_duration
            .borrow_mut(vm)
            .entry(timer.duration_ms)
            .or_insert_with(|| vm.new_cell(TimerList::default()));
        timer.deadline.set(deadline);
        let delay = Duration::from_millis(timer.duration_ms.into());
        timer.task_id.set(event_loop.register_timer(timer.to_task(), deadline, delay, is_repeat));
        timer.list.set(Some(list));
        timer.previous.set(list.last.replace(Some(timer)));
        match timer.previous.get() {
            Some(previous) => previous.next.set(Some(timer)),
            None => {
                list.first.set(Some(timer));
                self.set_expiry(vm, list, deadline);
            }
        }
        self.referenced.update(|count| count + usize::from(timer.is_referenced()));
    }

    fn unlink(&self, vm: &Vm, timer: Timeout) {
        let Some(list) = timer.list.take() else { return };
        let (previous, next) = (timer.previous.take(), timer.next.take());
        previous.as_ref().map_or(&list.first, |previous| &previous.next).set(next);
        next.as_ref().map_or(&list.last, |next| &next.previous).set(previous);
        self.referenced.update(|count| count - usize::from(timer.is_referenced()));
        if list.first.get().is_none() {
            self.by_rank.borrow_mut(vm).remove(&list.rank.get());
            self.by_duration.borrow_mut(vm).remove(&timer.duration_ms);
        }
    }

    fn set_expiry(&self, vm: &Vm, list: Gc<TimerList>, expiry: Deadline) {
        self.expiries_set.update(|count| count + 1);
        let rank = (expiry.whole_ms(), self.expiries_set.get());
        let mut by_rank = self.by_rank.borrow_mut(vm);
        by_rank.remove(&list.rank.replace(rank));
        by_rank.insert(rank, list);
        list.expiry.set(expiry);
    }

    fn find_earliest(&self, vm: &Vm) -> Option<Gc<TimerList>> {
        self.by_rank.borrow(vm).values().next().copied()
    }

    fn remove_id(&self, vm: &Vm, timer: Timeout) {
        if let Some(id) = timer.id.get() {
            self.by_id.borrow_mut(vm).remove(&id);
        }
    }
}
