//! C++'s types. The tree's types would not do for overloading: they have no references or enumerations, and do not tell
//! `long` from `long long`.

use std::rc::Rc;

use super::classes::Class;
use super::enums::Enum;
pub use super::numbers::Number;
use super::scopes::Declared;
use crate::syntax::Id;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    /// The qualifiers of an array are also those of its elements.
    pub is_const: bool,
    pub is_volatile: bool,
    pub alignment: TypedefAlignment,
}

/// What an attribute on a typedef asks for, as a power of two. It makes no type differ from another.
#[derive(Clone, Copy, Default, Eq)]
pub struct TypedefAlignment(pub Option<u8>);

impl PartialEq for TypedefAlignment {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::hash::Hash for TypedefAlignment {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

#[derive(PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub parameters: Vec<Type>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Number(Number),
    /// The type of `nullptr`.
    Null,
    Enum(Id<Enum>),
    Class(Id<Class>),
    Pointer(Rc<Type>),
    Reference {
        target: Rc<Type>,
        is_rvalue: bool,
    },
    Array(Rc<Type>, Option<usize>),
    /// No operand has this type: the name of a function, or of a reference to one, gives a pointer.
    Function(Rc<FunctionType>),
    /// `cudaTextureObject_t` or `cudaSurfaceObject_t`.
    Handle {
        is_surface: bool,
    },
    /// The template parameter at a position, or `auto`. This kind and the following only occur in patterns, from
    /// which a template's arguments are deduced.
    Parameter(usize),
    /// An array whose length is the parameter at a position.
    ArrayOf(Rc<Type>, usize),
    /// A class template, with arguments that have parameters in them.
    Applied(Id<Declared<'static>>, Rc<[Argument]>),
    /// A type that depends on template parameters, but from which none can be deduced, such as `typename T::size`.
    Dependent,
}

/// What is given to a template.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Argument {
    /// In a pattern, also a value that is not known yet.
    Type(Type),
    Value(i128),
    /// A value as it is written. It becomes a [`Self::Value`], unless its parameter is `auto`.
    Typed(i128, Type),
    /// A pointer or a reference to the variable that has this identifier.
    Address(Rc<str>),
    /// All that a parameter pack is given.
    Pack(Rc<[Argument]>),
    /// In a pattern, an argument in front of `...`, with the positions of the packs that it names.
    Expansion(Rc<Argument>, Rc<[usize]>),
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            is_const: false,
            is_volatile: false,
            alignment: TypedefAlignment::default(),
        }
    }
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        Kind::Number(number).into()
    }
}

impl Type {
    /// The position of the parameter that `auto` stands for.
    pub const AUTO: usize = usize::MAX;

    /// The placeholder `auto`.
    pub fn auto() -> Self {
        Kind::Parameter(Self::AUTO).into()
    }

    pub fn pointer(&self) -> Self {
        Kind::Pointer(Rc::new(self.clone())).into()
    }

    /// A reference to the type. A reference to a reference collapses to one, which is an rvalue reference only if
    /// both are.
    pub fn reference(&self, is_rvalue: bool) -> Self {
        let is_rvalue = is_rvalue && (!self.is_reference() || self.is_rvalue_reference());
        Kind::Reference {
            target: Rc::new(self.referred().clone()),
            is_rvalue,
        }
        .into()
    }

    pub fn array(&self, length: Option<usize>) -> Self {
        Self {
            kind: Kind::Array(Rc::new(self.clone()), length),
            ..*self
        }
    }

    /// The type without its top-level qualifiers.
    pub fn unqualified(&self) -> Self {
        self.with_qualifiers(false, false)
    }

    /// The type with exactly these qualifiers.
    pub fn with_qualifiers(&self, is_const: bool, is_volatile: bool) -> Self {
        let kind = match &self.kind {
            Kind::Reference { .. } | Kind::Function(_) => return self.clone(),
            Kind::Array(element, length) => Kind::Array(
                Rc::new(element.with_qualifiers(is_const, is_volatile)),
                *length,
            ),
            Kind::ArrayOf(element, length) => Kind::ArrayOf(
                Rc::new(element.with_qualifiers(is_const, is_volatile)),
                *length,
            ),
            kind => kind.clone(),
        };
        Self {
            kind,
            is_const,
            is_volatile,
            alignment: self.alignment,
        }
    }

    /// The type with these qualifiers added to its own.
    pub fn add_qualifiers(&self, is_const: bool, is_volatile: bool) -> Self {
        self.with_qualifiers(self.is_const || is_const, self.is_volatile || is_volatile)
    }

    pub fn with_const(&self) -> Self {
        self.add_qualifiers(true, false)
    }

    /// How many more qualifiers it has than `other`, if it has all of those.
    pub fn extra_qualifiers(&self, other: &Self) -> Option<u8> {
        let more = |own: bool, other: bool| u8::from(own).checked_sub(other.into());
        Some(more(self.is_const, other.is_const)? + more(self.is_volatile, other.is_volatile)?)
    }

    /// What a reference refers to. Any other type is itself.
    pub fn referred(&self) -> &Self {
        if let Kind::Reference { target, .. } = &self.kind {
            target
        } else {
            self
        }
    }

    /// The type of its value.
    pub fn decayed(&self) -> Self {
        if let Kind::Array(element, _) | Kind::ArrayOf(element, _) = &self.kind {
            element.pointer()
        } else {
            self.unqualified()
        }
    }

    /// What a pointer points to, or an array holds.
    pub fn target(&self) -> Option<&Self> {
        if let Kind::Pointer(target) | Kind::Array(target, _) = &self.kind {
            Some(target)
        } else {
            None
        }
    }

    pub fn innermost(&self) -> &Self {
        if let Kind::Array(element, _) = &self.kind {
            element.innermost()
        } else {
            self
        }
    }

    /// The types that it is built from, starting with itself.
    pub fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| match &ty.kind {
            Kind::Reference { target, .. } | Kind::ArrayOf(target, _) => Some(target),
            _ => ty.target(),
        })
    }

    pub fn number(&self) -> Option<Number> {
        if let Kind::Number(number) = self.kind {
            Some(number)
        } else {
            None
        }
    }

    pub fn class(&self) -> Option<Id<Class>> {
        if let Kind::Class(class) = self.kind {
            Some(class)
        } else {
            None
        }
    }

    /// The function's type, if it is a pointer to one.
    pub fn pointed_function(&self) -> Option<&Rc<FunctionType>> {
        match &self.target()?.kind {
            Kind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn typedef_align_bytes(&self) -> Option<usize> {
        self.alignment.0.map(|power| 1 << power)
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.kind, Kind::Reference { .. })
    }

    pub fn is_rvalue_reference(&self) -> bool {
        matches!(
            self.kind,
            Kind::Reference {
                is_rvalue: true,
                ..
            }
        )
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    /// Whether a program can overload operators for it.
    pub fn is_user_defined(&self) -> bool {
        matches!(self.kind, Kind::Class(_) | Kind::Enum(_))
    }

    /// Whether it has a template parameter or an `auto` in it that is not known yet.
    pub fn is_pattern(&self) -> bool {
        self.layers().any(|ty| match &ty.kind {
            Kind::Parameter(_) | Kind::ArrayOf(..) | Kind::Applied(..) | Kind::Dependent => true,
            Kind::Function(own) => {
                own.result.is_pattern() || own.parameters.iter().any(Self::is_pattern)
            }
            _ => false,
        })
    }
}

impl Argument {
    pub fn integer(&self) -> Option<i128> {
        match *self {
            Self::Value(value) | Self::Typed(value, _) => Some(value),
            _ => None,
        }
    }

    /// Whether they are equal, but for the types of values.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Pack(own), Self::Pack(theirs)) => {
                own.len() == theirs.len()
                    && own.iter().zip(theirs.iter()).all(|(a, b)| a.is_like(b))
            }
            _ => self == other || self.integer().is_some_and(|it| other.integer() == Some(it)),
        }
    }

    pub fn as_type(&self) -> Option<&Type> {
        if let Self::Type(ty) = self {
            Some(ty)
        } else {
            None
        }
    }

    pub fn is_pattern(&self) -> bool {
        match self {
            Self::Type(ty) => ty.is_pattern(),
            Self::Expansion(..) => true,
            _ => false,
        }
    }

    /// The arguments as they would be written, with the elements of each pack in its place.
    pub fn flattened(arguments: &[Self]) -> Vec<Self> {
        let mut all = Vec::new();
        for argument in arguments {
            match argument {
                Self::Pack(elements) => all.extend_from_slice(elements),
                _ => all.push(argument.clone()),
            }
        }
        all
    }
}
