//! The forms in which a game can hand over a transform.

use vat_core::format::Bounds;
use vat_core::glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

/// Anything that places an instance. Implement it for your own transform type.
pub trait Transform {
    /// The three rows of the affine matrix, each ending in its translation.
    fn rows(&self) -> [Vec4; 3];
}

impl Transform for [Vec4; 3] {
    #[inline]
    fn rows(&self) -> [Vec4; 3] {
        *self
    }
}

impl Transform for Mat4 {
    #[inline]
    fn rows(&self) -> [Vec4; 3] {
        let rows = self.transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis]
    }
}

impl Transform for Affine3A {
    #[inline]
    fn rows(&self) -> [Vec4; 3] {
        bytemuck::cast::<Affine3A, Mat4>(*self).rows()
    }
}

/// Four columns, as every maths library can give them.
impl Transform for [[f32; 4]; 4] {
    #[inline]
    fn rows(&self) -> [Vec4; 3] {
        Mat4::from_cols_array_2d(self).rows()
    }
}

/// A translation.
impl Transform for Vec3 {
    #[inline]
    fn rows(&self) -> [Vec4; 3] {
        Affine3A::from_translation(*self).rows()
    }
}

pub(crate) fn affine([x, y, z]: [Vec4; 3]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
}

#[inline]
pub(crate) fn is_mirrored(rows: [Vec4; 3]) -> bool {
    let [x, y, z] = rows.map(Vec3A::from_vec4);
    x.cross(y).dot(z) < 0.0
}

/// Gershgorin's bound on the most that a transform stretches anything. Exact unless it shears.
pub(crate) fn stretch(Affine3A { matrix3, .. }: Affine3A) -> f32 {
    ((matrix3.transpose() * matrix3).abs() * Vec3::ONE).max_element().sqrt()
}

/// The box round a transformed box.
pub(crate) fn moved(bounds: Bounds, by: Affine3A) -> Bounds {
    let (centre, reach) = (by.transform_point3(bounds.centre()), by.matrix3.abs() * (bounds.size() / 2.0));
    Bounds { min: centre - reach, max: centre + reach }
}
