//! Finds the pointers that may lead to shared memory.
//!
//! Address spaces are only inferred later. Here a pointer may lead to shared memory unless it plainly does not.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cuda::tree::{
    Expr, ExprKind, Function, FunctionId, Kind, Linkage, Program, StmtKind, Storage,
};
use crate::names::n;

/// The variables of a function that may hold an address in shared memory.
pub type Suspects = FxHashSet<Rc<str>>;

/// Those of each function. In `order`, each comes after those that it calls.
pub fn suspects(program: &Program, order: &[FunctionId]) -> FxHashMap<FunctionId, Suspects> {
    let mut all = FxHashMap::default();
    let mut suspect_parameters: FxHashSet<(FunctionId, usize)> = FxHashSet::default();
    for &id in order.iter().rev() {
        let function = &program.functions[id];
        let is_suspect = |position: usize| {
            function.linkage == Linkage::External || suspect_parameters.contains(&(id, position))
        };
        let given = function
            .parameters
            .iter()
            .enumerate()
            .filter(|&(position, _)| is_suspect(position));
        let own = find_suspects(
            function,
            given.map(|(_, parameter)| parameter.name.clone()).collect(),
        );
        function.visit(&mut |expr| {
            if let ExprKind::Call(callee) = expr.kind {
                let passed = expr
                    .operands
                    .iter()
                    .enumerate()
                    .filter(|(_, operand)| may_lead_to_shared(operand, &own));
                suspect_parameters.extend(passed.map(|(position, _)| (callee, position)));
            }
        });
        all.insert(id, own);
    }
    all
}

fn find_suspects(function: &Function, mut suspects: Suspects) -> Suspects {
    let mut stores = Vec::new();
    for statement in function.statements() {
        statement.visit(&mut |statement| {
            if let StmtKind::Declare(variable, Some(initial)) = &statement.kind {
                stores.push((variable.name.clone(), initial.clone()));
            }
        });
    }
    function.visit(&mut |expr| {
        // Anything can be stored through a variable's address.
        suspects.extend(
            expr.addressed_variables()
                .map(|variable| variable.name.clone()),
        );
        if let (ExprKind::Assign(_), [place, value]) = (&expr.kind, &expr.operands[..])
            && let Some(variable) = place.root()
        {
            stores.push((variable.name.clone(), value.clone()));
        }
    });
    loop {
        let known = suspects.len();
        for (name, value) in &stores {
            if may_lead_to_shared(value, &suspects) {
                suspects.insert(name.clone());
            }
        }
        if suspects.len() == known {
            return suspects;
        }
    }
}

/// Whether a value may be, or hold, an address in shared memory.
fn may_lead_to_shared(value: &Expr, suspects: &Suspects) -> bool {
    if !matches!(
        value.ty.kind,
        Kind::Pointer(_) | Kind::Array(..) | Kind::Record(_)
    ) {
        return false;
    }
    if let Some(variable) = value.root() {
        return match variable.storage {
            Storage::Automatic => !value.ty.is_array() && suspects.contains(&variable.name),
            storage => matches!(storage, Storage::Shared | Storage::DynamicShared),
        };
    }
    match (&value.kind, &value.operands[..]) {
        (ExprKind::Prefix(n::AMP), [place]) => may_be_shared(place, suspects),
        (ExprKind::Index | ExprKind::Member(_) | ExprKind::Prefix(n::STAR), _) => {
            !value.ty.is_array() || may_be_shared(value, suspects)
        }
        (ExprKind::Call(_), _) => true,
        (ExprKind::Cast, [integer]) if integer.ty.target().is_none() => {
            !matches!(integer.kind, ExprKind::Constant(_))
        }
        (_, operands) => operands
            .iter()
            .any(|operand| may_lead_to_shared(operand, suspects)),
    }
}

/// Whether an lvalue may lie in shared memory.
pub fn may_be_shared(place: &Expr, suspects: &Suspects) -> bool {
    match &place.kind {
        ExprKind::Variable(variable) => variable.storage == Storage::Shared,
        ExprKind::Member(_) => may_be_shared(&place.operands[0], suspects),
        ExprKind::Index | ExprKind::Prefix(n::STAR) => place
            .operands
            .iter()
            .any(|operand| may_lead_to_shared(operand, suspects)),
        _ => false,
    }
}
