//! Choosing among attempts on what the agents could see too. No hidden test has a say.

use std::cmp::Reverse;

use anyhow::Result;

use super::Work;
use super::record::{Severity, Stop};
use crate::git::{Tree, as_path};
use crate::grade::Workshop;

/// The evidence on one attempt.
struct Ballot<Code> {
    /// Its tree without its changes to tests. `None` if it changed nothing else.
    code: Option<Code>,
    passed_gates: bool,
    blocking_findings: usize,
    has_tests: bool,
    changed_files: usize,
}

pub(super) fn winner(workshop: &Workshop, mut attempts: Vec<Work>) -> Result<Work> {
    if attempts.len() == 1 {
        return Ok(attempts.remove(0));
    }
    let ballots = attempts.iter().map(|work| ballot(workshop, work)).collect::<Result<Vec<_>>>()?;
    Ok(attempts.swap_remove(choose(&ballots)))
}

fn ballot(workshop: &Workshop, work: &Work) -> Result<Ballot<Tree>> {
    let (store, base) = (&workshop.store, workshop.base.tree);
    let changes = store.changes(base, work.tree)?;
    let globs = workshop.checks().and_then(|checks| checks.hidden.as_ref());
    let tests = changes.iter().filter(|change| globs.is_some_and(|globs| globs.value.matches(as_path(&change.path))));
    let undo_tests: Vec<_> = tests.map(|change| (change.path.clone(), change.before)).collect();
    Ok(Ballot {
        code: Some(store.edit(work.tree, &undo_tests)?).filter(|&code| code != base),
        passed_gates: work.stop == Stop::Done,
        blocking_findings: work.findings.iter().filter(|finding| finding.severity != Severity::Minor).count(),
        has_tests: !undo_tests.is_empty(),
        changed_files: changes.len() - undo_tests.len(),
    })
}

/// The index of the best. Of equals, the first.
fn choose<Code: Eq>(ballots: &[Ballot<Code>]) -> usize {
    let merit = |it: &Ballot<Code>| {
        let agreeing = ballots.iter().filter(|other| other.code == it.code).count();
        let gates = (it.passed_gates, Reverse(it.blocking_findings));
        (it.code.is_some(), gates, agreeing, it.has_tests, Reverse(it.changed_files))
    };
    (0..ballots.len()).min_by_key(|&index| Reverse(merit(&ballots[index]))).expect("there is an attempt")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound(code: char) -> Ballot<char> {
        Ballot { code: Some(code), passed_gates: true, blocking_findings: 0, has_tests: false, changed_files: 1 }
    }

    #[test]
    fn a_change_beats_none_then_gates_count_then_agreement_then_tests_then_size() {
        let (idle, broken) = (|| Ballot { code: None, ..sound('a') }, || Ballot { passed_gates: false, ..sound('a') });
        assert_eq!(choose(&[idle(), idle(), broken()]), 2);
        assert_eq!(choose(&[broken(), broken(), sound('b')]), 2);
        assert_eq!(choose(&[Ballot { has_tests: true, ..sound('a') }, sound('b'), sound('b')]), 1);
        assert_eq!(choose(&[sound('a'), Ballot { has_tests: true, changed_files: 2, ..sound('b') }]), 1);
        assert_eq!(choose(&[Ballot { changed_files: 2, ..sound('a') }, sound('b'), sound('c')]), 1);
    }
}
