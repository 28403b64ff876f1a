//! An OBJ file as meshes that are ready to be placed, with their MTL materials if they wear them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayster_core::diagnostic::{Diagnostic, SourceLocation};
use rayster_core::{Bounds, Mesh, SceneError, TransferFunction, Triangle, TriangleMesh};
use rayster_import::obj::Obj;

use super::material_binding::MaterialBinding;
use super::{Log, material_binding};
use crate::format::Solid;
use crate::{files, limits};

/// The choices of an object that change its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    smooth: bool,
    uses_model_materials: bool,
    /// Whether the object's own colour makes all its materials see-through.
    see_through: bool,
}

impl Variant {
    pub fn of(solid: &Solid) -> Self {
        let Solid { uses_model_materials, see_through, .. } = *solid;
        Self {
            smooth: solid.form.smooth,
            uses_model_materials,
            see_through: see_through && uses_model_materials,
        }
    }
}

#[derive(Debug)]
pub struct Model {
    /// In the file's own coordinates. The meshes are centred on these bounds and divided by `unit`.
    pub bounds: Bounds,
    pub unit: f64,
    /// All the triangles.
    pub whole: Mesh,
    /// What each [`Triangle::material`] wears, if the object wears materials at all.
    pub outfits: Vec<Option<MaterialBinding>>,
    /// The same triangles, with those of each see-through material apart.
    pub parts: Vec<Submesh>,
}

/// Triangles that count as one surface when they are see-through.
#[derive(Debug)]
pub struct Submesh {
    pub mesh: Mesh,
    pub opacity: f64,
}

pub fn load(
    path: &Path,
    variants: BTreeSet<Variant>,
    encoding: TransferFunction,
    log: &mut Log,
) -> Option<BTreeMap<Variant, Model>> {
    let text = files::read_text(path, limits::ASSET_BYTES).map_err(|why| log.report.add(why)).ok()?;
    let obj = Obj::parse(&text, path, &mut log.report)?;
    drop(text);

    let mut meshes = BTreeMap::new();
    let mut outfits = None;
    let mut model = |variant: Variant| {
        let whole = match meshes.entry(variant.smooth) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Mesh::from_stored(
                obj.weld(variant.smooth, encoding),
                obj.bounds.center(),
                obj.unit(),
            )?),
        }
        .clone();
        let outfits = match variant.uses_model_materials {
            true => outfits
                .get_or_insert_with(|| material_binding::load(&obj, whole.stored(), path, encoding, log))
                .clone(),
            false => Vec::new(),
        };
        let parts = split(&whole, &outfits, variant.see_through)?;
        Ok(Model { bounds: obj.bounds, unit: obj.unit(), whole, outfits, parts })
    };
    let models: Result<_, SceneError> =
        variants.into_iter().map(|variant| Ok((variant, model(variant)?))).collect();
    log.keep(models.map_err(|why| Diagnostic::error(why.to_string()).at(SourceLocation::file(path))))
}

/// Parts the see-through materials from the others and from each other.
fn split(
    mesh: &Mesh,
    outfits: &[Option<MaterialBinding>],
    all_see_through: bool,
) -> Result<Vec<Submesh>, SceneError> {
    let whole = mesh.stored();
    let opacity = |material: u32| {
        outfits.get(material as usize).and_then(Option::as_ref).map_or(1.0, |worn| worn.opacity)
    };
    let part_of = |triangle: &Triangle| {
        let apart = !outfits.is_empty() && (all_see_through || opacity(triangle.material) < 1.0);
        apart.then_some(triangle.material)
    };
    let first = part_of(&whole.triangles[0]);
    if whole.triangles.iter().all(|triangle| part_of(triangle) == first) {
        return Ok(vec![Submesh { mesh: mesh.clone(), opacity: first.map_or(1.0, opacity) }]);
    }
    let mut groups: BTreeMap<Option<u32>, Vec<Triangle>> = BTreeMap::new();
    for triangle in &whole.triangles {
        groups.entry(part_of(triangle)).or_default().push(*triangle);
    }
    let part = |(material, triangles): (Option<u32>, _)| {
        Ok(Submesh {
            mesh: mesh.with_stored(subset(whole, triangles))?,
            opacity: material.map_or(1.0, opacity),
        })
    };
    groups.into_iter().map(part).collect()
}

/// Some of a mesh's triangles, with only the vertices that they use.
fn subset(whole: &TriangleMesh, mut triangles: Vec<Triangle>) -> TriangleMesh {
    let mut used: Vec<u32> = triangles.iter().flat_map(|triangle| triangle.corners).collect();
    used.sort_unstable();
    used.dedup();
    for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        *corner = used.partition_point(|vertex| vertex < corner) as u32;
    }
    TriangleMesh {
        triangles,
        vertices: used.iter().map(|&vertex| whole.vertices[vertex as usize]).collect(),
        colors: used.iter().filter_map(|&vertex| whole.colors.get(vertex as usize).copied()).collect(),
        ..*whole
    }
}
