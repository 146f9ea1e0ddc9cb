//! Tokens to tree: the grammar of C99, with OpenCL C's additions and the extensions that Clang takes.
//!
//! Each function has the name of the rule that it reads, and hands what it has read to the checker. Only brackets
//! and nested statements recurse: chains of operators, `else if`s and labels go round loops.
//!
//! A word that nothing declares may be a type or a macro of the driver's. It is taken for a type only where nothing
//! else could stand, or where that reading is the more careful one.

mod attribute;
mod brackets;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod extension;
mod initializer;
mod keyword;
mod parameter;
mod primary;
mod record;
mod specifier;
mod statement;
mod type_of;

use self::expression::Pending;
pub use self::keyword::reserved_for_symbols;
use self::keyword::{Keyword, is_known_value};
use crate::builtins::advice;
use crate::check::{Binding, Checker, Environment};
use crate::limits;
use crate::preprocess::Preprocessed;
use crate::syntax::{At, Item, Module, Span, Text};
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::{Name, n};
use crate::text::token::Kind;

pub fn parse(
    preprocessed: Preprocessed,
    environment: &Environment<'_>,
) -> std::result::Result<Module, Vec<Fault>> {
    let Preprocessed {
        names,
        tokens,
        directives,
        units,
        ..
    } = preprocessed;
    let partners = brackets::pair(&tokens, &names).map_err(|fault| vec![fault])?;
    let keywords = names.words().map(Keyword::named).collect();
    let check = Checker::new(
        Text {
            tokens,
            names,
            directives,
            partners,
            units,
        },
        environment,
    );
    let mut parser = Parser {
        check,
        keywords,
        at: 0,
        depth: 0,
        definitions: 0,
        pending: Vec::new(),
    };
    let stopped = parser.translation_unit().err();
    parser.check.finish(stopped)
}

struct Parser<'a> {
    check: Checker<'a>,
    /// The keyword that each word is, by [`Name::index`].
    keywords: Vec<Option<Keyword>>,
    /// The next token.
    at: At,
    /// How many statements and declarations are open.
    depth: usize,
    /// How many structs, unions and enumerations have been defined, other than anonymous members.
    definitions: usize,
    /// The operators that wait for their last operand, of all the expressions that are open.
    pending: Vec<Pending>,
}

impl Parser<'_> {
    fn translation_unit(&mut self) -> Result<()> {
        while self.text().token(self.at).kind != Kind::End {
            let start = self.at;
            let module = &self.check.module;
            let expressions = module.expressions.next_id();
            let statements = module.statements.next_id();
            let declarations = module.declarations.next_id();
            let declarators = module.declarators.next_id();
            let function = self.external_declaration()?;
            let module = &mut self.check.module;
            module.items.push(Item {
                span: Span::new(start, self.at),
                function,
                expressions: module.expressions.since(expressions),
                statements: module.statements.since(statements),
                declarations: module.declarations.since(declarations),
                declarators: module.declarators.since(declarators),
                shadows: std::mem::take(&mut self.check.scopes.shadows),
            });
        }
        Ok(())
    }

    #[inline]
    fn text(&self) -> &Text {
        &self.check.module.text
    }

    #[inline]
    fn name(&self, at: At) -> Name {
        self.text().name(at)
    }

    #[inline]
    fn peek(&self) -> Name {
        self.name(self.at)
    }

    /// The tokens that have been read since `start`.
    fn since(&self, start: At) -> Span {
        Span::new(start, self.at)
    }

    /// Reads the next token if it is `name`, and returns whether it was.
    fn take(&mut self, name: Name) -> bool {
        let is_next = self.peek() == name;
        if is_next {
            self.at += 1;
        }
        is_next
    }

    fn expect(&mut self, name: Name) -> Result<()> {
        if self.take(name) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", self.text().names.text(name))))
        }
    }

    /// The error for finding something else here. It is at the token before, where the mistake usually is.
    #[cold]
    fn expected(&self, what: &str) -> Fault {
        let text = self.text();
        let before = self.at.saturating_sub(1);
        if let Some(refusal) = self.refusal(before).or_else(|| self.refusal(self.at)) {
            return refusal;
        }
        let found = if self.peek() == n::EMPTY {
            "the end of the file".into()
        } else {
            format!("`{}`", self.shown(self.at))
        };
        let message = match (self.at, self.peek(), self.name(self.at + 1)) {
            (_, n::COLON, n::COLON) => "`::` is C++, and the source must be OpenCL C".to_owned(),
            (0, ..) => format!("expected {what}, but found {found}"),
            _ => format!(
                "expected {what} between `{}` and {found}",
                self.shown(before)
            ),
        };
        text.fault(before, message)
    }

    /// A token as a message quotes it. A long string is cut short.
    fn shown(&self, at: At) -> String {
        self.text().spelling(at).chars().take(40).collect()
    }

    /// The error for a word of CUDA's or C++'s that the source has not given a meaning.
    fn refusal(&self, at: At) -> Option<Fault> {
        if !self.is_undeclared(at) {
            return None;
        }
        let message = advice::refusal(self.text().spelling(at))?;
        Some(self.text().fault(at, message))
    }

    /// Fails with the token's [refusal](Self::refusal), if it has one.
    fn refuse_foreign_word(&self, at: At) -> Result<()> {
        match self.refusal(at) {
            Some(fault) => Err(fault),
            None => Ok(()),
        }
    }

    #[inline]
    fn keyword(&self, at: At) -> Option<Keyword> {
        self.keywords.get(self.name(at).index()).copied().flatten()
    }

    /// Whether a token is a word and no keyword.
    fn is_identifier(&self, at: At) -> bool {
        self.text().token(at).kind == Kind::Word && self.keyword(at).is_none()
    }

    fn is_undeclared(&self, at: At) -> bool {
        self.is_identifier(at) && self.check.scopes.lookup(self.name(at)).is_none()
    }

    /// Whether nothing at all is known of the word.
    fn is_unknown(&self, at: At) -> bool {
        self.is_undeclared(at)
            && !self.check.module.builtins.contains_key(&self.name(at))
            && !is_known_value(self.text().spelling(at))
    }

    /// Whether a token is certainly the first word of a type.
    fn starts_type(&self, at: At) -> bool {
        match self.keyword(at) {
            Some(keyword) => keyword.is_specifier(),
            None => matches!(
                self.check.scopes.lookup(self.name(at)),
                Some((Binding::Typedef(_) | Binding::HostType(_), _))
            ),
        }
    }

    /// Goes one level further into statements or declarations. [`Parser::leave`] comes back.
    fn enter(&mut self) -> Result<()> {
        if self.depth > limits::NESTING {
            return Err(Fault::too_deep(
                self.text().pos(self.at),
                "statements and declarations",
            ));
        }
        self.depth += 1;
        Ok(())
    }

    fn leave(&mut self) {
        self.depth -= 1;
    }
}
