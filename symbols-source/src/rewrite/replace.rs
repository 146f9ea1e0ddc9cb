//! The text that stands for each use.
//!
//! | Storage | Source | Becomes |
//! |---|---|---|
//! | member | `N` | `symbols->N` |
//! | by value | `N`, `TAPS` | `value`, `(&value)->value` |
//! | own buffer | `BIG` | `(*data)` |
//! | slice or bound buffer | `INPUT` | `data` |
//! | ragged | `ROWS[r]` | `row(data, (r))` |
//! | per group or item | `WORK` | `data[group()]` |
//! | interleaved | `WORK[i]` | `((T *)data + item())[items() * (i)]` |

use std::collections::BTreeSet;

use super::Rewriter;
use super::access::Effect;
use super::passing::is_aggregate;
use super::spelling::Spelling;
use super::uses::{Form, Use};
use crate::catalog::Storage;
use crate::layout::Type;
use crate::options::Options;
use crate::plan::Hidden;

impl Rewriter<'_> {
    /// The hidden parameter that a use goes through.
    pub(super) fn hidden_for(&self, used: &Use) -> Hidden {
        match (&used.form, &self.slots[used.slot].storage) {
            (Form::Length(_), _) if used.access.subscripts.is_empty() => Hidden::Length(used.slot),
            (Form::Image(access), _) => Hidden::Image(used.slot, *access),
            (Form::Value, _) => Hidden::Value(used.slot),
            (Form::Table, _) => Hidden::Table(used.slot),
            (_, Storage::Member(_)) if used.variable.is_some() => Hidden::Variables,
            (_, Storage::Member(_)) => Hidden::Struct,
            (_, Storage::Sampler) => Hidden::Sampler(used.slot),
            _ => Hidden::Pointer(used.slot),
        }
    }

    pub(super) fn replace_use(&mut self, used: &Use, spelling: &Spelling<'_>) {
        let (slot, prefix, hidden) = (used.slot, &spelling.prefix, self.hidden_for(used));
        let storage = &self.slots[slot].storage;
        let base = match used.context.function.filter(|_| used.access.effect != Effect::None) {
            Some(function) => spelling.argument(hidden, self.unit.functions[function].is_kernel, false),
            None => spelling.placeholder(hidden),
        };
        match (&used.form, used.variable, storage) {
            (Form::Length(call), ..) => match used.access.ty {
                Type::Array(_, Some(length)) => self.edits.replace(call.clone(), format!("((size_t){length})")),
                _ if hidden == Hidden::Length(slot) => self.edits.replace(call.clone(), format!("((size_t){base})")),
                _ => {
                    self.edits.replace(call.start..call.start + 1, String::new());
                    self.replace_row(used, &format!("{prefix}rowlength"), &base);
                }
            },
            (Form::Value, ..) if is_aggregate(&self.slots[slot].ty) => {
                self.edits.replace(used.name.clone(), format!("({base})->value"))
            }
            (Form::Table, ..) => self.edits.replace(used.name.clone(), format!("{base}->value")),
            (Form::Value, ..) => self.edits.replace(used.name.clone(), base),
            (_, Some(id), _) => {
                let (pointer, offset_bytes) =
                    (spelling.variable_pointer(self.unit, id), self.globals.homes[&id].offset_bytes);
                self.edits.replace(used.name.clone(), format!("(*({pointer})({base} + {offset_bytes}))"));
            }
            (Form::Interleaved, ..) => self.replace_interleaved(used, &base, spelling),
            (.., Storage::Ragged) => self.replace_row(used, &spelling.hidden("row", slot), &base),
            (.., Storage::Member(_)) => {
                self.edits.replace(used.name.clone(), format!("{base}->{}", spelling.member(slot)))
            }
            (.., Storage::Own) => self.edits.replace(used.name.clone(), format!("(*{base})")),
            (.., Storage::PerGroup) => self.edits.replace(used.name.clone(), format!("{base}[{prefix}group()]")),
            (.., Storage::PerItem) => self.edits.replace(
                used.name.clone(),
                format!("((__global {} *){base})[{prefix}item()]", spelling.hidden("type", slot)),
            ),
            _ => self.edits.replace(used.name.clone(), base),
        }
    }

    fn replace_row(&mut self, used: &Use, function: &str, base: &str) {
        let open = used.access.subscripts[0];
        let close = self.unit.partner(open);
        self.edits
            .replace(self.unit.with_parentheses(used.name.clone()).start..open + 1, format!("{function}({base}, ("));
        self.edits.replace(close..close + 1, "))".to_owned());
    }

    fn replace_interleaved(&mut self, used: &Use, base: &str, spelling: &Spelling<'_>) {
        let (mut ty, prefix) = (&self.slots[used.slot].ty, &spelling.prefix);
        let element = spelling.declare(ty.innermost(), "*");
        let mut text = format!("((__global {element}){base} + {prefix}item())[{prefix}items() * ((");
        let mut start = used.name.start;
        for &open in &used.access.subscripts {
            let Type::Array(row, _) = ty else { break };
            self.edits.replace(start..open + 1, text);
            let stride = row.size_bytes().zip(row.innermost().size_bytes()).map_or(1, |(row, element)| row / element);
            (text, start, ty) = (format!(") * (size_t){stride} + ("), self.unit.partner(open), row);
        }
        self.edits.replace(start..start + 1, "))]".to_owned());
    }

    /// On a GPU, interleaves each per-item array that the program only ever subscripts, so that work-items in step
    /// touch neighbouring addresses. A pointer into the array would need its elements side by side.
    pub(super) fn interleave(&self, uses: &mut [Use]) {
        let is_element = |used: &Use| {
            let (mut ty, mut next) = (&self.slots[used.slot].ty, used.name.end);
            let mut subscripts = used.access.subscripts.iter();
            while let Type::Array(element, _) = ty {
                if subscripts.next() != Some(&next) {
                    return false;
                }
                (ty, next) = (element, self.unit.skip(next));
            }
            next > used.name.end && used.access.effect != Effect::Escape
        };
        let is_candidate = |used: &Use| {
            self.environment.device.is_gpu
                && !self.input.options.has(Options::NO_OPTIMIZE)
                && self.slots[used.slot].storage == Storage::PerItem
                && used.access.effect != Effect::None
        };
        let contiguous: BTreeSet<_> =
            uses.iter().filter(|used| is_candidate(used) && !is_element(used)).map(|used| used.slot).collect();
        for used in uses.iter_mut().filter(|used| is_candidate(used) && !contiguous.contains(&used.slot)) {
            used.form = Form::Interleaved;
        }
    }
}
