//! The verdict rules, held against trials that seeded chance makes up.

use std::sync::{Arc, LazyLock};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::Outcome;
use super::assessment::{Assessment, assess};
use super::inline_tests::Unportable;
use super::readers::{Ending, Status, TestReport, TestResult};
use super::trial::{CheckRun, Mishap, Observation, Trial};
use crate::config::Task;
use crate::config::tests::{chance, task};
use crate::process::Exit;

static TASK: LazyLock<Task> = LazyLock::new(|| {
    task("grader: {checks: [{run: t, report: tap}], ignore: [ignored]}", "{issue: i, base: a, bad: [b], good: c}")
});

fn trial(exit: Exit, tests: &[(&str, Status)], ending: Ending) -> Trial {
    let tests = tests.iter().map(|&(id, status)| TestResult { id: id.into(), status, doctest: false }).collect();
    let run = CheckRun { exit, report: Some(TestReport { tests, ending }), log: String::new() };
    Ok(Arc::new(Observation { checks: vec![run], seconds: 0.0, cached: false }))
}

fn run_of(trial: &Trial) -> Option<(Exit, &TestReport)> {
    let run = &trial.as_ref().ok()?.checks[0];
    Some((run.exit, run.report.as_ref()?))
}

/// Mostly `usual`, so that tasks which calibrate are not rare.
fn any_trial(usual: Status) -> impl Strategy<Value = Trial> {
    let status = prop_oneof![6 => Just(usual), 1 => select(&[Status::Passed, Status::Failed, Status::Skipped][..])];
    let exits = [Exit::Code(0), Exit::Code(1), Exit::Code(127), Exit::Signal(9), Exit::Signal(11), Exit::TimedOut];
    let endings = [Ending::DidNotLoad, Ending::CutOff, Ending::Missing].map(|ending| ending(String::new()));
    let observed = (
        prop_oneof![6 => Just(Exit::Code(i32::from(usual == Status::Failed))), 1 => select(exits.to_vec())],
        vec((select(&["a", "b", "ignored"][..]), status), 0..5),
        prop_oneof![9 => Just(Ending::Complete), 1 => Just(Ending::StoppedAtFailure), 2 => select(endings.to_vec())],
    );
    let observed = observed.prop_map(|(exit, tests, ending)| trial(exit, &tests, ending));
    prop_oneof![20 => observed, 1 => Just(Err(Mishap::Machine(String::new())))]
}

fn repeats(usual: Status) -> impl Strategy<Value = Vec<Trial>> {
    prop_oneof![3 => any_trial(usual).prop_map(|trial| vec![trial; 2]), 1 => vec(any_trial(usual), 2)]
}

fn revisions() -> impl Strategy<Value = Vec<Vec<Trial>>> {
    vec![repeats(Status::Failed), repeats(Status::Failed), repeats(Status::Passed)]
}

fn assessed(trials: &[Vec<Trial>]) -> Assessment {
    assess(&TASK, &Unportable::default(), trials)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8 * chance::seeded().cases, ..chance::seeded() })]

    #[test]
    fn a_calibrated_grader_passes_its_known_good_and_fails_its_known_bads_on_evidence(trials in revisions()) {
        let Assessment { result, standard, .. } = assessed(&trials);
        prop_assert_eq!(result.calibrated, result.problems.is_empty());
        if result.calibrated {
            for good in &trials[2] {
                prop_assert_eq!(standard.grade(&TASK.grader, good).outcome, Outcome::Pass);
            }
            for bad in trials[..2].iter().flatten() {
                prop_assert_eq!(standard.grade(&TASK.grader, bad).outcome, Outcome::Fail);
                let (exit, report) = run_of(bad).expect("a trial that did not run is no evidence");
                let has_failure = report.tests.iter().any(|test| test.status == Status::Failed);
                prop_assert_ne!(exit, Exit::TimedOut);
                prop_assert!(has_failure || ![Exit::Code(127), Exit::Signal(9)].contains(&exit));
            }
        }
    }

    #[test]
    fn the_order_of_repeats_decides_nothing(trials in revisions()) {
        let reversed: Vec<Vec<_>> = trials.iter().map(|repeats| repeats.iter().rev().cloned().collect()).collect();
        let [one, other] = [&trials, &reversed].map(|trials| assessed(trials));
        prop_assert_eq!(one.result.calibrated, other.result.calibrated);
        if one.result.calibrated {
            prop_assert_eq!(one.standard.required, other.standard.required);
        }
    }

    #[test]
    fn a_candidate_passes_only_with_a_whole_report_of_every_required_test(candidate in any_trial(Status::Passed)) {
        let with = |last| [("a", Status::Passed), ("a", Status::Passed), ("b", last)];
        let bad = trial(Exit::Code(1), &with(Status::Failed), Ending::Complete);
        let good = trial(Exit::Code(0), &with(Status::Passed), Ending::Complete);
        let standard = assessed(&[vec![bad.clone()], vec![bad], vec![good]]).standard;

        let deserves = run_of(&candidate).is_some_and(|(exit, report)| {
            let count = |id, status| report.tests.iter().filter(|test| test.id == id && test.status == status).count();
            let is_excused = exit != Exit::TimedOut && count("ignored", Status::Failed) > 0;
            matches!(report.ending, Ending::Complete | Ending::StoppedAtFailure)
                && (exit.success() || is_excused)
                && count("a", Status::Passed) >= 2
                && count("b", Status::Passed) >= 1
                && count("a", Status::Failed) + count("b", Status::Failed) == 0
        });
        prop_assert_eq!(standard.grade(&TASK.grader, &candidate).outcome == Outcome::Pass, deserves);
    }
}
