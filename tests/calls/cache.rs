//! A build that is taken from the cache is the build that would have been made.
//!
//! A cached build lives only on disk, so a second build in one process takes the same way as one in a new process.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use support::*;
use symbols_runtime::{
    DeviceType, ErrorKind, Passing, Program, ProgramBuilder, Ptr, Runtime, Stage, device_symbol,
};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct CachedLink {
    value: i32,
    next: Ptr<CachedLink>,
}

#[device_symbol]
static CACHED_BASE: i32 = 100;
#[device_symbol(constant, frozen)]
static CACHED_ROUNDS: i32 = 2;

/// Runs the test in a child process that has an empty cache, and returns that there.
fn own_cache() -> Option<PathBuf> {
    let parent = tempfile::tempdir().unwrap();
    let dir = parent.path().join("a cache");
    in_child_process(&[("SYMBOLS_CACHE_DIR", dir.as_os_str())])
        .then(|| std::env::var_os("SYMBOLS_CACHE_DIR").unwrap().into())
}

/// The program, and whether it has come from the cache.
fn build_noting(builder: ProgramBuilder<'_>) -> (Program, bool) {
    thread_local!(static HAS_PARSED: Cell<bool> = const { Cell::new(false) });
    let note = |stage| HAS_PARSED.set(HAS_PARSED.get() || stage == Stage::Parsing);
    let program = builder.progress(move |it| note(it.stage)).build().unwrap();
    (program, !HAS_PARSED.take())
}

/// What the kernel `k` writes, and whether its program has come from the cache.
fn first_result(rt: &Runtime, builder: ProgramBuilder<'_>) -> (i32, bool) {
    let (program, is_cached) = build_noting(builder);
    (output::<i32>(rt, &program, "k", 1)[0], is_cached)
}

fn files_in(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_cached_program_has_all_that_a_new_one_has() {
    let Some(_) = own_cache() else { return };
    let source = "#warning mind this
        typedef struct { float gain; int taps[3]; } Filter;
        __device__ Filter filter = { 0.5f, { 1, 2, 3 } };
        __device__ int *last_tap = &filter.taps[2];
        __device__ int most = INT_MAX;
        __device__ CachedLink link = { 7 };
        kernel void k(global int *out, CachedLink other) {
            int sum = 0;
            for (int i = 0; i < CACHED_ROUNDS; i++) sum += *last_tap;
            assert(other.value);
            out[0] = sum + CACHED_BASE + link.value + other.value;
            out[1] = most;
        }";
    let source = format!("#include <assert.h>\n{source}");
    let observe = |expects_cached| {
        let rt = runtime();
        let (program, is_cached) = build_noting(rt.program(&source).with_type::<CachedLink>());
        assert_eq!(is_cached, expects_cached);
        let out = rt.zeros::<i32>(2).unwrap();
        let link = |value| CachedLink {
            value,
            next: Ptr::null(),
        };
        launch(&program, "k", 1, (&out, link(1000)));
        assert_eq!(rt.download(&out).unwrap(), [1113, i32::MAX]);
        let tap = program.symbol::<i32>("filter.taps[2]").unwrap();
        rt.memcpy_to_symbol(&tap, &4).unwrap();
        rt.memcpy_to_symbol(&CACHED_ROUNDS, &3).unwrap();
        launch(&program, "k", 1, (&out, link(1000)));
        assert_eq!(rt.download(&out).unwrap()[0], 1119);
        let own_link = program.symbol::<CachedLink>("link").unwrap();
        assert_eq!(rt.memcpy_from_symbol(&own_link).unwrap().value, 7);
        assert!(program.symbol::<f32>("link").is_err());
        assert!(try_launch(&program, "k", 1, (&out, 5_i32)).is_err());
        launch(&program, "k", 1, (&out, link(0)));
        let fault = assert_error(rt.synchronize(), ErrorKind::KernelFault, &["other.value"]);
        assert!(program.warnings()[0].message.contains("mind this"));
        let uses = program.kernel("k").unwrap().symbol_uses().to_vec();
        assert_eq!(
            uses.iter().any(|it| it.passing == Passing::Frozen),
            is_optimizing()
        );
        (
            program.expanded_source().to_owned(),
            program.warnings().to_vec(),
            program.symbols(),
            format!("{uses:?} {fault}"),
        )
    };
    assert_eq!(observe(false), observe(true));
}

#[test]
fn no_change_to_a_header_or_its_search_gives_a_stale_result() {
    let Some(_) = own_cache() else { return };
    let dir = tempfile::tempdir().unwrap();
    let path = |name: &str| dir.path().join(name);
    let write = |name: &str, text: &str| fs::write(path(name), text).unwrap();
    for name in ["early", "late"] {
        fs::create_dir(path(name)).unwrap();
    }
    let main = "#include <value.h>
        #if __has_include(\"extra.h\")
        #define EXTRA 10
        #else
        #define EXTRA 0
        #endif
        int linked(void);
        kernel void k(global int *out) { *out = VALUE + EXTRA + linked(); }";
    write("main.cl", main);
    write("late/value.h", "#define VALUE 1");
    write(
        "unit.c",
        "#include \"unit.h\"\nint linked(void) { return UNIT; }",
    );
    write("unit.h", "#define UNIT 100");
    let rt = runtime();
    // Each state is built twice, and only the second build may be a cached one.
    let gives = |expected| {
        for is_cached in [false, true] {
            let builder = rt.program_file(path("main.cl")).link_file(path("unit.c"));
            let builder = builder.include_dir(path("early")).include_dir(path("late"));
            assert_eq!(first_result(&rt, builder), (expected, is_cached));
        }
    };
    gives(101);

    // The file keeps its length and its time.
    let modified = path("late/value.h").metadata().unwrap().modified().unwrap();
    write("late/value.h", "#define VALUE 2");
    let file = fs::File::options().write(true).open(path("late/value.h"));
    file.unwrap().set_modified(modified).unwrap();
    gives(102);
    write("early/value.h", "#define VALUE 3");
    gives(103);
    write("extra.h", "");
    gives(113);
    write("unit.h", "#define UNIT 200");
    gives(213);
    fs::remove_file(path("early/value.h")).unwrap();
    gives(212);
    write("main.cl", &main.replace("VALUE +", "-VALUE +"));
    gives(208);
    fs::remove_file(path("late/value.h")).unwrap();
    let builder = rt.program_file(path("main.cl")).link_file(path("unit.c"));
    let builder = builder.include_dir(path("early")).include_dir(path("late"));
    assert_error(builder.build(), ErrorKind::Build, &["value.h"]);
}

#[test]
fn options_headers_in_memory_and_rusts_symbols_are_part_of_the_key() {
    let Some(_) = own_cache() else { return };
    let rt = runtime();
    let source = "#include \"h.h\"\nkernel void k(global int *out) { *out = A + H + CACHED_BASE; }";
    let builder = |a: i32, header: &str| rt.program(source).define("A", a).header("h.h", header);
    assert_eq!(first_result(&rt, builder(1, "#define H 10")), (111, false));
    assert_eq!(first_result(&rt, builder(2, "#define H 10")), (112, false));
    assert_eq!(first_result(&rt, builder(1, "#define H 20")), (121, false));
    assert_eq!(first_result(&rt, builder(1, "#define H 10")), (111, true));
    let without_symbols = builder(1, "#define H 10").symbols(&[]).build();
    assert_error(without_symbols, ErrorKind::Build, &["CACHED_BASE"]);
}

#[test]
fn a_build_that_uses_the_time_is_not_kept_however_it_spells_that() {
    let Some(_) = own_cache() else { return };
    let kernel = "kernel void k(global int *out) { *out = VALUE; }";
    for (start, is_kept) in [
        ("#define VALUE 1 // Not __TIME__.", true),
        ("#define VALUE __TIME__[7]", false),
        ("#define VALUE __TI\\\nME__[7]", false),
        (
            "#define JOIN(a, b) a##b\n#define VALUE JOIN(__TI, ME__)[7]",
            false,
        ),
        // Only the probe sees this one.
        (
            "#define QUOTE(a) #a\n#define TEXT(a) QUOTE(a)\n#define JOIN(a, b) a##b\n\
             #define VALUE TEXT(JOIN(__TI, ME__))[8]",
            false,
        ),
    ] {
        let rt = runtime();
        let source = format!("{start}\n{kernel}");
        let are_cached = [(); 2].map(|()| build_noting(rt.program(&source)).1);
        assert_eq!(are_cached, [false, is_kept], "{start}");
    }
}

#[cfg(unix)]
#[test]
fn a_path_that_leads_to_another_file_gives_no_stale_result() {
    let Some(_) = own_cache() else { return };
    let dir = tempfile::tempdir().unwrap();
    for (name, value) in [("one", 1), ("two", 2)] {
        let header = dir.path().join(name).join("value.h");
        fs::create_dir(dir.path().join(name)).unwrap();
        fs::write(header, format!("#define VALUE {value}")).unwrap();
    }
    let rt = runtime();
    let source = "kernel void k(global int *out) { *out = VALUE; }";
    let gives = |options: &str, expected| {
        for is_cached in [false, true] {
            let builder = rt.program(source).options(options);
            assert_eq!(first_result(&rt, builder), (expected, is_cached));
        }
    };
    // The test has a process of its own.
    for (name, value) in [("one", 1), ("two", 2)] {
        std::env::set_current_dir(dir.path().join(name)).unwrap();
        gives("-I . -include value.h", value);
        let _ = fs::remove_file("../link");
        std::os::unix::fs::symlink(name, "../link").unwrap();
        gives("-I ../link -include value.h", value);
    }
}

#[test]
fn an_instantiation_of_a_cached_program_reads_the_headers_of_its_build() {
    let Some(cache) = own_cache() else { return };
    let dir = tempfile::tempdir().unwrap();
    let main = dir.path().join("main.cu");
    let header = dir.path().join("step.h");
    let source = "#include \"step.h\"
        __device__ int start = 5;
        template <int n> __global__ void add(int *out) { *out = start + n * STEP; }";
    fs::write(&main, source).unwrap();
    let mut counts = Vec::new();
    for expects_cached in [false, true] {
        fs::write(&header, "#define STEP 10").unwrap();
        let rt = runtime();
        let (program, is_cached) = build_noting(rt.program_file(&main));
        assert_eq!(is_cached, expects_cached);
        fs::write(&header, "#define STEP 1000").unwrap();
        let before = files_in(&cache).len();
        assert_eq!(output::<i32>(&rt, &program, "add<2>", 1), [25]);
        counts.push(files_in(&cache).len() - before);
    }
    assert!(counts[0] > 0 && counts[1] == 0, "{counts:?}");
}

#[cfg(unix)]
#[test]
fn the_cache_is_private_and_survives_any_damage() {
    use std::os::unix::fs::PermissionsExt;

    let Some(cache) = own_cache() else { return };
    let rt = runtime();
    let source = "__device__ int n = 7; kernel void k(global int *out) { *out = n; }";
    let is_cached = || {
        let (value, is_cached) = first_result(&rt, rt.program(source));
        assert_eq!(value, 7);
        is_cached
    };
    assert!(!is_cached());
    for path in files_in(&cache).iter().chain([&cache]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    let damages: [fn(&Path); 4] = [
        |path| fs::write(path, "").unwrap(),
        |path| {
            let mut bytes = fs::read(path).unwrap();
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            fs::write(path, bytes).unwrap();
        },
        |path| fs::set_permissions(path, fs::Permissions::from_mode(0o666)).unwrap(),
        |path| fs::remove_file(path).unwrap(),
    ];
    for damage in damages {
        assert!(is_cached());
        for path in files_in(&cache) {
            damage(&path);
        }
        assert!(!is_cached());
    }

    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "no directory").unwrap();
    assert!(!is_cached() && !is_cached());
    fs::remove_file(&cache).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(is_cached);
        }
    });
    assert!(is_cached());
}

#[test]
fn an_empty_directory_name_switches_it_off() {
    if in_child_process(&[("SYMBOLS_CACHE_DIR", "".as_ref())]) {
        let rt = runtime();
        for _ in 0..2 {
            let builder = rt.program("kernel void k(global int *out) { *out = 3; }");
            assert_eq!(first_result(&rt, builder), (3, false));
        }
    }
}
