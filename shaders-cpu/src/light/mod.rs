//! What each kind of light gives to a surface. Lights ask for shadow rays; they don't trace them.

mod area;
mod spot;
mod tree;

pub use area::{Area, AreaShape};
pub use spot::{ConeShape, Spot};
pub use tree::{LightBounds, LightTree};

use glam::{DVec3, Vec3};

use crate::simd::{Float, Simd, Vector};
use crate::surface::SurfaceInteraction;

/// A light.
#[derive(Clone, Debug)]
pub struct Light {
    /// Where it is in the world.
    pub position: DVec3,
    /// Its colour times its power.
    pub intensity: Vec3,
    /// How far it ignores the colour of what it falls on, from 0 to 1.
    pub influence: f32,
    /// Whether objects block it.
    pub casts_shadow: bool,
    /// Its shape.
    pub emitter: Emitter,
}

/// The shape of a light.
#[derive(Clone, Debug)]
pub enum Emitter {
    /// Shines every way from a point.
    Point,
    /// Shines along a unit vector from infinitely far away.
    Directional(Vec3),
    /// Shines from a point within cones.
    Spot(Spot),
    /// Shines both ways from a flat figure.
    Area(Area),
}

/// What one point of a light gives to sixteen surface points if nothing is in the way.
pub struct DirectSample<S: Simd> {
    /// The share of the light's intensity that arrives.
    pub irradiance: Float<S>,
    /// The direction of the shadow ray from [`SurfaceInteraction::shadow_origin`].
    pub direction: Vector<S>,
    /// The distance at which that ray ends.
    pub t_max: f32,
}

/// The way from sixteen points to one point of a light, whatever surface they are on.
pub struct LightSample<S: Simd> {
    /// Of length 1.
    pub direction: Vector<S>,
    /// How far the light is.
    pub distance: Float<S>,
    /// The share of its intensity that a surface which faces it gets.
    pub attenuation: Float<S>,
}

/// A directional light is as bright as a point light of the same power at a distance of 8.
const DIRECTIONAL_FALLOFF: f32 = 65.0;

/// Shadow rays stop just short, so that a light isn't blocked by the wall it is mounted on.
pub const LIGHT_SHADOW_T_MAX: f32 = 0.9999;

impl Light {
    /// What arrives at `surface`. `random` picks the point of an area light; the other kinds ignore it.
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

    /// Like [`Self::sample_direct`], for a surface that may let light in from behind.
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

    /// How a [`LightTree`] sees it. A directional light stands `far` away.
    pub fn bounds(&self, eye: DVec3, far: f32) -> LightBounds {
        let center = (self.position - eye).as_vec3();
        let power = self.intensity.element_sum() * std::f32::consts::PI;
        let point = LightBounds { center, radius: 0.0, power, normal: None, softening: 1.0 };
        match &self.emitter {
            Emitter::Directional(direction) => LightBounds {
                center: *direction * -far,
                power: power * far * far / DIRECTIONAL_FALLOFF,
                ..point
            },
            Emitter::Area(area) => LightBounds { radius: area.radius(), ..point },
            Emitter::Point | Emitter::Spot(_) => point,
        }
    }

    /// The colour that it sees in a surface of this albedo.
    #[inline(always)]
    pub fn effective_albedo<S: Simd>(&self, albedo: Vector<S>) -> Vector<S> {
        albedo * (1.0 - self.influence) + self.influence
    }

    /// The point, relative to `eye`, that all its shadow rays arrive at, if there is one.
    pub fn shared_origin(&self, eye: DVec3) -> Option<Vec3> {
        matches!(self.emitter, Emitter::Point | Emitter::Spot(_)).then(|| (self.position - eye).as_vec3())
    }

    /// The light that leaves a surface of this albedo, given the sum of the terms that reached it.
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

/// Whether an aim is so near to vertical that axes across it are taken from X, not from Y.
fn is_near_vertical(direction: DVec3) -> bool {
    direction.y.abs() > 0.99
}

/// The world axis that a light's own axes are derived from.
fn reference_axis(direction: DVec3) -> DVec3 {
    if is_near_vertical(direction) { DVec3::X } else { DVec3::Y }
}

const HALF_ROOT_THREE: f32 = 0.866_025_4;

/// 1 on the equilateral triangle of circumradius 1 that has a corner along +y, and less within it.
#[inline(always)]
fn triangle_measure<S: Simd>(x: Float<S>, y: Float<S>) -> Float<S> {
    2.0 * (-y).max(x.abs() * HALF_ROOT_THREE + y * 0.5)
}
