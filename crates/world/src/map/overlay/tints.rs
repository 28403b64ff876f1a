//! The overlays that cover tiles. They are evaluated for each pixel, so they follow slopes and decks.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;
use rayster_core::{Camera, Frame, Image, Pixel};

use super::{BLOCKED, BLOCKED_ELSEWHERE, GRID, MapOverlay, RANGE, REGION};
use crate::draw2d::blend;
use crate::map::layout::Grid;
use crate::map::schema::{DefinitionKind, Overlay};
use crate::map::tiles::{Layer, Position, Region, Tile};

/// The ground at one pixel.
struct GroundSample {
    pixel: IVec2,
    point: DVec3,
    /// The pixel's footprint on the ground along x and z, in tiles.
    span: DVec2,
}

impl GroundSample {
    fn at(pixel: IVec2, camera: &Camera, ground: &Frame) -> Option<Self> {
        let [x, y] = pixel.as_uvec2().to_array();
        ground.id.as_ref()?.get(x, y).filter(|&id| id != -1)?;
        let center = pixel.as_dvec2() + 0.5;
        let normal = DVec3::from(ground.normal.as_ref()?.get(x, y)?.map(f64::from));
        let depth = f64::from(ground.depth.as_ref()?.get(x, y)?);
        let point = camera.unproject(center, depth, ground.size);
        let along = camera.unproject(center, depth + 1.0, ground.size) - point;
        let [across, down] = [DVec2::X, DVec2::Y].map(|step| {
            let shift = camera.unproject(center + step, depth, ground.size) - point;
            (shift - along * (shift.dot(normal) / along.dot(normal))).xz()
        });
        let span = (across * across + down * down).map(f64::sqrt).max(DVec2::splat(1e-9)) / Tile::SIDE;
        Some(Self { pixel, point, span })
    }

    /// The offset, in tiles, to the nearest lines of a grid whose cells are `tiles` wide.
    fn offset_to_lines(&self, tiles: f64) -> DVec2 {
        let cell = (self.point.xz() / Tile::SIDE + 0.5) / tiles;
        (cell.round() - cell) * tiles
    }

    /// The pixel's coverage by such lines, `width` pixels wide. They fade out with distance to avoid aliasing.
    fn line_coverage(&self, tiles: f64, width: f64) -> f64 {
        let coverage = (width / 2.0 + 0.5 - self.offset_to_lines(tiles).abs() / self.span).min(DVec2::ONE);
        (coverage.max(DVec2::ZERO) * (tiles / self.span / 3.0 - 0.7).min(DVec2::ONE)).max_element()
    }
}

/// Whether a pixel is on a diagonal stripe that rises or falls.
pub(crate) fn is_hatched(pixel: IVec2, rises: bool) -> bool {
    (pixel.x + if rises { pixel.y } else { -pixel.y }).rem_euclid(6) < 2
}

impl MapOverlay {
    pub(super) fn tint(&self, picture: &mut Image, camera: &Camera, ground: &Frame) {
        let mut in_range: Grid<bool> = self.layout.grid();
        for (placed, _) in self
            .active()
            .filter(|(placed, _)| placed.role == DefinitionKind::Object && self.shows(Overlay::Range))
        {
            in_range.update(placed.footprint.grown(placed.interact_distance as i32), |tile| *tile = true);
        }
        picture.pixels_mut().par_chunks_mut(ground.size.width() as usize).enumerate().for_each(|(y, row)| {
            for (x, pixel) in (0..).zip(row) {
                if let Some(sample) = GroundSample::at(IVec2::new(x, y as i32), camera, ground) {
                    self.tint_pixel(pixel, &sample, &in_range);
                }
            }
        });
    }

    fn tint_pixel(&self, pixel: &mut Pixel, sample: &GroundSample, in_range: &Grid<bool>) {
        let tile = Position::under(sample.point).tile();
        if in_range.get(tile) == Some(true) {
            let gap = sample.offset_to_lines(1.0);
            let beyond = [tile.moved(gap.x.signum() as i32, 0), tile.moved(0, gap.y.signum() as i32)];
            let is_border = (0..2).any(|axis| {
                gap[axis].abs() < sample.span[axis] * 1.2 && in_range.get(beyond[axis]) != Some(true)
            });
            blend(pixel, RANGE, if is_border { 0.9 } else { 0.28 });
        }
        if let Some(mask) =
            self.layout.mask(tile).filter(|mask| mask.bits() != 0 && self.shows(Overlay::Blocked))
        {
            let layer: Layer = self.layout.layer_at(sample.point);
            if mask.blocks(layer) {
                blend(pixel, BLOCKED, if is_hatched(sample.pixel, true) { 1.0 } else { 0.35 });
            }
            if mask.with(layer, false).bits() != 0 && is_hatched(sample.pixel, false) {
                blend(pixel, BLOCKED_ELSEWHERE, 1.0);
            }
        }
        if self.shows(Overlay::Grid) {
            blend(pixel, GRID, sample.line_coverage(1.0, 1.0));
        }
        if self.shows(Overlay::Regions) {
            blend(pixel, REGION, sample.line_coverage(Region::TILES.into(), 2.5));
        }
    }
}
