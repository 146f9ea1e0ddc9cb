//! Text that is read as part of a unit, but is not among its tokens: pragmas, and the names of instantiations to build.

use crate::preprocess::Preprocessed;
use crate::text::diagnostic::Fault;
use crate::text::lex::lex_fragment;
use crate::text::names::Names;
use crate::text::sources::Pos;
use crate::text::token::Token;

/// Where a fragment comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A pragma, with the index of the token that it stands in front of.
    Pragma(usize),
    /// The name of an instantiation that the host has asked for, with its position among those.
    Request(usize),
    /// The name of an instantiation that host code launches.
    Launch,
}

pub struct Fragment {
    pub origin: Origin,
    pub tokens: Vec<Token>,
}

pub fn fragment(
    origin: Origin,
    text: &str,
    pos: Pos,
    names: &mut Names,
) -> Result<Fragment, Fault> {
    let mut tokens = lex_fragment(text, pos, names)?;
    tokens.push(Token::end(pos));
    Ok(Fragment { origin, tokens })
}

pub fn pragmas(unit: &Preprocessed, names: &mut Names) -> Result<Vec<Fragment>, Fault> {
    let mut fragments = Vec::new();
    for it in &unit.directives {
        let text = it.text.trim_start_matches("#pragma");
        fragments.push(fragment(Origin::Pragma(it.before), text, it.pos, names)?);
    }
    Ok(fragments)
}
