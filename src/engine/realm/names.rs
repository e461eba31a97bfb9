//! The keys that hot code uses, interned once when the realm is made. Keep the list short: each
//! costs start-up time, and any other key can be given as text.

use crate::engine::{PropertyKey, Vm, trace_fields};

macro_rules! names {
    ($($field:ident $text:literal),* $(,)?) => {
        #[derive(Clone, Copy)]
        pub struct Names {
            $(pub $field: PropertyKey),*
        }

        trace_fields!(Names { $($field),* });

        impl Names {
            pub(in crate::engine) const PLACEHOLDERS: Self = Self { $($field: PropertyKey::index(0)),* };

            pub(in crate::engine) fn new(vm: &Vm) -> Self {
                Self { $($field: vm.intern_text($text)),* }
            }
        }
    };
}

names! {
    empty "",
    bigint "bigint",
    boolean "boolean",
    callee "callee",
    configurable "configurable",
    constructor "constructor",
    default "default",
    done "done",
    enumerable "enumerable",
    function "function",
    get "get",
    length "length",
    message "message",
    name "name",
    next "next",
    number "number",
    object "object",
    prototype "prototype",
    resolve "resolve",
    r#return "return",
    set "set",
    stack "stack",
    string "string",
    symbol "symbol",
    then "then",
    to_string "toString",
    undefined "undefined",
    value "value",
    value_of "valueOf",
    writable "writable",
}
