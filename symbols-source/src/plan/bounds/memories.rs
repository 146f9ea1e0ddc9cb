//! Numbers the memories that pointers are checked against.
//!
//! A work-item keeps the start and the size of each in a `private` struct, which its helpers get a pointer to. Kernels
//! share helpers, so they must agree on the numbers. The first of any kernel's `global` parameters has one number, the
//! second the next, and so on. Then come `local` parameters and variables in the same way, and then each symbol and each
//! `constant` table has its own.

use std::collections::BTreeSet;
use std::ops::Range;

use super::checks::{Allowed, Memory, Test};
use super::context::Context;
use crate::analysis::{Effect, addressed};
use crate::layout::Space;
use crate::syntax::{Declared, Function, Id, Module, Table, Variable};

/// One of a kernel's own memories.
#[derive(Clone, Copy)]
pub struct Own {
    pub memory: Memory,
    pub variable: Id<Variable>,
    /// The position among the kernel's parameters. A `local` variable has none.
    pub position: Option<usize>,
}

#[derive(Default)]
pub struct Memories {
    /// Each kernel's own memories.
    pub own: Table<Function, Vec<Own>>,
    buffer_count: usize,
    local_count: usize,
    /// The slots that a pointer can lead into, in order.
    pub symbols: Vec<usize>,
    /// The tables that a test names, in order.
    pub tables: Vec<Id<Variable>>,
}

/// Each kernel's pointer parameters, and the `local` variables that it points to.
pub fn of_kernels(
    module: &Module,
    is_addressed: &Table<Variable, bool>,
) -> Table<Function, Vec<Own>> {
    let mut all: Table<Function, Vec<Own>> = module.functions.blank();
    let mut add = |kernel: Id<Function>, variable, position, is_local: bool| {
        let own = &mut all[kernel];
        let is_alike = |it: &&Own| matches!(it.memory, Memory::Local(_)) == is_local;
        let count = own.iter().filter(is_alike).count();
        let memory = if is_local {
            Memory::Local(count)
        } else {
            Memory::Buffer(count)
        };
        own.push(Own {
            memory,
            variable,
            position,
        });
    };
    for kernel in module.kernels() {
        for (position, &id) in module.parameters(kernel).iter().enumerate() {
            let declarator = &module.declarators[id];
            if let Declared::Variable(variable) = declarator.declares
                && declarator.name.is_some()
                && let Some(target) = module.types.target(declarator.ty)
            {
                let is_local = module.types.qualifiers(target).space == Some(Space::Local);
                add(kernel, variable, Some(position), is_local);
            }
        }
    }
    for (id, variable) in module.variables.iter() {
        if let Some(function) = variable.function
            && module.is_in_local_memory(id)
            && is_addressed[id]
        {
            add(function, id, None, true);
        }
    }
    all
}

impl Memories {
    pub fn new(context: Context<'_>, tests: &[Test]) -> Self {
        let module = context.input.module;
        let own = of_kernels(module, &addressed(module));
        let mut buffer_count = 0;
        let mut local_count = 0;
        for it in own.iter().flat_map(|(_, list)| list) {
            match it.memory {
                Memory::Buffer(position) => buffer_count = buffer_count.max(position + 1),
                Memory::Local(position) => local_count = local_count.max(position + 1),
                Memory::Symbol(_) | Memory::Table(_) => {}
            }
        }

        let mut symbols = BTreeSet::from_iter(context.placement.tables);
        for reference in context.references {
            if reference.effect == Effect::Escape {
                symbols.extend(reference.slot);
            }
        }
        let mut tables = BTreeSet::new();
        for test in tests {
            let Allowed::Among(memories) = &test.allowed else {
                continue;
            };
            for &memory in memories {
                match memory {
                    Memory::Symbol(slot) => _ = symbols.insert(slot),
                    Memory::Table(table) => _ = tables.insert(table),
                    Memory::Buffer(_) | Memory::Local(_) => {}
                }
            }
        }
        Self {
            own,
            buffer_count,
            local_count,
            symbols: symbols.into_iter().collect(),
            tables: tables.into_iter().collect(),
        }
    }

    pub fn number(&self, memory: Memory) -> usize {
        match memory {
            Memory::Buffer(position) => position,
            Memory::Local(position) => self.buffer_count + position,
            Memory::Symbol(slot) => {
                self.locals().end + self.symbols.partition_point(|&other| other < slot)
            }
            Memory::Table(table) => {
                self.symbols_end() + self.tables.partition_point(|&other| other < table)
            }
        }
    }

    fn symbols_end(&self) -> usize {
        self.locals().end + self.symbols.len()
    }

    pub fn count(&self) -> usize {
        self.symbols_end() + self.tables.len()
    }

    /// The numbers of the memories that a pointer of unknown origin may lead into. Lifted tables count as one symbol there.
    pub fn in_reach(&self, space: Space) -> Vec<usize> {
        let is_local = space == Space::Local;
        let all = 0..self.symbols_end();
        all.filter(|number| self.locals().contains(number) == is_local)
            .collect()
    }

    /// The bytes in which a work-item keeps the memories' starts and sizes.
    pub fn size_bytes(&self) -> usize {
        2 * size_of::<u64>() * self.count()
    }

    /// The numbers of the `local` memories.
    fn locals(&self) -> Range<usize> {
        self.buffer_count..self.buffer_count + self.local_count
    }
}
