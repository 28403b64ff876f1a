//! From a pixel to what it shows, and from a point to its pixel.

use glam::{DVec2, DVec3, Vec3};
use rayster_core::{Error, Plane, SceneError, Size};

use super::{Owner, Part, PreparedShot, Shot, World};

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
    /// use rayster_world::{LoadOptions, Shot, World};
    ///
    /// let text = r#"{"objects": [{"type": "camera", "position": [0, 1, 5], "lookAt": [0, 1, 0]}]}"#;
    /// let world = World::from_json(text, &LoadOptions::default())?;
    /// assert_eq!(world.project(&Shot::default(), [0.0, 1.0, 0.0])?, Some([640.0, 360.0]));
    /// assert_eq!(world.project(&Shot::default(), [0.0, 1.0, 9.0])?, None);
    /// # Ok::<(), rayster_core::Error>(())
    /// ```
    pub fn project(&self, shot: &Shot, point: [f64; 3]) -> Result<Option<[f64; 2]>, Error> {
        let viewpoint = self.validate_shot(shot)?;
        let size = self.settings(shot).size;
        let pixel = self.camera(viewpoint, &self.snapshot(shot.time, &[]), size).project(point.into(), size);
        Ok(pixel.map(|pixel| (pixel * f64::from(self.zoom())).into()))
    }
}

/// A [`Pick`], by its place in the file.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    /// What it belongs to; `None` for a node that a program added.
    pub owner: Option<Owner>,
    /// Where it is in the world.
    pub point: DVec3,
    /// Its unit normal, on the camera's side.
    pub normal: DVec3,
}

impl PreparedShot {
    /// What the picture shows at the centre of the pixel `[x, y]`. Outside the picture there is nothing.
    pub fn pick(&self, world: &World, [x, y]: [u32; 2]) -> Result<Option<Pick>, SceneError> {
        let position = DVec2::new((x / world.zoom()).into(), (y / world.zoom()).into()) + 0.5;
        if position.cmpge(self.settings.size.as_dvec2()).any() {
            return Ok(None);
        }
        let to_pick = |found: Found| {
            Some(Pick {
                part: world.part(found.owner?)?,
                point: found.point.into(),
                normal: found.normal.into(),
            })
        };
        Ok(self.find(world, position)?.and_then(to_pick))
    }

    /// The closest surface or sprite at a position, in pixels before any zoom.
    pub fn find(&self, world: &World, position: DVec2) -> Result<Option<Found>, SceneError> {
        let solid = self.find_solid(position)?;
        let Some(snapshot) = &self.stage else { return Ok(solid) };
        let is_hidden = |z: f32| solid.is_some_and(|solid| solid.point.z > z.into());
        let blits =
            world.stage_view(snapshot, self.settings.size).map(|view| view.blits()).unwrap_or_default();
        let sprite =
            blits.into_iter().rfind(|(_, blit)| blit.hit_test(position) && !blit.z.is_some_and(is_hidden));
        let sprite = sprite.map(|(index, _)| Found {
            owner: Some(Owner::Object(index)),
            point: snapshot.objects[index].position,
            normal: DVec3::Z,
        });
        Ok(sprite.or(solid))
    }

    /// Draws the AOVs of one pixel, so that the answer is the picture's own under any camera.
    fn find_solid(&self, position: DVec2) -> Result<Option<Found>, SceneError> {
        let size = self.settings.size;
        let mut settings = self.settings;
        settings.size = Size::clamped(1, 1);
        let frame = self.scene.render(
            &self.camera.for_pixel(position, size),
            &settings,
            &[Plane::Id, Plane::Depth, Plane::Normal],
        )?;
        let read = || {
            let id = frame.id?.get(0, 0).filter(|&id| id != -1)?;
            Some(Found {
                owner: Owner::of_node_id(id),
                point: self.camera.unproject(position, frame.depth?.get(0, 0)?.into(), size),
                normal: Vec3::from(frame.normal?.get(0, 0)?).as_dvec3(),
            })
        };
        Ok(read())
    }
}
