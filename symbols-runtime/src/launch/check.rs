//! Whether an argument suits a parameter. Mistakes are refused; ordinary OpenCL is not.

use symbols_source::layout::{Scalar, Space, Type};
use symbols_source::{Parameter, surface_pixel};

use super::args::Argument;
use crate::driver::Format;
use crate::{Error, Result};

/// What remains to be checked at each launch, once the types are known to agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Suits,
    /// Integers of one size and different signedness: the value must mean the same in both.
    SuitsIfTopBitClear,
    /// The value is a pointer, which must lead somewhere.
    SuitsIfLive,
}

pub fn check_type(parameter: &Parameter, argument: Argument<'_>) -> Result<Verdict> {
    let ty = &parameter.ty.ty;
    let mut verdict = Verdict::Suits;
    let mut given = None;
    let suits = match (ty, argument) {
        (Type::Pointer(target, _), Argument::Local(_, host)) => {
            target.space == Some(Space::Local)
                && (target.ty.accepts_elements(&(host.device_type)())
                    || is_byte(&(host.device_type)()))
        }
        (Type::Pointer(target, _), _) if target.space == Some(Space::Local) => false,
        (Type::Pointer(target, _), Argument::Buffer(_, host) | Argument::Symbol(_, host)) => target
            .ty
            .accepts_elements(given.insert((host.device_type)())),
        (Type::Pointer(target, _), Argument::Value(_, host)) => match (host.device_type)() {
            Type::Pointer(host, _) => {
                verdict = Verdict::SuitsIfLive;
                target
                    .ty
                    .accepts_elements(given.insert(host.ty.resolved().into_owned()))
            }
            _ => false,
        },
        (Type::Pointer(..), Argument::Null) | (Type::Sampler, Argument::Sampler(_)) => true,
        (Type::Image(wanted), Argument::Image(image)) if *wanted == Some(image.dimensions) => {
            return check_pixels(parameter, image.format).map(|()| Verdict::Suits);
        }
        (Type::Image(_) | Type::Sampler, Argument::Value(..)) => false,
        (_, Argument::Value(_, host)) => match (ty, (host.device_type)()) {
            (Type::Scalar(device), Type::Scalar(host))
                if *device != host && device.unsigned() == host.unsigned() =>
            {
                return Ok(Verdict::SuitsIfTopBitClear);
            }
            (_, host) => ty.accepts_value(given.insert(host)),
        },
        _ => false,
    };
    if suits && !parameter.takes_pointers && given.is_some_and(|given| given.holds_pointer()) {
        return Err(Error::invalid(format!(
            "it was given {}, but the kernel does not follow stored pointers there; give the parameter a type that holds them as `global` pointers, or use `cast` if the bits are meant",
            describe(argument)
        )));
    }
    if suits {
        Ok(verdict)
    } else {
        Err(mismatch(ty, argument))
    }
}

/// A kernel that reads or writes an image through the wrong function gets meaningless values.
fn check_pixels(parameter: &Parameter, format: Format) -> Result<()> {
    let given = format.suffix();
    let kind = |suffix: &str| match suffix {
        "i" => "signed integers",
        "ui" => "unsigned integers",
        _ => "floats or `Normalized` integers",
    };
    match parameter.image_suffix {
        Some(wanted) if wanted != given => Err(Error::invalid(format!(
            "the kernel takes its pixels to be {}, but the image has {}",
            kind(wanted),
            kind(given)
        ))),
        _ => parameter
            .surface_format
            .filter(|&wanted| wanted != [format.order, format.channel])
            .and_then(surface_pixel)
            .map_or(Ok(()), |pixel| {
                Err(Error::invalid(format!(
                    "the kernel takes the surface's pixels to be `{pixel}`, but the image has another format"
                )))
            }),
    }
}

pub fn out_of_range(parameter: &Parameter, argument: Argument<'_>) -> Error {
    let (given, wanted) = (describe(argument), rust_spelling(&parameter.ty.ty));
    Error::invalid(format!(
        "it was given {given} whose value is out of the range of `{wanted}`; cast it if the bits are meant"
    ))
}

/// OpenCL sizes local memory in bytes, so bytes suit any type.
fn is_byte(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::UChar))
}

fn mismatch(ty: &Type, argument: Argument<'_>) -> Error {
    let wanted = match ty {
        Type::Pointer(target, _) if target.space == Some(Space::Local) => {
            format!("`Local<{}>`", rust_spelling(&target.ty))
        }
        Type::Pointer(target, _) => format!("`&Buffer<{}>`", rust_spelling(&target.ty)),
        Type::Image(Some(dimensions)) => format!("`&{}`", dimensions.rust_name()),
        Type::Sampler => "`&Sampler`".to_owned(),
        Type::Opaque(_) if matches!(argument, Argument::Value(..)) => {
            format!("a `{ty}`, which no plain value can stand for")
        }
        _ => format!("`{}`", rust_spelling(ty)),
    };
    let advice = match (ty, argument) {
        (Type::Pointer(target, _), Argument::Buffer(_, host))
            if target.space != Some(Space::Local) =>
        {
            format!(
                "{}; use `Buffer::cast` if the bytes are meant",
                target.ty.difference(&(host.device_type)())
            )
        }
        (_, Argument::Value(_, host)) => ty.difference(&(host.device_type)()),
        _ => String::new(),
    };
    Error::invalid(format!(
        "it takes {wanted}, but was given {}{advice}",
        describe(argument)
    ))
}

fn describe(argument: Argument<'_>) -> String {
    match argument {
        Argument::Value(_, host) => format!("`{}`", rust_spelling(&(host.device_type)())),
        Argument::Buffer(_, host) => format!("`&Buffer<{}>`", rust_spelling(&(host.device_type)())),
        Argument::Symbol(place, host) => {
            format!(
                "the symbol `{}`, of `{}`",
                place.name(),
                rust_spelling(&(host.device_type)())
            )
        }
        Argument::Local(_, host) => format!("`Local<{}>`", rust_spelling(&(host.device_type)())),
        Argument::Image(image) => format!("`&{}`", image.dimensions.rust_name()),
        Argument::Sampler(_) => "`&Sampler`".to_owned(),
        Argument::Null => "null".to_owned(),
    }
}

pub fn rust_spelling(ty: &Type) -> String {
    match ty {
        Type::Void => "T".to_owned(),
        Type::LongLong => "[u64; 2]".to_owned(),
        Type::Scalar(scalar) => scalar.rust_name().to_owned(),
        Type::Vector(scalar, lanes) => format!("{scalar:?}{lanes}"),
        Type::Array(element, Some(length)) => format!("[{}; {length}]", rust_spelling(element)),
        Type::Array(element, None) => format!("[{}]", rust_spelling(element)),
        Type::Pointer(target, _) => format!("Ptr<{}>", rust_spelling(&target.ty.resolved())),
        _ => ty.to_string(),
    }
}
