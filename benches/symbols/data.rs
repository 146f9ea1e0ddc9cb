//! Inputs, which `cuda.cu` makes in the same way, and the choice of results to check.

pub const SAMPLES: usize = 256;
/// The size of a one-dimensional work-group.
pub const GROUP: usize = 256;

pub fn word(seed: u32, index: usize) -> u32 {
    let hash = seed
        .wrapping_mul(0x9e37_79b9)
        .wrapping_add(index as u32 + 1)
        .wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 15).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

/// At least 0, and less than 1.
pub fn fraction(seed: u32, index: usize) -> f32 {
    (word(seed, index) >> 8) as f32 / 16_777_216.0
}

pub fn series<T>(make: impl Fn(u32, usize) -> T, seed: u32, length: usize) -> Vec<T> {
    (0..length).map(|index| make(seed, index)).collect()
}

/// Evenly spread, from the first element to the last.
pub fn sample_indices(length: usize) -> impl Iterator<Item = usize> {
    (0..SAMPLES).map(move |sample| sample * (length - 1) / (SAMPLES - 1))
}

/// Adds a value to a digest, as the kernels do.
pub fn fold(digest: u32, value: u32) -> u32 {
    digest.wrapping_mul(31).wrapping_add(value)
}

pub fn widen<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Vec<f64> {
    values.into_iter().map(Into::into).collect()
}
