//! Writes tokens out as text, with edits, and remembers where each came from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::output::substitute::Substitution;
use crate::syntax::{At, Span, Text};
use crate::text::literal::quote;
use crate::text::names::n;
use crate::text::sources::{Pos, Sources};
use crate::text::token::{Kind, Spacing, would_join};

/// A macro's expansion is broken into lines at the first statement boundary past this.
const LINE_BYTES: usize = 100;

#[derive(Clone, Default)]
struct Edit {
    /// The texts that go in front of the token, innermost first.
    before: Vec<String>,
    /// The end of the tokens that are left out, and what stands for them.
    replacement: Option<(At, String)>,
    /// What the [shifted variant](super::shift) has in place of the token or its replacement.
    shifted: Option<String>,
    after: String,
}

/// Changes to the tokens. They are made from the inside out: each goes around, or replaces, those made before it.
#[derive(Default)]
pub struct Edits {
    tokens: BTreeMap<At, Edit>,
    /// The new texts of directives, by their positions among the directives.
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

    /// Replaces the tokens, with any edits in them. An empty span is taken to follow the token before it.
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

    /// Gives the shifted variant another text for the token at `at`, or for what has replaced the tokens that start there.
    pub fn respell_if_shifted(&mut self, at: At, text: String) {
        self.tokens.entry(at).or_default().shifted = Some(text);
    }

    /// Moves out the edits in `span`.
    pub fn take(&mut self, span: Span) -> Self {
        let mut taken = Self::default();
        while let Some((&at, _)) = self.tokens.range(span.start..span.end).next() {
            taken.tokens.extend(self.tokens.remove_entry(&at));
        }
        taken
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

    /// Leaves a directive out. Returns whether it was still there.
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
    /// What the shifted variant has in place of parts of `text`.
    pub shifted: Vec<Substitution>,
    line_start_bytes: usize,
    /// How many braces are open.
    indent: usize,
    /// The kind of the last token that was written.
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
            shifted: Vec::new(),
            line_start_bytes: prelude.len(),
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
        let first = text
            .directives
            .partition_point(|it| it.before < at as usize);
        let rest = text.directives[first..].iter();
        for directive in rest.take_while(|it| it.before == at as usize) {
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
        let all = &text.directives;
        let first = all.partition_point(|it| it.before <= span.start as usize);
        let mut directives = (first..)
            .zip(&all[first..])
            .take_while(|(_, it)| it.before < span.end as usize)
            .peekable();
        let mut edited = edits.tokens.range(span.start..span.end).peekable();
        let mut at = span.start;
        loop {
            while let Some((index, directive)) =
                directives.next_if(|(_, it)| it.before <= at as usize)
            {
                let line = edits.directives.get(&index).unwrap_or(&directive.text);
                self.line(line, directive.pos);
            }
            if at >= span.end {
                return;
            }
            // An edit inside a replacement is not written.
            while edited.next_if(|&(&index, _)| index < at).is_some() {}
            let token = text.token(at);
            let spacing = self.spacing_before(text, at);
            if token.name == n::RBRACE {
                self.indent = self.indent.saturating_sub(1);
            }
            if let Some((_, edit)) = edited.next_if(|&(&index, _)| index == at) {
                at = self.write_edited(text, at, spacing, edit, edits);
            } else {
                self.write(token.kind, text.names.text(token.name), token.pos, spacing);
                at += 1;
            }
            if token.name == n::LBRACE && text.name(at - 1) == n::LBRACE {
                self.indent += 1;
            }
        }
    }

    /// The token's own spacing, unless it starts a statement on a line that is long already.
    #[inline]
    fn spacing_before(&self, text: &Text, at: At) -> Spacing {
        let is_long = self.text.len() - self.line_start_bytes > LINE_BYTES;
        if is_long && at > 0 && matches!(text.name(at - 1), n::SEMICOLON | n::LBRACE) {
            Spacing::Line
        } else {
            text.token(at).spacing
        }
    }

    /// Writes the token at `at` with its `edit`. Returns the first token that the edit does not replace.
    fn write_edited(
        &mut self,
        text: &Text,
        at: At,
        spacing: Spacing,
        edit: &Edit,
        edits: &Edits,
    ) -> At {
        let pos = text.pos(at);
        let (end, middle) = match &edit.replacement {
            Some((end, replacement)) => (*end, replacement.as_str()),
            None => (at + 1, text.spelling(at)),
        };
        let after = edits.tokens.get(&(end - 1)).map_or("", |last| &last.after);
        let mut whole: String = edit.before.iter().rev().map(String::as_str).collect();
        whole.extend([middle, after]);
        // Whatever the text ends with, taking it for a number gives the most careful spacing.
        self.write(Kind::Number, &whole, pos, spacing);
        if let Some(shifted) = &edit.shifted {
            let end_bytes = self.text.len() - self.with_line_directives(after, pos).len();
            let start_bytes = end_bytes - self.with_line_directives(middle, pos).len();
            self.shifted.push(Substitution {
                bytes: start_bytes..end_bytes,
                text: self.with_line_directives(shifted, pos).into_owned(),
            });
        }
        end
    }

    pub fn end_line(&mut self) {
        if self.text.len() > self.line_start_bytes {
            self.text.push('\n');
            self.line_start_bytes = self.text.len();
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
        if self.text.len() == self.line_start_bytes {
            if let Some(directive) = self.line_directive(pos) {
                self.text.push_str(&directive);
                self.line_start_bytes = self.text.len();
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
        let text = self.with_line_directives(text, pos);
        self.text.push_str(&text);
        self.last = kind;
    }

    /// An edit can have lines of its own, as for a pragma. If lines are numbered, each of those gets a `#line` too.
    #[inline]
    fn with_line_directives<'t>(&self, text: &'t str, pos: Pos) -> Cow<'t, str> {
        if self.sources.is_some()
            && text.contains('\n')
            && let Some(directive) = self.line_directive(pos)
        {
            text.replace('\n', &format!("\n{directive}")).into()
        } else {
            text.into()
        }
    }
}
