//! Blurs a PNG on the device, with the filter's taps in a constant symbol and a histogram in a device symbol.
//!
//! Usage: `blur [--small | input.png [output.png]]`. Without an input it draws one.

mod common;
#[path = "common/picture.rs"]
mod picture;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use common::Result;
use picture::{Picture, protect_input};
use symbols_runtime::{Float4, Runtime, UChar4, device_symbol, kernels};

#[device_symbol(constant)]
static RADIUS: i32;
/// The weight of a pixel at each distance up to `RADIUS`.
#[device_symbol(constant)]
static TAPS: [f32; 32];
/// How many blurred pixels have each brightness.
#[device_symbol]
static HISTOGRAM: [u32; 256];

kernels! {
    struct Blur = "../kernels/examples/blur.cl";
}

const SIGMA_PIXELS: f32 = 4.0;
const USAGE: &str = "usage: blur [--small | input.png [output.png]]
Blurs the input, or a generated picture, and writes the output, or blurred.png.
--small generates a picture that is small enough for a simulated device.";

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if paths
        .iter()
        .any(|path| matches!(path.to_str(), Some("-h" | "--help")))
    {
        println!("{USAGE}");
        return Ok(());
    }
    if paths.len() > 2 {
        return Err(format!("too many arguments\n{USAGE}").into());
    }
    let output = paths
        .get(1)
        .map_or(Path::new("blurred.png"), PathBuf::as_path);
    let picture = match paths.first() {
        Some(option) if option == Path::new("--small") && paths.len() == 1 => rings_on_checks(16),
        Some(input) => protect_input(input, output).and_then(|()| Picture::read(input))?,
        None => rings_on_checks(1),
    };

    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let taps = gaussian(SIGMA_PIXELS);
    let blurred = blur_on_device(&rt, &picture, &taps)?;
    let histogram = rt.memcpy_from_symbol(&HISTOGRAM)?;
    println!(
        "Blurred {} x {} pixels with {} taps.",
        picture.width,
        picture.height,
        2 * taps.len() - 1
    );
    print_histogram(&histogram);

    check(&blurred, &histogram, &blur_on_cpu(&picture, &taps))?;
    println!("The picture and the histogram match the CPU's.");
    blurred.write(output)?;
    println!("Wrote {}", output.display());
    Ok(())
}

fn blur_on_device(rt: &Runtime, picture: &Picture, taps: &[f32]) -> Result<Picture> {
    let blur = Blur::new(rt)?;
    rt.memcpy_to_symbol_at(&TAPS, 0, taps)?;
    rt.memcpy_to_symbol(&RADIUS, &(taps.len() as i32 - 1))?;

    let pixels = rt.upload(&picture.pixels)?;
    let rows = rt.zeros::<Float4>(pixels.len())?;
    let grid = [picture.width, picture.height];
    // SAFETY: both buffers have an element for each work-item, the kernels clamp their indices to the grid, and
    // RADIUS is an index of TAPS.
    unsafe {
        blur.blur_rows(grid, &pixels, &rows)?;
        blur.blur_columns(grid, &rows, &pixels)?;
    }
    Ok(Picture {
        pixels: rt.download(&pixels)?,
        ..*picture
    })
}

/// The centre and one side of a bell curve whose weights add up to 1.
fn gaussian(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as usize;
    let bell: Vec<_> = (0..=radius)
        .map(|distance| (-0.5 * (distance as f32 / sigma).powi(2)).exp())
        .collect();
    let total = 2.0 * bell.iter().sum::<f32>() - bell[0];
    bell.iter().map(|weight| weight / total).collect()
}

fn blur_on_cpu(picture: &Picture, taps: &[f32]) -> Picture {
    let Picture { width, height, .. } = *picture;
    let rows: Vec<_> = (0..width * height)
        .map(|index| {
            convolve(taps, index % width, width, |x| {
                let [red, green, blue, alpha] = picture.pixels[index / width * width + x]
                    .to_array()
                    .map(f32::from);
                [red * alpha, green * alpha, blue * alpha, alpha]
            })
        })
        .collect();
    Picture::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha] = convolve(taps, y, height, |y| rows[y * width + x]);
        let weight = alpha.max(f32::MIN_POSITIVE);
        [red / weight, green / weight, blue / weight, alpha].map(|channel| channel.round() as u8)
    })
}

/// The weighted sum around `centre` in a line of `length` samples, whose ends repeat.
fn convolve(
    taps: &[f32],
    centre: usize,
    length: usize,
    sample: impl Fn(usize) -> [f32; 4],
) -> [f32; 4] {
    let radius = taps.len() as isize - 1;
    (-radius..=radius).fold([0.0; 4], |sum, offset| {
        let pixel = sample(centre.saturating_add_signed(offset).min(length - 1));
        std::array::from_fn(|channel| sum[channel] + taps[offset.unsigned_abs()] * pixel[channel])
    })
}

fn check(blurred: &Picture, histogram: &[u32; 256], expected: &Picture) -> Result<()> {
    let mut counts = [0; 256];
    for (index, (&got, want)) in blurred.pixels.iter().zip(&expected.pixels).enumerate() {
        // A device may fuse a multiplication with an addition, and so round the other way.
        if (0..4).any(|channel| got[channel].abs_diff(want[channel]) > 1) {
            let (x, y) = (index % blurred.width, index / blurred.width);
            return Err(format!(
                "pixel ({x}, {y}) is {got:?} on the device and {want:?} on the CPU"
            )
            .into());
        }
        counts[brightness(got)] += 1;
    }
    if counts != *histogram {
        return Err("the device's histogram differs from the CPU's".into());
    }
    Ok(())
}

fn brightness(pixel: UChar4) -> usize {
    (54 * usize::from(pixel.x) + 183 * usize::from(pixel.y) + 19 * usize::from(pixel.z)) >> 8
}

fn print_histogram(histogram: &[u32; 256]) {
    let bands: Vec<u64> = histogram
        .chunks(32)
        .map(|band| band.iter().copied().map(u64::from).sum())
        .collect();
    let most = bands.iter().copied().fold(1, u64::max);
    println!("Brightness   Pixels");
    for (band, count) in bands.iter().enumerate() {
        let bar = "#".repeat((40 * count).div_ceil(most) as usize);
        println!("{:3} to {:3} {count:8} {bar}", 32 * band, 32 * band + 31);
    }
}

/// A picture of 768 x 512 pixels, with each side divided by `shrink`.
fn rings_on_checks(shrink: usize) -> Picture {
    let colour = |x: usize, y: usize| match (x as f32 - 384.0).hypot(y as f32 - 256.0) as u32 / 40 {
        0 | 2 | 4 => [240, (x / 3) as u8, (y / 4) as u8, 255],
        1 | 3 => [20, 90, 200, 255],
        _ if (x / 64 + y / 64).is_multiple_of(2) => [245, 245, 235, 255],
        _ => [25, 25, 35, 255],
    };
    Picture::from_fn(768 / shrink, 512 / shrink, |x, y| {
        colour(x * shrink, y * shrink)
    })
}
