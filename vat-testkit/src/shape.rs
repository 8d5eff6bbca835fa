//! Geometry, to put in a model or to state an answer with.

use glam::{Mat4, Vec2, Vec3, vec3};

/// Counter-clockwise triangles. Attributes that are empty are not written.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// One a vertex.
    pub positions: Vec<Vec3>,
    /// One a vertex.
    pub normals: Vec<Vec3>,
    /// Three a triangle.
    pub indices: Vec<u32>,
    /// Each set has one a vertex.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// For each vertex, any number of `(joint, weight)`.
    pub influences: Vec<Vec<(u16, f32)>>,
    /// For each morph target, its offsets of positions and of normals.
    pub morphs: Vec<(Vec<Vec3>, Vec<Vec3>)>,
}

impl Shape {
    /// The triangle with corners at the origin, X and Y, which faces +Z.
    pub fn triangle() -> Self {
        let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
        Self { positions, normals: vec![Vec3::Z; 3], indices: vec![0, 1, 2], ..Self::default() }
    }

    /// A flat-shaded cube of side 1 around the origin: 24 vertices.
    pub fn cube() -> Self {
        let mut cube = Self::default();
        for normal in [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z] {
            let u = vec3(normal.y, normal.z, normal.x);
            let v = normal.cross(u);
            let first = cube.positions.len() as u32;
            cube.positions.extend([-u - v, u - v, u + v, v - u].map(|corner| (normal + corner) / 2.0));
            cube.normals.extend([normal; 4]);
            cube.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
        cube
    }

    /// A zigzag of `vertices` (3 or more) facing +Z: vertex `i` is at x = `i / vertices`, y = 1 if `i` is odd, else 0.
    pub fn ribbon(vertices: u32) -> Self {
        Self {
            positions: (0..vertices).map(|i| vec3(i as f32 / vertices as f32, (i % 2) as f32, 0.0)).collect(),
            normals: vec![Vec3::Z; vertices as usize],
            indices: (0..vertices - 2).flat_map(|i| [i + 1 - i % 2, i + i % 2, i + 2]).collect(),
            ..Self::default()
        }
    }

    /// Moves positions and normals. A mirror reverses the winding, so that faces still point outwards.
    pub fn transformed(mut self, matrix: Mat4) -> Self {
        let normal_matrix = matrix.inverse().transpose();
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        self.normals.iter_mut().for_each(|normal| *normal = normal_matrix.transform_vector3(*normal).normalize());
        if matrix.determinant() < 0.0 {
            self.indices.chunks_mut(3).for_each(<[u32]>::reverse);
        }
        self
    }

    /// Moves every vertex by `offset`.
    pub fn moved(self, offset: Vec3) -> Self {
        self.transformed(Mat4::from_translation(offset))
    }

    /// Adds another shape's positions, normals and triangles.
    pub fn and(mut self, other: &Shape) -> Self {
        let first = self.positions.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.positions.extend(&other.positions);
        self.normals.extend(&other.normals);
        self
    }

    /// Gives each vertex the `(joint, weight)` pairs that `influences` returns for its position.
    pub fn weighted(mut self, influences: impl FnMut(Vec3) -> Vec<(u16, f32)>) -> Self {
        self.influences = self.positions.iter().copied().map(influences).collect();
        self
    }

    /// Adds a morph target that moves each vertex by `offset` of its position, and leaves normals alone.
    pub fn morphed(mut self, offset: impl FnMut(Vec3) -> Vec3) -> Self {
        self.morphs.push((self.positions.iter().copied().map(offset).collect(), Vec::new()));
        self
    }

    /// Adds a UV set computed from positions.
    pub fn mapped(mut self, uv: impl FnMut(Vec3) -> Vec2) -> Self {
        self.uv_sets.push(self.positions.iter().copied().map(uv).collect());
        self
    }
}
