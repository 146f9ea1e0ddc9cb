//! Templates' parameters and arguments, and the instances of those that are not functions.
//!
//! An instance is the template's own tokens, read again in a scope where each parameter means its argument. A *pattern*
//! is what they give where each parameter stands for itself.

use super::code::Expr;
use super::deduction::Deduction;
use super::failure::{Cause, Result};
use super::lookup::Named;
use super::scopes::{Binding, Found, ItemId, ScopeId};
use super::skim::{What, tag_head};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::layout::Scalar;
use crate::limits;
use crate::syntax::Value;

/// One of a template's parameters.
#[derive(Clone, Copy)]
pub struct Parameter {
    start: At,
    name: Option<At>,
    is_type: bool,
    default: Option<At>,
}

/// A specialisation that suits some arguments.
struct Match {
    item: ItemId,
    /// It has the specialisation's own arguments.
    scope: ScopeId,
    pattern: Vec<Argument>,
}

impl<'a> Translator<'a> {
    /// The parameters after the `<` at `open`.
    pub fn template_parameters(&self, open: At) -> Result<Vec<Parameter>> {
        let (tokens, mut list, mut at) = (self.tokens, Vec::new(), open + 1);
        let close = tokens.skip_angles(open).unwrap_or(at) - 1;
        while at < close {
            let (start, mut equals) = (at, None);
            while at < close && tokens.text(at) != "," {
                match tokens.text(at) {
                    "..." => return Err(self.refuse(at, "a variadic template")),
                    "template" if at == start => {
                        return Err(self.refuse(at, "a template as a template's parameter"));
                    }
                    "=" => equals = equals.or(Some(at)),
                    _ => {}
                }
                at = (tokens.text(at) == "<")
                    .then(|| tokens.skip_angles(at))
                    .flatten()
                    .filter(|&after| after <= close)
                    .unwrap_or(tokens.skip(at));
            }
            let last = equals.unwrap_or(at) - 1;
            let name = Some(last).filter(|&last| {
                last > start && tokens.is_name(last) && tokens.text(last - 1) != "::"
            });
            let is_type = matches!(tokens.text(start), "typename" | "class") && last <= start + 1;
            list.push(Parameter {
                start,
                name,
                is_type,
                default: equals.map(|at| at + 1),
            });
            at += 1;
        }
        Ok(list)
    }

    /// A scope in which each parameter stands for itself.
    pub fn pattern_scope(&mut self, outer: ScopeId, head: Option<At>) -> Result<ScopeId> {
        let Some(open) = head else { return Ok(outer) };
        let scope = self.scopes.inside(outer);
        for (position, parameter) in self.template_parameters(open)?.into_iter().enumerate() {
            let ty = Type::from(Kind::Parameter(position));
            let found = if parameter.is_type {
                Found::Type(ty)
            } else {
                Found::Value(Expr::rvalue(ty, String::new()))
            };
            parameter.name.into_iter().for_each(|at| {
                self.scopes.bind(
                    scope,
                    self.tokens.text(at),
                    0,
                    Binding::Known(found.clone()),
                )
            });
        }
        Ok(scope)
    }

    /// A scope in which each parameter means its argument or its default, and all those arguments.
    pub fn argument_scope(
        &mut self,
        outer: ScopeId,
        open: At,
        given: &[Option<Argument>],
        at: At,
    ) -> Result<(ScopeId, Vec<Argument>)> {
        let (scope, parameters, mut arguments) = (
            self.scopes.inside(outer),
            self.template_parameters(open)?,
            Vec::new(),
        );
        if given.len() > parameters.len() {
            return Err(self.invalid(
                at,
                format!(
                    "this template takes {} arguments, and not {}",
                    parameters.len(),
                    given.len()
                ),
            ));
        }
        for (position, parameter) in parameters.into_iter().enumerate() {
            let name = parameter.name.map_or("", |at| self.tokens.text(at));
            let argument = match (given.get(position).cloned().flatten(), parameter.default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.elsewhere(scope, default, |this| {
                    this.changed(|it| it.is_in_angles = true, Self::template_argument)
                })?,
                (None, None) => {
                    return Err(self.invalid(
                        at,
                        format!("the template's parameter `{name}` has no argument"),
                    ));
                }
            };
            let (found, argument) = match (argument, parameter.is_type) {
                (Argument::Type(ty), true) => (Found::Type(ty.clone()), Argument::Type(ty)),
                (Argument::Value(value), false) => {
                    let ty = self
                        .elsewhere(scope, parameter.start, Self::type_id)?
                        .bare();
                    let value = match self.stored(&ty) {
                        Some(_) => self.converted_number(
                            Expr::known(
                                super::types::Number::Long,
                                Value::Integer(value, Scalar::Long),
                            ),
                            &ty,
                        ),
                        // As in `enable_if_t<...> * = nullptr`.
                        None if value == 0 && ty.target().is_some() => {
                            Expr::known(ty, Value::int(0))
                        }
                        None => {
                            return Err(self.refuse(
                                parameter.start,
                                "a template's parameter that is no type or integer",
                            ));
                        }
                    };
                    let argument = Argument::Value(value.integer().unwrap_or_default());
                    (Found::Value(value), argument)
                }
                _ => {
                    return Err(self.invalid(
                        at,
                        format!("the template's parameter `{name}` has the wrong kind of argument"),
                    ));
                }
            };
            self.scopes.bind(scope, name, 0, Binding::Known(found));
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    pub fn template_arguments(&mut self) -> Result<Vec<Argument>> {
        self.listed(["<", ">"], Self::template_argument)
    }

    fn template_argument(&mut self) -> Result<Argument> {
        let start = self.cursor.at;
        match self.try_type() {
            Ok(Some(ty)) if matches!(self.peek(), "," | ">") => Ok(Argument::Type(ty)),
            Err(failure) if failure.cause != Cause::Refused || !self.is_dependent(start) => {
                Err(failure)
            }
            _ => {
                self.cursor.at = start;
                self.value_argument()
            }
        }
    }

    /// The end of the argument or the length that starts at `at`.
    fn end_of_argument(&self, mut at: At) -> At {
        loop {
            at = self.tokens.find(
                at,
                if self.cursor.is_in_angles {
                    &[",", "<", ">"]
                } else {
                    &[]
                },
            );
            if self.tokens.text(at) != "<" {
                return at;
            }
            let is_bracket = self.template_names.contains(self.tokens.text(at - 1));
            at = is_bracket
                .then(|| self.tokens.skip_angles(at))
                .flatten()
                .unwrap_or(at + 1);
        }
    }

    /// The parameter that the word at `at` names, while a pattern is read.
    fn parameter_at(&self, at: At) -> Option<Type> {
        let name = self.tokens.text(at);
        match self
            .scopes
            .outwards(self.cursor.scope)
            .find_map(|scope| self.scopes[scope].names.get(name))?
            .first()?
        {
            (_, Binding::Known(Found::Type(ty) | Found::Value(Expr { ty, .. })))
                if ty.is_pattern() =>
            {
                Some(ty.clone())
            }
            _ => None,
        }
    }

    fn is_dependent(&self, start: At) -> bool {
        self.frame.is_pattern
            && (start..self.end_of_argument(start)).any(|at| self.parameter_at(at).is_some())
    }

    /// Reads a constant, which in a pattern may not be known.
    pub fn value_argument(&mut self) -> Result<Argument> {
        let start = self.cursor.at;
        if self.is_dependent(start) {
            self.cursor.at = self.end_of_argument(start);
            let alone = self
                .parameter_at(start)
                .filter(|_| self.cursor.at == start + 1);
            return Ok(Argument::Type(alone.unwrap_or(Kind::Dependent.into())));
        }
        if self.eat("nullptr") {
            Ok(Argument::Value(0))
        } else {
            Ok(Argument::Value(self.integer()?.0))
        }
    }

    /// Reads the `<...>` after a name, if the name is a template's.
    pub fn apply_arguments(&mut self, named: &mut Named<'a>) -> Result<()> {
        let template = match &named.found {
            Some(Found::Template(id)) => *id,
            // Inside a class template, its name is also the template's.
            Some(Found::Type(Type {
                kind: Kind::Class(class),
                ..
            })) => match &self.classes[*class].origin {
                Some((id, _)) if self.scopes[*id].item.name == named.name => *id,
                _ => return Ok(()),
            },
            Some(Found::Functions(ids))
                if ids.iter().all(|&id| self.scopes[id].item.head.is_none()) =>
            {
                return Ok(());
            }
            None if !super::pixels::is_texture_access(named.name) => return Ok(()),
            Some(Found::Functions(_)) | None => {
                return self
                    .template_arguments()
                    .map(|arguments| named.arguments = Some(arguments));
            }
            _ => return Ok(()),
        };
        let arguments = self.template_arguments()?;
        named.found = Some(self.instantiate(template, arguments, named.at)?);
        Ok(())
    }

    fn instantiate(&mut self, id: ItemId, given: Vec<Argument>, at: At) -> Result<Found> {
        let (item, outer) = (self.scopes[id].item, self.scopes[id].scope);
        let all = self.scopes.items(outer, item.name);
        let (id, is_class) = (all[0], matches!(item.what, What::Class(_)));
        let head = self.scopes[id].item.head.unwrap_or(at);
        if given.iter().any(Argument::is_pattern) {
            let kind = if is_class {
                Kind::Applied(id, given.into())
            } else {
                Kind::Dependent
            };
            return Ok(Found::Type(kind.into()));
        }
        if let Some(known) = self.instances.get(&(id, given.clone())) {
            return Ok(known.clone());
        }
        self.count_instance(at)?;
        let (scope, arguments) = self.argument_scope(
            outer,
            head,
            &given.iter().cloned().map(Some).collect::<Vec<_>>(),
            at,
        )?;
        let found = match self.instances.get(&(id, arguments.clone())).cloned() {
            Some(known) => known,
            None => match self
                .specialization(&all, &arguments, at)?
                .unwrap_or((id, scope))
            {
                (chosen, scope) if is_class => {
                    let name = format!(
                        "{}{}{}",
                        self.scopes.path(outer),
                        item.name,
                        self.describe_arguments(&arguments)
                    );
                    let keyword = if let What::Class(keyword) = self.scopes[chosen].item.what {
                        Some(keyword)
                    } else {
                        None
                    };
                    let class = self.new_class(name, scope, keyword)?;
                    self.classes[class].origin = Some((id, arguments.clone()));
                    Found::Type(Kind::Class(class).into())
                }
                (chosen, scope) => {
                    self.elsewhere(scope, self.scopes[chosen].item.start, |this| {
                        this.read_item(chosen)
                    })?
                }
            },
        };
        self.instances
            .extend([given, arguments].map(|arguments| ((id, arguments), found.clone())));
        Ok(found)
    }

    pub fn count_instance(&self, at: At) -> Result<()> {
        match self.instances.len() / 2 + self.functions.instance_count > limits::TEMPLATE_INSTANCES
        {
            true => Err(self.failure(
                at,
                Cause::Exhausted,
                format!(
                    "templates have more instances than the limit of {}",
                    limits::TEMPLATE_INSTANCES
                ),
            )),
            false => Ok(()),
        }
    }

    /// The definition among `all` that these arguments choose, with its scope.
    fn specialization(
        &mut self,
        all: &[ItemId],
        arguments: &[Argument],
        at: At,
    ) -> Result<Option<(ItemId, ScopeId)>> {
        let (mut matches, mut general) = (Vec::new(), None);
        for &id in all {
            let (item, outer) = (self.scopes[id].item, self.scopes[id].scope);
            let Some(head) = item.head else { continue };
            if self.tokens.text(item.name_at + 1) != "<" {
                let is_defined = matches!(item.what, What::Class(keyword) if tag_head(self.tokens, keyword).body.is_some());
                general = general.or(is_defined.then_some((id, outer, head)));
                continue;
            }
            let scope = self.pattern_scope(outer, item.head)?;
            let pattern = self.elsewhere(scope, item.name_at + 1, |this| {
                this.frame.is_pattern = true;
                this.template_arguments()
            });
            // One for a type of a skipped header cannot be the one.
            let Some(pattern) = absent_if(pattern, |cause| cause == Cause::Unknown)? else {
                continue;
            };
            let mut deduction = Deduction::new(&self.classes, Vec::new());
            if !pattern
                .iter()
                .zip(arguments)
                .all(|(pattern, argument)| deduction.argument(pattern, argument))
            {
                continue;
            }
            let deduced = deduction.found;
            let read = self
                .argument_scope(outer, head, &deduced, at)
                .and_then(|(scope, _)| {
                    let own: Vec<_> = self
                        .elsewhere(scope, item.name_at + 1, Self::template_arguments)?
                        .into_iter()
                        .map(Some)
                        .collect();
                    let primary = self.scopes[all[0]].item.head.unwrap_or(head);
                    Ok((scope, self.argument_scope(outer, primary, &own, at)?.1))
                });
            let read = absent_if(read, |cause| cause == Cause::Invalid)?;
            matches.extend(
                read.filter(|(_, own)| own == arguments)
                    .map(|(scope, _)| Match {
                        item: id,
                        scope,
                        pattern,
                    }),
            );
        }
        let covers = |general: &[Argument], special: &[Argument]| {
            let mut deduction = Deduction::new(&self.classes, Vec::new());
            general
                .iter()
                .zip(special)
                .all(|(general, special)| deduction.argument(general, special))
        };
        if let Some(best) = matches.iter().find(|own| {
            matches
                .iter()
                .all(|other| covers(&other.pattern, &own.pattern))
        }) {
            return Ok(Some((best.item, best.scope)));
        }
        if !matches.is_empty() {
            return Err(self.invalid(at, "more than one specialisation suits these arguments"));
        }
        let given: Vec<_> = arguments.iter().cloned().map(Some).collect();
        general
            .map(|(id, outer, head)| Ok((id, self.argument_scope(outer, head, &given, at)?.0)))
            .transpose()
    }
}

/// Turns a failure of some causes into `None`.
pub fn absent_if<T>(result: Result<T>, is_absent: impl FnOnce(Cause) -> bool) -> Result<Option<T>> {
    match result {
        Err(failure) if is_absent(failure.cause) => Ok(None),
        result => result.map(Some),
    }
}
