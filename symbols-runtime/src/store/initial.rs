//! Initial values.

use std::borrow::Cow;
use std::sync::Arc;

/// A symbol's value at the start and after a reset.
#[derive(Clone)]
pub enum Initial {
    /// All zeros.
    Zero,
    /// These bytes, as many times as it takes.
    Repeated(fn() -> Cow<'static, [u8]>),
    /// These bytes, and then zeros.
    Leading(Arc<Vec<u8>>),
}

impl Initial {
    /// The bytes that the value starts with. There are none for zeros.
    pub(super) fn pattern(&self) -> Pattern {
        match self {
            Self::Zero => Pattern::Made(Cow::Borrowed(&[])),
            Self::Repeated(bytes) => Pattern::Made(bytes()),
            Self::Leading(bytes) => Pattern::Shared(bytes.clone()),
        }
    }

    /// Writes the value over zeros.
    pub(super) fn write(&self, out: &mut [u8]) {
        let pattern = self.pattern();
        let bytes = pattern.as_ref();
        match self {
            Self::Repeated(_) if !bytes.is_empty() => {
                for chunk in out.chunks_exact_mut(bytes.len()) {
                    chunk.copy_from_slice(bytes);
                }
            }
            _ => out[..bytes.len()].copy_from_slice(bytes),
        }
    }
}

/// The bytes that an initial value starts with, in a form that a transfer can keep.
pub(super) enum Pattern {
    Made(Cow<'static, [u8]>),
    Shared(Arc<Vec<u8>>),
}

impl Pattern {
    pub fn is_zero(&self) -> bool {
        self.as_ref().iter().all(|&byte| byte == 0)
    }
}

impl AsRef<[u8]> for Pattern {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Made(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}
