//! C++'s and CUDA's keywords, by the part that each plays in a declaration.

/// What a keyword does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The keyword is part of the name of a fundamental type.
    Fundamental,
    Qualifier,
    Specifier,
    /// The keyword is an attribute, which may have operands in parentheses.
    Attribute,
    /// The keyword starts the name of a type.
    TypeStart,
    Other,
}

/// Returns `None` for a word that is no keyword.
pub fn role(word: &str) -> Option<Role> {
    Some(match word {
        "void" | "bool" | "char" | "short" | "int" | "long" | "signed" | "unsigned" | "float"
        | "double" | "auto" => Role::Fundamental,
        "const" | "volatile" | "__volatile__" | "__restrict__" | "__restrict" => Role::Qualifier,
        "static" | "extern" | "typedef" | "inline" | "__inline__" | "__inline"
        | "__forceinline__" | "__noinline__" | "constexpr" | "register" | "mutable" | "friend"
        | "explicit" | "virtual" | "thread_local" | "__extension__" | "__host__" | "__device__"
        | "__global__" | "__constant__" | "__shared__" | "__managed__" | "__grid_constant__"
        | "__per_thread__" => Role::Specifier,
        "__attribute__" | "__declspec" | "__align__" | "alignas" | "__launch_bounds__"
        | "__maxnreg__" | "noexcept" | "__opencl__" | "__needs_ptx__" | "__primitive__" => {
            Role::Attribute
        }
        "struct" | "class" | "union" | "enum" | "typename" | "decltype" | "typeof"
        | "__typeof__" => Role::TypeStart,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break"
        | "continue" | "return" | "goto" | "sizeof" | "alignof" | "__alignof__" | "true"
        | "false" | "nullptr" | "this" | "new" | "delete" | "throw" | "try" | "catch"
        | "operator" | "template" | "namespace" | "using" | "public" | "private" | "protected"
        | "static_cast" | "const_cast" | "reinterpret_cast" | "dynamic_cast" | "typeid" | "asm"
        | "__asm__" | "__asm" | "static_assert" | "_Static_assert" => Role::Other,
        _ => return None,
    })
}
