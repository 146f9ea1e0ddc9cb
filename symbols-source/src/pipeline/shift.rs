//! Gives each `global` pointer that a kernel takes an offset, so that it can be given a part of a buffer.
//!
//! ```text
//! kernel void k(..., global int *o) {      kernel void k(..., global int *__sym_base1, ulong __sym_shift1) {
//!                                            __typeof__(__sym_base1) o = __sym_base1 + __sym_shift1 bytes;
//! ```
//!
//! It works on the text of a translation, so a program need keep nothing else, and one that is never given a part pays
//! nothing. A part may be of a symbol that the kernel also names, so the hidden pointers lose their `restrict`.

use std::collections::HashMap;
use std::ops::Range;

use crate::layout::Space;
use crate::lower::INITIALIZER_KERNEL;
use crate::pipeline::read::Reader;
use crate::pipeline::request::Request;
use crate::preprocess::DriverMacros;
use crate::settings::device::Device;
use crate::settings::options::Options;
use crate::syntax::{At, Declarator, Declared, ExprKind, Function, Id, Module};
use crate::text::diagnostic::Diagnostic;
use crate::text::sources::Source;

/// A translation whose kernels take offsets.
pub struct Shifted {
    /// The text for the driver. It has the same lines.
    pub text: String,
    /// For each kernel, the arguments that have an offset. The offsets are `ulong`s that count bytes, and come last.
    pub kernels: HashMap<String, Vec<usize>>,
}

/// `text` and `prefix` are those of a [`Translation`](crate::Translation), and `options` what the driver is given.
pub fn shift(
    text: &str,
    prefix: &str,
    options: &str,
    device: &Device,
) -> Result<Shifted, Vec<Diagnostic>> {
    let options = Options::parse(options)
        .map_err(|error| vec![error])?
        .memory_only();
    let (source, mut driver) = (Source::new("<translated>", text), DriverMacros::new());
    let request = Request::alone(&source, &options, device);
    let structs = request.structs();
    let environment = request
        .environment(&structs, &mut driver)
        .map_err(|error| vec![error])?;
    let mut reader = Reader::new(&[], &mut driver);
    let units = reader.units(&request, &environment)?;
    let (module, sources) = (
        reader.program(units, request.options, &environment)?,
        reader.into_files().sources,
    );

    let mut shifter = Shifter {
        module: &module,
        prefix,
        device,
        changes: Vec::new(),
    };
    let shifted = module.functions.map(|id, _| shifter.positions(id));
    for (_, declarator) in module.declarators.iter() {
        if let (Declared::Function(function), Some(list)) =
            (declarator.declares, &declarator.parameters)
        {
            let added = shifted[function]
                .iter()
                .map(|position| format!(", ulong {prefix}shift{position}"));
            shifter.insert(module.text.partner(list.open), added.collect());
        }
    }
    for (_, call) in module.expressions.iter() {
        if let ExprKind::Call {
            function: Some(function),
            ..
        } = call.kind
        {
            shifter.insert(call.span.end - 1, ", 0".repeat(shifted[function].len()));
        }
    }
    module
        .kernels()
        .for_each(|kernel| shifter.define(kernel, &shifted[kernel]));

    let (mut changes, mut out, mut copied) =
        (shifter.changes, String::with_capacity(text.len()), 0);
    changes.sort_by_key(|(tokens, _)| (tokens.start, tokens.end));
    for (tokens, replacement) in changes {
        let start = sources.offset_in_first(module.text.pos(tokens.start));
        out.extend([&source.text[copied..start], &replacement]);
        copied = start
            + tokens
                .map(|at| module.text.spelling(at).len())
                .sum::<usize>();
    }
    let name = |kernel| module.function_name(kernel).to_owned();
    Ok(Shifted {
        text: out + &source.text[copied..],
        kernels: module
            .kernels()
            .map(|id| (name(id), shifted[id].clone()))
            .collect(),
    })
}

struct Shifter<'a> {
    module: &'a Module,
    prefix: &'a str,
    device: &'a Device,
    /// Each replaces one token, or goes in front of one.
    changes: Vec<(Range<At>, String)>,
}

impl Shifter<'_> {
    fn insert(&mut self, at: At, text: String) {
        self.changes
            .extend((!text.is_empty()).then_some((at..at, text)));
    }

    /// What follows the prefix in a hidden parameter's name.
    fn role(&self, id: Id<Declarator>) -> Option<&str> {
        self.module
            .text
            .spelling(self.module.declarators[id].name?)
            .strip_prefix(self.prefix)
    }

    /// The regions are always given whole, and so is the output of the kernel that works out initial values.
    fn positions(&self, function: Id<Function>) -> Vec<usize> {
        let (module, types) = (self.module, &self.module.types);
        let is_shifted = |id: Id<Declarator>| {
            let target = types.target(module.declarators[id].ty);
            target.is_some_and(|target| types.qualifiers(target).space == Some(Space::Global))
                && self.role(id).is_none_or(|role| !role.starts_with("region"))
        };
        let is_initializer =
            module.function_name(function).strip_prefix(self.prefix) == Some(INITIALIZER_KERNEL);
        let parameters = module.parameters(function).iter().enumerate();
        parameters
            .filter(|&(_, &id)| {
                module.family_of(function).is_kernel && !is_initializer && is_shifted(id)
            })
            .map(|(position, _)| position)
            .collect()
    }

    fn define(&mut self, kernel: Id<Function>, positions: &[usize]) {
        let (module, prefix, mut declarations) = (self.module, self.prefix, String::new());
        for (position, &id) in module.parameters(kernel).iter().enumerate() {
            let Some(at) = module.declarators[id].name else {
                continue;
            };
            if self.role(id).is_some() && module.text.spelling(at - 1) == "restrict" {
                self.changes.push((at - 1..at, String::new()));
            }
            if positions.contains(&position) {
                let (name, base) = (module.text.spelling(at), format!("{prefix}base{position}"));
                // LLVM turns a plain `uchar *` into an index of a struct's first array, which Oclgrind finds out of bounds.
                let bytes = if self.device.misreads_cast_pointers {
                    "uintptr_t"
                } else {
                    "__global struct { uchar byte; } *"
                };
                declarations += &format!(
                    " __typeof__({base}) {name} = (__global void *)(({bytes}){base} + {prefix}shift{position});"
                );
                self.changes.push((at..at + 1, base));
            }
        }
        if let Some(body) = module.functions[kernel].body {
            self.changes
                .push((body.start..body.start + 1, format!("{{{declarations}")));
        }
    }
}
