//! Writes types: in OpenCL C for the output, and in C++ for messages and names.

use super::failure::Result;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Number, Type};
use crate::layout::Layout;

impl Translator<'_> {
    /// Declares `name`, which may be empty. An object is never `const`, since a constructor may have to set it.
    pub fn declare(&mut self, ty: &Type, name: &str) -> String {
        self.declare_exactly(&ty.with(false, ty.is_volatile), name)
    }

    pub fn declare_exactly(&mut self, ty: &Type, name: &str) -> String {
        let qualifiers = qualifiers(ty);
        let base = match &ty.kind {
            Kind::Pointer(target) | Kind::Reference { target, .. } => {
                let inner = format!("*{qualifiers}{name}");
                return self.declare_exactly(
                    target,
                    &if target.is_array() {
                        format!("({inner})")
                    } else {
                        inner
                    },
                );
            }
            Kind::Array(element, length) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return self.declare_exactly(element, &format!("{name}[{length}]"));
            }
            Kind::Number(Number::Bool) => "bool",
            Kind::Number(number) => number.scalar().name(),
            Kind::Enum(id) => self.enums[*id].stored.scalar().name(),
            Kind::Null | Kind::Handle { .. } => "ulong",
            Kind::Class(class) => {
                self.output.mention(*class);
                &self.classes[*class].spelling
            }
            _ => "void",
        };
        format!("{qualifiers}{base} {name}").trim_end().to_owned()
    }

    pub fn cast(&mut self, ty: &Type, text: String) -> String {
        format!(
            "(({}){})",
            self.declare(&ty.bare(), ""),
            super::code::grouped(text)
        )
    }

    pub fn describe(&self, ty: &Type) -> String {
        let qualifiers = qualifiers(ty);
        let name = match &ty.kind {
            Kind::Pointer(target) => {
                return format!("{}* {qualifiers}", self.describe(target))
                    .trim_end()
                    .to_owned();
            }
            Kind::Reference { target, is_rvalue } => {
                return self.describe(target) + if *is_rvalue { "&&" } else { "&" };
            }
            Kind::Array(..) => {
                let lengths = ty.layers().map_while(|it| {
                    if let Kind::Array(_, length) = it.kind {
                        Some(length)
                    } else {
                        None
                    }
                });
                let lengths = lengths.map(|length| {
                    format!("[{}]", length.map(|it| it.to_string()).unwrap_or_default())
                });
                return self.describe(ty.innermost()) + &lengths.collect::<String>();
            }
            Kind::Void => "void",
            Kind::Number(number) => number.name(),
            Kind::Null => "nullptr_t",
            Kind::Enum(id) => &self.enums[*id].name,
            Kind::Class(class) => &self.classes[*class].name,
            Kind::Handle { is_surface: false } => "cudaTextureObject_t",
            Kind::Handle { is_surface: true } => "cudaSurfaceObject_t",
            _ => "auto",
        };
        qualifiers + name
    }

    /// Such as `<float, 4>`. One that would be long is cut short, since templates can double it at each level.
    pub fn describe_arguments(&self, arguments: &[Argument]) -> String {
        let describe = |argument: &Argument| match argument {
            Argument::Type(ty) => self.describe(ty),
            Argument::Value(value) => value.to_string(),
        };
        let text = arguments
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(", ");
        format!("<{}>", if text.len() > 200 { "..." } else { &text })
    }

    pub fn layout(&mut self, ty: &Type, at: At) -> Result<Layout> {
        let natural = |size_bytes| {
            Ok(Layout {
                size_bytes,
                align_bytes: size_bytes,
            })
        };
        match &ty.kind {
            Kind::Number(number) => natural(number.scalar().size_bytes()),
            Kind::Enum(id) => natural(self.enums[*id].stored.scalar().size_bytes()),
            Kind::Pointer(_) | Kind::Reference { .. } => {
                natural(self.environment.device.pointer_size_bytes)
            }
            Kind::Null | Kind::Handle { .. } => natural(size_of::<u64>()),
            Kind::Class(class) => self.complete(*class, at),
            Kind::Array(element, Some(length)) => {
                let layout = self.layout(element, at)?;
                let size_bytes = layout
                    .size_bytes
                    .checked_mul(*length)
                    .filter(|&bytes| bytes < 1 << 60);
                Ok(Layout {
                    size_bytes: size_bytes
                        .ok_or_else(|| self.invalid(at, "this array is too large"))?,
                    ..layout
                })
            }
            _ => Err(self.invalid(at, format!("`{}` has no size", self.describe(ty)))),
        }
    }
}

fn qualifiers(ty: &Type) -> String {
    [(ty.is_const, "const "), (ty.is_volatile, "volatile ")]
        .into_iter()
        .filter_map(|(is_set, word)| is_set.then_some(word))
        .collect()
}

/// The attribute that asks for an alignment, after a space.
pub fn aligned(align_bytes: Option<usize>) -> String {
    align_bytes
        .map(|bytes| format!(" __attribute__((aligned({bytes})))"))
        .unwrap_or_default()
}
