//! The front end with no device.

mod analyses;
mod errors;
mod includes;
mod layers;
mod limits;
mod macros;
mod syntax;
