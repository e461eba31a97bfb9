//! Text for a terminal: colours, and a script's own text made harmless.

/// How an account of a run is written as text.
#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Adds calls, returns and the contents of the queues.
    pub is_verbose: bool,
    /// Whether the text has ANSI colour escapes.
    pub has_colors: bool,
}

pub const BOLD: &str = "1";
pub const DIM: &str = "2";
pub const GREEN: &str = "32";
pub const YELLOW: &str = "33";
pub const RED: &str = "31";

impl Style {
    pub(crate) fn paint(self, color: &str, text: &str) -> String {
        let text = escape(text);
        if self.has_colors && !text.is_empty() {
            format!("\x1b[{color}m{text}\x1b[0m")
        } else {
            text
        }
    }
}

/// Whether a terminal would obey it, and not show it.
pub fn is_command(character: char) -> bool {
    // Unicode's Bidi_Control property.
    let is_bidi_control = matches!(
        character,
        '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
    );
    character.is_control() || is_bidi_control
}

/// Shows the characters that a terminal would obey.
pub fn escape(text: &str) -> String {
    text.chars().fold(String::new(), |mut shown, character| {
        match character {
            '\t' => shown.push(' '),
            _ if is_command(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
        shown
    })
}

pub fn shorten(text: &str, width: usize) -> String {
    if text.chars().nth(width).is_some() {
        text.chars().take(width - 1).chain(['…']).collect()
    } else {
        text.into()
    }
}

/// `1 line`, `2 lines`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
