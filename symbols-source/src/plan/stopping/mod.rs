//! Plans how a work-item leaves its kernel after a fault.
//!
//! It sets a private flag and returns, and each caller looks at the flag and returns too. That is all, unless the
//! function *waits*: it or a helper has a barrier, which every work-item of a group must reach. One that returned
//! alone would hang its group, and on PoCL it would be carried on past its `assert`. So there a group leaves together.
//!
//! OpenCL demands that all of a group reach a statement that waits. The statements between two of those are a *run*,
//! which a group therefore enters together. A work-item that faults skips the rest of its run. At the end of the run the
//! group *meets*: it shares the flags through `local` memory, and returns if any is set.
//!
//! ```text
//! assert(i < n);                 if (!(i < n)) { stopped = 1; goto meet; }
//! if (done) break;               if (done) { jump = 1; goto meet; }
//! s[t] = a[i];                   s[t] = a[i];
//!                                meet: if (any in the group has stopped) return;
//!                                if (jump == 1) break;
//! barrier(...);                  barrier(...);
//! ```
//!
//! A jump out of the run is put off until after the meeting, so that every work-item comes to it. A fault in a statement
//! that itself waits, as in `sum(at(p, i))`, has its meeting at the end of an expression that the whole group evaluates.
//!
//! A helper that returns ahead of a barrier is costly on PoCL, which copies the rest of the kernel for each way through
//! the barriers: eight calls take minutes to compile. So where it can, a group *idles* to the helper's end instead. It
//! skips every run, takes a condition that depends on one as false, and passes the barriers that are left.

mod closing;
mod idling;
mod outline;
mod presence;

use std::collections::{BTreeMap, BTreeSet};

pub use self::idling::Idling;
use self::outline::Outline;
use self::presence::Presence;
use super::Input;
use crate::analysis::CallGraph;
use crate::builtins::waits_for_group;
use crate::interface::launch::Hidden;
use crate::syntax::{ExprId, ExprKind, Family, Function, Id, Item, Module, Span, Statement, Table};
use crate::text::diagnostic::Fault;
use crate::text::names::Name;

#[derive(Default)]
pub struct Stopping {
    /// The calls after which a work-item may have stopped, each with where it then goes.
    pub exits: BTreeMap<ExprId, Exit>,
    /// The functions that have such calls, or a run with a closing barrier.
    pub functions: BTreeMap<Id<Function>, Meetings>,
}

#[derive(Clone, Copy)]
pub enum Exit {
    Return,
    /// To the meeting at the end of the run with these tokens.
    Run(Span),
    /// To the meeting at the end of this expression.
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

pub struct Run {
    pub span: Span,
    /// Whether it is the whole body of an `if` or the like, and has no braces.
    pub needs_braces: bool,
    pub ends_block: bool,
    /// The keyword of the jump that leads where its end does.
    pub implied_jump: Option<Name>,
    /// The statements that jump out of it.
    pub jumps: Vec<Id<Statement>>,
    /// Whether the group shares its flags at its end. If not, it only has a closing barrier.
    pub meets: bool,
}

/// `stops` are the calls of built-ins that stop a work-item. The flags' parameters are added to `needs`.
pub fn plan(
    input: Input<'_>,
    stops: &[ExprId],
    needs: &mut Table<Family, BTreeSet<Hidden>>,
    errors: &mut Vec<Fault>,
) -> Stopping {
    let module = input.module;
    let closes_runs = input.environment.device.misjoins_branches;
    let mut stopping = Stopping::default();
    if stops.is_empty() && !closes_runs {
        return stopping;
    }
    let stops = with_callers(input, stops);
    let waits = with_callers(input, &group_waits(module));
    let outline = |item| {
        let &Item {
            function,
            expressions,
            ..
        } = item;
        let own = Vec::from_iter(waits.range(expressions.start..expressions.end).copied());
        let family = module.functions[function.filter(|_| !own.is_empty())?].family;
        Some(Outline::new(module, item, family, own))
    };
    let outlines = Vec::from_iter(module.items.iter().filter_map(outline));
    let presence = Presence::new(input, &outlines);
    let mut remaining = outlines.iter();
    for item in &module.items {
        let Some(function) = item.function else {
            continue;
        };
        let own = item.expressions.start..item.expressions.end;
        let outline = waits
            .range(own.clone())
            .next()
            .and_then(|_| remaining.next());
        let mut meetings = Meetings::default();
        if let Some(outline) = outline.as_ref().filter(|_| closes_runs) {
            meetings.runs = closing::runs(input, item, outline);
            meetings
                .runs
                .retain(|run| presence.is_whole(outline, run.span));
        }
        for &call in stops.range(own.clone()) {
            // A helper that waits has had its meetings, so the whole group returns from it in the same state.
            let is_uniform = waits.contains(&call) && !calls_kernel(module, call);
            let exit = match &outline {
                _ if module[call].context.in_block => Err(module.fault(
                    call,
                    "a block cannot stop its work-item, as a failed `assert` here would; assert outside the block",
                )),
                Some(outline) if !is_uniform => outline.exit(call, &mut meetings),
                _ => Ok(Exit::Return),
            };
            match exit {
                Ok(exit) => _ = stopping.exits.insert(call, exit),
                Err(error) => errors.push(error),
            }
        }
        if let Some(outline) = outline {
            errors.extend(meeting_of_a_part(module, &meetings, outline, &presence));
        }
        let family = module.functions[function].family;
        let may_stop = stops.range(own).next().is_some();
        let meets_after_run = meetings.runs.iter().any(|run| run.meets);
        if may_stop {
            needs[family].insert(Hidden::Stopped);
        }
        if meets_after_run || !meetings.expressions.is_empty() {
            needs[family].insert(Hidden::GroupStopped);
        }
        let may_idle = !module.families[family].is_kernel
            && meets_after_run
            && meetings.expressions.is_empty();
        if let Some(outline) = outline.as_ref().filter(|_| may_idle) {
            meetings.idling = idling::plan(module, item, outline);
        }
        if may_stop || !meetings.runs.is_empty() {
            stopping.functions.insert(function, meetings);
        }
    }
    refuse_called_kernels(input, needs, errors);
    stopping
}

/// The error for the first meeting that only a part of a group may come to.
fn meeting_of_a_part(
    module: &Module,
    meetings: &Meetings,
    outline: &Outline<'_>,
    presence: &Presence<'_>,
) -> Option<Fault> {
    let runs = meetings
        .runs
        .iter()
        .filter(|run| run.meets)
        .map(|run| run.span);
    let mut places = runs.chain(meetings.expressions.iter().map(|&id| module[id].span));
    let place = places.find(|&place| !presence.is_whole(outline, place))?;
    let message = "an `assert` can fail from here on, where only a part of a group may be, and a barrier under a condition may follow; \
        take the barrier out of its condition, or build with `-DNDEBUG`";
    Some(module.text.fault(place.start, message))
}

/// The calls of built-ins that a whole group must come to.
pub fn group_waits(module: &Module) -> Vec<ExprId> {
    let is_wait = |&call: &ExprId| match module[call].kind {
        ExprKind::Call { callee, .. } if !module[call].context.is_unevaluated => module
            .driver_name(callee)
            .is_some_and(|name| waits_for_group(module.spelling(name))),
        _ => false,
    };
    module
        .expressions
        .iter()
        .map(|(id, _)| id)
        .filter(is_wait)
        .collect()
}

pub fn calls_kernel(module: &Module, call: ExprId) -> bool {
    match module[call].kind {
        ExprKind::Call { callee, .. } => module
            .family(callee)
            .is_some_and(|family| module.families[family].is_kernel),
        _ => false,
    }
}

/// `calls`, and the calls of each function that can reach one of them.
pub fn with_callers(input: Input<'_>, calls: &[ExprId]) -> BTreeSet<ExprId> {
    let (module, graph) = (input.module, &input.facts.graph);
    let reaches = reaching(module, graph, calls);
    let mut all = BTreeSet::from_iter(calls.iter().copied());
    for &(name, family) in &graph.mentions {
        if reaches[family] && !module[name].context.is_unevaluated {
            let parent = module[module.outer(name)].parent;
            all.extend(parent.filter(|&it| matches!(module[it].kind, ExprKind::Call { .. })));
        }
    }
    all
}

/// A kernel declares the `local` memory of its meetings, and a kernel that is called cannot have such memory.
fn refuse_called_kernels(
    input: Input<'_>,
    needs: &Table<Family, BTreeSet<Hidden>>,
    errors: &mut Vec<Fault>,
) {
    let (module, graph) = (input.module, &input.facts.graph);
    let meets = graph.above(&needs.map(|_, own| own.contains(&Hidden::GroupStopped)));
    for (id, family) in module.families.iter() {
        if family.is_kernel && meets[id] && graph.is_called(id) {
            let message = format!(
                "the kernel `{}` has an `assert` among barriers, so it cannot also be called as a function; \
                 move its body into a helper",
                module.family_name(id)
            );
            errors.push(module.text.fault(module.family_token(id), message));
        }
    }
}

/// Whether each function has a barrier, or calls one that has.
pub fn reaches_barrier(module: &Module, graph: &CallGraph) -> Table<Family, bool> {
    reaching(module, graph, &group_waits(module))
}

fn reaching(module: &Module, graph: &CallGraph, calls: &[ExprId]) -> Table<Family, bool> {
    let mut has_call: Table<Family, bool> = module.families.blank();
    for caller in calls.iter().filter_map(|&call| module.caller(call)) {
        has_call[caller] = true;
    }
    graph.above(&has_call)
}
