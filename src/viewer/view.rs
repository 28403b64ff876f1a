//! What a picture in the window depends on, and its scene.

use std::sync::Arc;

use glam::DVec3;

use super::rig::Rig;
use super::selection::Selection;
use crate::compose::{Shot, Viewpoint, World};
use crate::motion::Moment;
use crate::scene::Scene;

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct View {
    pub world: Arc<World>,
    pub shot: Shot,
    /// In place of the shot's camera, once the user has moved.
    pub rig: Option<Rig>,
    /// What gets an outline.
    pub selection: Option<Selection>,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.world, &other.world)
            && self.shot == other.shot
            && self.rig == other.rig
            && self.selection == other.selection
    }
}

/// A view that is ready to be drawn.
pub struct Staged {
    pub view: View,
    pub moment: Arc<Moment>,
    pub scene: Scene,
    pub rig: Rig,
}

impl Staged {
    /// It shares the last one's instances if nothing in them changed.
    pub fn new(view: &View, last: Option<&Self>) -> Self {
        let View { world, shot, rig, .. } = view;
        let (moment, scene) = match last.filter(|last| {
            Arc::ptr_eq(&last.view.world, world)
                && last.view.shot == *shot
                && (rig.is_some() || last.view.rig.is_none())
        }) {
            Some(last) => (last.moment.clone(), last.scene.clone()),
            None => {
                let moment = world.moment(shot);
                let scene = world.scene_at(&moment, view.viewpoint(), shot);
                (moment.into(), scene)
            }
        };
        let rig = rig.unwrap_or_else(|| {
            let camera = scene.camera;
            let framed = world.framed();
            let radius = framed.extent().length().max(f64::MIN_POSITIVE);
            let ahead = |point: DVec3| (point - camera.eye).dot(camera.forward());
            let focus =
                world.aim(view.viewpoint(), &moment).map_or(ahead(framed.center()).max(radius / 4.0), ahead);
            Rig { camera, focus: focus.max(radius * 1e-4), radius }
        });
        // A placed camera's focus would be wrong from anywhere else.
        let aperture = scene.aperture.filter(|_| view.rig.is_none());
        Self { view: view.clone(), moment, scene: Scene { camera: rig.camera, aperture, ..scene }, rig }
    }
}

impl View {
    pub fn viewpoint(&self) -> Viewpoint {
        self.world.viewpoint(&self.shot.camera).unwrap_or(Viewpoint::Automatic)
    }
}
