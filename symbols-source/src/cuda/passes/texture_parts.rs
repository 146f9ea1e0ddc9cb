//! Replaces each texture's handle, as a parameter or an argument, with its parts: an image and a sampler, or the like.

use crate::cuda::tree::{Expr, ExprKind, Kind, Program};

pub fn replace_handles(program: &mut Program) {
    for id in program.reached() {
        let function = &mut program.functions[id];
        let all_parts = &program.units[function.unit].texture_parts;
        if all_parts.is_empty() {
            continue;
        }
        let expand = |expr: &Expr| match &expr.kind {
            ExprKind::Variable(handle) if handle.ty.kind == Kind::Handle => {
                all_parts[&handle.name].clone()
            }
            _ => vec![expr.clone()],
        };
        let parameters = function
            .parameters
            .iter()
            .flat_map(|parameter| expand(&Expr::variable(parameter)));
        function.parameters = parameters.filter_map(|part| part.root().cloned()).collect();
        function.rewrite(&mut |expr| match expr.kind {
            ExprKind::Call(_) => {
                expr.with_operands(expr.operands.iter().flat_map(expand).collect())
            }
            _ => expr,
        });
    }
}
