//! Limits file access to some folders, for running on files that somebody else wrote.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use rayster_core::diagnostic::Diagnostic;

use super::{folder_of, unreadable, unwritable};

/// The most symbolic links that one path may pass through, as on Linux.
const MAX_LINKS: usize = 40;

/// The folders and files that may be read, listed, written and deleted. The default allows everything.
///
/// A path is judged by where it leads after following every symbolic link, whether or not anything is there. Anything
/// called `.git` is outside, because it holds hooks and credentials. A refusal says nothing of what lies outside.
///
/// The check and the access are separate steps, so this doesn't guard against a process that changes links meanwhile.
///
/// ```
/// use rayster_world::files::Confinement;
///
/// let confinement = Confinement::to("src");
/// assert!(confinement.allows("src/new/file.png".as_ref()));
/// assert!(!confinement.allows("src/../Cargo.toml".as_ref()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confinement {
    /// Absolute paths without links. `None` allows everything.
    roots: Option<Vec<PathBuf>>,
}

impl Confinement {
    /// Allows one folder and all that is in it.
    pub fn to(folder: impl AsRef<Path>) -> Self {
        Self { roots: Some(Vec::from_iter(resolve(folder.as_ref(), &mut Vec::new()))) }
    }

    /// Whether anything is refused.
    pub fn is_confined(&self) -> bool {
        self.roots.is_some()
    }

    /// Also allows a folder or a file that the user named, which need not exist yet.
    ///
    /// Nothing is added if the path goes through a link within the allowed folders: whoever wrote their contents
    /// chose where that link leads.
    pub fn allow(&mut self, path: impl AsRef<Path>) {
        let Some(roots) = &mut self.roots else { return };
        let mut links = Vec::new();
        let Some(target) = resolve(path.as_ref(), &mut links) else { return };
        let is_in_roots = |path: &PathBuf| roots.iter().any(|root| path.starts_with(root));
        if !is_in_roots(&target) && !links.iter().any(is_in_roots) && !has_git_component(&target) {
            roots.push(target);
        }
    }

    /// Whether `path` leads to an allowed place.
    pub fn allows(&self, path: &Path) -> bool {
        self.objection(path).is_none()
    }

    /// Fails unless `path` may be read or listed.
    pub fn check_read(&self, path: &Path) -> Result<(), Diagnostic> {
        self.objection(path).map_or(Ok(()), |why| Err(self.with_help(unreadable(path, &why))))
    }

    /// Fails unless `path` may be written. To delete a file, check its folder.
    pub fn check_write(&self, path: &Path) -> Result<(), Diagnostic> {
        // Writing to a dangling link replaces the link, so its own folder must be allowed too.
        let is_dangling = || path.is_symlink() && !path.exists();
        let objection =
            self.objection(path).or_else(|| is_dangling().then(|| self.objection(folder_of(path)))?);
        objection.map_or(Ok(()), |why| Err(self.with_help(unwritable(path, &why))))
    }

    /// Whether a search for a file should stop at `path`: it is allowed and passes `test`, such as [`Path::is_file`],
    /// or a link within the allowed folders takes it outside. Reading it then gives a refusal, whatever is there.
    pub fn finds(&self, path: &Path, test: fn(&Path) -> bool) -> bool {
        if self.allows(path) {
            return test(path);
        }
        path.ancestors().any(|link| self.allows(folder_of(link)) && link.is_symlink() && !self.allows(link))
    }

    /// The names in a folder, in no particular order. A folder outside shows only the allowed places directly in it.
    pub fn list(&self, folder: &Path) -> Vec<OsString> {
        if self.allows(folder) {
            return folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name())
                .collect();
        }
        let folder = resolve(folder, &mut Vec::new());
        let children = self.roots.iter().flatten().filter(|root| root.parent() == folder.as_deref());
        children.filter_map(|root| Some(root.file_name()?.to_owned())).collect()
    }

    fn objection(&self, path: &Path) -> Option<&'static str> {
        const OUTSIDE: &str = "it leads outside the allowed folders";
        let roots = self.roots.as_ref()?;
        let Some(target) = resolve(path, &mut Vec::new()) else { return Some(OUTSIDE) };
        match roots.iter().find_map(|root| target.strip_prefix(root).ok()) {
            None => Some(OUTSIDE),
            Some(relative) => has_git_component(relative).then_some("it leads into .git"),
        }
    }

    fn with_help(&self, error: Diagnostic) -> Diagnostic {
        let roots: Vec<_> = self.roots.iter().flatten().map(|root| root.to_string_lossy()).collect();
        error.with_help(format!("files, and the targets of links, must be within {}", roots.join(" or ")))
    }
}

/// Ignores case, because some file systems do.
fn has_git_component(path: &Path) -> bool {
    path.iter().any(|name| name.eq_ignore_ascii_case(".git"))
}

/// Like [`Path::canonicalize`], but the path and the targets of its links need not exist. Each link on the way is
/// added to `links`. Returns `None` if the destination can't be known, as for a loop of links.
fn resolve(path: &Path, links: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let start = if path.is_absolute() {
        PathBuf::new()
    } else {
        std::env::current_dir().ok()?.canonicalize().ok()?
    };
    resolve_from(start, path, links)
}

fn resolve_from(mut resolved: PathBuf, path: &Path, links: &mut Vec<PathBuf>) -> Option<PathBuf> {
    use std::io::ErrorKind::{NotADirectory, NotFound};

    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::Prefix(_) => resolved.push(component),
            Component::RootDir => resolved = resolved.join(component).canonicalize().ok()?,
            Component::Normal(name) => {
                let next = resolved.join(name);
                resolved = match next.symlink_metadata() {
                    Ok(metadata) if metadata.is_symlink() => {
                        let target = next.read_link().ok().filter(|_| links.len() < MAX_LINKS)?;
                        links.push(next);
                        resolve_from(resolved, &target, links)?
                    }
                    // On these systems one file has several spellings, and only the system knows the true one.
                    Ok(_) if cfg!(any(windows, target_os = "macos")) => next.canonicalize().ok()?,
                    Ok(_) => next,
                    Err(why) if matches!(why.kind(), NotFound | NotADirectory) => next,
                    // A path that is too long to examine here may still be a link that the system would follow.
                    Err(_) => return None,
                };
            }
        }
    }
    Some(resolved)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_is_judged_by_where_it_leads() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        ["in/a/b", "inn", "out"].iter().for_each(|name| std::fs::create_dir_all(at(name)).unwrap());
        for (link, target) in [
            ("in/deep", "a/b"),
            ("in/away", "../out"),
            ("in/dangling", "../out/none"),
            ("in/loop", "loop"),
            ("in/hook", ".git/hooks/none"),
            ("out/back", "../in/none"),
        ] {
            symlink(target, at(link)).unwrap();
        }
        let mut confinement = Confinement::to(at("in"));
        ["in/away", "in/away/x", "in/dangling", "in/.git"]
            .iter()
            .for_each(|name| confinement.allow(at(name)));
        for name in ["in", "in/new/file", "in/deep/x", "in/deep/../../x", "in/../in/x", "in/.github"] {
            assert!(confinement.check_write(&at(name)).is_ok(), "{name}");
        }
        for name in [
            "inn",
            "in/..",
            "in/away/x",
            "in/dangling",
            "in/loop",
            "in/hook",
            "in/a/.GIT/x",
            "in/none/../away",
            "in/away/back",
        ] {
            assert!(confinement.check_write(&at(name)).is_err(), "{name}");
            assert!(Confinement::default().check_write(&at(name)).is_ok(), "{name}");
        }
        confinement.allow(at("out"));
        assert!(confinement.allows(&at("in/away/x")) && !confinement.allows(&at("inn")));
    }
}
