//! Writes the start of a checked kernel, where a work-item notes the start and the size of each of its memories.

use std::fmt::Write;

use super::functions::WHO;
use crate::interface::extents::{Extent, IS_OPEN_WORD, LIVE_COUNT_WORD, word_of};
use crate::interface::launch::{Hidden, KernelPlan};
use crate::interface::pointer::REGIONS;
use crate::lower::workarounds::local_address;
use crate::lower::{Lowering, Scope};
use crate::output::emit::Edits;
use crate::plan::{Memory, symbols_in_reach};
use crate::syntax::{Function, Id, Variable};

struct Gatherer<'a> {
    lowering: &'a Lowering<'a>,
    kernel: &'a KernelPlan,
    /// Whether another function calls the kernel, and then gives it no table of extents.
    is_called: bool,
}

/// Edits a checked kernel. Its parameters must have their own names by now, and must not have been encoded yet.
pub fn gather(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let plan = lowering.plan;
    let Some(function) = scope.item.function else {
        return;
    };
    let Function { family, body, .. } = module.functions[function];
    if !module.families[family].is_kernel
        || !plan.signatures.needs[family].contains(&Hidden::Bounds)
    {
        return;
    }
    let kernel = module.kernels().position(|it| it == function);
    let (Some(body), Some(kernel)) = (body, kernel) else {
        return;
    };
    let gatherer = Gatherer {
        lowering,
        kernel: &plan.kernels[kernel],
        is_called: lowering.input.facts.graph.is_called(family),
    };
    let mut text = gatherer.header(function);
    for own in &plan.bounds.memories.own[function] {
        let name = module.variable_name(own.variable);
        if let Some(position) = own.position {
            text += &gatherer.argument(own.memory, name, gatherer.first_parameter() + position);
        } else {
            note_local_variable(lowering, own.memory, own.variable, edits);
        }
    }
    for slot in symbols_in_reach(&plan.bounds, gatherer.kernel) {
        text += &gatherer.symbol(slot);
    }
    edits.insert_after(body.start, &text);
}

/// Notes a `local` variable's memory right after its declaration.
fn note_local_variable(
    lowering: &Lowering<'_>,
    memory: Memory,
    variable: Id<Variable>,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let declarator = &module.declarators[module.variables[variable].declarator];
    let declaration = &module.declarations[declarator.declaration];
    if let Some(&last) = declaration.declarators.last() {
        let start = format!("(uintptr_t){}", local_address(lowering, variable));
        let size_bytes = format!("sizeof {}", module.variable_name(variable));
        let note = note(lowering, memory, &start, &size_bytes);
        edits.insert_after(module.declarators[last].separator, &note);
    }
}

impl Gatherer<'_> {
    /// The position of the user's first parameter among the kernel's arguments.
    fn first_parameter(&self) -> usize {
        self.lowering.plan.signatures.has_struct.into()
    }

    /// The position of a hidden parameter among all the kernel's arguments. For `None`, this is the number of arguments.
    fn position_of(&self, hidden: Option<Hidden>) -> usize {
        let earlier = self
            .kernel
            .hidden
            .iter()
            .take_while(|&&it| Some(it) != hidden);
        let count: usize = earlier.map(|it| it.argument_count()).sum();
        self.first_parameter() + self.kernel.parameters.len() + count
    }

    /// The text that reads a word of the table of extents.
    fn word(&self, index: usize, without_table: u64) -> String {
        let table = self.lowering.spelling.name(Hidden::Extents);
        if self.is_called {
            format!("({table} ? {table}[{index}] : {without_table:#x}UL)")
        } else {
            format!("{table}[{index}]")
        }
    }

    /// Declares the struct of memories, and fills in all but the memories themselves.
    fn header(&self, function: Id<Function>) -> String {
        let module = self.lowering.input.module;
        let spelling = self.lowering.spelling;
        let prefix = &spelling.prefix;
        let bounds = spelling.name(Hidden::Bounds);
        // A parameter whose type only the driver knows may be a pointer.
        let mut parameters = module.parameters(function).iter();
        let is_open = if parameters.any(|&id| module.types.is_unknown(module.declarators[id].ty)) {
            "1".to_owned()
        } else {
            self.word(IS_OPEN_WORD, 1)
        };
        let mut text = format!(
            " {prefix}memories {bounds}[1] = {{}}; {bounds}->record = {}; {bounds}->is_open = {is_open};",
            spelling.name(Hidden::Fault)
        );
        if !self.lowering.input.environment.device.is_gpu {
            let _ = write!(text, " {bounds}->who = {WHO};");
        }
        if self.lowering.plan.bounds.spare.is_some() {
            let _ = write!(
                text,
                " {prefix}sparetype {prefix}spare[1]; {bounds}->spare = {prefix}spare;"
            );
        }
        if self.kernel.hidden.contains(&Hidden::Regions) {
            let _ = write!(
                text,
                " {bounds}->live = {} + {}; {bounds}->live_count = {};",
                spelling.name(Hidden::Extents),
                word_of(self.position_of(None)),
                self.word(LIVE_COUNT_WORD, 0)
            );
            for region in 0..REGIONS {
                let _ = write!(
                    text,
                    " {bounds}->region[{region}] = (uintptr_t){prefix}region{region}; \
                     {bounds}->extent[{region}] = {prefix}regionextents.s{region};"
                );
            }
        }
        text
    }

    /// Notes the memory of the pointer argument at this position, with the extent that the host gives.
    fn argument(&self, memory: Memory, name: &str, position: usize) -> String {
        let first = word_of(position);
        let before_bytes = self.word(first, Extent::UNKNOWN.before_bytes);
        let size_bytes = self.word(first + 1, Extent::UNKNOWN.size_bytes);
        note(
            self.lowering,
            memory,
            &format!("(uintptr_t){name} - {before_bytes}"),
            &size_bytes,
        )
    }

    /// Notes a symbol's memory, which is an argument of its own or a part of a struct.
    fn symbol(&self, slot: usize) -> String {
        let spelling = self.lowering.spelling;
        let memory = Memory::Symbol(slot);
        let Some(bytes) = spelling.slots[slot].storage.member() else {
            let pointer = Hidden::Pointer(slot);
            return self.argument(
                memory,
                &spelling.name(pointer),
                self.position_of(Some(pointer)),
            );
        };
        let holder = if slot < spelling.slots.rust.len() {
            Hidden::Struct
        } else {
            Hidden::Variables
        };
        let start = format!("(uintptr_t){} + {}", spelling.name(holder), bytes.start);
        note(self.lowering, memory, &start, &bytes.len().to_string())
    }
}

/// The statements that tell the checks where a memory is.
pub fn note(lowering: &Lowering<'_>, memory: Memory, start: &str, size_bytes: &str) -> String {
    let bounds = lowering.spelling.name(Hidden::Bounds);
    let number = lowering.plan.bounds.memories.number(memory);
    format!(" {bounds}->start[{number}] = {start}; {bounds}->size[{number}] = {size_bytes};")
}
