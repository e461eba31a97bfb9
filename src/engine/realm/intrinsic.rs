//! Built-in objects as static data. Each becomes an object the first time that a realm needs it.

use super::Member;
use crate::engine::heap::Flags;
use crate::engine::object::ShapeKind;
use crate::engine::recording;
use crate::engine::{Attributes, NativeFn, Object, Value, Vm, builtins};

/// Must be a `static`, since its address is its identity.
pub struct Intrinsic {
    kind: Kind,
    parent: Option<&'static Intrinsic>,
    members: &'static [Member],
}

enum Kind {
    Object,
    Function {
        name: &'static str,
        length: u32,
        function: NativeFn,
        prototype: Option<&'static Intrinsic>,
        is_constructor: bool,
    },
    Custom(fn(&Vm, Option<Object>) -> Object),
}

impl Intrinsic {
    /// Inherits from `Object.prototype`.
    pub const fn object(members: &'static [Member]) -> Self {
        Self { kind: Kind::Object, parent: Some(&builtins::OBJECT_PROTOTYPE), members }
    }

    /// `create` is given the prototype, and makes an object of some special kind.
    pub const fn custom(
        create: fn(&Vm, Option<Object>) -> Object,
        members: &'static [Member],
    ) -> Self {
        Self { kind: Kind::Custom(create), ..Self::object(members) }
    }

    /// Inherits from `Function.prototype`.
    pub const fn function(name: &'static str, length: u32, function: NativeFn) -> Self {
        let kind =
            Kind::Function { name, length, function, prototype: None, is_constructor: false };
        Self { kind, parent: Some(&builtins::FUNCTION_PROTOTYPE), members: &[] }
    }

    /// `function` serves both calls and `new`. The prototype lists its own [`Member::constructor`].
    pub const fn constructor(
        name: &'static str,
        length: u32,
        function: NativeFn,
        prototype: Option<&'static Self>,
    ) -> Self {
        let kind = Kind::Function { name, length, function, prototype, is_constructor: true };
        Self { kind, ..Self::function(name, length, function) }
    }

    pub const fn inheriting(self, parent: Option<&'static Self>) -> Self {
        Self { parent, ..self }
    }

    pub const fn with(self, members: &'static [Member]) -> Self {
        Self { members, ..self }
    }

    fn id(&'static self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Vm {
    #[inline]
    pub fn intrinsic(&self, intrinsic: &'static Intrinsic) -> Object {
        self.find_intrinsic(intrinsic)
            .unwrap_or_else(|| recording::without_recording(|| self.create_intrinsic(intrinsic)))
    }

    /// `None` if nothing has needed it yet, and so nothing has changed it.
    #[inline]
    pub fn find_intrinsic(&self, intrinsic: &'static Intrinsic) -> Option<Object> {
        self.realm.intrinsics.borrow().get(&intrinsic.id()).copied()
    }

    #[cold]
    fn create_intrinsic(&self, intrinsic: &'static Intrinsic) -> Object {
        let parent = intrinsic.parent.map(|parent| self.intrinsic(parent));
        // An alias in the parent may have needed this one.
        if let Some(object) = self.find_intrinsic(intrinsic) {
            return object;
        }
        let object = match intrinsic.kind {
            Kind::Object => self.new_object_with_prototype(parent),
            Kind::Custom(create) => create(self, parent),
            Kind::Function { name, length, function, is_constructor, .. } => {
                let shape = self.get_root_shape(parent, ShapeKind::FUNCTION);
                let object =
                    self.heap.new_native(shape, self.new_string(name), length, function, &[]);
                object.set_flag(Flags::CONSTRUCTOR, is_constructor);
                object
            }
        };
        self.realm.intrinsics.borrow_mut().insert(intrinsic.id(), object);
        if let Kind::Function { prototype: Some(prototype), .. } = intrinsic.kind {
            object.put_direct(
                self,
                self.names.prototype,
                Value::from(self.intrinsic(prototype)),
                Attributes::NONE,
            );
        }
        if !intrinsic.members.is_empty() {
            object.install(self, intrinsic.members);
            object.set_flag(Flags::INTRINSIC, true);
        }
        object
    }
}
