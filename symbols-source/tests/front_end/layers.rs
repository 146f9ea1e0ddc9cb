//! The top-level modules of the translator, and those of the runtime, import each other in no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// For each top-level module, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_translators_modules_form_layers() {
    assert_eq!(circle(&imports("src", ["pipeline", "lower"])), None);
}

#[test]
fn the_runtimes_modules_form_layers() {
    // `stream` names `error` only through the crate's root.
    let imports = imports("../symbols-runtime/src", ["stream", "error"]);
    assert_eq!(circle(&imports), None);
}

#[test]
fn a_circle_is_found() {
    let edges = [("a", "b"), ("b", "c"), ("c", "b")];
    let imports = edges.map(|(from, to)| (from.to_owned(), BTreeSet::from([to.to_owned()])));
    assert_eq!(circle(&imports.into()).as_deref(), Some("b -> c -> b"));
}

/// Reads a crate's source. That one module is known to import another shows that the reading has worked.
fn imports(src: &str, [known_user, known_used]: [&str; 2]) -> Imports {
    let src = Path::new(src);
    let root = code_in(&src.join("lib.rs"));
    let mut imports = Imports::new();
    for entry in src.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if module == "lib" {
            continue;
        }
        let code = code_in(&path);
        let mut used = BTreeSet::new();
        for name in names_after_crate(&code) {
            used.insert(exporter(&root, name).unwrap_or(name).to_owned());
        }
        used.remove(&module);
        imports.entry(module).or_default().extend(used);
    }
    assert!(imports[known_user].contains(known_used));
    imports
}

/// The Rust in a file or a folder, without its comments and unit tests.
fn code_in(path: &Path) -> String {
    if let Ok(entries) = path.read_dir() {
        return entries.map(|it| code_in(&it.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = text.split_inclusive('\n');
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect()
}

/// The first name of each path that starts with `crate::`. For `crate::{a::{b, c}, d}`, those are `a` and `d`.
fn names_after_crate(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for (at, start) in code.match_indices("crate::") {
        // What a macro names is imported where the macro is used.
        if code[..at].ends_with('$') {
            continue;
        }
        let path = &code[at + start.len()..];
        let Some(list) = path.strip_prefix('{') else {
            names.push(first_word(path));
            continue;
        };
        names.push(first_word(list));
        let mut depth = 0;
        for (at, character) in list.char_indices() {
            match character {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => names.push(first_word(&list[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

fn first_word(text: &str) -> &str {
    words(text.trim_start()).next().unwrap()
}

/// The module from which the crate's `root` exports an item. A name in lower case is taken for a module's own.
fn exporter<'a>(root: &'a str, name: &str) -> Option<&'a str> {
    if !name.starts_with(char::is_uppercase) {
        return None;
    }
    let mut exports = root.split("\npub use crate::").skip(1);
    let export = exports.find(|export| {
        let path = export.split(';').next().unwrap();
        words(path).any(|word| word == name)
    })?;
    Some(first_word(export))
}

/// Some circle, such as `a -> b -> a`.
fn circle(imports: &Imports) -> Option<String> {
    // Takes away the modules that import none of the rest, for as long as there are any.
    let mut left: BTreeSet<&String> = imports.keys().collect();
    let next = |left: &BTreeSet<&String>, module: &String| {
        imports[module].iter().find(|it| left.contains(it))
    };
    while let Some(&module) = left.iter().find(|module| next(&left, module).is_none()) {
        left.remove(module);
    }
    // Each module that is left imports another, so a walk among them comes back to one.
    let mut walk: Vec<&str> = Vec::new();
    let mut module = *left.first()?;
    while !walk.contains(&module.as_str()) {
        walk.push(module);
        module = next(&left, module)?;
    }
    let start = walk.iter().position(|it| it == module)?;
    Some(format!("{} -> {module}", walk[start..].join(" -> ")))
}
