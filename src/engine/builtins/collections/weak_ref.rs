//! `WeakRef` and `FinalizationRegistry`: <https://tc39.es/ecma262/#sec-managing-memory>

use foldhash::{HashMap, HashSet};

use super::can_be_held_weakly;
use crate::engine::HeapSlot;
use crate::engine::UnrecordedCell;
use crate::engine::UnrecordedSlot;
use crate::engine::UnrecordedWeakCell;
use crate::engine::builtins::support::{Slots, get_prototype_for_new, require_new};
use crate::engine::{
    Call, Completion, GcCell, Instance, Intrinsic, List, Member, Object, Value, Vm, WeakCell,
    WeakItem, WeakSlot, trace_fields,
};

pub(super) static WEAK_REF: Intrinsic =
    Intrinsic::constructor("WeakRef", 1, construct_weak_ref, Some(&WEAK_REF_PROTOTYPE));

static WEAK_REF_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&WEAK_REF),
    Member::method("deref", 0, |vm, call| {
        Ok(WeakRef::from_this(vm, call)?.target().inspect(|&target| keep_alive(vm, target)).into())
    }),
    Member::string_tag(WeakRef::CLASS),
]);

pub(super) static FINALIZATION_REGISTRY: Intrinsic =
    Intrinsic::constructor(Registry::CLASS, 1, construct_registry, Some(&REGISTRY_PROTOTYPE));

static REGISTRY_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&FINALIZATION_REGISTRY),
    Member::method("register", 2, register),
    Member::method("unregister", 1, unregister),
    Member::string_tag(Registry::CLASS),
]);

pub struct WeakRef(WeakSlot);

struct Registry {
    callback: Object,
    /// By the id of their unregister token, which is 0 for those without one.
    registrations: GcCell<HashMap<u32, Vec<Registration>>>,
    tokens: WeakCell<HashMap<Value, Value>>,
    last_token_id: HeapSlot<u32>,
    /// The collection count at which dead targets were last looked for.
    checked_collection: UnrecordedSlot<u64>,
}

struct Registration {
    target: WeakSlot,
    held: Value,
}

#[derive(Default)]
struct Liveness {
    /// `[[KeptAlive]]`
    kept: UnrecordedCell<HashSet<Value>>,
    registries: UnrecordedWeakCell<Vec<Instance<Registry>>>,
}

/// To be called when the microtasks have drained. Lets go of what weak references have shown, and
/// queues a clean-up task for each registry that has lost a target.
///
/// <https://tc39.es/ecma262/#sec-clear-kept-objects>
pub fn end_synchronous_run(vm: &Vm) {
    let liveness = vm.get_state::<Liveness>();
    if !liveness.kept.borrow(vm).is_empty() {
        liveness.kept.take(vm);
    }
    for &registry in
        liveness.registries.borrow(vm).iter().filter(|registry| registry.needs_cleanup(vm))
    {
        vm.host.queue_task(vm, vm.new_callback(0, clean_up, &[registry.into()]));
    }
}

impl WeakRef {
    pub fn target(&self) -> Option<Value> {
        self.0.get()
    }
}

impl Registry {
    /// Whether a collection since the last call has left a registration without its target.
    fn needs_cleanup(&self, vm: &Vm) -> bool {
        let count = vm.heap.get_collection_count();
        let is_dead = |registration: &Registration| registration.target.get().is_none();
        self.checked_collection.replace(count) != count
            && self.registrations.borrow(vm).values().flatten().any(is_dead)
    }

    fn intern_token(&self, vm: &Vm, token: Value) -> u32 {
        let id = *self.tokens.borrow_mut(vm).entry(token).or_insert_with(|| {
            self.last_token_id.update(|id| id + 1);
            self.last_token_id.get().into()
        });
        id.as_number().expect("token ids are numbers") as u32
    }
}

fn keep_alive(vm: &Vm, target: Value) {
    vm.get_state::<Liveness>().kept.borrow_mut(vm).insert(target);
}

fn require_weak_key(vm: &Vm, value: Value, role: &str) -> Completion<Value> {
    if can_be_held_weakly(value) {
        Ok(value)
    } else {
        Err(vm.type_error(format_args!("Invalid {role}: {}", value.to_display_string(vm))))
    }
}

fn construct_weak_ref(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_new(vm, call)?;
    let target = require_weak_key(vm, call.arg(0), "WeakRef target")?;
    let prototype = get_prototype_for_new(vm, call, &WEAK_REF_PROTOTYPE)?;
    keep_alive(vm, target);
    Ok(vm.new_instance(prototype, WeakRef(WeakSlot::new(target))).into())
}

fn construct_registry(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_new(vm, call)?;
    let callback = call
        .arg(0)
        .as_callable()
        .ok_or_else(|| vm.type_error("FinalizationRegistry: cleanup must be callable"))?;
    let prototype = get_prototype_for_new(vm, call, &REGISTRY_PROTOTYPE)?;
    let registry = vm.new_instance(
        prototype,
        Registry {
            callback,
            registrations: GcCell::default(),
            tokens: WeakCell::default(),
            last_token_id: HeapSlot::new(0),
            checked_collection: HeapSlot::new(0),
        },
    );
    vm.get_state::<Liveness>().registries.borrow_mut(vm).push(registry);
    Ok(registry.into())
}

fn register(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let registry = Registry::from_this(vm, call)?;
    let (target, held, token) =
        (require_weak_key(vm, call.arg(0), "target")?, call.arg(1), call.arg(2));
    if target == held {
        return Err(vm.type_error(
            "FinalizationRegistry.prototype.register: target and holdings must not be same",
        ));
    }
    let token_id = match token.filter_undefined() {
        Some(token) => registry.intern_token(vm, require_weak_key(vm, token, "unregisterToken")?),
        None => 0,
    };
    vm.record_external_bytes(size_of::<Registration>());
    registry
        .registrations
        .borrow_mut(vm)
        .entry(token_id)
        .or_default()
        .push(Registration { target: WeakSlot::new(target), held });
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let registry = Registry::from_this(vm, call)?;
    let token = require_weak_key(vm, call.arg(0), "unregisterToken")?;
    let token_id = registry.tokens.borrow_mut(vm).remove(&token).and_then(Value::as_number);
    let group = token_id.and_then(|id| registry.registrations.borrow_mut(vm).remove(&(id as u32)));
    Ok(group.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-cleanup-finalization-registry>
fn clean_up(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let registry =
        call.captured(0).downcast::<Registry>().expect("captured by `end_synchronous_run`");
    let due = List::new(vm);
    registry.registrations.borrow_mut(vm).retain(|_, group| {
        group
            .extract_if(.., |registration| registration.target.get().is_none())
            .for_each(|dead| due.push(vm, dead.held));
        !group.is_empty()
    });
    for held in due {
        vm.call(registry.callback, Value::UNDEFINED, &[held])?;
    }
    Ok(Value::UNDEFINED)
}

impl Slots for WeakRef {
    const CLASS: &'static str = "WeakRef";
}

impl Slots for Registry {
    const CLASS: &'static str = "FinalizationRegistry";
}

trace_fields!(WeakRef { 0 });
trace_fields!(Registry { callback, registrations, tokens, last_token_id, checked_collection });
trace_fields!(Registration { target, held });
trace_fields!(Liveness { kept, registries });

impl WeakItem for Instance<Registry> {}
