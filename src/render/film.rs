//! Averaging a tile's samples, and turning the result into bytes.

use shaders_cpu::lanes::{Float, LANES, Simd, Vector};

use crate::base::picture::Pixel;
use crate::scene::{PACKET, Packet, Settings};

/// Displayed colour, multiplied by its alpha.
#[derive(Clone, Copy)]
pub struct Premultiplied<S: Simd> {
    pub color: Vector<S>,
    pub alpha: Float<S>,
}

/// A tile's rows in each plane of the picture.
pub struct Planes<'a> {
    pub pixels: Vec<&'a mut [Pixel]>,
    /// No rows, unless it is wanted.
    pub z: Vec<&'a mut [f32]>,
}

pub struct Film<'a, 'picture, S: Simd> {
    settings: &'a Settings,
    planes: Planes<'picture>,
    /// The sum of the samples so far, for each packet. A single sample needs none.
    sums: Vec<Premultiplied<S>>,
}

impl<'a, 'picture, S: Simd> Film<'a, 'picture, S> {
    pub fn new(settings: &'a Settings, planes: Planes<'picture>) -> Self {
        Self { settings, planes, sums: Vec::new() }
    }

    pub fn wants_z(&self) -> bool {
        !self.planes.z.is_empty()
    }

    #[inline(always)]
    pub fn record_z(&mut self, packet: Packet, z: Float<S>) {
        scatter(&mut self.planes.z, packet, z.to_array());
    }

    /// Adds one sample to the tile's `number`th packet. Samples must come in order; the last one is developed.
    #[inline(always)]
    pub fn expose(&mut self, sample: usize, number: usize, packet: Packet, mut light: Premultiplied<S>) {
        if sample > 0 {
            let sum = &self.sums[number];
            light = Premultiplied { color: sum.color + light.color, alpha: sum.alpha + light.alpha };
        }
        match sample {
            _ if sample + 1 == self.settings.samples as usize => self.develop(packet, light),
            0 => self.sums.push(light),
            _ => self.sums[number] = light,
        }
    }

    #[inline(always)]
    fn develop(&mut self, packet: Packet, Premultiplied { color, alpha }: Premultiplied<S>) {
        let simd = alpha.simd();
        let per_sample = 1.0 / self.settings.samples as f32;
        let (color, alpha) = if self.settings.background_alpha < 1.0 {
            let straight =
                alpha.gt(0.0).select(color * (1.0 / alpha), simd.splat_vector(self.settings.background));
            (straight, ((alpha * per_sample).clamp(0.0, 1.0) * 255.0 + 0.5).to_int())
        } else {
            (color * per_sample, simd.splat_int(255))
        };
        scatter(
            &mut self.planes.pixels,
            packet,
            self.settings.encoding.pack(color, alpha).to_array().map(i32::to_le_bytes),
        );
    }
}

/// Writes those of a packet's lanes that are within the picture.
#[inline(always)]
fn scatter<T: Copy>(rows: &mut [&mut [T]], packet: Packet, lanes: [T; LANES]) {
    const SIDE: usize = PACKET as usize;
    let (left, top) = (packet.column as usize * SIDE, packet.row as usize * SIDE);
    for (row, lanes) in rows[top..].iter_mut().zip(lanes.as_chunks::<SIDE>().0) {
        match row[left..].first_chunk_mut() {
            Some(whole) => *whole = *lanes,
            None => row[left..].iter_mut().zip(lanes).for_each(|(target, lane)| *target = *lane),
        }
    }
}
