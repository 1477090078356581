//! Pass rate against what a run costs. Places are percentages, so that text keeps its size at any width.

use minijinja::{Value, context};

use crate::report::study::numbers::{dollars, minutes, percent, tokens};
use crate::study::{Figures, SetSummary};

/// Markers that are closer than this, in percent of the width, would hide each other.
const LEAST_GAP: f64 = 3.0;

struct Axis {
    title: &'static str,
    of: fn(&Figures) -> Option<f64>,
    draw: fn(f64) -> String,
}

/// The first that every harness has a figure for is taken.
const AXES: [Axis; 3] = [
    Axis { title: "Median cost of a run", of: |figures| figures.median_cost, draw: dollars },
    Axis { title: "Median tokens of a run", of: |figures| figures.median_tokens, draw: tokens },
    Axis { title: "Median minutes of a run", of: |figures| figures.median_minutes, draw: minutes },
];

/// `None` when nothing was scored.
pub fn chart(set: &SetSummary) -> Option<Value> {
    let scored: Vec<_> = set.harnesses.iter().filter(|score| score.figures.runs > 0).collect();
    let (axis, amounts, most) = AXES.iter().find_map(|axis| {
        let amounts: Vec<_> = scored.iter().map(|score| (axis.of)(&score.figures)).collect::<Option<_>>()?;
        let most = amounts.iter().copied().fold(0.0, f64::max);
        (most > 0.0).then_some((axis, amounts, most))
    })?;
    let step = round_up(most * 1.1 / 4.0);
    let steps = (most * 1.1 / step).ceil();
    let ticks = (0..=steps as usize).map(|tick| tick as f64);
    let ticks = ticks.map(|tick| context! { x => tick / steps * 100.0, label => (axis.draw)(tick * step) });

    let (mut points, mut taken) = (Vec::new(), Vec::<f64>::new());
    for (score, amount) in scored.iter().zip(amounts) {
        let Figures { rate, low, high, .. } = score.figures;
        let (rate, low, high, x) = (rate?, low?, high?, amount / (step * steps) * 100.0);
        let crowd = taken.iter().filter(|other| (**other - x).abs() < LEAST_GAP).count();
        taken.push(x);
        let height = |share: f64| 100.0 - share * 100.0;
        points.push(context! {
            name => score.harness,
            figures => format!("{} ({} to {}) for {}", percent(rate), percent(low), percent(high), (axis.draw)(amount)),
            x, crowd, y => height(rate), top => height(high), bottom => height(low),
        });
    }
    Some(context! { title => axis.title, ticks => ticks.collect::<Vec<_>>(), points })
}

/// To 1, 2 or 5 times a power of ten.
fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= value).unwrap_or(10.0) * power
}
