use symbols_runtime::{Buffer, DeviceState, PerItem, Runtime, device_symbol};

#[derive(DeviceState)]
struct State {
    dt: f32,
}

#[device_symbol]
static BOUND: Buffer<f32>;
#[device_symbol]
static STATE: State;
#[device_symbol]
static OWN: PerItem<f32>;

fn main() -> symbols_runtime::Result<()> {
    let rt = Runtime::new()?;
    rt.memcpy_from_symbol(&BOUND)?;
    rt.memcpy_from_symbol(&STATE)?;
    rt.memcpy_from_symbol_to_vec(&OWN)?;
    Ok(())
}
