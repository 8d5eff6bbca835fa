//! Simplifies a large surface in pieces, which fit the CPU's cache and go to different threads, and then their borders.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::collapse::{Freedom, Simplifier};
use super::surface::{Guest, Shape, Surface};
use crate::Result;
use crate::progress::Stage;

/// The work in a piece, in guests. It does not depend on the number of threads, so neither does the result.
const PIECE: usize = 2500;
/// A triangle is as much work as this many guests.
const TRIANGLE: usize = 3;
/// A piece with fewer triangles would be mostly border.
const FEWEST_TRIANGLES: usize = 128;

/// Removes all that can go within `tolerance`.
pub fn simplify(level: Level, shape: &Shape, mut surface: Surface, tolerance: f32, stage: &Stage) -> Result<Surface> {
    let (mut freedom, mut shrinking) = (vec![Freedom::Free; shape.positions.len()], true);
    shape.thin(&mut surface.guests, tolerance);
    loop {
        let pieces = if shrinking { cut(&surface) } else { std::iter::once(0..surface.triangles.len()).collect() };
        let borders = borders(&surface, &pieces, freedom.len());
        borders.iter().for_each(|&point| freedom[point as usize] = Freedom::Locked);
        let simplify_piece = |piece: &Range<usize>| dispatch!(level, _ => Simplifier::new(shape, &surface, piece.clone(), &freedom, tolerance).simplify(stage));
        let (done, before) = (pieces.par_iter().map(simplify_piece).collect::<Result<_>>()?, surface.triangles.len());
        surface = join(done);
        if pieces.len() <= 1 {
            return Ok(surface);
        }
        shrinking = 2 * surface.triangles.len() < before;
        freedom.fill(Freedom::Settled);
        borders.iter().for_each(|&point| freedom[point as usize] = Freedom::Free);
    }
}

/// Ranges of triangles with about the same work in each.
fn cut(surface: &Surface) -> Vec<Range<usize>> {
    let count = surface.triangles.len();
    let pieces = ((TRIANGLE * count + surface.guests.len()) / PIECE).min(count / FEWEST_TRIANGLES).max(1);
    (0..pieces).map(|piece| piece * count / pieces..(piece + 1) * count / pieces).collect()
}

/// The points that are in several pieces, some of them many times.
fn borders(surface: &Surface, pieces: &[Range<usize>], points: usize) -> Vec<u32> {
    let (mut last_piece, mut borders) = (vec![0; points], Vec::new());
    for (number, piece) in (1u32..).zip(pieces) {
        for point in surface.triangles[piece.clone()].iter().flat_map(|triangle| triangle.points) {
            let before = std::mem::replace(&mut last_piece[point as usize], number);
            borders.extend((before != 0 && before != number).then_some(point));
        }
    }
    borders
}

fn join(pieces: Vec<Surface>) -> Surface {
    let append = |mut all: Surface, piece: Surface| {
        let first = all.triangles.len() as u32;
        all.guests.extend(piece.guests.into_iter().map(|guest| Guest { host: first + guest.host, ..guest }));
        all.triangles.extend(piece.triangles);
        all
    };
    pieces.into_iter().reduce(append).unwrap_or_default()
}
