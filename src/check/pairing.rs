//! Which task of the head continues which task of the base, through renames. Pure.

use std::collections::{HashMap, VecDeque};

use super::definition;
use crate::config::Task;
use crate::grade::Key;

struct Traits<'a> {
    name: &'a str,
    definition: Key,
    base: Key,
    good: Vec<Key>,
}

impl<'a> Traits<'a> {
    fn of(task: &'a Task) -> Self {
        let (base, good) =
            (definition::of_revision(&task.base.revision), task.good.iter().map(definition::of_revision));
        Self { name: &task.name, definition: definition::of_task(task), base, good: good.collect() }
    }
}

/// Each gives marks that a task shares with its successor, from the surest sign to the faintest.
/// A wrong pair hides nothing: all that it lacks is reported.
const SIGNS: [fn(&Traits) -> Vec<Key>; 7] = [
    |task| vec![Key::of((task.name, task.definition))],
    |task| vec![task.definition],
    |task| vec![Key::of((task.name, task.base))],
    |task| task.good.iter().map(|good| Key::of((task.base, good))).collect(),
    |task| vec![Key::of(task.name)],
    |task| vec![task.base],
    |task| task.good.clone(),
];

/// The task of the head that one of the base became.
#[derive(Clone, Copy, Debug)]
pub(super) struct Successor {
    pub index: usize,
    pub is_unchanged: bool,
}

/// For each task of the base. No task of the head continues two.
pub(super) fn successors(base: &[Task], head: &[Task]) -> Vec<Option<Successor>> {
    let [base, head] = [base, head].map(|tasks| tasks.iter().map(Traits::of).collect::<Vec<_>>());
    let (mut successors, mut is_taken) = (vec![None; base.len()], vec![false; head.len()]);
    for sign in SIGNS {
        let mut bearers = HashMap::<Key, VecDeque<usize>>::new();
        for (index, new) in head.iter().enumerate().filter(|&(index, _)| !is_taken[index]) {
            sign(new).into_iter().for_each(|mark| bearers.entry(mark).or_default().push_back(index));
        }
        for (old, successor) in base.iter().zip(&mut successors).filter(|(_, successor)| successor.is_none()) {
            let next_free = |mark| {
                let bearers = bearers.get_mut(&mark)?;
                std::iter::from_fn(|| bearers.pop_front()).find(|&index| !is_taken[index])
            };
            if let Some(index) = sign(old).into_iter().find_map(next_free) {
                is_taken[index] = true;
                *successor = Some(Successor { index, is_unchanged: old.definition == head[index].definition });
            }
        }
    }
    successors
}
