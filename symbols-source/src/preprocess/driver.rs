//! What the driver's own preprocessor knows, and the probe program that finds it out.
//!
//! Device queries do not predict a driver's macros, so the probe has the driver spell them out: one string, with a
//! line for each question, that a kernel copies to the host.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::settings::stage::Stage;
use crate::text::diagnostic::Diagnostic;

/// The name of a macro, or a call of one: `cl_khr_fp64`, `__has_builtin(__builtin_clz)`.
pub type Question = String;

/// The answers so far: each question's expansion, or `None` if the driver has no such macro.
pub type DriverMacros = BTreeMap<Question, Option<String>>;

/// The kernel of a [`Probe`]. It takes `global uint *size`, `global char *text` and `uint capacity`, and writes the
/// answer's size, and as much of it as fits.
pub const PROBE_KERNEL: &str = "symbols_probe";

/// A program that answers some questions.
pub struct Probe<'a>(pub &'a [Question]);

impl Probe<'_> {
    /// The program's text.
    pub fn source(&self) -> String {
        // The extra parentheses protect commas, since some drivers refuse variadic macros.
        let mut source = String::from(
            "#define __symbols_quote(text) #text\n#define __symbols_spell(text) __symbols_quote(text)\n\
             __constant char __symbols_answers[] = \"\"\n",
        );
        for question in self.0 {
            let name = question.split('(').next().unwrap_or_default();
            let answer = if !is_operator(name) {
                format!("__symbols_spell(({question}))")
            } else if name == question {
                format!("\"({name})\"")
            } else {
                format!("#if {question}\n\"(1)\"\n#else\n\"(0)\"\n#endif")
            };
            let _ = writeln!(source, "#ifdef {name}\n{answer}\n#endif\n\"\\n\"");
        }
        let _ = writeln!(
            source,
            ";\n__kernel void {PROBE_KERNEL}(__global uint *size, __global char *text, uint capacity) {{\n  \
             *size = sizeof __symbols_answers - 1;\n  \
             for (uint i = 0; i < *size && i < capacity; i++) text[i] = __symbols_answers[i];\n}}"
        );
        source
    }

    /// Reads the kernel's output. Returns `None` if it does not have a line for each question.
    pub fn answers(&self, output: &str) -> Option<DriverMacros> {
        let answer = |line: &str| Some(line.strip_prefix('(')?.strip_suffix(')')?.to_owned());
        let answers: Vec<_> = output.lines().map(answer).collect();
        (answers.len() == self.0.len()).then(|| self.0.iter().cloned().zip(answers).collect())
    }
}

/// Whether `name` is like `__has_builtin`: it counts as defined, but is an error without its operand.
pub fn is_operator(name: &str) -> bool {
    ["__has_", "__is_"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || matches!(name, "__building_module" | "_Pragma")
}

/// The driver's preprocessor, and whoever waits for the translation.
pub trait Driver {
    /// The answers so far, for this build's options.
    fn macros(&self) -> &DriverMacros;

    /// Runs the probe, and adds its answers to [`Driver::macros`]. An error says why it could not.
    fn ask(&mut self, probe: Probe<'_>) -> std::result::Result<(), String>;

    /// Hears how much of a stage is done, from 0 to 1.
    fn progress(&self, _stage: Stage, _fraction: f32) {}
}

/// A table of macros serves as a driver that defines no others.
impl Driver for DriverMacros {
    fn macros(&self) -> &DriverMacros {
        self
    }

    fn ask(&mut self, probe: Probe<'_>) -> std::result::Result<(), String> {
        self.extend(probe.0.iter().map(|question| (question.clone(), None)));
        Ok(())
    }
}

/// Has the driver answer at least the first question.
pub fn ask(driver: &mut dyn Driver, questions: &[Question]) -> std::result::Result<(), Diagnostic> {
    // A call that was only reached by a wrong guess can be malformed, and break the probe for all the questions.
    let mut result = driver.ask(Probe(questions));
    if result.is_err() && questions.len() > 1 {
        result = driver.ask(Probe(&questions[..1]));
    }
    result.map_err(|cause| {
        Diagnostic::error(format!(
            "cannot ask the driver for the value of `{}`: {cause}",
            questions[0]
        ))
    })
}
