//! Which task of the head continues which task of the base, through renames. Pure.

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

    fn shares_good(&self, other: &Self) -> bool {
        self.good.iter().any(|good| other.good.contains(good))
    }
}

/// The task of the head that one of the base became.
#[derive(Clone, Copy, Debug)]
pub(super) struct Successor {
    pub index: usize,
    pub is_unchanged: bool,
}

/// For each task of the base. No task of the head continues two.
pub(super) fn successors(base: &[Task], head: &[Task]) -> Vec<Option<Successor>> {
    // From the surest sign to the faintest. A wrong pair hides nothing: all that it lacks is reported.
    let signs: [fn(&Traits, &Traits) -> bool; 7] = [
        |old, new| old.name == new.name && old.definition == new.definition,
        |old, new| old.definition == new.definition,
        |old, new| old.name == new.name && old.base == new.base,
        |old, new| old.base == new.base && old.shares_good(new),
        |old, new| old.name == new.name,
        |old, new| old.base == new.base,
        |old, new| old.shares_good(new),
    ];
    let base: Vec<_> = base.iter().map(Traits::of).collect();
    let mut free: Vec<_> = head.iter().map(Traits::of).enumerate().collect();
    let mut successors = vec![None; base.len()];
    for sign in signs {
        for (old, successor) in base.iter().zip(&mut successors).filter(|(_, successor)| successor.is_none()) {
            if let Some(place) = free.iter().position(|(_, new)| sign(old, new)) {
                let (index, new) = free.remove(place);
                *successor = Some(Successor { index, is_unchanged: old.definition == new.definition });
            }
        }
    }
    successors
}
