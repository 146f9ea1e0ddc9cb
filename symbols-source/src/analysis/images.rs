//! Infers the access qualifier of each image symbol, for each kernel.
//!
//! The function that an image is passed to says whether it is read or written. A function has one hidden parameter
//! for each access that it needs, so a helper serves any kernel. Only a kernel that both reads and writes an image
//! needs `read_write`, and then so does every function under it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{CallGraph, Object, Use};
use crate::check::Environment;
use crate::interface::catalog::{Slot, Storage};
use crate::layout::ImageAccess::{self, ReadOnly, ReadWrite, WriteOnly};
use crate::layout::{Dimensions, Type};
use crate::settings::options::{Options, Version};
use crate::syntax::{ExprId, ExprKind, Family, Id, Module, TypeKind};
use crate::text::diagnostic::Fault;

/// How one use of an image is served.
#[derive(Clone, Copy)]
pub struct ImageUse {
    pub access: ImageAccess,
    pub writes: bool,
}

#[derive(Clone, Copy)]
struct Demand {
    /// `None` for a query such as `get_image_width`, which any access allows.
    access: Option<ImageAccess>,
    /// Why `read_write` would not do instead.
    obstacle: Option<&'static str>,
}

type Accesses = BTreeSet<(usize, ImageAccess)>;

/// By the expression that names the image, and its slot.
pub fn image_accesses(
    module: &Module,
    graph: &CallGraph,
    uses: &[Use],
    environment: &Environment<'_>,
    options: &Options,
    faults: &mut Vec<Fault>,
) -> FxHashMap<(ExprId, usize), ImageUse> {
    let (slots, mut own, mut demands) = (
        &environment.catalog.slots,
        module.families.blank::<Accesses>(),
        Vec::new(),
    );
    for used in uses {
        let (Object::Slot(slot), Some(family)) = (used.object, module.caller(used.name)) else {
            continue;
        };
        let Storage::Image { suffix, .. } = slots[slot].storage else {
            continue;
        };
        match demand(module, used.name, &slots[slot], suffix)
            .and_then(|it| permitted(it, &slots[slot], environment))
        {
            Ok(demand) => {
                own[family].extend(demand.access.map(|access| (slot, access)));
                demands.push((used.name, slot, family, demand));
            }
            // The elements of an array all have the same mistake.
            Err(_) if !matches!(module[used.name].kind, ExprKind::Slot(first) if first == slot) => {
            }
            Err(message) => faults.push(module.fault(used.name, message)),
        }
    }
    let obstacle = match options.standard() {
        _ if environment.device.most_images[ReadWrite as usize] == 0 => {
            Some("this device does not allow")
        }
        Some(version) if version < Version::V2_0 => Some("OpenCL C 1.x does not allow"),
        _ => None,
    };
    let below = graph.spread_up(own);
    let above = graph
        .spread_down(below.map(|family, needed| {
            kernel_accesses(module, family, needed, slots, obstacle, faults)
        }));
    let serve = |(name, slot, family, demand): (ExprId, usize, Id<Family>, Demand)| {
        let any = |set: &Accesses| {
            [ReadOnly, WriteOnly]
                .into_iter()
                .find(|&access| set.contains(&(slot, access)))
        };
        let mut access = demand
            .access
            .or(any(&below[family]))
            .or(any(&above[family]))
            .unwrap_or(ReadOnly);
        if above[family].contains(&(slot, ReadWrite)) {
            access = ReadWrite;
            faults.extend(demand.obstacle.map(|obstacle| {
                let image = &slots[slot].name;
                module.fault(
                    name,
                    format!(
                        "one kernel both reads and writes the image `{image}`, so it is `read_write` and {obstacle}"
                    ),
                )
            }));
        }
        (
            (name, slot),
            ImageUse {
                access,
                writes: matches!(demand.access, Some(WriteOnly | ReadWrite)),
            },
        )
    };
    demands.into_iter().map(serve).collect()
}

fn demand(
    module: &Module,
    image: ExprId,
    Slot { name, .. }: &Slot,
    suffix: &str,
) -> Result<Demand, String> {
    let mut argument = image;
    while let Some(parent) = module[argument].parent.filter(|&it| {
        matches!(
            module[it].kind,
            ExprKind::Paren(_) | ExprKind::Choice { .. }
        )
    }) {
        argument = parent;
    }
    let Some(ExprKind::Call {
        callee, arguments, ..
    }) = module[argument].parent.map(|parent| module[parent].kind)
    else {
        let suffix = if suffix.is_empty() { "f" } else { suffix };
        return Err(format!(
            "the image `{name}` can only be passed to a function, such as `read_image{suffix}`"
        ));
    };
    let is_selected = |&id: &ExprId| {
        module.selections.contains_key(&module.inner(id))
            && matches!(module.types.kind(module[id].ty), TypeKind::Image(..))
    };
    if module.selections.contains_key(&image)
        && (argument != module.outer(image)
            || module.lists[arguments]
                .iter()
                .filter(|id| is_selected(id))
                .count()
                > 1
            || module
                .family(callee)
                .is_some_and(|family| module.families[family].is_kernel))
    {
        return Err("an image with a run-time index must be a plain argument of a call that is not a kernel's, and the only one \
                    of that call; pass the index to a helper instead".to_owned());
    }
    let (arguments, types) = (&module.lists[arguments], &module.types);
    if let Some(family) = module.family(callee) {
        let position = arguments.iter().position(|&other| other == argument);
        let prototypes = module.families[family]
            .functions
            .iter()
            .filter_map(|&id| module.prototype(id));
        let mut parameters = prototypes
            .filter(|it| it.parameters.len() == arguments.len())
            .filter_map(|it| Some(it.parameters[position?]));
        let parameter = parameters.find(|&ty| matches!(types.kind(ty), TypeKind::Image(..)));
        let access = parameter
            .and_then(|ty| types.qualifiers(ty).access)
            .unwrap_or(ReadOnly);
        return Ok(Demand {
            access: Some(access),
            obstacle: (access != ReadWrite)
                .then_some("cannot be passed to a parameter that is not"),
        });
    }
    let callee = module
        .driver_name(callee)
        .map_or("", |callee| module.spelling(callee));
    if callee.starts_with("get_image_") {
        return Ok(Demand {
            access: None,
            obstacle: None,
        });
    }
    let given = callee
        .strip_prefix("read_image")
        .or(callee.strip_prefix("write_image"));
    if given.is_some_and(|given| {
        matches!(given, "f" | "h" | "i" | "ui")
            && suffix != Storage::ANY_SUFFIX
            && given.replace('h', "f") != suffix
    }) {
        return Err(format!(
            "`{callee}` does not suit the pixels of `{name}`; use `read_image{suffix}` and `write_image{suffix}`"
        ));
    }
    // For a vendor's function this is a proposal, which the driver checks against the function's parameter.
    let access = if callee.contains("write") {
        WriteOnly
    } else {
        ReadOnly
    };
    let has_sampler = callee.starts_with("read_image") && arguments.len() > 2;
    Ok(Demand {
        access: Some(access),
        obstacle: has_sampler.then_some("cannot be read with a sampler"),
    })
}

fn permitted(
    demand: Demand,
    Slot {
        name,
        is_constant,
        ty,
        ..
    }: &Slot,
    environment: &Environment<'_>,
) -> Result<Demand, String> {
    match demand.access {
        None | Some(ReadOnly) => Ok(demand),
        _ if *is_constant => Err(format!(
            "cannot write to `{name}`: it is a `constant` device symbol, which only the host can set"
        )),
        _ if matches!(ty, Type::Image(Some(Dimensions::Three)))
            && !environment.device.writes_3d_images =>
        {
            Err(format!(
                "cannot write to `{name}`: this device cannot write to 3D images"
            ))
        }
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
    let is_both = |&&(slot, access): &&(usize, ImageAccess)| {
        access == ReadWrite || (access == ReadOnly && needed.contains(&(slot, WriteOnly)))
    };
    let mut both = Accesses::new();
    both.extend(
        needed
            .iter()
            .filter(is_both)
            .map(|&(slot, _)| (slot, ReadWrite)),
    );
    for (&(slot, _), obstacle) in both.iter().filter_map(|both| Some((both, obstacle?))) {
        let (kernel, image) = (module.family_name(family), &slots[slot].name);
        let message = format!(
            "the kernel `{kernel}` both reads and writes the image `{image}`, which {obstacle}; use two kernels or two images"
        );
        faults.push(module.text.fault(module.family_token(family), message));
    }
    needed | &both
}
