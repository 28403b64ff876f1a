//! The BSDF: glTF's metallic-roughness model, with Lambertian diffuse, GGX reflection and GGX transmission lobes.
//!
//! Values are multiplied by pi, so a Lambertian surface evaluates to its albedo. Unlike in glTF, the diffuse lobe
//! is scaled by the Fresnel transmittance at the more grazing of the two directions, which conserves energy.

mod microfacet;

use std::f32::consts::{FRAC_1_PI, PI};

use crate::no_inline;
use crate::sampling::warp::{self, Basis};
use crate::simd::{Float, Simd, Vector};
use crate::surface::{BsdfParams, SurfaceInteraction};
use microfacet::{FresnelDielectric, Ggx, fresnel_schlick, reflect};

/// Below this roughness, reflection and refraction are delta (perfectly specular) lobes.
const DELTA_ROUGHNESS: f32 = 0.03;
/// The Whitted integrator's minimum roughness for highlights. A delta lobe would show no highlight from a point
/// light.
const MIN_HIGHLIGHT_ROUGHNESS: f32 = 0.14;

/// The BSDFs of sixteen shading points. Directions are in world space and point away from the surface.
#[derive(Clone, Copy)]
pub struct Bsdf<'a, S: Simd> {
    /// Supplies the albedo and the shading normal.
    pub surface: &'a SurfaceInteraction<S>,
    /// `None` if every lane is Lambertian.
    pub params: Option<&'a BsdfParams<S>>,
}

/// The BSDF evaluated for one incident direction.
pub struct BsdfEval<S: Simd> {
    /// The BSDF times pi times the cosine of the incident angle.
    pub value: Vector<S>,
    /// The solid-angle pdf with which [`Bsdf::sample`] returns this direction.
    pub pdf: Float<S>,
}

/// A scattered ray, sampled from the BSDF.
#[derive(Clone, Copy)]
pub struct BsdfSample<S: Simd> {
    /// The ray's origin, offset to the side of the surface that it leaves from.
    pub origin: Vector<S>,
    /// The ray's unit direction.
    pub direction: Vector<S>,
    /// The BSDF times the cosine, divided by the pdf. It multiplies the path's throughput.
    pub weight: Vector<S>,
    /// The solid-angle pdf, or 0 for a delta lobe, which light sampling can't find.
    pub pdf: Float<S>,
}

impl<S: Simd> Bsdf<'_, S> {
    /// The origin for a ray in `direction`, offset from the surface to avoid self-intersection.
    #[inline(always)]
    pub fn origin(&self, direction: Vector<S>) -> Vector<S> {
        let Some(params) = self.params else { return self.surface.shadow_origin };
        (params.is_transmissive() & direction.dot(self.surface.normal).lt(0.0))
            .select(params.transmission_origin, self.surface.shadow_origin)
    }

    /// Evaluates the BSDF and its pdf for a unit direction. `diffuse` replaces the albedo in the diffuse lobe.
    #[inline(always)]
    pub fn eval(&self, direction: Vector<S>, diffuse: Vector<S>) -> BsdfEval<S> {
        let Some(params) = self.params else {
            let cosine = direction.dot(self.surface.normal).max(0.0);
            return BsdfEval { value: diffuse * cosine, pdf: cosine * FRAC_1_PI };
        };
        PrincipledBsdf { surface: self.surface, params }.eval(direction, diffuse, 0.0)
    }

    /// Importance-samples the BSDF. `lobe` is a uniform number that chooses reflection, transmission or diffuse.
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

/// The full metallic-roughness BSDF, for packets in which some lane isn't Lambertian.
#[derive(Clone, Copy)]
pub struct PrincipledBsdf<'a, S: Simd> {
    /// Supplies the albedo and the shading normal.
    pub surface: &'a SurfaceInteraction<S>,
    /// The material's parameters in each lane.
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

    /// The colours that a microfacet reflects and transmits, given its cosine with the view direction.
    #[inline(always)]
    fn reflectance_and_transmittance(
        &self,
        cosine: Float<S>,
        fresnel: &FresnelDielectric<S>,
    ) -> [Vector<S>; 2] {
        let BsdfParams { metallic, transmission, eta, .. } = *self.params;
        let albedo = self.surface.albedo;
        // Radiance is scaled by 1 / eta² as it crosses the interface toward the viewer.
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

    /// The probabilities of sampling the reflection and the transmission lobe. The diffuse lobe has the remainder.
    #[inline(always)]
    fn lobe_probabilities(&self) -> [Float<S>; 2] {
        let BsdfParams { metallic, roughness, specular, transmission, .. } = *self.params;
        let reflectance = self.fresnel(self.cos_view()).reflectance;
        // A microfacet's Fresnel term differs from the macro surface's, so neither lobe may have probability 0.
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
            // The Jacobian from half vectors to directions turns the VNDF into the pdf within the specular lobe.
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
        // Discard samples on the wrong side of the surface, and refractions under total internal reflection.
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

    /// For the Whitted integrator: the BSDF times pi, without the cosine, for a light above the surface.
    #[inline(always)]
    pub fn highlight(&self, direction: Vector<S>, diffuse: Vector<S>) -> Vector<S> {
        let direction = direction.normalized();
        self.eval(direction, diffuse, MIN_HIGHLIGHT_ROUGHNESS).value
            * (1.0 / direction.dot(self.surface.normal).max(1e-6))
    }

    /// For the Whitted integrator: the delta reflection and refraction rays, and the albedo for ambient light. As
    /// roughness grows, energy moves from the reflection ray to that albedo.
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
