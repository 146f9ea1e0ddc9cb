//! Scans expressions and initialisers for the names that they use.
//!
//! A word is a use unless it is a member, a designator or a label. Brackets are tracked on a stack, so only the
//! rare type name, statement expression or block literal makes the scan recurse.

use super::scope::Binding;
use super::specifier::Keyword;
use super::{Argument, Context, Parser, Target};
use crate::diagnostic::Result;
use crate::names::n;
use crate::token::Kind;

/// What ends a scan, besides the enclosing bracket.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Bracket,
    Semicolon,
    /// Or a semicolon.
    Comma,
    /// One that is not part of `?:`, or a semicolon.
    Colon,
}

/// An open bracket.
struct Frame {
    kind: Group,
    /// The context to go back to.
    outer: Context,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Plain,
    Call,
    Initializer,
    /// Holds labels and `[name]`s. The expressions are in further parentheses.
    Asm,
    /// Holds a type and a member.
    Offsetof,
}

impl Parser {
    pub(super) fn scan_all(&mut self) -> Result<()> {
        self.scan(Until::Bracket)
    }

    pub(super) fn scan(&mut self, until: Until) -> Result<()> {
        let outer = self.context;
        let mut frames: Vec<Frame> = Vec::new();
        let (mut open_questions, mut unevaluated_until) = (0_usize, 0);
        let mut next_group = None;
        loop {
            let token = self.peek();
            if matches!(token.kind, Kind::Number | Kind::Char | Kind::String) {
                self.at += 1;
                continue;
            }
            self.context.is_unevaluated = outer.is_unevaluated || self.at < unevaluated_until;
            let group = frames.last().map(|frame| frame.kind);
            match token.name {
                n::SEMICOLON if group.is_none() && until != Until::Bracket => break,
                n::COMMA if group.is_none() && until == Until::Comma && open_questions == 0 => break,
                n::COMMA if group == Some(Group::Call) => {
                    self.context.argument.iter_mut().for_each(|argument| argument.index += 1)
                }
                n::QUESTION if group.is_none() => open_questions += 1,
                n::COLON if group.is_none() && until == Until::Colon && open_questions == 0 => break,
                n::COLON if group.is_none() => open_questions = open_questions.saturating_sub(1),
                n::RPAREN | n::RBRACKET | n::RBRACE | n::EMPTY => match frames.pop() {
                    Some(frame) => self.context = frame.outer,
                    None => break,
                },
                n::LBRACKET if group == Some(Group::Asm) => self.at = self.unit.partner(self.at),
                n::LBRACE if self.is_statement_expression(group) => {
                    self.block()?;
                    continue;
                }
                n::LBRACE if next_group.is_none() && self.holds_only_numbers() => self.at = self.unit.partner(self.at),
                n::LPAREN | n::LBRACKET | n::LBRACE => frames.push(self.open_group(next_group.take())),
                n::CARET if self.is_block_literal() => {
                    self.nested(Self::block_literal)?;
                    continue;
                }
                _ if token.kind != Kind::Word || self.is_member_or_label(group) => {}
                _ => match self.keyword(self.at) {
                    Some(Keyword::Sizeof) if self.at >= unevaluated_until => {
                        unevaluated_until = self.unary_end(self.at + 1)
                    }
                    Some(Keyword::Asm) => next_group = Some(Group::Asm),
                    Some(Keyword::Offsetof) => next_group = Some(Group::Offsetof),
                    _ if next_group == Some(Group::Asm) => {}
                    _ if self.starts_type(self.at) => {
                        self.nested(Self::type_name)?;
                        continue;
                    }
                    Some(_) => {}
                    None => self.use_name(),
                },
            }
            self.at += 1;
        }
        self.context = outer;
        Ok(())
    }

    /// Whether the braces that open here are a table, with no name in it to resolve.
    fn holds_only_numbers(&self) -> bool {
        let inside = &self.unit.tokens[self.at..self.unit.partner(self.at)];
        inside.iter().all(|token| {
            token.kind == Kind::Number || matches!(token.name, n::COMMA | n::MINUS | n::LBRACE | n::RBRACE)
        })
    }

    fn use_name(&mut self) {
        let target = match self.scopes.lookup(self.peek().name) {
            Some(Binding::Value(target)) => *target,
            _ => Target::Undeclared,
        };
        self.refer(self.at, target);
    }

    fn open_group(&mut self, announced: Option<Group>) -> Frame {
        let (outer, before) = (self.context, self.at.wrapping_sub(1));
        let kind = match (self.peek().name, announced) {
            (n::LBRACE, _) => Group::Initializer,
            (n::LPAREN, Some(group)) => group,
            (n::LPAREN, None) if self.unit.ends_operand(before) => Group::Call,
            _ => Group::Plain,
        };
        if kind == Group::Call {
            self.context.argument = Some(Argument { callee: before, index: 0 });
        }
        self.context.is_opaque |= kind == Group::Asm || self.keyword(before) == Some(Keyword::Choice);
        Frame { kind, outer }
    }

    fn is_member_or_label(&self, group: Option<Group>) -> bool {
        match (self.unit.name_before(self.at), group) {
            (n::DOT | n::ARROW, _) | (_, Some(Group::Asm)) | (n::COMMA, Some(Group::Offsetof)) => true,
            // GNU's old designator, `{ member: value }`.
            (n::LBRACE | n::COMMA, Some(Group::Initializer)) => self.unit.name(self.at + 1) == n::COLON,
            // GNU's address of a label, `&&label`.
            (n::AND, _) => matches!(
                self.unit.name_before(self.at - 1),
                n::ASSIGN | n::LPAREN | n::LBRACE | n::COMMA | n::QUESTION | n::COLON
            ),
            _ => false,
        }
    }

    /// `({ ... })`, or the body after a header that was not understood.
    fn is_statement_expression(&self, group: Option<Group>) -> bool {
        match self.unit.name_before(self.at) {
            n::LPAREN => true,
            n::RPAREN => {
                group.is_none()
                    && self.unit.ends_operand(self.at - 1)
                    && self.unit.name_before(self.unit.partner(self.at - 1)) != n::SIZEOF
            }
            _ => false,
        }
    }

    fn is_block_literal(&self) -> bool {
        let next = self.at + 1;
        match self.unit.name(next) {
            n::LBRACE => true,
            n::LPAREN => {
                self.unit.name(self.unit.skip(next)) == n::LBRACE && !self.unit.ends_operand(self.at.wrapping_sub(1))
            }
            _ => self.starts_type(next),
        }
    }

    fn block_literal(&mut self) -> Result<()> {
        self.at += 1;
        let specifiers = self.specifiers()?;
        let parameters = self.declarator(&specifiers, super::declarator::Naming::Abstract)?.parameters;
        let (depth, outer) = (self.scopes.push(), self.context);
        for (name, binding) in parameters.into_iter().flat_map(|list| list.bindings) {
            self.scopes.declare(name, binding);
        }
        self.context = Context { in_block: true, argument: None, ..outer };
        if self.peek().name == n::LBRACE {
            self.block()?;
        }
        self.scopes.pop_to(depth);
        self.context = outer;
        Ok(())
    }

    /// The end of the operand of `sizeof` that starts at `at`.
    fn unary_end(&self, mut at: usize) -> usize {
        let start = at;
        loop {
            let is_cast = self.unit.name(at) == n::LPAREN && self.starts_type(at + 1);
            let is_prefix = matches!(
                self.unit.name(at),
                n::STAR | n::AMP | n::PLUS | n::MINUS | n::TILDE | n::BANG | n::INCREMENT | n::DECREMENT
            );
            if is_cast
                && (at == start || self.keyword(at - 1) == Some(Keyword::Sizeof))
                && self.unit.name(self.unit.skip(at)) != n::LBRACE
            {
                return self.unit.skip(at);
            }
            if !is_cast && !is_prefix && self.keyword(at) != Some(Keyword::Sizeof) {
                break;
            }
            at = self.unit.skip(at);
        }
        at = self.unit.skip(at);
        loop {
            at = match self.unit.name(at) {
                n::LPAREN | n::LBRACKET | n::INCREMENT | n::DECREMENT => self.unit.skip(at),
                n::DOT | n::ARROW => at + 2,
                _ => return at,
            };
        }
    }
}
