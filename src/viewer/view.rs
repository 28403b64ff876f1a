//! What a picture in the window depends on, and its scene.

use std::sync::Arc;

use glam::DVec3;

use super::rig::CameraController;
use super::selection::Selection;
use crate::compose::{Shot, Viewpoint, World};
use crate::motion::WorldSnapshot;
use crate::scene::Scene;

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct View {
    pub world: Arc<World>,
    pub shot: Shot,
    /// In place of the shot's camera, once the user has moved.
    pub camera_controller: Option<CameraController>,
    /// What gets an outline.
    pub selection: Option<Selection>,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.world, &other.world)
            && self.shot == other.shot
            && self.camera_controller == other.camera_controller
            && self.selection == other.selection
    }
}

/// A view that is ready to be drawn.
pub struct PreparedView {
    pub view: View,
    pub snapshot: Arc<WorldSnapshot>,
    pub scene: Scene,
    pub camera_controller: CameraController,
}

impl PreparedView {
    /// It shares the last one's instances if nothing in them changed.
    pub fn new(view: &View, last: Option<&Self>) -> Self {
        let View { world, shot, camera_controller, .. } = view;
        let (snapshot, scene) = match last.filter(|last| {
            Arc::ptr_eq(&last.view.world, world)
                && last.view.shot == *shot
                && (camera_controller.is_some() || last.view.camera_controller.is_none())
        }) {
            Some(last) => (last.snapshot.clone(), last.scene.clone()),
            None => {
                let snapshot = world.snapshot(shot);
                let scene = world.scene_at(&snapshot, view.viewpoint(), shot);
                (snapshot.into(), scene)
            }
        };
        let camera_controller = camera_controller.unwrap_or_else(|| {
            let camera = scene.camera;
            let scene_bounds = world.scene_bounds();
            let radius = scene_bounds.extent().length().max(f64::MIN_POSITIVE);
            let ahead = |point: DVec3| (point - camera.eye).dot(camera.forward());
            let focus = world
                .aim(view.viewpoint(), &snapshot)
                .map_or(ahead(scene_bounds.center()).max(radius / 4.0), ahead);
            CameraController { camera, focus: focus.max(radius * 1e-4), radius }
        });
        // A placed camera's focus would be wrong from anywhere else.
        let aperture = scene.aperture.filter(|_| view.camera_controller.is_none());
        Self {
            view: view.clone(),
            snapshot,
            scene: Scene { camera: camera_controller.camera, aperture, ..scene },
            camera_controller,
        }
    }
}

impl View {
    pub fn viewpoint(&self) -> Viewpoint {
        self.world.viewpoint(&self.shot.camera).unwrap_or(Viewpoint::Automatic)
    }
}
