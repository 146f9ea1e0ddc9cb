//! Finds each use of a symbol, checks it, and replaces it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Rewriter;
use super::access::{Access, Effect};
use super::spelling::Spelling;
use crate::parse::{Context, Place, Reference, Target};
use crate::plan::Hidden;

pub struct Use {
    pub slot: usize,
    /// The tokens that name the slot.
    pub name: Range<usize>,
    pub context: Context,
    pub access: Access,
}

impl Rewriter<'_> {
    pub(super) fn find_uses(&mut self) -> Vec<Use> {
        let symbols = &self.environment.catalog.symbols;
        let mut origins: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for symbol in self.environment.symbols.iter().map(|&index| &symbols[index]) {
            origins.entry(symbol.name).or_default().push(&symbol.origin);
        }
        let mut uses = Vec::new();
        for reference in &self.unit.references {
            let Target::Symbol(index) = reference.target else { continue };
            let name = symbols[index].name;
            if let Some(origins) = origins.remove(name).filter(|origins| origins.len() > 1) {
                let message = format!(
                    "more than one device symbol is called `{name}`: {}; give one another name with \
                     `#[device_symbol(name = \"...\")]`, or list the program's symbols with `ProgramBuilder::symbols`",
                    origins.join(" and ")
                );
                self.error(reference.token, message);
            }
            uses.extend(self.checked_use(symbols[index].slots.start, reference.token..reference.token + 1, reference));
        }
        uses
    }

    fn checked_use(&mut self, slot: usize, name: Range<usize>, reference: &Reference) -> Option<Use> {
        let (context, declared) = (reference.context, &self.slots[slot]);
        let access = Access::new(self.unit, name.clone(), &declared.ty, context);
        let text = &declared.name;
        let message = match access.effect {
            Effect::Write if declared.is_constant => {
                format!("cannot write to `{text}`: it is a `constant` device symbol, which only the host can set")
            }
            Effect::Read | Effect::Write | Effect::Escape if context.function.is_none() && !context.in_block => {
                format!(
                    "the device symbol `{text}` has no value or address until a kernel runs; use it inside a function"
                )
            }
            _ => return Some(Use { slot, name, context, access }),
        };
        self.error(name.start, message);
        None
    }

    /// Returns the hidden parameters that the use needs.
    pub(super) fn replace_use(&mut self, used: &Use, spelling: &Spelling<'_>) -> Vec<Hidden> {
        let base = spelling.argument(Hidden::Struct, used.context);
        self.edits.replace(used.name.clone(), format!("{base}->{}", spelling.member(used.slot)));
        vec![Hidden::Struct]
    }

    /// An `extern` declaration of a Rust symbol must have its type. It becomes a typedef, which declares no storage.
    pub(super) fn check_extern_declarations(&mut self) {
        for variable in &self.unit.variables {
            let (Some(Target::Symbol(index)), Some(name), Place::Declaration(_)) =
                (variable.redeclares, variable.name_token, variable.place)
            else {
                continue;
            };
            let symbol = &self.environment.catalog.symbols[index];
            let (declared, actual) = (&variable.ty.ty, &self.slots[symbol.slots.start].ty);
            if !declared.has_same_values(actual) {
                let message =
                    format!("`{}` is declared here as `{declared}`, but {} is `{actual}`", symbol.name, symbol.origin);
                self.error(name, message);
            }
        }
    }
}
