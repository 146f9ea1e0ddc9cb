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
use crate::syntax::{Function, Id};

struct Gatherer<'a> {
    lowering: &'a Lowering<'a>,
    kernel: &'a KernelPlan,
    /// Whether another function calls the kernel, and then gives it no table.
    is_called: bool,
}

/// The kernel's parameters must have their own names by now, and must not have been encoded yet.
pub fn gather(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let (module, plan) = (lowering.input.module, lowering.plan);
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
            continue;
        }
        let declarator = &module.declarators[module.variables[own.variable].declarator];
        let start = format!("(uintptr_t){}", local_address(lowering, own.variable));
        if let Some(&last) = module.declarations[declarator.declaration]
            .declarators
            .last()
        {
            let note = note(lowering, own.memory, &start, &format!("sizeof {name}"));
            edits.insert_after(module.declarators[last].separator, &note);
        }
    }
    for slot in symbols_in_reach(&plan.bounds, gatherer.kernel) {
        text += &gatherer.symbol(slot);
    }
    edits.insert_after(body.start, &text);
}

impl Gatherer<'_> {
    fn first_parameter(&self) -> usize {
        self.lowering.plan.signatures.has_struct.into()
    }

    /// Among all the kernel's arguments. For `None`, it is their number.
    fn position_of(&self, hidden: Option<Hidden>) -> usize {
        let earlier = self
            .kernel
            .hidden
            .iter()
            .take_while(|&&it| Some(it) != hidden);
        let count: usize = earlier.map(|it| it.argument_count()).sum();
        self.first_parameter() + self.kernel.parameters.len() + count
    }

    /// A word of the table.
    fn word(&self, index: usize, without_table: u64) -> String {
        let table = self.lowering.spelling.name(Hidden::Extents);
        if self.is_called {
            format!("({table} ? {table}[{index}] : {without_table:#x}UL)")
        } else {
            format!("{table}[{index}]")
        }
    }

    fn header(&self, function: Id<Function>) -> String {
        let (module, spelling) = (self.lowering.input.module, self.lowering.spelling);
        let (prefix, bounds) = (&spelling.prefix, spelling.name(Hidden::Bounds));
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

    fn symbol(&self, slot: usize) -> String {
        let (spelling, memory) = (self.lowering.spelling, Memory::Symbol(slot));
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
