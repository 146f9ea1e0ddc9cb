//! The crate's modules import each other in no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The top-level modules that the files under `path` name after `crate::`.
fn imports(path: &Path) -> BTreeSet<String> {
    if let Ok(entries) = path.read_dir() {
        return entries
            .flat_map(|entry| imports(&entry.unwrap().path()))
            .collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let paths = code
        .flat_map(|line| line.split("crate::").skip(1))
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(", ").collect(),
            None => vec![rest],
        });
    paths
        .map(|path| {
            path.chars()
                .take_while(|&c| c.is_alphanumeric() || c == '_')
                .collect()
        })
        .collect()
}

#[test]
fn modules_form_layers() {
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let paths = Path::new("src")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut left: BTreeMap<_, _> = paths
        .map(|path| (name(&path), imports(&path)))
        .filter(|(name, _)| name != "lib")
        .collect();
    let unknown: Vec<_> = left
        .values()
        .flatten()
        .filter(|&import| !left.contains_key(import))
        .collect();
    assert!(
        left.len() > 10 && unknown.is_empty(),
        "these are imported through the crate's root: {unknown:?}"
    );
    while !left.is_empty() {
        let names: BTreeSet<_> = left.keys().cloned().collect();
        left.retain(|own, imports| {
            imports
                .iter()
                .any(|other| other != own && names.contains(other))
        });
        assert!(
            left.len() < names.len(),
            "these are in a circle, or above one: {names:?}"
        );
    }
}
