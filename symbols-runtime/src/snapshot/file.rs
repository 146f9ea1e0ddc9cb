//! A snapshot as a safetensors file. Each block is a tensor, and the file's metadata has the rest.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;

use symbols_source::layout::Scalar;
use xxhash_rust::xxh3::Xxh3;

use super::container::{self, Contents, Metadata, Tensor};
use super::manifest::{Entry, Kind, Manifest, Owner, Target, Value};
use super::replacing::replace;
use super::shape::{Shape, scalar};
use super::{Bytes, Snapshot};
use crate::{Error, ErrorKind, Result};

const VERSION: &str = "1";

/// The type and shape of an entry's tensor, if it is an array of nothing but numbers.
fn tensor_type(entry: &Entry, size_bytes: usize) -> Option<(Scalar, Vec<usize>)> {
    if let Value::Image {
        size: [width, height, depth],
        ..
    } = entry.value
    {
        let pixel_bytes = size_bytes.checked_div(width.checked_mul(height)?.checked_mul(depth)?)?;
        return Some((Scalar::UChar, vec![depth, height, width, pixel_bytes]));
    }
    let mut shape = entry.shape.element();
    let mut lengths = Vec::new();
    while let Shape::Array(element, Some(length)) = shape {
        lengths.push(*length);
        shape = element;
    }
    let (Shape::Number(name) | Shape::Vector(name, _) | Shape::Enum(name, _)) = shape else {
        return None;
    };
    let number = scalar(name)?;
    let element_bytes = entry.shape.element().size_bytes()?;
    if let Shape::Vector(..) = shape {
        lengths.push(shape.size_bytes()? / number.size_bytes());
    }
    match entry.kind {
        _ if !size_bytes.is_multiple_of(element_bytes) => return None,
        Kind::Value if size_bytes == element_bytes => {}
        Kind::Slice | Kind::Buffer => lengths.insert(0, size_bytes.checked_div(element_bytes)?),
        _ => return None,
    }
    Some((number, lengths))
}

/// Hashes the manifest's text, and then each tensor's name, length and bytes, in the order of their names.
fn checksum<'a>(manifest: &str, tensors: impl Iterator<Item = (&'a str, &'a [u8])>) -> String {
    let mut hasher = Xxh3::new();
    hasher.update(manifest.as_bytes());
    for (name, bytes) in BTreeSet::from_iter(tensors) {
        hasher.update(name.as_bytes());
        hasher.update(&(bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
    }
    format!("{:016x}", hasher.digest())
}

/// A tensor for each block. One whose first entry is no array of numbers is saved as plain bytes.
fn tensors(Snapshot { manifest, blocks }: &Snapshot) -> Vec<Tensor<'_>> {
    let mut first_entries = HashMap::new();
    for entry in &manifest.symbols {
        if let Some(block) = entry.value.block() {
            first_entries.entry(block).or_insert(entry);
        }
    }
    let tensor = |block: usize| {
        let bytes = blocks[block].as_ref();
        let typed = first_entries
            .get(&block)
            .and_then(|entry| tensor_type(entry, bytes.len()));
        let (number, shape) = typed.unwrap_or((Scalar::UChar, vec![bytes.len()]));
        Tensor {
            name: &manifest.blocks[block].tensor,
            number,
            shape,
            bytes,
        }
    };
    (0..blocks.len()).map(tensor).collect()
}

fn write(snapshot: &Snapshot, path: &Path) -> io::Result<()> {
    let tensors = tensors(snapshot);
    let manifest = serde_json_wasm::to_string(&snapshot.manifest).map_err(io::Error::other)?;
    let checksum = checksum(&manifest, tensors.iter().map(|it| (it.name, it.bytes)));
    let metadata = Metadata {
        version: VERSION.to_owned(),
        manifest,
        checksum,
    };
    replace(path, |out| container::write(out, metadata, tensors))
}

pub fn save(snapshot: &Snapshot, path: &Path) -> Result<()> {
    write(snapshot, path).map_err(|cause| {
        Error::new(
            ErrorKind::Io,
            format!("cannot save a snapshot as `{}`: {cause}", path.display()),
        )
    })
}

pub fn load(path: &Path) -> Result<Snapshot> {
    let error = |kind, cause| {
        Error::new(
            kind,
            format!("cannot load the snapshot `{}`: {cause}", path.display()),
        )
    };
    let bytes = std::fs::read(path).map_err(|cause| error(ErrorKind::Io, cause.to_string()))?;
    parse(Arc::new(bytes)).map_err(|cause| error(ErrorKind::InvalidData, cause))
}

fn parse(file: Arc<Vec<u8>>) -> Result<Snapshot, String> {
    let Contents { metadata, tensors } = container::read(&file)?;
    if metadata.version != VERSION {
        return Err(format!(
            "it has the version {}, and this release reads only {VERSION}",
            metadata.version
        ));
    }
    let named_bytes = tensors
        .iter()
        .map(|(name, bytes)| (name.as_str(), &file[bytes.clone()]));
    if metadata.checksum != checksum(&metadata.manifest, named_bytes) {
        return Err("it is corrupt: its checksum is wrong".to_owned());
    }
    let manifest: Manifest = serde_json_wasm::from_str(&metadata.manifest)
        .map_err(|cause| format!("its manifest is corrupt: {cause}"))?;
    let mut blocks = Vec::new();
    for block in &manifest.blocks {
        let name = &block.tensor;
        let Some(range) = tensors.get(name) else {
            return Err(format!("it is corrupt: the tensor `{name}` is missing"));
        };
        blocks.push(Bytes {
            whole: file.clone(),
            range: range.clone(),
        });
    }
    if !is_consistent(&manifest) {
        return Err("its manifest is corrupt: it names a part that it does not have".to_owned());
    }
    Ok(Snapshot { manifest, blocks })
}

/// Whether every number in the manifest is that of a part which it has.
fn is_consistent(
    Manifest {
        symbols,
        programs,
        blocks,
        targets,
    }: &Manifest,
) -> bool {
    let is_sound = |entry: &Entry| {
        entry.value.block().is_none_or(|block| block < blocks.len())
            && !matches!(entry.owner, Owner::Program(program) if program >= programs.len())
    };
    symbols.iter().all(is_sound)
        && targets.iter().all(|&target| match target {
            Target::Symbol(symbol) => symbol < symbols.len(),
            Target::Between(ending, starting) => ending.max(starting) < symbols.len(),
            Target::Tables { program, .. } => program < programs.len(),
        })
}
