//! The models, images and map layout that a world names.

mod geometry;
mod loader;
mod map;
mod resolver;

pub use geometry::Geometry;
pub use rayster_import::{Log, Model};
pub use resolver::{FileResolver, Folder, decode_image};

use std::collections::HashMap;

use std::sync::Arc;

use rayster_core::sprites::SpriteImage;
use rayster_core::{Environment, Texture, TextureUsage, TransferFunction};
use rayster_import::Resolver;
use rayster_import::image::into_environment;

use crate::format::{Document, Solid, WorldDesc};
use crate::map::layout::Layout;
use crate::stage::images::{self, Sheet};
use crate::stage::schema::{Sprite, SpriteFrame};
use crate::stage::text::TextBitmap;
use loader::{ByName, Loader, Variants, load_all, variant_of};
use map::LoadedMap;

const NORMAL_MAP: TextureUsage = TextureUsage::Color(TransferFunction::Identity);

/// Everything that a world's objects refer to, by the names that they use.
#[derive(Debug, Default)]
pub struct Assets {
    /// What colours were decoded with. Assets can be reused only while it stays the same.
    transfer: Option<TransferFunction>,
    models: ByName<Variants>,
    textures: ByName<Texture>,
    normal_maps: ByName<Texture>,
    environments: ByName<Environment>,
    sprite_images: ByName<SpriteImage>,
    /// By the text itself.
    text_bitmaps: HashMap<String, TextBitmap>,
    map: Option<LoadedMap>,
}

impl Assets {
    /// Loads what a world names. Whatever is among the `known` assets isn't read again, and its warnings aren't
    /// repeated.
    pub(crate) fn load(
        world: &WorldDesc,
        document: &Document,
        resolver: &FileResolver,
        known: &Self,
        log: &mut Log,
    ) -> Self {
        let transfer = world.graphics.transfer_function();
        let color = TextureUsage::Color(transfer);
        let none = Self::default();
        let known = if known.transfer == Some(transfer) { known } else { &none };
        let loader = Loader { document, resolver };

        let model_files = loader.find(world.solids().filter_map(Solid::mesh), Folder::Models, log);
        let texture_names = world.material_descs().filter_map(|material| material.texture.get());
        let texture_files = loader.find(texture_names, Folder::Textures, log);
        let mut texture_log = Log::default();
        let (pending_models, textures) = rayon::join(
            || loader.read_models(world, &model_files, &known.models, transfer),
            || {
                load_all(&texture_files, &known.textures, &mut texture_log, |path| {
                    resolver.texture(path, color)
                })
            },
        );
        let models = loader.finish_models(&model_files, pending_models, log);
        log.absorb(texture_log);
        let normal_map_names = world.material_descs().filter_map(|material| material.normal_map.get());
        let mut assets = Self {
            transfer: Some(transfer),
            models,
            textures,
            normal_maps: loader
                .images(normal_map_names, &known.normal_maps, log, |path| resolver.texture(path, NORMAL_MAP)),
            environments: loader.images(world.graphics.environment.get(), &known.environments, log, |path| {
                Ok(into_environment(resolver.image(path)?, transfer)?)
            }),
            sprite_images: loader.images(world.sprite_image_names(), &known.sprite_images, log, |path| {
                resolver.image(path).map(images::from_image)
            }),
            text_bitmaps: HashMap::new(),
            map: world.map.as_ref().and_then(|map| LoadedMap::load(map, &loader, known.map.as_ref(), log)),
        };
        let texts =
            world.objects.iter().filter_map(|object| Some(&object.sprite()?.fields.text.as_ref()?.value));
        for text in texts.filter(|text| text.chars().count() <= crate::limits::TEXT) {
            assets.text_bitmaps.entry(text.clone()).or_insert_with(|| TextBitmap::new(text));
        }
        images::check(world, |sprite, frame| assets.sprite_sheet(sprite, frame), document, &mut log.report);
        // The window can enable the platform, so its images are loaded. Until then, their problems aren't reported.
        if !world.platform.is_enabled() {
            let material = &world.platform.material_desc;
            for (name, usage, loaded, known) in [
                (&material.texture, color, &mut assets.textures, &known.textures),
                (&material.normal_map, NORMAL_MAP, &mut assets.normal_maps, &known.normal_maps),
            ] {
                let mut unreported = Log::default();
                let files = loader.find(name.get(), Folder::Textures, &mut unreported);
                loaded.extend(load_all(&files, known, &mut unreported, |path| resolver.texture(path, usage)));
                log.files.extend(files.into_keys());
            }
        }
        assets
    }

    /// The model of a mesh object of the world that these assets were loaded for.
    pub fn model(&self, solid: &Solid) -> Option<&Model> {
        self.models.get(&solid.mesh()?.value)?.get(&variant_of(solid))
    }

    /// The layout of the world's tile map.
    pub fn map(&self) -> Option<&Arc<Layout>> {
        self.map.as_ref().map(|map| &map.layout)
    }

    /// The image of a sprite or a layer, by its name.
    pub fn sprite_image(&self, name: &str) -> Option<&Arc<SpriteImage>> {
        self.sprite_images.get(name)
    }

    /// The image that a frame of a sprite is taken from.
    pub(crate) fn sprite_sheet(&self, sprite: &Sprite, frame: &SpriteFrame) -> Option<Sheet<'_>> {
        match &sprite.fields.text {
            Some(text) => self.text_bitmaps.get(&text.value).map(Sheet::Text),
            None => self.sprite_image(&sprite.texture_of(frame)?.value).map(Sheet::Image),
        }
    }

    /// The world's environment map.
    pub fn environment(&self) -> Option<&Environment> {
        self.environments.values().next().map(Arc::as_ref)
    }

    /// A normal map, by its name.
    pub fn normal_map(&self, name: &str) -> Option<&Texture> {
        self.normal_maps.get(name).map(Arc::as_ref)
    }

    /// A colour texture, by its name.
    pub fn texture(&self, name: &str) -> Option<&Texture> {
        self.textures.get(name).map(Arc::as_ref)
    }
}
