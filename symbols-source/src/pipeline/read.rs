//! From a program's files to its tree.

use std::path::Path;

use crate::check::Environment;
use crate::interface::extras::Extras;
use crate::link::{Unit, from_c, link};
use crate::output::emit::{Edits, Output};
use crate::parse::parse;
use crate::pipeline::request::{Apart, Request};
use crate::preprocess::{Driver, Files, Outcome, Preprocessed, UnitStart, ask, preprocess};
use crate::settings::options::Options;
use crate::settings::purpose::Purpose;
use crate::settings::stage::Stage;
use crate::syntax::{Module, Span, Text};
use crate::text::diagnostic::{Diagnostic, Fault, Severity, locate};
use crate::text::names::Names;
use crate::text::sources::{Dialect, Pos, Source, Sources, too_much_source};
use crate::{limits, standard};

/// Reads the files of one program.
pub(crate) struct Reader<'a> {
    files: Files,
    driver: &'a mut dyn Driver,
    /// The preprocessor's.
    pub warnings: Vec<Fault>,
    pub extras: Extras,
}

/// The tokens of each unit of a program, the main one first.
pub(crate) struct Units(Vec<UnitTokens>);

struct UnitTokens {
    /// Its file's, without the directory.
    name: String,
    dialect: Dialect,
    tokens: Preprocessed,
}

impl UnitTokens {
    fn new(source: &Source, dialect: Dialect, tokens: Preprocessed) -> Self {
        let name = Path::new(&source.name)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Self {
            name,
            dialect,
            tokens,
        }
    }

    fn take_names(&mut self) -> Names {
        std::mem::replace(&mut self.tokens.names, Names::new())
    }
}

type Read<T> = Result<T, Vec<Diagnostic>>;

impl<'a> Reader<'a> {
    pub fn new(headers: &[Source], driver: &'a mut dyn Driver) -> Self {
        Self {
            files: Files::new(headers),
            driver,
            warnings: Vec::new(),
            extras: Extras::default(),
        }
    }

    pub fn into_files(self) -> Files {
        self.files
    }

    /// The tokens in OpenCL C of a unit that is read by itself, whatever its language.
    pub fn tokens(
        &mut self,
        source: &Source,
        dialect: Dialect,
        options: &Options,
        environment: &Environment<'_>,
        purpose: Purpose,
    ) -> Read<Preprocessed> {
        let tokens = self.preprocess(source, dialect, options, Names::new())?;
        let mut units = [UnitTokens::new(source, dialect, tokens)];
        self.translate_cuda(&mut units, options, environment, purpose)?;
        let [unit] = units;
        Ok(unit.tokens)
    }

    /// Turns the CUDA units into OpenCL C. The last unit has the table of names.
    #[cfg(feature = "cuda")]
    fn translate_cuda(
        &mut self,
        units: &mut [UnitTokens],
        options: &Options,
        environment: &Environment<'_>,
        purpose: Purpose,
    ) -> Read<()> {
        let last = units.len() - 1;
        let mut names = units[last].take_names();
        let cuda = units
            .iter_mut()
            .filter(|unit| unit.dialect == Dialect::Cuda);
        let mut cuda: Vec<_> = cuda.map(|unit| &mut unit.tokens).collect();
        crate::cuda::from_cuda(
            &mut cuda,
            &mut names,
            environment,
            options,
            purpose,
            &mut self.extras,
        )
        .map_err(|faults| errors(faults, &self.files.sources))?;
        units[last].tokens.names = names;
        Ok(())
    }

    #[cfg(not(feature = "cuda"))]
    fn translate_cuda(
        &mut self,
        units: &mut [UnitTokens],
        _: &Options,
        _: &Environment<'_>,
        _: Purpose,
    ) -> Read<()> {
        match units.iter().find(|unit| unit.dialect == Dialect::Cuda) {
            Some(unit) => {
                let message = format!(
                    "`{}` is CUDA, which needs the crate's feature `cuda`",
                    unit.name
                );
                Err(vec![Diagnostic::error(message)])
            }
            None => Ok(()),
        }
    }

    /// A unit's tokens, which are still C++ if it is CUDA. `names` are those of the units before it.
    pub fn preprocess(
        &mut self,
        source: &Source,
        dialect: Dialect,
        options: &Options,
        mut names: Names,
    ) -> Read<Preprocessed> {
        let main = self
            .files
            .main(source)
            .ok_or_else(|| vec![Diagnostic::error(too_much_source())])?;
        loop {
            match preprocess(&main, dialect, names, &mut self.files, options, self.driver) {
                Outcome::Done(mut preprocessed) => {
                    self.warnings.append(&mut preprocessed.warnings);
                    if dialect == Dialect::C {
                        from_c(&mut preprocessed);
                    }
                    // CUDA's own header has all that it needs.
                    preprocessed.needs_library &= dialect != Dialect::Cuda;
                    return Ok(preprocessed);
                }
                Outcome::Failed(faults) => {
                    return Err(locate(&faults, Severity::Error, &self.files.sources));
                }
                Outcome::Ask(questions, so_far) => {
                    ask(self.driver, &questions).map_err(|error| vec![error])?;
                    names = so_far;
                }
            }
        }
    }

    pub fn parse(&self, preprocessed: Preprocessed, environment: &Environment<'_>) -> Read<Module> {
        parse(preprocessed, environment).map_err(|faults| errors(faults, &self.files.sources))
    }

    /// Reads every unit. All share one table of names, which the last has.
    pub fn units(&mut self, request: &Request<'_>, environment: &Environment<'_>) -> Read<Units> {
        let Request {
            source,
            linked,
            options,
            ..
        } = *request;
        let purpose = if linked.is_empty() {
            Purpose::Alone
        } else {
            Purpose::Linked
        };
        let mut apart = request.apart.iter();
        let own = self.start_apart(apart.next(), options);
        let own = own.as_ref().unwrap_or(options);
        let dialect = source.main_dialect(own.dialect);
        let main = self.preprocess(source, dialect, own, Names::new())?;
        let (library, none) = (standard::library(), Options::default());
        let library = (main.needs_library || !linked.is_empty()).then_some((&library, &none));
        let mut units = vec![UnitTokens::new(source, dialect, main)];
        for (source, options) in linked.iter().map(|source| (source, options)).chain(library) {
            let own = self.start_apart(apart.next(), options);
            let dialect = match &own {
                Some(own) => own.dialect,
                None => source
                    .dialect()
                    .map_err(|message| vec![Diagnostic::error(message)])?,
            };
            let options = own.as_ref().unwrap_or(options);
            let names = units
                .last_mut()
                .map_or_else(Names::new, UnitTokens::take_names);
            let tokens = self.preprocess(source, dialect, options, names)?;
            units.push(UnitTokens::new(source, dialect, tokens));
        }
        self.extras.divides_exactly = units.iter().any(|unit| unit.dialect != Dialect::OpenCl);
        self.place_requests(options)?;
        self.translate_cuda(&mut units, options, environment, purpose)?;
        self.warnings.append(&mut self.extras.warnings);
        Ok(Units(units))
    }

    /// Makes a file of each name that the options ask for, so that a message about one quotes it.
    fn place_requests(&mut self, options: &Options) -> Read<()> {
        for name in &options.instantiations {
            let file = self.files.sources.add(Source::new("<kernel name>", name));
            let file = file.ok_or_else(|| vec![Diagnostic::error(too_much_source())])?;
            self.extras.request_places.push(file.start);
            self.extras.requested.push(None);
        }
        Ok(())
    }

    /// Switches to the headers of a unit that was compiled apart, and returns its options, with what the `program` adds.
    fn start_apart(&mut self, apart: Option<&Apart>, program: &Options) -> Option<Options> {
        let apart = apart?;
        self.files.start_apart(&apart.headers);
        let mut options = apart.options.clone();
        options.macros.extend_from_slice(&program.macros);
        options.instantiations.clone_from(&program.instantiations);
        Some(options)
    }

    /// The tree of the main unit, as one that others may be linked to, and whether it needs the standard library.
    pub fn unit_alone(
        &mut self,
        request: &Request<'_>,
        environment: &Environment<'_>,
    ) -> Read<(Module, bool)> {
        let Request {
            source, options, ..
        } = *request;
        let tokens = self.tokens(
            source,
            options.dialect,
            options,
            environment,
            Purpose::Linked,
        )?;
        let needs_library = tokens.needs_library;
        let environment = Environment {
            is_for_linking: needs_library || options.dialect != Dialect::OpenCl,
            ..*environment
        };
        Ok((self.parse(tokens, &environment)?, needs_library))
    }

    /// Whether a place is in one of the user's files, and not in a standard header.
    pub fn is_users(&self, pos: Pos) -> bool {
        let location = self.files.sources.locate(pos);
        location.is_some_and(|it| !it.file.starts_with('<'))
    }

    /// The errors of a phase, at their lines.
    pub fn errors(&self, faults: Vec<Fault>) -> Vec<Diagnostic> {
        errors(faults, &self.files.sources)
    }

    /// The tree of the whole program.
    pub fn program(
        &mut self,
        Units(mut all): Units,
        options: &Options,
        environment: &Environment<'_>,
    ) -> Read<Module> {
        let last = all.len() - 1;
        let main = if last == 0 {
            let UnitTokens {
                name,
                dialect,
                mut tokens,
            } = all.remove(0);
            tokens.units.push(UnitStart {
                token: 0,
                name,
                dialect,
            });
            tokens
        } else {
            let environment = Environment {
                is_for_linking: true,
                ..*environment
            };
            let (mut names, mut units) = (all[last].take_names(), Vec::new());
            for UnitTokens {
                name,
                dialect,
                tokens,
            } in all
            {
                let has_long_long = tokens.has_long_long;
                let module = self.parse(Preprocessed { names, ..tokens }, &environment)?;
                let unit;
                (unit, names) = Unit::new(name, dialect, has_long_long, module, &environment);
                units.push(unit);
            }
            // The library is read last, and linked first.
            units.rotate_right(1);
            let keeps_all = options.has(Options::ALL_FUNCTIONS);
            let is_wanted = |pos| keeps_all && !self.files.sources.is_standard(pos);
            link(units, names, is_wanted).map_err(|faults| errors(faults, &self.files.sources))?
        };
        self.driver.progress(Stage::Parsing, 0.0);
        self.parse(main, environment)
    }
}

/// Only preprocesses a program.
pub fn expand(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Result<String, Vec<Diagnostic>> {
    let Preprocessed {
        tokens,
        names,
        directives,
        units,
        ..
    } = Reader::new(headers, driver).preprocess(source, options.dialect, options, Names::new())?;
    let (text, mut output) = (
        Text {
            tokens,
            names,
            directives,
            partners: Vec::new(),
            units,
        },
        Output::new(String::new()),
    );
    output.directives(&text, 0);
    output.span(
        &text,
        Span::new(0, text.tokens.len() as u32),
        &Edits::default(),
    );
    output.end_line();
    Ok(output.text)
}

/// The first errors of a phase, in the order of the source.
pub(crate) fn errors(mut faults: Vec<Fault>, sources: &Sources) -> Vec<Diagnostic> {
    faults.sort_by_key(|fault| fault.pos.0);
    // Each copy of a function makes the same mistakes.
    faults.dedup_by(|a, b| (a.pos, &a.message) == (b.pos, &b.message));
    let mut diagnostics = locate(
        &faults[..faults.len().min(limits::ERRORS)],
        Severity::Error,
        sources,
    );
    diagnostics.truncate(limits::ERRORS);
    diagnostics
}
