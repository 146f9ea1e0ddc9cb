//! The instantiations of CUDA's kernel templates: which are found, how they are named, and when they are built.

use support::*;
use symbols_runtime::ErrorKind::{Build, NotFound};
use symbols_runtime::{Program, Runtime, kernels};

const FILE: &str = "kernels/tests/typed/launched.cu";

kernels! { struct Launched = "kernels/tests/typed/launched.cu"; }

fn build(rt: &Runtime, options: &str) -> Program {
    let path = std::path::Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join(FILE);
    rt.build_file(path, options).unwrap()
}

#[test]
fn the_instantiations_that_host_code_launches_are_found() {
    let rt = runtime();
    let program = build(&rt, "");
    let names: Vec<_> = program.kernel_names().collect();
    let expected = [
        "app::project<app::AlongX, app::Scale>",
        "fill<6, long>",
        "fill<7, long>",
        "fill<8, unsigned>",
        "fill<1, int>",
        "fill<4, unsigned char>",
        "add<int>(int*, int)",
        "app::project<app::AlongY, Scale>",
        "fill<0, char>",
        "fill<30, float>",
        "fill<-20, float>",
    ];
    assert_eq!(names, expected);
    let kernels = program.kernels(&names).unwrap();
    assert!(kernels.iter().map(|it| it.name()).eq(expected));
    assert_eq!(output::<f32>(&rt, &program, "fill<-20,float>", 1), [-20.0]);
    assert!(program.warnings().is_empty());
}

#[test]
fn a_name_is_read_as_it_would_be_beside_the_kernel() {
    let rt = runtime();
    let program = build(&rt, "");
    let asked = [
        (
            "app::project<AlongX, Scale>",
            "app::project<app::AlongX, app::Scale>",
        ),
        (
            "app::project<AlongX, ::Scale>",
            "app::project<app::AlongX, Scale>",
        ),
        (
            "app::project<AlongX>",
            "app::project<app::AlongX, app::Scale>",
        ),
        ("add<float>(float *)", "add<float>(float*)"),
    ];
    let kernels = program.kernels(asked.map(|(name, _)| name)).unwrap();
    assert!(kernels.iter().map(|it| it.name()).eq(asked.map(|it| it.1)));

    for (name, cause) in [
        (
            "app::project<AlongZ, Scale>",
            " 1 | app::project<AlongZ, Scale>",
        ),
        ("app::project", "or `app::project<app::AlongY, Scale>`"),
        ("add<int>", "`add<int>(int*, int)` or `add<int>(int*)`"),
        ("apply<int>", "it is in `apply<int>`"),
    ] {
        assert_error(program.kernel(name), Build, &[cause]);
    }
    assert_error(
        program.kernels(["fill<1>", "fil<2>"]),
        NotFound,
        &["`fil<2>`"],
    );
}

#[test]
fn an_instantiations_warnings_are_the_programs() {
    let rt = runtime();
    skip_on(&rt, Quirk::NO_LOG_ON_SUCCESS);
    let program = build(&rt, "");
    program.kernel("careless<1>").unwrap();
    let first = program.warnings();
    assert_eq!(first[0].location.as_ref().unwrap().line, 21, "{first:?}");
    program.kernel("careless<2>").unwrap();
    assert_eq!(program.warnings(), first);
}

#[test]
fn an_option_builds_them_with_the_program() {
    let rt = runtime();
    let source = "
        template <int N> __global__ void count(int *out) { static int calls; *out = calls += N; }
        template <class T> __global__ void broken(T *out) { out->missing = 0; }
        void host(int *out, Handle *handle) {
            count<2><<<1, 1>>>(out);
            broken<<<1, 1>>>(OPERAND);
        }";
    let build = |options: &str| {
        rt.program(source)
            .options("-x cuda")
            .options(options)
            .build()
    };
    let program = build("-DOPERAND=out").unwrap();
    assert_error(program.kernel("count"), Build, &["-symbols-launched"]);
    assert_error(
        build("-DOPERAND=out -symbols-launched"),
        Build,
        &["<source>:3:", "<source>:6:13: note: it is in `broken<int>`"],
    );

    let program = build("-DOPERAND=handle -symbols-launched").unwrap();
    assert_eq!(output::<i32>(&rt, &program, "count<2>", 1), [2]);
    let [unknown] = program.warnings() else {
        panic!("{:?}", program.warnings());
    };
    assert!(unknown.message.contains("which instantiation of `broken`"));
    let strict = build("-DOPERAND=handle -symbols-launched -Werror");
    assert_error(strict, Build, &["which instantiation of `broken`"]);
}

#[test]
fn the_kernels_macro_has_a_method_for_each() {
    let rt = runtime();
    let (launched, out) = (Launched::new(&rt).unwrap(), rt.zeros(1).unwrap());
    // SAFETY: one thread writes one element.
    unsafe { launched.fill_1__int_(1, &out) }.unwrap();
    // SAFETY: as above, and `[i32; 1]` has the layout of `Scale`.
    unsafe { launched.app__project_app__AlongY__Scale_(1, &out, [21]) }.unwrap();
    assert_eq!(rt.download(&out).unwrap(), [42]);
}
