//! Geometry for the tests of both renderers.

use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3};
use shaders_cpu::material::Material;
use shaders_cpu::ray::Transform;
use shaders_cpu::surface::{Primitive, Shape, Triangle, TriangleMesh, Vertex};

use super::{Instance, Owner};

/// An opaque instance of these triangles at the origin.
pub fn soup(triangles: &[[Vec3; 3]], world_from_object: DMat3) -> Instance {
    let corners = triangles.as_flattened();
    let mesh = TriangleMesh {
        vertices: corners.iter().map(|&position| Vertex { position, ..Vertex::default() }).collect(),
        triangles: (0..corners.len() as u32)
            .step_by(3)
            .map(|first| Triangle { corners: [first, first + 1, first + 2], material: 0 })
            .collect(),
        extent: corners.iter().fold(Vec3::ZERO, |extent, corner| extent.max(corner.abs())),
        ..TriangleMesh::default()
    };
    let transform = Transform::new(world_from_object, DVec3::ZERO);
    let materials = [Material::plain(Vec3::ONE)];
    Instance::new(Primitive::new(Shape::Mesh(Arc::new(mesh)), transform, materials.into()), Owner::Ground)
}

/// A point in the cube from -1 to 1.
pub fn random_point(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}
