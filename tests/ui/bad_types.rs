#![deny(deprecated)]

symbols_runtime::kernels! { struct K = "bad_types.cu", link = ["bad_types.c"], types = cu; }

fn take(_: &cu::Shape, _: &cu::Flags) {}

fn main() {}
