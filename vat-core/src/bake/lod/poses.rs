//! Picks the few poses that say the most about an animation.

use glam::Vec3;

use super::super::deviation::Gauge;
use super::super::model::Model;
use super::posed::POSES;
use crate::animate::Moment;
use crate::format::Encoding;

/// Rows that are considered, evenly spread.
const CANDIDATES: usize = 256;
/// Bones that are looked at, evenly spread.
const BONES: usize = 128;

/// Each is the pose whose shape is least like any picked before it. Where the model stands does not count.
pub fn pick(model: &Model, moments: &[Moment]) -> [Moment; POSES] {
    let gauge = Gauge::new(model, Encoding::Vertices);
    let candidates: Vec<_> = moments.iter().copied().step_by(moments.len().div_ceil(CANDIDATES)).collect();
    let mut shapes = Vec::new();
    model.matrices(&candidates, &model.bones, &mut |_, matrices, scalars| {
        let (mut shape, mut previous) = (Vec::new(), None::<[Vec3; 2]>);
        for bone in (0..matrices.len()).step_by(matrices.len().div_ceil(BONES)) {
            let ends =
                [gauge.boxes[bone].min, gauge.boxes[bone].max].map(|corner| matrices[bone].transform_point3(corner));
            let size = ends[0].distance(ends[1]);
            shape.push(size);
            // Neighbours in the list are mostly neighbours in the skeleton.
            shape.extend(
                previous.replace(ends).into_iter().flatten().flat_map(|other| ends.map(|end| end.distance(other))),
            );
            let scale = matrices[bone].x_axis.length();
            shape.extend(gauge.morph_reach[bone].iter().map(|&(scalar, reach)| scalars[scalar] * reach * scale));
        }
        shapes.push(shape);
    });

    let (mut next, mut novelty) = (0, vec![f32::INFINITY; shapes.len()]);
    std::array::from_fn(|_| {
        let picked = next;
        for (novelty, shape) in novelty.iter_mut().zip(&shapes) {
            *novelty = novelty.min(shape.iter().zip(&shapes[picked]).map(|(a, b)| (a - b) * (a - b)).sum());
        }
        next = (0..shapes.len()).max_by(|&a, &b| novelty[a].total_cmp(&novelty[b])).unwrap_or(0);
        candidates[picked]
    })
}
