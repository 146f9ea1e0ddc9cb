//! The typed tree of one translation unit.
//!
//! Nodes live in arenas, name each other by typed ids, and keep the span of their tokens. Once a [`Module`] is
//! parsed nothing changes it: each later phase is a function from it to a table.

mod address;
mod arena;
mod declaration;
mod export;
mod expression;
mod mention;
mod module;
mod record;
mod results;
mod splice;
mod statement;
mod text;
mod type_table;
mod types;
mod value;

pub use self::address::{Address, Target};
pub use self::arena::{Arena, Id, Run, Table};
pub use self::declaration::*;
pub use self::export::Exporter;
pub use self::expression::*;
pub use self::mention::*;
pub use self::module::{Enumerators, Item, Language, Module};
pub use self::record::*;
pub use self::results::used_results;
pub use self::splice::{Piece, Splice, Spliced};
pub use self::statement::*;
pub use self::text::{At, Span, Text};
pub use self::type_table::Types;
pub use self::types::*;
pub use self::value::Value;
