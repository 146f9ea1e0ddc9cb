//! Limits the registers of CUDA kernels and checked kernels on NVIDIA's driver.
//!
//! A block's threads share 65,536 registers, and the assembler gives each up to 255 unless it is told how many threads
//! there can be, and how many blocks should run side by side. OpenCL C has no way to say that of one kernel. But a program's
//! binary is PTX, which has directives for it. So the program is built, its PTX is edited, and that is built again:
//!
//! ```text
//! .entry k(.param .u64 k_param_0)          .entry k(.param .u64 k_param_0)
//! {                                        .maxntid 1024, 1, 1
//!                                          {
//! ```

use serde::{Deserialize, Serialize};
use symbols_source::{Hidden, KernelPlan, LaunchBounds};

const LARGEST_BLOCK_THREADS: usize = 1024;
const LEAST_REGISTERS: usize = 16;
const MOST_REGISTERS: usize = 255;

/// The directives of PTX that a program's kernels need, each with its kernel's name.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RegisterLimits(Vec<(String, String)>);

impl RegisterLimits {
    pub fn new(kernels: &[KernelPlan]) -> Self {
        let of = |kernel: &KernelPlan| {
            let mut bounds = kernel.bounds;
            // Checks take registers, and must not keep a kernel from running in a block that it ran in without them.
            // A limit on the registers would do that too, but the assembler then takes more of them than it needs.
            if kernel.hidden.contains(&Hidden::Extents) && bounds.most_registers.is_none() {
                bounds.most_threads.get_or_insert(LARGEST_BLOCK_THREADS);
            }
            Some((kernel.driver_name.clone(), directive(bounds)?))
        };
        Self(kernels.iter().filter_map(of).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts each directive ahead of its kernel's body. A kernel may be absent, since a frozen variant has only one.
    pub(super) fn add_to(&self, mut ptx: Vec<u8>) -> Vec<u8> {
        for (kernel, directive) in &self.0 {
            if let Some(entry) = find(&ptx, 0, &format!(".entry {kernel}("))
                && let Some(body) = find(&ptx, entry, "\n{")
            {
                ptx.splice(body..body, format!("\n{directive}").into_bytes());
            }
        }
        ptx
    }
}

fn directive(bounds: LaunchBounds) -> Option<String> {
    match (bounds.most_threads, bounds.most_registers) {
        (Some(threads), _) => Some(match bounds.least_blocks {
            Some(blocks) => format!(".maxntid {threads}, 1, 1\n.minnctapersm {blocks}"),
            None => format!(".maxntid {threads}, 1, 1"),
        }),
        (None, Some(registers @ 1..MOST_REGISTERS)) => {
            Some(format!(".maxnreg {}", registers.max(LEAST_REGISTERS)))
        }
        (None, _) => None,
    }
}

fn find(bytes: &[u8], start: usize, wanted: &str) -> Option<usize> {
    let mut windows = bytes[start..].windows(wanted.len());
    let position = windows.position(|window| window == wanted.as_bytes())?;
    Some(start + position)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directive_goes_ahead_of_its_own_kernels_body() {
        let bounds = |most_threads, least_blocks, most_registers| LaunchBounds {
            most_threads,
            ranked_axes: None,
            least_blocks,
            most_registers,
        };
        let kernels = [
            ("k", bounds(Some(1024), None, Some(40))),
            ("k2", bounds(None, None, Some(40))),
            ("k3", bounds(Some(256), Some(3), None)),
            ("absent", bounds(Some(512), None, None)),
        ];
        let limits = kernels.map(|(name, own)| Some((name.to_owned(), directive(own)?)));
        let limits = RegisterLimits(limits.into_iter().flatten().collect());
        let entry = |name, directive| {
            format!(".entry {name}(\n\t.param .u32 {name}_param_0\n){directive}\n{{\n\tret;\n}}\n")
        };
        let before = entry("k2", "") + &entry("k", "") + &entry("k3", "");
        let after = entry("k2", "\n.maxnreg 40")
            + &entry("k", "\n.maxntid 1024, 1, 1")
            + &entry("k3", "\n.maxntid 256, 1, 1\n.minnctapersm 3");
        assert_eq!(limits.add_to(before.into_bytes()), after.as_bytes());
    }
}
