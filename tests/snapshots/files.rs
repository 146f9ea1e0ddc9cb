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

#[test]
#[cfg(unix)]
fn saving_follows_symbolic_links() {
    let dir = tempdir().unwrap();
    let [real, link, outer] = ["sub/real", "sub/link", "outer"].map(|name| dir.path().join(name));
    fs::create_dir(dir.path().join("sub")).unwrap();
    std::os::unix::fs::symlink("real", &link).unwrap();
    std::os::unix::fs::symlink("sub/link", &outer).unwrap();
    let snapshot = filled();
    // The first save finds no file at the end of the links, and the second finds one.
    for _ in 0..2 {
        snapshot.save(&outer).unwrap();
        assert!(outer.is_symlink() && link.is_symlink());
        Snapshot::load(&real).unwrap();
        fs::write(&real, "old").unwrap();
    }
    let circle = dir.path().join("circle");
    std::os::unix::fs::symlink("circle", &circle).unwrap();
    assert_error(snapshot.save(&circle), Io, &["too many symbolic links"]);
}

#[test]
#[cfg(unix)]
fn saving_removes_what_a_killed_save_left_and_not_what_another_is_writing() {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join(".snapshot-killed.partial"), "half").unwrap();
    fs::write(dir.path().join(".other"), "kept").unwrap();
    let snapshot = filled();
    std::thread::scope(|scope| {
        for name in ["a", "b", "b"] {
            let (snapshot, path) = (&snapshot, dir.path().join(name));
            scope.spawn(move || (0..10).for_each(|_| snapshot.save(&path).unwrap()));
        }
    });
    let mut names = Vec::from_iter(
        dir.path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name()),
    );
    names.sort();
    assert_eq!(names, [".other", "a", "b"]);
}

#[test]
fn metadata_of_other_tools_is_ignored() {
    let (length, rest) = VERSION_1.split_first_chunk().unwrap();
    let (header, tensors) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let added = r#""__metadata__":{"shape":"round","data_offsets":"none","note":"a \"b\"","#;
    let header = str::from_utf8(header)
        .unwrap()
        .replacen(r#""__metadata__":{"#, added, 1);
    assert!(header.contains("round"));
    let bytes = [
        &(header.len() as u64).to_le_bytes(),
        header.as_bytes(),
        tensors,
    ]
    .concat();
    let (rt, program) = setup();
    rt.restore(&load(&bytes).unwrap()).unwrap();
    check(&rt, &program).unwrap();
}

/// The file has `k::n` twice and `taps` twice, with the values that are read here.
#[test]
fn a_file_in_which_symbols_share_names_restores() {
    let rt = runtime();
    let statics = "kernel void k(global int *out) { { static int n; out[0] = n++; } { static int n; out[1] = n++; } }";
    let templates = "template <class T> __device__ T taps; __global__ void k(int *out) { out[2] = taps<int>; out[3] = taps<float>; }";
    let programs = [(statics, ""), (templates, "-x cuda")]
        .map(|(source, options)| rt.program(source).options(options).build().unwrap());
    rt.restore(&load(include_bytes!("namesakes.safetensors")).unwrap())
        .unwrap();
    let out = rt.zeros::<i32>(4).unwrap();
    for program in &programs {
        launch(program, "k", 1, &out);
    }
    assert_eq!(rt.download(&out).unwrap(), [11, 22, 33, 44]);
}
