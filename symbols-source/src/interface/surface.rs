//! The images that suit CUDA's surfaces. A surface is read and written as bytes, and OpenCL converts each channel. The
//! two agree only if the image's pixel is the very type that the kernel uses.

use crate::layout::Scalar;

/// OpenCL's channel orders, by their numbers of channels.
const ORDERS: [(usize, u32); 3] = [(1, 0x10b0), (2, 0x10b2), (4, 0x10b5)];

/// OpenCL's channel types that hold a number as it is.
const CHANNELS: [(Scalar, u32); 7] = [
    (Scalar::Char, 0x10d7),
    (Scalar::Short, 0x10d8),
    (Scalar::Int, 0x10d9),
    (Scalar::UChar, 0x10da),
    (Scalar::UShort, 0x10db),
    (Scalar::UInt, 0x10dc),
    (Scalar::Float, 0x10de),
];

/// The channel order and type for a pixel of `count` such lanes.
#[cfg(feature = "cuda")]
pub(crate) fn surface_format(lane: Scalar, count: usize) -> Option<[u32; 2]> {
    let (_, order) = ORDERS.into_iter().find(|&(own, _)| own == count)?;
    let (_, channel) = CHANNELS.into_iter().find(|&(own, _)| own == lane)?;
    Some([order, channel])
}

/// CUDA's name for the pixel of a surface with this channel order and type, such as `uchar4`.
pub fn surface_pixel([order, channel]: [u32; 2]) -> Option<String> {
    let (count, _) = ORDERS.into_iter().find(|&(_, own)| own == order)?;
    let (lane, _) = CHANNELS.into_iter().find(|&(_, own)| own == channel)?;
    Some(match count {
        1 => lane.name().to_owned(),
        _ => format!("{}{count}", lane.name()),
    })
}
