//! Reads a PNG as vat writes it: in strips that are compressed apart, so they decode in parallel or not at all.
//!
//! It explains nothing. Any other PNG, and any damage, is left to the general decoder.

use std::io::Read;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};

use super::png_layout::{LAST_EMPTY_BLOCK, PAETH, SIGNATURE, ZLIB_HEADER, description, filters, paeth};
use super::{StoredFile, Texel};

const TEXEL: usize = size_of::<Texel>();
/// Twice what any strip has, unless it has only so many lines.
const MOST_TEXELS: usize = 1 << 17;
const MOST_LINES: usize = 32;

/// Where a line's texels go, if they are wanted. The last band's are fewer than the image is wide.
pub type Line<'a> = Option<&'a mut [Texel]>;

/// A file's chunks, with the checksum of all that has been read.
struct Chunks<R> {
    file: R,
    crc: crc32fast::Hasher,
    left: u64,
    /// More than any chunk of ours has.
    longest: usize,
}

impl<R: Read> Chunks<R> {
    fn fill(&mut self, bytes: &mut [u8]) -> Option<()> {
        self.left = self.left.checked_sub(bytes.len() as u64)?;
        self.file.read_exact(bytes).ok()
    }

    fn word<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut word = [0; N];
        self.fill(&mut word).map(|()| self.crc.update(&word))?;
        Some(word)
    }

    /// The next chunk's data, if it is of this kind and whole.
    fn next(&mut self, kind: &[u8; 4], data: &mut Vec<u8>) -> Option<()> {
        let (length, mut found, mut crc) = (u32::from_be_bytes(self.word()?), [0; 4], crc32fast::Hasher::new());
        self.fill(&mut found)?;
        let expected = found == *kind && u64::from(length) < self.left && length as usize <= self.longest;
        expected.then(|| data.resize(length as usize, 0))?;
        self.fill(data)?;
        crc.update(kind);
        crc.update(data);
        self.crc.combine(&crc);
        (u32::from_be_bytes(self.word()?) == crc.finalize()).then_some(())
    }
}

/// Fills the lines of a page that is `width` texels wide, with 8 or 16 bits in a channel.
pub fn read(file: impl Read + Send, stored: &StoredFile, width: usize, bits: u8, lines: &mut [Line]) -> Option<()> {
    let room = (MOST_TEXELS / width).max(MOST_LINES).min(lines.len()) * (width * TEXEL + 1) + 1;
    let mut chunks =
        Chunks { file, crc: Default::default(), left: stored.bytes, longest: room.saturating_mul(2).max(1024) };
    let mut data = Vec::new();
    chunks.word().filter(|found| found == SIGNATURE)?;
    chunks.next(b"IHDR", &mut data)?;
    (data == description(width as u32, lines.len() as u32, bits)).then_some(())?;
    chunks.next(b"IDAT", &mut data).filter(|()| data == ZLIB_HEADER)?;

    // All strips but the last are as high as the first.
    chunks.next(b"IDAT", &mut data)?;
    let mut inflated = vec![0; room];
    let length = inflate(&data, &mut inflated)?;
    let height = length / (width * TEXEL + 1);
    let (first, rest) = lines.split_at_mut_checked(height).filter(|_| height > 0)?;
    unfilter(&mut inflated[..length], width, bits, first)?;

    let helpers = if rest.iter().flatten().count() > 2 * height { threads().min(rest.len() / height) - 1 } else { 0 };
    let shared = Mutex::new((chunks, rest.chunks_mut(height)));
    let work = |mut data: Vec<u8>, mut inflated: Vec<u8>| loop {
        let mut turn = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(lines) = turn.1.next() else { return Some(()) };
        turn.0.next(b"IDAT", &mut data)?;
        drop(turn);
        if lines.iter().any(Option::is_some) {
            let length = inflate(&data, &mut inflated)?;
            unfilter(&mut inflated[..length], width, bits, lines)?;
        }
    };
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, || work(Vec::new(), vec![0; length + 1])).ok();
        let helpers: Vec<_> = (0..helpers).filter_map(start).collect();
        let own = work(data, inflated);
        helpers.into_iter().fold(own, |all, helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)).and(all))
    })?;

    let (mut chunks, mut data) = (shared.into_inner().ok()?.0, Vec::new());
    chunks.next(b"IDAT", &mut data).filter(|()| data.starts_with(&LAST_EMPTY_BLOCK))?;
    chunks.next(b"IEND", &mut data)?;
    (chunks.left == 0 && chunks.crc.finalize() == stored.crc32).then_some(())
}

fn threads() -> usize {
    // Asked from outside a pool, rayon would start its global one, which a game may want to set up later.
    #[cfg(feature = "bake")]
    if rayon::current_thread_index().is_some() {
        return rayon::current_num_threads();
    }
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Inflates whole blocks that refer to nothing before them, and gives their length.
fn inflate(blocks: &[u8], out: &mut [u8]) -> Option<usize> {
    let (mut stream, mut length) = (fdeflate::Decompressor::new(), 0);
    // The chunk's checksum covers the same bytes.
    stream.ignore_adler32();
    let end = [&LAST_EMPTY_BLOCK[..], &[0; 4]].concat();
    for piece in [&ZLIB_HEADER, blocks, &end] {
        let (used, written) = stream.read(piece, out, length, false).ok()?;
        length += (used == piece.len()).then_some(written)?;
    }
    stream.is_done().then_some(length)
}

fn unfilter(strip: &mut [u8], width: usize, bits: u8, lines: &mut [Line]) -> Option<()> {
    let ([first, later], length) = (filters(bits), width * TEXEL + 1);
    let as_written = |(line, bytes): (usize, &[u8])| bytes[0] == if line == 0 { first } else { later };
    (strip.len() == lines.len() * length && strip.chunks(length).enumerate().all(as_written)).then_some(())?;
    let mut rows: Vec<_> = strip.chunks_mut(length).map(|bytes| bytes[1..].as_chunks_mut::<TEXEL>().0).collect();
    if later == PAETH {
        undo_paeth(&mut rows, width);
    } else {
        rows.iter_mut().reduce(|above, row| {
            row.as_flattened_mut()
                .iter_mut()
                .zip(above.as_flattened())
                .for_each(|(own, up)| *own = own.wrapping_add(*up));
            row
        });
    }
    for (row, line) in rows.iter().zip(lines) {
        line.iter_mut().for_each(|line| store(row.as_flattened(), line));
    }
    Some(())
}

/// A texel waits for the one to its left, but those on a diagonal wait for none of each other, and so fill SIMD lanes.
fn undo_paeth(rows: &mut [&mut [[u8; TEXEL]]], width: usize) {
    // Each begins with a texel of zeros, for the row above the first.
    let [mut own, mut last, mut before] = [(); 3].map(|()| vec![[0; TEXEL]; rows.len() + 1]);
    for diagonal in 0..width + rows.len() - 1 {
        let (top, end) = ((diagonal + 1).saturating_sub(width), rows.len().min(diagonal + 1));
        let guesses = own[top + 1..=end].as_flattened_mut().iter_mut().zip(last[top + 1..].as_flattened());
        for ((guess, &left), (&up, &corner)) in
            guesses.zip(last[top..].as_flattened().iter().zip(before[top..].as_flattened()))
        {
            *guess = paeth(left, up, corner);
        }
        for ((y, row), own) in (top..).zip(&mut rows[top..end]).zip(&mut own[top + 1..]) {
            // Eight sums of bytes, with no carry between them.
            const HIGH: u64 = 0x8080_8080_8080_8080;
            let [a, b] = [*own, row[diagonal - y]].map(u64::from_ne_bytes);
            *own = (((a & !HIGH) + (b & !HIGH)) ^ (a ^ b) & HIGH).to_ne_bytes();
            row[diagonal - y] = *own;
        }
        (own, last, before) = (before, own, last);
    }
}

pub fn store(big_endian: &[u8], line: &mut [Texel]) {
    let channels = line.as_flattened_mut().iter_mut().zip(big_endian.as_chunks().0);
    channels.for_each(|(out, &raw)| *out = u16::from_be_bytes(raw));
}
