//! Clipping the few triangles that pass behind the camera or leave the guard band.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::edges::GUARD_BAND;

/// Each plane adds at most one vertex, or several if rounding makes the polygon non-convex.
pub type Polygon = ArrayVec<DVec3, 16>;

/// Clips a triangle to the guard band (Sutherland-Hodgman). Points are homogeneous x, y and w.
///
/// The four planes meet at the eye, so they also remove everything behind it, and no near plane is needed.
pub fn to_guard_band(triangle: [DVec3; 3]) -> Polygon {
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y].map(|side| side.with_z(GUARD_BAND.into()));
    let cuts = |side: &DVec3| triangle.iter().any(|&corner| side.dot(corner) < 0.0);
    sides.into_iter().filter(cuts).fold(triangle.into_iter().collect(), |polygon: Polygon, side| {
        let mut kept = Polygon::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let corners = match (side.dot(from) >= 0.0, side.dot(to) >= 0.0) {
                (true, true) => [Some(from), None],
                (true, false) => [Some(from), Some(intersect(from, to, side))],
                (false, true) => [Some(intersect(to, from, side)), None],
                (false, false) => [None, None],
            };
            kept.extend(corners.into_iter().flatten().take(kept.remaining_capacity()));
        }
        kept
    })
}

/// Always interpolates from the inside vertex, so that two triangles that share the edge get the same point.
fn intersect(inside: DVec3, outside: DVec3, side: DVec3) -> DVec3 {
    inside + (outside - inside) * (side.dot(inside) / (side.dot(inside) - side.dot(outside)))
}
