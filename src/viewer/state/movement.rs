//! Moves the player and the camera, flying or walking.

use glam::{DMat3, DVec3};
use rayster_core::{Camera, Projection};
use rayster_world::format::{DEFAULT_FOV, ObjectRef};
use rayster_world::{Viewpoint, WorldSnapshot};

use super::State;
use crate::viewer::camera_controller::CameraController;
use crate::viewer::character_controller::CharacterController;
use crate::viewer::input::Movement;
use crate::viewer::view::PreparedView;

/// The distance from the player to the third-person camera.
const THIRD_PERSON_DISTANCE: f64 = 5.5;

impl State {
    /// Whether the view is through a placed camera that follows the player.
    pub(super) fn is_followed(&self) -> bool {
        let world = &self.view.world;
        let Ok(Viewpoint::Placed(index)) = world.viewpoint(&self.view.shot.camera) else { return false };
        self.view.controller.is_none()
            && world.description().objects[index]
                .camera()
                .is_some_and(|camera| camera.followed == Some(ObjectRef::Outside))
    }

    /// The controller that input moves: the player's, or a new one that starts at the displayed camera.
    fn active_controller(&mut self) -> Option<CameraController> {
        let shown = self.shown.as_ref()?.controller;
        let initial = CameraController {
            camera: Camera::facing(
                WorldSnapshot::PLAYER_START,
                DVec3::X,
                Projection::with_field_of_view(DEFAULT_FOV),
            ),
            ..shown
        };
        Some(match self.player {
            Some(player)
                if self.view.controller.is_some() || self.is_followed() || self.character.is_some() =>
            {
                player
            }
            None if self.is_followed() => initial,
            _ => shown,
        })
    }
    pub(super) fn steer(&mut self, movement: Movement, seconds: f64) {
        let Some(mut player) = self.active_controller() else { return };
        let is_followed = self.is_followed();
        if let Some(character) = &mut self.character {
            player.look(movement.look + movement.orbit);
            let right = player.camera.axes.x_axis.with_y(0.0).normalize_or_zero();
            let input =
                DMat3::from_cols(right, DVec3::Y, DVec3::Y.cross(right)) * movement.fly.clamp_length_max(2.5);
            let gravity = self.view.world.description().physics.gravity_strength;
            player.camera.eye =
                character.walk(player.camera.eye, input, if gravity > 0.0 { gravity } else { 9.8 }, seconds);
        } else {
            player.steer(movement, seconds);
        }
        self.player = Some(player);
        self.view.controls.avatar = (is_followed || self.is_third_person).then_some(player.camera.eye);
        if self.is_third_person {
            let behind = (DVec3::Y * 0.04 - player.camera.forward()).normalize();
            let wall = self.character.as_ref().and_then(|character| {
                character.obstacles.distance(player.camera.eye, behind, THIRD_PERSON_DISTANCE)
            });
            player.camera.eye += behind * wall.map_or(THIRD_PERSON_DISTANCE, |distance| distance * 0.9);
        }
        self.view.controller = (!is_followed).then_some(player);
    }
    pub(super) fn toggle_walking(&mut self) {
        if self.character.take().is_some() {
            return;
        }
        let Some(mut player) = self.active_controller() else { return };
        if !matches!(player.camera.projection, Projection::Perspective { .. }) {
            player.camera = Camera::facing(
                player.pivot() + DVec3::Y * 2.0,
                DVec3::Z,
                Projection::with_field_of_view(DEFAULT_FOV),
            );
        }
        self.character = Some(CharacterController::new(player.camera.eye));
        self.update_obstacles();
        if let Some(character) = &mut self.character {
            character.find_ground(player.pivot());
            // Start with a level view direction.
            let ahead = DVec3::Y.cross(player.camera.axes.x_axis).normalize_or(DVec3::X);
            self.player = Some(CameraController {
                camera: Camera::facing(character.start, ahead, player.camera.projection),
                ..player
            });
        }
        self.steer(Movement::default(), 0.0);
    }
    pub(super) fn update_obstacles(&mut self) {
        let Some(character) = &mut self.character else { return };
        let Some(PreparedView { view, snapshot, .. }) = self.shown.as_deref() else { return };
        let world = &view.world;
        character.obstacles.update(
            world.description(),
            world.assets(),
            snapshot,
            view.switches().platform,
            character.start,
        );
    }
}
