//! The functions that read and write textures and surfaces, such as `tex2D` and `surf2Dwrite`.

use std::collections::VecDeque;

use super::initializers::Initializer;
use super::operand::{Form, Operand};
use super::{Builder, assignments, boundaries, casts, construction, conversions, operators};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::textures::{Image, Member, Mention, Reference, Texture, Usage};
use crate::cuda::read::unit::types::{Argument, Kind, Number, Type};
use crate::cuda::read::unit::{Unit, layouts, lookup};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind};
use crate::interface::catalog::Storage;
use crate::interface::surface::surface_format;
use crate::layout::{Dimensions, Scalar};
use crate::syntax::Id;
use crate::text::names::n;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Sample,
    Read,
    Write,
}

/// What a function does to an image.
#[derive(Clone, Copy)]
struct Access {
    dimensions: Dimensions,
    action: Action,
    /// How many operands choose a level of detail. An image has only one, so they are evaluated and dropped.
    level_operands: usize,
}

impl Access {
    /// What this access needs of an image whose pixels have `count` lanes of this type.
    fn usage(self, lane: Number, count: usize) -> Image {
        let format = match self.action {
            Action::Sample => None,
            Action::Read | Action::Write => surface_format(lane.scalar(), count),
        };
        let is_written = self.action == Action::Write;
        Image {
            dimensions: self.dimensions,
            suffix: suffix(lane),
            format: format.unwrap_or(Storage::ANY_FORMAT),
            is_read: !is_written,
            is_written,
        }
    }

    fn coordinate(self) -> Number {
        match self.action {
            Action::Sample => Number::Float,
            Action::Read | Action::Write => Number::Int,
        }
    }
}

fn image_access(name: &str) -> Option<Access> {
    let (name, level_operands) = match (name.strip_suffix("Lod"), name.strip_suffix("Grad")) {
        (Some(rest), _) if name.starts_with("tex") => (rest, 1),
        (_, Some(rest)) if name.starts_with("tex") => (rest, 2),
        _ => (name, 0),
    };
    let (shape, action) = match name.strip_prefix("surf") {
        Some(rest) if rest.ends_with("read") => (rest.strip_suffix("read")?, Action::Read),
        Some(rest) => (rest.strip_suffix("write")?, Action::Write),
        None => (name.strip_prefix("tex")?, Action::Sample),
    };
    let position = ["1D", "2D", "3D", "1DLayered", "2DLayered"]
        .iter()
        .position(|&it| it == shape)?;
    Some(Access {
        dimensions: Dimensions::ALL[position],
        action,
        level_operands,
    })
}

pub fn is_texture_access(name: &str) -> bool {
    name == "tex1Dfetch" || image_access(name).is_some()
}

/// The suffix of the `read_image` and `write_image` functions for an image of such numbers.
pub fn suffix(number: Number) -> &'static str {
    match widened(number) {
        Scalar::Float => "f",
        Scalar::UInt => "ui",
        _ => "i",
    }
}

/// The type of the lanes that those functions give and take.
fn widened(number: Number) -> Scalar {
    match number.scalar() {
        scalar if !scalar.is_integer() => Scalar::Float,
        scalar if scalar.is_unsigned() => Scalar::UInt,
        _ => Scalar::Int,
    }
}

/// The number that a pixel of this type is made of, and how many of it.
pub fn lanes(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<(Number, usize)> {
    let (lane, count) = match ty.class() {
        Some(class) if unit.is_vector(ty) => {
            let body = layouts::body(unit, class, at)?;
            (body.fields[0].ty.number(), body.fields.len())
        }
        _ => (ty.number(), 1),
    };
    match lane {
        Some(lane) if lane.scalar().size_bytes() <= 4 => Ok((lane, count)),
        _ => Err(Failure::refused(
            at,
            &format!("`{}` as a pixel", describe(unit, ty)),
        )),
    }
}

/// The name of a vector type, such as `float4`, or `float` for one lane.
fn vector_name(lane: Scalar, count: usize) -> String {
    if count == 1 {
        lane.name().to_owned()
    } else {
        format!("{}{count}", lane.name())
    }
}

fn vector(lane: Scalar, count: usize, parts: Vec<Expr>) -> Expr {
    Expr::new(
        ExprKind::Vector,
        parts,
        tree::Type::named(&vector_name(lane, count)),
    )
}

fn converted(value: Expr, lane: Scalar, count: usize) -> Expr {
    let name = vector_name(lane, count);
    let ty = if count == 1 {
        lane.into()
    } else {
        tree::Type::named(&name)
    };
    Expr::native(&format!("convert_{name}"), vec![value], ty)
}

pub fn texture_of(operand: &Operand, at: At) -> Result<Mention> {
    if let Form::Texture(texture) = operand.form {
        return Ok(Mention::Known(texture));
    }
    let what = "a texture or a surface that is not a parameter, a symbol or a named member of a symbol, but lies in a struct or an array,";
    let member = Member::of(operand, at).ok_or_else(|| Failure::refused(at, what))?;
    Ok(Mention::Member(member))
}

pub fn texture_access(
    builder: &mut Builder<'_, '_>,
    named: &Named<'_>,
    mut operands: VecDeque<Operand>,
) -> Result<Operand> {
    let Named { at, name, .. } = *named;
    let access = image_access(name);
    let writes = access.is_some_and(|access| access.action == Action::Write);
    let written = if writes { operands.pop_front() } else { None };
    // One form of a read takes a pointer to its result.
    let has_result = operands.len() > 1 && operands[0].ty.target().is_some();
    let result = if has_result {
        operands.pop_front()
    } else {
        None
    };
    let handle = operands
        .pop_front()
        .ok_or_else(|| Failure::invalid(at, format!("`{name}` needs a surface")))?;
    let texture = builder.unit.textures.resolve(texture_of(&handle, at)?);
    // The type of an element comes from the first of these that shows it.
    let mut arguments = named.arguments.iter().flatten();
    let given = arguments.find_map(Argument::as_type).cloned();
    let declared = declared_element(builder.unit, texture, access.is_some(), at)?;
    let of_written = written.as_ref().map(|value| value.ty.unqualified());
    let of_result = result.as_ref().and_then(|it| it.ty.target().cloned());
    let Some(element) = given.or(declared).or(of_written).or(of_result) else {
        let message = format!("say what `{name}` gives, as in `{name}<float>`");
        return Err(Failure::invalid(at, message));
    };
    let operands = Vec::from(operands);
    let value = match access {
        Some(access) => image(builder, texture, access, &element, written, operands, at)?,
        None => fetch(builder, texture, element, operands, at)?,
    };
    let Some(pointer) = result else {
        return Ok(value);
    };
    let place = operators::dereference(builder, pointer, at)?;
    let assigned = assignments::assign(builder, "=", [place, value], at)?;
    Ok(Operand::rvalue(
        Kind::Void,
        assigned.expr.cast(tree::Kind::Void),
    ))
}

/// What a `texture<...>` gives when it is read.
fn declared_element(
    unit: &mut Unit<'_>,
    texture: Id<Texture>,
    is_image: bool,
    at: At,
) -> Result<Option<Type>> {
    let Some(Reference {
        element,
        is_normalized,
        ..
    }) = unit.textures[texture].declared.clone()
    else {
        return Ok(None);
    };
    if !is_normalized {
        return Ok(Some(element));
    }
    if !is_image {
        return Err(Failure::refused(
            at,
            "`tex1Dfetch` with `cudaReadModeNormalizedFloat`",
        ));
    }
    Ok(match lanes(unit, &element, at)? {
        (_, 1) => Some(Number::Float.into()),
        (_, count) => lookup::built_in_type(unit, &vector_name(Scalar::Float, count)),
    })
}

fn coordinates(
    builder: &mut Builder<'_, '_>,
    operands: Vec<Operand>,
    types: &[Number],
    at: At,
) -> Result<Vec<Expr>> {
    if operands.len() != types.len() {
        return Err(Failure::refused(
            at,
            &format!("giving this anything but its {} coordinates", types.len()),
        ));
    }
    operands
        .into_iter()
        .zip(types)
        .map(|(operand, &ty)| conversions::initial_value(builder, operand, &ty.into(), at))
        .collect()
}

/// `tex1Dfetch`, which gives zeros outside its buffer.
fn fetch(
    builder: &mut Builder<'_, '_>,
    texture: Id<Texture>,
    element: Type,
    operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    let given = coordinates(builder, operands, &[Number::Int], at)?.remove(0);
    builder
        .unit
        .textures
        .note_usage(texture, Usage::Buffer(element.clone()), at)?;
    let index = builder.temporary(&Number::UInt.into(), at)?;
    let zero =
        construction::temporary(builder, &element, Initializer::Direct(Vec::new()), at)?.value();
    let pointer = builder.unit.lower(&element.with_const().pointer());
    let texture = &builder.unit.textures[texture];
    // The buffer's struct may not be this very one to the driver.
    let start = texture.data(pointer.clone()).cast(pointer);
    let is_inside = index.clone().assign(given).compare(n::LT, texture.length());
    let expr = is_inside.select(
        start.index(index),
        zero,
        builder.unit.lower(&element.unqualified()),
    );
    Ok(Operand::rvalue(element, expr.located(at)))
}

fn image(
    builder: &mut Builder<'_, '_>,
    texture: Id<Texture>,
    access: Access,
    element: &Type,
    written: Option<Operand>,
    mut operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    let (lane, count) = lanes(builder.unit, element, at)?;
    let usage = Usage::Image(access.usage(lane, count));
    builder.unit.textures.note_usage(texture, usage, at)?;
    let texture = &builder.unit.textures[texture];
    let mut arguments = vec![texture.data(tree::Kind::Image(access.dimensions, "").into())];
    if access.action == Action::Sample {
        arguments.push(texture.sampler());
    }
    let axes = access.dimensions.axes();
    let has_mode = access.action != Action::Sample && operands.len() == axes + 1;
    let mode = if has_mode { operands.pop() } else { None };
    let levels = level_operands(access, &mut operands, at)?;
    let pixel_bytes = count * lane.scalar().size_bytes();
    let mut parts = position(builder, access, pixel_bytes, operands, at)?;
    let mut happens = None;
    if let Some(mode) = mode
        && !boundaries::is_trap(&mode)
    {
        let image = &arguments[0];
        let test =
            boundaries::keep_inside(builder, image, access.dimensions, &mut parts, mode, at)?;
        happens = Some(test);
    }
    arguments.push(position_vector(access, parts));
    if let Some(value) = written {
        let value = conversions::initial_value(builder, value, element, at)?;
        let write = write(builder, arguments, element, value, happens, at)?;
        return Ok(Operand::rvalue(Kind::Void, write.located(at)));
    }
    let mut value = read(arguments, lane, count, happens).located(at);
    for level in levels.iter().rev() {
        value = casts::discarded(level).cast(tree::Kind::Void).then(value);
    }
    Ok(Operand::rvalue(element.unqualified(), value))
}

/// Reads the first `count` lanes of a pixel. They are zero if the condition `happens` does not hold.
fn read(arguments: Vec<Expr>, lane: Number, count: usize, happens: Option<Expr>) -> Expr {
    let suffix = suffix(lane);
    let wide = widened(lane);
    let pixel_type = tree::Type::named(&vector_name(wide, 4));
    let function = format!("read_image{suffix}");
    let mut pixel = Expr::native(&function, arguments, pixel_type.clone());
    if let Some(happens) = happens {
        pixel = happens.select(pixel, vector(wide, 4, vec![Expr::int(0); 4]), pixel_type);
    }
    let wanted_type = tree::Type::named(&vector_name(wide, count));
    let wanted = pixel.member(&"xyzw"[..count], wanted_type);
    converted(wanted, lane.scalar(), count)
}

/// Writes a pixel. `arguments` are the image and the position. The value is evaluated even if the write does not
/// happen.
fn write(
    builder: &mut Builder<'_, '_>,
    mut arguments: Vec<Expr>,
    element: &Type,
    value: Expr,
    happens: Option<Expr>,
    at: At,
) -> Result<Expr> {
    let (lane, count) = lanes(builder.unit, element, at)?;
    let suffix = suffix(lane);
    let wide = widened(lane);
    let call = |value| {
        let mut parts = vec![converted(value, wide, count)];
        parts.resize(1 + 4 - count, Expr::int(0));
        arguments.push(vector(wide, 4, parts));
        Expr::native(&format!("write_image{suffix}"), arguments, tree::Kind::Void)
    };
    let Some(happens) = happens else {
        return Ok(call(value));
    };
    let held = builder.temporary(element, at)?;
    let nothing = Expr::int(0).cast(tree::Kind::Void);
    let write = happens.select(call(held.clone()), nothing, tree::Kind::Void.into());
    Ok(held.assign(value).then(write))
}

/// Takes the level of detail or the gradients from the end of `operands`.
fn level_operands(access: Access, operands: &mut Vec<Operand>, at: At) -> Result<Vec<Operand>> {
    let axes = access.dimensions.axes();
    if access.level_operands > 0 && operands.len() != axes + access.level_operands {
        let what =
            format!("giving this anything but its {axes} coordinates and its level or gradients");
        return Err(Failure::refused(at, &what));
    }
    Ok(operands.split_off(operands.len() - access.level_operands))
}

/// The coordinates, in pixels.
fn position(
    builder: &mut Builder<'_, '_>,
    access: Access,
    pixel_bytes: usize,
    operands: Vec<Operand>,
    at: At,
) -> Result<Vec<Expr>> {
    let axes = access.dimensions.axes();
    let mut types = vec![access.coordinate(); axes];
    if access.dimensions.is_layered() {
        types[axes - 1] = Number::Int;
    }
    let mut parts = coordinates(builder, operands, &types, at)?;
    // A surface's first coordinate counts bytes.
    if access.action != Action::Sample {
        parts[0] = parts[0]
            .clone()
            .binary(n::SLASH, Expr::int(pixel_bytes), Scalar::Int);
    }
    Ok(parts)
}

/// The coordinates as the one vector that OpenCL takes.
fn position_vector(access: Access, mut parts: Vec<Expr>) -> Expr {
    if parts.len() == 3 {
        parts.push(Expr::int(0));
    }
    vector(access.coordinate().scalar(), parts.len(), parts)
}
