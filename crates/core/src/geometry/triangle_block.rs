//! Up to sixteen triangles in structure-of-arrays layout, one in each SIMD lane.

use glam::{DVec3, Vec3};
use shaders_cpu::ray::Transform;
use shaders_cpu::simd::{LANES, Mask, Row, Simd, Vector};
use shaders_cpu::surface::TriangleMesh;

#[derive(Clone, Debug, Default)]
pub struct TriangleBlock {
    /// Indexed by axis, then by vertex.
    pub coordinates: [[Row<f32>; 3]; 3],
    pub primitives: Row<u32>,
}

/// The eye in an object's space.
#[derive(Clone, Copy, Debug)]
pub struct LocalEye {
    pub position: Vec3,
    /// The size of the terms that `position` was summed from, to which its rounding error is proportional.
    magnitude: Vec3,
}

impl LocalEye {
    pub fn new(transform: &Transform, eye: DVec3) -> Self {
        let offset = transform.offset_of(eye);
        Self {
            position: transform.object_from_world * offset,
            magnitude: transform.object_from_world.abs() * offset.abs(),
        }
    }
}

impl TriangleBlock {
    /// The triangles whose plane holds the eye, to within rounding. They are seen edge on and cover nothing. If they were
    /// drawn, rounding would put the eye on one side, and they would cover half the picture at a depth of about zero.
    #[inline(always)]
    pub fn edge_on<S: Simd>(&self, simd: S, eye: &LocalEye) -> Mask<S> {
        let first = self.corners(simd, 0);
        let [a, b] = [self.corners(simd, 1) - first, self.corners(simd, 2) - first];
        let normal = a.cross(b);
        let [p, q] = [a.abs(), b.abs()];
        let normal_terms = Vector::new(p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x);
        let to_first = first - eye.position;
        let error = normal.abs().dot(first.abs() + eye.magnitude) + normal_terms.dot(to_first.abs());
        normal.dot(to_first).abs().le(error * (2.0 * f32::EPSILON))
    }
    /// Lanes past the last of `primitives` hold zeros; the owner keeps the count.
    pub fn new(mesh: &TriangleMesh, primitives: impl Iterator<Item = u32>) -> Self {
        let mut block = Self::default();
        for (lane, primitive) in (0..LANES).zip(primitives) {
            block.primitives.0[lane] = primitive;
            for (corner, position) in mesh.positions(primitive as usize).into_iter().enumerate() {
                for axis in 0..3 {
                    block.coordinates[axis][corner].0[lane] = position[axis];
                }
            }
        }
        block
    }

    /// The minimum and maximum corners of the bounds of its first `count` triangles.
    pub fn bounds(&self, count: usize) -> [Vec3; 2] {
        let values =
            |axis: usize| self.coordinates[axis].iter().flat_map(|corner| &corner.0[..count]).copied();
        let min = [0, 1, 2].map(|axis| values(axis).fold(f32::MAX, f32::min));
        let max = [0, 1, 2].map(|axis| values(axis).fold(f32::MIN, f32::max));
        [min.into(), max.into()]
    }

    /// One corner of every triangle.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, corner: usize) -> Vector<S> {
        let [x, y, z] = &self.coordinates;
        Vector::new(simd.floats(x[corner].0), simd.floats(y[corner].0), simd.floats(z[corner].0))
    }
}
