//! Infers the access qualifier of each image symbol, for each kernel.
//!
//! The function that an image is passed to says whether it is read or written. A function has one hidden parameter
//! for each access that it needs, so a helper serves any kernel. Only a kernel that both reads and writes an image
//! needs `read_write`, and then so does every function under it.

use std::collections::BTreeSet;

use super::Rewriter;
use super::access::Effect;
use super::uses::{Form, Use};
use crate::catalog::Storage;
use crate::layout::ImageAccess::{self, ReadOnly, ReadWrite, WriteOnly};
use crate::layout::{Dimensions, Type};
use crate::options::Options;
use crate::parse::Target;

#[derive(Clone, Copy)]
struct Demand {
    /// `None` for a query such as `get_image_width`, which any access allows.
    access: Option<ImageAccess>,
    /// Why `read_write` would not do instead.
    obstacle: Option<&'static str>,
}

impl Rewriter<'_> {
    pub(super) fn choose_image_access(&mut self, uses: &mut [Use], options: &Options) {
        let mut own = vec![BTreeSet::new(); self.unit.functions.len()];
        let mut demands = Vec::new();
        for (index, used) in uses.iter().enumerate() {
            let (Storage::Image(suffix), Some(function)) = (&self.slots[used.slot].storage, used.context.function)
            else {
                continue;
            };
            match self.demand(used, suffix) {
                Ok(demand) => {
                    own[function].extend(demand.access.map(|access| (used.slot, access)));
                    demands.push((index, function, demand));
                }
                Err(message) => self.error(used.name.start, message),
            }
        }
        let below = self.graph.spread(own);
        let of_kernels = (0..below.len()).map(|id| self.kernel_accesses(id, &below[id], options)).collect();
        let above = self.graph.spread_down(of_kernels);
        for (index, function, demand) in demands {
            let used = &mut uses[index];
            let any = |set: &BTreeSet<_>| {
                [ReadOnly, WriteOnly].into_iter().find(|&access| set.contains(&(used.slot, access)))
            };
            let mut access = demand.access.or(any(&below[function])).or(any(&above[function])).unwrap_or(ReadOnly);
            if above[function].contains(&(used.slot, ReadWrite)) {
                access = ReadWrite;
                if let Some(obstacle) = demand.obstacle {
                    let name = &self.slots[used.slot].name;
                    self.error(
                        used.name.start,
                        format!(
                            "one kernel both reads and writes the image `{name}`, so it is `read_write` and {obstacle}"
                        ),
                    );
                }
            }
            used.form = Form::Image(access);
            used.access.effect =
                if matches!(demand.access, Some(WriteOnly | ReadWrite)) { Effect::Write } else { Effect::Read };
        }
    }

    fn demand(&self, used: &Use, suffix: &str) -> Result<Demand, String> {
        let (unit, slot) = (self.unit, &self.slots[used.slot]);
        let name = &slot.name;
        let argument = used.context.argument.ok_or_else(|| {
            format!("the image `{name}` can only be passed to a function, such as `read_image{suffix}`")
        })?;
        let (callee, count) = (unit.text(argument.callee), unit.list(argument.callee + 1).len());
        let demand = if let Some(Target::Function(id)) = unit.target(argument.callee) {
            let lists = unit.functions[id].signatures.iter().filter(|signature| signature.parameters.len() == count);
            let mut types = lists
                .filter_map(|signature| signature.parameters.get(argument.index))
                .map(|&id| &unit.variables[id].ty);
            let access = types.find(|ty| matches!(ty.ty, Type::Image(_))).and_then(|ty| ty.access).unwrap_or(ReadOnly);
            Demand {
                access: Some(access),
                obstacle: (access != ReadWrite).then_some("cannot be passed to a parameter that is not"),
            }
        } else if callee.starts_with("get_image_") {
            Demand { access: None, obstacle: None }
        } else {
            let given = callee.strip_prefix("read_image").or(callee.strip_prefix("write_image"));
            if given.is_some_and(|given| matches!(given, "f" | "h" | "i" | "ui") && given.replace('h', "f") != suffix) {
                return Err(format!(
                    "`{callee}` does not suit the pixels of `{name}`; use `read_image{suffix}` and `write_image{suffix}`"
                ));
            }
            let has_sampler = callee.starts_with("read_image") && count > 2;
            let access = if callee.contains("write") { WriteOnly } else { ReadOnly };
            Demand { access: Some(access), obstacle: has_sampler.then_some("cannot be read with a sampler") }
        };
        match demand.access {
            None | Some(ReadOnly) => Ok(demand),
            _ if slot.is_constant => {
                Err(format!("cannot write to `{name}`: it is a `constant` device symbol, which only the host can set"))
            }
            _ if matches!(slot.ty, Type::Image(Some(Dimensions::Three)))
                && !self.environment.device.writes_3d_images =>
            {
                Err(format!("cannot write to `{name}`: this device cannot write to 3D images"))
            }
            _ => Ok(demand),
        }
    }

    /// The accesses that the function has if it is a kernel, with `read_write` added where it needs that.
    fn kernel_accesses(
        &mut self,
        id: usize,
        needed: &BTreeSet<(usize, ImageAccess)>,
        options: &Options,
    ) -> BTreeSet<(usize, ImageAccess)> {
        let function = &self.unit.functions[id];
        if !function.is_kernel {
            return BTreeSet::new();
        }
        let is_both = |&&(slot, access): &&(usize, ImageAccess)| {
            access == ReadWrite || (access == ReadOnly && needed.contains(&(slot, WriteOnly)))
        };
        let both: BTreeSet<_> = needed.iter().filter(is_both).map(|&(slot, _)| (slot, ReadWrite)).collect();
        let obstacle = match options.standard() {
            _ if self.environment.device.most_images[ReadWrite as usize] == 0 => Some("this device does not allow"),
            Some(standard) if standard.starts_with("CL1") => Some("OpenCL C 1.x does not allow"),
            _ => None,
        };
        for (&(slot, _), obstacle) in both.iter().zip(std::iter::repeat(obstacle).map_while(|obstacle| obstacle)) {
            let (kernel, image) = (self.unit.names.text(function.name), &self.slots[slot].name);
            let message = format!(
                "the kernel `{kernel}` both reads and writes the image `{image}`, which {obstacle}; use two kernels or two images"
            );
            self.error(function.signatures[0].name_token, message);
        }
        needed | &both
    }
}
