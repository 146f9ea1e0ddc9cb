//! Parameter lists (C99 6.7.5.3).

use super::Parser;
use super::keyword::Keyword;
use crate::check::Binding;
use crate::syntax::{
    At, Declarator, Id, Module, Parameters, Prototype, Qualifiers, Site, TypeId, Types,
};
use crate::text::diagnostic::Result;
use crate::text::names::{Name, n};

pub struct ParameterList {
    pub parameters: Parameters,
    /// What the list declares, to be in scope again in the function's body.
    pub bindings: Vec<(Name, Binding)>,
}

impl ParameterList {
    /// The type of a function with these parameters. Of their own qualifiers, only an image's access is a part of it.
    pub fn function_type(&self, module: &mut Module, result: TypeId) -> TypeId {
        let types = &mut module.types;
        let mut parameters = Vec::with_capacity(self.parameters.declarators.len());
        for &id in &self.parameters.declarators {
            let ty = module.declarators[id].ty;
            let access = Qualifiers {
                access: types.qualifiers(ty).access,
                ..Qualifiers::default()
            };
            parameters.push(types.qualified(types.bare(ty), access));
        }
        types.function(Prototype {
            result,
            parameters,
            is_variadic: self.parameters.is_variadic,
        })
    }
}

impl Parser<'_> {
    pub(super) fn parameters(&mut self) -> Result<Box<ParameterList>> {
        let open = self.at;
        let close = self.text().partner(self.at);
        let mut parameters = Parameters {
            open,
            declarators: Vec::new(),
            is_old_style: self.is_old_style(open),
            is_variadic: false,
        };
        self.at = if parameters.is_old_style {
            close
        } else {
            open + 1
        };
        self.enter()?;
        let outer = self.check.scopes.push();
        while self.at < close {
            parameters.is_variadic = self.take(n::ELLIPSIS);
            if !parameters.is_variadic
                && let Some(parameter) = self.parameter()?
            {
                parameters.declarators.push(parameter);
            }
            self.parameter_separator()?;
        }
        self.at = close + 1;
        let bindings = self.check.scopes.innermost();
        self.check.scopes.pop_to(outer);
        self.leave();
        Ok(Box::new(ParameterList {
            parameters,
            bindings,
        }))
    }

    /// Returns `None` for a lone `void`.
    fn parameter(&mut self) -> Result<Option<Id<Declarator>>> {
        let start = self.at;
        let specifiers = self.specifiers(Site::Parameter)?;
        if self.at == start && !self.is_identifier(start) {
            return Err(self.expected("a parameter"));
        }
        let parsed = self.declarator(&specifiers)?;
        let declarator = &self.check.module.declarators[parsed.id];
        if self.check.module.types.bare(declarator.ty) == Types::VOID && declarator.name.is_none() {
            return Ok(None);
        }
        let declaring = self.declaring(&specifiers, &parsed);
        self.check.declare_variable(parsed.id, declaring);
        Ok(Some(parsed.id))
    }

    /// Whether the list that starts at `open` has only names, and declarations follow it.
    fn is_old_style(&self, open: At) -> bool {
        let close = self.text().partner(open);
        let is_name_or_comma = |at| {
            if (at - open) % 2 == 1 {
                self.is_identifier(at) && !self.starts_type(at)
            } else {
                self.name(at) == n::COMMA
            }
        };
        close > open + 1
            && (open + 1..close).all(is_name_or_comma)
            && self.starts_type(close + 1)
            && self.keyword(close + 1) != Some(Keyword::Attribute)
    }

    /// Reads the `,` after a parameter, unless the list ends there.
    fn parameter_separator(&mut self) -> Result<()> {
        if self.take(n::COMMA) {
            if self.peek() == n::RPAREN {
                return Err(self.expected("a parameter"));
            }
            return Ok(());
        }
        let message = match self.peek() {
            n::RPAREN => return Ok(()),
            n::SEMICOLON => "unexpected `;` in a parameter list",
            n::ASSIGN => "a parameter cannot have a default value",
            _ => return Err(self.expected("`,` or `)`")),
        };
        Err(self.text().fault(self.at, message))
    }
}
