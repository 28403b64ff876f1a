//! Incoherent diffuse rays, against Embree.

use std::path::Path;
use std::time::Instant;

use glam::{UVec2, Vec3};
use rayster::scene::{Isa, Plane, Ray};
use rayster::world::PreparedShot;
use rayster::{Renderer, Shot, World};
use shaders_cpu::dispatch;
use shaders_cpu::sampling::Sobol;
use shaders_cpu::sampling::warp::{self, Basis};
use shaders_cpu::simd::Simd;

use crate::flat::flatten;
use crate::peer::{Peer, Timing, run};
use crate::{Fallible, Outcome, Row};

/// One cosine-weighted bounce from each pixel that shows a surface.
fn diffuse_rays(shot: &PreparedShot) -> Fallible<Vec<Ray>> {
    let frame = shot.render(&[Plane::Depth, Plane::Normal], &())?;
    let size = frame.size;
    let bounce = |pixel: UVec2| {
        let depth = frame.depth.as_ref()?.get(pixel.x, pixel.y).filter(|&depth| depth != 0.0)?;
        let normal = Vec3::from(frame.normal.as_ref()?.get(pixel.x, pixel.y)?);
        let point = shot.camera.unproject(pixel.as_dvec2() + 0.5, depth.into(), size);
        let direction = dispatch!(Isa::best(), simd => {
            let random = Sobol::new(simd.splat_int(pixel.x as i32), simd.splat_int(pixel.y as i32), 0).pair(0);
            Basis::around(simd.splat_vector(normal)).to_world(warp::cosine(random)).lane(0)
        });
        Some(Ray::new(point + (normal * (depth * 1e-4)).as_dvec3(), direction))
    };
    Ok((0..size.height())
        .flat_map(|y| (0..size.width()).map(move |x| UVec2::new(x, y)))
        .filter_map(bounce)
        .collect())
}

pub fn compare(world: &World, shot: &Shot, prefix: Option<&Path>, rounds: usize) -> Fallible<Outcome> {
    let frame = match flatten(world, shot) {
        Ok(frame) => frame,
        Err(why) => return Ok(Err(why.diagnostics()[0].message().into())),
    };
    let prepared = Renderer::new().prepare(world, shot)?;
    let mut rays = diffuse_rays(&prepared)?;
    rays.truncate(rays.len() / 16 * 16);
    let mut hits = prepared.scene.intersect(&rays)?;
    let relative = |ray: &Ray| [(ray.origin - prepared.camera.eye).as_vec3(), ray.direction];
    let [frame_file, ray_file, distance_file] =
        ["frame", "rays", "distances"].map(|name| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    std::fs::write(&frame_file, frame)?;
    std::fs::write(&ray_file, bytemuck::cast_slice(&rays.iter().map(relative).collect::<Vec<_>>()))?;
    let mut command = Peer::Embree.command(prefix, &frame_file, &distance_file)?;
    command.arg(ray_file);
    let mut time_ours = |_| {
        let start = Instant::now();
        _ = std::hint::black_box(prepared.scene.intersect_into(&rays, &mut hits));
        Timing { frame_ms: start.elapsed().as_secs_f64() * 1e3, build_ms: 0.0, what: String::new() }
    };
    let round = |_| Ok((run(&mut command)?, Timing::median((0..15).map(&mut time_ours).collect())));
    let (theirs, ours) = (0..rounds).map(round).collect::<Fallible<(Vec<_>, Vec<_>)>>()?;
    let their_distances = std::fs::read(distance_file)?;
    let pairs = hits
        .iter()
        .map(|hit| hit.map_or(-1.0, |hit| hit.t))
        .zip(their_distances.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    let differing = pairs.filter(|(ours, theirs)| (ours - theirs).abs() > 0.01 * ours.abs().max(1.0)).count();
    Ok(Ok(Row {
        theirs: Timing::median(theirs),
        ours: Timing::median(ours),
        differing_fraction: differing as f64 / rays.len() as f64,
    }))
}
