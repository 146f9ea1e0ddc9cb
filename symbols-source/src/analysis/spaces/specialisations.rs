//! The copies that each function needs: one for each combination of spaces that it is called with.

use rustc_hash::FxHashMap;

use super::classes::{Classes, Term};
use crate::layout::Space;
use crate::limits;
use crate::syntax::{Arena, ExprId, ExprKind, Function, Id, Module, Table};
use crate::text::diagnostic::Result;

pub struct Specialisation {
    pub function: Id<Function>,
    /// Among its function's, from 0.
    pub number: usize,
    /// For each variable of the function's signature.
    pub(super) spaces: Vec<Space>,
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
    copies: FxHashMap<ExprId, Vec<Term>>,
    /// What each function's variables are if no call says otherwise.
    defaults: Table<Function, Vec<Space>>,
}

impl Specialisations {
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
        let (all, ids, copies) = Default::default();
        let mut specialisations = Self {
            all,
            of_function: module.functions.blank(),
            ids,
            copies,
            defaults,
        };
        let mut made_by: Table<Function, Vec<(ExprId, Id<Function>)>> = module.functions.blank();
        for Call {
            call,
            function,
            copies,
        } in calls
        {
            module[call]
                .context
                .function
                .into_iter()
                .for_each(|caller| made_by[caller].push((call, function)));
            specialisations.copies.insert(call, copies);
        }
        // Where the driver chooses the overload, it must find each as it is written.
        let mut is_open = module.families.blank::<bool>();
        for (_, expression) in module.expressions.iter() {
            if let ExprKind::Call {
                callee,
                function: None,
                ..
            } = expression.kind
            {
                module
                    .family(callee)
                    .into_iter()
                    .for_each(|family| is_open[family] = true);
            }
        }
        let (mut next, mut copied_tokens) = (specialisations.all.next_id(), 0);
        for function in callers_first.chain(module.functions.iter().map(|(id, _)| id)) {
            if specialisations.of_function[function].is_empty()
                || is_open[module.functions[function].family]
            {
                specialisations.add(function, specialisations.defaults[function].clone());
            }
            while next < specialisations.all.next_id() {
                let Specialisation {
                    function, number, ..
                } = specialisations.all[next];
                copied_tokens += module.functions[function]
                    .body
                    .filter(|_| number > 0)
                    .map_or(0, |body| body.end - body.start)
                    as usize;
                if copied_tokens > limits::COPIED_TOKENS {
                    let message = format!(
                        "the copies of helpers for each address space pass the limit of {} tokens; write the spaces of this one's pointers",
                        limits::COPIED_TOKENS
                    );
                    return Err(module.text.fault(
                        module.name_token(module.functions[function].declarator),
                        message,
                    ));
                }
                for &(call, callee) in &made_by[function] {
                    specialisations.add(
                        callee,
                        specialisations.spaces(classes, Some(next), call, callee),
                    );
                }
                next = Id::new(next.index() + 1);
            }
        }
        Ok(specialisations)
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

    fn spaces(
        &self,
        classes: &Classes,
        caller: Option<Id<Specialisation>>,
        call: ExprId,
        function: Id<Function>,
    ) -> Vec<Space> {
        let parameters = caller.map_or(&[][..], |caller| &self.all[caller].spaces);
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
        match self.of_function[function][..] {
            [only] => only,
            ref all => self
                .ids
                .get(&(function, self.spaces(classes, caller, call, function)))
                .copied()
                .unwrap_or(all[0]),
        }
    }
}
