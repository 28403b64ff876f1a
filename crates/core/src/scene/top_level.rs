//! The flat list of instances, and what is built over it when a frame first needs it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::handle::NodeId;
use crate::bvh::Tlas;
use crate::geometry::Instance;
use crate::mesh::{MeshData, get_or_build};
use crate::raster::DrawList;

/// Where an instance came from.
#[derive(Clone, Debug)]
pub struct InstanceSource {
    pub node: NodeId,
    /// `None` for a quadric.
    pub mesh: Option<Arc<MeshData>>,
}

#[derive(Clone, Debug, Default)]
pub struct TopLevel {
    /// In the order in which their nodes were added, which settles ties.
    pub instances: Vec<Instance>,
    pub sources: Vec<InstanceSource>,
    /// How many instances have a specular lobe or a normal map.
    specular_instances: usize,
    opaque: OnceLock<Option<Tlas>>,
    translucent: OnceLock<Option<Tlas>>,
    draw_list: OnceLock<DrawList>,
}

impl TopLevel {
    pub fn new(instances: Vec<Instance>, sources: Vec<InstanceSource>) -> Self {
        let specular_instances =
            instances.iter().filter(|instance| instance.object.has_specular_or_normal_map()).count();
        Self { instances, sources, specular_instances, ..Self::default() }
    }

    pub fn has_specular(&self) -> bool {
        self.specular_instances > 0
    }

    /// The BVH over the opaque instances, if there are any.
    pub fn opaque(&self) -> Option<&Tlas> {
        get_or_build(&self.opaque, || self.build_tlas(true)).as_ref()
    }

    /// The BVH over the translucent instances, if there are any.
    pub fn translucent(&self) -> Option<&Tlas> {
        get_or_build(&self.translucent, || self.build_tlas(false)).as_ref()
    }

    /// The opaque instances, for the rasterizer.
    pub fn draw_list(&self) -> &DrawList {
        get_or_build(&self.draw_list, || DrawList::new(self.with_meshes(true, MeshData::clusters)))
    }

    fn build_tlas(&self, is_opaque: bool) -> Option<Tlas> {
        Tlas::build(&self.instances, self.with_meshes(is_opaque, MeshData::blas))
    }

    /// The index of each opaque or each translucent instance, with what `build` gives for its mesh. Distinct meshes
    /// are built in parallel.
    fn with_meshes<T>(&self, is_opaque: bool, build: fn(&MeshData) -> &Arc<T>) -> Vec<(u32, Option<Arc<T>>)> {
        let chosen = || {
            let all = (0..).zip(&self.instances).zip(&self.sources);
            all.filter(|((_, instance), _)| instance.is_opaque() == is_opaque)
                .map(|((index, _), source)| (index, &source.mesh))
        };
        let mut meshes = HashMap::new();
        for mesh in chosen().filter_map(|(_, mesh)| mesh.as_ref()) {
            meshes.insert(Arc::as_ptr(mesh).addr(), mesh);
        }
        meshes.into_par_iter().for_each(|(_, mesh)| _ = build(mesh));
        chosen().map(|(index, mesh)| (index, mesh.as_ref().map(|mesh| build(mesh).clone()))).collect()
    }

    /// Replaces instances with others of the same shape and the same opacity class, and refits what was built.
    pub fn replace(&mut self, replacements: Vec<(u32, Instance, InstanceSource)>) {
        let changed: Vec<u32> = replacements.iter().map(|(index, ..)| *index).collect();
        for (index, instance, source) in replacements {
            self.specular_instances += usize::from(instance.object.has_specular_or_normal_map());
            let old = std::mem::replace(&mut self.instances[index as usize], instance);
            self.specular_instances -= usize::from(old.object.has_specular_or_normal_map());
            self.sources[index as usize] = source;
        }
        let Self { instances, sources, opaque, translucent, draw_list, .. } = self;
        let instances = &*instances;
        let changed = |is_opaque: bool| {
            let of_class =
                changed.iter().filter(move |&&index| instances[index as usize].is_opaque() == is_opaque);
            of_class.map(|&index| (index, sources[index as usize].mesh.as_deref()))
        };
        for (cell, is_opaque) in [(opaque, true), (translucent, false)] {
            let Some(Some(tlas)) = cell.get_mut() else { continue };
            tlas.refit(
                instances,
                changed(is_opaque).map(|(index, mesh)| (index, mesh.map(|mesh| mesh.blas().clone()))),
            );
            if tlas.is_degraded() {
                cell.take();
            }
        }
        if let Some(draw_list) = draw_list.get_mut() {
            changed(true)
                .for_each(|(index, mesh)| draw_list.replace(index, mesh.map(|mesh| mesh.clusters().clone())));
        }
    }
}
