//! Changes C's tokens so that OpenCL C reads them as gcc does on a 64-bit machine.

use rustc_hash::FxHashMap;

use crate::builtins::reserved_for_members;
use crate::preprocess::Preprocessed;
use crate::text::names::{Name, Names, UNIT_PREFIX};
use crate::text::token::{Kind, Token};

const KEYWORDS: &str = "asm auto break case char const continue default do double else enum extern float for goto if \
    inline int long register restrict return short signed sizeof static struct switch typedef typeof union unsigned \
    void volatile while";

/// What may stand between the two words of `long long`.
const INTEGER_WORDS: [&str; 8] = [
    "const", "extern", "int", "signed", "static", "typedef", "unsigned", "volatile",
];

/// The built-ins for `long long`, which a driver would give 128 bits. Each has a form for `long`, with one `l` less.
const LONG_LONG_BUILTINS: &str = "clzll ctzll clrsbll ffsll parityll popcountll llabs llrint llrintf llround llroundf \
    saddll_overflow ssubll_overflow smulll_overflow uaddll_overflow usubll_overflow umulll_overflow addcll subcll";

pub fn from_c(unit: &mut Preprocessed) {
    let Preprocessed {
        names,
        tokens,
        directives,
        has_long_long,
        ..
    } = unit;
    let mut renamed = FxHashMap::default();
    let mut directives = directives.iter_mut().peekable();
    // Some tokens are dropped, so the others move down in place. The first `kept` are done.
    let mut kept = 0;
    for index in 0..tokens.len() {
        while let Some(directive) = directives.next_if(|directive| directive.before <= index) {
            directive.before = kept;
        }
        let token = tokens[index];
        let name = match token.kind {
            Kind::Number => {
                let bytes = names.text(token.name).bytes();
                *has_long_long |= bytes.filter(|byte| b"lL".contains(byte)).count() == 2;
                number(token.name, names)
            }
            Kind::Word => match names.text(token.name) {
                "auto" | "register"
                    if is_implicit_int(&tokens[..kept], &tokens[index + 1..], names) =>
                {
                    names.word("int")
                }
                "auto" | "register" => continue,
                "long" if follows_long(&tokens[..kept], names) => {
                    *has_long_long = true;
                    continue;
                }
                _ => *renamed
                    .entry(token.name)
                    .or_insert_with(|| word(token.name, names)),
            },
            _ => token.name,
        };
        tokens[kept] = Token { name, ..token };
        kept += 1;
    }
    tokens.truncate(kept);
}

/// Whether a storage class is all the type that a declaration has, as in `register i;`.
fn is_implicit_int(before: &[Token], after: &[Token], names: &Names) -> bool {
    let text = |token: Option<&Token>| token.map_or("", |token| names.text(token.name));
    ["{", "}", ";", "(", ")", ","].contains(&text(before.last()))
        && (text(after.first()) == "*"
            || (!is_keyword(text(after.first()))
                && ["=", ",", ";", "["].contains(&text(after.get(1)))))
}

fn is_keyword(text: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == text)
}

fn follows_long(before: &[Token], names: &Names) -> bool {
    let mut words = before.iter().rev().map(|token| names.text(token.name));
    words.find(|word| !INTEGER_WORDS.contains(word)) == Some("long")
}

/// Renames a word that OpenCL C reserves, and that is an ordinary name in C.
fn word(name: Name, names: &mut Names) -> Name {
    let text = names.text(name);
    if let Some(builtin) = text
        .strip_prefix("__builtin_")
        .filter(|it| LONG_LONG_BUILTINS.split(' ').any(|own| own == *it))
    {
        return names.word(&format!("__builtin_{}", builtin.replacen("ll", "l", 1)));
    }
    let is_opencls = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && reserved_for_members(text).is_some()
        && !is_keyword(text);
    if is_opencls {
        names.word(&format!("{UNIT_PREFIX}c_{text}"))
    } else {
        name
    }
}

/// Gives a `long long` literal the suffix of a `long`.
#[inline]
fn number(name: Name, names: &mut Names) -> Name {
    let text = names.text(name);
    let digits = text.trim_end_matches(['l', 'L', 'u', 'U']);
    let suffix = &text[digits.len()..];
    if !suffix.contains(['l', 'L']) {
        return name;
    }
    let is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    let is_real = digits.contains(if is_hexadecimal {
        ['.', 'p', 'P']
    } else {
        ['.', 'e', 'E']
    });
    if is_real {
        return name;
    }
    let suffix = if suffix.contains(['u', 'U']) {
        "UL"
    } else {
        "L"
    };
    names.literal(&format!("{digits}{suffix}"))
}
