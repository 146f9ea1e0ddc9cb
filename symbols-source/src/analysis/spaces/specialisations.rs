//! The specialisations that each function needs: one for each combination of spaces that it is called with.

use rustc_hash::FxHashMap;

use super::classes::{Classes, Term};
use crate::layout::Space;
use crate::limits;
use crate::syntax::{Arena, ExprId, ExprKind, Family, Function, Id, Module, Table};
use crate::text::diagnostic::{Fault, Result};

pub struct Specialisation {
    pub function: Id<Function>,
    /// Its position among its function's specialisations.
    pub number: usize,
    /// The space of each variable of the function's signature.
    spaces: Vec<Space>,
}

/// A call of a function that has variables in its signature, with the caller's copies of them.
pub struct Call {
    pub call: ExprId,
    pub function: Id<Function>,
    pub copies: Vec<Term>,
}

pub struct Specialisations {
    pub all: Arena<Specialisation>,
    pub of_function: Table<Function, Vec<Id<Specialisation>>>,
    ids: FxHashMap<(Id<Function>, Vec<Space>), Id<Specialisation>>,
    /// The caller's variables at each call.
    copies: FxHashMap<ExprId, Vec<Term>>,
    /// What each function's variables are if no call says otherwise.
    defaults: Table<Function, Vec<Space>>,
}

impl Specialisations {
    /// Follows the calls from each function that has no specialisation yet. `generalized` has the variables of each
    /// function's signature.
    pub fn new(
        module: &Module,
        classes: &Classes,
        generalized: Table<Function, Option<Vec<Term>>>,
        calls: Vec<Call>,
        callers_first: impl Iterator<Item = Id<Function>>,
    ) -> Result<Self> {
        let defaults = generalized.map(|_, open| {
            open.iter()
                .flatten()
                .map(|&term| classes.resolve(term, &[]))
                .collect()
        });
        let mut found = Self {
            all: Arena::default(),
            of_function: module.functions.blank(),
            ids: FxHashMap::default(),
            copies: FxHashMap::default(),
            defaults,
        };
        let mut made_by: Table<Function, Vec<(ExprId, Id<Function>)>> = module.functions.blank();
        for Call {
            call,
            function,
            copies,
        } in calls
        {
            if let Some(caller) = module[call].context.function {
                made_by[caller].push((call, function));
            }
            found.copies.insert(call, copies);
        }
        let is_resolved_by_driver = resolved_by_driver(module);
        let mut next = found.all.next_id();
        let mut copied_tokens = 0;
        for root in callers_first.chain(module.functions.iter().map(|(id, _)| id)) {
            // Where the driver chooses the overload, it must find each as it is written.
            if found.of_function[root].is_empty()
                || is_resolved_by_driver[module.functions[root].family]
            {
                found.add(root, found.defaults[root].clone());
            }
            while next < found.all.next_id() {
                let Specialisation {
                    function, number, ..
                } = found.all[next];
                if number > 0
                    && let Some(body) = module.functions[function].body
                {
                    copied_tokens += (body.end - body.start) as usize;
                }
                if copied_tokens > limits::COPIED_TOKENS {
                    return Err(too_many_tokens(module, function));
                }
                for &(call, callee) in &made_by[function] {
                    found.add(callee, found.spaces(classes, Some(next), call, callee));
                }
                next = Id::new(next.index() + 1);
            }
        }
        Ok(found)
    }

    /// The spaces that a specialisation gives its function's variables. There are none at file scope.
    pub fn parameters(&self, id: Option<Id<Specialisation>>) -> &[Space] {
        id.map_or(&[], |id| &self.all[id].spaces)
    }

    fn add(&mut self, function: Id<Function>, spaces: Vec<Space>) {
        self.ids
            .entry((function, spaces))
            .or_insert_with_key(|(_, spaces)| {
                let id = self.all.push(Specialisation {
                    function,
                    number: self.of_function[function].len(),
                    spaces: spaces.clone(),
                });
                self.of_function[function].push(id);
                id
            });
    }

    /// The spaces with which `call` reaches `function` from `caller`.
    fn spaces(
        &self,
        classes: &Classes,
        caller: Option<Id<Specialisation>>,
        call: ExprId,
        function: Id<Function>,
    ) -> Vec<Space> {
        let parameters = self.parameters(caller);
        match self.copies.get(&call) {
            Some(copies) => copies
                .iter()
                .map(|&term| classes.resolve(term, parameters))
                .collect(),
            None => self.defaults[function].clone(),
        }
    }

    pub fn callee(
        &self,
        classes: &Classes,
        caller: Option<Id<Specialisation>>,
        call: ExprId,
        function: Id<Function>,
    ) -> Id<Specialisation> {
        let all = &self.of_function[function];
        if all.len() == 1 {
            return all[0];
        }
        let spaces = self.spaces(classes, caller, call, function);
        self.ids.get(&(function, spaces)).copied().unwrap_or(all[0])
    }
}

/// Whether some call of each family leaves the choice of the overload to the driver.
fn resolved_by_driver(module: &Module) -> Table<Family, bool> {
    let mut is_left = module.families.blank();
    for (_, expression) in module.expressions.iter() {
        if let ExprKind::Call {
            callee,
            function: None,
            ..
        } = expression.kind
            && let Some(family) = module.family(callee)
        {
            is_left[family] = true;
        }
    }
    is_left
}

fn too_many_tokens(module: &Module, function: Id<Function>) -> Fault {
    let message = format!(
        "the copies of helpers for each address space pass the limit of {} tokens; write the spaces of this one's pointers",
        limits::COPIED_TOKENS
    );
    let name = module.name_token(module.functions[function].declarator);
    module.text.fault(name, message)
}
