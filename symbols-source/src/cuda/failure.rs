//! Why a construct could not be translated.

use crate::diagnostic::Fault;

#[derive(Clone)]
pub struct Failure {
    pub fault: Fault,
    pub cause: Cause,
}

/// Only what C++ itself forbids may take a template out of the running in silence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It is not valid C++.
    Invalid,
    /// It names something that a skipped header may declare.
    Unknown,
    /// It is outside the subset.
    Refused,
    /// It is over a limit.
    Exhausted,
}

pub type Result<T> = std::result::Result<T, Failure>;
