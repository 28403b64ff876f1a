//! Wavefront OBJ and MTL.
//!
//! tobj parses the geometry. `scan` looks through the file first for the statements that tobj drops, and for
//! anything that it would misread. An ordinary file then goes to tobj as it is; any other is rewritten by `repair`.
//! `faces` joins tobj's results, `weld` makes triangles of them, and `material_binding` adds the MTL materials.

mod faces;
mod material_binding;
mod metadata;
mod mtl;
mod polygon;
mod repair;
mod scan;
mod statements;
#[cfg(test)]
mod tests;
mod weld;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{BufRead, Cursor, Seek};
use std::path::{Path, PathBuf};

use rayster_core::diagnostic::{Diagnostic, Error, Report, SourceLocation};
use rayster_core::{Bounds, Mesh, SceneError, TextureUsage, TransferFunction};

use crate::{Log, Model, Resolver, Variant, text};
use faces::Faces;
use material_binding::UsedMaterials;
use metadata::Metadata;

/// Loads an OBJ file with its materials. `path` names it in messages and to the resolver. Colours are sRGB.
pub fn load(bytes: &[u8], path: &Path, resolver: &dyn Resolver) -> Result<Model, Error> {
    let mut log = Log::default();
    let variants = [Variant::default()];
    let obj = Obj::read(Cursor::new(bytes), path, resolver, &variants, TransferFunction::Srgb, &mut log);
    let models = obj.and_then(|obj| obj.into_models(resolver, &mut log));
    let warnings = log.report.finish()?;
    let model = models.into_iter().flat_map(BTreeMap::into_values).next();
    Ok(Model { warnings, ..model.expect("loading fails only with a reported error") })
}

/// An OBJ file whose images aren't loaded yet. Unlike [`load`], this streams the file, makes several variants from
/// one reading, and lets the caller decode the images of many models together.
#[derive(Debug)]
pub struct Obj {
    path: PathBuf,
    bounds: Bounds,
    meshes: BTreeMap<Variant, Mesh>,
    /// `None` if no variant uses them.
    materials: Option<UsedMaterials>,
}

impl Obj {
    /// Reads the geometry and the MTL files. `transfer` decodes vertex colours and colour maps. `None` means that an
    /// error was logged.
    pub fn read(
        mut source: impl BufRead + Seek,
        path: &Path,
        resolver: &dyn Resolver,
        variants: &[Variant],
        transfer: TransferFunction,
        log: &mut Log,
    ) -> Option<Self> {
        let (faces, metadata) =
            read_direct(&mut source, path).or_else(|| read_repaired(&mut source, path, &mut log.report))?;
        metadata.warn_of_ignored(&mut log.report);

        let bounds = faces.bounds;
        let mut by_smoothness = BTreeMap::new();
        let mut meshes = BTreeMap::new();
        for &variant in variants {
            let mesh = match by_smoothness.entry(variant.smooth) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let stored = weld::weld(&faces, &metadata, variant.smooth, transfer);
                    let mesh = Mesh::from_stored(stored, bounds.center(), bounds.power_of_two_size());
                    entry.insert(log.ok_or_report(mesh.map_err(|error| locate(&error, path)))?)
                }
            };
            meshes.insert(variant, mesh.clone());
        }
        let materials = meshes
            .iter()
            .find(|(variant, _)| variant.uses_materials)
            .map(|(_, mesh)| UsedMaterials::read(&metadata, mesh.stored(), path, resolver, transfer, log));
        Some(Self { path: path.to_owned(), bounds, meshes, materials })
    }

    /// The textures that [`into_models`](Self::into_models) will ask the resolver for.
    pub fn textures(&self) -> impl Iterator<Item = (&Path, TextureUsage)> {
        let maps = self.materials.iter().flat_map(UsedMaterials::maps);
        maps.filter_map(|(map, usage)| Some((map.file.as_deref()?, usage)))
    }

    /// Loads the textures, and makes the model of each variant. `None` means that an error was logged.
    pub fn into_models(self, resolver: &dyn Resolver, log: &mut Log) -> Option<BTreeMap<Variant, Model>> {
        let bindings = self.materials.map(|used| used.bind(&self.path, resolver, log)).unwrap_or_default();
        let models = self.meshes.into_iter().map(|(variant, mesh)| {
            let bindings = if variant.uses_materials { bindings.clone() } else { Vec::new() };
            Ok((variant, Model::new(mesh, self.bounds, bindings, variant.translucent)?))
        });
        log.ok_or_report(models.collect::<Result<_, _>>().map_err(|error| locate(&error, &self.path)))
    }
}

/// `None` if tobj can't take the file as it is.
fn read_direct(source: &mut (impl BufRead + Seek), path: &Path) -> Option<(Faces, Metadata)> {
    source.rewind().ok()?;
    let metadata = scan::scan(source, path)?;
    Some((Faces::read(source, metadata.vertex_counts).ok()?, metadata))
}

/// `None` if an error was reported.
fn read_repaired(
    source: &mut (impl BufRead + Seek),
    path: &Path,
    report: &mut Report,
) -> Option<(Faces, Metadata)> {
    let error = |message: String| Diagnostic::error(message).at(SourceLocation::file(path));
    let mut bytes = Vec::new();
    if let Err(cause) = source.rewind().and_then(|()| source.read_to_end(&mut bytes)) {
        report.add(error(format!("can't be read: {cause}")));
        return None;
    }
    let (repaired, metadata) = repair::repair(text::decode(bytes), path, report)?;
    let faces = Faces::read(&mut Cursor::new(repaired), metadata.vertex_counts)
        .map_err(|cause| report.add(error(format!("can't be read as an OBJ file: {cause}"))));
    Some((faces.ok()?, metadata))
}

fn locate(error: &SceneError, path: &Path) -> Diagnostic {
    Diagnostic::error(error.to_string()).at(SourceLocation::file(path))
}
