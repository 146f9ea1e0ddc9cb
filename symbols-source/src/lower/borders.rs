//! Gives an image's border its alpha on PoCL, which makes that 0 for every image.
//!
//! Pixels that have no alpha channel read as opaque, inside the image and on its border. So each read with a sampler
//! goes through a macro that sets the alpha for those: `read_imagef(...)` becomes `__sym_read_imagef(...)`.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Lowering;
use super::changes::Changes;
use crate::syntax::{ExprId, ExprKind, TypeKind};

/// The name of the function, and where it stands, if this is a read that can reach the border.
fn sampled_read<'a>(lowering: &Lowering<'a>, id: ExprId) -> Option<(&'a str, ExprId)> {
    let module = lowering.input.module;
    let ExprKind::Call {
        callee, arguments, ..
    } = module[id].kind
    else {
        return None;
    };
    let name = module.spelling(module.driver_name(callee)?);
    let is_wanted = lowering.device().has_transparent_border
        && matches!(
            name,
            "read_imagef" | "read_imageh" | "read_imagei" | "read_imageui"
        )
        && arguments.ids().len() == 3
        && !module[id].context.is_unevaluated
        && matches!(module.types.kind(module[id].ty), TypeKind::Vector(..))
        && !is_depth_image(lowering, module.lists[arguments][0]);
    is_wanted.then_some((name, callee))
}

/// A read of a depth image gives a plain number, which has no alpha.
fn is_depth_image(lowering: &Lowering<'_>, image: ExprId) -> bool {
    let module = lowering.input.module;
    matches!(
        module.types.kind(module[image].ty),
        TypeKind::Image(None, ..)
    )
}

pub fn declare(lowering: &Lowering<'_>, out: &mut String) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let reads = module
        .expressions
        .iter()
        .filter_map(|(id, _)| sampled_read(lowering, id));
    let names = BTreeSet::from_iter(reads.map(|(name, _)| name));
    if !names.is_empty() {
        let _ = writeln!(
            out,
            "#define {prefix}opaque(function, image, ...) ({{ __auto_type {prefix}pixel = function(image, __VA_ARGS__); \
             switch (get_image_channel_order(image)) {{ \
             case CLK_R: case CLK_RG: case CLK_RGB: case CLK_LUMINANCE: {prefix}pixel.w = 1; }} {prefix}pixel; }})"
        );
    }
    // The further step lets the arguments come from a macro, as those of `selections.rs` do.
    for name in names {
        let _ = writeln!(
            out,
            "#define {prefix}{name}(...) {prefix}opaque({name}, __VA_ARGS__)"
        );
    }
}

pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    if let Some((name, callee)) = sampled_read(lowering, id) {
        let span = lowering.input.module[callee].span;
        changes.replace(callee, span, format!("{}{name}", lowering.spelling.prefix));
    }
}
