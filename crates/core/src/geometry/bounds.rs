//! Boxes on the world's axes, in double precision.

use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn centered(center: DVec3, extent: DVec3) -> Self {
        Self { min: center - extent, max: center + extent }
    }

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub fn center(self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the size.
    pub fn extent(self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    /// The least power of two above half its longest side. Dividing by it is exact.
    pub fn power_of_two_size(self) -> f64 {
        libm::scalbn(1.0, libm::frexp(self.extent().max_element().max(1e-30)).1)
    }

    /// The box around this one after it is mapped and then moved.
    pub fn transformed(self, linear: DMat3, translation: DVec3) -> Self {
        Self::centered(linear * self.center() + translation, linear.abs() * self.extent())
    }
}
