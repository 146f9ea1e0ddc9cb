//! Writes what is reached of each unit into one list of tokens.

use rustc_hash::{FxHashMap, FxHashSet};

use super::homes::Home;
use super::reach::Reach;
use super::types::{Class, Types};
use super::unit::{Item, Role, Unit};
use crate::preprocess::{Preprocessed, UnitStart};
use crate::syntax::{At, Piece, Span, Splice, Spliced};
use crate::text::names::{Name, Names, UNIT_PREFIX, n};
use crate::text::sources::{Dialect, Pos};
use crate::text::token::{Kind, Spacing, Token};

/// What the other units make it necessary to change in one unit.
#[derive(Clone, Default)]
struct Changes {
    splices: Vec<Splice>,
    /// The starts of the definitions that an earlier unit has made.
    repeated: FxHashSet<At>,
}

/// `tags` has the tag of each type that has one.
pub fn join(
    units: &[Unit],
    types: &Types,
    reach: &Reach,
    tags: FxHashMap<Class, Name>,
    mut names: Names,
) -> Preprocessed {
    let mut changes = vec![Changes::default(); units.len()];
    merge_definitions(units, types, reach, tags, &mut names, &mut changes);
    complete_prototypes(units, reach, &mut changes);

    let mut out = Preprocessed::new(names);
    for ((unit, is_kept), mut changes) in units.iter().zip(&reach.is_kept).zip(changes) {
        changes.splices.extend_from_slice(&unit.repairs.splices);
        let mut writer = UnitWriter {
            unit,
            is_kept,
            repeated: changes.repeated,
            spliced: Spliced::new(&unit.tokens, &unit.directives, changes.splices),
            out: &mut out,
        };
        writer.write();
    }
    let last = units.last().and_then(|unit| unit.tokens.last());
    out.tokens
        .push(Token::end(last.map_or(Pos(0), |token| token.pos)));
    out
}

/// Leaves only the first definition of each type. The others become its tag, so a type that has none is given one.
fn merge_definitions(
    units: &[Unit],
    types: &Types,
    reach: &Reach,
    mut tags: FxHashMap<Class, Name>,
    names: &mut Names,
    changes: &mut [Changes],
) {
    let mut firsts = FxHashMap::default();
    for (index, unit) in units.iter().enumerate() {
        for (definition, &class) in unit.definitions.iter().zip(&types.classes[index]) {
            let Span { start, end } = definition.span;
            if !unit
                .part_at(start)
                .is_some_and(|part| reach.is_kept[index][part])
            {
                continue;
            }
            let (first_unit, first_brace) =
                *firsts.entry(class).or_insert((index, definition.open));
            if first_unit == index {
                continue;
            }
            let tag = *tags.entry(class).or_insert_with(|| {
                let known_as = definition
                    .typedef_name
                    .map_or("unnamed", |name| names.text(name));
                let tag = names.word(&format!("{UNIT_PREFIX}type{class}_{known_as}"));
                changes[first_unit].splices.push(Splice {
                    span: Span::new(first_brace, first_brace),
                    pieces: vec![Piece::Name(tag)],
                });
                tag
            });
            changes[index].splices.push(Splice {
                span: Span::new(start + 1, end),
                pieces: vec![Piece::Name(tag)],
            });
            changes[index].repeated.insert(start);
        }
    }
}

/// Gives each `int f();` the parameters of its definition.
fn complete_prototypes(units: &[Unit], reach: &Reach, changes: &mut [Changes]) {
    for &(node, home) in &reach.nodes {
        let owner = match home {
            Home::Exported(owner) => &units[owner],
            _ => &units[node.unit],
        };
        let (Some(declared), Some(defined)) = (node.object(units), owner.object(node.key)) else {
            continue;
        };
        let Span { start, end } = defined.parameters;
        let parameters = &owner.tokens[start as usize..end as usize];
        for &close in &declared.open_lists {
            changes[node.unit].splices.push(Splice {
                span: Span::new(close, close),
                pieces: parameters.iter().copied().map(Piece::Token).collect(),
            });
        }
    }
}

struct UnitWriter<'a> {
    unit: &'a Unit,
    /// Whether each of the unit's parts is reached.
    is_kept: &'a [bool],
    /// The starts of the definitions that an earlier unit has made.
    repeated: FxHashSet<At>,
    spliced: Spliced<'a>,
    out: &'a mut Preprocessed,
}

impl UnitWriter<'_> {
    fn write(&mut self) {
        let unit = self.unit;
        self.out.units.push(UnitStart {
            token: self.out.tokens.len(),
            name: unit.name.clone(),
            dialect: unit.dialect,
        });
        // gcc fuses no multiplication with an addition unless it is told of a machine that can.
        let has_c_code = unit.dialect == Dialect::C && self.is_kept.contains(&true);
        if has_c_code {
            self.pragma("OPENCL FP_CONTRACT OFF");
        }
        self.declare_tags();
        for item in &unit.items {
            self.spliced
                .copy_directives(Span::of(item.span.start), self.out);
            let first = self.out.tokens.len();
            self.item(item);
            if let Some(token) = self.out.tokens.get_mut(first) {
                token.spacing = Spacing::Line;
            }
        }
        let end = unit.tokens.len() as At - 1;
        self.spliced
            .copy_directives(Span::new(end, At::MAX), self.out);
        if has_c_code {
            self.pragma("OPENCL FP_CONTRACT DEFAULT");
        }
        if unit
            .directives
            .iter()
            .any(|it| it.text.starts_with("#pragma pack"))
        {
            self.pragma("pack()");
        }
    }

    /// Declares the tags that the unit uses before it defines them, since the declaration that brought one into the
    /// file scope may not be kept.
    fn declare_tags(&mut self) {
        let mut seen = FxHashSet::default();
        for mention in self.unit.kept_mentions(self.is_kept) {
            let is_first_of_tag = mention.key.is_tag && seen.insert(mention.key);
            if !is_first_of_tag || mention.role == Role::Declares {
                continue;
            }
            let keyword = self.unit.tokens[(mention.at as usize).saturating_sub(1)];
            let tag = self.unit.tokens[mention.at as usize];
            if matches!(self.out.names.text(keyword.name), "struct" | "union") {
                self.out.tokens.extend([keyword.spaced(Spacing::Line), tag]);
                self.punctuator(n::SEMICOLON, mention.at);
            }
        }
    }

    /// Writes the declarators that are kept. If there are none, the type that the specifiers define may still be needed.
    fn item(&mut self, item: &Item) {
        let kept_parts = item.parts.clone().filter(|&part| self.is_kept[part]);
        let mut spans = kept_parts.map(|part| self.unit.parts[part].span);
        let Some(specifiers) = spans.next() else {
            return;
        };
        let declarators: Vec<Span> = spans.collect();
        match item.definition {
            _ if !declarators.is_empty() => self.spliced.copy(specifiers, self.out),
            Some(definition) if !self.repeated.contains(&definition.start) => {
                self.spliced.copy(definition, self.out)
            }
            _ => return,
        }
        for (position, &declarator) in declarators.iter().enumerate() {
            if position > 0 {
                self.punctuator(n::COMMA, declarator.start);
            }
            self.spliced.copy(declarator, self.out);
        }
        let ends_with_body = item.is_function && self.is_kept[item.parts.end - 1];
        if !ends_with_body {
            self.punctuator(n::SEMICOLON, item.span.end - 1);
        }
    }

    /// Writes a punctuator that has the position of the unit's token `at`.
    fn punctuator(&mut self, name: Name, at: At) {
        self.out
            .tokens
            .push(Token::new(Kind::Punct, name, self.unit.pos(at)));
    }

    fn pragma(&mut self, text: &str) {
        self.out
            .push_directive(format!("#pragma {text}"), self.unit.pos(0));
    }
}
