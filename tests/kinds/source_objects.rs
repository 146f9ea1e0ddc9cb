//! Images and samplers that the source declares as symbols.

use support::*;
use symbols_runtime::ErrorKind::{Build, InvalidArgument, Unbound};
use symbols_runtime::*;

fn picture(rt: &Runtime, value: f32) -> Image2d<Float4> {
    let pixels = [value, value + 1.0].map(Float4::splat);
    rt.upload_image([2, 1], &pixels).unwrap()
}

#[test]
fn an_image_and_a_sampler_are_symbols() {
    let rt = runtime();
    let source = "
        __device__ image2d_t input, output;
        sampler_t sampler;
        float4 first(void) { return read_imagef(input, sampler, (int2)(-5, 0)); }
        kernel void k() { write_imagef(output, (int2)(1, 0), first() * get_image_width(input)); }";
    let program = rt.build(source).unwrap();
    assert_error(try_launch(&program, "k", 1, ()), Unbound, &["input"]);
    let output = picture(&rt, 0.0);
    let sampler = rt.sampler(SamplerOptions::default()).unwrap();
    rt.bind(&program.symbol("input").unwrap(), &picture(&rt, 3.0))
        .unwrap();
    rt.bind(&program.symbol("output").unwrap(), &output)
        .unwrap();
    rt.bind(&program.symbol("sampler").unwrap(), &sampler)
        .unwrap();
    launch(&program, "k", 1, ());
    let expected = [0.0, 6.0].map(Float4::splat);
    assert_eq!(rt.download_image(&output).unwrap(), expected);
    assert_error(
        program.symbol::<Image2d<Int4>>("input"),
        InvalidArgument,
        &["read_imagef"],
    );
}

#[test]
fn a_struct_symbol_holds_images_beside_its_values() {
    let rt = runtime();
    let source = "
        typedef image2d_t Picture;
        typedef struct { Picture layers[2]; int calls; } Stack;
        __device__ struct { float gain; Stack stack; image2d_t mask; } state = { 10.0f };
        float left(read_only image2d_t image) { return read_imagef(image, (int2)(0, 0)).x; }
        kernel void k(global float *out, int layer) {
            out[0] = state.gain * left(state.stack.layers[layer]) + left((state).mask);
            out[1] = ++state.stack.calls;
            out[2] = sizeof(state);
        }";
    let program = rt.build(source).unwrap();
    for (name, value) in [
        ("state.stack.layers[0]", 1.0),
        ("state.stack.layers[1]", 2.0),
        ("state.mask", 7.0),
    ] {
        rt.bind(&program.symbol(name).unwrap(), &picture(&rt, value))
            .unwrap();
    }
    let out = rt.zeros::<f32>(3).unwrap();
    launch(&program, "k", 1, (&out, 0));
    assert_eq!(rt.download(&out).unwrap(), [17.0, 1.0, 40.0]);
    launch(&program, "k", 1, (&out, 1));
    assert_eq!(rt.download(&out).unwrap(), [27.0, 2.0, 40.0]);
}

#[test]
fn an_object_is_reached_only_by_its_symbols_name() {
    let rt = runtime();
    let state = "struct S { int n; image2d_t picture; }; __device__ struct S a, b;";
    for (rest, words) in [
        (
            "int f(struct S *s) { return get_image_width(s->picture); }",
            "through a pointer or a copy",
        ),
        (
            "int f(void) { struct S s = a; return get_image_width(s.picture); }",
            "through a pointer or a copy",
        ),
        ("void f(void) { a = b; }", "would copy an image"),
        (
            "void f(void) { a.picture = b.picture; }",
            "`a.picture` can only be passed to a function",
        ),
        ("__device__ struct S many[2];", "array of structs"),
        (
            "__device__ union { int n; sampler_t s; } both;",
            "in a union",
        ),
        ("__device__ image2d_t grid[2][2];", "one dimension"),
        ("__device__ image1d_buffer_t line;", "image1d_buffer_t"),
        (
            "__constant__ image2d_t c; void f(void) { write_imagef(c, (int2)(0), (float4)(0)); }",
            "cannot write to `c`",
        ),
    ] {
        assert_error(
            rt.build(&format!("{state}\n{rest}")),
            Build,
            &[words, ":2:"],
        );
    }
}

const CUDA_STATE: &str = "
    struct Layers { cudaTextureObject_t all[2]; };
    struct State { float gain; cudaTextureObject_t picture, list; Layers layers; cudaSurfaceObject_t canvas; };
    __device__ State state = { 10 }, other;
    __device__ float left(cudaTextureObject_t texture) { return tex2D<float4>(texture, 0, 0).x; }";

#[test]
fn a_cuda_struct_symbol_holds_textures() {
    let rt = runtime();
    let kernel = "__global__ void k() {
        auto picture = state.picture;
        const cudaTextureObject_t &layer = state.layers.all[1];
        float sum = state.gain * tex2D<float4>(picture, 1, 0).x + left(state.picture) + left(layer);
        surf2Dwrite(make_float4(sum + tex1Dfetch<int>(state.list, 1), 0, 0, 0), state.canvas, 0, 0);
    }";
    let source = format!("{CUDA_STATE}{kernel}");
    let program = rt.program(&source).options("-x cuda").build().unwrap();
    let canvas = picture(&rt, 0.0);
    let sampler = rt.sampler(SamplerOptions::default()).unwrap();
    for (name, value) in [("state.picture", 3.0), ("state.layers.all[1]", 500.0)] {
        rt.bind(&program.symbol(name).unwrap(), &picture(&rt, value))
            .unwrap();
        let name = format!("{name}.sampler");
        rt.bind(&program.symbol(&name).unwrap(), &sampler).unwrap();
    }
    let list = rt.upload(&[0, 7000]).unwrap();
    rt.bind(&program.symbol("state.list").unwrap(), &list)
        .unwrap();
    rt.bind(&program.symbol("state.canvas").unwrap(), &canvas)
        .unwrap();
    launch(&program, "k", 1, ());
    let first = Float4::new(7543.0, 0.0, 0.0, 0.0);
    assert_eq!(rt.download_image(&canvas).unwrap()[0], first);
}

#[test]
fn a_cuda_texture_in_a_struct_is_only_an_argument() {
    let rt = runtime();
    for (statement, words) in [
        ("auto *p = &state.picture;", "other than by that name"),
        ("state.picture = other.picture;", "other than by that name"),
        (
            "State *p = &state; p->picture = other.picture;",
            "other than by that name",
        ),
        ("state = other;", "assigning to a struct"),
        (
            "State copy = state; *out = left(copy.picture);",
            "lies in a struct",
        ),
        (
            "*out = left(state.layers.all[int(*out)]);",
            "lies in a struct",
        ),
    ] {
        let source = format!(
            "{CUDA_STATE} __global__ void k(float *out) {{ *out = left(state.picture);\n{statement} }}"
        );
        assert_error(
            rt.program(&source).options("-x cuda").build(),
            Build,
            &[words, ":6:"],
        );
    }
}
