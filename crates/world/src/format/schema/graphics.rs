//! The `graphics` block.

use rayster_core::{Size, ToneMap, TransferFunction};

use crate::format::record::{NOT_NEGATIVE, keywords, record};
use crate::format::values::AssetName;
use crate::format::{Color, Located, Method};
use crate::limits;

record! {
    pub struct Graphics {
        /// Whether objects block light.
        shadows: bool = true,
        /// False tests every triangle: the same picture, slowly.
        bvh: bool = true,
        /// Unless true, a white point light of power 500 sits at the camera. On a stage the default is true.
        disable_camera_light: Option<bool> = None,
        /// In a world with no light object, adds a white point light of power 600 at (2, 6, 0).
        extra_light: bool = false,
        /// How to find what the camera sees. `cpu` means `ray`.
        renderer: Located<RendererName> = Located::default(),
        /// Shown where nothing is hit. With alpha under 255 the picture is transparent there.
        background: Color = Color::BLACK,
        /// Light that reaches every surface.
        ambient: f64 = 0.1 => NOT_NEGATIVE,
        /// Multiplies every light.
        exposure: f64 = 0.05 => NOT_NEGATIVE,
        /// How bright light is brought into range.
        tone_map: ToneMap = ToneMap::Soft,
        /// Whether colours are decoded from sRGB before they are lit.
        linear_light: bool = true,
        /// Points on an area light for each pixel.
        light_samples: u32 = 16 => 1.0..=limits::LIGHT_SAMPLES.into(),
        /// The most reflections, refractions and diffuse bounces on one path.
        bounces: u32 = 6 => 0.0..=limits::BOUNCES.into(),
        /// A panorama in `textures/` that is the background, and in `path` gives light in place of `ambient`.
        environment: AssetName = AssetName::default(),
        /// Multiplies the panorama's light.
        environment_strength: f64 = 1.0 => 0.0..=1e12,
        /// Turns the panorama about Y, in radians.
        environment_rotation: f64 = 0.0,
        /// The picture's width and height.
        size: Size = Size::clamped(1280, 720),
        /// Samples in each pixel.
        samples: u32 = 4 => 1.0..=limits::SAMPLES.into(),
    }
}

impl Graphics {
    pub fn encoding(&self) -> TransferFunction {
        if self.linear_light { TransferFunction::Srgb } else { TransferFunction::Identity }
    }
}

keywords!(ToneMap { "soft" => Soft, "reinhard" => Reinhard, "none" => Clamp });

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RendererName {
    #[default]
    Ray,
    Raster,
    Path,
    /// Other engines' worlds ask for this.
    Gpu,
}
keywords!(RendererName { "ray" => Ray, "raster" => Raster, "path" => Path, "cpu" => Ray, "gpu" => Gpu });

impl RendererName {
    pub fn method(self) -> Method {
        match self {
            Self::Ray | Self::Gpu => Method::Ray,
            Self::Raster => Method::Raster,
            Self::Path => Method::Path,
        }
    }
}
