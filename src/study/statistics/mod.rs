//! Pure statistics. The task is the unit throughout: repeats of one task are not independent evidence.

mod paired;
mod rates;
#[cfg(test)]
mod scipy_cases;

pub use paired::{FEWEST_TASKS, Resampler, tasks_needed};
pub use rates::{Tally, wilson};
use serde::{Deserialize, Serialize};

/// What a 95% interval leaves out on each side.
pub const TAIL: f64 = 0.025;
/// The normal quantile that leaves out [`TAIL`].
const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    (!values.is_empty()).then(|| quantile(&mut values, 0.5))
}

/// Interpolates between neighbours. `values` is not empty, and is reordered.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let place = share * (values.len() - 1) as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    without_dust(below + (above - below) * place.fract())
}

/// Thirds that cancel leave a trace in floating point, which must not count as above or below zero.
pub fn without_dust(value: f64) -> f64 {
    if value.abs() < 1e-12 { 0.0 } else { value }
}
