//! Finds the pointers that may lead to shared memory.
//!
//! Address spaces are only inferred later. Here a pointer may lead to shared memory unless it plainly does not.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cuda::tree::{
    Expr, ExprKind, Function, FunctionId, Kind, Linkage, Program, StmtKind, Storage,
};
use crate::text::names::n;

/// The variables of a function that may hold an address in shared memory.
pub type SharedPointers = FxHashSet<Rc<str>>;

/// Finds those variables for each function. In `order`, each function comes after those that it calls.
pub fn find(program: &Program, order: &[FunctionId]) -> FxHashMap<FunctionId, SharedPointers> {
    let mut all = FxHashMap::default();
    let mut shared_parameters: FxHashSet<(FunctionId, usize)> = FxHashSet::default();
    for &id in order.iter().rev() {
        let function = &program.functions[id];
        let mut parameters = SharedPointers::default();
        for (position, parameter) in function.parameters.iter().enumerate() {
            if function.linkage == Linkage::External || shared_parameters.contains(&(id, position))
            {
                parameters.insert(parameter.name.clone());
            }
        }
        let own = find_in_function(function, parameters);
        function.visit(&mut |expr| {
            let ExprKind::Call(callee) = expr.kind else {
                return;
            };
            for (position, argument) in expr.operands.iter().enumerate() {
                if may_lead_to_shared(argument, &own) {
                    shared_parameters.insert((callee, position));
                }
            }
        });
        all.insert(id, own);
    }
    all
}

/// `pointers` starts with the parameters that may be given such an address.
fn find_in_function(function: &Function, mut pointers: SharedPointers) -> SharedPointers {
    let mut stores = Vec::new();
    function.visit_statements(&mut |statement| {
        if let StmtKind::Declare(variable, Some(initial)) = &statement.kind {
            stores.push((variable.name.clone(), initial.clone()));
        }
    });
    function.visit(&mut |expr| {
        // Anything can be stored through a variable's address.
        for variable in expr.addressed_variables() {
            pointers.insert(variable.name.clone());
        }
        if let (ExprKind::Assign(_), [place, value]) = (&expr.kind, &expr.operands[..])
            && let Some(variable) = place.root()
        {
            stores.push((variable.name.clone(), value.clone()));
        }
    });
    loop {
        let known = pointers.len();
        for (name, value) in &stores {
            if may_lead_to_shared(value, &pointers) {
                pointers.insert(name.clone());
            }
        }
        if pointers.len() == known {
            return pointers;
        }
    }
}

/// Whether a value may be, or hold, an address in shared memory.
fn may_lead_to_shared(value: &Expr, pointers: &SharedPointers) -> bool {
    if !matches!(
        value.ty.kind,
        Kind::Pointer(_) | Kind::Array(..) | Kind::Record(_)
    ) {
        return false;
    }
    if let Some(variable) = value.root() {
        return match variable.storage {
            Storage::Automatic => !value.ty.is_array() && pointers.contains(&variable.name),
            storage => matches!(storage, Storage::Shared | Storage::DynamicShared),
        };
    }
    match (&value.kind, &value.operands[..]) {
        (ExprKind::Prefix(n::AMP), [place]) => may_be_shared(place, pointers),
        (ExprKind::Index | ExprKind::Member(_) | ExprKind::Prefix(n::STAR), _) => {
            !value.ty.is_array() || may_be_shared(value, pointers)
        }
        (ExprKind::Call(_), _) => true,
        (ExprKind::Cast, [integer]) if integer.ty.target().is_none() => {
            !matches!(integer.kind, ExprKind::Constant(_))
        }
        (_, operands) => operands
            .iter()
            .any(|operand| may_lead_to_shared(operand, pointers)),
    }
}

/// Whether an lvalue may lie in shared memory.
pub fn may_be_shared(place: &Expr, pointers: &SharedPointers) -> bool {
    match &place.kind {
        ExprKind::Variable(variable) => variable.storage == Storage::Shared,
        ExprKind::Member(_) => may_be_shared(&place.operands[0], pointers),
        ExprKind::Index | ExprKind::Prefix(n::STAR) => place
            .operands
            .iter()
            .any(|operand| may_lead_to_shared(operand, pointers)),
        _ => false,
    }
}
