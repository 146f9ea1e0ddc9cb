//! Resolves every name in the preprocessed tokens by C's scope rules.
//!
//! The rewriter needs declarations and scopes, not an expression tree. Declarations and statements are parsed;
//! expressions are only scanned, for names and for the declarations that can hide in them. The parser accepts
//! malformed code and leaves the complaint to the driver, whose messages are better.

mod attribute;
mod brackets;
mod constant;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod record;
mod scope;
mod specifier;
mod statement;
mod syntax;
mod unit;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::initializer::Sink;
pub use self::syntax::check as check_syntax;
pub use self::unit::*;
pub use self::value::Value;

use self::scope::{Binding, Scopes, Tag};
use self::specifier::Keyword;
use crate::catalog::Catalog;
use crate::diagnostic::{Fault, Result};
use crate::layout::Struct;
use crate::names::{Name, n};
use crate::preprocess::Preprocessed;
use crate::token::{Kind, Token};
use crate::{Device, limits};

/// What is in scope before the source's first line.
pub struct Environment<'a> {
    pub catalog: &'a Catalog,
    /// Indices into the catalog's symbols.
    pub symbols: &'a [usize],
    pub structs: &'a [Arc<Struct>],
    pub device: &'a Device,
    pub has_double_literals: bool,
}

pub fn parse(preprocessed: Preprocessed, environment: &Environment<'_>) -> Result<Unit> {
    let Preprocessed { names, tokens, directives, .. } = preprocessed;
    let partners = brackets::pair(&tokens, &names)?;
    let mut parser = Parser {
        keywords: names.words().map(Keyword::named).collect(),
        scopes: Scopes::new(&names, environment.device),
        packed_from: directives.iter().find(|line| line.text.starts_with("#pragma pack")).map(|line| line.before),
        unit: Unit {
            tokens,
            names,
            directives,
            partners,
            functions: Vec::new(),
            variables: Vec::new(),
            declarations: Vec::new(),
            references: Vec::new(),
            type_names: FxHashMap::default(),
            typedefs: FxHashMap::default(),
            struct_definitions: Vec::new(),
            symbol_types: FxHashMap::default(),
            has_double_literals: environment.has_double_literals,
            pointer_size_bytes: environment.device.pointer_size_bytes,
        },
        at: 0,
        depth: 0,
        context: Context::default(),
        function_ids: FxHashMap::default(),
    };
    parser.enter(environment);
    while !parser.is_at_end() {
        parser.external_declaration()?;
    }
    Ok(parser.unit)
}

struct Parser {
    unit: Unit,
    /// By [`Name::index`].
    keywords: Vec<Option<Keyword>>,
    scopes: Scopes,
    /// The index of the next token.
    at: usize,
    depth: usize,
    context: Context,
    function_ids: FxHashMap<Name, usize>,
    /// The token after the first `#pragma pack`, from which struct layouts are unknown.
    packed_from: Option<usize>,
}

impl Parser {
    fn enter(&mut self, environment: &Environment<'_>) {
        let own_tags = self.file_scope_tags();
        for (index, record) in environment.structs.iter().enumerate() {
            let Some(name) = record.name().and_then(|name| self.unit.names.find(name)) else { continue };
            self.scopes.declare(name, Binding::HostType(index, record.clone()));
            if !own_tags.contains(&name) {
                self.scopes.declare_tag(name, Tag::Host(index, record.clone()));
            }
        }
        for &index in environment.symbols {
            let symbol = &environment.catalog.symbols[index];
            let Some(name) = self.unit.names.find(symbol.name) else { continue };
            self.scopes.declare(name, Binding::Value(Target::Symbol(index)));
            if let [slot] = &environment.catalog.slots[symbol.slots.clone()] {
                self.unit.symbol_types.insert(index, slot.ty.clone());
            }
        }
        self.scopes.push();
    }

    fn peek(&self) -> Token {
        self.unit.token(self.at)
    }

    fn take(&mut self, name: Name) -> bool {
        let is_next = self.peek().name == name;
        self.at += usize::from(is_next);
        is_next
    }

    /// Whether the enclosing brackets, or the source, end here.
    fn is_at_end(&self) -> bool {
        matches!(self.peek().name, n::RPAREN | n::RBRACKET | n::RBRACE | n::EMPTY)
    }

    fn keyword(&self, at: usize) -> Option<Keyword> {
        let token = self.unit.token(at);
        (token.kind == Kind::Word).then(|| self.keywords[token.name.index()]).flatten()
    }

    /// Runs `inside` after the opening bracket that is next, and moves past the closing one.
    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let close = self.unit.partner(self.at);
        self.at += 1;
        let result = self.nested(inside)?;
        self.at = close + 1;
        Ok(result)
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > limits::NESTING {
            return Err(Fault::too_deep(self.peek().pos, "statements and declarations"));
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    fn refer(&mut self, token: usize, target: Target) {
        self.unit.references.push(Reference { token, target, context: self.context });
    }
}
