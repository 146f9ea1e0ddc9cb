//! Reads the types that clang prints, and describes them as `expression_types` does. It shares nothing with the parser.

use std::collections::HashMap;

use support::clang;

#[derive(Clone)]
enum Shape {
    Named(String),
    Pointer(Box<Qualified>),
    Array(Option<String>, Box<Qualified>),
}

#[derive(Clone)]
pub struct Qualified {
    shape: Shape,
    space: Option<String>,
    is_const: bool,
    is_volatile: bool,
}

/// What each typedef stands for.
pub type Typedefs = HashMap<String, Qualified>;

struct Reader<'a> {
    /// Last first.
    words: Vec<&'a str>,
    typedefs: &'a Typedefs,
}

/// `None` for a function or a block.
pub fn read(text: &str, typedefs: &Typedefs) -> Option<Qualified> {
    // The place in `struct (unnamed at file:1:2)` can hold anything.
    let unnamed = ["(unnamed", "(anonymous"]
        .into_iter()
        .find_map(|start| text.split_once(start));
    let text = match unnamed {
        Some((before, after)) => {
            let before = before.rsplit_once(' ').map_or(before, |(words, _)| words);
            format!("{before} struct{}", after.split_once(')')?.1)
        }
        None => text.to_owned(),
    };
    let mut reader = Reader {
        words: clang::tokens(&text).into_iter().rev().collect(),
        typedefs,
    };
    let base = reader.specifiers()?;
    reader.declarator(base)
}

impl Qualified {
    fn new(shape: Shape) -> Self {
        Self {
            shape,
            space: None,
            is_const: false,
            is_volatile: false,
        }
    }

    fn qualify(&mut self, word: &str) -> bool {
        match word {
            "const" => self.is_const = true,
            "volatile" => self.is_volatile = true,
            "restrict" | "__restrict" | "__read_only" | "__write_only" | "__read_write" => {}
            "__global" | "__constant" | "__local" | "__private" | "__generic" => {
                self.space = Some(word[2..].to_owned())
            }
            _ => return false,
        }
        true
    }

    fn with(self, outer: &Self) -> Self {
        let (is_const, is_volatile) = (
            self.is_const || outer.is_const,
            self.is_volatile || outer.is_volatile,
        );
        Self {
            space: outer.space.clone().or(self.space),
            is_const,
            is_volatile,
            ..self
        }
    }

    pub fn describe(&self) -> String {
        match &self.shape {
            Shape::Named(name) => name.clone(),
            Shape::Array(Some(length), element) => {
                format!("array of {length} {}", element.describe())
            }
            Shape::Array(None, element) => format!("array of {}", element.describe()),
            Shape::Pointer(target) => {
                let mut whole = (**target).clone();
                while let Shape::Array(_, element) = &whole.shape {
                    whole = (**element).clone().with(&whole);
                }
                let word = |has, word| if has { word } else { "" };
                let qualifiers = [
                    word(whole.is_const, "const "),
                    word(whole.is_volatile, "volatile "),
                ]
                .concat();
                format!(
                    "pointer to {} {qualifiers}{}",
                    whole.space.as_deref().unwrap_or("private"),
                    target.describe()
                )
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn take(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| *next == word).is_some()
    }

    /// The words up to the `)` that closes the `(` that has been read.
    fn group(&mut self) -> Option<Vec<&'a str>> {
        let (mut inside, mut depth) = (Vec::new(), 1);
        loop {
            let word = self.words.pop()?;
            depth += i32::from(word == "(") - i32::from(word == ")");
            if depth == 0 {
                return Some(inside);
            }
            inside.push(word);
        }
    }

    fn specifiers(&mut self) -> Option<Qualified> {
        let (mut own, mut names, mut lanes) =
            (Qualified::new(Shape::Named(String::new())), Vec::new(), "");
        while let Some(word) = self.words.pop_if(|next| !matches!(*next, "*" | "(" | "[")) {
            match word {
                "__attribute__" if self.take("(") => lanes = self.group()?.get(3).copied()?,
                "_Atomic" if self.take("(") => names.extend(self.group()?),
                _ if own.qualify(word) => {}
                _ => names.push(word),
            }
        }
        let mut named = match names[..] {
            [name] if self.typedefs.contains_key(name) => self.typedefs[name].clone(),
            ["struct" | "union", name] => Qualified::new(Shape::Named(format!("record {name}"))),
            ["enum", ..] => Qualified::new(Shape::Named("enum".to_owned())),
            ["signed", name] => Qualified::new(Shape::Named(name.to_owned())),
            ["unsigned", name] => Qualified::new(Shape::Named(format!("u{name}"))),
            _ => Qualified::new(Shape::Named(names.join(" "))),
        };
        if let Shape::Named(name) = &mut named.shape {
            name.push_str(lanes);
        }
        Some(named.with(&own))
    }

    fn declarator(&mut self, mut ty: Qualified) -> Option<Qualified> {
        while self.take("*") {
            ty = Qualified::new(Shape::Pointer(Box::new(ty)));
            while self.words.pop_if(|next| ty.qualify(next)).is_some() {}
        }
        let inner = if self.take("(") {
            Some(self.group().filter(|words| words.first() == Some(&"*"))?)
        } else {
            None
        };
        let mut lengths = Vec::new();
        while self.take("[") {
            lengths.push(self.words.pop_if(|next| *next != "]").map(str::to_owned));
            self.take("]");
        }
        ty = lengths.into_iter().rev().fold(ty, |element, length| {
            Qualified::new(Shape::Array(length, Box::new(element)))
        });
        self.words.is_empty().then_some(())?;
        match inner {
            Some(words) => Reader {
                words: words.into_iter().rev().collect(),
                typedefs: self.typedefs,
            }
            .declarator(ty),
            None => Some(ty),
        }
    }
}
