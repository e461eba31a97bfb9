//! The one way to declare an interface: <https://webidl.spec.whatwg.org/#js-interfaces>
//!
//! [`interface!`] makes the static tables. Each row checks `this` and the number of arguments before
//! its closure runs, and converts what the closure returns by [`IntoJs`].
//!
//! ```text
//! static LAMP: Interface = interface!(LAMP, "Lamp" extends EVENT_TARGET, for Instance<Lamp> {
//!     new(1) = |vm, prototype, args| …;     // without this row, `new` throws
//!     statics { fn any(1) = |vm, _, args| …; }
//!     members {
//!         get isLit = |vm, lamp| lamp.is_lit.get();
//!         attribute colour = |vm, lamp| …, |vm, lamp, args| …;
//!         fn toggle(0) = |vm, lamp, args| …;
//!         async warmUp(0) = |vm, lamp, args| …; // gives a promise, and rejects rather than throws
//!         const OFF = 0.0;
//!         on change;                            // `onchange`
//!         group MORE;                           // a table made by `members!`
//!     }
//! });
//! ```

mod arguments;
mod collections;
mod convert;
mod pairs;
mod record;

pub use arguments::{Args, Dictionary};
pub use collections::{Entries, ITERABLE, ITERATOR, Indexed, Items, Named};
pub use convert::{IntoJs, Receiver, buffer_source, sequence};
pub use pairs::{BYTES_PER_PAIR, Pairs, read_pairs};
pub use record::Record;
pub(crate) use record::record_interface;

use crate::engine::{Call, Completion, Intrinsic, Member, Object, Value, Vm};

pub struct Interface {
    pub name: &'static str,
    pub object: Intrinsic,
    pub prototype: Intrinsic,
}

impl Interface {
    /// Its row in a table of globals.
    pub const fn global(&'static self) -> Member {
        Member::intrinsic(self.name, &self.object)
    }

    pub fn prototype(&'static self, vm: &Vm) -> Object {
        vm.intrinsic(&self.prototype)
    }
}

macro_rules! interface {
    ($this:expr, $name:literal $(extends $parent:expr)?, for $receiver:ty {
        $(new($required:literal) = $construct:expr;)?
        $(statics { $($statics:tt)* })?
        $(members { $($members:tt)* })?
    }) => {{
        use $crate::engine::{Intrinsic, Member};
        use $crate::host::web::idl;
        idl::Interface {
            name: $name,
            object: Intrinsic::constructor(
                $name,
                0 $(+ $required)?,
                |vm, call| {
                    $(if true { return idl::construct(vm, call, &$this, $required, $construct); })?
                    idl::throw_illegal_constructor(vm, call, $name)
                },
                Some(&$this.prototype),
            )
            $(.inheriting(Some(&$parent.object)))?
            $(.with(idl::members!($name for () { $($statics)* })))?,
            prototype: Intrinsic::object(&[
                $(Member::group(idl::members!($name for $receiver { $($members)* })),)?
                Member::constructor(&$this.object),
                Member::string_tag($name),
            ])
            $(.inheriting(Some(&$parent.prototype)))?,
        }
    }};
}

/// A table of the rows that [`interface!`] takes.
macro_rules! members {
    ($interface:literal for $receiver:ty {
        $($kind:tt $name:ident $(($required:literal))? $(= $($value:expr),+)?;)*
    }) => {
        &[$($crate::host::web::idl::member!(
            $kind $interface, $receiver, $name $(, $required)? $($(, $value)+)?
        )),*]
    };
}

macro_rules! member {
    (get $interface:literal, $receiver:ty, $name:ident, $get:expr) => {
        $crate::engine::Member::getter(stringify!($name), |vm, call| {
            $crate::host::web::idl::get::<$receiver, _>(vm, call, $get)
        })
        .enumerable()
    };
    (attribute $interface:literal, $receiver:ty, $name:ident, $get:expr, $set:expr) => {
        $crate::engine::Member::accessor(
            stringify!($name),
            |vm, call| $crate::host::web::idl::get::<$receiver, _>(vm, call, $get),
            |vm, call| {
                $crate::host::web::idl::operate::<$receiver, _>(vm, call, $interface, 1, $set)
            },
        )
        .enumerable()
    };
    (fn $interface:literal, $receiver:ty, $name:ident, $required:literal, $run:expr) => {
        $crate::engine::Member::method(stringify!($name), $required, |vm, call| {
            $crate::host::web::idl::operate::<$receiver, _>(vm, call, $interface, $required, $run)
        })
        .enumerable()
    };
    (async $interface:literal, $receiver:ty, $name:ident, $required:literal, $run:expr) => {
        $crate::engine::Member::method(stringify!($name), $required, |vm, call| {
            $crate::host::web::idl::operate::<$receiver, _>(vm, call, $interface, $required, $run)
                .or_else(|throw| Ok(vm.new_rejected_promise(vm.catch(throw)?).into()))
        })
        .enumerable()
    };
    (const $interface:literal, $receiver:ty, $name:ident, $number:expr) => {
        $crate::engine::Member::constant(stringify!($name), $number).enumerable()
    };
    (on $interface:literal, $receiver:ty, $name:ident) => {
        $crate::engine::Member::accessor(
            concat!("on", stringify!($name)),
            |vm, call| {
                $crate::host::web::events::get_handler::<$receiver>(vm, call, stringify!($name))
            },
            |vm, call| {
                $crate::host::web::events::put_handler::<$receiver>(vm, call, stringify!($name))
            },
        )
        .enumerable()
    };
    (group $interface:literal, $receiver:ty, $name:ident) => {
        $crate::engine::Member::group($name)
    };
}

pub(crate) use {interface, member, members};

pub fn construct<R: IntoJs>(
    vm: &mut Vm,
    call: Call<'_>,
    interface: &'static Interface,
    required: usize,
    run: impl FnOnce(&mut Vm, Object, Args<'_>) -> R,
) -> Completion<Value> {
    let args = Args { call, interface: interface.name };
    let Some(new_target) = call.new_target() else {
        return Err(vm.type_error(format_args!(
            "Failed to construct '{}': Please use the 'new' operator, this DOM object constructor \
             cannot be called as a function.",
            interface.name
        )));
    };
    args.require(vm, required)?;
    let prototype = new_target.get_instance_prototype(vm, &interface.prototype)?;
    run(vm, prototype, args).into_js(vm)
}

pub fn throw_illegal_constructor(
    vm: &Vm,
    call: Call<'_>,
    interface: &'static str,
) -> Completion<Value> {
    Err(match call.new_target() {
        Some(_) => Args { call, interface }.type_error(vm, "Illegal constructor"),
        None => vm.type_error("Illegal constructor"),
    })
}

/// A missing `this` is the global object.
pub fn receiver<T: Receiver>(vm: &Vm, call: Call<'_>) -> Completion<T> {
    let this = if call.this().is_nullish() { vm.global_object().into() } else { call.this() };
    T::from_js(vm, this).ok_or_else(|| vm.type_error("Illegal invocation"))
}

pub fn get<T: Receiver, R: IntoJs>(
    vm: &mut Vm,
    call: Call<'_>,
    get: impl FnOnce(&mut Vm, T) -> R,
) -> Completion<Value> {
    let this = receiver(vm, call)?;
    get(vm, this).into_js(vm)
}

pub fn operate<T: Receiver, R: IntoJs>(
    vm: &mut Vm,
    call: Call<'_>,
    interface: &'static str,
    required: usize,
    run: impl FnOnce(&mut Vm, T, Args<'_>) -> R,
) -> Completion<Value> {
    let (this, args) = (receiver(vm, call)?, Args { call, interface });
    args.require(vm, required)?;
    run(vm, this, args).into_js(vm)
}
