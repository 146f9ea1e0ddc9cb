//! Reads a program ahead of time, when there is no driver and Rust's symbols and structs are not known yet.
//!
//! [`inspect`] gives the kernels' signatures, and the files that the program needs. Once those are [`Embedded`] in an
//! executable, the program is translated like any other.

mod assumed;
mod embedded;
mod gather;
mod signature;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use self::embedded::Embedded;
pub use self::gather::Gathered;
pub use self::signature::{Signature, signatures_agree, spell_signature};

use self::assumed::AssumedDriver;
use self::gather::{Gatherer, relative_to};
use crate::cuda::rename_markers;
use crate::diagnostic::{Diagnostic, Severity};
use crate::parse::{Environment, check_syntax, parse};
use crate::sources::Source;
use crate::translate::{locate, run_preprocessor};
use crate::{Catalog, Device, Options};

/// What is known of a program before it is built.
pub struct Inspection {
    /// In the order of the source.
    pub kernels: Vec<Signature>,
    /// The main file and its headers.
    pub gathered: Gathered,
}

/// Preprocesses and parses the file `main` for a plain OpenCL 1.2 device with doubles.
///
/// Each `-I` directory is looked for in `bases`, in order. Files are named from `package` if `main` is in it, and
/// otherwise from `main`'s own directory.
pub fn inspect(main: &Path, options: &str, bases: &[PathBuf], package: &Path) -> Result<Inspection, Vec<Diagnostic>> {
    let unreadable = |cause| vec![Diagnostic::error(format!("cannot read the file: {cause}"))];
    let dir = main.parent().unwrap_or(main).canonicalize().map_err(unreadable)?;
    let root = package.canonicalize().ok().filter(|package| dir.starts_with(package)).unwrap_or_else(|| dir.clone());

    let mut options = Options::parse(options).map_err(|error| vec![error])?;
    let find = |dir: &PathBuf| bases.iter().find_map(|base| base.join(dir).canonicalize().ok());
    options.include_dirs = options.include_dirs.iter().filter_map(find).map(|dir| relative_to(&root, &dir)).collect();

    let path = relative_to(&root, &dir).join(main.file_name().unwrap_or_default());
    let gatherer = Rc::new(Gatherer::new(root, options.include_dirs.clone()));
    let source = Source { disk: Some(gatherer.clone()), ..gatherer.read(&path).map_err(unreadable)? };
    let (mut preprocessed, sources) = run_preprocessor(&source, &[], &options, &mut AssumedDriver::new(&options))?;

    rename_markers(&mut preprocessed);
    let environment = Environment {
        catalog: &Catalog::default(),
        symbols: &[],
        structs: &[],
        device: &Device::default(),
        has_double_literals: !options.has("-cl-single-precision-constant"),
    };
    let unit = parse(preprocessed, &environment).and_then(|unit| check_syntax(&unit).map(|()| unit));
    let unit = unit.map_err(|fault| locate(vec![fault], Severity::Error, &sources))?;
    Ok(Inspection { kernels: signature::of_kernels(&unit), gathered: gatherer.finish() })
}
