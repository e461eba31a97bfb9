//! Makes the scopes and resolves names while the checker walks the tree.
//!
//! A scope's declarations are all made when it is entered, so a name resolves at once, through a
//! table of each name's innermost declaration. A clock that ticks along the walk orders
//! initialisations and the creation of functions, which is what proves a reference.

use super::*;
use crate::syntax::ast::Span;

/// The time of an initialisation that has not been passed.
const NEVER: u32 = u32::MAX;

/// The bindings that a function has without declaring them.
#[derive(Clone, Copy)]
pub enum Implicit {
    This,
    NewTarget,
    ActiveFunction,
    Arguments,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// The declaration that ends the binding's dead zone.
    Initialize,
}

/// A declaration in one of the open scopes.
#[derive(Clone, Copy)]
pub struct Declared {
    pub kind: BindingKind,
    /// The index of its scope among the open ones.
    pub depth: usize,
    /// `None` for a script's top-level lexical declarations.
    pub binding: Option<BindingId>,
    pub span: Span,
    name: Name,
    shadowed: Option<u32>,
}

pub(super) struct OpenScope {
    pub id: ScopeId,
    first_declared: usize,
    /// When its function declarations are created.
    hoisted_at: u32,
    /// In a `switch`, an initialisation before this time may have been jumped over.
    case_start: u32,
}

pub(super) struct OpenFunction {
    kind: FunctionKind,
    /// The depth of its parameter scope.
    depth: usize,
    /// The index of the nearest function that is not an arrow.
    this_owner: usize,
    created_at: u32,
    entered_at: u32,
    pub implicit: [Option<BindingId>; 4],
    captures: Vec<BindingId>,
}

/// What the walk knows of a binding.
struct Progress {
    depth: usize,
    /// An index into the open functions.
    owner: usize,
    initialized_at: u32,
    /// Every open function that was entered by this time has captured it.
    captured_at: u32,
}

#[derive(Default)]
pub struct Resolver {
    pub scopes: Scopes,
    pub(super) open: Vec<OpenScope>,
    pub(super) functions: Vec<OpenFunction>,
    declared: Vec<Declared>,
    /// By name, an index into `declared`.
    innermost: Vec<Option<u32>>,
    /// By binding.
    progress: Vec<Progress>,
    /// The `object` of each open scope that has one.
    objects: Vec<BindingId>,
    clock: u32,
}

impl Resolver {
    pub fn new(references: Vec<Reference>) -> Self {
        Resolver { scopes: Scopes { references, ..Scopes::default() }, ..Resolver::default() }
    }

    pub fn depth(&self) -> usize {
        self.open.len() - 1
    }

    pub fn current(&self) -> ScopeId {
        self.open[self.depth()].id
    }

    pub fn get_scope_at(&mut self, depth: usize) -> &mut Scope {
        &mut self.scopes.scopes[self.open[depth].id.0 as usize]
    }

    pub fn binding_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.scopes.bindings[id.0 as usize]
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    pub(in crate::syntax) fn enter_scope(&mut self, variables: Variables) -> ScopeId {
        let id = ScopeId(self.scopes.scopes.len() as u32);
        self.scopes.scopes.push(Scope {
            parent: self.open.last().map(|parent| parent.id),
            bindings: Vec::new(),
            object: None,
            functions: Vec::new(),
            function_kind: None,
            variables,
        });
        let hoisted_at = self.tick();
        self.open.push(OpenScope {
            id,
            first_declared: self.declared.len(),
            hoisted_at,
            case_start: 0,
        });
        id
    }

    pub fn leave_scope(&mut self) {
        let scope = self.open.pop().expect("a scope is open");
        for declared in self.declared.drain(scope.first_declared..).rev() {
            self.innermost[declared.name.0 as usize] = declared.shadowed;
        }
        if self.scopes[scope.id].object.is_some() {
            self.objects.pop();
        }
    }

    /// Notes that the current scope creates its function declarations at this point.
    pub fn hoist_here(&mut self) {
        let depth = self.depth();
        self.open[depth].hoisted_at = self.tick();
    }

    /// Notes that control can enter the current scope at this point.
    pub fn start_case(&mut self) {
        let depth = self.depth();
        self.open[depth].case_start = self.tick();
    }

    /// Starts a function. What is declared from here on belongs to it.
    pub fn enter_function(&mut self, kind: FunctionKind, is_hoisted: bool) {
        let entered_at = self.tick();
        let this_owner = match self.functions.last() {
            Some(outer) if kind == FunctionKind::Arrow => outer.this_owner,
            _ => self.functions.len(),
        };
        self.functions.push(OpenFunction {
            kind,
            depth: 0,
            this_owner,
            created_at: if is_hoisted { self.open[self.depth()].hoisted_at } else { entered_at },
            entered_at,
            implicit: [None; 4],
            captures: Vec::new(),
        });
    }

    pub(in crate::syntax) fn enter_parameters(&mut self, variables: Variables) -> ScopeId {
        let id = self.enter_scope(variables);
        let depth = self.depth();
        let function = self.functions.last_mut().expect("a function is open");
        function.depth = depth;
        self.scopes.scopes[id.0 as usize].function_kind = Some(function.kind);
        id
    }

    /// Returns the function's captures, and whether it has an `arguments` object.
    pub fn leave_function(&mut self) -> (Vec<BindingId>, bool) {
        let function = self.functions.pop().expect("a function is open");
        (function.captures, function.implicit[Implicit::Arguments as usize].is_some())
    }

    pub(super) fn get_this_owner(&self) -> usize {
        self.functions[self.functions.len() - 1].this_owner
    }

    /// The kind of the function whose `this` is in scope.
    pub fn get_this_kind(&self) -> FunctionKind {
        self.functions[self.get_this_owner()].kind
    }

    pub fn has_arguments(&self) -> bool {
        use FunctionKind::*;
        !matches!(self.get_this_kind(), Script | Module | Eval | Initializer)
    }

    /// Whether the innermost function has an `arguments` of its own.
    pub fn owns_arguments(&self) -> bool {
        self.has_arguments() && self.get_this_owner() + 1 == self.functions.len()
    }

    /// Whether the innermost function has a parameter of this name.
    pub fn is_parameter(&self, name: Name) -> bool {
        let depth = self.functions[self.functions.len() - 1].depth;
        let mut own = self.list_declarations(name).take_while(|declared| declared.depth >= depth);
        own.any(|declared| declared.kind == BindingKind::Parameter)
    }

    /// Adds a binding to the current scope that no name leads to.
    pub fn add_binding(&mut self, name: Name, kind: BindingKind) -> BindingId {
        self.add_binding_at(self.depth(), self.functions.len() - 1, name, kind)
    }

    fn add_binding_at(
        &mut self,
        depth: usize,
        owner: usize,
        name: Name,
        kind: BindingKind,
    ) -> BindingId {
        use BindingKind::*;
        let id = BindingId(self.scopes.bindings.len() as u32);
        let is_derived_this =
            kind == This && self.functions[owner].kind == FunctionKind::DerivedConstructor;
        self.scopes.bindings.push(Binding {
            name,
            kind,
            scope: self.open[depth].id,
            is_captured: false,
            is_assigned: is_derived_this,
            is_used_early: is_derived_this || matches!(kind, Import | Holder),
            origin: None,
        });
        self.get_scope_at(depth).bindings.push(id);
        let has_dead_zone = is_derived_this
            || matches!(kind, Parameter | CatchParameter | Let | Const | Import | Holder);
        let initialized_at = if has_dead_zone { NEVER } else { 0 };
        self.progress.push(Progress { depth, owner, initialized_at, captured_at: 0 });
        id
    }

    /// Gives the current scope its `object`.
    pub fn add_object(&mut self, kind: BindingKind) -> BindingId {
        let binding = self.add_binding(Name::HIDDEN, kind);
        self.get_scope_at(self.depth()).object = Some(binding);
        self.objects.push(binding);
        binding
    }

    /// Makes `name` lead to `binding` in the current scope.
    pub fn expose(
        &mut self,
        name: Name,
        kind: BindingKind,
        binding: Option<BindingId>,
        span: Span,
    ) {
        let index = name.0 as usize;
        if self.innermost.len() <= index {
            self.innermost.resize(index + 1, None);
        }
        let shadowed = self.innermost[index].replace(self.declared.len() as u32);
        self.declared.push(Declared { kind, depth: self.depth(), binding, span, name, shadowed });
    }

    pub fn declare(&mut self, name: Name, kind: BindingKind, span: Span) -> BindingId {
        let binding = self.add_binding(name, kind);
        self.expose(name, kind, Some(binding), span);
        binding
    }

    /// The declarations of a name in the open scopes, innermost first.
    pub fn list_declarations(&self, name: Name) -> impl Iterator<Item = &Declared> {
        let at = |index: Option<u32>| index.map(|index| &self.declared[index as usize]);
        let innermost = at(self.innermost.get(name.0 as usize).copied().flatten());
        std::iter::successors(innermost, move |declared| at(declared.shadowed))
    }

    pub fn lookup(&self, name: Name) -> Option<Declared> {
        self.list_declarations(name).next().copied()
    }

    /// The depth of the scope that takes the `var`s declared here.
    pub fn get_variable_depth(&self) -> usize {
        let holds_variables =
            |open: &OpenScope| self.scopes[open.id].variables != Variables::FurtherOut;
        self.open.iter().rposition(holds_variables).unwrap_or_default()
    }

    pub fn implicit(&mut self, implicit_kind: Implicit) -> BindingId {
        let owner = self.get_this_owner();
        if let Some(binding) = self.functions[owner].implicit[implicit_kind as usize] {
            return binding;
        }
        let (name, kind) = match implicit_kind {
            Implicit::This => (Name::THIS, BindingKind::This),
            Implicit::NewTarget => (Name::NEW_TARGET, BindingKind::NewTarget),
            Implicit::ActiveFunction => (Name::ACTIVE_FUNCTION, BindingKind::ActiveFunction),
            Implicit::Arguments => (Name::ARGUMENTS, BindingKind::Arguments),
        };
        let binding = self.add_binding_at(self.functions[owner].depth, owner, name, kind);
        self.functions[owner].implicit[implicit_kind as usize] = Some(binding);
        binding
    }

    pub fn initialize(&mut self, binding: BindingId) {
        self.progress[binding.0 as usize].initialized_at = self.tick();
    }

    /// Resolves an identifier.
    pub fn resolve(&mut self, id: ReferenceId, access: Access) {
        let name = self.scopes[id].name;
        let declared = self.lookup(name);
        let mut binding = declared.and_then(|declared| declared.binding);
        if name == Name::ARGUMENTS
            && self.has_arguments()
            && declared
                .is_none_or(|declared| declared.depth < self.functions[self.get_this_owner()].depth)
        {
            binding = Some(self.implicit(Implicit::Arguments));
        }

        let depth = binding.map_or(0, |binding| self.progress[binding.0 as usize].depth);
        for index in (0..self.objects.len()).rev() {
            let object = self.objects[index];
            if self.progress[object.0 as usize].depth <= depth {
                break;
            }
            self.capture(object);
            self.scopes.references[id.0 as usize].is_dynamic = true;
        }
        match binding {
            Some(binding) => self.bind(id, binding, access),
            None => {
                let scope = self.current();
                let reference = &mut self.scopes.references[id.0 as usize];
                (reference.scope, reference.is_proven) = (scope, false);
            }
        }
    }

    pub fn resolve_implicit(&mut self, id: ReferenceId, implicit_kind: Implicit) {
        let binding = self.implicit(implicit_kind);
        self.bind(id, binding, Access::Read);
    }

    pub fn bind(&mut self, id: ReferenceId, binding: BindingId, access: Access) {
        use BindingKind::*;
        if access == Access::Initialize {
            self.initialize(binding);
        }
        self.capture(binding);
        let Progress { depth, owner, initialized_at, .. } = self.progress[binding.0 as usize];
        let needed_at = self.functions.get(owner + 1).map_or(self.clock, |inner| inner.created_at);
        let scope = &self.open[depth];
        let is_proven =
            initialized_at == 0 || (scope.case_start..=needed_at).contains(&initialized_at);
        let is_from_hoisted = needed_at == scope.hoisted_at && owner + 1 < self.functions.len();

        let data = self.binding_mut(binding);
        data.is_used_early |= !is_proven || (data.kind == Function && is_from_hoisted);
        data.is_assigned |=
            access == Access::Write && !matches!(data.kind, Const | FunctionName | Import);
        let scope = self.current();
        let reference = &mut self.scopes.references[id.0 as usize];
        *reference = Reference { scope, binding: Some(binding), is_proven, ..*reference };
    }

    /// Lists a binding in the captures of each function between here and its owner.
    pub fn capture(&mut self, binding: BindingId) {
        let progress = &mut self.progress[binding.0 as usize];
        for function in self.functions[progress.owner + 1..].iter_mut().rev() {
            if function.entered_at <= progress.captured_at {
                break;
            }
            function.captures.push(binding);
            self.scopes.bindings[binding.0 as usize].is_captured = true;
        }
        progress.captured_at = self.clock;
    }

    pub(super) fn get_owner(&self, binding: BindingId) -> usize {
        self.progress[binding.0 as usize].owner
    }
}
