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
        for entry in self
            .manifest
            .symbols
            .iter()
            .filter(|entry| !entry.is_forgotten)
        {
            let block = entry
                .value
                .block()
                .map_or(&[][..], |block| self.blocks[block].as_ref());
            // Each symbol keeps to one line, even in `{:#?}`.
            list.field(
                &entry.name,
                &format_args!(
                    "{}",
                    describe(&self.manifest, entry, block).unwrap_or_else(|| "?".to_owned())
                ),
            );
        }
        list.finish()
    }
}

/// `None` wherever a file does not make sense.
fn describe(manifest: &Manifest, entry: &Entry, block: &[u8]) -> Option<String> {
    let (element, show) = (entry.shape.element(), |shape, bytes, shown| {
        value(manifest, shape, bytes, shown)
    });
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
            let (mut bounds, element_bytes) = (
                block
                    .chunks_exact(size_of::<u64>())
                    .map(bytemuck::pod_read_unaligned::<u64>),
                element.size_bytes()?,
            );
            let starts: Vec<_> = bounds
                .by_ref()
                .take(rows.min(SHOWN) + 1)
                .map(|index| (index as usize).saturating_mul(element_bytes))
                .collect();
            list(rows, SHOWN / 2, |row| {
                elements(
                    manifest,
                    element,
                    block.get(*starts.get(row)?..*starts.get(row + 1)?)?,
                    SHOWN / 4,
                )
            })?
        }
        (
            &Value::Scratch {
                value_bytes,
                count,
                is_interleaved,
                ..
            },
            _,
        ) => list(count, SHOWN / 2, |owner| {
            let unit_bytes = if is_interleaved {
                innermost(element).size_bytes()?.max(1)
            } else {
                value_bytes.max(1)
            };
            let own: Vec<_> = block
                .chunks(unit_bytes)
                .skip(owner)
                .step_by(count)
                .flatten()
                .copied()
                .collect();
            value(manifest, &entry.shape, &own, SHOWN / 4)
        })?,
        (stored, _) => show(
            &entry.shape,
            block.get(stored.elements(block.len(), 1))?,
            SHOWN,
        )?,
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
    items.extend((length > shown).then(|| format!("... {length} in all")));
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
        Shape::Bool => ["false", "true"]
            .get(usize::from(bytes[0]))
            .map_or_else(|| format!("invalid {}", bytes[0]), |&it| it.to_owned()),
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
            is_enum, fields, ..
        } => {
            let field = |(_, offset_bytes, shape): &(String, usize, Shape)| {
                value(manifest, shape, bytes.get(*offset_bytes..)?, shown)
            };
            if *is_enum {
                let variant = field(fields.first()?)?;
                return fields
                    .iter()
                    .find(|(name, ..)| *name == variant)
                    .map_or(Some(variant.clone()), |own| {
                        Some(format!("{variant} {}", field(own)?))
                    });
            }
            let mut texts = fields
                .iter()
                .take(SHOWN)
                .map(|own| Some(format!("{}: {}", own.0, field(own)?)))
                .collect::<Option<Vec<_>>>()?;
            texts.extend((fields.len() > SHOWN).then(|| "...".to_owned()));
            format!("{{ {} }}", texts.join(", "))
        }
        Shape::Other { .. } => hexadecimal(bytes),
    })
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
