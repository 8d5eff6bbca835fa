//! A camera that circles a point.

use vat_core::format::Bounds;
use vat_core::glam::camera::rh::proj::directx::perspective_infinite_reverse;
use vat_core::glam::{EulerRot, Mat4, Quat, Vec2, Vec3, vec3};

const FIELD_OF_VIEW: f32 = 0.5;
/// From just above the floor to almost straight down.
const PITCHES: (f32, f32) = (0.02, 1.55);

#[derive(Clone, Copy, PartialEq)]
pub struct Orbit {
    pub target: Vec3,
    pub distance: f32,
    /// The picture's width over its height.
    pub aspect: f32,
    yaw: f32,
    pitch: f32,
}

impl Default for Orbit {
    fn default() -> Orbit {
        Orbit { target: Vec3::ZERO, distance: 1.0, aspect: 1.0, yaw: 0.3, pitch: 0.42 }
    }
}

impl Orbit {
    /// With reversed depth.
    pub fn world_to_clip(&self) -> Mat4 {
        let to_camera = Mat4::from_translation(Vec3::NEG_Z * self.distance)
            * Mat4::from_quat(self.rotation().inverse())
            * Mat4::from_translation(-self.target);
        perspective_infinite_reverse(FIELD_OF_VIEW, self.aspect, self.distance / 100.0) * to_camera
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// Comes as near as it can with all the points in the picture, whatever their units.
    pub fn frame(&mut self, points: &[Vec3]) {
        let (bounds, rotation) = (Bounds::around(points.iter().copied()), self.rotation());
        let slope = vec3(self.aspect, 1.0, 0.0) * (FIELD_OF_VIEW / 2.0).tan() * 0.97;
        // Each side of the view's pyramid touches a point; the apex is where the sides meet.
        let turned = points.iter().map(|&point| rotation.inverse() * (point - bounds.centre()));
        let sides = turned.map(|point| Bounds { min: point - slope * point.z, max: point + slope * point.z });
        let sides = sides.fold(Bounds::EMPTY, Bounds::union);
        self.distance = (sides.size() / slope / 2.0).truncate().max_element().max(super::size(bounds) * 0.1);
        self.target = bounds.centre() + rotation * sides.centre().with_z(0.0);
    }

    /// `drag` is in heights of the picture, with y down, as it is in [`Orbit::pan`].
    pub fn turn(&mut self, drag: Vec2) {
        self.yaw -= drag.x * 4.0;
        self.pitch = (self.pitch + drag.y * 3.0).clamp(PITCHES.0, PITCHES.1);
    }

    /// Moves so that the target follows the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        let height = 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan();
        self.target += self.rotation() * vec3(-drag.x, drag.y, 0.0) * height;
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::showcase::corners;

    #[test]
    fn a_framed_box_fills_the_picture_whatever_its_units() {
        for (scale, aspect) in [(1e-3, 0.5), (1.0, 1.0), (1e4, 2.0)] {
            let points = corners(Bounds { min: vec3(3.0, 0.0, -9.0) * scale, max: vec3(8.0, 2.0, 1.0) * scale });
            let mut orbit = Orbit { aspect, ..Orbit::default() };
            orbit.frame(&points);
            let seen = points.map(|point| orbit.world_to_clip().project_point3(point));
            let farthest = seen.iter().map(|point| point.truncate().abs().max_element()).fold(0.0, f32::max);
            assert!((0.9..1.0).contains(&farthest), "{farthest} at a scale of {scale}");
            assert!(seen.iter().all(|point| (0.0..1.0).contains(&point.z)));
        }
    }
}
