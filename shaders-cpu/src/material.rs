//! Materials, and the texture maps that drive them.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::no_inline;
use crate::simd::{Mask, Simd, Vector};
use crate::texture::{Filter, TexCoord, Texels, Texture};

/// A texture with its filter and UV transform, like glTF's `textureInfo` with `KHR_texture_transform`.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureMap<T = Arc<Texture>> {
    /// The image.
    pub texture: T,
    /// How it is filtered.
    pub filter: Filter,
    /// The scale of the UV coordinates: the texture is sampled at `uv * scale + offset`.
    pub scale: Vec2,
    /// The offset of the UV coordinates, added after scaling.
    pub offset: Vec2,
}

impl<T> TextureMap<T> {
    /// A texture with trilinear filtering and untransformed coordinates.
    pub fn new(texture: T) -> Self {
        Self { texture, filter: Filter::Trilinear, scale: Vec2::ONE, offset: Vec2::ZERO }
    }
}

impl TextureMap {
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        TexCoord { uv: [u, v], derivatives: [x, y] }: &TexCoord<S>,
        filter: Filter,
    ) -> Texels<S> {
        let Self { scale, offset, .. } = self;
        let coord = TexCoord {
            uv: [*u * scale.x + offset.x, *v * scale.y + offset.y],
            derivatives: [[x[0] * scale.x, x[1] * scale.y], [y[0] * scale.x, y[1] * scale.y]],
        };
        no_inline!(u.simd(), self.texture.sample(&coord, filter))
    }
}

/// The factors of glTF's metallic-roughness model and its extensions. All but `ior` are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PbrParams {
    /// The metalness, glTF's `metallicFactor`: 0 is a dielectric, and 1 is a metal that reflects the base colour.
    pub metallic: f32,
    /// The perceptual roughness, glTF's `roughnessFactor`: 0 is smooth and 1 is fully rough. GGX's alpha is its
    /// square.
    pub roughness: f32,
    /// The strength of a dielectric's specular reflection, `specularFactor` in `KHR_materials_specular`: 0
    /// disables it, and 1 is the full Fresnel reflectance for `ior`.
    pub specular: f32,
    /// The fraction of unreflected light that a dielectric refracts instead of scattering diffusely,
    /// `transmissionFactor` in `KHR_materials_transmission`. The surface bounds a solid volume, not a thin wall.
    pub transmission: f32,
    /// The index of refraction, as in `KHR_materials_ior`. At least 1; glass is about 1.5.
    pub ior: f32,
}

impl PbrParams {
    /// A Lambertian surface, with no specular reflection.
    pub const MATTE: Self =
        Self { metallic: 0.0, roughness: 1.0, specular: 0.0, transmission: 0.0, ior: 1.5 };

    /// Whether it is purely Lambertian, in which case `roughness` and `ior` have no effect.
    pub fn is_matte(&self) -> bool {
        self.metallic == 0.0 && self.specular == 0.0 && self.transmission == 0.0
    }
}

/// A metallic-roughness material, after glTF's. Colours are linear RGB. `T` is how it refers to a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Material<T = Arc<Texture>> {
    /// The base colour, glTF's `baseColorFactor`. It is multiplied by `texture` and by vertex colours.
    pub color: Vec3,
    /// The base colour texture, glTF's `baseColorTexture`. Its alpha is ignored; see `alpha_mask`.
    pub texture: Option<TextureMap<T>>,
    /// Whether a mesh's vertex colours (glTF's `COLOR_0`) multiply the base colour.
    pub vertex_colors: bool,
    /// From 0 to 1: how far the final base colour is blended toward white. glTF has no equivalent.
    pub fade: f32,
    /// The emitted radiance: glTF's `emissiveFactor` times `emissiveStrength`.
    pub emission: Vec3,
    /// Enables alpha testing, glTF's `MASK` mode: the surface is cut out where this map's alpha is below
    /// `alpha_cutoff`.
    pub alpha_mask: Option<TextureMap<T>>,
    /// The threshold for `alpha_mask`, glTF's `alphaCutoff`. The default is 0.5.
    pub alpha_cutoff: f32,
    /// A tangent-space normal map, glTF's `normalTexture`: red is right, green is up in the image, and blue is
    /// outward.
    pub normal_map: Option<TextureMap<T>>,
    /// The metallic, roughness, specular, transmission and IOR factors.
    pub pbr: PbrParams,
}

impl<T> Default for Material<T> {
    /// Matte white, times any vertex colours.
    fn default() -> Self {
        Self { vertex_colors: true, ..Self::plain(Vec3::ONE) }
    }
}

impl<T> Material<T> {
    /// An untextured Lambertian material.
    pub fn plain(color: Vec3) -> Self {
        Self {
            color,
            texture: None,
            vertex_colors: false,
            fade: 0.0,
            emission: Vec3::ZERO,
            alpha_mask: None,
            alpha_cutoff: 0.5,
            normal_map: None,
            pbr: PbrParams::MATTE,
        }
    }

    /// Iterates over the texture maps that are set.
    pub fn maps(&self) -> impl Iterator<Item = &TextureMap<T>> {
        [&self.texture, &self.alpha_mask, &self.normal_map].into_iter().flatten()
    }

    /// A copy of the material with each texture reference converted by `convert`.
    pub fn map_textures<U>(&self, mut convert: impl FnMut(&T) -> U) -> Material<U> {
        let mut map = |map: &Option<TextureMap<T>>| {
            map.as_ref().map(|&TextureMap { ref texture, filter, scale, offset }| TextureMap {
                texture: convert(texture),
                filter,
                scale,
                offset,
            })
        };
        Material {
            color: self.color,
            texture: map(&self.texture),
            vertex_colors: self.vertex_colors,
            fade: self.fade,
            emission: self.emission,
            alpha_mask: map(&self.alpha_mask),
            alpha_cutoff: self.alpha_cutoff,
            normal_map: map(&self.normal_map),
            pbr: self.pbr,
        }
    }
}

impl Material {
    #[inline(always)]
    pub(crate) fn albedo<S: Simd>(
        &self,
        simd: S,
        coord: Option<&TexCoord<S>>,
        vertex_color: Option<&Vector<S>>,
    ) -> Vector<S> {
        let mut albedo = simd.splat_vector(self.color);
        if let (Some(map), Some(coord)) = (&self.texture, coord) {
            albedo = albedo * map.sample(coord, map.filter).color;
        }
        if let (true, Some(&vertex_color)) = (self.vertex_colors, vertex_color) {
            albedo = albedo * vertex_color;
        }
        albedo * (1.0 - self.fade) + self.fade
    }

    /// Perturbs unit normals by the normal map. The tangent frame is built from the gradients of u and v.
    #[inline(always)]
    pub(crate) fn apply_normal_map<S: Simd>(
        &self,
        normal: Vector<S>,
        [tangent, bitangent]: [Vector<S>; 2],
        coord: &TexCoord<S>,
    ) -> Vector<S> {
        let Some(map) = &self.normal_map else { return normal };
        let mapped = map.sample(coord, map.filter).color * 2.0 - 1.0;
        let tangent = (tangent - normal * normal.dot(tangent)).normalized() * map.scale.x.signum();
        let bitangent = (bitangent - normal * normal.dot(bitangent)).normalized() * map.scale.y.signum();
        (tangent * mapped.x - bitangent * mapped.y + normal * mapped.z.max(0.01)).normalized()
    }

    /// The lanes that pass the alpha test. It always samples mip level 0, so that all rays agree on the cut-outs.
    #[inline(always)]
    pub(crate) fn alpha_test<S: Simd>(&self, coord: &TexCoord<S>) -> Mask<S> {
        let Some(map) = &self.alpha_mask else {
            return coord.uv[0].simd().mask(u16::MAX);
        };
        let filter = if map.filter == Filter::Nearest { Filter::Nearest } else { Filter::Bilinear };
        map.sample(coord, filter).alpha.ge(self.alpha_cutoff)
    }
}
