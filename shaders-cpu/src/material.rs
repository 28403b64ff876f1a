//! What a surface is made of.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::no_inline;
use crate::simd::{Mask, Simd, Vector};
use crate::texture::{Filter, TexCoord, Texels, Texture};

/// A texture and how it is laid on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureMap<T = Arc<Texture>> {
    /// The image.
    pub texture: T,
    /// How it is filtered.
    pub filter: Filter,
    /// Multiplies the surface's coordinates.
    pub scale: Vec2,
    /// Is then added to them.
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

/// How a surface departs from Lambert's, in glTF's terms. All but `ior` are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PbrParams {
    /// How far it is a metal of its colour.
    pub metallic: f32,
    /// How blurred its reflections and refractions are.
    pub roughness: f32,
    /// How much of a clear gloss's reflection it has.
    pub specular: f32,
    /// How much of the rest goes through it, rather than being scattered.
    pub transmission: f32,
    /// The index of refraction, from 1.
    pub ior: f32,
}

impl PbrParams {
    /// A Lambert surface.
    pub const MATTE: Self =
        Self { metallic: 0.0, roughness: 1.0, specular: 0.0, transmission: 0.0, ior: 1.5 };

    /// Whether it is a Lambert surface, whatever its other fields.
    pub fn is_matte(&self) -> bool {
        self.metallic == 0.0 && self.specular == 0.0 && self.transmission == 0.0
    }
}

/// What a surface is made of. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material<T = Arc<Texture>> {
    /// The albedo, or a tint on the texture or vertex colours.
    pub color: Vec3,
    /// Multiplies the colour.
    pub texture: Option<TextureMap<T>>,
    /// Whether a mesh's vertex colours multiply the colour.
    pub vertex_colors: bool,
    /// How far the albedo is then blended toward white.
    pub fade: f32,
    /// Light that the surface gives by itself.
    pub emission: Vec3,
    /// The surface has holes where this map's alpha is under `alpha_cutoff`.
    pub alpha_mask: Option<TextureMap<T>>,
    /// See `alpha_mask`.
    pub alpha_cutoff: f32,
    /// Tangent-space normals, with green up the image.
    pub normal_map: Option<TextureMap<T>>,
    /// Its gloss, metal and glass.
    pub pbr: PbrParams,
}

impl<T> Default for Material<T> {
    /// Matte white, times any vertex colours.
    fn default() -> Self {
        Self { vertex_colors: true, ..Self::plain(Vec3::ONE) }
    }
}

impl<T> Material<T> {
    /// A material of one colour.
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

    /// The texture maps that it has.
    pub fn maps(&self) -> impl Iterator<Item = &TextureMap<T>> {
        [&self.texture, &self.alpha_mask, &self.normal_map].into_iter().flatten()
    }

    /// The same material with another kind of reference to its textures.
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

    /// Tilts unit normals by the normal map, given the directions in which the texture coordinates grow.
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

    /// The lanes that aren't in a hole. Holes ignore mip levels, so every ray agrees on where they are.
    #[inline(always)]
    pub(crate) fn alpha_test<S: Simd>(&self, coord: &TexCoord<S>) -> Mask<S> {
        let Some(map) = &self.alpha_mask else {
            return coord.uv[0].simd().mask(u16::MAX);
        };
        let filter = if map.filter == Filter::Nearest { Filter::Nearest } else { Filter::Bilinear };
        map.sample(coord, filter).alpha.ge(self.alpha_cutoff)
    }
}
