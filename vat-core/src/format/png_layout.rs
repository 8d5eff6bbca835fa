//! What the writer of a PNG in strips and its reader agree on.

pub const SIGNATURE: &[u8; 8] = b"\x89PNG\r\n\x1a\n";
pub const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
pub const LAST_EMPTY_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];

const NONE: u8 = 0;
const SUB: u8 = 1;
const UP: u8 = 2;
pub const PAETH: u8 = 4;

/// The filter of a strip's first row, which is what the other rows' comes to under a row of zeros, and that filter.
///
/// Paeth takes 4 to 10% less than the texel above alone, but at 8 bits the pixel to the left is only half a texel.
pub fn filters(bits: u8) -> [u8; 2] {
    if bits == 16 { [SUB, PAETH] } else { [NONE, UP] }
}

/// The data of the `IHDR` chunk: RGBA with no interlacing, in which a texel of 8-bit channels is two pixels.
pub fn description(width: u32, height: u32, bits: u8) -> Vec<u8> {
    let pixels = if bits == 8 { width.saturating_mul(2) } else { width };
    [&pixels.to_be_bytes()[..], &height.to_be_bytes(), &[bits, 6, 0, 0, 0]].concat()
}

/// PNG's Paeth predictor, in a form that the compiler turns into SIMD.
#[inline(always)]
pub fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    // `abs_diff` widens to 32 bits, which makes a loop five times slower.
    let distance = |a: u8, b: u8| a.max(b).wrapping_sub(a.min(b));
    // The distances from `left + up - corner`, without leaving eight bits.
    let (to_left, to_up) = (distance(up, corner), distance(left, corner));
    let to_corner = if (up >= corner) == (left >= corner) { u8::MAX } else { distance(to_left, to_up) };
    let nearer = if to_left <= to_up { left } else { up };
    if to_left.min(to_up) <= to_corner { nearer } else { corner }
}
