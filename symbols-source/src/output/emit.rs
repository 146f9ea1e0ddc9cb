//! Writes tokens out as text, with edits, and remembers where each came from.

use std::collections::BTreeMap;

use crate::syntax::{At, Span, Text};
use crate::text::literal::quote;
use crate::text::names::n;
use crate::text::sources::{Pos, Sources};
use crate::text::token::{Kind, Spacing, would_join};

/// A macro's expansion is broken into lines at the first statement boundary past this.
const LINE_BYTES: usize = 100;

#[derive(Clone, Default)]
struct Edit {
    /// Innermost first.
    before: Vec<String>,
    /// The end of the tokens that are left out, and what stands for them.
    replacement: Option<(At, String)>,
    after: String,
}

/// Changes to the tokens. They are made from the inside out: each goes around, or replaces, those made before it.
#[derive(Default)]
pub struct Edits {
    tokens: BTreeMap<At, Edit>,
    /// By their position among the text's.
    directives: BTreeMap<usize, String>,
}

impl Edits {
    pub fn insert_before(&mut self, at: At, text: String) {
        self.tokens.entry(at).or_default().before.push(text);
    }

    pub fn insert_after(&mut self, at: At, text: &str) {
        self.tokens.entry(at).or_default().after.push_str(text);
    }

    pub fn wrap(&mut self, span: Span, before: String, after: &str) {
        self.insert_before(span.start, before);
        self.insert_after(span.end - 1, after);
    }

    /// An empty span is taken to follow the token before it.
    pub fn replace(&mut self, span: Span, text: String) {
        if span.is_empty() {
            return self.insert_after(span.start.saturating_sub(1), &text);
        }
        self.take(span);
        self.tokens.entry(span.start).or_default().replacement = Some((span.end, text));
    }

    /// Replaces the tokens themselves, and keeps what has been put before the first and after the last.
    pub fn respell(&mut self, span: Span, text: String) {
        self.tokens.entry(span.start).or_default().replacement = Some((span.end, text));
    }

    /// Moves out the edits in `span`.
    pub fn take(&mut self, span: Span) -> Self {
        let inside: Vec<_> = self
            .tokens
            .range(span.start..span.end)
            .map(|(&at, _)| at)
            .collect();
        Self {
            tokens: inside
                .into_iter()
                .filter_map(|at| self.tokens.remove_entry(&at))
                .collect(),
            ..Self::default()
        }
    }

    /// A copy of the edits in `span`.
    pub fn copy(&self, span: Span) -> Self {
        let inside = self.tokens.range(span.start..span.end);
        Self {
            tokens: inside.map(|(&at, edit)| (at, edit.clone())).collect(),
            ..Self::default()
        }
    }

    pub fn replace_directive(&mut self, index: usize, text: String) {
        self.directives.insert(index, text);
    }

    /// Returns whether it was still there.
    pub fn remove_directive(&mut self, index: usize) -> bool {
        let before = self.directives.insert(index, String::new());
        before.is_none_or(|text| !text.is_empty())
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
    /// The user's files, if each line is to say where in them it came from.
    sources: Option<Sources>,
}

/// The same text with its `#line`s made comments, so that a driver's messages are about its own lines. It has the same offsets.
pub fn without_line_directives(text: &str) -> String {
    text.replace("\n#line ", "\n//ine ")
}

impl Output {
    pub fn new(prelude: String) -> Self {
        Self {
            line_start: prelude.len(),
            text: prelude,
            marks: Vec::new(),
            indent: 0,
            last: Kind::End,
            sources: None,
        }
    }

    /// Puts a `#line` before each line from here on, for debuggers. Each is complete, since a variant leaves lines out.
    pub fn number_lines(&mut self, sources: &Sources) {
        self.sources = Some(sources.clone());
    }

    fn line_directive(&self, pos: Pos) -> Option<String> {
        let file = self.sources.as_ref()?.file_of(pos)?;
        Some(format!(
            "#line {} {}\n",
            file.line(pos),
            quote(file.source.name())
        ))
    }

    /// Writes the directives that come just before the token at `at`.
    pub fn directives(&mut self, text: &Text, at: At) {
        let rest = &text.directives[text
            .directives
            .partition_point(|directive| directive.before < at as usize)..];
        for directive in rest
            .iter()
            .take_while(|directive| directive.before == at as usize)
        {
            self.line(&directive.text, directive.pos);
        }
    }

    /// Writes lines of their own.
    pub fn line(&mut self, text: &str, pos: Pos) {
        self.write(Kind::End, text, pos, Spacing::Line);
        self.end_line();
    }

    /// Writes the tokens of `span`, and the directives between them.
    pub fn span(&mut self, text: &Text, span: Span, edits: &Edits) {
        let first = text
            .directives
            .partition_point(|directive| directive.before <= span.start as usize);
        let directives = (first..)
            .zip(&text.directives[first..])
            .take_while(|(_, it)| it.before < span.end as usize);
        let mut directives = directives
            .map(|(index, it)| {
                (
                    it.before,
                    edits.directives.get(&index).unwrap_or(&it.text),
                    it.pos,
                )
            })
            .peekable();
        let (mut ahead, mut at) = (
            edits.tokens.range(span.start..span.end).peekable(),
            span.start,
        );
        while at < span.end {
            while let Some((_, line, pos)) =
                directives.next_if(|&(before, ..)| before <= at as usize)
            {
                self.line(line, pos);
            }
            while ahead.next_if(|&(&index, _)| index < at).is_some() {}
            let (token, is_long) = (
                text.token(at),
                self.text.len() - self.line_start > LINE_BYTES,
            );
            let spacing =
                if is_long && at > 0 && matches!(text.name(at - 1), n::SEMICOLON | n::LBRACE) {
                    Spacing::Line
                } else {
                    token.spacing
                };
            self.indent = self
                .indent
                .saturating_sub(usize::from(token.name == n::RBRACE));
            let spelling = text.names.text(token.name);
            at = match ahead.next_if(|&(&index, _)| index == at) {
                None => {
                    self.write(token.kind, spelling, token.pos, spacing);
                    at + 1
                }
                Some((
                    _,
                    Edit {
                        before,
                        replacement,
                        ..
                    },
                )) => {
                    let (end, middle) = replacement
                        .as_ref()
                        .map_or((at + 1, spelling), |(end, text)| (*end, text));
                    let after = edits.tokens.get(&(end - 1)).map_or("", |last| &last.after);
                    let whole: String = before
                        .iter()
                        .rev()
                        .map(String::as_str)
                        .chain([middle, after])
                        .collect();
                    // Whatever the text ends with, taking it for a number gives the most careful spacing.
                    self.write(Kind::Number, &whole, token.pos, spacing);
                    end
                }
            };
            self.indent += usize::from(token.name == n::LBRACE && text.name(at - 1) == n::LBRACE);
        }
        directives.for_each(|(_, line, pos)| self.line(line, pos));
    }

    pub fn end_line(&mut self) {
        if self.text.len() > self.line_start {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }

    #[inline]
    fn write(&mut self, kind: Kind, text: &str, pos: Pos, spacing: Spacing) {
        if spacing == Spacing::Line {
            self.end_line();
        }
        if text.is_empty() {
            return;
        }
        if self.text.len() == self.line_start {
            if let Some(directive) = self.line_directive(pos) {
                self.text.push_str(&directive);
                self.line_start = self.text.len();
            }
            self.text
                .extend(std::iter::repeat_n("  ", self.indent.min(16)));
        } else if spacing != Spacing::None || would_join(self.last, &self.text, text) {
            self.text.push(' ');
        }
        if self.marks.last().is_none_or(|mark| mark.pos != pos) {
            self.marks.push(Mark {
                offset_bytes: self.text.len() as u32,
                pos,
            });
        }
        // An edit can have lines of its own, as for a pragma.
        if self.sources.is_some()
            && text.contains('\n')
            && let Some(directive) = self.line_directive(pos)
        {
            self.text
                .push_str(&text.replace('\n', &format!("\n{directive}")));
        } else {
            self.text.push_str(text);
        }
        self.last = kind;
    }
}
