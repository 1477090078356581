//! Which commits of a history are worth trying, and in what order.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;

use super::reader::Reader;
use super::{Candidate, Dropped, Reason, issue};
use crate::git::{Commit, Logged};

/// A commit that changes more is seldom one fix. `add` takes it all the same.
const MOST_CODE_FILES: usize = 25;
/// A merge of more is a release or a feature.
const MOST_MERGED_COMMITS: usize = 10;
/// The age of HEAD, in commits, so that the likely fixes among the last few go before all others.
const HEAD_START: usize = 20;

pub(super) struct History {
    /// By age, which counts double for each step down from a likely fix: old commits often no longer build.
    pub ranked: Vec<Logged>,
    positions: HashMap<Commit, usize>,
    /// HEAD and its first parents.
    mainline: HashSet<Commit>,
    unmerged: HashSet<Commit>,
}

impl History {
    pub fn of(reader: &Reader) -> Result<Self> {
        let log = reader.store.log(reader.head.commit)?;
        let unmerged = reader.store.unmerged(reader.head.commit)?;
        let mut keyed: Vec<_> =
            log.into_iter().zip(HEAD_START..).map(|(it, age)| (age << issue::rank(&it), it)).collect();
        keyed.sort_by_key(|(key, _)| *key);
        let ranked: Vec<_> = keyed.into_iter().map(|(_, logged)| logged).collect();
        let positions = ranked.iter().enumerate().map(|(index, logged)| (logged.commit, index)).collect();
        let mut history = Self { ranked, positions, mainline: HashSet::new(), unmerged };
        history.mainline = history.first_parents(reader.head.commit).map(|logged| logged.commit).collect();
        Ok(history)
    }

    /// Fetches the commits at `positions` where the clone lacks them, and gives each with what plainly speaks against it.
    /// It blocks.
    pub fn sift(&self, reader: &Reader, positions: Range<usize>) -> Vec<(usize, Option<Dropped>)> {
        let commits = &self.ranked[positions.clone()];
        let ids = commits.iter().flat_map(|logged| logged.parents.first().into_iter().chain([&logged.commit]));
        reader.store.prefetch(ids.map(ToString::to_string).collect());
        // An error comes up again when the commit is tried.
        let objection = |logged: &Logged| match logged.parents[..] {
            [parent] if !self.unmerged.contains(&parent) => {
                reader.plain_objection(reader.version(parent).ok()?, reader.version(logged.commit).ok()?).ok()?
            }
            _ => None,
        };
        positions.zip(commits.iter().map(objection)).collect()
    }

    /// Reads trees, so it blocks.
    pub fn candidate(&self, reader: &Reader, logged: &Logged) -> Result<Result<Candidate, Dropped>> {
        let Some(&parent) = logged.parents.first() else {
            return Ok(Err(Reason::NoFix.because("has no parent")));
        };
        if self.unmerged.contains(&parent) {
            return Ok(Err(Reason::Unmerged.because("has a parent that a squash would orphan")));
        }
        if logged.parents.len() > 1 && !self.is_more_than_its_parts(reader, logged.parents[1])? {
            return Ok(Err(Reason::Merge.because("is a merge whose commits are tried one by one")));
        }
        let mut candidate = match reader.candidate(logged, parent)? {
            Ok(candidate) => candidate,
            dropped => return Ok(dropped),
        };
        let files = candidate.fixes[0].code.len();
        if files > MOST_CODE_FILES {
            return Ok(Err(Reason::TooLarge.because(format!("changes {files} files besides tests and docs"))));
        }
        if self.unmerged.contains(&logged.commit) {
            candidate.detach(&reader.store)?;
        }
        Ok(Ok(candidate))
    }

    /// Whether the branch that ends in `tip` is short, and has its code and its tests in separate commits.
    fn is_more_than_its_parts(&self, reader: &Reader, tip: Commit) -> Result<bool> {
        let branch = self.first_parents(tip).take_while(|logged| !self.mainline.contains(&logged.commit));
        let branch: Vec<_> = branch.take(MOST_MERGED_COMMITS + 1).collect();
        if !(2..=MOST_MERGED_COMMITS).contains(&branch.len()) {
            return Ok(false);
        }
        for logged in branch {
            if let [parent] = logged.parents[..]
                && !reader.candidate(logged, parent)?.is_err_and(|dropped| dropped.reason == Reason::NoFix)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn first_parents(&self, start: Commit) -> impl Iterator<Item = &Logged> {
        let find = |commit: &Commit| self.positions.get(commit).map(|&index| &self.ranked[index]);
        std::iter::successors(find(&start), move |logged| find(logged.parents.first()?))
    }
}
