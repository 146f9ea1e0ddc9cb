//! What a program is built for.

use std::sync::Arc;

use crate::Runtime;
use crate::driver::{Context, MacroCache};

/// A device in a context. A runtime has one, and so has the loader layer, which has no runtime.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub context: &'a Arc<Context>,
    pub device: &'a symbols_source::Device,
    pub macros: &'a MacroCache,
}

impl<'a> Target<'a> {
    pub fn of(runtime: &'a Runtime) -> Self {
        Self {
            context: runtime.context(),
            device: runtime.device().for_translator(),
            macros: &runtime.shared.macros,
        }
    }
}
