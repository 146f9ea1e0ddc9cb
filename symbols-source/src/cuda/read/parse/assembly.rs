//! Reads inline PTX.

use super::{PARENTHESES, Parser, expressions};
use crate::cuda::failure::Result;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, places};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Assembly, Expr};
use crate::layout::Space;
use crate::token::Kind as TokenKind;

/// The cursor is after the keyword, which is at `at`.
pub fn read(parser: &mut Parser<'_, '_>, at: At) -> Result<Assembly> {
    parser.builder.require_ptx(at, "inline PTX")?;
    let is_volatile = parser.cursor.eat("volatile") || parser.cursor.eat("__volatile__");
    parser.bracketed(PARENTHESES, |parser| {
        let mut assembly = Assembly {
            is_volatile,
            template: parser.cursor.string()?,
            ..Assembly::default()
        };
        // The colons so far say which list an item belongs to.
        let mut colons = 0;
        while parser.cursor.peek() != ")" {
            match parser.cursor.peek() {
                ":" | "::" => colons += parser.cursor.advance().len(),
                "," => _ = parser.cursor.advance(),
                _ if colons == 0
                    || parser.cursor.tokens.kind(parser.cursor.at) != TokenKind::String =>
                {
                    return Err(parser.cursor.unexpected("`:` and a string"));
                }
                _ if colons > 2 => assembly.clobbers.push(parser.cursor.string()?),
                _ => {
                    let constraint = parser.cursor.string()?;
                    let operand = parser.bracketed(PARENTHESES, expressions::expression)?;
                    if colons == 1 {
                        assembly.outputs.push((
                            constraint,
                            places::place(&mut parser.builder, &operand, at)?,
                        ));
                    } else {
                        assembly
                            .inputs
                            .push((constraint, input(&mut parser.builder, &operand, at)?));
                    }
                }
            }
        }
        assembly.has_operand_lists = colons > 0;
        Ok(assembly)
    })
}

fn input(builder: &mut Builder<'_, '_>, operand: &Operand, at: At) -> Result<Expr> {
    let value = places::read(builder, operand, at)?;
    if operand.ty.target().is_some() {
        // CUDA's pointers are generic addresses, which only those of global memory are here.
        let anything = tree::Type {
            is_const: true,
            is_volatile: true,
            ..tree::Kind::Void.into()
        };
        return Ok(value.cast(anything.in_space(Space::Global).pointer()));
    }
    if builder.unit.stored(&operand.ty).is_some() {
        return Ok(value.cast(builder.unit.lower(&operand.ty.bare())));
    }
    Ok(value)
}
