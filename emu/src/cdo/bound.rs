//! How far rounding can take a result from the textbook's.

use quantrtl_gen::cdo::Chip;
use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::function::NormTail;
use quantrtl_golden::credit::Tranche;

use super::job::largest_slope;
use super::names::block_bits;
use crate::host::{Fault, Outcome};

/// The largest relative error of one operation, and never less than the textbook's own.
fn roundoff(mode: Mode) -> f64 {
    mode.roundoff().max(Mode { format: Format::F64, ..mode }.roundoff())
}

/// The most by which rounding and flushing can move the sum of any buckets of a distribution of `names`, taken over
/// `points` of the market factor.
pub(super) fn distribution_bound(chip: &Chip, names: usize, points: usize) -> f64 {
    let (names, points, sum) = (names as f64, points as f64, chip.reply());
    let roundings = 8.0 * (names + 1.0) * (roundoff(chip.convoluter) + roundoff(chip.copula));
    let flushed = chip.convoluter.format.smallest_normal().max(chip.copula.format.smallest_normal());
    let flushes = 4.0 * (names + 1.0) * libm::scalbn(flushed, block_bits(chip) as i32 + 1)
        + points * sum.format.smallest_normal();
    libm::expm1(roundings + (points + 4.0) * roundoff(sum)) + f64::from(chip.buckets) * flushes
}

/// A bound on the error in the expected loss of `tranche` at any date, as a fraction of the tranche, against the
/// textbook on the same quadrature, for a pool of `names` and that many `points`.
///
/// A base tranche errs by its size times the error of its distribution. An error in each name's probability of default
/// moves the pool's loss by no more than that error.
pub fn loss_bound(chip: &Chip, tranche: &Tranche, names: usize, points: usize) -> f64 {
    let probability = 32.0 * roundoff(chip.copula) + NormTail::of(chip.copula).error() + 1.0 / largest_slope(chip);
    let bases = (tranche.attach + tranche.detach) * distribution_bound(chip, names, points);
    (bases + 2.0 * probability) / (tranche.detach - tranche.attach)
}

/// What rounding usually does to that expected loss. A base correlation is blamed only for more than this.
pub(super) fn usual_loss_error(chip: &Chip, tranche: &Tranche) -> f64 {
    let coarsest = [chip.copula, chip.convoluter, chip.reply()].map(roundoff).into_iter().fold(0.0, f64::max);
    16.0 * coarsest * tranche.detach / (tranche.detach - tranche.attach)
}

/// A warning if the range of a format costs more than its rounding does. The bound then promises nothing.
pub(super) fn short_range(chip: &Chip) -> Option<String> {
    let least = |Mode { format, subnormals, .. }| {
        format.smallest_normal() * if subnormals { 2.0 * format.unit_roundoff() } else { 1.0 }
    };
    let mode = [chip.copula, chip.convoluter, chip.reply()].into_iter().find(|&it| least(it) > 16.0 * roundoff(it))?;
    Some(format!(
        "{} loses probabilities below {:.0e}, so results may be far off; give it 8 exponent bits",
        mode.format,
        least(mode)
    ))
}

/// Refuses results that a format of very few bits has blown up.
pub(super) fn finite<'a>(chip: &Chip, mut results: impl Iterator<Item = &'a f64>) -> Outcome<()> {
    let advice = || format!("rounding errors overflow {}; use a format with more bits", chip.convoluter.format);
    if results.all(|number| number.is_finite()) { Ok(()) } else { Err(Fault::new("overflow", advice())) }
}
