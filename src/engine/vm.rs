//! All the state of one realm, and the poll that limits and collection hang from.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::frame::{Frame, FrameStack};
use super::heap::Heap;
use super::interpreter::Driver;
use super::object::LookupCache;
use super::observer::Observer;
use super::promise::JobQueue;
use super::realm::{Names, Realm};
use super::sources::Sources;
use super::string::{Interner, MAX_STRING_LENGTH};
use super::work::WorkMeter;
use super::{Completion, Halt, Host, StackFrame, Throw, Trace, Tracer, Value};
use crate::engine::recording;
use crate::engine::{StateHash, StateHasher};
use crate::trace::{AccessLog, AwaitLog, Instruments, Site};

/// Natives that call back into JavaScript may nest until they have used this much Rust stack.
const NESTING_STACK_BYTES: usize = 8 << 20;
/// Stack space beyond that for work whose depth is limited another way, such as evaluating one tree.
const STACK_HEADROOM_BYTES: usize = 8 << 20;
const STEPS_BETWEEN_POLLS: u16 = 10_000;

#[derive(Clone, Copy)]
pub struct Limits {
    /// A step is a call, a loop iteration, a job, or a fixed amount of work in a built-in.
    pub max_steps: Option<u64>,
    /// In bytes.
    pub max_heap: usize,
    /// Collects at every step, and overwrites what it frees.
    pub stress_collector: bool,
}

/// Owns a VM, and lends it only on a stack that the collector can scan.
pub struct Engine(Box<Vm>);

pub struct Vm {
    pub(super) stack: FrameStack,
    pub(super) frame: Cell<Option<Frame>>,
    /// Kept up to date only before code that may throw, call a native or queue a job.
    pub(super) site: Cell<Site>,
    /// Changes when the layout of a prototype that some cache relies on does.
    pub(super) epoch: Cell<u64>,
    pub(super) jobs: JobQueue,
    pub(super) job_context: Cell<Option<Value>>,
    /// It has any of the next three.
    pub(super) is_instrumented: bool,
    pub(super) observer: Option<Box<Observer>>,
    pub(super) access_log: Option<Rc<AccessLog>>,
    pub(super) await_log: Option<Rc<AwaitLog>>,
    /// In a recording run, the transition in which each reaction began to wait, by its address.
    pub(super) waiting_reactions: RefCell<foldhash::HashMap<usize, crate::trace::TransitionIndex>>,
    pub names: Names,
    pub(super) realm: Realm,
    pub(super) lookups: LookupCache,
    pub(super) interner: Interner,
    pub(super) exception: Cell<Value>,
    pub(super) throw_site: Cell<Site>,
    pub(super) halt: RefCell<Option<(Halt, Vec<StackFrame>)>>,
    pub(super) sources: Sources,
    pub(super) driver: Driver,
    pub(super) host: Rc<dyn Host>,
    /// Joining strings allocates nothing at first, so the heap limit bounds their length too.
    pub(super) max_string_length: usize,
    pub(super) max_steps: u64,
    pub(super) work: WorkMeter,
    rust_stack_base: usize,
    pub(super) heap: Heap,
}

impl Engine {
    /// Entering a VM with less Rust stack than this left switches to a new one.
    pub const STACK_SIZE: usize = NESTING_STACK_BYTES + STACK_HEADROOM_BYTES;
    /// A stack this large serves every entry that its thread makes.
    pub const THREAD_STACK_SIZE: usize = Self::STACK_SIZE + (1 << 20);

    pub fn new(host: Rc<dyn Host>, limits: Limits, instruments: &Instruments) -> Self {
        let mut vm = Box::new(Vm {
            stack: FrameStack::new(),
            frame: Cell::new(None),
            site: Cell::default(),
            epoch: Cell::new(1),
            jobs: JobQueue::default(),
            job_context: Cell::new(None),
            is_instrumented: instruments.trace_writer.is_some()
                || instruments.access_log.is_some()
                || instruments.await_log.is_some(),
            access_log: instruments.access_log.clone(),
            await_log: instruments.await_log.clone(),
            waiting_reactions: RefCell::default(),
            observer: instruments.trace_writer.clone().map(Observer::new).map(Box::new),
            names: Names::PLACEHOLDERS,
            realm: Realm::default(),
            lookups: LookupCache::default(),
            interner: Interner::default(),
            exception: Cell::default(),
            throw_site: Cell::default(),
            halt: RefCell::default(),
            sources: Sources::default(),
            driver: Driver::new(),
            host,
            max_string_length: limits.max_heap.min(MAX_STRING_LENGTH),
            max_steps: limits.max_steps.unwrap_or(u64::MAX),
            work: WorkMeter::new(limits.max_heap),
            rust_stack_base: 0,
            heap: Heap::new(limits.max_heap, limits.stress_collector),
        });
        vm.names = Names::new(&vm);
        // A missing element then reads the prototype chain, which records it.
        vm.realm.prototypes_have_elements.set(vm.is_recording());
        Self(vm)
    }

    /// No handle may be kept outside `work`, except where the VM or its host traces it.
    pub fn enter<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        #[inline(never)]
        fn with_stack_base<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> R {
            recording::with_recording(vm, work)
        }

        crate::platform::stack::grow(Self::STACK_SIZE, Self::STACK_SIZE, || {
            let base = 0usize;
            self.0.rust_stack_base = std::ptr::from_ref(std::hint::black_box(&base)).addr();
            let result = with_stack_base(&mut self.0, work);
            std::hint::black_box(&base);
            result
        })
    }
}

impl Vm {
    /// The host that the engine was made with, if it is an `H`.
    pub fn get_host<H: Host>(&self) -> Option<Rc<H>> {
        (self.host.clone() as Rc<dyn Any>).downcast().ok()
    }

    /// Counts one step. This is where the collector runs and where a run can be stopped.
    #[inline(always)]
    pub fn count_step(&mut self) -> Completion<()> {
        if self.heap.budget.step() { self.poll() } else { Ok(()) }
    }

    pub fn get_step_count(&self) -> u64 {
        self.heap.budget.get_step_count()
    }

    /// Allows this many steps from now on.
    pub fn limit_steps(&mut self, steps: Option<u64>) {
        self.max_steps =
            steps.map_or(u64::MAX, |steps| self.get_charged_steps().saturating_add(steps));
        self.heap.budget.exhaust();
    }

    /// The position of the running JavaScript, which in a native is that of its call.
    #[inline(always)]
    pub fn site(&self) -> Site {
        self.site.get()
    }

    /// Throws a `RangeError` if Rust code has recursed too deeply.
    #[inline(always)]
    pub fn check_stack(&self) -> Completion<()> {
        let here = 0u8;
        if self.rust_stack_base.wrapping_sub(std::ptr::from_ref(&here).addr()) > NESTING_STACK_BYTES
        {
            return Err(self.throw_stack_overflow());
        }
        Ok(())
    }

    /// Counts memory allocated outside the heap towards the next collection. The cell that owns it
    /// must also report it to [`Tracer::count_external`].
    #[inline]
    pub fn record_external_bytes(&self, bytes: usize) {
        self.record_work(bytes / 4);
        self.heap.grow(bytes);
    }

    /// Halts unless the heap limit leaves space for `bytes` more. Precedes an allocation whose size
    /// a script chooses freely.
    pub fn reserve(&mut self, bytes: usize) -> Completion<()> {
        if self.try_reserve(bytes) { Ok(()) } else { Err(self.halt(Halt::HeapLimit)) }
    }

    /// Whether the heap limit leaves space for `bytes` more, after a collection if one is needed.
    pub fn try_reserve(&mut self, bytes: usize) -> bool {
        if self.heap.is_stressed() || !self.heap.has_capacity_for(bytes) {
            self.collect_garbage();
        }
        self.heap.has_capacity_for(bytes)
    }

    pub fn collect_garbage(&mut self) {
        self.lookups.invalidate();
        // A trace's sites are located when the run is over.
        if self.observer.is_none() {
            self.sources.remove_unused();
        }
        let frames = self.stack.get_used_range();
        recording::without_recording(|| {
            self.heap.collect(self, self.rust_stack_base, frames, self.access_log.as_deref())
        });
    }

    #[cold]
    pub(super) fn throw_stack_overflow(&self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    #[inline]
    pub(super) fn collect_if_due(&mut self) -> Completion<()> {
        if !self.heap.needs_collection() {
            return Ok(());
        }
        self.collect_garbage();
        if !self.heap.has_capacity_for(0) {
            return Err(self.halt(Halt::HeapLimit));
        }
        // The steps since the last poll may have been slow without counting work.
        if self.heap.is_stressed() { Ok(()) } else { self.check_work() }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn poll(&mut self) -> Completion<()> {
        self.heap.budget.exhaust();
        self.count_work(0)?;
        let steps = self.get_charged_steps();
        if steps > self.max_steps {
            return Err(self.halt(Halt::StepLimit));
        }
        if self.host.should_stop(self) {
            return Err(self.halt(Halt::Host));
        }
        self.collect_if_due()?;
        if !self.heap.is_stressed() {
            self.heap.budget.grant((self.max_steps - steps).min(STEPS_BETWEEN_POLLS.into()) as u16);
        }
        Ok(())
    }
}

// SAFETY: the frame stack is scanned, `lookups` is cleared before a collection, the observer holds
// addresses that it never dereferences, and every other field with a handle is visited.
#[allow(unsafe_code)]
unsafe impl Trace for Vm {
    fn trace(&self, tracer: &mut Tracer) {
        self.jobs.trace(tracer);
        self.job_context.trace(tracer);
        self.names.trace(tracer);
        self.realm.trace(tracer);
        self.interner.trace(tracer);
        self.exception.trace(tracer);
        self.sources.trace(tracer);
        (*self.host).trace(tracer);
        if let Some((_, stack)) = &*self.halt.borrow() {
            stack.trace(tracer);
        }
    }
}

impl StateHash for Vm {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.jobs.hash_state(hasher);
        self.job_context.hash_state(hasher);
        self.realm.hash_state(hasher);
        self.sources.hash_state(hasher);
        // A function that can never resume is unreachable, but still counts as a hang.
        std::hash::Hash::hash(&self.await_log.as_ref().map(|log| log.list_pending()), hasher);
        (*self.host).hash_state(hasher);
    }
}
