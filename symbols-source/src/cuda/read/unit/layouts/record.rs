//! Writes a class whose offsets are known as a struct of C, to which C's rules give the same offsets.
//!
//! That can take padding, words for bit-fields, and a union where members lie in a base's tail padding:
//!
//! ```text
//! struct Base { int a = 1; char b; };      struct Derived { union { uint whole[2]; struct Base base;
//! struct Derived : Base { char c; };                                struct { char padding[5]; char c; }; }; };
//! ```

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Bits, Piece};
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::skim::items;
use crate::cuda::tree::{self, Member, MemberRole, Placement, Program, Record, RecordBody};
use crate::layout::{Layout, Scalar};
use crate::syntax::Id;

/// A member of the struct, at the offset that it must get.
#[derive(Clone)]
pub struct Slot {
    pub member: Member,
    pub offset_bytes: usize,
    /// The member's layout as C sees it.
    pub layout: Layout,
}

impl Slot {
    fn end_bytes(&self) -> usize {
        self.offset_bytes + self.layout.size_bytes
    }
}

fn unsigned(size_bytes: usize) -> Scalar {
    match size_bytes {
        1 => Scalar::UChar,
        2 => Scalar::UShort,
        4 => Scalar::UInt,
        _ => Scalar::ULong,
    }
}

/// Gives out the names of the members that the class does not declare.
pub struct RecordWriter<'p> {
    pub program: &'p mut Program,
    /// The struct's own attributes, with no members.
    pub outline: RecordBody,
    /// The names that the class declares.
    taken: FxHashSet<&'p str>,
    /// What ends each name. An anonymous struct shares its names with the class around it.
    suffix: String,
    name_count: usize,
}

impl<'p> RecordWriter<'p> {
    pub fn new(unit: &'p mut Unit<'_>, class: Id<Class>, outline: RecordBody) -> Self {
        let names = &unit.scopes[unit.classes[class].scope].names;
        let head = items::tag_head(unit.tokens, outline.at);
        let suffix = match head.name_or_declarator(unit.tokens) {
            Some(_) => String::new(),
            None => format!("_{}", class.index()),
        };
        Self {
            program: &mut unit.program,
            outline,
            taken: names.keys().copied().collect(),
            suffix,
            name_count: 0,
        }
    }

    pub fn name(&mut self, stem: &str) -> String {
        loop {
            self.name_count += 1;
            let name = format!("{stem}{}{}", self.name_count - 1, self.suffix);
            if !self.taken.contains(name.as_str()) {
                return name;
            }
        }
    }

    /// The words that cover these bytes. None is larger than `most_bytes`, or goes beyond `limit_bytes`.
    pub fn words(
        &mut self,
        bytes: Range<usize>,
        limit_bytes: usize,
        most_bytes: usize,
    ) -> Vec<Slot> {
        let mut words = Vec::new();
        let mut offset_bytes = bytes.start;
        while offset_bytes < bytes.end {
            let fits = |&size: &usize| {
                size <= most_bytes
                    && offset_bytes.is_multiple_of(size)
                    && offset_bytes + size <= limit_bytes
            };
            let size_bytes = [8, 4, 2].into_iter().find(fits).unwrap_or(1);
            words.push(Slot {
                member: Member::new(self.name("bits"), unsigned(size_bytes).into()),
                offset_bytes,
                layout: Layout {
                    size_bytes,
                    align_bytes: size_bytes,
                },
            });
            offset_bytes += size_bytes;
        }
        words
    }

    pub fn padding(&mut self, count: usize, size_bytes: usize) -> Member {
        let element = tree::Type::from(unsigned(size_bytes));
        let ty = tree::Kind::Array(element.into(), Some(count));
        Member {
            role: MemberRole::Padding,
            ..Member::new(self.name("padding"), ty.into())
        }
    }

    /// The members of a struct that starts at this offset of the class, and where the last of them ends.
    pub fn in_a_row(&mut self, mut slots: &[Slot], start_bytes: usize) -> (Vec<Member>, usize) {
        let mut members = Vec::new();
        let mut end_bytes = start_bytes;
        while let [first, rest @ ..] = slots {
            if end_bytes.next_multiple_of(first.layout.align_bytes) < first.offset_bytes {
                members.push(self.padding(first.offset_bytes - end_bytes, 1));
            }
            end_bytes = first.end_bytes();
            let mut overlapping = 0;
            while let Some(next) = rest
                .get(overlapping)
                .filter(|it| it.offset_bytes < end_bytes)
            {
                end_bytes =
                    end_bytes.max(next.end_bytes().next_multiple_of(first.layout.align_bytes));
                overlapping += 1;
            }
            members.push(match &rest[..overlapping] {
                [] => first.member.clone(),
                in_tail => self.overlay(first, in_tail, end_bytes),
            });
            slots = &rest[overlapping..];
        }
        (members, end_bytes)
    }

    /// The union of a base and the members that start in its tail padding.
    fn overlay(&mut self, base: &Slot, in_tail: &[Slot], end_bytes: usize) -> Member {
        if let Some(record) = base.member.ty.record() {
            self.program.records[record].lends_padding = true;
        }
        // A compiler may copy a union as its first member, and skip the padding of that.
        let word_bytes = base.layout.align_bytes.min(8);
        let whole = self.padding((end_bytes - base.offset_bytes) / word_bytes, word_bytes);
        let (tail, _) = self.in_a_row(in_tail, base.offset_bytes);
        let tail = self.anonymous(tail, false);
        self.anonymous(vec![whole, base.member.clone(), tail], true)
    }

    pub fn anonymous(&mut self, members: Vec<Member>, is_union: bool) -> Member {
        let placement = Placement {
            align_bytes: None,
            ..self.outline.placement
        };
        let body = RecordBody {
            members,
            placement,
            ..self.outline
        };
        let record = self.program.records.push(Record {
            body: Some(body),
            ..Record::new(String::new(), is_union)
        });
        Member {
            name: None,
            ..Member::new(String::new(), tree::Kind::Record(record).into())
        }
    }
}

/// Where a bit-field that starts at this bit of its class lies among the words.
pub fn pieces(words: &[Slot], start: u128, width: usize) -> Bits {
    let mut pieces = Vec::new();
    for word in words {
        let word_start = 8 * word.offset_bytes as u128;
        let from = start.max(word_start);
        let to = (start + width as u128).min(8 * word.end_bytes() as u128);
        if from < to {
            pieces.push(Piece {
                word: word.member.name.clone().unwrap_or_default(),
                scalar: unsigned(word.layout.size_bytes),
                start_in_word: (from - word_start) as usize,
                start_in_value: (from - start) as usize,
                width: (to - from) as usize,
            });
        }
    }
    Bits { width, pieces }
}
