//! Random overloads, conversions, references and templates mean in CUDA what they do to the host's C++ compiler.
//!
//! Many random calls are ambiguous or have no match. Each has a line to itself, and those that the compiler refuses are
//! dropped. `CPP_SEED` and `CPP_PROGRAMS` choose the programs, and `CXX=nvcc` asks NVIDIA's compiler instead.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};

use fastrand::Rng;
use support::{on_failure, output, runtime};

const SETS: usize = 60;
const CALLS_OF_EACH: usize = 8;

/// `tag` tells every type apart, and `number` gives a value that shows what a conversion did.
const START: &str = "
enum Plain { plain = 3 };
enum Narrow : short { narrow = -4 };
enum class Scoped { scoped = 5 };
struct From { int v; __device__ From(int v) : v(v + 1) {} __device__ From(const float *) : v(7) {} };
struct To { float v; __device__ operator float() const { return v; } };
struct Both { int v; __device__ operator int &() { return v; } __device__ operator long() const { return v + 2; } };
template <class T> struct Box { T v; };
template <class T> struct Tag { static const int v = 1; };
template <class T> struct Tag<const T> { static const int v = 3 * Tag<T>::v + 1; };
template <class T> struct Tag<T *> { static const int v = 5 * Tag<T>::v + 2; };
template <class T> struct Tag<T &> { static const int v = 7 * Tag<T>::v + 3; };
template <class T> struct Tag<Box<T>> { static const int v = 11 * Tag<T>::v + 4; };
template <class T> __device__ int tag(T) { return Tag<T>::v; }
template <class T> __device__ int number(T v) { return (float)v > 1e4f ? 999 : (int)(2 * (float)v); }
template <class T> __device__ int number(T *v) { return v != nullptr; }
template <class T> __device__ int number(Box<T> box) { return number(box.v); }
__device__ int number(From from) { return from.v; }
__device__ int number(Scoped) { return 5; }
__device__ int number(Both both) { return both.v; }
__device__ int number(decltype(nullptr)) { return 0; }
";

const NUMBERS: [&str; 13] = [
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
];
const OTHERS: [&str; 13] = [
    "Plain",
    "Narrow",
    "Scoped",
    "From",
    "To",
    "Both",
    "Box<int>",
    "int *",
    "const int *",
    "float *",
    "const float *",
    "void *",
    "const void *",
];
const VARIABLES: &str = "Plain e = plain; Narrow w = narrow; From from(1); To to = { 2.5f }; Both both = { 6 }; \
    const int c = out[0] + 9; Box<int> box = { 4 }; Box<float> other = { 1.5f }; int row[2] = {};";
const VALUES: [&str; 25] = [
    "0",
    "1",
    "2u",
    "3L",
    "4ULL",
    "1.5f",
    "'a'",
    "true",
    "nullptr",
    "e",
    "w",
    "Scoped::scoped",
    "from",
    "From(2)",
    "to",
    "both",
    "c",
    "&c",
    "box",
    "other",
    "row",
    "&n6",
    "&n12",
    "plain",
    "Box<int>{ 3 }",
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn parameter(random: &mut Rng, is_template: bool) -> String {
    let base = match random.u8(..10) {
        ..6 if is_template => pick(random, &["T", "T", "T *", "const T *", "Box<T>"]),
        ..3 => pick(random, &["int", "float", "long", "unsigned"]),
        3..7 => pick(random, &NUMBERS),
        _ => pick(random, &OTHERS),
    };
    format!(
        "{base}{}",
        pick(random, &["", "", "", " &", " const &", " const &", " &&"])
    )
}

fn number(random: &mut Rng) -> String {
    match random.u8(..8) {
        0 => pick(
            random,
            &["e", "w", "to", "c", "'a'", "2u", "-3", "1.5f", "true"],
        )
        .to_owned(),
        _ => format!("n{}", random.usize(..NUMBERS.len())),
    }
}

/// No value can overflow, or be a negative real that becomes unsigned.
fn value(random: &mut Rng) -> String {
    let (a, b) = (number(random), number(random));
    match random.u8(..14) {
        ..4 => a,
        4 => format!("({a} {} {b})", pick(random, &["<", "==", "&&", "&", "|"])),
        5 => format!(
            "(n{} {} n{})",
            random.usize(..NUMBERS.len()),
            pick(random, &["+", "*", "/", ">>"]),
            random.usize(..NUMBERS.len())
        ),
        6 => format!("(n0 ? {a} : {b})"),
        7 => format!(
            "{}n{}",
            pick(random, &["+", "~", "!"]),
            random.usize(..NUMBERS.len() - 1)
        ),
        8 => format!(
            "({})n{}",
            pick(random, &NUMBERS),
            random.usize(..NUMBERS.len())
        ),
        _ => pick(random, &VALUES).to_owned(),
    }
}

/// The declarations, and one statement for each call.
fn generate(random: &mut Rng) -> (String, Vec<String>) {
    let (mut text, mut calls) = (START.to_owned(), Vec::new());
    for (position, name) in NUMBERS.iter().chain(&OTHERS[..6]).enumerate() {
        writeln!(
            text,
            "template <> struct Tag<{name}> {{ static const int v = {}; }};",
            position + 2
        )
        .unwrap();
    }
    // The specialisations must come before the functions that use them.
    let functions = text.find("template <class T> __device__").unwrap()..START.len();
    let moved: String = text.drain(functions).collect();
    text += &moved;
    for set in 0..SETS {
        let (count, mut seen) = (random.usize(1..=2), BTreeSet::new());
        for overload in 0..random.usize(2..6) {
            let is_template = random.u8(..3) == 0;
            let types: Vec<_> = (0..count).map(|_| parameter(random, is_template)).collect();
            if !seen.insert(types.clone()) {
                continue;
            }
            let is_template = types.iter().any(|ty| {
                ty.split(|it: char| !it.is_alphabetic())
                    .any(|word| word == "T")
            });
            let (head, tag) = if is_template {
                ("template <class T> ", "Tag<T>::v")
            } else {
                ("", "0")
            };
            let list: Vec<_> = types
                .iter()
                .enumerate()
                .map(|(index, ty)| format!("{ty} p{index}"))
                .collect();
            let step = if types[0]
                .strip_suffix(" &")
                .is_some_and(|ty| NUMBERS[1..].contains(&ty))
            {
                "p0 += 1; "
            } else {
                ""
            };
            let sum = format!(
                "{overload} + 8 * ({tag} + 50 * (number(p0) + 3 * number(p{})))",
                count - 1
            );
            writeln!(
                text,
                "{head}__device__ int f{set}({}) {{ {step}return {sum}; }}",
                list.join(", ")
            )
            .unwrap();
        }
        for _ in 0..CALLS_OF_EACH {
            let values: Vec<_> = (0..count).map(|_| value(random)).collect();
            calls.push(format!("f{set}({})", values.join(", ")));
        }
        let value = value(random);
        calls.push(format!("tag({value}) + 1000 * number({value})"));
    }
    (text, calls)
}

/// Each call has a function of its own, with fresh variables, on the lines after the declarations.
fn program(declarations: &str, calls: &[String]) -> String {
    let numbers: String = NUMBERS
        .iter()
        .enumerate()
        .map(|(index, ty)| format!("{ty} n{index} = out[0] + {}; ", 1 + index % 5))
        .collect();
    let total: Vec<_> = (1..NUMBERS.len())
        .map(|index| format!("{index} * (int)n{index}"))
        .collect();
    let mut text = declarations.to_owned();
    for (index, call) in calls.iter().enumerate() {
        let total = total.join(" + ");
        writeln!(text, "__device__ int c{index}(int *out) {{ {numbers}{VARIABLES} int r = {call}; return r * 7u + both.v + {total}; }}").unwrap();
    }
    let all: String = (0..calls.len())
        .map(|index| format!("out[{}] = c{index}(out); ", index + 1))
        .collect();
    text + &format!("__global__ void k(int *out) {{ {all}}}\n")
}

/// nvcc builds it for the host, since that takes no device. Its front end must accept each call.
fn compile(dir: &Path, text: &str, options: &[&str]) -> Output {
    let compiler = std::env::var("CXX").unwrap_or("c++".into());
    let (name, own) = if compiler.ends_with("nvcc") {
        ("main.cu", ["-w", "-w"])
    } else {
        ("main.cpp", ["-pedantic-errors", "-Wno-return-type"])
    };
    std::fs::write(
        dir.join(name),
        text.replace("__device__", "").replace("__global__", ""),
    )
    .unwrap();
    Command::new(compiler)
        .current_dir(dir)
        .args(["-std=c++17", name])
        .args(own)
        .args(options)
        .output()
        .unwrap()
}

fn check(seed: u64) {
    let _note = on_failure(format!("CPP_SEED={seed} CPP_PROGRAMS=1"));
    let (dir, (declarations, mut calls)) = (
        tempfile::tempdir().unwrap(),
        generate(&mut Rng::with_seed(seed)),
    );
    let text = loop {
        let text = program(&declarations, &calls);
        let main = format!(
            "extern \"C\" int printf(const char *, ...); int out[{}]; int main() {{ k(out); for (int v : out) printf(\"%d \", v); }}",
            calls.len() + 1
        );
        let built = compile(dir.path(), &format!("{text}{main}"), &["-o", "main"]);
        if built.status.success() {
            break text;
        }
        let log = String::from_utf8_lossy(&built.stderr);
        let numbers = log
            .split("main.c")
            .filter_map(|rest| rest.split([':', '(', ')']).nth(1)?.parse::<usize>().ok());
        let refused: BTreeSet<_> = numbers
            .filter_map(|line| line.checked_sub(declarations.lines().count() + 1))
            .collect();
        assert!(!refused.is_empty(), "{log}");
        calls = calls
            .into_iter()
            .enumerate()
            .filter(|(index, _)| !refused.contains(index))
            .map(|(_, call)| call)
            .collect();
    };
    assert!(
        calls.len() > 2 * SETS,
        "only {} calls are valid",
        calls.len()
    );
    let printed = String::from_utf8(
        Command::new(dir.path().join("main"))
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    let expected: Vec<i32> = printed
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect();
    let rt = runtime();
    let built = rt
        .program(&text)
        .symbols(&[])
        .options("-x cuda -cl-opt-disable")
        .build();
    let got = output::<i32>(
        &rt,
        &built.unwrap_or_else(|error| panic!("{error}")),
        "k",
        calls.len() + 1,
    );
    assert_eq!(got.len(), expected.len());
    for ((call, got), expected) in calls.iter().zip(&got[1..]).zip(&expected[1..]) {
        let name = format!(" {}(", call.split('(').next().unwrap());
        assert_eq!(
            got,
            expected,
            "{call} among {:#?}",
            declarations
                .lines()
                .filter(|line| line.contains(&name))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn calls_mean_what_they_do_to_the_hosts_compiler() {
    let setting = |name, default| {
        std::env::var(name).map_or(default, |text: String| text.parse::<u64>().expect(name))
    };
    let first = setting("CPP_SEED", 0);
    (first..first + setting("CPP_PROGRAMS", 2)).for_each(check);
}
