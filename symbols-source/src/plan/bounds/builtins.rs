//! The memory that each built-in function reads or writes through its pointers.

use crate::syntax::{ExprId, ExprKind, Module};

/// Some bytes that a call uses. Arguments are named by their positions.
#[derive(Clone, Copy)]
pub struct Touch {
    /// The argument that points to the bytes.
    pub pointer: usize,
    pub is_write: bool,
    /// The size of what the pointer is taken to point to.
    pub element_bytes: usize,
    pub offset: Option<Offset>,
    pub amount: Amount,
    /// A pointer variable that is checked in place of the argument.
    pub instead: Option<ExprId>,
}

/// An argument that moves the start on, as the first of `vload4` does.
#[derive(Clone, Copy)]
pub struct Offset {
    pub argument: usize,
    /// How far each unit of the argument moves the start.
    pub step_elements: usize,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Elements(usize),
    /// As many elements as the argument `count` says. The argument `stride` says how far apart they are, if they are in
    /// `global` memory. Such a call is made even if its check fails, with a count of 0, since a whole group may wait in it.
    Counted {
        count: usize,
        stride: Option<usize>,
    },
}

/// What a call touches. The list is empty unless it calls a built-in function that follows pointers.
pub fn touches(module: &Module, call: ExprId) -> Vec<Touch> {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return Vec::new();
    };
    let Some(name) = module.driver_name(callee) else {
        return Vec::new();
    };
    let name = module.spelling(name);
    let arguments = &module.lists[arguments];
    let is_on_bytes = name.starts_with("__builtin_mem");
    if module.builtin(callee).is_none() && !is_on_bytes {
        return Vec::new();
    }
    let touch = |pointer: usize, is_write, offset, amount| {
        let target = module.types.target(module[*arguments.get(pointer)?].ty)?;
        let element_bytes = if is_on_bytes {
            1
        } else {
            module.types.size_bytes(target)?
        };
        Some(Touch {
            pointer,
            is_write,
            element_bytes,
            offset,
            amount,
            instead: None,
        })
    };
    let one = |pointer, is_write| touch(pointer, is_write, None, Amount::Elements(1));
    let copy = |stride| {
        let amount = Amount::Counted { count: 2, stride };
        vec![touch(0, true, None, amount), touch(1, false, None, amount)]
    };
    let vector = |pointer: usize, is_write| {
        let digits: String = name.chars().filter(char::is_ascii_digit).collect();
        let lanes = digits.parse().unwrap_or(1);
        let is_padded = lanes == 3 && name.contains("a_half");
        let offset = Offset {
            argument: pointer - 1,
            step_elements: lanes + usize::from(is_padded),
        };
        touch(pointer, is_write, Some(offset), Amount::Elements(lanes))
    };
    let found = match (name, arguments.len()) {
        ("fract" | "frexp" | "lgamma_r" | "modf" | "sincos", 2) => vec![one(1, true)],
        ("remquo", 3) => vec![one(2, true)],
        ("async_work_group_copy", 4) => copy(None),
        ("async_work_group_strided_copy", 5) => copy(Some(3)),
        ("__builtin_memcpy" | "__builtin_memmove" | "__builtin_memset", 3) => copy(None),
        (_, 2) if name.starts_with("vload") => vec![vector(1, false)],
        (_, 3) if name.starts_with("vstore") => vec![vector(2, true)],
        _ if name.starts_with("atomic_compare_exchange") => vec![one(0, true), one(1, true)],
        _ if name.starts_with("atom") => vec![one(0, !name.starts_with("atomic_load"))],
        _ => Vec::new(),
    };
    found.into_iter().flatten().collect()
}
