//! Numbers the memories that pointers are checked against.
//!
//! A work-item keeps the start and the size of each in a `private` struct, which its helpers get a pointer to. Kernels
//! share helpers, so they must agree on the numbers. The first of any kernel's `global` parameters has one number, the
//! second the next, and so on. Then come `local` parameters and variables in the same way, and then each symbol and each
//! `constant` table has its own.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Allowed, Context, Test};
use crate::analysis::{Effect, addressed};
use crate::layout::Space;
use crate::syntax::{Declared, Function, Id, Module, Table, Variable};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    /// By its position among a kernel's `global` and `constant` parameters.
    Buffer(usize),
    /// By its position among a kernel's `local` parameters and variables.
    Local(usize),
    /// By its slot.
    Symbol(usize),
    Table(Id<Variable>),
}

/// One of a kernel's own memories.
#[derive(Clone, Copy)]
pub struct Own {
    pub memory: Memory,
    pub variable: Id<Variable>,
    /// Among the kernel's parameters, unless it is a `local` variable.
    pub position: Option<usize>,
}

#[derive(Default)]
pub struct Memories {
    /// Those of each kernel.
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
        let mut memories = Self::default();
        for it in own.iter().flat_map(|(_, list)| list) {
            match it.memory {
                Memory::Buffer(position) => {
                    memories.buffer_count = memories.buffer_count.max(position + 1);
                }
                Memory::Local(position) => {
                    memories.local_count = memories.local_count.max(position + 1);
                }
                Memory::Symbol(_) | Memory::Table(_) => {}
            }
        }
        let listed = tests.iter().flat_map(|test| match &test.allowed {
            Allowed::Among(memories) => &memories[..],
            _ => &[],
        });
        let tables = listed.clone().filter_map(|&memory| match memory {
            Memory::Table(table) => Some(table),
            _ => None,
        });
        memories.tables = BTreeSet::from_iter(tables).into_iter().collect();
        let tested = listed.filter_map(|&memory| match memory {
            Memory::Symbol(slot) => Some(slot),
            _ => None,
        });
        let references = context.references.iter();
        let escaping = references
            .filter(|it| it.effect == Effect::Escape)
            .filter_map(|it| it.slot);
        let symbols = BTreeSet::from_iter(tested.chain(escaping).chain(context.placement.tables));
        memories.symbols = symbols.into_iter().collect();
        Self { own, ..memories }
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

    /// The numbers of those that a pointer of unknown origin may lead into. Lifted tables count as one symbol there.
    pub fn in_reach(&self, space: Space) -> Vec<usize> {
        let is_local = space == Space::Local;
        let all = 0..self.symbols_end();
        all.filter(|number| self.locals().contains(number) == is_local)
            .collect()
    }

    /// What a work-item needs for their starts and sizes.
    pub fn size_bytes(&self) -> usize {
        2 * size_of::<u64>() * self.count()
    }

    /// The numbers of those in `local` memory.
    fn locals(&self) -> Range<usize> {
        self.buffer_count..self.buffer_count + self.local_count
    }
}
