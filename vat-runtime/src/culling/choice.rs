//! Which instances a view shows, and at which level of detail. `cull.wgsl` repeats this, function by function.
//!
//! Over budget, the error that is allowed rises in small steps. Each instance notes at which step it would drop each
//! level and what that would save, so one sweep over the sums finds the lowest step that fits, in the same frame.

use bytemuck::{Pod, Zeroable};
use vat_core::format::{Bounds, Lod};
use vat_core::glam::{Mat4, Vec2, Vec3, Vec4, vec2};

use super::Sight;
use crate::geometry::Level;

pub const LEVELS: usize = Lod::MOST as usize + 1;
/// The last step allows any error.
pub const STEPS: usize = 256;
/// A step is 4% more error, which moves few instances at a time.
const STEPS_PER_DOUBLING: f32 = 16.0;
/// In pixels. Steps that began at no error would never rise.
const LEAST_STEPPED_ERROR: f32 = 0.125;
/// Ruining the few nearest characters to save less than a sixteenth is not worth it.
const LEAST_OVER_COARSEST: f32 = 1.0625;
/// Stands for the size of an instance that reaches the eye.
const HUGE: f32 = 1e30;

/// The vertices saved at each step. The first entry has those that are left at the coarsest level instead.
pub type Savings = [u64; STEPS];

/// How one view judges one crowd: `Rule` in `cull.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Rule {
    /// The rows of the camera's matrix, as columns.
    rows: Mat4,
    half_size: Vec2,
    pixel_error: f32,
    stepped_error: f32,
    errors: [f32; LEVELS],
    /// Vertices at each level, never fewer than at a coarser one.
    costs: [u32; LEVELS],
    levels: u32,
    max_vertices: f32,
    padding: [u32; 2],
}

impl Rule {
    pub fn new(sight: &Sight, levels: &[Level]) -> Rule {
        let cost = |at| levels.iter().skip(at).map(|level| level.vertices).max().unwrap_or(0);
        Rule {
            rows: sight.world_to_clip.transpose(),
            half_size: Vec2::from(sight.size.map(|side| side as f32 / 2.0)),
            pixel_error: sight.pixel_error,
            stepped_error: sight.pixel_error.max(LEAST_STEPPED_ERROR),
            errors: std::array::from_fn(|at| levels.get(at).map_or(0.0, |level| level.error)),
            costs: std::array::from_fn(cost),
            levels: levels.len() as u32,
            max_vertices: sight.max_vertices as f32,
            padding: [0; 2],
        }
    }

    /// The most pixels that a unit of length in the model's box can span, or none if the box is out of sight.
    pub fn pixels_per_unit(&self, [a, b, c]: [Vec4; 3], bounds: Bounds) -> Option<f32> {
        // In the model's space, where its box is tight and its scale is accounted for.
        let rows = Mat4::from_cols(a, b, c, Vec4::W) * self.rows;
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| rows.col(at));
        let (centre, reach) = (bounds.centre().extend(1.0), (bounds.size() / 2.0).extend(0.0));
        let highest = |row: Vec4| row.dot(centre) + row.abs().dot(reach);
        if [w + x, w - x, w + y, w - y, z, w - z].into_iter().any(|side| highest(side) < 0.0) {
            return None;
        }
        let nearest = -highest(-w);
        if nearest <= 0.0 {
            return Some(HUGE);
        }
        // Away from the middle of the picture, a step in depth moves a point on the screen too.
        let gradient = |row: Vec4, half_size: f32| -> Vec3 {
            let outermost = if row.dot(centre) > 0.0 { highest(row) } else { -highest(-row) };
            (row - w * (outermost / nearest).clamp(-1.0, 1.0)).truncate() * (half_size / nearest)
        };
        let (across, up) = (gradient(x, self.half_size.x), gradient(y, self.half_size.y));
        let (wide, tall) = (across.dot(across), up.dot(up));
        Some(((wide + tall) / 2.0 + vec2((wide - tall) / 2.0, across.dot(up)).length()).sqrt().min(HUGE))
    }

    /// The first step that allows a level.
    fn step_for(&self, level: usize, pixels_per_unit: f32) -> usize {
        let error = self.errors[level] * pixels_per_unit;
        if error < self.pixel_error {
            return 0;
        }
        let step = (error / self.stepped_error).max(1.0).log2() * STEPS_PER_DOUBLING + 1.0;
        step.min((STEPS - 1) as f32) as usize
    }

    pub fn level(&self, pixels_per_unit: f32, step: usize) -> usize {
        (1..self.levels as usize).take_while(|&level| self.step_for(level, pixels_per_unit) <= step).count()
    }

    pub fn weigh(&self, pixels_per_unit: f32, savings: &mut Savings) {
        savings[0] += u64::from(self.costs[self.levels as usize - 1]);
        for level in 1..self.levels as usize {
            let step = self.step_for(level, pixels_per_unit);
            if step > 0 {
                savings[step] += u64::from(self.costs[level - 1] - self.costs[level]);
            }
        }
    }

    /// The lowest step that is within budget.
    pub fn settle(&self, savings: &Savings) -> usize {
        let mut vertices = savings[0] as f32;
        let allowed = self.max_vertices.max(vertices * LEAST_OVER_COARSEST);
        let is_needed = |&step: &usize| {
            vertices += savings[step] as f32;
            vertices > allowed
        };
        (1..STEPS).rev().find(is_needed).unwrap_or(0)
    }

    /// The error in pixels that a step allows.
    pub fn error_at(&self, step: usize) -> f32 {
        match step {
            0 => self.pixel_error,
            _ if step == STEPS - 1 => f32::INFINITY,
            _ => self.stepped_error * (step as f32 / STEPS_PER_DOUBLING).exp2(),
        }
    }
}
