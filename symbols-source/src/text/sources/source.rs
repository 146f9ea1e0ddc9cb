//! The text of one file, and where it comes from.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lookups::Lookups;
use crate::limits;

/// The text of a file, with the name that messages call it by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) path: Option<PathBuf>,
    pub(crate) text: Arc<String>,
    /// For a main file: where its headers are, if not in the file system.
    #[serde(skip)]
    pub(crate) disk: Option<Arc<dyn Disk>>,
    /// Whether it is one of the library's own headers or units.
    pub(crate) is_standard: bool,
    /// For a main file: what notes the searches for its headers.
    #[serde(skip)]
    pub(crate) lookups: Option<Arc<Lookups>>,
}

/// The language that a unit is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    OpenCl,
    C,
    Cuda,
}

/// Stands in for the file system.
pub trait Disk: std::fmt::Debug + Send + Sync {
    /// The file at `path`, if there is one. Whatever leads to a file, its source has the same `path`.
    fn open(&self, path: &Path) -> io::Result<Option<Source>>;
}

/// The files that a translation has read, by each path that led to one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recording(pub(crate) HashMap<PathBuf, Source>);

impl Disk for Recording {
    fn open(&self, path: &Path) -> io::Result<Option<Source>> {
        Ok(self.0.get(path).cloned())
    }
}

impl Recording {
    /// Each path that led to a file, with the file.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &Source)> {
        self.0.iter().map(|(path, source)| (path.as_path(), source))
    }

    /// Adds what [`files`](Self::files) gave: a path, and the name and the text of its file.
    pub fn add(&mut self, path: PathBuf, name: &str, text: &str) {
        let source = Source {
            path: Some(name.into()),
            ..Source::new(name, text)
        };
        self.0.insert(path, source);
    }

    /// Makes these units find the same files again, whatever has become of those.
    pub fn replay<'a>(self, units: impl IntoIterator<Item = &'a mut Source>) {
        let disk = Arc::new(self);
        for unit in units {
            unit.disk = Some(disk.clone());
        }
    }
}

impl Source {
    /// Text that is held in memory.
    pub fn new(name: &str, text: &str) -> Self {
        Self::of_text(name, text.to_owned())
    }

    fn of_text(name: &str, text: String) -> Self {
        Self {
            name: name.to_owned(),
            path: None,
            disk: None,
            is_standard: false,
            lookups: None,
            text: Arc::new(with_unix_lines(text)),
        }
    }

    /// The bytes of a file: UTF-8, UTF-16 with a byte order mark, or else Latin-1.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Self {
        let text = String::from_utf8(bytes).unwrap_or_else(|error| {
            // The decoder changes to UTF-16 by itself if it finds the mark.
            let (text, ..) = encoding_rs::WINDOWS_1252.decode(error.as_bytes());
            text.into_owned()
        });
        Self::of_text(name, text)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Has every translation of this unit note its searches for headers in what is returned.
    pub fn watch(&mut self) -> Arc<Lookups> {
        self.lookups.insert(Arc::default()).clone()
    }

    /// What a header's [identity](super::Found::identity) is, if that is this main file.
    pub(crate) fn identity(&self) -> Option<PathBuf> {
        match &self.disk {
            Some(_) => self.path.clone(),
            None => self.path.as_ref()?.canonicalize().ok(),
        }
    }

    /// The language of a file that is linked, by the end of its name.
    pub(crate) fn dialect(&self) -> Result<Dialect, String> {
        match Path::new(&self.name)
            .extension()
            .and_then(|extension| extension.to_str())
        {
            Some("c") => Ok(Dialect::C),
            Some("cu" | "CU") => Ok(Dialect::Cuda),
            Some("cl" | "ocl" | "clc") => Ok(Dialect::OpenCl),
            _ => Err(format!(
                "cannot link `{}`: a unit's name must end with `.cl` for OpenCL C, `.c` for C, or `.cu` for CUDA",
                self.name
            )),
        }
    }

    /// Its language as a program's main file. `asked` is that of the options, which is OpenCL C unless `-x` names
    /// another. In place of OpenCL C, a file whose name ends with `.cu` is CUDA.
    pub(crate) fn main_dialect(&self, asked: Dialect) -> Dialect {
        if asked == Dialect::OpenCl && self.dialect() == Ok(Dialect::Cuda) {
            Dialect::Cuda
        } else {
            asked
        }
    }

    /// Reads a file.
    pub fn read(path: &Path) -> io::Result<Self> {
        Self::read_into(path, Vec::with_capacity)
    }

    /// Reads a file into the empty vector that `buffer` makes for its size.
    pub fn read_into(path: &Path, buffer: fn(usize) -> Vec<u8>) -> io::Result<Self> {
        // Opening a pipe can block for ever, and a device may have no end.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > limits::SOURCE_BYTES as u64 {
            return Err(io::Error::other(too_much_source()));
        }
        let mut bytes = buffer(metadata.len() as usize);
        std::fs::File::open(path)?.read_to_end(&mut bytes)?;
        let source = Self::from_bytes(&path.to_string_lossy(), bytes);
        Ok(Self {
            path: Some(path.to_owned()),
            ..source
        })
    }
}

pub fn too_much_source() -> String {
    format!(
        "the source is larger than the limit of {} MiB",
        limits::SOURCE_BYTES >> 20
    )
}

/// Drops the marks that editors put at either end of a file, and turns CRLF and CR into LF.
fn with_unix_lines(mut text: String) -> String {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    text.truncate(text.trim_end_matches('\x1a').len());
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}
