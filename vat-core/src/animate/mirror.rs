//! When a scale turns a part inside out.

use glam::Vec3;

use super::keys::Place;
use crate::import::scene::{Interpolation, Keys};

/// -1 for a scale that mirrors; nothing for one that flattens, which has no inside.
pub fn handedness(scale: Vec3) -> Option<f32> {
    // A part that is scaled away often ends a hair below zero.
    const FLAT: f32 = 1e-6;
    (scale.abs().min_element() > FLAT).then(|| scale.signum().element_product())
}

/// When a scale channel mirrors, as steps of 1 and -1.
pub fn mirror_keys(scale: &Keys) -> Option<Keys> {
    let (mut times, mut values, mut shares) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |time: f32, value: Vec3| {
        if let Some(sign) = handedness(value).filter(|sign| values.last() != Some(sign)) {
            times.push(time);
            values.push(sign);
        }
    };
    add(scale.times[0], Vec3::from_slice(scale.value(0)));
    // A spline can pass through zero and come back between two keys.
    let pieces = if scale.interpolation == Interpolation::CubicSpline { 8 } else { 1 };
    for key in 0..scale.times.len() {
        let next = (key + 1).min(scale.times.len() - 1);
        let at = |share: f32| Vec3::from([0, 1, 2].map(|axis| scale.component(Place { key, next, share }, axis)));
        shares.clear();
        shares.extend([0.0, 1.0]);
        for piece in 0..pieces {
            let [from, to] = [piece, piece + 1].map(|end| end as f32 / pieces as f32);
            let signs = at(from).signum() * at(to).signum();
            shares.extend((0..3).filter(|&axis| signs[axis] < 0.0).map(|axis| zero(|share| at(share)[axis], from, to)));
        }
        shares.sort_by(f32::total_cmp);
        let (start, end) = (scale.times[key], scale.times[next]);
        for stretch in shares.windows(2) {
            add(start.max(start + (end - start) * stretch[0]).min(end), at(stretch[0].midpoint(stretch[1])));
        }
    }
    (!times.is_empty()).then_some(Keys { interpolation: Interpolation::Step, width: 1, times, values })
}

/// Where a function changes sign between two shares, by bisection.
fn zero(function: impl Fn(f32) -> f32, mut from: f32, mut to: f32) -> f32 {
    let sign = function(from).signum();
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = from.midpoint(to);
        if function(middle) * sign > 0.0 { from = middle } else { to = middle }
    }
    to
}

/// A scale at the moment that it mirrors, on the side of zero that `sign` says. Rounding can leave it on the other,
/// and its normals would then be reversed in a row that playback blends with.
pub fn on_side(mut scale: Vec3, sign: f32) -> Vec3 {
    // As far from zero as a time in 32 bits leaves a scale that flips within a frame, minutes into a clip.
    const ROUNDED: f32 = 1e-3;
    let axis = scale.abs().min_position();
    if scale[axis].abs() < ROUNDED {
        scale[axis] *= scale.signum().element_product() * sign;
    }
    scale
}
