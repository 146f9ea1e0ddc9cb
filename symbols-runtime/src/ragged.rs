//! Tables whose rows have different lengths.
//!
//! On the device, a table is one array of `T`. It starts with a header of `u64`s: the index of each row's first element, and
//! then that of the end. The header is padded to a whole number of elements, which those indices count too.

use std::fmt;
use std::ops::Index;

use crate::place::{Place, Selection};
use crate::types::{Blank, bytes_of_slice};
use crate::{DeviceType, Error, Gettable, Result, Settable, Stream};

/// Rows of different lengths, stored end to end. For a symbol of this type, kernels say `TABLES[row][i]`,
/// `symbol_len(TABLES[row])` and `symbol_len(TABLES)`.
///
/// ```
/// # use symbols_runtime::{Ragged, Runtime, device_symbol};
/// #[device_symbol(constant)]
/// static NEIGHBOURS: Ragged<u32>;
///
/// let rows: Ragged<u32> = [vec![1, 2], vec![], vec![0]].into_iter().collect();
/// Runtime::new()?.memcpy_to_symbol(&NEIGHBOURS, &rows)?;
/// assert_eq!(rows[0], [1, 2]);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Ragged<T> {
    elements: Vec<T>,
    /// Where each row starts, and then where the last one ends.
    bounds: Vec<usize>,
}

impl<T: Clone> Ragged<T> {
    /// A table with no rows.
    pub fn new() -> Self {
        Self {
            elements: Vec::new(),
            bounds: vec![0],
        }
    }

    /// Appends a row.
    pub fn push(&mut self, row: &[T]) {
        self.elements.extend_from_slice(row);
        self.bounds.push(self.elements.len());
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.len()).map(|row| &self[row])
    }
}

impl<T: Clone> Default for Ragged<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.elements[self.bounds[row]..self.bounds[row + 1]]
    }
}

impl<T: Clone, R: AsRef<[T]>> FromIterator<R> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut table = Self::new();
        for row in rows {
            table.push(row.as_ref());
        }
        table
    }
}

impl<T: Clone + fmt::Debug> fmt::Debug for Ragged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

/// The size of the header on the device, in elements.
fn header_length<T>(rows: usize) -> usize {
    ((rows + 1) * size_of::<u64>()).div_ceil(size_of::<T>())
}

/// Reads the header at the start of `bytes`. The bounds that it returns count from the end of the header.
fn read_bounds<T>(bytes: &[u8], rows: usize) -> Vec<usize> {
    let first = header_length::<T>(rows);
    let words = bytes.chunks_exact(size_of::<u64>()).take(rows + 1);
    let bounds = words.map(bytemuck::pod_read_unaligned::<u64>);
    bounds
        .map(|bound| (bound as usize).wrapping_sub(first))
        .collect()
}

impl<T: DeviceType> Settable for Ragged<T> {
    const IS_COMPOSITE: bool = false;

    fn set(&self, stream: &Stream, place: &Place) -> Result<()> {
        let first = header_length::<T>(self.len());
        let mut header: Vec<u8> = self
            .bounds
            .iter()
            .flat_map(|bound| ((first + bound) as u64).to_le_bytes())
            .collect();
        header.resize(first * size_of::<T>(), 0);
        let elements = bytes_of_slice(&self.elements);
        stream
            .ordered(|storage, encoder| {
                storage.set_rows(encoder, place, self.len(), &header, &elements)
            })?
            .wait()
    }
}

impl<T: DeviceType> Gettable for Ragged<T> {
    type Value = Self;

    fn get(stream: &Stream, place: &Place) -> Result<Self> {
        // The bounds and the elements come in one read, so that no other thread's call comes between them.
        let (rows, mut elements) = stream.with_length(place, size_of::<T>(), |length| {
            let mut elements = Blank::<T>::new(length)?;
            let (rows, loan) = stream.ordered(|storage, encoder| {
                let rows = storage.rows(place)?;
                let (loan, _) =
                    storage.read(encoder, Selection::all::<T>(place), elements.bytes(), None)?;
                Ok((rows, loan))
            })?;
            loan.wait()?;
            Ok((rows, elements))
        })?;
        let bounds = read_bounds::<T>(elements.bytes(), rows);
        let Some(rows @ 1..) = bounds.len().checked_sub(1) else {
            return Ok(Self::new());
        };
        elements.drop_first(header_length::<T>(rows));
        let elements = elements.finish(place.subject(None))?;
        if !bounds.is_sorted() || bounds[rows] != elements.len() {
            return Err(Error::out_of_bounds(format!(
                "a kernel has written outside the rows of `{}`",
                place.name()
            )));
        }
        Ok(Self { elements, bounds })
    }
}
