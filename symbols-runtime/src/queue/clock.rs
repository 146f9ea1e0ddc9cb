//! A vector clock over the launches that may record a fault.

use std::collections::BTreeMap;

use super::memory::StreamId;

/// For each stream, the number of the last such launch that something comes after.
#[derive(Clone, Default)]
pub struct Clock(BTreeMap<StreamId, u64>);

impl Clock {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn advance(&mut self, stream: StreamId, number: u64) {
        let last = self.0.entry(stream).or_default();
        *last = number.max(*last);
    }

    pub fn merge_all<'a>(&mut self, others: impl IntoIterator<Item = &'a Self>) {
        for (&stream, &number) in others.into_iter().flat_map(|other| &other.0) {
            self.advance(stream, number);
        }
    }

    pub fn has_passed(&self, stream: StreamId, number: u64) -> bool {
        self.0.get(&stream).is_some_and(|&last| number <= last)
    }
}
