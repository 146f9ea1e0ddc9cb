//! Reads `asm` statements. NVIDIA's driver gets their PTX as it is, and `ptx` translates it for the others.

use super::{PARENTHESES, Parser, expressions, ptx};
use crate::cuda::failure::Result;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, places};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Assembly, Expr, Stmt, StmtKind};
use crate::layout::Space;
use crate::text::token::Kind as TokenKind;

/// An `asm` statement as it is written.
#[derive(Default)]
pub struct Asm {
    is_volatile: bool,
    pub template: Vec<u8>,
    has_operand_lists: bool,
    pub outputs: Vec<Written>,
    pub inputs: Vec<Written>,
    clobbers: Vec<Vec<u8>>,
}

/// An operand, such as `"+r"(sum)`.
pub struct Written {
    pub constraint: Vec<u8>,
    pub value: Operand,
}

/// The cursor is after the keyword, which is at `at`. Reads up to and past the `;`.
pub fn statement(parser: &mut Parser<'_, '_>, at: At) -> Result<Vec<Stmt>> {
    let is_volatile = parser.cursor.eat("volatile") || parser.cursor.eat("__volatile__");
    let asm = Asm {
        is_volatile,
        ..parser.bracketed(PARENTHESES, contents)?
    };
    parser.cursor.expect(";")?;
    let builder = &mut parser.builder;
    let kind = if builder.unit.device().has_ptx {
        StmtKind::Assembly(native(builder, asm, at)?)
    } else {
        StmtKind::Block(ptx::emulate(builder, asm, at)?)
    };
    Ok(vec![Stmt::new(kind, at)])
}

fn contents(parser: &mut Parser<'_, '_>) -> Result<Asm> {
    let mut asm = Asm {
        template: parser.cursor.string()?,
        ..Asm::default()
    };
    // The colons so far say which list an item belongs to.
    let mut colons = 0;
    while parser.cursor.peek() != ")" {
        let is_string = parser.cursor.tokens.kind(parser.cursor.at) == TokenKind::String;
        match parser.cursor.peek() {
            ":" | "::" => colons += parser.cursor.advance().len(),
            "," => _ = parser.cursor.advance(),
            _ if colons == 0 || !is_string => {
                return Err(parser.cursor.unexpected("`:` and a string"));
            }
            _ if colons == 1 => asm.outputs.push(operand(parser)?),
            _ if colons == 2 => asm.inputs.push(operand(parser)?),
            _ => asm.clobbers.push(parser.cursor.string()?),
        }
    }
    asm.has_operand_lists = colons > 0;
    Ok(asm)
}

fn operand(parser: &mut Parser<'_, '_>) -> Result<Written> {
    let constraint = parser.cursor.string()?;
    let value = parser.bracketed(PARENTHESES, |parser| {
        parser.builder.mode.wants_constant |= constraint == b"n";
        expressions::expression(parser)
    })?;
    Ok(Written { constraint, value })
}

fn native(builder: &mut Builder<'_, '_>, asm: Asm, at: At) -> Result<Assembly> {
    let mut assembly = Assembly {
        is_volatile: asm.is_volatile,
        template: if asm.has_operand_lists {
            with_escaped_registers(&asm.template)
        } else {
            asm.template
        },
        has_operand_lists: asm.has_operand_lists,
        clobbers: asm.clobbers,
        ..Assembly::default()
    };
    for Written { constraint, value } in asm.outputs {
        let place = places::place(builder, &value, at)?;
        assembly.outputs.push((constraint, place));
    }
    for Written { constraint, value } in asm.inputs {
        assembly
            .inputs
            .push((constraint, input(builder, &value, at)?));
    }
    Ok(assembly)
}

/// nvcc takes `%laneid` for a register, where the driver's compiler wants `%%laneid`.
fn with_escaped_registers(template: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::new();
    let mut is_after_percent = false;
    for &byte in template {
        if is_after_percent && (byte.is_ascii_alphabetic() || byte == b'_') {
            escaped.push(b'%');
        }
        is_after_percent = byte == b'%' && !is_after_percent;
        escaped.push(byte);
    }
    escaped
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
    if builder.unit.stored_number(&operand.ty).is_some() {
        return Ok(value.cast(builder.unit.lower(&operand.ty.unqualified())));
    }
    Ok(value)
}
