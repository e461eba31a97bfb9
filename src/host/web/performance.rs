//! `performance`, with marks and measures, and the observers of those and of long tasks.
//!
//! <https://w3c.github.io/performance-timeline/>, <https://w3c.github.io/longtasks/>

use std::time::Duration;

use foldhash::HashMap;

use crate::engine::HeapSlot;
use crate::engine::{
    Completion, GcCell, Instance, Intrinsic, List, Member, Object, Value, Vm, trace_fields,
};
use crate::event_loop::{Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::events::freeze;
use crate::host::web::idl::{Args, Interface, Record, interface, record_interface, sequence};
use crate::host::web::{EVENT_TARGET, invoke_callback, new_target};
use crate::trace::TaskKind;

pub const GLOBALS: &[Member] = &[
    Member::intrinsic("performance", &PERFORMANCE).enumerable(),
    INTERFACE.global(),
    ENTRY.global(),
    MARK.global(),
    MEASURE.global(),
    OBSERVER.global(),
    ENTRY_LIST.global(),
];

pub const LONG_TASK: Duration = Duration::from_millis(50);
const ENTRY_TYPES: [&str; 3] = ["longtask", "mark", "measure"];
/// Chromium or Node reports these. Both ignore a type that they do not know.
const UNSUPPORTED_ENTRY_TYPES: &str = "element event first-input gc largest-contentful-paint \
    layout-shift long-animation-frame navigation paint resource visibility-state";
/// How many long tasks are kept for an observer that comes later.
const BUFFERED_LONG_TASKS: usize = 200;

pub static PERFORMANCE: Intrinsic =
    Intrinsic::custom(|vm, _| new_target(vm, INTERFACE.prototype(vm), Performance).object(), &[]);

static INTERFACE: Interface = interface!(INTERFACE, "Performance" extends EVENT_TARGET, for Instance<Performance> {
    members {
        fn now(0) = |vm, _, _| Agent::from_vm(vm).event_loop.read_clock();
        get timeOrigin = |vm, _| Agent::from_vm(vm).event_loop.clock.origin();
        fn mark(1) = |vm, _, args| mark(vm, args);
        fn measure(1) = |vm, _, args| measure(vm, args);
        fn clearMarks(0) = |vm, _, args| clear(vm, args, "mark");
        fn clearMeasures(0) = |vm, _, args| clear(vm, args, "measure");
        fn getEntries(0) = |vm, _, _| select(vm, &vm.get_state::<Timeline>().entries.borrow(vm), None, None);
        fn getEntriesByType(1) = |vm, _, args| filter_by_type(vm, args, &vm.get_state::<Timeline>().entries);
        fn getEntriesByName(1) = |vm, _, args| filter_by_name(vm, args, &vm.get_state::<Timeline>().entries);
    }
});

static ENTRY: Interface =
    record_interface!(ENTRY, "PerformanceEntry" { name, entryType, startTime, duration });
static MARK: Interface = record_interface!(MARK, "PerformanceMark" extends ENTRY { detail });
static MEASURE: Interface =
    record_interface!(MEASURE, "PerformanceMeasure" extends ENTRY { detail });

static OBSERVER: Interface = interface!(OBSERVER, "PerformanceObserver", for Instance<Observer> {
    new(1) = |vm, prototype, args| {
        let callback = args.callback(vm, 0)?;
        Ok(vm.new_instance(prototype, Observer { callback, types: GcCell::default(), waiting: GcCell::default() }))
    };
    statics {
        get supportedEntryTypes = |vm, _| freeze(vm, vm.array_from_values(&ENTRY_TYPES.map(|name| vm.new_string(name).into())));
    }
    members {
        fn observe(0) = observe;
        fn disconnect(0) = |vm, observer, _| {
            vm.get_state::<Timeline>().observers.borrow_mut(vm).retain(|&other| other != observer);
            observer.types.take(vm);
            observer.waiting.take(vm);
        };
        fn takeRecords(0) = |vm, observer, _| observer.waiting.take(vm);
    }
});

static ENTRY_LIST: Interface = interface!(ENTRY_LIST, "PerformanceObserverEntryList", for Instance<Entries> {
    members {
        fn getEntries(0) = |vm, list, _| select(vm, &list.borrow(vm), None, None);
        fn getEntriesByType(1) = |vm, list, args| filter_by_type(vm, args, &list);
        fn getEntriesByName(1) = |vm, list, args| filter_by_name(vm, args, &list);
    }
});

static DELIVER: Steps = Steps { kind: TaskKind::Observer, run: deliver, is_cancelled: |_| false };

type Entry = Instance<Record>;
type Entries = GcCell<Vec<Entry>>;

struct Performance;

#[derive(Default)]
struct Timeline {
    entries: Entries,
    long_tasks: Entries,
    /// The time of the latest mark of each name.
    marks: GcCell<HashMap<String, f64>>,
    observers: GcCell<Vec<Instance<Observer>>>,
    is_delivery_queued: HeapSlot<bool>,
}

struct Observer {
    callback: Object,
    types: GcCell<Vec<String>>,
    waiting: Entries,
}

trace_fields!(Performance {});
trace_fields!(Timeline { entries, long_tasks, marks, observers, is_delivery_queued });
trace_fields!(Observer { callback, types, waiting });

/// <https://w3c.github.io/longtasks/#report-long-tasks>, for one that has just ended.
pub fn report_long_task(vm: &Vm, duration: Duration) {
    let (end, duration) = (Agent::from_vm(vm).event_loop.clock.peek(), duration.as_millis() as f64);
    let entry = publish(vm, "self", "longtask", (end - duration).max(0.0), duration, None);
    let timeline = vm.get_state::<Timeline>();
    let mut buffer = timeline.long_tasks.borrow_mut(vm);
    if buffer.len() < BUFFERED_LONG_TASKS {
        buffer.push(entry);
    }
}

fn publish(
    vm: &Vm,
    name: &str,
    kind: &str,
    start: f64,
    duration: f64,
    detail: Option<Value>,
) -> Entry {
    let interface = match kind {
        "mark" => &MARK,
        "measure" => &MEASURE,
        _ => &ENTRY,
    };
    let entry = Record::create(
        vm,
        interface,
        &[
            ("name", vm.new_string(name).into()),
            ("entryType", vm.new_string(kind).into()),
            ("startTime", start.into()),
            ("duration", duration.into()),
            ("detail", detail.unwrap_or(Value::NULL)),
        ],
    );
    for observer in vm.get_state::<Timeline>().observers.borrow(vm).iter() {
        if observer.types.borrow(vm).iter().any(|observed| observed == kind) {
            observer.waiting.borrow_mut(vm).push(entry);
            queue_delivery(vm);
        }
    }
    entry
}

fn queue_delivery(vm: &Vm) {
    if !vm.get_state::<Timeline>().is_delivery_queued.replace(true) {
        Agent::from_vm(vm).event_loop.queue(Task {
            steps: &DELIVER,
            data: Value::UNDEFINED,
            site: vm.site(),
        });
    }
}

fn deliver(vm: &mut Vm, _: Value) -> Completion<()> {
    let timeline = vm.get_state::<Timeline>();
    timeline.is_delivery_queued.set(false);
    let observers = List::new(vm);
    timeline
        .observers
        .borrow(vm)
        .iter()
        .for_each(|&observer| observers.push(vm, Value::from(observer)));
    for observer in observers.into_iter().filter_map(Value::downcast::<Observer>) {
        if !observer.waiting.borrow(vm).is_empty() {
            let list =
                vm.new_instance(ENTRY_LIST.prototype(vm), Entries::new(observer.waiting.take(vm)));
            invoke_callback(vm, observer.callback, observer, &[list.into(), observer.into()])?;
        }
    }
    Ok(())
}

fn observe(vm: &mut Vm, observer: Instance<Observer>, args: Args<'_>) -> Completion<()> {
    let options = args.dictionary(vm, 0, "PerformanceObserverInit")?;
    let wants_earlier = options.flag(vm, "buffered")? == Some(true);
    let timeline = vm.get_state::<Timeline>();
    match (options.get(vm, "entryTypes")?, options.text(vm, "type")?) {
        (Some(types), None) => {
            let types =
                sequence(vm, types)?.into_iter().map(|kind| Ok(kind.to_string(vm)?.to_string()));
            let types = types.collect::<Completion<_>>()?;
            observer.types.replace(vm, types);
        }
        (None, Some(kind)) => {
            let earlier = if kind == "longtask" { &timeline.long_tasks } else { &timeline.entries };
            if wants_earlier {
                observer.waiting.borrow_mut(vm).extend(select(
                    vm,
                    &earlier.borrow(vm),
                    None,
                    Some(&kind),
                ));
                queue_delivery(vm);
            }
            observer.types.borrow_mut(vm).push(kind);
        }
        _ => {
            return Err(args.type_error(
                vm,
                "An observe() call must include either entryTypes or type arguments.",
            ));
        }
    }
    let is_unsupported = |kind: &&String| UNSUPPORTED_ENTRY_TYPES.split(' ').any(|it| it == *kind);
    if let Some(kind) = observer.types.borrow(vm).iter().find(is_unsupported) {
        return Err(
            vm.halt_unsupported(format_args!("the entry type '{kind}' of PerformanceObserver"))
        );
    }
    if !timeline.observers.borrow(vm).contains(&observer) {
        timeline.observers.borrow_mut(vm).push(observer);
    }
    Ok(())
}

fn mark(vm: &mut Vm, args: Args<'_>) -> Completion<Entry> {
    let (name, options) = (args.text(vm, 0)?, args.dictionary(vm, 1, "PerformanceMarkOptions")?);
    let detail = options.get(vm, "detail")?;
    let provided = options.get(vm, "startTime")?.map(|time| time.to_number(vm)).transpose()?;
    let time = provided.unwrap_or_else(|| Agent::from_vm(vm).event_loop.read_clock());
    let (timeline, entry) =
        (vm.get_state::<Timeline>(), publish(vm, &name, "mark", time, 0.0, detail));
    timeline.marks.borrow_mut(vm).insert(name, time);
    timeline.entries.borrow_mut(vm).push(entry);
    Ok(entry)
}

/// <https://w3c.github.io/user-timing/#dom-performance-measure>
fn measure(vm: &mut Vm, args: Args<'_>) -> Completion<Entry> {
    let (name, timeline) = (args.text(vm, 0)?, vm.get_state::<Timeline>());
    let [detail, duration, end, start] = match args.arg(1).as_object() {
        Some(options) => [
            options.get(vm, "detail")?,
            options.get(vm, "duration")?,
            options.get(vm, "end")?,
            options.get(vm, "start")?,
        ],
        None => [Value::UNDEFINED, Value::UNDEFINED, args.arg(2), args.arg(1)],
    };
    let mut time_of = |point: Value| {
        if point.is_nullish() || point.is_number() {
            return Ok(point.as_number());
        }
        let mark = point.to_string(vm)?.to_string();
        let time = timeline.marks.borrow(vm).get(&mark).copied();
        time.map(Some).ok_or_else(|| {
            args.dom_error(vm, "SyntaxError", format_args!("The mark '{mark}' does not exist."))
        })
    };
    let (start, end, duration) = (time_of(start)?, time_of(end)?, duration.as_number());
    let end = end.or(start.zip(duration).map(|(start, duration)| start + duration));
    let end = end.unwrap_or_else(|| Agent::from_vm(vm).event_loop.read_clock());
    let start = start.or(duration.map(|duration| end - duration)).unwrap_or(0.0);
    let entry = publish(vm, &name, "measure", start, end - start, detail.filter_undefined());
    timeline.entries.borrow_mut(vm).push(entry);
    Ok(entry)
}

fn clear(vm: &mut Vm, args: Args<'_>, kind: &str) -> Completion<()> {
    let (name, timeline) = (args.optional_text(vm, 0)?, vm.get_state::<Timeline>());
    timeline
        .entries
        .borrow_mut(vm)
        .retain(|entry| !matches(vm, entry, name.as_deref(), Some(kind)));
    if kind == "mark" {
        timeline
            .marks
            .borrow_mut(vm)
            .retain(|mark, _| name.as_ref().is_some_and(|name| name != mark));
    }
    Ok(())
}

fn filter_by_type(vm: &mut Vm, args: Args<'_>, entries: &Entries) -> Completion<Vec<Entry>> {
    let kind = args.text(vm, 0)?;
    Ok(select(vm, &entries.borrow(vm), None, Some(&kind)))
}

fn filter_by_name(vm: &mut Vm, args: Args<'_>, entries: &Entries) -> Completion<Vec<Entry>> {
    let (name, kind) = (args.text(vm, 0)?, args.optional_text(vm, 1)?);
    Ok(select(vm, &entries.borrow(vm), Some(&name), kind.as_deref()))
}

/// In the order of their start times.
fn select(vm: &Vm, entries: &[Entry], name: Option<&str>, kind: Option<&str>) -> Vec<Entry> {
    let mut chosen: Vec<Entry> =
        entries.iter().copied().filter(|entry| matches(vm, entry, name, kind)).collect();
    let start = |entry: &Entry| entry.field(vm, "startTime").as_number().unwrap_or_default();
    chosen.sort_by(|a, b| start(a).total_cmp(&start(b)));
    chosen
}

fn matches(vm: &Vm, entry: &Entry, name: Option<&str>, kind: Option<&str>) -> bool {
    let has = |field, expected: &str| {
        entry.field(vm, field).as_string().is_some_and(|text| text == *expected)
    };
    name.is_none_or(|name| has("name", name)) && kind.is_none_or(|kind| has("entryType", kind))
}
