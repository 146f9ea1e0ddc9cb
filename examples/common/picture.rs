//! Pictures in memory, and as PNG files.
// No example uses all of it.
#![allow(dead_code)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};
use symbols_runtime::UChar4;

use crate::common::Result;

/// A damaged header can claim any size, and a failed allocation aborts.
const MOST_PIXELS: u64 = 1 << 28;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Red, green, blue and alpha, row by row.
    pub pixels: Vec<UChar4>,
}

impl Picture {
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Self {
        let pixels = (0..width * height)
            .map(|index| pixel(index % width, index / width).into())
            .collect();
        Self {
            width,
            height,
            pixels,
        }
    }

    /// Reads a PNG of any colour type and bit depth, at 8 bits a channel.
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()).into())
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        self.encode(path)
            .map_err(|error| format!("cannot write {}: {error}", path.display()).into())
    }

    fn decode(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        if !file.fill_buf()?.starts_with(b"\x89PNG") {
            return Err("it is not a PNG file".into());
        }
        let damaged = |error| format!("the PNG is damaged ({error})");
        let mut decoder = Decoder::new(file);
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let (width, height) = reader.info().size();
        let size_bytes = reader
            .output_buffer_size()
            .filter(|_| u64::from(width) * u64::from(height) <= MOST_PIXELS);
        let mut bytes =
            vec![0; size_bytes.ok_or_else(|| format!("{width} x {height} pixels are too many"))?];
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        let pixels = bytes[..frame.buffer_size()]
            .chunks_exact(frame.color_type.samples())
            .map(|pixel| match *pixel {
                [grey, alpha] => UChar4::new(grey, grey, grey, alpha),
                [red, green, blue, alpha] => UChar4::new(red, green, blue, alpha),
                _ => unreachable!("the decoder adds alpha"),
            });
        Ok(Self {
            width: frame.width as usize,
            height: frame.height as usize,
            pixels: pixels.collect(),
        })
    }

    fn encode(&self, path: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(ColorType::Rgba);
        encoder.set_depth(BitDepth::Eight);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(bytemuck::cast_slice(&self.pixels))?;
        writer.finish()?;
        Ok(fs::write(path, bytes)?)
    }
}

/// Refuses an output that is the input, under any spelling or link.
pub fn protect_input(input: &Path, output: &Path) -> Result<()> {
    if same_file::is_same_file(input, output).unwrap_or(false) {
        return Err(format!(
            "writing {} would overwrite the input; name another output",
            output.display()
        )
        .into());
    }
    Ok(())
}
