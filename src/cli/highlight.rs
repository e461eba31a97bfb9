//! Code in colour.

use std::fmt::Write;

use crate::Style;
use crate::explain::style::{DIM, GREEN, RED, YELLOW, escape};
use crate::syntax::highlight::{Category, categorize};

/// A program with its lines numbered.
pub fn format_listing(style: Style, code: &str) -> String {
    let code = code.trim_end().replace("\r\n", "\n").replace('\t', "    ");
    let (mut painted, mut copied) = (String::new(), 0);
    let mut add = |part: &str, paint: &dyn Fn(&str) -> String| {
        painted += &part.split('\n').map(paint).collect::<Vec<_>>().join("\n");
    };
    for (range, category) in categorize(&code) {
        add(&code[copied..range.start], &escape);
        add(&code[range.clone()], &|line| style.paint(get_color(category), line));
        copied = range.end;
    }
    add(&code[copied..], &escape);
    (1..).zip(painted.lines()).fold(String::new(), |mut text, (number, line)| {
        let gap = if line.is_empty() { "" } else { " " };
        _ = writeln!(text, "{}{gap}{line}", style.paint(DIM, &format!("{number:>4} │")));
        text
    })
}

/// The colours that the console gives to values of the same kinds.
pub fn get_color(category: Category) -> &'static str {
    match category {
        Category::Comment => "90",
        Category::Keyword => "35",
        Category::Constant => YELLOW,
        Category::Text => GREEN,
        Category::RegExp => RED,
    }
}
