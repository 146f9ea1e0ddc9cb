//! The grammar of PTX, as far as the template of an `asm` statement needs it.

use crate::text::literal;

pub enum Statement {
    /// `{` and `}`. A block may end in a later `asm` statement.
    Open,
    Close,
    /// `.reg .u32 a, b;`, with the type and the names.
    Registers(String, Vec<String>),
    Instruction(Instruction),
}

pub struct Instruction {
    /// The predicate of `@p` or `@!p`, and the value for which the instruction runs.
    pub guard: Option<(Argument, bool)>,
    /// The opcode with its suffixes, such as `mad.lo.cc.u32`.
    pub name: String,
    pub arguments: Vec<Argument>,
}

pub enum Argument {
    /// `%3`, which is an operand of the `asm` statement.
    Operand(usize),
    /// A register that `.reg` declares or a special one, with no `%`. The name `_` drops a result.
    Register(String),
    Number(u64),
    /// `{a, b}`
    Vector(Vec<Argument>),
    /// `[base + offset]`
    Address(Box<[Argument; 2]>),
}

/// An error is the text at which the template stops making sense.
type Result<T> = std::result::Result<T, String>;

/// The most registers that `.reg .u32 r<count>` can declare.
const MOST_NUMBERED: u64 = 4096;

pub fn statements(template: &str) -> Result<Vec<Statement>> {
    let mut reader = Reader { rest: template };
    let mut all = Vec::new();
    while !reader.is_at_end() {
        if reader.eat("{") {
            all.push(Statement::Open);
        } else if reader.eat("}") {
            all.push(Statement::Close);
        } else if reader.eat(".reg") {
            all.push(reader.registers()?);
        } else if !reader.eat(";") {
            all.push(Statement::Instruction(reader.instruction()?));
        }
    }
    Ok(all)
}

struct Reader<'t> {
    rest: &'t str,
}

impl<'t> Reader<'t> {
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn is_at_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.skip_blanks();
        let after = self.rest.strip_prefix(text);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.here())
        }
    }

    fn here(&self) -> String {
        let statement = self.rest.split([';', '\n']).next();
        statement.unwrap_or_default().to_owned()
    }

    /// Reads a name or a number, with its dots.
    fn word(&mut self) -> Result<&'t str> {
        self.skip_blanks();
        let is_part = |it: char| it.is_ascii_alphanumeric() || "_.$%:".contains(it);
        let length = self.rest.find(|it| !is_part(it)).unwrap_or(self.rest.len());
        if length == 0 {
            return Err(self.here());
        }
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(word)
    }

    /// Reads things with commas between them, and what ends them.
    fn list<T>(&mut self, end: &str, read: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        while !self.eat(end) {
            if !all.is_empty() {
                self.expect(",")?;
            }
            all.push(read(self)?);
        }
        Ok(all)
    }

    fn registers(&mut self) -> Result<Statement> {
        self.expect(".")?;
        let ty = self.word()?.to_owned();
        let names = self.list(";", Self::register_names)?;
        Ok(Statement::Registers(ty, names.concat()))
    }

    /// `r<3>` stands for `r0`, `r1` and `r2`.
    fn register_names(&mut self) -> Result<Vec<String>> {
        let name = self.word()?.trim_start_matches('%');
        if !self.eat("<") {
            return Ok(vec![name.to_owned()]);
        }
        let count = number(self.word()?).filter(|&count| count <= MOST_NUMBERED);
        let count = count.ok_or_else(|| format!("{name}<"))?;
        self.expect(">")?;
        Ok((0..count).map(|index| format!("{name}{index}")).collect())
    }

    fn instruction(&mut self) -> Result<Instruction> {
        let mut guard = None;
        if self.eat("@") {
            let runs_if = !self.eat("!");
            guard = Some((self.scalar()?, runs_if));
        }
        let start = self.here();
        let name = self.word()?.to_owned();
        let arguments = self.list(";", Self::argument).map_err(|_| start)?;
        Ok(Instruction {
            guard,
            name,
            arguments,
        })
    }

    fn argument(&mut self) -> Result<Argument> {
        if self.eat("{") {
            return self.list("}", Self::scalar).map(Argument::Vector);
        }
        if !self.eat("[") {
            return self.scalar();
        }
        let base = self.scalar()?;
        let mut offset = Argument::Number(0);
        if self.eat("+") || self.rest.starts_with('-') {
            offset = self.scalar()?;
        }
        self.expect("]")?;
        Ok(Argument::Address([base, offset].into()))
    }

    fn scalar(&mut self) -> Result<Argument> {
        let is_negative = self.eat("-");
        let word = self.word()?;
        if is_negative || word.starts_with(|it: char| it.is_ascii_digit()) {
            let value = number(word).ok_or(word)?;
            let negated = value.wrapping_neg();
            return Ok(Argument::Number(if is_negative { negated } else { value }));
        }
        let name = word.trim_start_matches('%');
        Ok(match name.parse() {
            Ok(position) => Argument::Operand(position),
            Err(_) => Argument::Register(name.to_owned()),
        })
    }
}

/// An integer, or the bits of a real number that is written as `0f3F800000`.
fn number(word: &str) -> Option<u64> {
    match word.get(..2) {
        Some("0f" | "0F" | "0d" | "0D") => u64::from_str_radix(&word[2..], 16).ok(),
        _ => literal::integer(word)?.value.try_into().ok(),
    }
}
