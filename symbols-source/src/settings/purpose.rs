//! What a unit is read for.

/// Decides how much of a CUDA unit is translated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The unit is the whole program.
    Alone,
    /// Other units may call its functions.
    Linked,
    /// Only its kernels' signatures are wanted, and Rust's names are not known.
    Signatures,
}

#[cfg(feature = "cuda")]
impl Purpose {
    pub fn is_linked(self) -> bool {
        self != Self::Alone
    }

    pub fn guesses_types(self) -> bool {
        self == Self::Signatures
    }
}
