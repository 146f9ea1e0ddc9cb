//! Translation with no device, with symbols of every kind in sight.

use symbols_source::layout::{Dimensions, Scalar, Struct, Type};
use symbols_source::{
    Catalog, Declaration, Device, Diagnostic, Driver, DriverMacros, Options, Part, Request, Source,
    Storage, Translation,
};

pub type Outcome<T> = Result<T, Vec<Diagnostic>>;

/// Symbols of every kind.
pub fn catalog() -> Catalog {
    let int = || Type::Scalar(Scalar::Int);
    let slice = |element: Type| Type::Array(element.into(), None);
    let pair = Struct::from_rust(
        "tests::Pair",
        ["Pair"; 2],
        vec![("a", int()), ("b", Type::Vector(Scalar::Float, 4))],
        16,
    );
    let outer = Struct::from_rust(
        "tests::Outer",
        ["Outer"; 2],
        vec![("p", pair.clone()), ("n", Type::array(int(), 3))],
        16,
    );
    let (value, stored) = (
        |ty| Part::only(ty, None),
        |ty, storage| Part::only(ty, Some(storage)),
    );
    let symbols = [
        ("N", value(int())),
        ("ZERO", value(int())),
        ("TABLE", value(Type::array(Type::Scalar(Scalar::Float), 8))),
        ("PAIRS", value(Type::array(pair.clone(), 2))),
        ("OUTER", value(outer)),
        ("LARGE", value(Type::array(int(), 1 << 20))),
        ("SLICE", stored(slice(int()), Storage::Slice)),
        ("ROWS", stored(slice(slice(int())), Storage::Ragged)),
        (
            "BUFFER",
            stored(slice(int()), Storage::Buffer { is_optional: false }),
        ),
        (
            "IMAGE",
            stored(
                Type::Image(Some(Dimensions::Two)),
                Storage::Image {
                    suffix: "f",
                    format: [0; 2],
                },
            ),
        ),
        ("SAMPLER", stored(Type::Sampler, Storage::Sampler)),
        ("GROUP", stored(int(), Storage::PerGroup)),
        ("ITEM", stored(int(), Storage::PerItem)),
        (
            "STATE",
            Part::of_fields([
                ("a", value(int())),
                ("n", stored(slice(int()), Storage::Slice)),
            ]),
        ),
        ("GAIN", value(int())),
        ("KNOBS", value(pair)),
        ("WIDE", value(Type::array(int(), 200))),
        ("NOTES", value(Type::array(int(), 4))),
        ("ITEMS", stored(Type::array(int(), 4), Storage::PerItem)),
        (
            "LINE",
            stored(
                Type::Image(Some(Dimensions::One)),
                Storage::Image {
                    suffix: "i",
                    format: [0; 2],
                },
            ),
        ),
        (
            "VOLUME",
            stored(
                Type::Image(Some(Dimensions::Three)),
                Storage::Image {
                    suffix: "ui",
                    format: [0; 2],
                },
            ),
        ),
    ];
    let declare = |(name, parts)| Declaration {
        name,
        origin: format!("tests::{name}"),
        is_constant: matches!(name, "TABLE" | "GAIN" | "KNOBS" | "WIDE" | "LINE"),
        is_frozen: false,
        is_scratch: matches!(name, "NOTES" | "GROUP" | "ITEM" | "ITEMS"),
        parts,
    };
    Catalog::new(symbols.map(declare).into())
}

/// Translates with all the symbols of [`catalog`] in sight.
pub fn translate_with(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Outcome<Translation> {
    translate_for(&Device::default(), source, &[], headers, options, driver)
}

fn translate_for(
    device: &Device,
    source: &Source,
    linked: &[Source],
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Outcome<Translation> {
    let catalog = catalog();
    let symbols: Vec<_> = (0..catalog.symbols.len()).collect();
    let request = Request {
        apart: &[],
        source,
        linked,
        headers,
        options,
        catalog: &catalog,
        symbols: &symbols,
        types: &[],
        preferred: Default::default(),
        device,
    };
    symbols_source::translate(&request, driver)
}

/// A program, for a driver that has only the macros given here.
pub struct Input {
    source: Source,
    linked: Vec<Source>,
    headers: Vec<Source>,
    options: Options,
    driver: DriverMacros,
    device: Device,
}

pub fn input(text: &str) -> Input {
    Input::new(Source::new("main.cl", text))
}

impl Input {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            linked: Vec::new(),
            headers: Vec::new(),
            options: Options::default(),
            driver: DriverMacros::new(),
            device: Device::default(),
        }
    }

    pub fn link(mut self, source: Source) -> Self {
        self.linked.push(source);
        self
    }

    pub fn header(mut self, name: &str, text: &str) -> Self {
        self.headers.push(Source::new(name, text));
        self
    }

    pub fn options(self, text: &str) -> Self {
        Self {
            options: self.options.with(text).unwrap(),
            ..self
        }
    }

    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    pub fn memory_only(self) -> Self {
        Self {
            options: self.options.memory_only(),
            ..self
        }
    }

    pub fn driver_macro(mut self, question: &str, answer: &str) -> Self {
        self.driver
            .insert(question.to_owned(), Some(answer.to_owned()));
        self
    }

    pub fn expand(mut self) -> Outcome<String> {
        symbols_source::expand(&self.source, &self.headers, &self.options, &mut self.driver)
    }

    pub fn translate(mut self) -> Outcome<Translation> {
        translate_for(
            &self.device,
            &self.source,
            &self.linked,
            &self.headers,
            &self.options,
            &mut self.driver,
        )
    }

    /// Asserts what it expands to. Any run of blanks and line ends counts as one space.
    #[track_caller]
    pub fn gives(self, expected: &str) {
        let text = self
            .expand()
            .unwrap_or_else(|errors| panic!("{}", errors[0]));
        assert_eq!(
            text.split_whitespace().collect::<Vec<_>>().join(" "),
            expected
        );
    }

    /// Asserts that it translates, and returns the text.
    #[track_caller]
    pub fn text(self) -> String {
        self.translate()
            .unwrap_or_else(|errors| panic!("{}", errors[0]))
            .text
    }

    /// Asserts that translation fails, and that the first error, as it is displayed, has `part`.
    #[track_caller]
    pub fn fails(self, part: &str) -> Vec<Diagnostic> {
        let Err(errors) = self.translate() else {
            panic!("there is no error, but {part:?} was expected")
        };
        assert!(
            errors[0].to_string().contains(part),
            "{part:?} is not in: {}",
            errors[0]
        );
        errors
    }
}
