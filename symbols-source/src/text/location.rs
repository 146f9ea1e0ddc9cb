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
    /// The characters of `text` that come before the column.
    pub(crate) lead: usize,
}

impl Location {
    const CONTEXT_CHARS: usize = 120;

    pub(crate) fn new(file: &str, line: usize, before: &str, after: &str) -> Self {
        let before_chars = before.chars().count();
        let lead = before_chars.min(Self::CONTEXT_CHARS);
        let shown = before
            .chars()
            .skip(before_chars - lead)
            .chain(after.chars().take(Self::CONTEXT_CHARS));
        let text = shown
            .map(|c| {
                if c.is_control() && c != '\t' {
                    '\u{fffd}'
                } else {
                    c
                }
            })
            .collect();
        Self {
            file: file.to_owned(),
            line,
            column: before_chars + 1,
            text,
            lead,
        }
    }
}
