//! Choosing an instruction set at run time.

#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
use super::portable::Portable;

#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// Plain Rust.
    Portable(Portable),
    /// x86-64-v3.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// x86-64-v4.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    /// 64-bit ARM.
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl PartialEq for Isa {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl Isa {
    /// Every instruction set that this processor supports, slowest first.
    pub fn available() -> Vec<Self> {
        let isas = [
            Some(Self::Portable(Portable)),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            Neon::detect().map(Self::Neon),
        ];
        isas.into_iter().flatten().collect()
    }

    /// The fastest instruction set that this processor supports.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::Portable(Portable))
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable(_) => "scalar",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }
}

/// Compiles a kernel for every instruction set, and runs the version for an [`Isa`].
///
/// ```
/// use shaders_cpu::{dispatch, simd::{Isa, Simd}};
///
/// let roots = dispatch!(Isa::best(), simd => simd.splat(9.0).sqrt().to_array());
/// assert_eq!(roots, [3.0; 16]);
/// ```
#[macro_export]
macro_rules! dispatch {
    ($isa:expr, $simd:ident => $kernel:expr) => {
        match $isa {
            $crate::simd::Isa::Portable($simd) => $crate::no_inline!($simd, $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Isa::Avx2($simd) => $crate::no_inline!($simd, $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Isa::Avx512($simd) => $crate::no_inline!($simd, $kernel),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Isa::Neon($simd) => $crate::no_inline!($simd, $kernel),
        }
    };
}
