//! From the name of a model or a texture to its file.

use std::path::{Path, PathBuf};

use rayster_core::diagnostic::{Diagnostic, abridged};

use crate::files::{folder_of, has_extension};
use crate::spelling::probably_meant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folder {
    Models,
    Textures,
}

impl Folder {
    fn name(self) -> &'static str {
        if self == Self::Models { "models" } else { "textures" }
    }

    fn file_name(self, name: &str) -> String {
        match self {
            Self::Models if !has_extension(Path::new(name), "obj") => format!("{name}.obj"),
            _ => name.to_owned(),
        }
    }
}

/// How many folders above a world's own may hold its assets.
const FOLDERS_ABOVE: usize = 3;

/// The folders that may hold `models/` and `textures/`, in the order in which they are tried.
#[derive(Clone, Debug)]
pub struct Locator {
    roots: Vec<PathBuf>,
}

impl Locator {
    pub fn new(extra: &[PathBuf], world: &Path) -> Self {
        let beside = folder_of(world);
        let absolute = beside.canonicalize().unwrap_or_else(|_| beside.to_owned());
        let above = absolute.ancestors().skip(1).take(FOLDERS_ABOVE);
        Self {
            roots: extra
                .iter()
                .map(PathBuf::as_path)
                .chain([beside])
                .chain(above)
                .map(Path::to_owned)
                .collect(),
        }
    }

    /// Where a file of exactly this name would be found.
    pub fn candidates(&self, folder: Folder, name: &str) -> impl Iterator<Item = PathBuf> {
        let relative: PathBuf = parts(&folder.file_name(name)).collect();
        self.roots.iter().map(move |root| root.join(folder.name()).join(&relative))
    }

    /// The names of the files in a folder, and in those just below it, that have one of these extensions.
    pub fn list(&self, folder: Folder, extensions: &[&str]) -> std::collections::BTreeSet<String> {
        let within = |root: PathBuf| {
            let files = walkdir::WalkDir::new(&root)
                .max_depth(2)
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path);
            let files =
                files.filter(|file| extensions.iter().any(|extension| has_extension(file, extension)));
            files.filter_map(move |file| Some(file.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/")))
        };
        self.roots.iter().flat_map(|root| within(root.join(folder.name()))).collect()
    }

    pub fn find(&self, folder: Folder, name: &str) -> Result<PathBuf, Diagnostic> {
        let kind = folder.name();
        let shown = abridged(name);
        if is_absolute(name) || parts(name).any(|part| part == "..") {
            return Err(Diagnostic::error(format!("`{shown}` leads outside the {kind} folder")).with_help(
                format!("name a file within {kind}/, and pass the folder that holds {kind}/ to --assets"),
            ));
        }
        let relative = format!("{kind}/{}", folder.file_name(name));
        let exact = self.candidates(folder, name).find(|path| path.exists());
        exact.or_else(|| self.roots.iter().find_map(|root| find_in_any_case(root, &relative))).ok_or_else(
            || {
                let mut missing = Diagnostic::error(format!("can't find `{shown}` in any {kind} folder"));
                let neighbours = self.candidates(folder, name).flat_map(|path| entries(folder_of(&path)));
                if let Some(meant) = probably_meant(parts(&relative).last().unwrap_or(name), neighbours) {
                    missing = missing.with_help(format!("did you mean `{meant}`?"));
                }
                self.candidates(folder, name).fold(missing, |missing, path| {
                    missing.with_help(format!("looked for {}", path.display()))
                })
            },
        )
    }
}

/// A file that an OBJ or MTL file in `folder` refers to. Such paths often come from another machine.
pub fn find_beside(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = Some(folder.join(name.replace('\\', "/"))).filter(|path| path.is_file());
    let loose = || find_in_any_case(folder, name).filter(|path| path.is_file());
    exact
        .or_else(loose)
        .or_else(|| find_in_any_case(folder, parts(name).last()?).filter(|path| path.is_file()))
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".")
}

/// Whether a name is absolute on any system, so that a world means the same everywhere.
fn is_absolute(name: &str) -> bool {
    name.starts_with(['/', '\\'])
        || matches!(name.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
}

/// The names in a folder, sorted so that the choice among them is the same on every file system.
fn entries(folder: &Path) -> Vec<String> {
    let listing = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = listing.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

fn find_in_any_case(root: &Path, name: &str) -> Option<PathBuf> {
    parts(name).try_fold(root.to_owned(), |folder, part| {
        let exact = Some(folder.join(part)).filter(|path| path.exists());
        let part = part.to_lowercase();
        exact.or_else(|| {
            Some(folder.join(entries(&folder).into_iter().find(|entry| entry.to_lowercase() == part)?))
        })
    })
}
