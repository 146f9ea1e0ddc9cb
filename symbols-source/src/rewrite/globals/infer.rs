//! Gives an address space to pointers that are written as in C or CUDA, with none.
//!
//! OpenCL C 1.2 takes such a pointer to be `private`, and refuses to give it the address of a table or a variable. If
//! it is given one, and everything else that it is given is in the same space, it is declared to point there:
//!
//! ```text
//! static const int t[] = { 1, 2 };         __constant static const int t[] = { 1, 2 };
//! int first(const int *p);                 int first(__constant const int *p);
//! ... first(t) ...                         ... first(t) ...
//! ```

use std::collections::BTreeMap;

use super::flow::{Flow, Holder, Origin};
use crate::layout::Space;
use crate::rewrite::Rewriter;

/// All that a holder is given.
#[derive(Clone, Copy, Default, PartialEq)]
struct Given {
    variable: bool,
    global: bool,
    constant: bool,
    other: bool,
}

impl Given {
    fn space(space: Space) -> Self {
        let (global, constant) = (space == Space::Global, space == Space::Constant);
        Self { variable: false, global, constant, other: !global && !constant }
    }

    fn and(self, more: Self) -> Self {
        Self {
            variable: self.variable || more.variable,
            global: self.global || more.global,
            constant: self.constant || more.constant,
            other: self.other || more.other,
        }
    }

    fn keyword(self) -> Option<&'static str> {
        let is_settled = self.variable && !self.other && self.global != self.constant;
        is_settled.then_some(if self.global { "__global " } else { "__constant " })
    }
}

impl Rewriter<'_> {
    /// Leaves only the holders that got an address space.
    pub(super) fn infer_spaces(&mut self) {
        let unit = self.unit;
        if self.globals.homes.is_empty() && self.globals.kept.is_empty() {
            return;
        }
        self.find_holders();
        self.globals.flows = self.flows();
        let mut given = self.spread(&self.globals.flows);
        // OpenCL C 2.0's generic pointers take in `global` memory as they are, though not a table's stored pointers.
        let has_generic = self.input.options.standard().is_some_and(|standard| standard.starts_with("CL2"));
        let has_stored = self.globals.homes.keys().any(|&id| unit.variables[id].ty.ty.holds_pointer());
        given.retain(|_, given| given.keyword().is_some() && (!has_generic || has_stored || given.constant));
        self.globals.holders.retain(|_, holder| given.contains_key(holder));
        for (holder, keyword) in given.into_iter().filter_map(|(holder, given)| Some((holder, given.keyword()?))) {
            let signatures = |function: usize| unit.functions[function].signatures.iter();
            let starts: Vec<_> = match holder {
                Holder::Declaration(index) => vec![unit.declarations[index].specifiers.start],
                Holder::Result(function) => signatures(function).map(|signature| signature.first_token).collect(),
                Holder::Parameter(function, position) => signatures(function)
                    .filter_map(|signature| Some(unit.variables[*signature.parameters.get(position)?].declarator.start))
                    .collect(),
            };
            starts.into_iter().for_each(|start| self.edits.insert_before(start, keyword));
        }
    }

    fn spread(&self, flows: &[Flow]) -> BTreeMap<Holder, Given> {
        let (mut pending, mut passes_to) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (flow, to) in flows.iter().filter_map(|flow| Some((flow, flow.holder?))) {
            let mut origins = Vec::new();
            self.origins(flow.tokens.clone(), 0, &mut origins);
            for origin in origins {
                match origin {
                    Origin::Variable(space) => pending.push((to, Given { variable: true, ..Given::space(space) })),
                    Origin::Space(space) => pending.push((to, Given::space(space))),
                    Origin::Unknown => pending.push((to, Given::space(Space::Private))),
                    Origin::Holder(from) => passes_to.entry(from).or_default().push(to),
                    Origin::Null => {}
                }
            }
        }
        let mut given = BTreeMap::<_, Given>::new();
        while let Some((holder, more)) = pending.pop() {
            let known = given.entry(holder).or_default();
            if std::mem::replace(known, known.and(more)) != *known {
                pending.extend(passes_to.get(&holder).into_iter().flatten().map(|&next| (next, *known)));
            }
        }
        given
    }
}
