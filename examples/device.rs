//! Prints the device that `Runtime::new` picks, or why there is none.

fn main() -> symbols_runtime::Result<()> {
    println!("Device: {}", symbols_runtime::Runtime::new()?.device());
    Ok(())
}
