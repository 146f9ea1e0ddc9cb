//! Textures and surfaces. CUDA's handles do not say what they lead to, so each gets the kind that its uses show.
//!
//! | Used with | Becomes |
//! |---|---|
//! | `tex1D`, `tex2D` and the like | An image and a sampler |
//! | `tex1Dfetch` | A buffer and its length |
//! | `surf2Dwrite` and the like | An image |

use super::code::{Expr, Form, Mark};
use super::failure::Result;
use super::naming::encoded;
use super::signatures::Parameter;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::catalog::{Slot, Storage};
use crate::layout::{self, Dimensions};
use crate::syntax::Id;

pub struct Texture {
    /// One that must be of the same kind. The last of such a chain has that.
    link: Option<Id<Texture>>,
    usage: Option<Usage>,
    is_surface: bool,
    /// Of its image or its buffer, and of its sampler or its length.
    pub names: [String; 2],
    /// Where it is declared, if it is a symbol.
    symbol: Option<At>,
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
    pub is_read: bool,
    pub is_written: bool,
}

impl Usage {
    fn read_image(dimensions: Dimensions, suffix: &'static str) -> Self {
        Self::Image(Image {
            dimensions,
            suffix,
            is_read: true,
            is_written: false,
        })
    }
}

impl<'a> Translator<'a> {
    /// What a handle of this type starts as. `None` for any other type.
    fn new_texture(
        &mut self,
        ty: &Type,
        names: [String; 2],
        symbol: Option<At>,
    ) -> Option<Id<Texture>> {
        let (is_surface, declared) = match &ty.referred().kind {
            Kind::Handle { is_surface } if !ty.is_reference() || ty.referred().is_const => {
                (*is_surface, None)
            }
            Kind::Class(class) => {
                let (template, arguments) = self.classes[*class].origin.as_ref()?;
                let item = self.scopes[*template].item;
                match (item.name, &arguments[..]) {
                    _ if !self.tokens.is_built_in(item.name_at) => return None,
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
        Some(self.textures.push(Texture {
            link: None,
            usage: None,
            is_surface,
            names,
            symbol,
            declared,
        }))
    }

    pub fn parameter_texture(&mut self, parameter: &Parameter) -> Option<Id<Texture>> {
        let (name, tag) = (
            parameter.name.map_or("texture", |at| self.tokens.text(at)),
            format!("t{}", self.textures.next_id().index()),
        );
        self.new_texture(
            &parameter.ty,
            [encoded(&tag, name), encoded(&tag, &format!("{name}_with"))],
            None,
        )
    }

    pub fn texture_symbol(
        &mut self,
        title: &str,
        ty: &Type,
        is_on_device: bool,
        at: At,
    ) -> Result<Option<Expr>> {
        if !is_on_device && ty.class().is_none() {
            return Ok(None);
        }
        let names = [
            encoded("t", title),
            encoded("t", &format!("{title}.sampler")),
        ];
        let texture = self.new_texture(ty, names, Some(at));
        Ok(texture.map(|texture| self.texture_value(texture, ty.clone())))
    }

    pub fn texture_value(&self, texture: Id<Texture>, ty: Type) -> Expr {
        Expr::lvalue(ty, "0".to_owned()).with(Form::Texture(texture))
    }

    pub fn texture_of(&self, value: &Expr, at: At) -> Result<Id<Texture>> {
        match value.form {
            Form::Texture(texture) => Ok(texture),
            _ => Err(self.refuse(at, "a texture or a surface that is not a parameter or a symbol of its own, but lies in a struct or an array,")),
        }
    }

    fn root(&self, texture: Id<Texture>) -> Id<Texture> {
        std::iter::successors(Some(texture), |&it| self.textures[it].link)
            .last()
            .unwrap_or(texture)
    }

    pub fn pass_texture(&mut self, value: &Expr, parameter: Id<Texture>, at: At) -> Result<String> {
        let given = self.texture_of(value, at)?;
        let (from, to) = (self.root(parameter), self.root(given));
        if from != to {
            self.textures[from].link = Some(to);
            self.textures[from]
                .usage
                .take()
                .into_iter()
                .try_for_each(|usage| self.use_texture(to, usage, at))?;
        }
        Ok(Mark::Texture.of(given.index()))
    }

    pub fn use_texture(&mut self, texture: Id<Texture>, usage: Usage, at: At) -> Result<()> {
        let root = self.root(texture);
        self.textures[root].usage = Some(match (self.textures[root].usage.clone(), usage) {
            (Some(Usage::Image(own)), Usage::Image(more))
                if (own.dimensions, own.suffix) == (more.dimensions, more.suffix) =>
            {
                Usage::Image(Image {
                    is_read: own.is_read || more.is_read,
                    is_written: own.is_written || more.is_written,
                    ..own
                })
            }
            (Some(known), usage) if known != usage => {
                return Err(self.refuse(at, "using one texture with two shapes or types"));
            }
            (_, usage) => usage,
        });
        Ok(())
    }

    /// One that nothing reads can be of any kind.
    fn usage(&self, texture: Id<Texture>) -> Usage {
        self.textures[self.root(texture)]
            .usage
            .clone()
            .unwrap_or(Usage::read_image(Dimensions::Two, "f"))
    }

    /// What gives the number of elements of one that is a buffer.
    pub fn texture_length(&self, texture: Id<Texture>) -> String {
        let Texture {
            names: [buffer, length],
            symbol,
            ..
        } = &self.textures[texture];
        if symbol.is_some() {
            format!("(uint)symbol_len({buffer})")
        } else {
            length.clone()
        }
    }

    pub fn texture_arguments(&self, texture: Id<Texture>) -> String {
        let Texture {
            names: [first, second],
            is_surface,
            ..
        } = &self.textures[texture];
        match self.usage(texture) {
            Usage::Buffer(_) => format!("{first}, {}", self.texture_length(texture)),
            _ if *is_surface => first.clone(),
            _ => format!("{first}, {second}"),
        }
    }

    pub fn texture_parameters(&mut self, texture: Id<Texture>) -> String {
        let ([first, second], is_surface) = (
            self.textures[texture].names.clone(),
            self.textures[texture].is_surface,
        );
        match self.usage(texture) {
            Usage::Buffer(element) => {
                format!(
                    "{}, uint {second}",
                    self.declare(&element.and(true, false).pointer(), &first)
                )
            }
            Usage::Image(Image {
                dimensions,
                is_read,
                is_written,
                ..
            }) => {
                let access = match [is_read, is_written] {
                    [true, true] => "read_write",
                    [_, true] => "write_only",
                    _ => "read_only",
                };
                format!(
                    "{access} {} {first}{}",
                    dimensions.name(),
                    if is_surface {
                        String::new()
                    } else {
                        format!(", sampler_t {second}")
                    }
                )
            }
        }
    }

    /// The slots of the textures that are symbols, in the order of the source. An object that no kernel reads has none.
    pub fn texture_slots(&mut self) -> Result<Vec<Slot>> {
        let mut symbols: Vec<_> = self
            .textures
            .iter()
            .filter_map(|(id, it)| Some((it.symbol?, id)))
            .collect();
        symbols.sort();
        let mut slots = Vec::new();
        for (at, id) in symbols {
            let ([first, second], is_surface) = (
                self.textures[id].names.clone(),
                self.textures[id].is_surface,
            );
            let slot = |name, is_constant, ty, storage| Slot {
                name,
                is_constant,
                is_scratch: false,
                is_frozen: false,
                ty,
                storage,
            };
            let is_passed = self
                .textures
                .iter()
                .any(|(_, other)| other.link == Some(id))
                || self.textures[id].link.is_some();
            // A kernel template may yet read a reference.
            if let Some(Reference {
                element,
                shape,
                is_normalized,
            }) = self.textures[id]
                .declared
                .clone()
                .filter(|_| self.textures[self.root(id)].usage.is_none())
            {
                let dimensions = [1, 2, 3, 0xf1, 0xf2]
                    .iter()
                    .position(|&it| it == shape)
                    .map(|position| Dimensions::ALL[position]);
                let lane = self.lanes(&element, at).ok().map(|(lane, _)| {
                    if is_normalized {
                        super::types::Number::Float
                    } else {
                        lane
                    }
                });
                match dimensions.zip(lane) {
                    Some((dimensions, lane)) if shape != 1 || is_normalized => self.use_texture(
                        id,
                        Usage::read_image(dimensions, super::pixels::suffix(lane).0),
                        at,
                    )?,
                    _ if self.export(&element, at).is_ok() => {
                        self.use_texture(id, Usage::Buffer(element), at)?
                    }
                    _ => {}
                }
            }
            match self.usage(id) {
                _ if self.textures[id].usage.is_none() && !is_passed => {}
                Usage::Buffer(element) => {
                    let ty = layout::Type::Array(self.export(&element, at)?.into(), None);
                    slots.push(slot(
                        first,
                        true,
                        ty,
                        Storage::Buffer { is_optional: false },
                    ));
                }
                Usage::Image(Image {
                    dimensions, suffix, ..
                }) => {
                    slots.push(slot(
                        first,
                        !is_surface,
                        layout::Type::Image(Some(dimensions)),
                        Storage::Image {
                            suffix,
                            format: Storage::ANY_FORMAT,
                        },
                    ));
                    slots.extend(
                        (!is_surface)
                            .then(|| slot(second, true, layout::Type::Sampler, Storage::Sampler)),
                    );
                }
            }
        }
        Ok(slots)
    }
}
