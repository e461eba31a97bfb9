//! Masks the values of environment variables in the text that a trace records about a run.
//!
//! A preview can truncate a value and a script can slice it, so any fragment of
//! [`FRAGMENT_LENGTH`] bytes matches. Printed text is never masked.

use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{Event, ExecutionTrace, Place};

const FRAGMENT_LENGTH: usize = 5;

pub struct Redactor {
    /// In ASCII lower case. A value shorter than [`FRAGMENT_LENGTH`] is one fragment.
    fragments: HashSet<Vec<u8>>,
}

impl Redactor {
    pub fn new(environment: &[(String, String)]) -> Self {
        let mut fragments = HashSet::default();
        for (_, value) in environment.iter().filter(|(_, value)| !value.is_empty()) {
            let value = match value.len() {
                // A flag such as DEBUG=1 matches the preview of that string, not every digit 1.
                1 | 2 => format!("'{value}'").to_ascii_lowercase(),
                _ => value.to_ascii_lowercase(),
            };
            let windows = value.as_bytes().windows(value.len().min(FRAGMENT_LENGTH));
            fragments.extend(windows.map(Vec::from));
        }
        Redactor { fragments }
    }

    /// Replaces each byte of a matching character with `*`, so offsets into `text` stay valid.
    pub fn redact(&self, text: &str) -> String {
        let (lowercase, mut redacted) = (text.to_ascii_lowercase().into_bytes(), text.to_owned());
        for length in 1..=FRAGMENT_LENGTH {
            for (start, window) in lowercase.windows(length).enumerate() {
                if self.fragments.contains(window) {
                    let range =
                        text.floor_char_boundary(start)..text.ceil_char_boundary(start + length);
                    redacted.replace_range(range.clone(), &"*".repeat(range.len()));
                }
            }
        }
        redacted
    }

    pub fn redact_record(&self, record: &mut ExecutionTrace) {
        if self.fragments.is_empty() {
            return;
        }
        let redact_name = |name: &mut Rc<str>| *name = self.redact(name).into();
        for job in &mut record.jobs {
            job.function.iter_mut().chain(&mut job.url).for_each(redact_name);
        }
        for event in &mut record.events {
            match event {
                Event::PromiseSettled { value: Some(text), .. }
                | Event::CallbackAdded { label: text, .. } => *text = self.redact(text),
                Event::Called { function, .. } => redact_name(function),
                Event::Step { variables: Some(variables), .. } => {
                    for (name, preview) in variables {
                        redact_name(name);
                        *preview = self.redact(preview);
                    }
                }
                _ => {}
            }
        }
    }

    /// Masks the sources that the script built for `eval` or `Function`. Files stay as written.
    pub fn redact_generated_sources<'a>(
        &self,
        main_name: &str,
        locations: impl IntoIterator<Item = &'a mut Place>,
    ) {
        if self.fragments.is_empty() {
            return;
        }
        // Each entry retains the original text, so that its address is not reused.
        let mut redacted_texts = HashMap::<*const u8, [Rc<str>; 2]>::default();
        for Place { source_name, text, .. } in locations {
            if source_name != main_name && !Path::new(source_name).is_absolute() {
                let [_, redacted] = redacted_texts
                    .entry(text.as_ptr())
                    .or_insert_with(|| [Rc::clone(text), self.redact(text).into()]);
                *text = Rc::clone(redacted);
            }
        }
    }
}
