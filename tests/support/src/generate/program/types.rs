//! Types, and their declarators.

use std::rc::Rc;

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
    /// In a helper: whichever its caller's arguments point to.
    Given(usize),
}

impl Space {
    /// Its character in the marks of `spelling.rs`.
    pub fn letter(self) -> char {
        match self {
            Self::Private => 'p',
            Self::Local => 'l',
            Self::Global => 'g',
            Self::Constant => 'c',
            Self::Given(index) => char::from(b'0' + index as u8),
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Number(&'static str),
    /// A `uint4`.
    Vector,
    Array(Rc<Type>, usize),
    /// With its index.
    Record(usize),
    Pointer(Rc<Pointer>),
}

pub const UINT: Type = Type::Number("uint");
/// Neither `int` nor `long` is here, since `++` could overflow them.
pub const NUMBERS: [Type; 7] = [
    UINT,
    UINT,
    UINT,
    Type::Number("uchar"),
    Type::Number("short"),
    Type::Number("ushort"),
    Type::Number("ulong"),
];

#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub to: Type,
    pub space: Space,
    pub is_const: bool,
    /// It always points to at least this many elements.
    pub length: usize,
    /// If it may be null: an address to use in its place.
    pub fallback: Option<String>,
}

/// A struct or union, whose members are `m0`, `m1` and so on.
#[derive(Clone)]
pub struct Record {
    pub name: String,
    pub members: Vec<Type>,
    pub is_union: bool,
    /// A pointer to a member of a union or a packed struct would break the rules of aliasing or alignment.
    pub has_addressable_members: bool,
}

impl Type {
    pub fn array(self, length: usize) -> Self {
        Self::Array(self.into(), length)
    }

    pub fn pointer(self, space: Space, is_const: bool, length: usize) -> Self {
        Self::Pointer(
            Pointer {
                to: self,
                space,
                is_const,
                length,
                fallback: None,
            }
            .into(),
        )
    }

    /// What is left without the arrays.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self {
            element.innermost()
        } else {
            self
        }
    }

    /// Changes the address spaces that its declarator spells. Those of a pointer that may be null are fixed.
    pub fn map_spaces(&self, change: &mut impl FnMut(Space) -> Space) -> Self {
        match self {
            Self::Array(element, length) => element.map_spaces(change).array(*length),
            Self::Pointer(pointer) if pointer.fallback.is_none() => pointer
                .to
                .map_spaces(change)
                .pointer(change(pointer.space), pointer.is_const, pointer.length),
            _ => self.clone(),
        }
    }
}

impl Generator {
    /// Whether a value of this type has a pointer in it that `is_wanted`.
    pub(super) fn holds(&self, ty: &Type, is_wanted: fn(&Pointer) -> bool) -> bool {
        match ty.innermost() {
            Type::Pointer(pointer) => is_wanted(pointer),
            Type::Record(index) => self.records[*index]
                .members
                .iter()
                .any(|member| self.holds(member, is_wanted)),
            _ => false,
        }
    }

    pub(super) fn holds_pointer(&self, ty: &Type) -> bool {
        self.holds(ty, |_| true)
    }

    /// Whether it can be in a signature. A member that points to a variable could outlive it there.
    pub(super) fn can_be_passed(&self, ty: &Type) -> bool {
        match ty.innermost() {
            Type::Pointer(pointer) => self.can_be_passed(&pointer.to),
            other => !self.holds(other, |pointer| {
                matches!(pointer.space, Space::Private | Space::Local)
            }),
        }
    }

    fn implies_const(&self, space: Space) -> bool {
        space == Space::Constant && self.has_opencl_tables
    }

    /// The qualifiers of what is in `space`. The space itself is left out at random.
    pub(super) fn qualifiers(&mut self, space: Space, is_const: bool) -> String {
        if self.implies_const(space) {
            return "@c".into();
        }
        let is_written = !matches!(space, Space::Given(_)) && self.one_in(3);
        format!(
            "{}{}{}",
            if is_written { '@' } else { '$' },
            space.letter(),
            if is_const { "const " } else { "" }
        )
    }

    /// Declares `name`, whose own qualifiers are `qualifiers`.
    pub(super) fn declare(&mut self, ty: &Type, qualifiers: &str, name: &str) -> String {
        match ty {
            Type::Number(number) => format!("{qualifiers}{number} {name}"),
            Type::Vector => format!("{qualifiers}uint4 {name}"),
            Type::Record(index) => format!("{qualifiers}{} {name}", self.records[*index].name),
            Type::Array(element, length) => {
                self.declare(element, qualifiers, &format!("{name}[{length}]"))
            }
            Type::Pointer(pointer)
                if pointer.to == UINT && !self.implies_const(pointer.space) && self.one_in(6) =>
            {
                let typedef = if pointer.is_const { "Reader" } else { "Writer" };
                format!("{typedef}`{} {qualifiers}{name}", pointer.space.letter())
            }
            Type::Pointer(pointer) => {
                let (inner, target) = (
                    format!("*{qualifiers}{name}"),
                    self.qualifiers(pointer.space, pointer.is_const),
                );
                let inner = if matches!(pointer.to, Type::Array(..)) {
                    format!("({inner})")
                } else {
                    inner
                };
                self.declare(&pointer.to, &target, &inner)
            }
        }
    }

    /// Its name in a cast.
    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        self.declare(ty, "", "").trim_end().to_owned()
    }
}
