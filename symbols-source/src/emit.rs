//! Writes tokens out as text, with the rewriter's edits, and remembers where each came from.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::names::{Names, n};
use crate::preprocess::Directive;
use crate::sources::Pos;
use crate::token::{Kind, Spacing, Token, would_join};

/// A macro's expansion is broken into lines at the first statement boundary past this.
const LINE_BYTES: usize = 100;

#[derive(Default)]
struct Edit {
    before: String,
    /// The end of the tokens that are left out, and what stands for them.
    replacement: Option<(usize, String)>,
    after: String,
}

/// Changes to the tokens, by index. Edits inside replaced tokens are dropped with them.
#[derive(Default)]
pub struct Edits(BTreeMap<usize, Edit>);

impl Edits {
    pub fn insert_before(&mut self, token: usize, text: &str) {
        self.0.entry(token).or_default().before.push_str(text);
    }

    pub fn insert_after(&mut self, token: usize, text: &str) {
        self.0.entry(token).or_default().after.push_str(text);
    }

    pub fn replace(&mut self, tokens: Range<usize>, text: String) {
        self.0.entry(tokens.start).or_default().replacement = Some((tokens.end, text));
    }
}

/// The text from this offset on came from this position.
#[derive(Clone, Copy)]
pub struct Mark {
    pub offset_bytes: u32,
    pub pos: Pos,
}

pub struct Output {
    pub text: String,
    pub marks: Vec<Mark>,
    line_start: usize,
    indent: usize,
    last: Kind,
}

pub fn emit(tokens: &[Token], names: &Names, directives: &[Directive], edits: &Edits, prelude: String) -> Output {
    let mut out = Output { line_start: prelude.len(), text: prelude, marks: Vec::new(), indent: 0, last: Kind::End };
    let (mut directives, mut edits) = (directives.iter().peekable(), edits.0.iter().peekable());
    let mut at = 0;
    while let Some(&token) = tokens.get(at) {
        while let Some(directive) = directives.next_if(|directive| directive.before <= at) {
            out.write(Kind::End, &directive.text, directive.pos, Spacing::Line);
            out.end_line();
        }
        while edits.next_if(|&(&index, _)| index < at).is_some() {}
        let is_boundary = at > 0 && matches!(tokens[at - 1].name, n::SEMICOLON | n::LBRACE);
        let spacing =
            if is_boundary && out.text.len() - out.line_start > LINE_BYTES { Spacing::Line } else { token.spacing };
        out.indent = out.indent.saturating_sub(usize::from(token.name == n::RBRACE));
        let text = names.text(token.name);
        at = match edits.next_if(|&(&index, _)| index == at) {
            None => {
                out.write(token.kind, text, token.pos, spacing);
                at + 1
            }
            Some((_, Edit { before, replacement, after })) => {
                let (end, text) = replacement.as_ref().map_or((at + 1, text), |(end, text)| (*end, text));
                // Whatever the text ends with, taking it for a number gives the most careful spacing.
                out.write(Kind::Number, &[before, text, after].concat(), token.pos, spacing);
                end
            }
        };
        out.indent += usize::from(token.name == n::LBRACE && tokens[at - 1].name == n::LBRACE);
    }
    out.end_line();
    out
}

impl Output {
    fn end_line(&mut self) {
        if self.text.len() > self.line_start {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }

    fn write(&mut self, kind: Kind, text: &str, pos: Pos, spacing: Spacing) {
        if spacing == Spacing::Line {
            self.end_line();
        }
        if text.is_empty() {
            return;
        }
        if self.text.len() == self.line_start {
            self.text.extend(std::iter::repeat_n("  ", self.indent.min(16)));
        } else if spacing != Spacing::None || would_join(self.last, &self.text, text) {
            self.text.push(' ');
        }
        if self.marks.last().is_none_or(|mark| mark.pos != pos) {
            self.marks.push(Mark { offset_bytes: self.text.len() as u32, pos });
        }
        self.text.push_str(text);
        self.last = kind;
    }
}
