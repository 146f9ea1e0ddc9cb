//! The files of one program, and positions in them.
//!
//! Each file is held as the user wrote it, for messages, and after C's first two translation phases (trigraphs and
//! line splices), for the lexer. A [`Pos`] is an offset into all the spliced files laid end to end.

mod file;
mod found;
mod lookups;
mod source;

pub use self::file::{File, Pos, Sources};
pub use self::found::{Found, fingerprint_at};
pub use self::lookups::{Lookup, Lookups, Outcome};
pub use self::source::{Dialect, Disk, Recording, Source, too_much_source};
