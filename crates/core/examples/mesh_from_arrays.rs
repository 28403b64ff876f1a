//! Makes a mesh from arrays, moves it, and reads colour, depth and ids.

use rayster_core::glam::{DAffine3, DVec3, Vec3};
use rayster_core::{
    Camera, Error, Light, Material, Mesh, Node, Plane, RenderSettings, Scene, Size, Vertices,
};

fn main() -> Result<(), Error> {
    let positions = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    let triangles = [[0, 1, 2]];

    let mut scene = Scene::new();
    let mesh = scene.add_mesh(Mesh::new(Vertices::new(&positions), &triangles)?);
    let red = scene.add_material(Material::plain(Vec3::new(0.8, 0.1, 0.1)))?;
    let node = scene.add_node(Node::mesh(mesh).with_material(red).with_id(7))?;
    scene.add_light(Light::point(DVec3::new(1.0, 2.0, 4.0), Vec3::splat(20.0)))?;

    let camera = Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, 45.0);
    let settings = RenderSettings::new(Size::new(320, 240)?);
    for offset in [DVec3::ZERO, DVec3::Z * -2.0, DVec3::X * 2.0] {
        scene.set_transform(node, DAffine3::from_translation(offset))?;
        let frame = scene.commit().render(&camera, &settings, &[Plane::Color, Plane::Depth, Plane::Id])?;
        let color = frame.color.and_then(|plane| plane.get(160, 120));
        let depth = frame.depth.and_then(|plane| plane.get(160, 120));
        let id = frame.id.and_then(|plane| plane.get(160, 120));
        println!("at {offset}, the centre has colour {color:?}, depth {depth:?} and id {id:?}");
    }
    Ok(())
}
