//! The values of number, character and string literals.

/// An integer literal, before it has been given a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub value: u128,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// The number of `l`s in the suffix.
    pub longs: usize,
}

pub fn integer(text: &str) -> Option<Integer> {
    // Nearly every number in a large table is a plain decimal one.
    if text.starts_with(|first| matches!(first, '1'..='9'))
        && let Ok(value) = text.parse::<u64>()
    {
        return Some(Integer {
            value: value.into(),
            is_decimal: true,
            is_unsigned: false,
            longs: 0,
        });
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[digits.len()..];
    let after_unsigned = suffix
        .strip_prefix(['u', 'U'])
        .or(suffix.strip_suffix(['u', 'U']));
    let longs = match after_unsigned.unwrap_or(suffix) {
        "" => 0,
        "l" | "L" => 1,
        "ll" | "LL" => 2,
        _ => return None,
    };
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    Some(Integer {
        value: u128::from_str_radix(digits, radix).ok()?,
        is_decimal: radix == 10,
        is_unsigned: after_unsigned.is_some(),
        longs,
    })
}

/// The value of a character constant. `char` is signed in OpenCL C.
pub fn character(text: &str) -> Option<i32> {
    match unquote(text, '\'')?[..] {
        [byte] => Some(i32::from(byte as i8)),
        ref bytes @ [_, _, ..] if text.is_ascii() => Some(
            bytes
                .iter()
                .fold(0, |value, &byte| value << 8 | i32::from(byte)),
        ),
        _ => None,
    }
}

/// The bytes of a string literal, without the final zero.
pub fn string(text: &str) -> Option<Vec<u8>> {
    unquote(text, '"')
}

/// `text` as a string literal.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            // The driver would read two question marks as the start of a trigraph.
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            _ if character.is_ascii_control() => {
                literal.push_str(&format!("\\{:03o}", character as u32))
            }
            _ => literal.push(character),
        }
    }
    literal + "\""
}

/// Any bytes as a string literal.
pub fn quote_bytes(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(spell).collect::<String>())
}

/// The bytes between the quotes, with each escape replaced by what it stands for.
fn unquote(text: &str, quote: char) -> Option<Vec<u8>> {
    let mut rest = text.strip_prefix(quote)?.strip_suffix(quote)?;
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let letter = escape.bytes().next()?;
        let (value, after) = match letter {
            b'0'..=b'7' => leading_digits(escape, 8, 3)?,
            b'x' => leading_digits(&escape[1..], 16, usize::MAX)?,
            b'u' => leading_digits(&escape[1..], 16, 4)?,
            b'U' => leading_digits(&escape[1..], 16, 8)?,
            _ => (simple_escape(letter)?.into(), &escape[1..]),
        };
        if matches!(letter, b'u' | b'U') {
            bytes.extend(char::from_u32(value)?.encode_utf8(&mut [0; 4]).bytes());
        } else {
            bytes.push(u8::try_from(value).ok()?);
        }
        rest = after;
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}

/// The byte that a backslash and this letter stand for.
fn simple_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'\\' | b'\'' | b'"' | b'?' => letter,
        _ => return None,
    })
}

/// The value of up to `most` digits at the start of `text`, and what follows them.
fn leading_digits(text: &str, radix: u32, most: usize) -> Option<(u32, &str)> {
    let count = text
        .chars()
        .take(most)
        .take_while(|c| c.is_digit(radix))
        .count();
    let (digits, rest) = text.split_at(count);
    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}

/// A floating literal without its suffix, rounded once to a float.
pub fn float(text: &str) -> Option<f32> {
    match hex_digits(text) {
        Some(digits) => {
            hex_float(digits, f32::MANTISSA_DIGITS, 8).map(|bits| f32::from_bits(bits as u32))
        }
        None => decimal(text),
    }
}

/// A floating literal without its suffix, as a double.
pub fn double(text: &str) -> Option<f64> {
    match hex_digits(text) {
        Some(digits) => hex_float(digits, f64::MANTISSA_DIGITS, 11).map(f64::from_bits),
        None => decimal(text),
    }
}

/// The bits of the `half` nearest to a finite `value`.
pub fn half(value: f64) -> Option<u16> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = value.abs().to_bits();
    let exponent = (bits >> FRACTION_BITS) as i32 - 1023;
    let fraction = bits & ((1 << FRACTION_BITS) - 1);
    let magnitude = hex_float(&format!("1.{fraction:013x}p{exponent}"), 11, 5)?;
    Some(magnitude as u16 | u16::from(value.is_sign_negative()) << 15)
}

fn decimal<T: std::str::FromStr>(text: &str) -> Option<T> {
    let is_floating = text.contains(['.', 'e', 'E']);
    if is_floating { text.parse().ok() } else { None }
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// The bits of the IEEE 754 number that is nearest to a text such as `1.8p3`. Ties go to the even one. `precision` counts
/// the significand's bits, with the leading one.
fn hex_float(text: &str, precision: u32, exponent_bits: u32) -> Option<u64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 100 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Far below the rounding position, all that matters is whether a digit is zero.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    if significand == 0 {
        return (whole.len() + fraction.len() > 0).then_some(0);
    }
    let infinity = ((1_u128 << exponent_bits) - 1) << (precision - 1);
    // `unit` is the exponent of the result's last bit, and `least_unit` is that of a subnormal number's.
    let least_unit = 3 - (1 << (exponent_bits - 1)) - i64::from(precision);
    let significand_bits = i64::from(significand.ilog2() + 1);
    let unit = (exponent + significand_bits - i64::from(precision)).max(least_unit);
    let rounded = match unit - exponent {
        dropped @ ..=0 => significand << -dropped,
        dropped @ 1..120 => {
            let almost_half = (1 << (dropped - 1)) - 1;
            let last_kept_bit = significand >> dropped & 1;
            (significand + almost_half + last_kept_bit) >> dropped
        }
        _ => 0,
    };
    // The significand's leading bit adds one to the exponent field, and so does a carry out of it.
    let exponent_field = ((unit - least_unit) as u128) << (precision - 1);
    Some((exponent_field + rounded).min(infinity) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_floats_round_to_even() {
        assert_eq!(float("0x1.8p1"), Some(3.0));
        assert_eq!(float("0x1.000001p0"), Some(1.0));
        assert_eq!(float("0x1.000003p0"), Some(1.0 + 2.0 * f32::EPSILON));
        assert_eq!(
            float("0x1.00000100000000000000000000000000000001p0"),
            Some(1.0 + f32::EPSILON)
        );
        assert_eq!(float("0x1p-149").map(f32::to_bits), Some(1));
        assert_eq!(float("0x1p-150"), Some(0.0));
        assert_eq!(float("0x1.fffffep127"), Some(f32::MAX));
        assert_eq!(float("0x1.ffffffp127"), Some(f32::INFINITY));
        assert_eq!(double("0x1p-1022"), Some(f64::MIN_POSITIVE));
        assert_eq!(double("0x1.8"), None);
    }

    #[test]
    fn quoting_round_trips() {
        for text in ["a\\b\"c", "line\nbreak", "what???/", "Größe\x017"] {
            assert_eq!(string(&quote(text)).as_deref(), Some(text.as_bytes()));
            assert!(!quote(text).contains("??"));
        }
    }
}
