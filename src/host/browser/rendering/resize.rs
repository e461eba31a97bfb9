//! `ResizeObserver`: <https://drafts.csswg.org/resize-observer/>

use super::layout::{Rect, get_box};
use super::observers::Observer;
use crate::engine::{Completion, Instance, List, Value, Vm};
use crate::host::browser::dom::Element;
use crate::host::browser::fire_at;
use crate::host::web::idl::{Interface, Record, interface, record_interface};
use crate::host::web::invoke_callback;
use crate::trace::{Problem, ProblemKind};

/// Remembers the size that it last reported, as a rectangle at the origin.
type ResizeObserver = Observer<Option<Rect>, ()>;

pub static OBSERVER: Interface = interface!(OBSERVER, "ResizeObserver", for Instance<ResizeObserver> {
    new(1) = |vm, prototype, args| Ok(ResizeObserver::create(vm, prototype, args.callback(vm, 0)?, ()));
    members {
        fn observe(1) = |vm, observer, args| {
            args.instance(vm, 0, "Element").map(|target| ResizeObserver::observe(vm, observer, target, None))
        };
        fn unobserve(1) = |vm, observer, args| {
            args.instance(vm, 0, "Element").map(|target| observer.unobserve(vm, Some(target)))
        };
        fn disconnect(0) = |vm, observer, _| observer.unobserve(vm, None);
    }
});

pub static ENTRY: Interface = record_interface!(ENTRY, "ResizeObserverEntry" { target, contentRect, borderBoxSize, contentBoxSize });
static SIZE: Interface = record_interface!(SIZE, "ResizeObserverSize" { inlineSize, blockSize });

/// Reports changes until none is deeper in the tree than the shallowest of the round before.
pub fn deliver(vm: &mut Vm) -> Completion<()> {
    let mut reached_depth = 0;
    loop {
        let (deliveries, mut shallowest, mut has_skipped) = (List::new(vm), usize::MAX, false);
        for observer in ResizeObserver::list_active(vm) {
            let entries = List::new(vm);
            for (target, reported) in observer.list_targets(vm) {
                let size = Rect { x: 0.0, y: 0.0, ..get_box(vm, target)?.unwrap_or_default() };
                if reported == Some(size) {
                    continue;
                }
                let depth = target.0.list_inclusive_ancestors().count();
                has_skipped |= depth <= reached_depth;
                if depth > reached_depth {
                    shallowest = shallowest.min(depth);
                    observer.store_observation(vm, target, Some(size));
                    entries.push(vm, create_entry(vm, target, size));
                }
            }
            if !entries.is_empty() {
                deliveries.push(vm, Value::cell(vm.new_cell((observer, entries))));
            }
        }
        if deliveries.is_empty() {
            return if has_skipped { report_loop(vm) } else { Ok(()) };
        }
        for delivery in
            deliveries.into_iter().filter_map(Value::as_cell::<(Instance<ResizeObserver>, List)>)
        {
            let (observer, entries) = *delivery;
            invoke_callback(
                vm,
                observer.callback,
                observer,
                &[entries.into_array().into(), observer.into()],
            )?;
        }
        reached_depth = shallowest;
    }
}

fn create_entry(vm: &Vm, target: Element, size: Rect) -> Value {
    let sides = Record::create(
        vm,
        &SIZE,
        &[("inlineSize", size.width.into()), ("blockSize", size.height.into())],
    );
    let sizes = vm.array_from_values(&[sides.into()]).into();
    let fields = [
        ("target", target.0.into()),
        ("contentRect", size.to_js(vm)),
        ("borderBoxSize", sizes),
        ("contentBoxSize", sizes),
    ];
    Record::create(vm, &ENTRY, &fields).into()
}

/// What is left over is delivered in the next frame.
fn report_loop(vm: &mut Vm) -> Completion<()> {
    super::request_frame(vm);
    let problem = Problem::new(
        ProblemKind::Uncaught,
        "ResizeObserver loop completed with undelivered notifications.".into(),
    );
    // Chromium fires the event, and logs nothing.
    fire_at(vm, vm.global_object(), Value::NULL, &problem).map(drop)
}
