//! What the library found out about a kernel's use of each symbol, and what it chose.

use std::fmt;

use symbols_source::{KernelPlan, Passing};

use crate::symbol::Globals;

/// How a kernel and its helpers use a symbol, and how the symbol reaches them. It displays as one line.
///
/// A symbol that one helper takes by value and another through its pointer has one of these for each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolUse {
    /// How kernels spell the symbol.
    pub name: String,
    /// Whether it is assigned to.
    pub is_written: bool,
    /// Whether a pointer to it is made, through which anything may happen.
    pub escapes: bool,
    /// Whether an index into it may differ between the work-items of a group.
    pub is_divergent: bool,
    /// How it reaches the kernel.
    pub passing: Passing,
    /// Why.
    pub reason: &'static str,
}

impl fmt::Display for SymbolUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effect = match (self.is_written, self.escapes) {
            (true, _) => "written",
            (_, true) => "address taken",
            _ => "only read",
        };
        let passing = if self.passing == Passing::Value { "value" } else { "pointer" };
        write!(f, "{} ({effect}): by {passing}, because {}", self.name, self.reason)
    }
}

pub fn describe(plan: &KernelPlan, globals: &Globals) -> Vec<SymbolUse> {
    let describe = |used: &symbols_source::SlotUse| SymbolUse {
        name: globals.slot(used.slot).1.name.clone(),
        is_written: used.is_written,
        escapes: used.escapes,
        is_divergent: used.is_divergent,
        passing: used.reason.passing(),
        reason: used.reason.text(),
    };
    plan.uses.iter().map(describe).collect()
}
