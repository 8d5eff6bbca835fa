//! A looping GIF.

use std::time::Duration;

use anyhow::{Context, Result};
use color_quant::NeuQuant;
use image::{Rgba, RgbaImage};

use super::phrases::Phrases;

/// A GIF counts time in hundredths of a second.
const DELAY: u16 = 5;
const FRAME: Duration = Duration::from_millis(10 * DELAY as u64);
/// The index that leaves a pixel as the last frame had it. Those below it are colours.
const UNCHANGED: u8 = 255;
/// How far a channel may be off where the picture stands still. More would leave trails behind shadows.
const STILL_TOLERANCE: u8 = 3;
/// And where it moves, which hides far more.
const MOVING_TOLERANCE: u8 = 22;
/// Enough frames to meet the colours of a character that turns round.
const PALETTE_FRAMES: u32 = 4;

/// The nearest length of a loop that is a whole number of frames.
pub fn whole_frames(seconds: f64) -> Duration {
    FRAME * (seconds / FRAME.as_secs_f64()).round().max(2.0) as u32
}

/// `draw` gives the picture at a time. `report` hears the share that is done.
pub fn encode(
    length: Duration,
    [width, height]: [u32; 2],
    mut draw: impl FnMut(Duration) -> Result<RgbaImage>,
    report: impl Fn(f32),
) -> Result<Vec<u8>> {
    let side = |pixels| u16::try_from(pixels).context("a GIF is at most 65535 pixels a side; choose a smaller size");
    let (width, height) = (side(width)?, side(height)?);
    let samples = (0..PALETTE_FRAMES).map(|at| draw(length * at / PALETTE_FRAMES)).collect::<Result<Vec<_>>>()?;
    let mut palette = Palette::new(&samples);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette.colors)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;

    let frames = length.div_duration_f64(FRAME).round() as u32;
    let mut screen = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    let mut last = samples[0].clone();
    for frame in 0..frames {
        let (picture, mut phrases) = (draw(FRAME * frame)?, Phrases::new());
        let change = |((shown, &color), before): ((&mut u8, &Rgba<u8>), &Rgba<u8>)| {
            let nearest = palette.index_of(color);
            let error = |index| palette.distance(if index == UNCHANGED { *shown } else { index }, nearest);
            let best = if error(UNCHANGED) <= STILL_TOLERANCE { UNCHANGED } else { nearest };
            let tolerance = if color == *before { STILL_TOLERANCE } else { MOVING_TOLERANCE };
            let index = phrases.choose(best, tolerance, error);
            if index != UNCHANGED {
                *shown = index;
            }
            index
        };
        let indices: Vec<_> = screen.iter_mut().zip(picture.pixels()).zip(last.pixels()).map(change).collect();
        last = picture;
        let changes = gif::Frame::from_indexed_pixels(width, height, indices, Some(UNCHANGED));
        encoder.write_frame(&gif::Frame { delay: DELAY, dispose: gif::DisposalMethod::Keep, ..changes })?;
        report((frame + 1) as f32 / frames as f32);
    }
    Ok(encoder.into_inner()?)
}

/// One set of colours for all frames, so that what stands still does not flicker.
struct Palette {
    colors: Vec<u8>,
    quantizer: NeuQuant,
    /// The answers so far, by the high six bits of each channel.
    known: Vec<u8>,
}

impl Palette {
    fn new(samples: &[RgbaImage]) -> Palette {
        // Flat areas count once, or the floor would take most of the colours.
        let mut pixels: Vec<_> = samples.iter().flat_map(|picture| picture.pixels().map(|pixel| pixel.0)).collect();
        pixels.dedup();
        let skip = (pixels.len() / 40_000).clamp(1, 30);
        let quantizer = NeuQuant::new(skip as i32, UNCHANGED.into(), pixels.as_flattened());
        Palette { colors: quantizer.color_map_rgb(), quantizer, known: vec![UNCHANGED; 1 << 18] }
    }

    /// In the channel that differs most. A pixel that has no colour yet is far from all.
    fn distance(&self, one: u8, other: u8) -> u8 {
        let colors = self.colors.as_chunks::<3>().0;
        let (Some(one), Some(other)) = (colors.get(usize::from(one)), colors.get(usize::from(other))) else {
            return u8::MAX;
        };
        one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).max(one[2].abs_diff(other[2]))
    }

    fn index_of(&mut self, color: Rgba<u8>) -> u8 {
        let known = &mut self.known[color.0[..3].iter().fold(0, |key, channel| key << 6 | usize::from(channel >> 2))];
        if *known == UNCHANGED {
            *known = self.quantizer.index_of(&color.0) as u8;
        }
        *known
    }
}
