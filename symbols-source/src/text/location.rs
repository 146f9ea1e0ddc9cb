//! A place in a file, as messages show it.

use serde::{Deserialize, Serialize};

/// A place in a file that the user wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The file's path, the name of an in-memory header, or `<source>`.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line's text, shortened around the column if it is very long.
    pub text: String,
    /// How many characters of `text` come before the column.
    pub(crate) lead_chars: usize,
}

impl Location {
    /// How much of a long line is shown on each side of the column.
    const CONTEXT_CHARS: usize = 120;

    /// `before` and `after` are the line's text on each side of the place.
    pub(crate) fn new(file: &str, line: usize, before: &str, after: &str) -> Self {
        let before_chars = before.chars().count();
        let lead_chars = before_chars.min(Self::CONTEXT_CHARS);
        let lead = before.chars().skip(before_chars - lead_chars);
        let rest = after.chars().take(Self::CONTEXT_CHARS);
        Self {
            file: file.to_owned(),
            line,
            column: before_chars + 1,
            text: lead.chain(rest).map(printable).collect(),
            lead_chars,
        }
    }
}

/// Keeps a control character of the source from reaching the user's terminal.
fn printable(character: char) -> char {
    if character.is_control() && character != '\t' {
        char::REPLACEMENT_CHARACTER
    } else {
        character
    }
}
