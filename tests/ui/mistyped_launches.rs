use symbols_runtime::{Buffer, kernels};

kernels! { struct Kernels = "mistyped_launches.cl"; }

fn launch(kernels: &Kernels, floats: &Buffer<f32>, ints: &Buffer<i32>) {
    unsafe {
        let _ = kernels.scales(1, floats, 2.0);
        let _ = kernels.scale(1, floats);
        let _ = kernels.scale(1, ints, 2.0);
        let _ = kernels.scale(1, floats, 2.0_f64);
    }
}

fn main() {}
