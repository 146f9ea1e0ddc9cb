//! Splits a string of build options into words.
//!
//! Quotes group words. A backslash escapes only a quote or a space, so that Windows paths need no doubling.

use crate::text::diagnostic::Diagnostic;

pub fn split(text: &str) -> Result<Vec<String>, Diagnostic> {
    if text.contains('\0') {
        return Err(Diagnostic::error(
            "the build options contain a NUL character",
        ));
    }
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (character, after_character) = rest.split_at(first.len_utf8());
        if open_quote.is_none() && first.is_whitespace() {
            words.extend(word.take());
            rest = after_character;
            continue;
        }
        let (kept, after) = match (open_quote, rest.as_bytes()) {
            // Drivers pass a character constant through, as in `-DSEPARATOR=','`.
            (None, [b'\'', b'\\', _, b'\'', ..]) => rest.split_at(4),
            (None, [b'\'', _, b'\'', ..]) => rest.split_at(3),
            (None, [b'\\', b'"' | b'\'' | b' ', ..]) | (Some('"'), [b'\\', b'"', ..]) => {
                after_character.split_at(1)
            }
            // An apostrophe that has no partner is an ordinary character.
            (None, _) if first == '"' || (first == '\'' && after_character.contains('\'')) => {
                open_quote = Some(first);
                ("", after_character)
            }
            (Some(quote), _) if quote == first => {
                open_quote = None;
                ("", after_character)
            }
            _ => (character, after_character),
        };
        word.get_or_insert_default().push_str(kept);
        rest = after;
    }
    if let Some(quote) = open_quote {
        return Err(Diagnostic::error(format!(
            "a {quote} in the build options is never closed: {text}"
        )));
    }
    words.extend(word);
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_backslashes_stay() {
        let words = split(
            r#" -I "a b\c" -IC:\x\y -DS=\"hi\" -D 'T="a b"' -DC=' ' -DN='\n' -Ia\ b -Ibob's"#,
        )
        .unwrap();
        let expected = [
            "-I",
            r"a b\c",
            r"-IC:\x\y",
            r#"-DS="hi""#,
            "-D",
            r#"T="a b""#,
            "-DC=' '",
            r"-DN='\n'",
            "-Ia b",
            "-Ibob's",
        ];
        assert_eq!(words, expected);
    }
}
