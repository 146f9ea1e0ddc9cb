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

mod calls;
mod closing;
mod idling;
mod meetings;
mod outline;
mod presence;

use std::collections::{BTreeMap, BTreeSet};

pub use self::calls::{calls_kernel, group_waits, reaches_barrier, with_callers};
pub use self::meetings::{Exit, Meetings, Run};
use self::outline::Outline;
use self::presence::Presence;
use super::Input;
use crate::interface::launch::Hidden;
use crate::syntax::{ExprId, Family, Function, Id, Item, Module, Table};
use crate::text::diagnostic::{Fault, Result};

#[derive(Default)]
pub struct Stopping {
    /// The calls after which a work-item may have stopped, each with where it then goes.
    pub exits: BTreeMap<ExprId, Exit>,
    /// The functions that have such calls, or a run with a closing barrier.
    pub functions: BTreeMap<Id<Function>, Meetings>,
}

/// `stops` are the calls of built-ins that stop a work-item. The flags' parameters are added to `needs`.
pub fn plan(
    input: Input<'_>,
    stops: &[ExprId],
    needs: &mut Table<Family, BTreeSet<Hidden>>,
    errors: &mut Vec<Fault>,
) -> Stopping {
    let module = input.module;
    let mut stopping = Stopping::default();
    if stops.is_empty() && !input.environment.device.misjoins_branches {
        return stopping;
    }
    let stops = with_callers(input, stops);
    let waits = with_callers(input, &group_waits(module));
    let outlines = outlines(module, &waits);
    let presence = Presence::new(input, &outlines);
    let mut outlines = outlines.iter().peekable();
    for item in &module.items {
        let Some(function) = item.function else {
            continue;
        };
        let outline = outlines.next_if(|outline| outline.is_of(item));
        let own_stops = calls_in(item, &stops);
        let mut meetings = Meetings::default();
        if let Some(outline) = outline {
            meetings.runs = closing::runs(input, item, outline, &presence);
        }
        for &call in &own_stops {
            match exit_after(module, call, outline, &mut meetings) {
                Ok(exit) => _ = stopping.exits.insert(call, exit),
                Err(error) => errors.push(error),
            }
        }
        if let Some(outline) = outline {
            errors.extend(meeting_of_a_part(module, &meetings, outline, &presence));
            meetings.idling = idling::plan(module, item, outline, &meetings);
        }

        let own_needs = &mut needs[module.functions[function].family];
        if !own_stops.is_empty() {
            own_needs.insert(Hidden::Stopped);
        }
        if meetings.has_meeting_after_run() || !meetings.expressions.is_empty() {
            own_needs.insert(Hidden::GroupStopped);
        }
        if !own_stops.is_empty() || !meetings.runs.is_empty() {
            stopping.functions.insert(function, meetings);
        }
    }
    refuse_called_kernels(input, needs, errors);
    stopping
}

fn calls_in(item: &Item, calls: &BTreeSet<ExprId>) -> Vec<ExprId> {
    let own = item.expressions.start..item.expressions.end;
    calls.range(own).copied().collect()
}

/// The outlines of the functions that wait, in the order of the module's items.
fn outlines<'a>(module: &'a Module, waits: &BTreeSet<ExprId>) -> Vec<Outline<'a>> {
    let mut outlines = Vec::new();
    for item in &module.items {
        let own_waits = calls_in(item, waits);
        if let Some(function) = item.function
            && !own_waits.is_empty()
        {
            let family = module.functions[function].family;
            outlines.push(Outline::new(module, item, family, own_waits));
        }
    }
    outlines
}

/// Where a work-item goes that stops in `call`. `outline` is there if the function waits.
fn exit_after(
    module: &Module,
    call: ExprId,
    outline: Option<&Outline<'_>>,
    meetings: &mut Meetings,
) -> Result<Exit> {
    if module[call].context.in_block {
        let message = "a block cannot stop its work-item, as a failed `assert` here would; assert outside the block";
        return Err(module.fault(call, message));
    }
    let Some(outline) = outline else {
        return Ok(Exit::Return);
    };
    // A helper that waits has had its meetings, so the whole group returns from it in the same state.
    if outline.waits_within(module[call].span).contains(&call) && !calls_kernel(module, call) {
        return Ok(Exit::Return);
    }
    outline.exit(call, meetings)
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

/// A kernel declares the `local` memory of its meetings, and a kernel that is called cannot have such memory.
fn refuse_called_kernels(
    input: Input<'_>,
    needs: &Table<Family, BTreeSet<Hidden>>,
    errors: &mut Vec<Fault>,
) {
    let module = input.module;
    let graph = &input.facts.graph;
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
