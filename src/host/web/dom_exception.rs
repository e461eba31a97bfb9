//! `DOMException`: <https://webidl.spec.whatwg.org/#idl-DOMException>

use super::idl::Dictionary;
use super::idl::{Interface, Receiver, interface};
use crate::engine::Attributes;
use crate::engine::{JsString, Member, Object, Value, Vm, builtins};
use crate::host::agent::Agent;

pub static DOM_EXCEPTION: Interface = {
    let mut declared = interface!(DOM_EXCEPTION, "DOMException", for Label {
        new(0) = |vm, prototype, args| {
            let message = args.optional_text(vm, 0)?.unwrap_or_default();
            // Only Node accepts an options object instead of the name.
            let (name, cause) = if args.arg(1).is_object() && Agent::from_vm(vm).profile.web.accepts_dom_exception_options {
                let options = Dictionary::from_value(args.arg(1));
                (options.text(vm, "name")?, options.get(vm, "cause")?)
            } else {
                (args.optional_text(vm, 1)?, None)
            };
            let name = name.unwrap_or("Error".into());
            let exception = create(vm, prototype, &name, &message, args.new_target());
            if let Some((exception, cause)) = exception.as_object().zip(cause) {
                exception.put_direct(vm, "cause", cause, Attributes::HIDDEN);
            }
            Ok(exception)
        };
        statics { group CONSTANTS; }
        members {
            get name = |_, label| label.name;
            get message = |_, label| label.message;
            get code = |_, label| code(label.name);
            group CONSTANTS;
        }
    });
    declared.prototype = declared.prototype.inheriting(Some(&builtins::ERROR_PROTOTYPE));
    declared
};

macro_rules! codes {
    ($($code:literal $constant:literal $($name:literal)?,)*) => {
        const CONSTANTS: &[Member] = &[$(Member::constant($constant, $code as f64).enumerable()),*];

        fn code(name: JsString) -> i32 {
            match name.as_ascii() {
                $($(Some($name) => $code,)?)*
                _ => 0,
            }
        }
    };
}

codes! {
    1 "INDEX_SIZE_ERR" "IndexSizeError",
    2 "DOMSTRING_SIZE_ERR",
    3 "HIERARCHY_REQUEST_ERR" "HierarchyRequestError",
    4 "WRONG_DOCUMENT_ERR" "WrongDocumentError",
    5 "INVALID_CHARACTER_ERR" "InvalidCharacterError",
    6 "NO_DATA_ALLOWED_ERR",
    7 "NO_MODIFICATION_ALLOWED_ERR" "NoModificationAllowedError",
    8 "NOT_FOUND_ERR" "NotFoundError",
    9 "NOT_SUPPORTED_ERR" "NotSupportedError",
    10 "INUSE_ATTRIBUTE_ERR" "InUseAttributeError",
    11 "INVALID_STATE_ERR" "InvalidStateError",
    12 "SYNTAX_ERR" "SyntaxError",
    13 "INVALID_MODIFICATION_ERR" "InvalidModificationError",
    14 "NAMESPACE_ERR" "NamespaceError",
    15 "INVALID_ACCESS_ERR" "InvalidAccessError",
    16 "VALIDATION_ERR",
    17 "TYPE_MISMATCH_ERR" "TypeMismatchError",
    18 "SECURITY_ERR" "SecurityError",
    19 "NETWORK_ERR" "NetworkError",
    20 "ABORT_ERR" "AbortError",
    21 "URL_MISMATCH_ERR" "URLMismatchError",
    22 "QUOTA_EXCEEDED_ERR" "QuotaExceededError",
    23 "TIMEOUT_ERR" "TimeoutError",
    24 "INVALID_NODE_TYPE_ERR" "InvalidNodeTypeError",
    25 "DATA_CLONE_ERR" "DataCloneError",
}

struct Label {
    name: JsString,
    message: JsString,
}

impl Receiver for Label {
    fn from_js(vm: &Vm, value: Value) -> Option<Label> {
        let [name, message] = value.as_object()?.get_error_label(vm)?;
        Some(Label { name, message })
    }
}

pub fn create_dom_exception(vm: &Vm, name: &str, message: &str) -> Value {
    create(vm, DOM_EXCEPTION.prototype(vm), name, message, None)
}

fn create(
    vm: &Vm,
    prototype: Object,
    name: &str,
    message: &str,
    constructor: Option<Object>,
) -> Value {
    let exception = vm.create_error(prototype, None, constructor);
    exception.set_error_label(vm, vm.new_string(name), vm.new_string(message));
    exception.into()
}
