//! A kernel file whose first lines, of the form `// key: value`, tell a test what to do with it.

use std::path::{Path, PathBuf};

/// What a case in C is linked to.
pub const C_CALLER: &str =
    "int f(int); kernel void k(global int *out) { for (int i = 0; i < 3; i++) out[i] = f(i); }";

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

impl Case {
    pub fn read(path: PathBuf) -> Self {
        let text = std::fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        Self { path, text }
    }

    /// Every `.cl`, `.c` and `.cu` file in a folder, which must have some.
    pub fn all_in(dir: &Path) -> Vec<Self> {
        let entries = dir
            .read_dir()
            .unwrap_or_else(|error| panic!("{}: {error}", dir.display()));
        let paths = entries.map(|entry| entry.unwrap().path());
        let cases: Vec<_> = paths
            .filter(|path| {
                path.extension()
                    .is_some_and(|it| it == "cl" || it == "c" || it == "cu")
            })
            .map(Self::read)
            .collect();
        assert!(!cases.is_empty(), "{} has no case", dir.display());
        cases
    }

    /// The file's name, as part of a test's.
    pub fn name(&self) -> String {
        self.path
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .replace('-', "_")
    }

    pub fn is_c(&self) -> bool {
        self.path.extension() == Some("c".as_ref())
    }

    /// The units that its `link` line names.
    pub fn linked(&self) -> impl Iterator<Item = PathBuf> {
        self.value("link")
            .unwrap_or_default()
            .split_whitespace()
            .map(|name| self.path.with_file_name(name))
    }

    /// The keys and values among the comments that the file starts with. A key is one word in lower case.
    fn header(&self) -> impl Iterator<Item = (&str, &str)> {
        let comments = self.text.lines().map_while(|line| line.strip_prefix("//"));
        let pairs = comments
            .filter_map(|line| line.split_once(':'))
            .map(|(key, value)| (key.trim(), value.trim()));
        pairs.filter(|(key, _)| key.bytes().all(|byte| byte.is_ascii_lowercase()))
    }

    /// The value of each line that has this key.
    pub fn values(&self, key: &str) -> Vec<&str> {
        self.header()
            .filter(|&(other, _)| other == key)
            .map(|(_, value)| value)
            .collect()
    }

    /// The value of a key that may be given once.
    pub fn value(&self, key: &str) -> Option<&str> {
        let values = self.values(key);
        assert!(
            values.len() <= 1,
            "{}: `{key}` is given twice",
            self.path.display()
        );
        values.first().copied()
    }

    /// Fails on any other key, since a misspelt one would check nothing.
    pub fn allow_only(&self, keys: &[&str]) {
        for (key, _) in self.header() {
            assert!(
                keys.contains(&key),
                "{}: `{key}` is none of {keys:?}",
                self.path.display()
            );
        }
    }
}
