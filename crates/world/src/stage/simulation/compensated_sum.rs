//! Compensated summation, so that sub-pixel positions don't drift, and their rounding to pixels.

use glam::DVec3;

/// A running sum that also accumulates the rounding error of each addition (Knuth's two-sum).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompensatedSum {
    sum: DVec3,
    error: DVec3,
}

impl CompensatedSum {
    pub(crate) fn new(start: DVec3) -> Self {
        Self { sum: start, error: DVec3::ZERO }
    }

    pub(crate) fn add(&mut self, step: DVec3) {
        let sum = self.sum + step;
        let applied_step = sum - self.sum;
        self.error += (self.sum - (sum - applied_step)) + (step - applied_step);
        self.sum = sum;
    }

    pub(crate) fn get(&self) -> DVec3 {
        self.sum + self.error
    }

    pub(crate) fn set(&mut self, axis: usize, value: f64) {
        self.sum[axis] = value;
        self.error[axis] = 0.0;
    }
}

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
/// // Coming closer moves a thing down the screen, and jumping moves it up.
/// assert_eq!(rayster::stage_to_screen([100.75, 20.0, 150.0], [10.0, 0.0]), [90, 130]);
/// assert_eq!(rayster::stage_to_screen([-3.5, 0.0, 0.0], [0.0, 0.0]), [-4, 0]);
/// ```
pub fn stage_to_screen([x, y, z]: [f64; 3], scroll: [f64; 2]) -> [i64; 2] {
    [floor(x - scroll[0]) as i64, floor(z - y - scroll[1]) as i64]
}
