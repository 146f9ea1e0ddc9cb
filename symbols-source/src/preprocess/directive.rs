//! Reads the file, carrying out directives and skipping the groups that conditionals leave out.

use std::rc::Rc;

use super::Preprocessor;
use super::definition::{Entry, Macro};
use crate::diagnostic::{Fault, Result};
use crate::lex::Lexer;
use crate::literal;
use crate::names::n;
use crate::options::MacroOption;
use crate::sources::{Dialect, Pos};
use crate::token::{Kind, Spacing, Token, spell};

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pos: Pos,
    is_taken: bool,
    has_else: bool,
}

/// The directive that ends a skipped group, with the start and end of its name.
#[derive(Clone, Copy)]
pub struct GroupEnd {
    branch: Branch,
    pos: Pos,
    after: Pos,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Expression,
    Defined,
    NotDefined,
}

#[derive(Clone, Copy)]
enum Branch {
    If(Test),
    Elif(Test),
    Else,
    Endif,
}

impl Branch {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "if" => Self::If(Test::Expression),
            "ifdef" => Self::If(Test::Defined),
            "ifndef" => Self::If(Test::NotDefined),
            "elif" => Self::Elif(Test::Expression),
            "elifdef" => Self::Elif(Test::Defined),
            "elifndef" => Self::Elif(Test::NotDefined),
            "else" => Self::Else,
            "endif" => Self::Endif,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    fn lex<T>(&mut self, read: fn(&mut Lexer, &mut crate::names::Names) -> Result<T>) -> Result<T> {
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

    /// The first token from `first` on that is not part of a directive, or the end of an included file.
    fn past_directives(&mut self, first: Token) -> Result<Token> {
        let mut first = Some(first);
        loop {
            let token = first.take().map_or_else(|| self.lex(Lexer::next), Ok)?;
            if token.name == n::HASH && token.spacing == Spacing::Line {
                self.directive()?;
                continue;
            }
            if token.kind != Kind::End {
                return Ok(token);
            }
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
        }
    }

    fn directive(&mut self) -> Result<()> {
        let Some(name) = self.lex(Lexer::next_in_line)? else {
            return Ok(());
        };
        if let Some(branch) = Branch::named(self.text(name)) {
            return if self.branch(branch, name.pos)? {
                Ok(())
            } else {
                self.skip_group()
            };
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

    /// Carries out one line of a conditional, and returns whether the text after it is kept.
    fn branch(&mut self, branch: Branch, pos: Pos) -> Result<bool> {
        let line = self.rest_of_line()?;
        let mut conditional = match branch {
            Branch::If(_) => Conditional {
                pos,
                is_taken: false,
                has_else: false,
            },
            _ => self
                .file()
                .conditionals
                .pop()
                .ok_or_else(|| Fault::new(pos, "this directive has no `#if`"))?,
        };
        let is_kept = match branch {
            Branch::Endif => return Ok(true),
            _ if conditional.has_else => {
                return Err(Fault::new(pos, "this branch comes after the `#else`"));
            }
            _ if conditional.is_taken => {
                self.anticipate(&line);
                false
            }
            Branch::If(test) | Branch::Elif(test) => self.test(test, pos, line)?,
            Branch::Else => true,
        };
        conditional.is_taken |= is_kept;
        conditional.has_else = matches!(branch, Branch::Else);
        self.file().conditionals.push(conditional);
        Ok(is_kept)
    }

    fn skip_group(&mut self) -> Result<()> {
        while let Some(end) = self.skip_to_branch()? {
            if self.branch(end.branch, end.pos)? {
                break;
            }
        }
        Ok(())
    }

    /// Moves past the name of the directive that ends this group, if the file has one.
    fn skip_to_branch(&mut self) -> Result<Option<GroupEnd>> {
        let start = self.file().lexer.pos();
        if let Some(&end) = self.group_ends.get(&start.0) {
            self.file().lexer.jump(end.after);
            self.budget.refund((end.after.0 - start.0) as usize);
            return Ok(Some(end));
        }
        let mut depth = 0_usize;
        while self.file().lexer.skip_to_directive()? {
            let Some(name) = self.lex(Lexer::next_in_line)? else {
                continue;
            };
            match Branch::named(self.text(name)) {
                Some(branch @ (Branch::Elif(_) | Branch::Else | Branch::Endif)) if depth == 0 => {
                    let end = GroupEnd {
                        branch,
                        pos: name.pos,
                        after: self.file().lexer.pos(),
                    };
                    self.group_ends.insert(start.0, end);
                    return Ok(Some(end));
                }
                Some(Branch::Endif) => depth -= 1,
                Some(branch) => {
                    depth += usize::from(matches!(branch, Branch::If(_)));
                    let line = self.rest_of_line()?;
                    self.anticipate(&line);
                }
                None => {}
            }
        }
        Ok(None)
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
        match std::mem::replace(
            &mut self.macros.slot(name.name).entry,
            Entry::Defined(definition.clone()),
        ) {
            Entry::Defined(old) if !old.is_same(&definition, &self.out.names) => {
                self.warn(Fault::new(
                    name.pos,
                    format!("the macro `{}` is redefined", self.text(name)),
                ))
            }
            _ => Ok(()),
        }
    }

    fn undefine(&mut self, pos: Pos, line: &[Token]) -> Result<()> {
        let name = self.macro_name(pos, line)?;
        self.macros.slot(name.name).entry = Entry::Undefined;
        if self.dialect == Dialect::OpenCl && !self.file().is_standard() {
            self.pass_on(format!("#undef {}", self.text(name)), name.pos);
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
        self.file().renumber(
            number,
            name.map(|name| String::from_utf8_lossy(&name).into_owned()),
        );
        Ok(())
    }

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
        for name in self.options.forced_includes.iter().rev() {
            self.include_named(&format!("\"{name}\""), false, start)?;
        }
        Ok(())
    }
}
