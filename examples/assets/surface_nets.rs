//! Turns a signed distance function into quads, with one vertex in each cell that the surface crosses.

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use crate::models::Mesh;

/// The surface of `distance` within `-reach..reach`.
pub fn mesh(distance: impl Fn(DVec3) -> f64, reach: DVec3, step: f64) -> Mesh {
    let last = (reach / step).ceil().as_ivec3();
    let is_inside = |node: IVec3| distance(node.as_dvec3() * step) < 0.0;
    let gradient = |point: DVec3| {
        DVec3::from(DVec3::AXES.map(|axis| distance(point + axis * 1e-3) - distance(point - axis * 1e-3)))
            / 2e-3
    };
    let mut mesh = Mesh::default();
    let mut numbers = HashMap::new();
    let mut vertex = |cell: IVec3| {
        *numbers.entry(cell).or_insert_with(|| {
            let toward_surface = |point: DVec3, _| {
                point - gradient(point).normalize() * distance(point).clamp(-step, step) * 0.7
            };
            mesh.positions.push((0..6).fold((cell.as_dvec3() + 0.5) * step, toward_surface));
            mesh.positions.len() - 1
        })
    };

    let span = |axis: usize| -last[axis]..last[axis];
    let nodes = span(0).flat_map(|x| span(1).flat_map(move |y| span(2).map(move |z| IVec3::new(x, y, z))));
    let mut faces = Vec::new();
    for node in nodes {
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            if is_inside(node) != is_inside(node + along) {
                let [a, b, c, d] = [node, node - u, node - u - v, node - v].map(&mut vertex);
                faces.push(if is_inside(node) { [a, b, c, d] } else { [d, c, b, a] });
            }
        }
    }
    Mesh { faces, ..mesh }
}
