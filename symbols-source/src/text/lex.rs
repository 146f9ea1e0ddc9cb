//! Splits spliced text into preprocessing tokens (C99 6.4).

use std::sync::Arc;

use crate::text::diagnostic::{Fault, Result};
use crate::text::names::{Name, Names, n};
use crate::text::sources::Pos;
use crate::text::token::{Kind, Spacing, Token};

pub struct Lexer {
    text: Arc<String>,
    start: Pos,
    offset: usize,
    /// What has been skipped since the last token.
    spacing: Spacing,
    /// Whether it reads C++'s further tokens.
    pub is_cpp: bool,
}

impl Lexer {
    pub fn new(text: Arc<String>, start: Pos) -> Self {
        Self {
            text,
            start,
            offset: 0,
            spacing: Spacing::Line,
            is_cpp: false,
        }
    }

    pub fn pos(&self) -> Pos {
        Pos(self.start.0 + self.offset as u32)
    }

    /// Moves on to `pos`, which an earlier reading of the same text found to be the end of a token.
    pub fn jump(&mut self, pos: Pos) {
        self.offset = (pos.0 - self.start.0) as usize;
        self.spacing = Spacing::None;
    }

    /// Moves past blanks and comments, and past line ends if `cross_lines`. Returns the byte that it stops at.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_blanks(&mut self, cross_lines: bool) -> Result<Option<u8>> {
        match self.text.as_bytes()[self.offset..] {
            [first @ (b'!'..=b'.' | b'0'..=b'~'), ..] => Ok(Some(first)),
            [b' ', first @ (b'!'..=b'.' | b'0'..=b'~'), ..] => {
                self.offset += 1;
                self.spacing = self.spacing.max(Spacing::Space);
                Ok(Some(first))
            }
            _ => self.skip_any_blanks(cross_lines),
        }
    }

    fn skip_any_blanks(&mut self, cross_lines: bool) -> Result<Option<u8>> {
        loop {
            let rest = &self.text.as_bytes()[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | 0x0b | 0x0c, more @ ..] => {
                    1 + more.iter().take_while(|&&byte| byte == b' ').count()
                }
                [b'\n', ..] if cross_lines => {
                    self.spacing = Spacing::Line;
                    1
                }
                [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => length + 4,
                    None => return Err(Fault::new(self.pos(), "this comment is never closed")),
                },
                [0x80..=0xff, ..] => match self.text[self.offset..].chars().next() {
                    Some(blank) if is_unicode_blank(blank) => blank.len_utf8(),
                    _ => return Ok(Some(rest[0])),
                },
                _ => return Ok(rest.first().copied()),
            };
            self.spacing = self.spacing.max(Spacing::Space);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(&mut self, names: &mut Names) -> Result<Token> {
        if self.skip_blanks(true)?.is_none() {
            return Ok(Token::end(self.pos()));
        }
        let rest = &self.text[self.offset..];
        let (kind, length) = if self.is_cpp {
            scan_cpp(rest)
        } else {
            scan(rest)
        };
        let token = make(kind, &rest[..length], self.pos(), names);
        self.offset += length;
        Ok(token.spaced(std::mem::replace(&mut self.spacing, Spacing::None)))
    }

    /// Reads up to `most` numbers, commas, braces and signs, and stops before anything else. They are nearly all of a
    /// large table, and mean nothing to the preprocessor.
    pub fn read_table(&mut self, names: &mut Names, tokens: &mut Vec<Token>, most: usize) {
        let (text, end) = (self.text.as_str(), tokens.len() + most);
        let (mut offset, mut spacing) = (self.offset, self.spacing);
        while tokens.len() < end {
            let (kind, name, length) = match text.as_bytes()[offset..] {
                ref rest @ [b'0'..=b'9', ..] => {
                    let length = number_length(rest);
                    (
                        Kind::Number,
                        names.literal(&text[offset..offset + length]),
                        length,
                    )
                }
                [first @ (b',' | b'{' | b'}'), ..] | [first @ b'-', b'0'..=b'9', ..] => {
                    (Kind::Punct, Name::punctuator(first), 1)
                }
                [blank @ (b' ' | b'\t' | b'\n'), ..] => {
                    spacing = spacing.max(if blank == b'\n' {
                        Spacing::Line
                    } else {
                        Spacing::Space
                    });
                    offset += 1;
                    continue;
                }
                _ => break,
            };
            tokens.push(Token::new(kind, name, Pos(self.start.0 + offset as u32)).spaced(spacing));
            (offset, spacing) = (offset + length, Spacing::None);
        }
        (self.offset, self.spacing) = (offset, spacing);
    }

    pub fn next_in_line(&mut self, names: &mut Names) -> Result<Option<Token>> {
        match self.skip_blanks(false)? {
            None | Some(b'\n') => Ok(None),
            Some(_) => self.next(names).map(Some),
        }
    }

    pub fn rest_of_line(&mut self, names: &mut Names) -> Result<Vec<Token>> {
        std::iter::from_fn(|| self.next_in_line(names).transpose()).collect()
    }

    pub fn next_is_paren(&mut self) -> Result<bool> {
        Ok(self.skip_blanks(true)? == Some(b'('))
    }

    /// Reads `<name>` or `"name"`, in which backslashes and `//` mean nothing special.
    pub fn header_name(&mut self) -> Result<Option<String>> {
        let close = match self.skip_blanks(false)? {
            Some(b'<') => '>',
            Some(b'"') => '"',
            _ => return Ok(None),
        };
        let rest = &self.text[self.offset..];
        let Some(length) = rest[1..]
            .find([close, '\n'])
            .filter(|&at| rest[1 + at..].starts_with(close))
        else {
            return Ok(None);
        };
        self.offset += length + 2;
        Ok(Some(rest[..length + 2].to_owned()))
    }

    /// Moves past the next `#` that starts a line. Returns false at the end of the text.
    pub fn skip_to_directive(&mut self) -> Result<bool> {
        while self.skip_blanks(true)?.is_some() {
            let rest = &self.text[self.offset..];
            let (_, length) = if self.is_cpp {
                scan_cpp(rest)
            } else {
                scan(rest)
            };
            self.offset += length;
            if std::mem::replace(&mut self.spacing, Spacing::None) == Spacing::Line
                && matches!(&rest[..length], "#" | "%:")
            {
                return Ok(true);
            }
            if self.is_cpp {
                continue;
            }
            // Only a comment can hide the end of this line, and a quote can hide a comment.
            let rest = &self.text.as_bytes()[self.offset..];
            let plain = rest
                .iter()
                .position(|byte| matches!(byte, b'\n' | b'/' | b'"' | b'\''));
            self.offset += plain.unwrap_or(rest.len());
        }
        Ok(false)
    }
}

/// Lexes text that is in no file, giving every token the position `pos`.
pub fn lex_fragment(text: &str, pos: Pos, names: &mut Names) -> Result<Vec<Token>> {
    let mut lexer = Lexer::new(Arc::new(text.replace('\n', " ")), Pos(0));
    lexer.spacing = Spacing::None;
    let tokens = lexer
        .rest_of_line(names)
        .map_err(|fault| fault.moved_to(pos))?;
    Ok(tokens
        .into_iter()
        .map(|token| Token { pos, ..token })
        .collect())
}

/// The token that `text` spells, if it spells exactly one.
pub fn lex_one(text: &str, pos: Pos, names: &mut Names) -> Option<Token> {
    let (kind, length) = scan(text);
    (length == text.len() && kind != Kind::Other).then(|| make(kind, text, pos, names))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn make(kind: Kind, text: &str, pos: Pos, names: &mut Names) -> Token {
    let name = match (kind, text) {
        (Kind::Punct, _) if text.len() == 1 => Name::punctuator(text.as_bytes()[0]),
        (Kind::Punct, "<:") => n::LBRACKET,
        (Kind::Punct, ":>") => n::RBRACKET,
        (Kind::Punct, "<%") => n::LBRACE,
        (Kind::Punct, "%>") => n::RBRACE,
        (Kind::Punct, "%:") => n::HASH,
        (Kind::Punct, "%:%:") => n::PASTE,
        (Kind::Punct | Kind::Word, _) => names.word(text),
        _ => names.literal(text),
    };
    Token::new(kind, name, pos)
}

/// Spaces that text picks up from web pages and word processors, and the mark left by joining two files.
fn is_unicode_blank(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || character == '\u{feff}')
}

/// The kind and length in bytes of the token at the start of `text`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scan(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [b'a'..=b'z' | b'_', ..] => (Kind::Word, word_length(text)),
        [b'(' | b')' | b'[' | b']' | b',' | b';', ..] => (Kind::Punct, 1),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(bytes)),
        [b'"' | b'\'', ..] => quoted(bytes, 0),
        [b'L', b'"' | b'\'', ..] => quoted(bytes, 1),
        [b'%', b':', b'%', b':', ..] => (Kind::Punct, 4),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => {
            (Kind::Punct, 3)
        }
        [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
            b'=',
            ..,
        ]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => (Kind::Punct, 2),
        [
            first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'),
            second,
            ..,
        ] if first == second => (Kind::Punct, 2),
        [
            b'!' | b'#' | b'%' | b'&' | b'('..=b'/' | b':'..=b'?' | b'^' | b'{'..=b'~',
            ..,
        ] => (Kind::Punct, 1),
        _ => match word_length(text) {
            0 => (Kind::Other, text.chars().next().map_or(0, char::len_utf8)),
            length => (Kind::Word, length),
        },
    }
}

/// The same for C++, which has raw strings, more prefixes, and separators between digits.
fn scan_cpp(text: &str) -> (Kind, usize) {
    let (bytes, (kind, mut length)) = (text.as_bytes(), scan(text));
    match (kind, &text[..length], &bytes[length..]) {
        (Kind::Number, ..) => {
            while matches!(bytes[length..], [b'\'', digit, ..] if digit.is_ascii_alphanumeric()) {
                length += 1 + number_length(&bytes[length + 1..]);
            }
            (kind, length)
        }
        (_, "u" | "U" | "u8", [b'"' | b'\'', ..]) => quoted(bytes, length),
        (_, "R" | "LR" | "uR" | "UR" | "u8R", [b'"', rest @ ..]) => {
            let open = rest.iter().take(17).position(|&byte| byte == b'(');
            let close = open.map(|open| format!("){}\"", &text[length + 1..][..open]));
            let end = close.and_then(|close| {
                Some(text[length + 1..].find(&close)? + length + 1 + close.len())
            });
            end.map_or((Kind::Other, length + 1), |end| (Kind::String, end))
        }
        (_, "<:", [b':', ..]) => (kind, 1),
        _ => (kind, length),
    }
}

fn word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += match text.as_bytes()[length..] {
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$', ..] => 1,
            [b'\\', b'u' | b'U', digit, ..] if digit.is_ascii_hexdigit() => 3,
            [0x80..=0xff, ..] => match text[length..].chars().next() {
                Some(letter) if !is_unicode_blank(letter) => letter.len_utf8(),
                _ => return length,
            },
            _ => return length,
        };
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [b'0'..=b'9', ..] => 1,
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.', ..] => 1,
            _ => return length,
        };
    }
}

/// A literal whose quote is at `open`. Without a closing quote it takes the rest of the line.
fn quoted(bytes: &[u8], open: usize) -> (Kind, usize) {
    let mut length = open + 1;
    loop {
        length += match bytes[length..] {
            [] | [b'\n', ..] => return (Kind::Other, length),
            [b'\\', escaped, ..] if escaped != b'\n' => 2,
            [b'"', ..] if bytes[open] == b'"' => return (Kind::String, length + 1),
            [b'\'', ..] if bytes[open] == b'\'' => return (Kind::Char, length + 1),
            _ => 1,
        };
    }
}
