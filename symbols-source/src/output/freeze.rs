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

use crate::layout::Scalar;

/// Why a compiler gains from knowing a value. A later one gains more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Decision {
    Branch,
    Shift,
    Stride,
    Divisor,
    Loop,
}

impl Decision {
    /// A clause to follow "because".
    pub fn text(self) -> &'static str {
        [
            "it decides a branch",
            "it decides a shift",
            "it decides a stride",
            "it decides a divisor",
            "it decides a loop's length",
        ][self as usize]
    }
}

/// Where a launch finds a part's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartOf {
    /// A symbol's slot.
    Slot(usize),
    /// The user's argument at this position.
    Argument(usize),
    /// The size of a group, as a `ulong` for each of the three axes.
    GroupSize,
}

impl PartOf {
    /// What each axis takes in [`GroupSize`](Self::GroupSize).
    pub const AXIS_BYTES: usize = 8;
}

/// A value, or a member or element of one, that a kernel could have compiled in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Freezable {
    /// Its number in the template.
    pub part: usize,
    /// What it is in.
    pub of: PartOf,
    /// Its bytes in that.
    pub bytes: Range<usize>,
    /// How kernels spell it.
    pub name: String,
    /// Why the library picks it. `None` if the program has asked for it.
    pub decision: Option<Decision>,
    /// Whether it is in a slot that the kernel uses only through parts that are among these.
    pub covers_slot: bool,
}

/// How a part's value is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Shape {
    /// Literals, one for each lane.
    Numbers(Scalar, usize),
    /// An array of bytes in `constant` memory, from which compilers fold loads.
    Table,
}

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
