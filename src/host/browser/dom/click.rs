//! Clicks, by a user or a script, with what follows from them: focus, check boxes and submission.

use super::document::Dom;
use super::html::{get_control_type, is_checked, is_control, is_disabled, submit};
use super::ui_events::{FOCUS_EVENT, MOUSE_EVENT, POINTER_EVENT};
use super::{Element, Node};
use crate::engine::{Completion, Instance, Value, Vm};
use crate::host::web::Event;
use crate::host::web::events::{EVENT, EventClass};

/// The events of a real click. No script is below them, so microtasks run after each listener.
///
/// <https://w3c.github.io/uievents/#events-mouseevent-event-order>
pub fn dispatch_user_click(vm: &mut Vm, element: Element) -> Completion<()> {
    let target = element.0.object();
    let is_inert = |vm: &Vm| {
        element
            .0
            .list_inclusive_ancestors()
            .filter_map(Node::as_element)
            .any(|it| is_disabled(vm, it))
    };
    let has_mouse_events =
        create_mouse_event(vm, &POINTER_EVENT, "pointerdown").fire(vm, target)?;
    if has_mouse_events
        && !is_inert(vm)
        && create_mouse_event(vm, &MOUSE_EVENT, "mousedown").fire(vm, target)?
    {
        move_focus(
            vm,
            element
                .0
                .list_inclusive_ancestors()
                .filter_map(Node::as_element)
                .find(|&element| is_focusable(vm, element)),
        )?;
    }
    create_mouse_event(vm, &POINTER_EVENT, "pointerup").fire(vm, target)?;
    if has_mouse_events && !is_inert(vm) {
        create_mouse_event(vm, &MOUSE_EVENT, "mouseup").fire(vm, target)?;
    }
    if is_inert(vm) {
        return Ok(());
    }
    activate(vm, element, create_mouse_event(vm, &POINTER_EVENT, "click").with(vm, "detail", 1))
}

/// <https://html.spec.whatwg.org/multipage/interaction.html#dom-click>
pub(super) fn dispatch_scripted_click(vm: &mut Vm, element: Element) -> Completion<()> {
    const IN_PROGRESS: &str = "isBeingClicked";
    if is_disabled(vm, element) || element.0.get_extra(vm, IN_PROGRESS) == Some(Value::TRUE) {
        return Ok(());
    }
    element.0.set_extra(vm, IN_PROGRESS, true);
    let outcome =
        activate(vm, element, create_mouse_event(vm, &POINTER_EVENT, "click").trusted(false));
    element.0.set_extra(vm, IN_PROGRESS, false);
    outcome
}

pub(super) fn focus(vm: &mut Vm, element: Element) -> Completion<()> {
    if is_focusable(vm, element) { move_focus(vm, Some(element)) } else { Ok(()) }
}

pub(super) fn blur(vm: &mut Vm, element: Element) -> Completion<()> {
    if Dom::from_vm(vm).get_focused() == Some(element) { move_focus(vm, None) } else { Ok(()) }
}

fn create_mouse_event(vm: &Vm, class: &'static EventClass, kind: &str) -> Instance<Event> {
    Event::new(vm, class, kind)
        .with(vm, "view", vm.global_object())
        .bubbling()
        .cancelable()
        .composed()
}

/// Fires `click`, and does what the element does unless that is cancelled.
fn activate(vm: &mut Vm, element: Element, click: Instance<Event>) -> Completion<()> {
    let control = element
        .0
        .list_inclusive_ancestors()
        .filter_map(Node::as_element)
        .find(|element| element.is("button") || element.is("input"));
    let kind = control.map(|it| get_control_type(vm, it));
    let was_checked = is_checked(vm, element);
    let is_toggled =
        kind.as_deref() == Some("checkbox") || kind.as_deref() == Some("radio") && !was_checked;
    // The listeners already see the new state.
    if is_toggled {
        element.0.set_extra(vm, "checked", !was_checked);
    }
    let proceeds = click.fire(vm, element.0.object())?;
    if is_toggled && !proceeds {
        element.0.set_extra(vm, "checked", was_checked);
    } else if is_toggled && element.0.is_connected() {
        uncheck_other_radios(vm, element);
        for kind in ["input", "change"] {
            Event::new(vm, &EVENT, kind).bubbling().fire(vm, element.0.object())?;
        }
    } else if proceeds && kind.as_deref() == Some("submit") && element.0.is_connected() {
        let form = element
            .0
            .list_inclusive_ancestors()
            .filter_map(Node::as_element)
            .find(|element| element.is("form"));
        form.map_or(Ok(()), |form| submit(vm, form))?;
    }
    Ok(())
}

fn uncheck_other_radios(vm: &Vm, chosen: Element) {
    let group_of = |element: Element| {
        element.get_attribute(vm, "name").filter(|_| get_control_type(vm, element) == "radio")
    };
    let Some(group) = group_of(chosen) else { return };
    let others = super::get_document(vm)
        .descendant_elements()
        .filter(|&other| other != chosen && group_of(other).as_ref() == Some(&group));
    others.for_each(|other| other.0.set_extra(vm, "checked", false));
}

fn is_focusable(vm: &Vm, element: Element) -> bool {
    let takes_focus = is_control(element)
        || element.is("a") && element.has_attribute(vm, "href")
        || element.has_attribute(vm, "tabindex");
    takes_focus && element.0.is_connected() && !is_disabled(vm, element)
}

/// <https://html.spec.whatwg.org/multipage/interaction.html#focus-update-steps>
fn move_focus(vm: &mut Vm, new: Option<Element>) -> Completion<()> {
    let (dom, old) = (Dom::from_vm(vm), Dom::from_vm(vm).get_focused());
    if old == new {
        return Ok(());
    }
    for (target, focused, [direct, bubbling]) in
        [(old, None, ["blur", "focusout"]), (new, new, ["focus", "focusin"])]
    {
        dom.set_focused(focused);
        if let Some(Element(target)) = target {
            Event::new(vm, &FOCUS_EVENT, direct).composed().fire(vm, target.object())?;
            Event::new(vm, &FOCUS_EVENT, bubbling)
                .composed()
                .bubbling()
                .fire(vm, target.object())?;
        }
    }
    Ok(())
}
