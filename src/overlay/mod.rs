//! What a map's author needs to see, drawn over any view of it.

mod legend;
mod lines;
mod tints;

use std::sync::Arc;

use crate::base::overlay::Overlay;
use crate::base::picture::{Picture, Pixel};
use crate::ink::Canvas;
use crate::map::{Layout, Placed, PlacementPose};
use crate::scene::{Annotation, Camera, Instance, Survey};

const GRID: Pixel = [255, 255, 255, 90];
const REGION: Pixel = [255, 224, 64, 255];
const OBJECT: Pixel = [255, 255, 255, 255];
const NPC: Pixel = [80, 240, 255, 255];
const BLOCKED: Pixel = [255, 40, 40, 200];
const BLOCKED_ELSEWHERE: Pixel = [255, 160, 20, 220];
const RANGE: Pixel = [60, 120, 255, 255];
const ROUTE: Pixel = [255, 110, 235, 255];

#[derive(Debug)]
pub struct MapOverlay {
    pub shown: Vec<Overlay>,
    pub layout: Arc<Layout>,
    pub placement_poses: Vec<PlacementPose>,
    pub ground: Arc<[Instance]>,
}

impl MapOverlay {
    fn shows(&self, overlay: Overlay) -> bool {
        self.shown.contains(&overlay)
    }

    fn active(&self) -> impl Iterator<Item = (&Placed, &PlacementPose)> {
        self.layout.placed.iter().zip(&self.placement_poses).filter(|(placed, _)| placed.is_active)
    }
}

impl Annotation for MapOverlay {
    fn ground(&self) -> Arc<[Instance]> {
        self.ground.clone()
    }

    fn mark(&self, picture: &mut Picture, camera: &Camera, ground: &Survey) {
        self.tint(picture, camera, ground);
        self.trace(&mut Canvas(picture), camera);
    }

    fn label(&self, picture: &mut Picture, camera: &Camera) {
        let canvas = &mut Canvas(picture);
        self.name(canvas, camera);
        if self.shows(Overlay::Compass) {
            legend::compass(canvas, camera);
        }
        legend::key(canvas, &self.shown);
    }
}
