//! One runtime's values of all symbols.
//!
//! The translator divides symbols into *slots*: a symbol has one, and a state struct has one for each field. A `Store` holds
//! the values of Rust's slots or of one program's, each in a [`Cell`]. Small values share one [`Mirrored`] buffer, and a
//! large one is [`Direct`], with a buffer of its own. [`Storage`] holds the stores of all of a runtime's instances.

mod direct;
mod initial;
mod keys;
mod mirrored;
mod scratch;
mod storage;
mod stores;
mod utility;
mod values;

pub use self::direct::{Direct, Origin};
pub use self::initial::Initial;
pub use self::keys::{Address, InstanceId, StoreKey};
pub use self::mirrored::{Mirrored, Receipt};
pub use self::storage::{Storage, StorageLock};
pub use self::stores::{Label, Recipe};
pub use self::utility::UtilityProgram;
pub use self::values::{Cell, Object};
