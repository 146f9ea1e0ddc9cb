//! Memory that stored pointers can lead to.
//!
//! A kernel can be given only a few *regions*, so a buffer whose address is taken moves into one that it shares with
//! others. It gets its address at once, and moves before the next launch that follows pointers.

mod allocation;
mod region;
mod regions;

pub use self::allocation::{Allocation, View};
pub use self::regions::Regions;
