//! What the plan says of the way out of one function.

use std::collections::BTreeSet;

use crate::syntax::{ExprId, Id, Span, Statement};
use crate::text::names::Name;

/// Where a work-item goes once it has stopped.
#[derive(Clone, Copy)]
pub enum Exit {
    Return,
    /// It jumps to the meeting at the end of the run with these tokens.
    Run(Span),
    /// It jumps to the meeting at the end of this expression.
    Expression(ExprId),
}

/// The places in one function where its group meets.
#[derive(Default)]
pub struct Meetings {
    pub runs: Vec<Run>,
    pub expressions: BTreeSet<ExprId>,
    /// What a group skips after a fault, if it does not return at once.
    pub idling: Option<Idling>,
}

impl Meetings {
    pub fn has_meeting_after_run(&self) -> bool {
        self.runs.iter().any(|run| run.meets)
    }
}

/// The statements between two that wait.
pub struct Run {
    pub span: Span,
    /// Whether the run is the whole body of an `if` or the like, and has no braces.
    pub needs_braces: bool,
    pub ends_block: bool,
    /// The keyword of the jump that leads where the run's end does.
    pub implied_jump: Option<Name>,
    /// The statements that jump out of the run.
    pub jumps: Vec<Id<Statement>>,
    /// Whether the group shares its flags at the run's end. If not, the run only has a closing barrier.
    pub meets: bool,
}

/// What a group skips while it idles through a helper.
#[derive(Default)]
pub struct Idling {
    /// All the helper's runs.
    pub runs: Vec<SkippedRun>,
    /// The conditions to take as false.
    pub conditions: Vec<ExprId>,
}

pub struct SkippedRun {
    pub span: Span,
    pub needs_braces: bool,
}
