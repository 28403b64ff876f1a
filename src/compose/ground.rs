//! A map's terrain and decks as instances, and its overlays.

use std::sync::Arc;

use glam::{DMat3, DVec4};
use shaders_cpu::material::Material;
use shaders_cpu::ray::Transform;
use shaders_cpu::surface::{Primitive, Shape};

use super::{Shot, World};
use crate::map::TerrainMaterial;
use crate::motion::WorldSnapshot;
use crate::overlay::MapOverlay;
use crate::scene::{Annotation, Instance, Owner};
use crate::world::Color;

/// The colour of a deck that doesn't give one.
const TIMBER: Color = Color(DVec4::new(160.0, 128.0, 90.0, 255.0));

impl World {
    /// Nothing in it moves, so it is made once.
    pub(super) fn ground(&self) -> &Arc<[Instance]> {
        self.ground.get_or_init(|| self.build_ground().unwrap_or_default())
    }

    fn build_ground(&self) -> Option<Arc<[Instance]>> {
        let layout = self.assets.map()?;
        let terrain = &self.description.map()?.terrain;
        let material = |look: &TerrainMaterial| match look {
            TerrainMaterial::Terrain => self.material_for(terrain.land.color, &terrain.material_desc, 0.0),
            TerrainMaterial::Paint(patch) => {
                let paint = patch.cover.color.unwrap_or(Color::WHITE);
                self.material_for(
                    Color(terrain.land.color.0.lerp(paint.0, paint.opacity())),
                    &patch.material_desc,
                    0.0,
                )
            }
            TerrainMaterial::Deck { patch, .. } => {
                self.material_for(patch.cover.color.unwrap_or(TIMBER), &patch.material_desc, 0.0)
            }
        };
        let materials: Arc<[Material]> = layout.looks.iter().map(material).collect();
        let placement = Transform::new(DMat3::IDENTITY, layout.ground.origin);
        let instance = |mesh| Instance {
            depth_bias: Instance::COPLANAR_BIAS,
            ..Instance::new(
                Primitive::new(Shape::Mesh(Arc::clone(mesh)), placement, materials.clone()),
                Owner::Ground,
            )
        };
        let opacity = terrain.land.color.opacity() as f32;
        let land = layout.ground.terrain.iter().map(|mesh| Instance { opacity, ..instance(mesh) });
        Some(layout.ground.decks.iter().map(instance).chain(land).collect())
    }

    pub(super) fn annotation(&self, snapshot: &WorldSnapshot, shot: &Shot) -> Option<Arc<dyn Annotation>> {
        let layout = self.assets.map().filter(|_| !shot.overlays.is_empty())?;
        Some(Arc::new(MapOverlay {
            shown: shot.overlays.clone(),
            layout: layout.clone(),
            placement_poses: snapshot.placement_poses.clone(),
            ground: self.ground().clone(),
        }))
    }
}
