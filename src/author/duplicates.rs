//! The same fix in several commits, as after a cherry-pick or a revert of a revert.

use std::collections::HashMap;

use anyhow::Result;

use super::reader::{Known, Reader};
use super::{Dropped, Reason, issue};
use crate::change::Change;
use crate::git::Version;

/// The lines that a fix adds to its code, and those that it adds to its tests.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Additions([Vec<String>; 2]);

impl Additions {
    /// `None` for a change that adds no code, which says too little to compare. Reads trees, so it blocks.
    pub fn of(reader: &Reader, base: Version, head: Version) -> Result<Option<Self>> {
        let Change::Fix(fix) = Change::between(&reader.store, base, head, &reader.today.defaults)? else {
            return Ok(None);
        };
        let added = |files| issue::added_lines(&reader.store, base, head, files);
        Ok(Some(Self([added(&fix.code)?, added(&fix.tests)?])).filter(|additions| !additions.0[0].is_empty()))
    }
}

/// The name of the task that has each fix.
pub(super) struct Taken(HashMap<Additions, String>);

impl Taken {
    /// Reads trees, so it blocks.
    pub fn by_known_tasks(reader: &Reader) -> Result<Self> {
        let mut taken = Self(HashMap::new());
        for Known { name, base, good } in reader.known.values().flatten() {
            taken.insert(Additions::of(reader, *base, *good)?, name);
        }
        Ok(taken)
    }

    pub fn insert(&mut self, additions: Option<Additions>, name: &str) {
        self.0.extend(additions.map(|additions| (additions, name.to_owned())));
    }

    pub fn objection(&self, additions: Option<&Additions>) -> Option<Dropped> {
        let name = self.0.get(additions?)?;
        Some(Reason::Duplicate.because(format!("adds the same lines as the fix of the task `{name}`")))
    }
}
