//! Sets how the shared library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // The library exports OpenCL's own names. Its table must hold its own functions, and not the loader's.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
        // A loader closes its layers at exit, when a driver's threads may still call back into this one.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libsymbols_opencl.so");
    }
}
