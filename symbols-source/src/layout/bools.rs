//! Finds the bytes that would make a `bool` something other than 0 or 1. Compilers assume that none is.

use std::ops::Range;

use super::Type;

impl Type {
    /// Whether some of its bytes can only be 0 or 1.
    #[inline]
    pub fn holds_bool(&self) -> bool {
        match self.innermost() {
            Self::Struct(record) => record.holds_bool,
            element => matches!(element, Self::Bool),
        }
    }

    /// The offset of the first `bool` among `bytes` of a value for which `is_wrong`, which is given such offsets.
    #[inline]
    pub fn find_bool(
        &self,
        bytes: Range<usize>,
        is_wrong: &impl Fn(usize) -> bool,
    ) -> Option<usize> {
        if self.holds_bool() {
            self.find_bool_at(0, &bytes, is_wrong)
        } else {
            None
        }
    }

    fn find_bool_at(
        &self,
        start_bytes: usize,
        bytes: &Range<usize>,
        is_wrong: &impl Fn(usize) -> bool,
    ) -> Option<usize> {
        if !self.holds_bool() {
            return None;
        }
        let (element, end_bytes) = (
            self.innermost(),
            bytes.end.min(start_bytes + self.size_bytes()?),
        );
        let stride_bytes = element.size_bytes()?;
        let first_bytes =
            start_bytes + bytes.start.saturating_sub(start_bytes) / stride_bytes * stride_bytes;
        (first_bytes..end_bytes)
            .step_by(stride_bytes)
            .find_map(|offset_bytes| match element {
                Self::Struct(record) => record.fields().iter().find_map(|field| {
                    field
                        .ty
                        .find_bool_at(offset_bytes + field.offset_bytes, bytes, is_wrong)
                }),
                _ => is_wrong(offset_bytes).then_some(offset_bytes),
            })
    }
}
