//! Which `__restrict__` pointers of a CUDA kernel NVIDIA's driver is told of. It moves their accesses across fences.

use support::front_end::Input;
use symbols_source::{Device, Source};

fn is_kept(statements: &str) -> bool {
    let text = format!(
        "__device__ void publish() {{ __threadfence(); }}
         __device__ void set(int &place) {{ place = 1; }}
         __global__ void k(int *__restrict__ sums, int *out) {{ {statements}; }}"
    );
    let nvidia = Device {
        is_gpu: true,
        has_ptx: true,
        has_generic_default: true,
        ..Device::default()
    };
    let input = Input::new(Source::new("main.cu", &text)).options("-x cuda");
    let input = input
        .device(nvidia)
        .driver_macro("__OPENCL_VERSION__", "120");
    input.text().contains("restrict sums")
}

#[test]
fn it_is_kept_unless_threads_can_pass_values_through_the_pointer() {
    for statements in [
        "sums[0] = __shfl_down_sync(~0u, out[0], 1)",
        "out[0] = sums[0]; __syncthreads(); out[sums[1]] += sums[2]",
    ] {
        assert!(is_kept(statements), "{statements}");
    }
    for statements in [
        "sums[0] = 1; publish()",
        "sums[0]++; __syncthreads()",
        "*sums = 1; __syncwarp()",
        "set(sums[0]); __threadfence_block()",
        "asm(\"mov.u32 %0, 1;\" : \"=r\"(sums[0])); *out = __syncthreads_or(1)",
    ] {
        assert!(!is_kept(statements), "{statements}");
    }
}
