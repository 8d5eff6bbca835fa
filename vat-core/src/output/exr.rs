//! An uncompressed scan-line OpenEXR image.
//!
//! Every line has the same length, so the table of offsets is known at the start and the file can be streamed.
//! ZIP saves a third at best on vertex data, and would take ten times as long as the rest of the bake.

use half::f16;
use half::slice::HalfFloatSliceExt;

#[derive(Clone, Copy)]
pub struct Image {
    pub width: u32,
    /// The first so many of R, G, B and A.
    pub channels: usize,
    pub half: bool,
}

impl Image {
    fn sample_bytes(self) -> usize {
        if self.half { 2 } else { 4 }
    }

    fn data_bytes(self) -> usize {
        self.width as usize * self.channels * self.sample_bytes()
    }

    /// A line's number and length come before its data.
    pub fn line_bytes(self) -> usize {
        8 + self.data_bytes()
    }

    /// Everything before the first line.
    pub fn header(self, height: u32) -> Vec<u8> {
        const MAGIC_AND_VERSION: [u32; 2] = [20_000_630, 2];
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        // Its type, four bytes for flags, and one sample for every pixel in x and y.
        let channel = |name: &u8| [vec![*name, 0], words(&[if self.half { 1 } else { 2 }, 0, 1, 1])].concat();
        let channels = b"RGBA"[..self.channels].iter().rev().flat_map(channel).chain([0]).collect();
        let (window, one) = (words(&[0, 0, self.width - 1, height - 1]), words(&[1f32.to_bits()]));
        let attributes = [
            ("channels", "chlist", channels),
            ("compression", "compression", vec![0]),
            ("dataWindow", "box2i", window.clone()),
            ("displayWindow", "box2i", window),
            ("lineOrder", "lineOrder", vec![0]),
            ("pixelAspectRatio", "float", one.clone()),
            ("screenWindowCenter", "v2f", words(&[0, 0])),
            ("screenWindowWidth", "float", one),
        ];
        let mut header = words(&MAGIC_AND_VERSION);
        for (name, kind, value) in attributes {
            header.extend([format!("{name}\0{kind}\0").into_bytes(), words(&[value.len() as u32]), value].concat());
        }
        header.push(0);
        let first_line = header.len() as u64 + 8 * u64::from(height);
        header.extend((0..u64::from(height)).flat_map(|y| (first_line + y * self.line_bytes() as u64).to_le_bytes()));
        header
    }

    /// Writes line `y` from interleaved pixels. If they are too few, the rest are zero.
    pub fn line(self, y: u32, pixels: &[f32], out: &mut [u8]) {
        const BATCH: usize = 256;
        let (start, data) = out.split_at_mut(8);
        start.copy_from_slice([y, self.data_bytes() as u32].map(u32::to_le_bytes).as_flattened());
        // A file holds each channel's samples together, by name, which is the reverse of RGBA.
        for (channel, data) in data.chunks_exact_mut(self.width as usize * self.sample_bytes()).rev().enumerate() {
            let (data, unused) = data.split_at_mut(pixels.len() / self.channels * self.sample_bytes());
            unused.fill(0);
            let (mut floats, mut halves) = ([0.0; BATCH], [f16::ZERO; BATCH]);
            for (pixels, data) in pixels.chunks(BATCH * self.channels).zip(data.chunks_mut(BATCH * self.sample_bytes()))
            {
                floats
                    .iter_mut()
                    .zip(pixels.chunks_exact(self.channels))
                    .for_each(|(out, pixel)| *out = pixel[channel]);
                if self.half {
                    halves.convert_from_f32_slice(&floats);
                    data.as_chunks_mut().0.iter_mut().zip(halves).for_each(|(out, half)| *out = half.to_le_bytes());
                } else {
                    data.as_chunks_mut().0.iter_mut().zip(floats).for_each(|(out, float)| *out = float.to_le_bytes());
                }
            }
        }
    }
}
