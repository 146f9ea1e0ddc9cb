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

    /// Looks at the `bool`s in the range `bytes` of a value, and returns the first offset for which `is_wrong` holds.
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

    /// Does the same for a part of the value that starts at `start_bytes`.
    fn find_bool_at(
        &self,
        start_bytes: usize,
        bytes: &Range<usize>,
        is_wrong: &impl Fn(usize) -> bool,
    ) -> Option<usize> {
        if !self.holds_bool() {
            return None;
        }
        let element = self.innermost();
        let end_bytes = bytes.end.min(start_bytes + self.size_bytes()?);
        let stride_bytes = element.size_bytes()?;
        let skipped_elements = bytes.start.saturating_sub(start_bytes) / stride_bytes;
        let first_bytes = start_bytes + skipped_elements * stride_bytes;
        let mut offsets_bytes = (first_bytes..end_bytes).step_by(stride_bytes);
        let Self::Struct(record) = element else {
            return offsets_bytes.find(|&offset_bytes| is_wrong(offset_bytes));
        };
        for offset_bytes in offsets_bytes {
            for field in record.fields() {
                let field_bytes = offset_bytes + field.offset_bytes;
                if let Some(found) = field.ty.find_bool_at(field_bytes, bytes, is_wrong) {
                    return Some(found);
                }
            }
        }
        None
    }
}
