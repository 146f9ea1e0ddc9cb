//! Kernels, and launching them.

mod args;
mod by_hand;
mod check;
mod code;
mod grid;
mod hidden;
mod parameters;
mod pointers;
mod usage;

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::KernelPlan;

pub use self::args::{Arg, ArgList, Args, Erased, Local, Null};
pub(crate) use self::check::rust_spelling;
pub(crate) use self::code::{Code, Text, Variant};
pub use self::grid::{Grid, Size};
use self::hidden::{HiddenArguments, Setting};
use self::parameters::{Launch, Parameters, check_local};
use self::pointers::Targets;
pub use self::usage::SymbolUse;
use crate::driver::{KernelLimits, NdRange};
use crate::queue::{Bindings, Lane, Role, Ticket};
use crate::store::{Storage, UtilityProgram};
use crate::symbol::Globals;
use crate::{Error, Event, Result, Runtime, Stream};

/// A kernel of a [`Program`](crate::Program). Any number of threads can launch it at once, each with its own
/// arguments. A clone is another handle to the same kernel.
#[derive(Clone)]
pub struct Kernel(Arc<Prepared>);

struct Prepared {
    name: String,
    code: Arc<Code>,
    /// Without offsets.
    argument_count: usize,
    hidden: HiddenArguments,
    uses: Vec<SymbolUse>,
    arguments: Mutex<Arguments>,
    runtime: Runtime,
}

/// What the last launch left, so that the next need not check or set it again.
struct Arguments {
    parameters: Parameters,
    bindings: Bindings,
    limits: KernelLimits,
    grid: Option<(Grid, NdRange)>,
}

impl Kernel {
    pub(crate) fn new(runtime: &Runtime, code: &Arc<Code>, plan: &KernelPlan, globals: &Arc<Globals>) -> Result<Self> {
        let argument_count = code::argument_count(plan);
        let (bindings, limits) = code.first().kernel(runtime, &plan.name, argument_count)?;
        Ok(Self(Arc::new(Prepared {
            name: plan.name.clone(),
            code: code.clone(),
            argument_count,
            hidden: HiddenArguments::new(plan, globals),
            uses: usage::describe(plan, globals),
            arguments: Mutex::new(Arguments {
                parameters: Parameters::new(
                    &plan.parameters,
                    runtime.device().1.most_constant_bytes,
                    Targets::new(plan, globals),
                ),
                bindings,
                limits,
                grid: None,
            }),
            runtime: runtime.clone(),
        })))
    }

    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The symbols that it reaches, each with how it is used, how it is passed, and why.
    ///
    /// ```
    /// # let rt = symbols_runtime::Runtime::new()?;
    /// let program = rt.build("__constant__ float gain; kernel void k(global float *out) { *out *= gain; }")?;
    /// for used in program.kernel("k")?.symbol_uses() {
    ///     println!("{used}"); // gain (only read): by value, because it is constant, and ...
    /// }
    /// # Ok::<(), symbols_runtime::Error>(())
    /// ```
    pub fn symbol_uses(&self) -> &[SymbolUse] {
        &self.0.uses
    }

    /// Starts the kernel over `grid`, and returns without waiting for it. It sees every earlier write to a symbol,
    /// and no later one.
    ///
    /// `grid` is a `usize`, `[usize; 2]`, `[usize; 3]` or [`Grid`]. `args` is a tuple of the arguments that the source
    /// declares; a wrong count, kind or type is an error.
    ///
    /// # Safety
    ///
    /// A kernel is C code, and on some devices it runs in the host's address space. With this grid, these arguments
    /// and the symbols' current values, it must:
    ///
    /// - stay within the bounds of every buffer, array and symbol;
    /// - have no data race, and no other undefined behaviour;
    /// - not cast `const` away to write to a `constant` symbol or through a `const` parameter;
    /// - follow no stored pointer to a buffer that has been dropped, or to a symbol that has been resized or dropped.
    pub unsafe fn launch(&self, grid: impl Into<Grid>, args: impl Args) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_on(&self.0.runtime, grid, args) }
    }

    /// Like [`launch`](Self::launch), on another stream of the same runtime.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_on(&self, stream: &Stream, grid: impl Into<Grid>, args: impl Args) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.launch(stream, &[], None, grid.into(), &args) }.map_err(|error| self.0.blame(error))
    }

    /// Like [`launch_on`](Self::launch_on), but the kernel also waits for `events`, and its own event is returned.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_after(
        &self,
        stream: &Stream,
        events: &[&Event],
        grid: impl Into<Grid>,
        args: impl Args,
    ) -> Result<Event> {
        let steps = || {
            let (after, ticket) = (stream.wait_list(events)?, Ticket::default());
            // SAFETY: the caller's promise.
            unsafe { self.0.launch(stream, &after, Some(&ticket), grid.into(), &args) }.map(|()| stream.event(ticket))
        };
        steps().map_err(|error| self.0.blame(error))
    }
}

/// What a launch needs that takes too long to do with the runtime locked. It starts again afterwards.
enum Need {
    Utility(UtilityProgram),
    /// Reads of symbols that are passed by value, and that a copy on the device has set.
    Values(Vec<Ticket>),
    /// The kernel that takes an offset for each buffer.
    Offsets,
}

impl Prepared {
    fn meet(&self, need: Need, stream: &Stream) -> Result<()> {
        match need {
            Need::Utility(program) => program.build(stream.context()),
            Need::Values(reads) => reads.into_iter().try_for_each(|read| stream.completion(read).wait()),
            Need::Offsets => {
                let mut made =
                    self.code.shifted(&self.runtime)?.kernel(&self.runtime, &self.name, self.argument_count)?;
                // A launch by hand holds this from setting the hidden arguments until it has been enqueued.
                let _order = stream.shared.storage.lock();
                let Arguments { bindings, limits, grid, .. } = &mut *self.arguments.lock();
                std::mem::swap(bindings, &mut made.0);
                (*limits, *grid) = (made.1, None);
                Ok(())
            }
        }
    }

    fn blame(&self, error: Error) -> Error {
        error.context(format_args!("cannot launch `{}`", self.name))
    }

    #[inline]
    fn check_stream(&self, stream: &Stream) -> Result<()> {
        if Arc::ptr_eq(&stream.shared, &self.runtime.shared) { Ok(()) } else { Err(pointers::foreign()) }
    }

    /// Sets the hidden arguments. Values that the host does not have are left to `bindings.awaited()`.
    #[inline]
    fn set_hidden(
        &self,
        storage: &mut Storage,
        lane: &mut Lane,
        range: &NdRange,
        bindings: &mut Bindings,
    ) -> Result<Option<Need>> {
        let setting = self.hidden.set(storage, lane, range, bindings)?;
        Ok(match setting {
            Setting::NeedsUtility => Some(Need::Utility(storage.utility.program.clone())),
            Setting::Done => bindings.lacks_offsets().then_some(Need::Offsets),
        })
    }

    /// `ticket` then stands for the launch.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`].
    unsafe fn launch(
        &self,
        stream: &Stream,
        after: &[Ticket],
        ticket: Option<&Ticket>,
        grid: Grid,
        args: &dyn Args,
    ) -> Result<()> {
        self.check_stream(stream)?;
        let context = stream.context();
        let (mut has_waited, mut worthwhile) = (false, None);
        loop {
            let need = stream.ordered(|storage, lane| {
                let Arguments { parameters, bindings, limits, grid: last } = &mut *self.arguments.lock();
                let (_, range) = match last {
                    Some(last) if last.0 == grid => last,
                    _ => last.insert((grid, grid.check(limits, &context.device)?)),
                };
                bindings.begin();
                self.hidden.follower.iter().try_for_each(|follower| follower.prepare(storage, lane, args))?;
                let local_bytes = parameters.set(args, &mut Launch { storage, lane, bindings, after })?;
                check_local(local_bytes.saturating_add(limits.local_bytes), context)?;
                if range.global.contains(&0) {
                    return ticket.map_or(Ok(()), |ticket| lane.marker(Role::Work, after, ticket)).map(|()| None);
                }
                if let Some(need) = self.set_hidden(storage, lane, range, bindings)? {
                    return Ok(Some(need));
                }
                // To wait for the values is quicker than to hold the launch, if nothing of the program's can delay them.
                let reads = || bindings.awaited().map(|fetch| &fetch.ticket);
                if !has_waited && reads().next().is_some() && !reads().any(Ticket::is_held) && !lane.is_exposed() {
                    return Ok(Some(Need::Values(reads().cloned().collect())));
                }
                parameters.targets.finish(storage);
                // SAFETY: the caller vouches for the kernel. Every argument was just set from an object that is alive.
                unsafe { lane.launch(Role::Work, bindings, range, after, ticket.cloned()) }?;
                bindings.begin();
                worthwhile = std::mem::take(&mut storage.utility.is_wanted).then(|| storage.utility.program.clone());
                Ok(None)
            })?;
            match need {
                None => break,
                Some(values @ Need::Values(_)) => {
                    // If they have failed, the launch is cancelled like any other that needs them.
                    drop(self.meet(values, stream));
                    has_waited = true;
                }
                Some(need) => self.meet(need, stream)?,
            }
        }
        if let Some(Err(error)) = worthwhile.map(|program| program.build(context)) {
            log::warn!("scattered writes stay separate transfers: {error}");
        }
        Ok(())
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
