//! One runtime's values of all symbols.

mod direct;
mod initial;
mod mirrored;
mod scratch;
mod stores;
mod utility;

pub use self::direct::Direct;
pub use self::initial::Initial;
pub use self::mirrored::{Mirrored, Receipt};
pub use self::stores::{Address, Cell, Object, Storage, StorageLock};
pub use self::utility::UtilityProgram;
