//! A snapshot as a safetensors file. Each block is a tensor, and the file's metadata has the rest.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;

use symbols_source::layout::Scalar;
use xxhash_rust::xxh3::Xxh3;

use super::container::{self, Metadata, Tensor};
use super::manifest::{Entry, Kind, Manifest, Owner, Target, Value};
use super::replacing::replace;
use super::shape::{Shape, scalar};
use super::{Bytes, Snapshot};
use crate::{Error, ErrorKind, Result};

const VERSION: &str = "1";

/// The type and shape of an entry's tensor, if it is an array of nothing but numbers.
fn numbers(entry: &Entry, size_bytes: usize) -> Option<(Scalar, Vec<usize>)> {
    if let Value::Image {
        size: [width, height, depth],
        ..
    } = entry.value
    {
        let pixel_bytes = size_bytes.checked_div(width.checked_mul(height)?.checked_mul(depth)?)?;
        return Some((Scalar::UChar, vec![depth, height, width, pixel_bytes]));
    }
    let (mut shape, mut lengths) = (entry.shape.element(), Vec::new());
    while let Shape::Array(element, Some(length)) = shape {
        lengths.push(*length);
        shape = element;
    }
    let (Shape::Number(name) | Shape::Vector(name, _) | Shape::Enum(name, _)) = shape else {
        return None;
    };
    let (number, element_bytes) = (scalar(name)?, entry.shape.element().size_bytes()?);
    lengths.extend(
        shape
            .size_bytes()
            .filter(|_| matches!(shape, Shape::Vector(..)))
            .map(|bytes| bytes / number.size_bytes()),
    );
    match entry.kind {
        _ if !size_bytes.is_multiple_of(element_bytes) => return None,
        Kind::Value if size_bytes == element_bytes => {}
        Kind::Slice | Kind::Buffer => lengths.insert(0, size_bytes.checked_div(element_bytes)?),
        _ => return None,
    }
    Some((number, lengths))
}

/// Of the manifest's text, and then of each tensor's name, length and bytes, in the order of their names.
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

pub fn save(Snapshot { manifest, blocks }: &Snapshot, path: &Path) -> Result<()> {
    let users: HashMap<_, _> = manifest
        .symbols
        .iter()
        .rev()
        .filter_map(|entry| Some((entry.value.block()?, entry)))
        .collect();
    let tensor = |block: usize| {
        let bytes = blocks[block].as_ref();
        let typed = users
            .get(&block)
            .and_then(|entry| numbers(entry, bytes.len()));
        let (number, shape) = typed.unwrap_or((Scalar::UChar, vec![bytes.len()]));
        Tensor {
            name: &manifest.blocks[block].tensor,
            number,
            shape,
            bytes,
        }
    };
    let write = || -> io::Result<()> {
        let tensors: Vec<_> = (0..blocks.len()).map(tensor).collect();
        let manifest = serde_json_wasm::to_string(manifest).map_err(io::Error::other)?;
        let checksum = checksum(
            &manifest,
            tensors.iter().map(|tensor| (tensor.name, tensor.bytes)),
        );
        let metadata = Metadata {
            version: VERSION.to_owned(),
            manifest,
            checksum,
        };
        replace(path, |out| container::write(out, metadata, tensors))
    };
    write().map_err(|cause| {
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
    let (
        Metadata {
            version,
            manifest,
            checksum: saved,
        },
        tensors,
    ) = container::read(&file)?;
    if version != VERSION {
        return Err(format!(
            "it has the version {version}, and this release reads only {VERSION}"
        ));
    }
    if saved
        != checksum(
            &manifest,
            tensors
                .iter()
                .map(|(name, bytes)| (name.as_str(), &file[bytes.clone()])),
        )
    {
        return Err("it is corrupt: its checksum is wrong".to_owned());
    }
    let manifest: Manifest = serde_json_wasm::from_str(&manifest)
        .map_err(|cause| format!("its manifest is corrupt: {cause}"))?;
    let block = |name: &String| {
        let bytes = tensors
            .get(name)
            .ok_or_else(|| format!("it is corrupt: the tensor `{name}` is missing"))?;
        Ok(Bytes(file.clone(), bytes.clone()))
    };
    let blocks = manifest
        .blocks
        .iter()
        .map(|it| block(&it.tensor))
        .collect::<Result<Vec<_>, String>>()?;
    is_consistent(&manifest)
        .then_some(Snapshot { manifest, blocks })
        .ok_or_else(|| "its manifest is corrupt: it names a part that it does not have".to_owned())
}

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
