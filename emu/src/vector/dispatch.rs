//! Chooses, as the program runs, the instruction set and the arithmetic that a kernel gets.

use std::fmt;

use fearless_simd::{Level, Simd};
use quantrtl_gen::format::Mode;

use super::Kernel;
use super::grid::Grid;
use super::packed::{DOUBLE, GENERAL, LONG, Packed, SHORT};
use crate::float::Scalar;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Set);

/// Vectors need a fused multiply-add, to find the error of a product.
#[derive(Clone, Copy, Debug)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::aarch64::Neon),
    Scalar,
}

/// Evaluates `$vectors` in a function compiled for the set, with `$simd` as its token, or else `$scalars`.
macro_rules! dispatch {
    ($set:expr, $simd:ident => $vectors:expr, $scalars:expr) => {
        match $set {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512($simd) => dispatch!($simd, $vectors),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2($simd) => dispatch!($simd, $vectors),
            #[cfg(target_arch = "aarch64")]
            Set::Neon($simd) => dispatch!($simd, $vectors),
            Set::Scalar => $scalars,
        }
    };
    ($simd:ident, $vectors:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $vectors,
        )
    };
}

impl InstructionSet {
    /// All of them, from the quickest down to one that has no vectors.
    pub fn all() -> impl Iterator<Item = Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Set::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Set::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Set::Neon),
            Some(Set::Scalar),
        ];
        sets.into_iter().flatten().map(Self)
    }

    /// The quickest.
    pub fn best() -> Self {
        Self::all().next().unwrap_or(Self(Set::Scalar))
    }

    /// Runs plain code that the compiler may vectorise for this set. `work` must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        dispatch!(self.0, simd => work(), work())
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.0 {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Set::Neon(_) => "NEON",
            Set::Scalar => "no vectors",
        })
    }
}

/// Runs kernels in one mode.
#[derive(Clone, Copy, Debug)]
pub struct Vector {
    mode: Mode,
    /// None if the numbers cannot ride in binary64.
    grid: Option<Grid>,
    set: InstructionSet,
}

impl Vector {
    /// Arithmetic in `mode`, on the best instruction set.
    pub fn new(mode: Mode) -> Self {
        Self { mode, grid: Grid::of(mode), set: InstructionSet::best() }
    }

    /// The same, for kernels that also work in `other`, through [`Lanes::in_mode`](super::Lanes::in_mode).
    #[must_use]
    pub fn beside(self, other: Mode) -> Self {
        Self { grid: Grid::of(other).and(self.grid), ..self }
    }

    /// The same, on another instruction set.
    #[must_use]
    pub fn on(self, set: InstructionSet) -> Self {
        Self { set, ..self }
    }

    /// Whether a value holds several numbers, and not just one.
    pub fn is_packed(&self) -> bool {
        self.grid.is_some() && !matches!(self.set.0, Set::Scalar)
    }

    /// Runs `kernel`. It is quickest in a non-negative, flushed mode that rounds to nearest-even.
    #[inline]
    pub fn run<K: Kernel>(&self, kernel: K) -> K::Output {
        match self.grid.as_ref().map(|grid| (grid.path, grid)) {
            Some((DOUBLE, grid)) => self.run_on::<K, DOUBLE>(grid, kernel),
            Some((SHORT, grid)) => self.run_on::<K, SHORT>(grid, kernel),
            Some((LONG, grid)) => self.run_on::<K, LONG>(grid, kernel),
            Some((_, grid)) => self.run_on::<K, GENERAL>(grid, kernel),
            None => self.run_on_scalars(kernel),
        }
    }

    /// The same for a kernel in signed modes, which is then not compiled for the shortcuts that it could never take.
    #[inline]
    pub fn run_signed<K: Kernel>(&self, kernel: K) -> K::Output {
        match &self.grid {
            Some(grid) => self.run_on::<K, GENERAL>(grid, kernel),
            None => self.run_on_scalars(kernel),
        }
    }

    #[inline]
    fn run_on<K: Kernel, const PATH: u8>(&self, grid: &Grid, kernel: K) -> K::Output {
        let (underflows, overflows) = (K::UNDERFLOWS, K::OVERFLOWS);
        dispatch!(
            self.set.0,
            simd => kernel.run(Packed::<_, PATH> { simd, grid: *grid, underflows, overflows }),
            self.run_on_scalars(kernel)
        )
    }

    #[inline(never)]
    fn run_on_scalars<K: Kernel>(&self, kernel: K) -> K::Output {
        kernel.run(Scalar::new(self.mode))
    }
}
