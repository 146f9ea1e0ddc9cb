//! Finds what a namespace or a class declares. A declaration is only read properly once device code names it.

use rustc_hash::FxHashSet;

use super::items;
use super::items::{CONSTRUCTOR, DESTRUCTOR, Flags, Item, TagHead, What};
use super::tokens::{At, Role, Tokens, role};
use crate::token::Kind as TokenKind;

/// The names that have been skimmed so far, in any scope.
#[derive(Default)]
pub struct SkimmedNames<'a> {
    templates: FxHashSet<&'a str>,
    types: FxHashSet<&'a str>,
    values: FxHashSet<&'a str>,
}

impl SkimmedNames<'_> {
    /// Whether a `<` after this word is a bracket.
    pub fn is_template(&self, word: &str) -> bool {
        self.templates.contains(word) || word.ends_with("_cast")
    }
}

pub struct Skimmer<'a, 's> {
    pub tokens: &'a Tokens<'a>,
    pub seen: &'s mut SkimmedNames<'a>,
    /// That of the class whose members these are.
    pub class_name: Option<&'a str>,
    /// Whether the members that follow are `private` or `protected`.
    pub hides: bool,
    pub items: Vec<Item<'a>>,
}

impl<'a> Skimmer<'a, '_> {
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
                    self.hides = label != "public";
                    at + 2
                }
                _ => self.declaration(at).max(at + 1),
            };
        }
        self.items
    }

    /// Returns the token after it.
    pub fn declaration(&mut self, mut at: At) -> At {
        let tokens = self.tokens;
        let (mut head, mut outer_head, mut is_instantiation) = (None, None, false);
        while tokens.text(at) == "template" {
            match (tokens.text(at + 1) == "<")
                .then(|| tokens.skip_angles(at + 1))
                .flatten()
            {
                Some(after) => (outer_head, head, at) = (head, Some(at + 1), after),
                None => (is_instantiation, at) = (true, at + 1),
            }
        }
        let item = Item {
            what: What::Variable,
            name: "",
            name_at: at,
            start: at,
            declarator: None,
            head,
            outer_head,
            is_instantiation,
            qualifier: None,
            body: None,
            flags: Flags {
                is_hidden: self.hides,
                ..Flags::default()
            },
        };
        let is_inline = tokens.text(at) == "inline" && tokens.text(at + 1) == "namespace";
        at += usize::from(is_inline);
        let end = || tokens.find(at, &[";"]);
        let (what, name_at, after) =
            match [tokens.text(at), tokens.text(at + 1), tokens.text(at + 2)] {
                ["namespace", _, "="] => (What::NamespaceAlias, at + 1, end()),
                ["namespace", ..] => (
                    What::Namespace { is_inline },
                    at + 1,
                    tokens.skip(tokens.find(at, &["{", ";"])),
                ),
                ["using", "namespace", _] => (What::UsingNamespace, at + 2, end()),
                ["using", _, "="] => (What::Alias, at + 1, end()),
                ["using", ..] => (What::Using, self.used_name(at), end()),
                ["static_assert" | "_Static_assert", ..] => (What::Assertion, at, end()),
                _ => return self.specifiers(item),
            };
        self.add(Item {
            what,
            name: match tokens.text(name_at) {
                "operator" => items::operator_name(tokens, name_at).0,
                word => word,
            },
            name_at,
            ..item
        });
        after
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
        self.seen.templates.extend(item.head.map(|_| item.name));
        match item.what {
            What::Variable | What::Enumerator(_) | What::Function => {
                self.seen.values.insert(item.name)
            }
            _ => self.seen.types.insert(item.name),
        };
        self.items.push(item);
    }

    /// Reads on to the first declarator's name.
    fn specifiers(&mut self, mut item: Item<'a>) -> At {
        let (tokens, mut at, mut tag) = (self.tokens, item.start, None);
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
        if let Some((
            keyword,
            TagHead {
                name: None,
                body: Some(_),
                ..
            },
        )) = tag
            && tokens.text(at) == ";"
            && tokens.text(keyword) != "enum"
        {
            self.add(Item {
                what: What::Anonymous(keyword),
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

    fn tag(&mut self, item: Item<'a>, keyword: At, head: TagHead) {
        let (tokens, is_enum) = (self.tokens, self.tokens.text(keyword) == "enum");
        let is_declared =
            head.body.is_some() || (tokens.text(head.end) == ";" && !item.flags.is_friend);
        if let Some(name_at) = head.name.filter(|_| is_declared && !item.is_instantiation) {
            let qualifier =
                (tokens.text(name_at - 1) == "::").then(|| tokens.skip_attributes(keyword + 1));
            let what = if is_enum {
                What::Enum(keyword)
            } else {
                What::Class(keyword)
            };
            self.add(Item {
                what,
                name: tokens.text(name_at),
                name_at,
                qualifier,
                ..item
            });
        }
        let is_open = is_enum && !head.is_scoped;
        let mut before = head.body.filter(|_| is_open);
        while let Some(name_at) = before.map(|at| at + 1).filter(|&at| tokens.is_name(at)) {
            self.add(Item {
                what: What::Enumerator(keyword),
                name: tokens.text(name_at),
                name_at,
                ..item
            });
            before = Some(self.end_of_value(name_at)).filter(|&at| tokens.text(at) == ",");
        }
    }

    /// Returns the `,` or the `;` after it, or the token after a function's body.
    fn declarator(&mut self, mut item: Item<'a>, mut at: At) -> At {
        let tokens = self.tokens;
        let (mut is_function, mut chain) = (false, at);
        loop {
            let (word, before) = (tokens.text(at), tokens.text(at.wrapping_sub(1)));
            if !matches!(before, "::" | "~")
                && (word != "::" || !(tokens.is_name(at - 1) || before == ">"))
            {
                chain = at;
            }
            let mut named = |name| {
                (item.name, item.name_at, item.qualifier) = (
                    name,
                    at,
                    (chain < at - usize::from(before == "~")).then_some(chain),
                )
            };
            at = match word {
                _ if tokens.skip_attribute(at).is_some() => tokens.skip_attributes(at),
                "decltype" | "typeof" | "__typeof__" => tokens.skip(at + 1),
                "operator" => {
                    let (name, after) = items::operator_name(tokens, at);
                    named(name);
                    (is_function, at) = (true, tokens.find(after, &["(", ";"]));
                    break;
                }
                _ if tokens.is_name(at) => {
                    let is_class = Some(word) == self.class_name
                        || (before == "::"
                            && tokens.text(chain) != "::"
                            && (chain..at).any(|it| tokens.text(it) == word));
                    let is_called =
                        tokens.text(at + 1) == "(" && !matches!(tokens.text(at + 2), "*" | "&");
                    named(if before == "~" {
                        DESTRUCTOR
                    } else if is_class && is_called {
                        CONSTRUCTOR
                    } else {
                        word
                    });
                    tokens.skip_arguments(at + 1)
                }
                "(" if tokens.starts_indirect_declarator(at) => {
                    item.name_at = (at..tokens.skip(at))
                        .find(|&it| tokens.is_name(it))
                        .unwrap_or(at);
                    (item.name, item.qualifier) = (tokens.text(item.name_at), None);
                    // As in `int (*choose(bool))(int)`.
                    is_function = !item.flags.is_typedef
                        && tokens.is_name(item.name_at)
                        && tokens.text(item.name_at + 1) == "(";
                    break;
                }
                "(" => {
                    is_function = !self.holds_values(at);
                    break;
                }
                // A structured binding.
                "[" if item.name.is_empty() => {
                    for name_at in (at..tokens.skip(at)).filter(|&it| tokens.is_name(it)) {
                        self.add(Item {
                            name: tokens.text(name_at),
                            name_at,
                            ..item
                        });
                    }
                    break;
                }
                "" | ";" | "," | "=" | "[" | "{" | ":" | "}" | ")" | "]" => break,
                _ => {
                    item.flags.note(word);
                    at + 1
                }
            };
        }
        let is_unnamed_bit_field =
            tokens.text(at) == ":" && !is_function && !self.has_name_of_its_own(&item);
        if is_unnamed_bit_field {
            (item.name, item.name_at, item.qualifier) = ("", at, None);
        }
        item.what = match (item.flags.is_typedef, is_function) {
            (true, _) => What::Typedef,
            (_, true) => What::Function,
            _ => What::Variable,
        };
        at = if is_function {
            self.rest_of_function(&mut item, at)
        } else {
            self.end_of_value(at)
        };
        if !item.name.is_empty() || is_unnamed_bit_field {
            self.add(item);
        }
        at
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

    /// Whether the parentheses after a declared name have its initial value in them, and not parameters.
    fn holds_values(&self, open: At) -> bool {
        let tokens = self.tokens;
        let mut first = open + 1;
        while tokens.is_name(first) && tokens.text(first + 1) == "::" {
            first += 2;
        }
        let word = tokens.text(first);
        match tokens.kind(first) {
            TokenKind::Number | TokenKind::String | TokenKind::Char => true,
            _ if tokens.is_name(first) => {
                let is_value = self.seen.values.contains(word) && !self.seen.types.contains(word);
                let next = tokens.text(first + 1);
                let is_operand = matches!(next, "+" | "-" | "/" | "%" | "<<" | "|" | "." | "?")
                    || (next == "*" && tokens.kind(first + 2) == TokenKind::Number);
                let is_declaration = matches!(tokens.text(tokens.skip(open)), ";" | ",");
                let is_parameter = tokens.is_name(first + 1);
                self.class_name.is_none()
                    && is_declaration
                    && !is_parameter
                    && (is_value || is_operand)
            }
            _ => matches!(
                word,
                "-" | "+"
                    | "!"
                    | "~"
                    | "("
                    | "sizeof"
                    | "true"
                    | "false"
                    | "nullptr"
                    | "static_cast"
            ),
        }
    }

    fn rest_of_function(&self, item: &mut Item<'a>, mut at: At) -> At {
        let (tokens, mut has_initializers) = (self.tokens, false);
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
                // It was a macro of a skipped header, with no `;`, and the next declaration has begun.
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

    /// The `,` or the `)` after a function's parameter.
    pub fn end_of_parameter(&self, mut at: At) -> At {
        loop {
            at = self.tokens.find(at, &[",", "=", "<"]);
            match self.tokens.text(at) {
                "<" => at = self.tokens.skip_angles(at).unwrap_or(at + 1),
                _ => return self.end_of_value(at),
            }
        }
    }

    /// The `,`, the `;` or the closing bracket after a value.
    pub fn end_of_value(&self, mut at: At) -> At {
        let tokens = self.tokens;
        loop {
            at = tokens.find(at, &[",", ";", "<"]);
            if tokens.text(at) != "<" {
                return at;
            }
            let is_bracket = self.seen.is_template(tokens.text(at - 1));
            at = is_bracket
                .then(|| tokens.skip_angles(at))
                .flatten()
                .unwrap_or(at + 1);
        }
    }
}
