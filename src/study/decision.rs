//! Whether B is to replace A, from their results on the same tasks.

use serde::{Deserialize, Serialize};

use super::statistics::{FEWEST_TASKS, Interval, Resampler, TAIL, mean, tasks_needed, without_dust};

/// The difference that a study is sized for when it has seen none, and no margin is declared.
const USUAL_EFFECT: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// B passes more often.
    Adopt,
    /// B spends less, and is no worse within the margin.
    Cheaper,
    /// B passes less often; or it spends more, and is no better within the margin.
    Reject,
    Undecided,
}

impl Decision {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Adopt => "adopt",
            Self::Cheaper => "cheaper",
            Self::Reject => "reject",
            Self::Undecided => "undecided",
        }
    }
}

/// One harness's means over its scored runs of one task.
#[derive(Clone, Copy, Debug, Default)]
pub struct Means {
    pub rate: f64,
    pub tokens: f64,
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// B's pass rate minus A's.
    pub delta: f64,
    pub low: f64,
    pub high: f64,
    /// Of the two-sided sign-flip test.
    pub p: f64,
    /// B's tokens over A's. Null if some task has no count.
    pub token_ratio: Option<f64>,
    /// Null with too few tasks.
    pub token_interval: Option<Interval>,
    pub decision: Decision,
    /// Null once there is a decision.
    pub needed: Option<Needed>,
}

/// About how many tasks it would take to show a true difference of this size.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Needed {
    pub tasks: usize,
    pub delta: f64,
}

/// `pairs` has A and B on each of at least one task.
pub fn weigh(pairs: &[(Means, Means)], margin: Option<f64>, resampler: Resampler) -> Evidence {
    let differences: Vec<_> = pairs.iter().map(|(a, b)| b.rate - a.rate).collect();
    let delta = without_dust(mean(differences.iter().copied()).expect("there is a task"));
    let (Interval { low, high }, p) = (resampler.interval(&differences), resampler.sign_flip(&differences));

    // An agent that reaches no model through the gateway counts no tokens, which is not thrift.
    let tokens: Vec<_> = pairs.iter().map(|(a, b)| (a.tokens, b.tokens)).collect();
    let counted = tokens.iter().all(|&(a, b)| a > 0.0 && b > 0.0);
    let token_ratio =
        counted.then(|| tokens.iter().map(|it| it.1).sum::<f64>() / tokens.iter().map(|it| it.0).sum::<f64>());
    let token_interval = (counted && pairs.len() >= FEWEST_TASKS).then(|| resampler.ratio_interval(&tokens));
    // Fewer tokens of a dearer model save nothing.
    let extra_cost: Option<f64> = pairs.iter().map(|(a, b)| Some(b.cost? - a.cost?)).sum();
    let cheaper = token_interval.is_some_and(|ratio| ratio.high < 1.0) && extra_cost.is_none_or(|extra| extra <= 0.0);
    let dearer = token_interval.is_some_and(|ratio| ratio.low > 1.0) && extra_cost.is_none_or(|extra| extra >= 0.0);

    // Having seen no loss on a few tasks does not rule one out, so the margin takes the cautious interval.
    let bounds = || resampler.cautious_interval(&differences);
    let decision = match margin {
        _ if low > 0.0 && is_beyond_chance(p) => Decision::Adopt,
        Some(margin) if cheaper && bounds().low > -margin => Decision::Cheaper,
        _ if high < 0.0 && is_beyond_chance(p) => Decision::Reject,
        Some(margin) if dearer && bounds().high < margin => Decision::Reject,
        _ => Decision::Undecided,
    };
    let effect = if delta == 0.0 { margin.unwrap_or(USUAL_EFFECT) } else { delta.abs() };
    let needed =
        (decision == Decision::Undecided).then(|| Needed { tasks: tasks_needed(&differences, effect), delta: effect });
    Evidence { delta, low, high, p, token_ratio, token_interval, decision, needed }
}

fn is_beyond_chance(p: f64) -> bool {
    p <= 2.0 * TAIL
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Few enough for a debug build. The sign-flip test is exact whatever this is.
    const QUICK: Resampler = Resampler { seed: 0, resamples: 200 };

    fn pair(a: f64, b: f64, tokens_of_b: f64) -> (Means, Means) {
        (Means { rate: a, tokens: 100.0, cost: None }, Means { rate: b, tokens: tokens_of_b, cost: None })
    }

    fn decision(pairs: &[(Means, Means)], margin: Option<f64>) -> Decision {
        weigh(pairs, margin, Resampler { resamples: 2000, ..QUICK }).decision
    }

    /// The share of studies with three repeats that adopt B. `chances` gives one task's true rates.
    fn adopted(studies: usize, tasks: usize, chances: impl Fn(f64) -> (f64, f64)) -> f64 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(tasks as u64);
        let mut task = || {
            let (a, b) = chances(random.random());
            let mut rate = |chance| (0..3).filter(|_| random.random::<f64>() < chance).count() as f64 / 3.0;
            pair(rate(a), rate(b), 0.0)
        };
        let adopts = |_: &usize| {
            let pairs: Vec<_> = (0..tasks).map(|_| task()).collect();
            weigh(&pairs, None, QUICK).decision == Decision::Adopt
        };
        let share = (0..studies).filter(adopts).count() as f64 / studies as f64;
        println!("{tasks} tasks: {:.1}% of {studies} studies adopt", share * 100.0);
        share
    }

    #[test]
    fn with_no_true_difference_at_most_3_in_100_studies_adopt() {
        for tasks in [3, 8, 20, 100] {
            assert!(adopted(1000, tasks, |difficulty| (difficulty, difficulty)) <= 0.03, "{tasks} tasks");
        }
    }

    #[test]
    fn a_true_gain_of_20_points_on_100_tasks_is_adopted_95_times_in_100() {
        assert!(adopted(300, 100, |_| (0.4, 0.6)) >= 0.95);
    }

    #[test]
    fn a_clean_sweep_decides_from_six_tasks() {
        let (gain, loss) = (pair(0.0, 1.0, 100.0), pair(1.0, 0.0, 100.0));
        assert_eq!(decision(&[gain; 6], None), Decision::Adopt);
        assert_eq!(decision(&[loss; 6], None), Decision::Reject);
        for tasks in [1, 5] {
            let evidence = weigh(&vec![gain; tasks], None, Resampler::new(0));
            assert_eq!((evidence.decision, evidence.needed.unwrap().tasks), (Decision::Undecided, 6));
            assert!(evidence.low < 0.0, "{evidence:?}");
        }
    }

    #[test]
    fn an_interval_above_zero_is_not_enough_without_the_sign_flip_test() {
        let pairs = [[pair(0.0, 1.0, 100.0); 4], [pair(1.0, 1.0, 100.0); 4]].concat();
        let evidence = weigh(&pairs, None, Resampler::new(0));
        assert!(evidence.low > 0.0);
        assert_eq!((evidence.p, evidence.decision), (0.125, Decision::Undecided));
        assert_eq!(evidence.needed.unwrap().tasks, 14);
    }

    #[test]
    fn cheaper_needs_a_margin_enough_tasks_counted_tokens_and_no_higher_bill() {
        let thrifty = pair(1.0, 1.0, 50.0);
        assert_eq!(decision(&[thrifty; 50], Some(0.1)), Decision::Cheaper);
        assert_eq!(decision(&[thrifty; 50], None), Decision::Undecided);
        assert_eq!(decision(&[thrifty; 20], Some(0.1)), Decision::Undecided);
        assert_eq!(decision(&[pair(1.0, 1.0, 0.0); 50], Some(0.1)), Decision::Undecided);
        let dear_model = (Means { cost: Some(1.0), ..thrifty.0 }, Means { cost: Some(2.0), ..thrifty.1 });
        assert_eq!(decision(&[dear_model; 50], Some(0.1)), Decision::Undecided);
    }

    #[test]
    fn dearer_and_no_better_within_the_margin_is_rejected() {
        assert_eq!(decision(&[pair(1.0, 1.0, 200.0); 50], Some(0.1)), Decision::Reject);
    }
}
