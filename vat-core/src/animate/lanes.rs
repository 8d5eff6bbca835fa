//! Vectors and matrices with one moment in each SIMD lane.
//!
//! Nothing here fuses a multiplication with an addition, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

/// One number for each lane of the CPU's widest vector.
pub type Floats<S> = <S as Simd>::f32s;

/// The lanes of the widest vector on any CPU. Work is cut into multiples of it.
pub const MOST_LANES: usize = 16;

#[derive(Clone, Copy)]
pub struct Vector<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

/// An affine transform, by columns.
#[derive(Clone, Copy)]
pub struct Matrix<S: Simd> {
    pub x: Vector<S>,
    pub y: Vector<S>,
    pub z: Vector<S>,
    pub translation: Vector<S>,
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::<S>::splat(simd, value)
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Vector { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = value.into();
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Vector {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn scaled(self, by: Floats<S>) -> Self {
        Vector { x: self.x * by, y: self.y * by, z: self.z * by }
    }

    /// Of unit length, or not a number. It takes two steps, because the square of a shrunken part's normal underflows.
    #[inline(always)]
    pub fn unit(self) -> Self {
        let one = splat(self.x.token(), 1.0);
        let scaled = self.scaled(one / self.x.abs().max(self.y.abs()).max(self.z.abs()).max(f32::MIN_POSITIVE));
        scaled.scaled(one / scaled.dot(scaled).sqrt())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Vector { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Vector { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Vector { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Vector { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Vector { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }
}

impl<S: Simd> Matrix<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: &Affine3A) -> Self {
        Matrix {
            x: Vector::splat(simd, value.x_axis.into()),
            y: Vector::splat(simd, value.y_axis.into()),
            z: Vector::splat(simd, value.z_axis.into()),
            translation: Vector::splat(simd, value.translation.into()),
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Affine3A {
        let (x, y, z) = (self.x.lane(lane), self.y.lane(lane), self.z.lane(lane));
        Affine3A::from_cols(x.into(), y.into(), z.into(), self.translation.lane(lane).into())
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: &Affine3A) {
        self.x.set_lane(lane, value.x_axis.into());
        self.y.set_lane(lane, value.y_axis.into());
        self.z.set_lane(lane, value.z_axis.into());
        self.translation.set_lane(lane, value.translation.into());
    }

    #[inline(always)]
    pub fn direction(&self, vector: Vector<S>) -> Vector<S> {
        self.x.scaled(vector.x) + self.y.scaled(vector.y) + self.z.scaled(vector.z)
    }

    #[inline(always)]
    pub fn point(&self, point: Vector<S>) -> Vector<S> {
        self.direction(point) + self.translation
    }

    /// The transform that applies `inner` and then `self`.
    #[inline(always)]
    pub fn after(&self, inner: &Self) -> Self {
        Matrix {
            x: self.direction(inner.x),
            y: self.direction(inner.y),
            z: self.direction(inner.z),
            translation: self.point(inner.translation),
        }
    }

    #[inline(always)]
    pub fn scaled(&self, by: Floats<S>) -> Self {
        let translation = self.translation.scaled(by);
        Matrix { x: self.x.scaled(by), y: self.y.scaled(by), z: self.z.scaled(by), translation }
    }

    /// `self + other * by`.
    #[inline(always)]
    pub fn plus_scaled(&self, other: &Self, by: Floats<S>) -> Self {
        Matrix {
            x: self.x + other.x.scaled(by),
            y: self.y + other.y.scaled(by),
            z: self.z + other.z.scaled(by),
            translation: self.translation + other.translation.scaled(by),
        }
    }

    /// An upper bound on how much this stretches any direction.
    #[inline(always)]
    pub fn norm(&self) -> Floats<S> {
        (self.x.dot(self.x) + self.y.dot(self.y) + self.z.dot(self.z)).sqrt()
    }

    /// A normal through the inverse transpose, up to a positive factor, which takes no division.
    #[inline(always)]
    pub fn normal(&self, normal: Vector<S>) -> Vector<S> {
        let side = self.x.cross(self.y);
        let turned = self.z.cross(self.x.scaled(normal.y) - self.y.scaled(normal.x)) + side.scaled(normal.z);
        turned.scaled(splat(side.x.token(), 1.0).copysign(side.dot(self.z)))
    }
}
