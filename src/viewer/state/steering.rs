//! Moving the user's body, in the air or on foot, and the camera with it.

use glam::{DMat3, DVec3};
use rayster_core::{Camera, Projection};
use rayster_world::format::{DEFAULT_FOV, Target};
use rayster_world::{Viewpoint, WorldSnapshot};

use super::State;
use crate::viewer::camera_controller::CameraController;
use crate::viewer::character_controller::CharacterController;
use crate::viewer::input::Steering;
use crate::viewer::view::PreparedView;

/// How far the camera is behind the body in the third person.
const BOOM: f64 = 5.5;

impl State {
    /// Whether the picture is that of a placed camera which follows the user's body.
    pub(super) fn is_watched(&self) -> bool {
        let (world, Ok(Viewpoint::Placed(index))) =
            (&self.view.world, self.view.world.viewpoint(&self.view.shot.camera))
        else {
            return false;
        };
        self.view.camera_controller.is_none()
            && world.description().objects[index]
                .camera()
                .is_some_and(|camera| camera.followed == Some(Target::Outside))
    }

    /// The head that steering moves: the user's own, or one that takes over from the camera on show.
    fn take_head(&mut self) -> Option<CameraController> {
        let shown = self.shown.as_ref()?.camera_controller;
        let waiting = CameraController {
            camera: Camera::facing(
                WorldSnapshot::PLAYER_START,
                DVec3::X,
                Projection::with_field_of_view(DEFAULT_FOV),
            ),
            ..shown
        };
        Some(match self.head {
            Some(head)
                if self.view.camera_controller.is_some() || self.is_watched() || self.character.is_some() =>
            {
                head
            }
            None if self.is_watched() => waiting,
            _ => shown,
        })
    }
    pub(super) fn steer(&mut self, steering: Steering, seconds: f64) {
        let (Some(mut head), is_watched) = (self.take_head(), self.is_watched()) else { return };
        if let Some(character) = &mut self.character {
            head.look(steering.look + steering.orbit);
            let right = head.camera.axes.x_axis.with_y(0.0).normalize_or_zero();
            let wish =
                DMat3::from_cols(right, DVec3::Y, DVec3::Y.cross(right)) * steering.fly.clamp_length_max(2.5);
            let gravity = self.view.world.description().physics.gravity_strength;
            head.camera.eye =
                character.walk(head.camera.eye, wish, if gravity > 0.0 { gravity } else { 9.8 }, seconds);
        } else {
            head.steer(steering, seconds);
        }
        self.head = Some(head);
        self.view.controls.avatar = (is_watched || self.is_third_person).then_some(head.camera.eye);
        if self.is_third_person {
            let behind = (DVec3::Y * 0.04 - head.camera.forward()).normalize();
            let wall = self
                .character
                .as_ref()
                .and_then(|character| character.obstacles.distance(head.camera.eye, behind, BOOM));
            head.camera.eye += behind * wall.map_or(BOOM, |distance| distance * 0.9);
        }
        self.view.camera_controller = (!is_watched).then_some(head);
    }
    pub(super) fn toggle_walking(&mut self) {
        let (None, Some(mut head)) = (self.character.take(), self.take_head()) else { return };
        if !matches!(head.camera.projection, Projection::Perspective { .. }) {
            head.camera = Camera::facing(
                head.pivot() + DVec3::Y * 2.0,
                DVec3::Z,
                Projection::with_field_of_view(DEFAULT_FOV),
            );
        }
        self.character = Some(CharacterController::new(head.camera.eye));
        self.find_obstacles();
        if let Some(character) = &mut self.character {
            character.find_footing(head.pivot());
            // It starts by looking at the horizon, as someone on foot does.
            let ahead = DVec3::Y.cross(head.camera.axes.x_axis).normalize_or(DVec3::X);
            self.head = Some(CameraController {
                camera: Camera::facing(character.start, ahead, head.camera.projection),
                ..head
            });
        }
        self.steer(Steering::default(), 0.0);
    }
    pub(super) fn find_obstacles(&mut self) {
        let (Some(character), Some(PreparedView { view, shot, .. })) =
            (&mut self.character, self.shown.as_deref())
        else {
            return;
        };
        let world = &view.world;
        character.obstacles.update(
            world.description(),
            world.assets(),
            &shot.snapshot,
            view.switches().platform,
            character.start,
        );
    }
}
