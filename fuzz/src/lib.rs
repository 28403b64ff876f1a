//! What the fuzz targets share.

use std::sync::LazyLock;

use rayster::{LoadOptions, Method, Renderer, Shot, Size, World};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Writes some files, and draws the first if it loads. Any error is fine; a panic or a hang is not.
pub fn draw(files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        std::fs::write(FOLDER.path().join(name), bytes).unwrap();
    }
    let mut options = LoadOptions::default();
    options.asset_folders.push(concat!(env!("CARGO_MANIFEST_DIR"), "/..").into());
    let mut shot = Shot::default();
    shot.size = Size::new(4, 4).ok();
    shot.samples = Some(1);
    shot.time = 0.03;
    shot.method = Some(if files[0].1.len().is_multiple_of(2) { Method::Ray } else { Method::Raster });
    let world = World::load_with(FOLDER.path().join(files[0].0), &options);
    if let Err(why) = world.and_then(|world| Renderer::new().render(&world, &shot)) {
        assert!(why.to_string().contains("error: "));
    }
}
