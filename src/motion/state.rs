//! The fields of an object that can change with time.

use glam::{DMat3, DVec3};

use crate::world::{Color, Object};

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub position: DVec3,
    pub rotation: DMat3,
    /// The same turn as written, unless spin or physics has changed it.
    pub angles: Option<DVec3>,
    pub scale: DVec3,
    pub color: Color,
    pub visible: bool,
    /// A light's.
    pub power: f64,
    /// A light's aim, of any length.
    pub direction: DVec3,
    /// A camera's.
    pub look_at: Option<DVec3>,
    pub fov: f64,
}

impl State {
    pub fn at(object: &Object, time: f64) -> Self {
        let (common, light, camera) = (&object.common, object.light(), object.camera());
        let [x, y, z] = [DMat3::from_rotation_x, DMat3::from_rotation_y, DMat3::from_rotation_z];
        let angles = common.rotation;
        let own = match camera {
            Some(_) => y(angles.y) * z(angles.z) * x(angles.x),
            None => z(angles.z) * y(angles.y) * x(angles.x),
        };
        Self {
            position: common.position,
            rotation: y(common.rotate_speed * time) * own,
            angles: (common.rotate_speed * time == 0.0).then_some(angles),
            scale: common.scale.0,
            color: common.color.unwrap_or(Color::WHITE),
            visible: common.visible,
            power: light.map_or(0.0, |light| light.power),
            direction: light.map_or(DVec3::ZERO, |light| y(light.light_spin * time) * light.direction),
            look_at: camera.and_then(|camera| camera.lens.look_at),
            fov: camera.map_or(0.0, |camera| camera.lens.fov),
        }
    }
}
