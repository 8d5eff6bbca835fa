//! Finds the triangles near a place in the first pose. Neighbours in their list share a box, so nothing is sorted.

use std::ops::ControlFlow;

use glam::Vec3A;

use super::posed::Posed;
use super::surface::Triangle;

const BRANCHES: usize = 8;
/// A search gives up after so many boxes, or a heap of large triangles would take quadratic time.
const PATIENCE: usize = 512;

type Corners = [Vec3A; 2];

/// A box for each triangle, then one for each few of those, and so on.
pub struct BoxTree(Vec<Vec<Corners>>);

fn union(boxes: &[Corners]) -> Corners {
    boxes.iter().fold(boxes[0], |[low, high], other| [low.min(other[0]), high.max(other[1])])
}

impl BoxTree {
    pub fn new(positions: &[Posed], triangles: &[Triangle]) -> BoxTree {
        let around = |own: &Triangle| union(&own.points.map(|point| [positions[point as usize].at(0).into(); 2]));
        let above = |tier: &Vec<Corners>| (tier.len() > BRANCHES).then(|| tier.chunks(BRANCHES).map(union).collect());
        BoxTree(std::iter::successors(Some(triangles.iter().map(around).collect()), above).collect())
    }

    /// Visits the number of each triangle whose box meets the one between two points. Says if it saw them all.
    #[inline(always)]
    pub fn search(&self, [a, b]: Corners, mut visit: impl FnMut(usize) -> ControlFlow<()>) -> bool {
        let (low, high) = (a.min(b), a.max(b));
        // Each entry is a tier and the first of some boxes in it. No mesh has more than eleven tiers.
        let (mut stack, mut waiting) = ([(self.0.len() as u32 - 1, 0u32); 12 * BRANCHES], 1);
        for _ in 0..PATIENCE / BRANCHES {
            let Some(&(tier, first)) = stack[..waiting].last() else { return true };
            waiting -= 1;
            let boxes = (0..BRANCHES).zip(&self.0[tier as usize][first as usize..]);
            let mut met = boxes
                .fold(0u32, |met, (bit, own)| met | u32::from((own[0].cmple(high) & own[1].cmpge(low)).all()) << bit);
            while met != 0 {
                let number = first + met.trailing_zeros();
                met &= met - 1;
                if tier > 0 {
                    (stack[waiting], waiting) = ((tier - 1, number * BRANCHES as u32), waiting + 1);
                } else if visit(number as usize).is_break() {
                    return false;
                }
            }
        }
        false
    }
}
