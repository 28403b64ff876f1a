//! The nodes of a world's shapes, meshes, ground and platform.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use rayster_core::{MaterialId, Mesh, Node, NodeId, SceneError, Shape};

use super::resources::Resources;
use crate::animation::ObjectState;
use crate::assets::Geometry;
use crate::evaluate::appearance::Appearance;
use crate::evaluate::{Owner, World};
use crate::format::Object;
use crate::timeline::WorldSnapshot;

/// The material lists that objects share while a scene is set up.
pub type SharedMaterials<'a> = HashMap<Appearance<'a>, Arc<[MaterialId]>>;

/// The nodes of one shape or mesh object: one, and one more for each translucent material of a model.
#[derive(Debug)]
pub struct SolidNodes {
    /// Each with its material's opacity.
    nodes: Vec<(NodeId, f64)>,
    /// Its materials, if keyframes change them. It then shares them with no other object.
    animated_materials: Option<Arc<[MaterialId]>>,
}

impl SolidNodes {
    /// `None` for an object that has no shape.
    #[expect(clippy::mutable_key_type, reason = "a key hashes a model by its address")]
    pub fn add<'a>(
        resources: &mut Resources,
        shared: &mut SharedMaterials<'a>,
        world: &'a World,
        owner: Owner,
        object: &Object,
        state: &ObjectState,
    ) -> Result<Option<Self>, SceneError> {
        let Some(solid) = object.solid() else { return Ok(None) };
        let Some(geometry) = Geometry::of(solid, &world.assets) else { return Ok(None) };
        let appearance = Appearance::of_solid(world, solid, state.color, object.common.color_fade);
        let is_color_animated = object.common.keyframes.iter().any(|key| key.color.is_some());
        let materials = match shared.get(&appearance) {
            _ if is_color_animated => resources.add_materials(&appearance.materials())?,
            Some(materials) => materials.clone(),
            None => {
                let materials = resources.add_materials(&appearance.materials())?;
                shared.entry(appearance).or_insert(materials).clone()
            }
        };
        let shapes = match world.assets.model(solid) {
            Some(model) => model
                .submeshes
                .iter()
                .map(|part| (Shape::Mesh(part.mesh.normalized()), part.opacity))
                .collect(),
            None => vec![(geometry.shape.clone(), 1.0)],
        };
        let add = |(shape, opacity): (Shape<Mesh>, f64)| {
            let mut node = shape_node(resources, shape, &materials, owner);
            node.casts_shadow = object.common.cast_shadow;
            apply_state(&mut node, &geometry, state, opacity);
            Ok((resources.scene.add_node(node)?, opacity))
        };
        let nodes = shapes.into_iter().map(add).collect::<Result<_, SceneError>>()?;
        Ok(Some(Self { nodes, animated_materials: is_color_animated.then_some(materials) }))
    }

    pub fn update(
        &self,
        resources: &mut Resources,
        world: &World,
        object: &Object,
        state: &ObjectState,
    ) -> Result<(), SceneError> {
        let Some(solid) = object.solid() else { return Ok(()) };
        let Some(geometry) = Geometry::of(solid, &world.assets) else { return Ok(()) };
        if let Some(ids) = &self.animated_materials {
            let appearance = Appearance::of_solid(world, solid, state.color, object.common.color_fade);
            resources.set_materials(ids, &appearance.materials())?;
        }
        self.nodes.iter().try_for_each(|&(id, opacity)| {
            resources.scene.update_node(id, |node| apply_state(node, &geometry, state, opacity))
        })
    }
}

fn shape_node(
    resources: &mut Resources,
    shape: Shape<Mesh>,
    materials: &Arc<[MaterialId]>,
    owner: Owner,
) -> Node {
    let mut node = Node::default().with_id(owner.node_id());
    node.shape = Some(resources.shape(shape));
    node.materials = materials.clone();
    node
}

fn apply_state(node: &mut Node, geometry: &Geometry, state: &ObjectState, material_opacity: f64) {
    place(node, geometry.pose(state.position, state.rotation, state.scale).to_affine(), state.visible);
    node.opacity = ((state.color.opacity() * material_opacity) as f32).clamp(0.0, 1.0);
}

/// A body that the simulation has flung to infinity is hidden.
fn place(node: &mut Node, transform: DAffine3, visible: bool) {
    node.visible = visible && transform.is_finite();
    if node.visible {
        node.transform = transform;
    }
}

/// Adds a map's decks and terrain, the terrain with an opacity of at least `min_opacity`.
pub fn add_ground(resources: &mut Resources, world: &World, min_opacity: f32) -> Result<(), SceneError> {
    let Some((layout, map)) = world.assets.map().zip(world.description.map()) else { return Ok(()) };
    let fields = layout.materials.iter().map(|material| material.fields(map));
    let materials: Vec<_> =
        fields.flat_map(|(color, desc)| Appearance::uniform(world, color, desc).materials()).collect();
    let materials = resources.add_materials(&materials)?;
    let terrain_opacity = (map.terrain.fields.color.opacity() as f32).max(min_opacity);
    for (meshes, opacity) in [(&layout.ground.decks, 1.0), (&layout.ground.terrain, terrain_opacity)] {
        for mesh in meshes {
            let mut node = shape_node(resources, Shape::Mesh(mesh.clone()), &materials, Owner::Ground);
            node.transform = DAffine3::from_translation(layout.ground.origin);
            node.opacity = opacity;
            node.loses_ties = true;
            resources.scene.add_node(node)?;
        }
    }
    Ok(())
}

/// Adds the platform, which [`update_platform`] then places.
pub fn add_platform(resources: &mut Resources, world: &World) -> Result<NodeId, SceneError> {
    let platform = &world.description.platform;
    let materials = resources.add_materials(
        &Appearance::uniform(world, platform.fields.color, &platform.material_desc).materials(),
    )?;
    let mut node = shape_node(resources, Geometry::of_platform(platform).shape, &materials, Owner::Platform);
    node.opacity = platform.fields.color.opacity() as f32;
    node.loses_ties = true;
    resources.scene.add_node(node)
}

pub fn update_platform(
    resources: &mut Resources,
    id: NodeId,
    world: &World,
    snapshot: &WorldSnapshot,
    visible: bool,
) -> Result<(), SceneError> {
    let pose = Geometry::of_platform(&world.description.platform).pose(
        snapshot.platform,
        DMat3::IDENTITY,
        DVec3::ONE,
    );
    resources.scene.update_node(id, |node| place(node, pose.to_affine(), visible))
}
