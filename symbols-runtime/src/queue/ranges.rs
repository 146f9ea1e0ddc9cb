//! Sets of byte offsets.

use std::ops::Range;

/// Whether each starts before the other ends.
#[inline]
pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Sorted ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default)]
pub struct RangeSet(Vec<Range<usize>>);

impl RangeSet {
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The indices of the ranges that share an offset with `range`.
    fn overlapping(&self, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        let first = self.0.partition_point(|other| other.end <= range.start);
        let end = self.0.partition_point(|other| other.start < range.end);
        first..end
    }

    pub fn overlaps(&self, range: &Range<usize>) -> bool {
        !self.overlapping(range).is_empty()
    }

    /// The range from the first to the last of the set's offsets that are in `range`. It is empty if there are none.
    pub fn hull(&self, range: Range<usize>) -> Range<usize> {
        let inside = &self.0[self.overlapping(&range)];
        let ends = inside.first().zip(inside.last());
        ends.map_or(0..0, |(first, last)| {
            first.start.max(range.start)..last.end.min(range.end)
        })
    }

    pub fn insert(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let touching = self.overlapping(&(range.start.saturating_sub(1)..range.end + 1));
        if touching.is_empty() {
            return self.0.insert(touching.start, range);
        }
        let start = range.start.min(self.0[touching.start].start);
        let end = range.end.max(self.0[touching.end - 1].end);
        self.0[touching.start] = start..end;
        self.0.drain(touching.start + 1..touching.end);
    }

    pub fn remove(&mut self, range: Range<usize>) {
        let overlapping = self.overlapping(&range);
        if overlapping.is_empty() {
            return;
        }
        let ends = [
            self.0[overlapping.start].start..range.start,
            range.end..self.0[overlapping.end - 1].end,
        ];
        self.0.drain(overlapping.clone());
        for end in ends.into_iter().rev().filter(|end| !end.is_empty()) {
            self.0.insert(overlapping.start, end);
        }
    }
}

impl FromIterator<Range<usize>> for RangeSet {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut set = Self::default();
        for range in ranges {
            set.insert(range);
        }
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_bit_mask_on_every_short_sequence() {
        let ranges = || (0..6).flat_map(|start| (start..=6).map(move |end| start..end));
        let mask = |range: &Range<usize>| (1_u32 << range.end) - (1 << range.start);
        for (a, b, c) in ranges().flat_map(|a| {
            ranges()
                .flat_map(move |b| ranges().map(move |c| (b.clone(), c)))
                .map(move |(b, c)| (a.clone(), b, c))
        }) {
            let mut set = RangeSet::default();
            set.insert(a.clone());
            set.remove(b.clone());
            assert_eq!(set.overlaps(&c), mask(&a) & !mask(&b) & mask(&c) != 0);
            set.insert(c.clone());
            assert_eq!(
                set.ranges().iter().map(mask).sum::<u32>(),
                mask(&a) & !mask(&b) | mask(&c)
            );
            assert!(
                set.ranges()
                    .windows(2)
                    .all(|pair| pair[0].end < pair[1].start)
            );
        }
    }
}
