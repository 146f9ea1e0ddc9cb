//! What the lock-step pass leaves alone and what it refuses, and that nvcc agrees with `kernels/tests/cases/threads`.

use std::process::Command;

use support::case::Case;
use support::front_end::{Input, input};
use support::harness::{Trial, trial};
use support::{kernel_path, launch, runtime, skip};
use symbols_runtime::Grid;
use symbols_source::{Device, Options, Source};

const BUFFER_LENGTH: usize = 64;

fn cuda(source: &str) -> Input {
    input(source).options("-x cuda")
}

/// Whether the pass changes the text, on a device that can also do without it.
fn is_rewritten(source: &str) -> bool {
    let device = Device {
        has_ptx: true,
        ..Device::default()
    };
    cuda(source).device(device.clone()).text()
        != cuda(source)
            .device(device)
            .options(Options::LOCKSTEP)
            .text()
}

#[test]
fn a_kernel_whose_barriers_are_uniform_keeps_its_text() {
    let helpers = "
        #include <cooperative_groups.h>
        struct Sizes { int rows, columns; };
        __constant__ int depth;
        __device__ int rounds, changed;
        __device__ int tiles(int n) { return (n + blockDim.x - 1) / blockDim.x; }
        __device__ void wait(int times) { while (times--) __syncthreads(); }
        __global__ void other() { changed++; }";
    let kernel = |body: &str| {
        format!(
            "{helpers} __global__ void k(int *out, int n, Sizes sizes) {{ int t = threadIdx.x; {body} }}"
        )
    };
    for uniform in [
        "if (t < n) out[t] = 1; __syncthreads(); if (t >= n) return; out[t]++;",
        "for (int d = blockDim.x / 2; d; d >>= 1) { if (t < d) out[t] += out[t + d]; __syncthreads(); }",
        "if (blockIdx.x >= n) return; __syncthreads();",
        "for (int i = 0; i < tiles(n); i++) { for (int j = 0; j < t; j++) if (out[j]) break; __syncthreads(); }",
        "int size = 1; while (size < min(n, 64)) size *= 2; wait(size);",
        "for (int i = 0; i < sizes.rows * depth + rounds; i++) { if (i == 3) continue; __syncthreads(); }",
        "switch (n) { case 1: wait(2); break; default: __syncthreads(); }",
        "again: __syncthreads(); if (--n) goto again;",
        "auto block = cooperative_groups::this_thread_block(); for (int d = block.size(); d; d /= 2) block.sync();",
        "volatile int *flag = out; *flag = t; __syncthreads();",
        "if (t == 0) while (atomicCAS(out, 0, 1)) {} __syncthreads();",
    ] {
        assert!(!is_rewritten(&kernel(uniform)), "{uniform}");
    }
    for divergent in [
        "if (t >= n) return; __syncthreads();",
        "if (out[0]) __syncthreads();",
        "if (changed) __syncthreads();",
        "if (t) n++; wait(n);",
        "int *p = &n; *p = t; wait(n);",
        "for (int i = 0; i < 4; i++) { __syncthreads(); if (t == i) break; }",
    ] {
        assert!(is_rewritten(&kernel(divergent)), "{divergent}");
    }
}

#[test]
fn threads_park_only_where_some_can_get_ahead_of_a_wait() {
    let helpers = "
        #include <cub/cub.cuh>
        __device__ int warp_sum(int v) { for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d); return v; }
        __device__ int block_sum(int v) {
            __shared__ int sums[32];
            v = warp_sum(v);
            sums[threadIdx.x / 32] = v;
            __syncthreads();
            return threadIdx.x < 32 ? warp_sum(sums[threadIdx.x]) : 0;
        }";
    let parks = |body: &str| {
        let start = "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;";
        let kernel = format!("{helpers} __global__ void k(int *out, int n) {{ {start} {body} }}");
        // A parked thread notes its place in a variable of that name.
        cuda(&kernel).text().contains("_place")
    };
    for everyday in [
        "if (i >= n) return; __syncthreads(); out[i] = warp_sum(t);",
        "if (i < n) { out[i] = 1; __syncthreads(); out[i]++; }",
        "for (int j = out[blockIdx.x]; j < out[blockIdx.x + 1]; j++) __syncthreads(); out[i] = 1;",
        "while (__syncthreads_or(out[i] > 0)) { out[i]--; __syncthreads(); } out[i] = 1;",
        "out[i] = block_sum(t); out[i] += block_sum(i);",
        "for (int j = 0; j < n; j++) if (t / 32 < j) out[i] += warp_sum(j);",
        "int row = threadIdx.y * blockDim.x; if (row + threadIdx.x < 32) n = warp_sum(n); out[i] = warp_sum(n);",
        "int sum = 0; for (int j = i; j < n; j += 256) sum += warp_sum(j); out[i] = sum;",
        "if (t & 1) out[i] = __shfl_sync(0xaaaaaaaa, t, 1); __syncthreads(); out[i] += warp_sum(t);",
        "using Scan = cub::BlockScan<int, 64>; __shared__ Scan::TempStorage room; Scan(room).InclusiveSum(t, i); out[t] = warp_sum(i);",
        "using Sum = cub::BlockReduce<int, 64>; __shared__ Sum::TempStorage room; out[t] = warp_sum(Sum(room).Sum(t));",
    ] {
        assert!(!parks(everyday), "{everyday}");
    }
    for uneven in [
        "if (t < 32) __syncthreads(); __syncthreads();",
        "if (out[t]) __syncthreads(); out[i] = 1;",
        "int *own = &n; *own = t; if (n) __syncthreads(); out[i] = 1;",
        "for (int j = 0; j < n; j++) if (t < j) __syncthreads();",
        "if (t < 16) __syncwarp(); out[i] = 1;",
        "if (out[t] < 32) n = warp_sum(n); out[i] = warp_sum(n);",
        "if (i < 64) n = warp_sum(n); out[i] = warp_sum(n);",
        "if (t < 32) n = warp_sum(n); out[threadIdx.y] = warp_sum(n);",
        "int lane; asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane)); if (t < 32) n = warp_sum(lane); out[i] = warp_sum(n);",
        "if ((float)t / 32 > n) n = warp_sum(n); out[i] = warp_sum(n);",
        "t = out[t]; if (t < 32) n = warp_sum(n); out[i] = warp_sum(n);",
    ] {
        assert!(parks(uneven), "{uneven}");
    }
}

/// In a block of 48 by 2, the second warp has the end of the first row and the start of the second.
#[test]
fn lanes_meet_in_a_warp_that_spans_two_rows() {
    let rt = runtime();
    let source = "
        __device__ int meet(int value) {
            if (threadIdx.x < 32) return __shfl_xor_sync(~0u, value, 16);
            return __shfl_xor_sync(~0u, -value, 16);
        }
        __global__ void by_rows(int *out) { int rank = threadIdx.y * 48 + threadIdx.x; out[rank] = meet(rank); }
        __global__ void by_columns(int *out) { atomicAdd(&out[threadIdx.x], meet(threadIdx.x)); }";
    let program = rt
        .program(source)
        .options("-x cuda")
        .options(Options::LOCKSTEP)
        .build()
        .unwrap();
    let out = rt.zeros::<i32>(96).unwrap();
    let block = |rows: usize| Grid::groups([1, 1], [48, rows]);
    launch(&program, "by_rows", block(2), &out);
    let posted = |rank: i32| if rank % 48 < 32 { rank } else { -rank };
    let expected: Vec<_> = (0..96).map(|rank| posted(rank ^ 16)).collect();
    assert_eq!(rt.download(&out).unwrap(), expected);

    launch(&program, "by_columns", block(1), &out);
    // SAFETY: the buffer has an element for each column.
    let refused = unsafe { program.kernel("by_columns").unwrap().launch(block(2), &out) };
    let error = refused.unwrap_err().to_string();
    assert!(error.contains("by `threadIdx.x` alone"), "{error}");
}

#[test]
fn a_warp_waits_once_between_two_accesses_and_once_for_a_shuffle() {
    // The calls that pass a barrier are counted in the text for a driver like PoCL, which adds some of its own.
    let device = Device {
        misjoins_branches: true,
        ..Device::default()
    };
    let text = |body: &str| {
        let start = "__shared__ volatile int s[64]; int t = threadIdx.x, v = out[t];";
        let kernel = format!("__global__ void k(int *out) {{ {start} {body} out[t] = v; }}");
        cuda(&kernel).device(device.clone()).text()
    };
    let barriers = |body: &str| text(body).matches("barrier(").count();
    let round = "v += s[t + 16]; __syncwarp(); s[t] = v; __syncwarp();";
    assert_eq!(barriers(&round.repeat(3)) - barriers(&round.repeat(2)), 2);
    let after_barrier = "__syncthreads(); if (t < 32) s[t] = v;";
    assert_eq!(
        barriers(&after_barrier.repeat(3)) - barriers(&after_barrier.repeat(2)),
        1
    );
    // The text has the one barrier that all shuffles call, and the kernel's last.
    assert_eq!(
        barriers("if (t < 32) v = __shfl_down_sync(~0u, v * 0.5f, 1);"),
        2
    );
    assert!(!text("v = __shfl_down(v, 1);").contains("__exchange_among_all"));
}

#[test]
fn what_cannot_run_in_lockstep_is_an_error_at_its_line() {
    let caller = "__device__ void wait();\n__global__ void k() {\n if (threadIdx.x < 32) __syncthreads();\n else wait(); }";
    let other = Source::new("other.cu", "__device__ void wait() { __syncthreads(); }");
    let error = &cuda(caller)
        .link(other)
        .fails("waits for threads in another file")[0];
    assert!(error.to_string().starts_with("main.cl:4:"), "{error}");

    let mut doubling = "__device__ void f0() { __syncthreads(); }\n".to_owned();
    for level in 0..20 {
        doubling += &format!(
            "__device__ void f{}() {{ f{level}(); f{level}(); }}\n",
            level + 1
        );
    }
    cuda(&format!(
        "{doubling}__global__ void k() {{ if (threadIdx.x < 32) f20(); else f20(); }}"
    ))
    .fails("is too long");
    cuda("__global__ void k() { __syncthreads();\n goto nowhere; }")
        .fails("main.cl:2:2: error: there is no label `nowhere`");
    cuda("__global__ void k() { __syncthreads();\n break; }")
        .fails("main.cl:2:2: error: this `break` is in no loop");
}

#[test]
fn long_chains_are_translated_or_refused() {
    let sum = |terms: usize| {
        format!(
            "__global__ void k(int *out) {{ if (*out) return; *out = __syncthreads_count(1){}; }}",
            " + *out".repeat(terms)
        )
    };
    cuda(&sum(30_000)).text();
    cuda(&sum(40_000)).fails("longer than the limit");
    let arms = |count: usize| {
        let chain: String = (0..count)
            .map(|arm| format!("if (threadIdx.x == {arm}) *out = {arm}; else "))
            .collect();
        format!("__global__ void k(int *out) {{ {chain} __syncthreads(); }}")
    };
    cuda(&arms(30_000)).text();
    cuda(&arms(40_000)).fails("longer than the limit");
}

/// On NVIDIA's GPUs, both nvcc and the lock-step pass give what a case expects.
fn check_on_a_gpu(case: &Case) {
    let rt = runtime();
    if !support::has_cuda(rt.device()) {
        skip("CUDA does not run on this device");
    }
    let [groups, items] = ["groups", "items"].map(|key| {
        case.value(key)
            .map_or(1, |text| text.parse::<usize>().unwrap())
    });
    let expected: Vec<i32> = case
        .value("expect")
        .unwrap()
        .split_whitespace()
        .map(|it| it.parse().unwrap())
        .collect();

    let dir = tempfile::tempdir().unwrap();
    let main = format!(
        "#include <cstdio>\n{}\nint main() {{ int *device, out[{BUFFER_LENGTH}] = {{}};
        cudaMalloc(&device, sizeof out); cudaMemset(device, 0, sizeof out); k<<<{groups}, {items}>>>(device);
        if (cudaMemcpy(out, device, sizeof out, cudaMemcpyDeviceToHost)) return 1;
        for (int value : out) printf(\"%d \", value); }}",
        case.text
    );
    std::fs::write(dir.path().join("main.cu"), main).unwrap();
    let mut nvcc = Command::new("nvcc");
    nvcc.current_dir(&dir)
        .args(["-arch=native", "-rdc=true", "main.cu", "-o", "main"])
        .args(case.linked().map(|path| path.canonicalize().unwrap()));
    let built = nvcc.output().unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let printed = String::from_utf8(
        Command::new(dir.path().join("main"))
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    let theirs: Vec<i32> = printed
        .split_whitespace()
        .take(expected.len())
        .map(|it| it.parse().unwrap())
        .collect();
    assert_eq!(theirs, expected, "nvcc's values");

    let builder = case
        .linked()
        .fold(rt.program_file(&case.path), |builder, path| {
            builder.link_file(path)
        });
    let program = builder
        .symbols(&[])
        .options(Options::LOCKSTEP)
        .build()
        .unwrap();
    let out = rt.zeros::<i32>(BUFFER_LENGTH).unwrap();
    launch(&program, "k", Grid::groups(groups, items), &out);
    assert_eq!(
        rt.download(&out).unwrap()[..expected.len()],
        expected,
        "in lock-step"
    );
}

pub fn trials() -> Vec<Trial> {
    let one = |case: Case| {
        trial(
            format!("{}::on_a_gpu::{}", module_path!(), case.name()),
            move || check_on_a_gpu(&case),
        )
    };
    Case::all_in(&kernel_path("cases/threads"))
        .into_iter()
        .map(one)
        .collect()
}
