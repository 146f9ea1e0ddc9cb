//! Reads a test file's header, whose format piglit describes in `doc_program.cl`.
//!
//! What a file requires of the device is ignored: the bare driver's result says whether the device can run it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::data::{Tolerance, Type};

/// What a buffer holds before the kernel writes it. Zero would pass too many tests.
const UNWRITTEN: u8 = 0xa5;

pub struct TestFile {
    pub path: PathBuf,
    pub source: String,
    pub options: String,
    pub tests: Vec<Test>,
}

pub struct Test {
    pub name: String,
    pub kernel: String,
    /// The three sizes have a number for each dimension.
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub offset: Option<Vec<usize>>,
    pub arguments: Vec<Argument>,
    expected: BTreeMap<usize, (Type, Vec<u8>, Tolerance)>,
}

pub enum Argument {
    Value(Type, Vec<u8>),
    Buffer(Type, Vec<u8>),
    /// With its number of elements.
    Local(Type, usize),
    /// Two-dimensional and RGBA, as all of piglit's are.
    Image {
        pixel: Type,
        size: [usize; 2],
        bytes: Vec<u8>,
    },
    Sampler {
        is_normalized: bool,
        clamps_to_edge: bool,
        is_linear: bool,
    },
}

type Section<'a> = Vec<(&'a str, &'a str)>;

fn setting<'a>(section: &Section<'a>, key: &str) -> Option<&'a str> {
    section
        .iter()
        .rev()
        .find(|(other, _)| *other == key)
        .map(|&(_, value)| value)
}

impl TestFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)?;
        let comment = text
            .split_once("/*!")
            .and_then(|(_, rest)| rest.split_once("!*/"));
        let lines = comment.map_or(&*text, |(header, _)| header).lines();
        let lines: Vec<_> = lines
            .map(|line| line.split('#').next().unwrap_or_default().trim())
            .collect();
        let header = lines.join("\n").replace("\\\n", " ");

        let mut sections = vec![Section::new()];
        for line in header
            .lines()
            .filter(|line| !matches!(line.trim(), "" | "[config]"))
        {
            match line.split_once(':') {
                Some((key, value)) => sections
                    .last_mut()
                    .unwrap()
                    .push((key.trim(), value.trim())),
                None if line == "[test]" => sections.push(sections[0].clone()),
                None => return Err(format!("cannot understand `{line}`").into()),
            }
        }
        let config = &sections[0];
        let mut options = setting(config, "build_options")
            .unwrap_or_default()
            .to_owned();
        if setting(config, "clc_version_min") == Some("20") {
            options += " -cl-std=CL2.0";
        }
        let source = match setting(config, "program_source_file") {
            Some(name) => fs::read_to_string(path.with_file_name(name))?,
            None => text.clone(),
        };
        Ok(Self {
            path: path.to_owned(),
            source,
            options,
            tests: sections[1..]
                .iter()
                .map(Test::parse)
                .collect::<Result<_>>()?,
        })
    }
}

impl Test {
    fn parse(section: &Section) -> Result<Self> {
        let dimensions = setting(section, "dimensions").unwrap_or("1").parse()?;
        let size = |key| -> Result<Option<Vec<usize>>> {
            let numbers = |text: &str| {
                text.split_whitespace()
                    .take(dimensions)
                    .map(str::parse)
                    .collect()
            };
            Ok(setting(section, key).map(numbers).transpose()?)
        };
        let (mut arguments, mut expected) = (BTreeMap::new(), BTreeMap::new());
        for &(key, value) in section.iter().filter(|(key, _)| key.starts_with("arg_")) {
            let words: Vec<_> = value.split_whitespace().collect();
            let (index, mut argument) = (words[0].parse()?, Argument::parse(&words[1..])?);
            if key == "arg_in" {
                arguments.insert(index, argument);
            } else if let Argument::Buffer(ty, bytes)
            | Argument::Image {
                pixel: ty, bytes, ..
            } = &mut argument
            {
                expected.insert(index, (*ty, bytes.clone(), tolerance(&words)?));
                bytes.fill(UNWRITTEN);
                arguments.entry(index).or_insert(argument);
            } else {
                return Err(format!("`{value}` cannot be an output").into());
            }
        }
        Ok(Self {
            name: setting(section, "name").unwrap_or_default().to_owned(),
            kernel: setting(section, "kernel_name")
                .ok_or("a test names no kernel")?
                .to_owned(),
            global: size("global_size")?.unwrap_or(vec![1]),
            local: size("local_size")?,
            offset: size("global_offset")?,
            arguments: arguments.into_values().collect(),
            expected,
        })
    }

    /// Compares each output, which `read` gets by its argument's index, with what the header expects.
    pub fn check(&self, read: impl Fn(usize) -> Result<Vec<u8>>) -> Result<()> {
        self.expected
            .iter()
            .try_for_each(|(&index, (ty, expected, tolerance))| {
                ty.compare(&read(index)?, expected, *tolerance)
                    .map_err(|error| format!("argument {index}: {error}").into())
            })
    }
}

fn tolerance(words: &[&str]) -> Result<Tolerance> {
    Ok(match words {
        [.., "tolerance", most, "ulp"] => Tolerance::Ulps(most.parse()?),
        [.., "tolerance", most] => Tolerance::Absolute(most.parse()?),
        _ => Tolerance::Absolute(0.0),
    })
}

impl Argument {
    fn parse(words: &[&str]) -> Result<Self> {
        let after = |key| {
            words
                .windows(2)
                .find(|pair| pair[0] == key)
                .map(|pair| pair[1])
                .ok_or(format!("no {key}"))
        };
        let end = words
            .iter()
            .position(|&word| word == "tolerance" || word.starts_with("image_"));
        Ok(match &words[..end.unwrap_or(words.len())] {
            ["buffer", array, values @ ..] => {
                let (ty, length) = array
                    .trim_end_matches(']')
                    .split_once('[')
                    .ok_or("a buffer has no length")?;
                let (ty, length) = (Type::parse(ty)?, length.parse()?);
                match values {
                    ["NULL"] => Self::Local(ty, length),
                    ["repeat", values @ ..] | values => {
                        Self::Buffer(ty, ty.encode(length, values)?)
                    }
                }
            }
            ["image", pixel, values @ ..] => {
                let (pixel, size) = (
                    Type::parse(pixel)?,
                    [
                        after("image_width")?.parse()?,
                        after("image_height")?.parse()?,
                    ],
                );
                Self::Image {
                    pixel,
                    size,
                    bytes: pixel.encode(size[0] * size[1], values)?,
                }
            }
            ["sampler", ..] => Self::Sampler {
                is_normalized: after("normalized_coords")? == "1",
                clamps_to_edge: after("addressing_mode")? == "CLAMP_TO_EDGE",
                is_linear: after("filter_mode")? == "LINEAR",
            },
            [ty, values @ ..] => {
                let ty = Type::parse(ty)?;
                Self::Value(ty, ty.encode(1, values)?)
            }
            [] => return Err("an argument is empty".into()),
        })
    }
}
