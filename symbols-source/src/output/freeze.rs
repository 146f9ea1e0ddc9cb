//! Makes the text of one kernel with the values of symbols and arguments compiled in.
//!
//! A program that freezes anything is lowered a second time, to a *template* in which each read of a *part* is a choice:
//!
//! ```text
//! for (int i = 0; i < P.n; i++)      for (int i = 0; i < __sym_pick0((__sym_->P.n), ((int)__sym_frozen0)); i++)
//! ```
//!
//! A variant is a few `#define`s in front of those of the template's functions that its kernel reaches. It has the
//! kernel's own signature, so it is launched as that is.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::interface::freezable::Shape;
use crate::layout::Scalar;
use crate::output::shift::Shift;
use crate::output::substitute::{self, Substitution};

/// A program's text, with a choice at each read that can be frozen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Template {
    pub(crate) text: String,
    pub(crate) shift: Shift,
    /// What every hidden name starts with.
    pub(crate) prefix: String,
    /// How the value of each part is written.
    pub(crate) shapes: Vec<Shape>,
    /// The definitions that a variant may do without, in order.
    pub(crate) optional: Vec<Definition>,
    /// For each kernel, the numbers of the families of functions that it needs.
    pub(crate) needed: Vec<BTreeSet<usize>>,
}

/// A function's definition in a template.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub bytes: Range<usize>,
    /// The number of its family. The kernel that works out initial values has none, and no variant needs it.
    pub family: Option<usize>,
}

/// The text of one kernel with values compiled in.
pub struct VariantText {
    /// The text for the driver.
    pub text: String,
    /// What turns it into the form that takes offsets.
    pub shift: Shift,
}

impl Template {
    /// The text of the program's kernel number `kernel`, in which these parts have these bytes.
    pub fn variant(&self, kernel: usize, values: &[(usize, &[u8])]) -> VariantText {
        let mut substitutions = vec![Substitution {
            bytes: 0..0,
            text: self.defines(values),
        }];
        let needed = &self.needed[kernel];
        for Definition { bytes, family } in &self.optional {
            if family.is_none_or(|family| !needed.contains(&family)) {
                substitutions.push(Substitution {
                    bytes: bytes.clone(),
                    text: "\n".to_owned(),
                });
            }
        }
        VariantText {
            text: substitute::apply(&substitutions, &self.text),
            shift: self.shift.after(&substitutions),
        }
    }

    /// The lines that make each part's choice, and give the frozen parts their values.
    fn defines(&self, values: &[(usize, &[u8])]) -> String {
        let prefix = &self.prefix;
        // A value can draw warnings that its symbol did not, as zero does for a divisor.
        let mut out = "#pragma clang diagnostic ignored \"-Weverything\"\n".to_owned();
        for (part, &shape) in self.shapes.iter().enumerate() {
            let value = values.iter().find(|&&(other, _)| other == part);
            let choice = if value.is_some() { "frozen" } else { "live" };
            let _ = writeln!(out, "#define {prefix}pick{part}(live, frozen) {choice}");
            if let Some((_, bytes)) = value {
                out += &define_value(&format!("{prefix}frozen{part}"), shape, bytes);
            }
        }
        out
    }
}

/// The line that defines `name` as a frozen value.
fn define_value(name: &str, shape: Shape, bytes: &[u8]) -> String {
    match shape {
        Shape::Numbers(scalar, count) => {
            let lanes = bytes.chunks(scalar.size_bytes()).take(count);
            let literals: Vec<_> = lanes.map(|lane| literal(scalar, lane)).collect();
            format!("#define {name} ({})\n", literals.join(", "))
        }
        Shape::Table => {
            let numbers = Vec::from_iter(bytes.iter().map(u8::to_string)).join(", ");
            format!("__constant uchar {name}[] __attribute__((aligned(128))) = {{ {numbers} }};\n")
        }
    }
}

/// A float goes by its bits, so that a NaN keeps its own and no option can round it.
fn literal(scalar: Scalar, bytes: &[u8]) -> String {
    let bits = bytes
        .iter()
        .rev()
        .fold(0_u64, |bits, &byte| bits << 8 | u64::from(byte));
    match scalar {
        Scalar::Float => format!("as_float({bits:#x}U)"),
        Scalar::Double => format!("as_double({bits:#x}UL)"),
        _ => format!("({}){bits:#x}UL", scalar.name()),
    }
}
