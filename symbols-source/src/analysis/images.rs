//! Infers the access qualifier of each image symbol, for each kernel.
//!
//! The function that an image is passed to says whether it is read or written. A function has one hidden parameter
//! for each access that it needs, so a helper serves any kernel. Only a kernel that both reads and writes an image
//! needs `read_write`, and then so does every function under it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{CallGraph, Object, Use, parent_kind};
use crate::check::Environment;
use crate::interface::catalog::{Slot, Storage};
use crate::layout::ImageAccess::{self, ReadOnly, ReadWrite, WriteOnly};
use crate::layout::{Dimensions, Type};
use crate::settings::device::Device;
use crate::settings::options::{Options, Version};
use crate::syntax::{ExprId, ExprKind, Family, Id, Module, TypeKind};
use crate::text::diagnostic::Fault;

/// How one use of an image is served.
#[derive(Clone, Copy)]
pub struct ImageUse {
    pub access: ImageAccess,
    pub writes: bool,
}

/// What a function asks of an image that is passed to it.
#[derive(Clone, Copy)]
struct Demand {
    /// `None` for a query such as `get_image_width`, which any access allows.
    access: Option<ImageAccess>,
    /// Why `read_write` would not do instead.
    obstacle: Option<&'static str>,
}

/// A use of an image symbol in a function.
struct Mention {
    name: ExprId,
    slot: usize,
    caller: Id<Family>,
    demand: Demand,
}

/// Slots of images, each with an access that is needed.
type Accesses = BTreeSet<(usize, ImageAccess)>;

/// Finds how each use is served. The key is the expression that names the image, with the image's slot.
pub fn image_accesses(
    module: &Module,
    graph: &CallGraph,
    uses: &[Use],
    environment: &Environment<'_>,
    options: &Options,
    faults: &mut Vec<Fault>,
) -> FxHashMap<(ExprId, usize), ImageUse> {
    let slots = &environment.catalog.slots;
    let mentions = mentions(module, uses, environment, faults);
    let mut own = module.families.blank::<Accesses>();
    for mention in &mentions {
        if let Some(access) = mention.demand.access {
            own[mention.caller].insert((mention.slot, access));
        }
    }
    let with_callees = graph.spread_up(own);
    let obstacle = read_write_obstacle(environment.device, options);
    let of_kernels = with_callees
        .map(|family, needed| kernel_accesses(module, family, needed, slots, obstacle, faults));
    let of_calling_kernels = graph.spread_down(of_kernels);

    let mut served = FxHashMap::default();
    for Mention {
        name,
        slot,
        caller,
        demand,
    } in mentions
    {
        let access = if of_calling_kernels[caller].contains(&(slot, ReadWrite)) {
            if let Some(obstacle) = demand.obstacle {
                let image = &slots[slot].name;
                let message = format!(
                    "one kernel both reads and writes the image `{image}`, so it is `read_write` and {obstacle}"
                );
                faults.push(module.fault(name, message));
            }
            ReadWrite
        } else {
            // A query shares a hidden parameter that is needed anyway.
            demand
                .access
                .or_else(|| any_access(&with_callees[caller], slot))
                .or_else(|| any_access(&of_calling_kernels[caller], slot))
                .unwrap_or(ReadOnly)
        };
        let writes = matches!(demand.access, Some(WriteOnly | ReadWrite));
        served.insert((name, slot), ImageUse { access, writes });
    }
    served
}

fn any_access(accesses: &Accesses, slot: usize) -> Option<ImageAccess> {
    [ReadOnly, WriteOnly]
        .into_iter()
        .find(|&access| accesses.contains(&(slot, access)))
}

/// Why no image can be `read_write` in this build, if none can.
fn read_write_obstacle(device: &Device, options: &Options) -> Option<&'static str> {
    if device.most_images[ReadWrite as usize] == 0 {
        Some("this device does not allow")
    } else if options.standard().is_some_and(|it| it < Version::V2_0) {
        Some("OpenCL C 1.x does not allow")
    } else {
        None
    }
}

fn mentions(
    module: &Module,
    uses: &[Use],
    environment: &Environment<'_>,
    faults: &mut Vec<Fault>,
) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for &Use { object, name, .. } in uses {
        let (Object::Slot(slot), Some(caller)) = (object, module.caller(name)) else {
            continue;
        };
        let image = &environment.catalog.slots[slot];
        let Storage::Image { suffix, .. } = image.storage else {
            continue;
        };
        let demand = demand(module, name, &image.name, suffix)
            .and_then(|demand| permitted(demand, image, environment.device));
        match demand {
            Ok(demand) => mentions.push(Mention {
                name,
                slot,
                caller,
                demand,
            }),
            Err(message) => {
                // The elements of an array all have the same mistake, so only the first reports it.
                if matches!(module[name].kind, ExprKind::Slot(first) if first == slot) {
                    faults.push(module.fault(name, message));
                }
            }
        }
    }
    mentions
}

/// What the call around `image` asks of it. `suffix` is that of the `read_image` function which suits its pixels.
fn demand(module: &Module, image: ExprId, name: &str, suffix: &str) -> Result<Demand, String> {
    let mut argument = image;
    while let Some(parent) = module[argument].parent
        && matches!(
            module[parent].kind,
            ExprKind::Paren(_) | ExprKind::Choice { .. }
        )
    {
        argument = parent;
    }
    let Some(ExprKind::Call {
        callee, arguments, ..
    }) = parent_kind(module, argument)
    else {
        let suffix = if suffix.is_empty() { "f" } else { suffix };
        return Err(format!(
            "the image `{name}` can only be passed to a function, such as `read_image{suffix}`"
        ));
    };
    let arguments = &module.lists[arguments];
    let family = module.family(callee);
    if module.selections.contains_key(&image) {
        let is_plain = argument == module.outer(image);
        let calls_kernel = family.is_some_and(|family| module.families[family].is_kernel);
        let selected = arguments
            .iter()
            .filter(|&&id| is_selected_image(module, id));
        if !is_plain || calls_kernel || selected.count() > 1 {
            let message = "an image with a run-time index must be a plain argument of a call that is not a kernel's, and the only one \
                           of that call; pass the index to a helper instead";
            return Err(message.to_owned());
        }
    }
    if let Some(family) = family {
        return Ok(demand_of_helper(module, family, arguments, argument));
    }
    let function = module
        .driver_name(callee)
        .map_or("", |callee| module.spelling(callee));
    if !suits_pixels(function, suffix) {
        return Err(format!(
            "`{function}` does not suit the pixels of `{name}`; use `read_image{suffix}` and `write_image{suffix}`"
        ));
    }
    Ok(demand_of_builtin(function, arguments.len()))
}

/// Whether an argument is an element of an array of images, with an index that is only known at run time.
fn is_selected_image(module: &Module, argument: ExprId) -> bool {
    module.selections.contains_key(&module.inner(argument))
        && matches!(module.types.kind(module[argument].ty), TypeKind::Image(..))
}

/// A helper asks for the access of its parameter, in the first overload that could take the image.
fn demand_of_helper(
    module: &Module,
    family: Id<Family>,
    arguments: &[ExprId],
    image: ExprId,
) -> Demand {
    let types = &module.types;
    let position = arguments.iter().position(|&other| other == image);
    let functions = module.families[family].functions.iter();
    let parameter = functions
        .filter_map(|&id| module.prototype(id))
        .filter(|prototype| prototype.parameters.len() == arguments.len())
        .filter_map(|prototype| Some(prototype.parameters[position?]))
        .find(|&ty| matches!(types.kind(ty), TypeKind::Image(..)));
    let access = parameter
        .and_then(|ty| types.qualifiers(ty).access)
        .unwrap_or(ReadOnly);
    Demand {
        access: Some(access),
        obstacle: (access != ReadWrite).then_some("cannot be passed to a parameter that is not"),
    }
}

fn suits_pixels(function: &str, suffix: &str) -> bool {
    let given = function
        .strip_prefix("read_image")
        .or(function.strip_prefix("write_image"));
    match given {
        _ if suffix == Storage::ANY_SUFFIX => true,
        Some("f" | "h") => suffix == "f",
        Some(given @ ("i" | "ui")) => suffix == given,
        _ => true,
    }
}

fn demand_of_builtin(function: &str, argument_count: usize) -> Demand {
    if function.starts_with("get_image_") {
        return Demand {
            access: None,
            obstacle: None,
        };
    }
    // For a vendor's function this is a proposal, which the driver checks against the function's parameter.
    let access = if function.contains("write") {
        WriteOnly
    } else {
        ReadOnly
    };
    let has_sampler = function.starts_with("read_image") && argument_count > 2;
    Demand {
        access: Some(access),
        obstacle: has_sampler.then_some("cannot be read with a sampler"),
    }
}

/// Refuses a write to an image that cannot be written to.
fn permitted(demand: Demand, image: &Slot, device: &Device) -> Result<Demand, String> {
    let name = &image.name;
    let is_3d = matches!(image.ty, Type::Image(Some(Dimensions::Three)));
    match demand.access {
        None | Some(ReadOnly) => Ok(demand),
        _ if image.is_constant => Err(format!(
            "cannot write to `{name}`: it is a `constant` device symbol, which only the host can set"
        )),
        _ if is_3d && !device.writes_3d_images => Err(format!(
            "cannot write to `{name}`: this device cannot write to 3D images"
        )),
        _ => Ok(demand),
    }
}

/// The accesses that the function has if it is a kernel, with `read_write` added where it needs that.
fn kernel_accesses(
    module: &Module,
    family: Id<Family>,
    needed: &Accesses,
    slots: &[Slot],
    obstacle: Option<&str>,
    faults: &mut Vec<Fault>,
) -> Accesses {
    if !module.families[family].is_kernel {
        return Accesses::new();
    }
    let mut both = Accesses::new();
    for &(slot, access) in needed {
        if access == ReadWrite || (access == ReadOnly && needed.contains(&(slot, WriteOnly))) {
            both.insert((slot, ReadWrite));
        }
    }
    if let Some(obstacle) = obstacle {
        let kernel = module.family_name(family);
        for &(slot, _) in &both {
            let image = &slots[slot].name;
            let message = format!(
                "the kernel `{kernel}` both reads and writes the image `{image}`, which {obstacle}; use two kernels or two images"
            );
            faults.push(module.text.fault(module.family_token(family), message));
        }
    }
    needed | &both
}
