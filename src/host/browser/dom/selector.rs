//! Shows our elements to the `selectors` crate: <https://drafts.csswg.org/selectors/>

use std::borrow::Borrow;
use std::cell::Cell;
use std::fmt::{self, Debug, Write};

use cssparser::{ParseError, ToCss};
use html5ever::{LocalName, Namespace};
use precomputed_hash::PrecomputedHash;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{MatchingForInvalidation, NeedsSelectorFlags, QuirksMode, SelectorCaches};
use selectors::matching::{
    ElementSelectorFlags, MatchingContext, MatchingMode, matches_selector_list,
};
use selectors::parser::{self, ParseRelative, SelectorParseErrorKind};
use selectors::{OpaqueElement, SelectorList};

use super::document::Dom;
use super::tree::WORK_PER_NODE;
use super::{Element, Node, NodeData, html};
use crate::engine::{Completion, Throw, Vm};

/// The library recurses once for each part of a selector, so a longer text is rejected.
const MAX_PARTS: usize = 1000;
const MAX_SELECTOR_BYTES: usize = 100_000;

pub(super) struct Selector {
    list: SelectorList<Dialect>,
    /// Bounds the work of testing one element.
    text_length: usize,
}

impl Selector {
    /// The error is Chromium's.
    pub fn parse(text: &str) -> Result<Selector, String> {
        let is_small = text.len() <= MAX_SELECTOR_BYTES
            && text.split(',').all(|part| part.matches([' ', '>', '+', '~']).count() < MAX_PARTS)
            && text.matches(['(', '[', '{']).count() < MAX_PARTS;
        let list = is_small.then(|| {
            SelectorList::parse(&Dialect, &mut cssparser::Parser::new(text), ParseRelative::No).ok()
        });
        list.flatten()
            .map(|list| Selector { list, text_length: text.len() })
            .ok_or_else(|| format!("'{text}' is not a valid selector."))
    }

    /// Those of `candidates` that match, where `:scope` is `scope`.
    pub fn filter(
        &self,
        vm: &Vm,
        scope: Node,
        candidates: impl Iterator<Item = Element>,
    ) -> impl Iterator<Item = Completion<Element>> {
        let mut caches = SelectorCaches::default();
        candidates.filter_map(move |element| {
            let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
            let mut context = MatchingContext::new(
                MatchingMode::Normal,
                None,
                &mut caches,
                QuirksMode::NoQuirks,
                flags,
                invalidation,
            );
            context.scope_element =
                scope.as_element().map(|_| OpaqueElement::new::<NodeData>(&scope));
            let work_per_element = WORK_PER_NODE + self.text_length;
            let traversal = Traversal { vm, work_per_element, halt: Cell::new(None) };
            traversal.count_element();
            let is_match =
                matches_selector_list(&self.list, Candidate(element, &traversal), &mut context);
            traversal.halt.take().map(Err).or(is_match.then_some(Ok(element)))
        })
    }
}

#[derive(Clone, Debug)]
struct Dialect;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Name(LocalName);

#[derive(Clone, Copy, PartialEq, Eq)]
struct State(&'static str);

/// No pointer moves over our page, and nothing has been visited.
const STATES: &[&str] =
    &["active", "checked", "disabled", "enabled", "focus", "hover", "link", "visited"];

#[derive(Clone, PartialEq, Eq)]
enum NoPseudoElement {}

#[derive(Clone, Copy)]
struct Candidate<'a>(Element, &'a Traversal<'a>);

/// The library cannot be stopped, so after a halt every element appears to have no neighbours.
struct Traversal<'a> {
    vm: &'a Vm,
    work_per_element: usize,
    halt: Cell<Option<Throw>>,
}

impl Traversal<'_> {
    /// `None` once the run has halted.
    fn count_element(&self) -> Option<()> {
        let halt = self.halt.take().or_else(|| self.vm.count_work(self.work_per_element).err());
        let is_running = halt.is_none();
        self.halt.set(halt);
        is_running.then_some(())
    }
}

impl parser::SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Namespace;
    type NamespacePrefix = Name;
    type BorrowedLocalName = str;
    type BorrowedNamespaceUrl = Namespace;
    type NonTSPseudoClass = State;
    type PseudoElement = NoPseudoElement;
}

impl<'i> parser::Parser<'i> for Dialect {
    type Impl = Dialect;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<State, ParseError<Self::Error>> {
        let state = STATES.iter().find(|state| name.eq_ignore_ascii_case(state));
        state
            .map(|state| State(state))
            .ok_or(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement))
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name(text.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        self.0.precomputed_hash()
    }
}

impl ToCss for Name {
    fn to_css<W: Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

impl ToCss for State {
    fn to_css<W: Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, ":{}", self.0)
    }
}

impl parser::NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        matches!(self.0, "active" | "hover")
    }

    fn is_user_action_state(&self) -> bool {
        self.is_active_or_hover() || self.0 == "focus"
    }
}

impl ToCss for NoPseudoElement {
    fn to_css<W: Write>(&self, _: &mut W) -> fmt::Result {
        match *self {}
    }
}

impl parser::PseudoElement for NoPseudoElement {}

impl Debug for Candidate<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}>", self.0.get_local_name())
    }
}

impl Candidate<'_> {
    fn node(&self) -> Node {
        self.0.0
    }

    fn move_to(&self, element: Option<Element>) -> Option<Self> {
        self.1.count_element().and(element).map(|element| Candidate(element, self.1))
    }
}

impl selectors::Element for Candidate<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new::<NodeData>(&self.node())
    }

    fn parent_element(&self) -> Option<Self> {
        self.move_to(self.node().parent()?.as_element())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.move_to(self.node().get_previous_element())
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.move_to(self.node().next_element())
    }

    fn first_element_child(&self) -> Option<Self> {
        self.move_to(self.node().child_elements().next())
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.0.is_html()
    }

    fn has_local_name(&self, name: &str) -> bool {
        &*self.0.get_local_name() == name
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.0.parts().0.borrow(self.1.vm).ns == *namespace
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.parts().0 == other.0.parts().0
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Namespace>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.0.with_attribute(self.1.vm, &name.0, |value| operation.eval_str(value)) == Some(true)
    }

    fn match_non_ts_pseudo_class(&self, state: &State, _: &mut MatchingContext<Dialect>) -> bool {
        match state.0 {
            "checked" => html::is_checked(self.1.vm, self.0),
            "disabled" => html::is_disabled(self.1.vm, self.0),
            "enabled" => html::is_control(self.0) && !html::is_disabled(self.1.vm, self.0),
            "focus" => Dom::from_vm(self.1.vm).get_focused() == Some(self.0),
            "link" => self.is_link(),
            _ => false,
        }
    }

    fn is_link(&self) -> bool {
        self.0.is("a") && self.0.has_attribute(self.1.vm, "href")
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.0.with_attribute(self.1.vm, "id", |own| own == &*id.0) == Some(true)
    }

    fn has_class(&self, class: &Name, _: CaseSensitivity) -> bool {
        self.0.has_class(self.1.vm, &class.0)
    }

    fn is_empty(&self) -> bool {
        self.node()
            .children()
            .all(|child| child.data().is_some_and(|data| data.is_empty() || !child.is_text()))
    }

    fn is_root(&self) -> bool {
        self.node().is_connected() && self.parent_element().is_none()
    }

    // The rest concern shadow trees, pseudo-elements and restyling, of which we have none.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(
        &self,
        pseudo: &NoPseudoElement,
        _: &mut MatchingContext<Dialect>,
    ) -> bool {
        match *pseudo {}
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
