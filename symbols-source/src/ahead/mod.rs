//! Reads a program ahead of time, when there is no driver and Rust's symbols and structs are not known yet.
//!
//! [`inspect`] gives the kernels' signatures, and the files that the program needs. Once those are [`Embedded`] in an
//! executable, the program is translated like any other.

mod assumed;
mod embedded;
mod gather;
mod mirror;
mod mirroring;
mod names;
mod signature;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use self::embedded::Embedded;
pub use self::gather::Gathered;
pub use self::mirror::{Body, Definition, Handle, Member, Mirror, Shape};
pub use self::signature::{Signature, signatures_agree, spell_signature};

use self::assumed::AssumedDriver;
use self::gather::{Gatherer, relative_to};
use self::mirroring::{Mirroring, Mirrors};
use self::names::TypeNames;
use crate::check::Environment;
use crate::interface::extras::NamedTypes;
use crate::pipeline::objects;
use crate::pipeline::read::Reader;
use crate::pipeline::request::Request;
use crate::plan::parameters;
use crate::settings::device::Device;
use crate::settings::options::Options;
use crate::settings::purpose::Purpose;
use crate::syntax::Exporter;
use crate::text::diagnostic::Diagnostic;
use crate::text::names::as_written;
use crate::text::sources::{Dialect, Source};

/// What is known of a program before it is built.
pub struct Inspection {
    /// The kernels, in the order of the source.
    pub kernels: Vec<Signature>,
    /// The main file, those that are linked, and their headers.
    pub gathered: Gathered,
    /// The source's types and symbols. The mirror is empty unless it was asked for.
    pub mirror: Mirror,
}

/// Preprocesses and parses the file `main`, and each that is `linked`, for a plain OpenCL 1.2 device with doubles.
///
/// Each `-I` directory is looked for in `bases`, in order. Files are named from `package` if `main` is in it, and
/// otherwise from `main`'s own directory. Only if the caller `wants_types` are the source's types and symbols gathered.
pub fn inspect(
    main: &Path,
    linked: &[PathBuf],
    options: &str,
    bases: &[PathBuf],
    package: &Path,
    wants_types: bool,
) -> Result<Inspection, Vec<Diagnostic>> {
    let root = root_dir(main, package).map_err(unreadable)?;
    let mut options = Options::parse(options).map_err(|error| vec![error])?;
    options.include_dirs = existing_dirs(&options.include_dirs, bases, &root);
    let gatherer = Arc::new(Gatherer::new(root, options.include_dirs.clone()));
    let mut sources = vec![gatherer.read_unit(main).map_err(unreadable)?];
    for file in linked {
        sources.push(gatherer.read_unit(file).map_err(unreadable)?);
    }
    if gatherer.count() < sources.len() {
        return Err(vec![Diagnostic::error("a file is listed twice")]);
    }

    let mut driver = AssumedDriver::new(&options);
    let device = Device {
        most_allocation_bytes: usize::MAX,
        ..Device::default()
    };
    let request = Request::alone(&sources[0], &options, &device);
    let structs = request.structs();
    let environment = request
        .environment(&structs, &mut driver)
        .map_err(|error| vec![error])?;
    let mut reader = Reader::new(&[], &mut driver);
    let mut kernels = Vec::new();
    let mut mirrors = wants_types.then(Mirrors::default);
    // Each unit is read alone, since to link them would take Rust's symbols.
    for (position, source) in sources.iter().enumerate() {
        let dialect = if position == 0 {
            Ok(source.main_dialect(options.dialect))
        } else {
            source.dialect()
        };
        let dialect = dialect.map_err(|message| vec![Diagnostic::error(message)])?;
        kernels.extend(read_unit(
            &mut reader,
            source,
            dialect,
            &options,
            &environment,
            mirrors.as_mut(),
        )?);
    }
    // Several units can launch one instantiation.
    let mut names = FxHashSet::default();
    kernels.retain(|kernel| names.insert(kernel.name.clone()) || !kernel.is_only_launched);
    Ok(Inspection {
        kernels,
        gathered: gatherer.finish(),
        mirror: mirrors.unwrap_or_default().mirror,
    })
}

fn unreadable(cause: io::Error) -> Vec<Diagnostic> {
    vec![Diagnostic::error(format!("cannot read the file: {cause}"))]
}

/// The canonical directory from which files are named.
fn root_dir(main: &Path, package: &Path) -> io::Result<PathBuf> {
    let dir = main.parent().unwrap_or(main).canonicalize()?;
    match package.canonicalize() {
        Ok(package) if dir.starts_with(&package) => Ok(package),
        _ => Ok(dir),
    }
}

/// Each of `dirs` that is found in one of the `bases`, as a path from `root`.
fn existing_dirs(dirs: &[PathBuf], bases: &[PathBuf], root: &Path) -> Vec<PathBuf> {
    let find = |dir: &PathBuf| {
        bases
            .iter()
            .find_map(|base| base.join(dir).canonicalize().ok())
    };
    let found = dirs.iter().filter_map(find);
    found.map(|dir| relative_to(root, &dir)).collect()
}

/// Returns a unit's kernels, and adds its types and symbols to any `mirrors`.
fn read_unit(
    reader: &mut Reader<'_>,
    source: &Source,
    dialect: Dialect,
    options: &Options,
    environment: &Environment<'_>,
    mirrors: Option<&mut Mirrors>,
) -> Result<Vec<Signature>, Vec<Diagnostic>> {
    reader.extras.named_types = mirrors.is_some().then(NamedTypes::default);
    let tokens = reader.tokens(source, dialect, options, environment, Purpose::Signatures)?;
    let extras = std::mem::take(&mut reader.extras);
    let mut module = reader.parse(tokens, environment)?;
    let mut bound = extras.textures;
    // A struct that has an image has no layout before this. The build reports any faults, with Rust's names known.
    if mirrors.is_some()
        && let Ok(Some(mut objects)) = objects::find(&module)
    {
        module = reader.parse(objects.edit(module.text), environment)?;
        bound.extend(objects.slots);
    }
    let mut exporter = Exporter::new(&module, &[]);
    let signature = |kernel| {
        let name = as_written(module.function_name(kernel));
        Signature {
            is_only_launched: extras.only_launched.contains(&name),
            parameters: parameters(&module, &mut exporter, kernel),
            shapes: Vec::new(),
            name,
        }
    };
    let mut signatures: Vec<_> = module.kernels().map(signature).collect();
    if let Some((mirrors, named)) = mirrors.zip(extras.named_types) {
        let is_users = |at| reader.is_users(module.text.pos(at));
        let names = match dialect {
            Dialect::Cuda => TypeNames::of_cuda(&module, named),
            _ => TypeNames::of_c(&module, &is_users),
        };
        let mut mirroring = Mirroring::new(&module, names, mirrors);
        for (signature, kernel) in signatures.iter_mut().zip(module.kernels()) {
            signature.shapes = mirroring.parameters(kernel);
        }
        mirroring.finish(&bound, &is_users);
    }
    Ok(signatures)
}
