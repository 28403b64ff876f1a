//! What is built from a scene's geometry, only when a frame needs it, and kept while it still applies.

use std::sync::Arc;

use crate::bvh::{Blas, Tlas};
use crate::raster::{ClusteredInstances, Clusters};
use crate::scene::{Instance, MeshCache, Scene};

#[derive(Default)]
pub struct Prepared {
    mesh_trees: MeshCache<Blas>,
    mesh_clusters: MeshCache<Clusters>,
    /// The list that the rest was built from.
    instances: Option<Arc<[Instance]>>,
    pub opaque: Option<Tlas>,
    pub see_through: Option<Tlas>,
    pub clustered: Option<ClusteredInstances>,
}

impl Prepared {
    pub fn update(&mut self, scene: &Scene) {
        let instances = &scene.instances;
        if !self.instances.as_ref().is_some_and(|known| Arc::ptr_eq(known, instances)) {
            self.opaque = None;
            self.clustered = None;
            self.instances = Some(instances.clone());
            self.see_through = Tlas::build(instances, |instance| !instance.is_opaque(), &mut self.mesh_trees);
            self.mesh_trees.forget_unused();
            self.mesh_clusters.forget_unused();
        }
        let is_rasterized = scene.is_rasterized();
        if self.opaque.is_none() && (!is_rasterized || scene.has_shadows() || scene.has_bounces()) {
            self.opaque = Tlas::build(instances, Instance::is_opaque, &mut self.mesh_trees);
        }
        if self.clustered.is_none() && is_rasterized {
            self.clustered = Some(ClusteredInstances::build(instances, &mut self.mesh_clusters));
        }
    }
}
