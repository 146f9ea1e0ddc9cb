//! What skimming finds out about each declared name.

use super::keywords::{Role, role};
use super::tokens::{At, Tokens};
use crate::text::token::Kind as TokenKind;

/// The names under which a scope keeps the functions that have none. An operator's is its symbol.
pub const CONSTRUCTOR: &str = "a constructor";
pub const DESTRUCTOR: &str = "a destructor";
pub const CONVERSION: &str = "a conversion";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Variable,
    Typedef,
    /// `using name = type;`
    Alias,
    /// A class, with the token of its keyword.
    Class(At),
    /// An enumeration, with the token of its keyword.
    Enum(At),
    /// An enumerator, with the token of its enumeration's keyword.
    Enumerator(At),
    /// A struct or a union with no name, whose members are those of the class around it.
    Anonymous(At),
    /// The definition of a namespace, whose body follows its name.
    Namespace {
        is_inline: bool,
    },
    NamespaceAlias,
    UsingNamespace,
    Using,
    Assertion,
}

/// One declared name.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub kind: ItemKind,
    pub name: &'a str,
    pub name_at: At,
    /// The first token of its specifiers, after any `template <...>`.
    pub start: At,
    /// The first token of its declarator, unless that directly follows the specifiers.
    pub declarator: Option<At>,
    /// The `<` of the last `template <...>` in front of it.
    pub template_head: Option<At>,
    /// The `<` of the head before that, which is the class's in `template <...> template <...> A<T>::f`.
    pub outer_template_head: Option<At>,
    /// Whether it is an explicit instantiation, which starts with a `template` that has no `<`.
    pub is_instantiation: bool,
    /// The start of the `A::B::` in front of its name.
    pub qualifier: Option<At>,
    /// The `{` of a function's body.
    pub body: Option<At>,
    pub flags: Flags,
}

impl Item<'_> {
    /// The `(` of a function's parameters, or where a lambda would have it.
    pub fn parameter_list(&self, tokens: &Tokens<'_>) -> At {
        if self.flags.is_lambda {
            return after_specifiers(tokens, tokens.skip(self.name_at));
        }
        let after_name = match tokens.text(self.name_at) {
            "operator" => operator_name(tokens, self.name_at).1,
            _ => self.name_at + 1,
        };
        tokens.find(tokens.skip_arguments(after_name), &["("])
    }
}

/// The token after any specifiers and attributes.
pub fn after_specifiers(tokens: &Tokens<'_>, mut at: At) -> At {
    loop {
        at = tokens.skip_attributes(at);
        if role(tokens.text(at)) != Some(Role::Specifier) {
            return at;
        }
        at += 1;
    }
}

/// The `operator()` of the lambda that starts at this `[`. If it has `auto` parameters, their list is its template head.
pub fn lambda<'a>(tokens: &Tokens<'a>, open: At) -> Option<Item<'a>> {
    let parameters = after_specifiers(tokens, tokens.skip(open));
    let body = tokens.find(parameters, &["{", ";"]);
    if tokens.text(body) != "{" {
        return None;
    }
    let is_generic = tokens.text(parameters) == "("
        && tokens.text(tokens.find(parameters + 1, &["auto"])) == "auto";
    Some(Item {
        kind: ItemKind::Function,
        name: "()",
        name_at: open,
        start: open,
        declarator: None,
        template_head: is_generic.then_some(parameters),
        outer_template_head: None,
        is_instantiation: false,
        qualifier: None,
        body: Some(body),
        flags: Flags {
            is_device: true,
            is_inline: true,
            is_lambda: true,
            is_mutable: tokens.find(parameters, &["mutable", "{"]) < body,
            ..Flags::default()
        },
    })
}

/// What a declaration's keywords say.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub is_device: bool,
    pub is_kernel: bool,
    pub is_constant: bool,
    pub is_shared: bool,
    /// Whether each thread has the variable for itself. Only CUDA's own header declares such variables.
    pub is_per_thread: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_typedef: bool,
    pub is_inline: bool,
    pub is_constexpr: bool,
    pub is_mutable: bool,
    pub is_friend: bool,
    pub is_explicit: bool,
    pub is_virtual: bool,
    pub is_defaulted: bool,
    pub is_deleted: bool,
    /// Whether it is a `private` or `protected` member.
    pub is_non_public: bool,
    /// Whether it is the `operator()` of a lambda, which is named by the lambda's `[`.
    pub is_lambda: bool,
}

impl Flags {
    /// Sets the flag for this keyword, if there is one.
    pub fn note(&mut self, word: &str) {
        match word {
            "__device__" | "__managed__" => self.is_device = true,
            "__global__" => self.is_kernel = true,
            "__constant__" => self.is_constant = true,
            "__shared__" => self.is_shared = true,
            "__per_thread__" => self.is_per_thread = true,
            "static" => self.is_static = true,
            "extern" => self.is_extern = true,
            "typedef" => self.is_typedef = true,
            "inline" | "__inline__" | "__inline" | "__forceinline__" => self.is_inline = true,
            "constexpr" => self.is_constexpr = true,
            "mutable" => self.is_mutable = true,
            "friend" => self.is_friend = true,
            "explicit" => self.is_explicit = true,
            "virtual" => self.is_virtual = true,
            _ => {}
        }
    }
}

/// What follows `struct`, `class`, `union` or `enum`.
#[derive(Clone, Copy)]
pub struct TagHead {
    /// Whether it is an `enum class`.
    pub is_scoped: bool,
    pub name: Option<At>,
    /// The `:` in front of its bases, or of an enumeration's type.
    pub colon: Option<At>,
    pub body: Option<At>,
    /// The token after all of it.
    pub end: At,
}

impl TagHead {
    /// Its name, or else the one that follows it, as in `typedef struct { ... } Name;`.
    pub fn name_or_declarator<'a>(&self, tokens: &Tokens<'a>) -> Option<&'a str> {
        let at = self.name.unwrap_or(self.end);
        tokens.is_name(at).then(|| tokens.text(at))
    }
}

pub fn tag_head(tokens: &Tokens<'_>, keyword: At) -> TagHead {
    let is_scoped =
        tokens.text(keyword) == "enum" && matches!(tokens.text(keyword + 1), "class" | "struct");
    let mut at = tokens.skip_attributes(keyword + 1 + usize::from(is_scoped));
    let mut name = None;
    while tokens.is_name(at) && (name.is_none() || tokens.text(at - 1) == "::") {
        name = Some(at);
        at = tokens.skip_arguments(at + 1);
        if tokens.text(at) == "::" {
            at += 1;
        }
    }
    if tokens.text(at) == "final" && matches!(tokens.text(at + 1), "{" | ":") {
        at += 1;
    }
    let mut colon = None;
    if tokens.text(at) == ":" {
        colon = Some(at);
        at = tokens.find(at, &["{", ";"]);
    }
    let body = (tokens.text(at) == "{").then_some(at);
    TagHead {
        is_scoped,
        name,
        colon,
        body,
        end: body.map_or(at, |body| tokens.skip_attributes(tokens.skip(body))),
    }
}

/// The name under which the function is kept whose `operator` is at `at`, and the token after its symbol.
pub fn operator_name<'a>(tokens: &Tokens<'a>, at: At) -> (&'a str, At) {
    match [tokens.text(at + 1), tokens.text(at + 2)] {
        ["(", ")"] => ("()", at + 3),
        ["[", "]"] => ("[]", at + 3),
        [">", ">"] => (">>", at + 3),
        ["new" | "delete", _] => ("an allocator", at + 2),
        _ if tokens.kind(at + 1) == TokenKind::Word => (CONVERSION, at + 1),
        [symbol, _] => (symbol, at + 2),
    }
}
