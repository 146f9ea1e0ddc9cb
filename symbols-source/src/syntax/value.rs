//! Numbers with OpenCL C's types and arithmetic.
//!
//! An operation gives `None` where compilers could disagree: signed overflow, a shift or conversion out of range,
//! division by zero, and NaN.

use crate::layout::Scalar;
use crate::text::literal;
use crate::text::names::{Name, n};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// The number is always within the scalar's range.
    Integer(i128, Scalar),
    Float(f32),
    Double(f64),
}

/// `value` modulo the range of an integer type.
fn wrap(value: i128, scalar: Scalar) -> i128 {
    let unused_bits = 128 - 8 * scalar.size_bytes();
    let high = value << unused_bits;
    if scalar.is_unsigned() {
        (high as u128 >> unused_bits) as i128
    } else {
        high >> unused_bits
    }
}

impl Value {
    pub fn int(value: i32) -> Self {
        Self::Integer(value.into(), Scalar::Int)
    }

    /// An integer of this type, if that can hold it.
    pub fn exact(value: i128, scalar: Scalar) -> Option<Self> {
        (wrap(value, scalar) == value).then_some(Self::Integer(value, scalar))
    }

    /// A number literal. Without `has_doubles`, compilers read `0.1` as a double and then round it to a float.
    pub fn number(text: &str, has_doubles: bool) -> Option<Self> {
        if let Some(literal::Integer {
            value,
            is_decimal,
            is_unsigned,
            longs,
        }) = literal::integer(text)
        {
            let value = i128::try_from(value).ok()?;
            // The literal has the first type that its form allows and that holds it (C99 6.4.4.1).
            let is_allowed = |scalar: &Scalar| {
                if scalar.is_unsigned() {
                    is_unsigned || !is_decimal
                } else {
                    !is_unsigned
                }
            };
            let by_rank = [Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong];
            let long_enough = by_rank.into_iter().skip(2 * longs);
            return long_enough
                .filter(is_allowed)
                .find_map(|scalar| Self::exact(value, scalar));
        }
        Some(match text.strip_suffix(['f', 'F']) {
            Some(digits) => Self::Float(literal::float(digits)?),
            None if has_doubles => Self::Double(literal::double(text)?),
            None => Self::Float(literal::double(text)? as f32),
        })
    }

    /// The macros whose value and type are the same on every driver.
    pub fn standard_macro(name: &str) -> Option<Self> {
        Some(match name {
            "CHAR_BIT" => Self::int(8),
            "CHAR_MAX" | "SCHAR_MAX" => Self::int(i8::MAX.into()),
            "CHAR_MIN" | "SCHAR_MIN" => Self::int(i8::MIN.into()),
            "UCHAR_MAX" => Self::int(u8::MAX.into()),
            "SHRT_MAX" => Self::int(i16::MAX.into()),
            "SHRT_MIN" => Self::int(i16::MIN.into()),
            "USHRT_MAX" => Self::int(u16::MAX.into()),
            "INT_MAX" => Self::int(i32::MAX),
            "INT_MIN" => Self::int(i32::MIN),
            "UINT_MAX" => Self::Integer(u32::MAX.into(), Scalar::UInt),
            "FLT_MAX" => Self::Float(f32::MAX),
            "FLT_MIN" => Self::Float(f32::MIN_POSITIVE),
            "FLT_EPSILON" => Self::Float(f32::EPSILON),
            "INFINITY" => Self::Float(f32::INFINITY),
            "M_PI_F" => Self::Float(std::f32::consts::PI),
            "M_E_F" => Self::Float(std::f32::consts::E),
            "M_SQRT2_F" => Self::Float(std::f32::consts::SQRT_2),
            _ => return None,
        })
    }

    pub fn is_true(self) -> bool {
        match self {
            Self::Integer(value, _) => value != 0,
            Self::Float(value) => value != 0.0,
            Self::Double(value) => value != 0.0,
        }
    }

    pub fn convert(self, to: Scalar) -> Option<Self> {
        Some(match (self, to) {
            (_, Scalar::Half) => return None,
            (Self::Integer(value, _), Scalar::Float) => Self::Float(value as f32),
            (Self::Integer(value, _), Scalar::Double) => Self::Double(value as f64),
            (Self::Integer(value, _), _) => Self::Integer(wrap(value, to), to),
            (Self::Float(value), _) => return Self::Double(value.into()).convert(to),
            (Self::Double(value), Scalar::Float) => Self::Float(value as f32),
            (Self::Double(_), Scalar::Double) => self,
            (Self::Double(value), _) => return Self::exact(value as i128, to),
        })
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Integer(_, scalar) => scalar,
            Self::Float(_) => Scalar::Float,
            Self::Double(_) => Scalar::Double,
        }
    }

    /// Its type after the integer promotions.
    fn promoted_type(self) -> Scalar {
        if self.scalar().size_bytes() < 4 {
            Scalar::Int
        } else {
            self.scalar()
        }
    }

    /// The usual arithmetic conversions. [`Scalar`] lists the promoted types in order of rank.
    pub fn balanced(a: Self, b: Self) -> Option<(Self, Self)> {
        let common = Scalar::ALL[(a.promoted_type() as usize).max(b.promoted_type() as usize)];
        a.convert(common).zip(b.convert(common))
    }

    /// Unsigned arithmetic wraps, and signed overflow has no value.
    fn integer_result(value: i128, scalar: Scalar) -> Option<Self> {
        if scalar.is_unsigned() {
            Some(Self::Integer(wrap(value, scalar), scalar))
        } else {
            Self::exact(value, scalar)
        }
    }

    pub fn unary(self, operator: Name) -> Option<Self> {
        match (operator, self.convert(self.promoted_type())?) {
            (n::BANG, _) => Some(Self::int((!self.is_true()).into())),
            (n::PLUS, promoted) => Some(promoted),
            (n::MINUS, Self::Integer(value, scalar)) => Self::integer_result(-value, scalar),
            (n::MINUS, Self::Float(value)) => Some(Self::Float(-value)),
            (n::MINUS, Self::Double(value)) => Some(Self::Double(-value)),
            (n::TILDE, Self::Integer(value, scalar)) => Self::integer_result(!value, scalar),
            _ => None,
        }
    }

    pub fn binary(self, operator: Name, right: Self) -> Option<Self> {
        let (a, b) = Self::balanced(self, right)?;
        let order = match (a, b) {
            (Self::Integer(a, _), Self::Integer(b, _)) => a.cmp(&b),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b)?,
            (Self::Double(a), Self::Double(b)) => a.partial_cmp(&b)?,
            _ => return None,
        };
        let truth = match operator {
            n::OR => a.is_true() || b.is_true(),
            n::AND => a.is_true() && b.is_true(),
            n::EQ => order.is_eq(),
            n::NE => order.is_ne(),
            n::LT => order.is_lt(),
            n::GT => order.is_gt(),
            n::LE => order.is_le(),
            n::GE => order.is_ge(),
            n::SHL | n::SHR => return self.shift(operator, right),
            _ => return a.arithmetic(operator, b),
        };
        Some(Self::int(truth.into()))
    }

    fn shift(self, operator: Name, count: Self) -> Option<Self> {
        let (Self::Integer(value, _), Self::Integer(count, _)) = (self, count) else {
            return None;
        };
        let scalar = self.promoted_type();
        let count = usize::try_from(count)
            .ok()
            .filter(|&count| count < 8 * scalar.size_bytes())?;
        let shifted = if operator == n::SHL {
            value << count
        } else {
            value >> count
        };
        Some(Self::Integer(wrap(shifted, scalar), scalar))
    }

    fn arithmetic(self, operator: Name, right: Self) -> Option<Self> {
        let real = |a: f64, b: f64| {
            let result = match operator {
                n::PLUS => a + b,
                n::MINUS => a - b,
                n::STAR => a * b,
                n::SLASH if b != 0.0 => a / b,
                _ => return None,
            };
            (!result.is_nan()).then_some(result)
        };
        match (self, right) {
            // A double has over twice a float's precision, so rounding twice gives the float operation's result.
            (Self::Float(a), Self::Float(b)) => Some(Self::Float(real(a.into(), b.into())? as f32)),
            (Self::Double(a), Self::Double(b)) => real(a, b).map(Self::Double),
            (Self::Integer(a, scalar), Self::Integer(b, _)) => {
                let result = match operator {
                    n::PLUS => a + b,
                    n::MINUS => a - b,
                    n::STAR => a.wrapping_mul(b),
                    n::SLASH => a.checked_div(b)?,
                    n::PERCENT => a.checked_rem(b)?,
                    n::AMP => a & b,
                    n::PIPE => a | b,
                    _ => a ^ b,
                };
                Self::integer_result(result, scalar)
            }
            _ => None,
        }
    }
}
