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
//! | Turn a function into a list of statements, collectives, jumps and labels | `flatten`, `loops` |
//! | Find out which jumps and variables are uniform | `dependence`, `warp_numbers`, `uniformity` |
//! | Let threads meet that wait at different places | `finders`, `regions`, `paths`, `parking` |
//! | Write the list as statements again, with guards and votes | `steps`, `guards` |

mod dependence;
mod finders;
mod flatten;
mod guards;
mod loops;
mod parking;
mod paths;
mod regions;
mod steps;
mod uniformity;
mod waits;
mod warp_numbers;

use rustc_hash::FxHashMap;

use self::dependence::{Facts, Variance};
use self::finders::{Finders, Regions};
use self::flatten::{Flat, Item};
use self::uniformity::{Analysis, Entry, RealJumps};
use self::waits::WaitsByFunction;
use crate::cuda::failure::Result;
use crate::cuda::naming;
use crate::cuda::tree::{Expr, ExprKind, FunctionId, Kind, Linkage, Primitive, Program, Support};
use crate::layout::Scalar;
use crate::settings::device::Device;
use crate::settings::options::Options;
use crate::syntax::Value;
use crate::text::diagnostic::Fault;

/// `is_linked` says whether the program has units in other languages too.
pub fn run_in_lockstep(
    program: &mut Program,
    is_linked: bool,
    device: &Device,
    options: &Options,
) -> std::result::Result<(), Fault> {
    let roots: Vec<_> = program
        .units
        .iter()
        .flat_map(|unit| &unit.roots)
        .copied()
        .collect();
    // Parking calls these two, which have collectives of their own.
    let supports = program
        .units
        .iter()
        .flat_map(|unit| [Support::Meet, Support::ActiveMask].map(|it| unit.support(it)));
    let order = program.reached_from(&supports.chain(roots.iter().copied()).collect::<Vec<_>>());
    let waits = WaitsByFunction::new(program, &order);
    if !roots.iter().any(|&root| waits.of_function(root).any()) {
        return Ok(());
    }
    let facts = Facts::proved(program, &order, is_linked);
    let mut finders = Finders::new(program, &order, &waits);
    let mut versions = Versions::default();
    for &root in &roots {
        let variance = if program.functions[root].linkage == Linkage::Kernel {
            Variance::Uniform
        } else {
            Variance::Varying
        };
        versions.request(
            program,
            root,
            false,
            &vec![variance; program.functions[root].parameters.len()],
        );
    }
    // Callers come first, so all calls of a function are known when its turn comes.
    for &id in order
        .iter()
        .rev()
        .filter(|&&id| waits.of_function(id).any())
    {
        // The masked version is made from the original, which the other then replaces.
        for is_masked in [true, false] {
            if let Some(version) = versions.requests.remove(&(id, is_masked)) {
                let unit = program.functions[id].unit;
                let pass = Pass {
                    program,
                    waits: &waits,
                    facts: &facts,
                    device,
                    options,
                    versions: &mut versions,
                    unit,
                };
                pass.rewrite(id, version, &mut finders)
                    .map_err(|failure| program.fault(id, failure))?;
            }
        }
    }
    for root in roots {
        prepare_kernel(program, root, device);
    }
    Ok(())
}

/// Starts a kernel by clearing the shared memory that its votes and exchanges read.
fn prepare_kernel(program: &mut Program, kernel: FunctionId, device: &Device) {
    if program.functions[kernel].linkage != Linkage::Kernel {
        return;
    }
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

/// Makes the driver work a thread's rank out again after each barrier.
///
/// It would otherwise merge the calls and keep the rank in memory. It then no longer sees that neighbouring threads post to
/// neighbouring words, cannot use vectors, and takes twice as long.
fn hide_ranks(program: &mut Program) {
    for unit in &program.units {
        program.functions[unit.support(Support::Rank)].is_opaque = true;
    }
}

/// The versions of functions that calls have asked for, by the original and whether they are masked.
#[derive(Default)]
struct Versions {
    requests: FxHashMap<(FunctionId, bool), Version>,
}

struct Version {
    id: FunctionId,
    is_masked: bool,
    /// The worst that any call gives each parameter.
    parameters: Vec<Variance>,
}

impl Versions {
    /// The function that a call with such arguments must go to.
    fn request(
        &mut self,
        program: &mut Program,
        original: FunctionId,
        is_masked: bool,
        arguments: &[Variance],
    ) -> FunctionId {
        let version = self
            .requests
            .entry((original, is_masked))
            .or_insert_with(|| {
                let mut id = original;
                if is_masked {
                    let mut masked = program.functions[original].clone();
                    masked.name = naming::encoded("m", "") + &masked.name;
                    masked
                        .parameters
                        .push(program.names.variable("is_active", Kind::Bool.into()));
                    id = program.functions.push(masked);
                }
                Version {
                    id,
                    is_masked,
                    parameters: arguments.to_vec(),
                }
            });
        for (parameter, &argument) in version.parameters.iter_mut().zip(arguments) {
            *parameter = argument.max(*parameter);
        }
        version.id
    }
}

/// What the rewriting of one function works with.
struct Pass<'a> {
    program: &'a mut Program,
    waits: &'a WaitsByFunction,
    facts: &'a Facts,
    device: &'a Device,
    options: &'a Options,
    versions: &'a mut Versions,
    /// The function's unit.
    unit: usize,
}

impl Pass<'_> {
    fn rewrite(
        mut self,
        original: FunctionId,
        version: Version,
        finders: &mut Finders<'_>,
    ) -> Result<()> {
        let function = self.program.functions[original].clone();
        if let Some(definition) = function.definition {
            let definition = self.versions.request(
                self.program,
                definition,
                version.is_masked,
                &version.parameters,
            );
            self.program.functions[version.id].definition = Some(definition);
            return Ok(());
        }
        let entry = Entry::new(&function, &version.parameters, version.is_masked);
        let mut flat = flatten::flatten(
            function.statements(),
            &function.result,
            self.waits,
            &mut self.program.names,
        );
        let has_steps = flat.items.iter().any(steps::is_step);
        steps::drop_needless_steps(&mut flat);
        let analysis = uniformity::analyze(&flat, &entry, RealJumps::All, self.facts);
        let mut own = self.program.functions[version.id].clone();
        let yields = function.linkage == Linkage::Kernel && self.waits.of_function(original).yields;
        let regions = if yields {
            // The thread that ends the wait may be anywhere.
            let everything = 0..flat.items.len() - 1;
            Regions {
                ranges: vec![everything],
                ranked_axes: None,
            }
        } else {
            finders.regions(self.program, original, &flat, &entry, &analysis.positions)
        };
        own.ranked_axes = regions.ranked_axes;
        let needs_flags = has_steps
            || !regions.ranges.is_empty()
            || analysis.has_partial_collective
            || self.must_lose_uniform_branches(&flat, &entry);
        if !needs_flags {
            // All threads reach every collective together, so the function keeps its text.
            self.request_callees(&flat, &analysis);
            own.rewrite(&mut |expr| self.lower_primitive(expr, Expr::int(1)));
        } else {
            parking::park(&mut self, &mut flat, &regions.ranges)?;
            steps::drop_needless_waits(&mut flat);
            // The list has changed, and fewer of its jumps may now be real ones.
            let analysis = uniformity::analyze(&flat, &entry, RealJumps::Safe, self.facts);
            let is_active = own.parameters.last().filter(|_| version.is_masked);
            own.body = Some(guards::write(&mut self, &flat, &analysis, is_active).into());
        }
        self.program.functions[version.id] = own;
        Ok(())
    }

    /// Whether a uniform branch leads past a collective, where the driver may not cope with that. PoCL copies the code after
    /// each such branch, and version 5 can end the process once checks have added to that code.
    fn must_lose_uniform_branches(&self, flat: &Flat, entry: &Entry) -> bool {
        self.device.misjoins_branches
            && self.options.has(Options::CHECK)
            && uniformity::analyze(flat, entry, RealJumps::Safe, self.facts).has_partial_collective
    }

    /// Notes the calls of a function that keeps its text.
    fn request_callees(&mut self, flat: &Flat, analysis: &Analysis) {
        for (position, item) in flat.items.iter().enumerate() {
            if let Item::Collective(call, _) = item
                && let ExprKind::Call(callee) = call.kind
            {
                self.versions.request(
                    self.program,
                    callee,
                    false,
                    &analysis.variances_of_operands(call, position, self.facts),
                );
            }
        }
    }

    /// What all threads do for a primitive, each saying whether it is active. Any other expression stays as it is.
    fn lower_primitive(&self, expr: Expr, is_active: Expr) -> Expr {
        let support = match expr.kind {
            ExprKind::Primitive(Primitive::Count) => Support::Count,
            ExprKind::Primitive(Primitive::Exchange | Primitive::Poll) => Support::Exchange,
            ExprKind::Primitive(Primitive::Shuffle) => Support::Shuffle,
            // Outside a region an exchange waits for no lane, and those that are not here post 0. So all may be named.
            ExprKind::Primitive(Primitive::LanesHere) => {
                return Expr::constant(Value::Integer(u32::MAX.into(), Scalar::UInt));
            }
            ExprKind::Primitive(_) => {
                let barrier =
                    Expr::primitive(Primitive::Barrier, Vec::new(), Kind::Void).located(expr.at);
                let effects = expr
                    .operands
                    .iter()
                    .filter(|operand| operand.has_effect)
                    .cloned();
                return effects.rfold(barrier, |rest, first| first.then(rest));
            }
            _ => return expr,
        };
        let arguments = expr.operands.iter().cloned().chain([is_active]).collect();
        self.program
            .support_call(self.unit, support, arguments)
            .located(expr.at)
    }
}
