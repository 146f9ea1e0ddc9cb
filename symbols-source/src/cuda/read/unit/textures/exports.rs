//! Tells the passes and the host what kind each texture has turned out to be.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Image, Reference, Texture, Usage, members};
use crate::cuda::failure::Result;
use crate::cuda::read::build::pixels;
use crate::cuda::read::unit::types::Number;
use crate::cuda::read::unit::{Unit, rust};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr};
use crate::interface::catalog;
use crate::interface::catalog::Slot;
use crate::interface::extras::SurfaceParameter;
use crate::layout;
use crate::layout::Dimensions;
use crate::syntax::Id;
use crate::text::names::as_written;

/// The values of `cudaTextureType1D` and its relatives, in the order of [`Dimensions::ALL`].
const SHAPES: [i128; 5] = [1, 2, 3, 0xf1, 0xf2];

/// What stands for each handle in OpenCL C, by the handle's name.
pub fn parts(unit: &Unit<'_>) -> FxHashMap<Rc<str>, Vec<Expr>> {
    let mut all = FxHashMap::default();
    for (id, texture) in unit.textures.list.iter() {
        let parts = match unit.textures.usage(id) {
            Usage::Buffer(element) => vec![
                texture.data(unit.lower(&element.with_const().pointer())),
                texture.length(),
            ],
            Usage::Image(image) => {
                let access = match (image.is_read, image.is_written) {
                    (true, true) => "read_write",
                    (false, true) => "write_only",
                    (_, false) => "read_only",
                };
                let data = texture.data(tree::Kind::Image(image.dimensions, access).into());
                if texture.is_surface {
                    vec![data]
                } else {
                    vec![data, texture.sampler()]
                }
            }
        };
        all.insert(texture.handle.name.clone(), parts);
    }
    all
}

/// The kernels' parameters that are surfaces.
pub fn surface_parameters(unit: &Unit<'_>) -> Vec<SurfaceParameter> {
    let mut all = Vec::new();
    for root in &unit.program.units[unit.index].roots {
        let kernel = &unit.functions[unit.functions.sources[root]];
        for &id in kernel.textures.iter().flatten() {
            if let Usage::Image(Image { format, .. }) = unit.textures.usage(id)
                && format != catalog::Storage::ANY_FORMAT
            {
                all.push(SurfaceParameter {
                    kernel: unit.program.functions[*root].name.clone(),
                    name: as_written(&unit.textures[id].handle.name),
                    format,
                });
            }
        }
    }
    all
}

/// The slots of the textures that are symbols, in the order of the source. An object that no kernel reads has none.
pub fn slots(unit: &mut Unit<'_>) -> Result<Vec<Slot>> {
    members::settle(unit)?;
    let all = unit.textures.list.iter();
    let mut symbols: Vec<_> = all
        .filter(|(_, it)| it.is_symbol())
        .map(|(id, it)| (it.handle.at, id))
        .collect();
    symbols.sort();
    let mut slots = Vec::new();
    for (at, id) in symbols {
        assume_declared_usage(unit, id, at)?;
        let textures = &unit.textures;
        let is_linked_to = textures
            .list
            .iter()
            .any(|(_, other)| other.link == Some(id));
        let is_passed = textures[id].link.is_some() || is_linked_to;
        if textures[id].usage.is_some() || is_passed {
            slots.extend(slots_of(unit, id, at)?);
        }
    }
    Ok(slots)
}

/// The slot of a texture's buffer or image, and that of its sampler if it has one.
fn slots_of(unit: &mut Unit<'_>, id: Id<Texture>, at: At) -> Result<Vec<Slot>> {
    let slot = |name, ty, storage| Slot {
        name,
        is_constant: true,
        is_scratch: false,
        is_frozen: false,
        ty,
        storage,
    };
    let texture = &unit.textures[id];
    let name = texture.handle.name.to_string();
    match unit.textures.usage(id) {
        Usage::Buffer(element) => {
            let ty = layout::Type::Array(rust::export(unit, &element, at)?.into(), None);
            let storage = catalog::Storage::Buffer { is_optional: false };
            Ok(vec![slot(name, ty, storage)])
        }
        Usage::Image(Image {
            dimensions,
            suffix,
            format,
            ..
        }) => {
            let storage = catalog::Storage::Image { suffix, format };
            let mut image = slot(name, layout::Type::Image(Some(dimensions)), storage);
            if texture.is_surface {
                image.is_constant = false;
                return Ok(vec![image]);
            }
            let name = texture.companion.to_string();
            let sampler = slot(name, layout::Type::Sampler, catalog::Storage::Sampler);
            Ok(vec![image, sampler])
        }
    }
}

/// A `texture<...>` that nothing reads gets the kind that it is declared with, since a kernel template may yet read it.
fn assume_declared_usage(unit: &mut Unit<'_>, id: Id<Texture>, at: At) -> Result<()> {
    let textures = &unit.textures;
    if textures[textures.root(id)].usage.is_some() {
        return Ok(());
    }
    let Some(Reference {
        element,
        shape,
        is_normalized,
    }) = textures[id].declared.clone()
    else {
        return Ok(());
    };
    let dimensions = SHAPES
        .iter()
        .position(|&it| it == shape)
        .map(|position| Dimensions::ALL[position]);
    let lane = pixels::lanes(unit, &element, at)
        .ok()
        .map(|(lane, _)| if is_normalized { Number::Float } else { lane });
    let usage = match dimensions.zip(lane) {
        Some((dimensions, lane)) if shape != 1 || is_normalized => {
            Usage::read_image(dimensions, pixels::suffix(lane))
        }
        _ if rust::export(unit, &element, at).is_ok() => Usage::Buffer(element),
        _ => return Ok(()),
    };
    unit.textures.note_usage(id, usage, at)
}
