//! Collects the files that a program may include.
//!
//! The preprocessor reads through a [`Gatherer`], which notes each path that led to a file. Replaying those paths
//! gives the same files later, links and `..` included. Another device may take other branches, so every header that
//! a directive names is collected too, if it exists.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::preprocess::normalize;
use crate::text::sources::{Disk, Source};

/// What a quoted name in a `#define` must end with to be taken for a header's.
const HEADER_EXTENSIONS: [&str; 8] = ["h", "cl", "clh", "hcl", "inc", "inl", "hpp", "cuh"];

/// The files of a program. Paths are relative, and written with `/`.
pub struct Gathered {
    /// Each file's path, and where it is on this machine. The main file is first.
    pub files: Vec<(String, PathBuf)>,
    /// Each path that leads to a file, with the file's index.
    pub routes: Vec<(String, usize)>,
    /// The `-I` directories that exist.
    pub include_dirs: Vec<String>,
}

#[derive(Debug)]
pub struct Gatherer {
    root: PathBuf,
    include_dirs: Vec<PathBuf>,
    /// The files that have been read, with their canonical paths.
    files: Mutex<Vec<(Source, PathBuf)>>,
    /// Each path that has led to a file, with the position of that file.
    routes: Mutex<BTreeMap<PathBuf, usize>>,
}

impl Gatherer {
    pub fn new(root: PathBuf, include_dirs: Vec<PathBuf>) -> Self {
        Self {
            root,
            include_dirs,
            files: Mutex::default(),
            routes: Mutex::default(),
        }
    }

    /// Reads a file of the program, whose headers are then found through this gatherer.
    pub fn read_unit(self: &Arc<Self>, file: &Path) -> io::Result<Source> {
        let dir = file.parent().unwrap_or(file).canonicalize()?;
        let path = relative_to(&self.root, &dir).join(file.file_name().unwrap_or_default());
        Ok(Source {
            disk: Some(self.clone()),
            ..self.read(&path)?
        })
    }

    fn read(&self, path: &Path) -> io::Result<Source> {
        let canonical = self.root.join(path).canonicalize()?;
        let mut files = lock(&self.files);
        let index = files
            .iter()
            .position(|(_, other)| *other == canonical)
            .unwrap_or(files.len());
        if index == files.len() {
            files.push((source_at(path, Source::read(&canonical)?), canonical));
        }
        lock(&self.routes).insert(path.to_owned(), index);
        Ok(files[index].0.clone())
    }

    /// How many files have been read.
    pub fn count(&self) -> usize {
        lock(&self.files).len()
    }

    pub fn finish(&self) -> Gathered {
        // The list grows as it is read.
        let mut next = 0;
        while next < self.count() {
            let source = lock(&self.files)[next].0.clone();
            self.follow_directives(&source);
            next += 1;
        }
        let path_of = |source: &Source| portable(source.path.as_deref().unwrap_or(Path::new("")));
        Gathered {
            files: std::mem::take(&mut *lock(&self.files))
                .into_iter()
                .map(|(source, canonical)| (path_of(&source), canonical))
                .collect(),
            routes: std::mem::take(&mut *lock(&self.routes))
                .into_iter()
                .map(|(path, index)| (portable(&path), index))
                .collect(),
            include_dirs: self.include_dirs.iter().map(|dir| portable(dir)).collect(),
        }
    }

    /// Reads every header that a directive of `source` may name.
    fn follow_directives(&self, source: &Source) {
        let beside = source.path.as_deref().and_then(Path::parent);
        let mut dirs: Vec<&Path> = self.include_dirs.iter().map(PathBuf::as_path).collect();
        dirs.extend(beside);
        dirs.push(Path::new(""));
        let text = source.text.replace("\\\n", "");
        for name in text.lines().flat_map(header_names) {
            let name = name.replace('\\', "/");
            // Every match is kept, since `#include_next` goes past the first.
            for dir in &dirs {
                // A header that cannot be read is only an error for a device that includes it.
                _ = self.open(&dir.join(&name));
            }
        }
    }
}

impl Disk for Gatherer {
    fn open(&self, path: &Path) -> io::Result<Option<Source>> {
        let is_there = self
            .root
            .join(path)
            .metadata()
            .is_ok_and(|metadata| !metadata.is_dir());
        is_there.then(|| self.read(path)).transpose()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The headers that a line may name, if it is a directive.
fn header_names(line: &str) -> Vec<&str> {
    let Some((_, directive)) = line.split_once('#') else {
        return Vec::new();
    };
    let is_include =
        directive.trim_start().starts_with("include") || directive.contains("__has_include");
    let is_header = |name: &&str| {
        is_include
            || name
                .rsplit_once('.')
                .is_some_and(|(_, extension)| HEADER_EXTENSIONS.contains(&extension))
    };
    let quoted = directive.split('"').skip(1).step_by(2);
    let angled = directive
        .split('<')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('>')?.0));
    quoted.chain(angled).filter(is_header).collect()
}

/// The source, as a file at `path`.
pub fn source_at(path: &Path, source: Source) -> Source {
    Source {
        name: portable(&normalize(path)),
        path: Some(path.to_owned()),
        ..source
    }
}

/// The way from one canonical path to another.
pub fn relative_to(root: &Path, path: &Path) -> PathBuf {
    let shared = root
        .components()
        .zip(path.components())
        .take_while(|(a, b)| a == b)
        .count();
    if shared == 0 {
        return path.to_owned();
    }
    root.components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect()
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
