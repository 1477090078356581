//! Which records measure the same thing. Those of other versions of a task or a harness are never mixed in.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::{Archive, is_scored};
use crate::Unusable;
use crate::config::{SetUse, StudySettings};
use crate::grade::some_of;
use crate::harness::Declared;
use crate::harness::record::{Kind, Record};

/// Stands for all sets when they are pooled.
const POOLED: &str = "(pooled)";

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Empty for all.
    pub sets: Vec<String>,
    pub pool: bool,
    pub declared: Declared,
}

pub struct Selection<'a> {
    /// Every run in scope, by task, harness and repeat.
    pub records: Vec<&'a Record>,
    pub tasks: TaskVersions<'a>,
    /// The current digest of each harness.
    pub harnesses: BTreeMap<&'a str, &'a str>,
    settings: &'a StudySettings,
    declared: Declared,
    pool: bool,
}

/// For each task, the record that says which version of it and of its grader counts.
pub struct TaskVersions<'a>(BTreeMap<&'a str, &'a Record>);

impl<'a> TaskVersions<'a> {
    pub fn newest(records: &[&'a Record]) -> Self {
        Self(best_by(records, |record| &record.task, |record| (is_scored(record), record.updated)))
    }

    /// A void run may have ended before it met the grader.
    pub fn admits(&self, record: &Record) -> bool {
        let (own, newest) = (&record.digests, &self.0[record.task.as_str()].digests);
        own.task == newest.task && (own.grader == newest.grader || !is_scored(record))
    }

    fn set_of(&self, record: &Record) -> &'a str {
        &self.0[record.task.as_str()].set
    }
}

/// Of each name, the record with the highest rank.
fn best_by<'a, Rank: Ord>(
    records: &[&'a Record],
    name: impl Fn(&Record) -> &str,
    rank: impl Fn(&Record) -> Rank,
) -> BTreeMap<&'a str, &'a Record> {
    let best = |group: Vec<&'a Record>| group.into_iter().max_by_key(|it| (rank(it), &it.id));
    grouped(records, name).into_iter().filter_map(|(name, group)| Some((name, best(group)?))).collect()
}

/// By a record's id, when an `orbi run` last made it or took it from the store.
struct LastAsked<'a>(BTreeMap<&'a str, Timestamp>);

impl<'a> LastAsked<'a> {
    fn of(archive: &'a Archive) -> Self {
        let oldest_first = archive.receipts.iter().rev();
        Self(oldest_first.flat_map(|receipt| receipt.runs.iter().map(|id| (id.as_str(), receipt.updated))).collect())
    }

    /// The current version is the one on disk, or else the one that was asked for last. A void run that no finished
    /// command names goes after all others.
    fn rank(&self, record: &Record, is_on_disk: Option<bool>, made: Timestamp) -> impl Ord + use<> {
        let asked = self.0.get(record.id.as_str()).copied();
        (is_on_disk == Some(true), is_scored(record) || asked.is_some(), asked.unwrap_or(made).max(made))
    }
}

pub fn grouped<'a, K: Ord>(records: &[&'a Record], key: impl Fn(&'a Record) -> K) -> BTreeMap<K, Vec<&'a Record>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    records.iter().for_each(|&record| groups.entry(key(record)).or_default().push(record));
    groups
}

/// How a person names one version of a harness.
pub fn versioned(name: &str, digest: &str) -> String {
    format!("{name}@{}", digest.chars().take(8).collect::<String>())
}

impl<'a> Selection<'a> {
    pub fn new(archive: &'a Archive, settings: &'a StudySettings, scope: &Scope) -> Result<Self> {
        let mut records: Vec<_> = archive.runs.iter().map(|run| &run.record).collect();
        records.retain(|record| record.kind == Kind::Run);
        let (asked, declared) = (LastAsked::of(archive), scope.declared.clone());
        let rank = |record: &Record| asked.rank(record, declared.has_issue_of(record), record.updated);
        let tasks = TaskVersions(best_by(&records, |record| &record.task, rank));
        let known: BTreeSet<_> = tasks.0.values().map(|record| record.set.as_str()).collect();
        if let Some(set) = scope.sets.iter().find(|set| !known.contains(set.as_str())) {
            let advice = format!("The sets with runs are {}.", some_of(known.iter().copied()));
            bail!(Unusable::unknown("set", set, known, &advice));
        }
        records.retain(|record| scope.sets.is_empty() || scope.sets.iter().any(|set| set == tasks.set_of(record)));
        records.sort_by_key(|record| (&record.task, &record.harness, record.repeat, record.started, &record.id));
        // Grading an old run again changes `updated`, and does not make its harness the current one.
        let rank = |record: &Record| asked.rank(record, declared.has_harness_of(record), record.started);
        let harnesses = best_by(&records, |record| &record.harness, rank);
        let harnesses = harnesses.into_iter().map(|(name, record)| (name, record.digests.harness.as_str())).collect();
        Ok(Self { records, tasks, harnesses, settings, declared, pool: scope.pool })
    }

    pub fn set_of(&self, record: &Record) -> &'a str {
        if self.pool { POOLED } else { self.tasks.set_of(record) }
    }

    /// A pool with a tuning task in it is a tuning set.
    pub fn use_of(&self, records: &[&Record]) -> Option<SetUse> {
        let mut uses = records.iter().map(|record| self.settings.sets.get(self.tasks.set_of(record)).copied());
        let first = uses.next()?;
        uses.fold(first, |all, next| match (all, next) {
            (Some(SetUse::Tuning), _) | (_, Some(SetUse::Tuning)) => Some(SetUse::Tuning),
            _ => all.and(next),
        })
    }

    pub fn is_newest_harness(&self, record: &Record) -> bool {
        self.harnesses[record.harness.as_str()] == record.digests.harness
    }

    /// The runs of `NAME`, its current version, or of `NAME@DIGEST`.
    pub fn arm(&self, wanted: &str) -> Result<Vec<&'a Record>> {
        let (name, digest) = match (self.harnesses.get(wanted), wanted.rsplit_once('@')) {
            (Some(digest), _) => (wanted, *digest),
            (None, Some(versioned)) => versioned,
            (None, None) => (wanted, ""),
        };
        let mut versions = grouped(&self.records, |record| (record.harness.as_str(), record.digests.harness.as_str()));
        let all =
            some_of(versions.keys().map(|it| versioned(it.0, it.1)).collect::<Vec<_>>().iter().map(String::as_str));
        versions.retain(|version, _| version.0 == name && version.1.starts_with(digest));
        match (versions.pop_first(), versions.is_empty()) {
            (Some((_, records)), true) => Ok(records),
            (Some(_), false) => bail!(Unusable::new(format!("`{wanted}` fits several versions"), "Give more digits.")),
            (None, _) => bail!(Unusable::new(
                format!("there are no runs of the harness `{wanted}`"),
                format!("Make some with `orbi run --harness NAME`. There are runs of: {all}.")
            )),
        }
    }

    /// A sentence on the versions of the harnesses of `arms` that are not among them.
    pub fn other_versions(&self, arms: &[&Record]) -> Option<String> {
        let is_other = |it: &Record| {
            arms.iter().any(|arm| arm.harness == it.harness)
                && !arms.iter().any(|arm| (&arm.harness, &arm.digests.harness) == (&it.harness, &it.digests.harness))
        };
        let others = self.records.iter().filter(|it| is_other(it));
        let others: Vec<_> = others.map(|it| versioned(&it.harness, &it.digests.harness)).collect();
        let names = some_of(BTreeSet::from_iter(others.iter().map(String::as_str)));
        (!others.is_empty())
            .then(|| format!("Runs of other versions of these harnesses are left out: {}, of {names}.", others.len()))
    }

    /// Sentences on what `records` leave out or cannot vouch for.
    pub fn cautions(&self, records: &[&'a Record]) -> Vec<String> {
        let (counted, outdated): (Vec<&Record>, Vec<_>) = records.iter().partition(|it| self.tasks.admits(it));
        let mut cautions = Vec::new();
        if !outdated.is_empty() {
            cautions.push(format!(
                "Runs on an earlier version of the task or its grader are left out: {}, on {}. Run them again.",
                outdated.len(),
                some_of(outdated.iter().map(|record| record.task.as_str()))
            ));
        }
        let edited = counted.iter().flat_map(|it| {
            let is_edited = self.is_newest_harness(it) && self.declared.has_harness_of(it) == Some(false);
            [(is_edited, &it.harness), (self.declared.has_issue_of(it) == Some(false), &it.task)]
        });
        let edited: BTreeSet<_> = edited.filter_map(|(is_edited, name)| is_edited.then_some(name.as_str())).collect();
        if !edited.is_empty() {
            cautions.push(format!("These runs are from before an edit to {}. Run them again.", some_of(edited)));
        }
        cautions.extend(self.declared.missing_prices(counted.iter().copied()));
        let exposed: Vec<_> = counted.iter().filter(|it| is_scored(it) && (!it.sealed || it.network)).collect();
        if !exposed.is_empty() {
            cautions.push(format!(
                "Runs whose agents could reach the machine or the network, and so the fix: {}, of {}.",
                exposed.len(),
                some_of(exposed.iter().map(|record| record.harness.as_str()))
            ));
        }
        cautions
    }
}
