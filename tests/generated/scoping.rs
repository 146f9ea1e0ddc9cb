//! Random programs about scopes compute the same with symbols, in every mode, as they do as plain C.
//!
//! `GENERATOR_SEED` is the first program's seed, and `GENERATOR_PROGRAMS` is how many to try.

use std::path::Path;

use support::generate::scoping::{Generated, generate};
use support::generate::setting;
use support::*;
use symbols_runtime::{Result, Runtime, device_symbol};

use crate::plain_c;

#[device_symbol(name = "ga")]
static A: u32 = 11;
#[device_symbol(name = "gb")]
static B: u32 = 22;
#[device_symbol(name = "gc")]
static C: u32 = 33;
#[device_symbol(name = "gd")]
static D: u32;
#[device_symbol(constant, name = "gk")]
static K: u32 = 55;
#[device_symbol(name = "grow")]
static ROW: [u32; 4] = [1, 2, 3, 4];
#[device_symbol(constant, name = "gtable")]
static TABLE: [u32; 4] = [60, 70, 80, 90];

const C_PRELUDE: &str = "
typedef unsigned uint;
#define kernel
#define global
#define constant const
uint ga = 11, gb = 22, gc = 33, gd, grow[4] = {1, 2, 3, 4};
const uint gk = 55, gtable[4] = {60, 70, 80, 90};
int printf(const char *, ...);
void report(uint out) { printf(\"%u %u %u %u %u %u %u %u %u\\n\", out, ga, gb, gc, gd, grow[0], grow[1], grow[2], grow[3]); }
";

/// A line for each kernel: its output, and then the symbols that kernels can write.
fn as_plain_c(program: &Generated, dir: &Path) -> String {
    // C has no scope outside the file's, so a global that the file hides goes by another name.
    let prelude = match program.hidden {
        Some(name) => format!("#define {name} hidden\n{C_PRELUDE}#undef {name}\n"),
        None => C_PRELUDE.to_owned(),
    };
    let calls: String = program
        .kernels
        .iter()
        .map(|kernel| format!("{kernel}(&out); report(out); "))
        .collect();
    plain_c::output(
        &format!(
            "{prelude}{}int main(void) {{ uint out = 0; {calls}}}\n",
            program.text
        ),
        dir,
    )
}

fn with_symbols(rt: &Runtime, mode: Mode, program: &Generated) -> Result<String> {
    rt.reset()?;
    let built = rt.program(&program.text).options(mode.options).build()?;
    let (out, mut lines) = (rt.zeros::<u32>(1)?, String::new());
    for kernel in &program.kernels {
        try_launch(&built, kernel, 1, &out)?;
        let mut values = rt.download(&out)?;
        for symbol in [&A, &B, &C, &D] {
            values.push(rt.memcpy_from_symbol(symbol)?);
        }
        values.extend(rt.memcpy_from_symbol(&ROW)?);
        lines += &(values
            .iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(" ")
            + "\n");
    }
    Ok(lines)
}

#[test]
fn random_programs_agree_with_plain_c() {
    let (first, count) = (
        setting("GENERATOR_SEED", 1),
        setting("GENERATOR_PROGRAMS", 4),
    );
    assert!(count > 0, "GENERATOR_PROGRAMS is 0");
    let (rt, dir) = (runtime(), tempfile::tempdir().unwrap());
    for seed in (0..count).map(|index| first.wrapping_add(index)) {
        let program = generate(seed);
        let expected = as_plain_c(&program, dir.path());
        for mode in MODES {
            let actual =
                with_symbols(&rt, mode, &program).unwrap_or_else(|error| format!("{error}\n"));
            if actual != expected {
                let kept = dir.keep();
                std::fs::write(kept.join("program.cl"), program.text).unwrap();
                let (kept, mode) = (kept.display(), mode.name);
                panic!(
                    "GENERATOR_SEED={seed}, {mode}, kept in {kept}:\nC gives\n{expected}but we give\n{actual}"
                );
            }
        }
    }
}
