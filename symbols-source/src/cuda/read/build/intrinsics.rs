//! The names that CUDA's own header cannot declare: the built-in variables, `printf`, `nan`, and the functions of textures.

use super::operand::{Form, Operand};
use super::{Builder, casts, conversions, pixels, places, traits};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::types::Number;
use crate::cuda::read::unit::{halves, layouts, lookup};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::interface::launch::CUDA_BLOCK_THREADS;
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::literal;

pub fn is_function(name: &str) -> bool {
    pixels::is_texture_access(name)
        || traits::is_question(name)
        || matches!(name, "printf" | "symbol_len")
        || is_nan_maker(name)
}

fn is_nan_maker(name: &str) -> bool {
    matches!(name.trim_start_matches("__builtin_"), "nan" | "nanf")
}

/// What a built-in variable of this name holds.
pub fn variable(builder: &mut Builder<'_, '_>, name: &str) -> Option<Operand> {
    let unit = &mut *builder.unit;
    let (type_name, function) = match name {
        "threadIdx" => ("uint3", "get_local_id"),
        "blockIdx" => ("uint3", "get_group_id"),
        "blockDim" => ("dim3", "get_local_size"),
        "gridDim" => ("dim3", "get_num_groups"),
        "__has_ptx" => return Some(Operand::truth(unit.device().has_ptx)),
        "__has_device_fences" => return Some(Operand::truth(unit.device().has_device_fences)),
        "__has_subnormals" => return Some(Operand::truth(unit.device().has_subnormals)),
        "__has_warps" => return Some(Operand::truth(unit.settings.has_warps)),
        // Some drivers allow a kernel more than their device reports.
        "__most_threads" => {
            return Some(Operand::size(
                unit.device().most_group_items.max(CUDA_BLOCK_THREADS),
            ));
        }
        "__func__" | "__FUNCTION__" => {
            let function = unit.item_of(builder.frame.function?);
            return Some(Operand::text(function.name.into()));
        }
        _ => return None,
    };
    let ty = lookup::built_in_type(unit, type_name)?;
    layouts::layout(unit, &ty, 0).ok()?;
    let lanes = (0..3).map(|axis| position(function, axis)).collect();
    let whole = Expr::braces(lanes, unit.lower(&ty)).literal();
    Some(Operand::rvalue(ty.with_const(), whole).with_form(Form::Position(function)))
}

/// A call of `get_local_id` or one of its relatives.
pub fn position(function: &str, axis: usize) -> Expr {
    Expr::native(function, vec![Expr::int(axis)], Scalar::ULong)
}

pub fn call(
    builder: &mut Builder<'_, '_>,
    named: &Named<'_>,
    operands: Vec<Operand>,
) -> Result<Operand> {
    let Named { at, name, .. } = *named;
    if traits::is_question(name) {
        return traits::answer(builder, named);
    }
    let Some(first) = operands.first() else {
        return Err(Failure::invalid(at, format!("`{name}` needs arguments")));
    };
    match name {
        "printf" => print(builder, operands, at),
        "symbol_len" => {
            let symbol = halves::uncast(casts::discarded(first));
            let length = Expr::native(name, vec![symbol], Scalar::ULong);
            Ok(Operand::rvalue(Number::ULong, length.located(at)))
        }
        _ if is_nan_maker(name) => {
            let number = if name.ends_with('f') {
                Number::Float
            } else {
                Number::Double
            };
            nan(builder, first, number, at)
        }
        _ => pixels::texture_access(builder, named, operands.into()),
    }
}

/// A quiet NaN, whose low bits are the number in `tag`.
fn nan(builder: &Builder<'_, '_>, tag: &Operand, number: Number, at: At) -> Result<Operand> {
    let payload = match &tag.form {
        Form::Text(text) if text.is_empty() => Some(0),
        Form::Text(text) => literal::integer(&String::from_utf8_lossy(text)).map(|it| it.value),
        _ => None,
    };
    let payload = payload.ok_or_else(|| {
        Failure::refused(
            at,
            "a NaN whose tag is not a literal that is empty or a number",
        )
    })?;
    let (integer, quiet_bits, builtin) = match number {
        Number::Float => (Scalar::UInt, 0x7fc0_0000_u128, "__builtin_nanf"),
        _ => (Scalar::ULong, 0x7ff8 << 48, "__builtin_nan"),
    };
    let payload = payload % (1 << quiet_bits.trailing_zeros());
    // Only clang's own function is a constant to drivers. In code, the later phases would have to assume the worst of it.
    let real = if builder.is_in_code() {
        let bits = Expr::constant(Value::Integer((quiet_bits | payload) as i128, integer));
        let reinterpret = format!("as_{}", number.name());
        Expr::native(&reinterpret, vec![bits], number.scalar())
    } else {
        let tag = Operand::text(payload.to_string().into());
        Expr::native(builtin, vec![tag.expr], number.scalar())
    };
    let real = real.cast(number.scalar()).located(at);
    Ok(Operand::rvalue(number, real))
}

/// Builds a call of `printf`. Unlike C's, CUDA's returns the number of arguments after the format.
fn print(builder: &mut Builder<'_, '_>, operands: Vec<Operand>, at: At) -> Result<Operand> {
    let Form::Text(format) = &operands[0].form else {
        return Err(Failure::refused(at, "a format that is no string literal"));
    };
    let mut arguments = vec![Operand::text(opencl_format(format, at)?).expr];
    for mut operand in operands.into_iter().skip(1) {
        if let Some(number) = builder.unit.stored_number(&operand.ty) {
            operand = conversions::to_number(builder.unit, operand, &number.promoted().into());
        }
        arguments.push(places::read(builder, &operand, at)?);
    }
    let count = Expr::int(arguments.len() - 1);
    let call = Expr::native("printf", arguments, Scalar::Int).located(at);
    Ok(Operand::rvalue(Number::Int, call.then(count)))
}

/// Rewrites a format for OpenCL C, where `l` is the length modifier of every 64-bit integer, and a real number has
/// none.
fn opencl_format(format: &[u8], at: At) -> Result<Vec<u8>> {
    let mut own = Vec::new();
    let mut is_in_conversion = false;
    for &byte in format {
        match byte {
            _ if !is_in_conversion => own.push(byte),
            b'*' => {
                return Err(Failure::refused(
                    at,
                    "a `*` as a width or a precision in `printf`",
                ));
            }
            b'l' | b'z' | b't' | b'j' | b'f' | b'e' | b'g' | b'a' | b'F' | b'E' | b'G' | b'A' => {
                own.pop_if(|last| *last == b'l');
                own.push(if b"ztj".contains(&byte) { b'l' } else { byte });
            }
            _ => own.push(byte),
        }
        let ends_conversion =
            byte == b'%' || (byte.is_ascii_alphabetic() && !b"lzhtj".contains(&byte));
        is_in_conversion = if is_in_conversion {
            !ends_conversion
        } else {
            byte == b'%'
        };
    }
    Ok(own)
}
