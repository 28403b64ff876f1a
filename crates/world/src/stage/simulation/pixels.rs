//! Rounding positions to pixels.

/// The tolerance of comparisons with pixel and platform edges, since decimals such as 0.1 are inexact in binary.
pub(crate) const EPSILON: f64 = 1e-9;

/// Rounds down, treating a value within [`EPSILON`] below an integer as that integer.
pub(crate) fn floor(value: f64) -> f64 {
    (value + EPSILON).floor()
}

/// The pixel at which a stage draws a position, when the point `scroll` of the level is at its top left.
///
/// X runs right, Y up from the ground, and Z out of the screen. A pixel too far away for an `i64` is
/// given as the furthest that fits.
///
/// ```
/// # use rayster_world::stage::simulation::stage_to_screen;
/// // Coming closer moves a thing down the screen, and jumping moves it up.
/// assert_eq!(stage_to_screen([100.75, 20.0, 150.0], [10.0, 0.0]), [90, 130]);
/// assert_eq!(stage_to_screen([-3.5, 0.0, 0.0], [0.0, 0.0]), [-4, 0]);
/// ```
pub fn stage_to_screen([x, y, z]: [f64; 3], scroll: [f64; 2]) -> [i64; 2] {
    [floor(x - scroll[0]) as i64, floor(z - y - scroll[1]) as i64]
}
