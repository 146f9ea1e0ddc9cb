//! Gives NVIDIA's GPUs the hints of `__ldg`, `__ldcs` and `__stcs`, which OpenCL C cannot say.
//!
//! Those functions of CUDA's header make a plain access, and call a marker. The hint is an instruction for `global` memory,
//! so it can only be written here, where each specialisation's address spaces are known:
//!
//! ```text
//! __hint_read_only();          (void)0;
//! return *from;                return ({ uint bits; asm("ld.global.nc.b32 %0, [%1];" : "=r"(bits) : "l"(from)); as_float(bits); });
//! ```

use super::changes::Changes;
use super::{Lowering, Scope};
use crate::analysis::builtin_name;
use crate::layout::{Scalar, Space};
use crate::settings::options::Options;
use crate::syntax::{ExprId, ExprKind, Span, TypeId, TypeKind, Types};

/// How PTX moves a value of one size.
struct Move {
    /// The value's type, as in `as_float4`.
    value_type: String,
    /// An unsigned type of its size.
    bits_type: &'static str,
    /// A type for the registers, which have at least 16 bits.
    register_type: &'static str,
    /// The instruction's type, such as `b32`.
    suffix: &'static str,
    /// The letter for such a register in an `asm`.
    constraint: char,
    /// What follows a variable's name to pick the part for each register.
    lanes: &'static [&'static str],
}

impl Move {
    /// Returns `None` unless the type is a number or a vector that one instruction moves.
    fn of(types: &Types, ty: TypeId) -> Option<Self> {
        let value_type = match types.kind(ty) {
            TypeKind::Scalar(Scalar::Half) | TypeKind::Vector(Scalar::Half, _) => return None,
            TypeKind::Scalar(scalar) => scalar.name().to_owned(),
            TypeKind::Vector(scalar, lanes @ (2 | 4)) => format!("{}{lanes}", scalar.name()),
            _ => return None,
        };
        let (bits_type, register_type, suffix, constraint, lanes) = match types.size_bytes(ty)? {
            1 => ("uchar", "ushort", "u8", 'h', &[""][..]),
            2 => ("ushort", "ushort", "b16", 'h', &[""][..]),
            4 => ("uint", "uint", "b32", 'r', &[""][..]),
            8 => ("ulong", "ulong", "b64", 'l', &[""][..]),
            16 => (
                "uint4",
                "uint4",
                "v4.b32",
                'r',
                &[".x", ".y", ".z", ".w"][..],
            ),
            _ => return None,
        };
        Some(Self {
            value_type,
            bits_type,
            register_type,
            suffix,
            constraint,
            lanes,
        })
    }

    /// The registers in the instruction, which are its first operands.
    fn registers(&self) -> &'static str {
        if self.lanes.len() == 1 {
            "%0"
        } else {
            "{%0, %1, %2, %3}"
        }
    }

    fn operands(&self, modifier: &str, variable: &str) -> String {
        let operand = |lane| format!("\"{modifier}{}\"({variable}{lane})", self.constraint);
        Vec::from_iter(self.lanes.iter().map(operand)).join(", ")
    }
}

/// Removes the marker, if `id` is a call of one, and gives its hint to the accesses of its function.
pub fn expression(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId, changes: &mut Changes) {
    let input = lowering.input;
    let hint = match builtin_name(input.module, id) {
        Some("__hint_read_only") => "nc",
        Some("__hint_streaming") => "cs",
        _ => return,
    };
    changes.replace(id, input.module[id].span, "(void)0".to_owned());
    // Checks go around plain accesses.
    if input.environment.device.has_ptx && !input.options.has(Options::CHECK) {
        for access in scope.item.expressions.ids() {
            rewrite(lowering, scope, access, hint, changes);
        }
    }
}

/// Writes `access` in PTX with the hint, if it is a plain `*pointer` to `global` memory.
fn rewrite(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    access: ExprId,
    hint: &str,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let ty = module[access].ty;
    let ExprKind::Deref(pointer) = module[access].kind else {
        return;
    };
    let is_plain = spaces.of_target(module, scope.specialisation, pointer) == Some(Space::Global)
        && !module.types.qualifiers(ty).is_volatile;
    if !is_plain {
        return;
    }
    let Some(how) = Move::of(&module.types, ty) else {
        return;
    };
    let bits = format!("{}bits", lowering.spelling.prefix);
    let address = format!("\"l\"({})", module.text.spell(module[pointer].span));
    let registers = how.registers();
    let count = how.lanes.len();
    let Move {
        value_type,
        bits_type,
        register_type,
        suffix,
        ..
    } = &how;
    match module[access].parent.map(|id| (id, module[id].kind)) {
        Some((store, ExprKind::Assign(_, target, value))) if target == access => {
            let before = format!("({{ {register_type} {bits} = as_{bits_type}(({value_type})(");
            let after = format!(
                ")); __asm__ volatile(\"st.global.{hint}.{suffix} [%{count}], {registers};\" : : {}, {address} : \"memory\"); }})",
                how.operands("", &bits)
            );
            let start = Span::new(module[store].span.start, module[value].span.start);
            changes.replace(store, start, before);
            changes.wrap(store, module[value].span, String::new(), after);
        }
        _ => {
            // What is only read cannot depend on a store.
            let clobber = if hint == "nc" { "" } else { " : \"memory\"" };
            let load = format!(
                "({{ {register_type} {bits}; __asm__ volatile(\"ld.global.{hint}.{suffix} {registers}, [%{count}];\" : {} : {address}{clobber}); \
                 as_{value_type}(({bits_type}){bits}); }})",
                how.operands("=", &bits)
            );
            changes.replace(access, module[access].span, load);
        }
    }
}
