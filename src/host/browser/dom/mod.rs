//! A small DOM: <https://dom.spec.whatwg.org>. A node is its JavaScript object, so the collector
//! frees what is detached. `html5ever` parses and writes the markup, and `selectors` matches.
//!
//! The document is made when something first needs it.

mod attributes;
mod class_list;
mod click;
mod dataset;
mod document;
mod element;
mod html;
mod lists;
mod markup;
mod missing;
mod mutation;
mod node;
mod observer;
mod selector;
mod serialize;
mod style;
mod tree;
mod ui_events;

pub use click::dispatch_user_click;
pub use document::{Dom, ReadyState, find, find_element_by_id, get_document, set_hidden};
pub use html::GLOBAL_EVENT_HANDLERS;
pub(super) use markup::Parser;
pub use missing::get_missing_element_help;
pub use tree::{Element, Node, NodeData};
pub use ui_events::PAGE_TRANSITION_EVENT;

use crate::engine::{Attributes, Member};

pub const GLOBALS: &[Member] = &[
    Member::computed("document", |vm| get_document(vm).into()).attributes(Attributes::ENUMERABLE),
    Member::group(node::GLOBALS),
    Member::group(html::GLOBALS),
    Member::group(ui_events::GLOBALS),
    document::DOCUMENT.global(),
    element::ELEMENT.global(),
    lists::HTML_COLLECTION.global(),
    lists::NODE_LIST.global(),
    observer::MUTATION_OBSERVER.global(),
    observer::MUTATION_RECORD.global(),
];
