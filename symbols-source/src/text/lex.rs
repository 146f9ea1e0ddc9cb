//! Splits text into preprocessing tokens (C99 6.4). Lines that end with a backslash have already been joined.

use std::sync::Arc;

use crate::text::diagnostic::{Fault, Result};
use crate::text::names::{Name, Names, n};
use crate::text::scan::{is_unicode_blank, number_length, scan, scan_cpp};
use crate::text::sources::Pos;
use crate::text::token::{Kind, Spacing, Token};

pub struct Lexer {
    text: Arc<String>,
    /// The position of the text's first byte.
    start: Pos,
    offset_bytes: usize,
    /// What has been skipped since the last token.
    spacing: Spacing,
    /// Whether the text is C++, which has more kinds of literal.
    pub is_cpp: bool,
}

impl Lexer {
    pub fn new(text: Arc<String>, start: Pos) -> Self {
        Self {
            text,
            start,
            offset_bytes: 0,
            spacing: Spacing::Line,
            is_cpp: false,
        }
    }

    pub fn pos(&self) -> Pos {
        Pos(self.start.0 + self.offset_bytes as u32)
    }

    /// Moves on to `pos`, which an earlier reading of the same text found to be the end of a token.
    pub fn jump(&mut self, pos: Pos) {
        self.offset_bytes = (pos.0 - self.start.0) as usize;
        self.spacing = Spacing::None;
    }

    /// Moves past blanks and comments, and past line ends if `cross_lines`. Returns the byte that it stops at.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_blanks(&mut self, cross_lines: bool) -> Result<Option<u8>> {
        // Most tokens follow at once or after one space. The ranges leave out `/`, which may start a comment.
        match self.text.as_bytes()[self.offset_bytes..] {
            [first @ (b'!'..=b'.' | b'0'..=b'~'), ..] => Ok(Some(first)),
            [b' ', first @ (b'!'..=b'.' | b'0'..=b'~'), ..] => {
                self.offset_bytes += 1;
                self.spacing = self.spacing.max(Spacing::Space);
                Ok(Some(first))
            }
            _ => self.skip_any_blanks(cross_lines),
        }
    }

    fn skip_any_blanks(&mut self, cross_lines: bool) -> Result<Option<u8>> {
        loop {
            let rest = &self.text.as_bytes()[self.offset_bytes..];
            self.offset_bytes += match rest {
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
                [0x80..=0xff, ..] => match self.text[self.offset_bytes..].chars().next() {
                    Some(blank) if is_unicode_blank(blank) => blank.len_utf8(),
                    _ => return Ok(Some(rest[0])),
                },
                _ => return Ok(rest.first().copied()),
            };
            self.spacing = self.spacing.max(Spacing::Space);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scan(&self, text: &str) -> (Kind, usize) {
        if self.is_cpp {
            scan_cpp(text)
        } else {
            scan(text)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(&mut self, names: &mut Names) -> Result<Token> {
        if self.skip_blanks(true)?.is_none() {
            return Ok(Token::end(self.pos()));
        }
        let rest = &self.text[self.offset_bytes..];
        let (kind, length) = self.scan(rest);
        let token = make(kind, &rest[..length], self.pos(), names);
        self.offset_bytes += length;
        Ok(token.spaced(std::mem::replace(&mut self.spacing, Spacing::None)))
    }

    /// Reads up to `most` numbers, commas, braces and signs, and stops before anything else. They are nearly all of a
    /// large table, and mean nothing to the preprocessor.
    pub fn read_table(&mut self, names: &mut Names, tokens: &mut Vec<Token>, most: usize) {
        let text = self.text.as_str();
        let full_length = tokens.len() + most;
        // These are local copies so that they stay in registers.
        let mut offset_bytes = self.offset_bytes;
        let mut spacing = self.spacing;
        while tokens.len() < full_length {
            let (kind, name, length) = match text.as_bytes()[offset_bytes..] {
                ref rest @ [b'0'..=b'9', ..] => {
                    let length = number_length(rest);
                    let name = names.literal(&text[offset_bytes..offset_bytes + length]);
                    (Kind::Number, name, length)
                }
                [first @ (b',' | b'{' | b'}'), ..] | [first @ b'-', b'0'..=b'9', ..] => {
                    (Kind::Punct, Name::punctuator(first), 1)
                }
                [b'\n', ..] => {
                    spacing = Spacing::Line;
                    offset_bytes += 1;
                    continue;
                }
                [b' ' | b'\t', ..] => {
                    spacing = spacing.max(Spacing::Space);
                    offset_bytes += 1;
                    continue;
                }
                _ => break,
            };
            let pos = Pos(self.start.0 + offset_bytes as u32);
            tokens.push(Token::new(kind, name, pos).spaced(spacing));
            offset_bytes += length;
            spacing = Spacing::None;
        }
        self.offset_bytes = offset_bytes;
        self.spacing = spacing;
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
        let rest = &self.text[self.offset_bytes..];
        let Some(length) = rest[1..]
            .find([close, '\n'])
            .filter(|&at| rest[1 + at..].starts_with(close))
        else {
            return Ok(None);
        };
        self.offset_bytes += length + 2;
        Ok(Some(rest[..length + 2].to_owned()))
    }

    /// Moves past the next `#` that starts a line. Returns false at the end of the text.
    pub fn skip_to_directive(&mut self) -> Result<bool> {
        while self.skip_blanks(true)?.is_some() {
            let rest = &self.text[self.offset_bytes..];
            let (_, length) = self.scan(rest);
            self.offset_bytes += length;
            let starts_line = self.spacing == Spacing::Line;
            self.spacing = Spacing::None;
            if starts_line && matches!(&rest[..length], "#" | "%:") {
                return Ok(true);
            }
            // A raw string can also hide the end of a line, so C++ is read token by token.
            if self.is_cpp {
                continue;
            }
            // Only a comment can hide the end of this line, and a quote can hide a comment.
            let rest = &self.text.as_bytes()[self.offset_bytes..];
            let plain = rest
                .iter()
                .position(|byte| matches!(byte, b'\n' | b'/' | b'"' | b'\''));
            self.offset_bytes += plain.unwrap_or(rest.len());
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
