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
    let own = Member {
        symbols_snapshot_version: Some(metadata.version),
        manifest: Some(metadata.manifest),
        xxh3: Some(metadata.checksum),
        ..Member::default()
    };
    let mut members = BTreeMap::from([(METADATA_KEY.to_owned(), own)]);
    let mut start_bytes = 0;
    for tensor in &tensors {
        let end_bytes = start_bytes + tensor.bytes.len();
        let member = Member {
            dtype: Some(dtype(tensor.number).to_owned()),
            shape: Some(tensor.shape.clone()),
            data_offsets: Some([start_bytes, end_bytes]),
            ..Member::default()
        };
        members.insert(tensor.name.to_owned(), member);
        start_bytes = end_bytes;
    }
    let mut header = serde_json_wasm::to_vec(&members).map_err(io::Error::other)?;
    header.resize(header.len().next_multiple_of(size_of::<u64>()), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    tensors
        .iter()
        .try_for_each(|tensor| out.write_all(tensor.bytes))
}

/// What a file's header says.
pub struct Contents {
    pub metadata: Metadata,
    /// Where each tensor is in the file.
    pub tensors: BTreeMap<String, Range<usize>>,
}

/// An error says what is wrong with "it", the file.
pub fn read(file: &[u8]) -> Result<Contents, String> {
    let (length, rest) = file
        .split_first_chunk()
        .ok_or("it is truncated: it has no header")?;
    if rest.first().is_some_and(|&first| first != b'{') {
        return Err("it is corrupt, or no safetensors file".to_owned());
    }
    let json = usize::try_from(u64::from_le_bytes(*length))
        .ok()
        .and_then(|length| rest.get(..length));
    let json = json.ok_or("it is truncated, or the length of its header is corrupt")?;
    let mut header: Header = serde_json_wasm::from_slice(json)
        .map_err(|cause| format!("its header is corrupt: {cause}"))?;
    let version = header.metadata.remove("symbols_snapshot_version");
    let metadata = Metadata {
        version: version.ok_or("it is corrupt, or no snapshot: its metadata has no version")?,
        manifest: header.metadata.remove("manifest").unwrap_or_default(),
        checksum: header.metadata.remove("xxh3").unwrap_or_default(),
    };
    let tensors = locate_tensors(header.members, length.len() + json.len()..file.len())?;
    Ok(Contents { metadata, tensors })
}

/// Checks that the tensors fill `data`, the part of the file after the header, with no gap and no overlap.
fn locate_tensors(
    mut members: Vec<(String, Member)>,
    data: Range<usize>,
) -> Result<BTreeMap<String, Range<usize>>, String> {
    members.sort_by_key(|(_, member)| member.data_offsets);
    let mut tensors = BTreeMap::new();
    let mut next_bytes = 0;
    for (name, member) in members {
        let Some(bytes) = member.bytes().filter(|bytes| bytes.start == next_bytes) else {
            return Err(format!(
                "its header is corrupt: `{name}` has a wrong place or size"
            ));
        };
        if bytes.end > data.len() {
            return Err(format!(
                "it is truncated: it ends before the end of `{name}`"
            ));
        }
        next_bytes = bytes.end;
        tensors.insert(name, data.start + bytes.start..data.start + bytes.end);
    }
    if next_bytes != data.len() {
        return Err("it is corrupt: it goes on after its last tensor".to_owned());
    }
    Ok(tensors)
}

impl Member {
    /// Where the tensor is after the header, if that agrees with its type and shape.
    fn bytes(&self) -> Option<Range<usize>> {
        let name = self.dtype.as_deref()?;
        let number = Scalar::ALL.into_iter().find(|&it| dtype(it) == name)?;
        let mut lengths = self.shape.as_ref()?.iter().copied();
        let size_bytes = lengths.try_fold(number.size_bytes(), usize::checked_mul)?;
        let [start, end] = self.data_offsets?;
        (end.checked_sub(start)? == size_bytes).then_some(start..end)
    }
}
