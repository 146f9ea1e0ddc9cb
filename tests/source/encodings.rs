//! However an editor saved a file, and wherever it lies, it gives the same values and the same error positions.

use std::fs;
use std::path::{Path, PathBuf};

use support::*;
use symbols_runtime::{ErrorKind, Program, Result, Runtime, Severity, device_symbol};

#[device_symbol]
static BASE: i32 = 100;

// Both begin and end with lines that a stray mark or a missing newline would break.
const HEADER: &str = r#"#ifndef HEADER_H
#define HEADER_H
// Größe, in µm \
   and this line is still the comment
#define SUM(a, b) \
    ((a) + \
     (b))
int header_line(void) { /* é */ return SUM(BASE, __LINE__) /*HEADER*/; }
#endif
"#;

const MAIN: &str = r#"#include "header.h"
/* © Zoë,
   20 °C */
constant char word[] = "é\
z";
kernel void k(global int *out) {
    out[0] = header_line();
    out[1] = SUM(BA\
SE, __LINE__); /* ± */ /*MAIN*/
    out[2] = sizeof word;
    for (int i = 0; i < 3; i++) out[3 + i] = (uchar)word[i];
}
// the end
"#;

/// Strings reach the driver as UTF-8.
const VALUES: [i32; 6] = [108, 109, 4, 0xc3, 0xa9, b'z' as i32];

type Save = fn(&str) -> Vec<u8>;

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(to_bytes)
        .collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

/// Checks the values, and then where an error of the driver's and one of ours are reported in each file.
#[track_caller]
fn check(rt: &Runtime, names: [&Path; 2], build: impl Fn(&str, &str) -> Result<Program>) {
    assert_eq!(
        output::<i32>(rt, &build(MAIN, HEADER).unwrap(), "k", VALUES.len()),
        VALUES,
        "{names:?}"
    );
    for (name, clean, mark) in [
        (names[0], MAIN, "/*MAIN*/"),
        (names[1], HEADER, "/*HEADER*/"),
    ] {
        for (mistake, culprit) in [("+ missing;", "missing"), ("+ SUM(1);", "SUM(1)")] {
            let error = build(&MAIN.replace(mark, mistake), &HEADER.replace(mark, mistake));
            let error = assert_error(error, ErrorKind::Build, &[]);
            let first = error
                .diagnostics()
                .iter()
                .find(|diagnostic| diagnostic.severity == Severity::Error);
            let location = first
                .and_then(|diagnostic| diagnostic.location.as_ref())
                .expect("the error has a place");

            let wrong = clean.replace(mark, mistake);
            let (line, text) = (1..)
                .zip(wrong.lines())
                .find(|(_, text)| text.contains(mistake))
                .unwrap();
            let column = text[..text.find(culprit).unwrap()].chars().count() + 1;
            let actual = (
                Path::new(&location.file),
                location.line,
                location.column,
                &*location.text,
            );
            assert_eq!(actual, (name, line, column, text), "{error}");
        }
    }
}

#[track_caller]
fn check_files(
    rt: &Runtime,
    [main, header]: [PathBuf; 2],
    [save_main, save_header]: [Save; 2],
    options: &str,
) {
    check(rt, [&main, &header], |main_text, header_text| {
        for (path, bytes) in [
            (&main, save_main(main_text)),
            (&header, save_header(header_text)),
        ] {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        rt.build_file(&main, options)
    });
}

/// Makes a test of each line, which saves first the main file and then the header in that way.
macro_rules! encodings {
    ($($test:ident: $save:expr,)*) => {$(
        #[test]
        fn $test() {
            let (rt, dir, save): (_, _, Save) = (runtime(), tempfile::tempdir().unwrap(), $save);
            for saves in [[save, utf8], [utf8, save]] {
                check_files(&rt, ["main.cl", "header.h"].map(|name| dir.path().join(name)), saves, "");
            }
        }
    )*};
}

encodings! {
    windows_lines: |text| crlf(text).into(),
    classic_mac_lines: |text| text.replace('\n', "\r").into(),
    mixed_lines: |text| text.replacen('\n', "\r\n", 4).into(),
    byte_order_mark: |text| format!("\u{feff}{text}").into(),
    utf16_little_endian: |text| utf16(&crlf(text), u16::to_le_bytes),
    utf16_big_endian: |text| utf16(text, u16::to_be_bytes),
    latin1_comments_and_strings: latin1,
    no_final_newline: |text| text.trim_end().into(),
}

#[test]
fn text_in_memory_is_treated_as_a_file_is() {
    let rt = runtime();
    let messy = |text: &str| format!("\u{feff}{}", crlf(text.trim_end()));
    check(
        &rt,
        ["<source>", "header.h"].map(Path::new),
        |main, header| {
            rt.program(&messy(main))
                .header("header.h", &messy(header))
                .build()
        },
    );
}

#[test]
fn paths_may_have_any_characters() {
    let (rt, dir) = (runtime(), tempfile::tempdir().unwrap());
    let unix_only = ["say \"hi\"", r"back\new\table", "a.cl:3:4: error"];
    for name in ["two  words", "it's", "Zoë 図"]
        .iter()
        .chain(if cfg!(unix) { &unix_only[..] } else { &[] })
    {
        let (odd, plain) = (dir.path().join(name), dir.path().join("main.cl"));
        check_files(
            &rt,
            [odd.join(format!("{name}.cl")), odd.join("header.h")],
            [utf8; 2],
            "",
        );
        let option = format!("-I \"{}\"", odd.display().to_string().replace('"', "\\\""));
        check_files(&rt, [plain, odd.join("header.h")], [utf8; 2], &option);
    }
}

#[test]
fn an_include_may_have_spaces_and_windows_separators() {
    let (rt, dir) = (runtime(), tempfile::tempdir().unwrap());
    let paths = ["main.cl", "my headers/new/header.h"].map(|name| dir.path().join(name));
    let forward: Save = |text| text.replace("header.h", "my headers/new/header.h").into();
    let backward: Save = |text| text.replace("header.h", r"my headers\new\header.h").into();
    for save in [forward, backward] {
        check_files(&rt, paths.clone(), [save, utf8], "");
    }
}
