//! Sixteen integers.

use super::{Broadcast, Float, LANES, Mask, Select, Simd, operator};

/// Sixteen `i32`s. Arithmetic wraps, and `>>` keeps the sign.
#[derive(Clone, Copy)]
pub struct Int<S: Simd> {
    pub(super) simd: S,
    pub(super) raw: S::Words,
}

impl<S: Simd> Int<S> {
    #[inline(always)]
    fn with(self, raw: S::Words) -> Self {
        Self { simd: self.simd, raw }
    }

    /// The token that these lanes were made with.
    #[inline(always)]
    pub fn simd(self) -> S {
        self.simd
    }

    /// The lanes in order.
    #[inline(always)]
    pub fn to_array(self) -> [i32; LANES] {
        bytemuck::cast(self.raw)
    }

    /// The floats that have these bits.
    #[inline(always)]
    pub fn as_float_bits(self) -> Float<S> {
        Float { simd: self.simd, raw: self.raw }
    }

    /// The nearest floats.
    #[inline(always)]
    pub fn to_float(self) -> Float<S> {
        Float { simd: self.simd, raw: self.simd.convert_i32(self.raw) }
    }

    /// The lane-wise minimum.
    #[inline(always)]
    pub fn min(self, other: impl Broadcast<S, Self>) -> Self {
        self.with(self.simd.min_i32(self.raw, other.broadcast(self.simd).raw))
    }

    /// The lane-wise maximum.
    #[inline(always)]
    pub fn max(self, other: impl Broadcast<S, Self>) -> Self {
        self.with(self.simd.max_i32(self.raw, other.broadcast(self.simd).raw))
    }

    /// Treats `self` as a table, and looks up the low four bits of each `index`.
    #[inline(always)]
    pub fn permute(self, index: Self) -> Self {
        self.with(self.simd.permute(self.raw, index.raw))
    }

    /// The value in the first lane of `lanes`, which must not be empty.
    #[inline(always)]
    pub fn first(self, lanes: Mask<S>) -> i32 {
        self.to_array()[lanes.bits().trailing_zeros() as usize % LANES]
    }

    /// Where `self < other`.
    #[inline(always)]
    pub fn lt(self, other: impl Broadcast<S, Self>) -> Mask<S> {
        Mask { simd: self.simd, raw: self.simd.lt_i32(self.raw, other.broadcast(self.simd).raw) }
    }

    /// Where `self > other`.
    #[inline(always)]
    pub fn gt(self, other: impl Broadcast<S, Self>) -> Mask<S> {
        Mask { simd: self.simd, raw: self.simd.lt_i32(other.broadcast(self.simd).raw, self.raw) }
    }

    /// Where `self == other`.
    #[inline(always)]
    pub fn eq(self, other: impl Broadcast<S, Self>) -> Mask<S> {
        Mask { simd: self.simd, raw: self.simd.eq_i32(self.raw, other.broadcast(self.simd).raw) }
    }
}

operator! { Int, i32, splat_int:
    Add add AddAssign add_assign => add_i32,
    Sub sub SubAssign sub_assign => sub_i32,
    Mul mul MulAssign mul_assign => mul_i32,
    BitAnd bitand BitAndAssign bitand_assign => and_i32,
    BitOr bitor BitOrAssign bitor_assign => or_i32,
    BitXor bitxor BitXorAssign bitxor_assign => xor_i32,
    Shl shl ShlAssign shl_assign => shl_i32,
    Shr shr ShrAssign shr_assign => shr_i32,
}

impl<S: Simd> Broadcast<S, Self> for Int<S> {
    #[inline(always)]
    fn broadcast(self, _: S) -> Self {
        self
    }
}

impl<S: Simd> Broadcast<S, Int<S>> for i32 {
    #[inline(always)]
    fn broadcast(self, simd: S) -> Int<S> {
        simd.splat_int(self)
    }
}

impl<S: Simd> Select<S> for Int<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        yes.with(mask.simd.blend(mask.raw, yes.raw, no.raw))
    }

    #[inline(always)]
    fn assign(&mut self, mask: Mask<S>, value: Self) {
        self.raw = mask.simd.overwrite(mask.raw, value.raw, self.raw);
    }
}
