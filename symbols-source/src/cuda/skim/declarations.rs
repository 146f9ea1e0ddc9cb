//! Finds what a namespace or a class declares, without knowing what any name means.
//!
//! Most of a CUDA file is host code, whose headers are skipped, so its declarations cannot be parsed. The skimmer only
//! records where each declared name is and what kind of thing it names. The reader parses a declaration once device code
//! uses that name.
//!
//! ```text
//! static std::vector<int> sizes, *last;       the variables `sizes` and `last`
//! template <class T> T twice(T x) { ... }     the function `twice`, with its template head and its body
//! ```
//!
//! Where C++'s grammar depends on a name, as in `a < b, c > d` or `T x(y);`, the skimmer guesses from the names that it
//! has seen so far. `guesses` has those rules.

use super::guesses::{self, SkimmedNames};
use super::items;
use super::items::{CONSTRUCTOR, DESTRUCTOR, Flags, Item, ItemKind, TagHead};
use super::keywords::{Role, role};
use super::tokens::{At, Tokens};
use crate::text::token::Kind as TokenKind;

pub struct Skimmer<'a, 's> {
    pub tokens: &'a Tokens<'a>,
    pub seen: &'s mut SkimmedNames<'a>,
    /// The name of the class whose members are being skimmed.
    pub class_name: Option<&'a str>,
    /// Whether the members that follow are `private` or `protected`.
    pub is_non_public: bool,
    pub items: Vec<Item<'a>>,
}

/// Where the search for a declarator's name has stopped.
struct AfterName {
    at: At,
    /// Whether the declarator is that of a function.
    is_function: bool,
}

impl<'a> Skimmer<'a, '_> {
    /// Skims all declarations from `at` up to `end`.
    pub fn run(mut self, mut at: At, end: At) -> Vec<Item<'a>> {
        while at < end {
            at = match [
                self.tokens.text(at),
                self.tokens.text(at + 1),
                self.tokens.text(at + 2),
            ] {
                // The only `}` that is met here closes such a group.
                ["extern", language, "{"] if language.starts_with('"') => at + 3,
                [";" | "}", ..] => at + 1,
                [label @ ("public" | "private" | "protected"), ":", _] => {
                    self.is_non_public = label != "public";
                    at + 2
                }
                _ => self.declaration(at).max(at + 1),
            };
        }
        self.items
    }

    /// Skims one declaration, and returns the token after it.
    pub fn declaration(&mut self, start: At) -> At {
        let tokens = self.tokens;
        let item = self.template_heads(start);
        let is_inline =
            tokens.text(item.start) == "inline" && tokens.text(item.start + 1) == "namespace";
        let at = item.start + usize::from(is_inline);
        let (kind, name_at) = match [tokens.text(at), tokens.text(at + 1), tokens.text(at + 2)] {
            ["namespace", _, "="] => (ItemKind::NamespaceAlias, at + 1),
            ["namespace", ..] => (ItemKind::Namespace { is_inline }, at + 1),
            ["using", "namespace", _] => (ItemKind::UsingNamespace, at + 2),
            ["using", _, "="] => (ItemKind::Alias, at + 1),
            ["using", ..] => (ItemKind::Using, self.used_name(at)),
            ["static_assert" | "_Static_assert", ..] => (ItemKind::Assertion, at),
            _ => return self.simple_declaration(item),
        };
        let name = match tokens.text(name_at) {
            "operator" => items::operator_name(tokens, name_at).0,
            word => word,
        };
        self.add(Item {
            kind,
            name,
            name_at,
            ..item
        });
        match kind {
            ItemKind::Namespace { .. } => tokens.skip(tokens.find(at, &["{", ";"])),
            _ => tokens.find(at, &[";"]),
        }
    }

    /// Passes over each `template <...>`, and returns an item with no name that starts after them.
    fn template_heads(&self, mut at: At) -> Item<'a> {
        let mut template_head = None;
        let mut outer_template_head = None;
        let mut is_instantiation = false;
        while self.tokens.text(at) == "template" {
            let open = at + 1;
            at = self.tokens.skip_arguments(open);
            if at == open {
                is_instantiation = true;
            } else {
                outer_template_head = template_head;
                template_head = Some(open);
            }
        }
        Item {
            kind: ItemKind::Variable,
            name: "",
            name_at: at,
            start: at,
            declarator: None,
            template_head,
            outer_template_head,
            is_instantiation,
            qualifier: None,
            body: None,
            flags: Flags {
                is_non_public: self.is_non_public,
                ..Flags::default()
            },
        }
    }

    /// The last name of a using-declaration, which may be an operator's and may have a `...` after it.
    fn used_name(&self, keyword: At) -> At {
        let end = self.tokens.find(keyword, &["operator", ";"]);
        match self.tokens.text(end) {
            "operator" => end,
            _ => end - 1 - usize::from(self.tokens.text(end - 1) == "..."),
        }
    }

    fn add(&mut self, item: Item<'a>) {
        self.seen.note(&item);
        self.items.push(item);
    }

    /// Skims specifiers and the declarators after them. Returns the `;`, or the token after a function's body.
    fn simple_declaration(&mut self, mut item: Item<'a>) -> At {
        let tokens = self.tokens;
        let mut at = item.start;
        let mut tag = None;
        loop {
            let word = tokens.text(at);
            at = match (role(word), word) {
                _ if tokens.skip_attribute(at).is_some() => tokens.skip_attributes(at),
                (_, "extern") if tokens.kind(at + 1) == TokenKind::String => at + 2,
                (_, "struct" | "class" | "union" | "enum") if tag.is_none() => {
                    let head = items::tag_head(tokens, at);
                    tag = Some((at, head));
                    self.tag(item, at, head);
                    head.end
                }
                (Some(Role::Specifier | Role::Qualifier | Role::Fundamental), _) => {
                    item.flags.note(word);
                    at + 1
                }
                _ => break,
            };
        }
        if let Some((keyword, head)) = tag
            && head.name.is_none()
            && head.body.is_some()
            && tokens.text(at) == ";"
            && tokens.text(keyword) != "enum"
        {
            self.add(Item {
                kind: ItemKind::Anonymous(keyword),
                ..item
            });
        }
        loop {
            at = self.declarator(item, at);
            if tokens.text(at) != "," {
                return at;
            }
            at += 1;
            item.declarator = Some(at);
        }
    }

    /// Adds the class or the enumeration that a specifier declares, if it declares one.
    fn tag(&mut self, item: Item<'a>, keyword: At, head: TagHead) {
        let tokens = self.tokens;
        let is_enum = tokens.text(keyword) == "enum";
        let is_declared =
            head.body.is_some() || (tokens.text(head.end) == ";" && !item.flags.is_friend);
        if let Some(name_at) = head.name
            && is_declared
            && !item.is_instantiation
        {
            let is_qualified = tokens.text(name_at - 1) == "::";
            let qualifier = is_qualified.then(|| tokens.skip_attributes(keyword + 1));
            let kind = if is_enum {
                ItemKind::Enum(keyword)
            } else {
                ItemKind::Class(keyword)
            };
            self.add(Item {
                kind,
                name: tokens.text(name_at),
                name_at,
                qualifier,
                ..item
            });
        }
        if let Some(open) = head.body
            && is_enum
            && !head.is_scoped
        {
            self.enumerators(item, keyword, open);
        }
    }

    /// Adds the enumerators of an unscoped enumeration, since they are names of the scope around it.
    fn enumerators(&mut self, item: Item<'a>, keyword: At, open: At) {
        let tokens = self.tokens;
        let mut name_at = open + 1;
        while tokens.is_name(name_at) {
            self.add(Item {
                kind: ItemKind::Enumerator(keyword),
                name: tokens.text(name_at),
                name_at,
                ..item
            });
            let end = self.seen.end_of_value(tokens, name_at);
            if tokens.text(end) != "," {
                break;
            }
            name_at = end + 1;
        }
    }

    /// Skims one declarator. Returns the `,` or the `;` after it, or the token after a function's body.
    fn declarator(&mut self, mut item: Item<'a>, start: At) -> At {
        let AfterName { at, is_function } = self.declarator_name(&mut item, start);
        let is_unnamed_bit_field =
            self.tokens.text(at) == ":" && !is_function && !self.has_name_of_its_own(&item);
        if is_unnamed_bit_field {
            item.name = "";
            item.name_at = at;
            item.qualifier = None;
        }
        item.kind = match (item.flags.is_typedef, is_function) {
            (true, _) => ItemKind::Typedef,
            (_, true) => ItemKind::Function,
            _ => ItemKind::Variable,
        };
        let end = if is_function {
            self.rest_of_function(&mut item, at)
        } else {
            self.seen.end_of_value(self.tokens, at)
        };
        if !item.name.is_empty() || is_unnamed_bit_field {
            self.add(item);
        }
        end
    }

    /// Gives the item its name. The names of types come first and look the same, so the last name wins.
    fn declarator_name(&mut self, item: &mut Item<'a>, mut at: At) -> AfterName {
        let tokens = self.tokens;
        // This is the first token of the qualified name, such as `A::B::c`, that `at` is in.
        let mut name_start = at;
        loop {
            let word = tokens.text(at);
            let before = tokens.text(at.wrapping_sub(1));
            let continues_name = matches!(before, "::" | "~")
                || (word == "::" && (tokens.is_name(at - 1) || before == ">"));
            if !continues_name {
                name_start = at;
            }
            let mut set_name = |name| {
                let is_qualified = name_start < at - usize::from(before == "~");
                item.name = name;
                item.name_at = at;
                item.qualifier = is_qualified.then_some(name_start);
            };
            at = match word {
                _ if tokens.skip_attribute(at).is_some() => tokens.skip_attributes(at),
                "decltype" | "typeof" | "__typeof__" => tokens.skip(at + 1),
                "operator" => {
                    let (name, after) = items::operator_name(tokens, at);
                    set_name(name);
                    let at = tokens.find(after, &["(", ";"]);
                    return AfterName {
                        at,
                        is_function: true,
                    };
                }
                _ if tokens.is_name(at) => {
                    set_name(self.declared_name(name_start, at));
                    tokens.skip_arguments(at + 1)
                }
                "(" if tokens.starts_indirect_declarator(at) => {
                    return self.name_in_parentheses(item, at);
                }
                "(" => {
                    let is_member = self.class_name.is_some();
                    let has_values = guesses::starts_with_value(tokens, at)
                        || (!is_member && self.seen.starts_with_named_value(tokens, at));
                    let is_function = !has_values;
                    return AfterName { at, is_function };
                }
                "[" if item.name.is_empty() => {
                    self.structured_binding(*item, at);
                    break;
                }
                "" | ";" | "," | "=" | "[" | "{" | ":" | "}" | ")" | "]" => break,
                _ => {
                    item.flags.note(word);
                    at + 1
                }
            };
        }
        AfterName {
            at,
            is_function: false,
        }
    }

    /// The name under which a scope keeps the word at `at`, whose qualifiers start at `name_start`.
    fn declared_name(&self, name_start: At, at: At) -> &'a str {
        let tokens = self.tokens;
        let word = tokens.text(at);
        let before = tokens.text(at.wrapping_sub(1));
        let repeats_qualifier = before == "::"
            && tokens.text(name_start) != "::"
            && (name_start..at).any(|it| tokens.text(it) == word);
        let names_class = Some(word) == self.class_name || repeats_qualifier;
        let has_parameters =
            tokens.text(at + 1) == "(" && !matches!(tokens.text(at + 2), "*" | "&");
        if before == "~" {
            DESTRUCTOR
        } else if names_class && has_parameters {
            CONSTRUCTOR
        } else {
            word
        }
    }

    /// Gives the item the name in a declarator such as `(*p)[3]`.
    fn name_in_parentheses(&self, item: &mut Item<'a>, open: At) -> AfterName {
        let tokens = self.tokens;
        let name_at = (open..tokens.skip(open)).find(|&it| tokens.is_name(it));
        item.name_at = name_at.unwrap_or(open);
        item.name = tokens.text(item.name_at);
        item.qualifier = None;
        // A function can be named there too, as in `int (*choose(bool))(int)`.
        let has_parameters = name_at.is_some_and(|at| tokens.text(at + 1) == "(");
        AfterName {
            at: open,
            is_function: has_parameters && !item.flags.is_typedef,
        }
    }

    /// Adds a variable for each name of `auto [a, b]`.
    fn structured_binding(&mut self, item: Item<'a>, open: At) {
        let tokens = self.tokens;
        for name_at in (open..tokens.skip(open)).filter(|&it| tokens.is_name(it)) {
            self.add(Item {
                name: tokens.text(name_at),
                name_at,
                ..item
            });
        }
    }

    /// Whether the last name that has been seen is the declarator's, and not that of its type.
    fn has_name_of_its_own(&self, item: &Item<'a>) -> bool {
        let is_of_type = |at: At| {
            self.tokens.is_name(at)
                || matches!(
                    role(self.tokens.text(at)),
                    Some(Role::Fundamental | Role::TypeStart)
                )
        };
        !item.name.is_empty()
            && item.qualifier.is_none()
            && (item.start..item.name_at).any(is_of_type)
    }

    /// Skims what follows a function's name. Returns the token after its body, or what else ends the declarator.
    fn rest_of_function(&self, item: &mut Item<'a>, mut at: At) -> At {
        let tokens = self.tokens;
        let mut has_initializers = false;
        loop {
            match [tokens.text(at), tokens.text(at + 1)] {
                ["{", _]
                    if !has_initializers || matches!(tokens.text(at - 1), ")" | "}" | "...") =>
                {
                    item.body = Some(at);
                    return tokens.skip(at);
                }
                [":", _] => has_initializers = true,
                ["=", "default"] => item.flags.is_defaulted = true,
                ["=", "delete"] => item.flags.is_deleted = true,
                [",", _] if has_initializers => {}
                [_, "<"] if tokens.is_name(at) => {
                    at = tokens.skip_angles(at + 1).map_or(at, |after| after - 1)
                }
                // What looked like a function was a macro of a skipped header, and the next declaration has begun.
                [
                    "__global__" | "__device__" | "__constant__" | "__host__" | "static" | "extern"
                    | "typedef" | "namespace",
                    _,
                ]
                | ["template", "<"]
                | ["" | ";" | "," | "}", _] => return at,
                _ => {}
            }
            at = tokens.skip(at);
        }
    }
}
