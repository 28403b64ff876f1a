//! A scene that was changed gives the same bytes as one that was made that way.

use fastrand::Rng;
use rayster_core::glam::{DAffine3, DQuat, DVec3, Vec3};
use rayster_core::{
    AreaShape, Light, LightKind, LightParent, Material, MaterialId, Mesh, MeshId, Node, NodeId, Pipeline,
    Plane, Quadric, Ray, Scene, Shape, Vertices,
};

use crate::{ALL_PLANES, PIPELINES, at, camera, settings, square};

fn point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

/// Often on a coarse grid, so that faces coincide.
fn transform(random: &mut Rng) -> DAffine3 {
    if random.bool() {
        return DAffine3::from_scale_rotation_translation(
            DVec3::splat(0.5),
            DQuat::IDENTITY,
            (point(random) * 2.0).round(),
        );
    }
    DAffine3::from_scale_rotation_translation(
        point(random) * 0.3 + 0.5,
        DQuat::from_scaled_axis(point(random) * 3.0),
        point(random) * 2.5,
    )
}

fn material(random: &mut Rng) -> Material {
    let mut material = Material::plain(point(random).abs().as_vec3());
    material.pbr.metallic = f32::from(random.u8(..5) == 0);
    material.pbr.roughness = 0.0;
    material
}

/// What a random scene holds, apart from any scene.
struct Recipe {
    positions: Vec<[f32; 3]>,
    materials: Vec<Material>,
    parts: Vec<Part>,
}

#[derive(Clone, Copy)]
struct Part {
    parent: Option<usize>,
    transform: DAffine3,
    shape: usize,
    material: usize,
    opacity: f32,
    visible: bool,
}

struct Built {
    scene: Scene,
    meshes: [MeshId; 2],
    materials: Vec<MaterialId>,
    nodes: Vec<NodeId>,
}

fn positions(random: &mut Rng) -> Vec<[f32; 3]> {
    let size = random.f64() * 2.0 + 0.1;
    let triangle = |_| {
        let center = point(random) * size;
        let spread = if random.u8(..30) == 0 { size } else { 0.3 };
        [(); 3].map(|()| (center + point(random) * spread).as_vec3().to_array())
    };
    (0..400).flat_map(triangle).collect()
}

fn part(random: &mut Rng, index: usize) -> Part {
    Part {
        parent: (index > 0 && random.u8(..4) == 0).then(|| random.usize(..index)),
        transform: transform(random),
        shape: random.usize(..4),
        material: random.usize(..4),
        opacity: [1.0, 1.0, 1.0, 0.5][random.usize(..4)],
        visible: random.u8(..10) > 0,
    }
}

impl Built {
    fn new(recipe: &Recipe) -> Self {
        let mut scene = Scene::new();
        let triangles: Vec<[u32; 3]> =
            (0..400).map(|index| [0, 1, 2].map(|corner| index * 3 + corner)).collect();
        let meshes = [Mesh::new(Vertices::new(&recipe.positions), &triangles).unwrap(), Mesh::cube()]
            .map(|mesh| scene.add_mesh(mesh));
        let materials =
            recipe.materials.iter().map(|material| scene.add_material(material.clone()).unwrap()).collect();
        let mut built = Self { scene, meshes, materials, nodes: Vec::new() };
        for (id, part) in (0..).zip(&recipe.parts) {
            let node = built.node(part, id);
            built.nodes.push(built.scene.add_node(node).unwrap());
        }
        let mut lamp = Light::point(DVec3::Z * 4.0, Vec3::splat(20.0));
        lamp.parent = LightParent::Node(built.nodes[0]);
        built.scene.add_light(lamp).unwrap();
        let area = LightKind::Area { shape: AreaShape::Circle, size: 0.5 };
        built.scene.add_light(Light::new(area, DVec3::new(1.0, 5.0, 4.0), Vec3::splat(30.0))).unwrap();
        built
    }

    fn node(&self, part: &Part, id: i32) -> Node {
        let mut node = Node::default()
            .with_id(id)
            .with_transform(part.transform)
            .with_material(self.materials[part.material]);
        node.parent = part.parent.map(|parent| self.nodes[parent]);
        node.shape = Some(match part.shape {
            0 => Shape::Mesh(self.meshes[0]),
            1 => Shape::Quadric(Quadric::Cone),
            _ => Shape::Mesh(self.meshes[1]),
        });
        node.opacity = part.opacity;
        node.visible = part.visible;
        node
    }
}

#[test]
fn any_history_gives_the_frame_of_a_new_scene() {
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let mut recipe = Recipe {
            positions: positions(random),
            materials: (0..4).map(|_| material(random)).collect(),
            parts: (0..60).map(|index| part(random, index)).collect(),
        };
        let mut changed = Built::new(&recipe);
        for step in 0..30 {
            let index = random.usize(..recipe.parts.len());
            match random.u8(..8) {
                0 => {
                    recipe.positions = positions(random);
                    changed.scene.set_vertices(changed.meshes[0], Vertices::new(&recipe.positions)).unwrap();
                }
                1 => {
                    recipe.materials[index % 4] = material(random);
                    changed
                        .scene
                        .set_material(changed.materials[index % 4], recipe.materials[index % 4].clone())
                        .unwrap();
                }
                2 => recipe.parts[index] = part(random, index),
                3 => recipe.parts[index].material = random.usize(..4),
                _ => recipe
                    .parts
                    .iter_mut()
                    .skip(index)
                    .step_by(7)
                    .for_each(|part| part.transform = transform(random)),
            }
            for (index, part) in recipe.parts.iter().enumerate() {
                let node = changed.node(part, index as i32);
                changed.scene.update_node(changed.nodes[index], |old| *old = node).unwrap();
            }
            let mut settings = settings(48, PIPELINES[step % 3]);
            settings.light_samples = 2;
            settings.bounces = 2;
            let [changed, new] = [&mut changed, &mut Built::new(&recipe)]
                .map(|built| built.scene.commit().render(&camera(), &settings, &ALL_PLANES).unwrap());
            assert!(changed == new, "seed {seed}, step {step}");
        }
    }
}

#[test]
fn children_follow_their_parents_at_any_depth() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(square());
    let root = scene.add_node(Node::default()).unwrap();
    let extend = |parent, _| {
        scene.add_node(Node::default().with_parent(parent).with_transform(at(0.0, 0.0, -0.5))).unwrap()
    };
    let last = (0..50_000).fold(root, extend);
    let leaf = scene.add_node(Node::mesh(mesh).with_parent(last)).unwrap();
    let distance = |scene: &mut Scene| {
        scene.commit().intersect(&[Ray::new(DVec3::Z, Vec3::NEG_Z)]).unwrap()[0].map(|hit| hit.t)
    };
    assert_eq!(distance(&mut scene), Some(25_001.0));
    scene.set_transform(root, DAffine3::from_scale(DVec3::splat(2.0))).unwrap();
    assert_eq!(distance(&mut scene), Some(50_001.0));
    assert_eq!(scene.world_transform(leaf).unwrap().translation, DVec3::Z * -50_000.0);
    scene.update_node(root, |node| node.visible = false).unwrap();
    assert_eq!(distance(&mut scene), None);
    scene.set_parent(leaf, None).unwrap();
    scene.remove_node(root).unwrap();
    assert_eq!((distance(&mut scene), scene.nodes().count()), (Some(1.0), 1));
}

#[test]
fn a_committed_scene_outlasts_later_changes() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(square());
    let node = scene.add_node(Node::mesh(mesh)).unwrap();
    let before = scene.commit();
    let depth = |scene: &rayster_core::CommittedScene| {
        scene
            .render(&camera(), &settings(11, Pipeline::Raster), &[Plane::Depth])
            .unwrap()
            .depth
            .unwrap()
            .get(5, 5)
            .unwrap()
    };
    assert_eq!(depth(&before), 5.0);
    scene.set_transform(node, at(0.0, 0.0, 1.0)).unwrap();
    assert_eq!((depth(&scene.commit()), depth(&before)), (4.0, 5.0));
}

#[test]
fn the_node_that_was_added_first_wins_a_tie_even_when_slots_are_reused() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(square());
    let first = scene.add_node(Node::mesh(mesh).with_id(1)).unwrap();
    scene.add_node(Node::mesh(mesh).with_id(2)).unwrap();
    scene.remove_node(first).unwrap();
    scene.add_node(Node::mesh(mesh).with_id(3)).unwrap();
    for pipeline in PIPELINES {
        let frame = scene.commit().render(&camera(), &settings(11, pipeline), &[Plane::Id]).unwrap();
        assert_eq!(frame.id.unwrap().get(5, 5), Some(2));
    }
}
