//! Light sources. They return unshadowed contributions and shadow rays, which the integrators trace.

mod area;
mod spot;
mod tree;

pub use area::{Area, AreaShape};
pub use spot::{ConeShape, Spot};
pub use tree::{LightBounds, LightTree};

use glam::{DVec3, Vec3};

use crate::simd::{Float, Simd, Vector};
use crate::surface::SurfaceInteraction;

/// A punctual or area light. Except for a directional one, it falls off as 1 / (distance² + 1).
#[derive(Clone, Debug)]
pub struct Light {
    /// Its position in absolute world space.
    pub position: DVec3,
    /// Its colour times its power.
    pub intensity: Vec3,
    /// From 0 to 1: how far a lit surface's diffuse albedo is blended toward white for this light.
    pub influence: f32,
    /// Whether it casts shadows.
    pub casts_shadow: bool,
    /// Its type and geometry.
    pub emitter: Emitter,
}

/// The type and geometry of a light.
#[derive(Clone, Debug)]
pub enum Emitter {
    /// Emits equally in all directions from a point.
    Point,
    /// Emits along a unit vector from infinitely far away.
    Directional(Vec3),
    /// Emits from a point, within one or more cones.
    Spot(Spot),
    /// Emits from both sides of a planar shape.
    Area(Area),
}

/// The unshadowed contribution of one light sample to sixteen surface points, with its shadow rays.
pub struct DirectSample<S: Simd> {
    /// The irradiance per unit of the light's intensity: attenuation times the cosine at the surface.
    pub irradiance: Float<S>,
    /// The direction of the shadow ray from [`SurfaceInteraction::shadow_origin`].
    pub direction: Vector<S>,
    /// The shadow ray's `t_max`, in multiples of `direction`.
    pub t_max: f32,
}

/// One point on a light as seen from sixteen positions, independent of any surface normal.
pub struct LightSample<S: Simd> {
    /// The unit direction toward the light.
    pub direction: Vector<S>,
    /// The distance to the sampled point.
    pub distance: Float<S>,
    /// Distance and cone falloff: the irradiance at normal incidence, per unit of the light's intensity.
    pub attenuation: Float<S>,
}

/// A directional light is as bright as a point light of the same power at a distance of 8.
const DIRECTIONAL_FALLOFF: f32 = 65.0;

/// Shadow rays end at this fraction of the distance, so that a light isn't occluded by the wall it is mounted on.
pub const LIGHT_SHADOW_T_MAX: f32 = 0.9999;

impl Light {
    /// Samples direct lighting at `surface`. `random` picks the point on an area light; other lights ignore it.
    #[inline(always)]
    pub fn sample_direct<S: Simd>(
        &self,
        surface: &SurfaceInteraction<S>,
        eye: DVec3,
        random: [Float<S>; 2],
    ) -> DirectSample<S> {
        let simd = surface.position.simd();
        let center = simd.splat_vector((self.position - eye).as_vec3());
        match &self.emitter {
            Emitter::Point => from_point(center, surface),
            Emitter::Area(area) => from_point(center + area.sample_point(random), surface),
            Emitter::Spot(spot) => {
                let mut direct = from_point(center, surface);
                direct.irradiance *= spot.falloff(surface.position - center);
                direct
            }
            Emitter::Directional(direction) => DirectSample {
                irradiance: surface.normal.dot(-*direction).max(0.0) * (1.0 / DIRECTIONAL_FALLOFF),
                direction: simd.splat_vector(-*direction),
                t_max: f32::MAX,
            },
        }
    }

    /// Samples the light from `position`, without a cosine term, so that it also serves transmissive surfaces.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, position: Vector<S>, eye: DVec3, random: [Float<S>; 2]) -> LightSample<S> {
        let simd = position.simd();
        let mut to_light = -position + (self.position - eye).as_vec3();
        match &self.emitter {
            Emitter::Directional(direction) => {
                return LightSample {
                    direction: simd.splat_vector(-*direction),
                    distance: simd.splat(f32::MAX),
                    attenuation: simd.splat(1.0 / DIRECTIONAL_FALLOFF),
                };
            }
            Emitter::Area(area) => to_light += area.sample_point(random),
            Emitter::Point | Emitter::Spot(_) => {}
        }
        let mut light_sample = LightSample {
            direction: to_light.normalized(),
            distance: to_light.dot(to_light).sqrt(),
            attenuation: 1.0 / (to_light.dot(to_light) + 1.0),
        };
        if let Emitter::Spot(spot) = &self.emitter {
            light_sample.attenuation *= spot.falloff(-to_light);
        }
        light_sample
    }

    /// Its bounds for a [`LightTree`], relative to `eye`. No surface is further than `scene_radius` from there.
    pub fn bounds(&self, eye: DVec3, scene_radius: f32) -> LightBounds {
        let center = (self.position - eye).as_vec3();
        let power = self.intensity.element_sum() * std::f32::consts::PI;
        let point = LightBounds { center, radius: 0.0, power, normal: None, softening: 1.0 };
        match &self.emitter {
            // A distant sphere as large as the scene, so that it covers the true direction from every point.
            Emitter::Directional(direction) => {
                let far = scene_radius * 30.0;
                let power = power * far * far / DIRECTIONAL_FALLOFF;
                LightBounds { center: *direction * -far, radius: scene_radius, power, ..point }
            }
            Emitter::Area(area) => LightBounds { radius: area.radius(), ..point },
            Emitter::Point | Emitter::Spot(_) => point,
        }
    }

    /// `albedo` blended toward white by [`Self::influence`].
    #[inline(always)]
    pub fn effective_albedo<S: Simd>(&self, albedo: Vector<S>) -> Vector<S> {
        albedo * (1.0 - self.influence) + self.influence
    }

    /// The point, relative to `eye`, at which all its shadow rays end. Only point and spot lights have one.
    pub fn shared_origin(&self, eye: DVec3) -> Option<Vec3> {
        matches!(self.emitter, Emitter::Point | Emitter::Spot(_)).then(|| (self.position - eye).as_vec3())
    }

    /// The radiance that a Lambertian surface reflects, given the summed [`DirectSample::irradiance`].
    #[inline(always)]
    pub fn reflected<S: Simd>(&self, albedo: Vector<S>, irradiance: Float<S>) -> Vector<S> {
        self.effective_albedo(albedo) * self.intensity * irradiance
    }
}

#[inline(always)]
fn from_point<S: Simd>(point: Vector<S>, surface: &SurfaceInteraction<S>) -> DirectSample<S> {
    let to_light = point - surface.position;
    let distance_squared = to_light.dot(to_light);
    DirectSample {
        irradiance: (surface.normal.dot(to_light) / (distance_squared.sqrt() * (distance_squared + 1.0)))
            .max(0.0),
        direction: point - surface.shadow_origin,
        t_max: LIGHT_SHADOW_T_MAX,
    }
}

/// Whether a unit direction is too close to Y for a tangent frame to be built from that axis.
fn is_near_vertical(direction: DVec3) -> bool {
    direction.y.abs() > 0.99
}

/// The world axis that a light's own axes are derived from.
fn reference_axis(direction: DVec3) -> DVec3 {
    if is_near_vertical(direction) { DVec3::X } else { DVec3::Y }
}

const HALF_ROOT_THREE: f32 = 0.866_025_4;

/// A gauge function: 1 on the equilateral triangle of circumradius 1 with a vertex on +y, and less inside it.
#[inline(always)]
fn triangle_measure<S: Simd>(x: Float<S>, y: Float<S>) -> Float<S> {
    2.0 * (-y).max(x.abs() * HALF_ROOT_THREE + y * 0.5)
}
