//! Reading OBJ files: a tidying pass, then tobj, then triangles with shared vertices.

mod polygon;
mod repair;
mod weld;

pub use repair::Named;

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::{panic, thread};

use glam::DVec3;
use rayster_core::Bounds;
use rayster_core::diagnostic::{Diagnostic, Report, SourceLocation};

use repair::{ObjMetadata, ObjRepairer};

/// The bytes of text from which tidying and parsing are done at the same time.
const WORTH_A_THREAD: usize = 1 << 20;

/// The faces of an OBJ file, with all their numbers checked.
pub struct Obj {
    /// The first texture coordinate and the first normal are placeholders that mean "none".
    faces: tobj::Mesh,
    notes: ObjMetadata,
    /// Around the vertices that faces use.
    pub bounds: Bounds,
}

impl Obj {
    /// `path` is only for messages.
    pub fn parse(text: &str, path: &Path, report: &mut Report) -> Option<Self> {
        let mut tidier = ObjRepairer::new(text, path, report);
        let loaded = if text.len() >= WORTH_A_THREAD && rayon::current_num_threads() > 1 {
            load_alongside(&mut tidier)
        } else {
            load(&mut tidier)
        };
        let notes = tidier.finish()?;
        let faces = match loaded {
            Ok(models) => models.into_iter().next()?.mesh,
            Err(why) => {
                report.add(
                    Diagnostic::error(format!("can't be read as an OBJ file: {why}"))
                        .at(SourceLocation::file(path)),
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
        self.bounds.power_of_two_size()
    }
}

fn load(tidy: &mut impl BufRead) -> io::Result<Vec<tobj::Model>> {
    let no_materials = |_: &Path| Err(tobj::LoadError::OpenFileFailed);
    let loaded = tobj::load_obj_buf(tidy, &tobj::LoadOptions::default(), no_materials);
    Ok(loaded.map_err(io::Error::other)?.0)
}

/// Tidies on this thread while another parses. That is not one of rayon's, since each waits for the other.
fn load_alongside(tidier: &mut ObjRepairer<'_>) -> io::Result<Vec<tobj::Model>> {
    let (reader, mut writer) = io::pipe()?;
    let parser = thread::Builder::new().spawn(|| load(&mut BufReader::with_capacity(1 << 16, reader)))?;
    let copied = io::copy(tidier, &mut writer);
    drop(writer);
    let models = parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
    copied.map(|_| models)
}
