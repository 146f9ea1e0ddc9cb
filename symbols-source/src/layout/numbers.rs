//! Whether two types have the same numbers at the same offsets, however arrays and structs group them.
//!
//! Each side is a stack of the parts that are left, with the lowest offset on top. Two top parts that cover the same
//! bytes are compared. Otherwise the larger is replaced by its own parts. An array's elements stay together as one *run*,
//! so two runs of like elements take one comparison.

use super::Type;
use super::path::Composite;

/// What the name of one of Rust's fields starts with, if it only fills a gap.
pub const PADDING_PREFIX: &str = "_pad";

/// Values of one type, in a row.
struct Run {
    ty: Type,
    offset_bytes: usize,
    /// The size of each value.
    size_bytes: usize,
    count: usize,
    is_padding: bool,
}

/// What is left of one type, with the lowest offset last.
struct Parts(Vec<Run>);

impl Parts {
    fn of(ty: &Type) -> Self {
        Self(vec![Run::single(ty.clone(), 0)])
    }

    /// Drops the first values of the top run.
    fn advance(&mut self, count: usize) {
        if let Some(top) = self.0.last_mut() {
            top.offset_bytes += count * top.size_bytes;
            top.count -= count;
        }
        self.0.pop_if(|top| top.count == 0);
    }

    /// Replaces the first value with its parts. Returns whether it has any.
    fn split(&mut self) -> bool {
        let Some(parts) = self.0.last().and_then(Run::parts) else {
            return false;
        };
        self.advance(1);
        let is_empty = |run: &Run| run.size_bytes == 0 || run.count == 0;
        self.0
            .extend(parts.into_iter().rev().filter(|run| !is_empty(run)));
        true
    }

    /// Drops the runs that lie before `end_bytes`, for as long as they pass a test.
    fn skip_before(&mut self, end_bytes: usize, test: impl Fn(&Run) -> bool) {
        let is_skipped =
            |run: &mut Run| run.offset_bytes + run.count * run.size_bytes <= end_bytes && test(run);
        while self.0.pop_if(is_skipped).is_some() {}
    }

    /// Drops all that lies before `end_bytes`. Returns whether no number lies across that place.
    fn skip_to(&mut self, end_bytes: usize) -> bool {
        while let Some(top) = self.0.last().filter(|top| top.offset_bytes < end_bytes) {
            let inside = top
                .count
                .min((end_bytes - top.offset_bytes) / top.size_bytes);
            if inside > 0 {
                self.advance(inside);
            } else if !self.split() {
                return false;
            }
        }
        true
    }
}

impl Run {
    fn single(ty: Type, offset_bytes: usize) -> Self {
        Self {
            size_bytes: ty.size_bytes().unwrap_or(0),
            ty,
            offset_bytes,
            count: 1,
            is_padding: false,
        }
    }

    /// The elements or the members of the first value, if it can be taken apart.
    fn parts(&self) -> Option<Vec<Self>> {
        if let Some(elements) = self.ty.elements() {
            return Some(vec![Self {
                count: elements.count?,
                ..Self::single(elements.ty, self.offset_bytes)
            }]);
        }
        let member = |(name, ty, offset_bytes): (&str, Type, usize)| Self {
            is_padding: name.starts_with(PADDING_PREFIX),
            ..Self::single(ty, self.offset_bytes + offset_bytes)
        };
        match &self.ty {
            Type::Struct(record) if !record.is_union && !record.is_opaque() => {
                Some(self.ty.members().into_iter().map(member).collect())
            }
            _ => None,
        }
    }
}

/// Whether Rust has no such type, so that any view of its bytes will do.
pub fn takes_any_view(device: &Type) -> bool {
    match device {
        Type::Struct(record) => record.is_union && record.origin.is_none(),
        _ => matches!(device, Type::LongLong),
    }
}

/// The two types have one size. `agree` compares two parts of them that cover the same bytes.
pub fn have_same_numbers(device: &Type, host: &Type, agree: impl Fn(&Type, &Type) -> bool) -> bool {
    let mut ours = Parts::of(device);
    let mut theirs = Parts::of(host);
    let ours_has_parts = ours.split();
    let theirs_has_parts = theirs.split();
    if !ours_has_parts && !theirs_has_parts {
        return false;
    }
    loop {
        let next_bytes = ours.0.last().map_or(usize::MAX, |run| run.offset_bytes);
        theirs.skip_before(next_bytes, |run| run.is_padding);
        let (Some(a), Some(b)) = (ours.0.last(), theirs.0.last()) else {
            return ours.0.is_empty() && theirs.0.is_empty();
        };
        if a.offset_bytes != b.offset_bytes {
            return false;
        }
        if a.size_bytes == b.size_bytes {
            if !agree(&a.ty, &b.ty) {
                return false;
            }
            let count = a.count.min(b.count);
            ours.advance(count);
            theirs.advance(count);
        } else if takes_any_view(&a.ty) {
            if !theirs.skip_to(a.offset_bytes + a.size_bytes) {
                return false;
            }
            ours.advance(1);
        } else {
            let larger = if a.size_bytes > b.size_bytes {
                &mut ours
            } else {
                &mut theirs
            };
            if !larger.split() {
                return false;
            }
        }
    }
}
