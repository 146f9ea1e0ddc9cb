//! Counts what a kernel's parameters take of the device's limits. Drivers fail obscurely here, or not at all.

use super::{Input, Slots};
use crate::interface::launch::Hidden;
use crate::interface::pointer::REGIONS;
use crate::layout::{ImageAccess, Layout};
use crate::settings::device::Device;
use crate::settings::options::Host;
use crate::syntax::{Function, Id, TypeKind};

/// A launch takes longer the more bytes of arguments it has, whatever the device allows.
const VALUES_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    device: &'a Device,
    argument_bytes: usize,
    most_bytes: usize,
    images: [usize; 3],
    samplers: usize,
    /// Each may come to need an offset beside it.
    pointers: usize,
    /// Of the copies of symbols, which are only granted where they fit.
    copy_bytes: usize,
}

impl<'a> Budget<'a> {
    /// Starts with the pointer to the symbol struct, if there is one, and the user's parameters.
    pub fn new(
        Input {
            module,
            environment,
            options,
            ..
        }: Input<'a>,
        kernel: Id<Function>,
    ) -> Self {
        let device = environment.device;
        let pointers = usize::from(options.host == Host::Runtime);
        let mut budget = Self {
            device,
            argument_bytes: pointers * device.pointer_size_bytes,
            most_bytes: device.most_argument_bytes,
            images: [0; 3],
            samplers: 0,
            pointers,
            copy_bytes: 0,
        };
        for &ty in module
            .prototype(kernel)
            .iter()
            .flat_map(|prototype| &prototype.parameters)
        {
            budget.add(module.types.layout(ty));
            match module.types.kind(ty) {
                TypeKind::Image(..) => {
                    budget.images[module
                        .types
                        .qualifiers(ty)
                        .access
                        .unwrap_or(ImageAccess::ReadOnly)
                        as usize] += 1
                }
                TypeKind::Sampler => budget.samplers += 1,
                TypeKind::Pointer(_) => budget.pointers += 1,
                _ => {}
            }
        }
        budget
    }

    /// What the arguments so far take, with their padding.
    pub fn argument_bytes(&self) -> usize {
        self.argument_bytes
    }

    /// Lifts the limit on bytes, but for copies of symbols, which a kernel can do without.
    pub fn leave_bytes_to_driver(&mut self) {
        self.most_bytes = usize::MAX;
    }

    /// Whatever has no layout is a handle.
    fn add(&mut self, layout: Option<Layout>) {
        let handle = Layout {
            size_bytes: self.device.pointer_size_bytes,
            align_bytes: self.device.pointer_size_bytes,
        };
        let Layout {
            size_bytes,
            align_bytes,
        } = layout.unwrap_or(handle);
        self.argument_bytes = self
            .argument_bytes
            .checked_next_multiple_of(align_bytes)
            .unwrap_or(usize::MAX)
            .saturating_add(size_bytes);
    }

    /// Returns the limit that `hidden` passes, if it passes one.
    pub fn spend(&mut self, hidden: Hidden, slots: Slots<'_>) -> Option<String> {
        let (device, mut most_bytes) = (self.device, self.most_bytes);
        let (count, most, what) = match hidden {
            Hidden::Struct
            | Hidden::Stopped
            | Hidden::GroupStopped
            | Hidden::ThreadLocals
            | Hidden::Bounds
            | Hidden::Caller => {
                return None;
            }
            Hidden::Image(_, access) => {
                self.add(None);
                self.images[access as usize] += 1;
                let what = [
                    "images to read",
                    "images to write",
                    "images to read and write",
                ][access as usize];
                (
                    self.images[access as usize],
                    device.most_images[access as usize],
                    what,
                )
            }
            Hidden::Sampler(_) => {
                self.add(None);
                self.samplers += 1;
                (self.samplers, device.most_samplers, "samplers")
            }
            Hidden::Value(slot) => {
                // Copies are granted in one order and declared in another, so allow for the most padding.
                let Layout {
                    size_bytes,
                    align_bytes,
                } = slots[slot].ty.layout()?;
                self.copy_bytes += size_bytes + align_bytes - 1;
                most_bytes = device
                    .most_argument_bytes
                    .saturating_sub(8 * self.pointers)
                    .min(VALUES_BYTES);
                (0, 0, "")
            }
            Hidden::Table(_) => {
                self.copy_bytes += 2 * device.pointer_size_bytes;
                (0, 0, "")
            }
            Hidden::Regions => {
                // The pointers, and then the vector of extents.
                for align_bytes in [8, 8 * REGIONS] {
                    self.add(Some(Layout {
                        size_bytes: 8 * REGIONS,
                        align_bytes,
                    }));
                }
                (0, 0, "")
            }
            Hidden::Variables
            | Hidden::Pointer(_)
            | Hidden::Length(_)
            | Hidden::Fault
            | Hidden::Extents => {
                self.add(Some(Layout {
                    size_bytes: 8,
                    align_bytes: 8,
                }));
                self.pointers += usize::from(matches!(
                    hidden,
                    Hidden::Variables | Hidden::Pointer(_) | Hidden::Fault | Hidden::Extents
                ));
                (0, 0, "")
            }
        };
        let limits = [
            (count, most, what),
            (
                self.argument_bytes.saturating_add(self.copy_bytes),
                most_bytes,
                "bytes of arguments",
            ),
        ];
        limits
            .into_iter()
            .find(|(count, most, _)| count > most)
            .map(|(_, most, what)| format!("{most} {what}"))
    }
}
