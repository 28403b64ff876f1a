//! The built-in shapes with flat faces. They span -1 to 1, wind outward, and are mapped like a cube.

use std::sync::LazyLock;

use glam::{DVec3, Vec3};
use shaders_cpu::surface::{Triangle, TriangleMesh, Vertex};

use super::{Mesh, MeshData};

/// The corners of the cube. Bits 0, 1 and 2 of an index say whether x, y and z are positive.
fn cube_corner(index: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| if index >> axis & 1 == 1 { 1.0 } else { -1.0 }))
}

const BASE: &[u32] = &[0, 1, 5, 4];
const PLUS_X: &[u32] = &[1, 3, 7, 5];
const TOP: &[u32] = &[2, 6, 7, 3];
const PLUS_Z: &[u32] = &[4, 5, 7, 6];

impl Mesh {
    /// The cube from -1 to 1. Its material slots number its sides: +X, -X, +Y, -Y, +Z, -Z.
    pub fn cube() -> Self {
        static CUBE: LazyLock<Mesh> = LazyLock::new(|| {
            from_faces(&[PLUS_X, &[0, 4, 6, 2], TOP, BASE, PLUS_Z, &[0, 2, 3, 1]], cube_corner)
        });
        CUBE.clone()
    }

    /// Half of that cube: a slope that rises toward +X.
    pub fn ramp() -> Self {
        static RAMP: LazyLock<Mesh> =
            LazyLock::new(|| from_faces(&[PLUS_X, &[0, 4, 7, 3], BASE, &[4, 5, 7], &[0, 3, 1]], cube_corner));
        RAMP.clone()
    }

    /// The base of that cube, with an apex at y = 1.
    pub fn pyramid() -> Self {
        const APEX: u32 = 2;
        static PYRAMID: LazyLock<Mesh> = LazyLock::new(|| {
            let corner = |index| if index == APEX { Vec3::Y } else { cube_corner(index) };
            from_faces(&[&[5, 1, APEX], &[0, 4, APEX], BASE, &[4, 5, APEX], &[1, 0, APEX]], corner)
        });
        PYRAMID.clone()
    }

    /// The square from -1 to 1 in the XY plane.
    pub fn square_xy() -> Self {
        static SQUARE: LazyLock<Mesh> =
            LazyLock::new(|| from_faces(&[PLUS_Z], |index| cube_corner(index).with_z(0.0)));
        SQUARE.clone()
    }

    /// The square from -1 to 1 in the XZ plane.
    pub fn square_xz() -> Self {
        static SQUARE: LazyLock<Mesh> =
            LazyLock::new(|| from_faces(&[TOP], |index| cube_corner(index).with_y(0.0)));
        SQUARE.clone()
    }
}

fn from_faces(faces: &[&[u32]], corner: impl Fn(u32) -> Vec3) -> Mesh {
    let mut mesh = TriangleMesh { is_convex: faces.len() > 1, ..TriangleMesh::default() };
    for (material, face) in (0..).zip(faces) {
        let first = mesh.vertices.len() as u32;
        mesh.vertices
            .extend(face.iter().map(|&index| Vertex { position: corner(index), ..Vertex::default() }));
        let fan = (first + 2..mesh.vertices.len() as u32).map(|last| [first, last - 1, last]);
        mesh.triangles.extend(fan.map(|corners| Triangle { corners, material }));
    }
    mesh.extent = mesh.vertices.iter().fold(Vec3::ZERO, |extent, vertex| extent.max(vertex.position.abs()));
    Mesh { data: MeshData::new(mesh).into(), center: DVec3::ZERO, unit: 1.0 }
}
