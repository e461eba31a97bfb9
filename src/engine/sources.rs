//! The texts that a VM has compiled, and the way from a [`Site`] back to a line and column.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::{Vm, trace_owned_fields};
use crate::source::{PositionMap, SourceText};
use crate::trace::Site;

pub struct SourceFile {
    pub name: String,
    pub text: Rc<str>,
    start: Site,
    positions: PositionMap,
    /// See [`Self::get_padded_text`].
    padded_text: OnceCell<Rc<str>>,
    /// For each line and each `LINE_INDEX_SPACING` bytes, so that a minified file is as quick.
    line_index: OnceCell<Vec<LineIndexEntry>>,
}

#[derive(Clone)]
pub struct Location {
    pub source: Rc<SourceFile>,
    /// In bytes.
    pub offset: usize,
}

#[derive(Clone, Copy)]
struct LineIndexEntry {
    offset: u32,
    line: u32,
    column: u32,
}

const LINE_INDEX_SPACING: u32 = 256;

/// A site can outlive its code, as an error's does, so this much of the latest text always stays.
const RECENT_BYTES: u32 = 64 << 10;

#[derive(Default)]
pub(super) struct Sources {
    /// In the order of their sites.
    list: RefCell<Vec<Rc<SourceFile>>>,
    last_site: Cell<u32>,
}

impl Sources {
    /// `None` once the sites have run out. Code that comes from a string has a name like `<this>`.
    pub fn add(&self, source: SourceText) -> Option<Rc<SourceFile>> {
        let start = self.last_site.get().checked_add(1)?;
        self.last_site.set(start.checked_add(u32::try_from(source.text.len()).ok()?)?);
        let source = Rc::new(SourceFile { start: Site(start), ..SourceFile::unregistered(source) });
        self.list.borrow_mut().push(source.clone());
        Some(source)
    }

    /// Drops the code from strings that can no longer run.
    pub fn remove_unused(&self) {
        self.list.borrow_mut().retain(|source| {
            Rc::strong_count(source) > 1
                || !source.name.starts_with('<')
                || self.last_site.get() - source.end() < RECENT_BYTES
        });
    }
}

trace_owned_fields!(Sources { list, last_site });
trace_owned_fields! {
    SourceFile { name, text, start, positions } unhashed { padded_text, line_index }
}

impl Vm {
    pub fn locate(&self, site: Site) -> Option<Location> {
        let sources = self.sources.list.borrow();
        let source = sources.get(sources.partition_point(|source| source.end() < site.0))?;
        let offset = site.0.checked_sub(source.start.0)? as usize;
        Some(Location { source: source.clone(), offset })
    }
}

impl SourceFile {
    /// A text that no site points into, such as one that did not parse.
    pub fn unregistered(SourceText { name, text, positions }: SourceText) -> Self {
        let (padded_text, line_index) = Default::default();
        SourceFile { name, text, start: Site::default(), positions, padded_text, line_index }
    }

    /// The text, after one line break for each line that precedes it in its file.
    pub fn get_padded_text(&self) -> &Rc<str> {
        match self.positions.line_offset as usize {
            0 => &self.text,
            count => self.padded_text.get_or_init(|| ("\n".repeat(count) + &self.text).into()),
        }
    }

    pub fn site(&self, offset: u32) -> Site {
        Site(self.start.0 + self.positions.map_offset(offset, &self.text))
    }

    pub(super) fn is_in_prefix(&self, offset: u32) -> bool {
        self.positions.is_in_prefix(offset)
    }

    fn end(&self) -> u32 {
        self.start.0 + self.text.len() as u32
    }

    fn build_line_index(&self) -> Vec<LineIndexEntry> {
        let mut here =
            LineIndexEntry { offset: 0, line: 1 + self.positions.line_offset, column: 1 };
        let mut line_index = vec![here];
        let mut characters = self.text.chars().peekable();
        while let Some(character) = characters.next() {
            here.offset += character.len_utf8() as u32;
            here.column += character.len_utf16() as u32;
            let ends_line = matches!(character, '\n' | '\u{2028}' | '\u{2029}')
                || character == '\r' && characters.peek() != Some(&'\n');
            if ends_line {
                here = LineIndexEntry { line: here.line + 1, column: 1, ..here };
            }
            if ends_line
                || here.offset - line_index[line_index.len() - 1].offset >= LINE_INDEX_SPACING
            {
                line_index.push(here);
            }
        }
        line_index
    }
}

impl Location {
    /// The whole line that it is on.
    pub fn get_line_text(&self) -> &str {
        let (before, after) = self.source.text.split_at_checked(self.offset).unwrap_or_default();
        let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        &self.source.text[start..before.len() + after.find(['\n', '\r']).unwrap_or(after.len())]
    }

    /// Both count from one, and the column counts UTF-16 units.
    pub fn get_line_and_column(&self) -> (u32, u32) {
        let line_index = self.source.line_index.get_or_init(|| self.source.build_line_index());
        let near =
            line_index[line_index.partition_point(|mark| mark.offset as usize <= self.offset) - 1];
        let between = self.source.text.get(near.offset as usize..self.offset).unwrap_or_default();
        (near.line, near.column + between.encode_utf16().count() as u32)
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.get_line_and_column();
        write!(out, "{}:{line}:{column}", self.source.name)
    }
}
