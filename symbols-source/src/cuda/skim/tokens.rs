//! The preprocessed tokens, as C++ groups them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fragments::{Fragment, Origin};
use super::keywords::{Role, role};
use crate::check::Packing;
use crate::preprocess::Preprocessed;
use crate::standard::END_OF_CUDA;
use crate::syntax::Alignment;
use crate::text::diagnostic::Fault;
use crate::text::names::{Names, n};
use crate::text::sources::Pos;
use crate::text::token::{Kind as TokenKind, Spacing, Token};

/// The index of a token.
pub type At = usize;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    kind: TokenKind,
    pos: Pos,
    /// For an opening bracket, the one that closes it.
    partner: At,
    /// Whether it is a `<` that is known to be a comparison, and no bracket.
    compares: bool,
}

/// The tokens of a unit, followed by those of its fragments. Unlike in C, `::` is one token, and `>>` is two.
pub struct Tokens<'a> {
    words: Vec<Word<'a>>,
    names: &'a Names,
    /// The first token after CUDA's own header.
    pub start: At,
    /// The token that ends the unit. The fragments come after it.
    pub end: At,
    /// For each token that has a `#pragma unroll` in front of it, the first token of that pragma's count.
    pub unrolls: FxHashMap<At, At>,
    /// The index here of each of the preprocessor's tokens.
    places: Vec<At>,
    packing: Packing,
    /// For each instantiation that the host has asked for, its position in that list and the first token of its name.
    pub requests: Vec<(usize, At)>,
    /// The first token of the name of each instantiation that host code launches.
    pub launched: Vec<At>,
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
        tokens.places = tokens.add(&unit.tokens)?;
        tokens.end = tokens.words.len() - 1;
        let end_of_header = tokens
            .words
            .iter()
            .position(|word| word.text == END_OF_CUDA);
        tokens.start = end_of_header.map_or(0, |at| at + 1);
        tokens.find_comparisons();
        for fragment in fragments {
            tokens.add_fragment(fragment)?;
        }
        Ok(tokens)
    }

    fn add_fragment(&mut self, fragment: &Fragment) -> Result<(), Fault> {
        let first = self.words.len();
        let added = self.add(&fragment.tokens);
        match fragment.origin {
            // A pragma may hold any text, so its brackets need not match.
            Origin::Pragma(before) => {
                if added.is_ok() && self.text(first) == "unroll" {
                    self.unrolls.insert(self.places[before], first + 1);
                }
            }
            Origin::Request(position) => {
                added?;
                self.requests.push((position, first));
            }
            Origin::Launch => {
                added?;
                self.launched.push(first);
            }
        }
        Ok(())
    }

    /// Appends the preprocessor's tokens and pairs their brackets. Returns the index here of each.
    fn add(&mut self, tokens: &[Token]) -> Result<Vec<At>, Fault> {
        let names = self.names;
        let mut places = Vec::with_capacity(tokens.len());
        let mut open = Vec::new();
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
                n::RPAREN | n::RBRACKET | n::RBRACE => self.pair_brackets(open.pop(), at)?,
                _ => {}
            }
        }
        if let Some(at) = open.pop() {
            let message = format!("this `{}` is never closed", self.text(at));
            return Err(Fault::new(self.pos(at), message));
        }
        Ok(places)
    }

    /// Pairs a closing bracket with the innermost one that is open.
    fn pair_brackets(&mut self, open: Option<At>, close: At) -> Result<(), Fault> {
        let closing = self.text(close);
        if let Some(open) = open
            && matches!(
                [self.text(open), closing],
                ["(", ")"] | ["[", "]"] | ["{", "}"]
            )
        {
            self.words[open].partner = close;
            return Ok(());
        }
        let message = format!("this `{closing}` matches no opening bracket");
        Err(Fault::new(self.pos(close), message))
    }

    /// Marks each `<` after an integer parameter as a comparison, as in `template <int N, bool B = N < 4>`. This only looks
    /// between a template's head and its body.
    fn find_comparisons(&mut self) {
        let mut integers = FxHashSet::default();
        let mut is_in_template = false;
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
                    if is_integer {
                        integers.insert(word);
                    }
                }
                _ => {}
            }
        }
    }

    fn word(&self, at: At) -> &Word<'a> {
        &self.words[at.min(self.words.len() - 1)]
    }

    /// The token's text, which is empty at the end of the unit and of each fragment.
    pub fn text(&self, at: At) -> &'a str {
        self.word(at).text
    }

    /// The same text with the lifetime of the tokens, if any token is spelt so.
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
        if self.text(at) != "<" {
            return at;
        }
        self.skip_angles(at).unwrap_or(at)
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

    pub fn skip_attributes(&self, mut at: At) -> At {
        while let Some(after) = self.skip_attribute(at) {
            at = after;
        }
        at
    }

    /// What `#pragma pack` asks for at this token.
    pub fn packing(&self, at: At) -> Alignment {
        let original = self.places.partition_point(|&place| place < at);
        self.packing.at(original as crate::syntax::At)
    }
}
