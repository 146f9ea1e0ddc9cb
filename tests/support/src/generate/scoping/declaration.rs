//! Declarations, which hide symbols, functions and each other.

use super::Generator;
use super::scope::{LOCAL, Meaning, NAMES};

impl Generator {
    /// A name that the innermost scope has not declared.
    pub fn new_name(&mut self) -> String {
        let name = match self.rng.u8(..8) {
            0 if !self.functions.is_empty() => self.functions
                [self.rng.usize(..self.functions.len())]
            .name
            .clone(),
            _ => self.pick(&NAMES).to_owned(),
        };
        if self.scopes.is_free(&name) {
            name
        } else {
            self.unique_name()
        }
    }

    pub fn unique_name(&mut self) -> String {
        self.unique_names += 1;
        format!("v{}", self.unique_names)
    }

    fn uint(&mut self) -> String {
        self.find(|meaning| meaning == Meaning::Type)
            .map_or("uint".to_owned(), |(name, _)| name)
    }

    /// Declares `name`, which is in scope in its own initialiser, and returns that initialiser.
    fn initialise(
        &mut self,
        name: &str,
        meaning: Meaning,
        value: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.scopes.declare(name, Meaning::Unset);
        let value = value(self);
        self.scopes.declare(name, meaning);
        value
    }

    /// One or two variables. The first's initialiser still sees what the second hides.
    pub fn variable(&mut self, depth: usize) -> String {
        let ty = self.uint();
        let declarators = (0..self.rng.u8(1..=2)).map(|_| {
            let name = self.new_name();
            let value = self.initialise(&name, LOCAL, |this| this.expression(depth));
            let name = self.spell(&name);
            if self.rng.u8(..6) == 0 {
                format!("({name}) = {value}")
            } else {
                format!("{name} = {value}")
            }
        });
        format!("{ty} {};", declarators.collect::<Vec<_>>().join(", "))
    }

    /// An enumerator comes into scope after its value.
    pub fn enumeration(&mut self) -> String {
        let (name, size) = (self.new_name(), self.size());
        self.scopes.declare(&name, Meaning::Constant);
        format!("enum {{ {name} = {size} + {} }}", self.rng.u8(..))
    }

    pub fn declaration(&mut self) -> String {
        let name = self.new_name();
        match self.rng.u8(..10) {
            0 => {
                let ty = self.uint();
                self.scopes.declare(&name, Meaning::Type);
                format!("typedef {ty} {name};")
            }
            1 => self.enumeration() + ";",
            2 => {
                // An array comes into scope after its length.
                let (ty, size) = (self.uint(), self.size());
                let values = self.initialise(&name, Meaning::Array { is_writable: true }, |this| {
                    [(); 4].map(|()| this.expression(0)).join(", ")
                });
                format!("{ty} {name}[{size} ? 4 : 1] = {{ {values} }};")
            }
            3 => self.record(&name),
            4 => self.pointer(&name),
            5 => self.local_prototype(),
            _ => self.variable(1),
        }
    }

    fn record(&mut self, name: &str) -> String {
        let mut names = NAMES;
        self.rng.shuffle(&mut names);
        let [first, second, ..] = names;
        let tag = Some(self.pick(&NAMES))
            .filter(|tag| self.scopes.declare_tag(tag))
            .unwrap_or_default();
        let values = self.initialise(name, Meaning::Record([first, second]), |this| {
            format!(
                ".{second} = {}, .{first} = {}",
                this.expression(1),
                this.expression(0)
            )
        });
        format!("struct {tag} {{ uint {first}, {second}; }} {name} = {{ {values} }};")
    }

    /// With a typedef in front, this looks like a product.
    fn pointer(&mut self, name: &str) -> String {
        let ty = self.uint();
        self.scopes.declare(name, Meaning::Pointer);
        match self.find(|meaning| matches!(meaning, Meaning::Variable { .. })) {
            Some((target, LOCAL)) => format!("{ty} * {name} = &{target};"),
            Some((target, _)) => format!("global {ty} *{name} = &{target};"),
            None => format!("{ty} * {name} = &acc;"),
        }
    }

    /// It brings a function back into scope, if a local has hidden it.
    fn local_prototype(&mut self) -> String {
        let candidates: Vec<_> = (0..self.functions.len())
            .filter(|&index| {
                !self.functions[index].is_kernel && self.scopes.is_free(&self.functions[index].name)
            })
            .collect();
        let Some(index) = self.rng.choice(candidates) else {
            return self.variable(0);
        };
        self.scopes
            .declare(&self.functions[index].name, Meaning::Function(index));
        self.prototype(index)
    }

    /// Its parameters' names hide nothing beyond it.
    pub fn prototype(&mut self, index: usize) -> String {
        let mut names = NAMES;
        self.rng.shuffle(&mut names);
        let function = &self.functions[index];
        function.header(
            &if self.rng.bool() {
                names
            } else {
                [""; NAMES.len()]
            }[..function.parameters],
        ) + ";"
    }
}
