//! What it costs to change a scene and be ready to draw again, against setting it up.
//!
//!     cargo bench --bench updates

use std::time::Instant;

use rayster_core::glam::{DAffine3, DVec3};
use rayster_core::{
    Camera, Error, Light, Mesh, Node, NodeId, Pipeline, RenderSettings, Scene, Size, Vertices,
};

const INSTANCES: usize = 100_000;
const SIDE: usize = 316;
const MOVES: usize = 2000;

fn milliseconds<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<(T, f64), Error> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

/// Commits, and builds all that a rasterized frame with shadows needs: BVHs and clusters.
fn get_ready(scene: &mut Scene) -> Result<(), Error> {
    let mut settings = RenderSettings::new(Size::new(1280, 720)?);
    settings.pipeline = Pipeline::Raster;
    scene.commit().prepare(&Camera::look_at(DVec3::splat(100.0), DVec3::ZERO, 45.0), &settings);
    Ok(())
}

fn lit_scene() -> Result<Scene, Error> {
    let mut scene = Scene::new();
    scene.add_light(Light::directional(DVec3::NEG_Y, [50.0; 3].into()))?;
    Ok(scene)
}

fn cell(index: usize) -> DVec3 {
    DVec3::new((index % SIDE) as f64, 0.0, (index / SIDE) as f64) * 3.0
}

fn set_up() -> Result<(Scene, Vec<NodeId>), Error> {
    let mut scene = lit_scene()?;
    let cube = scene.add_mesh(Mesh::cube());
    let add =
        |index| scene.add_node(Node::mesh(cube).with_transform(DAffine3::from_translation(cell(index))));
    let nodes = (0..INSTANCES).map(add).collect::<Result<_, _>>()?;
    get_ready(&mut scene)?;
    Ok((scene, nodes))
}

fn row(work: &str, mut times: Vec<f64>, whole: f64) {
    times.sort_by(f64::total_cmp);
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    let [median, worst] = [times[times.len() / 2], times[times.len() - 1]];
    println!("| {work} | {median:.3} | {mean:.3} | {worst:.3} | {:.2}% |", mean / whole * 100.0);
}

fn instances() -> Result<(), Error> {
    let setups = (0..7).map(|_| Ok(milliseconds(set_up)?.1)).collect::<Result<Vec<f64>, Error>>()?;
    let whole = setups.iter().sum::<f64>() / setups.len() as f64;
    row("Set up 100,000 instances", setups, whole);
    let mut random = fastrand::Rng::with_seed(1);
    for (work, is_far) in [("Move one by its own size", false), ("Move one anywhere in the scene", true)] {
        let (mut scene, nodes) = set_up()?;
        let move_one = |_| {
            let index = random.usize(..INSTANCES);
            let target = if is_far { cell(random.usize(..INSTANCES)) } else { cell(index) } + DVec3::X * 2.0;
            let moved = milliseconds(|| {
                scene.set_transform(nodes[index], DAffine3::from_translation(target))?;
                get_ready(&mut scene)
            });
            Ok(moved?.1)
        };
        row(work, (0..MOVES).map(move_one).collect::<Result<_, Error>>()?, whole);
    }
    Ok(())
}

fn vertices() -> Result<(), Error> {
    let wave = |phase: f32| -> Vec<[f32; 3]> {
        let vertex =
            |point: DVec3| [point.x as f32, libm::sinf(point.x as f32 * 0.05 + phase) * 20.0, point.z as f32];
        (0..SIDE * SIDE).map(cell).map(vertex).collect()
    };
    let side = SIDE as u32;
    let corners = (0..side - 1).flat_map(|row| (0..side - 1).map(move |column| row * side + column));
    let triangles: Vec<[u32; 3]> =
        corners.flat_map(|at| [[at, at + 1, at + side], [at + 1, at + side + 1, at + side]]).collect();
    let mut builds = Vec::new();
    let mut refits = Vec::new();
    let [still, moved] = [0.0, 1.0].map(wave);
    for _ in 0..15 {
        let mut scene = lit_scene()?;
        let (mesh, build) = milliseconds(|| {
            let mesh = scene.add_mesh(Mesh::new(Vertices::new(&still), &triangles)?);
            scene.add_node(Node::mesh(mesh))?;
            get_ready(&mut scene).map(|()| mesh)
        })?;
        builds.push(build);
        let refit = milliseconds(|| {
            scene.set_vertices(mesh, Vertices::new(&moved))?;
            get_ready(&mut scene)
        });
        refits.push(refit?.1);
    }
    let whole = builds.iter().sum::<f64>() / builds.len() as f64;
    row("Set up a mesh of 198,450 triangles", builds, whole);
    row("Give it new vertices", refits, whole);
    Ok(())
}

fn main() -> Result<(), Error> {
    println!(
        "| Work, until ready to draw | Median ms | Mean ms | Worst ms | Mean, of setting up |\n|---|---|---|---|---|"
    );
    instances()?;
    vertices()
}
