//! Writes one unit of the tree as tokens of OpenCL C, each with its place in the user's files.

mod declarations;
mod expressions;
mod printed;
mod statements;
mod writer;

use rustc_hash::FxHashMap;

pub use self::printed::Printed;
use self::writer::Writer;
use super::skim::tokens::At;
use super::tree::{FunctionId, Linkage, Program};
use crate::settings::options::Options;
use crate::text::names::Names;

/// Compilers would warn of what the translation itself writes.
const IGNORED_WARNINGS: [&str; 8] = [
    "unused-value",
    "incompatible-pointer-types-discards-qualifiers",
    "constant-logical-operand",
    "switch-bool",
    "compare-distinct-pointer-types",
    "pass-failed",
    "tautological-pointer-compare",
    "parentheses",
];

/// Prints the unit with this index. `functions` are those of all units, each after those that it calls.
pub fn unit(
    program: &Program,
    unit: usize,
    functions: &[FunctionId],
    options: &Options,
    names: &mut Names,
) -> Printed {
    let nvcc = options.nvcc();
    let mut writer = Writer::new(program, &program.units[unit], names);
    writer.is_checked = options.has(Options::CHECK);
    for global in &program.units[unit].globals {
        declarations::global(&mut writer, global);
    }
    let mut own = functions.to_vec();
    own.retain(|&id| program.functions[id].unit == unit);
    let calls = users_calls(program, &own, program.units[unit].own_start);
    // Overloads are called by their name, so `functions` does not know who needs them.
    own.sort_by_key(|&id| program.functions[id].linkage != Linkage::Overloaded);
    for id in own {
        writer.reached_by = calls.get(&id).copied();
        declarations::function(&mut writer, &program.functions[id]);
    }
    // Only now is it known which records and extensions the text needs in front of it.
    let code = writer.take();
    for &id in &program.units[unit].kept_records {
        writer.note_record(id);
    }
    declarations::records(&mut writer);
    let records = writer.take();
    for warning in IGNORED_WARNINGS {
        writer.pragma(&format!("clang diagnostic ignored \"-W{warning}\""));
    }
    for extension in std::mem::take(&mut writer.extensions) {
        writer.pragma(&format!("OPENCL EXTENSION {extension} : enable"));
    }
    if nvcc.keeps_products_apart {
        writer.pragma("OPENCL FP_CONTRACT OFF");
    }
    let mut printed = writer.take();
    printed.append(records);
    printed.append(code);
    printed
}

/// Finds for each function the first call in the user's own text that leads to it. `functions` has callees first.
fn users_calls(
    program: &Program,
    functions: &[FunctionId],
    own_start: At,
) -> FxHashMap<FunctionId, At> {
    let mut calls = FxHashMap::default();
    for &id in functions.iter().rev() {
        let function = &program.functions[id];
        let outer = calls.get(&id).copied();
        for (callee, at) in function.calls() {
            let own = [at, function.at].into_iter().find(|&it| it >= own_start);
            if let Some(call) = own.or(outer) {
                let first = calls.entry(callee).or_insert(call);
                *first = call.min(*first);
            }
        }
    }
    calls
}
