//! `element.style`, a view of the `style` attribute: <https://drafts.csswg.org/cssom/#the-cssstyledeclaration-interface>
//!
//! Deviation: names and values are kept as they are given. Nothing is checked, normalised or
//! expanded from a shorthand.

use cssparser::{Delimiter, ParseError, Parser};
use indexmap::IndexMap;

use super::attributes::PARSED_BYTES_PER_BYTE;
use super::dataset::to_kebab_case;
use super::{Element, Node};
use crate::engine::{Completion, Instance, JsString, Value, Vm, trace_fields};
use crate::host::web::idl::{Entries, Interface, Named, interface};

static STYLE: Interface = interface!(STYLE, "CSSStyleDeclaration", for Instance<Named<Style>> {
    members {
        attribute cssText = |vm, style| serialize(&style.get_declarations(vm)),
            |vm, style, args| {
                let text = args.text(vm, 0)?;
                vm.check_working_memory(PARSED_BYTES_PER_BYTE * text.len())?;
                style.store(vm, &parse(&text));
                Ok(())
            };
        get length = |vm, style| style.get_declarations(vm).len();
        fn getPropertyValue(1) = |vm, style, args| args.text(vm, 0).map(|name| style.value(vm, &name));
        fn removeProperty(1) = |vm, style, args| {
            let name = args.text(vm, 0)?;
            let old = style.value(vm, &name);
            style.set(vm, name, Value::NULL).map(|()| old)
        };
        fn setProperty(2) = |vm, style, args| {
            if args.arg(2).to_boolean() {
                return Err(vm.halt_unsupported("the `priority` argument of style.setProperty"));
            }
            args.text(vm, 0).and_then(|name| style.set(vm, name, args.arg(1)))
        };
    }
});

struct Style(Node);

trace_fields!(Style { 0 });

impl Element {
    /// The value of a property, such as `height`, in the `style` attribute.
    pub fn get_style_value(self, vm: &Vm, property: &str) -> Option<String> {
        self.with_attribute(vm, "style", parse)?.swap_remove(property)
    }

    pub(super) fn get_style(self, vm: &Vm) -> Value {
        self.0.get_or_create_extra(vm, "style", || {
            vm.new_exotic(STYLE.prototype(vm), Named(Style(self.0)))
        })
    }
}

impl Style {
    fn get_declarations(&self, vm: &Vm) -> IndexMap<String, String> {
        Element(self.0).with_attribute(vm, "style", parse).unwrap_or_default()
    }

    fn value(&self, vm: &Vm, property: &str) -> String {
        Element(self.0).get_style_value(vm, property).unwrap_or_default()
    }

    fn store(&self, vm: &Vm, declarations: &IndexMap<String, String>) {
        Element(self.0).set_attribute(vm, "style", Some(serialize(declarations)));
    }

    /// `null` or an empty value removes the property. Setting the value that it has does nothing.
    fn set(&self, vm: &mut Vm, property: String, value: Value) -> Completion<()> {
        let value =
            if value.is_nullish() { String::new() } else { value.to_string(vm)?.to_string() };
        if value.trim() != self.value(vm, &property) {
            let mut declarations = self.get_declarations(vm);
            declarations.insert(property, value.trim().into());
            declarations.retain(|_, value| !value.is_empty());
            self.store(vm, &declarations);
        }
        Ok(())
    }
}

impl Entries for Style {
    fn names(&self, vm: &Vm) -> Vec<String> {
        self.get_declarations(vm).into_keys().collect()
    }

    fn read(&self, vm: &Vm, name: JsString) -> Option<Value> {
        Some(vm.new_string(&self.value(vm, &to_kebab_case(name))).into())
    }

    fn write(&self, vm: &mut Vm, name: JsString, value: Option<Value>) -> Completion<()> {
        value.map_or(Ok(()), |value| self.set(vm, to_kebab_case(name), value))
    }
}

fn parse(text: &str) -> IndexMap<String, String> {
    let (mut parser, mut declarations) = (Parser::new(text), IndexMap::new());
    while !parser.is_exhausted() {
        let declaration =
            parser.parse_until_after(Delimiter::Semicolon, |parser| -> Result<_, ParseError<()>> {
                let name = parser.expect_ident()?.to_string();
                parser.expect_colon()?;
                let start = parser.position();
                while parser.next().is_ok() {}
                let name = if name.starts_with("--") { name } else { name.to_ascii_lowercase() };
                Ok((name, parser.slice_from(start).trim().to_owned()))
            });
        declarations.extend(declaration.ok().filter(|(_, value)| !value.is_empty()));
    }
    declarations
}

fn serialize(declarations: &IndexMap<String, String>) -> String {
    declarations
        .iter()
        .map(|(name, value)| format!("{name}: {value};"))
        .collect::<Vec<_>>()
        .join(" ")
}
