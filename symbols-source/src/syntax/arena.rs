//! Typed indices, and the vectors that they index.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Names a `T` in an [`Arena`]. Ids are ordered as their items were added.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// Ids that follow one another.
pub struct Run<T> {
    pub start: Id<T>,
    pub end: Id<T>,
}

impl<T> Clone for Run<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Run<T> {}

impl<T> PartialEq for Run<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.start, self.end) == (other.start, other.end)
    }
}

impl<T> Run<T> {
    pub fn ids(self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator + Clone {
        (self.start.index()..self.end.index()).map(Id::new)
    }

    pub fn contains(self, id: Id<T>) -> bool {
        (self.start..self.end).contains(&id)
    }
}

/// A `V` for each `T`.
pub struct Table<T, V>(Vec<V>, PhantomData<fn() -> T>);

/// Owns all the `T`s.
pub type Arena<T> = Table<T, T>;

impl<T, V> Default for Table<T, V> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<T, V> Table<T, V> {
    pub fn push(&mut self, value: V) -> Id<T> {
        self.0.push(value);
        Id::new(self.0.len() - 1)
    }

    /// The id that the next item will get.
    pub fn next_id(&self) -> Id<T> {
        Id::new(self.0.len())
    }

    /// The items from `start` on.
    pub fn since(&self, start: Id<T>) -> Run<T> {
        Run {
            start,
            end: self.next_id(),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id<T>, &V)> + Clone {
        self.0
            .iter()
            .enumerate()
            .map(|(index, value)| (Id::new(index), value))
    }

    /// A table with an entry for each of this one's.
    pub fn map<W>(&self, mut entry: impl FnMut(Id<T>, &V) -> W) -> Table<T, W> {
        Table(
            self.iter().map(|(id, value)| entry(id, value)).collect(),
            PhantomData,
        )
    }

    /// A table with the default for each of this one's entries.
    pub fn blank<W: Default>(&self) -> Table<T, W> {
        self.map(|_, _| W::default())
    }
}

impl<T, V> Index<Id<T>> for Table<T, V> {
    type Output = V;

    fn index(&self, id: Id<T>) -> &V {
        &self.0[id.index()]
    }
}

impl<T, V> IndexMut<Id<T>> for Table<T, V> {
    fn index_mut(&mut self, id: Id<T>) -> &mut V {
        &mut self.0[id.index()]
    }
}

impl<T, V> Index<Run<T>> for Table<T, V> {
    type Output = [V];

    fn index(&self, run: Run<T>) -> &[V] {
        &self.0[run.start.index()..run.end.index()]
    }
}
