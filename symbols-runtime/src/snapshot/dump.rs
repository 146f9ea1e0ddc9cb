//! Prints a snapshot's values, shortened.

use std::fmt::{self, Debug, Formatter};

use symbols_source::layout::Scalar;

use super::Snapshot;
use super::manifest::{Entry, Kind, Manifest, Target, Value, read_pointer};
use super::shape::{Shape, scalar};

/// How many elements or fields are shown of a symbol. Each level inside that shows half as many, and at least two.
const SHOWN: usize = 16;

impl Debug for Snapshot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_struct("Snapshot");
        for (_, entry) in self.manifest.remembered() {
            let text = describe(&self.manifest, entry, self.block_of(entry));
            // Each symbol keeps to one line, even in `{:#?}`.
            list.field(
                &entry.name,
                &format_args!("{}", text.as_deref().unwrap_or("?")),
            );
        }
        list.finish()
    }
}

/// Like most functions here, this returns `None` wherever a file does not make sense.
fn describe(manifest: &Manifest, entry: &Entry, block: &[u8]) -> Option<String> {
    Some(match (&entry.value, entry.kind) {
        (Value::Unset, Kind::Buffer | Kind::Image(_) | Kind::Sampler) => "unbound".to_owned(),
        (Value::Unset | Value::Scratch { block: None, .. }, _) => "unset".to_owned(),
        (Value::Zeros { size_bytes }, _) => format!("{size_bytes} bytes of zeros"),
        (Value::Sampler(settings), _) => format!("sampler {settings:x?}"),
        (Value::Image { size, .. }, _) => format!(
            "image of size {size:?} with the bytes {}",
            hexadecimal(block)
        ),
        (&Value::Bytes { rows, .. }, Kind::Ragged) => {
            ragged(manifest, entry.shape.element(), block, rows)?
        }
        (
            &Value::Scratch {
                value_bytes,
                count,
                is_interleaved,
                ..
            },
            _,
        ) => {
            // The groups or items take turns in the block, each with this many bytes at a time.
            let turn_bytes = if is_interleaved {
                innermost(entry.shape.element()).size_bytes()
            } else {
                Some(value_bytes)
            };
            list(count, SHOWN / 2, |owner| {
                let turns = block.chunks(turn_bytes?.max(1)).skip(owner).step_by(count);
                let own: Vec<_> = turns.flatten().copied().collect();
                value(manifest, &entry.shape, &own, SHOWN / 4)
            })?
        }
        (stored, _) => {
            let bytes = block.get(stored.elements(block.len(), 1))?;
            value(manifest, &entry.shape, bytes, SHOWN)?
        }
    })
}

fn ragged(manifest: &Manifest, element: &Shape, block: &[u8], rows: usize) -> Option<String> {
    let element_bytes = element.size_bytes()?;
    let start_bytes = |row: usize| {
        let index: u64 =
            bytemuck::pod_read_unaligned(block.chunks_exact(size_of::<u64>()).nth(row)?);
        Some((index as usize).saturating_mul(element_bytes))
    };
    list(rows, SHOWN / 2, |row| {
        let bytes = block.get(start_bytes(row)?..start_bytes(row + 1)?)?;
        elements(manifest, element, bytes, SHOWN / 4)
    })
}

fn innermost(shape: &Shape) -> &Shape {
    if let Shape::Array(element, _) = shape {
        innermost(element)
    } else {
        shape
    }
}

fn list(length: usize, shown: usize, item: impl Fn(usize) -> Option<String>) -> Option<String> {
    let mut items = (0..length.min(shown))
        .map(item)
        .collect::<Option<Vec<_>>>()?;
    if length > shown {
        items.push(format!("... {length} in all"));
    }
    Some(format!("[{}]", items.join(", ")))
}

fn elements(manifest: &Manifest, element: &Shape, bytes: &[u8], shown: usize) -> Option<String> {
    let size_bytes = element.size_bytes()?;
    list(bytes.len().checked_div(size_bytes)?, shown, |index| {
        value(
            manifest,
            element,
            &bytes[index * size_bytes..][..size_bytes],
            (shown / 2).max(2),
        )
    })
}

fn hexadecimal(bytes: &[u8]) -> String {
    list(bytes.len(), SHOWN, |index| {
        Some(format!("{:02x}", bytes[index]))
    })
    .unwrap_or_default()
}

fn value(manifest: &Manifest, shape: &Shape, bytes: &[u8], shown: usize) -> Option<String> {
    let bytes = bytes.get(..shape.size_bytes().unwrap_or(bytes.len()))?;
    Some(match shape {
        Shape::Bool => match bytes[0] {
            0 => "false".to_owned(),
            1 => "true".to_owned(),
            other => format!("invalid {other}"),
        },
        Shape::Number(name) => number(scalar(name)?, bytes),
        Shape::Vector(name, lanes) => {
            let lane = scalar(name)?;
            let lanes: Vec<_> = bytes
                .chunks_exact(lane.size_bytes())
                .take(*lanes)
                .map(|bytes| number(lane, bytes))
                .collect();
            format!("({})", lanes.join(", "))
        }
        Shape::Enum(name, variants) => {
            let stored = number(scalar(name)?, bytes);
            variants
                .iter()
                .find(|(_, value)| *value == stored)
                .map_or_else(|| format!("invalid {stored}"), |(name, _)| name.clone())
        }
        Shape::Pointer(_) => pointer(manifest, bytemuck::pod_read_unaligned(bytes))?,
        Shape::Array(element, _) => elements(manifest, element, bytes, shown)?,
        Shape::Struct {
            is_enum: true,
            fields,
            ..
        } => variant(manifest, fields, bytes, shown)?,
        Shape::Struct { fields, .. } => record(manifest, fields, bytes, shown)?,
        Shape::Other { .. } => hexadecimal(bytes),
    })
}

/// A field's name, offset and shape.
type Field = (String, usize, Shape);

/// Shows one of Rust's enums with data. Its first field is the tag, and a variant's data is in the field of its name.
fn variant(manifest: &Manifest, fields: &[Field], bytes: &[u8], shown: usize) -> Option<String> {
    let show = |(_, offset_bytes, shape): &Field| {
        value(manifest, shape, bytes.get(*offset_bytes..)?, shown)
    };
    let name = show(fields.first()?)?;
    match fields.iter().find(|(own, ..)| *own == name) {
        Some(data) => Some(format!("{name} {}", show(data)?)),
        None => Some(name),
    }
}

fn record(manifest: &Manifest, fields: &[Field], bytes: &[u8], shown: usize) -> Option<String> {
    let mut texts = Vec::new();
    for (name, offset_bytes, shape) in fields.iter().take(SHOWN) {
        let text = value(manifest, shape, bytes.get(*offset_bytes..)?, shown)?;
        texts.push(format!("{name}: {text}"));
    }
    if fields.len() > SHOWN {
        texts.push("...".to_owned());
    }
    Some(format!("{{ {} }}", texts.join(", ")))
}

fn number(scalar: Scalar, bytes: &[u8]) -> String {
    match scalar {
        Scalar::Float => format!("{:?}", bytemuck::pod_read_unaligned::<f32>(bytes)),
        Scalar::Double => format!("{:?}", bytemuck::pod_read_unaligned::<f64>(bytes)),
        #[cfg(feature = "half")]
        Scalar::Half => format!(
            "{:?}",
            half::f16::from_bits(bytemuck::pod_read_unaligned(bytes))
        ),
        _ if scalar.is_integer() => scalar.integer(bytes).to_string(),
        _ => hexadecimal(bytes),
    }
}

fn pointer(manifest: &Manifest, bits: u64) -> Option<String> {
    let Some((target, offset_bytes)) = read_pointer(bits) else {
        return Some(if bits == 0 {
            "null".to_owned()
        } else {
            format!("{bits:#x}")
        });
    };
    Some(match *manifest.targets.get(target)? {
        Target::Symbol(symbol) | Target::Between(_, symbol) => {
            format!("&{} + {offset_bytes} bytes", manifest.symbols[symbol].name)
        }
        Target::Tables { program, .. } => {
            format!(
                "byte {offset_bytes} of the tables of {}",
                manifest.programs[program].name
            )
        }
    })
}
