//! New puzzles, put together at random from the pieces that people write them with.

mod templates;

use std::fmt::Write;

use fastrand::Rng;

use self::templates::{TEMPLATES, Template, TemplateSet};
use super::Level;
use crate::engine::Member;
use crate::explore::{Search, explore};
use crate::host::profiles::HostKind;
use crate::host::scenario::Scenario;
use crate::runtime::{Options, Outcome};
use crate::source::Source;

/// In a piece: a `console.log` of the next label, a place for statements, and a function's name.
const LOG: &str = "LOG";
const BODY: &str = "BODY";
const NAME: &str = "NAME";
const NAMES: [&str; 8] =
    ["main", "load", "save", "fetchUser", "render", "start", "update", "check"];
const NOUNS: [&str; 4] = ["promise", "result", "ready", "task"];
/// The same for a variable.
const NOUN: &str = "NOUN";
const MAX_SCHEDULES: usize = 200;

/// A puzzle with exactly one order. Unless it is for Node, it prints the same in both hosts.
pub fn random_puzzle(level: Level, host: HostKind, seed: u64) -> Source {
    let step = level as usize;
    let options = GeneratorOptions {
        level,
        template_set: if has_ticks(host) { TemplateSet::Node } else { TemplateSet::Portable },
        templates: 3 + step.div_ceil(3),
        depth: step.min(1),
        lines: 4 + step..=6 + 2 * step,
    };
    options.follow(seed)
}

/// A longer and stranger program with one order, for comparing engines.
pub fn random_program(host: HostKind, seed: u64) -> Source {
    let template_set = if has_ticks(host) { TemplateSet::FuzzNode } else { TemplateSet::Fuzz };
    GeneratorOptions {
        level: Level::Vicious,
        template_set,
        templates: 6,
        depth: 3,
        lines: 15..=300,
    }
    .follow(seed)
}

fn has_ticks(host: HostKind) -> bool {
    Member::is_among(host.get_profile().globals, "process")
}

struct GeneratorOptions {
    level: Level,
    template_set: TemplateSet,
    /// At the top level.
    templates: usize,
    depth: usize,
    /// Of output.
    lines: std::ops::RangeInclusive<usize>,
}

struct ProgramBuilder<'a> {
    options: &'a GeneratorOptions,
    random: &'a mut Rng,
    names: usize,
    nouns: usize,
}

impl GeneratorOptions {
    fn follow(&self, seed: u64) -> Source {
        let mut random = Rng::with_seed(seed);
        loop {
            let mut builder = ProgramBuilder {
                options: self,
                names: random.usize(..NAMES.len() / 2),
                nouns: 0,
                random: &mut random,
            };
            let text = builder.generate_program();
            let header =
                if self.template_set.has_node() { "// microtick: --host node\n" } else { "" };
            let source = Source::new(
                "puzzle.js",
                &(header.to_owned() + &insert_labels(&text, random.bool())),
            );
            if self.accepts(&source) {
                return source;
            }
        }
    }

    fn accepts(&self, source: &Source) -> bool {
        let only_order = |host| {
            let options = || Options {
                scenario: Scenario { host: Some(host), ..Scenario::default() },
                ..Options::default()
            };
            let found = explore(
                source,
                &options,
                Search {
                    max_schedules: MAX_SCHEDULES,
                    checks_guarantee: false,
                    ..Search::default()
                },
            );
            let is_sound =
                found.is_complete() && found.orders.len() == 1 && found.outcome == Outcome::Done;
            is_sound.then(|| found.orders[0].lines())
        };
        let Some(lines) = only_order(HostKind::Node) else { return false };
        let is_top_to_bottom = lines.is_sorted_by_key(|line| (line.len(), line.clone()));
        // The hosts' timers differ, so each has to be asked.
        self.lines.contains(&lines.len())
            && !is_top_to_bottom
            && (self.template_set.has_node() || only_order(HostKind::Browser) == Some(lines))
    }
}

impl ProgramBuilder<'_> {
    /// One piece is of the very level that was asked for, and one is Node's if the puzzle is.
    fn generate_program(&mut self) -> String {
        let GeneratorOptions { level, template_set, templates, depth, .. } = *self.options;
        let mut chosen = vec![self.pick(|template| {
            template.level == level && template.template_set == TemplateSet::Portable
        })];
        if template_set.has_node() {
            chosen.push(self.pick(|template| template.template_set == TemplateSet::Node));
        }
        while chosen.len() < templates {
            chosen
                .push(self.pick(|template| chosen.iter().all(|other| other.code != template.code)));
        }
        self.random.shuffle(&mut chosen);
        let mut parts: Vec<_> =
            chosen.into_iter().map(|template| self.fill(template, depth)).collect();
        if self.random.bool() {
            parts.insert(0, format!("{LOG};"));
        }
        parts.push(format!("{LOG};"));
        parts.join("\n\n") + "\n"
    }

    fn pick(&mut self, predicate: impl Fn(&Template) -> bool) -> &'static Template {
        let is_allowed = |template: &&Template| {
            template.level <= self.options.level
                && self.options.template_set.includes(template.template_set)
        };
        let choices: Vec<_> =
            TEMPLATES.iter().filter(is_allowed).filter(|template| predicate(template)).collect();
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, template: &Template, depth: usize) -> String {
        let mut code = template.code.to_owned();
        for placeholder in ["NAME2", NAME, NOUN] {
            if code.contains(placeholder) {
                let (words, used) = match placeholder {
                    NOUN => (&NOUNS[..], &mut self.nouns),
                    _ => (&NAMES[..], &mut self.names),
                };
                let round = Some(*used / words.len() + 1).filter(|&round| round > 1);
                let word = words[*used % words.len()].to_owned()
                    + &round.map(|it| it.to_string()).unwrap_or_default();
                code = code.replace(placeholder, &word);
                *used += 1;
            }
        }
        let lines = code.lines().map(|line| match line.strip_suffix(BODY) {
            Some(indent) => self
                .generate_body(depth)
                .lines()
                .map(|line| format!("{indent}{line}").trim_end().to_owned())
                .collect(),
            None => vec![line.to_owned()],
        });
        lines.flatten().collect::<Vec<_>>().join("\n")
    }

    fn generate_body(&mut self, depth: usize) -> String {
        if depth == 0 || self.random.u8(..4) == 0 {
            return format!("{LOG};");
        }
        // A person nests one-liners, and keeps the larger pieces at the top.
        let is_strange = self.options.template_set.includes(TemplateSet::Fuzz);
        let template = self.pick(|template| is_strange || !template.code.contains('\n'));
        format!("{LOG};\n{}", self.fill(template, depth - 1))
    }
}

/// Labels the logs from top to bottom.
fn insert_labels(code: &str, wants_letters: bool) -> String {
    let has_letters = wants_letters && code.matches(LOG).count() <= 26;
    let mut parts = code.split(LOG);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.zip(0u32..).fold(first, |mut text, (part, index)| {
        _ = match char::from_u32(u32::from('A') + index).filter(|_| has_letters) {
            Some(letter) => write!(text, "console.log('{letter}'){part}"),
            None => write!(text, "console.log({}){part}", index + 1),
        };
        text
    })
}
