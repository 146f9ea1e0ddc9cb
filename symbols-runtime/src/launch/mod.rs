//! Kernels, and launching them.

mod args;
mod by_hand;
mod check;
mod code;
mod extents;
mod frozen;
mod grid;
mod groups;
mod hidden;
mod parameters;
mod pointers;
mod slots;
mod steps;
mod targets;
mod usage;
mod variant;

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::KernelPlan;

pub use self::args::{Arg, ArgList, Args, Erased, Local, Null};
pub(crate) use self::code::{Code, StoredCode};
use self::frozen::Freezer;
pub use self::grid::{Grid, Size};
pub use self::groups::GroupLimit;
use self::hidden::HiddenArguments;
use self::parameters::Parameters;
use self::steps::{Arguments, Prepared};
use self::targets::Targets;
pub use self::usage::SymbolUse;
use self::usage::Uses;
pub(crate) use self::variant::{Text, Variant};
use crate::place::Globals;
use crate::queue::Ticket;
use crate::{Event, Result, Runtime, Stream};

/// A kernel of a [`Program`](crate::Program). Any number of threads can launch it at once, each with its own
/// arguments. A clone is another handle to the same kernel.
#[derive(Clone)]
pub struct Kernel(Arc<Prepared>);

/// What a kernel needs and allows on its device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLimits {
    /// The largest group that the driver promises to run it in.
    pub most_group_items: usize,
    /// Groups do best with a multiple of this many work-items, such as a warp's 32.
    pub preferred_group_multiple: usize,
    /// The size that `reqd_work_group_size` demands.
    pub required_group_size: Option<[usize; 3]>,
    /// What its own `local` variables take, without any `local` arguments.
    pub local_bytes: usize,
}

impl Kernel {
    /// `number` is its position among the program's kernels.
    pub(crate) fn new(
        runtime: &Runtime,
        code: &Arc<Code>,
        number: usize,
        plan: &KernelPlan,
        globals: &Arc<Globals>,
    ) -> Result<Self> {
        let argument_count = code::argument_count(plan);
        let most_constant_bytes = runtime.device().for_translator().most_constant_bytes;
        let targets = Targets::new(plan, globals);
        let arguments = Arguments {
            parameters: Parameters::new(&plan.parameters, most_constant_bytes, targets),
            plain: code
                .first()
                .kernel(runtime, &plan.driver_name, argument_count)?,
            freezer: Freezer::new(&plan.frozen, globals),
        };
        Ok(Self(Arc::new(Prepared {
            driver_name: plan.driver_name.clone(),
            groups: GroupLimit::new(runtime.device(), plan.private_bytes, plan.block_bounds()),
            name: symbols_source::as_written(&plan.name),
            number,
            code: code.clone(),
            argument_count,
            hidden: HiddenArguments::new(plan, globals),
            uses: Uses::new(plan, globals),
            arguments: Mutex::new(arguments),
            runtime: runtime.clone(),
        })))
    }

    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The symbols that it reaches, each with how it is used, how it is passed, and why. After them come the arguments
    /// and the sizes of a group that `-symbols-freeze` has picked.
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
        let thawed = self
            .0
            .arguments
            .lock()
            .freezer
            .as_ref()
            .map(Freezer::thawed);
        self.0.uses.list(&thawed.unwrap_or_default())
    }

    /// What it needs and allows on its device.
    pub fn limits(&self) -> KernelLimits {
        let limits = &self.0.arguments.lock().plain.limits;
        KernelLimits {
            most_group_items: limits.sure_group_items.min(self.0.groups.sure_items()),
            preferred_group_multiple: limits.preferred_multiple,
            required_group_size: limits.required_group,
            local_bytes: limits.local_bytes,
        }
    }

    /// Builds the kernel for the current values of its [frozen](crate::Passing::Frozen) symbols, so that a launch that
    /// finds those values does not have to. Without such symbols it does nothing.
    ///
    /// If `-symbols-freeze` has picked an argument or the size of a group, this takes those of the last launch or
    /// [`prepare_for`](Self::prepare_for), and does nothing before the first.
    pub fn prepare(&self) -> Result<()> {
        self.0.prepare(None)
    }

    /// Like [`prepare`](Self::prepare), for a launch with this grid and these arguments. It is the launch that reports
    /// mistakes in them.
    pub fn prepare_for(&self, grid: impl Into<Grid>, args: impl Args) -> Result<()> {
        self.0.prepare(Some((grid.into(), &args)))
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
    /// - follow no stored pointer to a buffer that has been dropped, or to a symbol that has been resized or dropped;
    /// - follow no address that an earlier launch kept as an integer.
    pub unsafe fn launch(&self, grid: impl Into<Grid>, args: impl Args) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_on(&self.0.runtime, grid, args) }
    }

    /// Like [`launch`](Self::launch), on another stream of the same runtime, or on one of its
    /// [instances](Runtime::instance), whose symbols it then uses.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_on(
        &self,
        stream: &Stream,
        grid: impl Into<Grid>,
        args: impl Args,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.launch(stream, &[], None, grid.into(), &args) }
            .map_err(|error| self.0.blame(error))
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
        let blame = |error| self.0.blame(error);
        let after = stream.wait_list(events).map_err(blame)?;
        let ticket = Ticket::default();
        // SAFETY: the caller's promise.
        unsafe {
            self.0
                .launch(stream, &after, Some(&ticket), grid.into(), &args)
        }
        .map_err(blame)?;
        Ok(stream.event(ticket))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
