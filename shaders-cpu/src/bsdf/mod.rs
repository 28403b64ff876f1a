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
use microfacet::{FresnelDielectric, Ggx, metal, reflect};

/// A surface that is less rough than this is a perfect mirror, or perfect glass.
const SMOOTH: f32 = 0.03;
/// Highlights are never tighter than this roughness gives, or a point light would have none.
const TIGHTEST_HIGHLIGHT: f32 = 0.14;

/// Sixteen shading points. With no coat, all are Lambert's.
#[derive(Clone, Copy)]
pub struct Bsdf<'a, S: Simd> {
    /// Their colour and normal.
    pub surface: &'a SurfaceInteraction<S>,
    /// Their finish.
    pub coat: Option<&'a BsdfParams<S>>,
}

/// What a surface does with light from one direction.
pub struct BsdfEval<S: Simd> {
    /// The scattering function times pi and the cosine.
    pub value: Vector<S>,
    /// How densely [`Bsdf::sample`] picks the direction, for each unit of solid angle.
    pub density: Float<S>,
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
    pub density: Float<S>,
}

impl<S: Simd> Bsdf<'_, S> {
    /// Where a ray in a direction starts.
    #[inline(always)]
    pub fn origin(&self, direction: Vector<S>) -> Vector<S> {
        let Some(coat) = self.coat else { return self.surface.shadow_origin };
        (coat.is_clear() & direction.dot(self.surface.normal).lt(0.0))
            .select(coat.beneath, self.surface.shadow_origin)
    }

    /// The response to light from a unit direction. `diffuse` takes the albedo's place in the diffuse part.
    #[inline(always)]
    pub fn eval(&self, direction: Vector<S>, diffuse: Vector<S>) -> BsdfEval<S> {
        let Some(coat) = self.coat else {
            let cosine = direction.dot(self.surface.normal).max(0.0);
            return BsdfEval { value: diffuse * cosine, density: cosine * FRAC_1_PI };
        };
        PrincipledBsdf { surface: self.surface, coat }.eval(direction, diffuse, 0.0)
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
            direction: basis.leave(local),
            weight: *albedo,
            density: local.z * FRAC_1_PI,
        };
        let Some(coat) = self.coat else { return diffuse };
        no_inline!(
            simd,
            PrincipledBsdf { surface: self.surface, coat }.sample(&basis, diffuse.direction, random, lobe)
        )
    }
}

/// Shading points that have a finish.
#[derive(Clone, Copy)]
pub struct PrincipledBsdf<'a, S: Simd> {
    /// Their colour and normal.
    pub surface: &'a SurfaceInteraction<S>,
    /// Their finish.
    pub coat: &'a BsdfParams<S>,
}

impl<S: Simd> PrincipledBsdf<'_, S> {
    #[inline(always)]
    fn boundary(&self, cosine: Float<S>) -> FresnelDielectric<S> {
        FresnelDielectric::new(cosine, self.coat.eta, self.coat.specular)
    }

    #[inline(always)]
    fn facing(&self) -> Float<S> {
        self.surface.normal.dot(self.coat.view).max(1e-4)
    }

    /// What a facet reflects and what it lets through, when it is seen at this cosine.
    #[inline(always)]
    fn split(&self, cosine: Float<S>, boundary: &FresnelDielectric<S>) -> [Vector<S>; 2] {
        let BsdfParams { metallic, transmission, eta, .. } = *self.coat;
        let albedo = self.surface.albedo;
        // Light is concentrated where it enters a denser medium, by the square of the ratio.
        let through = (1.0 - metallic) * transmission * (1.0 - boundary.reflected) / (eta * eta);
        [metal(albedo, cosine) * metallic + boundary.reflected * (1.0 - metallic), albedo * through]
    }

    #[inline(always)]
    fn diffusion(&self, reflected: Float<S>) -> Float<S> {
        (1.0 - self.coat.metallic) * (1.0 - self.coat.transmission) * (1.0 - reflected)
    }

    /// The chances of sampling a reflection and a refraction. The rest is diffusion's.
    #[inline(always)]
    fn odds(&self) -> [Float<S>; 2] {
        let BsdfParams { metallic, roughness, specular, transmission, .. } = *self.coat;
        let head_on = self.boundary(self.facing()).reflected;
        // A rough surface's facets may reflect where its mean plane doesn't, and the other way round.
        let hedged = head_on.clamp(specular.max(transmission) * 0.15, 0.85);
        let reflected = (roughness.lt(SMOOTH) & transmission.ge(1.0)).select(head_on, hedged);
        [metallic + (1.0 - metallic) * reflected, (1.0 - metallic) * transmission * (1.0 - reflected)]
    }

    #[inline(always)]
    fn eval(&self, direction: Vector<S>, diffuse: Vector<S>, least_roughness: f32) -> BsdfEval<S> {
        let simd = direction.simd();
        no_inline!(simd, {
            let BsdfParams { view, eta, .. } = *self.coat;
            let normal = self.surface.normal;
            let zero = simd.splat(0.0);
            let facing = self.facing();
            let rise = direction.dot(normal);
            let roughness = self.coat.roughness.max(least_roughness);
            let is_above = rise.gt(0.0);
            let ggx = Ggx { alpha: (roughness * roughness).max(SMOOTH * SMOOTH) };
            let facet = (view + is_above.select(direction, direction * eta)).normalized();
            let facet = facet.times_sign(facet.dot(normal));
            let toward = view.dot(facet);
            let away = direction.dot(facet);
            // The density of the direction, if its lobe is the one that is sampled.
            let bent = toward + eta * away;
            let stretch = is_above.select(simd.splat(0.25), -away * toward * eta * eta / (bent * bent));
            let is_possible = roughness.ge(SMOOTH) & toward.gt(0.0) & stretch.gt(0.0);
            let glossy = is_possible.select(
                (ggx.density(normal, facet) * ggx.smith_g1_over_cos(facing) * stretch).min(1e18),
                zero,
            );
            let [reflected, refracted] = self.split(toward, &self.boundary(toward.max(0.0)));
            let [reflects, refracts] = self.odds();
            let unhidden = ggx.smith_g1_over_cos(rise.abs()) * rise.abs();
            let cosine = rise.max(0.0);
            let diffusion = self.diffusion(self.boundary(facing.min(cosine)).reflected) * cosine;
            BsdfEval {
                value: is_above.select(reflected, refracted) * (glossy * unhidden * PI) + diffuse * diffusion,
                density: glossy * is_above.select(reflects, refracts)
                    + (1.0 - reflects - refracts).max(0.0) * cosine * FRAC_1_PI,
            }
        })
    }

    #[inline(always)]
    fn sample(
        &self,
        basis: &Basis<S>,
        diffused: Vector<S>,
        random: [Float<S>; 2],
        lobe: Float<S>,
    ) -> BsdfSample<S> {
        let BsdfParams { view, eta, roughness, beneath, .. } = *self.coat;
        let normal = self.surface.normal;
        let is_smooth = roughness.lt(SMOOTH);
        let [reflects, refracts] = self.odds();
        let zero = lobe.simd().splat(0.0);
        let is_reflected = lobe.lt(reflects);
        let is_glossy = lobe.lt(reflects + refracts);
        let facet =
            is_smooth.select(normal, Ggx { alpha: roughness * roughness }.visible_facet(basis, view, random));
        let toward = view.dot(facet).max(0.0);
        let boundary = self.boundary(toward);
        let is_through = is_glossy ^ is_reflected;
        let glossy = is_reflected.select(reflect(view, facet), boundary.refract(view, facet, eta));
        let direction = is_glossy.select(glossy, diffused).normalized();
        let [reflected, refracted] = self.split(toward, &boundary);
        let mut weight =
            is_reflected.select(reflected, refracted) * (1.0 / is_reflected.select(reflects, refracts));
        let is_perfect = is_smooth & is_glossy;
        let mut density = zero;
        if !is_perfect.all() {
            let response = self.eval(direction, self.surface.albedo, 0.0);
            weight = is_perfect.select(weight, response.value * (FRAC_1_PI / response.density));
            density = is_perfect.select(zero, response.density);
        }
        // A facet may send the ray to the wrong side of the surface, or reflect all of it.
        let is_sound = (direction.dot(normal).gt(0.0) ^ is_through)
            & !(is_through & boundary.reflected.ge(1.0))
            & (is_perfect | density.gt(0.0));
        BsdfSample {
            origin: is_through.select(beneath, self.surface.shadow_origin),
            direction,
            weight: is_sound.select(weight, Vector::new(zero, zero, zero)),
            density,
        }
    }

    /// For a renderer that follows only perfect rays: the scattering function, times pi, for a light above it.
    #[inline(always)]
    pub fn highlight(&self, direction: Vector<S>, diffuse: Vector<S>) -> Vector<S> {
        let direction = direction.normalized();
        self.eval(direction, diffuse, TIGHTEST_HIGHLIGHT).value
            * (1.0 / direction.dot(self.surface.normal).max(1e-6))
    }

    /// For the same: the perfect reflection and refraction, and the share of ambient light that it returns instead.
    /// Roughness trades the reflection for ambient light.
    #[inline(always)]
    pub fn specular_rays(&self) -> ([BsdfSample<S>; 2], Vector<S>) {
        let BsdfParams { view, eta, roughness, transmission, beneath, .. } = *self.coat;
        let SurfaceInteraction { normal, albedo, shadow_origin, .. } = *self.surface;
        let boundary = self.boundary(self.facing());
        let density = eta.simd().splat(0.0);
        let [reflected, refracted] = self.split(self.facing(), &boundary);
        let sharpness = (1.0 - roughness * 2.0).max(transmission);
        let rays = [
            BsdfSample {
                origin: shadow_origin,
                direction: reflect(view, normal),
                weight: reflected * sharpness,
                density,
            },
            BsdfSample {
                origin: beneath,
                direction: boundary.refract(view, normal, eta),
                weight: refracted * (eta * eta),
                density,
            },
        ];
        (rays, albedo * self.diffusion(boundary.reflected) + reflected * (1.0 - sharpness))
    }
}
