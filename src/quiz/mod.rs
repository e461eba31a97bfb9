//! Guessing the order: a course of puzzles, a generator of new ones, and the marking of a guess.

mod course;
mod generator;
mod guess;
mod markdown;
mod question;

pub use course::{COURSE, Lesson};
pub use generator::{random_program, random_puzzle};
pub use question::{Mark, Question};

/// How hard a puzzle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Level 1, for a beginner.
    FirstSteps,
    /// Level 2.
    Easy,
    /// Level 3.
    Medium,
    /// Level 4.
    Hard,
    /// Level 5, the hardest.
    #[doc(alias = "Expert")]
    Vicious,
}

/// What a puzzle is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// `setTimeout` and `setInterval`.
    Timers,
    /// Promise reactions and adoption.
    Promises,
    /// `async` functions and `await`.
    Async,
    /// Exceptions and rejections.
    Errors,
    /// `Promise.all` and the other combinators.
    Combinators,
    /// Generators and async iteration.
    Generators,
    /// What only a page has, such as events and frames.
    Browser,
    /// What only Node has, such as ticks and immediates.
    Node,
}

impl Level {
    /// Easiest first.
    pub const ALL: [Level; 5] =
        [Self::FirstSteps, Self::Easy, Self::Medium, Self::Hard, Self::Vicious];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        ["first-steps", "easy", "medium", "hard", "vicious"][self as usize]
    }
}

impl Topic {
    /// The language's topics, and then the hosts.
    pub const ALL: [Topic; 8] = {
        use Topic::*;
        [Timers, Promises, Async, Errors, Combinators, Generators, Browser, Node]
    };

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        ["timers", "promises", "async", "errors", "combinators", "generators", "browser", "node"]
            [self as usize]
    }
}
