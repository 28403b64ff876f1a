//! From tobj's separate indices for positions, texture coordinates and normals to one list of vertices.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec3};
use rayster_core::{TransferFunction, Triangle, TriangleMesh, Vertex};

use super::repair::Run;
use super::{Obj, polygon};

/// Where a corner's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Normal {
    Flat,
    Given(u32),
    /// The faces of this smoothing group that meet at the corner's position.
    Smoothed(u32),
}

/// Numbers the distinct `T`s at each position. Most positions have just one, which needs no hashing.
struct PerPosition<T> {
    first: Vec<Option<(T, u32)>>,
    others: HashMap<(u32, T), u32>,
    count: u32,
}

impl<T: Copy + Eq + std::hash::Hash> PerPosition<T> {
    fn new(positions: usize) -> Self {
        Self { first: vec![None; positions], others: HashMap::new(), count: 0 }
    }

    fn number(&mut self, position: u32, key: T) -> usize {
        let number = match *self.first[position as usize].get_or_insert((key, self.count)) {
            (first, number) if first == key => number,
            _ => *self.others.entry((position, key)).or_insert(self.count),
        };
        self.count = self.count.max(number + 1);
        number as usize
    }
}

/// The sum of the area vectors around each position, by smoothing group.
struct Smoothed {
    groups: PerPosition<u32>,
    sums: Vec<DVec3>,
}

impl Obj {
    /// The triangles, centred on the bounds and divided by [`Obj::unit`].
    /// With `smooth`, all faces that have no normals are in one smoothing group.
    pub fn weld(&self, smooth: bool, encoding: TransferFunction) -> TriangleMesh {
        let faces = &self.faces;
        let center = self.bounds.center();
        let unit = self.unit();
        let group_of = |run: &Run| if smooth { 1 } else { run.smoothing };
        let mut smoothed = self.smoothed(group_of);
        let color_scale =
            if self.notes.colors.as_flattened().iter().any(|&channel| channel > 1.5) { 255.0 } else { 1.0 };

        let mut mesh =
            TriangleMesh { extent: (self.bounds.extent() / unit).as_vec3(), ..TriangleMesh::default() };
        let mut vertices = PerPosition::new(self.notes.used.len());
        let mut corners = Vec::new();
        let mut positions = Vec::new();
        let mut triangles = Vec::new();
        for (face, run) in self.each_face() {
            corners.clear();
            positions.clear();
            for corner in face {
                let position = faces.indices[corner];
                let uv = faces.texcoord_indices[corner];
                let normal = self.normal_source(corner, group_of(run));
                let number = vertices.number(position, (uv, normal));
                corners.push(number as u32);
                positions.push(self.position(corner));
                if number < mesh.vertices.len() {
                    continue;
                }
                let normal = match normal {
                    Normal::Flat => DVec3::ZERO,
                    Normal::Given(index) => self.given_normal(index),
                    Normal::Smoothed(group) => smoothed.sums[smoothed.groups.number(position, group)],
                };
                let [u, v] = faces.texcoords.as_chunks().0[uv as usize];
                mesh.vertices.push(Vertex {
                    position: ((self.position(corner) - center) / unit)
                        .as_vec3()
                        .clamp(-mesh.extent, mesh.extent),
                    normal: normal.normalize_or_zero().as_vec3(),
                    u: u as f32,
                    v: (1.0 - v) as f32,
                });
                if !self.notes.colors.is_empty() {
                    mesh.colors.push(self.color(position, color_scale, encoding));
                }
            }
            polygon::triangulate(&positions, &mut triangles);
            let triangle = |picked: &[usize; 3]| Triangle {
                corners: picked.map(|at| corners[at]),
                material: run.material,
            };
            mesh.triangles.extend(triangles.iter().map(triangle));
        }
        mesh.has_normals = mesh.vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO);
        mesh.has_uvs = self.notes.has_uvs;
        mesh
    }

    /// The range of each face's corners, and the state that it was given in.
    fn each_face(&self) -> impl Iterator<Item = (Range<usize>, &Run)> {
        let arities = &self.faces.face_arities;
        let runs = &self.notes.runs;
        // tobj leaves the arities out when all are 3.
        let count = if arities.is_empty() { self.faces.indices.len() / 3 } else { arities.len() };
        let mut end = 0;
        let mut run = 0;
        (0..count).map(move |face| {
            let start = end;
            end += arities.get(face).map_or(3, |&arity| arity as usize);
            run += usize::from(runs.get(run + 1).is_some_and(|next| next.first_face == face));
            (start..end, &runs[run])
        })
    }

    fn smoothed(&self, group_of: impl Fn(&Run) -> u32) -> Smoothed {
        let mut smoothed = Smoothed { groups: PerPosition::new(self.notes.used.len()), sums: Vec::new() };
        let mut positions = Vec::new();
        for (face, run) in self.each_face().filter(|(_, run)| group_of(run) != 0) {
            positions.clear();
            positions.extend(face.clone().map(|corner| self.position(corner)));
            let area = polygon::area_vector(&positions);
            for corner in face {
                let number = smoothed.groups.number(self.faces.indices[corner], group_of(run));
                smoothed.sums.resize(smoothed.sums.len().max(number + 1), DVec3::ZERO);
                smoothed.sums[number] += area;
            }
        }
        smoothed
    }

    fn position(&self, corner: usize) -> DVec3 {
        DVec3::from_slice(&self.faces.positions[self.faces.indices[corner] as usize * 3..])
    }

    fn given_normal(&self, index: u32) -> DVec3 {
        DVec3::from_slice(&self.faces.normals[index as usize * 3..])
    }

    fn normal_source(&self, corner: usize, group: u32) -> Normal {
        match self.faces.normal_indices[corner] {
            index if self.given_normal(index) != DVec3::ZERO => Normal::Given(index),
            _ if group == 0 => Normal::Flat,
            _ => Normal::Smoothed(group),
        }
    }

    fn color(&self, position: u32, scale: f64, encoding: TransferFunction) -> [f32; 4] {
        let written = self
            .notes
            .colors
            .get(self.notes.used[position as usize] as usize)
            .filter(|color| !color[0].is_nan());
        let light = |channel: f32| encoding.decode((f64::from(channel) / scale).clamp(0.0, 1.0)) as f32;
        let [red, green, blue] = written.map_or([1.0; 3], |color| color.map(light));
        [red, green, blue, 0.0]
    }
}
