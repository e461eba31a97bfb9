//! A program with every order that it can print, against which a guess is marked.

use std::fmt::Write;

use super::guess::{Guess, GuessMatch, split_words};
use crate::explain::style::{BOLD, DIM, GREEN, RED, count, shorten};
use crate::explain::{Explanation, Style, explain};
use crate::explore::{Exploration, Order, Search, explore};
use crate::runtime::Options;
use crate::source::Source;
use crate::trace::Detail;

const MAX_OTHER_ORDERS_SHOWN: usize = 5;
const MAX_SHOWN_ORDER_LENGTH: usize = 300;

/// A program, with the orders that it can print.
pub struct Question {
    /// The program whose output is to be predicted.
    pub source: Source,
    /// The orders that count as correct answers.
    pub found: Exploration,
    options: Options,
    /// The distinct standard outputs, the usual one first, each with its index in `found`.
    pub(super) answers: Vec<(Vec<String>, usize)>,
}

/// What a guess earned.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Whether the guess is one of the possible orders.
    pub is_right: bool,
    /// For a terminal. It explains the first error, and mentions the other orders.
    pub feedback: String,
}

impl Question {
    /// ```
    /// use microtick::{Options, Question, Search, Source, Style};
    ///
    /// let source = Source::new("quiz.js", "setTimeout(() => console.log('a')); console.log('b');");
    /// let question = Question::new(source, &Options::default, Search::default());
    ///
    /// assert!(question.mark("b, a", Style::default()).is_right);
    /// assert!(!question.mark("a, b", Style::default()).is_right);
    /// ```
    pub fn new(source: Source, options: &(dyn Fn() -> Options + Sync), search: Search<'_>) -> Self {
        let found = explore(&source, options, search);
        let mut seen = foldhash::HashSet::default();
        let answers = found.orders.iter().map(Order::lines).zip(0..);
        let answers = answers.filter(|(lines, _)| seen.insert(lines.clone())).collect();
        // An interrupt is for the search. Marking takes one more run, whenever the guess comes.
        Question { source, found, options: Options { is_interrupted: None, ..options() }, answers }
    }

    /// For a guess that is typed line by line: whether it is still no more than a part of one.
    pub fn awaits_more(&self, guess: &str) -> bool {
        let Some((usual, _)) = self.answers.first() else { return false };
        let is_line = |typed: &str| {
            usual.iter().any(|line| {
                Guess::read(typed, usual).match_lines(std::slice::from_ref(line))
                    == GuessMatch::Whole
            })
        };
        let max_length = self
            .answers
            .iter()
            .map(|(lines, _)| lines.iter().flat_map(|line| split_words(line)).count())
            .max();
        guess.lines().next().is_some_and(is_line)
            && Some(Guess::read(guess, usual).len()) < max_length
    }

    /// Any possible order is right, with or without what goes to standard error.
    pub fn mark(&self, guess: &str, style: Style) -> Mark {
        let has_errors_too = |order: &Order| {
            let all: Vec<_> = order.all_lines().map(|(_, line)| line.to_owned()).collect();
            Guess::read(guess, &all).match_lines(&all) == GuessMatch::Whole
        };
        let with_errors = self
            .found
            .orders
            .iter()
            .find(|order| has_errors_too(order))
            .map(|order| order.lines().join("\n"));
        let guess = with_errors.as_deref().unwrap_or(guess);
        let matches =
            self.answers.iter().map(|(lines, _)| Guess::read(guess, lines).match_lines(lines));
        let best =
            matches.enumerate().min_by_key(|(_, fit)| std::cmp::Reverse(fit.get_matched_length()));
        let Some((answer, fit)) = best else {
            return Mark { is_right: false, feedback: "No run came to its end.\n".into() };
        };
        let (lines, order) = &self.answers[answer];
        let line = |index: usize| style.paint(GREEN, &lines[index]);
        let error = |at: usize, what: String| {
            let start = match at {
                0 => "The first line".into(),
                _ => format!("You had {} right. The next", count(at, "line")),
            };
            format!("{} {start} {what}\n", style.paint(&format!("{BOLD};{RED}"), "Not quite."))
        };
        let mut feedback = match &fit {
            GuessMatch::Whole => style.paint(&format!("{BOLD};{GREEN}"), "Right!") + "\n",
            &GuessMatch::Swap { at, early } => {
                let why = self.create_explanation(*order).why(at, early, style);
                error(at, format!("is {}, and not {}.\n\n{why}", line(at), line(early)))
            }
            &GuessMatch::Short { at } => {
                error(at, format!("is {}, but your guess has ended.", line(at)))
            }
            GuessMatch::Stray { at, text } => {
                let instead = if *at < lines.len() { line(*at) } else { "the end".into() };
                error(*at, format!("is {instead}, and not {}.", style.paint(RED, text)))
            }
        };
        if fit != GuessMatch::Whole {
            let verb = if self.answers.len() > 1 { "It can print:" } else { "It prints:" };
            _ = writeln!(feedback, "{} {}", style.paint(BOLD, verb), format_inline(lines, style));
        }
        let errors = self.found.orders[*order].error_lines();
        let errors: Vec<_> =
            errors.map(|line| line.strip_suffix('\r').unwrap_or(line).to_owned()).collect();
        if !errors.is_empty() {
            _ = writeln!(
                feedback,
                "On standard error, which you may leave out: {}",
                format_inline(&errors, style)
            );
        }
        self.write_other_orders(&mut feedback, answer, style);
        Mark { is_right: fit == GuessMatch::Whole, feedback }
    }

    /// Of one of the orders that were found.
    pub(super) fn create_explanation(&self, order: usize) -> Explanation {
        let options = self.found.orders[order].schedule.replay(&self.source, self.options.clone());
        explain(&self.source, options.expect("a search's own schedule fits"), Detail::Jobs)
    }

    fn write_other_orders(&self, text: &mut String, answer: usize, style: Style) {
        let others = self.answers.len() - 1;
        if others > 0 {
            let cause = if self.found.has_race() { "" } else { ", depending on Math.random" };
            _ = writeln!(text, "Race: {} would be right too{cause}:", count(others, "other order"));
        } else {
            _ = writeln!(text, "{}", self.found.summary());
        }
        let rest = self.answers.iter().enumerate().filter(|&(index, _)| index != answer);
        for (_, (lines, _)) in rest.take(MAX_OTHER_ORDERS_SHOWN) {
            _ = writeln!(text, "  {}", format_inline(lines, style));
        }
        if others > MAX_OTHER_ORDERS_SHOWN {
            _ = writeln!(text, "  {}", style.paint(DIM, "… `microtick explore` lists them all."));
        }
        if others > 0 && !self.found.is_complete() {
            _ = writeln!(
                text,
                "{}",
                style.paint(
                    DIM,
                    "The search could not rule out further orders; `microtick explore` says why."
                )
            );
        }
    }
}

fn format_inline(lines: &[String], style: Style) -> String {
    let row = if lines.is_empty() { "(nothing)".into() } else { lines.join(", ") };
    style.paint(GREEN, &shorten(&row, MAX_SHOWN_ORDER_LENGTH))
}
