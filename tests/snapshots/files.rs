//! Snapshots as files.

use std::fs;

use safetensors::{Dtype, SafeTensors};
use support::*;
use symbols_runtime::ErrorKind::{InvalidData, Io};
use symbols_runtime::*;
use tempfile::tempdir;

use crate::restoring::ADDED_LATER;
use crate::state::*;

/// Written on PoCL by the first release that had snapshots. Never replace it.
const VERSION_1: &[u8] = include_bytes!("version-1.safetensors");

fn load(bytes: &[u8]) -> Result<Snapshot> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Snapshot::load(&file)
}

#[test]
fn a_file_of_version_1_restores_in_a_build_with_more_symbols() {
    let (rt, program) = setup();
    rt.memcpy_to_symbol(&ADDED_LATER, &4).unwrap();
    rt.restore(&load(VERSION_1).unwrap()).unwrap();
    check(&rt, &program).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&ADDED_LATER).unwrap(), 4);
}

#[test]
fn a_file_restores_in_another_process() {
    let dir = tempdir().unwrap();
    let path = std::env::var_os("SAVED").map_or(dir.path().join("my state é"), Into::into);
    if !path.exists() {
        filled().save(&path).unwrap();
    }
    if in_child_process(&[("SAVED", path.as_os_str())]) {
        let (rt, program) = setup();
        rt.restore(&Snapshot::load(&path).unwrap()).unwrap();
        check(&rt, &program).unwrap();
    }
}

#[test]
fn the_safetensors_library_reads_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    filled().save(&file).unwrap();
    let bytes = fs::read(file.path()).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    let (points, count) = (
        tensors.tensor("POINTS").unwrap(),
        tensors.tensor("COUNT").unwrap(),
    );
    assert_eq!((points.dtype(), points.shape()), (Dtype::F32, &[2, 2][..]));
    assert_eq!(
        bytemuck::pod_read_unaligned::<[f32; 4]>(points.data()),
        [1.0, 2.0, 3.0, 4.0]
    );
    assert_eq!(
        (count.dtype(), count.data()),
        (Dtype::I32, &700_i32.to_le_bytes()[..])
    );
}

#[test]
fn a_programs_name_can_be_any_text() {
    let (rt, dir) = (runtime(), tempdir().unwrap());
    let source = dir.path().join("a \"b\" \u{1} 🦀\\");
    fs::write(&source, "__device__ int only = 4; kernel void k() {}").unwrap();
    let _program = rt.build_file(&source, "").unwrap();
    rt.snapshot()
        .unwrap()
        .save(dir.path().join("state"))
        .unwrap();
    let loaded = Snapshot::load(dir.path().join("state")).unwrap();
    assert_error(
        runtime().restore(&loaded),
        ErrorKind::NotFound,
        &[source.file_name().unwrap().to_str().unwrap()],
    );
}

#[test]
fn a_file_that_is_cut_or_changed_anywhere_is_refused() {
    let header_bytes = 8 + bytemuck::pod_read_unaligned::<u64>(&VERSION_1[..8]) as usize;
    let whole = format!("{:?}", load(VERSION_1).unwrap());
    for at in (0..header_bytes)
        .step_by(3)
        .chain((header_bytes..VERSION_1.len()).step_by(997))
    {
        assert_error(load(&VERSION_1[..at]), InvalidData, &["truncated"]);
        let mut changed = VERSION_1.to_vec();
        changed[at] ^= 1 << (at % 8);
        match load(&changed) {
            // JSON has several ways to say one thing, and nothing here reads a tensor's type.
            Ok(snapshot) => assert!(
                at < header_bytes && format!("{snapshot:?}") == whole,
                "byte {at}"
            ),
            Err(error) => assert_eq!(error.kind(), InvalidData, "{error}"),
        }
    }
    assert_error(
        load(&[VERSION_1, b"\0"].concat()),
        InvalidData,
        &["corrupt"],
    );
    assert_error(
        load(b"kernel void k() {}"),
        InvalidData,
        &["no safetensors file"],
    );
    let mut later = VERSION_1.to_vec();
    let key = br#"symbols_snapshot_version":""#;
    later[VERSION_1
        .windows(key.len())
        .position(|bytes| bytes == key)
        .unwrap()
        + key.len()] = b'2';
    assert_error(load(&later), InvalidData, &["version 2"]);
}

#[test]
fn saving_replaces_a_file_whole_or_not_at_all() {
    let (dir, snapshot) = (tempdir().unwrap(), runtime().snapshot().unwrap());
    let (path, link) = (dir.path().join("state"), dir.path().join("old"));
    fs::write(&path, "old").unwrap();
    fs::hard_link(&path, &link).unwrap();
    snapshot.save(&path).unwrap();
    Snapshot::load(&path).unwrap();
    assert_eq!(fs::read(&link).unwrap(), b"old");

    fs::create_dir(dir.path().join("folder")).unwrap();
    assert_error(snapshot.save(dir.path().join("folder")), Io, &["folder"]);
    assert_error(Snapshot::load(dir.path().join("absent")), Io, &["absent"]);
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 3);
}
