//! Random types.

use super::Generator;

pub const INTEGERS: [&str; 8] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
];

pub enum Type {
    Scalar(&'static str),
    Vector(&'static str, usize),
    Array(Box<Type>, usize),
    /// A member with no name is an anonymous struct or union.
    Record {
        is_union: bool,
        members: Vec<(String, Type)>,
    },
}

/// What a byte of a value is for. In a union, the last of these that applies counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Byte {
    Padding,
    Value,
    /// The fourth lane of a vector of three, which drivers sometimes fill.
    SpareLane,
}

impl Type {
    /// Its alignment, and its bytes. With `zeroes_padding`, a union's bytes are defined whichever member it holds.
    pub fn layout(&self, zeroes_padding: bool) -> (usize, Vec<Byte>) {
        match self {
            Self::Scalar(name) => {
                let sizes = [
                    ("char", 1),
                    ("bool", 1),
                    ("short", 2),
                    ("long", 8),
                    ("double", 8),
                ];
                let size_bytes = sizes
                    .iter()
                    .find(|(word, _)| name.contains(word))
                    .map_or(4, |&(_, size)| size);
                (size_bytes, vec![Byte::Value; size_bytes])
            }
            Self::Vector(name, lanes) => {
                let (lane_bytes, lane) = Self::Scalar(name).layout(zeroes_padding);
                let mut bytes = lane.repeat(*lanes);
                bytes.resize(lane_bytes * lanes.next_power_of_two(), Byte::SpareLane);
                (bytes.len(), bytes)
            }
            Self::Array(element, length) => {
                let (align_bytes, bytes) = element.layout(zeroes_padding);
                (align_bytes, bytes.repeat(*length))
            }
            Self::Record { is_union, members } => {
                let (mut most_bytes, mut whole) = (1, Vec::new());
                let layouts: Vec<_> = members
                    .iter()
                    .map(|(_, ty)| ty.layout(zeroes_padding))
                    .collect();
                for (align_bytes, bytes) in layouts.clone() {
                    let start = if *is_union {
                        0
                    } else {
                        whole.len().next_multiple_of(align_bytes)
                    };
                    whole.resize(whole.len().max(start + bytes.len()), Byte::Padding);
                    whole[start..]
                        .iter_mut()
                        .zip(bytes)
                        .for_each(|(old, new)| *old = new.max(*old));
                    most_bytes = most_bytes.max(align_bytes);
                }
                for (index, byte) in whole
                    .iter_mut()
                    .enumerate()
                    .filter(|_| *is_union && !zeroes_padding)
                {
                    if layouts
                        .iter()
                        .any(|(_, bytes)| bytes.get(index) != Some(&Byte::Value))
                    {
                        *byte = Byte::Padding;
                    }
                }
                whole.resize(whole.len().next_multiple_of(most_bytes), Byte::Padding);
                (most_bytes, whole)
            }
        }
    }

    pub fn declare(&self, declarator: &str) -> String {
        match self {
            Self::Scalar(name) => format!("{name} {declarator}"),
            Self::Vector(name, lanes) => format!("{name}{lanes} {declarator}"),
            Self::Array(element, length) => element.declare(&format!("{declarator}[{length}]")),
            Self::Record { is_union, members } => {
                let members: String = members
                    .iter()
                    .map(|(name, ty)| ty.declare(name) + "; ")
                    .collect();
                format!(
                    "{} {{ {members}}} {declarator}",
                    if *is_union { "union" } else { "struct" }
                )
            }
        }
    }

    /// How many elements or members it has.
    pub fn parts(&self) -> usize {
        match self {
            Self::Array(_, length) => *length,
            Self::Record { members, .. } => members.len(),
            _ => 0,
        }
    }

    /// The part that these indices lead to.
    pub fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |ty, &index| match ty {
            Self::Array(element, _) => element,
            Self::Record { members, .. } => &members[index].1,
            _ => unreachable!("a number has no parts"),
        })
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Array(element, _) if matches!(**element, Self::Scalar("char" | "uchar")))
    }
}

impl Generator {
    pub(super) fn any_type(&mut self, depth: usize) -> Type {
        match self.random.usize(..if depth == 0 { 5 } else { 13 }) {
            0..3 => Type::Scalar(self.number_type()),
            3 => Type::Vector(self.number_type(), self.pick(self.lane_counts)),
            4 => Type::Scalar(self.pick(&[
                "enum Signed",
                "enum Unsigned",
                "unsigned",
                "signed char",
                "long int",
                "bool",
            ])),
            5 => Type::Array(
                Box::new(Type::Scalar(self.pick(&["char", "uchar"]))),
                self.random.usize(1..10),
            ),
            6..10 => Type::Array(Box::new(self.any_type(depth - 1)), self.random.usize(1..5)),
            kind => {
                let members = (0..self.random.usize(1..5))
                    .map(|_| self.member(depth - 1))
                    .collect();
                Type::Record {
                    is_union: kind == 10,
                    members,
                }
            }
        }
    }

    fn member(&mut self, depth: usize) -> (String, Type) {
        let ty = self.any_type(depth);
        self.members += 1;
        let is_anonymous = matches!(ty, Type::Record { .. }) && self.one_in(3);
        (
            if is_anonymous {
                String::new()
            } else {
                format!("m{}", self.members)
            },
            ty,
        )
    }

    fn number_type(&mut self) -> &'static str {
        if self.one_in(2) {
            self.pick(&INTEGERS)
        } else {
            self.real_type()
        }
    }

    pub(super) fn real_type(&mut self) -> &'static str {
        if self.has_doubles && self.one_in(3) {
            "double"
        } else {
            "float"
        }
    }
}
