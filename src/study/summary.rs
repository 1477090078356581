//! The report on all harnesses: the plain data that every output is drawn from.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::deliveries::{Deliveries, deliveries};
use super::selection::{Selection, TaskVersions, grouped, versioned};
use super::{Archive, Experiment, Figures, REPEATS, calibrations, is_scored};
use crate::config::SetUse;
use crate::grade::{TaskResult, some_of};
use crate::harness::record::{Outcome, Record, Tokens, Verdict};

/// What one candidate fails says nothing of the grader.
const FEWEST_CANDIDATES: usize = 2;

#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub sets: Vec<SetSummary<'a>>,
    /// Real work, which no grader has scored.
    pub deliveries: Vec<Deliveries<'a>>,
    pub always_failing: Vec<AlwaysFailing<'a>>,
    /// Oldest first.
    pub history: Vec<Score<'a>>,
    /// Newest first.
    pub experiments: &'a [Experiment],
    pub calibration: Vec<TaskResult>,
    /// What is missing from the last command's shards.
    pub gap: Option<String>,
    pub warnings: Vec<String>,
    pub runs: Vec<RunLine<'a>>,
}

#[derive(Debug, Serialize)]
pub struct SetSummary<'a> {
    pub name: &'a str,
    #[serde(rename = "use")]
    pub purpose: Option<SetUse>,
    pub harnesses: Vec<Score<'a>>,
}

/// One version of a harness on one set.
#[derive(Debug, Serialize)]
pub struct Score<'a> {
    pub set: &'a str,
    pub harness: &'a str,
    pub digest: &'a str,
    /// When its last run began.
    pub date: Timestamp,
    /// Whether some of its tasks or graders have changed since.
    pub outdated: bool,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Debug, Serialize)]
pub struct AlwaysFailing<'a> {
    pub task: &'a str,
    pub candidates: usize,
    pub tests: BTreeSet<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct RunLine<'a> {
    pub id: &'a str,
    pub set: &'a str,
    pub task: &'a str,
    pub harness: &'a str,
    pub repeat: u32,
    pub outcome: Outcome,
    pub review: Option<Verdict>,
    pub rounds: u32,
    pub seconds: f64,
    pub tokens: Tokens,
    pub cost: Option<f64>,
    pub failed: &'a [String],
    /// False for a run of an earlier version of its task, grader or harness.
    pub counted: bool,
    #[serde(skip)]
    pub record: &'a Record,
}

impl<'a> Summary<'a> {
    /// `shards` is how many the last command is known to have had.
    pub fn new(archive: &'a Archive, selection: &Selection<'a>, k: Option<usize>, shards: Option<usize>) -> Self {
        let (newest, earlier): (Vec<&Record>, Vec<_>) =
            selection.records.iter().partition(|record| selection.is_newest_harness(record));
        let counted: Vec<_> = newest.iter().copied().filter(|record| selection.tasks.admits(record)).collect();
        let most_repeats = grouped(&counted, |record| (&record.task, &record.harness)).values().map(Vec::len).max();
        let k = k.unwrap_or(REPEATS.min(most_repeats.unwrap_or(1)));

        let sets = grouped(&counted, |record| selection.set_of(record)).into_iter().map(|(name, records)| {
            let arms = grouped(&records, |record| &record.harness);
            let harnesses = arms.values().map(|runs| Score::new(selection, runs, k)).collect();
            SetSummary { name, purpose: selection.use_of(&records), harnesses }
        });
        let mut warnings = selection.cautions(&newest);
        warnings.extend(earlier_harnesses(&earlier));
        warnings.extend(unlike_arms(selection, &counted));
        Self {
            sets: sets.collect(),
            deliveries: deliveries(archive),
            always_failing: always_failing(selection),
            history: history(selection, k),
            experiments: &archive.experiments,
            calibration: calibrations(&archive.receipts),
            gap: archive.gap(shards),
            warnings,
            runs: selection.records.iter().map(|record| RunLine::new(selection, record)).collect(),
        }
    }

    /// The experiments that still speak for the runs that count, and those that later runs have overtaken.
    pub fn standing_and_past(&self) -> (Vec<&'a Experiment>, Vec<&'a Experiment>) {
        let counted: Vec<_> = self.runs.iter().filter(|run| run.counted).map(|run| run.record).collect();
        let arms = grouped(&counted, |record| (&record.harness, &record.digests.harness));
        let mut seen = BTreeSet::new();
        self.experiments.iter().partition(|it| {
            let is_current = [&it.a, &it.b].iter().all(|arm| {
                let runs = arms.get(&(&arm.harness, &arm.digest));
                runs.is_some_and(|runs| runs.iter().all(|run| run.updated <= it.updated))
            });
            is_current && has_same_sets(it, &counted) && seen.insert((&it.a.harness, &it.b.harness))
        })
    }
}

/// Whether no set of `experiment` has gained or lost a task since. One without runs is a pool, or out of scope.
fn has_same_sets(experiment: &Experiment, counted: &[&Record]) -> bool {
    experiment.sets.iter().all(|set| {
        let [a, b] = [&experiment.a, &experiment.b].map(|arm| {
            let runs = counted.iter().filter(|run| run.harness == arm.harness && run.set == set.set && is_scored(run));
            runs.map(|run| &run.task).collect::<BTreeSet<_>>()
        });
        [0, set.before.tasks].contains(&a.intersection(&b).count())
    })
}

impl<'a> Score<'a> {
    fn new(selection: &Selection<'a>, records: &[&'a Record], k: usize) -> Self {
        Self {
            set: selection.set_of(records[0]),
            harness: &records[0].harness,
            digest: &records[0].digests.harness,
            date: records.iter().map(|record| record.started).max().unwrap_or_default(),
            outdated: records.iter().any(|record| !selection.tasks.admits(record)),
            figures: Figures::of(records, k),
        }
    }
}

impl<'a> RunLine<'a> {
    fn new(selection: &Selection<'a>, record: &'a Record) -> Self {
        let &Record { repeat, outcome, review, rounds, seconds, tokens, cost, .. } = record;
        let Record { id, task, harness, failed, .. } = record;
        let (set, counted) =
            (selection.set_of(record), selection.is_newest_harness(record) && selection.tasks.admits(record));
        Self { id, set, task, harness, repeat, outcome, review, rounds, seconds, tokens, cost, failed, counted, record }
    }
}

/// Each version of a harness, on the newest version of each task that it met.
fn history<'a>(selection: &Selection<'a>, k: usize) -> Vec<Score<'a>> {
    let versions = grouped(&selection.records, |it| (selection.set_of(it), &it.harness, &it.digests.harness));
    let score = |mut records: Vec<&'a Record>| {
        let met = TaskVersions::newest(&records);
        records.retain(|record| met.admits(record));
        Score::new(selection, &records, k)
    };
    let mut history: Vec<_> = versions.into_values().map(score).collect();
    // By date only within a harness, since which job ends first is chance.
    history.sort_by_key(|score| (score.set, score.harness, score.date));
    history
}

fn always_failing<'a>(selection: &Selection<'a>) -> Vec<AlwaysFailing<'a>> {
    let mut candidates = selection.records.clone();
    candidates.retain(|record| is_scored(record) && selection.tasks.admits(record));
    let of_task = |(task, runs): (&'a str, Vec<&'a Record>)| {
        let unmet = runs.iter().map(|run| run.failed.iter().chain(&run.missing).map(String::as_str).collect());
        let tests: BTreeSet<_> = unmet.reduce(|all: BTreeSet<_>, next| &all & &next)?;
        (runs.len() >= FEWEST_CANDIDATES && !tests.is_empty()).then_some(AlwaysFailing {
            task,
            candidates: runs.len(),
            tests,
        })
    };
    grouped(&candidates, |record| record.task.as_str()).into_iter().filter_map(of_task).collect()
}

fn earlier_harnesses(records: &[&Record]) -> Option<String> {
    let versions: Vec<_> = grouped(records, |it| versioned(&it.harness, &it.digests.harness)).into_keys().collect();
    let versions = some_of(versions.iter().map(String::as_str));
    (!records.is_empty()).then(|| {
        format!("Runs of an earlier version of a harness count only in the history: {}, of {versions}.", records.len())
    })
}

/// Rows that sit side by side invite a comparison, which other tasks or budgets would make unfair.
fn unlike_arms(selection: &Selection, counted: &[&Record]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (set, records) in grouped(counted, |record| selection.set_of(record)) {
        let scored_tasks =
            |runs: &Vec<&Record>| runs.iter().filter(|run| is_scored(run)).map(|run| run.task.clone()).collect();
        let arms: BTreeSet<BTreeSet<_>> = grouped(&records, |it| &it.harness).values().map(scored_tasks).collect();
        if arms.len() > 1 {
            warnings
                .push(format!("On `{set}` the harnesses were scored on different tasks. `orbi compare` pairs them."));
        }
        if records.iter().any(|record| record.budget != records[0].budget) {
            warnings.push(format!("On `{set}` the harnesses had different budgets."));
        }
    }
    warnings
}
