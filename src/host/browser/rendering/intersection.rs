//! `IntersectionObserver`: <https://w3c.github.io/IntersectionObserver/>

use super::layout::{Rect, VIEWPORT, get_box, parse_length};
use super::observers::Observer;
use crate::engine::{Completion, GcBox, GcCell, Instance, List, Object, Value, Vm, trace_fields};
use crate::event_loop::{Steps, Task};
use crate::host::agent::Agent;
use crate::host::browser::dom::{Element, Node};
use crate::host::web::idl::{Args, Interface, Record, interface, record_interface, sequence};
use crate::host::web::invoke_callback;
use crate::trace::TaskKind;

/// Remembers how many thresholds a target had passed.
type IntersectionObserver = Observer<Option<usize>, Settings>;

pub static OBSERVER: Interface = interface!(OBSERVER, "IntersectionObserver", for Instance<IntersectionObserver> {
    new(1) = construct;
    members {
        get root = |_, observer| observer.settings.root;
        get rootMargin = |vm, observer| observer.settings.margins.borrow(vm).join(" ");
        get thresholds = |_, observer| observer.settings.thresholds.clone();
        fn observe(1) = |vm, observer, args| {
            args.instance(vm, 0, "Element").map(|target| IntersectionObserver::observe(vm, observer, target, None))
        };
        fn unobserve(1) = |vm, observer, args| {
            args.instance(vm, 0, "Element").map(|target| observer.unobserve(vm, Some(target)))
        };
        fn disconnect(0) = |vm, observer, _| {
            observer.unobserve(vm, None);
            observer.settings.waiting.take(vm);
        };
        fn takeRecords(0) = |vm, observer, _| observer.settings.waiting.take(vm);
    }
});

pub static ENTRY: Interface = record_interface!(ENTRY, "IntersectionObserverEntry" {
    time, rootBounds, boundingClientRect, intersectionRect, isIntersecting, intersectionRatio, target
});

static DELIVER: Steps = Steps { kind: TaskKind::Observer, run: deliver, is_cancelled: |_| false };

pub struct Settings {
    root: Option<Node>,
    /// Top, right, bottom and left.
    margins: GcBox<[String; 4]>,
    /// In rising order.
    thresholds: GcBox<Vec<f64>>,
    waiting: GcCell<Vec<Value>>,
}

trace_fields!(Settings { root, margins, thresholds, waiting });

/// Finds the targets that have crossed a threshold, and queues the task that reports them.
pub fn update(vm: &Vm) -> Completion<()> {
    let (notified, agent) = (List::new(vm), Agent::from_vm(vm));
    for observer in IntersectionObserver::list_active(vm) {
        let (settings, bounds) = (&observer.settings, get_root_bounds(vm, &observer.settings)?);
        for (target, passed_before) in observer.list_targets(vm) {
            let rect = get_box(vm, target)?;
            let is_in_root = settings.root.is_none_or(|root| target.0.is_within(root));
            let visible = rect.filter(|_| is_in_root).and_then(|rect| rect.intersection(bounds));
            let (rect, area) = (rect.unwrap_or_default(), |rect: Rect| rect.width * rect.height);
            let ratio = visible.map_or(0.0, |visible| {
                if area(rect) > 0.0 { area(visible) / area(rect) } else { 1.0 }
            });
            let passed = visible.map_or(0, |_| {
                settings.thresholds.borrow(vm).partition_point(|&threshold| threshold <= ratio)
            });
            if passed_before == Some(passed) {
                continue;
            }
            observer.store_observation(vm, target, Some(passed));
            let entry = Record::create(
                vm,
                &ENTRY,
                &[
                    ("time", agent.event_loop.read_time_stamp().into()),
                    ("rootBounds", bounds.to_js(vm)),
                    ("boundingClientRect", rect.to_js(vm)),
                    ("intersectionRect", visible.unwrap_or_default().to_js(vm)),
                    ("isIntersecting", (passed > 0).into()),
                    ("intersectionRatio", ratio.into()),
                    ("target", target.0.into()),
                ],
            );
            settings.waiting.borrow_mut(vm).push(entry.into());
        }
        if !settings.waiting.borrow(vm).is_empty() {
            notified.push(vm, Value::from(observer));
        }
    }
    if !notified.is_empty() {
        agent.event_loop.queue(Task {
            steps: &DELIVER,
            data: notified.into_array().into(),
            site: vm.site(),
        });
    }
    Ok(())
}

fn deliver(vm: &mut Vm, observers: Value) -> Completion<()> {
    for observer in List::from_array_like(vm, observers)?
        .into_iter()
        .filter_map(Value::downcast::<IntersectionObserver>)
    {
        let entries = vm.array_from_values(&observer.settings.waiting.take(vm));
        if entries.dense_len() > 0 {
            invoke_callback(vm, observer.callback, observer, &[entries.into(), observer.into()])?;
        }
    }
    Ok(())
}

fn get_root_bounds(vm: &Vm, settings: &Settings) -> Completion<Rect> {
    let root: Option<Element> = settings.root.and_then(Node::as_element);
    let Rect { x, y, width, height } =
        root.map_or(Ok(Some(VIEWPORT)), |root| get_box(vm, root))?.unwrap_or_default();
    let [top, right, bottom, left] =
        [(0, height), (1, width), (2, height), (3, width)].map(|(side, whole)| {
            parse_length(&settings.margins.borrow(vm)[side], whole).unwrap_or(0.0)
        });
    Ok(Rect { x: x - left, y: y - top, width: width + left + right, height: height + top + bottom })
}

fn construct(
    vm: &mut Vm,
    prototype: Object,
    args: Args<'_>,
) -> Completion<Instance<IntersectionObserver>> {
    let (callback, options) =
        (args.callback(vm, 0)?, args.dictionary(vm, 1, "IntersectionObserverInit")?);
    options.reject_members(vm, "IntersectionObserver", &["delay", "trackVisibility"])?;
    let root = options.get(vm, "root")?.filter(|root| !root.is_null());
    let root = root.map(|root| args.cast::<Node>(vm, root, "Element")).transpose()?;

    let margin = options.text(vm, "rootMargin")?.unwrap_or_default();
    let margins = match margin.split_whitespace().collect::<Vec<_>>()[..] {
        [] => ["0px"; 4],
        [all] => [all; 4],
        [vertical, sides] => [vertical, sides, vertical, sides],
        [top, sides, bottom] => [top, sides, bottom, sides],
        [top, right, bottom, left] => [top, right, bottom, left],
        _ => [""; 4],
    };
    if margins.iter().any(|margin| parse_length(margin, 0.0).is_none()) {
        return Err(args.dom_error(
            vm,
            "SyntaxError",
            "rootMargin must be specified in pixels or percent.",
        ));
    }

    let mut thresholds = match options.get(vm, "threshold")? {
        Some(list) if list.is_object() => sequence(vm, list)?
            .into_iter()
            .map(|item| item.to_number(vm))
            .collect::<Completion<_>>()?,
        Some(single) => vec![single.to_number(vm)?],
        None => Vec::new(),
    };
    if thresholds.iter().any(|threshold| !(0.0..=1.0).contains(threshold)) {
        return Err(
            vm.range_error(args.message("Threshold values must be numbers between 0 and 1"))
        );
    }
    thresholds.sort_by(f64::total_cmp);
    thresholds.extend(thresholds.is_empty().then_some(0.0));
    let settings = Settings {
        root,
        margins: margins.map(String::from).into(),
        thresholds: thresholds.into(),
        waiting: GcCell::default(),
    };
    Ok(IntersectionObserver::create(vm, prototype, callback, settings))
}
