//! What the host does with a CUDA program. `kernels/tests/cases` has what its device code means.

use support::*;
use symbols_runtime::ErrorKind::{Build, InvalidArgument, NotFound, Unbound};
use symbols_runtime::*;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Drift {
    by: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C, u32)]
enum Signal {
    Quiet,
    Pulse { centre: Float3, turns: Int2 },
}

#[derive(DeviceState)]
struct Bench {
    offset: i32,
    samples: Buffer<i32>,
}

#[device_symbol(constant)]
static DRIFT_GAIN: f32 = 2.0;
#[device_symbol]
static SIGNAL: Signal = Signal::Quiet;
#[device_symbol]
static BENCH: Bench;

kernels! {
    struct Particles = "../../kernels/tests/typed/particles.cu";
}

fn cuda(rt: &Runtime, source: &str) -> Program {
    rt.program(source).options("-x cuda").build().unwrap()
}

#[test]
fn instantiations_of_a_kernel_template_share_the_programs_symbols() {
    let (rt, dir) = (runtime(), tempfile::tempdir().unwrap());
    let source = "
        #include \"step.h\"
        __device__ int total;
        namespace maths { template <class T, int N = 1> __global__ void scale(T *data) { *data *= N; total += STEP; } }
        template <int N> __global__ void counted() { static int calls; calls++; }";
    std::fs::write(dir.path().join("a b.cu"), source).unwrap();
    std::fs::write(dir.path().join("step.h"), "#define STEP 10").unwrap();
    let program = rt.build_file(dir.path().join("a b.cu"), "").unwrap();
    drop(dir);

    let (floats, longs) = (rt.upload(&[1.5_f32]).unwrap(), rt.upload(&[7_u64]).unwrap());
    launch(&program, "maths::scale<float, 4>", 1, &floats);
    launch(&program, "maths::scale<float>", 1, &floats);
    launch(
        &program,
        "maths::scale<unsigned long long, 1 << 1>",
        1,
        &longs,
    );
    assert_eq!(
        (rt.download(&floats).unwrap(), rt.download(&longs).unwrap()),
        (vec![6.0], vec![14])
    );
    assert_eq!(
        rt.memcpy_from_symbol(&program.symbol::<i32>("total").unwrap())
            .unwrap(),
        30
    );
    assert_eq!(
        program.kernel("maths::scale<float>").unwrap().name(),
        "maths::scale<float, 1>"
    );

    assert_error(program.kernel("maths::scale<flaot>"), Build, &["flaot"]);
    assert_error(
        program.kernel("maths::scale<float>(); int x"),
        Build,
        &["the end of the kernel's name"],
    );
    assert_error(
        program.kernel("maths::scale"),
        Build,
        &["`T` has no argument"],
    );
    assert_error(program.kernel("math::scale"), NotFound, &["maths::scale"]);
    assert_error(
        program.kernel("counted<1>"),
        Build,
        &["`static`", "template __global__"],
    );
}

#[test]
fn overloaded_kernels_go_by_their_parameters() {
    let rt = runtime();
    let program = cuda(
        &rt,
        "__global__ void k(int *p) { *p = 1; } __global__ void k(int *p, unsigned v) { *p = v; }",
    );
    assert_eq!(
        program.kernel_names().collect::<Vec<_>>(),
        ["k(int*)", "k(int*, unsigned)"]
    );
    assert_eq!(output::<i32>(&rt, &program, "k(int *)", 1), [1]);
}

#[test]
fn extern_shared_memory_is_the_last_argument_and_float3_has_twelve_bytes() {
    let rt = runtime();
    let source = "
        struct Body { float3 velocity; int id; };
        __constant__ float3 gravity;
        __constant__ Body body;
        __device__ double *doubles() { extern __shared__ double memory[]; return memory; }
        __global__ void k(float3 *out, float3 add) {
            __shared__ char odd[3];
            extern __shared__ float floats[];
            odd[threadIdx.x] = 1;
            doubles()[threadIdx.x] = __hiloint2double(__float_as_int(threadIdx.x + 5), 0);
            __syncthreads();
            out[threadIdx.x] = { gravity.z + add.y, floats[3 - 2 * threadIdx.x], body.velocity.y + odd[0] };
        }";
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Mover([f32; 3], i32);
    let source = if rt.device().has_extension("cl_khr_fp64") {
        source.to_owned()
    } else {
        source
            .replace(
                "__hiloint2double(__float_as_int(threadIdx.x + 5), 0)",
                "{ 0, threadIdx.x + 5.0f }",
            )
            .replace("double ", "float2 ")
    };
    let (program, out) = (cuda(&rt, &source), rt.zeros::<[f32; 3]>(2).unwrap());
    rt.memcpy_to_symbol(
        &program.symbol::<[f32; 3]>("gravity").unwrap(),
        &[1.0, 2.0, 3.0],
    )
    .unwrap();
    rt.memcpy_to_symbol(&program.symbol("body").unwrap(), &Mover([0.0, 8.0, 0.0], 0))
        .unwrap();
    launch(
        &program,
        "k",
        Grid::groups(1, 2),
        (&out, [0.0_f32, 10.0, 0.0], Local::<u8>::new(16)),
    );
    assert_eq!(
        rt.download(&out).unwrap(),
        [[13.0, 6.0, 9.0], [13.0, 5.0, 9.0]]
    );
    assert_error(
        try_launch(&program, "k", 2, (&out, [0.0_f32; 3])),
        InvalidArgument,
        &["shared_memory"],
    );
    assert_error(
        program.symbol::<Float3>("gravity"),
        InvalidArgument,
        &["12 bytes"],
    );
}

#[test]
fn a_texture_parameter_is_two_arguments() {
    let rt = runtime();
    let source = "
        __device__ float between(cudaTextureObject_t texture) { return tex2D<float4>(texture, 1, 0.5f).x; }
        __global__ void k(float *out, cudaTextureObject_t picture, cudaTextureObject_t list, cudaSurfaceObject_t canvas) {
            auto same = list;
            out[0] = between(picture);
            for (int i = -1; i < 3; i++) out[2 + i] = tex1Dfetch<int2>(same, i).y;
            surf2Dwrite(make_uchar4(1, 2, 3, 4), canvas, 4, 0);
        }";
    let (out, canvas) = (
        rt.zeros::<f32>(5).unwrap(),
        rt.zero_image::<UChar4, 2>([2, 1]).unwrap(),
    );
    let picture = rt
        .upload_image([2, 1], &[2.0, 4.0].map(Float4::splat))
        .unwrap();
    let blend = rt
        .sampler(SamplerOptions::default().filter(Filter::Linear))
        .unwrap();
    let list = rt.upload(&[Int2::new(0, 5), Int2::new(0, 6)]).unwrap();
    launch(
        &cuda(&rt, source),
        "k",
        1,
        (&out, &picture, &blend, &list, 2_u32, &canvas),
    );
    assert_eq!(rt.download(&out).unwrap(), [3.0, 0.0, 5.0, 6.0, 0.0]);
    assert_eq!(
        rt.download_image(&canvas).unwrap()[1],
        UChar4::new(1, 2, 3, 4)
    );
}

#[test]
fn a_texture_of_the_file_scope_is_a_symbol_to_bind() {
    let rt = runtime();
    let source = "
        struct Edge { int from, to; };
        texture<Edge> edges;
        texture<uchar4, 2, cudaReadModeNormalizedFloat> colours;
        __constant__ cudaTextureObject_t volume;
        __device__ int calls = 1;
        __device__ int corner(cudaTextureObject_t texture) { return tex3D<int4>(texture, 0, 0, 1).x; }
        template <int N> __global__ void k(int *out) {
            out[0] = tex1Dfetch(edges, 0).to + tex1Dfetch(edges, N).to;
            out[1] = 10 * tex2D(colours, 0, 0).y;
        }
        __global__ void other(int *out) { out[0] = corner(volume) + calls; }";
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Link(i32, i32);
    let (program, nearest) = (
        cuda(&rt, source),
        rt.sampler(SamplerOptions::default()).unwrap(),
    );
    assert_error(
        try_launch(&program, "other", 1, &rt.zeros::<i32>(1).unwrap()),
        Unbound,
        &["volume"],
    );
    let colours = program.symbol("colours").unwrap();
    rt.bind(
        &program.symbol("edges").unwrap(),
        &rt.upload(&[Link(3, 4)]).unwrap(),
    )
    .unwrap();
    rt.bind(
        &colours,
        &rt.upload_image([1, 1], &[Normalized(UChar4::new(0, 255, 0, 0))])
            .unwrap(),
    )
    .unwrap();
    rt.bind(
        &program.symbol("volume").unwrap(),
        &rt.upload_image([1, 1, 2], &[7, 8].map(Int4::splat))
            .unwrap(),
    )
    .unwrap();
    for name in ["colours.sampler", "volume.sampler"] {
        rt.bind(&program.symbol(name).unwrap(), &nearest).unwrap();
    }
    let snapshot = rt.snapshot().unwrap();
    rt.reset().unwrap();
    rt.restore(&snapshot).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k<1>", 2), [4, 10]);
    assert_eq!(output::<i32>(&rt, &program, "other", 1), [9]);

    assert_error(
        program.symbol::<Image2d<Int4>>("colours"),
        InvalidArgument,
        &["`Image2d`", "read_imagef"],
    );
    assert_error(
        program.symbol::<[f32]>("edges"),
        InvalidArgument,
        &["Buffer<"],
    );
    assert_error(
        program.symbol::<Buffer<i32>>("calls"),
        InvalidArgument,
        &["calls"],
    );
    assert_error(
        rt.bound(&program.symbol::<Image2d<Float4>>("colours").unwrap()),
        InvalidArgument,
        &["another type"],
    );
}

#[test]
fn device_code_names_rusts_symbols_and_types() {
    let rt = runtime();
    let source = "
        extern __constant__ float DRIFT_GAIN;
        __device__ void raise(float &lane) { lane += DRIFT_GAIN; }
        __global__ void k(int *out) {
            Signal signal = SIGNAL;
            *out = signal.tag == Signal_Quiet ? BENCH.samples[symbol_len(BENCH.samples) - 1] + BENCH.offset : -1;
            signal.tag = Signal_Pulse;
            signal.Pulse = { { 1, 2, 3 }, make_int2(4, 5) };
            SIGNAL = signal;
            raise(SIGNAL.Pulse.centre.z);
        }";
    rt.memcpy_to_symbol(
        &BENCH,
        &Bench {
            offset: 100,
            samples: rt.upload(&[1, 2]).unwrap(),
        },
    )
    .unwrap();
    assert_eq!(output::<i32>(&rt, &cuda(&rt, source), "k", 1), [102]);
    let pulse = Signal::Pulse {
        centre: Float3::new(1.0, 2.0, 5.0),
        turns: Int2::new(4, 5),
    };
    assert_eq!(rt.memcpy_from_symbol(&SIGNAL).unwrap(), pulse);
}

#[test]
fn the_kernels_macro_takes_a_cuda_file() {
    let rt = runtime();
    let (particles, positions) = (
        Particles::new(&rt).unwrap(),
        rt.upload(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]).unwrap(),
    );
    let (count, value) = (rt.zeros(1).unwrap(), rt.zeros(1).unwrap());
    // SAFETY: each buffer, and the shared memory, has an element for each thread.
    unsafe {
        let drift = Drift {
            by: [0.0, 0.0, 0.5],
        };
        particles
            .physics__advance(
                Grid::groups(1, 2),
                &positions,
                drift,
                true,
                Local::<f32>::new(2),
            )
            .unwrap();
        particles.fill_7_(1, &count).unwrap();
        particles
            .dot(1, &value, &rt.upload(&[1.0, 2.0]).unwrap(), 2)
            .unwrap();
    }
    assert_eq!(
        rt.download(&positions).unwrap(),
        [[1.0, 0.0, 4.5], [2.0, 0.0, 2.5]]
    );
    assert_eq!(
        (rt.download(&count).unwrap(), rt.download(&value).unwrap()),
        (vec![7], vec![2.0])
    );
}

#[test]
fn options_and_missing_headers_do_what_they_should() {
    let rt = runtime();
    let source = "#include <mine.h>\n#include <vector>\n__global__ void k(int *out) { *out = max(T, value); }";
    let program = rt
        .program(source)
        .options("-xcuda -DT=3 -Dvalue=4")
        .build()
        .unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [4]);
    assert!(
        matches!(program.warnings(), [only] if only.message.contains("<mine.h>")),
        "{:?}",
        program.warnings()
    );
    assert_error(
        rt.program("#include \"mine.h\"").options("-x cuda").build(),
        Build,
        &["cannot find", ".header(\"mine.h\", \"\")"],
    );
    assert_error(program.kernel("step"), NotFound, &["skipped", "<mine.h>"]);
    assert_error(program.symbol::<i32>("n"), NotFound, &["<mine.h>"]);
}

#[test]
fn the_hosts_standard_headers_are_not_read_from_any_directory() {
    let (rt, system) = (runtime(), tempfile::tempdir().unwrap());
    for name in [
        "features.h",
        "stdio.h",
        "stdlib.h",
        "limits.h",
        "termios.h",
        "vector",
    ] {
        std::fs::write(system.path().join(name), "#error for the host").unwrap();
    }
    std::fs::write(system.path().join("library.h"), "#define OTHER 1").unwrap();
    let own = tempfile::tempdir().unwrap();
    std::fs::write(own.path().join("math.h"), "#define OWN 10").unwrap();
    let common =
        "#include <stdlib.h>\n#include \"limits.h\"\n#include <library.h>\n#include <math.h>\n";
    for (options, start) in [
        (
            "-x cuda",
            "#include <vector>\n#include <termios.h>\n__global__ void k(int *out)",
        ),
        ("-x c", "__kernel void k(int *out)"),
    ] {
        let source = format!("{common}{start} {{ *out = CHAR_BIT + OTHER + OWN; }}");
        let builder = rt.program(&source).options(options);
        let program = builder
            .include_dir(system.path())
            .include_dir(own.path())
            .build();
        assert_eq!(output::<i32>(&rt, &program.unwrap(), "k", 1), [19]);
    }
}

const WARPS: &str = r#"
    __device__ float total;
    __device__ int lane() { int id; asm("mov.u32 %0, %%laneid;" : "=r"(id)); return id; }
    __global__ void k(int *out) {
        __shared__ float own;
        int sum = lane();
        for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
        unsigned odd = __ballot_sync(0xffffffff, threadIdx.x & 1);
        double other = __shfl_xor_sync(0xffffffff, 0.5 * threadIdx.x, 6);
        own = 0;
        __syncwarp();
        atomicAdd(&total, 1.0f);
        atomicAdd(&own, 2.0f);
        __threadfence();
        __syncthreads();
        if (!threadIdx.x) { out[0] = sum; out[1] = odd >> 24; out[2] = other; out[3] = total + own + (clock64() ? 4 : 0); }
    }"#;

#[test]
fn ptx_works_on_nvidia_and_is_refused_elsewhere() {
    let rt = runtime();
    let built = rt.program(WARPS).options("-x cuda").build();
    if !Quirk::HAS_WARPS.affects(&rt) {
        assert_error(
            built,
            Build,
            &["`clock64` needs NVIDIA's driver", "<source>:16:"],
        );
        return;
    }
    let out = rt.zeros::<i32>(4).unwrap();
    launch(&built.unwrap(), "k", Grid::groups(1, 32), &out);
    assert_eq!(rt.download(&out).unwrap(), [496, 0xaa, 3, 100]);
}

#[test]
fn a_thread_stops_at_a_failed_assertion_and_the_others_go_on() {
    let rt = runtime();
    let source = "#include <cassert>
        __device__ int places[8] = { 0, 1, 2, 3, 4, 5, 6, 100000000 };
        struct Checked { int at; __device__ Checked(int i) : at(i) { assert(i < 8); } };
        __device__ int &element(int *out, int i) { return out[Checked(i).at]; }
        __global__ void k(int *out) {
            element(out, places[threadIdx.x]) = 1;
            out[8 + threadIdx.x] = __syncthreads_count(1) + 10 * __popc(__ballot_sync(~0u, 1));
        }
        __global__ void trapped(int *out, int bad) {
            for (int i = 0; i < 4; i++) { if (i == bad) __trap(); out[i] = 2; }
        }";
    let (program, out) = (cuda(&rt, source), rt.zeros::<i32>(16).unwrap());
    launch(&program, "k", Grid::groups(1, 8), &out);
    let message =
        "<source>:3: assertion failed: i < 8, in the kernel `k`, block [0, 0, 0], thread [7, 0, 0]";
    assert_error(rt.synchronize(), ErrorKind::KernelFault, &[message]);
    let after = [1, 1, 1, 1, 1, 1, 1, 0, 77, 77, 77, 77, 77, 77, 77, 0];
    assert_eq!(rt.download(&out).unwrap(), after);

    launch(&program, "trapped", 1, (&out, 2));
    assert_error(
        rt.synchronize(),
        ErrorKind::KernelFault,
        &["<source>:10: __trap() was called", "`trapped`"],
    );
    assert_eq!(rt.download(&out).unwrap()[..4], [2, 2, 1, 1]);
    launch(&program, "trapped", 1, (&out, 9));
    assert_eq!(rt.download(&out).unwrap()[..4], [2; 4]);
}

#[test]
fn a_failed_assertion_in_another_file_stops_the_thread() {
    let (rt, dir) = (runtime(), tempfile::tempdir().unwrap());
    let other = dir.path().join("other.cu");
    std::fs::write(
        &other,
        "__device__ int checked(int i) { assert(i != 1); return i; }",
    )
    .unwrap();
    let source = "__device__ int checked(int); __global__ void k(int *out) { out[checked(threadIdx.x)] += 5; }";
    let program = rt
        .program(source)
        .options("-x cuda")
        .link_file(&other)
        .build()
        .unwrap();
    let out = rt.zeros::<i32>(3).unwrap();
    launch(&program, "k", Grid::groups(1, 3), &out);
    assert_error(
        rt.synchronize(),
        ErrorKind::KernelFault,
        &["other.cu:1: assertion failed: i != 1"],
    );
    assert_eq!(rt.download(&out).unwrap(), [5, 0, 5]);
}

#[test]
fn warps_work_in_the_largest_block_and_in_one_that_the_driver_chooses() {
    let rt = runtime();
    let source = "__global__ void k(int *out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = __shfl_xor_sync(~0u, i, blockDim.x % 2 ? 0 : 1) ^ blockDim.x % 2;
    }";
    let program = cuda(&rt, source);
    let most = rt.device().limits().most_group_items.min(1024);
    for grid in [Grid::groups(2, most), Grid::new(2 * most)] {
        let out = rt.zeros::<i32>(2 * most).unwrap();
        launch(&program, "k", grid, &out);
        assert!(
            rt.download(&out)
                .unwrap()
                .iter()
                .zip(0..)
                .all(|(&got, i)| got == i ^ 1)
        );
    }
}

#[test]
fn every_symbol_has_a_name_of_its_own() {
    let rt = runtime();
    let source = "
        template <class T, int N = 2> __constant__ T taps[N];
        template <> __constant__ char taps<char, 1>[1] = { 5 };
        namespace filter { struct Gain { int by; }; template <class T> __device__ T state; }
        template <class T> struct Counter { __device__ static int next() { static int n; return ++n; } };
        __global__ void k(int *out) {
            out[0] = taps<int>[1] + taps<float>[1] + taps<char, 1>[0] + filter::state<filter::Gain>.by;
            { static int n = 10; n++; }
            { static int n = 20; n += Counter<int>::next() + Counter<int>::next() + Counter<float>::next(); }
        }";
    let program = cuda(&rt, source);
    let names: Vec<_> = program.symbols().into_iter().map(|it| it.name).collect();
    let expected = "taps<int, 2>|taps<float, 2>|taps<char, 1>|filter::state<filter::Gain>|k::n#1|k::n#2|Counter<int>::next::n|Counter<float>::next::n";
    assert_eq!(names.join("|"), expected);

    rt.memcpy_to_symbol(&program.symbol("taps<int, 2>").unwrap(), &[0, 30])
        .unwrap();
    rt.memcpy_to_symbol(&program.symbol("taps<float,2>").unwrap(), &[0.0, 800.0_f32])
        .unwrap();
    for name in ["state", "filter::state", "state<filter::Gain>"] {
        rt.memset_symbol(&program.symbol::<[u8]>(name).unwrap(), 0)
            .unwrap();
    }
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [835]);
    let read = |name| {
        rt.memcpy_from_symbol(&program.symbol::<i32>(name).unwrap())
            .unwrap()
    };
    assert_eq!(
        ["k::n#1", "k::n#2", "Counter<int>::next::n"].map(read),
        [11, 24, 2]
    );
    assert_error(
        program.symbol::<[i32]>("taps"),
        InvalidArgument,
        &["`taps<int, 2>` or `taps<float, 2>`"],
    );
    assert_error(
        program.symbol::<[i32]>("taps<long, 2>"),
        NotFound,
        &["did you mean `taps<"],
    );
}

#[test]
fn a_short_name_means_a_symbol_only_if_it_fits_no_other() {
    let rt = runtime();
    let source = "
        template <class T, int N = 2> __device__ int taps = N;
        namespace other { template <class T> __device__ int taps = 7; }
        template <class T, bool B> __device__ int flag = 8 + B;
        __global__ void k(int *out) {
            *out = taps<float>++ + taps<int, 3>++ + other::taps<float>++ + flag<unsigned, true>++;
            { static int n; n++; }
            { static int n; n++; }
        }";
    let program = cuda(&rt, source);
    let read = |name| rt.memcpy_from_symbol(&program.symbol::<i32>(name)?);
    let names = [
        "taps<int>",
        "::other::taps<float>",
        "flag< unsigned int, true >",
    ];
    assert_eq!(names.map(|name| read(name).unwrap()), [3, 7, 9]);
    let both = ["`taps<float, 2>` or `other::taps<float>`"];
    assert_error(read("taps<float>"), InvalidArgument, &both);
    assert_error(read("k::n"), InvalidArgument, &["`k::n#1` or `k::n#2`"]);
    assert_error(read("k::n#3"), NotFound, &["did you mean `k::n#"]);
}

#[test]
fn a_surface_takes_only_pixels_of_the_type_that_is_written() {
    let rt = runtime();
    let source = "
        __device__ cudaSurfaceObject_t canvas;
        __device__ void put(cudaSurfaceObject_t to) { surf2Dwrite(0x04030201u, to, 0, 0); }
        __global__ void k(cudaSurfaceObject_t given) { put(given); }
        __global__ void other() { surf2Dwrite(make_uchar4(1, 2, 3, 4), canvas, 0, 0); }";
    let program = cuda(&rt, source);
    let words = rt.zero_image::<u32, 2>([1, 1]).unwrap();
    let bytes = rt.zero_image::<u8, 2>([4, 1]).unwrap();
    let colours = rt.zero_image::<UChar4, 2>([1, 1]).unwrap();
    let kernel = program.kernel("k").unwrap();
    // SAFETY: each image has four bytes in its first row.
    unsafe {
        kernel.launch(1, &words).unwrap();
        assert_error(kernel.launch(1, &bytes), InvalidArgument, &["`uint`"]);
        assert_error(kernel.launch(1, &colours), InvalidArgument, &["`uint`"]);
    }
    assert_eq!(rt.download_image(&words).unwrap(), [0x04030201]);

    assert_error(
        program.symbol::<Image2d<u32>>("canvas"),
        InvalidArgument,
        &["`uchar4`"],
    );
    rt.bind(
        &program.symbol::<Image2d<UChar4>>("canvas").unwrap(),
        &colours,
    )
    .unwrap();
    launch(&program, "other", 1, ());
    assert_eq!(
        rt.download_image(&colours).unwrap(),
        [UChar4::new(1, 2, 3, 4)]
    );

    let mixed = "__global__ void k(cudaSurfaceObject_t s) { surf2Dwrite(1.0f, s, 0, 0); surf2Dwrite(make_float2(1, 2), s, 8, 0); }";
    assert_error(
        rt.program(mixed).options("-x cuda").build(),
        Build,
        &["two shapes or types"],
    );
}

#[test]
fn a_surface_that_is_read_and_written_leaves_pointers_their_spaces() {
    let rt = runtime();
    if rt
        .program("kernel void k(read_write image2d_t image) {}")
        .options("-cl-std=CL3.0")
        .build()
        .is_err()
    {
        skip("the device has no images that are both read and written");
    }
    let source = "
        __device__ void count(unsigned *calls) { atomicInc(calls, 9); }
        __global__ void k(cudaSurfaceObject_t s, unsigned *calls) { surf2Dwrite(2 * surf2Dread<float>(s, 0, 0), s, 0, 0); count(calls); }";
    let (image, calls) = (
        rt.upload_image([1, 1], &[1.5_f32]).unwrap(),
        rt.zeros::<u32>(1).unwrap(),
    );
    launch(&cuda(&rt, source), "k", 1, (&image, &calls));
    assert_eq!(rt.download_image(&image).unwrap(), [3.0]);
    assert_eq!(rt.download(&calls).unwrap(), [1]);
}
