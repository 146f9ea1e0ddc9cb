//! Follows `#if` and its relatives, and skips the groups of lines that they leave out (C99 6.10.1).

use super::Preprocessor;
use super::condition::Test;
use crate::text::diagnostic::{Fault, Result};
use crate::text::lex::Lexer;
use crate::text::sources::Pos;

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub pos: Pos,
    /// Whether one of its groups has been kept.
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

#[derive(Clone, Copy)]
pub enum Branch {
    If(Test),
    Elif(Test),
    Else,
    Endif,
}

impl Branch {
    pub fn named(name: &str) -> Option<Self> {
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
    /// Carries out one line of a conditional, and moves on to the next line that is kept.
    pub(super) fn conditional(&mut self, branch: Branch, pos: Pos) -> Result<()> {
        let mut is_kept = self.takes_branch(branch, pos)?;
        while !is_kept && let Some(end) = self.skip_to_branch()? {
            is_kept = self.takes_branch(end.branch, end.pos)?;
        }
        Ok(())
    }

    /// Reads the rest of a conditional's line, and returns whether the text after it is kept.
    fn takes_branch(&mut self, branch: Branch, pos: Pos) -> Result<bool> {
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
                    if matches!(branch, Branch::If(_)) {
                        depth += 1;
                    }
                    let line = self.rest_of_line()?;
                    self.anticipate(&line);
                }
                None => {}
            }
        }
        Ok(None)
    }
}
