//! The steps of a launch.
//!
//! A launch sets its arguments and sends its kernel under the runtime's lock, where nothing may compile or wait. Sometimes
//! it finds that it lacks something that takes long, such as a frozen variant for the current values. It then returns a
//! [`Need`], which is met with the runtime unlocked, and makes another attempt from the start.

use std::sync::Arc;

use parking_lot::Mutex;

use super::args::Args;
use super::code::{Code, DriverKernel};
use super::frozen::{Choice, Freezer, Wanted};
use super::grid::Grid;
use super::groups::GroupLimit;
use super::hidden::HiddenArguments;
use super::parameters::{Launch, Parameters, check_local};
use super::slots::Setting;
use super::targets::Targets;
use super::usage::Uses;
use super::variant::Variant;
use crate::driver::{Device, NdRange, Postponement};
use crate::queue::{Bindings, Encoder, Ticket};
use crate::store::{Storage, UtilityProgram};
use crate::{Error, Result, Runtime, Stream};

/// What all the handles to one kernel share.
pub struct Prepared {
    /// The kernel's name as the source spells it.
    pub name: String,
    /// Its name in the text that the driver is given.
    pub driver_name: String,
    /// Its position among the program's kernels.
    pub number: usize,
    pub code: Arc<Code>,
    /// The number of its arguments, hidden ones too, in a build that takes no offsets.
    pub argument_count: usize,
    pub groups: GroupLimit,
    pub hidden: HiddenArguments,
    pub uses: Uses,
    pub arguments: Mutex<Arguments>,
    pub runtime: Runtime,
}

/// What a launch changes.
pub struct Arguments {
    pub parameters: Parameters,
    /// The kernel with nothing compiled in.
    pub plain: DriverKernel,
    pub freezer: Option<Freezer>,
}

/// What a launch needs before it starts again.
pub enum Need {
    /// The library's own kernels.
    Utility(UtilityProgram),
    /// Reads of symbols that are passed by value, and that a copy on the device has set.
    Values(Vec<Ticket>),
    /// Reads of frozen symbols that the device has set.
    FrozenValues(Vec<Ticket>),
    /// The kernel that takes an offset for each buffer.
    Offsets,
    /// The kernel with these values compiled in.
    Variant(Wanted),
    /// Nothing: the next attempt just leaves the frozen variants aside.
    Plain,
}

/// What a launch has been through. Each thing is tried once, so that other threads' writes cannot keep it from starting.
#[derive(Default)]
struct Tried {
    values: bool,
    frozen_values: bool,
    variant: bool,
    is_plain: bool,
}

/// What the caller of a launch has given.
struct Request<'a> {
    grid: &'a Grid,
    args: &'a dyn Args,
    after: &'a [Ticket],
    ticket: Option<&'a Ticket>,
}

/// How an attempt at a launch has ended.
enum Attempt {
    Done,
    /// The launch is done, and later ones would gain from the library's own kernels.
    DoneAndWants(UtilityProgram),
    Needs(Need),
}

/// Which build of the kernel a launch is to run.
enum Pick {
    Plain,
    /// [`Freezer::current`].
    Frozen,
    Needs(Need),
}

impl Prepared {
    /// Does the slow work that an attempt has asked for. The runtime must be unlocked.
    pub fn meet(&self, need: Need, stream: &Stream) -> Result<()> {
        match need {
            Need::Plain => Ok(()),
            Need::Utility(program) => program.build(stream.context()),
            Need::Values(reads) | Need::FrozenValues(reads) => reads
                .into_iter()
                .try_for_each(|read| stream.completion(read).wait()),
            Need::Offsets => self.switch_to_offsets(stream),
            Need::Variant(wanted) => self.add_variant(wanted),
        }
    }

    fn kernel_of(&self, variant: &Variant) -> Result<DriverKernel> {
        variant.kernel(&self.runtime, &self.driver_name, self.argument_count)
    }

    /// Replaces the plain kernel, for good, with the one that takes offsets.
    fn switch_to_offsets(&self, stream: &Stream) -> Result<()> {
        // The old kernel ends up here, so that it is released after the locks below.
        let mut kernel = self.kernel_of(self.code.shifted(&self.runtime)?)?;
        let _releases = Postponement::begin();
        // A launch by hand holds this from setting the hidden arguments until it has been enqueued.
        let _order = stream.shared.storage.lock();
        let Arguments { plain, freezer, .. } = &mut *self.arguments.lock();
        std::mem::swap(plain, &mut kernel);
        if let Some(freezer) = freezer {
            freezer.forget_variants();
        }
        Ok(())
    }

    fn add_variant(&self, wanted: Wanted) -> Result<()> {
        let has_offsets = self.arguments.lock().plain.bindings.has_offsets();
        let built = self
            .code
            .frozen(&self.runtime, self.number, &wanted.values(), has_offsets)?;
        let kernel = built.map(|built| self.kernel_of(&built)).transpose()?;
        let evicted = match &mut self.arguments.lock().freezer {
            Some(freezer) => freezer.add(wanted, kernel),
            None => None,
        };
        // A release may wait for the device, so it comes after the lock.
        drop(evicted);
        Ok(())
    }

    fn meet_once(&self, need: Need, stream: &Stream, tried: &mut Tried) -> Result<()> {
        let is_read = matches!(need, Need::Values(_) | Need::FrozenValues(_));
        match need {
            Need::Values(_) => tried.values = true,
            Need::FrozenValues(_) => tried.frozen_values = true,
            Need::Variant(_) => tried.variant = true,
            Need::Offsets => tried.variant = false,
            Need::Plain => tried.is_plain = true,
            Need::Utility(_) => {}
        }
        let met = self.meet(need, stream);
        // If a read has failed, the launch is cancelled like any other that needs the value.
        if is_read { Ok(()) } else { met }
    }

    pub fn blame(&self, error: Error) -> Error {
        error.context(format_args!("cannot launch `{}`", self.name))
    }

    #[inline]
    pub fn check_stream(&self, stream: &Stream) -> Result<()> {
        if Arc::ptr_eq(&stream.shared, &self.runtime.shared) {
            Ok(())
        } else {
            Err(Error::foreign_stream())
        }
    }

    /// Sets the hidden arguments. Values that the host does not have are left to `bindings.awaited()`.
    #[inline]
    pub fn set_hidden(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        range: &NdRange,
        bindings: &mut Bindings,
    ) -> Result<Option<Need>> {
        let setting = self.hidden.set(storage, encoder, range, bindings)?;
        Ok(match setting {
            Setting::NeedsUtility => Some(Need::Utility(storage.utility.program.clone())),
            Setting::Done => bindings.lacks_offsets().then_some(Need::Offsets),
        })
    }

    /// Builds the variant for `launch`, or without one, for the grid and the arguments of the last.
    pub fn prepare(&self, launch: Option<(Grid, &dyn Args)>) -> Result<()> {
        let explain = |error: Error| error.context(format_args!("cannot prepare `{}`", self.name));
        let mut tried = Tried::default();
        loop {
            let pick = self.runtime.ordered(|storage, encoder| {
                let Arguments {
                    parameters,
                    freezer,
                    ..
                } = &mut *self.arguments.lock();
                match freezer {
                    Some(freezer) => tried.pick(freezer, parameters, launch, storage, encoder),
                    None => Ok(Pick::Plain),
                }
            });
            let Pick::Needs(need) = pick.map_err(explain)? else {
                return Ok(());
            };
            self.meet_once(need, &self.runtime, &mut tried)
                .map_err(explain)?;
        }
    }

    /// Launches the kernel once `after` have ended. `ticket`, if there is one, then stands for the launch.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`](super::Kernel::launch).
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        after: &[Ticket],
        ticket: Option<&Ticket>,
        grid: Grid,
        args: &dyn Args,
    ) -> Result<()> {
        self.check_stream(stream)?;
        let request = Request {
            grid: &grid,
            args,
            after,
            ticket,
        };
        let mut tried = Tried::default();
        loop {
            // SAFETY: the caller's promise.
            let attempt = stream.ordered(|storage, encoder| unsafe {
                self.attempt(&request, &tried, storage, encoder)
            })?;
            match attempt {
                Attempt::Done => return Ok(()),
                Attempt::DoneAndWants(program) => {
                    if let Err(error) = program.build(stream.context()) {
                        log::warn!("scattered writes stay separate transfers: {error}");
                    }
                    return Ok(());
                }
                Attempt::Needs(need) => self.meet_once(need, stream, &mut tried)?,
            }
        }
    }

    /// Picks a build of the kernel, checks the grid, sets the user's arguments, and goes on to [`send`](Self::send).
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`](super::Kernel::launch).
    #[inline]
    unsafe fn attempt(
        &self,
        request: &Request<'_>,
        tried: &Tried,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<Attempt> {
        let &Request {
            grid,
            args,
            after,
            ticket,
        } = request;
        let Arguments {
            parameters,
            plain,
            freezer,
        } = &mut *self.arguments.lock();
        let mut frozen = None;
        if let Some(freezer) = freezer {
            match tried.pick(freezer, parameters, Some((*grid, args)), storage, encoder)? {
                Pick::Plain => {}
                Pick::Frozen => frozen = Some(freezer),
                Pick::Needs(need) => return Ok(Attempt::Needs(need)),
            }
        }
        let is_frozen = frozen.is_some();
        let kernel = frozen.as_mut().map_or(&mut *plain, |it| it.current());
        let range = match self.range(kernel, grid, &encoder.context.device) {
            // A variant may need more registers, and so allow only smaller groups.
            Err(_) if is_frozen => return Ok(Attempt::Needs(Need::Plain)),
            range => range?,
        };

        let bindings = &mut kernel.bindings;
        bindings.begin();
        self.hidden.prepare(storage, encoder, args)?;
        let mut launch = Launch {
            storage,
            encoder,
            bindings,
            after,
        };
        let local_bytes = parameters.set(args, &mut launch)?;
        check_local(
            local_bytes.saturating_add(kernel.limits.local_bytes),
            encoder.context,
        )?;
        if range.global.contains(&0) {
            if let Some(ticket) = ticket {
                encoder.marker(after, ticket)?;
            }
            return Ok(Attempt::Done);
        }
        if let Some(freezer) = &frozen
            && freezer.is_written_by(storage, &parameters.targets)
        {
            return Ok(Attempt::Needs(Need::Plain));
        }

        let bindings = &mut frozen.map_or(plain, Freezer::current).bindings;
        let mut launch = Launch {
            storage,
            encoder,
            bindings,
            after,
        };
        // SAFETY: the caller's promise, and the user's arguments have just been set.
        unsafe { self.send(&mut launch, &range, ticket, tried, &mut parameters.targets) }
    }

    /// Sets the hidden arguments, and sends the kernel unless they need something first.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`](super::Kernel::launch), and the user's arguments must have been set in this call.
    #[inline]
    unsafe fn send(
        &self,
        launch: &mut Launch<'_, '_>,
        range: &NdRange,
        ticket: Option<&Ticket>,
        tried: &Tried,
        targets: &mut Targets,
    ) -> Result<Attempt> {
        let Launch {
            storage,
            encoder,
            bindings,
            after,
        } = launch;
        if let Some(need) = self.set_hidden(storage, encoder, range, bindings)? {
            return Ok(Attempt::Needs(need));
        }
        if !tried.values
            && let Some(reads) = reads_worth_waiting_for(bindings, encoder)
        {
            return Ok(Attempt::Needs(Need::Values(reads)));
        }
        targets.finish(storage);
        self.hidden.send(encoder, bindings, |encoder, bindings| {
            // SAFETY: the caller vouches for the kernel. Every argument was just set from an object that is alive.
            unsafe { encoder.launch(bindings, range, after, ticket.cloned()) }
        })?;
        bindings.begin();
        if std::mem::take(&mut storage.utility.is_wanted) {
            return Ok(Attempt::DoneAndWants(storage.utility.program.clone()));
        }
        Ok(Attempt::Done)
    }

    /// Checks the grid, unless the kernel's last launch had the same, and gives it in the driver's form.
    #[inline]
    fn range(&self, kernel: &mut DriverKernel, grid: &Grid, device: &Device) -> Result<NdRange> {
        if let Some((last, range)) = &kernel.last_grid
            && last == grid
        {
            return Ok(*range);
        }
        let mut range = grid.check(&kernel.limits, device)?;
        range.local = self.groups.apply(range.global, range.local)?;
        kernel.last_grid = Some((*grid, range));
        Ok(range)
    }
}

/// The reads of values that the launch still awaits, if waiting for them is quicker than holding the launch. That is so
/// unless something of the program's can delay them.
#[inline]
fn reads_worth_waiting_for(bindings: &Bindings, encoder: &Encoder) -> Option<Vec<Ticket>> {
    let reads = || bindings.awaited().map(|fetch| &fetch.ticket);
    reads().next()?;
    if reads().any(Ticket::is_held) || encoder.program_has_a_queue() {
        return None;
    }
    Some(reads().cloned().collect())
}

impl Tried {
    /// Without `launch`, the freezer keeps the grid and the arguments of the last launch.
    #[inline]
    fn pick(
        &self,
        freezer: &mut Freezer,
        parameters: &mut Parameters,
        launch: Option<(Grid, &dyn Args)>,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<Pick> {
        if self.is_plain {
            return Ok(Pick::Plain);
        }
        if let Some((grid, args)) = launch
            && !freezer.try_note_launch(parameters, grid, args)
        {
            return Ok(Pick::Plain);
        }
        let may_wait = !self.frozen_values;
        Ok(match freezer.choose(storage, encoder, may_wait)? {
            Choice::Current => Pick::Frozen,
            Choice::Missing(wanted) if !self.variant => Pick::Needs(Need::Variant(wanted)),
            Choice::Unknown(reads) => Pick::Needs(Need::FrozenValues(reads)),
            Choice::Plain | Choice::Missing(_) => Pick::Plain,
        })
    }
}
