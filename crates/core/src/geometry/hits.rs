//! The hit record that both the ray tracer and the rasterizer produce.

use shaders_cpu::simd::{Float, Int, Mask, Simd};

/// The closest hits of sixteen rays.
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// An index into the scene's instances, or [`Hits::NOTHING`].
    pub instance: Int<S>,
    pub primitive: Int<S>,
    /// The hit's t, or `t_max` for a miss. It only orders hits: shading recomputes the exact point.
    pub distance: Float<S>,
}

impl<S: Simd> Hits<S> {
    /// The index for a miss. It exceeds any real index, so a hit wins a tie with it.
    pub const NOTHING: i32 = i32::MAX;

    /// Misses up to `t_max`.
    #[inline(always)]
    pub fn none(t_max: Float<S>) -> Self {
        let nothing = t_max.simd().splat_int(Self::NOTHING);
        Self { instance: nothing, primitive: nothing, distance: t_max }
    }

    /// The lanes in which `self` is closer than `other`. Ties go to the lower instance index.
    #[inline(always)]
    pub fn is_before(&self, other: &Self) -> Mask<S> {
        self.distance.lt(other.distance) | self.distance.eq(other.distance) & self.instance.lt(other.instance)
    }

    /// Takes the hits of `other` in those of `lanes` where they are closer.
    #[inline(always)]
    pub fn take_nearer(&mut self, other: &Self, lanes: Mask<S>) {
        let nearer = lanes & other.is_before(self);
        nearer.assign(&mut self.instance, other.instance);
        nearer.assign(&mut self.primitive, other.primitive);
        nearer.assign(&mut self.distance, other.distance);
    }

    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        self.instance.lt(Self::NOTHING)
    }
}
