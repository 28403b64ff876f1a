//! A world's lights, and those that it gets without asking.

use glam::DVec3;
use shaders_cpu::environment::Environment;
use shaders_cpu::light::{Area, Emitter, Light, Spot};

use super::World;
use super::cameras::Viewpoint;
use crate::motion::{ObjectState, WorldSnapshot};
use crate::world::{LightKind, Object};

impl World {
    /// The lights that stay in place, and the one that goes with the camera.
    pub(crate) fn lights(
        &self,
        snapshot: &WorldSnapshot,
        viewpoint: Viewpoint,
        camera_light: bool,
    ) -> (Vec<Light>, Option<Light>) {
        let objects = &self.description.objects;
        let graphics = &self.description.graphics;
        let mut lights: Vec<Light> = objects
            .iter()
            .zip(&snapshot.objects)
            .filter_map(|(object, state)| self.light(object, state))
            .collect();
        let mut unlit = objects.iter().all(|object| object.light().is_none());
        if self.description.map().is_some_and(|map| map.parts().any(|part| part.light().is_some())) {
            let parts = (0..snapshot.placement_poses.len())
                .flat_map(|index| snapshot.parts(&self.description, &self.assets, index));
            for (part, state) in parts.filter(|(part, _)| part.light().is_some()) {
                lights.extend(self.light(part, &state));
                unlit = false;
            }
        }
        if unlit && graphics.extra_light {
            lights.push(Light { position: DVec3::new(2.0, 6.0, 0.0), ..self.white(Emitter::Point, 600.0) });
        }
        if unlit && self.description.stage().is_some() {
            lights.push(self.sun(DVec3::new(0.4, -1.0, -0.6), 1100.0));
            return (lights, camera_light.then(|| self.white(Emitter::Point, 500.0)));
        }
        if !camera_light {
            return (lights, None);
        }
        if unlit && !graphics.extra_light && !matches!(viewpoint, Viewpoint::Placed(_)) {
            // Unlike a point light, these light a model alike whatever its size.
            let fill = Light { casts_shadow: false, ..self.sun(DVec3::new(-1.0, -0.2, -0.4), 300.0) };
            return (vec![self.sun(DVec3::new(0.5, -1.0, -0.7), 900.0), fill], None);
        }
        if viewpoint == Viewpoint::Plan {
            // A plan is seen from no one point, so its camera's light falls evenly.
            lights.push(Light { casts_shadow: false, ..self.sun(DVec3::NEG_Y, 250.0) });
            return (lights, None);
        }
        (lights, Some(self.white(Emitter::Point, 500.0)))
    }

    pub(super) fn environment(&self) -> Option<Environment> {
        let graphics = &self.description.graphics;
        Some(Environment {
            panorama: self.assets.panorama()?.clone(),
            strength: graphics.environment_strength as f32,
            turn: (graphics.environment_rotation / std::f64::consts::TAU).rem_euclid(1.0) as f32,
        })
    }

    fn sun(&self, aim: DVec3, power: f64) -> Light {
        self.white(Emitter::Directional(aim.normalize().as_vec3()), power)
    }

    fn white(&self, emitter: Emitter, power: f64) -> Light {
        let graphics = &self.description.graphics;
        Light {
            position: DVec3::ZERO,
            intensity: DVec3::splat(power * graphics.exposure).as_vec3(),
            influence: if graphics.linear_light { 0.0 } else { 0.6 },
            casts_shadow: true,
            emitter,
        }
    }

    fn light(&self, object: &Object, state: &ObjectState) -> Option<Light> {
        let light = object.light().filter(|_| state.visible && state.power > 0.0)?;
        // Keyframes may pass through zero on the way from one aim to its opposite.
        let aim = state.direction.normalize_or(DVec3::NEG_Y);
        let emitter = match light.light_kind {
            LightKind::Point => Emitter::Point,
            LightKind::Directional => Emitter::Directional(aim.as_vec3()),
            LightKind::Spot => Emitter::Spot(Spot::new(
                light.cone_shape,
                aim,
                light.cone_angle.to_radians(),
                light.beam_count,
            )),
            LightKind::Area => Emitter::Area(Area::new(light.area_shape, aim, light.light_size)),
        };
        let encoding = self.description.graphics.encoding();
        let white = self.white(emitter, state.power);
        Some(Light {
            position: state.position,
            intensity: white.intensity
                * state.color.light(encoding).lerp(DVec3::ONE, object.common.color_fade).as_vec3(),
            influence: light.color_influence.map_or(white.influence, |stored| encoding.decode(stored) as f32),
            casts_shadow: object.common.cast_shadow,
            ..white
        })
    }
}
