//! From OBJ's separate indices for positions, texture coordinates and normals to one list of vertices.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use rayster_core::{TransferFunction, Triangle, TriangleMesh, Vertex};

use super::faces::Faces;
use super::metadata::{Metadata, Run};
use super::polygon;

/// Where a corner's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NormalSource {
    Flat,
    /// The `vn` with this index.
    Given(u32),
    /// The faces of this smoothing group that meet at the corner's position.
    Smoothed(u32),
}

/// Numbers the distinct pairs of a position and a `T` by first use. Most positions have one `T`, which needs no hashing.
struct PairIndex<T> {
    first: Vec<Option<(T, u32)>>,
    others: HashMap<(u32, T), u32>,
    count: u32,
}

impl<T: Copy + Eq + std::hash::Hash> PairIndex<T> {
    fn new(positions: usize) -> Self {
        Self { first: vec![None; positions], others: HashMap::new(), count: 0 }
    }

    fn index(&mut self, position: u32, key: T) -> usize {
        let index = match *self.first[position as usize].get_or_insert((key, self.count)) {
            (first, index) if first == key => index,
            _ => *self.others.entry((position, key)).or_insert(self.count),
        };
        self.count = self.count.max(index + 1);
        index as usize
    }
}

/// The area-weighted normal at each position, for each smoothing group that meets there.
struct SmoothNormals {
    groups: PairIndex<u32>,
    sums: Vec<DVec3>,
}

impl SmoothNormals {
    fn new(faces: &Faces, runs: &[Run], smooth: bool) -> Self {
        let mut groups = PairIndex::new(faces.positions.len());
        let mut sums = Vec::new();
        let mut indices = Vec::new();
        let mut positions = Vec::new();
        for (face, run) in faces.iter().zip(run_of_each_face(runs, smooth)) {
            if run.smoothing_group == 0 {
                continue;
            }
            indices.clear();
            indices.extend(face.map(|[position, ..]| position));
            positions.clear();
            positions.extend(indices.iter().map(|&position| faces.positions[position as usize]));
            let area = polygon::area_vector(&positions);
            for &position in &indices {
                let index = groups.index(position, run.smoothing_group);
                sums.resize(sums.len().max(index + 1), DVec3::ZERO);
                sums[index] += area;
            }
        }
        Self { groups, sums }
    }

    fn get(&mut self, position: u32, group: u32) -> Vec3 {
        self.sums[self.groups.index(position, group)].normalize_or_zero().as_vec3()
    }
}

/// The triangles, centred on the bounds and divided by their power-of-two size. With `smooth`, all faces are in one
/// smoothing group. `transfer` decodes the vertex colours.
pub(super) fn weld(
    faces: &Faces,
    metadata: &Metadata,
    smooth: bool,
    transfer: TransferFunction,
) -> TriangleMesh {
    let center = faces.bounds.center();
    let unit = faces.bounds.power_of_two_size();
    let extent = (faces.bounds.extent() / unit).as_vec3();
    let colors = if faces.colors.is_empty() { &metadata.colors } else { &faces.colors };
    let white = if colors.as_flattened().iter().any(|&channel| channel > 1.5) { 255.0 } else { 1.0 };
    let linear = |channel: f32| transfer.decode((f64::from(channel) / white).clamp(0.0, 1.0)) as f32;

    let mut mesh = TriangleMesh { extent, has_uvs: metadata.has_uvs, ..TriangleMesh::default() };
    mesh.triangles.reserve_exact(metadata.triangle_count);
    let mut smooth_normals = None;
    let mut vertices = PairIndex::new(faces.positions.len());
    let mut corners = Vec::new();
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for (face, run) in faces.iter().zip(run_of_each_face(&metadata.runs, smooth)) {
        corners.clear();
        positions.clear();
        for [position, uv, normal] in face {
            let source = match faces.normals.get(normal as usize) {
                Some(&given) if given != Vec3::ZERO => NormalSource::Given(normal),
                _ if run.smoothing_group == 0 => NormalSource::Flat,
                _ => NormalSource::Smoothed(run.smoothing_group),
            };
            let index = vertices.index(position, (uv, source));
            let point = faces.positions[position as usize];
            corners.push(index as u32);
            positions.push(point);
            if index < mesh.vertices.len() {
                continue;
            }
            let normal = match source {
                NormalSource::Flat => Vec3::ZERO,
                NormalSource::Given(index) => faces.normals[index as usize],
                NormalSource::Smoothed(group) => smooth_normals
                    .get_or_insert_with(|| SmoothNormals::new(faces, &metadata.runs, smooth))
                    .get(position, group),
            };
            let uv = faces.uvs.get(uv as usize).copied().unwrap_or_default();
            let stored = ((point - center) / unit).as_vec3().clamp(-extent, extent);
            mesh.vertices.push(Vertex { position: stored, normal, u: uv.x, v: uv.y });
            if !colors.is_empty() {
                let written = colors.get(position as usize).filter(|color| !color[0].is_nan());
                let [red, green, blue] = written.map_or([1.0; 3], |color| color.map(linear));
                mesh.colors.push([red, green, blue, 0.0]);
            }
        }
        polygon::triangulate(&positions, &mut triangles);
        mesh.triangles.extend(triangles.iter().map(|triangle| Triangle {
            corners: triangle.map(|corner| corners[corner]),
            material: run.material,
        }));
    }
    mesh.has_normals = mesh.vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO);
    mesh
}

/// The state of each face in turn, without end.
fn run_of_each_face(runs: &[Run], smooth: bool) -> impl Iterator<Item = Run> {
    let mut runs = runs.iter().peekable();
    (0..).scan(Run::default(), move |run, face| {
        *run = runs.next_if(|next| next.first_face == face).copied().unwrap_or(*run);
        Some(if smooth { Run { smoothing_group: 1, ..*run } } else { *run })
    })
}
