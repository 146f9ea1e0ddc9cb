//! Keeps an assignment to a base from writing its tail padding, where a derived class has put members of its own.
//!
//! C assigns all of a struct's bytes. So for such a class, an assignment through a pointer becomes a call of a function that
//! assigns each member.

use rustc_hash::FxHashMap;

use crate::cuda::tree::{
    Expr, ExprKind, Function, FunctionId, Kind, Linkage, MemberRole, Program, Record, Stmt,
    StmtKind, Type,
};
use crate::syntax::Id;

pub fn assign_by_members(program: &mut Program) {
    let lends_padding = |(_, record): (_, &Record)| record.lends_padding;
    if !program.records.iter().any(lends_padding) {
        return;
    }
    let mut assigners = FxHashMap::default();
    for id in program.reached() {
        let mut function = program.functions[id].clone();
        let Function { unit, at, .. } = function;
        function.rewrite(&mut |expr| {
            let (ExprKind::Assign(None), &Kind::Record(record)) = (&expr.kind, &expr.ty.kind)
            else {
                return expr;
            };
            let is_whole_object = matches!(expr.operands[0].kind, ExprKind::Variable(_));
            if is_whole_object || !may_be_overlapped(program, record) {
                return expr;
            }
            let assigner = *assigners.entry((unit, record)).or_insert_with(|| {
                let name = program.names.name("assign").to_string();
                let declaration = Function::new(name, unit, at, Linkage::Internal);
                add_assigner(program, declaration, record)
            });
            let arguments = vec![expr.operands[0].clone().address(), expr.operands[1].clone()];
            Expr::new(ExprKind::Call(assigner), arguments, expr.ty.pointer()).dereference()
        });
        program.functions[id] = function;
    }
}

/// Whether the record lends its tail padding to a derived class, or is the last base of a record that does.
fn may_be_overlapped(program: &Program, record: Id<Record>) -> bool {
    let lenders = program.records.iter().filter(|(_, own)| own.lends_padding);
    let mut waiting: Vec<_> = lenders.map(|(id, _)| id).collect();
    while let Some(id) = waiting.pop() {
        if id == record {
            return true;
        }
        let last = program.records[id].members().last();
        let last_base =
            last.filter(|member| member.role == MemberRole::Base || member.name.is_none());
        waiting.extend(last_base.and_then(|member| member.ty.record()));
    }
    false
}

/// Defines `function` as `T *assign(T *to, T from)`, and adds it to the program.
fn add_assigner(program: &mut Program, mut function: Function, record: Id<Record>) -> FunctionId {
    let ty = Type::from(Kind::Record(record));
    let to = program.names.variable("to", ty.pointer());
    let from = program.names.variable("from", ty.clone());
    let mut body = Vec::new();
    let places = [Expr::variable(&to).dereference(), Expr::variable(&from)];
    assign_members(program, record, &places, &mut body);
    body.push(StmtKind::Return(Some(Expr::variable(&to))).into());
    function.result = ty.pointer();
    function.parameters = vec![to, from];
    function.body = Some(body.into());
    program.functions.push(function)
}

/// Adds an assignment for each member to `out`. `places` are the target and the source.
fn assign_members(
    program: &mut Program,
    record: Id<Record>,
    places: &[Expr; 2],
    out: &mut Vec<Stmt>,
) {
    for member in program.records[record].members().to_vec() {
        let [to, from] = places.clone().map(|place| match &member.name {
            Some(name) => place.member(name, member.ty.clone()),
            None => place,
        });
        match member.ty.kind {
            _ if member.role == MemberRole::Padding => {}
            Kind::Record(inner) if member.role == MemberRole::Base || member.name.is_none() => {
                assign_members(program, inner, &[to, from], out);
            }
            _ => out.push(Stmt::copy_elements(to, from, &mut program.names)),
        }
    }
}
