//! A world's shapes, meshes and platform as instances.

use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;

use shaders_cpu::material::Material;
use shaders_cpu::ray::Transform;
use shaders_cpu::surface::{Primitive, Quadric, Shape};

use super::World;
use crate::assets::Geometry;
use crate::motion::{ObjectState, WorldSnapshot};
use crate::scene::{Instance, Owner};
use crate::world::Object;

impl World {
    pub(crate) fn instances(&self, snapshot: &WorldSnapshot, platform: bool) -> Arc<[Instance]> {
        let objects =
            self.description.objects.par_iter().zip(&snapshot.objects).enumerate().with_min_len(1024);
        let of_object = |(index, (object, state))| self.parts(object, state, Owner::Object(index as u32));
        let mut instances: Vec<Instance> = objects.filter_map(of_object).flatten_iter().collect();
        instances.par_extend(
            (0..snapshot.placement_poses.len()).into_par_iter().with_min_len(1024).flat_map_iter(|index| {
                let parts = snapshot.parts(&self.description, &self.assets, index);
                parts
                    .filter_map(move |(part, state)| self.parts(part, &state, Owner::Placement(index as u32)))
                    .flatten()
            }),
        );
        instances.extend(self.ground().iter().cloned());
        instances.extend(self.platform(snapshot).filter(|_| platform));
        instances.extend(snapshot.viewer.into_iter().flat_map(figure));
        instances.retain(|instance| instance.opacity > 0.0);
        instances.into()
    }

    fn platform(&self, snapshot: &WorldSnapshot) -> Option<Instance> {
        let platform = &self.description.platform;
        let geometry = Geometry::of_platform(platform);
        let placement = geometry.pose(snapshot.platform, DMat3::IDENTITY, DVec3::ONE).placement()?;
        let model = Primitive::new(
            geometry.shape,
            placement,
            [self.material_for(platform.floor.color, &platform.material_desc, 0.0)].into(),
        );
        Some(Instance {
            opacity: platform.floor.color.opacity() as f32,
            depth_bias: Instance::COPLANAR_BIAS,
            ..Instance::new(model, Owner::Platform)
        })
    }

    /// One instance for an object, and one more for each see-through material of a mesh.
    fn parts(&self, object: &Object, state: &ObjectState, owner: Owner) -> Option<Vec<Instance>> {
        let solid = object.solid().filter(|_| state.visible)?;
        let geometry = Geometry::of(solid, &self.assets)?;
        let placement = geometry.pose(state.position, state.rotation, state.scale).placement()?;
        let materials = self.materials(solid, state.color, object.common.color_fade as f32);
        let instance = |shape: Shape, opacity: f64| Instance {
            opacity: (state.color.opacity() * opacity) as f32,
            casts_shadow: object.common.cast_shadow,
            ..Instance::new(Primitive::new(shape, placement, materials.clone()), owner)
        };
        Some(match self.assets.model(solid) {
            Some(model) => model
                .parts
                .iter()
                .map(|part| instance(Shape::Mesh(part.mesh.clone()), part.opacity))
                .collect(),
            None => vec![instance(geometry.shape, 1.0)],
        })
    }
}

/// A pawn whose head is at `eye`.
fn figure(eye: DVec3) -> [Instance; 2] {
    [(Quadric::Sphere, [0.17; 3], 0.0), (Quadric::Cone, [0.32, 0.75, 0.32], 0.75)].map(
        |(round, size, below)| {
            let placement = Transform::new(DMat3::from_diagonal(size.into()), eye - DVec3::Y * below);
            Instance::new(
                Primitive::new(
                    Shape::Quadric(round),
                    placement,
                    [Material::plain(Vec3::new(0.9, 0.35, 0.1))].into(),
                ),
                Owner::Viewer,
            )
        },
    )
}
