//! Reading OBJ files: a tidying pass, then tobj, then triangles with shared vertices.

mod polygon;
mod tidy;
mod weld;

pub use tidy::Named;

use std::path::Path;

use glam::DVec3;

use crate::base::bounds::Bounds;
use crate::base::diagnostic::{Diagnostic, Place, Report};
use tidy::{Notes, Tidier};

/// The faces of an OBJ file, with all their numbers checked.
pub struct Obj {
    /// The first texture coordinate and the first normal are placeholders that mean "none".
    faces: tobj::Mesh,
    notes: Notes,
    /// Around the vertices that faces use.
    pub bounds: Bounds,
}

impl Obj {
    /// `path` is only for messages.
    pub fn parse(text: &str, path: &Path, report: &mut Report) -> Option<Self> {
        let mut tidier = Tidier::new(text, path, report);
        let no_materials = |_: &Path| Err(tobj::LoadError::OpenFileFailed);
        let loaded = tobj::load_obj_buf(&mut tidier, &tobj::LoadOptions::default(), no_materials);
        let notes = tidier.finish()?;
        let faces = match loaded {
            Ok((models, _)) => models.into_iter().next()?.mesh,
            Err(why) => {
                report.add(
                    Diagnostic::error(format!("can't be read as an OBJ file: {why}")).at(Place::file(path)),
                );
                return None;
            }
        };
        let bounds =
            Bounds::around(faces.positions.as_chunks().0.iter().map(|&position| DVec3::from(position)));
        Some(Self { faces, notes, bounds })
    }

    /// The arguments of its `mtllib` statements.
    pub fn libraries(&self) -> &[Named] {
        &self.notes.libraries
    }

    /// The names that `usemtl` gives. A triangle's material is an index into these plus 1, or 0 for none.
    pub fn materials(&self) -> &[Named] {
        &self.notes.materials
    }

    /// A power of two near the model's size. Dividing by it is exact.
    pub fn unit(&self) -> f64 {
        libm::scalbn(1.0, libm::frexp(self.bounds.extent().max_element().max(1e-30)).1)
    }
}
