//! Renders one frame and writes its files: the 8-bit or linear picture, and the AOV passes.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use exr::prelude::{SpecificChannels, Vec2, WritableImage};
use rayster_core::diagnostic::Error;
use rayster_core::{Frame, Image, Pixel, Plane, Progress, Size};
use rayster_world::files::{has_extension, unwritable};
use rayster_world::{Owner, Part, PreparedShot, World, files};

use super::streaming_png;
use crate::picture::{Picture, PngUse};

/// What is at each pixel's centre, in a file beside the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pass {
    /// Distance along the view axis, as NAME.depth.exr
    Depth,
    /// The normal in world space, as NAME.normal.png
    Normal,
    /// A colour for each object, as NAME.id.png
    Id,
}

impl Pass {
    fn path_for(self, picture: &Path) -> PathBuf {
        picture.with_extension(match self {
            Self::Depth => "depth.exr",
            Self::Normal => "normal.png",
            Self::Id => "id.png",
        })
    }

    /// The planes that it is made from.
    fn planes(self) -> &'static [Plane] {
        match self {
            Self::Depth => &[Plane::Depth],
            Self::Normal => &[Plane::Normal, Plane::Id],
            Self::Id => &[Plane::Id],
        }
    }

    /// Encodes the pass as a file. Returns `None` if the frame lacks a plane that it needs.
    fn encode(self, frame: &Frame, world: &World) -> Option<Vec<u8>> {
        let png = |color: &dyn Fn(usize, Part) -> Pixel| {
            let mut image = Image::zeroed(frame.size);
            for (index, (pixel, &id)) in
                image.pixels_mut().iter_mut().zip(frame.id.as_ref()?.pixels()).enumerate()
            {
                *pixel = Owner::of_node_id(id)
                    .and_then(|owner| world.part(owner))
                    .map_or([0; 4], |part| color(index, part));
            }
            Some(Picture::from_image(image, false).to_png(PngUse::Frame))
        };
        match self {
            Self::Depth => {
                let depths = frame.depth.as_ref()?.pixels();
                Some(exr(frame.size, |index| [depths[index], depths[index], depths[index], 1.0]))
            }
            Self::Normal => {
                let normals = frame.normal.as_ref()?.pixels();
                png(&|index, _| {
                    (glam::Vec3::from(normals[index]) * 127.5 + 128.0).extend(255.0).as_u8vec4().into()
                })
            }
            Self::Id => png(&|_, part| id_color(part)),
        }
    }
}

/// A part's colour in the id pass. Multiplying by an odd number is a bijection modulo 2^24, and it gives neighbouring
/// ids distinct hues. Black means that nothing was hit.
pub fn id_color(part: Part) -> Pixel {
    const MAP_BASE: i64 = 1 << 23;
    const NOTHING: i64 = 0;
    const PLATFORM: i64 = MAP_BASE - 1;
    const GROUND: i64 = MAP_BASE;
    // An id that lands on a reserved number moves a quarter of the range on, far from any usual id.
    let unreserved = |number: i64| match number.rem_euclid(1 << 24) {
        reserved @ (NOTHING | PLATFORM | GROUND) => reserved + (1 << 22),
        number => number,
    };
    let number = match part {
        Part::Platform => PLATFORM,
        Part::Object(id) => unreserved(id.wrapping_add(1)),
        Part::Ground => GROUND,
        Part::Placement(id) => unreserved(id.wrapping_add(MAP_BASE + 1)),
        _ => -1,
    };
    ((number as u32).wrapping_mul(0x9E_3779) << 8 | 0xFF).to_be_bytes()
}

fn exr(size: Size, pixel: impl Fn(usize) -> [f32; 4] + Sync) -> Vec<u8> {
    let width = size.width() as usize;
    let mut file = Cursor::new(Vec::new());
    let channels =
        SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixel(y * width + x)));
    let image = exr::prelude::Image::from_encoded_channels(
        (width, size.height() as usize),
        exr::prelude::Encoding::SMALL_LOSSLESS,
        channels,
    );
    // Parallel compression would write the blocks in a nondeterministic order.
    image.write().non_parallel().to_buffered(&mut file).expect("a picture always encodes into memory");
    file.into_inner()
}

/// Which files each frame has.
#[derive(Clone, Debug)]
pub struct OutputSpec {
    is_linear: bool,
    /// Whether this is a single picture. Its PNG is then encoded during its own render.
    is_single: bool,
    passes: Vec<Pass>,
}

pub struct RenderedFrame {
    /// Exactly one of `picture` and `linear` is `Some`.
    pub picture: Option<Picture>,
    linear: Option<Image<[f32; 4]>>,
    /// The PNG of `picture`, if it was encoded during the render.
    png: Option<Vec<u8>>,
    passes: Vec<(Pass, Vec<u8>)>,
}

impl OutputSpec {
    /// For frames that are named like `out`.
    pub fn new(out: &Path, passes: &[Pass], is_single: bool) -> Self {
        Self { is_single, is_linear: has_extension(out, "exr"), passes: passes.to_vec() }
    }

    /// Rejects an extension that is probably a mistake.
    pub fn check_name(&self, out: &Path) -> Result<(), Error> {
        if self.is_linear {
            Ok(())
        } else {
            Ok(files::check_png_name(out).map_err(|why| why.with_help("or in .exr, for linear light"))?)
        }
    }

    /// Rejects outputs that this world can't produce.
    pub fn check(&self, out: &Path, world: &World, has_overlays: bool) -> Result<(), Error> {
        match () {
            () if world.description().stage().is_some() && (self.is_linear || !self.passes.is_empty()) => {
                Err(world
                    .error("a stage's sprites have no light or depth, so .exr and --aov are for 3D worlds")
                    .into())
            }
            () if self.is_linear && has_overlays => {
                Err(unwritable(out, &"overlays are drawn on finished pictures, not on linear light").into())
            }
            () => Ok(()),
        }
    }

    pub fn files(&self, picture: &Path) -> Vec<PathBuf> {
        self.passes.iter().map(|pass| pass.path_for(picture)).chain([picture.to_owned()]).collect()
    }

    /// Draws the picture and all its passes in one render.
    pub fn draw(
        &self,
        world: &World,
        shot: &PreparedShot,
        progress: &dyn Progress,
    ) -> Result<RenderedFrame, Error> {
        let mut planes = vec![if self.is_linear { Plane::Linear } else { Plane::Color }];
        planes.extend(self.passes.iter().flat_map(|pass| pass.planes()));
        let (frame, png) = if self.is_single && !self.is_linear {
            streaming_png::render(shot, &planes, progress)?
        } else {
            (shot.render(&planes, progress)?, None)
        };
        let passes =
            self.passes.iter().filter_map(|&pass| Some((pass, pass.encode(&frame, world)?))).collect();
        let picture = frame.color.map(|color| Picture::from_image(color, shot.has_alpha()));
        Ok(RenderedFrame { picture, linear: frame.linear, png, passes })
    }
}

impl RenderedFrame {
    /// The 8-bit picture, which every output but an EXR file needs.
    pub fn into_picture(self) -> Result<Picture, Error> {
        self.picture.ok_or_else(|| Error::new("linear light can only be written to an .exr file"))
    }

    /// Writes the files. The picture is written last, so its presence implies that the passes are complete.
    pub fn save(mut self, path: &Path) -> Result<(), Error> {
        // Everything is encoded before anything is written, so running out of memory leaves none of the files.
        let passes = std::mem::take(&mut self.passes);
        let bytes = match (&self.linear, self.png.take()) {
            (Some(linear), _) => exr(linear.size(), |index| linear.pixels()[index]),
            (None, Some(png)) => png,
            (None, None) => self.into_picture()?.to_png(PngUse::Frame),
        };
        passes.iter().try_for_each(|(pass, bytes)| files::write_whole(&pass.path_for(path), bytes))?;
        Ok(files::write_whole(path, &bytes)?)
    }
}
