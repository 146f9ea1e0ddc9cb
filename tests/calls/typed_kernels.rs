//! The structs that `kernels!` generates, on the device.

use support::{assert_error, runtime};
use symbols_runtime::{
    DeviceType, ErrorKind, Float4, Grid, Local, SamplerOptions, device_symbol, kernels,
};

#[device_symbol]
static BIAS: i32 = 300;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Particle {
    mass: f32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pair {
    first: i32,
    second: i32,
}

#[allow(non_camel_case_types)]
type pair_tag = Pair;

kernels! {
    struct Main = "../../kernels/tests/typed/main.cl", options = "-I ../../kernels/tests/typed/include -D LANES=4";
    struct Varying = "kernels/tests/typed/varying.cl";
    struct Images = "../../kernels/tests/typed/images.cl";
    #[cfg(any())]
    struct Main = "no such file";
}

fn sum_of_values(main: &Main, rt: &symbols_runtime::Runtime) -> f32 {
    let (out, table) = (rt.zeros(1).unwrap(), rt.upload(&[0, 50]).unwrap());
    // SAFETY: one work-item reads the table's second element and writes one output.
    unsafe { main.values(1, &out, 0.5, 2, Float4::new(0.0, 0.0, 0.0, 4.0), 1, &table) }.unwrap();
    rt.download(&out).unwrap()[0]
}

#[test]
fn values_go_by_their_rust_types() {
    let rt = runtime();
    assert_eq!(sum_of_values(&Main::new(&rt).unwrap(), &rt), 1357.5);
}

#[test]
fn a_header_in_another_devices_branch_is_embedded() {
    let rt = runtime();
    let main = Main::with(&rt, |builder| builder.define("ANOTHER_DEVICE", 1)).unwrap();
    assert_eq!(sum_of_values(&main, &rt), 21357.5);
}

#[test]
fn structs_go_by_the_rust_type_of_their_name() {
    let rt = runtime();
    let (all, pair) = (
        rt.zeros(2).unwrap(),
        Pair {
            first: 10,
            second: 200,
        },
    );
    let tagged = rt.upload(&[pair]).unwrap();
    // SAFETY: each work-item has a particle.
    unsafe {
        Main::new(&rt)
            .unwrap()
            .structs(2, &all, Particle { mass: 3.0 }, pair, &tagged)
    }
    .unwrap();
    assert_eq!(rt.download(&all).unwrap()[1].mass, 213.0);
}

#[test]
fn void_local_and_array_pointers_work_on_another_stream() {
    let rt = runtime();
    let (main, stream) = (Main::new(&rt).unwrap(), rt.stream().unwrap());
    let (out, rows) = (
        rt.zeros::<u32>(2).unwrap(),
        rt.upload(&[[1, 2], [3, 4]]).unwrap(),
    );
    // SAFETY: everything has an element for each of the two work-items.
    unsafe { main.memory_on(&stream, Grid::new(2).local(2), &out, Local::new(2), &rows) }.unwrap();
    assert_eq!(stream.download(&out).unwrap(), [4, 2]);

    // SAFETY: as above.
    let foreign = unsafe {
        main.memory_on(
            &runtime(),
            Grid::new(2).local(2),
            &out,
            Local::new(2),
            &rows,
        )
    };
    assert_error(
        foreign,
        ErrorKind::InvalidArgument,
        &["`memory`", "runtime"],
    );
}

#[test]
fn a_launch_gives_its_event_and_its_time() {
    let rt = runtime();
    support::skip_on(&rt, support::Quirk::MAKES_UP_TIMES);
    let (main, stream, out) = (
        Main::new(&rt).unwrap(),
        rt.stream().unwrap(),
        rt.zeros(8).unwrap(),
    );
    let start = stream.record().unwrap();
    // SAFETY: one work-item writes at most eight elements.
    let event =
        unsafe { main.match_after(&stream, &[&start], 1, &out, 1, 2, 3, 4, 5, 6, 7) }.unwrap();
    assert!(event.duration().unwrap() <= event.elapsed_since(&start).unwrap());
    assert_eq!(stream.download(&out).unwrap()[6], 7);
}

#[test]
fn images_and_samplers_are_passed() {
    let rt = runtime();
    let pixels = [
        Float4::new(0.0, 0.0, 0.0, 0.0),
        Float4::new(1.0, 2.0, 3.0, 4.0),
    ];
    let (image, out) = (
        rt.upload_image([2, 1], &pixels).unwrap(),
        rt.zeros(1).unwrap(),
    );
    let sampler = rt.sampler(SamplerOptions::default()).unwrap();
    // SAFETY: one work-item writes one output.
    unsafe { Images::new(&rt).unwrap().sample(1, &image, &sampler, &out) }.unwrap();
    assert_eq!(rt.download(&out).unwrap(), pixels[1..]);
}

#[test]
fn awkward_names_and_long_lists_work() {
    let rt = runtime();
    let (main, out) = (Main::new(&rt).unwrap(), rt.zeros(8).unwrap());
    // SAFETY: one work-item writes at most eight elements, here and below.
    unsafe { main.r#match(1, &out, 1, 2, 3, 4, 5, 6, 7) }.unwrap();
    assert_eq!(rt.download(&out).unwrap(), [1, 2, 3, 4, 5, 6, 7, 0]);

    let mut totals = Vec::new();
    for launch in [
        Main::new__,
        Main::new_,
        Main::program_,
        Main::program_on,
        Main::into_,
    ] {
        // SAFETY: as above.
        unsafe { launch(&main, 1, &out) }.unwrap();
        totals.push(rt.download(&out).unwrap()[0]);
    }
    assert_eq!(totals, [2, 12, 112, 1112, 11112]);

    // SAFETY: as above.
    unsafe {
        main.many(
            1, &out, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2,
        )
    }
    .unwrap();
    assert_eq!(rt.download(&out).unwrap()[0], 402);
    assert_eq!(main.program().kernel("new").unwrap().name(), "new");
}

#[test]
fn another_signature_at_run_time_is_an_error_that_shows_both() {
    let rt = runtime();
    let other_type = Varying::with(&rt, |builder| builder.define("REAL", "int"));
    let both = [
        "copy(global float *from, global float *to)",
        "copy(global int *from, global int *to)",
    ];
    assert_error(
        other_type,
        ErrorKind::Build,
        &["`kernels/tests/typed/varying.cl`", both[0], both[1]],
    );

    let missing = Varying::with(&rt, |builder| builder.define("LEAVE_OUT", 1));
    assert_error(
        missing,
        ErrorKind::Build,
        &["optional(int n)", "no such kernel"],
    );
}

#[test]
fn constant_for_global_is_no_difference() {
    let rt = runtime();
    let varying = Varying::with(&rt, |builder| builder.define("SPACE", "constant")).unwrap();
    let (from, to) = (rt.upload(&[2.5]).unwrap(), rt.zeros(1).unwrap());
    // SAFETY: one work-item copies one element.
    unsafe { varying.copy(1, &from, &to) }.unwrap();
    assert_eq!(rt.download(&to).unwrap(), [2.5]);
}

#[test]
fn the_driver_reports_at_the_files_own_line() {
    let error = Varying::with(&runtime(), |builder| builder.define("MISTAKE", 1)).unwrap_err();
    let location = error
        .diagnostics()
        .iter()
        .find_map(|diagnostic| diagnostic.location.as_ref())
        .unwrap();
    assert_eq!(
        (location.file.as_str(), location.line),
        ("kernels/tests/typed/varying.cl", 16),
        "{error}"
    );
}

#[test]
fn a_launch_allocates_nothing() {
    if !support::is_without_checks() {
        return;
    }
    let rt = runtime();
    let (main, out) = (Main::new(&rt).unwrap(), rt.zeros(8).unwrap());
    // SAFETY: one work-item writes eight elements.
    let launch = |n| unsafe { main.r#match(1, &out, n, 2, 3, 4, 5, 6, 7) }.unwrap();
    (0..10).for_each(launch);
    assert_eq!(
        allocation_counter::measure(|| (0..10).for_each(launch)).count_total,
        0
    );
}
