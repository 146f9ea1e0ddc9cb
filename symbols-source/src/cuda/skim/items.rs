//! What skimming finds out about each declared name.

use super::tokens::{At, Role, Tokens, role};
use crate::token::Kind as TokenKind;

/// The names under which a scope keeps the functions that have none. An operator's is its symbol.
pub const CONSTRUCTOR: &str = "a constructor";
pub const DESTRUCTOR: &str = "a destructor";
pub const CONVERSION: &str = "a conversion";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum What {
    Function,
    Variable,
    Typedef,
    /// `using name = type;`
    Alias,
    /// These three have the token of their keyword.
    Class(At),
    Enum(At),
    Enumerator(At),
    /// A struct or a union with no name, whose members are those of the class around it.
    Anonymous(At),
    /// Its body follows its name.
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
    pub what: What,
    pub name: &'a str,
    pub name_at: At,
    /// Its specifiers, after any `template <...>`.
    pub start: At,
    /// Its declarator, if that is not the first after the specifiers.
    pub declarator: Option<At>,
    /// The `<` of the last `template <...>` in front of it, and of one before that.
    pub head: Option<At>,
    pub outer_head: Option<At>,
    /// Whether it starts with a `template` that has no `<`.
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
    let body = Some(tokens.find(parameters, &["{", ";"])).filter(|&at| tokens.text(at) == "{")?;
    let is_generic = tokens.text(parameters) == "("
        && tokens.text(tokens.find(parameters + 1, &["auto"])) == "auto";
    Some(Item {
        what: What::Function,
        name: "()",
        name_at: open,
        start: open,
        declarator: None,
        head: is_generic.then_some(parameters),
        outer_head: None,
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
    /// In CUDA's own header: each thread has one for itself.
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
    pub is_hidden: bool,
    /// Whether it is the `operator()` of a lambda, which is named by the lambda's `[`.
    pub is_lambda: bool,
}

impl Flags {
    pub fn note(&mut self, word: &str) {
        *match word {
            "__device__" | "__managed__" => &mut self.is_device,
            "__global__" => &mut self.is_kernel,
            "__constant__" => &mut self.is_constant,
            "__shared__" => &mut self.is_shared,
            "__per_thread__" => &mut self.is_per_thread,
            "static" => &mut self.is_static,
            "extern" => &mut self.is_extern,
            "typedef" => &mut self.is_typedef,
            "inline" | "__inline__" | "__inline" | "__forceinline__" => &mut self.is_inline,
            "constexpr" => &mut self.is_constexpr,
            "mutable" => &mut self.is_mutable,
            "friend" => &mut self.is_friend,
            "explicit" => &mut self.is_explicit,
            "virtual" => &mut self.is_virtual,
            _ => return,
        } = true;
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
        let at = self
            .name
            .or(Some(self.end).filter(|&at| tokens.is_name(at)))?;
        Some(tokens.text(at))
    }
}

pub fn tag_head(tokens: &Tokens<'_>, keyword: At) -> TagHead {
    let is_scoped =
        tokens.text(keyword) == "enum" && matches!(tokens.text(keyword + 1), "class" | "struct");
    let (mut at, mut name) = (
        tokens.skip_attributes(keyword + 1 + usize::from(is_scoped)),
        None,
    );
    while tokens.is_name(at) && (name.is_none() || tokens.text(at - 1) == "::") {
        name = Some(at);
        at = tokens.skip_arguments(at + 1);
        at += usize::from(tokens.text(at) == "::");
    }
    at += usize::from(tokens.text(at) == "final" && matches!(tokens.text(at + 1), "{" | ":"));
    let colon = (tokens.text(at) == ":").then_some(at);
    at = colon.map_or(at, |colon| tokens.find(colon, &["{", ";"]));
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
