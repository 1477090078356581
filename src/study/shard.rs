//! Splitting tasks over the jobs of a matrix.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::config::Task;
use crate::grade::Key;

/// GitHub's limit on the jobs of one matrix.
pub const MOST_SHARDS: usize = 256;
const TASKS_IN_A_SHARD: usize = 10;

/// One of several jobs that split the tasks between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    pub fn select(self, tasks: Vec<Task>) -> Vec<Task> {
        let share = shares(&tasks, self.count).into_iter().nth(self.index - 1).unwrap_or_default();
        share.into_iter().cloned().collect()
    }
}

/// One job for each setup, and one more for every ten tasks that share it.
pub fn fitting_count(tasks: &[Task]) -> usize {
    let (bare, with_setup): (Vec<_>, Vec<_>) =
        groups(tasks).into_iter().partition(|group| group[0].environment.setup.is_none());
    with_setup.iter().map(Vec::len).chain([bare.len()]).map(|tasks| tasks.div_ceil(TASKS_IN_A_SHARD)).sum()
}

/// At most `count` shares, none empty, each sorted by name.
pub fn shares(tasks: &[Task], count: usize) -> Vec<Vec<&Task>> {
    let mut shares = deal(groups(tasks), count.min(tasks.len()));
    shares.iter_mut().for_each(|share| share.sort_by_key(|task| &task.name));
    shares
}

/// The tasks that may share a setup, with those of one base side by side. A task without a setup is on its own.
fn groups(tasks: &[Task]) -> Vec<Vec<&Task>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for task in tasks {
        let (environment, repo) = (&task.environment, task.repo.as_ref().map(|repo| &repo.value));
        let setup = environment.setup.as_ref().map(|setup| {
            let inputs = setup.inputs.as_ref().map(|inputs| inputs.patterns());
            Key::of((repo, &setup.run, inputs, &environment.cwd, &environment.env))
        });
        groups.entry(setup.ok_or(&task.name)).or_default().push(task);
    }
    groups.values_mut().for_each(|group| group.sort_by_key(|task| (&task.base.revision.name, &task.name)));
    groups.into_values().collect()
}

/// A group stays whole, unless a job would be left empty or the group alone is twice a job's even share.
fn deal<T: Clone>(groups: Vec<Vec<T>>, jobs: usize) -> Vec<Vec<T>> {
    let total: usize = groups.iter().map(Vec::len).sum();
    let mut parts = vec![1; groups.len()];
    while let Some(widest) = (0..groups.len()).max_by_key(|&at| groups[at].len().div_ceil(parts[at])) {
        if parts.iter().sum::<usize>() >= jobs && groups[widest].len() * jobs < 2 * total * parts[widest] {
            break;
        }
        parts[widest] += 1;
    }
    let mut pieces = Vec::new();
    for (group, parts) in groups.iter().zip(parts) {
        pieces.extend((0..parts).map(|part| &group[part * group.len() / parts..(part + 1) * group.len() / parts]));
    }
    pieces.sort_by_key(|piece| Reverse(piece.len()));
    let mut shares = vec![Vec::new(); jobs];
    for piece in pieces {
        shares.iter_mut().min_by_key(|share| share.len()).expect("there is a job").extend_from_slice(piece);
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dealt(sizes: &[usize], jobs: usize) -> Vec<String> {
        let groups = sizes.iter().zip('a'..).map(|(&size, letter)| vec![letter; size]).collect();
        deal(groups, jobs).into_iter().map(String::from_iter).collect()
    }

    #[test]
    fn a_setup_is_split_only_to_fill_a_job_or_to_shorten_a_very_long_one() {
        assert_eq!(dealt(&[3, 5], 2), ["bbbbb", "aaa"]);
        assert_eq!(dealt(&[2, 3, 2, 1], 2), ["bbbd", "aacc"]);
        assert_eq!(dealt(&[4, 2], 3), ["aa", "aa", "bb"]);
        assert_eq!(dealt(&[8, 1, 1, 1], 3), ["aaaa", "aaaa", "bcd"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::config::tests::chance::seeded())]

        #[test]
        fn every_task_is_dealt_once_and_no_job_is_empty(
            sizes in proptest::collection::vec(1..20_usize, 1..8),
            jobs in 1..40_usize,
        ) {
            let shares = dealt(&sizes, jobs.min(sizes.iter().sum()));
            assert!(shares.iter().all(|share| !share.is_empty()));
            for (size, letter) in sizes.into_iter().zip('a'..) {
                assert_eq!(shares.concat().matches(letter).count(), size);
            }
        }
    }
}
