//! The front end with no device.

mod errors;
mod includes;
mod limits;
mod macros;
mod syntax;
