//! A frame as one list of world-space triangles, for the other renderers of the side-by-side benchmark.

use glam::{DMat3, DVec3, Vec2, Vec3};
use rayster::scene::{LightKind, LightParent, Material, Node, Projection, Scene, Shape, TriangleMesh};
use rayster::world::WorldScene;
use rayster::world::assets::decode_image;
use rayster::world::files::has_extension;
use rayster::{Error, Shot, World};

/// Position, normal, colour, 1 if textured, and texture coordinates.
type FlatVertex = [f32; 12];

/// The frame in the layout of `benches/peers/frame.hpp`, or why a peer couldn't draw it.
pub fn flatten(world: &World, shot: &Shot) -> Result<Vec<u8>, Error> {
    let mut world_scene = WorldScene::default();
    let prepared = world_scene.prepare(world, shot)?;
    let scene: &Scene = world_scene.scene_mut();
    let camera = prepared.camera;
    let settings = prepared.settings;
    let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
    let images: Vec<_> = world.files()[1..]
        .iter()
        .filter(|file| !has_extension(file, "obj") && !has_extension(file, "mtl"))
        .collect();
    let light = match prepared.scene.lights() {
        [light] if light.kind == LightKind::Point && is_perspective && images.len() <= 1 => light,
        _ => {
            return Err(Error::new("the peers draw one point light and at most one texture, in perspective"));
        }
    };
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for (_, node) in scene.nodes().filter(|(_, node)| node.visible) {
        let materials = node.materials.iter().map(|&id| scene.material(id)).collect::<Result<Vec<_>, _>>()?;
        match node.shape {
            Some(Shape::Mesh(mesh))
                if node.opacity == 1.0 && materials.iter().all(|material| material.alpha_mask.is_none()) =>
            {
                append(
                    node,
                    scene.mesh(mesh)?.stored(),
                    &materials,
                    camera.eye,
                    &mut vertices,
                    &mut triangles,
                );
            }
            _ => return Err(Error::new("the peers draw only opaque triangles")),
        }
    }
    let texture = images.first().map(|file| decode_image(file)).transpose()?.unwrap_or_default().into_rgba8();

    let size = settings.size;
    let counts = [
        size.width(),
        size.height(),
        vertices.len() as u32,
        triangles.len() as u32,
        texture.width(),
        texture.height(),
    ];
    let pixel = camera.projection.height() / f64::from(size.height());
    let world_from_screen = (camera.axes * DMat3::from_diagonal(DVec3::new(pixel, pixel, 1.0))).as_mat3();
    let light_position = if light.parent == LightParent::Camera { camera.eye } else { light.position };
    let vectors = [
        world_from_screen.x_axis,
        world_from_screen.y_axis,
        world_from_screen.z_axis,
        (light_position - camera.eye).as_vec3(),
        light.intensity,
        settings.background,
    ];
    let parts: [&[u8]; 6] = [
        bytemuck::cast_slice(&counts),
        bytemuck::cast_slice(&vectors),
        bytemuck::bytes_of(&settings.ambient),
        bytemuck::cast_slice(&vertices),
        bytemuck::cast_slice(&triangles),
        texture.as_raw(),
    ];
    Ok(parts.concat())
}

/// A world's nodes have no parents, and its meshes are drawn in their stored coordinates.
fn append(
    node: &Node,
    mesh: &TriangleMesh,
    materials: &[&Material],
    eye: DVec3,
    vertices: &mut Vec<FlatVertex>,
    triangles: &mut Vec<[u32; 3]>,
) {
    let world_from_object = node.transform.matrix3.as_mat3();
    let world_from_normal = node.transform.matrix3.inverse().transpose().as_mat3();
    let eye = (eye - node.transform.translation).as_vec3();
    let mut shared = std::collections::HashMap::new();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let [a, b, c] = mesh.positions(index);
        let face_normal = (b - a).cross(c - a).normalize_or_zero();
        let material = materials.get(triangle.material as usize).unwrap_or(&materials[0]);
        triangles.push(triangle.corners.map(|corner| {
            let vertex = mesh.vertices[corner as usize];
            let normal = if vertex.normal == Vec3::ZERO { face_normal } else { vertex.normal };
            let uv = if mesh.has_uvs {
                Vec2::new(vertex.u, vertex.v)
            } else {
                box_uv(vertex.position / mesh.extent.max(Vec3::splat(1e-9)), face_normal)
            };
            let uv = material.texture.as_ref().map_or(Vec2::ZERO, |map| uv * map.scale + map.offset);
            let parts: [&[f32]; 5] = [
                &(world_from_object * vertex.position - eye).to_array(),
                &(world_from_normal * normal).normalize_or_zero().to_array(),
                &material.color.to_array(),
                &[material.texture.is_some().into()],
                &uv.to_array(),
            ];
            let flat: FlatVertex = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&parts.concat()));
            *shared.entry(flat.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(flat);
                vertices.len() as u32 - 1
            })
        }));
    }
}

fn box_uv(point: Vec3, normal: Vec3) -> Vec2 {
    let on_side = match normal.abs().max_position() {
        0 => Vec2::new(-point.z * normal.x.signum(), -point.y),
        1 => Vec2::new(point.x, point.z * normal.y.signum()),
        _ => Vec2::new(point.x * normal.z.signum(), -point.y),
    };
    (on_side + 1.0) / 2.0
}
