//! The files of the corpus, and the options that each needs. Paths are relative to the corpus's root.

use std::path::{Path, PathBuf};

/// Goes in front of each file, so that nearly every function needs the symbol `ZERO`.
pub const FORCE_SYMBOL: &str = "#undef get_global_id
#define get_global_id(d) (get_global_id(d) + ZERO)
#define return if (ZERO) {} else return
";

/// What stands for the symbol `ZERO` on the bare driver.
pub const PLAIN_ZERO: &str = "constant int ZERO = 0;\n";

pub const DARKTABLE: &str = "usr/share/darktable/kernels";
pub const HASHCAT: &str = "usr/share/hashcat/OpenCL";

/// What hashcat passes for a CPU, less the options that have the same effect when left out.
pub const HASHCAT_OPTIONS: &str = "-I usr/share/hashcat/OpenCL -D KERNEL_STATIC -D INCLUDE_PATH=. \
    -D XM2S(x)=#x -D M2S(x)=XM2S(x) -D LOCAL_MEM_TYPE=2 -D VENDOR_ID=64 -D DEVICE_TYPE=2 -D VECT_SIZE=1 \
    -D DGST_R0=0 -D DGST_R1=3 -D DGST_R2=2 -D DGST_R3=1 -D DGST_ELEM=4 -D KERN_TYPE=0 -D ATTACK_EXEC=11 \
    -D ATTACK_KERN=3 -D FIXED_LOCAL_SIZE=1 -w -cl-opt-disable";

/// Hashes, ciphers and key derivations, in all three attack modes and both styles.
const HASHCAT_SAMPLE: &str = "m00000_a3-pure m00000_a0-pure m00000_a1-optimized m00010_a3-optimized m00100_a1-pure \
    m00200_a3-optimized m00400-pure m00500-pure m00600_a1-optimized m00900_a3-pure m01000_a0-optimized \
    m01400_a1-pure m01500_a1-pure m01700_a1-optimized m02400_a1-optimized m03000_a1-pure m03200-pure \
    m05100_a1-optimized m06000_a1-pure m06900_a1-optimized m07500_a1-pure m10100_a1-optimized m11500_a1-optimized \
    m12000-pure m14900_a1-optimized m15400_a1-optimized m17400_a1-optimized m18700_a1-pure m25700_a1-optimized \
    m26401_a1-optimized amp_a0 markov_le";

pub struct Case {
    pub path: PathBuf,
    pub options: String,
}

pub struct Suite {
    pub name: &'static str,
    pub cases: Vec<Case>,
    /// With fewer files or kernels than this, the packages have changed, or the check is broken.
    pub least_files: usize,
    pub least_kernels: usize,
    /// A quick run builds one file in this many.
    pub quick_stride: usize,
}

pub fn suites() -> [Suite; 3] {
    let darktable = walk(Path::new(DARKTABLE))
        .into_iter()
        .filter(|path| has_extension(path, "cl"));
    let darktable = darktable
        .map(|path| Case {
            path,
            options: format!("-I {DARKTABLE} -w"),
        })
        .collect();
    let hashcat = |name| Case {
        path: format!("{HASHCAT}/{name}.cl").into(),
        options: HASHCAT_OPTIONS.into(),
    };
    let hashcat = HASHCAT_SAMPLE.split(' ').map(hashcat).collect();
    [
        Suite {
            name: "darktable",
            cases: darktable,
            least_files: 36,
            least_kernels: 289,
            quick_stride: 6,
        },
        Suite {
            name: "hashcat",
            cases: hashcat,
            least_files: 30,
            least_kernels: 120,
            quick_stride: 16,
        },
        Suite {
            name: "piglit",
            cases: piglit(),
            least_files: 200,
            least_kernels: 800,
            quick_stride: 9,
        },
    ]
}

fn piglit() -> Vec<Case> {
    let is_test = |path: &PathBuf| path.to_string_lossy().contains("/piglit/tests/cl/program/");
    let case = |path: PathBuf| {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let dir = path.parent()?;
        let options = format!(
            "-I {} {}",
            dir.display(),
            setting(&text, "build_options").unwrap_or_default()
        );
        let path = match setting(&text, "program_source_file") {
            Some(name) if has_extension(&path, "program_test") => dir.join(name),
            _ => has_extension(&path, "cl").then_some(path)?,
        };
        Some(Case { path, options })
    };
    walk(Path::new("usr/lib"))
        .into_iter()
        .filter(is_test)
        .filter_map(case)
        .collect()
}

/// The value of a `key: value # comment` line in a piglit test's header.
fn setting<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let value = text.lines().find_map(|line| {
        line.trim_start()
            .strip_prefix(key)?
            .trim_start()
            .strip_prefix(':')
    })?;
    value.split('#').next().map(str::trim)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

/// Every file under `path`, sorted.
fn walk(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        return vec![path.to_owned()];
    };
    let mut files: Vec<_> = entries
        .flat_map(|entry| walk(&entry.unwrap().path()))
        .collect();
    files.sort();
    files
}
