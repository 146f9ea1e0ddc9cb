//! Calls an ordinary C file, with its tables, strings and standard headers, from a kernel.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Runtime, kernels};

kernels! {
    struct Gases = "../kernels/examples/linked_c.cl", link = ["../kernels/examples/gases.c"];
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let kelvins = [300.0_f32, 1000.0, 3000.0];
    let (input, out) = (rt.upload(&kelvins)?, rt.zeros::<f32>(kelvins.len())?);
    // SAFETY: there is an input and an output for each work-item.
    unsafe { Gases::new(&rt)?.heat_capacities(kelvins.len(), &input, &out)? };
    for (kelvins, got) in kelvins.into_iter().zip(rt.download(&out)?) {
        let half = 3374.0 / kelvins / 2.0;
        let want = 8.314 * (3.5 + (half / half.sinh()).powi(2));
        if (got - want).abs() > 1e-3 {
            return Err(
                format!("{kelvins} K gives {got} on the device and {want} on the CPU").into(),
            );
        }
        println!("Nitrogen at {kelvins} K takes {got:.1} J/(mol K).");
    }
    println!("All {} match the CPU's.", kelvins.len());
    Ok(())
}
