//! Expressions with no side effects, so that the order of evaluation never matters.

use super::Generator;
use super::place::{Access, Place};
use super::types::{Type, UINT};

pub fn is_number(access: &Access) -> bool {
    matches!(access.ty, Type::Number(_))
}

impl Generator {
    pub(super) fn literal(&mut self) -> String {
        format!("{}u", self.rng.u32(..) >> self.pick(&[0, 0, 16, 26]))
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        format!("({} + acc) % 3u", self.expression(depth))
    }

    /// A `uint`.
    pub(super) fn expression(&mut self, depth: usize) -> String {
        let special = depth
            .checked_sub(1)
            .and_then(|depth| match self.rng.u8(..14) {
                0..3 => {
                    let (left, operator) = (
                        self.expression(depth),
                        self.pick(&["+", "-", "^", "+ 3u *"]),
                    );
                    Some(format!("({left} {operator} {})", self.expression(depth)))
                }
                3 => Some(format!(
                    "({} ? {} : {})",
                    self.condition(0),
                    self.expression(0),
                    self.expression(depth)
                )),
                4 | 5 => self.comparison(depth),
                6 => self.call(Some(&UINT), true, depth).map(|call| call.text),
                7 => {
                    let pair = self
                        .any_pointer()
                        .filter(|pointer| pointer.to == UINT && pointer.length == 2)?;
                    Some(format!("LOAD2({})", self.pointer(&pair, depth)?))
                }
                8 => {
                    // A pointer's size depends on the device.
                    let place = self
                        .place(&|_| true, 0)
                        .filter(|place| !self.holds_pointer(&place.access.ty))?;
                    Some(format!("(uint)sizeof({})", place.text))
                }
                _ => None,
            });
        special.unwrap_or_else(|| {
            let place = self
                .place(&is_number, depth)
                .expect("there is always a number");
            as_uint(&place)
        })
    }

    /// Of any type but an array.
    pub(super) fn value(&mut self, ty: &Type, depth: usize) -> Option<String> {
        match (ty, self.rng.u8(..6)) {
            (Type::Number("ulong"), _) => {
                Some(format!("({} * 0x100000003ul)", self.expression(depth)))
            }
            (Type::Number(_), _) => Some(self.expression(depth)),
            (Type::Pointer(pointer), _) => self.pointer(pointer, depth),
            (_, 0) if depth > 0 => {
                let (first, second) = (self.value(ty, depth - 1)?, self.value(ty, 0)?);
                Some(format!("({} ? {first} : {second})", self.condition(0)))
            }
            (_, 1 | 2) if depth > 0 => match self.call(Some(ty), true, depth - 1) {
                Some(call) => Some(call.text),
                None => self.value(ty, 0),
            },
            (_, choice) => match self
                .place(&|access| access.ty == *ty, depth)
                .filter(|_| choice != 3)
            {
                Some(place) => Some(place.text),
                None => Some(format!(
                    "(({}){})",
                    self.type_name(ty),
                    self.initializer(ty, 0)?
                )),
            },
        }
    }

    /// The type of a pointer or a struct.
    pub(super) fn any_compound_type(&mut self) -> Option<Type> {
        match self.rng.u8(..6) {
            0 => Some(Type::Record(self.rng.usize(..self.records.len()))),
            1 => Some(
                self.route(&|access| matches!(access.ty, Type::Record(_)))?
                    .access
                    .ty,
            ),
            _ => Some(Type::Pointer(self.any_pointer()?.into())),
        }
    }

    /// A pointer or a struct that is not a variable, for a path to start from.
    pub(super) fn any_value(&mut self, depth: usize) -> Option<Place> {
        match self.rng.u8(..5) {
            0 => self.bytes(depth),
            1 => self.call(None, true, depth),
            _ => {
                let ty = self.any_compound_type()?;
                Some(Place::value(self.value(&ty, depth + 1)?, ty))
            }
        }
    }
}

/// All of a number's bits count.
pub fn as_uint(place: &Place) -> String {
    match place.access.ty {
        Type::Number("uint") => place.text.clone(),
        Type::Number("ulong") => format!("(uint)({} % 4294967291ul)", place.text),
        _ => format!("(uint){}", place.text),
    }
}
