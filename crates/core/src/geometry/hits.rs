//! The answer to "what is at this sample?", which the ray tracer and the rasterizer both give.

use shaders_cpu::simd::{Float, Int, Mask, Simd};

#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// An index into the scene's instances, or [`Hits::NOTHING`].
    pub instance: Int<S>,
    pub primitive: Int<S>,
    /// Only good for ordering hits. Shading finds the exact point anew.
    pub distance: Float<S>,
}

impl<S: Simd> Hits<S> {
    /// Larger than any index, so that whatever is hit wins a tie with it.
    pub const NOTHING: i32 = i32::MAX;

    /// No hit as far as `t_max`.
    #[inline(always)]
    pub fn none(t_max: Float<S>) -> Self {
        let nothing = t_max.simd().splat_int(Self::NOTHING);
        Self { instance: nothing, primitive: nothing, distance: t_max }
    }

    /// Where these hits are the nearer, or are as near and come earlier in the file.
    #[inline(always)]
    pub fn is_before(&self, other: &Self) -> Mask<S> {
        self.distance.lt(other.distance) | self.distance.eq(other.distance) & self.instance.lt(other.instance)
    }

    #[inline(always)]
    /// Takes those of `lanes` in which `other` comes first.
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
