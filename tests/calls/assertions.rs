//! A failed `assert`: where its work-item stops, and which wait reports it.

use std::ptr::null;

use support::*;
use symbols_runtime::ErrorKind::{Build, KernelFault};
use symbols_runtime::{Buffer, Event, Grid, Kernel, Program, Result, Runtime};

const CHECKED: &str = "#include <assert.h>
    __device__ int count, other;
    kernel void k(global int *out, int bad) {
        assert(get_global_id(0) != bad);
        out[get_global_id(0)] = 1;
        atomic_inc(&count);
    }
    kernel void copy(global int *to, global const int *from) { *to = *from; }";

type Wait<'a> = &'a dyn Fn(&Event) -> Result<()>;

/// No work-item has this number.
const NONE: i32 = -1;

fn checked(rt: &Runtime) -> (Program, Kernel, Buffer<i32>) {
    let program = rt.build(CHECKED).unwrap();
    let kernel = program.kernel("k").unwrap();
    (program, kernel, rt.zeros(8).unwrap())
}

#[test]
fn the_message_says_what_failed_and_where() {
    let rt = runtime();
    let source = "#include <assert.h>\r\nkernel void k() {\r\n  int x = get_global_id(0), y = get_global_id(1);\r\n  \
                  assert(x != 9 || y != 3 || !\"50% of \\\"é\\\"\"[0]);\r\n}";
    let program = rt.build(source).unwrap();
    launch(&program, "k", Grid::groups([3, 2], [4, 2]), ());
    let error = assert_error(rt.synchronize(), KernelFault, &[]);
    assert_eq!(
        error.to_string(),
        r#"<source>:4: assertion failed: x != 9 || y != 3 || !"50% of \"é\""[0], in the kernel `k`, block [2, 1, 0], thread [1, 1, 0]"#
    );
}

#[test]
fn each_kind_of_wait_reports_a_fault_once() {
    for rt in [runtime(), like_nvidia()] {
        let (program, kernel, out) = checked(&rt);
        let count = program.symbol::<i32>("count").unwrap();
        let large = rt.zeros::<i32>(4 << 20).unwrap();
        let poll = |event: &Event| loop {
            if event.is_complete()? {
                return Ok(());
            }
        };
        let waits: [Wait<'_>; 10] = [
            &|_| rt.synchronize(),
            &|_| symbols_runtime::Stream::synchronize(&rt),
            &|event| event.wait(),
            &poll,
            &|event| block_on(event.clone()),
            &|_| rt.record()?.wait(),
            &|_| rt.download(&out).map(drop),
            &|_| rt.download(&large).map(drop),
            &|_| rt.download_async(&out)?.wait().map(drop),
            &|_| rt.memcpy_from_symbol(&count).map(drop),
        ];
        for (round, wait) in (1..).zip(waits) {
            // SAFETY: each work-item writes its own element.
            let event =
                unsafe { kernel.launch_after(&rt, &[], Grid::groups(1, 8), (&out, 5)) }.unwrap();
            let shown = format!("{event:?}");
            assert!(!shown.contains("assertion"), "{shown}");
            assert_error(wait(&event), KernelFault, &["get_global_id(0) != bad"]);
            wait(&event).unwrap();
            rt.synchronize().unwrap();
            assert_eq!(rt.download(&out).unwrap(), [1, 1, 1, 1, 1, 0, 1, 1]);
            assert_eq!(rt.memcpy_from_symbol(&count).unwrap(), 7 * round);
        }
    }
}

#[test]
fn a_wait_reports_only_the_launches_that_it_comes_after() {
    let rt = runtime();
    let (program, kernel, out) = checked(&rt);
    let copy = program.kernel("copy").unwrap();
    let [a, b, c] = [(); 3].map(|()| rt.stream().unwrap());
    let (unrelated, copied) = (rt.zeros::<i32>(1).unwrap(), rt.zeros::<i32>(1).unwrap());
    let fail = |bad: i32| {
        // SAFETY: each work-item writes its own element.
        unsafe { kernel.launch_after(&a, &[], Grid::groups(1, 8), (&out, bad)) }.unwrap()
    };

    let (first, second) = (fail(1), fail(2));
    b.download(&unrelated).unwrap();
    b.synchronize().unwrap();
    assert_error(first.wait(), KernelFault, &["thread [1,"]);
    assert_error(second.wait(), KernelFault, &["thread [2,"]);

    fail(3);
    // SAFETY: one work-item copies one element.
    unsafe { copy.launch_on(&b, 1, (&copied, &out)) }.unwrap();
    assert_error(c.download(&copied), KernelFault, &["thread [3,"]);

    b.wait_for(&[&fail(4)]).unwrap();
    assert_error(b.synchronize(), KernelFault, &["thread [4,"]);

    fail(5);
    drop(a);
    drop(rt.stream().unwrap());
    assert_error(rt.synchronize(), KernelFault, &["thread [5,"]);
    rt.synchronize().unwrap();
}

#[test]
fn a_fault_among_many_launches_is_kept_until_a_wait() {
    let rt = runtime();
    let (program, _, out) = checked(&rt);
    for round in 0..1500 {
        let bad = if round % 600 == 7 { round / 600 } else { NONE };
        launch(&program, "k", Grid::groups(1, 8), (&out, bad));
    }
    // A write has happened whatever the launches before it did, so it reports nothing.
    let large = rt.zeros::<i32>(1 << 20).unwrap();
    let write = rt.upload_async(&large, 0, vec![1; 1 << 20]).unwrap();
    write.wait().unwrap();
    let parts = ["thread [0,", "2 later launches have also failed"];
    assert_error(rt.synchronize(), KernelFault, &parts);
    launch(&program, "k", 8, (&out, NONE));
    rt.synchronize().unwrap();
}

#[test]
fn a_launch_that_is_held_or_cancelled_keeps_its_own_record() {
    let rt = runtime();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (program, kernel, out) = checked(&rt);
    let gate = Gate::closed(&rt);
    // SAFETY: each work-item writes its own element.
    let held =
        unsafe { kernel.launch_after(&rt, &[&gate.1], Grid::groups(1, 8), (&out, 6)) }.unwrap();
    assert!(!held.is_complete().unwrap());
    drop(gate);
    assert_error(held.wait(), KernelFault, &["thread [6,"]);

    let gate = Gate::failing(&rt);
    // SAFETY: as above.
    unsafe { kernel.launch_after(&rt, &[&gate.1], Grid::groups(1, 8), (&out, 6)) }.unwrap();
    drop(gate);
    assert_error(rt.synchronize(), symbols_runtime::ErrorKind::Driver, &[]);
    launch(&program, "k", 8, (&out, NONE));
    rt.synchronize().unwrap();
}

#[test]
fn launches_by_hand_and_with_slices_report_faults() {
    let rt = runtime();
    let (program, kernel, out) = checked(&rt);
    launch(
        &program,
        "k",
        Grid::groups(1, 4),
        (&out.slice(3..7).unwrap(), 2),
    );
    assert_error(rt.synchronize(), KernelFault, &["thread [2,"]);
    assert_eq!(rt.download(&out).unwrap(), [0, 0, 0, 1, 1, 0, 1, 0]);

    let whole = rt.zeros::<i32>(8).unwrap();
    let theirs = whole.to_opencl3().unwrap();
    // SAFETY: each work-item writes its own element.
    unsafe {
        kernel.launch_by_hand(&rt, 8, |kernel, queue| {
            kernel.set_arg(
                Kernel::FIRST_ARGUMENT,
                &opencl3::memory::ClMem::get(&theirs),
            )?;
            kernel.set_arg(Kernel::FIRST_ARGUMENT + 1, &7)?;
            queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &8, &8, &[])
        })
    }
    .unwrap();
    assert_error(rt.synchronize(), KernelFault, &["thread [7,"]);
}

#[test]
fn a_kernel_that_cannot_fault_takes_no_record() {
    let hidden = |options| {
        let translation = front_end::input(CHECKED)
            .options(options)
            .translate()
            .unwrap();
        Vec::from_iter(
            translation
                .kernels
                .iter()
                .map(|plan| plan.hidden.contains(&symbols_source::Hidden::Fault)),
        )
    };
    assert_eq!(hidden(""), [true, false]);
    assert_eq!(hidden("-DNDEBUG"), [false, false]);
}

#[test]
fn a_recorded_fault_lets_the_work_item_go_on() {
    let rt = runtime();
    let source = r#"
        void deep(int i) { if (i) __record_fault("the " "first"); }
        void helper(int i) { deep(i); if (i) __record_fault("the second"); }
        kernel void k(global int *out) { helper(1); *out = 7; }"#;
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&rt.build(source).unwrap(), "k", 1, &out);
    assert_error(rt.synchronize(), KernelFault, &[":2: the first,"]);
    assert_eq!(rt.download(&out).unwrap(), [7]);
    let built = rt.build("kernel void k(constant char *text) { __record_fault(text); }");
    assert_error(built, Build, &["takes one string literal"]);
}

/// Runs a file of `kernels/tests/assertions` once for each value of its kernel's argument `bad`, in two groups of eight.
/// Its work-items write through a wild pointer if they go on after a fault.
fn outcomes(
    name: &str,
    modes: &[Mode],
    bads: impl Iterator<Item = i32> + Clone,
    check: impl Fn(i32, Option<String>, &[i32]),
) {
    let rt = runtime();
    for mode in modes {
        let builder = rt.program_file(kernel_path(&format!("assertions/{name}.cl")));
        let builder = builder.link_file(kernel_path("assertions/library.c"));
        let program = builder.symbols(&[]).options(mode.options).build().unwrap();
        for bad in bads.clone() {
            let _note = on_failure(format!("`bad` is {bad} in the mode {}", mode.name));
            let out = rt.zeros::<i32>(16).unwrap();
            launch(&program, "k", Grid::groups(2, 8), (&out, bad));
            let fault = returns(|| rt.synchronize()).err();
            assert!(
                fault
                    .as_ref()
                    .is_none_or(|error| error.kind() == KernelFault)
            );
            check(
                bad,
                fault.map(|error| error.to_string()),
                &rt.download(&out).unwrap(),
            );
        }
    }
}

#[test]
fn a_work_item_stops_wherever_the_assertion_stands() {
    let messages = [
        "forms.cl:8: assertion failed: !fails",
        "forms.cl:9:",
        "forms.cl:10:",
        "forms.cl:11:",
        "forms.cl:12:",
        "forms.cl:13: assertion failed: fails ? 0.0f : 0.5f",
        "forms.cl:14: __builtin_trap() was called",
        "forms.cl:15: abort() was called",
        "forms.cl:16:",
        "library.c:6: abort() was called",
        "library.c:15: assertion failed: i < 2",
        "forms.cl:32:",
    ];
    outcomes(
        "forms",
        &MODES,
        NONE..messages.len() as i32,
        |bad, fault, out| {
            let mut expected = [61; 16];
            match usize::try_from(bad) {
                Ok(bad) => {
                    let fault = fault.unwrap();
                    assert!(fault.contains(messages[bad]), "{fault}");
                    assert!(
                        fault.ends_with("block [1, 0, 0], thread [3, 0, 0]"),
                        "{fault}"
                    );
                    expected[11] = 0;
                }
                Err(_) => assert_eq!(fault, None),
            }
            // Any work-item may stop after a kernel that it calls, once another has failed.
            if bad != 8 {
                assert_eq!(out, expected);
            }
            assert_eq!(out[11], expected[11]);
        },
    );
}

#[test]
fn a_group_leaves_together_if_a_barrier_follows() {
    const PLACES: i32 = 15;
    // The first work-item of a group is special to PoCL.
    let bads = (0..PLACES).flat_map(|place| [8, 13].map(|item| 100 * place + item));
    outcomes(
        "barriers",
        &MODES[..1],
        bads.chain([NONE]),
        |bad, fault, out| {
            let right = Vec::from_iter((0..16).map(|item| 300 + item % 2));
            if bad == NONE {
                assert_eq!((fault, out), (None, &right[..]));
                return;
            }
            let (fault, item) = (fault.unwrap(), bad as usize % 100);
            assert!(
                fault.ends_with(&format!("block [1, 0, 0], thread [{}, 0, 0]", item - 8)),
                "{fault}"
            );
            assert_eq!(out[..8], right[..8], "the other group");
            assert_eq!(out[item], 0);
        },
    );
}

#[test]
fn what_cannot_leave_together_is_refused() {
    let rt = runtime();
    for (source, message) in [
        (
            "kernel void k(int i) { int j = ({ assert(i); barrier(CLK_LOCAL_MEM_FENCE); 1; }); }",
            "statement expression that also has a barrier",
        ),
        (
            "kernel void inner(int i) { assert(i); barrier(CLK_LOCAL_MEM_FENCE); } kernel void k() { inner(1); }",
            "`inner` has an `assert` among barriers",
        ),
        (
            "void f(int i, int waits) { assert(i); if (waits) barrier(CLK_LOCAL_MEM_FENCE); }
             kernel void k(int waits) { if (get_local_id(0)) f(1, waits); }",
            "only a part of a group",
        ),
    ] {
        assert_error(
            rt.build(&format!("#include <assert.h>\n{source}")),
            Build,
            &[message],
        );
    }
}

/// PoCL would take hours to compile this if each call added a way past a barrier.
#[test]
fn a_helper_with_an_assertion_and_barriers_can_be_called_often() {
    let source = format!(
        "#include <assert.h>
        __attribute__((noinline)) int swap(local int *s, int value) {{
            assert(value != 19);
            s[get_local_id(0)] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            value = s[1 - get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            return value + 1;
        }}
        kernel void k(global int *out, int value) {{ local int s[2]; {} out[get_local_id(0)] = value; }}",
        "value = swap(s, value);".repeat(20)
    );
    let rt = runtime();
    let (program, out) = (rt.build(&source).unwrap(), rt.zeros::<i32>(2).unwrap());
    launch(&program, "k", Grid::groups(1, 2), (&out, 100));
    launch(&program, "k", Grid::groups(1, 2), (&out, 9));
    assert_error(returns(|| rt.synchronize()), KernelFault, &["value != 19"]);
    assert_eq!(rt.download(&out).unwrap(), [120, 120]);
}
