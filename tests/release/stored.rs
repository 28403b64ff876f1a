//! A copy of the stored files, so that no test can change them.

use std::path::Path;

use crate::sandbox::{REPOSITORY, Sandbox};

/// A sandbox that holds everything in `v1`.
pub fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    let root = Path::new(REPOSITORY).join("tests/release/v1");
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
                sandbox.write(name, std::fs::read(&path).unwrap());
            }
        }
    }
    sandbox
}
