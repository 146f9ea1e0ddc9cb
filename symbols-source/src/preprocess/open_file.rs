//! One entry of the include stack.

use std::rc::Rc;

use super::group::Conditional;
use crate::text::lex::Lexer;
use crate::text::sources::{Dialect, File, Pos};

pub struct OpenFile {
    pub file: Rc<File>,
    pub lexer: Lexer,
    pub conditionals: Vec<Conditional>,
    /// The index of the search directory that it was found in, for `#include_next`.
    pub found_in: Option<usize>,
    /// The value of `__FILE__`, which `#line` can change.
    pub presumed_name: String,
    /// What `#line` adds to the number of each line.
    line_shift: i64,
}

impl OpenFile {
    pub fn new(file: Rc<File>, found_in: Option<usize>, dialect: Dialect) -> Self {
        let mut lexer = Lexer::new(file.spliced.clone(), file.start);
        lexer.is_cpp = dialect == Dialect::Cuda;
        Self {
            presumed_name: file.source.name.clone(),
            file,
            lexer,
            conditionals: Vec::new(),
            found_in,
            line_shift: 0,
        }
    }

    pub fn start(&self) -> Pos {
        self.file.start
    }

    pub fn is_standard(&self) -> bool {
        self.file.source.path.is_none()
            && self.file.source.name.starts_with('<')
            && self.file.source.name.ends_with(".h>")
    }

    pub fn size_bytes(&self) -> usize {
        self.file.spliced.len().max(1)
    }

    /// How much of the file has been read, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let read_bytes = self.lexer.pos().0 - self.file.start.0;
        read_bytes as f32 / self.size_bytes() as f32
    }

    /// The value of `__LINE__` at `pos`, or at the lexer's place if `pos` is in another file.
    pub fn presumed_line(&self, pos: Pos) -> i64 {
        let is_here = (self.file.start.0..=self.lexer.pos().0).contains(&pos.0);
        let pos = if is_here { pos } else { self.lexer.pos() };
        self.file.line(pos) as i64 + self.line_shift
    }

    /// Carries out `#line`.
    pub fn renumber(&mut self, next_line: u32, name: Option<String>) {
        self.line_shift = i64::from(next_line) - 1 - self.file.line(self.lexer.pos()) as i64;
        if let Some(name) = name {
            self.presumed_name = name;
        }
    }
}
