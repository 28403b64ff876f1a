//! Diagnostic overlays for tile maps: the grid, footprints, blocked tiles, ranges and routes.

mod legend;
mod lines;
mod tints;

use std::sync::Arc;

use rayster_core::{Camera, CommittedScene, Image, Pipeline, Pixel, Plane, RenderSettings, SceneError};

use super::layout::{Layout, Placed, PlacementPose};
use super::schema::Overlay;
use crate::draw2d::Canvas;

const GRID: Pixel = [255, 255, 255, 90];
const REGION: Pixel = [255, 224, 64, 255];
const OBJECT: Pixel = [255, 255, 255, 255];
const NPC: Pixel = [80, 240, 255, 255];
const BLOCKED: Pixel = [255, 40, 40, 200];
const BLOCKED_ELSEWHERE: Pixel = [255, 160, 20, 220];
const RANGE: Pixel = [60, 120, 255, 255];
const ROUTE: Pixel = [255, 110, 235, 255];

/// The overlays of a tile map at one time. They lie on the ground, and show through whatever stands on it.
#[derive(Debug)]
pub struct MapOverlay {
    pub(crate) shown: Vec<Overlay>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) placement_poses: Vec<PlacementPose>,
    pub(crate) ground: CommittedScene,
}

impl MapOverlay {
    fn shows(&self, overlay: Overlay) -> bool {
        self.shown.contains(&overlay)
    }

    fn active(&self) -> impl Iterator<Item = (&Placed, &PlacementPose)> {
        self.layout.placed.iter().zip(&self.placement_poses).filter(|(placed, _)| placed.is_active)
    }

    /// Draws the tints and the lines over a picture that was rendered with this camera and these settings.
    pub fn draw_marks(
        &self,
        picture: &mut Image,
        camera: &Camera,
        settings: &RenderSettings,
    ) -> Result<(), SceneError> {
        let mut settings = *settings;
        settings.size = picture.size();
        settings.pipeline = Pipeline::Raster;
        self.tint(
            picture,
            camera,
            &self.ground.render(camera, &settings, &[Plane::Id, Plane::Depth, Plane::Normal])?,
        );
        self.draw_lines(&mut Canvas(picture), camera);
        Ok(())
    }

    /// Draws what has a fixed size in pixels: names, the compass and the legend.
    pub fn draw_labels(&self, picture: &mut Image, camera: &Camera) {
        let canvas = &mut Canvas(picture);
        self.draw_names(canvas, camera);
        if self.shows(Overlay::Compass) {
            legend::compass(canvas, camera);
        }
        legend::draw(canvas, &self.shown);
    }
}
