//! From a world and a shot to a picture.

use rayster_core::{Error, Frame, Isa, Plane};
use rayster_world::{Pick, PreparedShot, Shot, World, WorldScene};

use crate::picture::Picture;

/// Draws worlds, on the threads of the current [rayon] pool.
///
/// It keeps the scene of the last world that it drew, and another shot of that world updates only what has moved. So
/// keep it between frames.
pub struct Renderer {
    scene: WorldScene,
    isa: Isa,
}

impl Renderer {
    /// A renderer that uses the fastest instructions of this processor.
    pub fn new() -> Self {
        Self::with_isa(Isa::best())
    }

    /// A renderer that uses one of [`Isa::available`]. The pictures are the same.
    pub fn with_isa(isa: Isa) -> Self {
        Self { scene: WorldScene::default(), isa }
    }

    /// Draws one picture. It fails only if the shot is past a limit or names a camera that isn't there.
    ///
    /// ```
    /// use rayster::{CameraChoice, Method, Overlay, Renderer, Shot, World};
    ///
    /// let mut shot = Shot::default();
    /// shot.size = Some("160x120".parse()?);
    /// shot.method = Some(Method::Raster);
    /// shot.time = 2.5;
    /// shot.camera = CameraChoice::Plan;
    /// shot.overlays = vec![Overlay::Routes];
    /// let picture = Renderer::new().render(&World::load("scenes/village.json")?, &shot)?;
    /// assert_eq!(picture.size().width(), 160);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn render(&mut self, world: &World, shot: &Shot) -> Result<Picture, Error> {
        let prepared = self.prepare(world, shot)?;
        Ok(Picture::from_image(prepared.render_color(&())?, prepared.has_alpha()))
    }

    /// Draws any planes of one picture, such as linear colour, depth and ids. A stage has only a colour plane.
    /// [`Owner::of_node_id`](rayster_world::Owner::of_node_id) and [`World::part`] say what an id stands for.
    pub fn render_planes(&mut self, world: &World, shot: &Shot, planes: &[Plane]) -> Result<Frame, Error> {
        Ok(self.prepare(world, shot)?.render(planes, &())?)
    }

    /// What a shot shows at the centre of the pixel `[x, y]`, if anything. Outside the picture there is nothing.
    ///
    /// ```
    /// use rayster::{LoadOptions, Part, Renderer, Shot, World};
    ///
    /// let world = World::from_json(r#"{"objects": [{"id": 7, "type": "sphere"}]}"#, &LoadOptions::default())?;
    /// let pick = Renderer::new().pick(&world, &Shot::default(), [640, 300])?;
    /// assert_eq!(pick.map(|pick| pick.part), Some(Part::Object(7)));
    /// # Ok::<(), rayster::Error>(())
    /// ```
    pub fn pick(&mut self, world: &World, shot: &Shot, pixel: [u32; 2]) -> Result<Option<Pick>, Error> {
        Ok(self.prepare(world, shot)?.pick(world, pixel)?)
    }

    /// The scene, the camera and the settings of a shot, to be changed, rendered or queried with rays.
    pub fn prepare(&mut self, world: &World, shot: &Shot) -> Result<PreparedShot, Error> {
        let mut prepared = self.scene.prepare(world, shot)?;
        prepared.settings.isa = self.isa;
        Ok(prepared)
    }
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}
