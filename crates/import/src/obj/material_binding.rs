//! Matching a model's `usemtl` names to MTL definitions, and loading the maps of the materials that faces use.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::Vec2;
use rayon::prelude::*;
use rayster_core::diagnostic::{Diagnostic, SourceLocation, abridged};
use rayster_core::{Filter, Material, Texture, TextureMap, TextureUsage, TransferFunction, TriangleMesh};

use super::metadata::{Metadata, Named};
use super::mtl::{self, MtlMap, MtlMaterial};
use super::statements::bare_name;
use crate::{Log, MaterialBinding, Resolver, text};

const NORMAL_MAP: TextureUsage = TextureUsage::Color(TransferFunction::Identity);

/// The MTL definitions that a model's faces use.
#[derive(Debug)]
pub(super) struct UsedMaterials {
    /// By material slot. `None` if the slot is unused or undefined.
    definitions: Vec<Option<MtlMaterial>>,
    /// Whether every face has a material with opacity 0.
    is_invisible: bool,
    color_usage: TextureUsage,
}

impl UsedMaterials {
    pub fn read(
        metadata: &Metadata,
        mesh: &TriangleMesh,
        path: &Path,
        resolver: &dyn Resolver,
        transfer: TransferFunction,
        log: &mut Log,
    ) -> Self {
        let mut is_used = vec![false; metadata.materials.len() + 1];
        mesh.triangles.iter().for_each(|triangle| is_used[triangle.material as usize] = true);
        let all = read_libraries(&metadata.libraries, path, resolver, log);
        let mut definitions = vec![None];
        definitions.extend(match_names(&metadata.materials, &is_used[1..], &all, log));
        definitions.iter_mut().flatten().for_each(|definition| definition.find_maps(resolver));
        let is_invisible = definitions.iter().zip(is_used).all(|(definition, is_used)| {
            !is_used || definition.as_ref().is_some_and(|definition| definition.opacity() == 0.0)
        });
        Self { definitions, is_invisible, color_usage: TextureUsage::Color(transfer) }
    }

    /// Every map of every used material, with repeats.
    pub fn maps(&self) -> impl Iterator<Item = (&MtlMap, TextureUsage)> {
        let maps = self.definitions.iter().flatten().flat_map(|definition| {
            [
                (&definition.diffuse_map, self.color_usage),
                (&definition.dissolve_map, TextureUsage::Mask),
                (&definition.normal_map, NORMAL_MAP),
            ]
        });
        maps.filter_map(|(map, usage)| Some((map.as_ref()?, usage)))
    }

    /// The binding of each material slot.
    pub fn bind(&self, path: &Path, resolver: &dyn Resolver, log: &mut Log) -> Vec<Option<MaterialBinding>> {
        let textures = load_maps(self.maps(), resolver, log);
        let texture_map = |map: &Option<MtlMap>, usage: TextureUsage| {
            let map = map.as_ref()?;
            let texture = textures.get(&(map.file.as_deref()?, usage))?.clone();
            // The options act on OBJ's coordinates, whose v runs upward.
            let offset = Vec2::new(map.offset.x as f32, (1.0 - map.scale.y - map.offset.y) as f32);
            let offset = offset.clamp(Vec2::MIN, Vec2::MAX);
            Some(TextureMap { texture, filter: Filter::Trilinear, scale: map.scale.as_vec2(), offset })
        };
        if self.is_invisible {
            let message = "every material has `d 0`, which would hide the whole model, so it is drawn opaque";
            log.report.add(Diagnostic::warning(message).at(SourceLocation::file(path)));
        }
        let bind = |definition: &MtlMaterial| {
            let texture = texture_map(&definition.diffuse_map, self.color_usage);
            let material = Material {
                // ZBrush gives a model with vertex colours a material that has no colour.
                vertex_colors: texture.is_none() && !definition.has_color(),
                alpha_mask: texture_map(&definition.dissolve_map, TextureUsage::Mask).or(texture.clone()),
                texture,
                emission: definition.emission.as_vec3(),
                normal_map: texture_map(&definition.normal_map, NORMAL_MAP),
                pbr: definition.pbr_params(),
                ..Material::plain(definition.color().as_vec3())
            };
            MaterialBinding { material, opacity: if self.is_invisible { 1.0 } else { definition.opacity() } }
        };
        self.definitions.iter().map(|definition| definition.as_ref().map(bind)).collect()
    }
}

fn read_libraries(
    libraries: &[Named],
    path: &Path,
    resolver: &dyn Resolver,
    log: &mut Log,
) -> Vec<MtlMaterial> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut definitions = Vec::new();
    let mut seen = HashSet::new();
    for Named { name, location } in libraries.iter().filter(|library| seen.insert(&library.name)) {
        for name in &library_names(name, |name| resolver.find(path, name).is_some()) {
            let Some(file) = resolver.find(path, name) else {
                let message = format!("can't find the material file `{}`", abridged(name));
                log.warn_incomplete(Diagnostic::warning(message).at(location.clone()));
                log.files.push(folder.join(name));
                continue;
            };
            match resolver.read(&file).map(text::decode) {
                Ok(text) => definitions.extend(mtl::parse(&text, &file, &mut log.report)),
                Err(error) => log.warn_incomplete(error),
            }
            log.files.push(file);
        }
    }
    definitions
}

/// An `mtllib` is one name if there is such a file, and otherwise a list in which `\ ` is a space.
fn library_names(argument: &str, exists: impl Fn(&str) -> bool) -> Vec<String> {
    let bare = bare_name(argument);
    if let Some(whole) = [argument, bare].into_iter().find(|name| exists(name)) {
        return vec![whole.to_owned()];
    }
    let words: Vec<String> =
        bare.replace("\\ ", "\0").split_whitespace().map(|word| word.replace('\0', " ")).collect();
    if words.iter().any(|word| exists(word)) { words } else { vec![bare.to_owned()] }
}

/// The first definition of each used name. A name is tried as written, then without quotes and comments, and then
/// without regard to letter case and spacing.
fn match_names(
    names: &[Named],
    is_used: &[bool],
    definitions: &[MtlMaterial],
    log: &mut Log,
) -> Vec<Option<MtlMaterial>> {
    let normalize =
        |name: &str| bare_name(name).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let by_name: HashMap<&str, _> =
        definitions.iter().rev().map(|definition| (&*definition.name, definition)).collect();
    let by_bare_name: HashMap<&str, _> =
        definitions.iter().rev().map(|definition| (bare_name(&definition.name), definition)).collect();
    let by_normalized_name: HashMap<String, _> =
        definitions.iter().rev().map(|definition| (normalize(&definition.name), definition)).collect();
    // If a library is missing or there is none, a warning for each of its materials would add nothing.
    let should_warn = !log.incomplete && !definitions.is_empty();
    let mut find = |Named { name, location }: &Named| {
        let normalized = normalize(name);
        let found = by_name
            .get(&**name)
            .or(by_bare_name.get(bare_name(name)))
            .or(by_normalized_name.get(&normalized));
        let means_none = ["", "(null)", "none", "default"].contains(&&*normalized);
        if found.is_none() && should_warn && !means_none {
            let message = format!("no material file defines `{}`, so its faces are plain", abridged(name));
            log.report.add(Diagnostic::warning(message).at(location.clone()));
        }
        found.copied().cloned()
    };
    names.iter().zip(is_used).map(|(name, &is_used)| if is_used { find(name) } else { None }).collect()
}

/// Loads each distinct map once, in parallel.
fn load_maps<'a>(
    maps: impl Iterator<Item = (&'a MtlMap, TextureUsage)>,
    resolver: &dyn Resolver,
    log: &mut Log,
) -> HashMap<(&'a Path, TextureUsage), Texture> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> =
        maps.filter(|(map, usage)| seen.insert((map.file.as_ref().ok_or(&map.name), *usage))).collect();
    let load = |map: &'a MtlMap, usage: TextureUsage| match map.file.as_deref() {
        Some(file) => Ok(((file, usage), resolver.texture(file, usage)?)),
        None => Err(Diagnostic::warning(format!("can't find the map `{}`", abridged(&map.name)))
            .at(map.location.clone())),
    };
    let loaded: Vec<Result<_, Diagnostic>> =
        distinct.par_iter().map(|&(map, usage)| load(map, usage)).collect();
    log.files.extend(distinct.iter().filter_map(|(map, _)| map.file.clone()));
    loaded
        .into_iter()
        .filter_map(|texture| texture.map_err(|error| log.warn_incomplete(error)).ok())
        .collect()
}
