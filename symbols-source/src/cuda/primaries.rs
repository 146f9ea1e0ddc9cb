//! Reads literals, names and the other expressions that need no operator.

use super::code::{Expr, Form};
use super::failure::Result;
use super::initializers::Initializer;
use super::lookup::Named;
use super::scopes::Found;
use super::tokens::{At, Role, role};
use super::translator::Translator;
use super::types::{Kind, Number, Type};
use crate::literal;
use crate::syntax::Value;
use crate::token::Kind as TokenKind;

impl<'a> Translator<'a> {
    pub fn primary(&mut self) -> Result<Expr> {
        let (at, word) = (self.cursor.at, self.peek());
        match (self.tokens.kind(at), word) {
            (TokenKind::Number, _) => number(self.advance())
                .ok_or_else(|| self.refuse(at, &format!("the number `{word}`"))),
            (TokenKind::Char, _) => {
                let value = literal::character(self.advance())
                    .ok_or_else(|| self.refuse(at, "a wide character"))?;
                let is_one = literal::string(&format!("\"{}\"", &word[1..word.len() - 1]))
                    .is_some_and(|bytes| bytes.len() == 1);
                Ok(Expr::known(
                    if is_one { Number::Char } else { Number::Int },
                    Value::int(value),
                ))
            }
            (TokenKind::String, _) => self.string().map(text),
            (_, "(") if self.ahead(1) == "{" => {
                Err(self.refuse(at, "a statement inside an expression"))
            }
            (_, "(") => {
                if let Some(named) = self.function_in_parentheses()? {
                    return self.named_call(named, None);
                }
                let inside = self.bracketed(["(", ")"], Self::expression)?;
                let is_primary = matches!(inside.form, Form::Text(_) | Form::State);
                Ok(if is_primary { inside } else { inside.grouped() })
            }
            (_, "true" | "false") => Ok(Expr::truth(self.advance() == "true")),
            (_, "nullptr") => {
                self.advance();
                Ok(Expr::known(Kind::Null, Value::int(0)))
            }
            (_, "this") => {
                self.refuse_if_static(at)?;
                let object = self
                    .frame
                    .object
                    .clone()
                    .ok_or_else(|| self.invalid(at, "there is no `this` here"))?;
                self.advance();
                Ok(Expr::rvalue(
                    object.ty.pointer(),
                    format!("(&{})", object.text),
                ))
            }
            (_, "static_cast" | "const_cast" | "reinterpret_cast") => {
                self.advance();
                let ty = self.bracketed(["<", ">"], Self::type_id)?;
                let value = self.bracketed(["(", ")"], Self::expression)?;
                self.explicit_cast(value, &ty, word != "static_cast", at)
            }
            (_, "__builtin_offsetof") => {
                self.advance();
                self.bracketed(["(", ")"], Self::offset)
            }
            (_, "[") => Err(self.refuse(at, "a lambda")),
            (_, "new" | "delete" | "throw" | "typeid" | "dynamic_cast") => {
                Err(self.refuse(at, &format!("`{word}`")))
            }
            _ if role(word) == Some(Role::Fundamental) => {
                self.advance();
                let ty = self.fundamental(&[word], at)?;
                self.functional_cast(ty, at)
            }
            _ if role(word) == Some(Role::TypeStart) => self
                .keyword_type()
                .and_then(|ty| self.functional_cast(ty, at)),
            _ if self.starts_name() => self.named_value(),
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// Reads the `(f)` of `(f)(x)`, which is how a macro of that name is avoided. Its arguments bring no overloads.
    fn function_in_parentheses(&mut self) -> Result<Option<Named<'a>>> {
        let (open, after) = (self.cursor.at, self.tokens.skip(self.cursor.at));
        self.cursor.at += 1;
        let named = (self.tokens.text(after) == "(" && self.starts_name())
            .then(|| self.name())
            .transpose()?;
        let named = named.filter(|it| {
            matches!(it.found, Some(Found::Functions(_))) && self.cursor.at + 1 == after
        });
        self.cursor.at = if named.is_some() { after } else { open };
        Ok(named.map(|named| Named {
            is_qualified: true,
            ..named
        }))
    }

    /// The bytes of the string literals that follow.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.tokens.kind(self.cursor.at) == TokenKind::String {
            let (at, word) = (self.cursor.at, self.advance().trim_start_matches("u8"));
            let raw = word.strip_prefix("R\"").and_then(|rest| {
                Some(
                    rest.split_once('(')?
                        .1
                        .rsplit_once(')')?
                        .0
                        .as_bytes()
                        .to_vec(),
                )
            });
            bytes.extend(
                raw.or_else(|| literal::string(word))
                    .ok_or_else(|| self.refuse(at, "a wide string"))?,
            );
        }
        Ok(bytes)
    }

    /// The operands of `offsetof`.
    fn offset(&mut self) -> Result<Expr> {
        let (mut ty, mut offset_bytes) = (self.type_id()?, 0_usize);
        while self.peek() != ")" {
            let at = self.cursor.at;
            let more_bytes =
                if let Some(element) = ty.target().filter(|_| self.peek() == "[").cloned() {
                    ty = element;
                    self.bracketed(["[", "]"], Self::count)?
                        .saturating_mul(self.layout(&ty, at)?.size_bytes)
                } else {
                    let class = ty.class().ok_or_else(|| self.unexpected("`)`"))?;
                    self.advance();
                    let name = self.unqualified_name()?;
                    let field = self
                        .body(class, at)?
                        .fields
                        .iter()
                        .find(|field| field.name == name)
                        .cloned();
                    let field = field.ok_or_else(|| self.no_member(at + 1, class, name))?;
                    ty = field.ty;
                    field.offset_bytes
                };
            offset_bytes = offset_bytes
                .checked_add(more_bytes)
                .ok_or_else(|| self.invalid(at, "this offset is too large"))?;
        }
        Ok(Expr::size(offset_bytes))
    }

    /// Refuses what only a running function has, in a `static` variable's initial value.
    fn refuse_if_static(&self, at: At) -> Result<()> {
        if self.cursor.is_static && !self.cursor.is_unevaluated {
            self.require_function(at)
        } else {
            Ok(())
        }
    }

    fn named_value(&mut self) -> Result<Expr> {
        let named = self.name()?;
        match named.found {
            Some(Found::Value(mut value)) => {
                if let Form::Cell(cell) = value.form {
                    value.constant = self.cells[cell];
                }
                if value.constant.is_none()
                    && value.entity.as_ref().is_some_and(|it| it.is_automatic)
                {
                    self.refuse_if_static(named.at)?;
                }
                Ok(value)
            }
            Some(Found::Type(ty)) => self.functional_cast(ty, named.at),
            Some(Found::Shared(index)) => Ok(self.shared_value(index)),
            Some(Found::Field(class)) => {
                self.refuse_if_static(named.at)?;
                let this = self
                    .frame
                    .object
                    .clone()
                    .filter(|this| this.ty.class() == Some(class));
                let absent = self
                    .cursor
                    .is_unevaluated
                    .then(|| Expr::lvalue(Kind::Class(class).into(), String::new()));
                let object = this.or(absent).ok_or_else(|| {
                    self.refuse(
                        named.at,
                        &format!("naming the member `{}` with no object", named.name),
                    )
                })?;
                self.field_of(object, named.name, named.at)
            }
            Some(Found::Template(_)) if self.cursor.is_in_angles => {
                Err(self.refuse(named.at, "a template as a template's argument"))
            }
            Some(Found::Namespace(_) | Found::Template(_)) => Err(self.refuse(
                named.at,
                &format!("`{}` without arguments or a member", named.name),
            )),
            None if self.peek() != "(" => match self.built_in_value(named.name) {
                Some(
                    value @ Expr {
                        form: Form::Position(_),
                        ..
                    },
                ) => self.refuse_if_static(named.at).map(|()| value),
                Some(value) => Ok(value),
                None => self.named_call(named, None),
            },
            _ => self.named_call(named, None),
        }
    }

    fn functional_cast(&mut self, ty: Type, at: At) -> Result<Expr> {
        match self.initializer()? {
            Initializer::Direct(mut values) if values.len() == 1 && !values[0].is_list() => {
                self.explicit_cast(values.remove(0), &ty, false, at)
            }
            Initializer::Direct(_) if ty.kind == Kind::Void => {
                Ok(Expr::rvalue(Kind::Void, "((void)0)".to_owned()))
            }
            Initializer::Copy(list) => self.listed_object(ty, list, at),
            Initializer::Default => Err(self.unexpected("`(` after a type")),
            direct => self.object_from(&ty, direct, at).map(Expr::grouped),
        }
    }

    /// `T{...}`.
    pub fn listed_object(&mut self, ty: Type, list: Expr, at: At) -> Result<Expr> {
        self.object_from(&ty, Initializer::Copy(list), at)
            .map(Expr::grouped)
    }
}

pub fn text(bytes: Vec<u8>) -> Expr {
    let ty = Type::from(Number::Char)
        .and(true, false)
        .array(Some(bytes.len() + 1));
    Expr::lvalue(ty, literal::quote_bytes(&bytes)).with(Form::Text(bytes))
}

fn number(written: &str) -> Option<Expr> {
    use Number::*;
    let written = written.replace('\'', "");
    let Some(literal::Integer {
        value,
        is_decimal,
        is_unsigned,
        longs,
    }) = literal::integer(&written)
    else {
        let value = Value::number(&written, true)?;
        return Some(Expr::known(Number::of(value.scalar())?, value));
    };
    let suits = |number: &Number| {
        let scalar = number.scalar();
        let is_allowed = if scalar.is_unsigned() {
            is_unsigned || !is_decimal || value > i64::MAX as u128
        } else {
            !is_unsigned
        };
        is_allowed && value >> (8 * scalar.size_bytes() - usize::from(!scalar.is_unsigned())) == 0
    };
    let number = [Int, UInt, Long, ULong, LongLong, ULongLong]
        .into_iter()
        .skip(2 * longs)
        .find(suits)?;
    let known = Expr::known(number, Value::Integer(value as i128, number.scalar()));
    Some(if value == 0 {
        known.with(Form::Null)
    } else {
        known
    })
}
