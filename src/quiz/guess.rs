//! Reading a guess. People part their lines with spaces, commas, arrows or line breaks, and quote
//! them or not, so a guess and the output are both compared as words.

pub struct Guess {
    words: Vec<String>,
    ignores_case: bool,
}

/// How far a guess follows one order.
#[derive(Debug, PartialEq, Eq)]
pub enum GuessMatch {
    Whole,
    /// The guess has the line `early` instead of the line `at`.
    Swap {
        at: usize,
        early: usize,
    },
    /// The guess ends before the line `at`.
    Short {
        at: usize,
    },
    /// Instead of the line `at`, which may be past the end, the guess has this.
    Stray {
        at: usize,
        text: String,
    },
}

impl Guess {
    /// Case counts only if it tells two of the words in `lines` apart.
    pub fn read(text: &str, lines: &[String]) -> Self {
        let mut known: Vec<_> = lines
            .iter()
            .flat_map(|line| split_words(line))
            .map(|word| (word.to_lowercase(), word))
            .collect();
        known.sort_unstable();
        let ignores_case =
            !known.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
        let mut guess =
            Guess { words: split_words(text).map(str::to_owned).collect(), ignores_case };
        // Single letters or digits may be run together, as in `ACB`.
        let are_letters = known.iter().all(|(_, word)| word.chars().count() == 1);
        if let ([run], true) = (&guess.words[..], are_letters) {
            guess.words = run.chars().map(String::from).collect();
        }
        guess
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn match_lines(&self, lines: &[String]) -> GuessMatch {
        let mut rest = &self.words[..];
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| has_words(line)) {
            // `end` is the start of `end 2`, so the longest line that fits is the one meant.
            let length = |index: usize| self.match_prefix(rest, &lines[index]);
            let own = self.match_prefix(rest, line);
            let has_longer_match = || {
                (at + 1..lines.len())
                    .rev()
                    .filter_map(|index| Some((length(index)?, index)))
                    .max_by_key(|&(length, _)| length)
            };
            match own {
                Some(length) if self.has_continuation(&rest[length..], &lines[at + 1..]) => {
                    rest = &rest[length..]
                }
                _ if let Some((_, early)) =
                    has_longer_match().filter(|&(length, _)| length > own.unwrap_or(0)) =>
                {
                    return GuessMatch::Swap { at, early };
                }
                Some(length) => rest = &rest[length..],
                None if rest.is_empty() => return GuessMatch::Short { at },
                None => return GuessMatch::Stray { at, text: rest[0].clone() },
            }
        }
        if rest.is_empty() {
            GuessMatch::Whole
        } else {
            GuessMatch::Stray { at: lines.len(), text: rest.join(" ") }
        }
    }

    fn has_continuation(&self, rest: &[String], lines: &[String]) -> bool {
        lines
            .iter()
            .find(|line| has_words(line))
            .map_or(rest.is_empty(), |next| self.match_prefix(rest, next).is_some())
    }

    /// How many words the line has, if `rest` starts with them.
    fn match_prefix(&self, rest: &[String], line: &str) -> Option<usize> {
        let is_same = |own: &str, word: &str| {
            own == word || self.ignores_case && own.to_lowercase() == word.to_lowercase()
        };
        split_words(line)
            .try_fold(0, |length, word| is_same(rest.get(length)?, word).then_some(length + 1))
    }
}

impl GuessMatch {
    /// How many lines were right.
    pub fn get_matched_length(&self) -> usize {
        match *self {
            GuessMatch::Whole => usize::MAX,
            GuessMatch::Swap { at, .. }
            | GuessMatch::Short { at }
            | GuessMatch::Stray { at, .. } => at,
        }
    }
}

fn has_words(line: &str) -> bool {
    split_words(line).next().is_some()
}

pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split("->").flat_map(|part| part.split("=>"));
    parts
        .flat_map(|part| {
            part.split(|character: char| {
                character.is_whitespace() || ",;:→[]{}".contains(character)
            })
        })
        .map(|word| word.trim_end_matches('.').trim_matches(['\'', '"', '`', '‘', '’', '“', '”']))
        .filter(|word| !word.is_empty())
}
