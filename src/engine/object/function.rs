//! What all functions share. A function's `length`, `name` and `prototype` are created only when
//! something first looks at them or adds to them.

use super::Attributes;
use crate::engine::heap::Flags;
use crate::engine::realm::CommonShape;
use crate::engine::recording;
use crate::engine::{
    Completion, Intrinsic, JsString, NativeFn, Object, Throw, Value, Vm, WellKnown, builtins,
};

impl Vm {
    /// <https://tc39.es/ecma262/#sec-createbuiltinfunction>. The function reads `captures` with
    /// [`crate::engine::Call::captured`].
    #[inline]
    pub fn new_function(
        &self,
        name: JsString,
        length: u32,
        function: NativeFn,
        captures: &[Value],
    ) -> Object {
        self.heap.new_native(
            self.get_common_shape(CommonShape::Function),
            name,
            length,
            function,
            captures,
        )
    }

    /// The same, with an empty name.
    #[inline]
    pub fn new_callback(&self, length: u32, function: NativeFn, captures: &[Value]) -> Object {
        self.new_function(self.empty_string(), length, function, captures)
    }

    #[cold]
    pub fn throw_not_a_function(&self, value: Value) -> Throw {
        self.type_error(format_args!("{} is not a function", value.to_typed_display_string(self)))
    }
}

impl Value {
    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_callable().is_some()
    }

    #[inline(always)]
    pub fn as_callable(self) -> Option<Object> {
        self.as_object().filter(|object| object.is_callable())
    }

    #[inline(always)]
    pub fn as_constructor(self) -> Option<Object> {
        self.as_object().filter(|object| object.is_constructor())
    }

    /// Throws unless this is a function.
    #[inline]
    pub fn to_callable(self, vm: &Vm) -> Completion<Object> {
        self.as_callable().ok_or_else(|| vm.throw_not_a_function(self))
    }
}

impl Object {
    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.is(Flags::CALLABLE)
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.is(Flags::CONSTRUCTOR)
    }

    /// Lets `new` call this native.
    pub fn make_constructor(self) {
        self.set_flag(Flags::CONSTRUCTOR, true);
    }

    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
    #[inline]
    pub fn get_instance_prototype(
        self,
        vm: &mut Vm,
        default: &'static Intrinsic,
    ) -> Completion<Object> {
        Ok(self.get_new_target_prototype(vm)?.as_object().unwrap_or_else(|| vm.intrinsic(default)))
    }

    /// The `prototype` property. Where that is no object, the default would come from the
    /// function's realm, which a revoked proxy cannot tell: <https://tc39.es/ecma262/#sec-getfunctionrealm>
    #[inline]
    pub(in crate::engine) fn get_new_target_prototype(self, vm: &mut Vm) -> Completion<Value> {
        let prototype = self.get(vm, vm.names.prototype)?;
        let mut next = (!prototype.is_object()).then_some(self);
        while let Some(function) = next {
            next = match function.downcast::<builtins::Proxy>() {
                Some(proxy) => Some(proxy.get_live_parts(vm, "construct")?.0),
                None => builtins::get_bound_target(function),
            };
        }
        Ok(prototype)
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(
        self,
        vm: &mut Vm,
        default: &'static Intrinsic,
    ) -> Completion<Object> {
        let Some(constructor) = self.get(vm, vm.names.constructor)?.filter_undefined() else {
            return Ok(vm.intrinsic(default));
        };
        let constructor = constructor
            .as_object()
            .ok_or_else(|| vm.type_error("The .constructor property is not an object"))?;
        let species = constructor.get(vm, WellKnown::Species)?;
        if species.is_nullish() {
            return Ok(vm.intrinsic(default));
        }
        species
            .as_constructor()
            .ok_or_else(|| vm.type_error("object.constructor[Symbol.species] is not a constructor"))
    }

    /// What `Function.prototype.toString` gives.
    pub fn get_function_source(self, vm: &Vm) -> String {
        match (self.as_closure(), self.as_native()) {
            (Some(closure), _) => closure.get_source_text(vm),
            (_, Some(native)) => {
                let mut name = native.name().to_string();
                // Deviation: V8 writes `get $&`, which is not the NativeFunction syntax that the
                // specification requires.
                if let Some(key @ ("$&" | "$+" | "$`" | "$'")) = name.strip_prefix("get ") {
                    name = format!("get [\"{key}\"]");
                }
                format!("function {name}() {{ [native code] }}")
            }
            _ => "function () { [native code] }".into(),
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn complete_function(self, vm: &Vm) {
        if self.is(Flags::BARE_FUNCTION) {
            recording::without_recording(|| self.add_function_properties(vm));
        }
    }

    #[inline(never)]
    fn add_function_properties(self, vm: &Vm) {
        self.set_flag(Flags::BARE_FUNCTION, false);
        let (length, name, prototype) = match (self.as_closure(), self.as_native()) {
            (Some(closure), _) => (closure.length(vm), closure.name(), closure.new_prototype(vm)),
            (_, Some(native)) => (native.length(), native.name(), None),
            _ => return,
        };
        self.add_slot(vm, vm.names.length, length.into(), Attributes::CONFIGURABLE);
        self.add_slot(vm, vm.names.name, name.into(), Attributes::CONFIGURABLE);
        if let Some(prototype) = prototype {
            self.add_slot(vm, vm.names.prototype, prototype.into(), Attributes::WRITABLE);
        }
    }
}
