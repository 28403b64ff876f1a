//! From a hit to a [`SurfaceInteraction`]: position, normal and albedo.
//!
//! Everything is recomputed from the ray and the primitive index, and nothing depends on how the hit was found.
//! That is why the ray tracer and the rasterizer shade a sample alike.

mod bsdf_params;
mod mesh;
mod quadric;
mod uniform_triangle;
mod uv;

pub use bsdf_params::BsdfParams;
pub use mesh::{Triangle, TriangleMesh, Vertex};
pub use quadric::Quadric;
pub use uniform_triangle::UniformTriangle;

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::material::Material;
use crate::ray::{RayDifferentials, Rays, Transform};
use crate::simd::{Float, Int, Mask, Simd, Vector};
use crate::texture::TexCoord;
use uv::UvWithDerivatives;

/// Geometry in object space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape<M = Arc<TriangleMesh>> {
    /// A triangle mesh. A primitive index names a triangle.
    Mesh(M),
    /// An analytic shape. A primitive index names a cap, or one of a ray's two intersections with the wall.
    Quadric(Quadric),
}

impl<M: AsRef<TriangleMesh>> Shape<M> {
    /// The half-extent of its bounding box, which is centred on the origin.
    pub fn extent(&self) -> Vec3 {
        match self {
            Self::Mesh(mesh) => mesh.as_ref().extent,
            Self::Quadric(quadric) => quadric.extent(),
        }
    }

    /// The number of triangles, which is 0 for a quadric.
    pub fn triangles(&self) -> usize {
        if let Self::Mesh(mesh) = self { mesh.as_ref().triangles.len() } else { 0 }
    }
}

/// A shape's materials by slot, with cached flags over all of them. Clones share the materials.
#[derive(Clone, Debug)]
pub struct MaterialSet {
    materials: Arc<[Material]>,
    is_textured: bool,
    is_alpha_masked: bool,
    has_specular_or_normal_map: bool,
}

impl MaterialSet {
    /// One material for each [`Triangle::material`]. Slots past the end take the first, or the default if there is none.
    pub fn new(mut materials: Vec<Material>) -> Self {
        if materials.is_empty() {
            materials.push(Material::default());
        }
        let any = |test: fn(&Material) -> bool| materials.iter().any(test);
        Self {
            is_textured: any(|material| material.texture.is_some() || material.normal_map.is_some()),
            is_alpha_masked: any(|material| material.alpha_mask.is_some()),
            has_specular_or_normal_map: any(|material| {
                !material.pbr.is_matte() || material.normal_map.is_some()
            }),
            materials: materials.into(),
        }
    }
}

/// A shape with a transform and materials, as in pbrt. Not to be confused with a primitive index within the shape.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// Its object-to-world transform.
    pub transform: Transform,
    shape: Shape,
    materials: MaterialSet,
}

/// Sixteen shading points in world space.
#[derive(Clone, Copy)]
pub struct SurfaceInteraction<S: Simd> {
    /// The point that was hit.
    pub position: Vector<S>,
    /// The unit shading normal, on the viewer's side.
    pub normal: Vector<S>,
    /// The origin for shadow and reflection rays, offset by the error bound to avoid self-intersection.
    pub shadow_origin: Vector<S>,
    /// The linear base colour, after texturing.
    pub albedo: Vector<S>,
    /// The emitted radiance.
    pub emission: Vector<S>,
}

impl<S: Simd> SurfaceInteraction<S> {
    /// An all-zero interaction, to be filled in place.
    #[inline(always)]
    pub fn blank(simd: S) -> Self {
        let zero = simd.splat_vector(Vec3::ZERO);
        Self { position: zero, normal: zero, shadow_origin: zero, albedo: zero, emission: zero }
    }

    /// Takes the lanes of `mask` from `other`.
    #[inline(always)]
    pub fn merge(&mut self, mask: Mask<S>, other: &Self) {
        mask.assign(&mut self.position, other.position);
        mask.assign(&mut self.normal, other.normal);
        mask.assign(&mut self.shadow_origin, other.shadow_origin);
        mask.assign(&mut self.albedo, other.albedo);
        mask.assign(&mut self.emission, other.emission);
    }
}

/// The per-frame inputs for computing surface interactions.
#[derive(Clone, Copy, Debug)]
pub struct ShadingContext {
    /// The point that world space is relative to.
    pub eye: DVec3,
    /// The camera's ray differentials, for choosing mip levels.
    pub differentials: RayDifferentials,
    /// Whether [`SurfaceInteraction::shadow_origin`] will be used.
    pub shadows: bool,
}

/// Selects which optional parts of a [`HitGeometry`] to compute.
#[derive(Clone, Copy)]
struct Attributes {
    uv_mapping: bool,
    shading: bool,
    terminator_offset: bool,
}

/// The local geometry at a hit, in object space.
struct HitGeometry<S: Simd> {
    distance: Float<S>,
    /// The geometric normal, neither normalized nor flipped toward the viewer.
    normal: Vector<S>,
    /// The interpolated shading normal, also neither normalized nor flipped.
    smooth_normal: Option<Vector<S>>,
    /// The offset of the shadow ray's origin that avoids the shadow terminator artefact.
    terminator_offset: Option<Vector<S>>,
    uv_mapping: Option<UvWithDerivatives<S>>,
    vertex_color: Option<Vector<S>>,
    material: Int<S>,
}

/// A bound on the relative rounding error of a hit point, and of a second ray's test against it.
const HIT_ERROR: f32 = 10.0 * f32::EPSILON;

impl Primitive {
    /// Combines a shape with its transform and materials.
    pub fn new(shape: Shape, transform: Transform, materials: MaterialSet) -> Self {
        Self { transform, shape, materials }
    }

    /// Its geometry.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Whether any material is non-Lambertian or has a normal map.
    pub fn has_specular_or_normal_map(&self) -> bool {
        self.materials.has_specular_or_normal_map
    }

    /// Its materials.
    #[inline]
    pub fn materials(&self) -> &[Material] {
        &self.materials.materials
    }

    /// Whether hits must be confirmed by [`Self::alpha_test`].
    pub fn is_alpha_masked(&self) -> bool {
        self.materials.is_alpha_masked
    }

    /// The half-extent of the shape's bounding box in object space, which is centred on the origin.
    pub fn extent(&self) -> Vec3 {
        self.shape.extent()
    }

    /// The subset of `lanes` whose hits on `primitive` pass the alpha test. `rays` are in object space.
    #[inline(always)]
    pub fn alpha_test<S: Simd>(&self, rays: &Rays<S>, primitive: u32, lanes: Mask<S>) -> Mask<S> {
        let simd = lanes.simd();
        let material = match &self.shape {
            Shape::Mesh(mesh) => self.material(mesh.triangles[primitive as usize].material as i32),
            Shape::Quadric(_) => self.material(0),
        };
        if material.alpha_mask.is_none() {
            return lanes;
        }
        let wanted = Attributes { uv_mapping: true, shading: false, terminator_offset: false };
        let Some(uv_mapping) = self.hit_geometry(rays, simd.splat_int(primitive as i32), wanted).uv_mapping
        else {
            return lanes;
        };
        lanes & material.alpha_test(&TexCoord { uv: uv_mapping.uv, derivatives: [[simd.splat(0.0); 2]; 2] })
    }

    /// The interactions where the world-space `rays` hit `primitives`. Lanes outside `lanes` are unspecified.
    /// Non-Lambertian materials also write their lanes of `bsdf_params`, which is created on first use.
    #[inline(always)]
    pub fn surface<S: Simd>(
        &self,
        context: &ShadingContext,
        rays: &Rays<S>,
        primitives: Int<S>,
        lanes: Mask<S>,
        bsdf_params: &mut Option<BsdfParams<S>>,
    ) -> SurfaceInteraction<S> {
        let simd = lanes.simd();
        let transform = &self.transform;
        let local = transform.to_object(rays, context.eye);
        let primitives = lanes.select(primitives, simd.splat_int(primitives.first(lanes)));
        let geometry = self.hit_geometry(
            &local,
            primitives,
            Attributes {
                uv_mapping: self.materials.is_textured,
                shading: true,
                terminator_offset: context.shadows,
            },
        );

        let position = rays.at(geometry.distance);
        let toward_viewer = geometry.normal.times_sign(-geometry.normal.dot(local.direction));
        let outward = toward_viewer.transformed(&transform.world_from_normal);
        let inv_length = 1.0 / outward.dot(outward).max(f32::MIN_POSITIVE).sqrt();
        let face_normal = outward * inv_length;
        let mut normal = face_normal;
        if let Some(smooth) = geometry.smooth_normal {
            let smooth = smooth.transformed(&transform.world_from_normal).normalized();
            normal = smooth.times_sign(smooth.dot(face_normal));
        }

        let object_error = geometry.normal.abs().dot(self.error_bound(context)) * inv_length;
        let world_error = position.abs().max_element() + rays.origin.abs().max_element();
        let offset = face_normal * ((object_error + world_error) * HIT_ERROR);
        let mut shadow_origin = position + offset;
        if let Some(terminator_offset) = geometry.terminator_offset {
            shadow_origin += terminator_offset.transformed(&transform.world_from_object);
        }
        let mut coord = None;
        if let Some(uv_mapping) = &geometry.uv_mapping {
            coord = Some(uv_mapping.coord(
                geometry.distance,
                geometry.normal,
                local.direction,
                &context.differentials.transformed(&transform.object_from_world),
            ));
        }
        let black = simd.splat_vector(Vec3::ZERO);
        let mut surface =
            SurfaceInteraction { position, normal, shadow_origin, albedo: black, emission: black };
        let mut remaining = lanes;
        while remaining.any() {
            let index = geometry.material.first(remaining);
            let same_material =
                if self.materials().len() == 1 { remaining } else { remaining & geometry.material.eq(index) };
            let material = self.material(index);
            same_material.assign(
                &mut surface.albedo,
                material.albedo(simd, coord.as_ref(), geometry.vertex_color.as_ref()),
            );
            same_material.assign(&mut surface.emission, simd.splat_vector(material.emission));
            if self.materials.has_specular_or_normal_map {
                if let (Some(UvWithDerivatives { gradients: [du, dv], .. }), Some(coord)) =
                    (&geometry.uv_mapping, &coord)
                {
                    let gradients = [
                        du.transformed(&transform.world_from_normal),
                        dv.transformed(&transform.world_from_normal),
                    ];
                    same_material
                        .assign(&mut surface.normal, material.apply_normal_map(normal, gradients, coord));
                }
                if !material.pbr.is_matte() {
                    let bsdf_params = match bsdf_params {
                        Some(bsdf_params) => bsdf_params,
                        None => bsdf_params.insert(BsdfParams::matte(rays.direction)),
                    };
                    bsdf_params.apply(
                        &material.pbr,
                        same_material,
                        geometry.normal.dot(local.direction).gt(0.0),
                    );
                    same_material.assign(&mut bsdf_params.transmission_origin, position - offset);
                    // An interpolated or mapped normal may face away from the viewer, which would zero the BSDF.
                    let facing_view = surface.normal
                        + bsdf_params.view * (0.01 - surface.normal.dot(bsdf_params.view)).max(0.0);
                    same_material.assign(&mut surface.normal, facing_view.normalized());
                }
            }
            remaining ^= same_material;
        }
        surface
    }

    #[inline(always)]
    fn hit_geometry<S: Simd>(
        &self,
        rays: &Rays<S>,
        primitives: Int<S>,
        wanted: Attributes,
    ) -> HitGeometry<S> {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.hit_geometry(rays, primitives, wanted),
            Shape::Quadric(quadric) => {
                crate::no_inline!(primitives.simd(), quadric.hit_geometry(rays, primitives, wanted))
            }
        }
    }

    /// The magnitude of coordinates along each object axis, to which rounding errors are proportional. Bounding
    /// each axis separately keeps the ray offset small on a large, flat floor.
    #[inline(always)]
    fn error_bound(&self, context: &ShadingContext) -> Vec3 {
        let transform = &self.transform;
        (transform.object_from_world.abs() * transform.offset_of(context.eye).abs() + self.extent())
            * transform.normal_scale
    }

    /// The material of the triangles that have this [`Triangle::material`].
    #[inline(always)]
    pub fn material(&self, index: i32) -> &Material {
        self.materials().get(index as usize).unwrap_or(&self.materials()[0])
    }
}
