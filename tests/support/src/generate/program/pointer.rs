//! Expressions that give a pointer of a wanted type.

use super::Generator;
use super::place::{Access, Place, Step};
use super::types::{Pointer, Space, Type, UINT};

impl Generator {
    /// The type of a pointer to something in reach.
    pub(super) fn any_pointer(&mut self) -> Option<Pointer> {
        // Most point to `uint`s, which every space has, so that a helper suits several.
        let is_any = self.rng.bool();
        let Access {
            ty,
            space,
            is_writable,
            among,
            ..
        } = self
            .route(&|access| access.is_addressable && (is_any || access.ty == UINT))?
            .access;
        let (is_const, length) = (
            !is_writable || self.one_in(3),
            self.rng.usize(1..=among.min(2)),
        );
        Some(Pointer {
            to: ty,
            space,
            is_const,
            length,
            fallback: None,
        })
    }

    /// It is never null. `None` if there is nothing to point to.
    pub(super) fn pointer(&mut self, want: &Pointer, depth: usize) -> Option<String> {
        if self.body.is_static || depth == 0 || !self.one_in(self.plainness.min(3)) {
            return self.address(want, depth);
        }
        let (depth, ty) = (
            depth - 1,
            Type::Pointer(
                Pointer {
                    fallback: None,
                    ..want.clone()
                }
                .into(),
            ),
        );
        if let Some(call) = self
            .one_in(3)
            .then(|| self.call(Some(&ty), true, depth))
            .flatten()
        {
            return Some(call.text);
        }
        let text = self.pointer(want, depth)?;
        // Through `void *` or a number, nothing would tell the space of an inner pointer.
        let is_flat = !matches!(want.to.innermost(), Type::Pointer(_));
        Some(match self.rng.u8(..10) {
            0..3 => {
                let other = self.pointer(want, depth)?;
                format!(
                    "({} ? {} : {})",
                    self.condition(0),
                    self.as_arm(want, text),
                    self.as_arm(want, other)
                )
            }
            3 => format!("((void)n, {text})"),
            4 => format!("({{ {} = {text}; kept; }})", self.declare(&ty, "", "kept")),
            5 => format!("({text} + 1 - 1)"),
            6 if is_flat => {
                format!(
                    "(({})({}void *){text})",
                    self.type_name(&ty),
                    self.qualifiers(want.space, want.is_const)
                )
            }
            7 if want.to == UINT && matches!(want.space, Space::Global | Space::Constant) => {
                format!("((@{}uint *)(size_t){text})", want.space.letter())
            }
            8 if self.features.structs_from_bytes => self.container_of(want, text),
            _ => format!("(({}){text})", self.type_name(&ty)),
        })
    }

    fn address(&mut self, want: &Pointer, depth: usize) -> Option<String> {
        let route = self.route(&|access| {
            let is_allowed = access.is_addressable && (access.is_writable || want.is_const);
            is_allowed
                && access.space == want.space
                && access.among >= want.length
                && access.ty == want.to
        })?;
        let Some((Step::Element, path)) = route.path.split_last() else {
            return Some(format!(
                "(&{})",
                self.follow(route.root, &route.path, depth).text
            ));
        };
        let array = self.follow(route.root, path, depth);
        let (base, index) = (
            self.never_null(&array),
            self.index(route.access.among - want.length + 1, depth),
        );
        Some(match self.rng.u8(..3) {
            0 => base,
            1 => format!("({base} + {index})"),
            _ => format!("(&{base}[{index}])"),
        })
    }

    /// An arm of `?:`. Pointers to arrays that differ in `const` have no common type.
    pub(super) fn as_arm(&mut self, pointer: &Pointer, text: String) -> String {
        if !matches!(pointer.to, Type::Array(..)) {
            return text;
        }
        format!(
            "({}){text}",
            self.type_name(&Type::Pointer(pointer.clone().into()))
        )
    }

    /// Goes from a struct to its last member, and back by bytes.
    fn container_of(&mut self, want: &Pointer, text: String) -> String {
        let Type::Record(index) = want.to else {
            return text;
        };
        let (name, last) = (
            self.records[index].name.clone(),
            self.records[index].members.len() - 1,
        );
        let bytes = self.type_name(&Type::Number("uchar").pointer(want.space, want.is_const, 1));
        let ty = self.type_name(&Type::Pointer(want.clone().into()));
        format!("(({ty})(({bytes})&{text}->m{last} - __builtin_offsetof({name}, m{last})))")
    }

    /// The bytes of some `uint`s.
    pub(super) fn bytes(&mut self, depth: usize) -> Option<Place> {
        let words = self.any_pointer().filter(|pointer| pointer.to == UINT)?;
        let ty = Type::Number("uchar").pointer(words.space, words.is_const, 4 * words.length);
        Some(Place::value(
            format!(
                "(({}){})",
                self.type_name(&ty),
                self.pointer(&words, depth)?
            ),
            ty,
        ))
    }

    /// A number that comes of comparing or subtracting pointers.
    pub(super) fn comparison(&mut self, depth: usize) -> Option<String> {
        if let Some([stored, address]) = self
            .one_in(3)
            .then(|| self.rng.choice(self.stored.clone()))
            .flatten()
        {
            return Some(format!(
                "(uint)({stored} {} {address})",
                self.pick(&["==", "!=", "<="])
            ));
        }
        if self.one_in(4) {
            let place = self.place(&|access| matches!(access.ty, Type::Pointer(_)), depth)?;
            return Some(format!("(uint)!{}", place.text));
        }
        let want = self.any_pointer()?;
        let first = self.pointer(&want, depth)?;
        Some(if self.rng.bool() {
            format!(
                "(uint)({first} {} {})",
                self.pick(&["==", "!="]),
                self.pointer(&want, depth)?
            )
        } else {
            // Only pointers into one array have an order.
            let [left, right] = [(); 2].map(|()| self.index(want.length + 1, 0));
            format!(
                "(uint)(({first} + {left}) {} ({first} + {right}))",
                self.pick(&["-", "<", ">="])
            )
        })
    }
}
