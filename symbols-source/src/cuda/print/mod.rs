//! Writes one unit of the tree as tokens of OpenCL C, each with its place in the user's files.

mod declarations;
mod expressions;
mod statements;
mod writer;

use rustc_hash::FxHashMap;

use self::writer::Writer;
use super::skim::tokens::At;
use super::tree::{FunctionId, Linkage, Program};
use crate::names::Names;
use crate::options::Options;
use crate::preprocess::Directive;
use crate::sources::Pos;
use crate::token::Token;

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

/// A unit in OpenCL C.
#[derive(Default)]
pub struct Printed {
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    /// Where the type `double` is first named.
    pub first_double: Option<Pos>,
    /// Where a number of that type is first written.
    pub first_double_literal: Option<Pos>,
    /// Where an atomic of 64 bits is first called.
    pub first_wide_atomic: Option<Pos>,
}

impl Printed {
    fn append(&mut self, more: Self) {
        let offset = self.tokens.len();
        self.directives
            .extend(more.directives.into_iter().map(|it| Directive {
                before: offset + it.before,
                ..it
            }));
        self.tokens.extend(more.tokens);
        self.first_double = self.first_double.or(more.first_double);
        self.first_double_literal = self.first_double_literal.or(more.first_double_literal);
        self.first_wide_atomic = self.first_wide_atomic.or(more.first_wide_atomic);
    }
}

/// `functions` are those of all units, each after those that it calls.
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

/// For each function, the first call in the user's own text that leads to it. Each comes after those that it calls.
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
