//! The preprocessed tokens, as C++ groups them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::Packing;
use crate::diagnostic::Fault;
use crate::lex::lex_fragment;
use crate::names::{Names, n};
use crate::preprocess::Preprocessed;
use crate::sources::Pos;
use crate::standard::END_OF_CUDA;
use crate::syntax::Alignment;
use crate::token::{Kind as TokenKind, Spacing, Token};

/// The index of a token.
pub type At = usize;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    kind: TokenKind,
    pos: Pos,
    /// For an opening bracket, the one that closes it.
    partner: At,
    /// Whether it is a `<` that is known to be no bracket.
    compares: bool,
}

/// `::` is one token, and `>>` is two.
pub struct Tokens<'a> {
    words: Vec<Word<'a>>,
    names: &'a Names,
    /// The first that is not from CUDA's own header.
    pub start: At,
    /// The unit's end. After it come the fragments.
    pub end: At,
    /// Each `#pragma unroll` by the token after it, with where its count is.
    pub unrolls: FxHashMap<At, At>,
    /// Where each of the unit's tokens has gone.
    places: Vec<At>,
    packing: Packing,
    /// Where the name is of each instance that the host has asked for, after its position among those.
    pub requests: Vec<(usize, At)>,
    /// Where the name is of each instance that host code launches.
    pub launched: Vec<At>,
}

/// What some tokens are that are in no file.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A pragma, with the index of the token that it stands in front of.
    Pragma(usize),
    /// The name of an instance that the host has asked for, with its position among those.
    Request(usize),
    /// The name of an instance that host code launches.
    Launch,
}

pub type Fragment = (Origin, Vec<Token>);

pub fn fragment(
    origin: Origin,
    text: &str,
    pos: Pos,
    names: &mut Names,
) -> Result<Fragment, Fault> {
    let mut tokens = lex_fragment(text, pos, names)?;
    tokens.push(Token::end(pos));
    Ok((origin, tokens))
}

pub fn pragmas(unit: &Preprocessed, names: &mut Names) -> Result<Vec<Fragment>, Fault> {
    let mut fragments = Vec::new();
    for it in &unit.directives {
        let text = it.text.trim_start_matches("#pragma");
        fragments.push(fragment(Origin::Pragma(it.before), text, it.pos, names)?);
    }
    Ok(fragments)
}

impl<'a> Tokens<'a> {
    pub fn new(
        unit: &Preprocessed,
        fragments: &[Fragment],
        names: &'a Names,
    ) -> Result<Self, Fault> {
        let mut tokens = Self {
            words: Vec::new(),
            names,
            start: 0,
            end: 0,
            unrolls: FxHashMap::default(),
            places: Vec::new(),
            packing: Packing::new(&unit.directives),
            requests: Vec::new(),
            launched: Vec::new(),
        };
        tokens.places = tokens.add(&unit.tokens, names)?;
        tokens.end = tokens.words.len() - 1;
        tokens.start = tokens
            .words
            .iter()
            .position(|word| word.text == END_OF_CUDA)
            .map_or(0, |at| at + 1);
        tokens.find_comparisons();
        for (origin, fragment) in fragments {
            let first = tokens.words.len();
            let added = tokens.add(fragment, names);
            match *origin {
                Origin::Pragma(before) if added.is_ok() && tokens.text(first) == "unroll" => {
                    tokens.unrolls.insert(tokens.places[before], first + 1);
                }
                Origin::Pragma(_) => {}
                Origin::Request(position) => {
                    tokens.requests.push((position, added.and(Ok(first))?))
                }
                Origin::Launch => tokens.launched.push(added.and(Ok(first))?),
            }
        }
        Ok(tokens)
    }

    /// Returns where each has gone.
    fn add(&mut self, tokens: &[Token], names: &'a Names) -> Result<Vec<At>, Fault> {
        let (mut places, mut open) = (Vec::with_capacity(tokens.len()), Vec::new());
        for token in tokens {
            let at = self.words.len();
            let word = Word {
                text: names.text(token.name),
                kind: token.kind,
                pos: token.pos,
                partner: at,
                compares: false,
            };
            places.push(at);
            match (token.name, self.words.last_mut()) {
                (n::SHR, _) => self.words.extend([Word { text: ">", ..word }; 2]),
                (n::COLON, Some(last)) if last.text == ":" && token.spacing == Spacing::None => {
                    last.text = "::"
                }
                _ => self.words.push(word),
            }
            match token.name {
                n::LPAREN | n::LBRACKET | n::LBRACE => open.push(at),
                n::RPAREN | n::RBRACKET | n::RBRACE => {
                    let is_pair = |&start: &At| {
                        matches!(
                            [self.text(start), word.text],
                            ["(", ")"] | ["[", "]"] | ["{", "}"]
                        )
                    };
                    let unmatched = || {
                        Fault::new(
                            token.pos,
                            format!("this `{}` matches no opening bracket", word.text),
                        )
                    };
                    let start = open.pop().filter(is_pair).ok_or_else(unmatched)?;
                    self.words[start].partner = at;
                }
                _ => {}
            }
        }
        open.pop().map_or(Ok(places), |at| {
            Err(Fault::new(
                self.pos(at),
                format!("this `{}` is never closed", self.text(at)),
            ))
        })
    }

    /// Notes each `<` after a template's integer parameter, up to the template's body.
    fn find_comparisons(&mut self) {
        let (mut integers, mut is_in_template) = (FxHashSet::default(), false);
        for at in 1..self.end {
            let before = self.text(at - 1);
            match self.text(at) {
                "template" => is_in_template = true,
                "{" | ";" => {
                    integers.clear();
                    is_in_template = false;
                }
                "<" => self.words[at].compares = integers.contains(before),
                word if is_in_template
                    && self.is_name(at)
                    && matches!(self.text(at + 1), "," | ">" | "=") =>
                {
                    let is_integer =
                        role(before) == Some(Role::Fundamental) || before.ends_with("_t");
                    integers.extend(is_integer.then_some(word));
                }
                _ => {}
            }
        }
    }

    fn word(&self, at: At) -> &Word<'a> {
        &self.words[at.min(self.words.len() - 1)]
    }

    /// It is empty at the end of the unit, and of each fragment.
    pub fn text(&self, at: At) -> &'a str {
        self.word(at).text
    }

    /// The text of any token that is spelt so.
    pub fn spelling(&self, text: &str) -> Option<&'a str> {
        self.names.find(text).map(|name| self.names.text(name))
    }

    pub fn kind(&self, at: At) -> TokenKind {
        self.word(at).kind
    }

    pub fn pos(&self, at: At) -> Pos {
        self.word(at).pos
    }

    /// The place of each token in the user's files.
    pub fn positions(&self) -> Vec<Pos> {
        self.words.iter().map(|word| word.pos).collect()
    }

    /// Whether it is in CUDA's own header.
    pub fn is_built_in(&self, at: At) -> bool {
        at < self.start
    }

    /// Whether it is a word, and no keyword.
    pub fn is_name(&self, at: At) -> bool {
        self.kind(at) == TokenKind::Word && role(self.text(at)).is_none()
    }

    /// The token after this one, or after the whole group that it opens.
    pub fn skip(&self, at: At) -> At {
        self.word(at).partner.max(at) + 1
    }

    /// The first of `stops` from `at` on that is in no group, or else what closes the group around `at`.
    pub fn find(&self, mut at: At, stops: &[&str]) -> At {
        while !stops.contains(&self.text(at)) && !matches!(self.text(at), "" | ")" | "]" | "}") {
            at = self.skip(at);
        }
        at
    }

    /// The token after the `>` that closes the `<` at `at`, if one does.
    pub fn skip_angles(&self, mut at: At) -> Option<At> {
        let mut depth = 0_usize;
        loop {
            match self.text(at) {
                "<" if self.word(at).compares && depth == 0 => return None,
                "<" if self.word(at).compares => {}
                "<" if depth == 0 || self.kind(at - 1) == TokenKind::Word => depth += 1,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                "" | ";" | ")" | "]" | "}" => return None,
                _ => {}
            }
            at = self.skip(at);
        }
    }

    /// The token after the template's arguments that start at `at`, or `at` itself if none do.
    pub fn skip_arguments(&self, at: At) -> At {
        (self.text(at) == "<")
            .then(|| self.skip_angles(at))
            .flatten()
            .unwrap_or(at)
    }

    /// Whether a declarator such as `(*p)` or `((&r))` starts here.
    pub fn starts_indirect_declarator(&self, at: At) -> bool {
        let opens = (at..).take_while(|&it| self.text(it) == "(").count();
        opens > 0 && matches!(self.text(at + opens), "*" | "&" | "&&")
    }

    /// Whether the tokens around the name at `at` show that it is being declared. They do not for the `b` of `int a, b;`.
    pub fn is_plainly_declared(&self, at: At) -> bool {
        let ends_type = |it: At| {
            self.is_name(it)
                || matches!(
                    role(self.text(it)),
                    Some(Role::Fundamental | Role::Qualifier)
                )
        };
        let signs = (1..at)
            .take_while(|&count| matches!(self.text(at - count), "*" | "&" | "&&"))
            .count();
        let last = at - signs - 1;
        // As an expression, `a * b = c` or `a > b = c` would assign to a value. `a && b = c` is left in doubt.
        let is_initialized = matches!(self.text(at + 1), "=" | "{") && self.text(at - 1) != "&&";
        match self.text(last) {
            ">" => is_initialized,
            _ => ends_type(last) && (signs == 0 || is_initialized || !self.is_name(last)),
        }
    }

    /// The token after the attribute at `at`, if there is one.
    pub fn skip_attribute(&self, at: At) -> Option<At> {
        match (role(self.text(at)), self.text(at), self.text(at + 1)) {
            (Some(Role::Attribute), _, "(") => Some(self.skip(at + 1)),
            (Some(Role::Attribute), ..) => Some(at + 1),
            (_, "[", "[") => Some(self.skip(at)),
            _ => None,
        }
    }

    pub fn skip_attributes(&self, at: At) -> At {
        std::iter::successors(Some(at), |&at| self.skip_attribute(at))
            .last()
            .unwrap_or(at)
    }

    /// What `#pragma pack` asks for at this token.
    pub fn packing(&self, at: At) -> Alignment {
        self.packing
            .at(self.places.partition_point(|&place| place < at) as crate::syntax::At)
    }
}

/// What a keyword does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is part of the name of a fundamental type.
    Fundamental,
    Qualifier,
    Specifier,
    /// It may have operands in parentheses.
    Attribute,
    /// It starts the name of a type.
    TypeStart,
    Other,
}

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
