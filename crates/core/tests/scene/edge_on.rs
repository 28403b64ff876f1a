//! A surface whose plane holds the eye covers nothing, under either renderer.

use fastrand::Rng;
use rayster_core::glam::{DAffine3, DQuat, DVec3};
use rayster_core::{Camera, Mesh, Node, Pipeline, Plane, Scene, Vertices};

use crate::settings;

const SIDE: u32 = 40;

fn point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

fn ids(scene: &mut Scene, camera: &Camera, pipeline: Pipeline) -> Vec<i32> {
    scene.commit().render(camera, &settings(SIDE, pipeline), &[Plane::Id]).unwrap().id.unwrap().into_pixels()
}

/// Half the time a world that is square to the axes, where the eye is in the plane exactly.
fn world_from_object(random: &mut Rng) -> DAffine3 {
    if random.bool() {
        return DAffine3::IDENTITY;
    }
    let scale = (point(random) * 0.5 + 1.0) * [0.01, 1.0, 300.0][random.usize(..3)];
    DAffine3::from_scale_rotation_translation(
        scale,
        DQuat::from_scaled_axis(point(random) * 3.0),
        point(random) * 50.0,
    )
}

fn camera_at(random: &mut Rng, world_from_object: &DAffine3, eye: DVec3) -> Camera {
    let direction = point(random) * DVec3::new(1.0, [0.0, 0.3][random.usize(..2)], 1.0);
    Camera::look_at(
        world_from_object.transform_point3(eye),
        world_from_object.transform_point3(eye + direction),
        70.0,
    )
}

#[test]
fn a_triangle_is_not_seen_from_its_own_plane_edges_or_vertices() {
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let flatness = DVec3::new(1.0, f64::from(random.bool()), 1.0);
        let corners = [(); 3].map(|()| (point(random) * flatness * 8.0).as_vec3());
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let eye = match seed % 4 {
            0 => a,
            1 => a.lerp(b, random.f64()),
            2 => a.lerp(b, random.f64()).lerp(c, random.f64()),
            _ => a + (b - a) * random.f64() * 3.0 - (c - a) * random.f64(),
        };
        let transform = world_from_object(random);
        let mut scene = Scene::new();
        let mesh = scene.add_mesh(Mesh::new(Vertices::new(&corners.map(Into::into)), &[[0, 1, 2]]).unwrap());
        scene.add_node(Node::mesh(mesh).with_transform(transform)).unwrap();
        let camera = camera_at(random, &transform, eye);
        for pipeline in [Pipeline::Ray, Pipeline::Raster] {
            // A sliver may still catch a pixel's centre.
            let covered = ids(&mut scene, &camera, pipeline).into_iter().filter(|&id| id == 0).count();
            assert!(covered <= 2, "seed {seed}: {pipeline:?} covers {covered} pixels");
        }
    }
}

#[test]
fn the_renderers_agree_from_the_faces_edges_and_corners_of_a_box_on_a_floor() {
    let mut seen = 0;
    for seed in 0..2000 {
        let random = &mut Rng::with_seed(seed);
        let transform = world_from_object(random);
        let mut scene = Scene::new();
        let [cube, floor] = [Mesh::cube(), Mesh::square_xz()].map(|mesh| scene.add_mesh(mesh));
        let root = scene.add_node(Node::default().with_transform(transform)).unwrap();
        let under =
            DAffine3::from_scale_rotation_translation(DVec3::splat(10.0), DQuat::IDENTITY, DVec3::NEG_Y);
        let mut floor = Node::mesh(floor).with_parent(root).with_transform(under).with_id(1);
        floor.loses_ties = true;
        scene.add_node(Node::mesh(cube).with_parent(root)).unwrap();
        scene.add_node(floor).unwrap();
        let mut eye = point(random) * 1.5;
        for _ in 0..=seed % 3 {
            eye[random.usize(..3)] = [-1.0, 1.0][random.usize(..2)];
        }
        let camera = camera_at(random, &transform, eye);
        let [ray, raster] =
            [Pipeline::Ray, Pipeline::Raster].map(|pipeline| ids(&mut scene, &camera, pipeline));
        // The rasterizer snaps vertices, so an edge may fall on the other side of a pixel's centre.
        let side = SIDE as usize;
        let is_near =
            |a: usize, b: usize| (a % side).abs_diff(b % side) <= 1 && (a / side).abs_diff(b / side) <= 1;
        let differing = (0..ray.len())
            .filter(|&pixel| ray[pixel] != raster[pixel])
            .filter(|&pixel| {
                !(0..ray.len()).any(|other| is_near(pixel, other) && ray[other] == raster[pixel])
            })
            .count();
        assert!(differing <= 2, "seed {seed}: {differing} pixels differ away from edges");
        seen += usize::from(ray.contains(&0) && ray.contains(&-1));
    }
    assert!(seen > 500, "the box is against the sky in only {seen} views");
}
