//! What functions do through pointers that may have been loaded from memory, and which pointers they may store.

use super::{Access, CallGraph, Effect, Spaces};
use crate::layout::Space;
use crate::syntax::{Class, Declared, ExprId, ExprKind, Family, Module, Table, Variable};
use crate::text::names::n;

/// Each table of functions counts what their callees do.
pub struct Indirection {
    /// Whether it may write to `global` memory other than a symbol's by name, or a kernel's parameter's.
    pub writes: Table<Family, bool>,
    /// Whether it may leave a pointer in `global` memory.
    pub keeps: Table<Family, bool>,
    /// Whether a parameter's value may go anywhere, and is not just followed or compared.
    pub escapes: Table<Variable, bool>,
}

pub fn indirection(module: &Module, graph: &CallGraph, spaces: &Spaces) -> Indirection {
    let (mut is_given, mut escapes) = (
        module.variables.blank::<bool>(),
        module.variables.blank::<bool>(),
    );
    for kernel in module
        .kernels()
        .filter(|&kernel| !graph.is_called(module.functions[kernel].family))
    {
        for &parameter in module.parameters(kernel) {
            if let Declared::Variable(variable) = module.declarators[parameter].declares {
                is_given[variable] = true;
            }
        }
    }
    let evaluated = || {
        module
            .expressions
            .iter()
            .filter(|(_, it)| !it.context.is_unevaluated)
    };
    for (id, expression) in evaluated() {
        if let ExprKind::Variable(variable, _) = expression.kind
            && module.variables[variable].class == Class::Parameter
            && module.types.is_pointer(expression.ty)
        {
            is_given[variable] &= Access::of(module, id).effect == Effect::Read;
            escapes[variable] |= !is_only_followed(module, id);
        }
    }
    let is_global = |pointer: ExprId| {
        let specialisations = module[pointer]
            .context
            .function
            .map_or(&[][..], |function| spaces.specialisations(function));
        specialisations.iter().any(|&it| {
            !matches!(
                spaces.of_target(module, Some(it), pointer),
                Some(Space::Private | Space::Local)
            )
        })
    };
    let is_loaded = |root: Root| match root {
        Root::Pointer(pointer) => {
            is_global(pointer)
                && !matches!(module[pointer].kind, ExprKind::Variable(variable, _) if is_given[variable])
        }
        Root::Object(_) => false,
    };
    let (mut writes, mut keeps) = (
        module.families.blank::<bool>(),
        module.families.map(|_, _| spaces.found.hides_pointers),
    );
    for (id, expression) in evaluated() {
        let Some(caller) = module.caller(id) else {
            continue;
        };
        match expression.kind {
            ExprKind::Assign(_, target, _) | ExprKind::Step(target) => {
                let root = root(module, target, true);
                writes[caller] |= is_loaded(root);
                keeps[caller] |= module.types.holds_pointer(module[target].ty)
                    && match root {
                        Root::Pointer(pointer) => is_global(pointer),
                        Root::Object(object) => {
                            module.types.qualifiers(module[object].ty).space == Some(Space::Global)
                        }
                    };
            }
            ExprKind::Call {
                callee, arguments, ..
            } if module.builtin(callee).is_some() => {
                let mut pointers = module.lists[arguments]
                    .iter()
                    .filter(|&&it| module.types.target(module[it].ty).is_some());
                writes[caller] |= !module.only_reads(callee)
                    && pointers.any(|&it| is_loaded(root(module, it, false)));
            }
            ExprKind::Call {
                function: Some(_), ..
            } => {}
            ExprKind::Call { .. } | ExprKind::Opaque(_) => {
                (writes[caller], keeps[caller]) = (true, true)
            }
            _ => {}
        }
    }
    Indirection {
        writes: graph.above(&writes),
        keeps: graph.above(&keeps),
        escapes,
    }
}

/// What some memory is reached from.
#[derive(Clone, Copy)]
enum Root {
    /// A variable, a symbol or a literal that it is part of.
    Object(ExprId),
    /// A pointer that is not made from another by arithmetic or a cast.
    Pointer(ExprId),
}

/// The root of the lvalue `id` if `is_place`, and else of what it points to.
fn root(module: &Module, mut id: ExprId, mut is_place: bool) -> Root {
    let points = |id: ExprId| module.types.target(module[id].ty).is_some();
    loop {
        is_place |= module.types.is_array(module[id].ty);
        (id, is_place) = match (module[id].kind, is_place) {
            (
                ExprKind::Paren(inner)
                | ExprKind::Choice {
                    chosen: Some(inner),
                    ..
                },
                _,
            ) => (inner, is_place),
            (ExprKind::Member { base, is_arrow, .. }, true) => (base, !is_arrow),
            (ExprKind::Deref(base), true) => (base, false),
            (ExprKind::Index { base, .. }, true) => (
                base,
                !points(base) && !module.types.is_unknown(module[base].ty),
            ),
            (ExprKind::Choice { .. }, true) => return Root::Pointer(id),
            (_, true) => return Root::Object(id),
            (ExprKind::AddressOf(operand), false) => (operand, true),
            (ExprKind::Cast(_, operand), false) if points(operand) => (operand, false),
            (ExprKind::Binary(n::PLUS | n::MINUS, a, b), false) if points(a) != points(b) => {
                (if points(a) { a } else { b }, false)
            }
            (_, false) => return Root::Pointer(id),
        };
    }
}

/// Whether the pointer `id` is only used to read or write there, or in a test.
fn is_only_followed(module: &Module, mut id: ExprId) -> bool {
    loop {
        let Some(parent) = module[id].parent else {
            return false;
        };
        id = match module[parent].kind {
            ExprKind::Paren(_) | ExprKind::Cast(..) | ExprKind::Binary(n::PLUS | n::MINUS, ..)
                if module.types.is_pointer(module[parent].ty) =>
            {
                parent
            }
            ExprKind::Deref(_) | ExprKind::Index { .. } | ExprKind::Member { .. } => {
                let Access { whole, effect, .. } = Access::of(module, parent);
                match (effect, module[whole].parent) {
                    (Effect::Escape, Some(above))
                        if matches!(module[above].kind, ExprKind::AddressOf(_)) =>
                    {
                        above
                    }
                    _ => return effect != Effect::Escape,
                }
            }
            ExprKind::Binary(..) | ExprKind::Unary(..) => return true,
            ExprKind::Conditional {
                condition, then, ..
            } => return condition == id && then.is_some(),
            ExprKind::Call { callee, .. } => {
                return module.builtin(callee).is_some()
                    && !module.types.holds_pointer(module[parent].ty)
                    && !module.types.is_unknown(module[parent].ty);
            }
            _ => return false,
        };
    }
}
