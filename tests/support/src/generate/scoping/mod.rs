//! Writes random programs that are both OpenCL C and, with `kernel` and `global` defined away, GNU C.
//!
//! It tracks scopes only so as to write valid programs. What they compute is for a C compiler to say.

mod declaration;
mod expression;
mod scope;
mod statement;

use std::collections::BTreeSet;

use self::scope::{LOCAL, Meaning, NAMES, Scopes};

const HELPERS: usize = 24;
const KERNELS: usize = 3;

const MACROS: &str = "#define SAME(tokens) tokens
#define PASTE(left, right) left ## right
#define TWICE(ga) (ga + 5u * ga)
#define MIX(value) acc = acc * 31u + (value)
#define BUMP(place) do { ++place; } while (0)
#define CALL(function, ...) function(__VA_ARGS__)
#define ARGUMENTS(...) (__VA_ARGS__)
#define KERNEL(name) kernel void name(global uint *out)
#define BEGIN {
#define END }
#define gc gc
";

pub struct Generated {
    pub text: String,
    /// Each takes a `global uint *`.
    pub kernels: Vec<String>,
    /// The symbol that a declaration at the top of the file hides.
    pub hidden: Option<&'static str>,
}

struct Function {
    name: String,
    parameters: usize,
    is_kernel: bool,
    /// The number of bodies in it once every call is inlined.
    inlined: usize,
}

impl Function {
    fn header(&self, names: &[&str]) -> String {
        if self.is_kernel {
            return format!("KERNEL({})", self.name);
        }
        let parameters: Vec<_> = names.iter().map(|name| format!("uint {name}")).collect();
        format!(
            "uint {}({})",
            self.name,
            if names.is_empty() {
                "void".to_owned()
            } else {
                parameters.join(", ")
            }
        )
    }
}

struct Generator {
    rng: fastrand::Rng,
    scopes: Scopes,
    /// Each calls only earlier ones.
    functions: Vec<Function>,
    unique_names: usize,
    /// These two are of the function that is being written.
    labels: BTreeSet<&'static str>,
    inlined: usize,
}

pub fn generate(seed: u64) -> Generated {
    let (rng, scopes) = (fastrand::Rng::with_seed(seed), Scopes::new());
    Generator {
        rng,
        scopes,
        functions: Vec::new(),
        unique_names: 0,
        labels: BTreeSet::new(),
        inlined: 0,
    }
    .program()
}

impl Generator {
    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn program(mut self) -> Generated {
        let mut text = MACROS.to_owned();
        text.extend(NAMES.map(|name| format!("#define NAME_{name} {name}\n")));
        let hidden = (self.rng.u8(..4) > 0).then(|| self.pick(&NAMES));
        let mut definitions = Vec::new();
        if let Some(name) = hidden {
            let (declaration, meaning) = match self.rng.u8(..4) {
                0 => (
                    format!("constant uint {name} = {};", self.literal()),
                    Meaning::Constant,
                ),
                1 => (format!("enum {{ {name} = 77 }};"), Meaning::Constant),
                2 => (format!("typedef uint {name};"), Meaning::Type),
                _ => {
                    self.scopes.declare(name, Meaning::Unusable);
                    (
                        self.helper_named(name, &mut definitions),
                        Meaning::Function(0),
                    )
                }
            };
            self.scopes.declare(name, meaning);
            text += &(declaration + "\n");
        }
        while definitions.len() < HELPERS {
            self.helper_named(&format!("f{}", definitions.len()), &mut definitions);
        }
        definitions.extend((0..KERNELS).map(|number| self.kernel(number)));

        // In a random order, a function needs a prototype if one that may call it comes first.
        let mut order: Vec<_> = (0..definitions.len()).collect();
        self.rng.shuffle(&mut order);
        let mut declared = vec![false; order.len()];
        for index in order {
            for (callee, is_declared) in declared[..=index].iter_mut().enumerate() {
                if !std::mem::replace(is_declared, true) && callee < index || self.rng.u8(..40) == 0
                {
                    text += &(self.prototype(callee) + "\n");
                }
            }
            text += &definitions[index];
        }
        Generated {
            text,
            kernels: self
                .functions
                .drain(HELPERS..)
                .map(|kernel| kernel.name)
                .collect(),
            hidden,
        }
    }

    /// Adds a helper's definition, and returns a prototype of it.
    fn helper_named(&mut self, name: &str, definitions: &mut Vec<String>) -> String {
        self.begin_function();
        let mut parameters = Vec::new();
        for _ in 0..self.rng.u8(..3) {
            parameters.push(self.new_name());
            self.scopes.declare(parameters.last().unwrap(), LOCAL);
        }
        let body = match self.rng.u8(..3) {
            // Such a function may need the symbols only for its callee's sake, or not at all.
            0 if !self.functions.is_empty() => self.forward(),
            depth => self.items(usize::from(depth) + 1),
        };
        let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
        let header = self.end_function(name, &parameters, false);
        self.scopes
            .declare(name, Meaning::Function(self.functions.len() - 1));
        definitions.push(format!(
            "{header} {{\nuint acc = {};{body}return acc;\n}}\n",
            self.literal()
        ));
        self.prototype(self.functions.len() - 1)
    }

    fn forward(&mut self) -> String {
        let Some((name, Meaning::Function(index))) =
            self.find(|meaning| matches!(meaning, Meaning::Function(_)))
        else {
            return String::new();
        };
        self.inlined += self.functions[index].inlined;
        format!(
            "\nacc += {name}({});\n",
            vec!["acc"; self.functions[index].parameters].join(", ")
        )
    }

    /// The kernels share out the helpers, so that all of them run.
    fn kernel(&mut self, number: usize) -> String {
        self.begin_function();
        let mut body = String::new();
        for index in (number..HELPERS).step_by(KERNELS) {
            body += &format!(
                "\nacc = acc * 31u + {};",
                self.call_of(&self.functions[index].name.clone(), index)
            );
        }
        if number == KERNELS - 1 {
            body += &format!("\n{}(out);", self.spell("k0"));
        }
        body += &self.items(1);
        let header = self.end_function(&format!("k{number}"), &[], true);
        format!("{header} {{\nuint acc = *out;{body}*out ^= acc;\n}}\n")
    }

    fn begin_function(&mut self) {
        self.scopes.push();
        self.labels.clear();
        self.inlined = 1;
    }

    /// Returns its header.
    fn end_function(&mut self, name: &str, parameters: &[&str], is_kernel: bool) -> String {
        self.scopes.pop();
        let function = Function {
            name: name.to_owned(),
            parameters: parameters.len(),
            is_kernel,
            inlined: self.inlined,
        };
        let header = function.header(parameters);
        self.functions.push(function);
        header
    }
}
