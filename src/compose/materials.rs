//! An object's colour, texture and material fields as materials.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use shaders_cpu::material::{Material, PbrParams, TextureMap};
use shaders_cpu::texture::{Filter, Texture};

use super::World;
use crate::world::{Color, MaterialDesc, ShapeKind, Solid};

fn map_of(texture: &Arc<Texture>) -> TextureMap {
    TextureMap { texture: texture.clone(), filter: Filter::Nearest, scale: Vec2::ONE, offset: Vec2::ZERO }
}

impl World {
    pub(super) fn materials(&self, solid: &Solid, color: Color, fade: f32) -> Arc<[Material]> {
        let own = self.material_for(color, &solid.material_desc, fade);
        if let Some(model) = self.assets.model(solid).filter(|_| solid.uses_model_materials) {
            let bare = Material { vertex_colors: true, ..own };
            let worn =
                |material: &Material| self.with_overrides(material.clone(), &solid.material_desc, fade);
            return model
                .outfits
                .iter()
                .map(|outfit| outfit.as_ref().map_or(bare.clone(), |outfit| worn(&outfit.material)))
                .collect();
        }
        if solid.figure == ShapeKind::Cube && solid.form.texture_face >= 0 {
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
    pub(super) fn material_for(&self, color: Color, material_desc: &MaterialDesc, fade: f32) -> Material {
        let material =
            match material_desc.texture.get().and_then(|name| self.assets.texture(&name.value)).map(map_of) {
                None => Material::plain(self.light_of(color)),
                Some(map) => {
                    Material { texture: Some(map.clone()), cutout: Some(map), ..Material::plain(Vec3::ONE) }
                }
            };
        self.with_overrides(material, material_desc, fade)
    }

    /// Applies an object's fields to a material. What they don't give, the material keeps.
    fn with_overrides(&self, material: Material, material_desc: &MaterialDesc, fade: f32) -> Material {
        let alpha_cutoff = material_desc.alpha_cutoff as f32;
        let worn = material.finish;
        let laid = |map: TextureMap| TextureMap {
            filter: material_desc.texture_filter.unwrap_or(map.filter),
            scale: map.scale * material_desc.texture_scale.0.as_vec2(),
            offset: map.offset + map.scale * material_desc.texture_offset.as_vec2(),
            ..map
        };
        let given = |field: Option<f64>, otherwise: f32| field.map_or(otherwise, |value| value as f32);
        let transmission = given(material_desc.transmission, worn.transmission);
        let normal_map =
            material_desc.normal_map.get().and_then(|name| self.assets.normal_map(&name.value)).map(map_of);
        Material {
            texture: material.texture.map(laid),
            cutout: material.cutout.filter(|map| map.texture.has_alpha_below(alpha_cutoff)).map(laid),
            normal_map: normal_map.or(material.normal_map).map(laid),
            emission: material_desc.emissive.map_or(material.emission, |color| self.light_of(color))
                * material_desc.emissive_strength as f32,
            finish: PbrParams {
                metallic: given(material_desc.metallic, worn.metallic),
                roughness: given(material_desc.roughness, worn.roughness),
                specular: given(material_desc.specular, if transmission > 0.0 { 1.0 } else { worn.specular }),
                transmission,
                ior: given(material_desc.ior, worn.ior),
            },
            alpha_cutoff,
            fade,
            ..material
        }
    }
}
