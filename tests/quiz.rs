//! The course, the generator and the marking of guesses.

use microtick::{COURSE, HostKind, Level, Options, Question, Search, Source, Style, Topic};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn question(source: Source) -> Question {
    Question::new(source, &Options::default, Search::default())
}

fn ask(code: &str) -> Question {
    question(Source::new("quiz.js", code))
}

#[test]
fn course_covers_every_topic_and_level_with_puzzles_of_one_order() {
    assert!(COURSE.len() >= 40 && COURSE.is_sorted_by_key(|lesson| lesson.level));
    assert!(Topic::ALL.iter().all(|&topic| COURSE.iter().any(|lesson| lesson.topic == topic)));
    assert!(Level::ALL.iter().all(|&level| COURSE.iter().any(|lesson| lesson.level == level)));
    for lesson in COURSE {
        let found = question(lesson.source()).found;
        assert!(found.is_complete() && found.orders.len() == 1, "{}", lesson.title);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 50,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_puzzle_is_reproducible_and_has_one_order(
        level in prop::sample::select(&Level::ALL[..]),
        host in prop::sample::select(&[HostKind::Browser, HostKind::Node][..]),
        seed in 0..1_000_000u64,
    ) {
        let generate = |seed| microtick::random_puzzle(level, host, seed).text;
        let text = generate(seed);
        prop_assert_eq!(&generate(seed), &text);
        prop_assert!((1..4).any(|offset| generate(seed + offset) != text));
        let found = ask(&text).found;
        prop_assert!(found.is_complete() && found.orders.len() == 1 && found.host == host, "{text}");
    }
}

#[test]
fn guess_is_read_as_people_type_it() {
    let question =
        ask("setTimeout(() => console.log('End 2')); console.log('End'); console.log([1, 2]);");
    let is_right = |guess| question.mark(guess, Style::default()).is_right;
    for guess in [
        "End [ 1, 2 ] End 2",
        "end, [ 1, 2 ], end 2",
        "'End' -> '[ 1, 2 ]' → “End 2”",
        "End\r\n[ 1, 2 ]\r\nEnd 2\r\n",
    ] {
        assert!(is_right(guess), "{guess}");
    }
    for guess in ["", "End", "End 2 [ 1, 2 ] End", "End [ 1, 2 ] End 2 End"] {
        assert!(!is_right(guess), "{guess}");
    }
    let numbers = ask(
        "console.log(1); console.log(''); console.warn('w'); console.log({ a: 3 }); console.log(2)",
    );
    for guess in ["1->{a: 3}->2", "[1, {a:3}, 2].", "1 w { a: 3 } 2"] {
        assert!(numbers.mark(guess, Style::default()).is_right, "{guess}");
    }
    assert!(numbers.mark("1 2 a 3", Style::default()).feedback.contains("is { a: 3 }, and not 2."));
    let letters = ask("console.log('a'); console.log('A')");
    assert!(
        letters.mark("aA", Style::default()).is_right
            && !letters.mark("A a", Style::default()).is_right
    );
}

#[test]
fn first_error_is_explained_by_its_rule() {
    let question = ask(
        "setTimeout(() => console.log('c')); queueMicrotask(() => console.log('b')); console.log('a');",
    );
    let feedback = |guess| question.mark(guess, Style::default()).feedback;
    assert!(feedback("a c b").contains("You had 1 line right. The next is b, and not c."));
    assert!(feedback("a c b").contains("Microtasks run before the next task."));
    assert!(feedback("a b").contains("The next is c, but your guess has ended."));
    assert!(feedback("z b c").contains("The first line is a, and not z."));
}

#[test]
fn any_order_of_race_is_right_and_others_are_mentioned() {
    let question = ask("setTimeout(() => console.log('t')); setImmediate(() => console.log('i'));");
    for (guess, other) in [("t i", "i, t"), ("i t", "t, i")] {
        let mark = question.mark(guess, Style::default());
        assert!(mark.is_right && mark.feedback.contains(other), "{}", mark.feedback);
    }
}

#[test]
fn markdown_keeps_script_within_its_fences() {
    let text = ask("console.log('```\\x1b[2J')").to_markdown("Puzzle", None);
    assert!(
        text.contains("````js\nconsole.log('```") && text.contains("````text\n```\\u{1b}[2J\n````"),
        "{text}"
    );
}
