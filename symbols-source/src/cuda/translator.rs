//! The state of a translation, and the cursor that reads the tokens.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Class;
use super::enums::Enum;
use super::failure::{Cause, Failure, Result};
use super::functions::{Frame, Functions};
use super::naming::Identifiers;
use super::output::Output;
use super::scopes::{Binding, Found, ItemId, Scope, ScopeId, Scopes};
use super::textures::Texture;
use super::tokens::{At, Tokens};
use super::types::{Argument, Kind, Type};
use crate::check::Environment;
use crate::diagnostic::Fault;
use crate::limits;
use crate::syntax::{Arena, Value};
use crate::units::Purpose;

pub struct Translator<'a> {
    pub tokens: &'a Tokens<'a>,
    pub environment: &'a Environment<'a>,
    pub purpose: Purpose,
    pub cursor: Cursor,
    /// The function whose body is being read.
    pub frame: Frame,
    pub scopes: Scopes<'a>,
    pub classes: Arena<Class>,
    pub enums: Arena<Enum>,
    pub functions: Functions,
    pub textures: Arena<Texture>,
    /// The class or the enumeration that each keyword defines in a scope.
    pub tags: FxHashMap<(ScopeId, At), Type>,
    /// What templates other than functions have given.
    pub instances: FxHashMap<(ItemId, Vec<Argument>), Found>,
    /// Rust's structs and enums, by what OpenCL C calls them.
    pub imported: FxHashMap<String, Type>,
    pub template_names: FxHashSet<&'a str>,
    /// All that namespaces declare, which a local variable must not hide in OpenCL C.
    pub outer_names: FxHashSet<&'a str>,
    /// The variables of the functions that are evaluated.
    pub cells: Arena<Option<Value>>,
    /// What first stopped an evaluation, since a constant was last asked for.
    pub obstacle: Option<Failure>,
    pub identifiers: Identifiers,
    pub output: Output,
    pub depth: usize,
    /// How many more tokens may be read.
    fuel: usize,
    /// For a name that is like an undeclared one.
    pub searches_left: Cell<usize>,
}

/// Where and how tokens are being read.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub at: At,
    pub scope: ScopeId,
    /// Whether a `>` ends the expression.
    pub is_in_angles: bool,
    /// Whether `constexpr` functions are run.
    pub wants_constant: bool,
    /// Whether it is the initial value of a function's `static` variable, which no code computes.
    pub is_static: bool,
    /// Whether only the type counts, so that nothing is reached.
    pub is_unevaluated: bool,
    /// A `::` that a name does not go past.
    pub name_end: At,
}

impl Cursor {
    pub fn new(scope: ScopeId, at: At) -> Self {
        Self {
            at,
            scope,
            is_in_angles: false,
            wants_constant: false,
            is_static: false,
            is_unevaluated: false,
            name_end: 0,
        }
    }
}

impl<'a> Translator<'a> {
    pub fn new(tokens: &'a Tokens<'a>, environment: &'a Environment<'a>, purpose: Purpose) -> Self {
        let (mut scopes, cursor) = (Scopes::default(), Cursor::new(Scopes::GLOBAL, 0));
        for parent in [None, Some(Scopes::BUILT_IN)] {
            scopes.add(Scope {
                parent,
                is_namespace: true,
                ..Scope::default()
            });
        }
        for (name, is_surface) in [
            ("cudaTextureObject_t", false),
            ("cudaSurfaceObject_t", true),
        ] {
            scopes.bind(
                Scopes::BUILT_IN,
                name,
                0,
                Binding::Known(Found::Type(Kind::Handle { is_surface }.into())),
            );
        }
        let fuel = limits::TEMPLATE_TOKENS + limits::EXPANSION_PER_SOURCE_BYTE * tokens.end;
        Self {
            tokens,
            environment,
            purpose,
            cursor,
            frame: Frame::default(),
            scopes,
            classes: Arena::default(),
            enums: Arena::default(),
            functions: Functions::default(),
            textures: Arena::default(),
            tags: FxHashMap::default(),
            instances: FxHashMap::default(),
            imported: FxHashMap::default(),
            template_names: FxHashSet::default(),
            outer_names: FxHashSet::default(),
            cells: Arena::default(),
            obstacle: None,
            identifiers: Identifiers::default(),
            output: Output::default(),
            depth: 0,
            fuel,
            searches_left: Cell::new(32),
        }
    }

    pub fn peek(&self) -> &'a str {
        self.tokens.text(self.cursor.at)
    }

    pub fn ahead(&self, count: usize) -> &'a str {
        self.tokens.text(self.cursor.at + count)
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.cursor.at += usize::from(!text.is_empty());
        self.spend(1);
        text
    }

    /// Counts work that is like reading this many tokens.
    pub fn spend(&mut self, tokens: usize) {
        self.fuel = self.fuel.saturating_sub(tokens);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{text}`")))
        }
    }

    pub fn unexpected(&self, wanted: &str) -> Failure {
        let found = if self.peek().is_empty() {
            "the end".to_owned()
        } else {
            format!("`{}`", self.peek())
        };
        // It may be valid C++ that is not understood here.
        self.failure(
            self.cursor.at,
            Cause::Refused,
            format!("expected {wanted}, and found {found}"),
        )
    }

    pub fn failure(&self, at: At, cause: Cause, message: String) -> Failure {
        Failure {
            fault: Fault::new(self.tokens.pos(at), message),
            cause,
        }
    }

    pub fn invalid(&self, at: At, message: impl Into<String>) -> Failure {
        self.failure(at, Cause::Invalid, message.into())
    }

    /// `what` is a noun phrase.
    pub fn refuse(&self, at: At, what: &str) -> Failure {
        self.failure(
            at,
            Cause::Refused,
            format!("{what} is not supported in device code"),
        )
    }

    /// Reads something that can hold more of its kind.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let problem = match () {
            () if self.depth >= limits::CUDA_NESTING => {
                format!(
                    "templates, calls or brackets are nested deeper than the limit of {}",
                    limits::CUDA_NESTING
                )
            }
            () if self.fuel == 0 => {
                "templates and constants take more work than the limit allows".to_owned()
            }
            () => {
                self.depth += 1;
                let result = read(self);
                self.depth -= 1;
                return result;
            }
        };
        Err(self.failure(self.cursor.at, Cause::Exhausted, problem))
    }

    /// Reads tokens of another place, and comes back.
    pub fn visit<T>(
        &mut self,
        cursor: Cursor,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let here = std::mem::replace(&mut self.cursor, cursor);
        let result = self.nested(read);
        self.cursor = here;
        result
    }

    /// The same for a place that is outside the function at hand.
    pub fn elsewhere<T>(
        &mut self,
        scope: ScopeId,
        at: At,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outside = Frame {
            instance_depth: self.frame.instance_depth,
            ..Frame::default()
        };
        let frame = std::mem::replace(&mut self.frame, outside);
        let result = self.visit(Cursor::new(scope, at), read);
        self.frame = frame;
        result
    }

    /// Reads on in another way, or another scope.
    pub fn changed<T>(
        &mut self,
        change: impl FnOnce(&mut Cursor),
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let before = self.cursor;
        change(&mut self.cursor);
        let result = self.nested(read);
        self.cursor = Cursor {
            at: self.cursor.at,
            ..before
        };
        result
    }

    /// Reads what is between two brackets.
    pub fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let inside = self.changed(|cursor| cursor.is_in_angles = open == "<", read)?;
        self.expect(close).map(|()| inside)
    }

    /// The same for things with commas between them.
    pub fn listed<T>(
        &mut self,
        brackets: [&str; 2],
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.bracketed(brackets, |this| {
            let mut list = Vec::new();
            while this.peek() != brackets[1] {
                list.push(read(this)?);
                if !this.eat(",") {
                    break;
                }
            }
            Ok(list)
        })
    }

    pub fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let scope = self.scopes.inside(self.cursor.scope);
        self.changed(|cursor| cursor.scope = scope, read)
    }
}
