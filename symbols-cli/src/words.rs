//! Sorts the words that a compiler would be given into the file, the output and the build options.

use std::ffi::OsString;
use std::path::PathBuf;

use symbols_source::Options;

/// The command's own options. They cannot be told from build options once those have started.
const OWN_OPTIONS: [&str; 3] = ["--device", "--link", "--instantiate"];

pub struct Words {
    pub file: PathBuf,
    /// The value of `-o`.
    pub output: Option<PathBuf>,
    pub options: Vec<String>,
}

impl Words {
    /// An error says which word is out of its place.
    pub fn sort(words: Vec<OsString>) -> Result<Self, String> {
        let mut file = None;
        let mut output = None;
        let mut options = Vec::new();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if !word.as_encoded_bytes().starts_with(b"-") {
                if file.is_some() {
                    return Err(format!(
                        "a build has one main file; write `--link {}` before the build options",
                        word.display()
                    ));
                }
                file = Some(word.into());
                continue;
            }
            let word = text(word)?;
            let (name, value) = word.split_once('=').unzip();
            match name.unwrap_or(&word) {
                // A build is never linked with host code.
                "-c" | "--compile" => {}
                name @ ("-o" | "--output-file") => {
                    let value = value.map(OsString::from).or_else(|| words.next());
                    output = Some(value.ok_or(format!("`{name}` needs a file"))?.into());
                }
                name if OWN_OPTIONS.contains(&name) => {
                    return Err(format!("`{name}` must come before the build options"));
                }
                _ => {
                    let takes_next = Options::lacks_value(&word);
                    options.push(word);
                    if takes_next && let Some(value) = words.next() {
                        options.push(text(value)?);
                    }
                }
            }
        }
        Ok(Self {
            file: file.ok_or("no file is named")?,
            output,
            options,
        })
    }
}

fn text(word: OsString) -> Result<String, String> {
    word.into_string()
        .map_err(|word| format!("the build option `{}` is not UTF-8", word.display()))
}
