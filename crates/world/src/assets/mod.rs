//! Finding and decoding the models and textures that a world names. Each file is read once, all in parallel.

mod geometry;
mod image;
mod locate;
mod material_binding;
mod model;
mod mtl;

pub use self::image::decode as decode_image;
pub use geometry::Geometry;
pub use locate::{Folder, Locator};
pub use model::{Model, Variant};

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rayster_core::diagnostic::{Diagnostic, Report};
use rayster_core::sprites::SpriteImage;
use rayster_core::{Environment, Texture, TextureUsage, TransferFunction};

use crate::format::{Document, Located, Solid, WorldDesc};
use crate::map::layout::{Heightmap, Layout};
use crate::map::schema::Map;
use crate::stage::images;
use crate::stage::schema::{Sprite, SpriteFrame};

/// Everything that a world's objects refer to, by the names that they use.
#[derive(Debug, Default)]
pub struct Assets {
    encoding: Option<TransferFunction>,
    models: HashMap<String, Arc<BTreeMap<Variant, Model>>>,
    textures: HashMap<String, Arc<Texture>>,
    normal_maps: HashMap<String, Arc<Texture>>,
    panoramas: HashMap<String, Arc<Environment>>,
    sheets: HashMap<String, Arc<SpriteImage>>,
    /// By the text itself.
    text_bitmaps: HashMap<String, Arc<SpriteImage>>,
    map: Option<Arc<Layout>>,
}

/// What loading leaves behind besides the assets.
#[derive(Debug, Default)]
pub struct Log {
    pub report: Report,
    /// Every file that was read or wanted, so that changes to them can be noticed.
    pub files: Vec<PathBuf>,
    /// Whether a material file or one of its maps was missing, which is only a warning.
    pub incomplete: bool,
}

impl Log {
    fn keep<T>(&mut self, loaded: Result<T, Diagnostic>) -> Option<T> {
        loaded.map_err(|why| self.report.add(why)).ok()
    }

    fn absorb(&mut self, other: Self) {
        self.report.absorb(other.report);
        self.files.extend(other.files);
        self.incomplete |= other.incomplete;
    }
}

/// For each file, the names that lead to it.
type Wanted<'a> = BTreeMap<PathBuf, Vec<&'a str>>;

impl Assets {
    /// What is among the `known` assets isn't read again.
    pub fn load(
        world: &WorldDesc,
        document: &Document,
        locator: &Locator,
        known: &Self,
        log: &mut Log,
    ) -> Self {
        let encoding = world.graphics.encoding();
        let none = Self::default();
        let known = if known.encoding == Some(encoding) { known } else { &none };
        let mut variants: HashMap<&str, Vec<Variant>> = HashMap::new();
        for (solid, name) in world.solids().filter_map(|solid| Some((solid, solid.mesh()?))) {
            let known = variants.entry(&name.value).or_default();
            if !known.contains(&Variant::of(solid)) {
                known.push(Variant::of(solid));
            }
        }
        let model_files =
            find(world.solids().filter_map(Solid::mesh), Folder::Models, document, locator, log);
        let texture_files = find(
            world.material_descs().filter_map(|material_desc| material_desc.texture.get()),
            Folder::Textures,
            document,
            locator,
            log,
        );

        let mut known_models = known.models.clone();
        known_models.retain(|name, model| {
            variants
                .get(&**name)
                .is_some_and(|wanted| wanted.iter().all(|variant| model.contains_key(variant)))
        });
        let mut model_log = Log::default();
        let mut texture_log = Log::default();
        let (models, textures) = rayon::join(
            || {
                load_all(model_files, &known_models, &mut model_log, |path, names, log| {
                    model::load(
                        path,
                        names.iter().flat_map(|name| &variants[name]).copied().collect(),
                        encoding,
                        log,
                    )
                })
            },
            || {
                load_all(texture_files, &known.textures, &mut texture_log, |path, _, log| {
                    log.keep(image::load_texture(path, TextureUsage::Color(encoding)))
                })
            },
        );
        log.absorb(model_log);
        log.absorb(texture_log);
        let normal_files = find(
            world.material_descs().filter_map(|material_desc| material_desc.normal_map.get()),
            Folder::Textures,
            document,
            locator,
            log,
        );
        let normal_maps = load_all(normal_files, &known.normal_maps, log, |path, _, log| {
            log.keep(image::load_texture(path, TextureUsage::Color(TransferFunction::Identity)))
        });
        let sky =
            find(world.graphics.environment.get().into_iter(), Folder::Textures, document, locator, log);
        let panoramas = load_all(sky, &known.panoramas, log, |path, _, log| {
            log.keep(image::load_panorama(path, encoding))
        });
        let sheet_files = find(world.sheet_names(), Folder::Textures, document, locator, log);
        let sheets = load_all(sheet_files, &known.sheets, log, |path, _, log| {
            log.keep(image::decode(path).map(images::from_image))
        });
        let map = world.map().and_then(|map| lay_out(map, document, locator, log));
        let mut assets = Self {
            encoding: Some(encoding),
            models,
            textures,
            normal_maps,
            panoramas,
            sheets,
            text_bitmaps: HashMap::new(),
            map,
        };
        let texts =
            world.objects.iter().filter_map(|object| Some(&object.sprite()?.fields.text.as_ref()?.value));
        for text in texts.filter(|text| text.chars().count() <= crate::limits::TEXT) {
            assets.text_bitmaps.entry(text.clone()).or_insert_with(|| images::text_bitmap(text).into());
        }
        images::check(
            world,
            |sprite, frame| assets.sheet_of(sprite, frame).map(Arc::as_ref),
            document,
            &mut log.report,
        );
        // The window can turn a platform on. While it is off, a fault in its texture matters to nobody.
        if let Some(name) =
            world.platform.material_desc.texture.get().filter(|_| !world.platform.is_enabled())
        {
            let load = |path: PathBuf| image::load_texture(&path, TextureUsage::Color(encoding)).ok();
            let texture = locator.find(Folder::Textures, &name.value).ok().and_then(load);
            assets.textures.extend(texture.map(|texture| (name.value.clone(), Arc::new(texture))));
        }
        assets
    }

    /// The model of a mesh object of the world that these assets were loaded for.
    pub fn model(&self, solid: &Solid) -> Option<&Model> {
        self.models.get(&solid.mesh()?.value)?.get(&Variant::of(solid))
    }

    pub fn map(&self) -> Option<&Arc<Layout>> {
        self.map.as_ref()
    }

    pub fn sheet(&self, name: &str) -> Option<&Arc<SpriteImage>> {
        self.sheets.get(name)
    }

    /// The image that a frame of a sprite is taken from.
    pub fn sheet_of(&self, sprite: &Sprite, frame: &SpriteFrame) -> Option<&Arc<SpriteImage>> {
        match &sprite.fields.text {
            Some(text) => self.text_bitmaps.get(&text.value),
            None => self.sheet(&sprite.texture_of(frame)?.value),
        }
    }

    pub fn panorama(&self) -> Option<&Environment> {
        self.panoramas.values().next().map(Arc::as_ref)
    }

    pub fn normal_map(&self, name: &str) -> Option<&Texture> {
        self.normal_maps.get(name).map(Arc::as_ref)
    }

    pub fn texture(&self, name: &str) -> Option<&Texture> {
        self.textures.get(name).map(Arc::as_ref)
    }
}

fn lay_out(map: &Map, document: &Document, locator: &Locator, log: &mut Log) -> Option<Arc<Layout>> {
    let file = find(map.terrain.land.heightmap.get().into_iter(), Folder::Textures, document, locator, log);
    let image = load_all(file, &HashMap::new(), log, |path, _, log| log.keep(image::decode(path)));
    let relief = image.into_values().next().map(|image| {
        let greys = image.to_luma16();
        Heightmap { size: greys.dimensions().into(), greys: greys.into_raw() }
    });
    Layout::new(map, relief, document, &mut log.report).map(Arc::new)
}

/// Finds the file of each distinct name, and reports a missing one where it is first used.
fn find<'a>(
    names: impl Iterator<Item = &'a Located<String>>,
    folder: Folder,
    document: &Document,
    locator: &Locator,
    log: &mut Log,
) -> Wanted<'a> {
    let mut wanted = Wanted::new();
    let mut seen = std::collections::HashSet::new();
    for name in names.filter(|name| seen.insert(name.value.as_str())) {
        let given = document.model_at(name.span).map(|path| Ok(path.to_owned()));
        match given.unwrap_or_else(|| locator.find(folder, &name.value)) {
            Ok(path) => wanted.entry(path).or_default().push(&name.value),
            Err(why) => {
                log.files.extend(locator.candidates(folder, &name.value));
                document.report(&mut log.report, name.span, why);
            }
        }
    }
    wanted
}

fn load_all<T: Send + Sync>(
    wanted: Wanted<'_>,
    known: &HashMap<String, Arc<T>>,
    log: &mut Log,
    load: impl Fn(&std::path::Path, &[&str], &mut Log) -> Option<T> + Sync,
) -> HashMap<String, Arc<T>> {
    let load_one = |(path, names): (&PathBuf, &Vec<&str>)| {
        let mut log = Log { files: vec![path.clone()], ..Log::default() };
        let kept =
            known.get(names[0]).filter(|_| names.iter().all(|&name| known.contains_key(name))).cloned();
        (kept.or_else(|| load(path, names, &mut log).map(Arc::new)), log)
    };
    let loaded: Vec<_> = wanted.par_iter().map(load_one).collect();
    let mut by_name = HashMap::new();
    for (names, (asset, own_log)) in wanted.values().zip(loaded) {
        log.absorb(own_log);
        by_name.extend(names.iter().filter_map(|&name| Some((name.to_owned(), asset.clone()?))));
    }
    by_name
}
