//! Reads attributes, in the spellings of CUDA, C++ and gcc.

use std::rc::Rc;

use super::{PARENTHESES, Parser, expressions, specifiers};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse;
use crate::cuda::read::unit::scopes::ScopeId;
use crate::cuda::read::unit::{Unit, layouts};
use crate::cuda::skim::items;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Placement, Primitive};

/// What gcc's `aligned` asks for if it has no operand.
const LARGEST_ALIGNMENT_BYTES: usize = 16;

#[derive(Clone, Default)]
pub struct Attributes {
    pub placement: Placement,
    pub is_restrict: bool,
    /// The first operand of `__launch_bounds__`.
    pub bound_at: Option<At>,
    /// The operand of `__maxnreg__`.
    pub registers_at: Option<At>,
    /// The name in `__opencl__`. This attribute and the following are those of CUDA's own header, which explains
    /// them.
    pub opencl: Option<Rc<str>>,
    pub primitive: Option<Primitive>,
    pub needs_ptx: bool,
}

/// Reads all the attributes that follow.
pub fn read(parser: &mut Parser<'_, '_>, into: &mut Attributes) -> Result<()> {
    while let Some(end) = parser.cursor.tokens.skip_attribute(parser.cursor.at) {
        let is_built_in = parser.cursor.tokens.is_built_in(parser.cursor.at);
        match parser.cursor.advance() {
            "__align__" | "alignas" => alignment(parser, into)?,
            "__opencl__" if is_built_in => {
                into.opencl = Some(parser.cursor.ahead(1).trim_matches('"').into())
            }
            "__primitive__" if is_built_in => into.primitive = primitive(parser.cursor.ahead(1)),
            "__launch_bounds__" => into.bound_at = Some(parser.cursor.at + 1),
            "__maxnreg__" => into.registers_at = Some(parser.cursor.at + 1),
            "__needs_ptx__" => into.needs_ptx = true,
            "__attribute__" | "__declspec" => {
                parser.cursor.at += 1 + usize::from(parser.cursor.ahead(1) == "(");
                while parser.cursor.at < end {
                    gnu_attribute(parser, into)?;
                }
            }
            "[" => standard_attributes(parser, end, into)?,
            _ => {}
        }
        parser.cursor.at = end;
    }
    Ok(())
}

fn primitive(name: &str) -> Option<Primitive> {
    Some(match name {
        "Barrier" => Primitive::Barrier,
        "Count" => Primitive::Count,
        "WarpBarrier" => Primitive::WarpBarrier,
        "Exchange" => Primitive::Exchange,
        "Shuffle" => Primitive::Shuffle,
        "LanesHere" => Primitive::LanesHere,
        "Poll" => Primitive::Poll,
        "Stop" => Primitive::Stop,
        _ => return None,
    })
}

/// Reads the inside of `[[...]]`, where only gcc's attributes matter.
fn standard_attributes(parser: &mut Parser<'_, '_>, end: At, into: &mut Attributes) -> Result<()> {
    let is_gnu = |word: &str| word.trim_matches('_') == "gnu";
    let are_all_gnu = parser.cursor.ahead(1) == "using" && is_gnu(parser.cursor.ahead(2));
    while parser.cursor.at < end {
        if are_all_gnu || (is_gnu(parser.cursor.advance()) && parser.cursor.eat("::")) {
            gnu_attribute(parser, into)?;
        }
    }
    Ok(())
}

/// Reads one word of a list of attributes, with its operand if that matters.
fn gnu_attribute(parser: &mut Parser<'_, '_>, into: &mut Attributes) -> Result<()> {
    let at = parser.cursor.at;
    match parser.cursor.advance().trim_matches('_') {
        "aligned" | "align" if parser.cursor.peek() == "(" => alignment(parser, into)?,
        "aligned" => {
            let align_bytes = &mut into.placement.align_bytes;
            *align_bytes = Some(LARGEST_ALIGNMENT_BYTES).max(*align_bytes);
        }
        "launch_bounds" => into.bound_at = Some(parser.cursor.at + 1),
        "packed" => into.placement.is_packed = true,
        name @ ("vector_size" | "ext_vector_type" | "mode" | "cleanup") => {
            return Err(Failure::refused(at, &format!("the attribute `{name}`")));
        }
        _ => {}
    }
    Ok(())
}

fn alignment(parser: &mut Parser<'_, '_>, into: &mut Attributes) -> Result<()> {
    let at = parser.cursor.at;
    let bytes = parser.bracketed(PARENTHESES, |parser| match specifiers::try_type(parser)? {
        Some(ty) => Ok(layouts::layout(parser.builder.unit, &ty, at)?.align_bytes),
        None => expressions::count(parser),
    })?;
    if !bytes.is_power_of_two() {
        return Err(Failure::invalid(at, "an alignment must be a power of two"));
    }
    into.placement.align_bytes = into.placement.align_bytes.max(Some(bytes));
    Ok(())
}

/// The layout attributes of the class or the enumeration that is defined at this keyword.
pub fn of_tag(unit: &mut Unit<'_>, scope: ScopeId, keyword: At) -> Result<Placement> {
    let tokens = unit.tokens;
    let head = items::tag_head(tokens, keyword);
    let before_name = keyword + 1 + usize::from(head.is_scoped);
    let mut own = Attributes::default();
    parse::outside(unit, scope, before_name, |parser| read(parser, &mut own))?;
    if let Some(open) = head.body {
        let after_body = tokens.skip(open);
        // After the body, `[[...]]` applies to nothing.
        if tokens.text(after_body) != "[" {
            parse::outside(unit, scope, after_body, |parser| read(parser, &mut own))?;
        }
    }
    Ok(own.placement)
}
