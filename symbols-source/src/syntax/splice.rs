//! Edits tokens that are going to be parsed again.
//!
//! A tree points into its tokens by index, so they cannot be changed in place. A phase collects [`Splice`]s instead,
//! and [`Spliced`] applies them while it copies the tokens to a new list:
//!
//! ```text
//! tokens      inline int f ( ) ;
//! splices     `inline` by nothing, and `void` in front of `)`
//! copy        int f ( void ) ;
//! ```
//!
//! Directives stay in front of the tokens that they were in front of, or of what replaces those. A directive between
//! two tokens that one splice replaces is left out with them.

use std::cmp::Reverse;

use super::text::Span;
use crate::preprocess::{Directive, Preprocessed};
use crate::text::names::Name;
use crate::text::sources::Pos;
use crate::text::token::{Kind, Spacing, Token};

/// Replaces the tokens of `span`. If the span is empty, the pieces go in front of the token where it starts.
#[derive(Clone)]
pub struct Splice {
    pub span: Span,
    pub pieces: Vec<Piece>,
}

/// A part of a replacement. A new token gets the position of the token where the splice starts.
#[derive(Clone)]
pub enum Piece {
    Word(&'static str),
    Punctuator(Name),
    Name(Name),
    /// A string literal, with its quotes.
    Text(String),
    Number(String),
    /// A token that has its own position and spacing.
    Token(Token),
    /// Other tokens of the list that is being edited, without their splices.
    Tokens(Span),
}

/// A list of tokens with the splices that apply to it.
pub struct Spliced<'a> {
    tokens: &'a [Token],
    directives: &'a [Directive],
    splices: Vec<Splice>,
}

impl<'a> Spliced<'a> {
    /// Of two splices that overlap, only the outer one applies, or else the one that is given first.
    pub fn new(tokens: &'a [Token], directives: &'a [Directive], mut splices: Vec<Splice>) -> Self {
        splices
            .sort_by_key(|Splice { span, .. }| (span.start, !span.is_empty(), Reverse(span.end)));
        Self {
            tokens,
            directives,
            splices,
        }
    }

    /// Appends the directives that are in front of any token of `span`, and none of the tokens.
    pub fn copy_directives(&self, span: Span, out: &mut Preprocessed) {
        for directive in self.directives_in(span) {
            out.push_directive(directive.text.clone(), directive.pos);
        }
    }

    /// Appends the tokens of `span` with their splices, and the directives between those tokens.
    pub fn copy(&self, span: Span, out: &mut Preprocessed) {
        let mut directives = self
            .directives_in(Span::new(span.start + 1, span.end))
            .iter()
            .peekable();
        let mut copy_unchanged = |start: usize, end: usize, out: &mut Preprocessed| {
            while let Some(directive) = directives.next_if(|directive| directive.before <= end) {
                if directive.before >= start {
                    out.directives.push(Directive {
                        before: out.tokens.len() + (directive.before - start),
                        text: directive.text.clone(),
                        pos: directive.pos,
                    });
                }
            }
            out.tokens
                .extend_from_slice(&self.tokens[start..end.max(start)]);
        };
        let mut next = span.start;
        for splice in self.splices_in(span) {
            let Span { start, end } = splice.span;
            if start < next {
                continue;
            }
            copy_unchanged(next as usize, start as usize, out);
            for piece in &splice.pieces {
                self.write(piece, self.tokens[start as usize].pos, out);
            }
            next = end.max(start);
        }
        copy_unchanged(next as usize, span.end as usize, out);
    }

    fn directives_in(&self, span: Span) -> &'a [Directive] {
        let all = self.directives;
        let rest = &all[all.partition_point(|it| it.before < span.start as usize)..];
        &rest[..rest.partition_point(|it| it.before < span.end as usize)]
    }

    fn splices_in(&self, span: Span) -> &[Splice] {
        let all = &self.splices;
        let rest = &all[all.partition_point(|it| it.span.start < span.start)..];
        &rest[..rest.partition_point(|it| it.span.start < span.end)]
    }

    fn write(&self, piece: &Piece, pos: Pos, out: &mut Preprocessed) {
        let new = |kind, name| Token::new(kind, name, pos).spaced(Spacing::Space);
        match piece {
            Piece::Word(word) => out.tokens.push(new(Kind::Word, out.names.word(word))),
            Piece::Punctuator(name) => out.tokens.push(new(Kind::Punct, *name)),
            Piece::Name(name) => out.tokens.push(new(Kind::Word, *name)),
            Piece::Text(text) => out.tokens.push(new(Kind::String, out.names.literal(text))),
            Piece::Number(text) => out.tokens.push(new(Kind::Number, out.names.literal(text))),
            Piece::Token(token) => out.tokens.push(*token),
            Piece::Tokens(span) => out
                .tokens
                .extend(&self.tokens[span.start as usize..span.end as usize]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::lex::lex_fragment;
    use crate::text::names::Names;
    use crate::text::token::spell;

    #[test]
    fn a_directive_stays_in_front_of_what_replaces_its_token() {
        let mut out = Preprocessed::new(Names::new());
        let Ok(tokens) = lex_fragment("a b c d e", Pos(0), &mut out.names) else {
            panic!("the words are tokens");
        };
        let directives = [1, 2, 3, 4].map(|before| Directive {
            before,
            text: format!("#pragma at{before}"),
            pos: Pos(0),
        });
        let splice = |start, end, word| Splice {
            span: Span::new(start, end),
            pieces: vec![Piece::Word(word)],
        };
        let splices = vec![
            splice(4, 4, "inserted"),
            splice(2, 3, "inner"),
            splice(1, 3, "outer"),
        ];
        Spliced::new(&tokens, &directives, splices).copy(Span::new(0, 5), &mut out);

        assert_eq!(spell(&out.tokens, &out.names), "a outer d inserted e");
        let kept: Vec<_> = out
            .directives
            .iter()
            .map(|it| (it.before, &*it.text))
            .collect();
        assert_eq!(
            kept,
            [(1, "#pragma at1"), (2, "#pragma at3"), (3, "#pragma at4")]
        );
    }
}
