//! Two harnesses on the same tasks. A difference is one task's pass rate with B minus that with A.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Interval, TAIL, Z, mean, quantile, without_dust};

/// With fewer, even a gain on every task is within chance.
pub const FEWEST_TASKS: usize = 6;
/// The normal quantile for finding a true difference 80% of the time.
const POWER: f64 = 0.841_621_233_572_914_3;
/// Every rate of up to ten runs is a multiple of one in this many.
const FINEST_STEPS: u32 = 2520;
const MOST_EXACT_WORK: usize = 200_000_000;

/// Each method starts from the seed, so none depends on what was asked before. None takes an empty list.
#[derive(Clone, Copy, Debug)]
pub struct Resampler {
    pub seed: u64,
    pub resamples: usize,
}

impl Resampler {
    pub fn new(seed: u64) -> Self {
        Self { seed, resamples: 10_000 }
    }

    /// The percentile bootstrap of the mean, or [`Self::cautious_interval`] where resampling would show no doubt.
    pub fn interval(self, differences: &[f64]) -> Interval {
        let tasks = differences.len();
        if tasks < FEWEST_TASKS || differences.iter().all(|it| without_dust(it - differences[0]) == 0.0) {
            return self.cautious_interval(differences);
        }
        middle(
            self.draw(|random| {
                (0..tasks).map(|_| differences[random.random_range(0..tasks)]).sum::<f64>() / tasks as f64
            }),
        )
    }

    /// Allows for tasks unlike any that were seen: Gaffke's bound, which adds one worst case at each end.
    pub fn cautious_interval(self, differences: &[f64]) -> Interval {
        let with = |unseen: f64| {
            middle(self.draw(|random| {
                let weighted = differences.iter().chain([&unseen]).fold((0.0, 0.0), |(sum, total), difference| {
                    let weight = -(1.0 - random.random::<f64>()).ln();
                    (sum + weight * difference, total + weight)
                });
                weighted.0 / weighted.1
            }))
        };
        Interval { low: with(-1.0).low, high: with(1.0).high }
    }

    /// The percentile bootstrap of B's total over A's, from each task's `(a, b)`.
    pub fn ratio_interval(self, pairs: &[(f64, f64)]) -> Interval {
        middle(self.draw(|random| {
            let drawn = pairs.iter().map(|_| pairs[random.random_range(0..pairs.len())]);
            let (a, b) = drawn.fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
            b / a
        }))
    }

    /// How often a sum this far from zero arises when each difference is as likely to have the other sign.
    pub fn sign_flip(self, differences: &[f64]) -> f64 {
        exact_sign_flip(differences).unwrap_or_else(|| {
            let seen = differences.iter().sum::<f64>().abs();
            let sums = self.draw(|random| differences.iter().map(|&it| if random.random() { it } else { -it }).sum());
            let as_far = sums.iter().filter(|sum| without_dust(sum.abs() - seen) >= 0.0).count();
            (as_far + 1) as f64 / (self.resamples + 1) as f64
        })
    }

    fn draw(self, mut statistic: impl FnMut(&mut Xoshiro256PlusPlus) -> f64) -> Vec<f64> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        (0..self.resamples).map(|_| statistic(&mut random)).collect()
    }
}

fn middle(mut values: Vec<f64>) -> Interval {
    Interval { low: quantile(&mut values, TAIL), high: quantile(&mut values, 1.0 - TAIL) }
}

/// Counts every assignment of signs, when the differences are whole numbers of some step.
fn exact_sign_flip(differences: &[f64]) -> Option<f64> {
    let fits = |steps: &f64| differences.iter().all(|it| (it * steps - (it * steps).round()).abs() < 1e-9);
    let steps = (1..=FINEST_STEPS).map(f64::from).find(fits)?;
    let sizes = |sign: f64| differences.iter().map(move |it| (it * sign * steps).round() as usize).filter(|it| *it > 0);
    let smaller_side = sizes(1.0).sum::<usize>().min(sizes(-1.0).sum());
    if smaller_side * differences.len() > MOST_EXACT_WORK {
        return None;
    }
    // The chance of each total of the differences that fall on one side, up to the total that was seen.
    let mut chances = vec![0.0; smaller_side + 1];
    chances[0] = 1.0;
    for size in sizes(1.0).chain(sizes(-1.0)) {
        for total in (0..chances.len()).rev() {
            chances[total] = (chances[total] + if total >= size { chances[total - size] } else { 0.0 }) / 2.0;
        }
    }
    Some((2.0 * chances.iter().sum::<f64>()).min(1.0))
}

/// About how many tasks like these would show a true difference of `effect` four times in five.
pub fn tasks_needed(differences: &[f64], effect: f64) -> usize {
    let square = mean(differences.iter().map(|it| it * it)).unwrap_or(0.0);
    // Where nothing moved, the effect is taken to be that share of tasks going from fail to pass.
    let square = if square == 0.0 { effect } else { square.max(effect * effect) };
    let tasks = ((Z * square.sqrt() + POWER * (square - effect * effect).sqrt()) / effect).powi(2);
    (tasks.ceil() as usize).max(FEWEST_TASKS).max(differences.len() + 1)
}
