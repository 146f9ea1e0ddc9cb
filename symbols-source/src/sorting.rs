//! Sorting that is compiled once.
//!
//! The standard library compiles its whole algorithm again for each call, and for each ordered set that is collected.
//! That would be a tenth of the time that it takes to build this library.

use std::cmp::Ordering;

/// A stable sort.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let order = order(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b])));
    permute(order, &mut |a, b| items.swap(a, b));
}

/// The distinct items, in order.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    let order = order(items.len(), &|a, b| items[a].cmp(&items[b]));
    permute(order, &mut |a, b| items.swap(a, b));
    items.dedup();
    items
}

/// For each position, the index of the item that belongs there.
fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..length);
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Follows each cycle of `order`.
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            let next = std::mem::replace(&mut order[at], at);
            swap(at, next);
            at = next;
        }
        order[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_sort() {
        for length in 0..40 {
            let mut items: Vec<_> = (0..length)
                .map(|index| (index * length % 7 + index % 3, index))
                .collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
        assert_eq!(distinct([3, 1, 3, 2]), [1, 2, 3]);
    }
}
