//! Makes one unit of OpenCL C out of several, in OpenCL C and in C. The later phases see only that.
//!
//! Each unit is parsed by itself, for what its file scope declares and what each declaration needs. What the kernels
//! reach is then written out again, in order, as tokens that keep their places in the users' files.
//!
//! | File | Job |
//! |---|---|
//! | `dialect` | Gives C's tokens their meaning in OpenCL C |
//! | `unit`, `shapes`, `repairs` | What is kept of a unit's tree |
//! | `types` | Which units' structs and enumerations are one type |
//! | `reach` | Which unit defines each name, what the kernels reach, and what is wrong with that |
//! | `naming`, `join` | A name for each thing that no other has, and the tokens |

mod counts;
mod dialect;
mod join;
mod naming;
mod reach;
mod repairs;
mod shapes;
mod types;
mod unit;

pub use self::dialect::from_c;
pub use self::unit::Unit;

use crate::diagnostic::Fault;
use crate::names::Names;
use crate::preprocess::Preprocessed;
use crate::sources::Pos;

/// The first unit is the library, and the second is the main source.
const LIBRARY: usize = 0;
const MAIN: usize = 1;

/// `is_wanted` says whether a function that is defined at some place is kept although no kernel reaches it.
pub fn link(
    mut units: Vec<Unit>,
    mut names: Names,
    is_wanted: &dyn Fn(Pos) -> bool,
) -> Result<Preprocessed, Vec<Fault>> {
    let types = types::Types::new(&units);
    let reach = reach::reach(&units, &types, &names, is_wanted)?;
    let tags = naming::rename(&mut units, &types, &reach, &mut names);
    Ok(join::join(&units, &types, &reach, &tags, names))
}
