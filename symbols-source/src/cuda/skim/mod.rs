//! Finds the shape of C++ by its brackets and keywords alone.
//!
//! Nothing here needs to know what a name means, so host code of any kind is passed over, and so is the branch that an
//! `if constexpr` discards.

pub mod cursor;
pub mod declarations;
pub mod fragments;
pub mod guesses;
pub mod items;
pub mod keywords;
pub mod outline;
pub mod tokens;
