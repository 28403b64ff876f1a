//! An object's colour, texture and material fields as materials.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use shaders_cpu::material::{Finish, Material, TextureMap};
use shaders_cpu::texture::{Filter, Texture};

use super::World;
use crate::world::{Color, Figure, Skin, Solid};

fn map_of(texture: &Arc<Texture>) -> TextureMap {
    TextureMap { texture: texture.clone(), filter: Filter::Nearest, scale: Vec2::ONE, offset: Vec2::ZERO }
}

impl World {
    pub(super) fn materials(&self, solid: &Solid, color: Color, fade: f32) -> Arc<[Material]> {
        let own = self.skinned(color, &solid.skin, fade);
        if let Some(model) = self.assets.model(solid).filter(|_| solid.wears_materials) {
            let bare = Material { vertex_colors: true, ..own };
            let worn = |material: &Material| self.dressed(material.clone(), &solid.skin, fade);
            return model
                .outfits
                .iter()
                .map(|outfit| outfit.as_ref().map_or(bare.clone(), |outfit| worn(&outfit.material)))
                .collect();
        }
        if solid.figure == Figure::Cube && solid.form.texture_face >= 0 {
            let plain = Material {
                color: self.light_of(color),
                texture: None,
                cutout: None,
                normal_map: None,
                ..own
            };
            return (0..6)
                .map(|side| if side == solid.form.texture_face { &own } else { &plain })
                .cloned()
                .collect();
        }
        [own].into()
    }

    fn light_of(&self, color: Color) -> Vec3 {
        color.light(self.description.graphics.encoding()).as_vec3()
    }

    /// The material of a colour and, in place of it, a texture.
    pub(super) fn skinned(&self, color: Color, skin: &Skin, fade: f32) -> Material {
        let material = match skin.texture.get().and_then(|name| self.assets.texture(&name.value)).map(map_of)
        {
            None => Material::plain(self.light_of(color)),
            Some(map) => {
                Material { texture: Some(map.clone()), cutout: Some(map), ..Material::plain(Vec3::ONE) }
            }
        };
        self.dressed(material, skin, fade)
    }

    /// Applies an object's fields to a material. What they don't give, the material keeps.
    fn dressed(&self, material: Material, skin: &Skin, fade: f32) -> Material {
        let alpha_cutoff = skin.alpha_cutoff as f32;
        let worn = material.finish;
        let laid = |map: TextureMap| TextureMap {
            filter: skin.texture_filter.unwrap_or(map.filter),
            scale: map.scale * skin.texture_scale.0.as_vec2(),
            offset: map.offset + map.scale * skin.texture_offset.as_vec2(),
            ..map
        };
        let given = |field: Option<f64>, otherwise: f32| field.map_or(otherwise, |value| value as f32);
        let transmission = given(skin.transmission, worn.transmission);
        let normal_map =
            skin.normal_map.get().and_then(|name| self.assets.normal_map(&name.value)).map(map_of);
        Material {
            texture: material.texture.map(laid),
            cutout: material.cutout.filter(|map| map.texture.has_alpha_below(alpha_cutoff)).map(laid),
            normal_map: normal_map.or(material.normal_map).map(laid),
            emission: skin.emissive.map_or(material.emission, |color| self.light_of(color))
                * skin.emissive_strength as f32,
            finish: Finish {
                metallic: given(skin.metallic, worn.metallic),
                roughness: given(skin.roughness, worn.roughness),
                specular: given(skin.specular, if transmission > 0.0 { 1.0 } else { worn.specular }),
                transmission,
                ior: given(skin.ior, worn.ior),
            },
            alpha_cutoff,
            fade,
            ..material
        }
    }
}
