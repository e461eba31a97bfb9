//! Layout, in miniature: every element is a block, stacked below the one before it.
//!
//! A block takes its `width` and `height` from its inline style. Without them it is as wide as its
//! parent, and as high as its children or as one line of text.

use foldhash::HashMap;

use crate::engine::HeapSlot;
use crate::engine::{Completion, GcCell, Member, Object, Value, Vm, trace_fields, trace_plain};
use crate::host::browser::dom::{Dom, Element, get_document};
use crate::host::web::idl::{Interface, Record, members, record_interface};

pub const GEOMETRY: &[Member] = members!("Element" for Element {
    fn getBoundingClientRect(0) = |vm, element, _| Ok(get_box(vm, element)?.unwrap_or_default().to_js(vm));
    get clientWidth = |vm, element| measure(vm, element, |rect| rect.width);
    get clientHeight = |vm, element| measure(vm, element, |rect| rect.height);
    get offsetWidth = |vm, element| measure(vm, element, |rect| rect.width);
    get offsetHeight = |vm, element| measure(vm, element, |rect| rect.height);
    get offsetLeft = |vm, element| measure(vm, element, |rect| rect.x);
    get offsetTop = |vm, element| measure(vm, element, |rect| rect.y);
});

pub const VIEWPORT: Rect = Rect { x: 0.0, y: 0.0, width: 800.0, height: 600.0 };
const WORK_PER_BLOCK: usize = 64;
const BODY_MARGIN: f64 = 8.0;
const LINE_HEIGHT: f64 = 18.0;
const UNRENDERED: [&str; 5] = ["head", "script", "style", "template", "noscript"];

pub static RECT: Interface =
    record_interface!(RECT, "DOMRectReadOnly" { x, y, width, height, top, right, bottom, left });

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

trace_plain!(Rect => |it| [it.x, it.y, it.width, it.height].map(f64::to_bits));

#[derive(Default)]
struct Layout {
    /// The elements are all in the document at `version`, which keeps them alive.
    boxes: GcCell<HashMap<Object, Rect>>,
    version: HeapSlot<Option<u64>>,
}

trace_fields!(Layout { boxes, version });

/// A block whose children are being placed.
struct OpenBlock {
    element: Element,
    /// Its height is that of the children so far.
    rect: Rect,
    /// Last first.
    unplaced: Vec<Element>,
}

impl Rect {
    pub fn to_js(self, vm: &Vm) -> Value {
        let Rect { x, y, width, height } = self;
        let fields = [
            ("x", x),
            ("y", y),
            ("width", width),
            ("height", height),
            ("top", y),
            ("right", x + width),
            ("bottom", y + height),
            ("left", x),
        ];
        Record::create(vm, &RECT, &fields.map(|(name, number)| (name, number.into()))).into()
    }

    /// Rectangles that only touch have an empty intersection, rather than none.
    pub fn intersection(self, other: Rect) -> Option<Rect> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = (self.x + self.width).min(other.x + other.width) - x;
        let height = (self.y + self.height).min(other.y + other.height) - y;
        (width >= 0.0 && height >= 0.0).then_some(Rect { x, y, width, height })
    }
}

/// `None` if the element is not rendered.
pub fn get_box(vm: &Vm, element: Element) -> Completion<Option<Rect>> {
    let (layout, root) = (vm.get_state::<Layout>(), get_document(vm).child_elements().next());
    let version = Some(Dom::from_vm(vm).get_version());
    if layout.version.get() != version {
        layout.boxes.replace(vm, root.map_or(Ok(HashMap::default()), |root| lay_out(vm, root))?);
        layout.version.set(version);
    }
    Ok(layout.boxes.borrow(vm).get(&element.0.object()).copied())
}

/// A length in pixels, or a percentage of `whole`.
pub fn parse_length(text: &str, whole: f64) -> Option<f64> {
    match text.strip_suffix('%') {
        Some(percent) => Some(percent.parse::<f64>().ok()? * whole / 100.0),
        None => text.strip_suffix("px").or(Some(text).filter(|&text| text == "0"))?.parse().ok(),
    }
    .filter(|length| length.is_finite())
}

fn measure(vm: &Vm, element: Element, side: fn(Rect) -> f64) -> Completion<f64> {
    Ok(get_box(vm, element)?.map_or(0.0, side).round())
}

fn lay_out(vm: &Vm, root: Element) -> Completion<HashMap<Object, Rect>> {
    let mut boxes = HashMap::default();
    let mut open = vec![begin(vm, root, Rect { height: 0.0, ..VIEWPORT })];
    while let Some(mut block) = open.pop() {
        vm.count_work(WORK_PER_BLOCK)?;
        if let Some(child) = block.unplaced.pop() {
            let child = begin(vm, child, block.rect);
            open.extend([block, child]);
            continue;
        }
        let OpenBlock { element, mut rect, .. } = block;
        if element.0.child_elements().next().is_none()
            && !element.0.text(vm)?.units().trim().is_empty()
        {
            rect.height = LINE_HEIGHT;
        }
        let declared =
            element.get_style_value(vm, "height").filter(|height| !height.ends_with('%'));
        rect.height =
            declared.and_then(|height| parse_length(&height, 0.0)).unwrap_or(rect.height).max(0.0);
        boxes.insert(element.0.object(), rect);
        if let Some(parent) = open.last_mut() {
            parent.rect.height += rect.height + 2.0 * get_margin(element);
        }
    }
    Ok(boxes)
}

fn begin(vm: &Vm, element: Element, parent: Rect) -> OpenBlock {
    let margin = get_margin(element);
    let width =
        element.get_style_value(vm, "width").and_then(|width| parse_length(&width, parent.width));
    let width = width.unwrap_or(parent.width - 2.0 * margin).max(0.0);
    let mut unplaced: Vec<Element> =
        element.0.child_elements().filter(|&child| is_rendered(vm, child)).collect();
    unplaced.reverse();
    OpenBlock {
        element,
        rect: Rect {
            x: parent.x + margin,
            y: parent.y + parent.height + margin,
            width,
            height: 0.0,
        },
        unplaced,
    }
}

fn get_margin(element: Element) -> f64 {
    if element.is("body") { BODY_MARGIN } else { 0.0 }
}

fn is_rendered(vm: &Vm, element: Element) -> bool {
    !UNRENDERED.iter().any(|tag| element.is(tag))
        && !element.has_attribute(vm, "hidden")
        && element.get_style_value(vm, "display").as_deref() != Some("none")
}
