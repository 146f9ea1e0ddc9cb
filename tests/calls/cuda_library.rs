//! What the host does with the types of CUDA's library: halves, cuRAND's states and surfaces.

use support::*;
use symbols_runtime::ErrorKind::{Build, InvalidArgument};
use symbols_runtime::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Texel {
    weight: Half,
    bias: BFloat16,
    place: Half2,
}

#[device_symbol]
static HALF_GAIN: Half = Half::from_f32(1.5);
#[device_symbol]
static HALF_PAIRS: [Half2; 2];
#[device_symbol]
static HALF_LIST: [Half];
#[device_symbol]
static HALF_TARGET: Ptr<Half>;
#[device_symbol]
static BFLOAT_GAIN: BFloat16 = BFloat16::from_f32(2.5);
#[device_symbol]
static LAST_TEXEL: Texel;

kernels! { struct HalfKernels = "kernels/tests/typed/halves.cu"; }

fn cuda(rt: &Runtime, source: &str) -> Program {
    rt.program(source).options("-x cuda").build().unwrap()
}

fn half2(x: f32, y: f32) -> Half2 {
    Half2::new(Half::from_f32(x), Half::from_f32(y))
}

#[test]
fn halves_are_arguments_buffers_and_symbols_of_the_source() {
    let rt = runtime();
    let kernels = HalfKernels::new(&rt).unwrap();
    let program = kernels.program();
    let [one, two] = [1.0, 2.0].map(BFloat16::from_f32);
    let offsets = program.symbol::<[Half; 2]>("offsets").unwrap();
    rt.memcpy_to_symbol(&offsets, &[0.25, 0.5].map(Half::from_f32))
        .unwrap();
    let halves = rt.upload(&[3.0, 4.0].map(Half::from_f32)).unwrap();
    let bfloats = rt.upload(&[two]).unwrap();
    let (gain, pair) = (Half::from_f32(2.0), BFloat162 { x: one, y: two });
    // SAFETY: one work-item touches two halves and one of the others.
    unsafe { kernels.scale(1, &halves, &bfloats, gain, half2(1.0, 2.0), two, pair) }.unwrap();
    assert_eq!(
        rt.download(&halves).unwrap(),
        [6.25, 8.5].map(Half::from_f32)
    );
    assert_eq!(rt.download(&bfloats).unwrap()[0].to_f32(), 6.0);
    let last = program.symbol::<Half2>("last").unwrap();
    assert_eq!(rt.memcpy_from_symbol(&last).unwrap(), half2(2.0, 4.0));
    let total = program.symbol::<half::bf16>("total").unwrap();
    assert_eq!(rt.memcpy_from_symbol(&total).unwrap().to_f32(), 1.0);

    // Neither format passes for the other.
    assert_error(
        program.symbol::<Half>("total"),
        InvalidArgument,
        &["__nv_bfloat16"],
    );
    assert_error(
        program.symbol::<[BFloat16; 2]>("offsets"),
        InvalidArgument,
        &["__half"],
    );
    let arguments = (&bfloats, &bfloats, gain, half2(1.0, 2.0), two, pair);
    assert_error(
        try_launch(program, "scale", 1, arguments),
        InvalidArgument,
        &["halves"],
    );
    let arguments = (&halves, &halves, gain, half2(1.0, 2.0), two, pair);
    assert_error(
        try_launch(program, "scale", 1, arguments),
        InvalidArgument,
        &["bfloats"],
    );
}

#[test]
fn rusts_halves_are_cudas() {
    let rt = runtime();
    let body = "
        __global__ void k(Texel texel) {
            HALF_PAIRS[1] = __half2half2(HALF_GAIN) * texel.place;
            for (int i = 0; i < symbol_len(HALF_LIST); i++) HALF_LIST[i] = i;
            HALF_TARGET[1] += HALF_GAIN;
            LAST_TEXEL = { texel.weight + HALF_GAIN, texel.bias * BFLOAT_GAIN, HALF_PAIRS[1] };
            LAST_TEXEL.place.y = 7;
        }";
    let declarations = "
        struct Texel { half weight; nv_bfloat16 bias; half2 place; };
        extern __device__ half HALF_GAIN, HALF_LIST[], *HALF_TARGET;
        extern __device__ half2 HALF_PAIRS[2];
        extern __device__ nv_bfloat16 BFLOAT_GAIN;
        extern __device__ Texel LAST_TEXEL;";
    let texel = |weight, bias, place| Texel {
        weight: Half::from_f32(weight),
        bias: BFloat16::from_f32(bias),
        place,
    };
    for declared in ["", declarations] {
        rt.reset().unwrap();
        let target = rt.upload(&[Half::from_f32(1.0); 2]).unwrap();
        rt.memcpy_to_symbol(&HALF_TARGET, &target.ptr().unwrap())
            .unwrap();
        rt.resize_symbol(&HALF_LIST, 3).unwrap();
        let program = cuda(&rt, &format!("#include <cuda_bf16.h>\n{declared}{body}"));
        launch(&program, "k", 1, (texel(1.0, 2.0, half2(2.0, 4.0)),));
        assert_eq!(
            rt.memcpy_from_symbol(&HALF_PAIRS).unwrap()[1],
            half2(3.0, 6.0)
        );
        let list = rt.memcpy_from_symbol_to_vec(&HALF_LIST).unwrap();
        assert_eq!(list, [0.0, 1.0, 2.0].map(Half::from_f32));
        assert_eq!(rt.download(&target).unwrap()[1].to_f32(), 2.5);
        let last = rt.memcpy_from_symbol(&LAST_TEXEL).unwrap();
        assert_eq!(last, texel(2.5, 5.0, half2(3.0, 7.0)));
    }
    let without_header = rt.program("__global__ void k() { HALF_GAIN = 1; }");
    assert_error(
        without_header.options("-x cuda").build(),
        Build,
        &["cuda_fp16.h"],
    );

    let out = rt.zeros::<u32>(1).unwrap();
    let opencl = rt.build("kernel void k(global uint *out) { *out = BFLOAT_GAIN.__x; }");
    launch(&opencl.unwrap(), "k", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [0x4020]);
}

#[test]
fn curands_states_are_a_buffer_of_words() {
    let rt = runtime();
    let source = "
        #include <curand_kernel.h>
        __global__ void seed(curandState *states) { curand_init(1234, threadIdx.x, 0, &states[threadIdx.x]); }
        __global__ void draw(curandState *states, unsigned *out) {
            curandState own;
            curand_init(1234, threadIdx.x, 0, &own);
            out[threadIdx.x] = curand(&states[threadIdx.x]) == curand(&own);
        }";
    let program = cuda(&rt, source);
    let (states, out) = (
        rt.zeros::<[u32; 12]>(2).unwrap(),
        rt.zeros::<u32>(2).unwrap(),
    );
    launch(&program, "seed", Grid::groups(1, 2), &states);
    launch(&program, "draw", Grid::groups(1, 2), (&states, &out));
    assert_eq!(rt.download(&out).unwrap(), [1, 1]);
}

/// The values are those that nvcc's build gives.
#[test]
fn a_surface_has_boundary_modes_and_a_texture_has_one_level() {
    let rt = runtime();
    let program = build(&rt, "nvcc/library/surfaces.cu");
    let plane = rt.upload_image([3, 2], &[1, 2, 3, 4, 5, 6]).unwrap();
    let layers = rt.upload_image_array([2, 1, 2], &[11, 12, 13, 14]).unwrap();
    let picture = rt
        .upload_image([2, 2], &[21.0_f32, 22.0, 23.0, 24.0])
        .unwrap();
    let sampler = rt.sampler(SamplerOptions::default().normalized()).unwrap();
    let out = rt.zeros::<i32>(22).unwrap();
    launch(
        &program,
        "look",
        1,
        (&out, &plane, &layers, &picture, &sampler),
    );
    let expected = [
        0, 4, 5, 6, 0, 1, 1, 5, 6, 6, 0, 5, 12, 12, 14, 14, 14, 0, 22, 23, 24, 2,
    ];
    assert_eq!(rt.download(&out).unwrap(), expected);
    let canvas = rt.zero_image::<i32, 2>([3, 2]).unwrap();
    launch(&program, "paint", 1, &canvas);
    assert_eq!(rt.download_image(&canvas).unwrap(), [0, 2, 0, 5, 0, 4]);
}
