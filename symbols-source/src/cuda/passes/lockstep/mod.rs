//! Makes CUDA's barriers and warps work on a driver that has only OpenCL's barrier.
//!
//! # The problem
//!
//! In CUDA a thread may return while the others go on to a barrier, and one warp may shuffle while the others do
//! something else. OpenCL has no warps, and asks every work-item of a group to reach each barrier.
//!
//! # The method
//!
//! A *collective* is a barrier, a warp function, a step on `volatile` shared memory, or a call that reaches one. All threads
//! of a block walk through the same text and meet at every collective, but only those that CUDA would have there are
//! *active*. A thread that jumps ahead does not leave the others. It notes in `resume` the label that it wants, and skips
//! every ordinary statement until the walk gets there.
//!
//! ```text
//! if (i >= n) return;          if (i >= n) resume = END;
//! s[t] = in[i];                if (!resume) s[t] = in[i];
//! __syncthreads();             barrier();
//! out[i] = s[t ^ 1];           if (!resume) out[i] = s[t ^ 1];
//! ```
//!
//! So both arms of a branch are walked, and a loop goes round until a vote finds no thread active in it. A helper that is
//! called while some threads may be inactive has a *masked* version, which is told whether its thread is active. The lanes
//! of a warp exchange values through local memory, by the functions of `__cuda_lockstep.h`.
//!
//! None of that is needed where a jump is *uniform*, which means proved to go the same way in all threads of a block. A
//! function in which all threads reach every collective together keeps its text.
//!
//! | Step | File |
//! |---|---|
//! | Find out which functions reach a collective | `waits` |
//! | Note which versions of each are called, and take each through the steps below | `versions`, `pass`, `rewriting` |
//! | Turn a function into a list of statements, collectives, jumps and labels | `list`, `flatten`, `loops` |
//! | Find out which jumps and variables are uniform | `dependence`, `warp_numbers`, `uniformity` |
//! | Let threads meet that wait at different places | `finders`, `regions`, `paths`, `parking`, `renaming` |
//! | Write the list as statements again, with guards and votes | `steps`, `guards` |

mod dependence;
mod finders;
mod flatten;
mod guards;
mod list;
mod loops;
mod parking;
mod pass;
mod paths;
mod regions;
mod renaming;
mod rewriting;
mod steps;
mod uniformity;
mod versions;
mod waits;
mod warp_numbers;

use self::dependence::{Facts, Variance};
use self::finders::Finders;
use self::pass::Pass;
use self::versions::Versions;
use self::waits::WaitsByFunction;
use crate::cuda::settings::Settings;
use crate::cuda::tree::{FunctionId, Linkage, Program, Support};
use crate::settings::device::Device;
use crate::text::diagnostic::Fault;

pub fn run_in_lockstep(program: &mut Program, settings: Settings<'_>) -> Result<(), Fault> {
    let units = program.units.iter();
    let roots: Vec<_> = units.flat_map(|unit| &unit.roots).copied().collect();
    let order = callees_first(program, &roots);
    let waits = WaitsByFunction::new(program, &order);
    if !roots.iter().any(|&root| waits.of_function(root).any()) {
        return Ok(());
    }
    let facts = Facts::proved(program, &order, settings.purpose.is_linked());
    let mut finders = Finders::new(program, &order, &waits);
    let mut versions = versions_of_roots(program, &roots);
    // Callers come first, so all calls of a function are known when its turn comes.
    for &id in order.iter().rev() {
        if !waits.of_function(id).any() {
            continue;
        }
        for version in versions.take(id) {
            let mut pass = Pass {
                unit: program.functions[id].unit,
                program,
                settings,
                waits: &waits,
                facts: &facts,
                versions: &mut versions,
            };
            rewriting::rewrite(&mut pass, &version, &mut finders)
                .map_err(|failure| program.fault(id, failure))?;
        }
    }
    for root in roots {
        if program.functions[root].linkage == Linkage::Kernel {
            prepare_kernel(program, root, settings.environment.device);
        }
    }
    Ok(())
}

/// All functions that the pass may have to rewrite, each after those that it calls.
fn callees_first(program: &Program, roots: &[FunctionId]) -> Vec<FunctionId> {
    let mut starts = Vec::new();
    for unit in &program.units {
        // Parking calls these two, which have collectives of their own.
        starts.push(unit.support(Support::Meet));
        starts.push(unit.support(Support::ActiveMask));
    }
    starts.extend(roots);
    program.reached_from(&starts)
}

/// Requests each root as it is called from outside. A launch gives all threads the same arguments, and other callers may not.
fn versions_of_roots(program: &mut Program, roots: &[FunctionId]) -> Versions {
    let mut versions = Versions::default();
    for &root in roots {
        let function = &program.functions[root];
        let variance = match function.linkage {
            Linkage::Kernel => Variance::Uniform,
            _ => Variance::Varying,
        };
        let arguments = vec![variance; function.parameters.len()];
        versions.request(program, root, false, &arguments);
    }
    versions
}

/// Starts a kernel by clearing the shared memory that its votes and exchanges read.
fn prepare_kernel(program: &mut Program, kernel: FunctionId, device: &Device) {
    let reached = program.reached_from(&[kernel]);
    let reaches = |support| {
        program
            .units
            .iter()
            .any(|unit| reached.contains(&unit.support(support)))
    };
    let mut clearings = Vec::new();
    let exchanges = reaches(Support::Exchange) || reaches(Support::Shuffle);
    if exchanges {
        clearings.push(Support::ClearMissingLanes);
    }
    if reaches(Support::Vote) || reaches(Support::Count) {
        clearings.push(Support::ClearCounters);
    }
    let unit = program.functions[kernel].unit;
    let call = |support| program.support_call(unit, support, Vec::new()).into();
    let calls = clearings.into_iter().map(call).collect();
    program.functions[kernel].prepend(calls);
    if exchanges && device.saves_ids {
        hide_ranks(program);
    }
}

/// Makes the driver compute a thread's rank again after each barrier.
///
/// The driver would otherwise merge the calls and keep the rank in memory. It then no longer sees that neighbouring threads post to
/// neighbouring words, cannot use vectors, and takes twice as long.
fn hide_ranks(program: &mut Program) {
    for unit in &program.units {
        program.functions[unit.support(Support::Rank)].is_opaque = true;
    }
}
