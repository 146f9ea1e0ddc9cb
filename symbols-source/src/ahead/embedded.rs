//! A program's files, kept in the executable.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::gather::source_at;
use crate::settings::options::Options;
use crate::text::diagnostic::Diagnostic;
use crate::text::sources::{Disk, Source};

/// What was [`Gathered`](super::Gathered), as static data.
#[derive(Clone, Copy, Debug)]
pub struct Embedded {
    /// Each file's path and bytes. The main file is first.
    pub files: &'static [(&'static str, &'static [u8])],
    /// How many of the files after the main one are units to link.
    pub linked: usize,
    /// Each path that leads to a file, with the file's index.
    pub routes: &'static [(&'static str, usize)],
    /// These replace the `-I` directories of `options`.
    pub include_dirs: &'static [&'static str],
    /// The build options.
    pub options: &'static str,
}

impl Embedded {
    /// The main file, and the units to link. The other files are found through these.
    pub fn sources(&self) -> (Source, Vec<Source>) {
        let disk = Arc::new(EmbeddedDisk {
            embedded: *self,
            decoded: vec![OnceLock::new(); self.files.len()],
        });
        let unit = |index| Source {
            disk: Some(disk.clone()),
            ..disk.file(index)
        };
        (unit(0), (1..=self.linked).map(unit).collect())
    }

    /// The parsed build options.
    pub fn options(&self) -> Result<Options, Diagnostic> {
        let mut options = Options::parse(self.options)?;
        options.include_dirs = self.include_dirs.iter().map(PathBuf::from).collect();
        Ok(options)
    }
}

#[derive(Debug)]
struct EmbeddedDisk {
    embedded: Embedded,
    decoded: Vec<OnceLock<Source>>,
}

impl EmbeddedDisk {
    fn file(&self, index: usize) -> Source {
        let (path, bytes) = self.embedded.files[index];
        self.decoded[index]
            .get_or_init(|| source_at(Path::new(path), Source::from_bytes("", bytes.to_vec())))
            .clone()
    }
}

impl Disk for EmbeddedDisk {
    fn open(&self, path: &Path) -> io::Result<Option<Source>> {
        let mut routes = self.embedded.routes.iter();
        match routes.find(|(route, _)| Path::new(route) == path) {
            Some(&(_, index)) => Ok(Some(self.file(index))),
            // What happens to be in the working directory must not change the program.
            None if path.is_absolute() && path.is_file() => {
                Source::read(&path.canonicalize()?).map(Some)
            }
            None => Ok(None),
        }
    }
}
