//! Classes: <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>

use super::literal::Naming;
use super::{Lowering, Part, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::support::{class, private};
use crate::syntax::ast::{ClassId, ClassMember, FunctionId, FunctionKind, Key};

impl Lowering<'_> {
    /// `naming` applies only to a class without a name.
    pub(super) fn lower_class(&mut self, id: ClassId, naming: Option<Naming>) -> Tree {
        let constructor = self.allocate_temporary();
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        self.with_temporary_scope(|this| this.define_class(id, naming, constructor));
        self.is_strict = was_strict;
        constructor.into()
    }

    fn define_class(&mut self, id: ClassId, naming: Option<Naming>, constructor: Slot) {
        let (syntax, site) = (self.ast[id], self.site);
        self.enter_scope(Some(syntax.scope));
        let prototype = self.allocate_temporary();
        match syntax.heritage {
            Some(heritage) => self.evaluate_into(prototype, heritage),
            None => self.store(prototype, Tree::HOLE),
        }
        let naming =
            syntax.name.map(|name| Naming::Known(self.intern_key(name).packed())).or(naming);
        let part = Part::Constructor { has_initializer: syntax.instance_initializer.is_some() };
        self.store(constructor, self.lower_part_closure(syntax.constructor, part, naming));
        let heritage_site =
            syntax.heritage.map_or(site, |heritage| self.get_expression_site(heritage));
        self.store(
            prototype,
            self.support(class::create, [constructor.into(), prototype.into()], heritage_site),
        );

        let home = |is_static| if is_static { constructor } else { prototype };
        for &member in &self.ast[syntax.members] {
            self.with_temporary_scope(|this| match member {
                ClassMember::Method { key, function, is_static, holder: None } => {
                    this.define_method(home(is_static), key, function, false)
                }
                ClassMember::Method { key, function, is_static, holder: Some(holder) } => {
                    let method = this.lower_closure(function, Some(this.get_key_naming(key, None)));
                    this.initialize(holder, this.with_home(method, home(is_static).into()));
                }
                ClassMember::Field { key, holder: Some(holder), .. } => {
                    let key = this.evaluate_key(key);
                    this.initialize(holder, key);
                }
                ClassMember::Field { .. } | ClassMember::StaticBlock(_) => {}
            });
        }
        if let Some(binding) = syntax.inner_binding {
            self.initialize(binding, constructor.into());
        }
        if let Some(initializer) = syntax.instance_initializer {
            let initializer =
                self.with_home(self.lower_closure(initializer, None), prototype.into());
            self.perform(class::set_initializer, [constructor.into(), initializer], site);
        }
        if let Some(initializer) = syntax.static_initializer {
            self.run_static(initializer, constructor);
        }
        self.leave_scope(Some(syntax.scope));
    }

    /// The body of a class's initialiser: <https://tc39.es/ecma262/#sec-initializeinstanceelements>
    pub(super) fn initialize_members(&mut self, id: ClassId, wants_static: bool) {
        let members = &self.ast[self.ast[id].members];
        self.add_private_methods(members, wants_static);
        for &member in members {
            self.with_temporary_scope(|this| match member {
                ClassMember::Field { key, value, is_static, holder }
                    if is_static == wants_static =>
                {
                    this.site = value.map_or(this.site, |value| this.get_expression_site(value));
                    let evaluated = holder
                        .map(|holder| this.read_binding(holder))
                        .unwrap_or_else(|| this.evaluate_key(key));
                    let naming = Some(this.get_key_naming(key, Some(evaluated)));
                    let value = value
                        .map_or(Tree::UNDEFINED, |value| this.lower_named_value(value, naming));
                    this.define(Slot::THIS.into(), key, evaluated, value, this.site);
                }
                ClassMember::StaticBlock(block) if wants_static => {
                    this.run_static(block, Slot::THIS)
                }
                _ => {}
            });
        }
    }

    fn add_private_methods(&mut self, members: &[ClassMember], wants_static: bool) {
        // By name: a method, or a getter and a setter, which become one property.
        let mut methods = indexmap::IndexMap::new();
        for &member in members {
            if let ClassMember::Method {
                key: Key::Private(name),
                function,
                is_static,
                holder: Some(holder),
            } = member
                && is_static == wants_static
            {
                let role = [FunctionKind::Getter, FunctionKind::Setter]
                    .iter()
                    .position(|&kind| kind == self.ast[function].kind);
                let (_, roles) = methods.entry(self.scopes[name].name).or_insert((name, [None; 3]));
                roles[role.unwrap_or(2)] = Some(self.read_binding(holder));
            }
        }
        for (name, [get, set, method]) in methods.into_values() {
            let (this, name) = (Slot::THIS.into(), self.read(name, self.site));
            let [get, set] = [get, set].map(|half| half.unwrap_or(Tree::UNDEFINED));
            match method {
                Some(method) => self.perform(private::add_method, [this, name, method], self.site),
                None => self.perform(private::add_accessor, [this, name, get, set], self.site),
            }
        }
    }

    fn run_static(&mut self, function: FunctionId, constructor: Slot) {
        let (function, result) = (
            self.with_home(self.lower_closure(function, None), constructor.into()),
            self.allocate_temporary(),
        );
        self.call(function, constructor.into(), &[], result, self.site);
    }

    fn with_home(&self, method: Tree, home: Tree) -> Tree {
        self.support(class::with_home, [method, home], self.site)
    }
}
