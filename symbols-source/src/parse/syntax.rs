//! Finds the syntax errors that are certain, for when there is no driver to complain.
//!
//! A word that the source does not declare may be a Rust symbol or struct, or a macro of the driver's, so a grammar
//! would have to guess. Instead, this looks for neighbours that no valid program has: mostly a value followed by the
//! start of another, as a missing `;` or `,` leaves them, or an operator followed by no operand.

use rustc_hash::FxHashSet;

use super::specifier::Keyword;
use super::{Target, Unit};
use crate::builtins::{builtin_type, is_builtin_function, reserved_for_members};
use crate::diagnostic::Result;
use crate::names::{Name, n};
use crate::token::{Kind, Spacing};

/// What a pair of brackets holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    File,
    Block,
    /// An initialiser, the body of a type, or braces that are not understood.
    Braces,
    ForHeader,
    Parameters,
    /// Any other parentheses or square brackets.
    Operands,
}

/// Returns the first certain error.
pub fn check(unit: &Unit) -> Result<()> {
    let signatures = || unit.functions.iter().flat_map(|function| &function.signatures);
    let checker = Checker {
        unit,
        declared: unit.variables.iter().filter_map(|variable| variable.name_token).collect(),
        parameter_lists: signatures().filter_map(|signature| signature.open).collect(),
        bodies: signatures().filter_map(|signature| Some(signature.body.as_ref()?.start)).collect(),
        struct_ends: unit.struct_definitions.iter().map(|definition| definition.tokens.end - 1).collect(),
    };
    let (mut groups, mut at) = (Vec::new(), 0);
    while unit.token(at).kind != Kind::End {
        let outer = groups.last().copied().unwrap_or(Group::File);
        match unit.name(at) {
            n::LPAREN if checker.has_own_grammar(at) => at = unit.partner(at),
            n::LPAREN | n::LBRACKET | n::LBRACE => groups.push(checker.group(at, outer)),
            n::RPAREN | n::RBRACKET | n::RBRACE => drop(groups.pop()),
            _ => {}
        }
        if let Some(message) = checker.error_at(at, groups.last().copied().unwrap_or(Group::File)) {
            return Err(unit.fault(at, message));
        }
        at += 1;
    }
    Ok(())
}

/// The sets hold indices of tokens.
struct Checker<'a> {
    unit: &'a Unit,
    declared: FxHashSet<usize>,
    parameter_lists: FxHashSet<usize>,
    bodies: FxHashSet<usize>,
    struct_ends: FxHashSet<usize>,
}

fn is_infix(name: Name) -> bool {
    name.is_assignment() || name.precedence().is_some() || matches!(name, n::QUESTION | n::ARROW | n::DOT)
}

/// `^` starts a block, `&&` the address of a label, and `.` a designator.
fn is_only_infix(name: Name) -> bool {
    is_infix(name) && !matches!(name, n::PLUS | n::MINUS | n::STAR | n::AMP | n::CARET | n::AND | n::DOT)
}

fn is_control(name: Name) -> bool {
    matches!(name, n::IF | n::FOR | n::WHILE | n::SWITCH)
}

impl Checker<'_> {
    fn keyword(&self, at: usize) -> Option<Keyword> {
        (self.unit.token(at).kind == Kind::Word).then(|| Keyword::named(self.unit.text(at))).flatten()
    }

    /// Whether the `(` holds the operands of an attribute, of `asm`, or of what may be a macro.
    fn has_own_grammar(&self, open: usize) -> bool {
        let before = open.wrapping_sub(1);
        match self.keyword(before) {
            Some(Keyword::Attribute | Keyword::Asm) => true,
            Some(Keyword::Inert) => self.keyword(before.wrapping_sub(1)) == Some(Keyword::Asm),
            _ => self.is_unknown(before) && !is_builtin_function(self.unit.text(before)),
        }
    }

    fn group(&self, open: usize, outer: Group) -> Group {
        let unit = self.unit;
        match (unit.name_before(open), unit.name(open)) {
            _ if self.bodies.contains(&open) => Group::Block,
            _ if self.parameter_lists.contains(&open) => Group::Parameters,
            (n::FOR, n::LPAREN) => Group::ForHeader,
            (_, n::LPAREN | n::LBRACKET) => Group::Operands,
            _ if outer != Group::Block => Group::Braces,
            (n::SEMICOLON | n::LBRACE | n::RBRACE | n::COLON | n::ELSE | n::DO, _) => Group::Block,
            (n::RPAREN, _) if is_control(unit.name_before(unit.partner(open - 1))) => Group::Block,
            _ => Group::Braces,
        }
    }

    /// What is wrong with the token at `at` and the next, which is in `group`.
    fn error_at(&self, at: usize, group: Group) -> Option<String> {
        let unit = self.unit;
        let (this, next) = (unit.name(at), unit.name(at + 1));
        let expected = |what: &str| {
            let found =
                if next == n::EMPTY { "the end of the file".into() } else { format!("`{}`", unit.text(at + 1)) };
            Some(format!("expected {what} between `{}` and {found}", unit.text(at)))
        };
        let is_closed = matches!(next, n::RPAREN | n::RBRACKET | n::RBRACE | n::COMMA | n::SEMICOLON | n::EMPTY);
        let lacks_operand = is_closed || is_only_infix(next) || self.keyword(at + 1) == Some(Keyword::Statement);
        match this {
            n::SEMICOLON if matches!(group, Group::Parameters | Group::Operands) => {
                Some("unexpected `;` inside brackets".into())
            }
            n::ASSIGN if group == Group::Parameters => Some("a parameter cannot have a default value".into()),
            n::LPAREN | n::COMMA if group == Group::Parameters => {
                let is_literal = matches!(unit.token(at + 1).kind, Kind::Number | Kind::Char | Kind::String);
                let is_empty_list = (this, next) == (n::LPAREN, n::RPAREN);
                (is_literal || (lacks_operand && !is_empty_list)).then(|| expected("a parameter"))?
            }
            n::LPAREN if group == Group::ForHeader => {
                let tokens = std::iter::successors(Some(at + 1), |&at| Some(unit.skip(at)));
                let inside = || tokens.clone().take_while(|&inside| inside < unit.partner(at));
                let count = inside().filter(|&at| unit.name(at) == n::SEMICOLON).count();
                (count > 2 || (count < 2 && inside().any(|at| is_infix(unit.name(at)))))
                    .then(|| format!("the head of a `for` loop needs two `;`, and this one has {count}"))
            }
            n::LPAREN if next == n::RPAREN => is_control(unit.name_before(at)).then(|| expected("a condition"))?,
            n::COMMA if next == n::RBRACE || next == n::DEFAULT => None,
            n::STAR | n::CARET if matches!(next, n::RPAREN | n::RBRACKET | n::COMMA) => None,
            n::LPAREN | n::COMMA if lacks_operand => expected("a name or value"),
            _ if is_infix(this) && lacks_operand => expected("a name or value"),
            _ if is_control(this) && next != n::LPAREN && !self.is_unknown(at + 1) => expected("`(`"),
            _ if self.lacks_separator(at, group) => expected(match group {
                Group::File | Group::Block | Group::ForHeader => "`;`",
                Group::Parameters => "`,` or `)`",
                Group::Braces => "`,` or `;`",
                Group::Operands => "`,` or an operator",
            }),
            _ => None,
        }
    }

    fn lacks_separator(&self, at: usize, group: Group) -> bool {
        let (unit, next) = (self.unit, at + 1);
        if self.struct_ends.contains(&at) || self.struct_ends.contains(&at.wrapping_sub(1)) {
            use Keyword::{Enum, Integer, Kernel, Struct, Typedef, Union};
            let is_name = unit.token(at).kind == Kind::Word && self.keyword(at).is_none();
            return match self.keyword(next) {
                Some(Kernel | Struct | Union | Enum | Integer(_)) => is_name || self.struct_ends.contains(&at),
                Some(Typedef) => is_name,
                _ => false,
            };
        }
        let is_last = unit.name(next) == n::EMPTY || (unit.name(next) == n::RBRACE && group == Group::Block);
        let is_word = unit.token(next).kind == Kind::Word;
        let is_on_new_line = is_word && unit.token(next).spacing == Spacing::Line;
        let starts_statement = is_last
            || self.keyword(next) == Some(Keyword::Statement)
            || (is_on_new_line && group == Group::Block && (self.is_type(next) || self.is_assigned(next)));
        if starts_statement && self.is_unknown(at) {
            let operator = unit.name_before(at);
            return is_infix(operator) && (operator != n::STAR || self.ends_value(at.wrapping_sub(2), group));
        }
        let starts_value = match unit.token(next).kind {
            Kind::Number | Kind::Char => true,
            Kind::String => unit.token(at).kind != Kind::String,
            _ if self.declared.contains(&next) => true,
            _ => is_word && (self.is_type(next) || self.is_known_value(next) || self.is_builtin_call(next)),
        };
        (starts_statement || starts_value) && self.ends_value(at, group)
    }

    /// Whether the token is certainly the last of an expression or a declarator.
    fn ends_value(&self, mut at: usize, group: Group) -> bool {
        let unit = self.unit;
        // An initialiser may have GNU's `[index] value`.
        while matches!(unit.name(at), n::INCREMENT | n::DECREMENT)
            || (unit.name(at) == n::RBRACKET && group != Group::Braces)
        {
            let is_index = unit.name(at) == n::RBRACKET;
            at = if is_index { unit.partner(at) } else { at }.wrapping_sub(1);
            if is_index && self.is_unknown(at) {
                return true;
            }
        }
        match (unit.token(at).kind, unit.name(at)) {
            (Kind::Number | Kind::Char | Kind::String, _) | (_, n::BREAK | n::CONTINUE) => true,
            (Kind::Word, _) => {
                // After a `*`, what the parser took for the name may be a macro for a qualifier.
                let is_qualifier = unit.name_before(at) == n::STAR
                    && unit.token(at + 1).kind == Kind::Word
                    && (!self.is_type(at + 1) || self.keyword(at + 1) == Some(Keyword::Const))
                    && !unit.text(at).starts_with(|c: char| c.is_ascii_lowercase());
                (self.declared.contains(&at) && !is_qualifier)
                    || self.is_name_after_type(at)
                    || self.is_known_value(at)
                    || matches!(unit.name_before(at), n::DOT | n::ARROW)
            }
            (_, n::RBRACE) => unit.name_before(unit.partner(at)) == n::ASSIGN,
            (_, n::RPAREN) => self.encloses_value(unit.partner(at)),
            _ => false,
        }
    }

    /// Whether the `(` certainly opens a call, an operand or a prototype's parameters, and not a cast or a condition.
    fn encloses_value(&self, open: usize) -> bool {
        let (unit, before, first) = (self.unit, open.wrapping_sub(1), open + 1);
        match unit.name(before) {
            // An old-style definition declares its parameters after the list.
            _ if self.parameter_lists.contains(&open) => unit.name(first) == n::RPAREN || self.is_type(first),
            n::WHILE => unit.name_before(before) == n::RBRACE && unit.name_before(unit.partner(before - 1)) == n::DO,
            n::SIZEOF => true,
            name if name != n::RETURN && unit.token(before).kind == Kind::Word => {
                self.is_known_value(before) || self.is_builtin_call(before)
            }
            _ => unit.token(first).kind == Kind::Number || unit.name(first) == n::MINUS || self.is_known_value(first),
        }
    }

    /// The parser takes the `a` of `int a b` for a macro, but no driver has one in lower case that could go there.
    fn is_name_after_type(&self, at: usize) -> bool {
        let (text, before) = (self.unit.text(at), at.wrapping_sub(1));
        (matches!(self.keyword(before), Some(Keyword::Integer(_))) || builtin_type(self.unit.text(before)).is_some())
            && text.starts_with(|c: char| c.is_ascii_lowercase())
            && reserved_for_members(text).is_none()
    }

    fn is_unknown(&self, at: usize) -> bool {
        self.unit.target(at) == Some(Target::Undeclared)
    }

    fn is_known_value(&self, at: usize) -> bool {
        matches!(self.unit.target(at), Some(Target::Variable(_) | Target::Function(_) | Target::Constant(_)))
    }

    fn is_builtin_call(&self, at: usize) -> bool {
        self.is_unknown(at) && self.unit.name(at + 1) == n::LPAREN && is_builtin_function(self.unit.text(at))
    }

    /// Whether it is a word that starts a type and cannot trail a declarator.
    fn is_type(&self, at: usize) -> bool {
        use Keyword::{Access, Const, Enum, Extern, Integer, Kernel, Space, Static, Struct, Typedef, Union, Unsigned};
        match self.keyword(at) {
            Some(Typedef | Extern | Static | Kernel | Const | Space(_) | Access(_)) => true,
            Some(Integer(_) | Unsigned | Struct | Union | Enum) => true,
            Some(_) => false,
            None => self.unit.type_names.contains_key(&at) || builtin_type(self.unit.text(at)).is_some(),
        }
    }

    /// Whether the word, with any indices and members, is assigned to.
    fn is_assigned(&self, word: usize) -> bool {
        let mut at = word + 1;
        loop {
            at = match self.unit.name(at) {
                n::LBRACKET => self.unit.skip(at),
                n::DOT | n::ARROW => at + 2,
                name => return name.is_assignment() || matches!(name, n::INCREMENT | n::DECREMENT),
            };
        }
    }
}
