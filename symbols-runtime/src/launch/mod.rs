//! Kernels, and launching them.

mod args;
mod bindings;
mod by_hand;
mod check;
mod grid;
mod hidden;
mod parameters;
mod usage;

use std::fmt;

use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::KernelPlan;

pub use self::args::{Arg, ArgList, Args, Erased, Local, Null};
use self::bindings::Bindings;
pub(crate) use self::check::{layouts, rust_spelling};
pub use self::grid::{Grid, Size};
use self::hidden::HiddenArguments;
use self::parameters::{FIRST_USER_ARGUMENT, Parameters, check_local};
pub use self::usage::SymbolUse;
use crate::driver::{self, KernelLimits, NdRange};
use crate::program::Globals;
use crate::{Error, Event, Result, Runtime, Stream};

/// A kernel of a [`Program`](crate::Program). Any number of threads can launch it at once, each with its own
/// arguments. A clone is another handle to the same kernel.
#[derive(Clone)]
pub struct Kernel(Arc<Prepared>);

struct Prepared {
    name: String,
    limits: KernelLimits,
    hidden: HiddenArguments,
    uses: Vec<SymbolUse>,
    arguments: Mutex<(Parameters, Bindings)>,
    runtime: Runtime,
}

impl Kernel {
    pub(crate) fn new(
        runtime: &Runtime,
        program: &driver::Program,
        plan: &KernelPlan,
        globals: &Arc<Globals>,
    ) -> Result<Self> {
        let kernel = program.kernel(&plan.name)?;

        let count = FIRST_USER_ARGUMENT + plan.parameters.len() + plan.hidden.len();
        Ok(Self(Arc::new(Prepared {
            name: plan.name.clone(),
            limits: kernel.limits(runtime.context())?,
            hidden: HiddenArguments::new(plan, globals),
            uses: usage::describe(plan, globals),
            arguments: Mutex::new((
                Parameters::new(&plan.parameters, runtime.device().1.most_constant_bytes),
                Bindings::new(kernel, count),
            )),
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
    /// - use no pointer that was saved by an earlier launch.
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
        unsafe { self.0.launch(stream, &[], grid.into(), &args) }.map(drop).map_err(|error| self.0.blame(error))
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
            let after = stream.wait_list(events)?;
            // SAFETY: the caller's promise.
            match unsafe { self.0.launch(stream, &after, grid.into(), &args) }? {
                Some(event) => Ok(event),
                None => stream.ordered(|_, lane| lane.barrier(std::iter::empty(), &after)),
            }
        };
        steps().map(|event| Event::new(stream.context(), event)).map_err(|error| self.0.blame(error))
    }
}

impl Prepared {
    fn blame(&self, error: Error) -> Error {
        error.context(format_args!("cannot launch `{}`", self.name))
    }

    fn check(&self, stream: &Stream, grid: Grid) -> Result<NdRange> {
        if !Arc::ptr_eq(&stream.shared, &self.runtime.shared) {
            return Err(hidden::foreign());
        }
        grid.check(&self.limits, &stream.context().device)
    }

    /// There is an event if the stream is tracked and the grid is not empty.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`].
    unsafe fn launch(
        &self,
        stream: &Stream,
        after: &[driver::Event],
        grid: Grid,
        args: &dyn Args,
    ) -> Result<Option<driver::Event>> {
        let (range, context) = (self.check(stream, grid)?, stream.context());
        stream.ordered(|storage, lane| {
            let (parameters, bindings) = &mut *self.arguments.lock();
            bindings.begin(lane);
            let local_bytes = parameters.set(args, bindings, context)?;
            check_local(local_bytes.saturating_add(self.limits.local_bytes), context)?;
            let mut launched = Ok(None);
            if !range.global.contains(&0) {
                self.hidden.set(storage, lane, &range, bindings)?;
                // SAFETY: the caller vouches for the kernel. Every argument was just set from an object that is alive.
                launched = unsafe { lane.launch(&bindings.kernel, &range, bindings.reached.touches(), after) };
                lane.keep(&mut bindings.reached.samplers);
            }
            bindings.reached.clear();
            launched
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
