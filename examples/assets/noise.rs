//! Repeatable noise.

use glam::{DVec2, IVec2};

/// A number from 0 to 1 for each cell.
pub fn hash(cell: IVec2, seed: u32) -> f64 {
    let mut bits =
        (cell.x as u32).wrapping_mul(0x9E37_79B1) ^ (cell.y as u32).wrapping_mul(0x85EB_CA77) ^ seed;
    for multiplier in [0x7FEB_352D_u32, 0x846C_A68B] {
        bits = (bits ^ bits >> 15).wrapping_mul(multiplier);
    }
    f64::from(bits >> 8) / f64::from(1 << 24)
}

/// Cloudy noise from 0 to 1 that repeats over the unit square, with `cells` of its coarsest blobs each way.
pub fn clouds(point: DVec2, cells: IVec2, seed: u32) -> f64 {
    let octave = |level: u32| {
        let cells = cells << level;
        let position = point * cells.as_dvec2();
        let corner = position.floor().as_ivec2();
        let within = position - position.floor();
        let eased = within * within * (3.0 - 2.0 * within);
        let at = |x: i32, y: i32| hash((corner + IVec2::new(x, y)).rem_euclid(cells), seed + level);
        let row = |y: i32| at(0, y) + (at(1, y) - at(0, y)) * eased.x;
        (row(0) + (row(1) - row(0)) * eased.y) / f64::from(2 << level)
    };
    (0..4).map(octave).sum::<f64>() * 16.0 / 15.0
}
