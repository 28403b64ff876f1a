//! What every model importer produces: meshes and materials that are ready for a scene.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayster_core::diagnostic::Diagnostic;
use rayster_core::{
    Bounds, Material, Mesh, Node, NodeId, Scene, SceneError, Texture, Triangle, TriangleMesh,
};

/// The choices that change how a file becomes a [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    /// Whether all faces without normals are shaded smoothly.
    pub smooth: bool,
    /// Whether the file's materials are loaded.
    pub uses_materials: bool,
    /// Whether every material gets its own submesh, as it must if the whole model will be drawn translucent.
    pub translucent: bool,
}

impl Default for Variant {
    /// The model as its file describes it.
    fn default() -> Self {
        Self { smooth: false, uses_materials: true, translucent: false }
    }
}

/// An imported model, in the file's own coordinates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The box around the vertices that its faces use.
    pub bounds: Bounds,
    /// A power of two. The meshes store positions relative to the centre of `bounds`, divided by this.
    pub unit: f64,
    /// All the triangles.
    pub mesh: Mesh,
    /// The material of each slot of the meshes, where the file defines one. Empty if materials weren't loaded.
    pub bindings: Vec<Option<MaterialBinding>>,
    /// The triangles of `mesh`: the opaque ones together, and those of each translucent material separately.
    pub submeshes: Vec<Submesh>,
    /// What was odd about the files. An importer that is given a [`Log`](crate::Log) reports there instead.
    pub warnings: Vec<Diagnostic>,
}

/// A material with its textures loaded.
#[derive(Clone, Debug)]
pub struct MaterialBinding {
    /// The material.
    pub material: Material<Texture>,
    /// From 0 to 1. A scene keeps opacity on nodes rather than on materials.
    pub opacity: f64,
}

/// Triangles with one opacity. A translucent node shows only its nearest surface, so each needs its own node.
#[derive(Clone, Debug)]
pub struct Submesh {
    /// The triangles, with the material slots of the whole model.
    pub mesh: Mesh,
    /// From 0 to 1.
    pub opacity: f64,
}

impl Model {
    /// `mesh` must be stored relative to the centre and the power-of-two size of `bounds`.
    pub(crate) fn new(
        mesh: Mesh,
        bounds: Bounds,
        bindings: Vec<Option<MaterialBinding>>,
        translucent: bool,
    ) -> Result<Self, SceneError> {
        Ok(Self {
            bounds,
            unit: bounds.power_of_two_size(),
            submeshes: split(&mesh, &bindings, translucent)?,
            mesh,
            bindings,
            warnings: Vec::new(),
        })
    }

    /// Adds the model under a new group node, which is returned. Move that node to place the model.
    pub fn add_to(&self, scene: &mut Scene) -> Result<NodeId, SceneError> {
        let mut textures = HashMap::new();
        let add_material = |binding: &Option<MaterialBinding>| {
            let mut material = binding.as_ref().map(|binding| binding.material.clone()).unwrap_or_default();
            // A mask that makes no holes would only slow down every hit.
            let cutoff = material.alpha_cutoff;
            material.alpha_mask.take_if(|mask| !mask.texture.has_alpha_below(cutoff));
            let material = material.map_textures(|texture| {
                *textures.entry(texture.clone()).or_insert_with(|| scene.add_texture(texture.clone()))
            });
            scene.add_material(material)
        };
        let materials: Arc<[_]> = self.bindings.iter().map(add_material).collect::<Result<_, _>>()?;
        let group = scene.add_node(Node::default())?;
        for submesh in &self.submeshes {
            let mut node = Node::mesh(scene.add_mesh(submesh.mesh.clone())).with_parent(group);
            node.materials = materials.clone();
            node.opacity = submesh.opacity as f32;
            scene.add_node(node)?;
        }
        Ok(group)
    }
}

/// Makes one submesh of the opaque triangles, and one for each translucent material.
fn split(
    mesh: &Mesh,
    bindings: &[Option<MaterialBinding>],
    all_translucent: bool,
) -> Result<Vec<Submesh>, SceneError> {
    let whole = mesh.stored();
    let opacity = |slot: u32| {
        bindings.get(slot as usize).and_then(Option::as_ref).map_or(1.0, |binding| binding.opacity)
    };
    let translucent_slot = |triangle: &Triangle| {
        let is_translucent = !bindings.is_empty() && (all_translucent || opacity(triangle.material) < 1.0);
        is_translucent.then_some(triangle.material)
    };
    let first = translucent_slot(&whole.triangles[0]);
    if whole.triangles.iter().all(|triangle| translucent_slot(triangle) == first) {
        return Ok(vec![Submesh { mesh: mesh.clone(), opacity: first.map_or(1.0, opacity) }]);
    }
    let mut groups: BTreeMap<Option<u32>, Vec<Triangle>> = BTreeMap::new();
    for triangle in &whole.triangles {
        groups.entry(translucent_slot(triangle)).or_default().push(*triangle);
    }
    let submesh = |slot: Option<u32>, triangles| {
        Ok(Submesh { mesh: mesh.with_stored(subset(whole, triangles))?, opacity: slot.map_or(1.0, opacity) })
    };
    groups.into_iter().map(|(slot, triangles)| submesh(slot, triangles)).collect()
}

/// Some of a mesh's triangles, with only the vertices that they use.
fn subset(whole: &TriangleMesh, mut triangles: Vec<Triangle>) -> TriangleMesh {
    let mut used: Vec<u32> = triangles.iter().flat_map(|triangle| triangle.corners).collect();
    used.sort_unstable();
    used.dedup();
    for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        *corner = used.partition_point(|vertex| vertex < corner) as u32;
    }
    TriangleMesh {
        triangles,
        vertices: used.iter().map(|&vertex| whole.vertices[vertex as usize]).collect(),
        colors: used.iter().filter_map(|&vertex| whole.colors.get(vertex as usize).copied()).collect(),
        ..*whole
    }
}
