//! Moving the user's body, in the air or on foot, and the camera with it.

use glam::{DMat3, DVec3};

use super::State;
use crate::compose::{VIEWER, Viewpoint};
use crate::scene::{Camera, Lens};
use crate::viewer::body::Legs;
use crate::viewer::input::Steering;
use crate::viewer::rig::Rig;
use crate::viewer::view::{Staged, View};
use crate::world::{DEFAULT_FOV, Target};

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
        self.view.rig.is_none()
            && world.description.objects[index]
                .camera()
                .is_some_and(|camera| camera.followed == Some(Target::Outside))
    }

    /// The head that steering moves: the user's own, or one that takes over from the camera on show.
    fn take_head(&mut self) -> Option<Rig> {
        let shown = self.shown.as_ref()?.rig;
        let waiting =
            Rig { camera: Camera::facing(VIEWER, DVec3::X, Lens::with_field_of_view(DEFAULT_FOV)), ..shown };
        Some(match self.head {
            Some(head) if self.view.rig.is_some() || self.is_watched() || self.legs.is_some() => head,
            None if self.is_watched() => waiting,
            _ => shown,
        })
    }
    pub(super) fn steer(&mut self, steering: Steering, seconds: f64) {
        let (Some(mut head), is_watched) = (self.take_head(), self.is_watched()) else { return };
        if let Some(legs) = &mut self.legs {
            head.look(steering.look + steering.orbit);
            let right = head.camera.axes.x_axis.with_y(0.0).normalize_or_zero();
            let wish =
                DMat3::from_cols(right, DVec3::Y, DVec3::Y.cross(right)) * steering.fly.clamp_length_max(2.5);
            let gravity = self.view.world.description.physics.gravity_strength;
            head.camera.eye =
                legs.walk(head.camera.eye, wish, if gravity > 0.0 { gravity } else { 9.8 }, seconds);
        } else {
            head.steer(steering, seconds);
        }
        self.head = Some(head);
        self.view.shot.viewer = (is_watched || self.is_third_person).then_some(head.camera.eye);
        if self.is_third_person {
            let behind = (DVec3::Y * 0.04 - head.camera.forward()).normalize();
            let wall =
                self.legs.as_ref().and_then(|legs| legs.obstacles.distance(head.camera.eye, behind, BOOM));
            head.camera.eye += behind * wall.map_or(BOOM, |distance| distance * 0.9);
        }
        self.view.rig = (!is_watched).then_some(head);
    }
    pub(super) fn toggle_walking(&mut self) {
        let (None, Some(mut head)) = (self.legs.take(), self.take_head()) else { return };
        if !matches!(head.camera.lens, Lens::Perspective { .. }) {
            head.camera = Camera::facing(
                head.pivot() + DVec3::Y * 2.0,
                DVec3::Z,
                Lens::with_field_of_view(DEFAULT_FOV),
            );
        }
        self.legs = Some(Legs::new(head.camera.eye));
        self.find_obstacles();
        if let Some(legs) = &mut self.legs {
            legs.find_footing(head.pivot());
            // It starts by looking at the horizon, as someone on foot does.
            let ahead = DVec3::Y.cross(head.camera.axes.x_axis).normalize_or(DVec3::X);
            self.head = Some(Rig { camera: Camera::facing(legs.start, ahead, head.camera.lens), ..head });
        }
        self.steer(Steering::default(), 0.0);
    }
    pub(super) fn find_obstacles(&mut self) {
        if let (Some(legs), Some(Staged { view: View { world, shot, .. }, moment, .. })) =
            (&mut self.legs, self.shown.as_deref())
        {
            legs.obstacles.update(
                &world.description,
                &world.assets,
                moment,
                world.switches(shot).platform,
                legs.start,
            );
        }
    }
}
