//! Keeps a function's own declarations from capturing the names of the types that are written into it.
//!
//! Lowering may have to write `Cell` where the user wrote no type, and the function may have a variable of that name. The
//! type then gets a hidden typedef in front of the function, and is written by that.

use rustc_hash::FxHashMap;

use crate::syntax::{Item, Module, Shadow, Shadowed};
use crate::text::diagnostic::Fault;

/// The names of types that one item hides.
#[derive(Default)]
pub struct Shadows {
    by_name: FxHashMap<String, Vec<Shadow>>,
    /// What the names of its typedefs start with.
    prefix: String,
    /// The hidden names of the types that have needed one.
    renamed: FxHashMap<String, String>,
    typedefs: String,
    /// A type that can be named neither in the item nor before it.
    lost: Option<String>,
}

impl Shadows {
    pub fn new(module: &Module, item: &Item, prefix: &str) -> Self {
        let mut shadows = Self::default();
        for &shadow in &item.shadows {
            shadows
                .by_name
                .entry(module.spelling(shadow.name).to_owned())
                .or_default()
                .push(shadow);
        }
        if !item.shadows.is_empty() {
            shadows.prefix = format!("{prefix}outer{}x", item.span.start);
        }
        shadows
    }

    /// Another way to write `text`, if the item hides its `name`. `is_meant` says whether a hidden type is this one.
    pub fn avoid(
        &mut self,
        name: &str,
        text: String,
        is_meant: impl Fn(Shadowed) -> bool,
    ) -> String {
        let mut namesakes = self.by_name.get(name).into_iter().flatten();
        let Some(shadow) = namesakes.find(|shadow| is_meant(shadow.what)) else {
            return text;
        };
        if !shadow.is_at_file_scope {
            self.lost = Some(text.clone());
            return text;
        }
        let number = self.renamed.len();
        let hidden = self.renamed.entry(text).or_insert_with_key(|text| {
            let hidden = format!("{}{number}_{name}", self.prefix);
            self.typedefs += &format!("typedef {text} {hidden}; ");
            hidden
        });
        hidden.clone()
    }

    /// The typedefs that go before the item.
    pub fn finish(self, module: &Module, item: &Item) -> Result<String, Fault> {
        let Some(text) = self.lost else {
            return Ok(self.typedefs);
        };
        let message = format!(
            "this function defines `{text}` and hides it in an inner block, where it may have to be written; rename one of the two"
        );
        Err(module.text.fault(item.span.start, message))
    }
}
