//! What the code of `#[derive(DeviceType)]` calls.

use std::fmt::Display;

use super::{DeviceType, write_value};

/// What kernels call a generic type, such as `Grid_float_4` for `Grid<f32, 4>`.
pub fn generic_name(name: &str, arguments: &[&dyn Display]) -> String {
    let mut name = name.to_owned();
    for argument in arguments {
        let text = argument
            .to_string()
            .replace('*', "ptr")
            .replace('-', "minus ");
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        for word in words.filter(|word| !word.is_empty()) {
            name.push('_');
            name.push_str(word);
        }
    }
    name
}

/// The largest of the numbers.
pub const fn most(numbers: &[usize]) -> usize {
    let mut most = 0;
    let mut index = 0;
    while index < numbers.len() {
        if numbers[index] > most {
            most = numbers[index];
        }
        index += 1;
    }
    most
}

/// Writes a field of `whole` at its offset.
pub fn write_field<W, T: DeviceType>(whole: &W, field: &T, out: &mut [u8]) {
    let offset_bytes = std::ptr::from_ref(field).addr() - std::ptr::from_ref(whole).addr();
    write_value(field, &mut out[offset_bytes..]);
}

/// A field of an enum's variant.
pub struct FieldLayout {
    size_bytes: usize,
    host_align_bytes: usize,
    device_align_bytes: usize,
}

impl FieldLayout {
    /// The layout of a field of the type `T`.
    pub const fn of<T: DeviceType>() -> Self {
        Self {
            size_bytes: size_of::<T>(),
            host_align_bytes: align_of::<T>(),
            device_align_bytes: T::ALIGN_BYTES,
        }
    }
}

/// Whether the device lays out the `#[repr(C, Tag)]` enum `E`, whose variants have these fields, as Rust does.
pub const fn variants_agree<E, Tag>(variants: &[&[FieldLayout]]) -> bool {
    let mut host_align_bytes = 1;
    let mut device_align_bytes = 1;
    let mut variant = 0;
    while variant < variants.len() {
        let mut end_bytes = 0_usize;
        let mut index = 0;
        while index < variants[variant].len() {
            let field = &variants[variant][index];
            end_bytes = end_bytes.next_multiple_of(field.host_align_bytes);
            if !end_bytes.is_multiple_of(field.device_align_bytes) {
                return false;
            }
            end_bytes += field.size_bytes;
            host_align_bytes = most(&[host_align_bytes, field.host_align_bytes]);
            device_align_bytes = most(&[device_align_bytes, field.device_align_bytes]);
            index += 1;
        }
        variant += 1;
    }
    let variants_offset_bytes = size_of::<Tag>().next_multiple_of(host_align_bytes);
    variants_offset_bytes.is_multiple_of(device_align_bytes)
        && size_of::<E>().is_multiple_of(device_align_bytes)
}
