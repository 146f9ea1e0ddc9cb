//! One runtime's values of all symbols.

mod direct;
mod initial;
mod mirrored;
mod scratch;
mod stores;
mod utility;
mod values;

pub use self::direct::{Direct, Origin};
pub use self::initial::Initial;
pub use self::mirrored::{Mirrored, Receipt};
pub use self::stores::{Address, InstanceId, Label, Recipe, Storage, StorageLock, StoreKey};
pub use self::utility::UtilityProgram;
pub use self::values::{Cell, Object};
