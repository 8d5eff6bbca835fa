//! How numbers are packed into RGBA16 texels.
//!
//! Normals are octahedral: Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors", 2014.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Bounds;

/// Four 16-bit channels. For a vertex: x, y, z and the normal.
pub type Texel = [u16; 4];

/// The value that stands for the top of a range.
pub(crate) const FULL: f32 = 65535.0;
/// The value that stands for 0 in a signed channel. It lies on a step, so a collapsed bone stays collapsed.
pub(crate) const SIGNED_ZERO: f32 = 32768.0;
/// The steps from 0 to 1 in a signed channel.
pub(crate) const SIGNED_ONE: f32 = 32767.0;
/// The byte that stands for 0 in a normal. It lies on a step, so the six axes are exact.
pub(crate) const NORMAL_ZERO: f32 = 128.0;
/// The steps from 0 to 1 in a normal's byte.
pub(crate) const NORMAL_ONE: f32 = 127.0;

/// The steps in a unit of length along each axis of `bounds`; 0 along an axis with no extent.
pub(crate) fn steps_per_unit(bounds: Bounds) -> Vec3 {
    (FULL / bounds.size()).map(|steps| if steps.is_finite() { steps } else { 0.0 })
}

/// A point as fractions of `bounds`.
pub fn pack_position(position: Vec3, bounds: Bounds) -> [u16; 3] {
    ((position - bounds.min) * steps_per_unit(bounds) + 0.5).to_array().map(|steps| steps as u16)
}

/// The point that fractions of `bounds` stand for.
pub fn unpack_position(packed: [u16; 3], bounds: Bounds) -> Vec3 {
    bounds.min + Vec3::from(packed.map(f32::from)) / FULL * bounds.size()
}

/// A number from -1 to 1.
pub(crate) fn pack_signed(value: f32) -> u16 {
    (value.clamp(-1.0, 1.0) * SIGNED_ONE + (SIGNED_ZERO + 0.5)) as u16
}

/// The number from -1 to 1 that a channel stands for.
pub(crate) fn unpack_signed(packed: u16) -> f32 {
    (f32::from(packed) - SIGNED_ZERO) / SIGNED_ONE
}

/// A direction of any length. Zero becomes +Z.
pub fn pack_normal(normal: Vec3) -> u16 {
    let flat = normal.xy() / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    let folded = if normal.z < 0.0 { fold(flat) } else { flat };
    u16::from_be_bytes((folded * NORMAL_ONE + (NORMAL_ZERO + 0.5)).to_array().map(|steps| steps as u8))
}

/// The unit vector that a channel stands for.
pub fn unpack_normal(packed: u16) -> Vec3 {
    let flat = (Vec2::from(packed.to_be_bytes().map(f32::from)) - NORMAL_ZERO) / NORMAL_ONE;
    let z = 1.0 - flat.abs().element_sum();
    if z < 0.0 { fold(flat) } else { flat }.extend(z).normalize()
}

/// Swaps the octahedron's lower half with the corners of the square.
fn fold(flat: Vec2) -> Vec2 {
    (1.0 - Vec2::new(flat.y, flat.x).abs()) * flat.signum()
}
