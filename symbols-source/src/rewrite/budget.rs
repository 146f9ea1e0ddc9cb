//! Checks that a kernel's hidden parameters fit the device. Drivers fail obscurely here, or not at all.

use std::collections::BTreeSet;

use super::Rewriter;
use super::calls::trailing;
use crate::layout::{ImageAccess, Layout, Type};
use crate::parse::Function;
use crate::plan::Hidden;

/// A launch takes longer the more bytes of arguments it has, whatever the device allows.
const VALUES_BYTES: usize = 4096;

/// What a kernel's parameters take.
#[derive(Clone, Default)]
pub struct Spent {
    argument_bytes: usize,
    images: [usize; 3],
    samplers: usize,
    value_bytes: usize,
}

impl Rewriter<'_> {
    fn spend(&self, spent: &mut Spent, ty: &Type, access: Option<ImageAccess>) {
        let handle_bytes = self.unit.pointer_size_bytes;
        let Layout { size_bytes, align_bytes } =
            ty.layout().unwrap_or(Layout { size_bytes: handle_bytes, align_bytes: handle_bytes });
        spent.argument_bytes =
            spent.argument_bytes.checked_next_multiple_of(align_bytes).unwrap_or(usize::MAX).saturating_add(size_bytes);
        match ty {
            Type::Image(_) => spent.images[access.unwrap_or(ImageAccess::ReadOnly) as usize] += 1,
            Type::Sampler => spent.samplers += 1,
            _ => {}
        }
    }

    /// What the pointer to the symbol struct and the user's parameters take.
    fn spent_by_user(&self, kernel: &Function) -> Spent {
        let mut spent = Spent { argument_bytes: self.unit.pointer_size_bytes, ..Spent::default() };
        for &id in &kernel.signatures[0].parameters {
            let ty = &self.unit.variables[id].ty;
            self.spend(&mut spent, &ty.ty, ty.access);
        }
        spent
    }

    pub(super) fn spent_by(&self, kernel: &Function, needs: &BTreeSet<Hidden>) -> Spent {
        let mut spent = self.spent_by_user(kernel);
        for hidden in trailing(kernel, needs) {
            self.spend_hidden(&mut spent, hidden);
        }
        spent
    }

    /// Returns the limit that `hidden` passes, if it passes one.
    pub(super) fn spend_hidden(&self, spent: &mut Spent, hidden: Hidden) -> Option<String> {
        let device = self.environment.device;
        let (count, most, what) = match hidden {
            Hidden::Image(slot, access) => {
                self.spend(spent, &self.slots[slot].ty, Some(access));
                let what = ["images to read", "images to write", "images to read and write"][access as usize];
                (spent.images[access as usize], device.most_images[access as usize], what)
            }
            Hidden::Value(slot) => {
                // Values are granted in one order and declared in another, so allow for the most padding.
                let Layout { size_bytes, align_bytes } = self.slots[slot].ty.layout()?;
                spent.value_bytes += size_bytes + align_bytes - 1;
                let most_bytes = device.most_argument_bytes.min(VALUES_BYTES);
                (spent.argument_bytes.saturating_add(spent.value_bytes), most_bytes, "bytes of arguments")
            }
            Hidden::Table(_) => {
                spent.value_bytes += 2 * self.unit.pointer_size_bytes;
                (
                    spent.argument_bytes.saturating_add(spent.value_bytes),
                    device.most_argument_bytes,
                    "bytes of arguments",
                )
            }
            Hidden::Sampler(_) => {
                self.spend(spent, &Type::Sampler, None);
                (spent.samplers, device.most_samplers, "samplers")
            }
            _ => {
                self.spend(spent, &Type::Scalar(crate::layout::Scalar::ULong), None);
                (0, 0, "")
            }
        };
        let limits = [(count, most, what), (spent.argument_bytes, device.most_argument_bytes, "bytes of arguments")];
        limits.into_iter().find(|(count, most, _)| count > most).map(|(_, most, what)| format!("{most} {what}"))
    }

    pub(super) fn check_budgets(&mut self, needs: &[BTreeSet<Hidden>]) {
        for (kernel, needs) in self.unit.functions.iter().zip(needs).filter(|(function, _)| function.is_kernel) {
            let mut spent = self.spent_by_user(kernel);
            // Copies are only granted where they fit.
            let excess = trailing(kernel, needs)
                .filter(|hidden| !matches!(hidden, Hidden::Value(_) | Hidden::Table(_)))
                .find_map(|hidden| Some((self.spend_hidden(&mut spent, hidden)?, hidden.slot())));
            if let Some((limit, slot)) = excess.filter(|_| self.faults.is_empty()) {
                let message = format!(
                    "the kernel `{}` uses too many buffer, array, image or sampler symbols: each is a hidden argument, and `{}` \
                     is over the device's limit of {limit}",
                    self.unit.names.text(kernel.name),
                    slot.map_or("__device__", |slot| &self.slots[slot].name)
                );
                self.error(kernel.signatures[0].name_token, message);
            }
        }
    }
}
