//! The values that PTX's instructions name. A register is a variable of an unsigned type, whatever its bits mean.

use super::syntax::Argument;
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::casts::CastKind;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, assignments, calls, casts, operators};
use crate::cuda::read::parse::assembly::Written;
use crate::cuda::read::unit::types::{Number, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Stmt;
use crate::layout::Scalar;
use crate::syntax::Value;

/// The state of one `asm` statement while its instructions are built.
pub struct Machine<'b, 'u, 'a> {
    pub builder: &'b mut Builder<'u, 'a>,
    pub at: At,
    /// What has been built so far.
    pub statements: Vec<Stmt>,
    /// The register or the constant that stands for each operand of the statement.
    operands: Vec<Operand>,
}

/// What a suffix such as `u32` stands for.
pub fn type_named(suffix: &str) -> Option<Number> {
    Some(match suffix {
        "pred" => Number::Bool,
        "s8" => Number::SChar,
        "u8" | "b8" => Number::UChar,
        "s16" => Number::Short,
        "u16" | "b16" => Number::UShort,
        "s32" => Number::Int,
        "u32" | "b32" | "f32" => Number::UInt,
        "s64" => Number::LongLong,
        "u64" | "b64" | "f64" => Number::ULongLong,
        _ => return None,
    })
}

pub fn number(value: u64) -> Operand {
    Operand::known(
        Number::ULongLong,
        Value::Integer(value.into(), Scalar::ULong),
    )
}

impl<'b, 'u, 'a> Machine<'b, 'u, 'a> {
    pub fn new(builder: &'b mut Builder<'u, 'a>, at: At) -> Self {
        Self {
            builder,
            at,
            statements: Vec::new(),
            operands: Vec::new(),
        }
    }

    /// `what` is a noun phrase.
    pub fn refused(&self, what: &str) -> Failure {
        self.builder.needs_ptx(self.at, what)
    }

    pub fn new_register(&mut self, ty: Type) -> Result<Operand> {
        let variable = self.builder.temporary(&ty, self.at)?;
        Ok(Operand::lvalue(ty, variable))
    }

    pub fn cast(&mut self, value: Operand, to: impl Into<Type>) -> Result<Operand> {
        casts::cast(
            self.builder,
            value,
            &to.into(),
            CastKind::Reinterpret,
            self.at,
        )
    }

    pub fn binary(
        &mut self,
        left: Operand,
        symbol: &'static str,
        right: Operand,
    ) -> Result<Operand> {
        operators::binary(self.builder, symbol, [left, right], self.at)
    }

    /// Adds an assignment, which cuts or extends the value to the place's size.
    pub fn set(&mut self, place: Operand, value: Operand) -> Result<()> {
        let value = self.cast(value, place.ty.unqualified())?;
        let assignment = assignments::assign(self.builder, "=", [place, value], self.at)?;
        self.statements.push(assignment.expr.into());
        Ok(())
    }

    /// Calls a function of CUDA's own header, if there is one that takes these.
    pub fn call(
        &mut self,
        name: &str,
        types: &[Number],
        values: Vec<Operand>,
    ) -> Result<Option<Operand>> {
        let types: Vec<_> = types.iter().map(|&number| number.into()).collect();
        calls::built_in(self.builder, name, &types, values, self.at)
    }

    /// Gives the statement's next operand its register. Returns what must be copied back to an output.
    pub fn add_operand(&mut self, written: &Written) -> Result<Operand> {
        let letter = written.constraint.last().copied().unwrap_or_default();
        let ty = written.value.ty.decayed();
        let held = match letter {
            _ if ty.target().is_some() => ty.clone(),
            b'h' => Number::UShort.into(),
            b'r' | b'f' => Number::UInt.into(),
            b'l' | b'd' | b'n' => Number::ULongLong.into(),
            _ => {
                let constraint = String::from_utf8_lossy(&written.constraint);
                return Err(self.refused(&format!("the constraint `{constraint}`")));
            }
        };
        let [to_bits, from_bits] = match letter {
            b'f' => ["__float_as_uint", "__uint_as_float"],
            b'd' => ["__double_as_longlong", "__longlong_as_double"],
            _ => ["", ""],
        };
        let value = written.value.clone();
        let bits = self.call(to_bits, &[], vec![value.clone()])?;
        let bits = self.cast(bits.unwrap_or(value), held.clone())?;
        let is_output = matches!(written.constraint.first(), Some(b'=' | b'+'));
        if bits.constant.is_some() && !is_output {
            self.operands.push(bits.clone());
            return Ok(bits);
        }
        let register = self.new_register(held)?;
        if !written.constraint.starts_with(b"=") {
            self.set(register.clone(), bits)?;
        }
        self.operands.push(register.clone());
        let result = self.call(from_bits, &[], vec![register.clone()])?;
        Ok(result.unwrap_or(register))
    }

    /// The register or the constant that an argument is. Only an operand of the statement can be a pointer.
    pub fn value(&mut self, argument: &Argument) -> Result<Operand> {
        match argument {
            &Argument::Operand(position) => self.operands.get(position).cloned().ok_or_else(|| {
                Failure::invalid(self.at, format!("this `asm` has no operand `%{position}`"))
            }),
            &Argument::Number(value) => Ok(number(value)),
            Argument::Register(name) => self.register(name),
            _ => Err(self.refused("a vector or an address in this place of an instruction")),
        }
    }

    /// The value of an argument, with a pointer cast to a number.
    pub fn bits(&mut self, argument: &Argument) -> Result<Operand> {
        let value = self.value(argument)?;
        match value.ty.target() {
            Some(_) => self.cast(value, Number::ULongLong),
            None => Ok(value),
        }
    }

    fn register(&mut self, name: &str) -> Result<Operand> {
        let mut declared = self.builder.frame.registers.iter().flatten();
        if let Some((_, register)) = declared.rfind(|(own, _)| own == name) {
            return Ok(register.clone());
        }
        let function = format!("__ptx_special_{}", name.replace('.', "_"));
        let special = self.call(&function, &[], Vec::new())?;
        special.ok_or_else(|| self.refused(&format!("the register `%{name}`")))
    }

    pub fn write(&mut self, target: &Argument, value: Operand) -> Result<()> {
        if matches!(target, Argument::Register(name) if name == "_") {
            return Ok(());
        }
        let register = self.value(target)?;
        self.set(register, value)
    }
}
