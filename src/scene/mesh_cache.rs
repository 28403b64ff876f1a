//! What is built from a mesh once, and then serves all its instances in all frames.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use rayon::prelude::*;
use shaders_cpu::surface::{Shape, TriangleMesh};

use super::Instance;

/// Keyed by a mesh's address, which can't be reused while the entry holds a weak reference to it.
pub struct MeshCache<T>(HashMap<usize, (Weak<TriangleMesh>, Arc<T>)>);

impl<T> Default for MeshCache<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

fn address(mesh: &Arc<TriangleMesh>) -> usize {
    Arc::as_ptr(mesh).addr()
}

impl<T: Send + Sync> MeshCache<T> {
    /// Drops the entries of meshes that nobody else holds any more.
    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (mesh, _)| mesh.strong_count() > 0);
    }

    /// What is built for each instance's mesh, or `None` for a round one. New meshes are built in parallel.
    pub fn for_each_of<'a>(
        &mut self,
        instances: impl Iterator<Item = &'a Instance> + Clone,
        build: impl Fn(&TriangleMesh) -> T + Sync,
    ) -> Vec<Option<Arc<T>>> {
        let mesh_of = |instance: &'a Instance| {
            if let Shape::Mesh(mesh) = instance.model.shape() { Some(mesh) } else { None }
        };
        let meshes = instances.clone().filter_map(mesh_of).map(|mesh| (address(mesh), mesh));
        let new: HashMap<_, _> = meshes.filter(|(address, _)| !self.0.contains_key(address)).collect();
        self.0.par_extend(
            new.into_par_iter()
                .map(|(address, mesh)| (address, (Arc::downgrade(mesh), Arc::new(build(mesh))))),
        );
        instances.map(|instance| Some(self.0[&address(mesh_of(instance)?)].1.clone())).collect()
    }
}
