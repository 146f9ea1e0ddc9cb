//! The steps of a launch. Whatever takes long is done with the runtime unlocked, and the launch then starts again.

use std::sync::Arc;

use parking_lot::Mutex;

use super::args::Args;
use super::code::{Code, Instance};
use super::frozen::{Choice, Freezer, Wanted};
use super::grid::Grid;
use super::groups::GroupLimit;
use super::hidden::{HiddenArguments, Setting};
use super::parameters::{Launch, Parameters, check_local};
use super::pointers::foreign;
use super::usage::Uses;
use crate::driver::{NdRange, Postponement};
use crate::queue::{Bindings, Encoder, Ticket};
use crate::store::{Storage, UtilityProgram};
use crate::{Error, Result, Runtime, Stream};

pub struct Prepared {
    /// As the source spells it.
    pub name: String,
    /// As the text that the driver is given spells it.
    pub driver_name: String,
    /// Among the program's kernels.
    pub number: usize,
    pub code: Arc<Code>,
    /// Without offsets.
    pub argument_count: usize,
    pub groups: GroupLimit,
    pub hidden: HiddenArguments,
    pub uses: Uses,
    pub arguments: Mutex<Arguments>,
    pub runtime: Runtime,
}

pub struct Arguments {
    pub parameters: Parameters,
    /// The kernel with nothing compiled in.
    pub plain: Instance,
    pub freezer: Option<Freezer>,
}

/// What a launch needs before it starts again.
pub enum Need {
    Utility(UtilityProgram),
    /// Reads of symbols that are passed by value, and that a copy on the device has set.
    Values(Vec<Ticket>),
    /// The same for those that are frozen.
    FrozenValues(Vec<Ticket>),
    /// The kernel that takes an offset for each buffer.
    Offsets,
    Variant(Wanted),
    /// Only to leave the variants aside.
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

impl Prepared {
    pub fn meet(&self, need: Need, stream: &Stream) -> Result<()> {
        let (runtime, name, count) = (&self.runtime, &self.driver_name, self.argument_count);
        match need {
            Need::Plain => Ok(()),
            Need::Utility(program) => program.build(stream.context()),
            Need::Values(reads) | Need::FrozenValues(reads) => reads
                .into_iter()
                .try_for_each(|read| stream.completion(read).wait()),
            Need::Offsets => {
                let mut made = self.code.shifted(runtime)?.kernel(runtime, name, count)?;
                let _releases = Postponement::begin();
                // A launch by hand holds this from setting the hidden arguments until it has been enqueued.
                let _order = stream.shared.storage.lock();
                let Arguments { plain, freezer, .. } = &mut *self.arguments.lock();
                std::mem::swap(plain, &mut made);
                freezer.iter_mut().for_each(Freezer::forget_variants);
                Ok(())
            }
            Need::Variant(wanted) => {
                let has_offsets = self.arguments.lock().plain.bindings.has_offsets();
                let built =
                    self.code
                        .frozen(runtime, self.number, &wanted.values(), has_offsets)?;
                let made = built
                    .map(|built| built.kernel(runtime, name, count))
                    .transpose()?;
                let spare = self
                    .arguments
                    .lock()
                    .freezer
                    .as_mut()
                    .and_then(|freezer| freezer.add(wanted, made));
                drop(spare);
                Ok(())
            }
        }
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
        // If a read has failed, the launch is cancelled like any other that needs the value.
        self.meet(need, stream)
            .or_else(|error| if is_read { Ok(()) } else { Err(error) })
    }

    pub fn blame(&self, error: Error) -> Error {
        error.context(format_args!("cannot launch `{}`", self.name))
    }

    #[inline]
    pub fn check_stream(&self, stream: &Stream) -> Result<()> {
        if Arc::ptr_eq(&stream.shared, &self.runtime.shared) {
            Ok(())
        } else {
            Err(foreign())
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
        let steps = || {
            let mut tried = Tried::default();
            while let Err(need) = self.runtime.ordered(|storage, encoder| {
                let Arguments {
                    parameters,
                    freezer,
                    ..
                } = &mut *self.arguments.lock();
                tried.choose(freezer, parameters, launch, storage, encoder)
            })? {
                self.meet_once(need, &self.runtime, &mut tried)?;
            }
            Ok(())
        };
        steps()
            .map_err(|error: Error| error.context(format_args!("cannot prepare `{}`", self.name)))
    }

    /// `ticket` then stands for the launch.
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
        let context = stream.context();
        let (mut tried, mut worthwhile) = (Tried::default(), None);
        while let Some(need) = stream.ordered(|storage, encoder| {
            let Arguments {
                parameters,
                plain,
                freezer,
            } = &mut *self.arguments.lock();
            let mut frozen = None;
            if freezer.is_some() {
                match tried.choose(freezer, parameters, Some((grid, args)), storage, encoder)? {
                    Ok(is_frozen) => frozen = freezer.as_mut().filter(|_| is_frozen),
                    Err(need) => return Ok(Some(need)),
                }
            }
            let is_frozen = frozen.is_some();
            let Instance {
                bindings,
                limits,
                grid: last,
            } = frozen.as_mut().map_or(&mut *plain, |it| it.current());
            let range = &match last {
                Some(last) if last.0 == grid => last.1,
                _ => match grid.check(limits, &context.device) {
                    // A variant may need more registers, and so allow only smaller groups.
                    Err(_) if is_frozen => return Ok(Some(Need::Plain)),
                    range => {
                        let mut range = range?;
                        range.local = self.groups.apply(range.global, range.local)?;
                        last.insert((grid, range)).1
                    }
                },
            };
            bindings.begin();
            self.hidden
                .follower
                .iter()
                .try_for_each(|follower| follower.prepare(storage, encoder, args))?;
            let local_bytes = parameters.set(
                args,
                &mut Launch {
                    storage,
                    encoder,
                    bindings,
                    after,
                },
            )?;
            check_local(local_bytes.saturating_add(limits.local_bytes), context)?;
            if range.global.contains(&0) {
                return ticket
                    .map_or(Ok(()), |ticket| encoder.marker(after, ticket))
                    .map(|()| None);
            }
            if frozen
                .as_ref()
                .is_some_and(|it| it.is_written_by(storage, &parameters.targets))
            {
                return Ok(Some(Need::Plain));
            }
            let bindings = &mut frozen.map_or(plain, Freezer::current).bindings;
            if let Some(need) = self.set_hidden(storage, encoder, range, bindings)? {
                return Ok(Some(need));
            }
            // To wait for the values is quicker than to hold the launch, if nothing of the program's can delay them.
            let reads = || bindings.awaited().map(|fetch| &fetch.ticket);
            if !tried.values
                && reads().next().is_some()
                && !reads().any(Ticket::is_held)
                && !encoder.program_has_a_queue()
            {
                return Ok(Some(Need::Values(reads().cloned().collect())));
            }
            parameters.targets.finish(storage);
            self.hidden.send(encoder, bindings, |encoder, bindings| {
                // SAFETY: the caller vouches for the kernel. Every argument was just set from an object that is alive.
                unsafe { encoder.launch(bindings, range, after, ticket.cloned()) }
            })?;
            bindings.begin();
            worthwhile = std::mem::take(&mut storage.utility.is_wanted)
                .then(|| storage.utility.program.clone());
            Ok(None)
        })? {
            self.meet_once(need, stream, &mut tried)?;
        }
        if let Some(Err(error)) = worthwhile.map(|program| program.build(context)) {
            log::warn!("scattered writes stay separate transfers: {error}");
        }
        Ok(())
    }
}

impl Tried {
    /// Whether the launch is to run the freezer's current variant, or else what it takes to know.
    #[inline]
    fn choose(
        &self,
        freezer: &mut Option<Freezer>,
        parameters: &mut Parameters,
        launch: Option<(Grid, &dyn Args)>,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<Result<bool, Need>> {
        let Some(freezer) = freezer.as_mut().filter(|_| !self.is_plain) else {
            return Ok(Ok(false));
        };
        if launch.is_some_and(|(grid, args)| !freezer.give(parameters, grid, args)) {
            return Ok(Ok(false));
        }
        Ok(
            match freezer.choose(storage, encoder, !self.frozen_values)? {
                Choice::Current => Ok(true),
                Choice::Missing(wanted) if !self.variant => Err(Need::Variant(wanted)),
                Choice::Unknown(reads) => Err(Need::FrozenValues(reads)),
                Choice::Plain | Choice::Missing(_) => Ok(false),
            },
        )
    }
}
