//! A frame as one list of world-space triangles, for the other renderers of the side-by-side benchmark.

use glam::{Vec2, Vec3};
use shaders_cpu::light::Emitter;
use shaders_cpu::surface::{Shape, TriangleMesh};

use crate::assets::decode_image;
use crate::base::files::has_extension;
use crate::scene::{Instance, Scene};
use crate::{Error, Shot, World};

/// Position, normal, colour, 1 if textured, and texture coordinates.
type FlatVertex = [f32; 12];

/// The frame in the layout of `benches/peers/frame.hpp`, or why a peer couldn't draw it.
pub fn flatten(world: &World, shot: &Shot) -> Result<Vec<u8>, Error> {
    let scene: Scene = world.scene(shot)?;
    let lights = scene.all_lights();
    let screen = scene.camera.screen(scene.settings.size);
    let images: Vec<_> = world.files[1..]
        .iter()
        .filter(|file| !has_extension(file, "obj") && !has_extension(file, "mtl"))
        .collect();
    let light = match &lights[..] {
        [light] if matches!(light.emitter, Emitter::Point) && screen.is_perspective && images.len() <= 1 => {
            light
        }
        _ => {
            return Err(Error::new("the peers draw one point light and at most one texture, in perspective"));
        }
    };
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for instance in scene.instances.iter() {
        match instance.model.shape() {
            Shape::Mesh(mesh) if instance.is_opaque() && !instance.model.is_alpha_masked() => {
                append(
                    instance,
                    mesh,
                    instance.model.transform.offset_of(screen.eye),
                    &mut vertices,
                    &mut triangles,
                );
            }
            _ => return Err(Error::new("the peers draw only opaque triangles")),
        }
    }
    let texture = images.first().map(|file| decode_image(file)).transpose()?.unwrap_or_default().into_rgba8();

    let size = scene.settings.size;
    let counts = [
        size.width(),
        size.height(),
        vertices.len() as u32,
        triangles.len() as u32,
        texture.width(),
        texture.height(),
    ];
    let camera = screen.world_from_screen.as_mat3();
    let vectors = [
        camera.x_axis,
        camera.y_axis,
        camera.z_axis,
        (light.position - screen.eye).as_vec3(),
        light.intensity,
        scene.settings.background,
    ];
    let parts: [&[u8]; 6] = [
        bytemuck::cast_slice(&counts),
        bytemuck::cast_slice(&vectors),
        bytemuck::bytes_of(&scene.settings.ambient),
        bytemuck::cast_slice(&vertices),
        bytemuck::cast_slice(&triangles),
        texture.as_raw(),
    ];
    Ok(parts.concat())
}

fn append(
    instance: &Instance,
    mesh: &TriangleMesh,
    eye: Vec3,
    vertices: &mut Vec<FlatVertex>,
    triangles: &mut Vec<[u32; 3]>,
) {
    let transform = &instance.model.transform;
    let mut shared = std::collections::HashMap::new();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let [a, b, c] = mesh.positions(index);
        let face_normal = (b - a).cross(c - a).normalize_or_zero();
        let material = instance.model.material(triangle.material as i32);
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
                &(transform.world_from_object * vertex.position - eye).to_array(),
                &(transform.object_from_world.transpose() * normal).normalize_or_zero().to_array(),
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
