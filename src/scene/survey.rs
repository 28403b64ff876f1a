//! What a picture shows apart from colour, and what may be drawn over it.

use std::sync::Arc;

use glam::Vec3;

use super::{Camera, Instance};
use crate::base::picture::Picture;
use crate::base::size::Size;

/// The part of a world that an instance draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// An index into the world's objects.
    Object(u32),
    Platform,
    /// An index into a map's placements.
    Placement(u32),
    /// A map's terrain and decks.
    Ground,
    /// The body of the window's user.
    Viewer,
}

/// The nearest surface at a pixel's centre, whether it is see-through or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub owner: Owner,
    /// Along the view axis.
    pub depth: f32,
    /// The unit shading normal, on the viewer's side.
    pub normal: Vec3,
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub size: Size,
    /// In rows from the top.
    pub sightings: Vec<Option<Sighting>>,
}

impl Survey {
    pub fn at(&self, pixel: glam::IVec2) -> Option<Sighting> {
        let is_inside = pixel.min_element() >= 0 && pixel.as_uvec2().cmplt(self.size.as_uvec2()).all();
        is_inside.then(|| self.sightings[(pixel.y * self.size.width() as i32 + pixel.x) as usize])?
    }
}

/// Marks that lie on the ground and show through whatever stands on it.
pub trait Annotation: std::fmt::Debug + Send + Sync {
    fn ground(&self) -> Arc<[Instance]>;

    /// Draws the marks, given a survey of the ground alone.
    fn mark(&self, picture: &mut Picture, camera: &Camera, ground: &Survey);

    /// Draws what has a fixed size in pixels, such as a legend.
    fn label(&self, picture: &mut Picture, camera: &Camera);
}
