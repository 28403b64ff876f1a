//! From an object's colour, texture and material fields to materials.

use glam::{Vec2, Vec3};
use ordered_float::OrderedFloat;
use rayster_core::{Filter, Material, PbrParams, Texture, TextureMap};

use super::World;
use crate::assets::Model;
use crate::format::{Color, MaterialDesc, ShapeKind, Solid};

type Number = OrderedFloat<f32>;

/// Everything that a shape's materials depend on. Shapes with equal appearances share their materials.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Appearance<'a> {
    slots: Slots<'a>,
    /// Linear RGB.
    color: [Number; 3],
    fade: Number,
    texture: Option<&'a Texture>,
    normal_map: Option<&'a Texture>,
    filter: Option<Filter>,
    uv_scale: [Number; 2],
    uv_offset: [Number; 2],
    alpha_cutoff: Number,
    emissive: Option<[Number; 3]>,
    emissive_strength: Number,
    metallic: Option<Number>,
    roughness: Option<Number>,
    specular: Option<Number>,
    transmission: Option<Number>,
    ior: Option<Number>,
}

/// What a shape's material slots get.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slots<'a> {
    /// One material for all.
    Uniform,
    /// Only this side of a cube is textured.
    CubeSide(i32),
    /// A model's own materials.
    Model(ByAddress<'a>),
}

#[derive(Clone, Copy)]
struct ByAddress<'a>(&'a Model);

impl PartialEq for ByAddress<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ByAddress<'_> {}

impl std::hash::Hash for ByAddress<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<'a> Appearance<'a> {
    /// That of a surface with one material.
    pub fn uniform(world: &'a World, color: Color, desc: &MaterialDesc) -> Self {
        let number = |value: f64| OrderedFloat(value as f32);
        let linear = |color: Color| {
            color.to_linear(world.description.graphics.transfer_function()).to_array().map(number)
        };
        Self {
            slots: Slots::Uniform,
            color: linear(color),
            fade: number(0.0),
            texture: desc.texture.get().and_then(|name| world.assets.texture(&name.value)),
            normal_map: desc.normal_map.get().and_then(|name| world.assets.normal_map(&name.value)),
            filter: desc.texture_filter,
            uv_scale: desc.texture_scale.0.to_array().map(number),
            uv_offset: desc.texture_offset.to_array().map(number),
            alpha_cutoff: number(desc.alpha_cutoff),
            emissive: desc.emissive.map(linear),
            emissive_strength: number(desc.emissive_strength),
            metallic: desc.metallic.map(number),
            roughness: desc.roughness.map(number),
            specular: desc.specular.map(number),
            transmission: desc.transmission.map(number),
            ior: desc.ior.map(number),
        }
    }

    /// That of a shape or a mesh.
    pub fn of_solid(world: &'a World, solid: &Solid, color: Color, fade: f64) -> Self {
        let slots = match world.assets.model(solid) {
            Some(model) if solid.uses_model_materials => Slots::Model(ByAddress(model)),
            _ if solid.shape == ShapeKind::Cube && solid.params.texture_face >= 0 => {
                Slots::CubeSide(solid.params.texture_face)
            }
            _ => Slots::Uniform,
        };
        Self { slots, fade: OrderedFloat(fade as f32), ..Self::uniform(world, color, &solid.material_desc) }
    }

    /// One material for each slot.
    pub fn materials(&self) -> Vec<Material<Texture>> {
        let color = vector(self.color);
        let own = self.apply_to(match self.texture.map(nearest) {
            None => Material::plain(color),
            Some(map) => {
                Material { texture: Some(map.clone()), alpha_mask: Some(map), ..Material::plain(Vec3::ONE) }
            }
        });
        match self.slots {
            Slots::Uniform => vec![own],
            Slots::CubeSide(textured) => {
                let plain = Material { color, texture: None, alpha_mask: None, normal_map: None, ..own };
                (0..6).map(|side| if side == textured { &own } else { &plain }).cloned().collect()
            }
            Slots::Model(ByAddress(model)) => {
                let unbound = Material { vertex_colors: true, ..own };
                let bindings = model.bindings.iter().map(Option::as_ref);
                bindings
                    .map(|binding| {
                        binding.map_or_else(
                            || unbound.clone(),
                            |binding| self.apply_to(binding.material.clone()),
                        )
                    })
                    .collect()
            }
        }
    }

    /// Overrides a material with the fields that were given. Products of the largest numbers saturate.
    fn apply_to(&self, material: Material<Texture>) -> Material<Texture> {
        let [uv_scale, uv_offset] = [self.uv_scale, self.uv_offset].map(|[u, v]| Vec2::new(u.0, v.0));
        let transformed = |map: TextureMap<Texture>| TextureMap {
            filter: self.filter.unwrap_or(map.filter),
            scale: (map.scale * uv_scale).map(saturate),
            offset: (map.offset + map.scale * uv_offset).map(saturate),
            ..map
        };
        let given = |field: Option<Number>, otherwise: f32| field.map_or(otherwise, f32::from);
        let alpha_cutoff = self.alpha_cutoff.0;
        let transmission = given(self.transmission, material.pbr.transmission);
        Material {
            texture: material.texture.map(transformed),
            alpha_mask: material
                .alpha_mask
                .filter(|map| map.texture.has_alpha_below(alpha_cutoff))
                .map(transformed),
            normal_map: self.normal_map.map(nearest).or(material.normal_map).map(transformed),
            emission: (self.emissive.map_or(material.emission, vector) * self.emissive_strength.0)
                .map(saturate),
            pbr: PbrParams {
                metallic: given(self.metallic, material.pbr.metallic),
                roughness: given(self.roughness, material.pbr.roughness),
                specular: given(self.specular, if transmission > 0.0 { 1.0 } else { material.pbr.specular }),
                transmission,
                ior: given(self.ior, material.pbr.ior),
            },
            alpha_cutoff,
            fade: self.fade.0,
            ..material
        }
    }
}

/// The nearest finite number. NaN, which is infinity times zero here, becomes zero.
pub fn saturate(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) }
}

fn vector(parts: [Number; 3]) -> Vec3 {
    parts.map(f32::from).into()
}

/// A world's own textures are unfiltered unless it says otherwise.
fn nearest(texture: &Texture) -> TextureMap<Texture> {
    TextureMap { filter: Filter::Nearest, ..TextureMap::new(texture.clone()) }
}
