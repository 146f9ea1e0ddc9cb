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

/// A program's text, with a choice at each read that can be frozen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Template {
    pub(crate) text: String,
    pub(crate) prefix: String,
    pub(crate) shapes: Vec<Shape>,
    /// The definitions that a variant can do without, in order, each with the number of its functions' name.
    pub(crate) optional: Vec<(Range<usize>, Option<usize>)>,
    /// For each kernel, the numbers that it needs, in order.
    pub(crate) needed: Vec<BTreeSet<usize>>,
}

impl Template {
    /// The text of the program's kernel number `kernel`, in which these parts have these bytes.
    pub fn variant(&self, kernel: usize, values: &[(usize, &[u8])]) -> String {
        // A value can draw warnings that its symbol did not, as zero does for a divisor.
        let (prefix, mut out) = (
            &self.prefix,
            "#pragma clang diagnostic ignored \"-Weverything\"\n".to_owned(),
        );
        for (part, &shape) in self.shapes.iter().enumerate() {
            let value = values
                .iter()
                .find(|&&(other, _)| other == part)
                .map(|&(_, bytes)| bytes);
            let _ = writeln!(
                out,
                "#define {prefix}pick{part}(live, frozen) {}",
                value.map_or("live", |_| "frozen")
            );
            let _ = match (value, shape) {
                (None, _) => Ok(()),
                (Some(bytes), Shape::Numbers(scalar, lanes)) => {
                    let lanes = bytes
                        .chunks(scalar.size_bytes())
                        .take(lanes)
                        .map(|lane| literal(scalar, lane));
                    writeln!(
                        out,
                        "#define {prefix}frozen{part} ({})",
                        lanes.collect::<Vec<_>>().join(", ")
                    )
                }
                (Some(bytes), Shape::Table) => {
                    let bytes = bytes
                        .iter()
                        .map(u8::to_string)
                        .collect::<Vec<_>>()
                        .join(", ");
                    writeln!(
                        out,
                        "__constant uchar {prefix}frozen{part}[] __attribute__((aligned(128))) = {{ {bytes} }};"
                    )
                }
            };
        }
        let is_needed = |family: &usize| self.needed[kernel].contains(family);
        let mut copied = 0;
        for (bytes, _) in self
            .optional
            .iter()
            .filter(|(_, family)| !family.as_ref().is_some_and(is_needed))
        {
            out.extend([&self.text[copied..bytes.start], "\n"]);
            copied = bytes.end;
        }
        out + &self.text[copied..]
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
