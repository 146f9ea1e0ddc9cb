//! The programs as plain C with real globals, in which a thread stands for each work-item of a group.

use std::fmt::Write;

use super::globals::RUST_SYMBOLS;
use super::{GROUP_ITEMS, INPUT, OUT_LENGTH, Program, Step, spelling};

/// A C program that takes each program's steps. After each launch it prints a line for `out` and for each symbol:
/// its bytes in hexadecimal, with `..` for padding. An empty line ends each program.
pub fn plain_c(programs: &[Program]) -> String {
    let list = |words: &[u32]| {
        words
            .iter()
            .map(|word| format!("{word}u, "))
            .collect::<String>()
    };
    let mut text = format!("enum {{ GROUP_ITEMS = {GROUP_ITEMS}, OUT_LENGTH = {OUT_LENGTH} }};\n");
    writeln!(
        text,
        "static const unsigned INPUT[] = {{ {}}};",
        list(&INPUT)
    )
    .unwrap();
    text += &[
        include_str!("oracle.h"),
        RUST_SYMBOLS,
        &spelling::shared(programs),
    ]
    .concat();

    let mut main = String::new();
    for Program {
        seed,
        symbols,
        steps,
        ..
    } in programs
    {
        writeln!(
            text,
            "static void show{seed}(void) {{\n  PART(buffer, buffer); SHOW(buffer);"
        )
        .unwrap();
        for symbol in symbols {
            let parts: String = symbol
                .parts
                .iter()
                .map(|part| format!("PART({}, {part}); ", symbol.name))
                .collect();
            writeln!(text, "  {parts}SHOW({});", symbol.name).unwrap();
        }
        text += "}\n";
        main += "  memset(buffer, 0, sizeof buffer);\n";
        for step in steps {
            main += &match step {
                Step::Write { symbol, words } => {
                    format!("  WRITE({}, {});\n", symbol.name, list(words))
                }
                Step::Launch {
                    kernel,
                    items,
                    argument,
                } => {
                    format!("  launch({kernel}, {items}, {argument}u); show{seed}();\n")
                }
            };
        }
        main += "  puts(\"\");\n";
    }
    format!("{text}int main(void) {{\n{main}}}\n")
}
