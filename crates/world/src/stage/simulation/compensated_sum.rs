//! Sub-pixel positions that never drift, and the rounding that draws them.

use glam::DVec3;

/// A running sum that keeps what each addition rounds away (Knuth's two-sum).
#[derive(Clone, Copy, Debug, Default)]
pub struct CompensatedSum {
    sum: DVec3,
    error: DVec3,
}

impl CompensatedSum {
    pub fn new(start: DVec3) -> Self {
        Self { sum: start, error: DVec3::ZERO }
    }

    pub fn add(&mut self, step: DVec3) {
        let sum = self.sum + step;
        let applied_step = sum - self.sum;
        self.error += (self.sum - (sum - applied_step)) + (step - applied_step);
        self.sum = sum;
    }

    pub fn get(&self) -> DVec3 {
        self.sum + self.error
    }

    pub fn set(&mut self, axis: usize, value: f64) {
        self.sum[axis] = value;
        self.error[axis] = 0.0;
    }
}

/// Decimals such as 0.1 have no exact binary form, so what is this close to a mark counts as on it.
pub const EPSILON: f64 = 1e-9;

pub fn floor(value: f64) -> f64 {
    (value + EPSILON).floor()
}

/// The pixel at which a stage draws a position, when the point `scroll` of the level is at its top left.
///
/// X runs right, Y up from the ground, and Z toward the viewer. A pixel too far away for an `i64` is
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
