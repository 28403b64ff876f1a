//! What is drawn of one frame, and its files: the picture or its linear light, and the data passes.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};

use super::overlap;
use crate::base::diagnostic::Error;
use crate::base::files::{self, has_extension, unwritable};
use crate::base::picture::{Picture, Pixel, PngUse};
use crate::base::size::Size;
use crate::compose::World;
use crate::pick::Part;
use crate::render::{Painter, Progress};
use crate::scene::{Scene, Sighting, Survey};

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
    fn beside(self, picture: &Path) -> PathBuf {
        picture.with_extension(match self {
            Self::Depth => "depth.exr",
            Self::Normal => "normal.png",
            Self::Id => "id.png",
        })
    }

    fn encode(self, Survey { size, sightings }: &Survey, world: &World) -> Vec<u8> {
        let png = |color: &dyn Fn(&Sighting) -> Pixel| {
            let mut picture = Picture::blank(*size, false);
            picture
                .pixels_mut()
                .iter_mut()
                .zip(sightings)
                .for_each(|(pixel, seen)| *pixel = seen.as_ref().map_or([0; 4], color));
            picture.to_png(PngUse::Frame)
        };
        match self {
            Self::Depth => exr(*size, |pixel| {
                let depth = sightings[pixel].map_or(0.0, |seen| seen.depth);
                [depth, depth, depth, 1.0]
            }),
            Self::Normal => png(&|seen| (seen.normal * 127.5 + 128.0).extend(255.0).as_u8vec4().into()),
            Self::Id => png(&|seen| id_color(world.part(seen.owner))),
        }
    }
}

/// Multiplying by an odd number gives neighbouring ids unlike colours, and no two the same. Black is nothing.
pub fn id_color(part: Part) -> Pixel {
    const OF_A_MAP: i64 = 1 << 23;
    let number = match part {
        Part::Platform => OF_A_MAP - 1,
        Part::Object(id) => id + 1,
        Part::Ground => OF_A_MAP,
        Part::Placement(id) => OF_A_MAP + id + 1,
    };
    ((number as u32).wrapping_mul(0x9E_3779) << 8 | 0xFF).to_be_bytes()
}

fn exr(size: Size, pixel: impl Fn(usize) -> [f32; 4] + Sync) -> Vec<u8> {
    let width = size.width() as usize;
    let mut file = Cursor::new(Vec::new());
    let channels =
        SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixel(y * width + x)));
    let image = Image::from_encoded_channels(
        (width, size.height() as usize),
        exr::prelude::Encoding::SMALL_LOSSLESS,
        channels,
    );
    // Threads would write blocks in the order that they finish.
    image.write().non_parallel().to_buffered(&mut file).expect("a picture always encodes into memory");
    file.into_inner()
}

/// Which files each frame has.
#[derive(Clone, Debug)]
pub struct OutputSpec {
    is_linear: bool,
    /// Whether it has no next frame to be encoded during.
    is_single: bool,
    passes: Vec<Pass>,
}

pub struct RenderedFrame {
    pub picture: Picture,
    light: Option<Vec<[f32; 4]>>,
    /// The picture's, if it is already encoded.
    png: Option<Vec<u8>>,
    passes: Vec<(Pass, Vec<u8>)>,
}

impl OutputSpec {
    /// For frames that are named like `out`.
    pub fn new(out: &Path, passes: &[Pass], is_single: bool) -> Self {
        Self { is_single, is_linear: has_extension(out, "exr"), passes: passes.to_vec() }
    }

    pub fn is_linear(&self) -> bool {
        self.is_linear
    }

    /// Refuses a name that is probably a slip.
    pub fn check_name(&self, out: &Path) -> Result<(), Error> {
        if self.is_linear {
            Ok(())
        } else {
            Ok(files::check_png_name(out).map_err(|why| why.with_help("or in .exr, for linear light"))?)
        }
    }

    /// Refuses what can't be made of this world.
    pub fn check(&self, out: &Path, world: &World, has_overlays: bool) -> Result<(), Error> {
        match () {
            () if world.description.stage().is_some() && (self.is_linear || !self.passes.is_empty()) => {
                Err(world
                    .refusal("a stage's sprites have no light or depth, so .exr and --aov are for 3D worlds")
                    .into())
            }
            () if self.is_linear && has_overlays => {
                Err(unwritable(out, &"overlays are drawn on finished pictures, not on linear light").into())
            }
            () => Ok(()),
        }
    }

    pub fn files(&self, picture: &Path) -> Vec<PathBuf> {
        self.passes.iter().map(|pass| pass.beside(picture)).chain([picture.to_owned()]).collect()
    }

    pub fn draw(
        &self,
        world: &World,
        scene: &Scene,
        painter: &mut Painter,
        observer: &dyn Progress,
    ) -> RenderedFrame {
        let drawn = match self {
            Self { is_linear: true, .. } => {
                painter.paint_linear(scene, observer).map(|(picture, light)| (picture, Some(light), None))
            }
            Self { is_single: true, .. } => {
                overlap::paint(scene, painter, observer).map(|(picture, png)| (picture, None, png))
            }
            _ => painter.paint_observed(scene, observer).map(|picture| (picture, None, None)),
        };
        let (picture, light, png) = drawn.expect("nothing cancels it");
        let survey = (!self.passes.is_empty()).then(|| painter.survey(scene));
        let passes = survey
            .iter()
            .flat_map(|survey| self.passes.iter().map(|&pass| (pass, pass.encode(survey, world))))
            .collect();
        RenderedFrame { picture, light, png, passes }
    }
}

impl RenderedFrame {
    /// The picture comes last, so a frame that has one is whole.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        self.passes.iter().try_for_each(|(pass, bytes)| files::write_whole(&pass.beside(path), bytes))?;
        match (&self.light, &self.png) {
            (Some(light), _) => {
                Ok(files::write_whole(path, &exr(self.picture.size(), |pixel| light[pixel]))?)
            }
            (None, Some(png)) => Ok(files::write_whole(path, png)?),
            (None, None) => self.picture.save(path),
        }
    }
}
