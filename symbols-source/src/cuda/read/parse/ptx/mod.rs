//! Builds inline PTX of the integer kind as ordinary statements, for a driver that takes none.
//!
//! Each operand is copied to a variable that stands for its register, and outputs are copied back at the end. Most
//! instructions are functions of `__cuda_ptx.h`, which are named after them. Only those that have vectors or addresses
//! are built here.
//!
//! ```text
//! asm("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));      r0 = a; r1 = b; r0 = __ptx_add_cc<unsigned>(r0, r1); a = r0;
//! ```

mod registers;
mod syntax;

use self::registers::{Machine, number, type_named};
use self::syntax::{Argument, Instruction, Statement};
use super::assembly::Asm;
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, operators, places};
use crate::cuda::read::unit::scopes::Scopes;
use crate::cuda::read::unit::types::{Number, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind, Stmt};

/// The suffixes of `ld` and `st` that change no value here.
const HINTS: [&str; 14] = [
    "global", "shared", "local", "const", "weak", "nc", "ca", "cs", "lu", "wb", "wt", "v2", "v4",
    "v8",
];

/// The suffixes that ask for what other threads have written.
const UNCACHED: [&str; 3] = ["volatile", "cv", "cg"];

pub fn emulate(builder: &mut Builder<'_, '_>, asm: Asm, at: At) -> Result<Vec<Stmt>> {
    let mut machine = Machine::new(builder, at);
    let statements = syntax::statements(&String::from_utf8_lossy(&asm.template))
        .map_err(|text| machine.refused(&format!("the PTX `{}`", text.trim())))?;
    let mut copies_back: Vec<(Operand, Operand)> = Vec::new();
    for mut output in asm.outputs {
        // The place is named twice, but what leads to it must only happen once, and before any output changes.
        let is_output = |part: &Expr| match &part.kind {
            ExprKind::Variable(variable) => copies_back
                .iter()
                .any(|(place, _)| place.expr.is_variable(variable)),
            _ => false,
        };
        if output.value.expr.has_effect || output.value.expr.contains(&is_output) {
            let pointer = machine.new_register(output.value.ty.pointer())?;
            let address = places::address(machine.builder, &output.value, at)?;
            let address = Operand::rvalue(pointer.ty.clone(), address);
            machine.set(pointer.clone(), address)?;
            output.value = operators::dereference(machine.builder, pointer, at)?;
        }
        let result = machine.add_operand(&output)?;
        copies_back.push((output.value, result));
    }
    for input in &asm.inputs {
        machine.add_operand(input)?;
    }
    for statement in statements {
        build(&mut machine, statement)?;
    }
    for (place, result) in copies_back {
        machine.set(place, result)?;
    }
    Ok(machine.statements)
}

fn build(machine: &mut Machine<'_, '_, '_>, statement: Statement) -> Result<()> {
    match statement {
        Statement::Open => machine.builder.frame.registers.push(Vec::new()),
        Statement::Close => _ = machine.builder.frame.registers.pop(),
        Statement::Registers(suffix, names) => {
            let ty = type_named(&suffix.replace('s', "u"))
                .ok_or_else(|| machine.refused(&format!("a register of the type `.{suffix}`")))?;
            let mut block = machine.builder.frame.registers.pop().unwrap_or_default();
            for name in names {
                block.push((name, machine.new_register(ty.into())?));
            }
            machine.builder.frame.registers.push(block);
        }
        Statement::Instruction(own) => {
            let first = machine.statements.len();
            instruction(machine, &own)?;
            if let Some((predicate, runs_if)) = &own.guard {
                let test = machine.value(predicate)?.value();
                let guarded = machine.statements.split_off(first);
                let test = if *runs_if { test } else { test.negated() };
                machine.statements.push(Stmt::when(test, guarded));
            }
        }
    }
    Ok(())
}

fn instruction(machine: &mut Machine<'_, '_, '_>, own: &Instruction) -> Result<()> {
    let suffixes = own.name.split('.');
    let types: Vec<_> = suffixes.clone().filter_map(type_named).collect();
    let words: Vec<_> = suffixes.filter(|it| type_named(it).is_none()).collect();
    let unknown = machine.refused(&format!("the instruction `{}`", own.name));
    let only_moves = matches!(words.first(), Some(&("mov" | "ld" | "ldu" | "st" | "selp")));
    if !only_moves && (own.name.contains(".f32") || own.name.contains(".f64")) {
        return Err(unknown);
    }
    let is_plain = |word: &&str| {
        let is_for_a_cache = word.starts_with("L1::") || word.starts_with("L2::");
        HINTS.contains(word) || UNCACHED.contains(word) || is_for_a_cache
    };
    match (&words[..], &types[..], &own.arguments[..]) {
        (["prefetch" | "prefetchu", ..], ..) => Ok(()),
        (["mov"], &[ty], [target, Argument::Vector(parts)]) => pack(machine, ty, target, parts),
        (["mov"], &[ty], [Argument::Vector(parts), source]) => unpack(machine, ty, parts, source),
        (["ld" | "ldu", hints @ ..], &[ty], [targets, Argument::Address(address)])
            if hints.iter().all(is_plain) =>
        {
            let places = memory(machine, hints, ty, address, lanes(targets).len())?;
            for (target, place) in lanes(targets).iter().zip(places) {
                machine.write(target, place)?;
            }
            Ok(())
        }
        (["st", hints @ ..], &[ty], [Argument::Address(address), sources])
            if hints.iter().all(is_plain) =>
        {
            let places = memory(machine, hints, ty, address, lanes(sources).len())?;
            for (source, place) in lanes(sources).iter().zip(places) {
                let value = machine.bits(source)?;
                machine.set(place, value)?;
            }
            Ok(())
        }
        (.., arguments) => call_emulation(machine, &words, &types, arguments, unknown),
    }
}

/// Calls the function of `__cuda_ptx.h` that is named after an instruction's words, or else fails with `unknown`.
fn call_emulation(
    machine: &mut Machine<'_, '_, '_>,
    words: &[&str],
    types: &[Number],
    arguments: &[Argument],
    unknown: Failure,
) -> Result<()> {
    let is_scalar = |it: &Argument| !matches!(it, Argument::Vector(_) | Argument::Address(_));
    let function = format!("__ptx_{}", words.join("_"));
    let scopes = &machine.builder.unit.scopes;
    if scopes.items(Scopes::BUILT_IN, &function).is_empty() || !arguments.iter().all(is_scalar) {
        return Err(unknown);
    }
    let mut sources = Vec::new();
    for source in arguments.iter().skip(1) {
        sources.push(machine.bits(source)?);
    }
    let result = machine.call(&function, types, sources)?.ok_or(unknown)?;
    match arguments.first() {
        Some(target) => machine.write(target, result)?,
        None => machine.statements.push(result.expr.into()),
    }
    Ok(())
}

fn lanes(argument: &Argument) -> &[Argument] {
    match argument {
        Argument::Vector(parts) => parts,
        _ => std::slice::from_ref(argument),
    }
}

/// The bits of each part, where `count` parts make up a value of this type.
fn part_bits(whole: Number, count: usize) -> u64 {
    (8 * whole.scalar().size_bytes() / count.max(1)) as u64
}

/// Builds `mov.b64 d, {low, high}`.
fn pack(
    machine: &mut Machine<'_, '_, '_>,
    ty: Number,
    target: &Argument,
    parts: &[Argument],
) -> Result<()> {
    let bits = part_bits(ty, parts.len());
    let mut whole = number(0);
    for (position, part) in (0..).zip(parts) {
        let value = machine.bits(part)?;
        let mask = u64::MAX >> (64 - bits.max(1));
        let low = machine.binary(value, "&", number(mask))?;
        let shifted = machine.binary(low, "<<", number(position * bits))?;
        whole = machine.binary(shifted, "|", whole)?;
    }
    machine.write(target, whole)
}

/// Builds `mov.b64 {low, high}, a`.
fn unpack(
    machine: &mut Machine<'_, '_, '_>,
    ty: Number,
    parts: &[Argument],
    source: &Argument,
) -> Result<()> {
    let bits = part_bits(ty, parts.len());
    for (position, part) in (0..).zip(parts) {
        let whole = machine.bits(source)?;
        let shifted = machine.binary(whole, ">>", number(position * bits))?;
        machine.write(part, shifted)?;
    }
    Ok(())
}

/// The `count` values of a type that lie in a row at an address.
fn memory(
    machine: &mut Machine<'_, '_, '_>,
    hints: &[&str],
    ty: Number,
    [base, offset]: &[Argument; 2],
    count: usize,
) -> Result<Vec<Operand>> {
    let at = machine.at;
    let base = machine.value(base)?;
    let has_own_addresses = ["shared", "local", "const"]
        .iter()
        .any(|it| hints.contains(it));
    if base.ty.target().is_none() && has_own_addresses {
        return Err(machine.refused("a number as an address outside global memory"));
    }
    let bytes = machine.cast(base, Type::from(Number::Char).pointer())?;
    let offset = machine.bits(offset)?;
    let offset = machine.cast(offset, Number::Int)?;
    let address = machine.binary(bytes, "+", offset)?;
    let is_volatile = hints.iter().any(|it| UNCACHED.contains(it));
    // A load may overwrite the register that has its address.
    let first =
        machine.new_register(Type::from(ty).with_qualifiers(false, is_volatile).pointer())?;
    machine.set(first.clone(), address)?;
    let element = |index| operators::subscript(machine.builder, [first.clone(), number(index)], at);
    (0..count as u64).map(element).collect()
}
