//! A 16-bit RGBA PNG whose strips are compressed apart, each into a chunk of its own, and form one zlib stream.

use fearless_simd::{Level, dispatch};

use super::deflate::{self, Bytes8, Deflater};
use crate::format::Texel;

const SUB: u8 = 1;
const UP: u8 = 2;
/// A chunk's length and type come before its data.
const CHUNK_START: usize = 8;

/// The Adler-32 of some bytes, and their number, which joining needs.
#[derive(Clone, Copy)]
pub struct Adler {
    sum: u32,
    length: u64,
}

impl Default for Adler {
    fn default() -> Self {
        Adler { sum: 1, length: 0 }
    }
}

impl Adler {
    /// The checksum of this one's bytes followed by the other's.
    pub fn then(self, other: Adler) -> Adler {
        const PRIME: u64 = 65521;
        let halves = |adler: Adler| (u64::from(adler.sum & 0xffff), u64::from(adler.sum >> 16));
        let ((low, high), (other_low, other_high)) = (halves(self), halves(other));
        let added = low + PRIME - 1;
        let (low, high) = ((added + other_low) % PRIME, (high + other_high + other.length % PRIME * added) % PRIME);
        Adler { sum: (high << 16 | low) as u32, length: self.length + other.length }
    }
}

/// Everything before the first strip.
pub fn header(width: u32, height: u32) -> Vec<u8> {
    const SIXTEEN_BIT_RGBA: [u8; 5] = [16, 6, 0, 0, 0];
    const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
    let description = [&width.to_be_bytes()[..], &height.to_be_bytes(), &SIXTEEN_BIT_RGBA].concat();
    [&b"\x89PNG\r\n\x1a\n"[..], &chunk(b"IHDR", &description), &chunk(b"IDAT", &ZLIB_HEADER)].concat()
}

/// Everything after the last strip.
pub fn trailer(adler: Adler) -> Vec<u8> {
    const LAST_EMPTY_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];
    [chunk(b"IDAT", &[&LAST_EMPTY_BLOCK[..], &adler.sum.to_be_bytes()].concat()), chunk(b"IEND", &[])].concat()
}

/// Turns rows of texels into a chunk at the start of `out`, spoiling them. Returns its length.
pub fn strip(
    level: Level,
    texels: &mut [Texel],
    width: usize,
    deflater: &mut Deflater,
    out: &mut Vec<u8>,
) -> (usize, Adler) {
    let room = CHUNK_START + deflate::bound(texels.len() / width, width);
    if out.len() < room {
        // Not `resize`: fresh zeros cost nothing until they are written, and most never are.
        *out = vec![0; room];
    }
    let filter_of = |row: usize| if row == 0 { SUB } else { UP };
    let (bytes, mut sum) = (bytemuck::cast_slice_mut::<_, Bytes8>(texels), simd_adler32::Adler32::new());
    let length = dispatch!(level, _ => {
        filter(bytes, width);
        deflater.compress(bytes, width, filter_of, &mut out[CHUNK_START..])
    });
    for (index, row) in bytes.chunks_exact(width).enumerate() {
        sum.write(&[filter_of(index)]);
        sum.write(row.as_flattened());
    }
    let adler = Adler { sum: sum.finish(), length: (size_of_val(bytes) + bytes.len() / width) as u64 };
    (frame(out, b"IDAT", length), adler)
}

/// Makes each texel big-endian and subtracts the one above, the same vertex a frame earlier. The first row has none
/// in this strip, so it subtracts the one to its left.
#[inline(always)]
fn filter(texels: &mut [Bytes8], width: usize) {
    #[inline(always)]
    fn subtract(channels: &mut [u16], others: &[u16]) {
        for (channel, other) in channels.iter_mut().zip(others) {
            let low = channel.wrapping_sub(*other) & 0xff;
            *channel = (channel.wrapping_sub(other & 0xff00) & 0xff00 | low).to_be();
        }
    }
    let channels: &mut [u16] = bytemuck::cast_slice_mut(texels);
    for start in (4 * width..channels.len()).step_by(4 * width).rev() {
        let (above, row) = channels.split_at_mut(start);
        subtract(&mut row[..4 * width], &above[start - 4 * width..]);
    }
    let mut left = [0; 4];
    for texel in channels[..4 * width].as_chunks_mut::<4>().0 {
        let subtrahend = std::mem::replace(&mut left, *texel);
        subtract(texel, &subtrahend);
    }
}

fn chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut chunk = [&[0; CHUNK_START], data, &[0; 4]].concat();
    frame(&mut chunk, kind, data.len());
    chunk
}

/// Writes a chunk's length, type and checksum round its data. Returns the whole length.
fn frame(chunk: &mut [u8], kind: &[u8; 4], length: usize) -> usize {
    let end = CHUNK_START + length;
    chunk[..4].copy_from_slice(&(length as u32).to_be_bytes());
    chunk[4..CHUNK_START].copy_from_slice(kind);
    let crc = crc32fast::hash(&chunk[4..end]);
    chunk[end..end + 4].copy_from_slice(&crc.to_be_bytes());
    end + 4
}
