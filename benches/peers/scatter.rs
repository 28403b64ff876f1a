//! Incoherent diffuse rays, against Embree.

use std::path::Path;
use std::time::Instant;

use rayster::bench::{Scatter, flatten};
use rayster::{Shot, World};

use crate::peer::{Peer, Timing, run};
use crate::{Fallible, Outcome, Row};

pub fn compare(world: &World, shot: &Shot, prefix: Option<&Path>, rounds: usize) -> Fallible<Outcome> {
    let frame = match flatten(world, shot) {
        Ok(frame) => frame,
        Err(why) => return Ok(Err(why.diagnostics()[0].message().into())),
    };
    let mut scatter = Scatter::new(world, shot)?;
    scatter.rays.truncate(scatter.rays.len() / 16 * 16);
    let [frame_file, ray_file, distance_file] =
        ["frame", "rays", "distances"].map(|name| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    std::fs::write(&frame_file, frame)?;
    std::fs::write(&ray_file, bytemuck::cast_slice(&scatter.rays))?;
    let mut command = Peer::Embree.command(prefix, &frame_file, &distance_file)?;
    command.arg(ray_file);
    let time_ours = |_| {
        let start = Instant::now();
        std::hint::black_box(scatter.trace());
        Timing { frame_ms: start.elapsed().as_secs_f64() * 1e3, build_ms: 0.0, what: String::new() }
    };
    let round = |_| Ok((run(&mut command)?, Timing::median((0..15).map(time_ours).collect())));
    let (theirs, ours) = (0..rounds).map(round).collect::<Fallible<(Vec<_>, Vec<_>)>>()?;
    let their_distances = std::fs::read(distance_file)?;
    let pairs = scatter
        .trace()
        .into_iter()
        .zip(their_distances.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    let unlike = pairs.filter(|(ours, theirs)| (ours - theirs).abs() > 0.01 * ours.abs().max(1.0)).count();
    Ok(Ok(Row {
        theirs: Timing::median(theirs),
        ours: Timing::median(ours),
        unlike: unlike as f64 / scatter.rays.len() as f64,
    }))
}
