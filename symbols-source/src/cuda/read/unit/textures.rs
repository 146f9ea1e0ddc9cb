//! Textures and surfaces. CUDA's handles do not say what they lead to, so each gets the kind that its uses show.
//!
//! | Used with | Becomes |
//! |---|---|
//! | `tex1D`, `tex2D` and the like | An image and a sampler |
//! | `tex1Dfetch` | A buffer and its length |
//! | `surf2Dwrite` and the like | An image |
//!
//! That is only known once all functions have been read. Until then a handle is one parameter or argument in the tree,
//! which a pass replaces with its parts.

mod members;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::members::Member;
use super::signatures::Parameter;
use super::types::{Argument, Kind, Number, Type};
use super::{Unit, rust};
use crate::catalog::Slot;
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::pixels;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, Storage, Variable};
use crate::layout::{Dimensions, Scalar};
use crate::names::as_written;
use crate::syntax::{Arena, Id};
use crate::units::SurfaceParameter;
use crate::{catalog, layout};

/// The values of `cudaTextureType1D` and its relatives, in the order of [`Dimensions::ALL`].
const SHAPES: [i128; 5] = [1, 2, 3, 0xf1, 0xf2];

#[derive(Default)]
pub struct Textures {
    list: Arena<Texture>,
    /// Those that are members of struct symbols.
    members: Vec<(Member, Id<Texture>)>,
}

/// What an argument that is a texture names.
pub enum Mention {
    Known(Id<Texture>),
    Member(Member),
}

pub struct Texture {
    /// One that must be of the same kind. The last of such a chain has that kind.
    link: Option<Id<Texture>>,
    usage: Option<Usage>,
    is_surface: bool,
    /// Its name is also that of the image or the buffer.
    pub handle: Rc<Variable>,
    /// The name of its sampler or its length.
    companion: Rc<str>,
    pub declared: Option<Reference>,
}

/// The arguments of `texture<...>`.
#[derive(Clone)]
pub struct Reference {
    pub element: Type,
    shape: i128,
    /// Whether its elements are read as 0 to 1.
    pub is_normalized: bool,
}

#[derive(Clone, PartialEq)]
pub enum Usage {
    Buffer(Type),
    Image(Image),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Image {
    pub dimensions: Dimensions,
    /// That of the functions that suit its pixels.
    pub suffix: &'static str,
    /// The one that a surface needs. A texture has [`catalog::Storage::ANY_FORMAT`].
    pub format: [u32; 2],
    pub is_read: bool,
    pub is_written: bool,
}

impl Usage {
    fn read_image(dimensions: Dimensions, suffix: &'static str) -> Self {
        Self::Image(Image {
            dimensions,
            suffix,
            format: catalog::Storage::ANY_FORMAT,
            is_read: true,
            is_written: false,
        })
    }
}

impl Texture {
    fn is_symbol(&self) -> bool {
        self.handle.storage == Storage::Static
    }

    /// Its image or its buffer.
    pub fn data(&self, ty: tree::Type) -> Expr {
        Expr::variable(
            &Variable {
                ty,
                ..Variable::clone(&self.handle)
            }
            .into(),
        )
    }

    pub fn sampler(&self) -> Expr {
        Expr::variable(
            &Variable::new(
                self.companion.clone(),
                tree::Kind::Sampler.into(),
                self.handle.storage,
            )
            .into(),
        )
    }

    /// The number of elements of one that is a buffer.
    pub fn length(&self) -> Expr {
        if self.is_symbol() {
            let buffer = self.data(tree::Type::from(tree::Kind::Void).pointer());
            return Expr::native("symbol_len", vec![buffer], Scalar::ULong).cast(Scalar::UInt);
        }
        Expr::variable(&Variable::automatic(self.companion.clone(), Scalar::UInt.into()).into())
    }
}

impl std::ops::Index<Id<Texture>> for Textures {
    type Output = Texture;

    fn index(&self, id: Id<Texture>) -> &Texture {
        &self.list[id]
    }
}

impl Textures {
    pub fn operand(&self, texture: Id<Texture>, ty: Type) -> Operand {
        Operand::lvalue(ty, Expr::variable(&self[texture].handle)).with(Form::Texture(texture))
    }

    fn root(&self, mut texture: Id<Texture>) -> Id<Texture> {
        while let Some(next) = self[texture].link {
            texture = next;
        }
        texture
    }

    pub fn resolve(&mut self, mention: Mention) -> Id<Texture> {
        match mention {
            Mention::Known(texture) => texture,
            Mention::Member(member) => self.of_member(member),
        }
    }

    /// Notes that `given` is passed for `parameter`, so that they are of one kind.
    pub fn pass(&mut self, given: Mention, parameter: Id<Texture>, at: At) -> Result<()> {
        let given = self.resolve(given);
        let from = self.root(parameter);
        let to = self.root(given);
        if from == to {
            return Ok(());
        }
        self.list[from].link = Some(to);
        match self.list[from].usage.take() {
            Some(usage) => self.note_usage(to, usage, at),
            None => Ok(()),
        }
    }

    pub fn note_usage(&mut self, texture: Id<Texture>, usage: Usage, at: At) -> Result<()> {
        let root = self.root(texture);
        match (&mut self.list[root].usage, usage) {
            (Some(Usage::Image(own)), Usage::Image(more))
                if (own.dimensions, own.suffix, own.format)
                    == (more.dimensions, more.suffix, more.format) =>
            {
                own.is_read |= more.is_read;
                own.is_written |= more.is_written;
            }
            (Some(known), usage) if *known != usage => {
                return Err(Failure::refused(
                    at,
                    "using one texture or surface with two shapes or types",
                ));
            }
            (known, usage) => *known = Some(usage),
        }
        Ok(())
    }

    /// One that nothing reads can be of any kind.
    fn usage(&self, texture: Id<Texture>) -> Usage {
        self[self.root(texture)]
            .usage
            .clone()
            .unwrap_or(Usage::read_image(Dimensions::Two, "f"))
    }
}

/// Adds a texture if `ty` is a handle's type.
fn new_texture(
    unit: &mut Unit<'_>,
    ty: &Type,
    handle: Variable,
    companion: String,
) -> Option<Id<Texture>> {
    let (is_surface, declared) = match &ty.referred().kind {
        Kind::Handle { is_surface } if !ty.is_reference() || ty.referred().is_const => {
            (*is_surface, None)
        }
        Kind::Class(class) => {
            let (template, arguments) = unit.classes[*class].origin.as_ref()?;
            let item = unit.item(*template);
            match (item.name, &arguments[..]) {
                _ if !unit.tokens.is_built_in(item.name_at) => return None,
                (
                    "texture",
                    [
                        Argument::Type(element),
                        Argument::Value(shape),
                        Argument::Value(mode),
                    ],
                ) => (
                    false,
                    Some(Reference {
                        element: element.clone(),
                        shape: *shape,
                        is_normalized: *mode != 0,
                    }),
                ),
                ("surface", _) => (true, None),
                _ => return None,
            }
        }
        _ => return None,
    };
    let texture = Texture {
        link: None,
        usage: None,
        is_surface,
        handle: handle.into(),
        companion: companion.into(),
        declared,
    };
    Some(unit.textures.list.push(texture))
}

pub fn of_parameter(unit: &mut Unit<'_>, parameter: &Parameter) -> Option<Id<Texture>> {
    let name = parameter.name.map_or("texture", |at| unit.tokens.text(at));
    let tag = format!("t{}", unit.textures.list.next_id().index());
    let handle = Variable::automatic(naming::encoded(&tag, name), tree::Kind::Handle.into());
    let handle = Variable {
        at: parameter.name.unwrap_or(0),
        ..handle
    };
    new_texture(
        unit,
        &parameter.ty,
        handle,
        naming::encoded(&tag, &format!("{name}_with")),
    )
}

pub fn of_symbol(unit: &mut Unit<'_>, title: &str, ty: &Type, at: At) -> Option<Operand> {
    let handle = Variable {
        at,
        ..Variable::new(
            naming::encoded("t", title),
            tree::Kind::Handle.into(),
            Storage::Static,
        )
    };
    let texture = new_texture(
        unit,
        ty,
        handle,
        naming::encoded("t", &format!("{title}.sampler")),
    )?;
    Some(unit.textures.operand(texture, ty.clone()))
}

/// What stands for each handle in OpenCL C, by the handle's name.
pub fn parts(unit: &Unit<'_>) -> FxHashMap<Rc<str>, Vec<Expr>> {
    let mut all = FxHashMap::default();
    for (id, texture) in unit.textures.list.iter() {
        let parts = match unit.textures.usage(id) {
            Usage::Buffer(element) => vec![
                texture.data(unit.lower(&element.and(true, false).pointer())),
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
        for &id in unit.functions[unit.functions.sources[root]]
            .textures
            .iter()
            .flatten()
        {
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
        let Texture {
            ref handle,
            ref companion,
            is_surface,
            ..
        } = textures[id];
        let is_passed = textures[id].link.is_some()
            || textures
                .list
                .iter()
                .any(|(_, other)| other.link == Some(id));
        if textures[id].usage.is_none() && !is_passed {
            continue;
        }
        let name = handle.name.to_string();
        let slot = |name, is_constant, ty, storage| Slot {
            name,
            is_constant,
            is_scratch: false,
            is_frozen: false,
            ty,
            storage,
        };
        match textures.usage(id) {
            Usage::Buffer(element) => {
                let ty = layout::Type::Array(rust::export(unit, &element, at)?.into(), None);
                slots.push(slot(
                    name,
                    true,
                    ty,
                    catalog::Storage::Buffer { is_optional: false },
                ));
            }
            Usage::Image(Image {
                dimensions,
                suffix,
                format,
                ..
            }) => {
                let storage = catalog::Storage::Image { suffix, format };
                slots.push(slot(
                    name,
                    !is_surface,
                    layout::Type::Image(Some(dimensions)),
                    storage,
                ));
                if !is_surface {
                    slots.push(slot(
                        companion.to_string(),
                        true,
                        layout::Type::Sampler,
                        catalog::Storage::Sampler,
                    ));
                }
            }
        }
    }
    Ok(slots)
}

/// A `texture<...>` that nothing reads gets the kind that it is declared with, since a kernel template may yet read it.
fn assume_declared_usage(unit: &mut Unit<'_>, id: Id<Texture>, at: At) -> Result<()> {
    let textures = &unit.textures;
    let unread = textures[id]
        .declared
        .clone()
        .filter(|_| textures[textures.root(id)].usage.is_none());
    let Some(Reference {
        element,
        shape,
        is_normalized,
    }) = unread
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
            Usage::read_image(dimensions, pixels::suffix(lane).0)
        }
        _ if rust::export(unit, &element, at).is_ok() => Usage::Buffer(element),
        _ => return Ok(()),
    };
    unit.textures.note_usage(id, usage, at)
}
