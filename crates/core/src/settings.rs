//! How a frame is drawn.

use std::ops::Range;

use glam::Vec3;
use shaders_cpu::color::{ToneMap, TransferFunction};
use shaders_cpu::simd::Isa;

use crate::error::{SceneError, require_finite, require_within};
use crate::image::Size;
use crate::limits;

/// A way of finding what the camera sees, together with an integrator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pipeline {
    /// Camera rays through the BVH, with direct light and perfect reflections (Whitted 1980).
    Ray,
    /// The same picture, with camera rays replaced by a rasterizer.
    Raster,
    /// Path tracing, for global illumination.
    Path,
}

/// Consecutive samples of each pixel, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleRange {
    /// The first sample.
    pub start: u32,
    /// One past the last.
    pub end: u32,
}

/// Everything that a frame depends on besides the scene and the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderSettings {
    /// The frame's width and height.
    pub size: Size,
    /// Samples in each pixel.
    pub samples: u32,
    /// Draws only these of the `samples`, for progressive rendering. A sample is the same in any range, so the
    /// linear planes of consecutive ranges, weighted by their lengths, average to that of the whole.
    pub sample_range: Option<SampleRange>,
    /// The renderer.
    pub pipeline: Pipeline,
    /// Whether lights cast shadows.
    pub shadows: bool,
    /// Tests every ray against every triangle. The picture is the same; this is for checking the BVH.
    pub exhaustive: bool,
    /// The colour where nothing is hit: linear, and not premultiplied.
    pub background: Vec3,
    /// Its opacity, from 0 to 1.
    pub background_alpha: f32,
    /// Radiance that reaches every surface from all sides.
    pub ambient: f32,
    /// Points on an area light for each pixel, under `Ray` and `Raster`.
    pub light_samples: u32,
    /// The most reflections, refractions and diffuse bounces on one path.
    pub bounces: u32,
    /// Maps radiance to the range of the colour plane. The linear plane ignores it.
    pub tone_map: ToneMap,
    /// Encodes the colour plane's bytes.
    pub transfer: TransferFunction,
    /// The instruction set. It never changes a byte.
    pub isa: Isa,
}

impl RenderSettings {
    /// One ray-traced sample in each pixel, with shadows, on black, encoded as sRGB.
    pub fn new(size: Size) -> Self {
        Self {
            size,
            samples: 1,
            sample_range: None,
            pipeline: Pipeline::Ray,
            shadows: true,
            exhaustive: false,
            background: Vec3::ZERO,
            background_alpha: 1.0,
            ambient: 0.1,
            light_samples: 16,
            bounces: 6,
            tone_map: ToneMap::Soft,
            transfer: TransferFunction::Srgb,
            isa: Isa::best(),
        }
    }

    /// The numbers of the samples that are drawn.
    pub(crate) fn drawn_samples(&self) -> Range<usize> {
        self.sample_range.map_or(0..self.samples as usize, |range| range.start as usize..range.end as usize)
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require_within("settings.samples", self.samples, 1..=limits::SAMPLES)?;
        if let Some(SampleRange { start, end }) = self.sample_range {
            require_within("settings.sample_range.end", end, 1..=self.samples)?;
            require_within("settings.sample_range.start", start, 0..=end - 1)?;
        }
        require_within("settings.light_samples", self.light_samples, 1..=limits::LIGHT_SAMPLES)?;
        require_within("settings.bounces", self.bounces, 0..=limits::BOUNCES)?;
        require_finite("settings.background", self.background.is_finite())?;
        require_within("settings.background_alpha", self.background_alpha, 0.0..=1.0)?;
        require_within("settings.ambient", self.ambient, 0.0..=f32::MAX)
    }
}
