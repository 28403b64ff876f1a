//! How a surface scatters light: glTF's blend of metal, gloss, glass and Lambert's diffusion.
//!
//! Values are multiplied by pi, so a Lambert surface's is its albedo. Unlike glTF's, the diffuse part is dimmed by
//! the reflection at the more grazing of the two directions, so no surface returns more light than it gets.

mod microfacet;

use std::f32::consts::{FRAC_1_PI, PI};

use crate::no_inline;
use crate::sampling::warp::{self, Basis};
use crate::simd::{Float, Simd, Vector};
use crate::surface::{BsdfParams, SurfaceInteraction};
use microfacet::{FresnelDielectric, Ggx, fresnel_schlick, reflect};

/// A surface that is less rough than this is a perfect mirror, or perfect glass.
const DELTA_ROUGHNESS: f32 = 0.03;
/// Highlights are never tighter than this roughness gives, or a point light would have none.
const MIN_HIGHLIGHT_ROUGHNESS: f32 = 0.14;

/// Sixteen shading points. With no coat, all are Lambert's.
#[derive(Clone, Copy)]
pub struct Bsdf<'a, S: Simd> {
    /// Their colour and normal.
    pub surface: &'a SurfaceInteraction<S>,
    /// Their finish.
    pub params: Option<&'a BsdfParams<S>>,
}

/// What a surface does with light from one direction.
pub struct BsdfEval<S: Simd> {
    /// The scattering function times pi and the cosine.
    pub value: Vector<S>,
    /// How densely [`Bsdf::sample`] picks the direction, for each unit of solid angle.
    pub pdf: Float<S>,
}

/// A ray that leaves a surface.
#[derive(Clone, Copy)]
pub struct BsdfSample<S: Simd> {
    /// Just off the surface.
    pub origin: Vector<S>,
    /// Of length 1.
    pub direction: Vector<S>,
    /// What the light that comes back along it is multiplied by.
    pub weight: Vector<S>,
    /// As in [`BsdfEval`], or 0 for a perfect reflection or refraction, which no other sampling can find.
    pub pdf: Float<S>,
}

impl<S: Simd> Bsdf<'_, S> {
    /// Where a ray in a direction starts.
    #[inline(always)]
    pub fn origin(&self, direction: Vector<S>) -> Vector<S> {
        let Some(params) = self.params else { return self.surface.shadow_origin };
        (params.is_transmissive() & direction.dot(self.surface.normal).lt(0.0))
            .select(params.transmission_origin, self.surface.shadow_origin)
    }

    /// The response to light from a unit direction. `diffuse` takes the albedo's place in the diffuse part.
    #[inline(always)]
    pub fn eval(&self, direction: Vector<S>, diffuse: Vector<S>) -> BsdfEval<S> {
        let Some(params) = self.params else {
            let cosine = direction.dot(self.surface.normal).max(0.0);
            return BsdfEval { value: diffuse * cosine, pdf: cosine * FRAC_1_PI };
        };
        PrincipledBsdf { surface: self.surface, params }.eval(direction, diffuse, 0.0)
    }

    /// A direction in proportion to what it may bring. `lobe` chooses among reflection, refraction and diffusion.
    #[inline(always)]
    pub fn sample(&self, random: [Float<S>; 2], lobe: Float<S>) -> BsdfSample<S> {
        let SurfaceInteraction { normal, albedo, shadow_origin, .. } = self.surface;
        let simd = lobe.simd();
        let basis = Basis::around(*normal);
        let local = warp::cosine(random);
        let diffuse = BsdfSample {
            origin: *shadow_origin,
            direction: basis.to_world(local),
            weight: *albedo,
            pdf: local.z * FRAC_1_PI,
        };
        let Some(params) = self.params else { return diffuse };
        no_inline!(
            simd,
            PrincipledBsdf { surface: self.surface, params }.sample(&basis, diffuse.direction, random, lobe)
        )
    }
}

/// Shading points that have a finish.
#[derive(Clone, Copy)]
pub struct PrincipledBsdf<'a, S: Simd> {
    /// Their colour and normal.
    pub surface: &'a SurfaceInteraction<S>,
    /// Their finish.
    pub params: &'a BsdfParams<S>,
}

impl<S: Simd> PrincipledBsdf<'_, S> {
    #[inline(always)]
    fn fresnel(&self, cosine: Float<S>) -> FresnelDielectric<S> {
        FresnelDielectric::new(cosine, self.params.eta, self.params.specular)
    }

    #[inline(always)]
    fn cos_view(&self) -> Float<S> {
        self.surface.normal.dot(self.params.view).max(1e-4)
    }

    /// What a facet reflects and what it lets through, when it is seen at this cosine.
    #[inline(always)]
    fn reflectance_and_transmittance(
        &self,
        cosine: Float<S>,
        fresnel: &FresnelDielectric<S>,
    ) -> [Vector<S>; 2] {
        let BsdfParams { metallic, transmission, eta, .. } = *self.params;
        let albedo = self.surface.albedo;
        // Light is concentrated where it enters a denser medium, by the square of the ratio.
        let transmitted = (1.0 - metallic) * transmission * (1.0 - fresnel.reflectance) / (eta * eta);
        [
            fresnel_schlick(albedo, cosine) * metallic + fresnel.reflectance * (1.0 - metallic),
            albedo * transmitted,
        ]
    }

    #[inline(always)]
    fn diffuse_weight(&self, reflected: Float<S>) -> Float<S> {
        (1.0 - self.params.metallic) * (1.0 - self.params.transmission) * (1.0 - reflected)
    }

    /// The chances of sampling a reflection and a refraction. The rest is diffusion's.
    #[inline(always)]
    fn lobe_probabilities(&self) -> [Float<S>; 2] {
        let BsdfParams { metallic, roughness, specular, transmission, .. } = *self.params;
        let reflectance = self.fresnel(self.cos_view()).reflectance;
        // A rough surface's facets may reflect where its mean plane doesn't, and the other way round.
        let clamped = reflectance.clamp(specular.max(transmission) * 0.15, 0.85);
        let reflected = (roughness.lt(DELTA_ROUGHNESS) & transmission.ge(1.0)).select(reflectance, clamped);
        [metallic + (1.0 - metallic) * reflected, (1.0 - metallic) * transmission * (1.0 - reflected)]
    }

    #[inline(always)]
    fn eval(&self, direction: Vector<S>, diffuse: Vector<S>, min_roughness: f32) -> BsdfEval<S> {
        let simd = direction.simd();
        no_inline!(simd, {
            let BsdfParams { view, eta, .. } = *self.params;
            let normal = self.surface.normal;
            let zero = simd.splat(0.0);
            let cos_view = self.cos_view();
            let cos_light = direction.dot(normal);
            let roughness = self.params.roughness.max(min_roughness);
            let is_above = cos_light.gt(0.0);
            let ggx = Ggx { alpha: (roughness * roughness).max(DELTA_ROUGHNESS * DELTA_ROUGHNESS) };
            let half_vector = (view + is_above.select(direction, direction * eta)).normalized();
            let half_vector = half_vector.times_sign(half_vector.dot(normal));
            let view_dot_half = view.dot(half_vector);
            let light_dot_half = direction.dot(half_vector);
            // The density of the direction, if its lobe is the one that is sampled.
            let denominator = view_dot_half + eta * light_dot_half;
            let jacobian = is_above.select(
                simd.splat(0.25),
                -light_dot_half * view_dot_half * eta * eta / (denominator * denominator),
            );
            let is_valid = roughness.ge(DELTA_ROUGHNESS) & view_dot_half.gt(0.0) & jacobian.gt(0.0);
            let specular_pdf = is_valid.select(
                (ggx.d(normal, half_vector) * ggx.smith_g1_over_cos(cos_view) * jacobian).min(1e18),
                zero,
            );
            let [reflected, refracted] =
                self.reflectance_and_transmittance(view_dot_half, &self.fresnel(view_dot_half.max(0.0)));
            let [p_reflect, p_refract] = self.lobe_probabilities();
            let g1_light = ggx.smith_g1_over_cos(cos_light.abs()) * cos_light.abs();
            let cosine = cos_light.max(0.0);
            let diffuse_weight = self.diffuse_weight(self.fresnel(cos_view.min(cosine)).reflectance) * cosine;
            BsdfEval {
                value: is_above.select(reflected, refracted) * (specular_pdf * g1_light * PI)
                    + diffuse * diffuse_weight,
                pdf: specular_pdf * is_above.select(p_reflect, p_refract)
                    + (1.0 - p_reflect - p_refract).max(0.0) * cosine * FRAC_1_PI,
            }
        })
    }

    #[inline(always)]
    fn sample(
        &self,
        basis: &Basis<S>,
        diffuse_direction: Vector<S>,
        random: [Float<S>; 2],
        lobe: Float<S>,
    ) -> BsdfSample<S> {
        let BsdfParams { view, eta, roughness, transmission_origin, .. } = *self.params;
        let normal = self.surface.normal;
        let is_smooth = roughness.lt(DELTA_ROUGHNESS);
        let [p_reflect, p_refract] = self.lobe_probabilities();
        let zero = lobe.simd().splat(0.0);
        let is_reflected = lobe.lt(p_reflect);
        let is_specular = lobe.lt(p_reflect + p_refract);
        let half_vector = is_smooth
            .select(normal, Ggx { alpha: roughness * roughness }.sample_visible_normal(basis, view, random));
        let view_dot_half = view.dot(half_vector).max(0.0);
        let fresnel = self.fresnel(view_dot_half);
        let is_transmitted = is_specular ^ is_reflected;
        let specular_direction =
            is_reflected.select(reflect(view, half_vector), fresnel.refract(view, half_vector, eta));
        let direction = is_specular.select(specular_direction, diffuse_direction).normalized();
        let [reflected, refracted] = self.reflectance_and_transmittance(view_dot_half, &fresnel);
        let mut weight =
            is_reflected.select(reflected, refracted) * (1.0 / is_reflected.select(p_reflect, p_refract));
        let is_delta = is_smooth & is_specular;
        let mut pdf = zero;
        if !is_delta.all() {
            let eval = self.eval(direction, self.surface.albedo, 0.0);
            weight = is_delta.select(weight, eval.value * (FRAC_1_PI / eval.pdf));
            pdf = is_delta.select(zero, eval.pdf);
        }
        // A facet may send the ray to the wrong side of the surface, or reflect all of it.
        let is_valid = (direction.dot(normal).gt(0.0) ^ is_transmitted)
            & !(is_transmitted & fresnel.reflectance.ge(1.0))
            & (is_delta | pdf.gt(0.0));
        BsdfSample {
            origin: is_transmitted.select(transmission_origin, self.surface.shadow_origin),
            direction,
            weight: is_valid.select(weight, Vector::new(zero, zero, zero)),
            pdf,
        }
    }

    /// For a renderer that follows only perfect rays: the scattering function, times pi, for a light above it.
    #[inline(always)]
    pub fn highlight(&self, direction: Vector<S>, diffuse: Vector<S>) -> Vector<S> {
        let direction = direction.normalized();
        self.eval(direction, diffuse, MIN_HIGHLIGHT_ROUGHNESS).value
            * (1.0 / direction.dot(self.surface.normal).max(1e-6))
    }

    /// For the same: the perfect reflection and refraction, and the share of ambient light that it returns instead.
    /// Roughness trades the reflection for ambient light.
    #[inline(always)]
    pub fn specular_rays(&self) -> ([BsdfSample<S>; 2], Vector<S>) {
        let BsdfParams { view, eta, roughness, transmission, transmission_origin, .. } = *self.params;
        let SurfaceInteraction { normal, albedo, shadow_origin, .. } = *self.surface;
        let fresnel = self.fresnel(self.cos_view());
        let pdf = eta.simd().splat(0.0);
        let [reflected, refracted] = self.reflectance_and_transmittance(self.cos_view(), &fresnel);
        let sharpness = (1.0 - roughness * 2.0).max(transmission);
        let rays = [
            BsdfSample {
                origin: shadow_origin,
                direction: reflect(view, normal),
                weight: reflected * sharpness,
                pdf,
            },
            BsdfSample {
                origin: transmission_origin,
                direction: fresnel.refract(view, normal, eta),
                weight: refracted * (eta * eta),
                pdf,
            },
        ];
        (rays, albedo * self.diffuse_weight(fresnel.reflectance) + reflected * (1.0 - sharpness))
    }
}
