//! From the names in a world to loaded assets. Each file is loaded once, and all of one kind in parallel.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rayster_core::TransferFunction;
use rayster_core::diagnostic::{Diagnostic, Severity};
use rayster_import::obj::Obj;
use rayster_import::{Log, Model, Variant};

use super::resolver::{FileResolver, Folder};
use crate::format::{Document, Located, Solid, WorldDesc};

/// Assets by the names that a world gives them.
pub(super) type ByName<T> = HashMap<String, Arc<T>>;

/// For each file, the names that lead to it.
pub(super) type Files<'a> = BTreeMap<PathBuf, Vec<&'a str>>;

/// The variants of one model that a world's objects use.
pub(super) type Variants = BTreeMap<Variant, Model>;

pub(super) fn variant_of(solid: &Solid) -> Variant {
    Variant {
        smooth: solid.params.smooth,
        uses_materials: solid.uses_model_materials,
        translucent: solid.is_translucent && solid.uses_model_materials,
    }
}

/// A model file that is known already, or is read but has no textures yet, or has failed.
pub(super) struct PendingModel {
    known: Option<Arc<Variants>>,
    obj: Option<Obj>,
    log: Log,
}

pub(super) struct Loader<'a> {
    pub document: &'a Document,
    pub resolver: &'a FileResolver,
}

impl Loader<'_> {
    /// Finds the file of each distinct name, and reports a missing one where it is first used.
    pub fn find<'n>(
        &self,
        names: impl IntoIterator<Item = &'n Located<String>>,
        folder: Folder,
        log: &mut Log,
    ) -> Files<'n> {
        let mut files = Files::new();
        let mut seen = HashSet::new();
        for name in names.into_iter().filter(|name| seen.insert(name.value.as_str())) {
            let given = self.document.model_at(name.span).map(Path::to_owned);
            if let Some(path) = given.or_else(|| self.resolver.find_asset(folder, &name.value)) {
                files.entry(path).or_default().push(&name.value);
                continue;
            }
            log.files.extend(self.resolver.candidates(folder, &name.value));
            log.report.add_with(Severity::Error, || {
                self.resolver.not_found(folder, &name.value).at(self.document.location(name.span))
            });
        }
        files
    }

    /// Finds and loads the files of `textures/` that aren't among the `known` ones.
    pub fn images<'n, T: Send + Sync>(
        &self,
        names: impl IntoIterator<Item = &'n Located<String>>,
        known: &ByName<T>,
        log: &mut Log,
        load: impl Fn(&Path) -> Result<T, Diagnostic> + Sync,
    ) -> ByName<T> {
        let files = self.find(names, Folder::Textures, log);
        load_all(&files, known, log, load)
    }

    /// Reads the models that aren't among the `known` ones in every variant that the world uses.
    pub fn read_models(
        &self,
        world: &WorldDesc,
        files: &Files<'_>,
        known: &ByName<Variants>,
        transfer: TransferFunction,
    ) -> Vec<PendingModel> {
        let mut variants: HashMap<&str, Vec<Variant>> = HashMap::new();
        for (solid, name) in world.solids().filter_map(|solid| Some((solid, solid.mesh()?))) {
            let used = variants.entry(&name.value).or_default();
            if !used.contains(&variant_of(solid)) {
                used.push(variant_of(solid));
            }
        }
        let mut known = known.clone();
        known.retain(|name, models| {
            variants.get(&**name).is_some_and(|used| used.iter().all(|variant| models.contains_key(variant)))
        });
        let read = |path: &Path, names: &[&str], log: &mut Log| {
            let used: Vec<_> = names.iter().flat_map(|name| &variants[name]).copied().collect();
            Obj::read(log.ok_or_report(self.resolver.open(path))?, path, self.resolver, &used, transfer, log)
        };
        let pending = files.par_iter().map(|(path, names)| {
            let mut log = Log { files: vec![path.clone()], ..Log::default() };
            let known = reuse(&known, names);
            let obj = if known.is_none() { read(path, names, &mut log) } else { None };
            PendingModel { known, obj, log }
        });
        pending.collect()
    }

    /// Gives the models that were read from `files` their textures, each of which is decoded once.
    pub fn finish_models(
        &self,
        files: &Files<'_>,
        pending: Vec<PendingModel>,
        log: &mut Log,
    ) -> ByName<Variants> {
        self.resolver.preload(pending.iter().flat_map(|model| &model.obj).flat_map(Obj::textures));
        let loaded = pending.into_par_iter().map(|PendingModel { known, obj, mut log }| {
            let models = known.or_else(|| obj?.into_models(self.resolver, &mut log).map(Arc::new));
            (models, log)
        });
        by_name(files, loaded.collect(), log)
    }
}

/// Loads the files that aren't among the `known` ones in parallel.
pub(super) fn load_all<T: Send + Sync>(
    files: &Files<'_>,
    known: &ByName<T>,
    log: &mut Log,
    load: impl Fn(&Path) -> Result<T, Diagnostic> + Sync,
) -> ByName<T> {
    let loaded = files.par_iter().map(|(path, names)| {
        let mut log = Log { files: vec![path.clone()], ..Log::default() };
        let asset = reuse(known, names).or_else(|| log.ok_or_report(load(path)).map(Arc::new));
        (asset, log)
    });
    by_name(files, loaded.collect(), log)
}

/// Gives each file's asset to all its names, and appends the files' logs in order.
fn by_name<T>(files: &Files<'_>, loaded: Vec<(Option<Arc<T>>, Log)>, log: &mut Log) -> ByName<T> {
    let mut by_name = HashMap::new();
    for (names, (asset, file_log)) in files.values().zip(loaded) {
        log.absorb(file_log);
        by_name.extend(names.iter().filter_map(|&name| Some((name.to_owned(), asset.clone()?))));
    }
    by_name
}

/// The known asset of a file, if it is known by all these names.
fn reuse<T>(known: &ByName<T>, names: &[&str]) -> Option<Arc<T>> {
    known.get(names[0]).filter(|_| names.iter().all(|&name| known.contains_key(name))).cloned()
}
