//! Vertex attributes as a program has them.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use shaders_cpu::surface::TriangleMesh;

use crate::error::{SceneError, require_finite, require_length};
use crate::geometry::Bounds;

/// One slice for each vertex attribute, all of one length.
#[derive(Clone, Copy, Debug)]
pub struct Vertices<'a> {
    positions: &'a [[f32; 3]],
    normals: Option<&'a [[f32; 3]]>,
    uvs: Option<&'a [[f32; 2]]>,
    colors: Option<&'a [[f32; 3]]>,
}

impl<'a> Vertices<'a> {
    /// Positions in object space.
    pub fn new(positions: &'a [[f32; 3]]) -> Self {
        Self { positions, normals: None, uvs: None, colors: None }
    }

    /// Adds shading normals, of any length. Without them, or where they are zero, triangles are flat.
    pub fn with_normals(self, normals: &'a [[f32; 3]]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Adds texture coordinates, with (0, 0) at an image's top left as in glTF. Without them, a mesh is mapped
    /// like a cube.
    pub fn with_uvs(self, uvs: &'a [[f32; 2]]) -> Self {
        Self { uvs: Some(uvs), ..self }
    }

    /// Adds linear RGB colours.
    pub fn with_colors(self, colors: &'a [[f32; 3]]) -> Self {
        Self { colors: Some(colors), ..self }
    }

    pub(super) fn count(&self) -> usize {
        self.positions.len()
    }

    /// Checks that every attribute has `count` finite values.
    pub(super) fn validate(&self, count: usize) -> Result<(), SceneError> {
        fn check<const N: usize>(
            name: &str,
            values: Option<&[[f32; N]]>,
            count: usize,
        ) -> Result<(), SceneError> {
            let Some(values) = values else { return Ok(()) };
            require_length(name, values.len(), count)?;
            values.iter().enumerate().try_for_each(|(index, value)| {
                require_finite(format_args!("{name}[{index}]"), value.iter().all(|part| part.is_finite()))
            })
        }
        check("positions", Some(self.positions), count)?;
        check("normals", self.normals, count)?;
        check("uvs", self.uvs, count)?;
        check("colors", self.colors, count)
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.positions.iter().map(|&position| Vec3::from(position).as_dvec3()))
    }

    /// Overwrites the attributes that are given. Positions are stored as `(position - bounds.center()) / unit`.
    pub(super) fn write_into(&self, mesh: &mut TriangleMesh, bounds: Bounds, unit: f64) {
        let center = bounds.center();
        let extent = (bounds.extent() / unit).as_vec3();
        let widen = |value: [f32; 3]| DVec3::from(value.map(f64::from));
        mesh.vertices.par_iter_mut().enumerate().with_min_len(4096).for_each(|(index, vertex)| {
            vertex.position =
                ((widen(self.positions[index]) - center) / unit).as_vec3().clamp(-extent, extent);
            if let Some(normals) = self.normals {
                vertex.normal = widen(normals[index]).normalize_or_zero().as_vec3();
            }
            if let Some(uvs) = self.uvs {
                [vertex.u, vertex.v] = uvs[index];
            }
        });
        if let Some(colors) = self.colors {
            mesh.colors = colors.iter().map(|&[red, green, blue]| [red, green, blue, 0.0]).collect();
        }
        mesh.extent = extent;
        mesh.has_normals |= self.normals.is_some();
        mesh.has_uvs |= self.uvs.is_some();
    }
}
