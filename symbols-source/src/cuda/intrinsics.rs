//! The names that CUDA's own header cannot declare: the built-in variables, `printf`, and the functions of textures.

use super::code::{Expr, Form, Mark};
use super::failure::Result;
use super::lookup::Named;
use super::pixels::is_texture_access;
use super::scopes::{Found, Scopes};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Number, Type};

pub fn is_intrinsic(name: &str) -> bool {
    is_texture_access(name) || matches!(name, "printf" | "symbol_len")
}

impl<'a> Translator<'a> {
    pub fn built_in_value(&mut self, name: &str) -> Option<Expr> {
        let (ty, function) = match name {
            "threadIdx" => ("uint3", "get_local_id"),
            "blockIdx" => ("uint3", "get_group_id"),
            "blockDim" => ("dim3", "get_local_size"),
            "gridDim" => ("dim3", "get_num_groups"),
            "__has_ptx" => return Some(Expr::truth(self.environment.device.has_ptx)),
            "__func__" | "__FUNCTION__" => {
                return Some(super::primaries::text(
                    self.item_of(self.frame.function?).name.into(),
                ));
            }
            _ => return None,
        };
        let ty = self.built_in_type(ty)?;
        self.layout(&ty, 0).ok()?;
        let text = format!(
            "(({}){{{function}(0), {function}(1), {function}(2)}})",
            self.declare(&ty, "")
        );
        Some(Expr::rvalue(ty.and(true, false), text).with(Form::Position(function)))
    }

    pub fn built_in_type(&mut self, name: &str) -> Option<Type> {
        let id = *self.scopes.items(Scopes::BUILT_IN, name).first()?;
        if let Ok(Found::Type(ty)) = self.resolve(id) {
            Some(ty)
        } else {
            None
        }
    }

    pub fn intrinsic(&mut self, named: &Named<'a>, operands: Vec<Expr>) -> Result<Expr> {
        let (at, name) = (named.at, named.name);
        if operands.is_empty() {
            return Err(self.invalid(at, format!("`{name}` needs arguments")));
        }
        if name == "printf" {
            return self.print(operands, at);
        }
        if name == "symbol_len" {
            return Ok(Expr::rvalue(
                Number::ULong,
                format!("symbol_len({})", operands[0].text),
            ));
        }
        self.texture_access(named, operands)
    }

    /// CUDA's gives the number of its arguments.
    fn print(&mut self, operands: Vec<Expr>, at: At) -> Result<Expr> {
        let Form::Text(format) = &operands[0].form else {
            return Err(self.refuse(at, "a format that is no string literal"));
        };
        let (mut own, mut is_inside) = (Vec::new(), false);
        for &byte in format {
            match byte {
                b'*' if is_inside => {
                    return Err(self.refuse(at, "a `*` as a width or a precision in `printf`"));
                }
                // OpenCL C's `long` is every integer of 64 bits, and a real number needs no length.
                b'l' | b'z' | b't' | b'j' if is_inside => {
                    own.extend((own.last() != Some(&b'l')).then_some(b'l'))
                }
                b'f' | b'e' | b'g' | b'a' | b'F' | b'E' | b'G' | b'A' if is_inside => {
                    own.pop_if(|last| *last == b'l');
                    own.push(byte);
                }
                _ => own.push(byte),
            }
            is_inside = if is_inside {
                !(byte == b'%' || byte.is_ascii_alphabetic()) || b"lzhtj".contains(&byte)
            } else {
                byte == b'%'
            };
        }
        let (count, mut text) = (operands.len() - 1, crate::literal::quote_bytes(&own));
        for value in operands.into_iter().skip(1) {
            let value = match self.stored(&value.ty) {
                Some(number) => self.converted_number(value, &number.promoted().into()),
                None => value,
            };
            text += &format!(", {}", self.read(value, at)?);
        }
        Ok(Expr::rvalue(
            Number::Int,
            format!("({}printf({text}), {count})", Mark::Source.of(at)),
        ))
    }
}
