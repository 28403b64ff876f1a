//! Up to sixteen triangles in structure-of-arrays layout, one in each SIMD lane.

use glam::Vec3;
use shaders_cpu::simd::{LANES, Row, Simd, Vector};
use shaders_cpu::surface::TriangleMesh;

#[derive(Clone, Debug, Default)]
pub struct TriangleBlock {
    /// Indexed by axis, then by vertex.
    pub coordinates: [[Row<f32>; 3]; 3],
    pub primitives: Row<u32>,
}

impl TriangleBlock {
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
