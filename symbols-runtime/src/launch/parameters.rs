//! Checks and sets the user's arguments.

use std::any::TypeId;
use std::ops::Range;
use std::sync::Arc;

use symbols_source::layout::{Dimensions, ImageAccess, Space, Type};
use symbols_source::{Options, Parameter};

use super::args::{Args, Argument};
use super::check::{Verdict, check_type, out_of_range};
use crate::driver::Context;
use crate::queue::{Bindings, check_context};
use crate::{Error, Result};

/// The index of the user's first argument. The pointer to the symbol struct is before it.
pub const FIRST_USER_ARGUMENT: usize = 1;

/// An argument's kind and type, which are all that `check_type` looks at.
type Shape = (Passing, Option<TypeId>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Value,
    Buffer,
    Image(Dimensions),
    Sampler,
    Local,
}

pub struct Parameters {
    /// Each with the last kind of argument that suited it.
    list: Vec<(Parameter, Option<(Shape, Verdict)>)>,
    /// Holds one value's bytes.
    scratch: Vec<u8>,
    most_constant_bytes: usize,
}

impl Parameters {
    pub fn new(parameters: &[Parameter], most_constant_bytes: usize) -> Self {
        Self {
            list: parameters.iter().map(|parameter| (parameter.clone(), None)).collect(),
            scratch: Vec::new(),
            most_constant_bytes,
        }
    }

    /// Among all the kernel's arguments.
    pub fn indices(&self) -> Range<usize> {
        FIRST_USER_ARGUMENT..FIRST_USER_ARGUMENT + self.list.len()
    }

    /// Returns the bytes of local memory that the arguments ask for.
    pub fn set(&mut self, args: &dyn Args, bindings: &mut Bindings, context: &Arc<Context>) -> Result<usize> {
        if args.count() != self.list.len() {
            return Err(self.wrong_count(args.count()));
        }
        let mut local_bytes = 0_usize;
        for index in 0..self.list.len() {
            let size_bytes = self.set_one(index, args.get(index).0, bindings, context).map_err(|error| {
                error.context(format_args!("argument {} (`{}`)", index + 1, self.list[index].0.text))
            })?;
            local_bytes = local_bytes.saturating_add(size_bytes);
        }
        Ok(local_bytes)
    }

    fn wrong_count(&self, given: usize) -> Error {
        let texts: Vec<_> = self.list.iter().map(|(parameter, _)| parameter.text.as_str()).collect();
        let missing = texts.get(given).map(|text| format!("; `{text}` is missing")).unwrap_or_default();
        let plural = if texts.len() == 1 { "" } else { "s" };
        Error::invalid(format!(
            "it takes {} argument{plural} ({}), but was given {given}{missing}",
            texts.len(),
            texts.join(", ")
        ))
    }

    fn set_one(
        &mut self,
        index: usize,
        argument: Argument<'_>,
        bindings: &mut Bindings,
        context: &Arc<Context>,
    ) -> Result<usize> {
        let (parameter, last) = &mut self.list[index];
        let shape = shape(argument);
        let verdict = match *last {
            Some((known, verdict)) if known == shape => verdict,
            _ => last.insert((shape, check_type(parameter, argument)?)).1,
        };
        let index = FIRST_USER_ARGUMENT + index;
        match argument {
            Argument::Value(value, host) => {
                self.scratch.clear();
                self.scratch.resize(host.size_bytes, 0);
                value.write(&mut self.scratch);
                if verdict == Verdict::SuitsIfTopBitClear && self.scratch.last().is_some_and(|&top| top >= 0x80) {
                    return Err(out_of_range(parameter, argument));
                }
                // SAFETY: `check_type` refuses a value for a pointer, an image or a sampler.
                unsafe { bindings.set_value(index, &self.scratch) }?;
            }
            Argument::Sampler(sampler) => {
                check_context(&sampler.0.context, context)?;
                bindings.set_sampler(index, &sampler.0)?;
            }
            Argument::Buffer(memory, _) | Argument::Image(memory, _) => {
                memory.check_context(context)?;
                if parameter.is_constant_memory && memory.size_bytes > self.most_constant_bytes {
                    return Err(Error::limit(format!(
                        "the buffer has {} bytes, but the device's constant memory has {}; build with `{}` to move it to global memory",
                        memory.size_bytes,
                        self.most_constant_bytes,
                        Options::GLOBAL_CONSTANTS
                    )));
                }
                if parameter.is_constant_memory {
                    bindings.count_constant(memory.size_bytes, self.most_constant_bytes);
                }
                bindings.set_memory(index, memory, may_write(parameter))?;
            }
            Argument::Null => bindings.set_null(index)?,
            Argument::Local(length, host) => {
                let size_bytes = length.max(1).saturating_mul(host.size_bytes);
                check_local(size_bytes, context)?;
                bindings.set_local(index, size_bytes)?;
                return Ok(size_bytes);
            }
        }
        Ok(0)
    }
}

/// Some drivers abort the process if this is left to them.
pub fn check_local(size_bytes: usize, context: &Context) -> Result<()> {
    let most = context.device.most_local_bytes;
    if size_bytes > most {
        return Err(Error::limit(format!("it needs {size_bytes} bytes of local memory, but the device has {most}")));
    }
    Ok(())
}

fn may_write(parameter: &Parameter) -> bool {
    match &parameter.ty.ty {
        Type::Pointer(target, _) => !target.is_const && target.space != Some(Space::Constant),
        _ => parameter.ty.access.is_some_and(|access| access != ImageAccess::ReadOnly),
    }
}

fn shape(argument: Argument<'_>) -> Shape {
    match argument {
        Argument::Value(_, host) => (Passing::Value, Some(host.id)),
        Argument::Buffer(_, host) => (Passing::Buffer, Some(host.id)),
        Argument::Local(_, host) => (Passing::Local, Some(host.id)),
        Argument::Image(_, dimensions) => (Passing::Image(dimensions), None),
        Argument::Sampler(_) => (Passing::Sampler, None),
        Argument::Null => (Passing::Buffer, None),
    }
}
