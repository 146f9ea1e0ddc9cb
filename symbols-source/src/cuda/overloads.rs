//! Chooses among functions by C++'s rules.

use std::cmp::Ordering;

use super::code::{Expr, Form};
use super::conversions::{Custom, Rank, Route};
use super::deduction::Deduction;
use super::failure::{Cause, Failure, Result};
use super::functions::Function;
use super::scopes::{Found, ItemId, ScopeId, Scopes};
use super::skim::{CONSTRUCTOR, What};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::syntax::Id;

/// A call to resolve. For a member function other than a constructor, the first operand is the object.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub at: At,
    pub operands: &'c [Expr],
    /// Those that are written after a template's name.
    pub arguments: Option<&'c [Argument]>,
    /// Which conversions of the program's own the operands may go through.
    pub custom: Custom,
}

impl<'c> Call<'c> {
    pub fn new(at: At, operands: &'c [Expr]) -> Self {
        Self {
            at,
            operands,
            arguments: None,
            custom: Custom::Implicit,
        }
    }
}

pub struct Candidate {
    pub function: Id<Function>,
    /// For each operand. `None` for the object of a static member function.
    pub routes: Vec<Option<Route>>,
}

impl Candidate {
    fn worst_rank(&self) -> Rank {
        self.routes
            .iter()
            .flatten()
            .map(|route| route.rank)
            .max()
            .unwrap_or(Rank::Exact)
    }
}

impl<'a> Translator<'a> {
    /// `None` if no function can take the operands.
    pub fn choose(&mut self, items: &[ItemId], call: Call<'_>) -> Result<Option<Candidate>> {
        let (mut viable, mut unread) = (Vec::<Candidate>::new(), Vec::<Failure>::new());
        for &id in items {
            if !self.is_for_device(id) || self.is_specialization(id) {
                continue;
            }
            self.spend(1);
            match self.nested(|this| this.candidate(id, call)) {
                Ok(found) => viable.extend(
                    found.filter(|it| viable.iter().all(|other| other.function != it.function)),
                ),
                Err(failure)
                    if failure.cause == Cause::Invalid && self.scopes[id].item.head.is_some() => {}
                Err(failure) if failure.cause == Cause::Exhausted => return Err(failure),
                Err(failure) => unread.push(failure),
            }
        }
        let best = (0..viable.len()).reduce(|best, next| {
            if self.is_better(&viable[next], &viable[best]) {
                next
            } else {
                best
            }
        });
        let rival = best.and_then(|best| {
            (0..viable.len())
                .find(|&other| other != best && !self.is_better(&viable[best], &viable[other]))
        });
        let worst = best.map(|best| viable[best].worst_rank());
        let is_template =
            best.is_some_and(|best| self.item_of(viable[best].function).head.is_some());
        // One that cannot be read must not be one that would have been chosen. No operand has a type that is unknown.
        let could_win = |failure: &Failure| match (failure.cause, worst) {
            (Cause::Unknown, Some(rank)) => rank == Rank::Custom,
            (_, rank) => rank != Some(Rank::Exact) || is_template,
        };
        if let Some(failure) = unread.into_iter().find(could_win) {
            return Err(failure);
        }
        let Some(best) = best else { return Ok(None) };
        let Some(rival) = rival else {
            return Ok(Some(viable.swap_remove(best)));
        };
        // C++ calls this ambiguous. nvcc, like g++, takes the function whose worst conversion is better than any other's.
        let least = viable.iter().map(Candidate::worst_rank).min();
        if let [only] = (0..viable.len())
            .filter(|&it| Some(viable[it].worst_rank()) == least)
            .collect::<Vec<_>>()[..]
        {
            return Ok(Some(viable.swap_remove(only)));
        }
        let [a, b] = [best, rival].map(|index| self.describe_function(viable[index].function));
        Err(self.invalid(
            call.at,
            format!("this call is ambiguous: it could be `{a}` or `{b}`"),
        ))
    }

    pub fn takes_object(&self, id: ItemId) -> bool {
        self.owner(id).is_some() && self.scopes[id].item.name != CONSTRUCTOR
    }

    fn candidate(&mut self, id: ItemId, call: Call<'_>) -> Result<Option<Candidate>> {
        let item = self.scopes[id].item;
        let (object, values) = call
            .operands
            .split_at(usize::from(self.takes_object(id)).min(call.operands.len()));
        let pattern = self.pattern(id)?;
        if values.len() > pattern.parameters.len()
            || (item.head.is_none() && call.arguments.is_some())
        {
            return Ok(None);
        }
        let mut deduction =
            Deduction::new(&self.classes, call.arguments.unwrap_or_default().to_vec());
        if !pattern
            .parameters
            .iter()
            .zip(values)
            .all(|(parameter, value)| deduction.call(&parameter.ty, value))
        {
            return Ok(None);
        }
        let found = deduction.found;
        let function = self.function(id, found, call.at)?;
        let Function {
            signature,
            defaults,
            object: own,
            ..
        } = &self.functions[function];
        if defaults[values.len().min(defaults.len())..].contains(&None) {
            return Ok(None);
        }
        let (signature, mut routes) = (signature.clone(), Vec::new());
        match (object.first(), own) {
            (Some(object), Some(own)) if !matches!(object.form, Form::Absent) => {
                match own.excess(&object.ty) {
                    Some(_) => routes.push(Some(Route::to_object(own.clone()))),
                    None => return Ok(None),
                }
            }
            (object, _) => routes.extend(object.map(|_| None)),
        }
        for (parameter, value) in signature.parameters.iter().zip(values) {
            let Some(route) = self.route(value, &parameter.ty, call.custom, call.at)? else {
                return Ok(None);
            };
            routes.push(Some(route));
        }
        Ok(Some(Candidate { function, routes }))
    }

    fn is_better(&mut self, a: &Candidate, b: &Candidate) -> bool {
        let compare =
            |(a, b): (&Option<Route>, &Option<Route>)| Some(a.as_ref()?.compare(b.as_ref()?));
        let orders: Vec<_> = a.routes.iter().zip(&b.routes).filter_map(compare).collect();
        if orders.iter().any(|order| order.is_ne()) {
            return !orders.contains(&Ordering::Greater);
        }
        let ([own, other], count) = ([a, b].map(|it| self.item_of(it.function)), a.routes.len());
        match (own.head.is_some(), other.head.is_some()) {
            (true, true) => {
                self.specializes(a.function, b.function, count)
                    && !self.specializes(b.function, a.function, count)
            }
            // A program's own definition replaces CUDA's.
            (false, false) => {
                self.tokens.is_built_in(other.name_at) && !self.tokens.is_built_in(own.name_at)
            }
            (is_template, _) => !is_template,
        }
    }

    /// Whether the template of `general` takes whatever that of `special` does, for a call with this many operands.
    fn specializes(&mut self, special: Id<Function>, general: Id<Function>, count: usize) -> bool {
        let mut types = |function: Id<Function>| {
            let (id, object) = (
                self.functions[function].item,
                self.functions[function].object.clone(),
            );
            let object = self
                .takes_object(id)
                .then(|| object.unwrap_or(Kind::Dependent.into()));
            let pattern = self.pattern(id).ok()?;
            Some(
                object
                    .into_iter()
                    .chain(pattern.parameters.iter().map(|it| it.ty.clone()))
                    .take(count)
                    .collect::<Vec<_>>(),
            )
        };
        let Some((special, general)) = types(special).zip(types(general)) else {
            return false;
        };
        let mut deduction = Deduction::new(&self.classes, Vec::new());
        general.iter().zip(&special).all(|(general, special)| {
            let [bare_general, bare_special] = [general, special].map(|ty| ty.referred().bare());
            let is_looser = |own: &Type, other: &Type| match (&own.kind, &other.kind) {
                (
                    Kind::Reference {
                        is_rvalue: true, ..
                    },
                    Kind::Reference {
                        is_rvalue: false, ..
                    },
                ) => true,
                (Kind::Reference { target: own, .. }, Kind::Reference { target: other, .. }) => {
                    own.excess(other).is_none()
                }
                _ => false,
            };
            let is_alike =
                Deduction::new(&self.classes, Vec::new()).exactly(&bare_special, &bare_general);
            !general.is_pattern() && !special.is_pattern()
                || deduction.exactly(&bare_general, &bare_special)
                    && !(is_alike && is_looser(special, general))
        })
    }

    /// The functions of this name that the operands' types bring with them.
    pub fn associated(&mut self, name: &str, operands: &[Expr], at: At) -> Vec<ItemId> {
        // A template is instantiated after all that the unit declares.
        let is_late = self.frame.function.is_some_and(|it| self.is_instance(it));
        let (before, mut found) = (if is_late { At::MAX } else { at }, Vec::new());
        for home in self.associated_scopes(operands, at) {
            found.extend(
                self.functions_in(home, name, before)
                    .into_iter()
                    .filter(|&id| self.owner(id).is_none()),
            );
            for id in self.scopes.items(home, name) {
                let item = self.scopes[id].item;
                if item.what == What::Using
                    && item.name_at < before
                    && let Ok(Found::Functions(more)) = self.resolve(id)
                {
                    found.extend(more);
                }
            }
        }
        found
    }

    /// The classes and the namespaces of the operands' types, and of those types' template arguments.
    fn associated_scopes(&mut self, operands: &[Expr], at: At) -> Vec<ScopeId> {
        let mut types: Vec<_> = operands.iter().map(|it| it.ty.clone()).collect();
        let (mut seen, mut homes) = (Vec::new(), Vec::new());
        while let Some(ty) = types.pop() {
            let scope = match ty.layers().last().map(|it| &it.kind) {
                Some(&Kind::Class(class)) if !seen.contains(&class) => {
                    seen.push(class);
                    let arguments = self.classes[class]
                        .origin
                        .iter()
                        .flat_map(|(_, arguments)| arguments);
                    types.extend(arguments.filter_map(|it| {
                        if let Argument::Type(ty) = it {
                            Some(ty.clone())
                        } else {
                            None
                        }
                    }));
                    let _ = self.open(class, at);
                    self.classes[class].scope
                }
                Some(&Kind::Enum(id)) => self.enums[id].scope,
                _ => continue,
            };
            let scopes = &self.scopes;
            let outer_class = scopes
                .outwards(scope)
                .skip(1)
                .find(|&it| scopes[it].class.is_some());
            let namespace = scopes
                .outwards(scope)
                .find(|&it| scopes[it].is_namespace && !scopes[it].is_inline);
            let global = namespace
                .filter(|&it| it == Scopes::BUILT_IN)
                .map(|_| Scopes::GLOBAL);
            for home in [Some(scope), outer_class, namespace, global]
                .into_iter()
                .flatten()
                .flat_map(|it| scopes.with_inline(it))
            {
                if !homes.contains(&home) {
                    homes.push(home);
                }
            }
        }
        homes
    }

    pub fn no_overload(&mut self, name: &str, items: &[ItemId], call: Call<'_>) -> Failure {
        if !items.is_empty() && !items.iter().any(|&id| self.is_for_device(id)) {
            return self.invalid(
                call.at,
                format!("`{name}` is a host function; declare it `__device__` to call it here"),
            );
        }
        let skipped = usize::from(items.first().is_some_and(|&id| self.takes_object(id)));
        let types: Vec<_> = call
            .operands
            .iter()
            .skip(skipped)
            .map(|it| self.describe_value(it))
            .collect();
        self.invalid(
            call.at,
            format!("no `{name}` takes the arguments `({})`", types.join(", ")),
        )
    }

    pub fn describe_value(&self, value: &Expr) -> String {
        if value.is_list() {
            "{...}".to_owned()
        } else {
            self.describe(&value.ty)
        }
    }
}
