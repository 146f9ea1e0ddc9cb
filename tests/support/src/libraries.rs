//! C libraries that `scripts/fetch-libraries` unpacks, each with a unit of ours that calls it.

use std::path::{Path, PathBuf};
use std::process::Command;

use symbols_runtime::{Program, ProgramBuilder, Result, Runtime};

use crate::kernel_path;

/// How many inputs each function is called with.
pub const INPUTS: usize = 1200;

const KERNEL: &str = "double probe(int, int);
    kernel void k(global double *out) { int i = get_global_id(0); out[i] = probe(i / INPUTS, i % INPUTS); }";

const MAIN: &str = "#include <stdio.h>
    double probe(int, int);
    int main(void) { for (int i = 0; i < COUNT; i++) printf(\"%.17g\\n\", probe(i / INPUTS, i % INPUTS)); }";

pub struct Library {
    pub name: &'static str,
    /// How many of its functions our unit calls.
    pub functions: usize,
    pub units: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
}

/// The files of a folder that a library's own build compiles.
fn units_in(dir: &Path) -> impl Iterator<Item = PathBuf> {
    const OTHERS: [&str; 5] = ["test", "t_erfa", "erfaversion", "cheb_eval", "_source"];
    let mut paths: Vec<_> = dir
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths.into_iter().filter(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.ends_with(".c") && !OTHERS.iter().any(|other| name.contains(other))
    })
}

impl Library {
    fn new(
        name: &'static str,
        functions: usize,
        units: impl Iterator<Item = PathBuf>,
        dirs: &[PathBuf],
    ) -> Self {
        let units = units
            .chain([kernel_path(&format!("libraries/{name}.c"))])
            .collect();
        Self {
            name,
            functions,
            units,
            include_dirs: dirs.to_vec(),
        }
    }

    /// Its first unit is the tables.
    pub fn xraylib(root: &Path) -> Self {
        const UNITS: &str =
            "xrayglob_inline splint cross_sections scattering atomicweight fi comptonprofiles";
        let dirs = ["src", "include"].map(|dir| root.join("xraylib").join(dir));
        Self::new(
            "xraylib",
            9,
            UNITS
                .split(' ')
                .map(|name| dirs[0].join(name).with_extension("c")),
            &dirs,
        )
    }

    pub fn erfa(root: &Path) -> Self {
        let dir = root.join("erfa/src");
        Self::new("erfa", 8, units_in(&dir), std::slice::from_ref(&dir))
    }

    pub fn gsl(root: &Path) -> Self {
        let dir = root.join("gsl");
        let others = [
            "cdf/gauss.c",
            "poly/eval.c",
            "sys/infnan.c",
            "sys/fdiv.c",
            "sys/pow_int.c",
        ]
        .map(|name| dir.join(name));
        Self::new(
            "gsl",
            10,
            units_in(&dir.join("specfunc")).chain(others),
            std::slice::from_ref(&dir),
        )
    }

    pub fn build(&self, rt: &Runtime) -> Result<Program> {
        let includes: String = self
            .include_dirs
            .iter()
            .map(|dir| format!(" -I \"{}\"", dir.display()))
            .collect();
        let builder = rt
            .program(KERNEL)
            .symbols(&[])
            .options(&format!("-D INPUTS={INPUTS}{includes}"));
        self.units
            .iter()
            .fold(builder, ProgramBuilder::link_file)
            .build()
    }

    /// Each function's results, one function after another.
    pub fn on_the_device(&self, rt: &Runtime) -> Result<Vec<f64>> {
        let (program, out) = (self.build(rt)?, rt.zeros(self.functions * INPUTS)?);
        crate::launch(&program, "k", out.len(), &out);
        rt.download(&out)
    }

    /// The host's C compiler, told where the headers are.
    pub fn cc(&self) -> Command {
        let mut cc = Command::new("cc");
        cc.args(["-O0", "-w"]).args(
            self.include_dirs
                .iter()
                .flat_map(|dir| ["-I".as_ref(), dir.as_os_str()]),
        );
        cc
    }

    pub fn on_the_host(&self) -> Vec<f64> {
        let dir = tempfile::tempdir().unwrap();
        let (main, program) = (dir.path().join("main.c"), dir.path().join("program"));
        std::fs::write(&main, MAIN).unwrap();
        let mut cc = self.cc();
        cc.args([
            format!("-DINPUTS={INPUTS}"),
            format!("-DCOUNT={}", self.functions * INPUTS),
        ]);
        // What is never called may need units that are left out.
        cc.args(["-ffunction-sections", "-Wl,--gc-sections"])
            .arg(main)
            .args(&self.units);
        assert!(
            cc.args(["-lm", "-o"])
                .arg(&program)
                .status()
                .unwrap()
                .success(),
            "cc cannot build {}",
            self.name
        );
        let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
        printed.lines().map(|line| line.parse().unwrap()).collect()
    }
}
