//! What the library found out about a kernel's use of each symbol, and what it chose.

use std::fmt;
use std::sync::OnceLock;

use symbols_source::{Freezable, KernelPlan, PartOf, Passing, SlotUse};

use crate::place::Globals;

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
        if let Some(remark) = &self.freezing {
            write!(f, "; {remark}")?;
        }
        Ok(())
    }
}

/// A kernel's uses of symbols.
///
/// The list changes when a frozen part thaws, but callers may still borrow the old one. Parts only ever thaw, so one list
/// is kept for each number of thawed parts.
pub struct Uses {
    /// The uses in the plain kernel, each with the name of its slot.
    plain: Vec<(SlotUse, String)>,
    frozen: Vec<Freezable>,
    /// Remarks on freezing, each with the slot that it is about.
    remarks: Vec<(PartOf, String)>,
    lists: Vec<OnceLock<Vec<SymbolUse>>>,
}

impl Uses {
    pub fn new(plan: &KernelPlan, globals: &Globals) -> Self {
        let mut remarks = Vec::new();
        for part in &plan.worth_freezing {
            let remark = format!(
                "freezing `{}` is likely to pay, because {}",
                part.name,
                why_frozen(part)
            );
            remarks.push((part.of, remark));
        }
        for (slot, why) in &plan.unfrozen {
            let remark = format!("it is not frozen here, because {why}");
            remarks.push((PartOf::Slot(*slot), remark));
        }
        Self {
            plain: plan
                .uses
                .iter()
                .map(|used| (*used, globals.slot(used.slot).1.name.clone()))
                .collect(),
            frozen: plan.frozen.clone(),
            remarks,
            lists: vec![OnceLock::new(); plan.frozen.len() + 1],
        }
    }

    /// `thawed` says for each frozen part why it no longer is.
    pub fn list(&self, thawed: &[Option<&'static str>]) -> &[SymbolUse] {
        let thawed_count = thawed.iter().flatten().count();
        self.lists[thawed_count].get_or_init(|| {
            let mut list = Vec::new();
            for uses in self.plain.chunk_by(|(a, _), (b, _)| a.slot == b.slot) {
                list.extend(self.of_slot(uses, thawed));
            }
            for (part, &thawed) in self.frozen.iter().zip(thawed) {
                if !matches!(part.of, PartOf::Slot(_)) {
                    list.push(of_launch(part, thawed));
                }
            }
            list
        })
    }

    /// The entries for one slot's `uses`: its frozen parts, and then its plain uses unless those parts cover the slot.
    fn of_slot(
        &self,
        uses: &[(SlotUse, String)],
        thawed: &[Option<&'static str>],
    ) -> Vec<SymbolUse> {
        let (first, name) = &uses[0];
        let slot = PartOf::Slot(first.slot);
        let is_divergent = uses.iter().any(|(used, _)| used.is_divergent);
        let own_remarks = self.remarks.iter().filter(|(of, _)| *of == slot);
        let mut remarks: Vec<_> = own_remarks.map(|(_, remark)| remark.clone()).collect();
        let mut list = Vec::new();
        let mut is_partly_plain = false;
        for (part, thawed) in self.frozen.iter().zip(thawed) {
            if part.of != slot {
                continue;
            }
            match thawed {
                Some(why) => remarks.push(format!(
                    "`{}` is no longer frozen, because {why}",
                    part.name
                )),
                None => list.push(of_frozen(part, name, is_divergent)),
            }
            is_partly_plain |= thawed.is_some() || !part.covers_slot;
        }
        list.dedup();
        if list.is_empty() || is_partly_plain {
            let freezing = (!remarks.is_empty()).then(|| remarks.join("; "));
            list.extend(
                uses.iter()
                    .map(|(used, _)| of_plain(used, name, freezing.clone())),
            );
        }
        list
    }
}

fn of_plain(used: &SlotUse, name: &str, freezing: Option<String>) -> SymbolUse {
    SymbolUse {
        name: name.to_owned(),
        is_symbol: true,
        is_written: used.is_written,
        escapes: used.escapes,
        is_divergent: used.is_divergent,
        passing: used.reason.passing(),
        reason: used.reason.text(),
        freezing,
    }
}

/// A part that the library has picked has its own name. One that the program has asked for stands for its whole slot.
fn of_frozen(part: &Freezable, slot_name: &str, is_slot_divergent: bool) -> SymbolUse {
    let is_picked = part.decision.is_some();
    let name = if is_picked { &part.name } else { slot_name };
    SymbolUse {
        name: name.to_owned(),
        is_symbol: true,
        is_written: false,
        escapes: false,
        is_divergent: !is_picked && is_slot_divergent,
        passing: Passing::Frozen,
        reason: why_frozen(part),
        freezing: None,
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
