//! Counts what a kernel's parameters take of the device's limits. Drivers fail obscurely here, or not at all.

use std::fmt;

use super::{Input, Slots};
use crate::interface::launch::Hidden;
use crate::interface::pointer::REGIONS;
use crate::layout::{ImageAccess, Layout};
use crate::settings::device::Device;
use crate::settings::options::Host;
use crate::syntax::{Function, Id, TypeKind};

/// A launch takes longer the more bytes of arguments it has, whatever the device allows.
const VALUES_BYTES: usize = 4096;

/// One of the device's limits on a kernel's parameters.
#[derive(Clone, Copy)]
pub struct Limit {
    most: usize,
    what: &'static str,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.most, self.what)
    }
}

fn check(count: usize, most: usize, what: &'static str) -> Result<(), Limit> {
    if count > most {
        Err(Limit { most, what })
    } else {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    device: &'a Device,
    argument_bytes: usize,
    most_bytes: usize,
    /// How many images there are with each access.
    images: [usize; 3],
    samplers: usize,
    /// Each pointer may come to need an offset beside it.
    pointers: usize,
    /// The size of the copies of symbols, which are only granted where they fit.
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
                    let access = module.types.qualifiers(ty).access;
                    budget.images[access.unwrap_or(ImageAccess::ReadOnly) as usize] += 1;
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

    /// Adds an argument. Whatever has no layout is a handle.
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

    /// Adds a hidden parameter, and fails with the limit that it passes.
    pub fn spend(&mut self, hidden: Hidden, slots: Slots<'_>) -> Result<(), Limit> {
        const WORD: Layout = Layout {
            size_bytes: 8,
            align_bytes: 8,
        };
        let device = self.device;
        let mut most_bytes = self.most_bytes;
        match hidden {
            // These are counted from the start, or are no parameters of the kernel.
            Hidden::Struct
            | Hidden::Stopped
            | Hidden::GroupStopped
            | Hidden::ThreadLocals
            | Hidden::Bounds
            | Hidden::Caller => return Ok(()),
            Hidden::Image(_, access) => {
                let access = access as usize;
                self.add(None);
                self.images[access] += 1;
                let what = [
                    "images to read",
                    "images to write",
                    "images to read and write",
                ];
                check(
                    self.images[access],
                    device.most_images[access],
                    what[access],
                )?;
            }
            Hidden::Sampler(_) => {
                self.add(None);
                self.samplers += 1;
                check(self.samplers, device.most_samplers, "samplers")?;
            }
            Hidden::Value(slot) => {
                let Some(layout) = slots[slot].ty.layout() else {
                    return Ok(());
                };
                // Copies are granted in one order and declared in another, so allow for the most padding.
                self.copy_bytes += layout.size_bytes + layout.align_bytes - 1;
                let offsets_bytes = WORD.size_bytes * self.pointers;
                most_bytes = device
                    .most_argument_bytes
                    .saturating_sub(offsets_bytes)
                    .min(VALUES_BYTES);
            }
            Hidden::Table(_) => self.copy_bytes += 2 * device.pointer_size_bytes,
            Hidden::Regions => {
                // The pointers come first, and then the vector of extents.
                let size_bytes = WORD.size_bytes * REGIONS;
                self.add(Some(Layout { size_bytes, ..WORD }));
                self.add(Some(Layout {
                    size_bytes,
                    align_bytes: size_bytes,
                }));
            }
            Hidden::Length(_) => self.add(Some(WORD)),
            Hidden::Variables | Hidden::Pointer(_) | Hidden::Fault | Hidden::Extents => {
                self.add(Some(WORD));
                self.pointers += 1;
            }
        }
        let total_bytes = self.argument_bytes.saturating_add(self.copy_bytes);
        check(total_bytes, most_bytes, "bytes of arguments")
    }
}
