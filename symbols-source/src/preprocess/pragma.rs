//! `#pragma` and `_Pragma`. Those that steer the preprocessor end here; the driver gets the rest.

use super::Preprocessor;
use crate::text::diagnostic::{Fault, Result};
use crate::text::lex::{lex_fragment, lex_one};
use crate::text::names::n;
use crate::text::sources::Pos;
use crate::text::token::{Kind, Token, spell};

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, pos: Pos, mut line: Vec<Token>) -> Result<()> {
        let words: Vec<&str> = line.iter().take(4).map(|&token| self.text(token)).collect();
        // The driver no longer knows the user's macros, so operands that it would expand are expanded here.
        let unexpanded_words = match words[..] {
            [] | ["GCC" | "clang", "system_header", ..] => return Ok(()),
            ["once", ..] => {
                let start = self.file().start();
                self.once.insert(start.0);
                return Ok(());
            }
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] => {
                let is_push = action == "push_macro";
                let name = name.trim_matches('"').to_owned();
                self.move_macro(&name, is_push, pos);
                line.len()
            }
            [
                "unroll" | "unroll_and_jam" | "pack" | "message" | "ivdep" | "ii" | "loop_coalesce",
                ..,
            ] => 1,
            ["clang", "loop", ..] | ["GCC", "unroll" | "warning" | "error", ..] => 2,
            _ => line.len(),
        };
        let operands = line.split_off(unexpanded_words);
        line.extend(self.expand_all(operands, pos)?);
        if let Some(&stray) = line.iter().find(|token| token.kind == Kind::Other) {
            return self.warn(Fault::new(
                stray.pos,
                format!("this pragma is ignored: {}", self.stray(stray).message),
            ));
        }
        self.out
            .push_directive(format!("#pragma {}", spell(&line, &self.out.names)), pos);
        Ok(())
    }

    /// Carries out `push_macro` or `pop_macro`.
    fn move_macro(&mut self, name: &str, is_push: bool, pos: Pos) {
        let Some(token) =
            lex_one(name, pos, &mut self.out.names).filter(|token| token.kind == Kind::Word)
        else {
            return;
        };
        let stack = self.pushed.entry(token.name).or_default();
        let entry = &mut self.macros.slot(token.name).entry;
        if is_push {
            stack.push(entry.clone());
        } else if let Some(saved) = stack.pop() {
            *entry = saved;
        }
    }

    pub(super) fn pragma_operator(&mut self, operator: Token) -> Result<()> {
        let open = self.next_expanded()?;
        let string = self.next_expanded()?;
        let close = self.next_expanded()?;
        if (open.name, string.kind, close.name) != (n::LPAREN, Kind::String, n::RPAREN) {
            return Err(Fault::new(
                operator.pos,
                "`_Pragma` takes one string in parentheses",
            ));
        }
        let literal = self.text(string).trim_start_matches('L');
        let parts: Vec<_> = literal[1..literal.len() - 1]
            .split(r"\\")
            .map(|part| part.replace("\\\"", "\""))
            .collect();
        let line = lex_fragment(&parts.join("\\"), operator.pos, &mut self.out.names)?;
        self.pragma(operator.pos, line)
    }
}
