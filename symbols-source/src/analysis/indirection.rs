//! What functions do through pointers that may have been loaded from memory, and which pointers they may store.

use super::{Access, CallGraph, Effect, Spaces, declared_variable, is_address};
use crate::layout::Space;
use crate::syntax::{Class, ExprId, ExprKind, Family, Module, Table, Variable};
use crate::text::names::n;

/// Each table of functions counts what their callees do.
pub struct Indirection {
    /// Whether a function may write to `global` memory other than a symbol's by name, or a kernel's parameter's.
    pub writes: Table<Family, bool>,
    /// Whether a function may leave a pointer in `global` memory.
    pub keeps: Table<Family, bool>,
    /// Whether a parameter's value may go anywhere, and is not just followed or compared.
    pub escapes: Table<Variable, bool>,
}

pub fn indirection(module: &Module, graph: &CallGraph, spaces: &Spaces) -> Indirection {
    let mut is_given = kernel_parameters(module, graph);
    let mut escapes: Table<Variable, bool> = module.variables.blank();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind
            && module.variables[variable].class == Class::Parameter
            && module.types.is_pointer(expression.ty)
            && !expression.context.is_unevaluated
        {
            is_given[variable] &= Access::of(module, id).effect == Effect::Read;
            escapes[variable] |= !is_only_followed(module, id);
        }
    }
    let judge = Judge {
        module,
        spaces,
        is_given,
    };
    let mut writes: Table<Family, bool> = module.families.blank();
    let mut keeps = module.families.map(|_, _| spaces.found.hides_pointers);
    for (id, expression) in module.expressions.iter() {
        if !expression.context.is_unevaluated
            && let Some(caller) = module.caller(id)
        {
            writes[caller] |= judge.may_write(id);
            keeps[caller] |= judge.may_keep_pointer(id);
        }
    }
    Indirection {
        writes: graph.above(&writes),
        keeps: graph.above(&keeps),
        escapes,
    }
}

/// Whether each variable is a parameter of a kernel that only the host calls.
fn kernel_parameters(module: &Module, graph: &CallGraph) -> Table<Variable, bool> {
    let mut is_parameter = module.variables.blank();
    for kernel in module.kernels() {
        if graph.is_called(module.functions[kernel].family) {
            continue;
        }
        for &parameter in module.parameters(kernel) {
            if let Some(variable) = declared_variable(module, parameter) {
                is_parameter[variable] = true;
            }
        }
    }
    is_parameter
}

/// Says what one expression does, apart from its operands and the bodies of its callees.
struct Judge<'a> {
    module: &'a Module,
    spaces: &'a Spaces,
    /// Whether a variable always has the value that the host gave a kernel.
    is_given: Table<Variable, bool>,
}

impl Judge<'_> {
    fn may_write(&self, id: ExprId) -> bool {
        let module = self.module;
        match module[id].kind {
            ExprKind::Assign(_, target, _) | ExprKind::Step(target) => {
                self.may_be_loaded(root(module, Memory::Lvalue(target)))
            }
            ExprKind::Call {
                callee, arguments, ..
            } if module.builtin(callee).is_some() => {
                let may_be_loaded = |&argument: &ExprId| {
                    is_address(module, argument)
                        && self.may_be_loaded(root(module, Memory::Pointer(argument)))
                };
                !module.only_reads(callee) && module.lists[arguments].iter().any(may_be_loaded)
            }
            _ => self.is_unknown_code(id),
        }
    }

    fn may_keep_pointer(&self, id: ExprId) -> bool {
        let module = self.module;
        let types = &module.types;
        match module[id].kind {
            ExprKind::Assign(_, target, _) | ExprKind::Step(target) => {
                types.holds_pointer(module[target].ty)
                    && match root(module, Memory::Lvalue(target)) {
                        Root::Pointer(pointer) => self.may_be_global(pointer),
                        Root::Object(object) => {
                            types.qualifiers(module[object].ty).space == Some(Space::Global)
                        }
                    }
            }
            _ => self.is_unknown_code(id),
        }
    }

    fn is_unknown_code(&self, id: ExprId) -> bool {
        match self.module[id].kind {
            ExprKind::Call {
                callee,
                function: None,
                ..
            } => self.module.builtin(callee).is_none(),
            kind => matches!(kind, ExprKind::Opaque(_)),
        }
    }

    fn may_be_global(&self, pointer: ExprId) -> bool {
        let mut targets = self.spaces.possible_targets(self.module, pointer);
        targets.any(|space| !matches!(space, Some(Space::Private | Space::Local)))
    }

    /// Whether the root is a `global` pointer that may have been loaded from memory.
    fn may_be_loaded(&self, root: Root) -> bool {
        let Root::Pointer(pointer) = root else {
            return false;
        };
        let kind = self.module[pointer].kind;
        let is_given = matches!(kind, ExprKind::Variable(variable, _) if self.is_given[variable]);
        !is_given && self.may_be_global(pointer)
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

/// Some memory, on the way to its root.
#[derive(Clone, Copy)]
enum Memory {
    /// The memory that this expression names.
    Lvalue(ExprId),
    /// The memory that this expression points to.
    Pointer(ExprId),
}

fn root(module: &Module, mut memory: Memory) -> Root {
    let types = &module.types;
    let points = |id| is_address(module, id);
    loop {
        memory = match memory {
            Memory::Lvalue(id) => match module[id].kind {
                ExprKind::Paren(inner)
                | ExprKind::Choice {
                    chosen: Some(inner),
                    ..
                } => Memory::Lvalue(inner),
                ExprKind::Member { base, is_arrow, .. } if is_arrow => Memory::Pointer(base),
                ExprKind::Deref(base) => Memory::Pointer(base),
                ExprKind::Index { base, .. }
                    if points(base) || types.is_unknown(module[base].ty) =>
                {
                    Memory::Pointer(base)
                }
                ExprKind::Member { base, .. } | ExprKind::Index { base, .. } => {
                    Memory::Lvalue(base)
                }
                ExprKind::Choice { .. } => return Root::Pointer(id),
                _ => return Root::Object(id),
            },
            Memory::Pointer(id) if types.is_array(module[id].ty) => Memory::Lvalue(id),
            Memory::Pointer(id) => match module[id].kind {
                ExprKind::Paren(inner)
                | ExprKind::Choice {
                    chosen: Some(inner),
                    ..
                } => Memory::Pointer(inner),
                ExprKind::AddressOf(operand) => Memory::Lvalue(operand),
                ExprKind::Cast(_, operand) if points(operand) => Memory::Pointer(operand),
                ExprKind::Binary(n::PLUS | n::MINUS, a, b) if points(a) != points(b) => {
                    Memory::Pointer(if points(a) { a } else { b })
                }
                _ => return Root::Pointer(id),
            },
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
