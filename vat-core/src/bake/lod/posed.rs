//! Geometry in several poses at once, so that what is judged is the animation and not one pose of it.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::ops::{Add, Mul, Sub};

use glam::{Vec3, Vec4, vec4};

/// The poses that simplification looks at.
pub const POSES: usize = 8;

/// A number in each pose. The compiler turns its loops into SIMD.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Each(pub [f32; POSES]);

/// A point or direction in each pose.
#[derive(Clone, Copy, Default)]
pub struct Posed(pub [Each; 3]);

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Each {
            type Output = Each;
            #[inline(always)]
            fn $method(self, other: Each) -> Each {
                Each(from_fn(|pose| self.0[pose].$method(other.0[pose])))
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);

impl Each {
    #[inline(always)]
    pub fn splat(number: f32) -> Each {
        Each([number; POSES])
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f32) -> f32) -> Each {
        Each(from_fn(|pose| change(self.0[pose])))
    }

    #[inline(always)]
    fn reduce(self, join: impl Fn(f32, f32) -> f32) -> f32 {
        let halves: [f32; 4] = from_fn(|pose| join(self.0[pose], self.0[pose + 4]));
        join(join(halves[0], halves[2]), join(halves[1], halves[3]))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.reduce(|a, b| a + b)
    }

    #[inline(always)]
    pub fn max(self) -> f32 {
        self.reduce(|a, b| if a > b { a } else { b })
    }
}

impl Sub for Posed {
    type Output = Posed;
    #[inline(always)]
    fn sub(self, Posed(other): Posed) -> Posed {
        Posed([self.0[0] - other[0], self.0[1] - other[1], self.0[2] - other[2]])
    }
}

impl Posed {
    #[inline(always)]
    pub fn zip(&self, other: &Posed, join: impl Fn(f32, f32) -> f32) -> Posed {
        Posed(from_fn(|axis| Each(from_fn(|pose| join(self.0[axis].0[pose], other.0[axis].0[pose])))))
    }

    pub fn at(&self, pose: usize) -> Vec3 {
        Vec3::from(from_fn(|axis| self.0[axis].0[pose]))
    }

    #[inline(always)]
    pub fn dot(&self, Posed(other): &Posed) -> Each {
        self.0[0] * other[0] + self.0[1] * other[1] + self.0[2] * other[2]
    }

    #[inline(always)]
    pub fn length(&self) -> Each {
        self.dot(self).map(f32::sqrt)
    }

    #[inline(always)]
    pub fn cross(&self, Posed([x, y, z]): &Posed) -> Posed {
        let [a, b, c] = self.0;
        Posed([b * *z - c * *y, c * *x - a * *z, a * *y - b * *x])
    }

    #[inline(always)]
    pub fn scaled(&self, by: Each) -> Posed {
        Posed([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }
}

/// A triangle, ready to say how near it passes to points.
pub struct Patch {
    origin: Posed,
    sides: [Posed; 2],
    /// Summed over the poses: the sides' dot product, and the squares of all three edges and of twice the area.
    across: f32,
    squares: Vec4,
    reciprocals: Vec4,
}

impl Patch {
    #[inline(always)]
    pub fn new(positions: &[Posed], [a, b, c]: [u32; 3]) -> Patch {
        let [a, b, c] = [&positions[a as usize], &positions[b as usize], &positions[c as usize]];
        let [u, v] = [*b - *a, *c - *a];
        let [uu, uv, vv] = [u.dot(&u).sum(), u.dot(&v).sum(), v.dot(&v).sum()];
        let squares = vec4(uu, vv, uu - 2.0 * uv + vv, uu * vv - uv * uv);
        let reciprocals = squares.max(Vec4::splat(1e-30)).recip();
        Patch { origin: *a, sides: [u, v], across: uv, squares, reciprocals }
    }

    #[inline(always)]
    pub fn normal(&self) -> Posed {
        self.sides[0].cross(&self.sides[1])
    }

    /// The one spot on the triangle that follows a point best over all poses, as shares of its two sides, and the
    /// square of the farthest that the two get apart. A fixed spot bounds the distance in any blend of poses too.
    #[inline(always)]
    pub fn nearest(&self, point: &Posed) -> ([f32; 2], f32) {
        let (offset, uv, [uu, vv, _, area]) = (*point - self.origin, self.across, self.squares.to_array());
        let (pu, pv) = (offset.dot(&self.sides[0]).sum(), offset.dot(&self.sides[1]).sum());
        let (s, t) = (vv * pu - uv * pv, uu * pv - uv * pu);
        // The best spot on each edge, and how much nearer than the first corner it is. Branches would be guessed wrong.
        let projections = vec4(pu, pv, pv - pu - uv + uu, 0.0);
        let along = (projections * self.reciprocals).clamp(Vec4::ZERO, Vec4::ONE);
        let gains = along * (2.0 * projections - along * self.squares) + vec4(0.0, 0.0, 2.0 * pu - uu, 0.0);
        let edge = select_unpredictable((gains.z > gains.x) & (gains.z > gains.y), 2, usize::from(gains.y > gains.x));
        let within = [s * self.reciprocals.w, t * self.reciprocals.w];
        let spots = [[along.x, 0.0], [0.0, along.y], [1.0 - along.z, along.z], within];
        let [s, t] = spots[select_unpredictable((s >= 0.0) & (t >= 0.0) & (s + t < area), 3, edge)];
        let miss = offset - self.sides[0].scaled(Each::splat(s)) - self.sides[1].scaled(Each::splat(t));
        ([s, t], miss.dot(&miss).max())
    }
}

/// Weighted squared distances to some planes, in each pose. Garland and Heckbert, "Surface Simplification Using
/// Quadric Error Metrics", 1997.
#[derive(Clone, Copy, Default)]
pub struct Quadric {
    terms: [Each; 10],
    weight: Each,
}

impl Quadric {
    /// The plane through `point`, weighted by the length of `normal`.
    #[inline(always)]
    pub fn plane(normal: &Posed, point: &Posed) -> Quadric {
        let weight = normal.length();
        let (Posed([x, y, z]), d) = (*normal, normal.dot(point).map(|distance| -distance));
        let inverse = weight.map(|length| 1.0 / if length > 1e-18 { length } else { 1e-18 });
        let (Posed([a, b, c]), e) = (normal.scaled(inverse), d * inverse);
        Quadric { terms: [a * x, b * y, c * z, a * y, a * z, b * z, a * d, b * d, c * d, e * d], weight }
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Quadric) {
        self.terms.iter_mut().zip(&other.terms).for_each(|(term, more)| *term = *term + *more);
        self.weight = self.weight + other.weight;
    }

    /// The same planes, with weights that sum to one.
    #[inline(always)]
    pub fn mean(mut self) -> Quadric {
        let share = self.weight.map(|weight| 1.0 / (weight + 1e-18));
        for term in &mut self.terms {
            *term = *term * share;
        }
        self
    }

    /// The weighted sum of squared distances to the planes, in the worst pose.
    #[inline(always)]
    pub fn error(&self, Posed([x, y, z]): &Posed) -> f32 {
        let ([xx, yy, zz, xy, xz, yz, dx, dy, dz, dd], x, y, z) = (self.terms, *x, *y, *z);
        let mixed = x * (xy * y + xz * z + dx) + y * (yz * z + dy) + z * dz;
        (xx * x * x + yy * y * y + zz * z * z + mixed + mixed + dd).max()
    }
}
