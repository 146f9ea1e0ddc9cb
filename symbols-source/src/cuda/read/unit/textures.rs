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

pub mod exports;
mod members;

use std::rc::Rc;

pub use self::members::Member;
use super::Unit;
use super::signatures::Parameter;
use super::types::{Argument, Kind, Type};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, Storage, Variable};
use crate::interface::catalog;
use crate::layout::{Dimensions, Scalar};
use crate::syntax::{Arena, Id};

#[derive(Default)]
pub struct Textures {
    list: Arena<Texture>,
    /// The textures that are members of struct symbols.
    members: Vec<(Member, Id<Texture>)>,
}

/// What an argument that is a texture names.
pub enum Mention {
    Known(Id<Texture>),
    Member(Member),
}

pub struct Texture {
    /// A texture that must be of the same kind. The links form a union-find forest, whose roots have the usage.
    link: Option<Id<Texture>>,
    usage: Option<Usage>,
    is_surface: bool,
    /// The variable that stands for the texture in the tree. The image or the buffer gets its name.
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
    /// The suffix of the `read_image` and `write_image` functions that suit its pixels.
    pub suffix: &'static str,
    /// The image format that a surface needs. A texture has [`catalog::Storage::ANY_FORMAT`].
    pub format: [u32; 2],
    pub is_read: bool,
    pub is_written: bool,
}

impl Reference {
    fn of(arguments: &[Argument]) -> Option<Self> {
        let [
            Argument::Type(element),
            Argument::Value(shape),
            Argument::Value(mode),
        ] = arguments
        else {
            return None;
        };
        Some(Self {
            element: element.clone(),
            shape: *shape,
            is_normalized: *mode != 0,
        })
    }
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
        let data = Variable {
            ty,
            ..Variable::clone(&self.handle)
        };
        Expr::variable(&data.into())
    }

    pub fn sampler(&self) -> Expr {
        let ty = tree::Kind::Sampler.into();
        let sampler = Variable::new(self.companion.clone(), ty, self.handle.storage);
        Expr::variable(&sampler.into())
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
        Operand::lvalue(ty, Expr::variable(&self[texture].handle)).with_form(Form::Texture(texture))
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

    /// How a texture is used. One that nothing reads could be of any kind, and is taken for a 2D image.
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
    let mut declared = None;
    let is_surface = match &ty.referred().kind {
        Kind::Handle { is_surface } if !ty.is_reference() || ty.referred().is_const => *is_surface,
        Kind::Class(class) => {
            let (template, arguments) = unit.classes[*class].origin.as_ref()?;
            let item = unit.item(*template);
            if !unit.tokens.is_built_in(item.name_at) {
                return None;
            }
            match item.name {
                "texture" => declared = Some(Reference::of(arguments)?),
                "surface" => {}
                _ => return None,
            }
            item.name == "surface"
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
