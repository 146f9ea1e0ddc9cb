//! Places: a variable or a value, and then a path of members and elements, each step spelt in a random way.

use super::Generator;
use super::globals::Role;
use super::types::{Space, Type, UINT};

const MOST_STEPS: usize = 5;
/// Of an array that each work-item has a part of.
pub const PART_LENGTH: usize = 4;

/// What may be done with a place.
#[derive(Clone)]
pub struct Access {
    pub ty: Type,
    pub space: Space,
    pub is_writable: bool,
    pub is_addressable: bool,
    /// The length of the array that it is an element of, or 1.
    pub among: usize,
}

#[derive(Clone)]
pub struct Place {
    /// A postfix operator can follow it.
    pub text: String,
    /// If the text is `*p`: that pointer.
    address: Option<String>,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Of a record or a vector.
    Member(usize),
    /// Of an array, or of what a pointer points to.
    Element,
}

/// A place that is not spelt yet.
pub struct Route {
    pub root: Place,
    pub path: Vec<Step>,
    pub access: Access,
}

pub type Filter<'a> = &'a dyn Fn(&Access) -> bool;

impl Place {
    pub fn variable(name: &str, ty: Type, space: Space, is_writable: bool) -> Self {
        let access = Access {
            ty,
            space,
            is_writable,
            is_addressable: true,
            among: 1,
        };
        Self {
            text: name.to_owned(),
            address: None,
            access,
        }
    }

    pub fn value(text: String, ty: Type) -> Self {
        let access = Access {
            ty,
            space: Space::Private,
            is_writable: false,
            is_addressable: false,
            among: 1,
        };
        Self {
            text,
            address: None,
            access,
        }
    }

    /// A work-item's part of an array: through a pointer, and one element directly.
    pub fn own_part(name: &str, space: Space, item: &str) -> [Self; 2] {
        [
            Self::value(
                format!("({name} + {PART_LENGTH} * {item})"),
                UINT.pointer(space, false, PART_LENGTH),
            ),
            Self::variable(
                &format!("{name}[{PART_LENGTH} * {item} + 1]"),
                UINT,
                space,
                true,
            ),
        ]
    }
}

impl Generator {
    fn steps(&self, from: &Access) -> Vec<(Step, Access)> {
        let inner = |ty: &Type, is_addressable: bool, among| Access {
            ty: ty.clone(),
            is_addressable: from.is_addressable && is_addressable,
            among,
            ..*from
        };
        match &from.ty {
            Type::Vector => (0..4)
                .map(|lane| (Step::Member(lane), inner(&UINT, false, 1)))
                .collect(),
            Type::Record(index) => {
                let record = &self.records[*index];
                let members = record
                    .members
                    .iter()
                    .map(|member| inner(member, record.has_addressable_members, 1));
                (0..).map(Step::Member).zip(members).collect()
            }
            Type::Array(element, length) => vec![(Step::Element, inner(element, true, *length))],
            Type::Pointer(to) if !self.body.is_static => {
                let (ty, is_writable) = (to.to.clone(), !to.is_const);
                vec![(
                    Step::Element,
                    Access {
                        ty,
                        space: to.space,
                        is_writable,
                        is_addressable: true,
                        among: to.length,
                    },
                )]
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn route_from(&mut self, root: Place, is_wanted: Filter<'_>) -> Option<Route> {
        let (mut open, mut found) = (vec![(Vec::new(), root.access.clone())], Vec::new());
        while let Some((path, access)) = open.pop() {
            if path.len() < MOST_STEPS {
                open.extend(
                    self.steps(&access)
                        .into_iter()
                        .map(|(step, next)| ([&path[..], &[step]].concat(), next)),
                );
            }
            found.extend(is_wanted(&access).then_some((path, access)));
        }
        let (path, access) = self.rng.choice(found)?;
        Some(Route { root, path, access })
    }

    /// From a variable or a global. The function's own come first half of the time.
    pub(super) fn route(&mut self, is_wanted: Filter<'_>) -> Option<Route> {
        let static_role = if self.body.is_aiming {
            Role::Variable
        } else {
            Role::Table
        };
        let globals = self
            .globals
            .iter()
            .filter(|global| !self.body.is_static || global.role == static_role);
        let mut roots: Vec<_> = globals
            .flat_map(|global| global.places(self.body.is_parallel))
            .collect();
        let mut own = if self.body.is_static {
            Vec::new()
        } else {
            self.body.variables.clone()
        };
        self.rng.shuffle(&mut roots);
        self.rng.shuffle(&mut own);
        let ordered = if self.rng.bool() {
            [own, roots]
        } else {
            [roots, own]
        };
        ordered
            .into_iter()
            .flatten()
            .find_map(|root| self.route_from(root, is_wanted))
    }

    /// It may also start from a call, a cast or another value.
    pub(super) fn place(&mut self, is_wanted: Filter<'_>, depth: usize) -> Option<Place> {
        let root = if depth > 0 && self.one_in(self.plainness) {
            self.any_value(depth - 1)
        } else {
            None
        };
        let route = root
            .and_then(|root| self.route_from(root, is_wanted))
            .or_else(|| self.route(is_wanted))?;
        Some(self.follow(route.root, &route.path, depth))
    }

    pub(super) fn follow(&mut self, root: Place, path: &[Step], depth: usize) -> Place {
        let mut place = self.disguise(root);
        for &step in path {
            let (_, access) = self
                .steps(&place.access)
                .into_iter()
                .find(|(other, _)| *other == step)
                .unwrap();
            let (text, address) = match step {
                Step::Member(index) => (self.member(&place, index), None),
                Step::Element => self.element(&place, access.among, depth),
            };
            place = self.disguise(Place {
                text,
                address,
                access,
            });
        }
        place
    }

    fn member(&mut self, of: &Place, index: usize) -> String {
        match (&of.access.ty, &of.address) {
            (Type::Vector, _) if index > 0 && self.rng.bool() => format!("{}.LANE{index}", of.text),
            (Type::Vector, _) => format!("{}.{}", of.text, &"xyzw"[index..=index]),
            (_, Some(address)) if !self.one_in(4) => format!("{address}->m{index}"),
            _ => format!("{}.m{index}", of.text),
        }
    }

    fn element(&mut self, of: &Place, length: usize, depth: usize) -> (String, Option<String>) {
        let (base, index) = (self.never_null(of), self.index(length, depth));
        let is_pointer = matches!(of.access.ty, Type::Pointer(_));
        let through = |address: String| (format!("(*{address})"), Some(address));
        let can_vary = !self.body.is_static && (is_pointer || of.access.is_addressable);
        match self.rng.u8(..4) {
            0..3 if is_pointer && length == 1 => through(base),
            0 if can_vary && self.one_in(self.plainness) => (format!("{index}[{base}]"), None),
            1 | 2 if can_vary && self.one_in(self.plainness) => {
                through(format!("({base} + {index})"))
            }
            _ => (format!("{base}[{index}]"), None),
        }
    }

    /// The text of an array, or of a pointer with its fallback.
    pub(super) fn never_null(&mut self, place: &Place) -> String {
        let (Type::Pointer(pointer), text) = (&place.access.ty, &place.text) else {
            return place.text.clone();
        };
        let Some(fallback) = &pointer.fallback else {
            return text.clone();
        };
        let (own, fallback) = (
            self.as_arm(pointer, text.clone()),
            self.as_arm(pointer, fallback.clone()),
        );
        format!("({text}{} ? {own} : {fallback})", self.pick(&["", " != 0"]))
    }

    /// A number below `bound`.
    pub(super) fn index(&mut self, bound: usize, depth: usize) -> String {
        match self.rng.u8(..4) {
            choice if choice == 0 || bound == 1 || self.body.is_static => {
                self.rng.usize(..bound).to_string()
            }
            1 if depth > 0 => format!("({} % {bound}u)", self.expression(depth - 1)),
            _ => format!("({} % {bound}u)", self.pick(&["n", "n", "acc", "ME"])),
        }
    }

    /// The same place in other words.
    fn disguise(&mut self, place: Place) -> Place {
        if self.body.is_static || !self.one_in(2 * self.plainness) {
            return place;
        }
        let (
            Access {
                ty, is_addressable, ..
            },
            text,
        ) = (&place.access, &place.text);
        // Clang cannot take these of a vector's lane, which is not addressable either.
        let is_rare = self.features.rare_lvalues && *is_addressable;
        let (text, address) = match self.rng.u8(..10) {
            0 | 1 if *is_addressable => (format!("(*&{text})"), Some(format!("(&{text})"))),
            2 if *is_addressable => (format!("(&{text})[0]"), None),
            3 if is_rare => (format!("(*__builtin_addressof({text}))"), None),
            4 if is_rare => (format!("(__extension__ {text})"), None),
            5 if is_rare => (format!("_Generic(0, int: {text}, default: 0)"), None),
            6 if is_rare => (format!("__builtin_choose_expr(0, 0, {text})"), None),
            7 if is_rare && matches!(ty, Type::Number(_)) => (format!("(__real {text})"), None),
            _ => (format!("({text})"), None),
        };
        Place {
            text,
            address,
            access: place.access,
        }
    }
}
