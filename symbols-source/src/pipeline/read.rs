//! From a program's files to its tree.
//!
//! [`Reader::units`] preprocesses each unit, and turns those in C and CUDA into OpenCL C. [`Reader::program`] then parses a
//! lone unit as it is. If there are several, it parses each, links them into one list of tokens, and parses that.
//!
//! All units share one table of names. It is handed from each unit to the next, so the last one read has it.

use std::path::Path;

use crate::check::Environment;
use crate::interface::extras::Extras;
use crate::link::{Unit, from_c, link};
use crate::parse::parse;
use crate::pipeline::request::{Apart, Request};
use crate::preprocess::{Driver, Files, Outcome, Preprocessed, UnitStart, ask, preprocess};
use crate::settings::options::Options;
use crate::settings::purpose::Purpose;
use crate::settings::stage::Stage;
use crate::syntax::Module;
use crate::text::diagnostic::{Diagnostic, Fault, Severity, locate};
use crate::text::names::Names;
use crate::text::sources::{Dialect, Pos, Source, Sources, too_much_source};
use crate::{limits, standard};

/// Reads the files of one program.
pub(crate) struct Reader<'a> {
    files: Files,
    driver: &'a mut dyn Driver,
    /// The warnings of the preprocessor and of the CUDA reader.
    pub warnings: Vec<Fault>,
    pub extras: Extras,
}

/// The tokens of each unit of a program, the main one first.
pub(crate) struct Units(Vec<UnitTokens>);

struct UnitTokens {
    /// The name of its file, without the directory.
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

    /// The tokens of a program that has no other unit.
    fn into_program(mut self) -> Preprocessed {
        self.tokens.units.push(UnitStart {
            token: 0,
            name: self.name,
            dialect: self.dialect,
        });
        self.tokens
    }

    fn take_names(&mut self) -> Names {
        std::mem::replace(&mut self.tokens.names, Names::new())
    }
}

/// A unit that has been parsed without any others.
pub(crate) struct LoneUnit {
    pub module: Module,
    /// Whether it has to be linked with the standard library.
    pub needs_library: bool,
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

    /// Reads every unit, as far as its tokens in OpenCL C.
    pub fn units(&mut self, request: &Request<'_>, environment: &Environment<'_>) -> Read<Units> {
        let Request {
            linked, options, ..
        } = *request;
        let mut apart = request.apart.iter();
        let main = self.main_unit(request.source, apart.next(), options)?;
        let needs_library = main.tokens.needs_library || !linked.is_empty();
        let mut units = vec![main];
        for source in linked {
            self.add_unit(source, apart.next(), options, &mut units)?;
        }
        if needs_library {
            self.add_unit(&standard::library(), None, &Options::default(), &mut units)?;
        }
        self.extras.divides_exactly = units.iter().any(|unit| unit.dialect != Dialect::OpenCl);
        self.place_requests(options)?;
        let purpose = if linked.is_empty() {
            Purpose::Alone
        } else {
            Purpose::Linked
        };
        self.translate_cuda(&mut units, options, environment, purpose)?;
        self.warnings.append(&mut self.extras.warnings);
        Ok(Units(units))
    }

    fn main_unit(
        &mut self,
        source: &Source,
        apart: Option<&Apart>,
        program: &Options,
    ) -> Read<UnitTokens> {
        let own = apart.map(|apart| self.start_apart(apart, program));
        let options = own.as_ref().unwrap_or(program);
        let dialect = source.main_dialect(options.dialect);
        let tokens = self.preprocess(source, dialect, options, Names::new())?;
        Ok(UnitTokens::new(source, dialect, tokens))
    }

    /// Preprocesses a further unit. Its name gives its language, unless it was compiled apart.
    fn add_unit(
        &mut self,
        source: &Source,
        apart: Option<&Apart>,
        program: &Options,
        units: &mut Vec<UnitTokens>,
    ) -> Read<()> {
        let own = apart.map(|apart| self.start_apart(apart, program));
        let dialect = match &own {
            Some(own) => own.dialect,
            None => source
                .dialect()
                .map_err(|message| vec![Diagnostic::error(message)])?,
        };
        let options = own.as_ref().unwrap_or(program);
        let names = units
            .last_mut()
            .map_or_else(Names::new, UnitTokens::take_names);
        let tokens = self.preprocess(source, dialect, options, names)?;
        units.push(UnitTokens::new(source, dialect, tokens));
        Ok(())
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
    fn start_apart(&mut self, apart: &Apart, program: &Options) -> Options {
        self.files.start_apart(&apart.headers);
        let mut options = apart.options.clone();
        options.macros.extend_from_slice(&program.macros);
        options.instantiations.clone_from(&program.instantiations);
        options
    }

    /// The tree of the main unit, as one that others may be linked to.
    pub fn unit_alone(
        &mut self,
        request: &Request<'_>,
        environment: &Environment<'_>,
    ) -> Read<LoneUnit> {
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
        let module = self.parse(tokens, &environment)?;
        Ok(LoneUnit {
            module,
            needs_library,
        })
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
        Units(mut units): Units,
        options: &Options,
        environment: &Environment<'_>,
    ) -> Read<Module> {
        let tokens = if units.len() == 1 {
            units.remove(0).into_program()
        } else {
            self.link(units, options, environment)?
        };
        self.driver.progress(Stage::Parsing, 0.0);
        self.parse(tokens, environment)
    }

    /// Parses each unit, and writes what the kernels reach as one list of tokens.
    fn link(
        &self,
        mut units: Vec<UnitTokens>,
        options: &Options,
        environment: &Environment<'_>,
    ) -> Read<Preprocessed> {
        let environment = Environment {
            is_for_linking: true,
            ..*environment
        };
        let mut names = units
            .last_mut()
            .map_or_else(Names::new, UnitTokens::take_names);
        let mut parsed = Vec::new();
        for UnitTokens {
            name,
            dialect,
            tokens,
        } in units
        {
            let has_long_long = tokens.has_long_long;
            let module = self.parse(Preprocessed { names, ..tokens }, &environment)?;
            let (unit, handed_on) = Unit::new(name, dialect, has_long_long, module, &environment);
            parsed.push(unit);
            names = handed_on;
        }
        // The library is read last, and linked first.
        parsed.rotate_right(1);
        let keeps_all = options.has(Options::ALL_FUNCTIONS);
        let is_wanted = |pos| keeps_all && !self.files.sources.is_standard(pos);
        link(parsed, names, is_wanted).map_err(|faults| self.errors(faults))
    }
}

/// The first errors of a phase, in the order of the source.
pub(crate) fn errors(mut faults: Vec<Fault>, sources: &Sources) -> Vec<Diagnostic> {
    faults.sort_by_key(|fault| fault.pos.0);
    // Each specialisation of a function makes the same mistakes.
    faults.dedup_by(|a, b| (a.pos, &a.message) == (b.pos, &b.message));
    faults.truncate(limits::ERRORS);
    let mut diagnostics = locate(&faults, Severity::Error, sources);
    // Notes count towards the limit too.
    diagnostics.truncate(limits::ERRORS);
    diagnostics
}
