//! Turns an OBJ file as exporters write it into the one plain form that tobj reads correctly.
//!
//! The tidy text is produced as tobj asks for it, and holds only `v`, `vt`, `vn`, and `f` with absolute
//! `v/vt/vn` corners. What tobj would misplace or drop is kept in [`ObjMetadata`], and errors keep their lines.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, Read};
use std::path::Path;

use rayster_core::diagnostic::{Diagnostic, Report, Severity, SourceLocation, abridged};

use crate::limits::{FACE_CORNERS, MAGNITUDE, TRIANGLES};
use crate::statements::{Statement, number, statements};

/// A name, and the statement that first gave it.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub place: SourceLocation,
}

/// The state that applies from one face on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub first_face: usize,
    pub material: u32,
    /// 0 is flat.
    pub smoothing: u32,
}

#[derive(Default)]
pub struct ObjMetadata {
    pub libraries: Vec<Named>,
    pub materials: Vec<Named>,
    pub runs: Vec<Run>,
    /// The colour of each `v` up to the last that has one, as written; NaN for those without.
    pub colors: Vec<[f32; 3]>,
    /// The `v` of each of tobj's positions, which it numbers by first use.
    pub used: Vec<u32>,
    /// Whether some corner has a texture coordinate.
    pub has_uvs: bool,
}

/// How many `v`, `vt` and `vn` there are.
type Counts = [usize; 3];

const VERTEX_KEYWORDS: [&str; 3] = ["v", "vt", "vn"];

/// The placeholders that a corner without a `vt` or a `vn` refers to.
const PREAMBLE: &str = "vt 0 1\nvn 0 0 0\n";

pub struct ObjRepairer<'a> {
    statements: Box<dyn Iterator<Item = Statement<'a>> + 'a>,
    path: &'a Path,
    report: &'a mut Report,
    output: Vec<u8>,
    consumed: usize,
    /// A face may use a vertex that is given after it, so the whole file is counted first.
    total: Counts,
    so_far: Counts,
    is_used: Vec<bool>,
    faces: usize,
    triangles: usize,
    /// How many vertices ZBrush's comments have painted.
    painted: usize,
    material_numbers: HashMap<String, u32>,
    notes: ObjMetadata,
    ignored: BTreeSet<String>,
    first_ignored: Option<SourceLocation>,
    failed: bool,
}

impl<'a> ObjRepairer<'a> {
    pub fn new(text: &'a str, path: &'a Path, report: &'a mut Report) -> Self {
        let mut total = Counts::default();
        for kind in statements(text).filter_map(|statement| vertex_kind(&statement)) {
            total[kind] += 1;
        }
        Self {
            statements: Box::new(statements(text)),
            path,
            report,
            output: PREAMBLE.into(),
            consumed: 0,
            total,
            so_far: Counts::default(),
            is_used: vec![false; total[0]],
            faces: 0,
            triangles: 0,
            painted: 0,
            material_numbers: HashMap::new(),
            notes: ObjMetadata { runs: vec![Run::default()], ..ObjMetadata::default() },
            ignored: BTreeSet::new(),
            first_ignored: None,
            failed: false,
        }
    }

    /// The notes, unless an error was reported.
    pub fn finish(self) -> Option<ObjMetadata> {
        if self.failed {
            return None;
        }
        if self.faces == 0 {
            let problem =
                Diagnostic::error("the model has no faces (`f` lines), so there is nothing to draw");
            self.report.add(
                problem
                    .at(SourceLocation::file(self.path))
                    .with_help("export it as a polygon mesh in OBJ format"),
            );
            return None;
        }
        if let Some(place) = self.first_ignored {
            let ignored = self.ignored.into_iter().collect::<Vec<_>>().join(", ");
            self.report
                .add(Diagnostic::warning(format!("only faces are drawn; ignored: {ignored}")).at(place));
        }
        Some(self.notes)
    }

    fn tidy(&mut self, statement: &Statement<'_>) -> Result<(), String> {
        if let Some(kind) = vertex_kind(statement) {
            self.so_far[kind] += 1;
            if kind == 0 {
                return self.position(statement);
            }
            self.attribute(statement, kind);
            return Ok(());
        }
        let named = || Named { name: statement.rest().to_owned(), place: statement.place(self.path) };
        match statement.keyword() {
            "f" | "F" | "fo" => return self.face(statement),
            "mtllib" if statement.rest().is_empty() => {}
            "mtllib" => self.notes.libraries.push(named()),
            "usemtl" => {
                let material =
                    *self.material_numbers.entry(statement.rest().to_owned()).or_insert_with(|| {
                        self.notes.materials.push(named());
                        self.notes.materials.len() as u32
                    });
                self.run().material = material;
            }
            "s" => {
                let group = statement.arguments().next().unwrap_or("off");
                self.run().smoothing = group.parse().unwrap_or(u32::from(!group.eq_ignore_ascii_case("off")));
            }
            "#MRGB" => self.polypaint(statement.rest()),
            "g" | "o" | "mg" => {}
            comment if comment.starts_with('#') => {}
            "l" => self.ignore("lines", statement),
            "p" => self.ignore("points", statement),
            other => self.ignore(&format!("`{}`", abridged(other)), statement),
        }
        Ok(())
    }

    fn ignore(&mut self, what: &str, statement: &Statement<'_>) {
        const MOST_NAMED: usize = 8;
        self.first_ignored.get_or_insert_with(|| statement.place(self.path));
        if self.ignored.len() < MOST_NAMED {
            self.ignored.insert(what.to_owned());
        }
    }

    /// The state of the next face.
    fn run(&mut self) -> &mut Run {
        let runs = &mut self.notes.runs;
        let last = runs.len() - 1;
        if runs[last].first_face == self.faces {
            return &mut runs[last];
        }
        runs.push(Run { first_face: self.faces, ..runs[last] });
        &mut runs[last + 1]
    }

    fn position(&mut self, statement: &Statement<'_>) -> Result<(), String> {
        let mut words = statement.arguments();
        self.output.push(b'v');
        for _ in 0..3 {
            let word = words.next().ok_or("a vertex needs three coordinates")?;
            if !self.write_number(word) {
                return Err(format!("`{}` is not a finite number of at most {MAGNITUDE:e}", abridged(word)));
            }
        }
        self.output.push(b'\n');
        // One more number is a weight, which only curves use. Three or four are a colour.
        if let Some([red, green, blue, ..]) = words.map(number).collect::<Option<Vec<_>>>().as_deref() {
            self.paint(self.so_far[0] - 1, [*red, *green, *blue].map(|channel| channel as f32));
        }
        Ok(())
    }

    /// Exporters write NaN for the normals of degenerate faces, so a bad `vt` or `vn` is only zeros.
    fn attribute(&mut self, statement: &Statement<'_>, kind: usize) {
        let mut words = statement.arguments();
        self.output.extend_from_slice(VERTEX_KEYWORDS[kind].as_bytes());
        for _ in 0..=kind {
            if !self.write_number(words.next().unwrap_or("0")) {
                self.ignore("normals and texture coordinates that aren't numbers", statement);
                self.write_number("0");
            }
        }
        self.output.push(b'\n');
    }

    fn write_number(&mut self, word: &str) -> bool {
        self.output.push(b' ');
        if is_plain_decimal(word) {
            self.output.extend_from_slice(word.as_bytes());
            return true;
        }
        number(word).map(|number| self.output.extend_from_slice(format!("{number:e}").as_bytes())).is_some()
    }

    fn paint(&mut self, vertex: usize, color: [f32; 3]) {
        if self.notes.colors.len() <= vertex {
            self.notes.colors.resize(vertex + 1, [f32::NAN; 3]);
        }
        self.notes.colors[vertex] = color;
    }

    /// ZBrush writes a mask byte and a colour for each vertex, in hex.
    fn polypaint(&mut self, digits: &str) {
        for entry in digits.as_bytes().chunks_exact(8).take(self.total[0] - self.painted) {
            let Some(entry) = str::from_utf8(entry).ok().and_then(|hex| u32::from_str_radix(hex, 16).ok())
            else {
                return;
            };
            let [_, color @ ..] = entry.to_be_bytes();
            self.paint(self.painted, color.map(|channel| f32::from(channel) / 255.0));
            self.painted += 1;
        }
    }

    fn face(&mut self, statement: &Statement<'_>) -> Result<(), String> {
        let corners = statement.arguments().count();
        if corners < 3 {
            self.ignore("faces with fewer than three corners", statement);
            return Ok(());
        }
        if corners > FACE_CORNERS {
            return Err(format!("this face has {corners} corners, and the limit is {FACE_CORNERS}"));
        }
        self.faces += 1;
        self.triangles += corners - 2;
        if self.triangles > TRIANGLES {
            self.statements = Box::new(std::iter::empty());
            return Err(format!("the model has more triangles than the limit of {TRIANGLES}"));
        }
        self.output.push(b'f');
        for corner in statement.arguments() {
            let mut indices = corner.split('/');
            let written = indices.next().unwrap_or_default();
            let Some(position) = self.resolve(written, 0) else {
                let count = if self.total[0] == 1 {
                    "1 vertex".to_owned()
                } else {
                    format!("{} vertices", self.total[0])
                };
                return Err(format!(
                    "the face uses vertex `{}`, but the file has {count}, numbered from 1",
                    abridged(written)
                ));
            };
            if !std::mem::replace(&mut self.is_used[position - 1], true) {
                self.notes.used.push(position as u32 - 1);
            }
            self.write_index(b' ', position);
            for kind in 1..3 {
                let index = indices.next().and_then(|written| self.resolve(written, kind));
                self.notes.has_uvs |= kind == 1 && index.is_some();
                self.write_index(b'/', index.unwrap_or(0) + 1);
            }
        }
        self.output.push(b'\n');
        Ok(())
    }

    /// The number, from 1, of the vertex that an index means.
    fn resolve(&self, written: &str, kind: usize) -> Option<usize> {
        let index: isize = written.parse().ok()?;
        let absolute =
            if index < 0 { (self.so_far[kind] + 1).checked_add_signed(index)? } else { index as usize };
        (1..=self.total[kind]).contains(&absolute).then_some(absolute)
    }

    fn write_index(&mut self, separator: u8, index: usize) {
        self.output.push(separator);
        self.output.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
    }
}

fn vertex_kind(statement: &Statement<'_>) -> Option<usize> {
    VERTEX_KEYWORDS.iter().position(|keyword| keyword.eq_ignore_ascii_case(statement.keyword()))
}

/// Whether a word is certainly a number within the limits, without the cost of parsing it.
fn is_plain_decimal(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word).as_bytes();
    let points = digits.iter().filter(|&&byte| byte == b'.').count();
    points <= 1
        && (points + 1..32).contains(&digits.len())
        && digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.'))
}

impl BufRead for ObjRepairer<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        const BATCH: usize = 1 << 14;
        if self.consumed == self.output.len() {
            self.output.clear();
            self.consumed = 0;
            while let Some(statement) = (self.output.len() < BATCH).then(|| self.statements.next()).flatten()
            {
                if let Err(why) = self.tidy(&statement) {
                    self.failed = true;
                    self.report
                        .add_with(Severity::Error, || Diagnostic::error(why).at(statement.place(self.path)));
                }
                // After an error, the rest of the file is only checked.
                if self.failed {
                    self.output.clear();
                }
            }
        }
        Ok(&self.output[self.consumed..])
    }

    fn consume(&mut self, amount: usize) {
        self.consumed += amount;
    }
}

impl Read for ObjRepairer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}
