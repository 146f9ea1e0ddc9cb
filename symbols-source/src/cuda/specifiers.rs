//! Reads the specifiers of a declaration.

use super::code::Form;
use super::failure::Result;
use super::scopes::Found;
use super::skim::{Flags, tag_head};
use super::tokens::{At, Role, role};
use super::translator::{Cursor, Translator};
use super::types::{Kind, Number, Type};
use crate::literal;
use crate::token::Kind as TokenKind;

#[derive(Clone)]
pub struct Specifiers {
    pub ty: Type,
    pub flags: Flags,
    pub attributes: Attributes,
}

#[derive(Clone, Default)]
pub struct Attributes {
    pub align_bytes: Option<usize>,
    pub is_packed: bool,
    pub is_restrict: bool,
    /// In CUDA's own header: the OpenCL C that a function or a class is.
    pub opencl: Option<String>,
    pub needs_ptx: bool,
}

impl<'a> Translator<'a> {
    /// Reads specifiers up to the token `stop` at most. The type is `void` if they have none, as a constructor's do.
    pub fn specifiers(&mut self, stop: Option<At>) -> Result<Specifiers> {
        let (mut flags, mut attributes, start) =
            (Flags::default(), Attributes::default(), self.cursor.at);
        let (mut named, mut words, mut is_const, mut is_volatile) =
            (None, Vec::new(), false, false);
        while Some(self.cursor.at) != stop {
            let (word, has_type) = (self.peek(), named.is_some() || !words.is_empty());
            match role(word) {
                _ if self.tokens.skip_attribute(self.cursor.at).is_some() => {
                    self.attributes(&mut attributes)?
                }
                Some(Role::Fundamental) if named.is_none() => words.push(self.advance()),
                Some(Role::Qualifier) => {
                    self.qualifier(&mut is_const, &mut is_volatile, &mut attributes)
                }
                _ if word == "thread_local" => {
                    return Err(self.refuse(self.cursor.at, "`thread_local`"));
                }
                _ if word == "extern"
                    && self.tokens.kind(self.cursor.at + 1) == TokenKind::String =>
                {
                    self.cursor.at += 2
                }
                Some(Role::Specifier) => flags.note(self.advance()),
                _ if has_type || word == "operator" => break,
                Some(Role::TypeStart) => named = Some(self.keyword_type()?),
                _ if self.starts_name() => named = Some(self.type_name()?),
                _ => return Err(self.unexpected("a type")),
            }
        }
        let ty = named.map_or_else(|| self.fundamental(&words, start), Ok)?;
        Ok(Specifiers {
            ty: ty.and(is_const, is_volatile),
            flags,
            attributes,
        })
    }

    pub fn qualifier(
        &mut self,
        is_const: &mut bool,
        is_volatile: &mut bool,
        attributes: &mut Attributes,
    ) {
        *match self.advance() {
            "const" => is_const,
            "volatile" | "__volatile__" => is_volatile,
            _ => &mut attributes.is_restrict,
        } = true;
    }

    pub fn fundamental(&self, words: &[&str], at: At) -> Result<Type> {
        use Number::*;
        let has = |word| words.contains(&word);
        let longs = words.iter().filter(|&&word| word == "long").count();
        let [signed, unsigned] = match () {
            () if words.is_empty() || has("void") => return Ok(Kind::Void.into()),
            () if has("auto") => return Ok(Kind::Parameter(Type::AUTO).into()),
            () if has("double") && longs > 0 => return Err(self.refuse(at, "`long double`")),
            () if has("double") => [Double; 2],
            () if has("float") => [Float; 2],
            () if has("bool") => [Bool; 2],
            () if has("char") => [if has("signed") { SChar } else { Char }, UChar],
            () if has("short") => [Short, UShort],
            () => [[Int, UInt], [Long, ULong], [LongLong, ULongLong]][longs.min(2)],
        };
        Ok(if has("unsigned") { unsigned } else { signed }.into())
    }

    fn type_name(&mut self) -> Result<Type> {
        let named = self.name()?;
        match (
            &named.found,
            self.purpose.guesses_types() && !named.is_qualified,
        ) {
            (None, true) => Ok(self.opaque_class(named.name)),
            _ => match self.declared(&named)? {
                Found::Type(ty) => Ok(ty),
                Found::Template(_) => {
                    Err(self.refuse(named.at, "leaving out the arguments of a class template"))
                }
                _ => Err(self.invalid(named.at, format!("`{}` is no type", named.name))),
            },
        }
    }

    pub fn keyword_type(&mut self) -> Result<Type> {
        let keyword = self.cursor.at;
        match self.advance() {
            "typename" => self.type_name(),
            "decltype" if self.ahead(1) == "auto" => Err(self.refuse(keyword, "`decltype(auto)`")),
            word @ ("decltype" | "typeof" | "__typeof__") => {
                let operand = |this: &mut Self| match this.try_type()? {
                    Some(ty) => Ok(ty),
                    None if word == "decltype" => this.declared_type(),
                    None => Ok(this.expression()?.ty),
                };
                self.changed(
                    |cursor| cursor.is_unevaluated = true,
                    |this| this.bracketed(["(", ")"], operand),
                )
            }
            _ => self.tag_specifier(keyword),
        }
    }

    /// The operand of `decltype`.
    fn declared_type(&mut self) -> Result<Type> {
        let (start, value) = (self.cursor.at, self.expression()?);
        let end = self.cursor.at;
        // A name or an access to a member is a postfix expression that ends with a name.
        let is_entity = (self.tokens.is_name(end - 1) || self.tokens.text(end - 1) == ">")
            && self
                .visit(
                    Cursor {
                        at: start,
                        ..self.cursor
                    },
                    |this| this.postfix_expression().map(|_| this.cursor.at),
                )
                .is_ok_and(|after| after == end);
        Ok(match value.form {
            _ if is_entity => value.entity.map_or(value.ty, |entity| entity.ty.clone()),
            _ if value.is_lvalue => value.ty.reference(false),
            Form::Expiring => value.ty.reference(true),
            _ => value.ty,
        })
    }

    pub fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while let Some(end) = self.tokens.skip_attribute(self.cursor.at) {
            match self.advance() {
                "__align__" | "alignas" => self.alignment(into)?,
                "__opencl__" => {
                    into.opencl = literal::string(self.ahead(1))
                        .and_then(|bytes| String::from_utf8(bytes).ok())
                }
                "__needs_ptx__" => into.needs_ptx = true,
                "__attribute__" | "__declspec" => {
                    self.cursor.at += 1 + usize::from(self.ahead(1) == "(");
                    while self.cursor.at < end {
                        self.gnu_attribute(into)?;
                    }
                }
                "[" => {
                    let is_gnu = |word: &str| word.trim_matches('_') == "gnu";
                    let are_all_gnu = self.ahead(1) == "using" && is_gnu(self.ahead(2));
                    while self.cursor.at < end {
                        if are_all_gnu || (is_gnu(self.advance()) && self.eat("::")) {
                            self.gnu_attribute(into)?;
                        }
                    }
                }
                _ => {}
            }
            self.cursor.at = end;
        }
        Ok(())
    }

    /// Reads one word of a list of attributes, with its operand if that matters.
    fn gnu_attribute(&mut self, into: &mut Attributes) -> Result<()> {
        match self.advance().trim_matches('_') {
            "aligned" | "align" if self.peek() == "(" => self.alignment(into)?,
            "aligned" => into.align_bytes = into.align_bytes.max(Some(16)),
            "packed" => into.is_packed = true,
            name @ ("vector_size" | "ext_vector_type" | "mode" | "cleanup") => {
                return Err(self.refuse(self.cursor.at - 1, &format!("the attribute `{name}`")));
            }
            _ => {}
        }
        Ok(())
    }

    /// Those of the class or the enumeration that is defined at this keyword.
    pub fn tag_attributes(&mut self, keyword: At) -> Result<Attributes> {
        let (head, mut attributes) = (tag_head(self.tokens, keyword), Attributes::default());
        // After the body, `[[...]]` applies to nothing.
        let after = head
            .body
            .map(|open| self.tokens.skip(open))
            .filter(|&at| self.tokens.text(at) != "[");
        for at in [keyword + 1 + usize::from(head.is_scoped)]
            .into_iter()
            .chain(after)
        {
            self.elsewhere(self.cursor.scope, at, |this| {
                this.attributes(&mut attributes)
            })?;
        }
        Ok(attributes)
    }

    fn alignment(&mut self, into: &mut Attributes) -> Result<()> {
        let at = self.cursor.at;
        let bytes = self.bracketed(["(", ")"], |this| match this.try_type()? {
            Some(ty) => Ok(this.layout(&ty, at)?.align_bytes),
            None => this.count(),
        })?;
        if !bytes.is_power_of_two() {
            return Err(self.invalid(at, "an alignment must be a power of two"));
        }
        into.align_bytes = into.align_bytes.max(Some(bytes));
        Ok(())
    }

    /// If a type's specifiers start here, the token after its name, or after its first keyword.
    pub fn starts_type(&mut self) -> Result<Option<At>> {
        if matches!(
            role(self.peek()),
            Some(Role::Fundamental | Role::Qualifier | Role::TypeStart)
        ) {
            let has_operand = matches!(self.peek(), "decltype" | "typeof" | "__typeof__");
            return Ok(Some(if has_operand {
                self.tokens.skip(self.cursor.at + 1)
            } else {
                self.cursor.at + 1
            }));
        }
        if !self.starts_name() {
            return Ok(None);
        }
        self.visit(self.cursor, |this| {
            Ok(matches!(this.name()?.found, Some(Found::Type(_))).then_some(this.cursor.at))
        })
    }

    /// Reads a type, unless an expression is here. That may start with a type too, as `int(x) + 1` does.
    pub fn try_type(&mut self) -> Result<Option<Type>> {
        let before = self.cursor;
        let ty = match role(self.peek()) {
            Some(Role::Fundamental | Role::Qualifier | Role::TypeStart) => {
                self.specifiers(None)?.ty
            }
            _ if self.starts_name() => match self.name()?.found {
                Some(Found::Type(mut ty)) => {
                    while role(self.peek()) == Some(Role::Qualifier) {
                        let word = self.advance();
                        ty = ty.and(word == "const", word == "volatile");
                    }
                    ty
                }
                _ => {
                    self.cursor = before;
                    return Ok(None);
                }
            },
            _ => return Ok(None),
        };
        let is_sign =
            |word| matches!(word, "*" | "&" | "&&") || role(word) == Some(Role::Qualifier);
        let signs = (1..)
            .take_while(|&count| is_sign(self.ahead(count)))
            .count();
        let is_declarator = signs > 0 && matches!(self.ahead(signs + 1), ")" | "[");
        if self.peek() == "{" || (self.peek() == "(" && !is_declarator) {
            self.cursor = before;
            return Ok(None);
        }
        Ok(Some(self.declarator(ty)?.ty))
    }

    pub fn type_id(&mut self) -> Result<Type> {
        let base = self.specifiers(None)?.ty;
        Ok(self.declarator(base)?.ty)
    }
}
