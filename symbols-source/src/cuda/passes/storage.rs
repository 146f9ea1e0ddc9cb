//! Gives shared and per-thread variables to the functions that name them.
//!
//! OpenCL lets only a kernel declare local memory, and has no variable that all functions of one thread see. So a kernel
//! declares all such variables that it reaches, and each helper gets a pointer to those that it or its callees name.
//!
//! ```text
//! __device__ void put(int v) { __shared__ int s[4]; s[0] = v; }    void put(int v, int (*s)[4]) { (*s)[0] = v; }
//! __global__ void k() { put(1); }                                  kernel void k() { local int s[4]; put(1, &s); }
//! ```

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cuda::failure::Failure;
use crate::cuda::tree::{
    Expr, ExprKind, Function, FunctionId, Linkage, Program, Stmt, Storage, Variable,
};
use crate::layout::Space;
use crate::text::diagnostic::Fault;

/// The variables that a function takes from its caller. The launch's memory sorts last, as a kernel's last parameter.
type Needs = BTreeMap<(Storage, Rc<str>), Rc<Variable>>;

pub fn pass_variables_down(program: &mut Program) -> Result<(), Fault> {
    let order = program.reached();
    let called: FxHashSet<_> = order
        .iter()
        .flat_map(|&id| program.functions[id].calls())
        .map(|(callee, _)| callee)
        .collect();
    let mut all_needs: FxHashMap<FunctionId, Needs> = FxHashMap::default();
    for id in order {
        let mut needs = own_needs(&program.functions[id]);
        for (callee, _) in program.functions[id].calls() {
            needs.extend(all_needs[&callee].clone());
        }
        let needs_struct = needs
            .values()
            .any(|variable| variable.ty.record().is_some());
        if needs_struct && program.functions[id].body.is_none() {
            let what = "calling another file's function that has a struct in `__shared__` memory";
            return Err(program.fault(id, Failure::refused(program.functions[id].at, what)));
        }
        let function = &mut program.functions[id];
        let is_kernel = function.linkage == Linkage::Kernel;
        // A function that only other languages call is where its thread starts, as far as CUDA's code can see.
        let declares = |storage| match storage {
            Storage::Shared => is_kernel,
            Storage::PerThread => !called.contains(&id),
            _ => false,
        };
        if !needs.is_empty() {
            provide(function, &needs, &all_needs, declares);
        }
        all_needs.insert(id, needs);
    }
    Ok(())
}

fn own_needs(function: &Function) -> Needs {
    let mut needs = Needs::new();
    let mut add = |variable: &Rc<Variable>| {
        if matches!(
            variable.storage,
            Storage::PerThread | Storage::Shared | Storage::DynamicShared
        ) {
            needs.insert((variable.storage, variable.name.clone()), variable.clone());
        }
    };
    function.visit(&mut |expr| {
        if let ExprKind::Variable(variable) = &expr.kind {
            add(variable);
        }
    });
    if function.names_dynamic_shared {
        add(&Variable::dynamic_shared());
    }
    needs
}

/// Declares each variable in the function or adds a parameter for it, and passes it on to the callees that need it.
fn provide(
    function: &mut Function,
    needs: &Needs,
    all_needs: &FxHashMap<FunctionId, Needs>,
    declares: impl Fn(Storage) -> bool,
) {
    let mut places = FxHashMap::default();
    let mut declarations = Vec::new();
    for variable in needs.values() {
        // The variable may be another unit's, whose tokens mean nothing here.
        let own = Variable {
            at: 0,
            ..Variable::clone(variable)
        };
        let place = match variable.storage {
            Storage::Shared if declares(Storage::Shared) => {
                let ty = own.ty.in_space(Space::Local);
                declarations.push(Stmt::declare(&Rc::new(Variable { ty, ..own }), None));
                Expr::variable(variable)
            }
            Storage::PerThread if declares(Storage::PerThread) => {
                declarations.push(Stmt::declare(&own.into(), Some(Expr::zero(&variable.ty))));
                Expr::variable(variable)
            }
            Storage::DynamicShared => {
                function.parameters.push(own.into());
                Expr::variable(variable)
            }
            _ => {
                let pointer = Rc::new(Variable::automatic(own.name, own.ty.pointer()));
                function.parameters.push(pointer.clone());
                Expr::variable(&pointer).dereference()
            }
        };
        places.insert(variable.name.clone(), place);
    }
    let argument = |variable: &Rc<Variable>| {
        let place = places[&variable.name].clone();
        if variable.storage == Storage::DynamicShared {
            place
        } else {
            place.address()
        }
    };
    function.rewrite(&mut |expr| match &expr.kind {
        ExprKind::Variable(variable) => places.get(&variable.name).cloned().unwrap_or(expr),
        ExprKind::Call(callee) => {
            let more = all_needs[callee].values().map(argument);
            expr.with_operands(expr.operands.iter().cloned().chain(more).collect())
        }
        _ => expr,
    });
    if !declarations.is_empty() {
        function.prepend(declarations);
    }
}
