//! Saving what the window shows, at full quality and without the HUD.

use std::path::PathBuf;
use std::sync::Mutex;

use shaders_cpu::lanes::Isa;

use super::view::{PreparedView, View};
use crate::base::files;
use crate::render::Painter;

/// Draws the view to the first free `WORLD-001.png` in the current folder, and says how that went.
pub fn take(view: &View, level: Isa) -> String {
    /// Keeps two screenshots from choosing one name.
    static CHOOSING: Mutex<()> = Mutex::new(());
    let mut scene = PreparedView::new(view, None).scene;
    scene.settings.exhaustive = false;
    let picture = Painter::new(level).paint(&scene);

    let _choosing = CHOOSING.lock();
    let stem = files::stem(view.world.document.path());
    let mut names = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number:03}.png")));
    let name = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    picture.save(&name).map_or_else(|why| why.to_string(), |()| format!("saved {}", name.display()))
}
