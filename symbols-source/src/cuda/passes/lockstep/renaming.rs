//! Copies a helper's body for inlining, with new names for its variables and labels.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::cuda::tree::{
    Expr, ExprKind, FreshNames, Function, Label, Stmt, StmtKind, Storage, Variable,
};
use crate::text::names::as_written;

/// The copy starts by declaring the parameters, with the arguments as their values. It still has its `return`s.
pub fn inlined_body(function: &Function, arguments: &[Expr], names: &mut FreshNames) -> Vec<Stmt> {
    let mut renamer = Renamer {
        names,
        renamed: FxHashMap::default(),
        arguments: FxHashMap::default(),
    };
    let mut body = Vec::new();
    for (parameter, argument) in function.parameters.iter().zip(arguments) {
        let argument = argument.clone();
        if parameter.ty.is_opaque() {
            renamer.arguments.insert(parameter.name.clone(), argument);
        } else {
            body.push(Stmt::declare(&renamer.variable(parameter), Some(argument)));
        }
    }
    body.extend(renamer.list(function.statements()));
    body
}

struct Renamer<'a> {
    names: &'a mut FreshNames,
    /// A label and a variable may share an entry, since C keeps their names apart.
    renamed: FxHashMap<Rc<str>, Rc<str>>,
    /// What stands for each parameter that no variable can hold, such as an image.
    arguments: FxHashMap<Rc<str>, Expr>,
}

impl Renamer<'_> {
    fn name(&mut self, old: &Rc<str>) -> Rc<str> {
        self.renamed
            .entry(old.clone())
            .or_insert_with(|| self.names.name(&as_written(old)))
            .clone()
    }

    fn variable(&mut self, old: &Variable) -> Rc<Variable> {
        Variable {
            name: self.name(&old.name),
            is_restrict: false,
            ..old.clone()
        }
        .into()
    }

    fn expression(&mut self, expr: Expr) -> Expr {
        match &expr.kind {
            ExprKind::Variable(old) if old.storage == Storage::Automatic => {
                match self.arguments.get(&old.name) {
                    Some(argument) => argument.clone(),
                    None => Expr::variable(&self.variable(old)),
                }
            }
            _ => expr,
        }
    }

    fn list(&mut self, statements: &[Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for statement in statements {
            let inside_done = statement.map_children(&mut |list| self.list(list));
            let mut copy = inside_done
                .map_expressions(&mut |expr| expr.rewritten(&mut |expr| self.expression(expr)));
            match &mut copy.kind {
                StmtKind::Declare(variable, _) => *variable = self.variable(variable),
                StmtKind::Label(Label::Named(label)) | StmtKind::Goto(label) => {
                    *label = self.name(label)
                }
                _ => {}
            }
            out.push(copy);
        }
        out
    }
}
