//! Kernel signatures, by which a kernel that is built for a device is compared with the one that `kernels!` saw.
//!
//! The macro spells each signature at compile time, and the runtime spells it again after the build. A struct is spelled by
//! its name alone, so the text does not depend on whether Rust's structs were known.

use super::mirror::Shape;
use crate::interface::launch::Parameter;
use crate::layout::{Space, Type};

/// A kernel as the host sees it.
pub struct Signature {
    /// The kernel's name.
    pub name: String,
    /// The parameters, as the user wrote them.
    pub parameters: Vec<Parameter>,
    /// Whether it is an instantiation of a template that only the source's host code names. It is built at its first launch.
    pub is_only_launched: bool,
    /// The Rust type of each parameter. The list is empty unless `kernels!` declares a mirror of the source's types.
    pub(super) shapes: Vec<Option<Shape>>,
}

impl Signature {
    /// The Rust type of a parameter's value, or of what it points to, if the mirror declares a type for that.
    pub fn mirrored(&self, position: usize) -> Option<&Shape> {
        self.shapes.get(position)?.as_ref()
    }
}

fn element(ty: &Type) -> &Type {
    if let Type::Pointer(target, _) = ty {
        target.ty.innermost()
    } else {
        ty
    }
}

/// Spells a signature such as `scale(global float *data, float factor)`, with typedefs resolved.
pub fn spell_signature<'a>(
    name: &str,
    parameters: impl IntoIterator<Item = &'a Parameter>,
) -> String {
    let spell = |Parameter { name, ty, .. }: &Parameter| {
        let name = name.as_deref().unwrap_or_default();
        let element = element(&ty.ty);
        match &ty.ty {
            Type::Pointer(target, _) if target.space == Some(Space::Local) => {
                format!("local {element} *{name}")
            }
            Type::Pointer(target, _) if target.space == Some(Space::Constant) => {
                format!("constant {element} *{name}")
            }
            Type::Pointer(..) => format!("global {element} *{name}"),
            _ => format!("{element} {name}"),
        }
    };
    let spelt: Vec<_> = parameters.into_iter().map(spell).collect();
    format!("{name}({})", spelt.join(", "))
}

/// Whether two results of [`spell_signature`] take the same arguments. A buffer suits `global` and `constant` alike.
pub fn signatures_agree(a: &str, b: &str) -> bool {
    let words = |text| {
        str::split(text, [' ', '(']).map(|word| if word == "constant" { "global" } else { word })
    };
    words(a).eq(words(b))
}
