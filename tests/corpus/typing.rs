//! Compares our type for each expression with the one in clang's syntax tree.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use support::clang::{self, Clang};
use support::corpus::PLAIN_ZERO;
use symbols_source::{
    Catalog, Device, ExpressionType, Options, Request, Source, expand, expression_types,
};

use crate::Verdict;
use crate::type_names::{self, Typedefs};

/// The types of the expressions that have each first and last token.
type Types = HashMap<(usize, usize), Vec<String>>;

#[derive(Default)]
pub struct Typing {
    drivers: HashMap<String, Clang>,
    /// The expressions whose type we leave to the driver.
    pub unknown: usize,
    /// The expressions that clang has no node for, since they start or end with one of its macros.
    pub unmatched: usize,
}

impl Typing {
    /// Counts the expressions that agree.
    pub fn check(&mut self, source: &str, options: &str) -> Verdict {
        let Ok(options) = Options::parse(options) else {
            return Verdict::Refused;
        };
        let rest = options.for_driver();
        let driver = self
            .drivers
            .entry(rest.clone())
            .or_insert_with(|| Clang::new(&rest));
        let source = Source::new("<stdin>", &format!("{PLAIN_ZERO}{source}"));
        let Ok(text) = expand(&source, &[], &options, driver) else {
            return Verdict::Refused;
        };
        let Some(theirs) = clang_types(&text, &rest) else {
            return Verdict::Refused;
        };

        let (source, options) = (
            &Source::new("<expanded>", &text),
            &Options::parse(&rest).unwrap(),
        );
        let (catalog, device) = (&Catalog::default(), &Device::default());
        let request = Request {
            source,
            linked: &[],
            apart: &[],
            headers: &[],
            options,
            catalog,
            symbols: &[],
            types: &[],
            preferred: Default::default(),
            device,
        };
        let ours = match expression_types(&request, driver) {
            Ok(ours) => ours,
            Err(errors) => return Verdict::Failed(errors[0].to_string()),
        };
        let (mut agreeing, mut wrong) = (0, Vec::new());
        for ExpressionType {
            first_bytes,
            last_bytes,
            ty,
        } in ours
        {
            match (ty, theirs.get(&(first_bytes, last_bytes))) {
                (_, None) => self.unmatched += 1,
                (None, _) => self.unknown += 1,
                (Some(ty), Some(theirs)) if theirs.iter().any(|theirs| agree(&ty, theirs)) => {
                    agreeing += 1
                }
                (Some(ty), Some(theirs)) => {
                    let shown: String = text[first_bytes..=last_bytes].chars().take(100).collect();
                    wrong.push(format!(
                        "  `{shown}`: ours is {ty}, clang's is {}",
                        theirs.join(" or ")
                    ));
                }
            }
        }
        if wrong.is_empty() {
            Verdict::Passed(agreeing)
        } else {
            Verdict::Failed(wrong[..wrong.len().min(8)].join("\n"))
        }
    }
}

/// We know an enumeration only as its integer type, and a struct with no tag by its typedef.
fn agree(ours: &str, theirs: &str) -> bool {
    let is_enumeration = |(ours, theirs)| theirs == "enum" && matches!(ours, "int" | "uint");
    let (ours, theirs) = (ours.replace("record ", ""), theirs.replace("record ", ""));
    let (ours, theirs): (Vec<_>, Vec<_>) = (ours.split(' ').collect(), theirs.split(' ').collect());
    ours.len() == theirs.len()
        && ours
            .into_iter()
            .zip(theirs)
            .all(|pair| pair.0 == pair.1 || is_enumeration(pair))
}

/// `None` if clang refuses the text.
fn clang_types(text: &str, options: &str) -> Option<Types> {
    let file = tempfile::Builder::new().suffix(".cl").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut command = clang::compiler(options);
    command
        .args(["-fsyntax-only", "-w", "-Xclang", "-ast-dump"])
        .arg(file.path());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let line_starts = std::iter::once(0)
        .chain(text.match_indices('\n').map(|(at, _)| at + 1))
        .collect();
    let mut dump = Dump {
        path: file.path().to_str().unwrap(),
        line_starts,
        line: None,
        typedefs: Typedefs::new(),
        types: Types::new(),
    };
    BufReader::new(child.stdout.take().unwrap())
        .split(b'\n')
        .for_each(|line| dump.read(&String::from_utf8_lossy(&line.unwrap())));
    child.wait().unwrap().success().then_some(dump.types)
}

/// Reads lines such as `|-BinaryOperator 0x55d <line:3:5, col:9> 'u32':'unsigned int' '+'`.
struct Dump<'a> {
    path: &'a str,
    line_starts: Vec<usize>,
    /// The line of the last place, which later ones leave out, if that was in our file.
    line: Option<usize>,
    typedefs: Typedefs,
    types: Types,
}

impl Dump<'_> {
    /// The offset of a place in our file. The outer `None` is for a word that is no place.
    fn place(&mut self, word: &str) -> Option<Option<usize>> {
        let (rest, column) = word.trim_matches(['<', '>', ',']).rsplit_once(':')?;
        let column: usize = column.parse().ok()?;
        if let Some((file, line)) = rest.rsplit_once(':') {
            let is_ours = if file == "line" {
                self.line.is_some()
            } else {
                file == self.path
            };
            self.line = line.parse().ok().filter(|_| is_ours);
        }
        Some(
            self.line
                .map(|line| self.line_starts[line - 1] + column - 1),
        )
    }

    fn read(&mut self, line: &str) {
        let line = line
            .trim_start_matches(['|', '`', '-', ' '])
            .trim_start_matches("array_filler: ");
        let (head, mut quoted) = (
            line.split('\'').next().unwrap_or_default(),
            line.split('\'').skip(1),
        );
        let places: Vec<_> = head
            .split(' ')
            .filter_map(|word| self.place(word))
            .collect();
        let (kind, Some(written)) = (head.split(' ').next().unwrap_or_default(), quoted.next())
        else {
            return;
        };
        let plain = quoted
            .next()
            .filter(|&between| between == ":")
            .and_then(|_| quoted.next());
        let is_expression = ["Expr", "Operator", "Literal"]
            .iter()
            .any(|end| kind.ends_with(end))
            && !matches!(
                kind,
                "ImplicitCastExpr"
                    | "InitListExpr"
                    | "ImplicitValueInitExpr"
                    | "DesignatedInitExpr"
            );
        if kind == "TypedefDecl" {
            let name = head
                .trim_end()
                .rsplit(' ')
                .next()
                .unwrap_or_default()
                .to_owned();
            let ty = type_names::read(written, &self.typedefs);
            self.typedefs.extend(ty.map(|ty| (name, ty)));
        } else if let (true, Some(&Some(first)), Some(&Some(last))) =
            (is_expression, places.first(), places.last())
        {
            let read = |text| {
                type_names::read(text, &self.typedefs)
                    .map_or_else(|| text.to_owned(), |ty| ty.describe())
            };
            self.types
                .entry((first, last))
                .or_default()
                .push(read(plain.unwrap_or(written)));
        }
    }
}
