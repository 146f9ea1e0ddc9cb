//! Starts from what the host can ask for, the kernels and the symbols, and translates all that they reach.

use rustc_hash::FxHashMap;

use super::failure::{Cause, Result};
use super::functions::Function;
use super::output::Text;
use super::scopes::{Found, ItemId, Scopes};
use super::skim::What;
use super::tokens::At;
use super::translator::Translator;
use crate::diagnostic::Fault;
use crate::names::as_written;
use crate::syntax::Id;
use crate::units::Extras;

impl<'a> Translator<'a> {
    pub fn translate_unit(mut self, extras: &mut Extras) -> std::result::Result<Text, Vec<Fault>> {
        let (start, end) = (self.tokens.start, self.tokens.end);
        self.enter_namespace(Scopes::BUILT_IN, 0, start - 1)
            .map_err(|it| vec![it.fault])?;
        let first = self.scopes.item_count();
        self.enter_namespace(Scopes::GLOBAL, start, end)
            .map_err(|it| vec![it.fault])?;
        let items: Vec<ItemId> = (first..self.scopes.item_count()).map(Id::new).collect();
        // Symbols come first and in order, so that each translation of the unit gives them the same places. One that
        // cannot be read is an error for a kernel that names it.
        for &id in &items {
            let item = self.scopes[id].item;
            let is_texture = (item.start..item.name_at)
                .take(2)
                .any(|at| self.tokens.text(at) == "texture");
            if item.what == What::Variable
                && (item.flags.is_device || item.flags.is_constant || is_texture)
                && !item.flags.is_extern
            {
                let _ = self.resolve(id);
            }
        }
        let (mut kernels, mut exports, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for &id in items.iter() {
            let item = self.scopes[id].item;
            match (item.what, item.flags.is_kernel) {
                (What::Function, true) if item.head.is_some() && !self.is_specialization(id) => {
                    extras.templates.push(format!(
                        "{}{}",
                        self.scopes.path(self.scopes[id].scope),
                        item.name
                    ));
                }
                (What::Function, true) if item.body.is_some() || item.is_instantiation => {
                    match self.defined_by(id) {
                        Ok(function) => {
                            kernels.extend((!kernels.contains(&function)).then_some(function))
                        }
                        Err(failure) => faults.push(failure.fault),
                    }
                }
                (What::Function, _)
                    if self.purpose.is_linked()
                        && item.flags.is_device
                        && item.head.is_none()
                        && item.body.is_some() =>
                {
                    exports.extend(
                        self.defined_by(id)
                            .ok()
                            .filter(|&it| self.functions[it].is_exported),
                    );
                }
                _ => {}
            }
        }
        self.translate_reached();
        match self.tokens.request.map(|at| self.requested(at)) {
            Some(Ok(function)) => {
                extras.requested = Some(as_written(&self.functions[function].name));
                kernels.push(function);
            }
            Some(Err(failure)) if failure.cause != Cause::Unknown || !self.purpose.is_linked() => {
                faults.push(failure.fault)
            }
            _ => {}
        }
        self.translate_reached();
        // Only another unit could reach these, and it is then told that there is no definition.
        kernels.extend(
            exports
                .into_iter()
                .filter(|&function| self.callees_first(&[function]).is_ok()),
        );
        let order = self.callees_first(&kernels).unwrap_or_else(|more| {
            faults.extend(more);
            Vec::new()
        });
        match self.texture_slots() {
            Ok(slots) => extras.textures.extend(slots),
            Err(failure) => faults.push(failure.fault),
        }
        if faults.is_empty() {
            Ok(self.write(&order))
        } else {
            Err(faults)
        }
    }

    fn translate_reached(&mut self) {
        let mut next = 0;
        while let Some(&function) = self.functions.reached.get(next) {
            self.translate(function);
            next += 1;
        }
    }

    /// The function that a definition or an explicit instantiation is of.
    fn defined_by(&mut self, id: ItemId) -> Result<Id<Function>> {
        let (item, scope) = (self.scopes[id].item, self.scopes[id].scope);
        let mut found = None;
        if item.is_instantiation || item.head.is_some() || item.qualifier.is_some() {
            let named =
                self.elsewhere(scope, item.qualifier.unwrap_or(item.name_at), Self::name)?;
            let others = if let Some(Found::Functions(items)) = named.found {
                items
            } else {
                Vec::new()
            };
            for other in others
                .into_iter()
                .filter(|&it| !self.is_specialization(it))
                .collect::<Vec<_>>()
            {
                let is_template = self.scopes[other].item.head.is_some();
                if found.is_none() && is_template == (item.is_instantiation || item.head.is_some())
                {
                    found = self.specialized(other, &item, self.scopes[other].scope)?;
                }
            }
        } else {
            found = Some(self.function(id, Vec::new(), item.name_at)?);
        }
        let function = found.ok_or_else(|| {
            self.invalid(
                item.name_at,
                format!("no declaration of `{}` suits this", item.name),
            )
        })?;
        self.reach(function, item.name_at).map(|()| function)
    }

    /// The kernel whose name is at this token.
    fn requested(&mut self, at: At) -> Result<Id<Function>> {
        let named = self.elsewhere(Scopes::GLOBAL, at, |this| {
            let named = this.name()?;
            if this.peek().is_empty() || named.found.is_none() {
                Ok(named)
            } else {
                Err(this.unexpected("the end of the kernel's name"))
            }
        })?;
        let mut items = if let Found::Functions(items) = self.declared(&named)? {
            items
        } else {
            Vec::new()
        };
        items.retain(|&id| {
            self.scopes[id].item.flags.is_kernel
                && self.scopes[id].item.head.is_some()
                && !self.is_specialization(id)
        });
        let given: Vec<_> = named.arguments.into_iter().flatten().map(Some).collect();
        let outcomes: Vec<_> = items
            .into_iter()
            .map(|id| self.function(id, given.clone(), at))
            .collect();
        let mut found: Vec<_> = outcomes.iter().flatten().copied().collect();
        found.dedup();
        match (&found[..], outcomes.into_iter().find_map(Result::err)) {
            (&[function], _) => self.reach(function, at).map(|()| function),
            ([], Some(failure)) => Err(failure),
            _ => Err(self.invalid(
                at,
                format!(
                    "not exactly one kernel template `{}` takes these arguments",
                    named.name
                ),
            )),
        }
    }

    /// What these functions reach, each after those that it calls, or else what is wrong with that.
    fn callees_first(
        &self,
        roots: &[Id<Function>],
    ) -> std::result::Result<Vec<Id<Function>>, Vec<Fault>> {
        let (mut order, mut is_done, mut faults) = (Vec::new(), FxHashMap::default(), Vec::new());
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, 0)).collect();
        while let Some((function, next)) = stack.pop() {
            if next == 0 && *is_done.entry(function).or_insert(false) {
                continue;
            }
            if let Some(Err(failure)) = &self.functions[function].translation {
                faults.push(self.blame(function, failure.clone()));
            }
            let Some(&(callee, at)) = self.translation(function).and_then(|it| it.calls.get(next))
            else {
                is_done.insert(function, true);
                order.push(function);
                continue;
            };
            stack.push((function, next + 1));
            match is_done.get(&callee) {
                Some(false) => faults.push(self.blame(
                    function,
                    self.refuse(at, &format!("recursion, here of `{}`,", self.title(callee))),
                )),
                _ => stack.push((callee, 0)),
            }
        }
        if faults.is_empty() {
            Ok(order)
        } else {
            Err(faults)
        }
    }
}
