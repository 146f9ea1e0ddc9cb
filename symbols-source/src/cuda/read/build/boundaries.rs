//! What an access outside a surface does. OpenCL leaves that undefined, so the access is tested or moved inside first.

use super::operand::Operand;
use super::{Builder, conversions};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::types::Number;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Kind};
use crate::layout::{Dimensions, Scalar};
use crate::text::names::n;

/// The values of `cudaSurfaceBoundaryMode` that a test needs. The third moves an access to the nearest pixel.
const ZERO_MODE: usize = 0;
const TRAP_MODE: i128 = 2;

/// Whether a mode is the default, under which no access may be outside.
pub fn is_trap(mode: &Operand) -> bool {
    mode.integer() == Some(TRAP_MODE)
}

/// Moves the coordinates inside the image. Returns a condition that evaluates them, and holds if the access takes place.
pub fn keep_inside(
    builder: &mut Builder<'_, '_>,
    image: &Expr,
    dimensions: Dimensions,
    coordinates: &mut [Expr],
    mode: Operand,
    at: At,
) -> Result<Expr> {
    let mode = conversions::to_number(builder.unit, mode, &Number::Int.into()).value();
    let mut happens = mode.compare(n::NE, Expr::int(ZERO_MODE));
    let mut inside = Vec::new();
    for (axis, coordinate) in coordinates.iter_mut().enumerate() {
        let is_layer = dimensions.is_layered() && axis + 1 == dimensions.axes();
        let query = if is_layer {
            "array_size"
        } else {
            ["width", "height", "depth"][axis]
        };
        let function = format!("get_image_{query}");
        let size = Expr::native(&function, vec![image.clone()], Scalar::Int).cast(Scalar::Int);
        let last = size.binary(n::MINUS, Expr::int(1), Scalar::Int);
        let given = builder.temporary(&Number::Int.into(), at)?;
        let value_and_bounds = vec![given.clone(), Expr::int(0), last];
        let nearest = Expr::native("clamp", value_and_bounds, Scalar::Int);
        let written = std::mem::replace(coordinate, nearest.clone());
        let evaluated = given.clone().assign(written);
        let is_inside = given.compare(n::EQ, nearest);
        inside.push(evaluated.then(is_inside).cast(Scalar::Int));
    }
    // Unlike `&&` and `||`, these operators evaluate all their operands.
    if let Some(all) = inside
        .into_iter()
        .reduce(|a, b| a.binary(n::AMP, b, Scalar::Int))
    {
        happens = all.binary(n::PIPE, happens.cast(Scalar::Int), Scalar::Int);
    }
    Ok(happens.cast(Kind::Bool))
}
