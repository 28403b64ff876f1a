//! A panorama that surrounds the world: what it shows in a direction, and directions as dense as it is bright.

use std::f32::consts::{FRAC_1_PI, TAU};
use std::sync::Arc;

use glam::Vec3;

use crate::simd::{Float, Int, LANES, Simd, Vector};

/// Sampling works on cells of several texels, so that its tables stay in cache.
const MOST_CELLS: [usize; 2] = [512, 256];

/// An equirectangular image of linear light. Its middle is toward -Z, and its top is +Y.
#[derive(Debug)]
pub struct EnvironmentMap {
    size: [usize; 2],
    texels: Vec<[f32; 4]>,
    cells: [usize; 2],
    /// The cosine from +Y at the top of each row of cells, and at the bottom of the last.
    heights: Vec<f32>,
    /// Running shares of the light, from 0 to 1: over the rows, and over the cells of each row.
    rows: Vec<f32>,
    columns: Vec<Vec<f32>>,
}

/// Running sums from 0, divided by the last, and that total.
fn shares(weights: impl Iterator<Item = f64>) -> (Vec<f32>, f64) {
    let sums: Vec<f64> = [0.0]
        .into_iter()
        .chain(weights)
        .scan(0.0, |sum, weight| Some(*sum + weight).inspect(|next| *sum = *next))
        .collect();
    let total = sums[sums.len() - 1];
    (sums.iter().map(|sum| (sum / total) as f32).collect(), total)
}

/// The step of a table of shares that holds `random`, and how far along it that is.
#[inline(always)]
fn step(shares: &[f32], random: f32) -> (usize, f32) {
    let index = shares.partition_point(|&share| share <= random).clamp(1, shares.len() - 1) - 1;
    (index, (random - shares[index]) / (shares[index + 1] - shares[index]))
}

impl EnvironmentMap {
    /// From its texels in rows from the top. Light that is negative or not finite counts as none.
    pub fn new([width, height]: [usize; 2], texels: impl Iterator<Item = Vec3>) -> Self {
        let sound = |light: f32| if light.is_finite() { light.clamp(0.0, 1e18) } else { 0.0 };
        let texels: Vec<[f32; 4]> = texels.map(|texel| texel.map(sound).extend(0.0).into()).collect();
        let cells = [width.min(MOST_CELLS[0]), height.min(MOST_CELLS[1])];
        let heights: Vec<f32> = (0..=cells[1])
            .map(|row| libm::cos(std::f64::consts::PI * row as f64 / cells[1] as f64) as f32)
            .collect();
        // Filtering spreads a texel over its neighbours, so a cell counts theirs too.
        let span = |cell: usize, axis: usize, length: usize| {
            cell * length / cells[axis]..((cell + 1) * length).div_ceil(cells[axis]) + 2
        };
        let brightness = |column: usize, row: usize| {
            let rows = span(row, 1, height).map(|y| y.clamp(1, height) - 1);
            let all =
                rows.flat_map(|y| span(column, 0, width).map(move |x| y * width + (x + width - 1) % width));
            let (sum, count) = all.fold((0.0, 0.0), |(sum, count), at| {
                (sum + f64::from(texels[at].iter().sum::<f32>()), count + 1.0)
            });
            sum / count + 1e-30
        };
        let (columns, totals): (_, Vec<f64>) =
            (0..cells[1]).map(|row| shares((0..cells[0]).map(|column| brightness(column, row)))).unzip();
        let (rows, _) = shares(
            totals.iter().zip(heights.windows(2)).map(|(total, ends)| total * f64::from(ends[0] - ends[1])),
        );
        Self { size: [width, height], texels, cells, heights, rows, columns }
    }

    #[inline(always)]
    fn density(&self, column: usize, row: usize) -> f32 {
        let chance = (self.rows[row + 1] - self.rows[row])
            * (self.columns[row][column + 1] - self.columns[row][column]);
        chance * self.cells[0] as f32 / (TAU * (self.heights[row] - self.heights[row + 1]))
    }

    #[inline(always)]
    fn texel<S: Simd>(&self, index: Int<S>) -> Vector<S> {
        let indices = index.to_array();
        Vector::gather(
            index.simd(),
            #[inline(always)]
            |lane| self.texels[indices[lane] as usize],
        )
        .0
    }
}

/// A panorama in a world.
#[derive(Clone, Debug)]
pub struct Environment {
    /// The image.
    pub panorama: Arc<EnvironmentMap>,
    /// Multiplies its light.
    pub strength: f32,
    /// Turns about Y, from 0 to 1.
    pub turn: f32,
}

impl Environment {
    #[inline(always)]
    fn locate<S: Simd>(&self, Vector { x, y, z }: Vector<S>) -> [Float<S>; 2] {
        let across = (x.atan2(-z) * (1.0 / TAU) + (0.5 + self.turn)).fract();
        [across.clamp(0.0, 1.0), ((x * x + z * z).sqrt().atan2(y) * FRAC_1_PI).clamp(0.0, 1.0)]
    }

    /// The light from directions of any length.
    #[inline(always)]
    pub fn light<S: Simd>(&self, direction: Vector<S>) -> Vector<S> {
        let panorama = &*self.panorama;
        let [across, down] = self.locate(direction);
        let [width, height] = panorama.size.map(|side| side as i32);
        let x = across * width as f32 - 0.5;
        let y = down * height as f32 - 0.5;
        let left = x.floor().to_int();
        let top = y.floor().to_int();
        let (left, right) =
            (left.lt(0).select(left + width, left), left.lt(width - 1).select(left + 1, left + (1 - width)));
        let mut light = direction.simd().splat_vector(Vec3::ZERO);
        for (row, share) in [(top.max(0), 1.0 - y.fract()), ((top + 1).min(height - 1), y.fract())] {
            light += (panorama.texel(row * width + left) * (1.0 - x.fract())
                + panorama.texel(row * width + right) * x.fract())
                * share;
        }
        light * self.strength
    }

    /// How densely [`Self::sample`] picks these directions, for each unit of solid angle.
    #[inline(always)]
    pub fn density<S: Simd>(&self, direction: Vector<S>) -> Float<S> {
        let [across, down] = self.locate(direction);
        let [columns, rows] = self.panorama.cells;
        let columns = (across * columns as f32).to_int().min(columns as i32 - 1).to_array();
        let rows = (down * rows as f32).to_int().min(rows as i32 - 1).to_array();
        direction.simd().floats(std::array::from_fn(|lane| {
            self.panorama.density(columns[lane] as usize, rows[lane] as usize)
        }))
    }

    /// Unit directions, and their densities.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, [u, v]: [Float<S>; 2]) -> (Vector<S>, Float<S>) {
        let simd = u.simd();
        let panorama = &*self.panorama;
        let u = u.to_array();
        let v = v.to_array();
        let mut picks = [[0.0; 4]; LANES];
        for (lane, pick) in picks.iter_mut().enumerate() {
            let (row, down) = step(&panorama.rows, v[lane]);
            let (column, across) = step(&panorama.columns[row], u[lane]);
            let height = panorama.heights[row] + (panorama.heights[row + 1] - panorama.heights[row]) * down;
            *pick = [
                (column as f32 + across) / panorama.cells[0] as f32,
                height,
                panorama.density(column, row),
                0.0,
            ];
        }
        let [across, height, density, _] = simd.gather(
            #[inline(always)]
            |lane| picks[lane],
        );
        let (sine, cosine) = (across - (0.5 + self.turn)).sin_cos_of_turns();
        let radius = (1.0 - height * height).max(0.0).sqrt();
        (Vector::new(sine * radius, height, -cosine * radius), density)
    }
}
