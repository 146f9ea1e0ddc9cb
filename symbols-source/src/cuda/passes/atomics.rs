//! Defines the functions that CUDA's atomics need for each address space. Only OpenCL C's overloads can tell those apart.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::cuda::tree::{
    Assembly, Expr, ExprKind, Function, Linkage, Program, Stmt, StmtKind, Type, Variable,
};
use crate::layout::{Scalar, Space};

/// The names under which `__cuda_atomics.h` calls these functions start so.
const PREFIX: &str = "__unitcp_";

pub fn define_overloads(program: &mut Program) {
    let mut needed = BTreeSet::new();
    for id in program.reached() {
        let function = &program.functions[id];
        function.visit(&mut |expr| {
            if let ExprKind::Native(name) = &expr.kind
                && name.starts_with(PREFIX)
            {
                needed.insert((function.unit, name.clone()));
            }
        });
    }
    for (unit, name) in needed {
        for space in [Space::Global, Space::Local] {
            let overload = match name[PREFIX.len()..].strip_prefix("add_") {
                Some(number) => addition(unit, &name, number == "double", space),
                None => is_global(unit, &name, space),
            };
            let id = program.functions.push(overload);
            program.units[unit].roots.push(id);
        }
    }
}

/// The overload of the function that says whether its pointer leads to `global` memory.
fn is_global(unit: usize, name: &str, space: Space) -> Function {
    let pointer = Type::from(Scalar::Float).in_space(space).pointer();
    let answer = Expr::int((space == Space::Global).into());
    Function {
        is_built_in: true,
        result: answer.ty.clone(),
        parameters: vec![Rc::new(Variable::automatic("place", pointer))],
        body: Some(vec![StmtKind::Return(Some(answer)).into()].into()),
        ..Function::new(name.into(), unit, 0, Linkage::Overloaded)
    }
}

/// The overload of the atomic addition of reals. PTX has an instruction for each address space.
fn addition(unit: usize, name: &str, is_double: bool, space: Space) -> Function {
    let (scalar, bits, register) = if is_double {
        (Scalar::Double, 64, "d")
    } else {
        (Scalar::Float, 32, "f")
    };
    let ty = Type::from(scalar);
    let place = Rc::new(Variable::automatic("place", ty.in_space(space).pointer()));
    let value = Rc::new(Variable::automatic("value", ty.clone()));
    let old = Rc::new(Variable::automatic("old", ty.clone()));
    let state_space = if space == Space::Local {
        "shared"
    } else {
        "global"
    };
    let assembly = Assembly {
        is_volatile: true,
        template: format!("atom.{state_space}.add.f{bits} %0, [%1], %2;").into(),
        has_operand_lists: true,
        outputs: vec![(format!("={register}").into(), Expr::variable(&old))],
        inputs: vec![
            ("l".into(), Expr::variable(&place)),
            (register.into(), Expr::variable(&value)),
        ],
        clobbers: vec!["memory".into()],
    };
    let body = [
        Stmt::declare(&old, None),
        StmtKind::Assembly(assembly).into(),
        StmtKind::Return(Some(Expr::variable(&old))).into(),
    ];
    Function {
        is_built_in: true,
        result: ty,
        parameters: vec![place, value],
        body: Some(Vec::from(body).into()),
        ..Function::new(name.into(), unit, 0, Linkage::Overloaded)
    }
}
