//! Keeps the driver's macros, in memory and on disk.
//!
//! There is one file for each driver, device and option string. Its first line is a hash of that key and of the rest,
//! which is a line for each answer: the question, and then a tab and the expansion if there is one. A file is
//! replaced whole, and one that fails its hash is ignored, so the directory can be deleted, damaged or shared.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::DriverMacros;
use xxhash_rust::xxh3::xxh3_128;

use super::device::Device;

/// Variables through which drivers take further options.
const DRIVER_VARIABLES: [&str; 5] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "OCLGRIND_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "RUSTICL_FEATURES",
];

/// By option string.
#[derive(Default)]
pub struct MacroCache(Mutex<HashMap<String, Arc<DriverMacros>>>);

impl MacroCache {
    pub fn get(&self, device: &Device, options: &str) -> Arc<DriverMacros> {
        let load = || {
            Arc::new(
                File::of(device, options)
                    .map(|file| file.load())
                    .unwrap_or_default(),
            )
        };
        self.0
            .lock()
            .entry(options.to_owned())
            .or_insert_with(load)
            .clone()
    }

    /// Returns all that is now known.
    pub fn add(&self, device: &Device, options: &str, answers: DriverMacros) -> Arc<DriverMacros> {
        let mut tables = self.0.lock();
        let table = tables.entry(options.to_owned()).or_default();
        Arc::make_mut(table).extend(answers);
        if let Some(Err(error)) = File::of(device, options).map(|file| file.save(table)) {
            log::debug!("the driver's macros are not cached: {error}");
        }
        table.clone()
    }
}

struct File {
    path: PathBuf,
    key: String,
}

impl File {
    fn of(device: &Device, options: &str) -> Option<Self> {
        let dir = match std::env::var_os("SYMBOLS_CACHE_DIR") {
            Some(dir) if dir.is_empty() => return None,
            Some(dir) => PathBuf::from(dir),
            None => dirs::cache_dir()?.join("symbols-runtime"),
        };
        let Device {
            name,
            platform,
            platform_version,
            version,
            driver_version,
            extensions,
            ..
        } = device;
        let identity = [
            name,
            platform,
            platform_version,
            version,
            driver_version,
            extensions,
        ];
        Some(Self::new(
            &dir,
            format!(
                "{identity:?} {options:?} {:?}",
                DRIVER_VARIABLES.map(std::env::var_os)
            ),
        ))
    }

    fn new(dir: &Path, key: String) -> Self {
        Self {
            path: dir.join(format!("macros-1-{:032x}", xxh3_128(key.as_bytes()))),
            key,
        }
    }

    fn hash(&self, body: &str) -> String {
        format!("{:032x}", xxh3_128([&self.key, body].concat().as_bytes()))
    }

    fn load(&self) -> DriverMacros {
        let text = if self.path.is_file() {
            std::fs::read_to_string(&self.path).unwrap_or_default()
        } else {
            String::new()
        };
        let body = text
            .split_once('\n')
            .filter(|(hash, body)| *hash == self.hash(body))
            .map_or("", |(_, body)| body);
        let answer = |line: &str| match line.split_once('\t') {
            Some((question, expansion)) => (question.to_owned(), Some(expansion.to_owned())),
            None => (line.to_owned(), None),
        };
        body.lines().map(answer).collect()
    }

    fn save(&self, answers: &DriverMacros) -> io::Result<()> {
        let mut all = self.load();
        all.extend(answers.clone());
        all.retain(|question, _| {
            !question.contains('\t')
                && !matches!(&**question, "__DATE__" | "__TIME__" | "__TIMESTAMP__")
        });
        let line = |(question, answer): (&String, &Option<String>)| match answer {
            Some(expansion) => format!("{question}\t{expansion}\n"),
            None => format!("{question}\n"),
        };
        let body: String = all.iter().map(line).collect();
        let dir = self.path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(dir)?;
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(format!("{}\n{body}", self.hash(&body)).as_bytes())?;
        file.persist(&self.path)
            .map(drop)
            .map_err(|error| error.error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_accumulate_and_any_damage_drops_them_all() {
        let dir = tempfile::tempdir().unwrap();
        let file = File::new(dir.path(), "key".into());
        let mut answers = DriverMacros::from([
            ("A".into(), Some("1 + 2".into())),
            ("EMPTY".into(), Some(String::new())),
        ]);
        file.save(&answers).unwrap();
        file.save(&DriverMacros::from([("B".into(), None)]))
            .unwrap();
        answers.insert("B".into(), None);
        assert_eq!(file.load(), answers);

        let good = std::fs::read(&file.path).unwrap();
        for at in 0..good.len() {
            let mut flipped = good.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &good[..at]] {
                std::fs::write(&file.path, damaged).unwrap();
                assert_eq!(file.load(), DriverMacros::new());
            }
        }
    }
}
