//! Matching a model's `usemtl` names to MTL definitions, and loading the maps that are really used.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::Vec2;
use rayon::prelude::*;
use rayster_core::diagnostic::{Diagnostic, Severity, SourceLocation, abridged};
use rayster_core::{Filter, Material, Texture, TextureMap, TextureUsage, TransferFunction, TriangleMesh};
use rayster_import::obj::{Named, Obj};
use rayster_import::statements::bare_name;

use super::image::load_texture;
use super::locate::find_beside;
use super::mtl::{MtlMap, MtlMaterial};
use super::{Log, mtl};
use crate::{files, limits};

/// An MTL material with its maps loaded.
#[derive(Clone, Debug)]
pub struct MaterialBinding {
    pub material: Material<Texture>,
    pub opacity: f64,
}

/// The outfit for each value of [`rayster_core::Triangle::material`].
pub fn load(
    obj: &Obj,
    mesh: &TriangleMesh,
    path: &Path,
    encoding: TransferFunction,
    log: &mut Log,
) -> Vec<Option<MaterialBinding>> {
    let mut is_used = vec![false; obj.materials().len() + 1];
    mesh.triangles.iter().for_each(|triangle| is_used[triangle.material as usize] = true);
    let definitions = read_libraries(obj, path, log);
    let worn = match_names(obj.materials(), &is_used[1..], &definitions, log);

    let color = TextureUsage::Color(encoding);
    let plain = TextureUsage::Color(TransferFunction::Identity);
    let maps = worn.iter().flatten().flat_map(|worn| {
        [(&worn.diffuse_map, color), (&worn.dissolve_map, TextureUsage::Mask), (&worn.normal_map, plain)]
    });
    let textures = load_maps(maps.filter_map(|(map, role)| Some((map.as_ref()?, role))), log);
    let lay = |map: &Option<MtlMap>, role: TextureUsage| {
        let map = map.as_ref()?;
        let texture = textures.get(&(map.file.clone()?, role))?.clone();
        // The options act on OBJ's coordinates, whose v runs upward.
        let offset = Vec2::new(map.offset.x as f32, (1.0 - map.scale.y - map.offset.y) as f32);
        Some(TextureMap { texture, filter: Filter::Trilinear, scale: map.scale.as_vec2(), offset })
    };

    let is_hidden = |(worn, &used): (&Option<&MtlMaterial>, &bool)| {
        !used || worn.is_some_and(|worn| worn.opacity() == 0.0)
    };
    let all_hidden = !is_used[0] && worn.iter().zip(&is_used[1..]).all(is_hidden);
    if all_hidden {
        let message = "every material has `d 0`, which would hide the whole model, so it is drawn opaque";
        log.report.add(Diagnostic::warning(message).at(SourceLocation::file(path)));
    }
    let outfit = |worn: &MtlMaterial| {
        let texture = lay(&worn.diffuse_map, color);
        let alpha_mask = lay(&worn.dissolve_map, TextureUsage::Mask).or(texture.clone());
        // ZBrush names a material that says nothing, beside its painted vertices.
        let vertex_colors = texture.is_none() && !worn.has_color();
        let material = Material {
            vertex_colors,
            texture,
            alpha_mask,
            emission: worn.emission.as_vec3(),
            normal_map: lay(&worn.normal_map, plain),
            pbr: worn.finish(),
            ..Material::plain(worn.color().as_vec3())
        };
        MaterialBinding { material, opacity: if all_hidden { 1.0 } else { worn.opacity() } }
    };
    std::iter::once(None).chain(worn.into_iter().map(|worn| worn.map(outfit))).collect()
}

fn read_libraries(obj: &Obj, path: &Path, log: &mut Log) -> Vec<MtlMaterial> {
    let folder = files::folder_of(path);
    let mut definitions = Vec::new();
    let mut seen = HashSet::new();
    for Named { name, place } in obj.libraries().iter().filter(|library| seen.insert(&library.name)) {
        for name in &library_names(name, folder) {
            let found = find_beside(folder, name);
            log.files.push(found.clone().unwrap_or_else(|| folder.join(name)));
            let missing = || {
                Diagnostic::warning(format!("can't find the material file `{}`", abridged(name)))
                    .at(place.clone())
            };
            match found
                .ok_or_else(missing)
                .and_then(|file| Ok((files::read_text(&file, limits::ASSET_BYTES)?, file)))
            {
                Ok((text, file)) => definitions.extend(mtl::parse(&text, &file, &mut log.report)),
                Err(why) => log.miss(why),
            }
        }
    }
    definitions
}

/// An `mtllib` is one name if there is such a file, and otherwise a list in which `\ ` is a space.
fn library_names(argument: &str, folder: &Path) -> Vec<String> {
    let bare = bare_name(argument);
    let exists = |name: &str| find_beside(folder, name).is_some();
    if let Some(whole) = [argument, bare].into_iter().find(|name| exists(name)) {
        return vec![whole.to_owned()];
    }
    let words: Vec<String> =
        bare.replace("\\ ", "\0").split_whitespace().map(|word| word.replace('\0', " ")).collect();
    if words.iter().any(|word| exists(word)) { words } else { vec![bare.to_owned()] }
}

fn match_names<'a>(
    names: &[Named],
    is_used: &[bool],
    definitions: &'a [MtlMaterial],
    log: &mut Log,
) -> Vec<Option<&'a MtlMaterial>> {
    let loose = |name: &str| bare_name(name).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let by_name: HashMap<&str, _> =
        definitions.iter().rev().map(|definition| (&*definition.name, definition)).collect();
    let by_bare_name: HashMap<&str, _> =
        definitions.iter().rev().map(|definition| (bare_name(&definition.name), definition)).collect();
    let by_loose_name: HashMap<String, _> =
        definitions.iter().rev().map(|definition| (loose(&definition.name), definition)).collect();
    // After a missing library, or with none, saying that each of its materials is missing adds nothing.
    let worth_saying = !log.incomplete && !definitions.is_empty();
    let find = |(Named { name, place }, &used): (&Named, &bool)| {
        let found =
            by_name.get(&**name).or(by_bare_name.get(bare_name(name))).or(by_loose_name.get(&loose(name)));
        let means_none = ["", "(null)", "none", "default"].contains(&&*loose(name));
        if found.is_none() && used && worth_saying && !means_none {
            let message = format!("no material file defines `{}`, so its faces are plain", abridged(name));
            log.report.add(Diagnostic::warning(message).at(place.clone()));
        }
        found.copied().filter(|_| used)
    };
    names.iter().zip(is_used).map(find).collect()
}

fn load_maps<'a>(
    maps: impl Iterator<Item = (&'a MtlMap, TextureUsage)>,
    log: &mut Log,
) -> HashMap<(PathBuf, TextureUsage), Texture> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> =
        maps.filter(|(map, role)| seen.insert((map.file.as_ref().ok_or(&map.name), *role))).collect();
    let load = |&(map, role): &(&MtlMap, TextureUsage)| match &map.file {
        Some(file) => Ok(((file.clone(), role), load_texture(file, role)?)),
        None => Err(Diagnostic::warning(format!("can't find the map `{}`", abridged(&map.name)))
            .at(map.place.clone())),
    };
    let loaded: Vec<Result<_, Diagnostic>> = distinct.par_iter().map(load).collect();
    log.files.extend(distinct.iter().filter_map(|(map, _)| map.file.clone()));
    loaded.into_iter().filter_map(|texture| texture.map_err(|why| log.miss(why)).ok()).collect()
}

impl Log {
    /// Notes something that the model can be drawn without.
    fn miss(&mut self, why: Diagnostic) {
        self.incomplete = true;
        self.report.add(why.with_severity(Severity::Warning));
    }
}
