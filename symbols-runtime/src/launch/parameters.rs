//! Checks and sets the user's arguments.

use std::any::TypeId;
use std::ops::Range;
use std::sync::Arc;

use symbols_source::extents::Extent;
use symbols_source::layout::{Dimensions, ImageAccess, Space, Type};
use symbols_source::{Options, Parameter};

use super::args::{Args, Argument, HostType, Value};
use super::check::{Verdict, check_type, out_of_range};
use super::targets::{Target, Targets};
use crate::driver::{Context, Format};
use crate::queue::{Access, Bindings, Encoder, Memory, Ticket, check_context};
use crate::store::Storage;
use crate::{Error, Result};

/// The index of the user's first argument. The pointer to the symbol struct is before it.
pub const FIRST_USER_ARGUMENT: usize = 1;

/// An argument's kind and type, which are all that `check_type` looks at.
type Shape = (Kind, Option<TypeId>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Value,
    /// A buffer, a symbol or null.
    Buffer,
    Image(Dimensions, Format),
    Sampler,
    Local,
}

pub struct Parameters {
    list: Vec<Entry>,
    /// The bytes of the last argument that was a value.
    scratch: Vec<u8>,
    most_constant_bytes: usize,
    pub targets: Targets,
}

struct Entry {
    parameter: Parameter,
    /// The last kind of argument that suited the parameter, so that the next of that kind needs no check.
    last: Option<(Shape, Verdict)>,
    /// The alignment of what the parameter points to.
    align_bytes: usize,
    /// Whether the kernel may write to what the parameter points to.
    may_write: bool,
    /// What a `constant` pointer is given in place of a part of a buffer.
    copy: Option<Arc<Memory>>,
}

/// What setting arguments works on.
pub struct Launch<'a, 'l> {
    pub storage: &'a mut Storage,
    pub encoder: &'a mut Encoder<'l>,
    pub bindings: &'a mut Bindings,
    /// The events that the launch waits for.
    pub after: &'a [Ticket],
}

impl Parameters {
    pub fn new(parameters: &[Parameter], most_constant_bytes: usize, targets: Targets) -> Self {
        let entry = |parameter: &Parameter| {
            let layout = match &parameter.ty.ty {
                Type::Pointer(target, _) => target.ty.layout(),
                _ => None,
            };
            Entry {
                parameter: parameter.clone(),
                last: None,
                align_bytes: layout.map_or(1, |it| it.align_bytes),
                may_write: may_write(parameter),
                copy: None,
            }
        };
        Self {
            list: parameters.iter().map(entry).collect(),
            scratch: Vec::new(),
            most_constant_bytes,
            targets,
        }
    }

    /// The positions of the user's arguments among all the kernel's.
    pub fn indices(&self) -> Range<usize> {
        FIRST_USER_ARGUMENT..FIRST_USER_ARGUMENT + self.list.len()
    }

    /// Sets all the user's arguments. Returns the bytes of local memory that they ask for.
    pub fn set(&mut self, args: &dyn Args, launch: &mut Launch<'_, '_>) -> Result<usize> {
        if args.count() != self.list.len() {
            return Err(self.wrong_count(args.count()));
        }
        self.targets.begin();
        // A launch by hand leaves every extent unknown, and not every argument sets its own below.
        launch.bindings.extents[self.indices()].fill(Extent::default());
        let mut local_bytes = 0_usize;
        for index in 0..self.list.len() {
            let size_bytes = self
                .set_one(index, args.get(index).0, launch)
                .map_err(|error| {
                    error.context(format_args!(
                        "argument {} (`{}`)",
                        index + 1,
                        self.list[index].parameter.text
                    ))
                })?;
            local_bytes = local_bytes.saturating_add(size_bytes);
        }
        Ok(local_bytes)
    }

    /// The bytes of one argument, if it is a value that suits its parameter.
    pub fn value(&mut self, args: &dyn Args, position: usize) -> Option<&[u8]> {
        if args.count() != self.list.len() {
            return None;
        }
        let argument = args.get(position).0;
        let Argument::Value(value, host) = argument else {
            return None;
        };
        self.list[position].verdict(argument).ok()?;
        self.write_scratch(value, host);
        Some(&self.scratch)
    }

    #[inline]
    fn write_scratch(&mut self, value: &dyn Value, host: HostType) {
        self.scratch.clear();
        self.scratch.resize(host.size_bytes, 0);
        value.write(&mut self.scratch);
    }

    fn wrong_count(&self, given: usize) -> Error {
        let texts: Vec<_> = self
            .list
            .iter()
            .map(|entry| entry.parameter.text.as_str())
            .collect();
        let missing = texts
            .get(given)
            .map(|text| format!("; `{text}` is missing"))
            .unwrap_or_default();
        let plural = if texts.len() == 1 { "" } else { "s" };
        Error::invalid(format!(
            "it takes {} argument{plural} ({}), but was given {given}{missing}",
            texts.len(),
            texts.join(", ")
        ))
    }

    /// Returns the bytes of local memory that the argument asks for.
    fn set_one(
        &mut self,
        position: usize,
        argument: Argument<'_>,
        launch: &mut Launch<'_, '_>,
    ) -> Result<usize> {
        let verdict = self.list[position].verdict(argument)?;
        let index = FIRST_USER_ARGUMENT + position;
        let context = launch.encoder.context;
        let may_write = self.list[position].may_write;
        match argument {
            Argument::Value(value, host) => {
                self.write_scratch(value, host);
                self.set_scratch(position, argument, verdict, launch)?;
            }
            Argument::Sampler(sampler) => {
                check_context(&sampler.0.context, context)?;
                launch.bindings.set_sampler(index, &sampler.0)?;
            }
            Argument::Image(image) => {
                image.memory.check_context(context)?;
                launch
                    .bindings
                    .set_memory(index, &image.memory, may_write)?;
            }
            Argument::Buffer(view, _) => view.allocation.with(|memory, start_bytes| {
                memory.check_context(context)?;
                let bytes = start_bytes + view.bytes.start..start_bytes + view.bytes.end;
                self.set_bytes(position, memory, bytes.start, bytes, launch)
            })?,
            Argument::Symbol(place, _) => {
                let target =
                    self.targets
                        .of_symbol(launch.storage, launch.encoder, place, may_write)?;
                self.set_target(position, target, launch)?;
            }
            Argument::Null => launch.bindings.set_null(index)?,
            Argument::Local(length, host) => {
                let size_bytes = length.max(1).saturating_mul(host.size_bytes);
                check_local(size_bytes, context)?;
                launch.bindings.set_local(index, size_bytes)?;
                return Ok(size_bytes);
            }
        }
        Ok(0)
    }

    /// Passes `argument`, which is a value whose bytes are in `scratch`.
    #[inline]
    fn set_scratch(
        &mut self,
        position: usize,
        argument: Argument<'_>,
        verdict: Verdict,
        launch: &mut Launch<'_, '_>,
    ) -> Result<()> {
        let index = FIRST_USER_ARGUMENT + position;
        let Entry {
            parameter,
            may_write,
            ..
        } = &self.list[position];
        let bytes = &self.scratch;
        if let Some(offset_bytes) = parameter
            .ty
            .ty
            .find_bool(0..bytes.len(), &|at| bytes[at] > 1)
        {
            return Err(Error::invalid(format!(
                "its `bool` at byte {offset_bytes} can only be 0 or 1"
            )));
        }
        match verdict {
            Verdict::SuitsIfTopBitClear if bytes.last().is_some_and(|&top| top >= 0x80) => {
                Err(out_of_range(parameter, argument))
            }
            Verdict::SuitsIfLive => {
                let bits = bytemuck::pod_read_unaligned(bytes);
                if bits == 0 {
                    return launch.bindings.set_null(index);
                }
                let target =
                    self.targets
                        .of_pointer(launch.storage, launch.encoder, bits, *may_write)?;
                self.set_target(position, target, launch)
            }
            // SAFETY: `check_type` refuses any other value for a pointer, an image or a sampler.
            _ => unsafe { launch.bindings.set_value(index, bytes) },
        }
    }

    fn set_target(
        &mut self,
        position: usize,
        target: Target,
        launch: &mut Launch<'_, '_>,
    ) -> Result<()> {
        // The target may be a symbol that the kernel also names. Only the kernel with offsets allows for such aliasing.
        launch.bindings.require_offsets();
        self.set_bytes(
            position,
            &target.memory,
            target.offset_bytes,
            target.reach,
            launch,
        )
    }

    /// Passes a pointer to one byte of memory, from which the kernel may go anywhere in `reach`.
    #[inline]
    fn set_bytes(
        &mut self,
        position: usize,
        memory: &Arc<Memory>,
        offset_bytes: usize,
        reach: Range<usize>,
        launch: &mut Launch<'_, '_>,
    ) -> Result<()> {
        let entry = &mut self.list[position];
        let index = FIRST_USER_ARGUMENT + position;
        if offset_bytes & (entry.align_bytes - 1) != 0 {
            let wanted = entry.align_bytes;
            let excess = offset_bytes % wanted;
            return Err(Error::invalid(format!(
                "it starts {excess} bytes after a multiple of {wanted}, which its type needs"
            )));
        }
        if entry.parameter.is_constant_memory {
            return entry.set_constant(
                index,
                memory,
                offset_bytes..reach.end,
                self.most_constant_bytes,
                launch,
            );
        }
        launch.bindings.extents[index] = Extent {
            before_bytes: offset_bytes.wrapping_sub(reach.start) as u64,
            size_bytes: reach.len() as u64,
        };
        let access = if entry.may_write {
            Access::Update
        } else {
            Access::Read
        };
        launch.bindings.touch(memory, reach, access);
        launch.bindings.set_untouched(index, memory, offset_bytes)
    }
}

impl Entry {
    // Inlined, the comparison folds into the caller's own match on the argument.
    #[inline(always)]
    fn verdict(&mut self, argument: Argument<'_>) -> Result<Verdict> {
        if let Some((known, verdict)) = self.last
            && known == shape(argument)
        {
            return Ok(verdict);
        }
        self.check_new_shape(argument)
    }

    #[cold]
    fn check_new_shape(&mut self, argument: Argument<'_>) -> Result<Verdict> {
        let verdict = check_type(&self.parameter, argument)?;
        self.last = Some((shape(argument), verdict));
        Ok(verdict)
    }

    /// Drivers put all of a buffer in constant memory, so a part of one is copied.
    fn set_constant(
        &mut self,
        index: usize,
        memory: &Arc<Memory>,
        bytes: Range<usize>,
        most_bytes: usize,
        Launch {
            encoder,
            bindings,
            after,
            ..
        }: &mut Launch<'_, '_>,
    ) -> Result<()> {
        if bytes.len() > most_bytes {
            return Err(Error::limit(format!(
                "the buffer has {} bytes, but the device's constant memory has {most_bytes}; build with `{}` to move it to global memory",
                bytes.len(),
                Options::GLOBAL_CONSTANTS
            )));
        }
        bindings.count_constant(bytes.len(), most_bytes);
        if bytes == (0..memory.size_bytes) {
            return bindings.set_memory(index, memory, false);
        }
        let copy = match &mut self.copy {
            Some(copy) if copy.size_bytes == bytes.len() => copy,
            other => other.insert(Memory::allocate(encoder.context, bytes.len())?),
        };
        // The events may be what makes the bytes ready.
        if !after.is_empty() {
            encoder.marker(after, &Ticket::default())?;
        }
        encoder.copy(memory, bytes, copy, 0)?;
        bindings.set_memory(index, copy, false)
    }
}

/// Refuses more local memory than the device has. Some drivers abort the process if this is left to them.
pub fn check_local(size_bytes: usize, context: &Context) -> Result<()> {
    let most = context.device.most_local_bytes;
    if size_bytes > most {
        return Err(Error::limit(format!(
            "it needs {size_bytes} bytes of local memory, but the device has {most}"
        )));
    }
    Ok(())
}

fn may_write(parameter: &Parameter) -> bool {
    match &parameter.ty.ty {
        Type::Pointer(target, _) => !target.is_const && target.space != Some(Space::Constant),
        _ => parameter
            .ty
            .access
            .is_some_and(|access| access != ImageAccess::ReadOnly),
    }
}

fn shape(argument: Argument<'_>) -> Shape {
    match argument {
        Argument::Value(_, host) => (Kind::Value, Some(host.id)),
        Argument::Buffer(_, host) | Argument::Symbol(_, host) => (Kind::Buffer, Some(host.id)),
        Argument::Local(_, host) => (Kind::Local, Some(host.id)),
        Argument::Image(image) => (Kind::Image(image.dimensions, image.format), None),
        Argument::Sampler(_) => (Kind::Sampler, None),
        Argument::Null => (Kind::Buffer, None),
    }
}
