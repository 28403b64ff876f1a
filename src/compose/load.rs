//! A world with everything that it needs in memory.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use crate::assets::{Assets, Locator, Log};
use crate::base::bounds::Bounds;
use crate::base::diagnostic::{Diagnostic, Error, SourceLocation};
use crate::motion::{self, Timeline};
use crate::scene::Instance;
use crate::world::{Document, Setting, WorldDesc};

/// How a world is loaded.
///
/// ```
/// let mut options = rayster::LoadOptions::default();
/// options.settings.push("platform.size=-1".parse()?);
/// let error = rayster::World::from_json("{}", &options).unwrap_err();
/// assert!(error.diagnostics()[0].message().contains("`size` can't be -1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Changes that are made to it first.
    pub settings: Vec<Setting>,
    /// More folders that hold `models/` and `textures/`.
    pub asset_folders: Vec<PathBuf>,
}

/// A checked world with its models and textures. Rendering it touches no file.
///
/// ```
/// let world = rayster::World::load("scenes/showcase.json")?;
/// assert!(world.warnings().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct World {
    pub(crate) document: Document,
    pub(crate) description: WorldDesc,
    pub(crate) assets: Assets,
    /// The world file, and every other that was read or wanted.
    pub(crate) files: Vec<PathBuf>,
    /// Whether it lacks an asset that it can be drawn without.
    pub(crate) incomplete: bool,
    warnings: Vec<Diagnostic>,
    /// What the automatic camera frames.
    pub(super) scene_bounds: OnceLock<Bounds>,
    pub(super) ground: OnceLock<Arc<[Instance]>>,
    pub(super) timeline: Mutex<Timeline>,
    pub(super) is_simulated: bool,
}

impl World {
    /// Loads a world file, or an OBJ file as a world that holds just that model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Like [`World::load`], with changes to the world or more places for its assets.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        Self::from_document(Document::open(path.as_ref())?, options, &mut Vec::new())
    }

    /// Reads a world from JSON text. Its assets are looked for as if it were a file in the current folder.
    pub fn from_json(text: &str, options: &LoadOptions) -> Result<Self, Error> {
        Self::from_document(Document::parse(Path::new("<world>"), text.to_owned())?, options, &mut Vec::new())
    }

    /// Builds a world from a value that has the form of a world file, such as [`serde_json::json!`] makes.
    ///
    /// ```
    /// use rayster::{LoadOptions, World};
    /// use serde_json::json;
    ///
    /// let row: Vec<_> = (0..5).map(|x| json!({"type": "sphere", "position": [x * 2, 1, 0], "colour": "Red"})).collect();
    /// let world = World::from_value(&json!({"objects": row}), &LoadOptions::default())?;
    /// assert!(world.warnings()[0].message().contains("`colour` is unknown"));
    /// # Ok::<(), rayster::Error>(())
    /// ```
    pub fn from_value(value: &serde_json::Value, options: &LoadOptions) -> Result<Self, Error> {
        Self::from_json(&value.to_string(), options)
    }

    /// `files` gets every asset that was read or wanted, even if loading fails.
    pub(crate) fn from_document(
        document: Document,
        options: &LoadOptions,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self, Error> {
        Self::reusing(&Assets::default(), document, options, files)
    }

    pub(crate) fn reusing(
        known: &Assets,
        mut document: Document,
        options: &LoadOptions,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self, Error> {
        if let Some(folder) = options.asset_folders.iter().find(|folder| !folder.is_dir()) {
            return Err(Diagnostic::error("there is no such folder for --assets")
                .at(SourceLocation::file(folder))
                .into());
        }
        options.settings.iter().try_for_each(|setting| document.apply(setting))?;
        let mut log = Log { files: vec![document.path().to_owned()], ..Log::default() };
        let description = document.describe(&mut log.report);
        let assets = Assets::load(
            &description,
            &document,
            &Locator::new(&options.asset_folders, document.path()),
            known,
            &mut log,
        );
        motion::check(&description, &assets, &document, &mut log.report);
        files.clone_from(&log.files);
        let Log { report, files, incomplete } = log;
        Ok(Self {
            is_simulated: description.is_simulated(),
            timeline: Mutex::default(),
            document,
            description,
            assets,
            files,
            incomplete,
            warnings: report.finish()?,
            scene_bounds: OnceLock::new(),
            ground: OnceLock::new(),
        })
    }

    /// What was odd about the world or its assets, without keeping it from being drawn.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
