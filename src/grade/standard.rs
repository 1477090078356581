//! What calibration sets for candidates: which tests are required, and which are left out. Pure.

use std::collections::{BTreeMap, BTreeSet};

use super::Outcome;
use super::inline_tests::Unportable;
use super::readers::{Ending, Status, TestReport};
use super::trial::{Observation, Trial};
use super::verdict::{Counts, Judge, Standing, Verdict, count};
use crate::config::Grader;

#[derive(Clone, Debug, Default)]
pub(super) struct Standard {
    /// How many tests of each id have to pass.
    pub required: BTreeMap<String, usize>,
    pub unstable: BTreeSet<String>,
}

pub(super) struct Grade<'a> {
    pub outcome: Outcome,
    pub verdict: Verdict<'a>,
    /// Required tests that neither passed nor failed.
    pub missing: Vec<String>,
}

impl Standard {
    pub fn grade<'t>(&self, grader: &Grader, trial: &'t Trial) -> Grade<'t> {
        let verdict = Judge { grader, unstable: &self.unstable }.judge(trial);
        let ran = count(verdict.with_status(Status::Passed).chain(verdict.with_status(Status::Failed)));
        let lacking = |(id, wanted): (&String, &usize)| {
            std::iter::repeat_n(id.clone(), wanted.saturating_sub(ran.get(id.as_str()).copied().unwrap_or(0)))
        };
        let missing: Vec<_> = self.required.iter().flat_map(lacking).collect();
        match verdict.standing {
            Standing::Error => Grade { outcome: Outcome::Error, verdict, missing: Vec::new() },
            Standing::Passed if missing.is_empty() => Grade { outcome: Outcome::Pass, verdict, missing },
            _ => Grade { outcome: Outcome::Fail, verdict, missing },
        }
    }
}

/// The tests that pass in every trial of every known-good, less those that came with the fix's own source.
pub(super) fn required(judge: Judge, inline: &Unportable, base: &[Trial], goods: &[&Trial]) -> BTreeMap<String, usize> {
    let passes = |trial: &&Trial| -> BTreeMap<String, usize> {
        count(judge.judge(trial).with_status(Status::Passed)).into_iter().map(|(id, n)| (id.to_owned(), n)).collect()
    };
    let required = goods.iter().map(passes).reduce(|mut common, other| {
        common.iter_mut().for_each(|(id, n)| *n = other.get(id).map_or(0, |&other| other.min(*n)));
        common
    });
    let mut required = required.unwrap_or_default();
    // One repeat of the base that lacks a test does not excuse it, if another has it.
    let goods = distinct(goods.iter().copied());
    let pairs = distinct(base).into_iter().flat_map(|base| goods.iter().map(move |&good| (base, good)));
    let asked: Vec<_> = pairs.map(|(base, good)| askable(inline, base, good)).collect();
    for (id, n) in &mut required {
        let most = asked.iter().map(|asked| asked.get(id.as_str()).copied().unwrap_or(0)).max();
        *n = most.map_or(*n, |most| most.min(*n));
    }
    required.retain(|_, n| *n > 0);
    required
}

/// One observation for each set of reports. Repeats mostly agree, so few are left to compare in pairs.
fn distinct<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> Vec<&'a Observation> {
    let reports = |seen: &'a Observation| seen.checks.iter().map(|run| &run.report);
    let mut distinct = Vec::<&Observation>::new();
    for seen in trials.into_iter().flatten() {
        if !distinct.iter().any(|other| reports(other).eq(reports(seen))) {
            distinct.push(seen);
        }
    }
    distinct
}

/// The known-good's tests that the base has too, or may have but did not get to.
fn askable<'a>(inline: &Unportable, base: &Observation, good: &'a Observation) -> Counts<'a> {
    let mut asked = Vec::new();
    for (index, report) in good.checks.iter().enumerate().filter_map(|(index, run)| Some((index, run.report.as_ref()?)))
    {
        let on_base = base.checks.get(index).and_then(|run| run.report.as_ref());
        let mut in_base = count(on_base.iter().flat_map(|report| &report.tests).map(|test| test.id.as_str()));
        let is_complete = on_base.is_some_and(|report| report.ending == Ending::Complete);
        let stand_ins = stand_ins(on_base, report);
        let has_stand_in = |id: &str| {
            ["::", ".", " > "].iter().flat_map(|it| id.match_indices(it)).any(|(at, _)| stand_ins.contains(&id[..at]))
        };
        for test in &report.tests {
            match in_base.get_mut(test.id.as_str()) {
                Some(left @ 1..) => *left -= 1,
                _ if is_complete && !has_stand_in(&test.id) || test.doctest || inline.contains(&test.id) => continue,
                _ => {}
            }
            asked.push(test.id.as_str());
        }
    }
    count(asked)
}

/// The modules and suites that the base lists in place of their tests, as pytest does after `importorskip`.
fn stand_ins<'a>(base: Option<&'a TestReport>, good: &TestReport) -> BTreeSet<&'a str> {
    let unpassed = base.iter().flat_map(|report| &report.tests).filter(|test| test.status != Status::Passed);
    let mut ids: BTreeSet<_> = unpassed.map(|test| test.id.as_str()).collect();
    for test in &good.tests {
        ids.remove(test.id.as_str());
    }
    ids
}

/// The tests whose results differ between repeats of one revision.
pub(super) fn unstable(repeats: &[Trial]) -> BTreeSet<String> {
    let observations = distinct(repeats);
    let mut unstable = BTreeSet::new();
    for (index, first) in observations.iter().enumerate() {
        for second in &observations[index + 1..] {
            let reports =
                first.checks.iter().zip(&second.checks).filter_map(|(a, b)| a.report.as_ref().zip(b.report.as_ref()));
            unstable.extend(reports.flat_map(|(a, b)| differing(a, b)));
        }
    }
    unstable
}

fn differing(a: &TestReport, b: &TestReport) -> Vec<String> {
    if a.tests == b.tests {
        return Vec::new();
    }
    let mut tallies = BTreeMap::<&str, [[usize; 3]; 2]>::new();
    for (side, report) in [a, b].into_iter().enumerate() {
        report.tests.iter().for_each(|test| tallies.entry(&test.id).or_default()[side][test.status as usize] += 1);
    }
    // A runner that stopped early says nothing about the tests it did not reach.
    let both_complete = a.ending == Ending::Complete && b.ending == Ending::Complete;
    let comparable = |[a, b]: &[[usize; 3]; 2]| both_complete || a.iter().sum::<usize>() == b.iter().sum::<usize>();
    tallies
        .into_iter()
        .filter(|(_, tally)| tally[0] != tally[1] && comparable(tally))
        .map(|(id, _)| id.to_owned())
        .collect()
}
