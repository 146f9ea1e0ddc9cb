//! C's standard headers, and the library behind them.

use crate::sources::{Dialect, Source};

/// What the library's names start with.
pub const LIBRARY_PREFIX: &str = "__unitlib_";

/// The header that every C unit starts with.
pub const PREDEFINED: &str = "__predefined.h";

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("include/", $name)))),*] };
}

const HEADERS: &[(&str, &str)] = headers! {
    "__math.h" "__predefined.h" "assert.h" "complex.h" "ctype.h" "errno.h" "fenv.h" "float.h" "inttypes.h"
    "iso646.h" "limits.h" "locale.h" "math.h" "setjmp.h" "signal.h" "stdarg.h" "stdbool.h"
    "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "string.h" "sys/types.h" "time.h" "wchar.h"
};

/// A header, without what OpenCL C has of its own if it is for that. A macro could not say which: one that the source
/// has not defined would cost a question to the driver.
pub fn header(name: &str, dialect: Dialect) -> Option<Source> {
    let (_, text) = HEADERS.iter().find(|(own, _)| *own == name)?;
    Some(Source::new(&format!("<{name}>"), &text.replace("__IS_C__", if dialect == Dialect::C { "1" } else { "0" })))
}

/// A unit of OpenCL C.
pub fn library() -> Source {
    Source::new("library.cl", include_str!("library.cl"))
}
