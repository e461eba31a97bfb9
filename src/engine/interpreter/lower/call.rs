//! Calls of every kind, each of which is lifted into a statement.

use super::specialize::with_leaf;
use super::tree::BoxedName;
use super::{Effects, Leaf, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::dynamic::{DirectEval, EVAL};
use crate::engine::interpreter::expressions::{
    Boxed, Captured, GetCache, GetProperty, Local, MethodCache, VariableLocation,
};
use crate::engine::interpreter::statements::{
    Call, Callee, Construct, FixedArguments, Method, Plain, Quote, Spread, VariadicArguments,
    WithThis,
};
use crate::engine::interpreter::support::{class, environment};
use crate::engine::node::PredictedTarget;
use crate::engine::{PropertyKey, Value};
use crate::syntax::ast::{ExprId, ExprKind, FunctionKind};
use crate::syntax::scope::{BindingId, ScopeId};
use crate::trace::Site;

#[derive(Clone, Copy)]
enum Called {
    /// Looked up by the call itself.
    Method(Tree, PropertyKey, Site),
    Value {
        function: Tree,
        this: Tree,
    },
}

pub enum Passed {
    Each(Vec<Tree>),
    /// An array of them.
    Gathered(Tree),
}

macro_rules! with_passing {
    ($this:ident, $passed:expr, |$name:ident| $body:expr) => {
        match $passed {
            Passed::Each(trees) => match trees[..] {
                [] => with_passing!(@ $name = FixedArguments([]), $body),
                [a] => with_passing!(@ $name = FixedArguments([a].map(|tree| $this.create_operand(tree))), $body),
                [a, b] => with_passing!(@ $name = FixedArguments([a, b].map(|tree| $this.create_operand(tree))), $body),
                [a, b, c] => with_passing!(@ $name = FixedArguments([a, b, c].map(|tree| $this.create_operand(tree))), $body),
                _ => with_passing!(@ $name = VariadicArguments($this.create_operands(&trees)), $body),
            },
            Passed::Gathered(array) => with_passing!(@ $name = Spread($this.create_operand(array)), $body),
        }
    };
    (@ $name:ident = $passing:expr, $body:expr) => {{
        let $name = $passing;
        $body
    }};
}

impl Lowering<'_> {
    /// A call, a tagged template, `new` or `super(…)`.
    pub(super) fn lower_invocation(
        &mut self,
        expression: ExprId,
        destination: Option<Slot>,
    ) -> Tree {
        let (ast, site) = (self.ast, self.get_expression_site(expression));
        // The statement reads its operands' temporaries before it writes its result.
        let result = destination.unwrap_or(self.next_slot);
        match ast[expression].kind {
            ExprKind::Call { callee, arguments, optional } => self.with_temporary_scope(|this| {
                let later = this.compute_list_effects(&ast[arguments])
                    | if optional { Effects::STATEMENTS } else { Effects::empty() };
                let called = this.lower_callee(callee, later);
                if let Called::Value { function, .. } = called
                    && optional
                {
                    this.skip_if_nullish(function);
                }
                let passed = this.lower_arguments(&ast[arguments], Effects::empty());
                this.emit_call(called, passed, Some(callee), result, this.call_site(callee));
            }),
            ExprKind::TaggedTemplate { tag, parts, substitutions } => {
                self.with_temporary_scope(|this| {
                    let later = this.compute_list_effects(&ast[substitutions]);
                    let called = this.lower_callee(tag, later);
                    let mut passed = vec![this.lower_template_object(&ast[parts])];
                    passed.extend(this.lower_values(&ast[substitutions], Effects::empty()));
                    this.emit_call(called, Passed::Each(passed), Some(tag), result, site);
                })
            }
            ExprKind::New { callee, arguments } => self.with_temporary_scope(|this| {
                let later = this.compute_list_effects(&ast[arguments]);
                let (constructor, passed) = (
                    this.lower_spilled(callee, later),
                    this.lower_arguments(&ast[arguments], Effects::empty()),
                );
                this.emit_construct(constructor, None, passed, Some(callee), result, site);
            }),
            ExprKind::Eval { callee, arguments, scope } => {
                return self.eval(callee, &ast[arguments], scope, site);
            }
            ExprKind::SuperCall { arguments, this, new_target, function } => {
                let this = self.scopes[this].binding.expect("a derived constructor binds `this`");
                let (function, new_target) =
                    (self.read(function, site), self.read(new_target, site));
                return self.lower_super_call(function, new_target, this, site, |this| {
                    this.lower_arguments(&ast[arguments], Effects::empty())
                });
            }
            other => unreachable!("{other:?} is not a call"),
        }
        destination.unwrap_or_else(|| self.allocate_temporary()).into()
    }

    /// A call that the source does not spell out.
    pub(super) fn call(
        &mut self,
        function: Tree,
        this: Tree,
        arguments: &[Tree],
        result: Slot,
        site: Site,
    ) {
        self.emit_call(
            Called::Value { function, this },
            Passed::Each(arguments.to_vec()),
            None,
            result,
            site,
        );
    }

    pub(super) fn lower_super_call(
        &mut self,
        function: Tree,
        new_target: Tree,
        this: BindingId,
        site: Site,
        arguments: impl FnOnce(&mut Self) -> Passed,
    ) -> Tree {
        let result = self.copy(self.support(class::super_constructor, [function], site));
        let passed = arguments(self);
        self.emit_construct(result.into(), Some(new_target), passed, None, result, site);
        self.initialize(
            this,
            self.support(class::check_unbound, [self.read_unchecked(this), result.into()], site),
        );
        // An arrow function or an eval does not know its class.
        if self.has_initializer() || self.function.kind != FunctionKind::DerivedConstructor {
            let initializer = self.copy(self.support(class::initializer, [function], site));
            self.emit_if(initializer.into(), |this| {
                this.call(initializer.into(), result.into(), &[], initializer, site)
            });
        }
        result.into()
    }

    fn lower_callee(&mut self, callee: ExprId, later: Effects) -> Called {
        let callee = self.ast.unparenthesized(callee);
        let target = match self.ast[callee].kind {
            ExprKind::Member { name, .. }
                if !later.contains(Effects::STATEMENTS)
                    && self.intern_key(name) != self.vm.names.length =>
            {
                let (object, key, site) =
                    self.lower_target(callee, later).as_property().expect("it is a member");
                return Called::Method(object, key, site);
            }
            ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::SuperMember { .. } => {
                let own = self.compute_effects(callee);
                self.lower_stable_target(
                    callee,
                    if own.contains(Effects::ASSIGNS) { Effects::ALL } else { later },
                )
            }
            ExprKind::Identifier(name) if self.scopes[name].is_dynamic => {
                let target = self.lower_target(callee, later);
                let function = self.spill(self.read_target(target), later);
                return Called::Value {
                    function,
                    this: self.support(
                        environment::get_implicit_this,
                        [target.get_receiver()],
                        self.site,
                    ),
                };
            }
            // `(object?.method)()` keeps its `this`.
            ExprKind::OptionalChain(chain) => {
                let this = self.copy(Tree::UNDEFINED);
                let function = self.lower_optional_chain(Tree::UNDEFINED, |lowering| {
                    let Called::Value { function, this: receiver } =
                        lowering.lower_callee(chain, Effects::ALL)
                    else {
                        unreachable!()
                    };
                    lowering.store(this, receiver);
                    function
                });
                return Called::Value { function, this: this.into() };
            }
            _ => {
                return Called::Value {
                    function: self.lower_spilled(callee, later),
                    this: Tree::UNDEFINED,
                };
            }
        };
        Called::Value {
            function: self.spill(self.read_target(target), later),
            this: target.get_receiver(),
        }
    }

    fn lower_arguments(&mut self, arguments: &[ExprId], later: Effects) -> Passed {
        if arguments.iter().any(|&argument| matches!(self.ast[argument].kind, ExprKind::Spread(_)))
        {
            Passed::Gathered(self.lower_array(arguments, true))
        } else {
            Passed::Each(self.lower_values(arguments, later))
        }
    }

    fn eval(&mut self, callee: ExprId, arguments: &[ExprId], scope: ScopeId, site: Site) -> Tree {
        let (result, direct, end) =
            (self.allocate_temporary(), self.create_label(), self.create_label());
        let called = self.lower_callee(callee, Effects::ALL);
        let Called::Value { function, .. } = called else { unreachable!("the callee is a name") };
        let array = self.lower_array(arguments, true);
        let array = self.copy(array);
        self.emit_jump_if(
            Tree::Is(self.create_leaf(function), self.vm.intrinsic(&EVAL).into()),
            direct,
        );
        self.emit_call(called, Passed::Gathered(array.into()), Some(callee), result, site);
        self.emit_jump(end);
        self.bind_label(direct);
        let first = |_: &mut _, [array]: [Value; 1]| {
            Ok(array.as_object().and_then(|array| array.element(0)).into())
        };
        let source = self.create_operand(self.support(first, [array.into()], site));
        self.store(
            result,
            self.node(DirectEval {
                source,
                scope,
                is_strict: self.is_strict,
                locations: self.locations.clone(),
                site,
            }),
        );
        self.bind_label(end);
        result.into()
    }

    /// V8 puts a method call at the method's name, and any other at its start.
    fn call_site(&self, callee: ExprId) -> Site {
        let span = self.ast[callee].span;
        match self.ast[callee].kind {
            ExprKind::Member { name, .. } => self.get_name_site(span, name),
            ExprKind::Identifier(_) => self.get_site_at(span.start),
            _ => self.get_site_at(span.end),
        }
    }

    fn emit_call(
        &mut self,
        called: Called,
        passed: Passed,
        quote: Quote,
        result: Slot,
        site: Site,
    ) {
        let call = (passed, quote, result, site);
        match called {
            Called::Method(object, key, site) => {
                with_leaf!(self, self.create_leaf(object), [Local, Global, Property], |object| {
                    self.emit_call_to(Method(object, MethodCache::new(key, site)), call);
                })
            }
            Called::Value { function, this } if this.as_constant() != Some(Value::UNDEFINED) => {
                self.emit_call_to(
                    WithThis(self.create_operand(function), self.create_operand(this)),
                    call,
                );
            }
            Called::Value { function: Tree::Leaf(Leaf::Global(global)), .. } => {
                self.emit_call_to(Plain(global), call)
            }
            Called::Value {
                function:
                    Tree::Boxed(BoxedName { place: VariableLocation::Capture(index), name, site }),
                ..
            } if !self.vm.is_recording() => {
                self.emit_call_to(Plain(Boxed { holder: Captured(index), name, site }), call);
            }
            Called::Value { function, .. } => {
                self.emit_call_to(Plain(self.create_operand(function)), call)
            }
        }
    }

    fn emit_call_to(
        &mut self,
        callee: impl Callee,
        (passed, quote, result, site): (Passed, Quote, Slot, Site),
    ) {
        with_passing!(self, passed, |arguments| self.emit(
            Call { callee, arguments, entry: PredictedTarget::default(), quote },
            result,
            site
        ));
    }

    fn emit_construct(
        &mut self,
        constructor: Tree,
        new_target: Option<Tree>,
        passed: Passed,
        quote: Quote,
        result: Slot,
        site: Site,
    ) {
        let (constructor, new_target) =
            (self.create_operand(constructor), new_target.map(|tree| self.create_operand(tree)));
        let prototype = GetCache::new(self.vm.names.prototype, site);
        with_passing!(self, passed, |arguments| self.emit(
            Construct {
                constructor,
                new_target,
                arguments,
                prototype,
                entry: PredictedTarget::default(),
                quote
            },
            result,
            site
        ));
    }
}
