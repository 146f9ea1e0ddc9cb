//! Finds the kind and the length of the token that a text starts with.

use crate::text::token::Kind;

/// Spaces that text picks up from web pages and word processors, and the mark left by joining two files.
pub fn is_unicode_blank(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || character == '\u{feff}')
}

/// The kind and length in bytes of the token at the start of `text`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn scan(text: &str) -> (Kind, usize) {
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

/// Scans as [`scan`] does, but for C++, which has raw strings, more prefixes, and separators between digits.
pub fn scan_cpp(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let (kind, mut length) = scan(text);
    match (kind, &text[..length], &bytes[length..]) {
        (Kind::Number, ..) => {
            while matches!(bytes[length..], [b'\'', digit, ..] if digit.is_ascii_alphanumeric()) {
                length += 1 + number_length(&bytes[length + 1..]);
            }
            (kind, length)
        }
        (_, "u" | "U" | "u8", [b'"' | b'\'', ..]) => quoted(bytes, length),
        (_, "R" | "LR" | "uR" | "UR" | "u8R", [b'"', ..]) => {
            let opening_bytes = length + 1;
            match raw_string_length(&text[opening_bytes..]) {
                Some(rest_bytes) => (Kind::String, opening_bytes + rest_bytes),
                None => (Kind::Other, opening_bytes),
            }
        }
        // In `vector<::name>`, the `<:` is no digraph.
        (_, "<:", [b':', ..]) => (kind, 1),
        _ => (kind, length),
    }
}

/// The length of `delimiter(...)delimiter"`, which is what follows the first quote of a raw string.
fn raw_string_length(text: &str) -> Option<usize> {
    const MOST_DELIMITER_BYTES: usize = 16;
    let mut start = text.bytes().take(MOST_DELIMITER_BYTES + 1);
    let delimiter = &text[..start.position(|byte| byte == b'(')?];
    let close = format!("){delimiter}\"");
    Some(text.find(&close)? + close.len())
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

pub fn number_length(bytes: &[u8]) -> usize {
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

/// Scans a literal whose first quote is at `open`. Without a closing quote, it takes the rest of the line.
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
