//! The words that the grammar is made of.

use crate::builtins::{is_builtin_function, is_likely_macro, is_standard_macro, reserved};
use crate::layout::{ImageAccess, Scalar, Space};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Typedef,
    Extern,
    Static,
    ThreadLocal,
    Kernel,
    /// `kernel_exec(size, type)`, which every driver defines as `kernel` with attributes.
    KernelExec,
    /// A specifier that changes nothing that is tracked here.
    Inert,
    Const,
    Volatile,
    Restrict,
    Nullability,
    Space(Space),
    /// `__device__`, or `__constant__` if it is constant.
    Marker {
        is_constant: bool,
    },
    Access(ImageAccess),
    /// A word of a type such as `unsigned long int`.
    Integer(Option<Scalar>),
    Signed,
    Unsigned,
    /// A built-in type whose name no declaration can hide.
    Base,
    /// A word of a type that only the driver knows, such as `_Complex`.
    Exotic,
    AutoType,
    Struct,
    Union,
    Enum,
    Typeof,
    Atomic,
    Attribute,
    Alignas,
    // The rest start no declaration.
    Extension,
    Asm,
    Sizeof,
    Alignof,
    VecStep,
    /// `__real` or `__imag`.
    Component,
    Offsetof,
    TypesCompatible,
    Generic,
    FunctionName,
    StaticAssert,
    Statement,
}

impl Keyword {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "typedef" => Self::Typedef,
            "extern" => Self::Extern,
            "static" => Self::Static,
            "_Thread_local" | "__thread" => Self::ThreadLocal,
            "kernel" | "__kernel" => Self::Kernel,
            "kernel_exec" | "__kernel_exec" => Self::KernelExec,
            "auto" | "register" | "inline" | "__inline" | "__inline__" | "_Noreturn" => Self::Inert,
            "const" | "__const" | "__const__" => Self::Const,
            "volatile" | "__volatile" | "__volatile__" => Self::Volatile,
            "restrict" | "__restrict" | "__restrict__" => Self::Restrict,
            "_Nonnull" | "_Nullable" => Self::Nullability,
            "global" | "__global" => Self::Space(Space::Global),
            "constant" | "__constant" => Self::Space(Space::Constant),
            "local" | "__local" => Self::Space(Space::Local),
            "private" | "__private" => Self::Space(Space::Private),
            "generic" | "__generic" => Self::Space(Space::Generic),
            "__device__" | "__constant__" => Self::Marker {
                is_constant: word == "__constant__",
            },
            "read_only" | "__read_only" => Self::Access(ImageAccess::ReadOnly),
            "write_only" | "__write_only" => Self::Access(ImageAccess::WriteOnly),
            "read_write" | "__read_write" => Self::Access(ImageAccess::ReadWrite),
            "char" => Self::Integer(Some(Scalar::Char)),
            "short" => Self::Integer(Some(Scalar::Short)),
            "long" => Self::Integer(Some(Scalar::Long)),
            "int" => Self::Integer(None),
            "signed" | "__signed" | "__signed__" => Self::Signed,
            "unsigned" => Self::Unsigned,
            "void" | "bool" | "_Bool" | "half" | "float" | "double" => Self::Base,
            "_Complex" | "__complex" | "__complex__" | "__int128" | "_Float16" | "__fp16"
            | "_BitInt" | "_ExtInt" => Self::Exotic,
            "__auto_type" => Self::AutoType,
            "struct" => Self::Struct,
            "union" => Self::Union,
            "enum" => Self::Enum,
            "typeof" | "__typeof" | "__typeof__" => Self::Typeof,
            "_Atomic" => Self::Atomic,
            "__attribute" | "__attribute__" => Self::Attribute,
            "_Alignas" => Self::Alignas,
            "__extension__" => Self::Extension,
            "asm" | "__asm" | "__asm__" => Self::Asm,
            "sizeof" => Self::Sizeof,
            "_Alignof" | "__alignof" | "__alignof__" => Self::Alignof,
            "vec_step" => Self::VecStep,
            "__real" | "__real__" | "__imag" | "__imag__" => Self::Component,
            "__builtin_offsetof" => Self::Offsetof,
            "__builtin_types_compatible_p" => Self::TypesCompatible,
            "_Generic" => Self::Generic,
            "__func__" | "__FUNCTION__" => Self::FunctionName,
            "_Static_assert" => Self::StaticAssert,
            "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "goto"
            | "return" | "break" | "continue" | "__label__" => Self::Statement,
            _ => return None,
        })
    }

    pub fn is_specifier(self) -> bool {
        use Keyword::*;
        !matches!(
            self,
            Extension
                | Asm
                | Sizeof
                | Alignof
                | VecStep
                | Component
                | Offsetof
                | TypesCompatible
                | Generic
                | FunctionName
                | StaticAssert
                | Statement
        )
    }
}

/// Whether a word that nothing declares is known to be a value or a function, and so no type.
pub fn is_known_value(word: &str) -> bool {
    matches!(word, "true" | "false") || is_standard_macro(word) || is_builtin_function(word)
}

/// Whether C leaves the word to the compiler, which may make it a macro for anything.
pub fn is_reserved(word: &str) -> bool {
    matches!(word.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}

/// Why `name` cannot be one of Rust's symbols, as [`reserved`] says it. The driver never sees a symbol's name if that
/// starts with `_`, so most of those that C leaves to the compiler will do.
pub fn reserved_for_symbols(name: &str) -> Option<&'static str> {
    const COMPILERS: [&str; 8] = [
        "__builtin_",
        "__cl_",
        "__has_",
        "__opencl_",
        "__sym",
        "__unit",
        "_Pragma",
        "__VA_",
    ];
    let is_compilers =
        is_likely_macro(name) || COMPILERS.iter().any(|start| name.starts_with(start));
    match Keyword::named(name) {
        None if is_reserved(name) && !is_compilers => reserved(&format!("x{name}")),
        _ => reserved(name),
    }
}
