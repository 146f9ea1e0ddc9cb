//! Makes one unit of OpenCL C out of several, in OpenCL C and in C. The later phases see only that.
//!
//! Each unit is parsed by itself, for what its file scope declares and what each declaration needs. What the kernels
//! reach is then written out again, in order, as tokens that keep their places in the users' files.
//!
//! | File | Job |
//! |---|---|
//! | `dialect` | Gives C's tokens their meaning in OpenCL C |
//! | `unit`, `outline`, `shapes` | What is kept of a unit's tree |
//! | `repairs`, `printf` | What OpenCL C cannot take of a C unit's code |
//! | `types` | Which units' structs and enumerations are one type |
//! | `homes` | Which unit defines each name |
//! | `reach` | What the kernels reach, and what is wrong with that |
//! | `naming`, `join` | A name for each thing that no other has, and the tokens |

mod dialect;
mod homes;
mod join;
mod naming;
mod outline;
mod printf;
mod reach;
mod repairs;
mod shapes;
mod types;
mod unit;

pub use self::dialect::from_c;
pub use self::unit::Unit;

use crate::preprocess::Preprocessed;
use crate::text::diagnostic::Fault;
use crate::text::names::Names;
use crate::text::sources::Pos;

/// `is_wanted` says whether a function that is defined at some place is kept although no kernel reaches it.
pub fn link(
    mut units: Vec<Unit>,
    mut names: Names,
    is_wanted: impl Fn(Pos) -> bool,
) -> Result<Preprocessed, Vec<Fault>> {
    let types = types::Types::new(&units);
    let reach = reach::reach(&units, &types, &names, is_wanted)?;
    let tags = naming::rename(&mut units, &types, &reach, &mut names);
    Ok(join::join(&units, &types, &reach, tags, names))
}
