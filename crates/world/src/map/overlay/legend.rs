//! The legend and the compass.

use glam::{DVec2, DVec3, IVec2};
use rayster_core::{Camera, Pixel};

use super::tints::is_hatched;
use super::{BLOCKED, BLOCKED_ELSEWHERE, GRID, NPC, OBJECT, RANGE, REGION, ROUTE};
use crate::draw2d::{Canvas, Corner, SHADE, WHITE, arrow};
use crate::map::schema::Overlay;

#[derive(Clone, Copy)]
enum Swatch {
    Line,
    Outline,
    Hatch { rises: bool },
    Solid,
}

const ENTRIES: [(Overlay, Swatch, Pixel, &str); 8] = [
    (Overlay::Grid, Swatch::Line, GRID, "tile"),
    (Overlay::Regions, Swatch::Line, REGION, "region"),
    (Overlay::Footprints, Swatch::Outline, OBJECT, "object"),
    (Overlay::Footprints, Swatch::Outline, NPC, "npc"),
    (Overlay::Blocked, Swatch::Hatch { rises: true }, BLOCKED, "blocked"),
    (Overlay::Blocked, Swatch::Hatch { rises: false }, BLOCKED_ELSEWHERE, "other layer"),
    (Overlay::Range, Swatch::Solid, RANGE, "in range"),
    (Overlay::Routes, Swatch::Line, ROUTE, "route"),
];

pub(crate) fn draw(canvas: &mut Canvas<'_>, shown: &[Overlay]) {
    const SWATCH: IVec2 = IVec2::new(14, 12);
    let entries: Vec<_> = ENTRIES.iter().filter(|entry| shown.contains(&entry.0)).collect();
    if entries.is_empty() {
        return;
    }
    let text: String = entries.iter().map(|(.., name)| format!("   {name}\n")).collect();
    let panel = canvas.panel(&text, Corner::BottomRight, SHADE);
    for (row, &&(_, swatch, color, _)) in entries.iter().enumerate() {
        for at in (0..SWATCH.y).flat_map(|y| (0..SWATCH.x).map(move |x| IVec2::new(x, y))) {
            let is_filled = match swatch {
                Swatch::Line => at.y / 2 == SWATCH.y / 4,
                Swatch::Outline => at.min(SWATCH - 1 - at).min_element() < 2,
                Swatch::Hatch { rises } => is_hatched(at, rises),
                Swatch::Solid => true,
            };
            canvas.blend_pixel(panel.cell(0, row) + at + IVec2::Y * 3, color, f64::from(is_filled));
        }
    }
}

/// Draws arrows for north and east as they appear on the ground in front of the camera.
pub(crate) fn compass(canvas: &mut Canvas<'_>, camera: &Camera) {
    const RADIUS: f64 = 38.0;
    let center = DVec2::new(f64::from(canvas.size().x) - RADIUS - 8.0, RADIUS + 8.0);
    let right = camera.axes.x_axis.with_y(0.0).normalize_or(DVec3::X);
    let screen_down = (camera.axes.y_axis - camera.forward())
        .with_y(0.0)
        .reject_from(right)
        .normalize_or(right.cross(DVec3::Y));
    canvas.disc(center, RADIUS, SHADE);
    for (direction, letter, color) in [(DVec3::X, "E", WHITE), (DVec3::Z, "N", [255, 90, 80, 255])] {
        let direction = DVec2::new(direction.dot(right), direction.dot(screen_down));
        canvas.strokes(&arrow([center - direction * 12.0, center + direction * 19.0], 6.0), 2.0, color);
        canvas.text((center + direction * 29.0).as_ivec2() - crate::draw2d::GLYPH / 2, letter, color);
    }
}
