//! `MutationObserver`: <https://dom.spec.whatwg.org/#mutation-observers>

use std::rc::Rc;

use super::{Node, lists};
use crate::engine::HeapSlot;
use crate::engine::{
    Call, Completion, GcCell, Instance, JsString, List, Object, Value, Vm, trace_fields,
    trace_owned_fields,
};
use crate::host::agent::to_usv_string;
use crate::host::web::idl::{Args, Interface, interface, sequence};
use crate::host::web::invoke_callback;
use crate::trace::MicrotaskPurpose;

pub(super) static MUTATION_OBSERVER: Interface = interface!(
    MUTATION_OBSERVER, "MutationObserver", for Observer {
        new(1) = create;
        members {
            fn disconnect(0) = |vm, observer, _| observer.disconnect(vm);
            fn observe(1) = observe;
            fn takeRecords(0) = |vm, observer, _| observer.records.replace(List::new(vm));
        }
    }
);

pub(super) static MUTATION_RECORD: Interface = interface!(
    MUTATION_RECORD, "MutationRecord", for Instance<Record> {
        members {
            get type = |_, record| record.kind;
            get target = |_, record| record.target;
            get addedNodes = |_, record| record.added;
            get removedNodes = |_, record| record.removed;
            get previousSibling = |_, record| record.previous;
            get nextSibling = |_, record| record.next;
            get attributeName = |_, record| record.attribute;
            get attributeNamespace = |_, _| Value::NULL;
            get oldValue = |_, record| record.old;
        }
    }
);

#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    Children {
        added: &'a [Node],
        removed: &'a [Node],
        previous: Option<Node>,
        next: Option<Node>,
    },
    Attribute {
        name: &'a str,
        old: Option<&'a str>,
    },
    /// With the old text.
    Data(JsString),
}

type Observer = Instance<ObserverData>;

struct ObserverData {
    callback: Object,
    serial: u64,
    records: HeapSlot<List>,
    observed: GcCell<Vec<Node>>,
    /// Removed nodes that it watches until its next delivery.
    transient_nodes: GcCell<Vec<Node>>,
    is_pending: HeapSlot<bool>,
}

trace_fields!(ObserverData { callback, serial, records, observed, transient_nodes, is_pending });

#[derive(Clone)]
pub(super) struct Registration {
    observer: Observer,
    options: Rc<Options>,
    is_transient: bool,
}

trace_owned_fields!(Registration { observer, options, is_transient });

struct Options {
    subtree: bool,
    children: bool,
    /// For this and the next: whether the old value is needed, if the change is.
    attributes: Option<bool>,
    data: Option<bool>,
    filter: Option<Vec<String>>,
}

trace_owned_fields!(Options { subtree, children, attributes, data, filter });

struct Record {
    kind: &'static str,
    target: Node,
    added: Value,
    removed: Value,
    previous: Option<Node>,
    next: Option<Node>,
    attribute: Option<JsString>,
    old: Option<JsString>,
}

trace_fields!(Record { kind, target, added, removed, previous, next, attribute, old });

#[derive(Default)]
struct Observers {
    created: HeapSlot<u64>,
    /// While there are none, no change need look through its ancestors.
    registrations: HeapSlot<usize>,
    /// A microtask is queued whenever this is not empty.
    pending: GcCell<Vec<Observer>>,
}

trace_fields!(Observers { created, registrations, pending });

/// <https://dom.spec.whatwg.org/#queue-a-mutation-record>
pub(super) fn record(vm: &Vm, target: Node, change: Change<'_>) {
    if matches!(change, Change::Children { added: [], removed: [], .. }) {
        return;
    }
    let mut interested_observers: Vec<(Observer, bool)> = Vec::new();
    for (node, Registration { observer, options, .. }) in list_ancestor_registrations(vm, target) {
        let wants_old = match change {
            _ if node != target && !options.subtree => None,
            Change::Children { .. } => options.children.then_some(false),
            Change::Attribute { name, .. } => options.attributes.filter(|_| {
                options.filter.as_ref().is_none_or(|names| names.iter().any(|own| own == name))
            }),
            Change::Data(_) => options.data,
        };
        interested_observers.extend(wants_old.map(|wants_old| (observer, wants_old)));
    }
    interested_observers.sort_by_key(|&(observer, wants_old)| (observer.serial, !wants_old));
    interested_observers.dedup_by_key(|(observer, _)| observer.serial);
    for (observer, wants_old) in interested_observers {
        let record = vm.new_instance(
            MUTATION_RECORD.prototype(vm),
            Record::new(vm, target, change, wants_old),
        );
        observer.records.get().push(vm, record.into());
        observer.await_delivery(vm);
    }
}

/// Lets those who watched the subtree of `old_parent` see what happens next to `removed`.
pub(super) fn add_transient_observers(vm: &Vm, removed: Node, old_parent: Node) {
    for (_, registration) in list_ancestor_registrations(vm, old_parent)
        .into_iter()
        .filter(|(_, own)| own.options.subtree)
    {
        let mut registrations = removed.registrations.borrow_mut(vm);
        if !registrations.iter().any(|own| Rc::ptr_eq(&own.options, &registration.options)) {
            registration.observer.transient_nodes.borrow_mut(vm).push(removed);
            registration.observer.await_delivery(vm);
            registrations.push(Registration { is_transient: true, ..registration });
        }
    }
}

fn list_ancestor_registrations(vm: &Vm, node: Node) -> Vec<(Node, Registration)> {
    if vm.get_state::<Observers>().registrations.get() == 0 {
        return Vec::new();
    }
    node.list_inclusive_ancestors()
        .flat_map(|node| {
            node.registrations.borrow(vm).clone().into_iter().map(move |own| (node, own))
        })
        .collect()
}

impl Record {
    fn new(vm: &Vm, target: Node, change: Change<'_>, wants_old: bool) -> Record {
        let list = |nodes: &[Node]| lists::fixed(vm, nodes.iter().copied());
        let blank = |kind, added, removed| Record {
            kind,
            target,
            added: list(added),
            removed: list(removed),
            previous: None,
            next: None,
            attribute: None,
            old: None,
        };
        match change {
            Change::Children { added, removed, previous, next } => {
                Record { previous, next, ..blank("childList", added, removed) }
            }
            Change::Attribute { name, old } => Record {
                attribute: Some(vm.new_string(name)),
                old: old.filter(|_| wants_old).map(|old| vm.new_string(old)),
                ..blank("attributes", &[], &[])
            },
            Change::Data(old) => {
                Record { old: wants_old.then_some(old), ..blank("characterData", &[], &[]) }
            }
        }
    }
}

impl Observer {
    fn await_delivery(self, vm: &Vm) {
        let observers = vm.get_state::<Observers>();
        let mut pending = observers.pending.borrow_mut(vm);
        if !self.is_pending.replace(true) {
            if pending.is_empty() {
                vm.record_purpose(MicrotaskPurpose::MutationObservers);
                vm.queue_microtask(vm.new_callback(0, notify, &[]));
            }
            pending.push(self);
        }
    }

    fn remove_transient_observers(self, vm: &Vm) {
        for node in self.transient_nodes.take(vm) {
            node.registrations
                .borrow_mut(vm)
                .retain(|own| own.observer != self || !own.is_transient);
        }
    }

    fn disconnect(self, vm: &Vm) {
        self.remove_transient_observers(vm);
        vm.get_state::<Observers>()
            .registrations
            .update(|count| count - self.observed.borrow(vm).len());
        self.observed
            .take(vm)
            .iter()
            .for_each(|node| node.registrations.borrow_mut(vm).retain(|own| own.observer != self));
        self.records.set(List::new(vm));
    }
}

fn create(vm: &mut Vm, prototype: Object, args: Args<'_>) -> Completion<Observer> {
    let (callback, observers) = (args.callback(vm, 0)?, vm.get_state::<Observers>());
    let serial = observers.created.replace(observers.created.get() + 1);
    let (observed, transient_nodes, is_pending) = Default::default();
    Ok(vm.new_instance(
        prototype,
        ObserverData {
            callback,
            serial,
            records: HeapSlot::new(List::new(vm)),
            observed,
            transient_nodes,
            is_pending,
        },
    ))
}

/// <https://dom.spec.whatwg.org/#dom-mutationobserver-observe>
fn observe(vm: &mut Vm, observer: Observer, args: Args<'_>) -> Completion<()> {
    let (node, init) =
        (args.instance::<Node>(vm, 0, "Node")?, args.dictionary(vm, 1, "MutationObserverInit")?);
    let filter = match init.get(vm, "attributeFilter")? {
        Some(names) => Some(
            sequence(vm, names)?
                .into_iter()
                .map(|name| to_usv_string(vm, name))
                .collect::<Completion<_>>()?,
        ),
        None => None,
    };
    let mut read = |name| init.flag(vm, name);
    let (old_attribute, attributes) = (read("attributeOldValue")?, read("attributes")?);
    let (data, old_data) = (read("characterData")?, read("characterDataOldValue")?);
    let options = Options {
        children: read("childList")?.unwrap_or(false),
        subtree: read("subtree")?.unwrap_or(false),
        attributes: attributes
            .unwrap_or(old_attribute.is_some() || filter.is_some())
            .then_some(old_attribute == Some(true)),
        data: data.unwrap_or(old_data.is_some()).then_some(old_data == Some(true)),
        filter,
    };
    if options.attributes.is_none() && (old_attribute == Some(true) || options.filter.is_some())
        || options.data.is_none() && old_data == Some(true)
    {
        return Err(args.type_error(
            vm,
            "The options object asks for details of a kind of change that it turns off.",
        ));
    } else if !options.children && options.attributes.or(options.data).is_none() {
        let problem = "The options object must set at least one of 'attributes', 'characterData', or 'childList' to true.";
        return Err(args.type_error(vm, problem));
    }
    let mut registrations = node.registrations.borrow_mut(vm);
    match registrations.iter_mut().find(|own| own.observer == observer && !own.is_transient) {
        Some(existing) => existing.options = Rc::new(options),
        None => {
            registrations.push(Registration {
                observer,
                options: Rc::new(options),
                is_transient: false,
            });
            observer.observed.borrow_mut(vm).push(node);
            vm.get_state::<Observers>().registrations.update(|count| count + 1);
        }
    }
    Ok(())
}

/// Deviation: as in Chromium, observers are called in the order of their creation.
///
/// <https://dom.spec.whatwg.org/#notify-mutation-observers>
fn notify(vm: &mut Vm, _: Call<'_>) -> Completion<Value> {
    let mut pending = vm.get_state::<Observers>().pending.take(vm);
    pending.sort_by_key(|observer| observer.serial);
    pending.iter().for_each(|observer| observer.is_pending.set(false));
    let pending = List::<Value>::over(
        vm.array_from_values(&pending.into_iter().map(Value::from).collect::<Vec<_>>()),
    );
    for observer in pending.into_iter().filter_map(Value::downcast::<ObserverData>) {
        observer.remove_transient_observers(vm);
        let records = observer.records.replace(List::new(vm));
        if !records.is_empty() {
            invoke_callback(
                vm,
                observer.callback,
                observer,
                &[records.into_array().into(), observer.into()],
            )?;
        }
    }
    Ok(Value::UNDEFINED)
}
