//! A deflate encoder for filtered rows of 8-byte texels, several times faster than a general one at the same size.
//!
//! It looks for two things only: runs of equal texels (parts that stand still), and a position that filtering turned
//! to zeros (the sides of a hard edge). The rest is Huffman-coded, a 16-bit channel in each look-up.

use std::hint::select_unpredictable;

use super::huffman::{self, Code, LONGEST, SYMBOLS};
use crate::format::Texel;

const END_OF_BLOCK: usize = 256;
/// The symbol for a match of five bytes: a position of zero is a zero and five copies of it.
const FIVE_BYTES: usize = 259;
/// The most texels in one match: 256 of deflate's 258 bytes.
const LONGEST_RUN: usize = 32;
/// Only distance symbols 0 and 5 are used, so each has a code of one bit. The second has an extra bit.
const DISTANCE_LENGTHS: [u32; 6] = [1, 0, 0, 0, 0, 1];
const ONE_BACK: Code = Code { bits: 0, length: 1 };
const EIGHT_BACK: Code = Code { bits: 0b11, length: 2 };
/// Runs are looked for this many texels at a time, which leaves no branch between the texels of a group.
const GROUP: usize = 4;
/// The most bits in one write: with the seven that may be waiting, they fill 63.
const LONGEST_WRITE: u32 = 56;

/// The code for both bytes of each 16-bit value, the high one first, above a byte for its length.
/// Scratch space, to be used many times.
pub struct Pairs(Box<[u32; 1 << 16]>);

impl Default for Pairs {
    fn default() -> Self {
        Pairs(bytemuck::allocation::zeroed_box())
    }
}

/// How often each symbol occurs in a sample of a block.
pub struct Counts([u32; SYMBOLS]);

impl Counts {
    /// For a sample with this many rows that start with `filter`.
    pub fn new(filter: u8, rows: u32) -> Counts {
        Counts(std::array::from_fn(|symbol| if symbol == usize::from(filter) { rows } else { 0 }))
    }

    pub fn add(&mut self, texels: &[Texel]) {
        tokenize(texels, self);
    }
}

/// A block being written. It ends on a byte and is not the last, so blocks can be made apart and joined.
pub struct Block<'a> {
    bits: Bits<'a>,
    codes: [Code; SYMBOLS],
    pairs: &'a [u32; 1 << 16],
    runs: [Code; LONGEST_RUN + 1],
}

impl<'a> Block<'a> {
    /// The most bytes that a block takes.
    pub fn bound(rows: usize, width: usize) -> usize {
        const HEADER_AND_SLACK: usize = 256;
        (rows * (width * 8 + 1) * LONGEST as usize).div_ceil(8) + HEADER_AND_SLACK
    }

    #[inline(always)]
    pub fn new(counts: &Counts, Pairs(pairs): &'a mut Pairs, out: &'a mut [u8]) -> Block<'a> {
        let codes = huffman::fit(&counts.0);
        let (bits, lengths) = (codes.map(|code| code.bits), codes.map(|code| code.length));
        for (first, row) in pairs.as_chunks_mut::<256>().0.iter_mut().enumerate() {
            for (second, pair) in row.iter_mut().enumerate() {
                let both = join(codes[first], Code { bits: bits[second], length: lengths[second] });
                *pair = both.bits << 8 | both.length;
            }
        }
        let runs = std::array::from_fn(|run| {
            let (symbol, extra) = length_symbol(8 * run.max(1));
            join(join(codes[symbol], extra), EIGHT_BACK)
        });
        let mut bits = Bits { out, length: 0, waiting: 0, count: 0 };
        write_header(&mut bits, &codes);
        Block { bits, codes, pairs, runs }
    }

    #[inline(always)]
    pub fn add_row(&mut self, filter: u8, texels: &[Texel]) {
        // A copy, so that the loop keeps it in registers.
        let bits = Bits { out: &mut *self.bits.out, ..self.bits };
        let zero_position = join(self.codes[0], join(self.codes[FIVE_BYTES], ONE_BACK));
        let mut writer = Writer { bits, pairs: self.pairs, runs: &self.runs, zero_position };
        writer.bits.write(self.codes[usize::from(filter)]);
        tokenize(texels, &mut writer);
        Bits { length: self.bits.length, waiting: self.bits.waiting, count: self.bits.count, out: _ } = writer.bits;
    }

    /// Returns the length.
    pub fn finish(self) -> usize {
        let mut bits = self.bits;
        bits.write(self.codes[END_OF_BLOCK]);
        // An empty stored block pads to a byte.
        bits.write(Code { bits: 0, length: 3 });
        bits.write(Code { bits: 0, length: (8 - bits.count) % 8 });
        bits.write(Code { bits: 0xffff_0000, length: 32 });
        bits.length as usize
    }
}

trait Tokens {
    fn texel(&mut self, texel: &Texel);
    fn run(&mut self, texels: usize);
}

#[inline(always)]
fn tokenize(row: &[Texel], tokens: &mut impl Tokens) {
    let Some((mut previous, rest)) = row.split_first() else { return };
    tokens.texel(previous);
    let (groups, left_over) = rest.as_chunks::<GROUP>();
    let mut run = 0;
    for group in groups {
        let repeats = group[GROUP - 1] == *previous && group.iter().all(|texel| texel == previous);
        if run == LONGEST_RUN || run > 0 && !repeats {
            tokens.run(std::mem::take(&mut run));
        }
        if repeats {
            run += GROUP;
        } else {
            for texel in group {
                tokens.texel(texel);
            }
            previous = &group[GROUP - 1];
        }
    }
    if run > 0 {
        tokens.run(run);
    }
    for texel in left_over {
        tokens.texel(texel);
    }
}

#[inline(always)]
fn has_zero_position(texel: &Texel) -> bool {
    bytemuck::cast::<_, u64>(*texel) & bytemuck::cast::<_, u64>([u16::MAX, u16::MAX, u16::MAX, 0]) == 0
}

impl Tokens for Counts {
    fn texel(&mut self, texel: &Texel) {
        let zero_position = has_zero_position(texel);
        self.0[FIVE_BYTES] += u32::from(zero_position);
        let literals = &bytemuck::bytes_of(texel)[if zero_position { 5 } else { 0 }..];
        literals.iter().for_each(|&byte| self.0[usize::from(byte)] += 1);
    }

    fn run(&mut self, texels: usize) {
        self.0[length_symbol(8 * texels).0] += 1;
    }
}

struct Writer<'a> {
    bits: Bits<'a>,
    pairs: &'a [u32; 1 << 16],
    runs: &'a [Code; LONGEST_RUN + 1],
    zero_position: Code,
}

impl Tokens for Writer<'_> {
    #[inline(always)]
    fn texel(&mut self, texel: &Texel) {
        let pair = |channel: usize| self.pairs[usize::from(texel[channel])];
        let (x, y, z, normal) = (pair(0), pair(1), pair(2), pair(3));
        // Sums of entries have the sums of their lengths in the low byte, and a shift reads no more than that.
        let after = |pair: u32, earlier: u32| u64::from(pair >> 8).wrapping_shl(earlier);
        let position = after(x, 0) | after(y, x) | after(z, x.wrapping_add(y));
        // Hard edges come at random, so a branch would cost more than the look-ups that it saves.
        let zero_position = has_zero_position(texel);
        let position = select_unpredictable(zero_position, self.zero_position.bits.into(), position);
        let earlier = select_unpredictable(zero_position, self.zero_position.length, x.wrapping_add(y).wrapping_add(z));
        let length = earlier.wrapping_add(normal) & 0xff;
        if length <= LONGEST_WRITE {
            self.bits.put(position | after(normal, earlier), length);
        } else {
            // `std::hint::cold_path`, which the oldest supported Rust lacks.
            #[cold]
            fn cold_path() {}
            cold_path();
            for channel in texel {
                let pair = self.pairs[usize::from(*channel)];
                self.bits.write(Code { bits: pair >> 8, length: pair & 0xff });
            }
        }
    }

    #[inline(always)]
    fn run(&mut self, texels: usize) {
        self.bits.write(self.runs[texels]);
    }
}

struct Bits<'a> {
    out: &'a mut [u8],
    /// A strip is far below 4 GiB, and with 32 bits a write needs no check for overflow.
    length: u32,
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
    fn put(&mut self, bits: u64, length: u32) {
        self.waiting |= bits << self.count;
        self.count += length;
        self.out[self.length as usize..self.length as usize + 8].copy_from_slice(&self.waiting.to_le_bytes());
        self.length += self.count / 8;
        self.waiting >>= self.count & 56;
        self.count %= 8;
    }
}

#[inline(always)]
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
