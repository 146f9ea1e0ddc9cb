//! Messages about the user's source.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::location::Location;
use crate::text::names::as_written;
use crate::text::sources::{Pos, Sources};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Severity {
    /// The build failed.
    Error,
    /// The build went on.
    Warning,
    /// More about the diagnostic before this one.
    Note,
}

/// An error, warning or note, ours or the driver's. It displays like a compiler's, with the line and a caret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error, a warning or a note.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, if it is about one place in the source.
    pub location: Option<Location>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            location: None,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        let Some(Location {
            file,
            line,
            column,
            text,
            lead_chars,
        }) = &self.location
        else {
            return write!(f, "{severity}: {}", self.message);
        };
        let indent: String = text
            .chars()
            .take(*lead_chars)
            .map(|c| if c == '\t' { c } else { ' ' })
            .collect();
        let width = line.to_string().len();
        write!(
            f,
            "{file}:{line}:{column}: {severity}: {}\n {line} | {text}\n {:width$} | {indent}^",
            self.message, ""
        )
    }
}

/// An error or a warning as the phases make it, with a position that [`locate`] has yet to turn into a line.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub pos: Pos,
    pub message: Box<str>,
    note: Option<Box<Fault>>,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn new(pos: Pos, message: impl Into<Box<str>>) -> Self {
        Self {
            pos,
            message: message.into(),
            note: None,
        }
    }

    /// Puts a note, which may have its own, after the message.
    pub fn with_note(self, note: Self) -> Self {
        Self {
            note: Some(Box::new(note)),
            ..self
        }
    }

    /// Puts these notes after the message, in order.
    pub fn with_notes(self, notes: Vec<Self>) -> Self {
        let mut chain = None;
        for note in notes.into_iter().rev() {
            chain = Some(Box::new(Self {
                note: chain,
                ..note
            }));
        }
        Self {
            note: chain,
            ..self
        }
    }

    pub fn moved_to(self, pos: Pos) -> Self {
        Self { pos, ..self }
    }

    pub fn too_deep(pos: Pos, what: &str) -> Self {
        Self::new(
            pos,
            format!(
                "{what} are nested deeper than the limit of {}",
                crate::limits::NESTING
            ),
        )
    }
}

/// Looks up the position of each message, and of its notes.
pub(crate) fn locate(faults: &[Fault], severity: Severity, sources: &Sources) -> Vec<Diagnostic> {
    let diagnostic = |fault: &Fault, severity| Diagnostic {
        severity,
        message: as_written(&fault.message),
        location: sources.locate(fault.pos),
    };
    let mut diagnostics = Vec::new();
    for fault in faults {
        diagnostics.push(diagnostic(fault, severity));
        for note in std::iter::successors(fault.note.as_deref(), |it| it.note.as_deref()) {
            diagnostics.push(diagnostic(note, Severity::Note));
        }
    }
    diagnostics
}

/// The candidate that `wrong` is most likely a misspelling of.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let most_edits = wrong.len().div_ceil(3).min(wrong.len().saturating_sub(1));
    let edits_to = |candidate: &str| strsim::osa_distance(&wrong, &candidate.to_lowercase());
    let (edits, nearest) = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(wrong.len()) <= most_edits)
        .map(|candidate| (edits_to(candidate), candidate))
        .min()?;
    (edits <= most_edits).then_some(nearest)
}
