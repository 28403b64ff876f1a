//! Keeps a command from writing over the files that it reads.

use std::collections::HashSet;
use std::path::Path;

use rayster_core::diagnostic::Diagnostic;

use super::unwritable;

/// A set of files, which are recognised under any name: through symbolic links, and on Unix through hard links.
///
/// Adding a file and looking one up each cost one query of the file system. Paths that don't exist are ignored.
#[derive(Clone, Debug, Default)]
pub struct InputFiles(HashSet<FileId>);

impl InputFiles {
    /// Whether `path` leads to one of the files.
    pub fn contains(&self, path: &Path) -> bool {
        file_id(path).is_some_and(|id| self.0.contains(&id))
    }

    /// Rejects an output that is one of the files, as the picture of `spot.obj` would be its own texture `spot.png`.
    pub fn check_output(&self, path: &Path) -> Result<(), Diagnostic> {
        if self.contains(path) {
            return Err(unwritable(path, &"it is one of the inputs; choose another name"));
        }
        Ok(())
    }
}

impl<P: AsRef<Path>> FromIterator<P> for InputFiles {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self(paths.into_iter().filter_map(|path| file_id(path.as_ref())).collect())
    }
}

/// The device and the inode.
#[cfg(unix)]
type FileId = (u64, u64);

#[cfg(unix)]
fn file_id(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;

    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// This misses hard links, but an input survives those: an output is renamed into place, not written in place.
#[cfg(not(unix))]
type FileId = std::path::PathBuf;

#[cfg(not(unix))]
fn file_id(path: &Path) -> Option<FileId> {
    path.canonicalize().ok()
}
