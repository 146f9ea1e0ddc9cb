//! The numbers in a test's header, as the bytes that a kernel sees.

use half::f16;
use symbols_source::layout::Scalar;

use crate::Result;

/// The bits of the number that `word` spells.
fn encode(scalar: Scalar, word: &str) -> Result<u64> {
    Ok(match scalar {
        Scalar::Half => f16::from_f64(real(word)?).to_bits().into(),
        Scalar::Float => (real(word)? as f32).to_bits().into(),
        Scalar::Double => real(word)?.to_bits(),
        _ => integer(word)? as u64,
    })
}

fn agrees(scalar: Scalar, actual: u64, expected: u64, tolerance: Tolerance) -> bool {
    let unused_bits = 64 - 8 * scalar.size_bytes();
    let signed = |bits: u64| (bits << unused_bits) as i64 >> unused_bits;
    let values = match scalar {
        Scalar::Half => [actual, expected].map(|bits| f16::from_bits(bits as u16).to_f64()),
        Scalar::Float => [actual, expected].map(|bits| f32::from_bits(bits as u32).into()),
        Scalar::Double => [actual, expected].map(f64::from_bits),
        _ => {
            let (Tolerance::Absolute(most) | Tolerance::Ulps(most)) = tolerance;
            return signed(actual.wrapping_sub(expected)).unsigned_abs() <= most as u64;
        }
    };
    match (values, tolerance) {
        ([a, b], _) if !a.is_finite() || !b.is_finite() => a == b || (a.is_nan() && b.is_nan()),
        ([a, b], Tolerance::Absolute(most)) => (a - b).abs() <= most,
        ([a, b], Tolerance::Ulps(most)) => a == b || actual.abs_diff(expected) <= most as u64,
    }
}

fn integer(word: &str) -> Result<i128> {
    let word = word.to_lowercase();
    Ok(if word.contains("0x") {
        i128::from_str_radix(&word.replacen("0x", "", 1), 16)?
    } else {
        word.parse()?
    })
}

fn real(word: &str) -> Result<f64> {
    let word = word.to_lowercase();
    let Some((sign, digits)) = word.split_once("0x") else {
        return Ok(word.parse()?);
    };
    let (mantissa, exponent) = digits.split_once('p').unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let scale = exponent.parse::<i32>()? - 4 * fraction.len() as i32;
    let size =
        u64::from_str_radix(&[whole, fraction].concat(), 16)? as f64 * f64::from(scale).exp2();
    Ok(if sign == "-" { -size } else { size })
}

#[derive(Clone, Copy)]
pub enum Tolerance {
    Absolute(f64),
    Ulps(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Type {
    pub fn parse(name: &str) -> Result<Self> {
        let (base, lanes) = name.split_at(
            name.find(|c: char| c.is_ascii_digit())
                .unwrap_or(name.len()),
        );
        let scalar = Scalar::ALL
            .into_iter()
            .find(|scalar| scalar.name().eq_ignore_ascii_case(base))
            .ok_or(format!("unknown type `{name}`"))?;
        Ok(Self {
            scalar,
            lanes: if lanes.is_empty() { 1 } else { lanes.parse()? },
        })
    }

    pub fn size_bytes(self) -> usize {
        self.scalar.size_bytes() * self.lanes.next_power_of_two()
    }

    /// Where the numbers of `length` elements lie. A vector of three has a gap after it.
    fn places(self, length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        let size_bytes = self.scalar.size_bytes();
        let start =
            move |index| index / self.lanes * self.size_bytes() + index % self.lanes * size_bytes;
        (0..length * self.lanes)
            .map(start)
            .map(move |start| start..start + size_bytes)
    }

    /// `length` elements, with `words` repeated to fill them.
    pub fn encode(self, length: usize, words: &[&str]) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length * self.size_bytes()];
        for (place, word) in self.places(length).zip(words.iter().cycle()) {
            let bits = encode(self.scalar, word).map_err(|error| format!("`{word}`: {error}"))?;
            bytes[place.clone()].copy_from_slice(&bits.to_le_bytes()[..place.len()]);
        }
        Ok(bytes)
    }

    pub fn compare(self, actual: &[u8], expected: &[u8], tolerance: Tolerance) -> Result<()> {
        let bits = |bytes: &[u8]| {
            bytes
                .iter()
                .rev()
                .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
        };
        for (index, place) in self.places(expected.len() / self.size_bytes()).enumerate() {
            let (actual, expected) = (bits(&actual[place.clone()]), bits(&expected[place]));
            if !agrees(self.scalar, actual, expected, tolerance) {
                return Err(format!("number {index} is {actual:#x}, not {expected:#x}").into());
            }
        }
        Ok(())
    }
}
