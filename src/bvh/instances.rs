//! The upper level: a tree over instances.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::build::{Leaves, build};
use super::mesh::Blas;
use super::split::PrimRef;
use super::tracer::Tracer;
use super::tree::{Aabb, Tree};
use crate::base::bounds::Bounds;
use crate::scene::{Instance, MeshCache};

#[derive(Debug)]
pub struct Tlas {
    pub(super) instances: Arc<[Instance]>,
    /// Its boxes are relative to `center`.
    pub(super) tree: Tree,
    pub(super) center: DVec3,
    /// For each leaf, the index of its instance, and that instance's own tree unless it is round.
    pub(super) leaves: Vec<(u32, Option<Arc<Blas>>)>,
}

impl Tlas {
    /// The tree over those of `instances` that `include` picks, if it picks any.
    pub fn build(
        instances: &Arc<[Instance]>,
        include: impl Fn(&Instance) -> bool,
        cache: &mut MeshCache<Blas>,
    ) -> Option<Self> {
        let picked: Vec<usize> = (0..instances.len()).filter(|&index| include(&instances[index])).collect();
        let meshes = cache.for_each_of(picked.iter().map(|&index| &instances[index]), Blas::build);
        let enclose = |(&index, mesh): (&usize, &Option<Arc<Blas>>)| match mesh {
            Some(mesh) => {
                mesh.outline().map(|part| instances[index].place(part)).fold(Bounds::EMPTY, Bounds::union)
            }
            None => instances[index].loose_bounds(),
        };
        let bounds: Vec<Bounds> = picked.par_iter().zip(&meshes).with_min_len(1024).map(enclose).collect();
        let center = bounds.iter().copied().reduce(Bounds::union)?.center();

        let relative = |Bounds { min, max }: Bounds| Aabb {
            min: (min - center).as_vec3a(),
            max: (max - center).as_vec3a(),
        };
        let mut items: Vec<PrimRef> =
            bounds.into_iter().enumerate().map(|(id, bounds)| PrimRef::new(relative(bounds), id)).collect();
        let (tree, ranges) = build(&mut items, Leaves::Single);
        let ids = ranges.into_iter().map(|range| items[range.start].id() as usize);
        let leaves = ids.map(|id| (picked[id] as u32, meshes[id].clone())).collect();
        Some(Self { instances: instances.clone(), tree, center, leaves })
    }

    /// For queries whose rays are relative to `eye`.
    pub fn tracer(&self, eye: DVec3, exhaustive: bool) -> Tracer<'_> {
        Tracer { tree: self, eye, exhaustive }
    }
}
