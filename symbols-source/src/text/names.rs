//! Token spellings, each stored once and compared as a number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// The spelling of a token. Equal words and punctuators have equal names; literals are never compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

/// A name with this bit is an index into the literals, and one without it into the words.
const LITERAL_BIT: u32 = 1 << 31;

macro_rules! predefined {
    ($($name:ident $text:literal)*) => {
        #[allow(dead_code, non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }

        /// Names that the phases look for. Some are only used as part of a range.
        #[allow(dead_code)]
        pub mod n {
            $(pub const $name: super::Name = super::Name(super::Index::$name as u32);)*
        }

        const PREDEFINED: &[&str] = &[$($text),*];
    };
}

predefined! {
    EMPTY "" LPAREN "(" RPAREN ")" LBRACKET "[" RBRACKET "]" LBRACE "{" RBRACE "}" COMMA "," SEMICOLON ";" COLON ":"
    QUESTION "?" DOT "." ARROW "->" ELLIPSIS "..." HASH "#" PASTE "##" PLUS "+" MINUS "-" STAR "*" SLASH "/"
    PERCENT "%" AMP "&" PIPE "|" CARET "^" TILDE "~" BANG "!" LT "<" GT ">" LE "<=" GE ">=" EQ "==" NE "!="
    SHL "<<" SHR ">>" AND "&&" OR "||" INCREMENT "++" DECREMENT "--"
    ASSIGN "=" ADD_ASSIGN "+=" SUB_ASSIGN "-=" MUL_ASSIGN "*=" DIV_ASSIGN "/=" REM_ASSIGN "%=" AND_ASSIGN "&="
    OR_ASSIGN "|=" XOR_ASSIGN "^=" SHL_ASSIGN "<<=" SHR_ASSIGN ">>="
    LINE "__LINE__" DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" PRAGMA_OPERATOR "_Pragma"
    HAS_INCLUDE "__has_include" HAS_INCLUDE_NEXT "__has_include_next"
    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" DEFAULT "default" GOTO "goto"
    RETURN "return" BREAK "break" CONTINUE "continue" LABEL "__label__" SIZEOF "sizeof" TRUE "true" FALSE "false"
}

/// The names of one character, by that character.
const SINGLES: [Name; 128] = {
    let mut names = [n::EMPTY; 128];
    let mut index = 0;
    while index < PREDEFINED.len() {
        if let [character] = PREDEFINED[index].as_bytes() {
            names[*character as usize] = Name(index as u32);
        }
        index += 1;
    }
    names
};

impl Name {
    /// A punctuator of one character. Half of all tokens are, and this saves hashing them.
    pub fn punctuator(character: u8) -> Self {
        SINGLES[usize::from(character)]
    }

    /// A dense index, for tables keyed by words.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this is `==`, `<` or the like.
    pub fn is_comparison(self) -> bool {
        (n::LT..=n::NE).contains(&self)
    }

    /// Whether this is `=` or a compound assignment.
    pub fn is_assignment(self) -> bool {
        (n::ASSIGN..=n::SHR_ASSIGN).contains(&self)
    }

    /// How tightly this binary operator binds, from 1 for `||` to 10 for `*`.
    pub fn precedence(self) -> Option<u8> {
        Some(match self {
            n::OR => 1,
            n::AND => 2,
            n::PIPE => 3,
            n::CARET => 4,
            n::AMP => 5,
            n::EQ | n::NE => 6,
            n::LT | n::GT | n::LE | n::GE => 7,
            n::SHL | n::SHR => 8,
            n::PLUS | n::MINUS => 9,
            n::STAR | n::SLASH | n::PERCENT => 10,
            _ => return None,
        })
    }
}

/// The table behind [`Name`].
pub struct Names {
    words: Vec<Arc<str>>,
    lookup: FxHashMap<Arc<str>, Name>,
    // A table of millions of distinct numbers would only slow the hash map down, so literals are just appended.
    literal_text: String,
    literal_ends: Vec<u32>,
}

impl Names {
    pub fn new() -> Self {
        let mut names = Self {
            words: Vec::new(),
            lookup: FxHashMap::default(),
            literal_text: String::new(),
            literal_ends: vec![0],
        };
        for text in PREDEFINED {
            names.word(text);
        }
        names
    }

    pub fn word(&mut self, text: &str) -> Name {
        if let Some(name) = self.find(text) {
            return name;
        }
        let name = Name(self.words.len() as u32);
        let text: Arc<str> = text.into();
        self.words.push(text.clone());
        self.lookup.insert(text, name);
        name
    }

    #[inline]
    pub fn literal(&mut self, text: &str) -> Name {
        let name = Name((self.literal_ends.len() as u32 - 1) | LITERAL_BIT);
        self.literal_text.push_str(text);
        self.literal_ends.push(self.literal_text.len() as u32);
        name
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.lookup.get(text).copied()
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        if name.0 & LITERAL_BIT == 0 {
            return &self.words[name.index()];
        }
        let index = (name.0 & !LITERAL_BIT) as usize;
        &self.literal_text[self.literal_ends[index] as usize..self.literal_ends[index + 1] as usize]
    }

    /// Every word, in the order of [`Name::index`].
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|word| &**word)
    }
}

/// The mark of a name that the linker or the CUDA reader has changed. A tag of letters and digits follows, then `_`, and then
/// the user's own name: `__unit2_count`.
pub const UNIT_PREFIX: &str = "__unit";

/// The parameter that a CUDA kernel gets for its `extern __shared__` memory.
pub const DYNAMIC_SHARED: &str = "__unitcd_shared_memory";

/// Gives each name in the text the spelling that the user knows, by taking out every `__unit` and its tag.
///
/// A tag of `x` and a hexadecimal number stands for that character, so `__unit2_state__unitx2e_gain` is `state.gain`.
pub fn as_written(text: &str) -> String {
    let mut written = String::new();
    for word in text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
        // A name such as `per__unit` is the user's own.
        if !word.starts_with("__") {
            written.push_str(word);
            continue;
        }
        let mut parts = word.split(UNIT_PREFIX);
        written.extend(parts.next());
        for part in parts {
            let (tag, rest) = part.split_once('_').unwrap_or(("", part));
            written.extend(tagged_character(tag));
            written.push_str(rest);
        }
    }
    written
}

fn tagged_character(tag: &str) -> Option<char> {
    let digits = tag.strip_prefix('x')?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// Tells equal names apart by adding `#1`, `#2` and so on to them.
pub fn numbered(mut names: Vec<String>) -> Vec<String> {
    let mut positions = FxHashMap::<String, Vec<usize>>::default();
    for (position, name) in names.iter().enumerate() {
        positions.entry(name.clone()).or_default().push(position);
    }
    for namesakes in positions.values().filter(|namesakes| namesakes.len() > 1) {
        for (number, &position) in (1..).zip(namesakes) {
            names[position] += &format!("#{number}");
        }
    }
    names
}
