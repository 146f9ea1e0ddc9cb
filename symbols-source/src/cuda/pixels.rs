//! The functions that read and write textures and surfaces, such as `tex2D` and `surf2Dwrite`.

use super::code::{Expr, Mark, grouped};
use super::conversions::Custom;
use super::failure::Result;
use super::initializers::Initializer;
use super::lookup::Named;
use super::textures::{Image, Reference, Texture, Usage};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Number, Type};
use crate::layout::Dimensions;
use crate::syntax::Id;

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Sample,
    Read,
    Write,
}

fn image_access(name: &str) -> Option<(Dimensions, Access)> {
    let (shape, access) = match name.strip_prefix("surf") {
        Some(rest) => rest
            .strip_suffix("read")
            .map(|it| (it, Access::Read))
            .or(rest.strip_suffix("write").map(|it| (it, Access::Write)))?,
        None => (name.strip_prefix("tex")?, Access::Sample),
    };
    let position = ["1D", "2D", "3D", "1DLayered", "2DLayered"]
        .iter()
        .position(|&it| it == shape)?;
    Some((Dimensions::ALL[position], access))
}

/// That of the functions for an image of such numbers, and the type of the lanes that they give.
pub fn suffix(number: Number) -> (&'static str, &'static str) {
    match number.scalar() {
        scalar if !scalar.is_integer() => ("f", "float"),
        scalar if scalar.is_unsigned() => ("ui", "uint"),
        _ => ("i", "int"),
    }
}

pub fn is_texture_access(name: &str) -> bool {
    name == "tex1Dfetch" || image_access(name).is_some()
}

impl<'a> Translator<'a> {
    /// There is at least one operand.
    pub fn texture_access(&mut self, named: &Named<'a>, mut operands: Vec<Expr>) -> Result<Expr> {
        let (at, name) = (named.at, named.name);
        let access = image_access(name);
        let written = access
            .filter(|&(_, access)| access == Access::Write)
            .map(|_| operands.remove(0));
        // The form of a read that takes a pointer to its result.
        let result =
            (operands.len() > 1 && operands[0].ty.target().is_some()).then(|| operands.remove(0));
        let texture = self.texture_of(
            operands
                .first()
                .ok_or_else(|| self.invalid(at, format!("`{name}` needs a surface")))?,
            at,
        )?;
        let given = named.arguments.iter().flatten().find_map(|it| {
            if let Argument::Type(ty) = it {
                Some(ty.clone())
            } else {
                None
            }
        });
        let declared = match self.textures[texture].declared.clone() {
            Some(Reference {
                is_normalized: true,
                ..
            }) if access.is_none() => {
                return Err(self.refuse(at, "`tex1Dfetch` with `cudaReadModeNormalizedFloat`"));
            }
            Some(Reference {
                element,
                is_normalized: true,
                ..
            }) => self
                .lanes(&element, at)
                .map(|(_, lanes)| self.vector_of(Number::Float, lanes))?,
            other => other.map(|it| it.element),
        };
        let element = given
            .or(declared)
            .or(written.as_ref().map(|it| it.ty.bare()))
            .or(result.as_ref().and_then(|it| it.ty.target().cloned()));
        let element = element.ok_or_else(|| {
            self.invalid(
                at,
                format!("say what `{name}` gives, as in `{name}<float>`"),
            )
        })?;
        operands.remove(0);
        let value = match access {
            Some(access) => self.image_text(texture, access, &element, written, operands, at)?,
            None => {
                let [index] = self
                    .coordinates(operands, &[Number::Int], at)?
                    .try_into()
                    .unwrap_or_default();
                self.use_texture(texture, Usage::Buffer(element.clone()), at)?;
                let (place, buffer) = (
                    self.temporary(&Number::UInt.into(), at)?,
                    self.textures[texture].names[0].clone(),
                );
                let zero = self
                    .object_from(&element, Initializer::Direct(Vec::new()), at)?
                    .into_value();
                // The buffer's struct may not be this very one to the driver.
                let (length, start) = (
                    self.texture_length(texture),
                    self.cast(&element.and(true, false).pointer(), buffer),
                );
                Expr::rvalue(
                    element,
                    format!("(({place} = {index}) < {length} ? {start}[{place}] : {zero})"),
                )
            }
        };
        match result {
            Some(pointer) => self
                .dereference(pointer, at)
                .and_then(|place| self.assign("=", place, value, at))
                .map(|it| Expr::rvalue(Kind::Void, grouped(it.text))),
            None => Ok(Expr {
                text: Mark::Source.of(at) + &value.text,
                ..value
            }),
        }
    }

    /// The number that a pixel of this type is made of, and how many of it.
    pub fn lanes(&mut self, ty: &Type, at: At) -> Result<(Number, usize)> {
        let lanes = match ty.class().filter(|&class| self.classes[class].is_vector) {
            Some(class) => self
                .body(class, at)
                .map(|body| body.fields[0].ty.number().map(|it| (it, body.fields.len())))?,
            None => ty.number().map(|number| (number, 1)),
        };
        lanes
            .filter(|(number, _)| number.scalar().size_bytes() <= 4)
            .ok_or_else(|| self.refuse(at, &format!("`{}` as a pixel", self.describe(ty))))
    }

    fn vector_of(&mut self, number: Number, lanes: usize) -> Option<Type> {
        if lanes == 1 {
            Some(number.into())
        } else {
            self.built_in_type(&format!("{}{lanes}", number.scalar().name()))
        }
    }

    fn coordinates(
        &mut self,
        operands: Vec<Expr>,
        types: &[Number],
        at: At,
    ) -> Result<Vec<String>> {
        if operands.len() != types.len() {
            return Err(self.refuse(
                at,
                &format!("giving this anything but its {} coordinates", types.len()),
            ));
        }
        operands
            .into_iter()
            .zip(types)
            .map(|(value, &ty)| {
                self.argument(value, &ty.into(), Custom::Implicit, at)
                    .map(grouped)
            })
            .collect()
    }

    fn image_text(
        &mut self,
        texture: Id<Texture>,
        (dimensions, access): (Dimensions, Access),
        element: &Type,
        written: Option<Expr>,
        mut operands: Vec<Expr>,
        at: At,
    ) -> Result<Expr> {
        let ((number, lanes), axes) = (self.lanes(element, at)?, dimensions.axes());
        let (suffix, wide) = suffix(number);
        let is_written = access == Access::Write;
        self.use_texture(
            texture,
            Usage::Image(Image {
                dimensions,
                suffix,
                is_read: !is_written,
                is_written,
            }),
            at,
        )?;
        // `cudaBoundaryModeTrap` is the default, under which no access is outside.
        operands.pop_if(|mode| {
            matches!(mode.ty.kind, Kind::Enum(_))
                && mode.integer() == Some(2)
                && access != Access::Sample
        });
        let mut types = vec![
            if access == Access::Sample {
                Number::Float
            } else {
                Number::Int
            };
            axes
        ];
        types[axes - 1] = if dimensions.is_layered() {
            Number::Int
        } else {
            types[0]
        };
        let mut place = self.coordinates(operands, &types, at)?;
        if access != Access::Sample {
            place[0] += &format!(" / {}", lanes * number.scalar().size_bytes());
        }
        place.extend((axes == 3).then(|| "0".to_owned()));
        let lanes_of = |name: &str, count: usize| {
            if count == 1 {
                name.to_owned()
            } else {
                format!("{name}{count}")
            }
        };
        let place = format!(
            "({})({})",
            lanes_of(types[0].scalar().name(), place.len()),
            place.join(", ")
        );
        let [image, sampler] = self.textures[texture].names.clone();
        if let Some(value) = written {
            let value = self.argument(value, element, Custom::Implicit, at)?;
            let pixel = format!(
                "convert_{}({value}){}",
                lanes_of(wide, lanes),
                ", 0".repeat(4 - lanes)
            );
            return Ok(Expr::rvalue(
                Kind::Void,
                format!("write_image{suffix}({image}, {place}, ({wide}4)({pixel}))"),
            ));
        }
        let sampler = if access == Access::Sample {
            format!("{sampler}, ")
        } else {
            String::new()
        };
        let own = lanes_of(number.scalar().name(), lanes);
        Ok(Expr::rvalue(
            element.bare(),
            format!(
                "convert_{own}(read_image{suffix}({image}, {sampler}{place}).{})",
                &"xyzw"[..lanes]
            ),
        ))
    }
}
