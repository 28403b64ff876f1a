//! The overlays that are lines and names: footprints, routes and regions' numbers.

use glam::{DVec2, DVec3};
use rayster_core::{Camera, Size};

use super::{MapOverlay, NPC, OBJECT, REGION, ROUTE};
use crate::draw2d::{Canvas, SHADE, arrow};
use crate::map::layout::{Placed, PlacementPose};
use crate::map::schema::{DefinitionKind, Overlay};
use crate::map::tiles::{Layer, Tile};

/// The projected width of a tile at a point, in pixels.
fn tile_width(point: DVec3, camera: &Camera, size: Size) -> f64 {
    let ends = camera.project_line([point, point + camera.axes.x_axis * Tile::SIDE], size);
    ends.map_or(0.0, |[from, to]| from.distance(to))
}

impl MapOverlay {
    pub(super) fn draw_lines(&self, canvas: &mut Canvas<'_>, camera: &Camera) {
        if self.shows(Overlay::Routes) {
            self.active().for_each(|(placed, _)| self.route(canvas, camera, placed));
        }
        if self.shows(Overlay::Footprints) {
            self.active().for_each(|(placed, pose)| footprint(canvas, camera, placed, pose));
        }
    }

    fn route(&self, canvas: &mut Canvas<'_>, camera: &Camera, placed: &Placed) {
        let size = canvas.0.size();
        let points: Vec<DVec3> = placed
            .path
            .iter()
            .map(|&(tile, layer)| self.layout.model_origin(placed.footprint_at(tile), layer))
            .collect();
        let mut lines: Vec<[DVec2; 2]> =
            points.windows(2).filter_map(|step| camera.project_line([step[0], step[1]], size)).collect();
        lines.extend(lines.last().map(|&last| arrow(last, 7.0)).into_iter().flatten());
        canvas.strokes(&lines, 2.0, ROUTE);
        if let Some(start) = points.first().and_then(|&start| camera.project(start, size)) {
            canvas.disc(start, 4.5, SHADE);
            canvas.disc(start, 3.5, ROUTE);
        }
    }

    /// Labels the regions and placements that are large enough on screen.
    pub(super) fn draw_names(&self, canvas: &mut Canvas<'_>, camera: &Camera) {
        let size = canvas.0.size();
        let mut label = |point: DVec3, min_width: f64, shift: DVec2, text: &dyn Fn() -> String, color| {
            if let Some(pixel) =
                camera.project(point, size).filter(|_| tile_width(point, camera, size) >= min_width)
            {
                canvas.label(pixel + shift, &text(), color);
            }
        };
        for region in self.layout.regions().filter(|_| self.shows(Overlay::Regions)) {
            let north = Tile { x: region.tiles().center().tile().x, ..region.tiles().north_east() };
            label(
                self.layout.point(north.center(), Layer::TERRAIN),
                1.2,
                DVec2::Y * 12.0,
                &|| region.to_string(),
                REGION,
            );
        }
        for (placed, pose) in self.active().filter(|_| self.shows(Overlay::Footprints)) {
            let side = pose.footprint.size().into_iter().fold(u64::MAX, u64::min) as f64;
            label(pose.center, 40.0 / side, DVec2::ZERO, &|| placed.id.to_string(), OBJECT);
        }
    }
}

/// Draws a footprint's outline, with a chevron on the side that the placement faces.
fn footprint(canvas: &mut Canvas<'_>, camera: &Camera, placed: &Placed, pose: &PlacementPose) {
    let [east, north] = pose.footprint.size().map(|tiles| tiles as f64 * Tile::SIDE / 2.0);
    let size = canvas.0.size();
    let half = DVec2::new(east, north);
    let point = |offset: DVec2| pose.center + DVec3::new(offset.x, 0.0, offset.y);
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|sign| point(half * DVec2::from(sign)));
    let mut lines: Vec<[DVec3; 2]> = corners.windows(2).map(|side| [side[0], side[1]]).collect();
    let width = tile_width(pose.center, camera, size);
    if width * half.min_element() / Tile::SIDE > 4.0 {
        let (sine, cosine) = libm::sincos(pose.bearing.degrees().to_radians());
        let ahead = DVec2::new(sine, cosine);
        let tip = ahead * (half / ahead.abs()).min_element();
        let arm_length = (half.min_element() * 0.6).min(Tile::SIDE * 0.8);
        lines.extend(
            [1.0, -1.0].map(|side| [point(tip), point(tip - (ahead + ahead.perp() * side) * arm_length)]),
        );
    }
    let lines: Vec<_> = lines.into_iter().filter_map(|line| camera.project_line(line, size)).collect();
    canvas.strokes(
        &lines,
        (width / 10.0).clamp(0.8, 1.8),
        if placed.role == DefinitionKind::Npc { NPC } else { OBJECT },
    );
}
