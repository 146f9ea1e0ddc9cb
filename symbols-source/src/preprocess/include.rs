//! Finds headers and keeps the include stack.
//!
//! `"name"` is looked for beside the including file first. Then both forms try the in-memory headers, each `-I`
//! directory, the working directory, which drivers also search, and last the standard headers.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::directive::Conditional;
use crate::diagnostic::{Fault, Result};
use crate::lex::Lexer;
use crate::limits;
use crate::names::n;
use crate::sources::{
    Dialect, Disk, File, Found, Lookups, Outcome, Pos, Recording, Source, Sources, too_much_source,
};
use crate::standard;
use crate::token::{Kind, Spacing, Token};

/// The files read so far. They outlive a pass, so that each is read once.
pub struct Files {
    pub sources: Sources,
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

    pub(super) fn option(&mut self, text: &str, pos: Pos) -> Result<Rc<File>> {
        self.load(Key::Option(text.to_owned()), pos, || {
            Ok(Source::new("<build options>", text))
        })
    }

    fn in_memory(&mut self, path: &Path, pos: Pos) -> Result<Option<Rc<File>>> {
        let path = normalize(path);
        let Some(header) = self.headers.get(&path).cloned() else {
            return Ok(None);
        };
        self.load(Key::Memory(path), pos, || Ok(header)).map(Some)
    }

    fn on_disk(&mut self, path: &Path, pos: Pos) -> Result<Option<Rc<File>>> {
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
    fn is_of_host(&mut self, dir: &Path, pos: Pos) -> bool {
        let mut has = |name: &&str| matches!(self.on_disk(&dir.join(name), pos), Ok(Some(_)));
        let mut signs = standard::SIGNS_OF_HOST.iter();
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

pub struct OpenFile {
    file: Rc<File>,
    pub lexer: Lexer,
    pub conditionals: Vec<Conditional>,
    /// The index of the search directory that it was found in, for `#include_next`.
    found_in: Option<usize>,
    pub presumed_name: String,
    line_shift: i64,
}

impl OpenFile {
    pub fn start(&self) -> Pos {
        self.file.start
    }

    pub fn is_standard(&self) -> bool {
        self.file.source.path.is_none()
            && self.file.source.name.starts_with('<')
            && self.file.source.name.ends_with(".h>")
    }

    /// The bytes read, and the bytes that there are.
    pub fn progress(&self) -> (usize, usize) {
        (
            (self.lexer.pos().0 - self.file.start.0) as usize,
            self.file.spliced.len().max(1),
        )
    }

    pub fn presumed_line(&self, pos: Pos) -> i64 {
        let is_here = (self.file.start.0..=self.lexer.pos().0).contains(&pos.0);
        self.file.line(if is_here { pos } else { self.lexer.pos() }) as i64 + self.line_shift
    }

    /// Carries out `#line`.
    pub fn renumber(&mut self, next_line: u32, name: Option<String>) {
        self.line_shift = i64::from(next_line) - 1 - self.file.line(self.lexer.pos()) as i64;
        if let Some(name) = name {
            self.presumed_name = name;
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn file(&mut self) -> &mut OpenFile {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }

    pub(super) fn enter(
        &mut self,
        file: Rc<File>,
        found_in: Option<usize>,
        pos: Pos,
    ) -> Result<()> {
        self.charge_reading(&file, pos)?;
        if self.open.len() > limits::INCLUDE_DEPTH {
            let message = format!(
                "includes are nested deeper than the limit of {}",
                limits::INCLUDE_DEPTH
            );
            return Err(Fault::new(pos, message + "; does a header include itself?"));
        }
        let mut lexer = Lexer::new(file.spliced.clone(), file.start);
        lexer.is_cpp = self.dialect == Dialect::Cuda;
        let presumed_name = file.source.name.clone();
        self.open.push(OpenFile {
            file,
            lexer,
            conditionals: Vec::new(),
            found_in,
            presumed_name,
            line_shift: 0,
        });
        Ok(())
    }

    pub(super) fn include(&mut self, pos: Pos, is_next: bool) -> Result<()> {
        let written = self.file().lexer.header_name()?;
        let line = self.rest_of_line()?;
        if self.in_arguments {
            return Err(Fault::new(
                pos,
                "`#include` cannot be inside the arguments of a macro",
            ));
        }
        let name = match written {
            Some(name) => name,
            None => {
                let tokens = self.expand_all(line, pos)?;
                self.header_name(&tokens, pos)?
            }
        };
        self.include_named(&name, is_next, pos)
    }

    /// The header name that expanded tokens spell, with its delimiters.
    pub(super) fn header_name(&self, tokens: &[Token], pos: Pos) -> Result<String> {
        match (
            tokens.first(),
            tokens.iter().position(|token| token.name == n::GT),
        ) {
            (Some(&string), _)
                if string.kind == Kind::String && self.text(string).starts_with('"') =>
            {
                Ok(self.text(string).to_owned())
            }
            (Some(open), Some(close)) if open.name == n::LT => {
                let space = |token: &Token| {
                    if token.spacing == Spacing::None {
                        ""
                    } else {
                        " "
                    }
                };
                let inside: String = tokens[1..close]
                    .iter()
                    .flat_map(|token| [space(token), self.text(*token)])
                    .collect();
                Ok(format!("<{inside}>"))
            }
            _ => Err(Fault::new(
                pos,
                "expected a header name, as \"name\" or <name>",
            )),
        }
    }

    pub(super) fn include_named(&mut self, name: &str, is_next: bool, pos: Pos) -> Result<()> {
        let path = &name[1..name.len() - 1];
        if standard::parts::is_part(path)
            && self.file().is_standard()
            && let Some(parts) = &mut self.parts
        {
            parts.push(path.to_owned());
            return Ok(());
        }
        match self.find_header(name, is_next, pos)? {
            Some((file, _)) if self.once.contains(&file.start.0) => Ok(()),
            Some((file, found_in)) => self.enter(file, found_in, pos),
            None if self.dialect == Dialect::Cuda && standard::is_of_host_or_toolkit(path) => {
                Ok(())
            }
            None if self.dialect == Dialect::Cuda && name.starts_with('<') => {
                if !self.files.skipped.iter().any(|other| other == name) {
                    self.files.skipped.push(name.to_owned());
                }
                let message = format!(
                    "the header {name} is not found, and is skipped; if device code needs it, name its directory with `-I`"
                );
                self.warn(Fault::new(pos, message))
            }
            None => Err(Fault::new(
                pos,
                format!(
                    "cannot find the header {name}; name its directory with `-I`, or if only host code needs it, supply an \
                     empty one: an empty file in such a directory, or `.header({path:?}, \"\")` from Rust"
                ),
            )),
        }
    }

    pub(super) fn find_header(
        &mut self,
        name: &str,
        is_next: bool,
        pos: Pos,
    ) -> Result<Option<(Rc<File>, Option<usize>)>> {
        self.charge_search(pos)?;
        let path = &name[1..name.len() - 1];
        // A project's own `math.h` must not come between the standard headers.
        let is_skipped =
            self.dialect == Dialect::Cuda && name.starts_with('<') && standard::is_of_toolkit(path);
        let is_own = [standard::PREDEFINED, standard::CUDA].contains(&path)
            || is_skipped
            || self.parts.is_none()
            || self.file().is_standard();
        let found = if is_own {
            None
        } else {
            self.search(Path::new(path), name.starts_with('"'), is_next, pos)?
        };
        if found.is_none() && path.contains('\\') {
            return self.search(
                Path::new(&path.replace('\\', "/")),
                name.starts_with('"'),
                is_next,
                pos,
            );
        }
        let Some(header) = standard::header(path, self.dialect).filter(|_| found.is_none()) else {
            return Ok(found);
        };
        self.out.needs_library = true;
        Ok(Some((
            self.files
                .load(Key::Standard(path.to_owned(), self.dialect), pos, || {
                    Ok(header)
                })?,
            None,
        )))
    }

    fn search(
        &mut self,
        path: &Path,
        is_quoted: bool,
        is_next: bool,
        pos: Pos,
    ) -> Result<Option<(Rc<File>, Option<usize>)>> {
        let includer = self.file().file.clone();
        let beside = |includer: &Path| includer.parent().unwrap_or(Path::new("")).join(path);
        let mut near = match &includer.source.path {
            _ if !is_quoted || is_next => None,
            Some(_) if self.options.is_memory_only => None,
            Some(includer) => self.files.on_disk(&beside(includer), pos)?,
            None => self
                .files
                .in_memory(&beside(Path::new(&includer.source.name)), pos)?,
        };
        if near.is_none() && !is_next {
            near = self.files.in_memory(path, pos)?;
        }
        if near.is_some() || self.options.is_memory_only {
            return Ok(near.map(|file| (file, None)));
        }
        let first = self
            .file()
            .found_in
            .filter(|_| is_next)
            .map_or(0, |index| index + 1);
        let dirs = self
            .options
            .include_dirs
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("")]);
        for (index, dir) in dirs.enumerate().skip(first) {
            if standard::is_of_host(&path.to_string_lossy()) && self.files.is_of_host(dir, pos) {
                continue;
            }
            if let Some(file) = self.files.on_disk(&dir.join(path), pos)? {
                return Ok(Some((file, Some(index))));
            }
        }
        Ok(None)
    }
}
