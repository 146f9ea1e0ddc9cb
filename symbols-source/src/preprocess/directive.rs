//! Reads tokens from the file, and carries out the directives between them.

use std::rc::Rc;

use super::Preprocessor;
use super::definition::{Entry, Macro};
use super::group::Branch;
use crate::settings::options::MacroOption;
use crate::text::diagnostic::{Fault, Result};
use crate::text::lex::Lexer;
use crate::text::literal;
use crate::text::names::{Names, n};
use crate::text::sources::{Dialect, Pos};
use crate::text::token::{Kind, Spacing, Token, spell};

impl Preprocessor<'_> {
    /// Calls `read` with the lexer of the current file.
    pub(super) fn lex<T>(&mut self, read: fn(&mut Lexer, &mut Names) -> Result<T>) -> Result<T> {
        let last = self.open.len() - 1;
        read(&mut self.open[last].lexer, &mut self.out.names)
    }

    pub(super) fn rest_of_line(&mut self) -> Result<Vec<Token>> {
        self.lex(Lexer::rest_of_line)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_from_file(&mut self) -> Result<Token> {
        let last = self.open.len() - 1;
        let token = self.open[last].lexer.next(&mut self.out.names)?;
        if matches!(token.name, n::HASH | n::EMPTY) {
            self.past_directives(token)
        } else {
            Ok(token)
        }
    }

    /// The first token from `token` on that is not part of a directive, or the end of an included file.
    fn past_directives(&mut self, mut token: Token) -> Result<Token> {
        loop {
            if token.name == n::HASH && token.spacing == Spacing::Line {
                self.directive()?;
            } else if token.kind == Kind::End {
                if let Some(conditional) = self.file().conditionals.last() {
                    return Err(Fault::new(
                        conditional.pos,
                        "this conditional has no `#endif`",
                    ));
                }
                if self.open.len() == 1 || self.in_arguments {
                    return Ok(token);
                }
                self.open.pop();
            } else {
                return Ok(token);
            }
            token = self.lex(Lexer::next)?;
        }
    }

    fn directive(&mut self) -> Result<()> {
        let Some(name) = self.lex(Lexer::next_in_line)? else {
            return Ok(());
        };
        if let Some(branch) = Branch::named(self.text(name)) {
            return self.conditional(branch, name.pos);
        }
        let directive = self.text(name).to_owned();
        if matches!(&*directive, "include" | "include_next") {
            return self.include(name.pos, directive == "include_next");
        }
        let mut line = self.rest_of_line()?;
        match &*directive {
            "define" => self.define(name.pos, &line),
            "undef" => self.undefine(name.pos, &line),
            "pragma" => self.pragma(name.pos, line),
            "line" => self.line(name.pos, line),
            "error" => self.error(Fault::new(
                name.pos,
                format!("#error {}", spell(&line, &self.out.names)),
            )),
            "warning" => self.warn(Fault::new(
                name.pos,
                format!("#warning {}", spell(&line, &self.out.names)),
            )),
            "ident" | "sccs" => Ok(()),
            // `# 12 "file"` is the form of `#line` that preprocessors write.
            _ if name.kind == Kind::Number => {
                line.insert(0, name);
                self.line(name.pos, line)
            }
            _ => self.error(Fault::new(
                name.pos,
                format!("unknown directive `#{directive}`"),
            )),
        }
    }

    pub(super) fn macro_name(&self, pos: Pos, line: &[Token]) -> Result<Token> {
        match line.first() {
            Some(&name) if name.kind == Kind::Word && name.name != n::DEFINED => Ok(name),
            other => Err(Fault::new(
                other.map_or(pos, |token| token.pos),
                "expected the name of a macro",
            )),
        }
    }

    fn define(&mut self, pos: Pos, line: &[Token]) -> Result<()> {
        let name = self.macro_name(pos, line)?;
        let definition = Rc::new(Macro::parse(name, &line[1..])?);
        let entry = &mut self.macros.slot(name.name).entry;
        let old = std::mem::replace(entry, Entry::Defined(definition.clone()));
        if let Entry::Defined(old) = old
            && !old.is_same(&definition, &self.out.names)
        {
            let message = format!("the macro `{}` is redefined", self.text(name));
            self.warn(Fault::new(name.pos, message))?;
        }
        Ok(())
    }

    fn undefine(&mut self, pos: Pos, line: &[Token]) -> Result<()> {
        let name = self.macro_name(pos, line)?;
        self.macros.slot(name.name).entry = Entry::Undefined;
        // The macro may be one of the driver's.
        if self.dialect == Dialect::OpenCl && !self.file().is_standard() {
            self.out
                .push_directive(format!("#undef {}", self.text(name)), name.pos);
        }
        Ok(())
    }

    fn line(&mut self, pos: Pos, line: Vec<Token>) -> Result<()> {
        let line = self.expand_all(line, pos)?;
        let number = line
            .first()
            .and_then(|&number| self.text(number).parse::<u32>().ok());
        let number = number.ok_or_else(|| Fault::new(pos, "`#line` needs a line number"))?;
        let name = line
            .get(1)
            .and_then(|&name| literal::string(self.text(name)));
        let name = name.map(|name| String::from_utf8_lossy(&name).into_owned());
        self.file().renumber(number, name);
        Ok(())
    }

    /// Carries out `-D`, `-U` and `-include`.
    ///
    /// Each option is lexed as a file of its own, so that nothing in one can reach into another or the source.
    pub(super) fn apply_options(&mut self) -> Result<()> {
        let start = self.file().lexer.pos();
        let mut macros = Vec::new();
        if self.dialect == Dialect::Cuda {
            for (name, value) in self.options.nvcc().macros() {
                macros.push(MacroOption::Undefine(name.to_owned()));
                macros.push(MacroOption::Define(format!("{name}={value}")));
            }
        }
        for option in macros.iter().chain(&self.options.macros) {
            let text = match option {
                MacroOption::Define(text) if text.contains('=') => text.replacen('=', " ", 1),
                MacroOption::Define(name) => format!("{name} 1"),
                MacroOption::Undefine(name) => name.clone(),
            };
            let file = self.files.option(&text.replace(['\n', '\r'], " "), start)?;
            let line =
                Lexer::new(file.spliced.clone(), file.start).rest_of_line(&mut self.out.names)?;
            match option {
                MacroOption::Define(_) => self.define(file.start, &line)?,
                MacroOption::Undefine(_) => self.undefine(file.start, &line)?,
            }
        }
        // The file that is opened last is read first.
        for name in self.options.forced_includes.iter().rev() {
            self.include_named(&format!("\"{name}\""), false, start)?;
        }
        Ok(())
    }
}
