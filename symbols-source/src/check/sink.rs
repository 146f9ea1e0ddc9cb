//! What the walk over an initialiser hands its values to.

use crate::syntax::{At, Id, Init, Module, Record, TypeId};
use crate::text::diagnostic::Result;

/// An object, or a part of one, that is being given a value.
#[derive(Clone, Copy)]
pub struct Part<P> {
    pub ty: TypeId,
    /// The offset means nothing unless the whole object has a layout.
    pub offset_bytes: usize,
    /// The sink's own idea of where it is.
    pub position: P,
}

/// GNU's `[first ... last]`.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub count: usize,
    pub stride_bytes: usize,
}

/// Receives the parts of an initialiser, in order. A later part overrides an earlier one.
pub trait Sink {
    type Position: Copy;

    /// Where a member of the record at `position` is. An array's elements are all at the array's position.
    fn member(
        &self,
        position: Self::Position,
        _record: Id<Record>,
        _index: usize,
    ) -> Self::Position {
        position
    }

    /// Takes one value: a number, a vector, a pointer, a whole struct, or a string for an array.
    fn leaf(&mut self, part: Part<Self::Position>, value: Init) -> Result<()>;

    /// Forgets what has been given for a part.
    fn clear(&mut self, _part: Part<Self::Position>) {}

    /// The part that has just been given is the last of these ranges, and the others are the same.
    fn repeat(&mut self, _part: Part<Self::Position>, _ranges: &[Repeat], _at: At) -> Result<()> {
        Ok(())
    }
}

/// A sink that only finds where the last value ends.
pub struct EndFinder<'a> {
    module: &'a Module,
    pub end_bytes: usize,
}

impl<'a> EndFinder<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            end_bytes: 0,
        }
    }
}

impl Sink for EndFinder<'_> {
    type Position = ();

    #[inline]
    fn leaf(&mut self, part: Part<()>, value: Init) -> Result<()> {
        let types = &self.module.types;
        let mut size_bytes = types.size_bytes(part.ty);
        // A string may fill only the start of its array.
        if let Init::Expr(text) = value
            && types.is_array(part.ty)
            && let Some(text_bytes) = types.size_bytes(self.module[text].ty)
        {
            size_bytes = Some(text_bytes.min(size_bytes.unwrap_or(usize::MAX)));
        }
        let end_bytes = part.offset_bytes.saturating_add(size_bytes.unwrap_or(0));
        self.end_bytes = self.end_bytes.max(end_bytes);
        Ok(())
    }
}
