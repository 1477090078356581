//! The sentences and tables of a comparison.

use super::numbers::{NONE, dollars, or_none, p_value, points, tokens};
use super::overview::{passes, rate, set_title};
use super::sheet::{Bar, Block, Cell, Table};
use crate::report::count;
use crate::study::{Action, Decision, Evidence, Experiment, Figures, SetComparison, versioned};

const MOST_TASKS_NAMED: usize = 10;

/// What to call A and B. Two versions of one harness get their digests.
fn names(experiment: &Experiment) -> [String; 2] {
    let alike = experiment.a.harness == experiment.b.harness;
    [&experiment.a, &experiment.b]
        .map(|arm| if alike { versioned(&arm.harness, &arm.digest) } else { arm.harness.clone() })
}

pub fn headline(experiment: &Experiment) -> String {
    let ([a, b], margin) = (names(experiment), margin(experiment));
    let is_worse = |set: &SetComparison| set.evidence.decision == Decision::Reject && set.evidence.high < 0.0;
    match experiment.decision {
        Decision::Adopt => format!("Adopt: `{b}` passes more often than `{a}`"),
        Decision::Cheaper => format!("Cheaper: `{b}` spends less than `{a}`, and is no worse within {margin}"),
        Decision::Reject if experiment.sets.iter().any(is_worse) => {
            format!("Reject: `{b}` passes less often than `{a}`")
        }
        Decision::Reject => format!("Reject: `{b}` spends more than `{a}`, and is no better within {margin}"),
        Decision::Undecided => format!("Undecided: these runs do not settle `{b}` against `{a}`"),
    }
}

/// The difference on each set, in one line.
pub fn gist(experiment: &Experiment) -> String {
    let sets = experiment.sets.iter().map(|SetComparison { set, evidence, .. }| {
        let [delta, low, high] = [evidence.delta, evidence.low, evidence.high].map(points);
        let ratio = evidence.token_ratio.map(|ratio| format!(", with {ratio:.1} times the tokens"));
        format!("On `{set}`: {delta} points ({low} to {high}, p {}){}.", p_value(evidence.p), ratio.unwrap_or_default())
    });
    sets.collect::<Vec<_>>().join(" ")
}

fn margin(experiment: &Experiment) -> String {
    format!("{} points", (experiment.margin.unwrap_or_default() * 1000.0).round() / 10.0)
}

pub fn blocks(experiment: &Experiment) -> Vec<Block> {
    let declared = [("Hypothesis", &experiment.hypothesis), ("Prediction", &experiment.prediction)];
    let declared = declared.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}", text.as_ref()?.trim())));
    let mut blocks: Vec<_> = declared.map(Block::Text).collect();
    for set in &experiment.sets {
        let title = set_title(&set.set, set.purpose);
        let decision = set.evidence.decision.as_str();
        blocks.push(Block::Heading(format!("{title}, {}: {decision}", count(set.before.tasks, "task"))));
        blocks.push(table(experiment, set));
        blocks.extend(findings(set).into_iter().map(Block::Text));
    }
    let spent = experiment.spent;
    let cost = spent.cost.map(|cost| format!(" and {cost:.2} USD")).unwrap_or_default();
    blocks.push(Block::Heading("Notes".to_owned()));
    let action = match experiment.action {
        Action::Keep => "Keep",
        Action::Revert => "Revert",
        Action::Wait => "Neither keep nor revert",
    };
    let [_, b] = names(experiment);
    blocks.push(Block::Text(format!(
        "{action} `{b}` on this evidence. The {} took {} tokens{cost}.",
        count(spent.runs, "run"),
        tokens(spent.tokens as f64)
    )));
    blocks.extend(experiment.warnings.iter().cloned().map(Block::Warning));
    blocks
}

fn table(experiment: &Experiment, set: &SetComparison) -> Block {
    let arm = |name: &str, figures: &Figures| {
        let spent = [or_none(figures.median_tokens, tokens), or_none(figures.median_cost, dollars)].map(Cell::of);
        [Cell::name(name), passes(figures), rate(figures)].into_iter().chain(spent).collect()
    };
    let Evidence { delta, low, high, token_ratio, token_interval, .. } = set.evidence;
    let place = |difference: f64| 50.0 + difference * 50.0;
    let bar = Some(Bar { low: place(low), at: place(delta), high: place(high), zero: Some(place(0.0)) });
    let range = format!("{} to {}", points(low), points(high));
    let ratio_range = token_interval.map(|ratio| format!("{:.2} to {:.2}", ratio.low, ratio.high));
    let difference = vec![
        Cell::of("difference"),
        Cell::of(NONE),
        Cell { bar, ..Cell::of(format!("{} points", points(delta))).aside(Some(range)) },
        Cell::of(or_none(token_ratio, |ratio| format!("×{ratio:.2}"))).aside(ratio_range),
        Cell::of(NONE),
    ];
    let [a, b] = names(experiment);
    let columns = ["harness", "passes", "pass rate (95%)", "tokens", "cost"];
    let rows = [arm(&a, &set.before), arm(&b, &set.after), difference];
    Block::Table(Table::new(format!("{b} against {a} on {}", set.set), &columns, rows))
}

fn findings(set: &SetComparison) -> Vec<String> {
    let (better, worse) = (set.better.len(), set.worse.len());
    let p = p_value(set.evidence.p);
    let mut findings =
        vec![format!("Better on {}, worse on {worse}. The sign-flip test's p is {p}.", count(better, "task"))];
    if set.evidence.decision == Decision::Undecided && (set.evidence.low > 0.0 || set.evidence.high < 0.0) {
        findings.push("The interval leaves out zero, but by that test the difference is within chance.".to_owned());
    }
    findings.extend(set.evidence.needed.map(|needed| {
        let size = needed.delta * 100.0;
        format!("It would take about {} tasks to show a true difference of {size:.1} points.", needed.tasks)
    }));
    if worse > 0 {
        let named = set.worse.iter().take(MOST_TASKS_NAMED).map(|it| {
            format!("`{}` ({}/{} to {}/{})", it.task, it.before.passes, it.before.runs, it.after.passes, it.after.runs)
        });
        let more = (worse > MOST_TASKS_NAMED).then(|| format!("and {} more", worse - MOST_TASKS_NAMED));
        findings.push(format!("Worse: {}.", named.chain(more).collect::<Vec<_>>().join(", ")));
    }
    findings
}
