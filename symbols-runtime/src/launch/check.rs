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
    let accept_if = |suits: bool| {
        if suits {
            Ok(Verdict::Suits)
        } else {
            Err(mismatch(ty, argument))
        }
    };
    // This is for an argument that gives the kernel values of the type `given`, which may hold stored pointers.
    let accept_values_if = |suits: bool, given: &Type| {
        if suits && given.holds_pointer() && !parameter.takes_pointers {
            return Err(unfollowed_pointers(argument));
        }
        accept_if(suits)
    };
    match (ty, argument) {
        (Type::Pointer(target, _), Argument::Local(_, host))
            if target.space == Some(Space::Local) =>
        {
            let given = (host.device_type)();
            accept_if(target.ty.accepts_elements(&given) || is_byte(&given))
        }
        (Type::Pointer(target, _), _) if target.space == Some(Space::Local) => {
            Err(mismatch(ty, argument))
        }
        (Type::Pointer(target, _), Argument::Buffer(_, host) | Argument::Symbol(_, host)) => {
            let given = (host.device_type)();
            accept_values_if(target.ty.accepts_elements(&given), &given)
        }
        (Type::Pointer(target, _), Argument::Value(_, host)) => {
            let Type::Pointer(given, _) = (host.device_type)() else {
                return Err(mismatch(ty, argument));
            };
            let given = given.ty.resolved();
            accept_values_if(target.ty.accepts_elements(&given), &given)?;
            Ok(Verdict::SuitsIfLive)
        }
        (Type::Pointer(..), Argument::Null) | (Type::Sampler, Argument::Sampler(_)) => {
            Ok(Verdict::Suits)
        }
        (Type::Image(wanted), Argument::Image(image)) if *wanted == Some(image.dimensions) => {
            check_pixels(parameter, image.format)?;
            Ok(Verdict::Suits)
        }
        (Type::Image(_) | Type::Sampler, Argument::Value(..)) => Err(mismatch(ty, argument)),
        (_, Argument::Value(_, host)) => {
            let given = (host.device_type)();
            if differ_only_in_sign(ty, &given) {
                return Ok(Verdict::SuitsIfTopBitClear);
            }
            accept_values_if(ty.accepts_value(&given), &given)
        }
        _ => Err(mismatch(ty, argument)),
    }
}

fn differ_only_in_sign(wanted: &Type, given: &Type) -> bool {
    matches!((wanted, given), (Type::Scalar(a), Type::Scalar(b)) if a != b && a.unsigned() == b.unsigned())
}

fn unfollowed_pointers(argument: Argument<'_>) -> Error {
    Error::invalid(format!(
        "it was given {}, but the kernel does not follow stored pointers there; give the parameter a type that holds them as `global` pointers, or use `cast` if the bits are meant",
        describe(argument)
    ))
}

/// A kernel that reads or writes an image through the wrong function gets meaningless values.
fn check_pixels(parameter: &Parameter, format: Format) -> Result<()> {
    let given = format.suffix();
    let kind = |suffix: &str| match suffix {
        "i" => "signed integers",
        "ui" => "unsigned integers",
        _ => "floats or `Normalized` integers",
    };
    let wanted = &parameter.image_suffixes;
    if !wanted.is_empty() && !wanted.contains(&given) {
        return Err(Error::invalid(format!(
            "the kernel takes its pixels to be {}, but the image has {}",
            Vec::from_iter(wanted.iter().copied().map(kind)).join(", or "),
            kind(given)
        )));
    }
    if let Some(wanted) = parameter.surface_format
        && wanted != [format.order, format.channel]
        && let Some(pixel) = surface_pixel(wanted)
    {
        return Err(Error::invalid(format!(
            "the kernel takes the surface's pixels to be `{pixel}`, but the image has another format"
        )));
    }
    Ok(())
}

pub fn out_of_range(parameter: &Parameter, argument: Argument<'_>) -> Error {
    let given = describe(argument);
    let wanted = parameter.ty.ty.rust_spelling();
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
            format!("`Local<{}>`", target.ty.rust_spelling())
        }
        Type::Pointer(target, _) => format!("`&Buffer<{}>`", target.ty.rust_spelling()),
        Type::Image(Some(dimensions)) => format!("`&{}`", dimensions.rust_name()),
        Type::Sampler => "`&Sampler`".to_owned(),
        Type::Opaque(_) if matches!(argument, Argument::Value(..)) => {
            format!("a `{ty}`, which no plain value can stand for")
        }
        _ => format!("`{}`", ty.rust_spelling()),
    };
    let advice = match (ty, argument) {
        (Type::Pointer(target, _), Argument::Buffer(_, host))
            if target.space != Some(Space::Local) =>
        {
            let given = (host.device_type)();
            let advice = if is_castable(&target.ty, &given) {
                "; use `Buffer::cast` if the bytes are meant"
            } else {
                ""
            };
            target.ty.difference(&given) + advice
        }
        (_, Argument::Value(_, host)) => ty.difference(&(host.device_type)()),
        _ => String::new(),
    };
    Error::invalid(format!(
        "it takes {wanted}, but was given {}{advice}",
        describe(argument)
    ))
}

/// Whether a cast would leave each number where it is. Between other types it would scramble them.
fn is_castable(wanted: &Type, given: &Type) -> bool {
    let is_plain = |ty: &Type| !matches!(ty.innermost(), Type::Struct(_));
    is_byte(given)
        || (is_plain(wanted) && is_plain(given) && wanted.size_bytes() == given.size_bytes())
}

fn describe(argument: Argument<'_>) -> String {
    match argument {
        Argument::Value(_, host) => format!("`{}`", (host.device_type)().rust_spelling()),
        Argument::Buffer(_, host) => format!("`&Buffer<{}>`", (host.device_type)().rust_spelling()),
        Argument::Symbol(place, host) => {
            format!(
                "the symbol `{}`, of `{}`",
                place.name(),
                (host.device_type)().rust_spelling()
            )
        }
        Argument::Local(_, host) => format!("`Local<{}>`", (host.device_type)().rust_spelling()),
        Argument::Image(image) => format!("`&{}`", image.dimensions.rust_name()),
        Argument::Sampler(_) => "`&Sampler`".to_owned(),
        Argument::Null => "null".to_owned(),
    }
}
