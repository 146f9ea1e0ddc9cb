//! The files of one program, and positions in them.
//!
//! Each file is held as the user wrote it, for messages, and after C's first two translation phases (trigraphs and
//! line splices), for the lexer. A [`Pos`] is an offset into all the spliced files laid end to end.

mod lookups;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::lookups::{Found, Lookup, Lookups, Outcome, fingerprint_at};
use crate::limits;
use crate::location::Location;
use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pos(pub u32);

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
        units
            .into_iter()
            .for_each(|unit| unit.disk = Some(disk.clone()));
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
            encoding_rs::WINDOWS_1252
                .decode(error.as_bytes())
                .0
                .into_owned()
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

    /// What a header's [`Found::identity`] is, if that is this main file.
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

    /// Its language as a program's main file. That is OpenCL C, unless `-x` names another or its name ends with `.cu`.
    pub(crate) fn main_dialect(&self, options: &Options) -> Dialect {
        if options.dialect == Dialect::OpenCl && self.dialect() == Ok(Dialect::Cuda) {
            Dialect::Cuda
        } else {
            options.dialect
        }
    }

    /// Reads a file.
    pub fn read(path: &Path) -> io::Result<Self> {
        // Opening a pipe can block for ever, and a device may have no end.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > limits::SOURCE_BYTES as u64 {
            return Err(io::Error::other(too_much_source()));
        }
        let source = Self::from_bytes(&path.to_string_lossy(), std::fs::read(path)?);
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

pub struct File {
    pub source: Source,
    pub start: Pos,
    pub spliced: Arc<String>,
    /// Offsets in the spliced and the written text, after each place where the two drift apart.
    shifts: Vec<(u32, u32)>,
    line_starts: OnceCell<Vec<u32>>,
}

impl File {
    fn written_offset(&self, pos: Pos) -> usize {
        let offset = pos.0 - self.start.0;
        let shifts = &self.shifts[..self
            .shifts
            .partition_point(|&(spliced, _)| spliced <= offset)];
        let (spliced, written) = shifts.last().copied().unwrap_or_default();
        (written + (offset - spliced)) as usize
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines =
                memchr::memchr_iter(b'\n', self.source.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }

    /// The line of `pos`, from 1.
    pub fn line(&self, pos: Pos) -> usize {
        let offset = self.written_offset(pos);
        self.line_starts()
            .partition_point(|&start| start as usize <= offset)
    }
}

#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<Rc<File>>,
    size_bytes: usize,
}

impl Sources {
    /// Returns `None` when the file would take the total past the limit.
    pub fn add(&mut self, source: Source) -> Option<Rc<File>> {
        if self.size_bytes + source.text.len() > limits::SOURCE_BYTES {
            return None;
        }
        let (spliced, shifts) = splice(&source.text);
        let start = Pos(self.size_bytes as u32);
        self.size_bytes += spliced.len() + 1;
        let file = Rc::new(File {
            source,
            start,
            spliced,
            shifts,
            line_starts: OnceCell::new(),
        });
        self.files.push(file.clone());
        Some(file)
    }

    pub fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    /// Whether any file has this text, even in a comment.
    pub fn mention(&self, text: &str) -> bool {
        let has_text = |file: &Rc<File>| file.spliced.contains(text);
        self.files.iter().any(has_text)
    }

    /// Where a position of the first file is in its text as written.
    pub fn offset_in_first(&self, pos: Pos) -> usize {
        self.files[0].written_offset(pos)
    }

    pub fn file_of(&self, pos: Pos) -> Option<&File> {
        let earlier = &self.files[..self.files.partition_point(|file| file.start.0 <= pos.0)];
        earlier.last().map(Rc::as_ref)
    }

    /// Whether a position is in one of the library's own files.
    pub fn is_standard(&self, pos: Pos) -> bool {
        self.file_of(pos)
            .is_some_and(|file| file.source.is_standard)
    }

    pub fn locate(&self, pos: Pos) -> Option<Location> {
        let file = self.file_of(pos)?;
        let line = file.line(pos);
        let line_start = file.line_starts()[line - 1] as usize;
        let text = file.source.text[line_start..].split('\n').next()?;
        let before = text.get(..file.written_offset(pos) - line_start)?;
        Some(Location::new(
            &file.source.name,
            line,
            before,
            &text[before.len()..],
        ))
    }
}

/// Replaces trigraphs and removes each backslash that ends a line.
fn splice(written: &Arc<String>) -> (Arc<String>, Vec<(u32, u32)>) {
    let bytes = written.as_bytes();
    let (mut spliced, mut shifts, mut copied) = (String::new(), Vec::new(), 0);
    for at in memchr::memchr2_iter(b'\\', b'?', bytes) {
        let (character, mut end) = match bytes[at..] {
            _ if at < copied => continue,
            [b'\\', ..] => ('\\', at + 1),
            [b'?', b'?', third, ..] => {
                match b"=/'()!<>-".iter().position(|&known| known == third) {
                    Some(index) => (char::from(b"#\\^[]|{}~"[index]), at + 3),
                    None => continue,
                }
            }
            _ => continue,
        };
        let blanks = bytes[end..]
            .iter()
            .take_while(|&&byte| byte == b' ' || byte == b'\t')
            .count();
        let joins_lines = character == '\\' && bytes.get(end + blanks) == Some(&b'\n');
        if !joins_lines && end == at + 1 {
            continue;
        }
        spliced.push_str(&written[copied..at]);
        if joins_lines {
            end += blanks + 1;
        } else {
            spliced.push(character);
        }
        copied = end;
        shifts.push((spliced.len() as u32, end as u32));
    }
    if shifts.is_empty() {
        return (written.clone(), shifts);
    }
    spliced.push_str(&written[copied..]);
    (Arc::new(spliced), shifts)
}
