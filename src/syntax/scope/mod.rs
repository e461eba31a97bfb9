//! Scopes, bindings, and what each name in the tree refers to.
//!
//! `this`, `new.target`, `arguments`, the active function and private names are bindings like any
//! other, so arrows and direct `eval` reach them by capture. The first four exist only if used.
//!
//! A direct `eval` counts as an unproven reference to, and an assignment of, every binding that it
//! can see. Its code is resolved against a copy of the caller's scopes, whose bindings keep their
//! `origin`.

mod eval;
mod resolver;

use std::ops::Index;

use super::ast::{FunctionId, FunctionKind, Name};
pub(super) use resolver::{Access, Declared, Implicit, Resolver};

#[derive(Default)]
pub struct Scopes {
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    pub references: Vec<Reference>,
    /// By `FunctionId`.
    pub functions: Vec<FunctionScopes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReferenceId(pub u32);

pub struct Scope {
    pub parent: Option<ScopeId>,
    /// Includes `object`.
    pub bindings: Vec<BindingId>,
    /// A binding whose value is searched for the names that this scope does not declare: the
    /// object of a `with`, or the one that holds the `var`s made by a sloppy direct `eval`.
    pub object: Option<BindingId>,
    /// The function declarations to create on entry, in source order. A `Global` or `Object`
    /// target occurs only at the top level of a script or a sloppy eval.
    pub functions: Vec<(FunctionId, VarTarget)>,
    /// For a function's parameter scope, its kind. Direct eval code counts as an arrow.
    pub(super) function_kind: Option<FunctionKind>,
    pub(super) variables: Variables,
}

/// Where the `var`s that are declared in a scope go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variables {
    FurtherOut,
    Here,
    /// Into the scope's `object`: those of an `eval` in a parameter list, which may not repeat a
    /// parameter's name.
    BesideParameters,
    Global,
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Name,
    pub kind: BindingKind,
    pub scope: ScopeId,
    /// A function other than its owner refers to it.
    pub is_captured: bool,
    /// It can change once initialised. A `var` with an initialiser, a repeated declaration, a
    /// parameter aliased by `arguments` and the `this` of a derived constructor all count.
    pub is_assigned: bool,
    /// Some reference to it is not proven. For a function declaration, which has no dead zone:
    /// it is captured by a function that its own scope creates on entry.
    pub is_used_early: bool,
    /// In eval code, the caller's binding that this one stands for.
    pub origin: Option<BindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Var,
    /// A function declaration, in a function's body or in a block.
    Function,
    /// Has a dead zone only if the parameter list has expressions.
    Parameter,
    CatchParameter,
    /// Also a class declaration.
    Let,
    /// Also `using`, and a class's own name inside it.
    Const,
    Import,
    /// A function expression's own name.
    FunctionName,
    Arguments,
    /// Has a dead zone only in a derived constructor, which always has this binding.
    This,
    NewTarget,
    ActiveFunction,
    /// Initialised on entry to the class's scope.
    PrivateName,
    /// A class member's holder; always used early.
    Holder,
    WithObject,
    EvalVariables,
}

/// One use of a name. The names in a declaration are references too, and these do not count as
/// early uses; those of a `var` are resolved like an assignment.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub name: Name,
    pub scope: ScopeId,
    /// `None` for a global, which includes a script's own top-level declarations.
    pub binding: Option<BindingId>,
    /// The binding is certainly initialised when this runs and, if this is in an inner function,
    /// already when that function is created.
    pub is_proven: bool,
    /// A scope with an `object` lies between this and its binding. Those objects are captured too.
    pub is_dynamic: bool,
}

#[derive(Clone)]
pub struct FunctionScopes {
    /// Holds a function expression's own name, outside `parameters`.
    pub own_name: Option<ScopeId>,
    /// Holds the parameters, `this`, `new.target`, the active function and `arguments`.
    pub parameters: ScopeId,
    /// The same as `parameters` unless the parameter list has expressions. A module's is always
    /// its own scope, and holds just its top-level declarations and imports.
    pub body: ScopeId,
    /// Each binding of an outer function that this function, or one inside it, refers to.
    pub captures: Vec<BindingId>,
}

/// Where a hoisted declaration puts its value.
#[derive(Clone, Copy, Debug)]
pub enum VarTarget {
    Binding(BindingId),
    /// A property of the object in an `EvalVariables` binding.
    Object(BindingId, Name),
    Global(Name),
}

/// The declarations of a script or a sloppy eval that are not bindings of its own scopes.
#[derive(Default)]
pub struct TopLevel {
    /// The `EvalVariables` binding that receives `vars` and `functions`; `None` for the global
    /// object. Names that the caller's function already declares are not listed.
    pub object: Option<BindingId>,
    pub vars: Vec<Name>,
    pub functions: Vec<Name>,
    /// The `var`s for sloppy block-level functions, skipped if a global `let` has the name.
    pub block_functions: Vec<Name>,
    /// A script's `let`, `class` and (`true`) `const`.
    pub lexicals: Vec<(Name, bool)>,
}

impl Index<ScopeId> for Scopes {
    type Output = Scope;
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }
}

impl Index<BindingId> for Scopes {
    type Output = Binding;
    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id.0 as usize]
    }
}

impl Index<ReferenceId> for Scopes {
    type Output = Reference;
    fn index(&self, id: ReferenceId) -> &Reference {
        &self.references[id.0 as usize]
    }
}

impl Index<FunctionId> for Scopes {
    type Output = FunctionScopes;
    fn index(&self, id: FunctionId) -> &FunctionScopes {
        &self.functions[id.0 as usize]
    }
}
