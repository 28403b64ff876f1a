//! Incoherent rays: one diffuse bounce from each pixel of a frame.

use glam::{DVec3, IVec2};
use rayon::prelude::*;
use shaders_cpu::dispatch;
use shaders_cpu::lanes::{Isa, Simd};
use shaders_cpu::sampling::Sobol;
use shaders_cpu::sampling::warp::{self, Basis};

use crate::bvh::{Ray, Tlas};
use crate::render::Painter;
use crate::scene::MeshCache;
use crate::{Error, Shot, World};

/// The rays, and a tree to trace them in.
pub struct Scatter {
    /// Origins, relative to the eye, and directions.
    pub rays: Vec<[[f32; 3]; 2]>,
    tree: Tlas,
    eye: DVec3,
}

impl Scatter {
    /// Those of one shot of a world.
    pub fn new(world: &World, shot: &Shot) -> Result<Self, Error> {
        let scene = world.scene(shot)?;
        let survey = Painter::new(Isa::best()).survey(&scene);
        let size = scene.settings.size;
        let eye = scene.camera.eye;
        let bounce = |pixel: IVec2| {
            let sighting = survey.at(pixel)?;
            let point =
                (scene.camera.unproject(pixel.as_dvec2() + 0.5, sighting.depth.into(), size) - eye).as_vec3();
            let direction = dispatch!(Isa::best(), simd => {
                let random = Sobol::new(simd.splat_int(pixel.x), simd.splat_int(pixel.y), 0).pair(0);
                Basis::around(simd.splat_vector(sighting.normal)).leave(warp::cosine(random)).lane(0)
            });
            Some([(point + sighting.normal * (sighting.depth * 1e-4)).into(), direction.into()])
        };
        let pixels =
            (0..size.height() as i32).flat_map(|y| (0..size.width() as i32).map(move |x| IVec2::new(x, y)));
        let tree = Tlas::build(&scene.instances, |_| true, &mut MeshCache::default());
        Ok(Self {
            rays: pixels.filter_map(bounce).collect(),
            tree: tree.ok_or_else(|| Error::new("the world is empty"))?,
            eye,
        })
    }

    /// How far each ray goes, as `path` finds it; -1 if it hits nothing.
    pub fn trace(&self) -> Vec<f32> {
        let tracer = self.tree.tracer(self.eye, false);
        let level = Isa::best();
        let mut distances = vec![0.0; self.rays.len()];
        distances.par_chunks_mut(1024).zip(self.rays.par_chunks(1024)).for_each(|(distances, rays)| {
            dispatch!(level, simd => for (distance, &[origin, direction]) in distances.iter_mut().zip(rays) {
                let ray = Ray { origin: origin.into(), direction: direction.into(), near: 0.0, reach: f32::MAX };
                *distance = tracer.first(simd, &ray).map_or(-1.0, |hit| hit.distance);
            });
        });
        distances
    }
}
