//! Why a construct could not be translated.

use super::skim::tokens::At;
use crate::text::diagnostic::Fault;
use crate::text::sources::Pos;

/// An error at a token of the unit at hand.
#[derive(Clone)]
pub struct Failure {
    pub at: At,
    pub message: String,
    pub cause: Cause,
    pub notes: Vec<(At, String)>,
}

/// The kind of a failure. Only what C++ itself forbids may drop a template from an overload set in silence (SFINAE).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The source is not valid C++.
    Invalid,
    /// The source names something that a skipped header may declare.
    Unknown,
    /// The source is outside the subset of C++ that is supported.
    Refused,
    /// The source is over a limit.
    Exhausted,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(at: At, cause: Cause, message: impl Into<String>) -> Self {
        Self {
            at,
            message: message.into(),
            cause,
            notes: Vec::new(),
        }
    }

    pub fn invalid(at: At, message: impl Into<String>) -> Self {
        Self::new(at, Cause::Invalid, message)
    }

    /// The failure for an unsupported construct, which the noun phrase `what` names.
    pub fn refused(at: At, what: &str) -> Self {
        Self::new(
            at,
            Cause::Refused,
            format!("{what} is not supported in device code"),
        )
    }

    pub fn with_note(mut self, at: At, message: impl Into<String>) -> Self {
        self.notes.push((at, message.into()));
        self
    }

    /// The error to report. `positions` has the place of each token of the unit.
    pub fn into_fault(self, positions: &[Pos]) -> Fault {
        let pos = |at: At| positions[at.min(positions.len() - 1)];
        let mut fault = Fault::new(pos(self.at), self.message);
        for (at, message) in self.notes {
            fault = fault.with_note(Fault::new(pos(at), message));
        }
        fault
    }
}

/// Turns a failure of this cause into `None`.
pub fn absent_if<T>(result: Result<T>, cause: Cause) -> Result<Option<T>> {
    match result {
        Err(failure) if failure.cause == cause => Ok(None),
        result => result.map(Some),
    }
}
