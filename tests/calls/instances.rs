//! Several sets of symbol values on one runtime.

use support::*;
use symbols_runtime::*;

#[device_symbol]
static OWN_COUNT: i32 = 10;
#[device_symbol]
static OWN_TABLE: [i32];
#[device_symbol]
static OWN_BUFFER: Buffer<i32>;
#[device_symbol]
static OWN_POINTER: Ptr<i32>;
#[device_symbol(constant, frozen)]
static OWN_FACTOR: i32 = 2;

fn launch_on(kernel: &Kernel, stream: &Stream) {
    // SAFETY: the kernels here take one work-item, and the tests give them what they use.
    unsafe { kernel.launch_on(stream, 1, ()) }.unwrap();
}

#[test]
fn instances_share_kernels_and_buffers_and_no_values() {
    let source = "
        __device__ int calls = 100;
        kernel void k() { OWN_COUNT *= OWN_FACTOR; OWN_TABLE[0] += ++calls; OWN_BUFFER[0]++; }";
    for mode in MODES {
        let first = runtime();
        let program = first.program(source).options(mode.options).build().unwrap();
        let (kernel, shared) = (program.kernel("k").unwrap(), first.zeros(1).unwrap());
        first.memcpy_to_symbol(&OWN_COUNT, &1).unwrap();
        let second = first.instance().unwrap();
        second.memcpy_to_symbol(&OWN_FACTOR, &3).unwrap();
        for rt in [&first, &second] {
            rt.resize_symbol(&OWN_TABLE, 1).unwrap();
            rt.bind(&OWN_BUFFER, &shared).unwrap();
        }
        let stream = second.stream().unwrap();
        for on in [&*first, &second, &stream, &first, &second] {
            launch_on(&kernel, on);
        }
        let calls = program.symbol::<i32>("calls").unwrap();
        let state = |rt: &Runtime| {
            let table = rt.memcpy_from_symbol(&OWN_TABLE).unwrap();
            [
                rt.memcpy_from_symbol(&OWN_COUNT).unwrap(),
                rt.memcpy_from_symbol(&calls).unwrap(),
                table[0],
            ]
        };
        assert_eq!(
            [state(&first), state(&second)],
            [[4, 102, 203], [270, 103, 306]]
        );
        assert_eq!(first.download(&shared).unwrap(), [5]);
        second.reset().unwrap();
        assert_eq!(
            [&first, &second].map(|rt| rt.memcpy_from_symbol(&OWN_COUNT).unwrap()),
            [4, 10]
        );
    }
}

#[test]
fn a_pointer_leads_to_the_instance_that_it_came_from() {
    let first = runtime();
    let second = first.instance().unwrap();
    let source = "
        __device__ int cell = 1;
        __device__ int *to_cell = &cell;
        kernel void point() { OWN_POINTER = &OWN_COUNT; }
        kernel void add() { *OWN_POINTER += *to_cell += 1; }";
    let program = first.build(source).unwrap();
    let [point, add] = ["point", "add"].map(|name| program.kernel(name).unwrap());
    for (kernel, on) in [
        (&point, &first),
        (&point, &second),
        (&add, &second),
        (&add, &second),
        (&add, &first),
    ] {
        launch_on(kernel, on);
    }
    let counts = || [&first, &second].map(|rt| rt.memcpy_from_symbol(&OWN_COUNT).unwrap());
    assert_eq!(counts(), [12, 15]);
    first
        .memcpy_to_symbol(&OWN_POINTER, &second.symbol_address(&OWN_COUNT).unwrap())
        .unwrap();
    launch_on(&add, &first);
    assert_eq!(counts(), [12, 18]);
}

#[test]
fn an_instance_outlives_the_runtime_that_made_it() {
    let first = runtime();
    let kernel = first
        .build("kernel void k() { OWN_COUNT++; }")
        .unwrap()
        .kernel("k")
        .unwrap();
    let second = first.instance().unwrap();
    drop(first);
    launch_on(&kernel, &second);
    assert_eq!(second.memcpy_from_symbol(&OWN_COUNT).unwrap(), 11);
}
