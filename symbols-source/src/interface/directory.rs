//! Finds a program's symbols by the names that a host gives.
//!
//! A symbol's whole name comes first. Otherwise the host may leave out the qualifiers, the `#2` of a `static` variable, or
//! the last arguments of a template, and the name then means every symbol that it could.

use rustc_hash::FxHashMap;

/// The numbers of symbols, by their names.
#[derive(Default)]
pub struct Directory {
    by_whole_name: FxHashMap<String, Vec<usize>>,
    by_abbreviation: FxHashMap<String, Vec<usize>>,
}

impl Directory {
    /// Takes each symbol's number and name.
    pub fn new<'a>(symbols: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let mut directory = Self::default();
        for (number, name) in symbols {
            let whole = normalized(name);
            for short in abbreviations(&whole) {
                let numbers = directory.by_abbreviation.entry(short).or_default();
                if numbers.last() != Some(&number) {
                    numbers.push(number);
                }
            }
            let numbers = directory.by_whole_name.entry(whole).or_default();
            numbers.push(number);
        }
        directory
    }

    /// The symbols that a name could mean.
    #[inline]
    pub fn find(&self, name: &str) -> &[usize] {
        match self.by_whole_name.get(name) {
            Some(numbers) => numbers,
            None => self.find_loosely(name),
        }
    }

    fn find_loosely(&self, name: &str) -> &[usize] {
        let name = normalized(name);
        let whole = self.by_whole_name.get(&name);
        whole
            .or(self.by_abbreviation.get(&name))
            .map_or(&[], Vec::as_slice)
    }
}

/// Gives one spelling to all the names that C++ takes for the same: `taps<unsigned,1>` for `::taps< unsigned int, true >`.
fn normalized(name: &str) -> String {
    let name = name.trim_start().trim_start_matches("::");
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    let mut previous = "";
    let mut is_in_arguments = false;
    for piece in name.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let follows_word = !word.is_empty() && text.ends_with(is_in_word);
        match word {
            "int" if follows_word && matches!(previous, "unsigned" | "short" | "long") => {}
            "true" if is_in_arguments => text.push('1'),
            "false" if is_in_arguments => text.push('0'),
            _ if follows_word => text.extend([" ", word]),
            _ => text += word,
        }
        text += piece[word.len()..].trim();
        is_in_arguments |= piece.ends_with('<');
        if !word.is_empty() {
            previous = word;
        }
    }
    text
}

/// The shorter names that may stand for a whole one. `app::taps<int,4>` has `app::taps`, `app::taps<int>`, and all three
/// without `app::`.
fn abbreviations(whole: &str) -> Vec<String> {
    let unnumbered = whole.rsplit_once('#').map_or(whole, |(name, _)| name);
    let stem = without_arguments(unnumbered);
    let mut forms = vec![whole.to_owned(), unnumbered.to_owned(), stem.to_owned()];
    let mut depth = 0;
    for (at, byte) in unnumbered.bytes().enumerate().skip(stem.len()) {
        depth += i32::from(matches!(byte, b'<' | b'(')) - i32::from(matches!(byte, b'>' | b')'));
        if byte == b',' && depth == 1 {
            forms.push(format!("{}>", &unnumbered[..at]));
        }
    }
    let qualifier_bytes = stem.rfind("::").map_or(0, |at| at + 2);
    let unqualified = forms.iter().map(|form| form[qualifier_bytes..].to_owned());
    forms.extend(unqualified.collect::<Vec<_>>());
    forms.retain(|form| form != whole);
    forms
}

/// A symbol's name without the template's arguments that it may end with: `taps` for `taps<int>`.
pub fn without_arguments(name: &str) -> &str {
    let mut depth = 0;
    for (at, byte) in name.bytes().enumerate().rev() {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        if depth == 0 {
            return if byte == b'<' { &name[..at] } else { name };
        }
    }
    name
}
