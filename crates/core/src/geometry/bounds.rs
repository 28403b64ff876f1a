//! Axis-aligned bounding boxes in double precision.

use glam::{DMat3, DVec3};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The minimum corner.
    pub min: DVec3,
    /// The maximum corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that contains nothing, and the identity of [`Self::union`].
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box with this centre and half-extent.
    pub fn centered(center: DVec3, extent: DVec3) -> Self {
        Self { min: center - extent, max: center + extent }
    }

    /// The smallest box that contains all the points.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box that contains both boxes.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it contains no point, like [`Self::EMPTY`].
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    /// The midpoint of its corners.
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

    /// The bounds of this box under a linear map followed by a translation.
    pub fn transformed(self, linear: DMat3, translation: DVec3) -> Self {
        Self::centered(linear * self.center() + translation, linear.abs() * self.extent())
    }
}
