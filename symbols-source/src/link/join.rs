//! Writes what is reached of each unit into one list of tokens.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::{Home, Reach};
use super::repairs::{Piece, Splice};
use super::types::{Class, Types};
use super::unit::{Item, Role, Unit};
use crate::names::{Name, Names, UNIT_PREFIX, n};
use crate::preprocess::{Directive, Preprocessed, UnitStart};
use crate::sources::{Dialect, Pos};
use crate::syntax::{At, Span};
use crate::token::{Kind, Spacing, Token};

/// What is done to one unit's tokens.
#[derive(Default)]
struct Changes<'a> {
    /// Each with the unit whose tokens its pieces are.
    splices: Vec<(Span, usize, &'a [Piece])>,
    /// The starts of the definitions that an earlier unit has made.
    repeated: FxHashSet<At>,
}

/// A splice, after the unit that it changes and the unit whose tokens its pieces are.
type Graft = (usize, usize, Splice);

/// `tags` are those of the types that have one.
pub fn join(
    units: &[Unit],
    types: &Types,
    reach: &Reach,
    tags: &FxHashMap<Class, Name>,
    mut names: Names,
) -> Preprocessed {
    let (merges, repeated) = merge_definitions(units, types, reach, tags, &mut names);
    let prototypes = complete_prototypes(units, reach);
    let mut changes: Vec<_> = repeated
        .into_iter()
        .map(|repeated| Changes {
            repeated,
            ..Changes::default()
        })
        .collect();
    let repairs = units
        .iter()
        .enumerate()
        .flat_map(|(unit, own)| own.repairs.splices.iter().map(move |it| (unit, unit, it)));
    for (unit, from, splice) in merges
        .iter()
        .chain(&prototypes)
        .map(|(unit, from, it)| (*unit, *from, it))
        .chain(repairs)
    {
        changes[unit]
            .splices
            .push((splice.span, from, &splice.pieces));
    }
    let mut writer = Writer {
        units,
        out: Preprocessed::new(names),
    };
    for (index, (unit, changes)) in units.iter().zip(&mut changes).enumerate() {
        changes
            .splices
            .sort_by_key(|(span, ..)| (span.start, !span.is_empty(), Reverse(span.end)));
        writer.unit(index, unit, &reach.parts[index], changes);
    }
    let end = units
        .last()
        .and_then(|unit| unit.tokens.last())
        .map_or(Pos(0), |token| token.pos);
    writer.out.tokens.push(Token::end(end));
    writer.out
}

/// Leaves only the first definition of each type.
fn merge_definitions(
    units: &[Unit],
    types: &Types,
    reach: &Reach,
    tags: &FxHashMap<Class, Name>,
    names: &mut Names,
) -> (Vec<Graft>, Vec<FxHashSet<At>>) {
    let (mut splices, mut repeated) = (Vec::new(), vec![FxHashSet::default(); units.len()]);
    let (mut firsts, mut given) = (FxHashMap::default(), FxHashMap::default());
    for (unit, own) in units.iter().enumerate() {
        for (definition, &class) in own.definitions.iter().zip(&types.classes[unit]) {
            let Span { start, end } = definition.span;
            if !own
                .parts
                .partition_point(|part| part.span.start <= start)
                .checked_sub(1)
                .is_some_and(|part| reach.parts[unit][part])
            {
                continue;
            }
            let (first_unit, open) = *firsts.entry(class).or_insert((unit, definition.open));
            if first_unit == unit {
                continue;
            }
            let tag = tags.get(&class).copied().unwrap_or_else(|| {
                *given.entry(class).or_insert_with(|| {
                    let own = definition
                        .typedef_name
                        .map_or("unnamed", |name| names.text(name));
                    let tag = names.word(&format!("{UNIT_PREFIX}type{class}_{own}"));
                    splices.push((
                        first_unit,
                        first_unit,
                        Splice {
                            span: Span::new(open, open),
                            pieces: vec![Piece::Name(tag)],
                        },
                    ));
                    tag
                })
            });
            splices.push((
                unit,
                unit,
                Splice {
                    span: Span::new(start + 1, end),
                    pieces: vec![Piece::Name(tag)],
                },
            ));
            repeated[unit].insert(start);
        }
    }
    (splices, repeated)
}

/// Gives each `int f();` the parameters of its definition.
fn complete_prototypes(units: &[Unit], reach: &Reach) -> Vec<Graft> {
    let mut splices = Vec::new();
    for &((unit, key), home) in &reach.nodes {
        let owner = if let Home::Exported(owner) = home {
            owner
        } else {
            unit
        };
        let Some((declared, defined)) = units[unit].object(key).zip(units[owner].object(key))
        else {
            continue;
        };
        let splice = |&at: &At| Splice {
            span: Span::new(at, at),
            pieces: vec![Piece::Tokens(defined.parameters)],
        };
        splices.extend(
            declared
                .open_lists
                .iter()
                .map(|at| (unit, owner, splice(at))),
        );
    }
    splices
}

struct Writer<'a> {
    units: &'a [Unit],
    out: Preprocessed,
}

impl Writer<'_> {
    fn unit(&mut self, index: usize, unit: &Unit, kept: &[bool], changes: &Changes<'_>) {
        let (start, pos) = (self.out.tokens.len(), unit.tokens[0].pos);
        self.out.units.push(UnitStart {
            token: start,
            name: unit.name.clone(),
            dialect: unit.dialect,
        });
        // gcc fuses no multiplication with an addition unless it is told of a machine that can.
        let is_c = unit.dialect == Dialect::C && kept.contains(&true);
        is_c.then(|| self.directive("#pragma OPENCL FP_CONTRACT OFF", pos));
        self.declare_tags(index, kept);
        for item in &unit.items {
            self.directives(unit, item.span.start..item.span.start + 1);
            let first = self.out.tokens.len();
            self.item(unit, item, kept, changes);
            self.out
                .tokens
                .get_mut(first)
                .into_iter()
                .for_each(|token| token.spacing = Spacing::Line);
        }
        self.directives(unit, unit.tokens.len() as At - 1..At::MAX);
        is_c.then(|| self.directive("#pragma OPENCL FP_CONTRACT DEFAULT", pos));
        if unit
            .directives
            .iter()
            .any(|directive| directive.text.starts_with("#pragma pack"))
        {
            self.directive("#pragma pack()", pos);
        }
    }

    /// The declaration that brought a tag into the file scope may not be kept.
    fn declare_tags(&mut self, unit: usize, kept: &[bool]) {
        let (own, mut seen) = (&self.units[unit], FxHashSet::default());
        let parts = own.parts.iter().zip(kept).filter(|(_, is_kept)| **is_kept);
        for mention in parts.flat_map(|(part, _)| own.mentions_in(part.span)) {
            let (keyword, tag) = (
                own.tokens[(mention.at as usize).saturating_sub(1)],
                own.tokens[mention.at as usize],
            );
            let is_first = mention.key.is_tag && seen.insert(mention.key);
            if is_first
                && mention.role != Role::Declares
                && matches!(self.out.names.text(keyword.name), "struct" | "union")
            {
                self.out.tokens.extend([
                    keyword.spaced(Spacing::Line),
                    tag,
                    Token::new(Kind::Punct, n::SEMICOLON, tag.pos),
                ]);
            }
        }
    }

    fn item(&mut self, unit: &Unit, item: &Item, kept: &[bool], changes: &Changes<'_>) {
        let mut parts = item
            .parts
            .clone()
            .filter(|&part| kept[part])
            .map(|part| unit.parts[part].span)
            .peekable();
        let (Some(specifiers), last) = (parts.next(), unit.tokens[item.span.end as usize - 1])
        else {
            return;
        };
        match (parts.peek(), item.definition) {
            (Some(_), _) => self.copy(unit, specifiers, changes),
            (None, Some(definition)) if !changes.repeated.contains(&definition.start) => {
                self.copy(unit, definition, changes)
            }
            (None, _) => return,
        }
        for (position, span) in parts.enumerate() {
            self.out.tokens.extend(
                (position > 0).then(|| {
                    Token::new(Kind::Punct, n::COMMA, unit.tokens[span.start as usize].pos)
                }),
            );
            self.copy(unit, span, changes);
        }
        let is_cut = item.is_function && !kept[item.parts.end - 1];
        self.out.tokens.extend(
            (!item.is_function || is_cut).then(|| Token::new(Kind::Punct, n::SEMICOLON, last.pos)),
        );
    }

    fn copy(&mut self, unit: &Unit, span: Span, changes: &Changes<'_>) {
        let (mut at, splices) = (span.start, &changes.splices);
        let inside = splices[splices.partition_point(|(it, ..)| it.start < span.start)..].iter();
        for &(replaced, from, pieces) in inside.take_while(|(it, ..)| it.start < span.end) {
            if replaced.start >= at {
                self.plain(unit, Span::new(at, replaced.start), span.start);
                pieces.iter().for_each(|piece| {
                    self.piece(piece, from, unit.tokens[replaced.start as usize].pos)
                });
                at = replaced.end.max(replaced.start);
            }
        }
        self.plain(unit, Span::new(at, span.end), span.start);
    }

    /// Copies tokens with the directives among them, but for those in front of `start`, which begins a part.
    fn plain(&mut self, unit: &Unit, span: Span, start: At) {
        let (first, offset) = (span.start.max(start + 1) as usize, self.out.tokens.len());
        let later = &unit.directives[unit
            .directives
            .partition_point(|directive| directive.before < first)..];
        for Directive { before, text, pos } in later
            .iter()
            .take_while(|directive| directive.before < span.end as usize)
        {
            self.out.directives.push(Directive {
                before: offset + before - span.start as usize,
                text: text.clone(),
                pos: *pos,
            });
        }
        self.out.tokens.extend_from_slice(
            &unit.tokens[span.start as usize..span.end.max(span.start) as usize],
        );
    }

    fn piece(&mut self, piece: &Piece, from: usize, pos: Pos) {
        let (kind, name) = match piece {
            Piece::Word(word) => (Kind::Word, self.out.names.word(word)),
            Piece::Punctuator(name) => (Kind::Punct, *name),
            Piece::Name(name) => (Kind::Word, *name),
            Piece::Text(text) => (Kind::String, self.out.names.literal(text)),
            Piece::Number(text) => (Kind::Number, self.out.names.literal(text)),
            Piece::Tokens(span) => {
                return self
                    .out
                    .tokens
                    .extend(&self.units[from].tokens[span.start as usize..span.end as usize]);
            }
        };
        self.out
            .tokens
            .push(Token::new(kind, name, pos).spaced(Spacing::Space));
    }

    fn directive(&mut self, text: &str, pos: Pos) {
        self.out.directives.push(Directive {
            before: self.out.tokens.len(),
            text: text.to_owned(),
            pos,
        });
    }

    /// Copies the directives that are in front of these tokens.
    fn directives(&mut self, unit: &Unit, tokens: std::ops::Range<At>) {
        let later = &unit.directives[unit
            .directives
            .partition_point(|directive| directive.before < tokens.start as usize)..];
        for directive in later
            .iter()
            .take_while(|directive| directive.before < tokens.end as usize)
        {
            self.directive(&directive.text, directive.pos);
        }
    }
}
