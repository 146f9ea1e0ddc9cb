//! What the code of `#[derive(DeviceType)]` calls.

use std::fmt::Display;

use super::{DeviceType, write_value};

/// What kernels call a generic type, such as `Grid_float_4` for `Grid<f32, 4>`.
pub fn generic_name(name: &str, arguments: &[&dyn Display]) -> String {
    let spell = |argument: &&dyn Display| {
        argument
            .to_string()
            .replace('*', "ptr")
            .replace('-', "minus ")
    };
    let texts: Vec<_> = arguments.iter().map(spell).collect();
    let words = texts
        .iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()))
        .filter(|word| !word.is_empty());
    words.fold(name.to_owned(), |name, word| format!("{name}_{word}"))
}

/// The largest of the numbers.
pub const fn most(numbers: &[usize]) -> usize {
    let (mut most, mut index) = (0, 0);
    while index < numbers.len() {
        most = if numbers[index] > most {
            numbers[index]
        } else {
            most
        };
        index += 1;
    }
    most
}

/// Writes a field of `whole` at its offset.
pub fn write_field<W, T: DeviceType>(whole: &W, field: &T, out: &mut [u8]) {
    write_value(
        field,
        &mut out[std::ptr::from_ref(field).addr() - std::ptr::from_ref(whole).addr()..],
    );
}

/// A field of an enum's variant.
pub struct FieldLayout {
    size_bytes: usize,
    host_align_bytes: usize,
    device_align_bytes: usize,
}

impl FieldLayout {
    /// That of a `T`.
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
    let (mut host_align_bytes, mut device_align_bytes, mut variant) = (1, 1, 0);
    while variant < variants.len() {
        let (mut end_bytes, mut index) = (0_usize, 0);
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
    (size_of::<Tag>().next_multiple_of(host_align_bytes) | size_of::<E>())
        .is_multiple_of(device_align_bytes)
}
