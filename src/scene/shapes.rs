//! The built-in shapes with flat faces. They span -1..1, wind outward, and are mapped like a cube.

use std::sync::{Arc, LazyLock};

use glam::Vec3;
use shaders_cpu::surface::{Triangle, TriangleMesh, Vertex};

type Shared = LazyLock<Arc<TriangleMesh>>;

/// The corners of the cube. Bits 0, 1 and 2 of an index say whether x, y and z are positive.
fn cube_corner(index: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| if index >> axis & 1 == 1 { 1.0 } else { -1.0 }))
}

const BASE: &[u32] = &[0, 1, 5, 4];
const PLUS_X: &[u32] = &[1, 3, 7, 5];
const TOP: &[u32] = &[2, 6, 7, 3];
const PLUS_Z: &[u32] = &[4, 5, 7, 6];

/// Its triangles' materials number its sides: +X, -X, +Y, -Y, +Z, -Z.
pub static CUBE: Shared =
    LazyLock::new(|| mesh(&[PLUS_X, &[0, 4, 6, 2], TOP, BASE, PLUS_Z, &[0, 2, 3, 1]], cube_corner));

pub static RAMP: Shared =
    LazyLock::new(|| mesh(&[PLUS_X, &[0, 4, 7, 3], BASE, &[4, 5, 7], &[0, 3, 1]], cube_corner));

pub static PYRAMID: Shared = LazyLock::new(|| {
    const APEX: u32 = 2;
    let corner = |index| if index == APEX { Vec3::Y } else { cube_corner(index) };
    mesh(&[&[5, 1, APEX], &[0, 4, APEX], BASE, &[4, 5, APEX], &[1, 0, APEX]], corner)
});

/// The square in the XY plane.
pub static UPRIGHT_SQUARE: Shared = LazyLock::new(|| mesh(&[PLUS_Z], |index| cube_corner(index).with_z(0.0)));

/// The square in the XZ plane.
pub static LEVEL_SQUARE: Shared = LazyLock::new(|| mesh(&[TOP], |index| cube_corner(index).with_y(0.0)));

/// Whether a mesh is one of these that is convex and has an inside.
pub fn is_solid(mesh: &Arc<TriangleMesh>) -> bool {
    [&CUBE, &PYRAMID, &RAMP].into_iter().any(|shape| Arc::ptr_eq(mesh, shape))
}

fn mesh(faces: &[&[u32]], corner: impl Fn(u32) -> Vec3) -> Arc<TriangleMesh> {
    let mut mesh = TriangleMesh::default();
    for (material, face) in (0..).zip(faces) {
        let first = mesh.vertices.len() as u32;
        mesh.vertices
            .extend(face.iter().map(|&index| Vertex { position: corner(index), ..Vertex::default() }));
        let fan = (first + 2..mesh.vertices.len() as u32).map(|last| [first, last - 1, last]);
        mesh.triangles.extend(fan.map(|corners| Triangle { corners, material }));
    }
    mesh.extent = mesh.vertices.iter().fold(Vec3::ZERO, |extent, vertex| extent.max(vertex.position.abs()));
    Arc::new(mesh)
}
