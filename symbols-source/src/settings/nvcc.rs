//! The options of nvcc that a CUDA build takes. No driver gets them.

/// What the options ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NvccOptions {
    /// The value of `__CUDA_ARCH__`, such as 800.
    pub architecture: Option<u32>,
    /// The value of `__cplusplus`, such as 201703.
    pub standard: Option<u32>,
    /// Whether the common functions of `float` are their fast forms, and division need not be rounded correctly.
    pub is_fast: bool,
    /// Whether a product and a sum must not become one operation.
    pub keeps_products_apart: bool,
    /// The most registers of a thread on NVIDIA's GPUs.
    pub most_registers: Option<usize>,
}

/// The options whose value follows a `=` or is the next word. Each name may have one dash or two.
const WITH_VALUE: [&str; 25] = [
    "arch",
    "gpu-architecture",
    "code",
    "gpu-code",
    "gencode",
    "generate-code",
    "std",
    "fmad",
    "ftz",
    "prec-div",
    "prec-sqrt",
    "rdc",
    "relocatable-device-code",
    "maxrregcount",
    "O",
    "optimize",
    "ccbin",
    "compiler-bindir",
    "diag-suppress",
    "Xcudafe",
    "Xcompiler",
    "compiler-options",
    "Xptxas",
    "ptxas-options",
    "default-stream",
];

const WITHOUT_VALUE: [&str; 16] = [
    "O0",
    "O1",
    "O2",
    "O3",
    "G",
    "device-debug",
    "lineinfo",
    "generate-line-info",
    "use_fast_math",
    "expt-relaxed-constexpr",
    "expt-extended-lambda",
    "extended-lambda",
    "restrict",
    "dc",
    "m64",
    "Wno-deprecated-gpu-targets",
];

fn name_of(word: &str) -> &str {
    let option = word.split_once('=').map_or(word, |(name, _)| name);
    let name = option.strip_prefix("--").or(option.strip_prefix('-'));
    name.unwrap_or_default()
}

pub(crate) fn is_option(word: &str) -> bool {
    let name = name_of(word);
    WITH_VALUE.contains(&name) || WITHOUT_VALUE.contains(&name)
}

/// Whether the next word is this option's value.
pub(crate) fn lacks_value(word: &str) -> bool {
    !word.contains('=') && WITH_VALUE.contains(&name_of(word))
}

impl NvccOptions {
    /// Takes note of a word, if it is one of nvcc's options. An error says what its value could be.
    pub(crate) fn note(&mut self, word: &str) -> Result<(), &'static str> {
        let value = word.split_once('=').map_or("", |(_, value)| value);
        match name_of(word) {
            "arch" | "gpu-architecture" if matches!(value, "native" | "all" | "all-major") => {}
            "arch" | "gpu-architecture" => {
                self.architecture = Some(architecture(value).ok_or("a value such as `sm_80`")?);
            }
            "gencode" | "generate-code" => {
                let given = value.split(',').find_map(|it| it.strip_prefix("arch="));
                let own = given.and_then(architecture);
                let own = own.ok_or("a value such as `arch=compute_80,code=sm_80`")?;
                self.architecture = self.architecture.max(Some(own));
            }
            "std" if value.starts_with("c++") => {
                self.standard = Some(match value {
                    "c++03" => 199711,
                    "c++11" => 201103,
                    "c++14" => 201402,
                    "c++17" => 201703,
                    "c++20" => 202002,
                    _ => return Err("a value from `c++03` to `c++20`"),
                });
            }
            "fmad" => {
                let may_fuse: bool = value.parse().map_err(|_| "`true` or `false`")?;
                self.keeps_products_apart = !may_fuse;
            }
            "maxrregcount" => self.most_registers = Some(value.parse().map_err(|_| "a number")?),
            "use_fast_math" => self.is_fast = true,
            _ => {}
        }
        Ok(())
    }

    /// The macros that the options change, each with its value.
    pub(crate) fn macros(&self) -> Vec<(&'static str, String)> {
        let mut macros = Vec::new();
        if let Some(architecture) = self.architecture {
            macros.push(("__CUDA_ARCH__", architecture.to_string()));
        }
        if let Some(standard) = self.standard {
            macros.push(("__cplusplus", format!("{standard}L")));
        }
        macros
    }
}

/// The value of `__CUDA_ARCH__` for an architecture's name: `sm_90a` gives 900.
fn architecture(name: &str) -> Option<u32> {
    let version = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
    let number: u16 = version.trim_end_matches(['a', 'f']).parse().ok()?;
    Some(10 * u32::from(number))
}
