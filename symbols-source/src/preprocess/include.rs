//! Finds headers and keeps the include stack.
//!
//! `"name"` is looked for beside the including file first. Then both forms try the in-memory headers, each `-I`
//! directory, the working directory, which drivers also search, and last the standard headers.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Preprocessor;
use super::open_file::OpenFile;
use crate::limits;
use crate::standard::{self, foreign};
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::n;
use crate::text::sources::{Dialect, File, Pos};
use crate::text::token::{Kind, Spacing, Token};

/// A file that a search has found.
pub struct Header {
    file: Rc<File>,
    /// The index of the search directory that has it, if one does.
    found_in: Option<usize>,
}

impl Header {
    /// A header that is in none of the search directories.
    fn unlisted(file: Rc<File>) -> Self {
        Self {
            file,
            found_in: None,
        }
    }
}

impl Preprocessor<'_> {
    /// The file that is being read.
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
        self.open.push(OpenFile::new(file, found_in, self.dialect));
        Ok(())
    }

    /// Carries out `#include`, or `#include_next` if `is_next`.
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
        let close = tokens.iter().position(|token| token.name == n::GT);
        match (tokens.first(), close) {
            (Some(&string), _)
                if string.kind == Kind::String && self.text(string).starts_with('"') =>
            {
                Ok(self.text(string).to_owned())
            }
            (Some(open), Some(close)) if open.name == n::LT => {
                let mut name = String::from('<');
                for &token in &tokens[1..close] {
                    if token.spacing != Spacing::None {
                        name.push(' ');
                    }
                    name.push_str(self.text(token));
                }
                name.push('>');
                Ok(name)
            }
            _ => Err(Fault::new(
                pos,
                "expected a header name, as \"name\" or <name>",
            )),
        }
    }

    /// Opens the header `name`, which has its delimiters.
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
            Some(header) if self.once.contains(&header.file.start.0) => Ok(()),
            Some(header) => self.enter(header.file, header.found_in, pos),
            None if self.dialect == Dialect::Cuda && foreign::is_of_host_or_toolkit(path) => Ok(()),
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

    /// Looks among the user's files, and then among the standard headers. `name` has its delimiters.
    pub(super) fn find_header(
        &mut self,
        name: &str,
        is_next: bool,
        pos: Pos,
    ) -> Result<Option<Header>> {
        self.charge_search(pos)?;
        let path = &name[1..name.len() - 1];
        let is_quoted = name.starts_with('"');
        let is_toolkits =
            self.dialect == Dialect::Cuda && name.starts_with('<') && foreign::is_of_toolkit(path);
        // A project's own `math.h` must not come between the standard headers.
        let is_for_standard_header = self.parts.is_none() || self.file().is_standard();
        let must_be_standard = is_toolkits
            || is_for_standard_header
            || [standard::PREDEFINED, standard::CUDA].contains(&path);
        if !must_be_standard
            && let Some(header) = self.search(Path::new(path), is_quoted, is_next, pos)?
        {
            return Ok(Some(header));
        }
        if path.contains('\\') {
            let path = path.replace('\\', "/");
            return self.search(Path::new(&path), is_quoted, is_next, pos);
        }
        let Some(file) = self.files.standard(path, self.dialect, pos)? else {
            return Ok(None);
        };
        self.out.needs_library = true;
        Ok(Some(Header::unlisted(file)))
    }

    /// Looks among the user's files. `#include_next` looks only in the directories after that of the current file.
    fn search(
        &mut self,
        path: &Path,
        is_quoted: bool,
        is_next: bool,
        pos: Pos,
    ) -> Result<Option<Header>> {
        if is_next {
            let first = self.file().found_in.map_or(0, |index| index + 1);
            return self.search_directories(path, first, pos);
        }
        if is_quoted && let Some(file) = self.beside_includer(path, pos)? {
            return Ok(Some(Header::unlisted(file)));
        }
        if let Some(file) = self.files.in_memory(path, pos)? {
            return Ok(Some(Header::unlisted(file)));
        }
        self.search_directories(path, 0, pos)
    }

    fn beside_includer(&mut self, path: &Path, pos: Pos) -> Result<Option<Rc<File>>> {
        let includer = self.file().file.clone();
        let beside = |includer: &Path| includer.parent().unwrap_or(Path::new("")).join(path);
        match &includer.source.path {
            Some(_) if self.options.is_memory_only => Ok(None),
            Some(includer) => self.files.on_disk(&beside(includer), pos),
            None => self
                .files
                .in_memory(&beside(Path::new(&includer.source.name)), pos),
        }
    }

    /// Looks in the `-I` directories and the working directory, from the one with the index `first` on.
    fn search_directories(
        &mut self,
        path: &Path,
        first: usize,
        pos: Pos,
    ) -> Result<Option<Header>> {
        if self.options.is_memory_only {
            return Ok(None);
        }
        let include_dirs = self.options.include_dirs.iter().map(PathBuf::as_path);
        for (index, dir) in include_dirs.chain([Path::new("")]).enumerate().skip(first) {
            if foreign::is_of_host(&path.to_string_lossy()) && self.files.is_of_host(dir, pos) {
                continue;
            }
            if let Some(file) = self.files.on_disk(&dir.join(path), pos)? {
                return Ok(Some(Header {
                    file,
                    found_in: Some(index),
                }));
            }
        }
        Ok(None)
    }
}
