//! Preprocessing tokens, which the parser also uses as they are.

use crate::text::names::{Name, Names, n};
use crate::text::sources::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Char,
    String,
    Punct,
    /// A character that starts no token, or a quote that is never closed.
    Other,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub name: Name,
    /// Where the user wrote it, or the macro call that produced it.
    pub pos: Pos,
    pub kind: Kind,
    pub spacing: Spacing,
    pub expansion: Expansion,
}

/// What separates a token from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spacing {
    None,
    Space,
    Line,
}

/// How far macro expansion has got with a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    Pending,
    /// The word went through expansion as an argument, and was no macro of ours. It may be one of the driver's.
    Passed,
    /// The word may never be expanded again.
    Blocked,
}

impl Token {
    pub fn new(kind: Kind, name: Name, pos: Pos) -> Self {
        Self {
            name,
            pos,
            kind,
            spacing: Spacing::None,
            expansion: Expansion::Pending,
        }
    }

    pub fn end(pos: Pos) -> Self {
        Self::new(Kind::End, n::EMPTY, pos)
    }

    pub fn spaced(self, spacing: Spacing) -> Self {
        Self { spacing, ..self }
    }
}

/// Whether `right` written straight after `left` could be read as other tokens.
#[inline]
pub fn would_join(left: Kind, left_text: &str, right_text: &str) -> bool {
    let (Some(last), Some(first)) = (left_text.bytes().next_back(), right_text.bytes().next())
    else {
        return false;
    };
    let wordlike =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..);
    match (last, first) {
        _ if wordlike(last) && (wordlike(first) || matches!(first, b'"' | b'\'')) => true,
        (_, b'.') if left == Kind::Number => true,
        (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => left == Kind::Number,
        (b'.' | b'+' | b'-', _) if left == Kind::Number => wordlike(first),
        (b'.', b'.' | b'0'..=b'9')
        | (b'/', b'*')
        | (b'-' | b':' | b'%', b'>')
        | (b'<' | b'%', b':')
        | (b'<', b'%') => true,
        (_, b'=') => b"+-*/%&|^<>=!".contains(&last),
        _ => last == first && b"+-&|<>#/:?^".contains(&last),
    }
}

/// The tokens on one line, spaced as they were written.
pub fn spell(tokens: &[Token], names: &Names) -> String {
    let mut text = String::new();
    let mut previous = Kind::End;
    for token in tokens {
        let spelling = names.text(token.name);
        if !text.is_empty()
            && (token.spacing != Spacing::None || would_join(previous, &text, spelling))
        {
            text.push(' ');
        }
        text.push_str(spelling);
        previous = token.kind;
    }
    text
}
