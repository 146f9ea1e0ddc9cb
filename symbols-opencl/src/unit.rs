//! A source with its options and headers, and the options of a program that is linked from several.

use std::path::PathBuf;
use std::sync::Arc;

use opencl_sys::{CL_INVALID_BUILD_OPTIONS, CL_LINK_PROGRAM_FAILURE, CL_PROGRAM_SOURCE};
use serde::{Deserialize, Serialize};
use symbols_source::{Apart, Host, Options, Recording, Source};

use crate::device::{FEATURE, most_variable_bytes};
use crate::driver::{Id, Raw, list};
use crate::error::{Error, Result, fail};

/// The macro of OpenCL C 2.0 for the largest program-scope variable.
const SIZE_MACRO: &str = "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE";

/// The macros whose values the layer changes.
pub const OWN_MACROS: [&str; 2] = [FEATURE, SIZE_MACRO];

/// Options that only add to what a compiler promises. A program has one of these if any of its units has.
const STRICTER: [&str; 4] = [
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-opt-disable",
    "-g",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Unit {
    #[serde(with = "serde_bytes")]
    text: Vec<u8>,
    options: String,
    /// The name and the text of each header that `clCompileProgram` was given.
    headers: Vec<(String, Vec<u8>)>,
    /// The headers on disk as they were when it was compiled: a path, and the name and the text of its file. Without
    /// these, the disk is read.
    files: Option<Vec<(PathBuf, String, String)>>,
}

/// The source that the driver keeps for a program.
pub unsafe fn source_of(program: Raw) -> Result<Vec<u8>> {
    // SAFETY: the program is null, which the driver refuses, or alive.
    let mut text: Vec<u8> = unsafe { list!(clGetProgramInfo(program, CL_PROGRAM_SOURCE)) }?;
    // An application may count the NUL in a string's length.
    while text.last() == Some(&0) {
        text.pop();
    }
    Ok(text)
}

impl Unit {
    pub fn new(text: Vec<u8>, options: &str, headers: Vec<(String, Vec<u8>)>) -> Self {
        Self {
            text,
            options: options.to_owned(),
            headers,
            files: None,
        }
    }

    /// The same unit, which from now on finds these files and no others.
    pub fn with_files(&self, recording: &Recording) -> Self {
        let files = recording.files().map(|(path, file)| {
            (
                path.to_owned(),
                file.name().to_owned(),
                file.text().to_owned(),
            )
        });
        Self {
            files: self.files.clone().or_else(|| Some(files.collect())),
            ..self.clone()
        }
    }

    /// Whether its text or its options show that it was written for the layer.
    pub fn names_the_layer(&self) -> bool {
        let is_in_text = |word: &&str| {
            self.text
                .windows(word.len())
                .any(|it| it == word.as_bytes())
        };
        ["-symbols-", "-x cu", "-xcu"]
            .iter()
            .any(|word| self.options.contains(word))
            || ["__device__", "__constant__"].iter().any(is_in_text)
    }

    pub fn options(&self) -> Result<Options> {
        Options::parse(&self.options)
            .map_err(|error| Error::new(CL_INVALID_BUILD_OPTIONS, error.to_string()))
    }

    /// The unit as the translator takes it, with `name` for messages.
    pub unsafe fn for_translator(&self, name: &str, device: Id) -> Result<(Source, Apart)> {
        let mut source = Source::from_bytes(name, self.text.clone());
        if let Some(files) = &self.files {
            let mut recording = Recording::default();
            for (path, name, text) in files {
                recording.add(path.clone(), name, text);
            }
            recording.replay([&mut source]);
        }
        let mut options = self.options()?;
        if options.version().number() >= 200 {
            options.define(FEATURE, "1");
            // SAFETY: the device is alive.
            let most_bytes = unsafe { most_variable_bytes(device.raw()) }?;
            options.define(SIZE_MACRO, &most_bytes.to_string());
        }
        let header = |(name, text): &(String, Vec<u8>)| Source::from_bytes(name, text.clone());
        let headers = self.headers.iter().map(header).collect();
        Ok((source, Apart { options, headers }))
    }
}

/// The units of a program as the translator takes them, and the options of the one build that the driver makes of them.
pub unsafe fn for_translator(
    units: &[Arc<Unit>],
    device: Id,
) -> Result<(Vec<(Source, Apart)>, Options)> {
    let mut all = Vec::new();
    for (number, unit) in (1..).zip(units) {
        let name = match units.len() {
            1 => "<source>".to_owned(),
            _ => format!("<source {number}>"),
        };
        // SAFETY: the device is alive.
        all.push(unsafe { unit.for_translator(&name, device) }?);
    }
    let own: Vec<_> = all.iter().map(|(_, apart)| &apart.options).collect();
    let merged = Options::default().with_flags(merged_flags(&own)?);
    // A unit's conditionals must see the macros of its own options, and the driver will have those of the merged ones.
    for (_, Apart { options, .. }) in &mut all {
        if options.version() != merged.version() {
            options.define(
                "__OPENCL_C_VERSION__",
                &options.version().number().to_string(),
            );
        }
        if options.has("-cl-fast-relaxed-math") && !merged.has("-cl-fast-relaxed-math") {
            options.define("__FAST_RELAXED_MATH__", "1");
        }
    }
    Ok((
        all,
        merged.for_host(Host::Layer {
            passes_copies: false,
        }),
    ))
}

/// Options that are right for every unit. One that allows the compiler a liberty is kept only if all units have it.
fn merged_flags(units: &[&Options]) -> Result<Vec<String>> {
    if let [only] = units {
        return Ok(only.flags().to_vec());
    }
    let newest = units.iter().filter_map(|it| it.standard()).max();
    let is_newest = |flag: &str| Options::parse(flag).is_ok_and(|it| it.standard() == newest);
    let mut merged = Vec::new();
    for flag in units.iter().flat_map(|it| it.flags()) {
        let is_common = units.iter().all(|it| it.has(flag));
        if flag == "-cl-single-precision-constant" && !is_common {
            fail!(
                CL_LINK_PROGRAM_FAILURE,
                "error: give `{flag}` to all of the linked units, or to none"
            );
        }
        let is_kept = if flag.starts_with("-cl-std=") {
            is_newest(flag)
        } else {
            is_common || STRICTER.contains(&flag.as_str()) || flag.starts_with("-symbols-")
        };
        if is_kept && !merged.contains(flag) {
            merged.push(flag.clone());
        }
    }
    Ok(merged)
}
