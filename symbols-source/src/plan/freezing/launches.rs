//! Picks what to freeze among the values that a launch gives a kernel: its integer arguments, the members of its struct
//! arguments, and the size of its groups.
//!
//! These change more often than symbols do, so one is picked only for a loop's length, a divisor or a stride.
//!
//! A parameter that keeps its value is frozen at each read, as a symbol is. One that the kernel changes, points to or
//! copies whole is assigned its frozen value as the kernel starts, and the driver's optimiser carries that onwards:
//!
//! ```text
//! kernel void k(int n) {          kernel void k(int n) { n = __sym_pick0(n, ((int)__sym_frozen0));
//!   while (n--) ...                 while (n--) ...
//! ```

use rustc_hash::FxHashMap;

use super::freezables;
use super::parts::{Candidate, Parts, Pick, Place, Read, Whole, follow};
use crate::analysis::{Access, Decisions, Effect, builtin_name, declared_variable};
use crate::check::integer;
use crate::interface::freezable::{Decision, Freezable, PartOf};
use crate::plan::Input;
use crate::plan::passing::Reach;
use crate::syntax::{
    Class, Expr, ExprId, ExprKind, Family, Function, Id, Module, Table, TypeId, Types, Variable,
};
use crate::text::names::as_written;

pub struct Picker<'a, 'p> {
    input: Input<'a>,
    /// Whether an expression may differ between work-items.
    varies: &'p Table<Expr, bool>,
    decisions: &'p Decisions,
    parts: &'p mut Parts<'a>,
    /// The expressions that name each parameter.
    names: FxHashMap<Id<Variable>, Vec<ExprId>>,
    /// The axes of the group's size that each function reads.
    sizes: Table<Family, Vec<Candidate>>,
    /// Whether a function has a block literal (`^{ ... }`), which may be run as a kernel with groups of another size.
    has_block: Table<Family, bool>,
    /// The reads that may be of frozen parts.
    pub reads: Vec<Read>,
    /// For each kernel, the parts of its parameters that are assigned their frozen values as it starts.
    pub assignments: FxHashMap<Id<Function>, Vec<(Id<Variable>, Pick)>>,
}

impl<'a, 'p> Picker<'a, 'p> {
    pub fn new(
        input: Input<'a>,
        varies: &'p Table<Expr, bool>,
        decisions: &'p Decisions,
        parts: &'p mut Parts<'a>,
    ) -> Self {
        let module = input.module;
        let mut picker = Self {
            input,
            varies,
            decisions,
            parts,
            names: FxHashMap::default(),
            sizes: module.families.blank(),
            has_block: module.families.blank(),
            reads: Vec::new(),
            assignments: FxHashMap::default(),
        };
        for (id, expression) in module.expressions.iter() {
            let Some(caller) = module.caller(id) else {
                continue;
            };
            match expression.kind {
                _ if expression.context.is_unevaluated => {}
                ExprKind::Variable(variable, _)
                    if module.variables[variable].class == Class::Parameter =>
                {
                    picker.names.entry(variable).or_default().push(id);
                }
                ExprKind::Code => picker.has_block[caller] = true,
                _ => picker.note_size(id, caller),
            }
        }
        picker
    }

    /// Notes the read, if `id` asks for the group's size along a known axis.
    fn note_size(&mut self, id: ExprId, caller: Id<Family>) {
        let module = self.input.module;
        let Some(axis) = size_axis(module, id) else {
            return;
        };
        let name = match module[id].context.function {
            Some(function) if module.is_cuda(function) => {
                format!("blockDim.{}", ["x", "y", "z"][axis])
            }
            _ => format!("get_local_size({axis})"),
        };
        let ty = module[id].ty;
        let place = Place {
            whole: Whole::GroupSize,
            whole_bytes: Some(3 * PartOf::AXIS_BYTES),
            ty,
            offset_bytes: axis * PartOf::AXIS_BYTES,
            name,
        };
        if let Ok(read) = self
            .parts
            .read(id, &place, self.decisions.of_expression[id])
        {
            self.sizes[caller].extend_from_slice(&read.candidates);
            self.reads.push(read);
        }
    }

    /// What the kernel is to have frozen.
    pub fn pick(&mut self, reach: &Reach) -> Vec<Freezable> {
        let module = self.input.module;
        let kernel = reach.kernel;
        let mut picked = Vec::new();
        for (position, &parameter) in module.parameters(kernel).iter().enumerate() {
            if let Some(variable) = declared_variable(module, parameter) {
                let candidates = self.of_parameter(kernel, variable);
                let worthwhile = candidates.iter().filter(|it| is_worthwhile(it));
                picked.extend(freezables(
                    self.parts,
                    PartOf::Argument(position),
                    worthwhile,
                ));
            }
        }
        let reached = &reach.families;
        if !reached.iter().any(|&family| self.has_block[family]) {
            let sizes = reached.iter().flat_map(|&family| &self.sizes[family]);
            let worthwhile = sizes.filter(|it| is_worthwhile(it));
            picked.extend(freezables(self.parts, PartOf::GroupSize, worthwhile));
        }
        for part in &mut picked {
            part.name = as_written(&part.name);
        }
        picked
    }

    /// The parts of a parameter that can be frozen, whether or not that is worthwhile.
    fn of_parameter(&mut self, kernel: Id<Function>, variable: Id<Variable>) -> Vec<Candidate> {
        let module = self.input.module;
        let types = &module.types;
        let ty = module.variables[variable].ty;
        let is_suited = types.is_integral(ty) || types.record(ty).is_some();
        if !is_suited || types.qualifiers(ty).is_volatile {
            return Vec::new();
        }
        let Some(names) = self.names.remove(&variable) else {
            return Vec::new();
        };
        let parameter = Place {
            whole: Whole::Parameter(variable),
            whole_bytes: types.size_bytes(ty),
            ty,
            offset_bytes: 0,
            name: module.variable_name(variable).to_owned(),
        };
        let uses = names
            .into_iter()
            .map(|name| (name, Access::of(module, name)));
        let uses: Vec<_> = uses.collect();
        let may_change = uses.iter().any(|(_, it)| it.effect > Effect::Read);
        let is_struct = |id: ExprId| types.record(module[id].ty).is_some();
        let is_copied = uses.iter().any(|(_, it)| is_struct(it.whole));
        // A GPU reads an array of a parameter where it is, but copies it to slow memory once the parameter is written to.
        let is_assignable = !types.qualifiers(ty).is_const && !holds_array(types, ty);
        if (may_change || is_copied) && is_assignable {
            self.assigned(kernel, variable, &parameter)
        } else if may_change {
            Vec::new()
        } else {
            self.read_in_place(&parameter, &uses)
        }
    }

    /// The parts of a parameter that the kernel can assign to as it starts.
    fn assigned(
        &mut self,
        kernel: Id<Function>,
        variable: Id<Variable>,
        parameter: &Place,
    ) -> Vec<Candidate> {
        let found = if self.input.module.types.is_integral(parameter.ty) {
            let decision = self.decisions.of_variable(variable);
            self.parts
                .candidate(parameter, "", decision)
                .map(|it| vec![it])
        } else {
            self.parts.deciding_members(parameter, self.decisions)
        };
        let found = found.unwrap_or_default();
        for candidate in found.iter().filter(|it| is_worthwhile(it)) {
            let own = self.assignments.entry(kernel).or_default();
            own.push((variable, candidate.pick.clone()));
        }
        found
    }

    /// The parts of a parameter that can be frozen at each read.
    fn read_in_place(&mut self, parameter: &Place, uses: &[(ExprId, Access)]) -> Vec<Candidate> {
        let module = self.input.module;
        let mut found = Vec::new();
        for (name, access) in uses {
            let is_volatile = module.types.qualifiers(module[access.whole].ty).is_volatile;
            if access.effect != Effect::Read || is_volatile || module[*name].context.in_block {
                continue;
            }
            let place = follow(module, parameter.clone(), *name, access.whole);
            let is_divergent = access.subscripts.iter().any(|&id| self.varies[id]);
            let read = self
                .parts
                .picked(&place, access.whole, is_divergent, self.decisions);
            if let Ok(read) = read {
                found.extend_from_slice(&read.candidates);
                self.reads.push(read);
            }
        }
        found
    }
}

/// Whether it decides a stride, a divisor or a loop's length, which rank above a branch and a shift.
fn is_worthwhile(candidate: &Candidate) -> bool {
    candidate.decision >= Some(Decision::Stride)
}

/// The axis, if `id` is a call such as `get_local_size(1)`. A launch's groups all have one size, since the runtime refuses a
/// local size that does not divide the global size.
fn size_axis(module: &Module, id: ExprId) -> Option<usize> {
    let ExprKind::Call { arguments, .. } = module[id].kind else {
        return None;
    };
    let ("get_local_size" | "get_enqueued_local_size", &[axis]) =
        (builtin_name(module, id)?, &module.lists[arguments])
    else {
        return None;
    };
    let axis = usize::try_from(integer(module, axis)?).ok()?;
    (axis < 3).then_some(axis)
}

fn holds_array(types: &Types, ty: TypeId) -> bool {
    let mut members = types
        .record(ty)
        .into_iter()
        .flat_map(|id| &types.records[id].members);
    types.is_array(ty) || members.any(|member| holds_array(types, member.ty))
}
