//! A deflate encoder for filtered rows of 8-byte texels, several times faster than a general one at the same size.
//!
//! It looks for two things only: runs of equal texels (parts that stand still or slide), and a position that repeats
//! the previous texel's (the sides of a hard edge). The rest is Huffman-coded, a 16-bit channel in each look-up.

use std::hint::select_unpredictable;

use super::huffman::{self, Code, LONGEST, SYMBOLS};

/// A texel as a PNG stores it.
pub type Bytes8 = [u8; 8];

const END_OF_BLOCK: usize = 256;
/// The symbol for a match of six bytes.
const SAME_POSITION: usize = 260;
/// The most texels in one match: 256 of deflate's 258 bytes.
const LONGEST_RUN: usize = 32;
/// Every match is eight bytes back: the one-bit code of distance symbol 5, and one extra bit.
const EIGHT_BACK: Code = Code { bits: 0b11, length: 2 };
/// A pair's entry keeps its length in this many low bits.
const LENGTH_BITS: u32 = 6;

/// Scratch space for compressing, to be used many times.
pub struct Deflater {
    /// The codes of both bytes of each 16-bit value.
    pairs: Box<[u32; 1 << 16]>,
}

impl Default for Deflater {
    fn default() -> Self {
        Deflater { pairs: bytemuck::allocation::zeroed_box() }
    }
}

/// The most bytes that `Deflater::compress` writes.
pub fn bound(rows: usize, width: usize) -> usize {
    const HEADER_AND_SLACK: usize = 256;
    (rows * (width * 8 + 1) * LONGEST as usize).div_ceil(8) + HEADER_AND_SLACK
}

impl Deflater {
    /// Writes a block that ends on a byte and is not the last, so blocks can be made apart and joined. Each row is
    /// preceded by the byte that `filter` gives for it. Returns the length.
    #[inline(always)]
    pub fn compress(&mut self, texels: &[Bytes8], width: usize, filter: impl Fn(usize) -> u8, out: &mut [u8]) -> usize {
        let codes = huffman::fit(&sample(texels, width, filter(1)));
        let (first_bits, first_lengths) = (codes.map(|code| code.bits), codes.map(|code| code.length));
        for (first, row) in self.pairs.as_chunks_mut::<256>().0.iter_mut().enumerate() {
            let (bits, length) = (first_bits[first], first_lengths[first]);
            for (second, entry) in row.iter_mut().enumerate() {
                *entry = (bits | first_bits[second] << length) << LENGTH_BITS | (length + first_lengths[second]);
            }
        }
        let matched = |code: Code| join(code, EIGHT_BACK);
        let runs = std::array::from_fn(|run| {
            let (symbol, extra) = length_symbol(8 * run.max(1));
            matched(join(codes[symbol], extra))
        });
        let same_position = matched(codes[SAME_POSITION]);

        let bits = Bits { out, length: 0, waiting: 0, count: 0 };
        let same_position = same_position.bits << LENGTH_BITS | same_position.length;
        let mut writer = Writer { bits, pairs: &self.pairs, runs, same_position };
        write_header(&mut writer.bits, &codes);
        for (index, row) in texels.chunks_exact(width).enumerate() {
            writer.bits.write(codes[usize::from(filter(index))]);
            tokenize(row, &mut writer);
        }
        let mut bits = writer.bits;
        bits.write(codes[END_OF_BLOCK]);
        // An empty stored block pads to a byte.
        bits.write(Code { bits: 0, length: 3 });
        bits.write(Code { bits: 0, length: (8 - bits.count) % 8 });
        bits.write(Code { bits: 0xffff_0000, length: 32 });
        bits.length
    }
}

trait Tokens {
    /// A texel with its first byte highest.
    fn texel(&mut self, texel: u64, same_position: bool);
    fn run(&mut self, texels: usize);
}

#[inline(always)]
fn tokenize(row: &[Bytes8], tokens: &mut impl Tokens) {
    let mut previous = !u64::from_be_bytes(row[0]);
    let mut index = 0;
    while let Some(&bytes) = row.get(index) {
        let texel = u64::from_be_bytes(bytes);
        if texel == previous {
            let run = row[index..].iter().take(LONGEST_RUN).take_while(|&&other| other == bytes).count();
            tokens.run(run);
            index += run;
        } else {
            tokens.texel(texel, (texel ^ previous) >> 16 == 0);
            previous = texel;
            index += 1;
        }
    }
}

/// Counts the symbols in short stretches spread over the rows.
fn sample(texels: &[Bytes8], width: usize, filter: u8) -> [u32; SYMBOLS] {
    const STRETCH: usize = 32;
    const STRETCHES: usize = 61;
    let mut counts = [0; SYMBOLS];
    for stretch in texels.chunks((texels.len() / STRETCHES).max(STRETCH + 1)) {
        tokenize(&stretch[..stretch.len().min(STRETCH + 1)], &mut counts);
    }
    counts[usize::from(filter)] += (texels.len().min(STRETCH * STRETCHES) / width) as u32;
    counts
}

impl Tokens for [u32; SYMBOLS] {
    fn texel(&mut self, texel: u64, same_position: bool) {
        self[SAME_POSITION] += u32::from(same_position);
        let bytes = texel.to_be_bytes();
        bytes[if same_position { 6 } else { 0 }..].iter().for_each(|&byte| self[usize::from(byte)] += 1);
    }
    fn run(&mut self, texels: usize) {
        self[length_symbol(8 * texels).0] += 1;
    }
}

struct Writer<'a> {
    bits: Bits<'a>,
    pairs: &'a [u32; 1 << 16],
    runs: [Code; LONGEST_RUN + 1],
    /// In the form of a pair's entry.
    same_position: u32,
}

impl Tokens for Writer<'_> {
    #[inline(always)]
    fn texel(&mut self, texel: u64, same_position: bool) {
        let entry = |shift: u32| self.pairs[usize::from((texel >> shift) as u16)];
        // Hard edges come at random, so a branch would cost more than the look-ups that it saves.
        let x = select_unpredictable(same_position, self.same_position, entry(48));
        let y = select_unpredictable(same_position, 0, entry(32));
        let z = select_unpredictable(same_position, 0, entry(16));
        let normal = entry(0);
        self.bits.write_entries(x, y);
        self.bits.write_entries(z, normal);
    }

    #[inline(always)]
    fn run(&mut self, texels: usize) {
        self.bits.write(self.runs[texels]);
    }
}

struct Bits<'a> {
    out: &'a mut [u8],
    length: usize,
    waiting: u64,
    /// Under eight between writes.
    count: u32,
}

impl Bits<'_> {
    #[inline(always)]
    fn write(&mut self, code: Code) {
        self.put(code.bits.into(), code.length);
    }

    #[inline(always)]
    fn write_entries(&mut self, first: u32, second: u32) {
        let bits = u64::from(first >> LENGTH_BITS) | u64::from(second >> LENGTH_BITS).wrapping_shl(first);
        self.put(bits, first.wrapping_add(second) % (1 << LENGTH_BITS));
    }

    #[inline(always)]
    fn put(&mut self, bits: u64, length: u32) {
        self.waiting |= bits << self.count;
        self.count += length;
        self.out[self.length..self.length + 8].copy_from_slice(&self.waiting.to_le_bytes());
        self.length += (self.count / 8) as usize;
        self.waiting >>= self.count & 56;
        self.count %= 8;
    }
}

fn join(first: Code, second: Code) -> Code {
    Code { bits: first.bits | second.bits << first.length, length: first.length + second.length }
}

/// The symbol for a match of 3 to 257 bytes, and its extra bits.
fn length_symbol(length: usize) -> (usize, Code) {
    let above = length as u32 - 3;
    let extra = (above | 4).ilog2() - 2;
    (257 + (4 * extra + (above >> extra)) as usize, Code { bits: above % (1 << extra), length: extra })
}

/// Starts a block with its own codes. Their lengths take four plain bits each, which is little beside a strip.
fn write_header(bits: &mut Bits, codes: &[Code; SYMBOLS]) {
    const DYNAMIC_BLOCK: u32 = 0b100;
    const DISTANCE_LENGTHS: [u32; 6] = [0, 0, 0, 0, 1, 1];
    const LENGTH_SYMBOLS: u32 = 19;
    let counts = [(SYMBOLS as u32 - 257, 5), (DISTANCE_LENGTHS.len() as u32 - 1, 5), (LENGTH_SYMBOLS - 4, 4)];
    // The three repeat symbols are listed first, and are not used.
    let length_codes = (0..LENGTH_SYMBOLS).map(|place| (if place < 3 { 0 } else { 4 }, 3));
    let lengths = codes.iter().map(|code| code.length).chain(DISTANCE_LENGTHS);
    let lengths = lengths.map(|length| (length.reverse_bits() >> 28, 4));
    for (value, length) in [(DYNAMIC_BLOCK, 3)].into_iter().chain(counts).chain(length_codes).chain(lengths) {
        bits.write(Code { bits: value, length });
    }
}
