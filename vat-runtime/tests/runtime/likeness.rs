//! How alike two pictures with clear backgrounds are.

use vat_runtime::offscreen::RgbaImage;

#[derive(Debug)]
pub struct Likeness {
    /// The pixels that both cover.
    pub covered: usize,
    /// The pixels that one covers and that are not beside any that the other covers.
    pub strays: usize,
    /// In the worst channel of the pixels that both cover, of 255.
    pub mean_difference: f32,
    /// The share of those pixels that differ by more than a quarter of the range.
    pub far_off: f32,
}

impl Likeness {
    pub fn new(a: &RgbaImage, b: &RgbaImage) -> Likeness {
        let strays = |own: &RgbaImage, other: &RgbaImage| {
            let covers = |x, y| other.get_pixel_checked(x, y).is_some_and(|pixel| pixel[3] > 0);
            let beside =
                |x: u32, y: u32| (0..9).any(|at| covers((x + at % 3).wrapping_sub(1), (y + at / 3).wrapping_sub(1)));
            own.enumerate_pixels().filter(|&(x, y, pixel)| pixel[3] > 0 && !beside(x, y)).count()
        };
        let both = a.pixels().zip(b.pixels()).filter(|(a, b)| a[3] > 0 && b[3] > 0);
        let differences: Vec<u8> = both.map(|(a, b)| (0..3).map(|at| a[at].abs_diff(b[at])).fold(0, u8::max)).collect();
        let mean =
            |of: fn(u8) -> u64| differences.iter().copied().map(of).sum::<u64>() as f32 / differences.len() as f32;
        Likeness {
            covered: differences.len(),
            strays: strays(a, b) + strays(b, a),
            mean_difference: mean(u64::from),
            far_off: mean(|difference| (difference > 64).into()),
        }
    }
}
