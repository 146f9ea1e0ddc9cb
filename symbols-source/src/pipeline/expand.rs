//! Shows a source as the preprocessor leaves it.

use crate::output::emit::{Edits, Output};
use crate::pipeline::read::Reader;
use crate::preprocess::Driver;
use crate::settings::options::Options;
use crate::syntax::{At, Span, Text};
use crate::text::diagnostic::Diagnostic;
use crate::text::names::Names;
use crate::text::sources::Source;

/// Only preprocesses a program.
pub fn expand(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Result<String, Vec<Diagnostic>> {
    let mut reader = Reader::new(headers, driver);
    let preprocessed = reader.preprocess(source, options.dialect, options, Names::new())?;
    let text = Text {
        tokens: preprocessed.tokens,
        names: preprocessed.names,
        directives: preprocessed.directives,
        partners: Vec::new(),
        units: preprocessed.units,
    };
    let mut output = Output::new(String::new());
    output.directives(&text, 0);
    output.span(
        &text,
        Span::new(0, text.tokens.len() as At),
        &Edits::default(),
    );
    output.end_line();
    Ok(output.text)
}
