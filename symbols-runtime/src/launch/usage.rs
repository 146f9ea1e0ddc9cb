//! What the library found out about a kernel's use of each symbol, and what it chose.

use std::fmt;
use std::sync::OnceLock;

use symbols_source::{Freezable, KernelPlan, PartOf, Passing, SlotUse};

use crate::symbol::Globals;

/// How a kernel and its helpers use a symbol, and how the symbol reaches them. It displays as one line.
///
/// A symbol that one helper takes by value and another through its pointer has one of these for each. So has each
/// member or element that `-symbols-freeze` has picked, and each argument or size of a group.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolUse {
    /// How kernels spell the symbol.
    pub name: String,
    /// False for an argument or the size of a group.
    pub is_symbol: bool,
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
    /// If it is not frozen: that freezing is likely to pay, or why it is not frozen although that was wanted.
    freezing: Option<String>,
}

impl fmt::Display for SymbolUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effect = match (self.is_written, self.escapes) {
            _ if !self.is_symbol => "given by the launch",
            (true, _) => "written",
            (_, true) => "address taken",
            _ => "only read",
        };
        let passing = match self.passing {
            Passing::Value => "by value",
            Passing::Frozen => "frozen",
            _ => "by pointer",
        };
        write!(
            f,
            "{} ({effect}): {passing}, because {}",
            self.name, self.reason
        )?;
        self.freezing
            .iter()
            .try_for_each(|remark| write!(f, "; {remark}"))
    }
}

/// A kernel's uses. Callers borrow them, and parts only ever thaw, so there is a list for each number of those that have.
pub struct Uses {
    /// Each with the name of its slot.
    plain: Vec<(SlotUse, String)>,
    frozen: Vec<Freezable>,
    /// With the slot that each is about.
    remarks: Vec<(PartOf, String)>,
    lists: Vec<OnceLock<Vec<SymbolUse>>>,
}

impl Uses {
    pub fn new(plan: &KernelPlan, globals: &Globals) -> Self {
        let advice = plan
            .worth_freezing
            .iter()
            .map(|part @ Freezable { of, name, .. }| {
                (
                    *of,
                    format!(
                        "freezing `{name}` is likely to pay, because {}",
                        why_frozen(part)
                    ),
                )
            });
        let refusals = plan.unfrozen.iter().map(|(slot, why)| {
            (
                PartOf::Slot(*slot),
                format!("it is not frozen here, because {why}"),
            )
        });
        Self {
            plain: plan
                .uses
                .iter()
                .map(|used| (*used, globals.slot(used.slot).1.name.clone()))
                .collect(),
            frozen: plan.frozen.clone(),
            remarks: advice.chain(refusals).collect(),
            lists: vec![OnceLock::new(); plan.frozen.len() + 1],
        }
    }

    /// `thawed` says for each frozen part why it no longer is.
    pub fn list(&self, thawed: &[Option<&'static str>]) -> &[SymbolUse] {
        self.lists[thawed.iter().flatten().count()].get_or_init(|| {
            let parts = self.frozen.iter().zip(thawed);
            let given = parts.filter(|(part, _)| !matches!(part.of, PartOf::Slot(_)));
            self.plain
                .chunk_by(|(a, _), (b, _)| a.slot == b.slot)
                .flat_map(|uses| self.of_slot(uses, thawed))
                .chain(given.map(|(part, &thawed)| of_launch(part, thawed)))
                .collect()
        })
    }

    fn of_slot(
        &self,
        uses: &[(SlotUse, String)],
        thawed: &[Option<&'static str>],
    ) -> Vec<SymbolUse> {
        let (slot, name) = (uses[0].0.slot, &uses[0].1);
        let parts = || {
            self.frozen
                .iter()
                .zip(thawed)
                .filter(|(part, _)| part.of == PartOf::Slot(slot))
        };
        let thaws = parts().filter_map(|(part, &why)| {
            Some(format!(
                "`{}` is no longer frozen, because {}",
                part.name, why?
            ))
        });
        let remarks = self
            .remarks
            .iter()
            .filter(|(other, _)| *other == PartOf::Slot(slot))
            .map(|(_, remark)| remark.clone());
        let freezing = remarks
            .chain(thaws)
            .reduce(|all, next| format!("{all}; {next}"));
        let plain = |(used, _): &(SlotUse, String)| SymbolUse {
            name: name.clone(),
            is_symbol: true,
            is_written: used.is_written,
            escapes: used.escapes,
            is_divergent: used.is_divergent,
            passing: used.reason.passing(),
            reason: used.reason.text(),
            freezing: freezing.clone(),
        };
        let frozen = |(part, _): (&Freezable, _)| SymbolUse {
            name: if part.decision.is_some() {
                &part.name
            } else {
                name
            }
            .clone(),
            is_symbol: true,
            is_written: false,
            escapes: false,
            is_divergent: part.decision.is_none() && uses.iter().any(|(used, _)| used.is_divergent),
            passing: Passing::Frozen,
            reason: why_frozen(part),
            freezing: None,
        };
        let mut list: Vec<_> = parts()
            .filter(|(_, why)| why.is_none())
            .map(frozen)
            .collect();
        list.dedup();
        if list.is_empty() || parts().any(|(part, why)| why.is_some() || !part.covers_slot) {
            list.extend(uses.iter().map(plain));
        }
        list
    }
}

/// The entry for an argument or the size of a group.
fn of_launch(part: &Freezable, thawed: Option<&'static str>) -> SymbolUse {
    SymbolUse {
        name: part.name.clone(),
        is_symbol: false,
        is_written: false,
        escapes: false,
        is_divergent: false,
        passing: thawed.map_or(Passing::Frozen, |_| Passing::Value),
        reason: thawed.unwrap_or(why_frozen(part)),
        freezing: None,
    }
}

fn why_frozen(part: &Freezable) -> &'static str {
    part.decision
        .map_or("the program asked for that", |decision| decision.text())
}
