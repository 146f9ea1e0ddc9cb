//! Loads each of a program's files once, from memory, from disk or from the standard headers.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::standard::{self, foreign};
use crate::text::diagnostic::{Fault, Result};
use crate::text::sources::{
    Dialect, Disk, File, Found, Lookups, Outcome, Pos, Recording, Source, Sources, too_much_source,
};

/// The files read so far. They outlive a pass, so that each is read once.
pub struct Files {
    pub sources: Sources,
    /// The in-memory headers, by their normalised names.
    headers: FxHashMap<PathBuf, Source>,
    loaded: FxHashMap<Key, Rc<File>>,
    disk: Option<Arc<dyn Disk>>,
    lookups: Option<Arc<Lookups>>,
    pub recording: Recording,
    /// The headers that were not found, and that may have had device code. Each has its `<` and `>`.
    pub skipped: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Memory(PathBuf),
    Disk(PathBuf),
    Option(String),
    Standard(String, Dialect),
}

impl Files {
    pub fn new(headers: &[Source]) -> Self {
        let headers = headers
            .iter()
            .map(|header| (normalize(Path::new(&header.name)), header.clone()))
            .collect();
        Self {
            sources: Sources::default(),
            headers,
            loaded: FxHashMap::default(),
            disk: None,
            lookups: None,
            recording: Recording::default(),
            skipped: Vec::new(),
        }
    }

    /// Starts a unit that has in-memory headers of its own, and may have seen other text in the same files.
    pub fn start_apart(&mut self, headers: &[Source]) {
        self.headers = Self::new(headers).headers;
        self.loaded.clear();
    }

    /// Adds a unit's main file, which a header may include again.
    pub fn main(&mut self, source: &Source) -> Option<Rc<File>> {
        let file = self.sources.add(source.clone())?;
        self.disk = source.disk.clone();
        self.lookups = source.lookups.clone();
        if let Some(path) = source.identity() {
            self.loaded.insert(Key::Disk(path), file.clone());
        }
        Some(file)
    }

    fn load(
        &mut self,
        key: Key,
        pos: Pos,
        read: impl FnOnce() -> Result<Source>,
    ) -> Result<Rc<File>> {
        if let Some(file) = self.loaded.get(&key) {
            return Ok(file.clone());
        }
        let file = self
            .sources
            .add(read()?)
            .ok_or_else(|| Fault::new(pos, too_much_source()))?;
        self.loaded.insert(key, file.clone());
        Ok(file)
    }

    /// Makes a file of the text of one `-D` or `-U`.
    pub(super) fn option(&mut self, text: &str, pos: Pos) -> Result<Rc<File>> {
        self.load(Key::Option(text.to_owned()), pos, || {
            Ok(Source::new("<build options>", text))
        })
    }

    pub(super) fn standard(
        &mut self,
        name: &str,
        dialect: Dialect,
        pos: Pos,
    ) -> Result<Option<Rc<File>>> {
        let Some(header) = standard::header(name, dialect) else {
            return Ok(None);
        };
        let key = Key::Standard(name.to_owned(), dialect);
        self.load(key, pos, || Ok(header)).map(Some)
    }

    pub(super) fn in_memory(&mut self, path: &Path, pos: Pos) -> Result<Option<Rc<File>>> {
        let path = normalize(path);
        let Some(header) = self.headers.get(&path).cloned() else {
            return Ok(None);
        };
        self.load(Key::Memory(path), pos, || Ok(header)).map(Some)
    }

    /// Looks for a file, and notes the outcome for the cache of builds and for a replay.
    pub(super) fn on_disk(&mut self, path: &Path, pos: Pos) -> Result<Option<Rc<File>>> {
        let read = self.read(path, pos);
        if let Some(lookups) = &self.lookups {
            let outcome = match &read {
                Ok(Some((identity, file))) => Outcome::File {
                    identity,
                    text: &file.source.text,
                },
                Ok(None) => Outcome::Nothing,
                Err(_) => Outcome::Unreadable,
            };
            lookups.add(path, &outcome);
        }
        let Some((_, file)) = read? else {
            return Ok(None);
        };
        self.recording
            .0
            .insert(path.to_owned(), file.source.clone());
        Ok(Some(file))
    }

    /// Whether a directory has the host's standard library, as `/usr/include` does. Only the host's compiler can read that.
    pub(super) fn is_of_host(&mut self, dir: &Path, pos: Pos) -> bool {
        let mut has = |name: &&str| matches!(self.on_disk(&dir.join(name), pos), Ok(Some(_)));
        let mut signs = foreign::SIGNS_OF_HOST.iter();
        signs.any(|names| names.iter().all(&mut has))
    }

    /// The file with its identity. One that has been read before, by any path, is not read again.
    fn read(&mut self, path: &Path, pos: Pos) -> Result<Option<(PathBuf, Rc<File>)>> {
        let unreadable =
            |error| Fault::new(pos, format!("cannot read `{}`: {error}", path.display()));
        let Some(found) = Found::at(self.disk.as_deref(), path).map_err(unreadable)? else {
            return Ok(None);
        };
        let identity = found.identity.clone();
        let file = self.load(Key::Disk(identity.clone()), pos, || {
            found.read(path).map_err(unreadable)
        })?;
        Ok(Some((identity, file)))
    }
}

/// Resolves `.` and `..` in the name of an in-memory header.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}
