//! The blocking write and read of a symbol's bytes, which the typed copies come down to.

use crate::place::{Place, Selection};
use crate::types::with_bytes;
use crate::{DeviceType, ErrorKind, Result, Stream};

impl Stream {
    pub(super) fn write<T: DeviceType>(
        &self,
        selection: Selection<'_>,
        values: &[T],
    ) -> Result<()> {
        with_bytes(values, |bytes| {
            let loan = self.ordered(|storage, encoder| storage.write(encoder, selection, bytes))?;
            let outcome = loan.wait();
            if outcome.is_err() {
                self.ordered(|storage, _| storage.undo_first_write(selection))?;
            }
            outcome
        })
    }

    /// Gives `read` a symbol's number of elements, and does so again if another thread changes that meanwhile.
    pub(crate) fn with_length<T>(
        &self,
        place: &Place,
        element_bytes: usize,
        read: impl Fn(usize) -> Result<T>,
    ) -> Result<T> {
        loop {
            let size_bytes = self.ordered(|storage, _| storage.size_bytes(place))?;
            match read(size_bytes / element_bytes) {
                Err(error) if error.kind() == ErrorKind::OutOfBounds => {}
                result => return result,
            }
        }
    }

    /// A read of a small symbol may also take its neighbours, so that later reads of those need no transfer.
    pub(super) fn read(&self, selection: Selection<'_>, out: &mut [u8]) -> Result<()> {
        let mut wider = Vec::new();
        match self.read_and_remember(selection, out, Some(&mut wider)) {
            // It may be only the neighbours that failed work should have written.
            Err(error) if !wider.is_empty() && error.kind() != ErrorKind::KernelFault => {
                self.read_and_remember(selection, out, None)
            }
            result => result,
        }
    }

    /// Reads, and updates the host's copy of a small symbol. If the read takes more than the selection, it fills `wider`.
    fn read_and_remember(
        &self,
        selection: Selection<'_>,
        out: &mut [u8],
        mut wider: Option<&mut Vec<u8>>,
    ) -> Result<()> {
        let (loan, receipt) = self.ordered(|storage, encoder| {
            storage.read(encoder, selection, out, wider.as_deref_mut())
        })?;
        loan.wait()?;
        let Some(receipt) = receipt else {
            return Ok(());
        };
        let value = match wider {
            Some(wider) if !wider.is_empty() => {
                out.copy_from_slice(&wider[receipt.wanted.clone()]);
                wider
            }
            _ => &*out,
        };
        self.ordered(|storage, _| storage.remember(selection, receipt, value))
    }
}
