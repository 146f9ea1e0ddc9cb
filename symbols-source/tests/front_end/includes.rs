//! Finding and reading headers.

use support::front_end::{Input, input};
use symbols_source::Source;
use tempfile::TempDir;

struct Tree(TempDir);

impl Tree {
    fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = tree.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        tree
    }

    fn open(&self, name: &str) -> Input {
        Input::new(Source::read(&self.0.path().join(name)).unwrap())
    }

    fn option(&self, dir: &str) -> String {
        format!("-I \"{}\" ", self.0.path().join(dir).display())
    }
}

#[test]
fn quoted_names_are_relative_to_the_including_file() {
    let files = [
        ("main.cl", "#include \"lib/a.h\""),
        ("lib/a.h", "#include \"b.h\"\n#include \"../b.h\""),
        ("lib/b.h", "inner"),
        ("b.h", "outer"),
    ];
    Tree::new(&files).open("main.cl").gives("inner outer");
    files
        .iter()
        .fold(input(files[0].1), |input, (name, text)| {
            input.header(name, text)
        })
        .gives("inner outer");
}

#[test]
fn the_search_goes_beside_then_to_memory_then_through_the_directories() {
    let tree = Tree::new(&[
        ("main.cl", "#include \"a.h\"\n#include <a.h>"),
        ("a.h", "beside"),
        ("one dir/a.h", "one"),
        ("two/a.h", "two"),
    ]);
    let both = tree.option("one dir") + &tree.option("two");
    tree.open("main.cl")
        .options(&both)
        .header("a.h", "memory")
        .gives("beside memory");
    tree.open("main.cl").options(&both).gives("beside one");
    tree.open("main.cl").fails("cannot find the header <a.h>");
}

#[test]
fn the_working_directory_comes_last() {
    input("#if __has_include(<tests/front_end/includes.rs>)\nfound\n#endif").gives("found");
}

#[test]
fn include_next_goes_on_from_the_same_directory() {
    let next = "#if __has_include_next(<wrapped.h>)\n#include_next <wrapped.h>\n#endif";
    let tree = Tree::new(&[
        ("one/wrapped.h", &format!("one\n{next}")),
        ("two/wrapped.h", &format!("two\n{next}")),
    ]);
    input("#include <wrapped.h>")
        .options(&(tree.option("one") + &tree.option("two")))
        .gives("one two");
}

#[test]
fn computed_names() {
    let source = "#define quote(v) #v\n#define path(v) quote(v)\n#include path(DIR/a.h)\n#define B <DIR/b.h>\n#include B";
    input(source)
        .options("-DDIR=lib")
        .header("lib/a.h", "a")
        .header("lib/b.h", "b")
        .gives("a b");
}

#[test]
fn written_names_hold_no_macros_comments_or_escapes() {
    input("#define lib no\n#include <lib//n.h>\n#include \"lib\\n.h\"")
        .header("lib/n.h", "n")
        .gives("n n");
}

#[test]
fn has_include() {
    let holds = |condition: &str| {
        let source = format!("#define lib no\n#define A <DIR/a.h>\n#if {condition}\nyes\n#endif");
        input(&source)
            .options("-DDIR=inc")
            .header("lib/a.h", "")
            .header("inc/a.h", "")
            .gives("yes");
    };
    holds("__has_include(\"lib/a.h\")");
    holds("__has_include(<lib/a.h>)");
    holds("__has_include(A)");
    holds("!__has_include(<absent.h>)");
}

#[test]
fn pragma_once_knows_a_file_by_any_name() {
    for once in ["#pragma once\na", "_Pragma(\"once\") a"] {
        let source = "#include \"a.h\"\n#include \"./a.h\"\n#include \"d/../a.h\"";
        Tree::new(&[("main.cl", source), ("a.h", once), ("d/other.h", "")])
            .open("main.cl")
            .gives("a");
        input(source).header("a.h", once).gives("a");
    }
}

#[test]
fn a_header_takes_other_branches_when_it_is_read_again() {
    let source: String = [1, 2, 3, 2, 1]
        .map(|value| format!("#define V {value}\n#include <a.h>\n"))
        .concat();
    let header =
        "#if V == 1\none __LINE__\n#elif V == 2\ntwo __LINE__\n#else\nother __LINE__\n#endif";
    input(&source)
        .header("a.h", header)
        .gives("one 2 two 4 other 6 two 4 one 2");
}

#[test]
fn forced_includes_come_first_and_in_order() {
    input("c")
        .options("-include a.h -include b.h")
        .header("a.h", "a")
        .header("b.h", "b")
        .gives("a b c");
}

#[test]
fn memory_only_finds_no_file() {
    let tree = Tree::new(&[("main.cl", "#include \"a.h\""), ("a.h", "disk")]);
    tree.open("main.cl")
        .options(&tree.option("."))
        .memory_only()
        .fails("cannot find the header");
    tree.open("main.cl")
        .memory_only()
        .header("a.h", "memory")
        .gives("memory");
    input(&format!(
        "#include \"{}\"",
        tree.0.path().join("a.h").display()
    ))
    .memory_only()
    .fails("cannot find");
}

#[test]
fn every_encoding_gives_the_same_text() {
    let clean = "// größe\n#define A \\\n  1\nA __LINE__\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let variants: [Vec<u8>; 7] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}\x1a").into(),
        clean.trim_end().into(),
        clean.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in variants {
        Input::new(Source::from_bytes("main.cl", bytes)).gives("1 4");
    }
}
