//! The entry points, each of which runs some of the phases in order.

pub(crate) mod expand;
pub(crate) mod objects;
pub(crate) mod read;
pub(crate) mod request;
pub(crate) mod survey;
pub(crate) mod translate;
pub(crate) mod translation;
pub(crate) mod typing;
