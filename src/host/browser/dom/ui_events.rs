//! The classes of the events that only a page has: <https://w3c.github.io/uievents/>

use crate::engine::Member;
use crate::host::web::events::{EVENT, EventClass, event_class};

pub(super) const GLOBALS: &[Member] = &[
    UI_EVENT.interface.global(),
    FOCUS_EVENT.interface.global(),
    KEYBOARD_EVENT.interface.global(),
    MOUSE_EVENT.interface.global(),
    POINTER_EVENT.interface.global(),
    WHEEL_EVENT.interface.global(),
    COMPOSITION_EVENT.interface.global(),
    INPUT_EVENT.interface.global(),
    PAGE_TRANSITION_EVENT.interface.global(),
];

pub(super) static UI_EVENT: EventClass = event_class!(UI_EVENT, "UIEvent" extends EVENT, 1 { detail: Integer, view: Target, which: Unsigned });

pub(super) static FOCUS_EVENT: EventClass =
    event_class!(FOCUS_EVENT, "FocusEvent" extends UI_EVENT, 1 { relatedTarget: Target });

pub(super) static KEYBOARD_EVENT: EventClass = event_class!(
    KEYBOARD_EVENT, "KeyboardEvent" extends UI_EVENT, 1 {
        altKey: Boolean, charCode: Unsigned, code: Text, ctrlKey: Boolean, isComposing: Boolean, key: Text,
        keyCode: Unsigned, location: Unsigned, metaKey: Boolean, repeat: Boolean, shiftKey: Boolean,
    }
);

pub(super) static MOUSE_EVENT: EventClass = event_class!(
    MOUSE_EVENT, "MouseEvent" extends UI_EVENT, 1 {
        altKey: Boolean, button: Integer, buttons: Unsigned, clientX: Number, clientY: Number,
        ctrlKey: Boolean, metaKey: Boolean, movementX: Integer, movementY: Integer,
        relatedTarget: Target, screenX: Number, screenY: Number, shiftKey: Boolean,
    }
);

pub(super) static POINTER_EVENT: EventClass = event_class!(
    POINTER_EVENT, "PointerEvent" extends MOUSE_EVENT, 1 {
        isPrimary: Boolean, pointerId: Integer, pointerType: Text, pressure: Number, tiltX: Integer,
        tiltY: Integer, twist: Integer,
    }
);

static WHEEL_EVENT: EventClass = event_class!(
    WHEEL_EVENT, "WheelEvent" extends MOUSE_EVENT, 1 {
        deltaMode: Unsigned, deltaX: Number, deltaY: Number, deltaZ: Number,
    }
);

pub(super) static COMPOSITION_EVENT: EventClass =
    event_class!(COMPOSITION_EVENT, "CompositionEvent" extends UI_EVENT, 1 { data: Text });

static INPUT_EVENT: EventClass = event_class!(
    INPUT_EVENT, "InputEvent" extends UI_EVENT, 1 {
        data: Nullable, inputType: Text, isComposing: Boolean,
    }
);

pub static PAGE_TRANSITION_EVENT: EventClass = event_class!(
    PAGE_TRANSITION_EVENT, "PageTransitionEvent" extends EVENT, 1 { persisted: Boolean }
);
