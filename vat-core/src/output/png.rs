//! An RGBA PNG whose strips are compressed apart, each into a chunk of its own, and form one zlib stream.

use fearless_simd::{Level, dispatch};

use super::deflate::{Block, Counts, Pairs};
use crate::format::Texel;
use crate::format::png_layout::{LAST_EMPTY_BLOCK, PAETH, SIGNATURE, ZLIB_HEADER, description, filters, paeth};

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
pub fn header(width: u32, height: u32, bits: u8) -> Vec<u8> {
    [&SIGNATURE[..], &chunk(b"IHDR", &description(width, height, bits)), &chunk(b"IDAT", &ZLIB_HEADER)].concat()
}

/// Everything after the last strip.
pub fn trailer(adler: Adler) -> Vec<u8> {
    [chunk(b"IDAT", &[&LAST_EMPTY_BLOCK[..], &adler.sum.to_be_bytes()].concat()), chunk(b"IEND", &[])].concat()
}

/// Scratch space for compressing, to be used many times.
#[derive(Default)]
pub struct Compressor {
    pairs: Pairs,
    zeros: Vec<Texel>,
    filtered: Vec<Texel>,
}

impl Compressor {
    /// Turns rows of texels into a chunk at the start of `out`. Returns its length.
    pub fn strip(
        &mut self,
        level: Level,
        texels: &[Texel],
        width: usize,
        bits: u8,
        out: &mut Vec<u8>,
    ) -> (usize, Adler) {
        let rows = texels.len() / width;
        let room = CHUNK_START + Block::bound(rows, width);
        if out.len() < room {
            // Not `resize`: fresh zeros cost nothing until they are written, and most never are.
            *out = vec![0; room];
        }
        self.zeros.resize(width, [0; 4]);
        self.filtered.resize(width, [0; 4]);
        let (length, sum) = dispatch!(level, _ => self.compress(texels, width, bits, &mut out[CHUNK_START..]));
        (frame(out, b"IDAT", length), Adler { sum, length: (size_of_val(texels) + rows) as u64 })
    }

    #[inline(always)]
    fn compress(&mut self, texels: &[Texel], width: usize, bits: u8, out: &mut [u8]) -> (usize, u32) {
        // The code is fitted to short stretches, spread evenly over the strip.
        const STRETCH: usize = 33;
        const STRETCHES: usize = 61;
        let [first_kind, kind] = filters(bits);
        let above = |row: usize| if row == 0 { &self.zeros } else { &texels[(row - 1) * width..row * width] };

        let stretch = STRETCH.min(width);
        let mut counts = Counts::new(kind, (STRETCHES * stretch / width) as u32);
        for sample in 0..STRETCHES {
            let row = sample * (texels.len() / width) / STRETCHES;
            let start = sample * 23 % STRETCHES * (width - stretch) / STRETCHES;
            let filtered = &mut self.filtered[..stretch];
            filter(kind, &texels[row * width + start..][..stretch], &above(row)[start..][..stretch], filtered);
            counts.add(&filtered[usize::from(start > 0)..]);
        }

        let (mut block, mut sum) = (Block::new(&counts, &mut self.pairs, out), simd_adler32::Adler32::new());
        for (row, texels) in texels.chunks_exact(width).enumerate() {
            filter(kind, texels, above(row), &mut self.filtered);
            let kind = if row == 0 { first_kind } else { kind };
            block.add_row(kind, &self.filtered);
            for channel in self.filtered.as_flattened_mut() {
                *channel = channel.to_be();
            }
            sum.write(&[kind]);
            sum.write(bytemuck::cast_slice(&self.filtered));
        }
        (block.finish(), sum.finish())
    }
}

/// Subtracts each byte's prediction. That treats both bytes of a channel alike, so their order can wait.
#[inline(always)]
fn filter(kind: u8, row: &[Texel], above: &[Texel], out: &mut [Texel]) {
    const TEXEL: usize = size_of::<Texel>();
    let (row, above): (&[u8], &[u8]) = (bytemuck::cast_slice(row), bytemuck::cast_slice(above));
    let out: &mut [u8] = bytemuck::cast_slice_mut(out);
    let from_above = if kind == PAETH { TEXEL } else { row.len() };
    for ((out, byte), up) in out.iter_mut().zip(row).zip(&above[..from_above]) {
        *out = byte.wrapping_sub(*up);
    }
    let neighbours = row.iter().zip(&above[from_above..]).zip(above);
    for ((out, &byte), ((&left, &up), &corner)) in out[from_above..].iter_mut().zip(&row[from_above..]).zip(neighbours)
    {
        *out = byte.wrapping_sub(paeth(left, up, corner));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{StoredFile, read_strips};

    #[test]
    fn the_reader_of_strips_and_a_general_one_both_give_back_what_was_written() {
        let mut random = fastrand::Rng::with_seed(3);
        for (width, height, strip, bits) in [(1, 40, 16, 16), (37, 100, 16, 16), (5, 9, 16, 16), (37, 100, 7, 8)] {
            let texels: Vec<Texel> = (0..width * height).map(|_| [(); 4].map(|()| random.u16(..) & 0x8307)).collect();
            let (mut file, mut adler, mut out) = (header(width as u32, height as u32, bits), Adler::default(), vec![]);
            for rows in texels.chunks(strip * width) {
                let (length, sum) = Compressor::default().strip(Level::new(), rows, width, bits, &mut out);
                file.extend(&out[..length]);
                adler = adler.then(sum);
            }
            file.extend(trailer(adler));
            let big_endian: Vec<_> = texels.as_flattened().iter().flat_map(|channel| channel.to_be_bytes()).collect();
            let mut general = vec![0; big_endian.len()];
            ::png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap().next_frame(&mut general).unwrap();
            assert_eq!(general, big_endian);

            let stored = StoredFile { file: String::new(), bytes: file.len() as u64, crc32: crc32fast::hash(&file) };
            let read = |file: &[u8], wanted: fn(usize) -> bool| {
                let mut found = vec![[0; 4]; texels.len()];
                let mut lines: Vec<_> =
                    found.chunks_mut(width).enumerate().map(|(y, own)| wanted(y).then_some(own)).collect();
                read_strips::read(file, &stored, width, bits, &mut lines).map(|()| found)
            };
            assert_eq!(read(&file, |_| true).unwrap(), texels);
            assert_eq!(read(&file, |y| y == 8).unwrap()[8 * width..9 * width], texels[8 * width..9 * width]);
            let last = file.len() - 60;
            file[last] ^= 1;
            assert_eq!(read(&file, |_| false), None);
        }
    }
}
