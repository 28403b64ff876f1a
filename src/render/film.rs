//! Averaging a tile's samples, and turning the result into bytes.

use glam::DVec3;
use shaders_cpu::lanes::{Float, LANES, Simd, Vector};

use super::tiling::Rows;
use crate::base::picture::Pixel;
use crate::bvh::RayHit16;
use crate::scene::{Packet, Settings};

/// Displayed colour, multiplied by its alpha.
#[derive(Clone, Copy)]
pub struct Premultiplied<S: Simd> {
    pub color: Vector<S>,
    pub alpha: Float<S>,
}

/// A tile's rows in each plane of the picture.
pub struct Planes<'a> {
    pub pixels: Rows<'a, Pixel>,
    pub z: Rows<'a, f32>,
    /// Premultiplied, and not encoded.
    pub linear: Rows<'a, [f32; 4]>,
}

pub struct Film<'a, 'picture, S: Simd> {
    settings: &'a Settings,
    samples: usize,
    planes: Planes<'picture>,
    /// The sum of the samples so far, for each packet. A single sample needs none.
    sums: Vec<Premultiplied<S>>,
    /// A bit for each packet that has shown more than the background, and the pixels of any other.
    covered: u128,
    bare: Option<[Pixel; LANES]>,
}

impl<'a, 'picture, S: Simd> Film<'a, 'picture, S> {
    pub fn new(settings: &'a Settings, samples: usize, planes: Planes<'picture>) -> Self {
        Self { settings, samples, planes, sums: Vec::new(), covered: 0, bare: None }
    }

    #[inline(always)]
    pub fn record_z(&mut self, packet: Packet, RayHit16 { rays, hits, .. }: &RayHit16<S>, eye: DVec3) {
        if self.planes.z.is_wanted() {
            let z = rays.at(hits.distance).z + eye.z as f32;
            self.planes
                .z
                .scatter(packet, hits.found().select(z, z.simd().splat(f32::NEG_INFINITY)).to_array());
        }
    }

    /// Adds one sample to the tile's `number`th packet. Samples must come in order; the last one is developed.
    #[inline(always)]
    pub fn add_sample(
        &mut self,
        sample: usize,
        number: usize,
        packet: Packet,
        light: &Premultiplied<S>,
        is_covered: bool,
    ) {
        self.covered |= u128::from(is_covered) << number;
        let mut light = *light;
        if sample > 0 {
            let sum = &self.sums[number];
            light = Premultiplied { color: sum.color + light.color, alpha: sum.alpha + light.alpha };
        }
        match sample {
            _ if sample + 1 == self.samples => {
                if self.planes.linear.is_wanted() {
                    let color = light.color * (1.0 / self.samples as f32);
                    let alpha = (light.alpha / self.samples as f32).to_array();
                    self.planes.linear.scatter(
                        packet,
                        std::array::from_fn(|lane| color.lane(lane).extend(alpha[lane]).into()),
                    );
                }
                let is_bare = self.covered >> number & 1 == 0;
                let pixels = match self.bare {
                    Some(pixels) if is_bare => pixels,
                    _ => self.resolve(light),
                };
                if is_bare {
                    self.bare = Some(pixels);
                }
                self.planes.pixels.scatter(packet, pixels);
            }
            0 => self.sums.push(light),
            _ => self.sums[number] = light,
        }
    }

    #[inline(always)]
    fn resolve(&mut self, Premultiplied { color, alpha }: Premultiplied<S>) -> [Pixel; LANES] {
        let simd = alpha.simd();
        let per_sample = 1.0 / self.samples as f32;
        let (color, alpha) = if self.settings.background_alpha < 1.0 {
            let straight =
                alpha.gt(0.0).select(color * (1.0 / alpha), simd.splat_vector(self.settings.background));
            (straight, ((alpha * per_sample).clamp(0.0, 1.0) * 255.0 + 0.5).to_int())
        } else {
            (color * per_sample, simd.splat_int(255))
        };
        self.settings.encoding.pack(color, alpha).to_array().map(i32::to_le_bytes)
    }
}
