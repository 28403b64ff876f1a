//! Triangle meshes, each with the BVH and the clusters that are built from it.

mod builtin;
mod vertices;

pub use vertices::Vertices;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use shaders_cpu::surface::{Triangle, TriangleMesh, Vertex};

use crate::bvh::Blas;
use crate::error::{SceneError, SceneErrorKind, require_finite, require_length, require_within};
use crate::limits;
use crate::raster::Clusters;

/// An immutable triangle mesh. Clones share the triangles and the BVH, between scenes too, and are equal.
///
/// Positions are stored centred on the origin and divided by a power of two, so that `f32` keeps the detail of a
/// mesh that is tiny, vast or far from its own origin.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(crate) data: Arc<MeshData>,
    /// A stored position `p` is `center + p * unit` in object space.
    pub(crate) center: DVec3,
    pub(crate) unit: f64,
}

/// The stored triangles, and the acceleration structures, which are built when a frame first needs them.
#[derive(Debug)]
pub(crate) struct MeshData {
    pub triangles: Arc<TriangleMesh>,
    blas: OnceLock<Arc<Blas>>,
    clusters: OnceLock<Arc<Clusters>>,
}

/// Like `OnceLock::get_or_init`, but never blocks. A rayon thread that waits inside `build` can steal a job that
/// needs the same cell, which would deadlock. At worst the value is built twice.
pub(crate) fn get_or_build<T>(cell: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let built = build();
        cell.get_or_init(|| built)
    })
}

impl MeshData {
    fn new(triangles: TriangleMesh) -> Self {
        Self { triangles: triangles.into(), blas: OnceLock::new(), clusters: OnceLock::new() }
    }

    pub fn blas(&self) -> &Arc<Blas> {
        get_or_build(&self.blas, || Blas::build(&self.triangles).into())
    }

    pub fn clusters(&self) -> &Arc<Clusters> {
        get_or_build(&self.clusters, || Clusters::build(&self.triangles).into())
    }
}

impl Mesh {
    /// Copies vertices, and triangles of three indices into them. Triangles are two-sided, so they may wind
    /// either way.
    pub fn new(vertices: Vertices<'_>, triangles: &[[u32; 3]]) -> Result<Self, SceneError> {
        Self::from_parts(vertices, triangles.iter().map(|&corners| Triangle { corners, material: 0 }))
    }

    /// Like [`Mesh::new`], with an index into a node's materials for each triangle.
    pub fn with_material_slots(
        vertices: Vertices<'_>,
        triangles: &[[u32; 3]],
        slots: &[u32],
    ) -> Result<Self, SceneError> {
        require_length("slots", slots.len(), triangles.len())?;
        let triangles =
            triangles.iter().zip(slots).map(|(&corners, &material)| Triangle { corners, material });
        Self::from_parts(vertices, triangles)
    }

    fn from_parts(
        vertices: Vertices<'_>,
        triangles: impl ExactSizeIterator<Item = Triangle> + Clone,
    ) -> Result<Self, SceneError> {
        validate_triangles(triangles.clone(), vertices.count())?;
        vertices.validate(vertices.count())?;
        let mesh = TriangleMesh {
            triangles: triangles.collect(),
            vertices: vec![Vertex::default(); vertices.count()],
            ..TriangleMesh::default()
        };
        Ok(Self::positioned(mesh, vertices))
    }

    fn positioned(mut mesh: TriangleMesh, vertices: Vertices<'_>) -> Self {
        let bounds = vertices.bounds();
        let unit = bounds.power_of_two_size();
        vertices.write_into(&mut mesh, bounds, unit);
        Self { data: MeshData::new(mesh).into(), center: bounds.center(), unit }
    }

    /// Takes triangles that are already in the stored form, without a copy. This is for importers, which can centre
    /// positions before they round them to `f32`. A stored position `p` is `center + p * unit` in object space.
    pub fn from_stored(mesh: TriangleMesh, center: DVec3, unit: f64) -> Result<Self, SceneError> {
        validate_triangles(mesh.triangles.iter().copied(), mesh.vertices.len())?;
        require_finite("center", center.is_finite())?;
        require_within("unit", unit, f64::MIN_POSITIVE..=f64::MAX)?;
        require_within("mesh.extent", mesh.extent.element_sum(), 0.0..=limits::DRAWN_DISTANCE as f32)?;
        if !mesh.colors.is_empty() {
            require_length("mesh.colors", mesh.colors.len(), mesh.vertices.len())?;
            require_finite("mesh.colors", mesh.colors.as_flattened().iter().all(|part| part.is_finite()))?;
        }
        for (index, Vertex { position, normal, u, v }) in mesh.vertices.iter().enumerate() {
            let place = format_args!("mesh.vertices[{index}]");
            require_finite(
                place,
                position.is_finite() && normal.is_finite() && u.is_finite() && v.is_finite(),
            )?;
            if position.abs().cmpgt(mesh.extent).any() {
                return Err(SceneError::new(SceneErrorKind::OutOfRange, place, "it lies outside `extent`"));
            }
        }
        Ok(Self { data: MeshData::new(mesh).into(), center, unit })
    }

    /// Other triangles that are stored with this mesh's centre and unit, such as some of its own.
    pub fn with_stored(&self, mesh: TriangleMesh) -> Result<Self, SceneError> {
        Self::from_stored(mesh, self.center, self.unit)
    }

    /// The same triangles with new vertices. Attributes that aren't given are kept, and what was built from this
    /// mesh is refitted rather than built again.
    pub fn deformed(&self, vertices: Vertices<'_>) -> Result<Self, SceneError> {
        vertices.validate(self.stored().vertices.len())?;
        let mesh = Self::positioned(TriangleMesh { is_convex: false, ..self.stored().clone() }, vertices);
        if let Some(blas) = self.data.blas.get() {
            mesh.data.blas.get_or_init(|| blas.refit(mesh.stored()).into());
        }
        if let Some(clusters) = self.data.clusters.get() {
            mesh.data.clusters.get_or_init(|| clusters.refit(mesh.stored()).into());
        }
        Ok(mesh)
    }

    /// The triangles and vertices as they are stored.
    pub fn stored(&self) -> &TriangleMesh {
        &self.data.triangles
    }

    /// The same mesh with its stored coordinates as its object space: centred on the origin, at a size of about 1.
    pub fn normalized(&self) -> Self {
        Self { data: self.data.clone(), center: DVec3::ZERO, unit: 1.0 }
    }
}

fn validate_triangles(
    triangles: impl ExactSizeIterator<Item = Triangle>,
    vertices: usize,
) -> Result<(), SceneError> {
    require_within("triangles.len()", triangles.len(), 1..=limits::TRIANGLES)?;
    for (index, Triangle { corners: [a, b, c], .. }) in triangles.enumerate() {
        let last = a.max(b).max(c);
        if last as usize >= vertices {
            let message = format!("it uses vertex {last}, but there are {vertices}");
            return Err(SceneError::new(
                SceneErrorKind::OutOfRange,
                format_args!("triangles[{index}]"),
                message,
            )
            .with_help("vertices are numbered from 0"));
        }
    }
    Ok(())
}

impl AsRef<TriangleMesh> for Mesh {
    fn as_ref(&self) -> &TriangleMesh {
        self.stored()
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data) && self.center == other.center && self.unit == other.unit
    }
}

impl Eq for Mesh {}

impl Hash for Mesh {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.data).hash(state);
    }
}
