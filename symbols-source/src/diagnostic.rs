//! Messages about the user's source.

use std::fmt;

use crate::sources::{Pos, Sources};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The build failed.
    Error,
    /// The build went on.
    Warning,
    /// More about the diagnostic before this one.
    Note,
}

/// A place in a file that the user wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    lead: usize,
}

impl Location {
    const CONTEXT_CHARS: usize = 120;

    pub(crate) fn new(file: &str, line: usize, before: &str, after: &str) -> Self {
        let before_chars = before.chars().count();
        let lead = before_chars.min(Self::CONTEXT_CHARS);
        let shown = before.chars().skip(before_chars - lead).chain(after.chars().take(Self::CONTEXT_CHARS));
        let text = shown.map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }).collect();
        Self { file: file.to_owned(), line, column: before_chars + 1, text, lead }
    }
}

/// An error, warning or note, ours or the driver's. It displays like a compiler's, with the line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, if it is about one place in the source.
    pub location: Option<Location>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), location: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        let Some(Location { file, line, column, text, lead }) = &self.location else {
            return write!(f, "{severity}: {}", self.message);
        };
        let indent: String = text.chars().take(*lead).map(|c| if c == '\t' { c } else { ' ' }).collect();
        let width = line.to_string().len();
        write!(f, "{file}:{line}:{column}: {severity}: {}\n {line} | {text}\n {:width$} | {indent}^", self.message, "")
    }
}

/// A message whose position has not been looked up yet.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub pos: Pos,
    pub message: Box<str>,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn new(pos: Pos, message: impl Into<Box<str>>) -> Self {
        Self { pos, message: message.into() }
    }

    pub fn too_deep(pos: Pos, what: &str) -> Self {
        Self::new(pos, format!("{what} are nested deeper than the limit of {}", crate::limits::NESTING))
    }

    pub fn locate(self, severity: Severity, sources: &Sources) -> Diagnostic {
        Diagnostic { severity, message: self.message.into(), location: sources.locate(self.pos) }
    }
}

/// The candidate that `wrong` is most likely a misspelling of.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let allowed = wrong.len().div_ceil(3).min(wrong.len().saturating_sub(1));
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(wrong.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&wrong, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
