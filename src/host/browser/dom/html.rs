//! `HTMLElement`, the subclasses that scripts commonly meet, and handlers written in markup.

use html5ever::{QualName, ns};

use super::document::get_document;
use super::element::ELEMENT;
use super::node::set_text;
use super::{Element, click};
use crate::engine::{Call, Completion, Member, Value, Vm};
use crate::host::browser::page;
use crate::host::web::Event;
use crate::host::web::events::{EVENT, Target};
use crate::host::web::idl::{Args, Interface, interface, members};
use crate::source::{SourceFormat, SourceText};

/// Properties that stand for attributes, each as `text` or as a `flag`.
///
/// <https://html.spec.whatwg.org/multipage/common-dom-interfaces.html#reflect>
macro_rules! reflected {
    ($($kind:ident $property:ident $attribute:literal),*) => {
        $crate::host::web::idl::members!("Element" for Element {$(
            attribute $property = |vm, element| reflected!(get $kind vm element $attribute),
                |vm, element, args| {
                    let value = reflected!(set $kind vm args);
                    element.set_attribute(vm, $attribute, value);
                    Completion::Ok(())
                };
        )*})
    };
    (get text $vm:ident $element:ident $attribute:literal) => { $element.get_attribute($vm, $attribute).unwrap_or_default() };
    (get flag $vm:ident $element:ident $attribute:literal) => { $element.has_attribute($vm, $attribute) };
    (set text $vm:ident $args:ident) => { Some($args.text($vm, 0)?) };
    (set flag $vm:ident $args:ident) => { $args.arg(0).to_boolean().then(String::new) };
}

pub(super) use reflected;

/// The `on…` attributes of an element, the document and the window.
pub const GLOBAL_EVENT_HANDLERS: &[Member] = members!("HTMLElement" for Target {
    on blur; on change; on click; on dblclick; on error; on focus; on input; on keydown; on keyup;
    on load; on mousedown; on mousemove; on mouseout; on mouseover; on mouseup; on pointerdown;
    on pointerup; on resize; on scroll; on submit;
});

static HTML_ELEMENT: Interface = interface!(HTML_ELEMENT, "HTMLElement" extends ELEMENT, for Element {
    members {
        get dataset = |vm, element| element.get_dataset(vm);
        attribute innerText = |vm, element| element.0.text(vm),
            |vm, element, args| set_text(vm, element.0, args);
        attribute style = |vm, element| element.get_style(vm),
            |vm, element, args| element.get_style(vm).to_object(vm)?.set(vm, "cssText", args.arg(0));
        group COMMON;
        group GLOBAL_EVENT_HANDLERS;
        fn blur(0) = |vm, element, _| click::blur(vm, element);
        fn click(0) = |vm, element, _| click::dispatch_scripted_click(vm, element);
        fn focus(0) = |vm, element, _| click::focus(vm, element);
    }
});

const COMMON: &[Member] = reflected!(flag hidden "hidden", text lang "lang", text title "title");
const CONTROL: &[Member] = reflected!(flag disabled "disabled", text name "name");
const FIELD: &[Member] = members!("HTMLInputElement" for Element {
    attribute value = value, set_value;
    group CONTROL;
});
const TYPED: &[Member] = members!("HTMLInputElement" for Element {
    attribute type = |vm, element| get_control_type(vm, element), |vm, element, args| {
        args.text(vm, 0).map(|kind| element.set_attribute(vm, "type", Some(kind)))
    };
});

macro_rules! subclasses {
    ($($static:ident $name:literal $tags:pat => [$($members:expr),*],)*) => {
        pub(super) const GLOBALS: &[Member] = &[HTML_ELEMENT.global(), $($static.global()),*];

        $(static $static: Interface = {
            const MEMBERS: &[Member] = &[$(Member::group($members)),*];
            interface!($static, $name extends HTML_ELEMENT, for Element { members { group MEMBERS; } })
        };)*

        pub(super) fn get_interface(name: &QualName) -> &'static Interface {
            match &*name.local {
                _ if name.ns != ns!(html) => &ELEMENT,
                $($tags => &$static,)*
                _ => &HTML_ELEMENT,
            }
        }
    };
}

subclasses! {
    ANCHOR "HTMLAnchorElement" "a" => [reflected!(text href "href")],
    BODY "HTMLBodyElement" "body" => [],
    BUTTON "HTMLButtonElement" "button" => [CONTROL, TYPED, reflected!(text value "value")],
    DIV "HTMLDivElement" "div" => [],
    FORM "HTMLFormElement" "form" => [members!("HTMLFormElement" for Element {
        fn requestSubmit(0) = |vm, form, args| match args.arg(0).is_nullish() {
            true => submit(vm, form),
            false => Err(vm.halt_unsupported("the `submitter` argument of requestSubmit")),
        };
    })],
    IMAGE "HTMLImageElement" "img" => [reflected!(text alt "alt", text src "src")],
    INPUT "HTMLInputElement" "input" => [FIELD, TYPED, members!("HTMLInputElement" for Element {
        attribute checked = |vm, input| is_checked(vm, input),
            |vm, input, args| input.0.set_extra(vm, "checked", args.arg(0).to_boolean());
    })],
    PARAGRAPH "HTMLParagraphElement" "p" => [],
    SCRIPT "HTMLScriptElement" "script" => [
        reflected!(flag defer "defer", text src "src", text type "type"),
        members!("HTMLScriptElement" for Element {
            attribute async = |vm, script| page::is_async(vm, script),
                |vm, script, args| {
                    script.0.set_extra(vm, page::FORCE_ASYNC_CLEARED, true);
                    script.set_attribute(vm, "async", args.arg(0).to_boolean().then(String::new));
                };
            attribute text = |vm, script| script.0.text(vm),
                |vm, script, args| set_text(vm, script.0, args);
        })
    ],
    SELECT "HTMLSelectElement" "select" => [FIELD],
    SPAN "HTMLSpanElement" "span" => [],
    TEMPLATE "HTMLTemplateElement" "template" => [members!("HTMLTemplateElement" for Element {
        get content = |vm, template| template.0.get_container(vm);
    })],
    TEXT_AREA "HTMLTextAreaElement" "textarea" => [FIELD],
}

pub(super) fn is_control(element: Element) -> bool {
    ["button", "input", "select", "textarea"].iter().any(|tag| element.is(tag))
}

pub(super) fn is_disabled(vm: &Vm, element: Element) -> bool {
    is_control(element) && element.has_attribute(vm, "disabled")
}

pub(super) fn is_checked(vm: &Vm, element: Element) -> bool {
    element
        .0
        .get_extra(vm, "checked")
        .map_or_else(|| element.has_attribute(vm, "checked"), Value::to_boolean)
}

pub(super) fn get_control_type(vm: &Vm, element: Element) -> String {
    let default = if element.is("button") { "submit" } else { "text" };
    element.with_attribute(vm, "type", str::to_ascii_lowercase).unwrap_or(default.into())
}

/// Nothing navigates, so the event is all that happens.
pub(super) fn submit(vm: &mut Vm, form: Element) -> Completion<()> {
    Event::new(vm, &EVENT, "submit").bubbling().cancelable().fire(vm, form.0.object()).map(drop)
}

fn value(vm: &mut Vm, field: Element) -> Completion<Value> {
    let options = || field.0.descendant_elements().filter(|element| element.is("option"));
    let source = options()
        .find(|option| option.has_attribute(vm, "selected"))
        .or(options().next())
        .unwrap_or(field);
    match (field.0.get_extra(vm, "value"), source.get_attribute(vm, "value")) {
        (Some(value), _) => Ok(value),
        (None, Some(initial)) => Ok(vm.new_string(&initial).into()),
        (None, None) => source.0.text(vm).map(Value::from),
    }
}

fn set_value(vm: &mut Vm, field: Element, args: Args<'_>) -> Completion<()> {
    let value = if args.arg(0).is_null() { vm.empty_string() } else { args.string(vm, 0)? };
    field.0.set_extra(vm, "value", value);
    Ok(())
}

/// <https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-content-attributes>
pub(super) fn set_inline_handler(vm: &Vm, element: Element, kind: &str, source: Option<String>) {
    let is_for_window =
        element.is("body") && matches!(kind, "error" | "load" | "message" | "pageshow" | "resize");
    let handler = source.map(|source| {
        let captures = [element.0.into(), vm.new_string(&source).into(), Value::UNDEFINED];
        vm.new_function(vm.new_string(&format!("on{kind}")), 1, run_inline_handler, &captures)
    });
    Target(if is_for_window { vm.global_object() } else { element.0.object() })
        .set_handler(vm, kind, handler);
}

/// Compiles the attribute on its first use, with the element and the document in scope.
fn run_inline_handler(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.captured(2).is_undefined() {
        let body = call.captured(1).to_string(vm)?;
        let text = format!(
            "(function () {{ with (arguments[0]) with (this) return function (event) {{\n{body}\n}} }})"
        );
        let script = vm
            .load_script(SourceText::new("<handler>", text.into()), SourceFormat::ReplEntry)
            .map_err(|failure| vm.syntax_error(failure.error.message))?;
        let enclose = vm.run(&script)?;
        call.set_captured(2, vm.call(enclose, call.captured(0), &[get_document(vm).into()])?);
    }
    vm.call(call.captured(2), call.this(), call.args())
}
