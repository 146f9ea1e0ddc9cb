//! The safetensors format: the length of a header as a `u64`, the header in JSON, and then the tensors with no gaps.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::ops::Range;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use symbols_source::layout::Scalar;

pub const METADATA_KEY: &str = "__metadata__";

pub struct Tensor<'a> {
    pub name: &'a str,
    pub number: Scalar,
    pub shape: Vec<usize>,
    pub bytes: &'a [u8],
}

/// What the header has under a tensor's name, or under [`METADATA_KEY`].
#[derive(Default, Serialize, Deserialize)]
struct Member {
    #[serde(skip_serializing_if = "Option::is_none")]
    dtype: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_offsets: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols_snapshot_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    manifest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    xxh3: Option<String>,
}

/// A header as it is read. Other tools may have added any text to the metadata, under any key.
#[derive(Default)]
struct Header {
    metadata: HashMap<String, String>,
    members: Vec<(String, Member)>,
}

impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Header {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map of tensors")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name == METADATA_KEY {
                self.metadata = map.next_value()?;
            } else {
                self.members.push((name, map.next_value()?));
            }
        }
        Ok(self)
    }
}

pub struct Metadata {
    pub version: String,
    pub manifest: String,
    pub checksum: String,
}

fn dtype(number: Scalar) -> &'static str {
    match number {
        Scalar::Char => "I8",
        Scalar::UChar => "U8",
        Scalar::Short => "I16",
        Scalar::UShort => "U16",
        Scalar::Int => "I32",
        Scalar::UInt => "U32",
        Scalar::Long => "I64",
        Scalar::ULong => "U64",
        Scalar::Half => "F16",
        Scalar::Float => "F32",
        Scalar::Double => "F64",
    }
}

pub fn write(
    out: &mut impl Write,
    metadata: Metadata,
    mut tensors: Vec<Tensor<'_>>,
) -> io::Result<()> {
    // With the widest numbers first, each is aligned.
    tensors.sort_by_key(|tensor| std::cmp::Reverse(tensor.number.size_bytes()));
    let Metadata {
        version,
        manifest,
        checksum,
    } = metadata;
    let (symbols_snapshot_version, manifest, xxh3) =
        (Some(version), Some(manifest), Some(checksum));
    let mut members = BTreeMap::new();
    members.insert(
        METADATA_KEY.to_owned(),
        Member {
            symbols_snapshot_version,
            manifest,
            xxh3,
            ..Member::default()
        },
    );
    let mut end_bytes = 0;
    for Tensor {
        name,
        number,
        shape,
        bytes,
    } in &tensors
    {
        let (dtype, data_offsets) = (
            Some(dtype(*number).to_owned()),
            Some([end_bytes, end_bytes + bytes.len()]),
        );
        members.insert(
            (*name).to_owned(),
            Member {
                dtype,
                shape: Some(shape.clone()),
                data_offsets,
                ..Member::default()
            },
        );
        end_bytes += bytes.len();
    }
    let mut header = serde_json_wasm::to_vec(&members).map_err(io::Error::other)?;
    header.resize(header.len().next_multiple_of(size_of::<u64>()), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    tensors
        .iter()
        .try_for_each(|tensor| out.write_all(tensor.bytes))
}

/// The metadata, and where each tensor is in `file`. An error says what is wrong with "it", the file.
pub fn read(file: &[u8]) -> Result<(Metadata, HashMap<String, Range<usize>>), String> {
    let (length, rest) = file
        .split_first_chunk()
        .ok_or("it is truncated: it has no header")?;
    if rest.first().is_some_and(|&first| first != b'{') {
        return Err("it is corrupt, or no safetensors file".to_owned());
    }
    let header = usize::try_from(u64::from_le_bytes(*length))
        .ok()
        .and_then(|length| rest.get(..length));
    let header = header.ok_or("it is truncated, or the length of its header is corrupt")?;
    let Header {
        mut metadata,
        mut members,
    } = serde_json_wasm::from_slice(header)
        .map_err(|cause| format!("its header is corrupt: {cause}"))?;
    let version = metadata.remove("symbols_snapshot_version");
    let version = version.ok_or("it is corrupt, or no snapshot: its metadata has no version")?;
    let (first_byte, mut end_bytes) = (length.len() + header.len(), 0);
    let mut tensors = HashMap::new();
    members.sort_by_key(|(_, member)| member.data_offsets);
    for (name, member) in members {
        let number = Scalar::ALL
            .into_iter()
            .find(|&number| Some(dtype(number)) == member.dtype.as_deref());
        let size_bytes = number.zip(member.shape).and_then(|(number, shape)| {
            shape
                .into_iter()
                .try_fold(number.size_bytes(), usize::checked_mul)
        });
        let [start, end] = member
            .data_offsets
            .filter(|&[start, end]| {
                start == end_bytes && start <= end && Some(end - start) == size_bytes
            })
            .ok_or_else(|| format!("its header is corrupt: `{name}` has a wrong place or size"))?;
        if end > file.len() - first_byte {
            return Err(format!(
                "it is truncated: it ends before the end of `{name}`"
            ));
        }
        end_bytes = end;
        tensors.insert(name, first_byte + start..first_byte + end);
    }
    if first_byte + end_bytes != file.len() {
        return Err("it is corrupt: it goes on after its last tensor".to_owned());
    }
    Ok((
        Metadata {
            version,
            manifest: metadata.remove("manifest").unwrap_or_default(),
            checksum: metadata.remove("xxh3").unwrap_or_default(),
        },
        tensors,
    ))
}
