//! Compiled units, and the code that a function's closures share.

use std::cell::Cell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::debug::NodeInfo;
use super::lower;
use crate::engine::UnrecordedCell;
use crate::engine::node::{Arena, ArenaRef, Node};
use crate::engine::object::{Shape, ShapeKind};
use crate::engine::realm::CommonShape;
use crate::engine::recording;
use crate::engine::{
    Attributes, Closure, Gc, GcBox, GcCell, JsString, Object, PropertyKey, SourceFile, StateHash,
    StateHasher, Value, Vm, generator, trace_fields,
};
use crate::engine::{HeapSlot, UnrecordedSlot};
use crate::syntax::Program;
use crate::syntax::ast::{Function, FunctionId, FunctionKind, Name, PatternKind, Span};
use crate::trace::Site;

/// A captured variable that can change, shared by the closures that see it.
pub type Variable = Gc<HeapSlot<Value>>;

/// One script, module or eval, with all the nodes made from it. It dies with its last closure.
pub struct CompilationUnit {
    pub program: GcBox<Rc<Program>>,
    pub source: GcBox<Rc<SourceFile>>,
    /// The source that `import()` resolves from, which for an eval is its caller's.
    pub referrer: GcBox<Rc<SourceFile>>,
    pub(super) arena: GcBox<Arena>,
    /// By node. Empty unless a trace records statements.
    pub(super) node_info: UnrecordedCell<HashMap<usize, NodeInfo>>,
    pub(super) has_placeholders: UnrecordedSlot<bool>,
    /// In a search, the index of each node of a coroutine within its function.
    pub(super) node_indices: UnrecordedCell<HashMap<usize, u32>>,
    /// By `Name`.
    keys: UnrecordedCell<Vec<Option<PropertyKey>>>,
    /// What the nodes hold.
    held: UnrecordedCell<HashSet<Value>>,
}

pub struct Code {
    /// Both are `None` until the first call.
    call_entry: Cell<Option<Node>>,
    construct_entry: Cell<Option<Node>>,
    pub(super) layout: Cell<Layout>,
    pub(in crate::engine) capture_count: u32,
    pub(in crate::engine) is_constructor: bool,
    pub(super) is_derived: bool,
    pub(super) part: Part,
    pub(super) function: FunctionId,
    name: JsString,
    pub(in crate::engine) unit: Gc<CompilationUnit>,
}

/// What a call must know about the frame. The numbers are slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub size: u32,
    pub parameters_end: u32,
    /// Missing arguments and the slots up to here start as `undefined`.
    pub cleared_end: u32,
    /// It is sloppy, and uses `this`.
    pub boxes_this: bool,
}

/// Which of a function's code this is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Body,
    /// Top-level code that returns its completion value.
    BodyWithValue,
    /// A class's constructor, and whether the class has fields to initialise.
    Constructor {
        has_initializer: bool,
    },
    /// Only a module's function declarations, which are created when it is linked.
    Declarations,
}

impl CompilationUnit {
    pub fn new(
        vm: &Vm,
        program: Rc<Program>,
        source: Rc<SourceFile>,
        referrer: Option<Rc<SourceFile>>,
    ) -> Gc<Self> {
        let keys = GcCell::new(vec![None; program.ast.names.len()]);
        let referrer = referrer.unwrap_or_else(|| source.clone());
        vm.record_external_bytes(program.estimate_size());
        let unit = Self {
            program: program.into(),
            source: source.into(),
            referrer: referrer.into(),
            arena: GcBox::default(),
            node_info: GcCell::default(),
            node_indices: GcCell::default(),
            has_placeholders: UnrecordedSlot::new(false),
            keys,
            held: GcCell::default(),
        };
        vm.new_cell(unit)
    }

    /// Unlike its address, this is the same in every run.
    pub fn get_node_index(&self, vm: &Vm, node: Node) -> Option<u32> {
        self.node_indices.borrow(vm).get(&node.id()).copied()
    }

    pub fn key(&self, vm: &Vm, name: Name) -> PropertyKey {
        *self.keys.borrow_mut(vm)[name.0 as usize]
            .get_or_insert_with(|| vm.intern_text(&self.program.borrow(vm).ast[name]))
    }

    pub fn text<'a>(&'a self, vm: &'a Vm, span: Span) -> &'a str {
        &self.program.borrow(vm).text[span.start as usize..span.end as usize]
    }

    /// Keeps `value` alive for as long as the nodes are.
    pub fn retain(&self, vm: &Vm, value: Value) {
        if value.get_heap_address().is_some() {
            self.held.borrow_mut(vm).insert(value);
        }
    }
}

impl Gc<CompilationUnit> {
    /// `name` must be held by the unit.
    pub(super) fn code(
        self,
        vm: &Vm,
        function: FunctionId,
        part: Part,
        name: JsString,
    ) -> ArenaRef<Code> {
        let syntax = &self.program.borrow(vm).ast[function];
        let is_class = matches!(part, Part::Constructor { .. });
        self.arena.borrow(vm).allocate(Code {
            call_entry: Cell::new(None),
            construct_entry: Cell::new(None),
            layout: Cell::default(),
            // A class keeps its field initialiser after the variables.
            capture_count: lower::get_captures(self.program.borrow(vm), function).len() as u32
                + u32::from(is_class),
            is_constructor: is_class
                || syntax.kind == FunctionKind::Normal && !syntax.is_async && !syntax.is_generator,
            is_derived: syntax.kind == FunctionKind::DerivedConstructor,
            part,
            function,
            name,
            unit: self,
        })
    }

    /// The top-level code as a function, given the value of each of its captures.
    pub(in crate::engine) fn main(
        self,
        vm: &Vm,
        part: Part,
        capture: impl FnMut(usize) -> Value,
    ) -> Object {
        let code = self.code(vm, self.program.borrow(vm).main, part, vm.empty_string());
        vm.heap.new_closure(vm.get_root_shape(None, ShapeKind::FUNCTION), code, capture).object()
    }
}

trace_fields! {
    CompilationUnit { source, referrer }
    unhashed { program, arena, node_info, node_indices, has_placeholders, keys, held }
}
trace_fields!(NodeInfo { statement, visible });

impl Code {
    /// The first statement of a call. The layout is known once this has returned.
    #[inline(always)]
    pub(super) fn call_entry(&self, vm: &Vm) -> Node {
        self.call_entry.get().unwrap_or_else(|| self.lower(vm).call)
    }

    #[inline(always)]
    pub(super) fn construct_entry(&self, vm: &Vm) -> Node {
        self.construct_entry.get().unwrap_or_else(|| self.lower(vm).construct)
    }

    pub(super) fn syntax(&self) -> Function {
        let function = self.function;
        self.unit.program.inspect(move |program| program.ast[function])
    }

    pub(super) fn is_top_level(&self) -> bool {
        let Function { kind, span, .. } = self.syntax();
        kind == FunctionKind::Script || self.unit.source.inspect(|it| it.is_in_prefix(span.start))
    }

    /// The shape that its closures start with.
    pub(super) fn get_closure_shape(&self, vm: &Vm) -> Gc<Shape> {
        match generator::get_function_prototype(&self.syntax()) {
            Some(prototype) => {
                vm.get_root_shape(Some(vm.intrinsic(prototype)), ShapeKind::FUNCTION)
            }
            None => vm.get_common_shape(CommonShape::Function),
        }
    }

    #[cold]
    #[inline(never)]
    fn lower(&self, vm: &Vm) -> lower::Lowered {
        let size = self.unit.arena.borrow(vm).size();
        let lowered = recording::without_recording(|| lower::lower(vm, self));
        vm.record_external_bytes(self.unit.arena.borrow(vm).size() - size);
        self.call_entry.set(Some(lowered.call));
        self.construct_entry.set(Some(lowered.construct));
        self.layout.set(lowered.layout);
        lowered
    }
}

impl Closure {
    /// Its kind, and whether it is async or a generator.
    pub fn syntax(self) -> Function {
        self.code().syntax()
    }

    /// Where it is defined.
    pub fn get_site(self, vm: &Vm) -> Site {
        self.code().unit.source.borrow(vm).site(self.syntax().span.start)
    }

    pub fn get_source_text(self, vm: &Vm) -> String {
        self.code().unit.text(vm, self.syntax().span).into()
    }

    /// The name that it was created with.
    pub fn name(self) -> JsString {
        self.code().name
    }

    /// <https://tc39.es/ecma262/#sec-static-semantics-expectedargumentcount>
    pub(in crate::engine) fn length(self, vm: &Vm) -> u32 {
        let unit = self.code().unit;
        let ast = &unit.program.borrow(vm).ast;
        let parameters = ast[self.syntax().parameters].iter();
        parameters
            .take_while(|&&parameter| !matches!(ast[parameter].kind, PatternKind::Default { .. }))
            .count() as u32
    }

    /// The first value of its `prototype`, if it has one that its class does not provide.
    pub(in crate::engine) fn new_prototype(self, vm: &Vm) -> Option<Object> {
        if let Some(parent) = generator::get_instance_prototype(&self.syntax()) {
            return Some(vm.new_object_with_prototype(vm.intrinsic(parent)));
        }
        (self.code().is_constructor && self.code().part == Part::Body).then(|| {
            let prototype = vm.new_object();
            prototype.put_direct(vm, vm.names.constructor, self.object(), Attributes::HIDDEN);
            prototype
        })
    }

    /// A class's field initialiser, or `undefined`.
    pub(super) fn initializer(&self) -> &UnrecordedSlot<Value> {
        self.capture(self.code().capture_count - 1)
    }
}

impl StateHash for Code {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        let start = self.unit.source.borrow(hasher.vm).site(0);
        std::hash::Hash::hash(&(start, self.function, self.part), hasher);
        self.name.hash_state(hasher);
    }
}
