//! Parsing the geometry with tobj, and joining its results.
//!
//! tobj returns one mesh for each `o` or `g`, and renumbers each mesh's vertices. Smoothing and vertex sharing go
//! across groups, so the file's own numbers are restored: each is read from the corner that first uses it in a mesh.

use std::io::{self, BufRead, Cursor, Read, Seek};
use std::ops::Range;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3};
use rayster_core::Bounds;

use super::metadata::{NORMAL, POSITION, UV, absolute_index};

/// The index of an attribute that a corner doesn't have.
pub(super) const ABSENT: u32 = u32::MAX;

/// The polygons of a file. Attributes are in file order, and those that no face uses are zero.
pub(super) struct Faces {
    pub positions: Vec<DVec3>,
    /// With v running downward.
    pub uvs: Vec<Vec2>,
    /// Of length 1, or zero.
    pub normals: Vec<Vec3>,
    /// One for each position, as written, or none.
    pub colors: Vec<[f32; 3]>,
    /// The box around the positions that faces use.
    pub bounds: Bounds,
    groups: Vec<Group>,
}

/// The faces of one of tobj's meshes.
struct Group {
    /// The `v`, `vt` and `vn` of each corner. The last two may be empty.
    indices: [Vec<u32>; 3],
    /// How many corners each face has. Empty if all are triangles.
    arities: Vec<u32>,
}

impl Group {
    /// The range of each face's corners.
    fn faces(arities: &[u32], corners: usize) -> impl Iterator<Item = Range<usize>> {
        let count = if arities.is_empty() { corners / 3 } else { arities.len() };
        (0..count).scan(0, |end, face| {
            let start = *end;
            *end += arities.get(face).map_or(3, |&arity| arity as usize);
            Some(start..*end)
        })
    }
}

impl Faces {
    /// Reads a file that has passed the scan or has been repaired, and has this many `v`, `vt` and `vn`.
    pub fn read(source: &mut (impl BufRead + Seek), counts: [usize; 3]) -> io::Result<Self> {
        source.rewind()?;
        let options = tobj::LoadOptions { ignore_lines: true, ..tobj::LoadOptions::default() };
        let no_materials = |_: &Path| Err(tobj::LoadError::OpenFileFailed);
        let mut batched = Batched { source: &mut *source, batch: Cursor::default() };
        let (models, _) =
            tobj::load_obj_buf(&mut batched, &options, no_materials).map_err(io::Error::other)?;

        let mut faces = Self {
            positions: vec![DVec3::ZERO; counts[POSITION]],
            uvs: vec![Vec2::ZERO; counts[UV]],
            normals: vec![Vec3::ZERO; counts[NORMAL]],
            colors: Vec::new(),
            bounds: Bounds::EMPTY,
            groups: Vec::with_capacity(models.len()),
        };
        source.rewind()?;
        let mut lines = FaceLines { source, line: Vec::new(), defined: [0; 3] };
        for model in models {
            let mismatch = || io::Error::other("a face uses a vertex that doesn't exist");
            faces.append(model.mesh, &mut lines).ok_or_else(mismatch)?;
        }
        Ok(faces)
    }

    /// The `v`, `vt` and `vn` of the corners of each face, in file order.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = [u32; 3]>> {
        self.groups.iter().flat_map(|Group { indices, arities }| {
            let corner = |corner| indices.each_ref().map(|list| list.get(corner).copied().unwrap_or(ABSENT));
            Group::faces(arities, indices[POSITION].len()).map(move |corners| corners.map(corner))
        })
    }

    /// Adds one of tobj's meshes, whose faces are the next in `lines`. `None` if they don't match.
    fn append(&mut self, mesh: tobj::Mesh, lines: &mut FaceLines<impl BufRead>) -> Option<()> {
        let mut indices = [mesh.indices, mesh.texcoord_indices, mesh.normal_indices];
        let local_counts = [mesh.positions.len() / 3, mesh.texcoords.len() / 2, mesh.normals.len() / 3];
        let mut file_indices = local_counts.map(|count| vec![ABSENT; count]);
        for corners in Group::faces(&mesh.face_arities, indices[POSITION].len()) {
            lines.advance()?;
            let form = lines.form()?;
            for attribute in [POSITION, UV, NORMAL] {
                let face = indices[attribute].get_mut(corners.clone());
                if !form[attribute] {
                    // tobj repeats an earlier index here.
                    face.unwrap_or_default().fill(ABSENT);
                    continue;
                }
                for (corner, index) in face?.iter_mut().enumerate() {
                    let file_index = &mut file_indices[attribute][*index as usize];
                    if *file_index == ABSENT {
                        *file_index = lines.index(corner, attribute)?;
                    }
                    *index = *file_index;
                }
            }
        }

        let [positions, uvs, normals] = &file_indices;
        scatter(&mut self.positions, positions, &mesh.positions, DVec3::from)?;
        scatter(&mut self.uvs, uvs, &mesh.texcoords, |[u, v]| Vec2::new(u as f32, (1.0 - v) as f32))?;
        scatter(&mut self.normals, normals, &mesh.normals, |n| DVec3::from(n).normalize_or_zero().as_vec3())?;
        if !mesh.vertex_color.is_empty() {
            self.colors.resize(self.positions.len(), [0.0; 3]);
            scatter(&mut self.colors, positions, &mesh.vertex_color, |color| color.map(|part| part as f32))?;
        }
        let used = mesh.positions.as_chunks().0.iter().map(|&position| DVec3::from(position));
        self.bounds = self.bounds.union(Bounds::around(used));
        self.groups.push(Group { indices, arities: mesh.face_arities });
        Some(())
    }
}

/// Writes each `N` numbers of `values` at its index in `target`.
fn scatter<T, const N: usize>(
    target: &mut [T],
    indices: &[u32],
    values: &[f64],
    convert: impl Fn([f64; N]) -> T,
) -> Option<()> {
    for (&index, &value) in indices.iter().zip(values.as_chunks().0).filter(|(index, _)| **index != ABSENT) {
        *target.get_mut(index as usize)? = convert(value);
    }
    Some(())
}

/// A cursor on the `f` lines of a file.
struct FaceLines<R> {
    source: R,
    line: Vec<u8>,
    /// How many `v`, `vt` and `vn` come before the line. Negative indices count back from there.
    defined: [usize; 3],
}

impl<R: BufRead> FaceLines<R> {
    fn advance(&mut self) -> Option<()> {
        loop {
            self.line.clear();
            self.source.read_until(b'\n', &mut self.line).ok().filter(|&length| length > 0)?;
            match self.line.trim_ascii_start() {
                [b'f', b' ' | b'\t', ..] => return Some(()),
                [b'v', b' ' | b'\t', ..] => self.defined[POSITION] += 1,
                [b'v', b't', b' ' | b'\t', ..] => self.defined[UV] += 1,
                [b'v', b'n', b' ' | b'\t', ..] => self.defined[NORMAL] += 1,
                _ => {}
            }
        }
    }

    /// The text of a corner's indices.
    fn corner(&self, corner: usize) -> Option<impl Iterator<Item = &[u8]>> {
        let word =
            self.line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).nth(corner + 1)?;
        Some(word.split(|&byte| byte == b'/'))
    }

    /// Which attributes the face has. All its corners have the same.
    fn form(&self) -> Option<[bool; 3]> {
        let mut indices = self.corner(0)?;
        Some(std::array::from_fn(|_| indices.next().is_some_and(|index| !index.is_empty())))
    }

    fn index(&self, corner: usize, attribute: usize) -> Option<u32> {
        let written = str::from_utf8(self.corner(corner)?.nth(attribute)?).ok()?;
        absolute_index(written, self.defined[attribute])?.try_into().ok().filter(|&index| index != ABSENT)
    }
}

/// The source, with a `g` after each batch of lines. tobj holds over 100 bytes for each face until its group ends.
struct Batched<R> {
    source: R,
    batch: Cursor<Vec<u8>>,
}

pub(super) const BATCH_BYTES: usize = 1 << 20;

impl<R: BufRead> BufRead for Batched<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.batch.fill_buf()?.is_empty() {
            self.batch.set_position(0);
            let bytes = self.batch.get_mut();
            bytes.clear();
            self.source.by_ref().take(BATCH_BYTES as u64).read_to_end(bytes)?;
            if self.source.read_until(b'\n', bytes)? > 0 {
                bytes.extend_from_slice(b"\ng\n");
            }
        }
        self.batch.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.batch.consume(amount);
    }
}

impl<R: BufRead> Read for Batched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.batch.read(buffer)
    }
}
