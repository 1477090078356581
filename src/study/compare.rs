//! Pairing the runs of two harnesses by task, and deciding across sets.

use anyhow::{Result, anyhow, bail, ensure};

use super::experiment::{Arm, SetComparison, Spent, TaskChange};
use super::figures::tally;
use super::selection::{Selection, grouped};
use super::statistics::{Resampler, mean};
use super::stored::VERSION;
use super::{Decision, Experiment, Figures, Means, is_scored, weigh};
use crate::Unusable;
use crate::config::{Margin, SetUse};
use crate::grade::{Key, some_of};
use crate::harness::record::{Budget, Record, Tokens};

/// From this pass rate on, a set has no room to show a gain.
const SATURATED: f64 = 0.95;
/// A gap in the share of void runs that could move a result.
const UNEVEN: f64 = 0.05;

pub struct Question<'a> {
    /// `None` for B's parent.
    pub a: Option<&'a str>,
    pub b: &'a str,
    /// The repeats that each task should have.
    pub k: usize,
    pub margin: Option<Margin>,
    pub seed: u64,
    /// Whether a difference in budgets is what is being tested.
    pub of_budgets: bool,
}

/// A's and B's scored runs of one task.
type Pair<'a> = (Vec<&'a Record>, Vec<&'a Record>);

pub fn compare(selection: &Selection, question: &Question) -> Result<Experiment> {
    let mut b = selection.arm(question.b)?;
    let newest_b = *b.iter().max_by_key(|record| record.started).expect("an arm has a run");
    let orphan = || Unusable::new(format!("`{}` has no parent", question.b), "Name both: `orbi compare A B`.");
    let mut a = selection.arm(question.a.or(newest_b.parent.as_deref()).ok_or_else(orphan)?)?;
    let arm = |record: &Record| Arm {
        harness: record.harness.clone(),
        digest: record.digests.harness.clone(),
        budget: record.budget,
    };
    let (arm_a, arm_b) = (arm(a[0]), arm(newest_b));
    ensure!(a[0].id != b[0].id, Unusable::new("A and B are the same harness", "Name two."));

    let mut warnings = selection.cautions(&[&a[..], &b].concat());
    warnings.extend(selection.other_versions(&[a[0], b[0]]));
    [&mut a, &mut b].into_iter().for_each(|arm| arm.retain(|record| selection.tasks.admits(record)));
    let both = [&a[..], &b].concat();
    warnings.extend(check_budgets(&both, question.of_budgets)?);
    warnings.extend(uneven_voids(&a, &b));

    let pairs = pair(&a, &b, question.k, &mut warnings);
    let mut sets = Vec::new();
    for (set, records) in grouped(&both, |record| selection.set_of(record)) {
        let own: Vec<_> = pairs.iter().filter(|pair| selection.set_of(pair.0[0]) == set).collect();
        sets.extend((!own.is_empty()).then(|| compare_set(set, selection.use_of(&records), &own, question)));
    }
    if sets.is_empty() {
        let cause = format!("`{}` and `{}` have no task that both were scored on", arm_a.harness, arm_b.harness);
        return Err(anyhow!("{cause}\nRun both on the same tasks. {}", warnings.join(" ")));
    }
    warnings.extend(sets.iter().filter_map(saturation));

    let untuned: Vec<_> = sets.iter().filter(|set| set.purpose != Some(SetUse::Tuning)).collect();
    if untuned.is_empty() {
        warnings.push("This rests on tuning tasks, which flatter a harness. Confirm it on a held-out set.".to_owned());
    }
    let deciding = if untuned.is_empty() { sets.iter().collect() } else { untuned };
    let decision = overall(&sets, &deciding);
    let sole = if let [sole] = deciding[..] { Some(&sole.evidence) } else { None };

    let margin = question.margin.map(Margin::share);
    let runs: Vec<_> = both.iter().map(|record| (&record.id, record.updated, &record.set, record.cost)).collect();
    let groups: Vec<_> = sets.iter().map(|set| (&set.set, set.purpose)).collect();
    Ok(Experiment {
        version: VERSION,
        id: Key::of((runs, groups, margin, question.seed, question.k)).to_string()[..16].to_owned(),
        updated: both.iter().map(|record| record.updated).max().unwrap_or_default(),
        a: arm_a,
        b: arm_b,
        hypothesis: newest_b.hypothesis.clone(),
        prediction: newest_b.prediction.clone(),
        delta: sole.map(|evidence| evidence.delta),
        low: sole.map(|evidence| evidence.low),
        high: sole.map(|evidence| evidence.high),
        decision,
        action: decision.into(),
        margin,
        seed: question.seed,
        spent: spent(&both),
        sets,
        warnings,
    })
}

/// A loss anywhere counts against B. A gain has to show on every set that decides.
fn overall(sets: &[SetComparison], deciding: &[&SetComparison]) -> Decision {
    let all_are = |good: &[Decision]| deciding.iter().all(|set| good.contains(&set.evidence.decision));
    let is_rejected = |set: &SetComparison| set.evidence.decision == Decision::Reject;
    if all_are(&[Decision::Reject]) || sets.iter().any(|set| is_rejected(set) && set.evidence.high < 0.0) {
        Decision::Reject
    } else if all_are(&[Decision::Adopt]) {
        Decision::Adopt
    } else if all_are(&[Decision::Adopt, Decision::Cheaper]) {
        Decision::Cheaper
    } else {
        Decision::Undecided
    }
}

fn pair<'a>(a: &[&'a Record], b: &[&'a Record], k: usize, warnings: &mut Vec<String>) -> Vec<Pair<'a>> {
    let [mut of_a, mut of_b] = [a, b].map(|arm| grouped(arm, |record| record.task.as_str()));
    let (mut pairs, mut unpaired, mut short) = (Vec::new(), Vec::new(), Vec::new());
    for task in grouped(&[a, b].concat(), |record| record.task.as_str()).into_keys() {
        let [a, b] = [&mut of_a, &mut of_b]
            .map(|arm| arm.remove(task).into_iter().flatten().filter(|record| is_scored(record)).collect::<Vec<_>>());
        match a.len().min(b.len()) {
            0 => unpaired.push(task),
            repeats => {
                short.extend((repeats < k).then_some(task));
                pairs.push((a, b));
            }
        }
    }
    if !unpaired.is_empty() {
        warnings.push(format!("Tasks without a scored run in both arms are left out: {}.", some_of(unpaired)));
    }
    if !short.is_empty() {
        warnings.push(format!("Tasks with fewer than {k} scored runs in an arm: {}.", some_of(short)));
    }
    pairs
}

fn compare_set(set: &str, purpose: Option<SetUse>, pairs: &[&Pair], question: &Question) -> SetComparison {
    let means = |runs: &[&Record]| Means {
        rate: tally(runs).rate().unwrap_or_default(),
        tokens: mean(runs.iter().map(|run| run.tokens.total() as f64)).unwrap_or_default(),
        cost: runs.iter().map(|run| run.cost).collect::<Option<Vec<_>>>().and_then(mean),
    };
    let task_means: Vec<_> = pairs.iter().map(|(a, b)| (means(a), means(b))).collect();
    let changes = pairs.iter().map(|(a, b)| TaskChange { task: a[0].task.clone(), before: tally(a), after: tally(b) });
    let (before, after): (Vec<_>, Vec<_>) = pairs.iter().map(|(a, b)| (&a[..], &b[..])).unzip();
    SetComparison {
        set: set.to_owned(),
        purpose,
        before: Figures::of(&before.concat(), question.k),
        after: Figures::of(&after.concat(), question.k),
        evidence: weigh(&task_means, question.margin.map(Margin::share), Resampler::new(question.seed)),
        worse: changes.clone().filter(|change| change.after.rate() < change.before.rate()).collect(),
        better: changes.filter(|change| change.after.rate() > change.before.rate()).collect(),
    }
}

/// A budget in one arm alone cuts its runs short, which then looks like an effect of the harness.
fn check_budgets(records: &[&Record], declared: bool) -> Result<Option<String>> {
    let Some(other) = records.iter().find(|record| record.budget != records[0].budget) else { return Ok(None) };
    let limits = |Budget { tokens, minutes }: Budget| {
        let limits = [tokens.map(|tokens| format!("{tokens} tokens")), minutes.map(|it| format!("{it} minutes"))];
        limits.into_iter().flatten().reduce(|a, b| format!("{a} and {b}")).unwrap_or_else(|| "none".to_owned())
    };
    let [a, b] = [records[0], other].map(|record| format!("`{}` has {}", record.harness, limits(record.budget)));
    if !declared {
        let advice = "Give both one budget, or pass `--budget-experiment` if the budget is what you are testing.";
        bail!(Unusable::new(format!("the budgets differ: {a}, and {b}"), advice));
    }
    Ok(Some(format!("The budgets differ, as declared: {a}, and {b}.")))
}

fn uneven_voids(a: &[&Record], b: &[&Record]) -> Option<String> {
    let [(void_a, tries_a), (void_b, tries_b)] = [a, b].map(|arm| {
        let retried: usize = arm.iter().map(|record| record.voided.len()).sum();
        (arm.len() - tally(arm).runs + retried, arm.len() + retried)
    });
    let gap = (void_a as f64 / tries_a as f64 - void_b as f64 / tries_b as f64).abs();
    (gap >= UNEVEN).then(|| {
        format!(
            "Void runs fall unevenly: {void_a} of {tries_a} tries of `{}`, {void_b} of {tries_b} of `{}`. \
             If hard tasks go void more often, that flatters the arm with more.",
            a[0].harness, b[0].harness
        )
    })
}

fn saturation(set: &SetComparison) -> Option<String> {
    let best = set.before.rate?.max(set.after.rate?);
    (best >= SATURATED - 1e-9).then(|| {
        format!("The set `{}` is saturated, at {:.0}%. A further gain needs harder tasks.", set.set, best * 100.0)
    })
}

fn spent(records: &[&Record]) -> Spent {
    let tries = records.iter().flat_map(|record| {
        record.voided.iter().map(|voided| (voided.tokens, voided.cost)).chain([(record.tokens, record.cost)])
    });
    let tokens = tries.clone().map(|(tokens, _)| tokens).sum::<Tokens>().total();
    Spent { runs: records.len(), tokens, cost: tries.map(|(_, cost)| cost).sum() }
}
