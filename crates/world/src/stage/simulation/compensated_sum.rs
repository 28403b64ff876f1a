//! Compensated summation, so that sub-pixel positions don't drift.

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
