//! Gives each check a site in the launch's record of faults, which has the words for its message.

use crate::interface::fault::Site;
use crate::plan::Faults;
use crate::syntax::ExprId;

/// What is done with an lvalue or a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// Only its address is taken.
    Address,
    /// One of CUDA's references is bound to it.
    Reference,
}

impl Use {
    /// `name` is that of the array or the pointer. `element_bytes` is the size of what a pointer leads to.
    pub fn site(
        self,
        faults: &mut Faults,
        place: ExprId,
        name: String,
        element_bytes: usize,
    ) -> u32 {
        let noun = match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Address => "subscript",
            Self::Reference => "reference",
        };
        let site = Site {
            message: noun.to_owned(),
            name,
            element_bytes,
            ..Site::default()
        };
        faults.add_site(place, site)
    }
}
