//! From a pixel to what it shows, and from a point to its pixel.

use glam::{DVec2, DVec3, IVec2};

use crate::base::diagnostic::Error;
use crate::base::size::Size;
use crate::compose::{Shot, World};
use crate::motion::WorldSnapshot;
use crate::render::Painter;
use crate::renderer::{Renderer, with_large_stack};
use crate::scene::{Owner, Scene, Settings};

/// Something that a picture can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The object with this id.
    Object(i64),
    /// The platform.
    Platform,
    /// The placement of a tile map with this id.
    Placement(i64),
    /// A tile map's terrain, or one of its decks.
    Ground,
}

/// The nearest surface at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// What it belongs to.
    pub part: Part,
    /// Where it is in the world. For a sprite, this is the sprite's position.
    pub point: [f64; 3],
    /// Its unit normal, on the camera's side.
    pub normal: [f64; 3],
}

impl World {
    /// Where a point of the world is in a shot, in pixels from the top left; `None` behind the camera.
    ///
    /// ```
    /// use rayster::{LoadOptions, Shot, World};
    ///
    /// let text = r#"{"objects": [{"type": "camera", "position": [0, 1, 5], "lookAt": [0, 1, 0]}]}"#;
    /// let world = World::from_json(text, &LoadOptions::default())?;
    /// assert_eq!(world.project(&Shot::default(), [0.0, 1.0, 0.0])?, Some([640.0, 360.0]));
    /// assert_eq!(world.project(&Shot::default(), [0.0, 1.0, 9.0])?, None);
    /// # Ok::<(), rayster::Error>(())
    /// ```
    pub fn project(&self, shot: &Shot, point: [f64; 3]) -> Result<Option<[f64; 2]>, Error> {
        let viewpoint = self.validate_shot(shot)?;
        let size = self.settings(shot).size;
        let pixel = self.camera(viewpoint, &self.snapshot(shot), size).project(point.into(), size);
        Ok(pixel.map(|pixel| (pixel * f64::from(self.zoom())).into()))
    }

    pub(crate) fn part(&self, owner: Owner) -> Part {
        match (owner, self.assets.map()) {
            (Owner::Object(index), _) => Part::Object(self.description.objects[index as usize].id),
            (Owner::Placement(index), Some(map)) => Part::Placement(map.placed[index as usize].id),
            (Owner::Platform, _) => Part::Platform,
            _ => Part::Ground,
        }
    }
}

impl Renderer {
    /// What a shot shows at the centre of the pixel `[x, y]`, if anything.
    ///
    /// ```
    /// use rayster::{LoadOptions, Part, Renderer, Shot, World};
    ///
    /// let world = World::from_json(r#"{"objects": [{"id": 7, "type": "sphere"}]}"#, &LoadOptions::default())?;
    /// let pick = Renderer::new().pick(&world, &Shot::default(), [640, 300])?;
    /// assert_eq!(pick.map(|pick| pick.part), Some(Part::Object(7)));
    /// # Ok::<(), rayster::Error>(())
    /// ```
    pub fn pick(&mut self, world: &World, shot: &Shot, [x, y]: [u32; 2]) -> Result<Option<Pick>, Error> {
        let viewpoint = world.validate_shot(shot)?;
        let snapshot = world.snapshot(shot);
        let pixel = DVec2::new((x / world.zoom()).into(), (y / world.zoom()).into()) + 0.5;
        let scene = world.scene_at(&snapshot, viewpoint, shot);
        let found = with_large_stack(|| find(world, &snapshot, &scene, pixel, &mut self.painter));
        Ok(found.map(|Found { owner, point, normal }| Pick {
            part: world.part(owner),
            point: point.into(),
            normal: normal.into(),
        }))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub owner: Owner,
    pub point: DVec3,
    pub normal: DVec3,
}

/// What the scene of a moment shows at a position, in pixels before any zoom.
pub fn find(
    world: &World,
    snapshot: &WorldSnapshot,
    scene: &Scene,
    pixel: DVec2,
    painter: &mut Painter,
) -> Option<Found> {
    let size = scene.settings.size;
    let single = Size::clamped(1, 1);
    let narrow = Scene {
        camera: scene.camera.narrowed(pixel, size),
        settings: Settings { size: single, ..scene.settings },
        ..scene.clone()
    };
    let solid = painter.survey(&narrow).at(IVec2::ZERO).map(|sighting| Found {
        owner: sighting.owner,
        point: scene.camera.unproject(pixel, sighting.depth.into(), size),
        normal: sighting.normal.as_dvec3(),
    });
    let is_hidden = |z: f32| solid.is_some_and(|solid| solid.point.z > z.into());
    let sprite = world
        .blits(snapshot, size)
        .into_iter()
        .rfind(|(_, blit)| blit.is_solid_at(pixel) && !blit.z.is_some_and(is_hidden));
    let sprite = sprite.map(|(index, _)| Found {
        owner: Owner::Object(index as u32),
        point: snapshot.objects[index].position,
        normal: DVec3::Z,
    });
    sprite.or(solid)
}
