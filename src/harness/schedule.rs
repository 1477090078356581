//! Which runs of a task are stored already, which need only a new grade, and which are still to do.

use std::collections::HashMap;

use super::Crew;
use super::record::{Kind, Outcome, Record};
use super::results::Stored;
use crate::grade::Plan;

/// One task, one harness, one repeat.
pub struct Slot<'a> {
    pub crew: &'a Crew,
    pub repeat: u32,
    pub need: Need,
}

pub enum Need {
    Nothing(Stored),
    /// Its patch is whole, and no grader or another one has judged it.
    Grade(Stored),
    /// With the void try that it replaces.
    Run(Option<Stored>),
}

/// The stored runs, by task.
pub struct History(HashMap<String, Vec<Stored>>);

impl History {
    pub fn new(stored: Vec<Stored>) -> Self {
        let mut by_task = HashMap::<_, Vec<_>>::new();
        for stored in stored.into_iter().filter(|stored| stored.record.kind == Kind::Run) {
            by_task.entry(stored.record.task.clone()).or_default().push(stored);
        }
        Self(by_task)
    }

    /// Harnesses take turns, so that an outage or a stop falls on all of them alike.
    pub fn slots<'a>(&self, plan: &Plan, crews: &'a [Crew], repeats: u32) -> Vec<Slot<'a>> {
        let (task, grader) = (plan.task_digest().to_string(), plan.grader_digest().to_string());
        let stored = self.0.get(&plan.task.name).map_or(&[][..], Vec::as_slice);
        let slot = |crew: &'a Crew, repeat| {
            let harness = crew.digest.to_string();
            let is_this_run = |it: &Record| {
                (&it.harness, it.repeat, &it.digests.task, &it.digests.harness) == (&crew.harness.name, repeat, &task, &harness)
                    // An unsealed run never stands in for a sealed one.
                    && (it.sealed || !crew.sealed)
            };
            let needs = stored.iter().filter(|it| is_this_run(&it.record)).map(|it| Need::of(it.clone(), &grader));
            Slot { crew, repeat, need: needs.min_by_key(Need::effort).unwrap_or(Need::Run(None)) }
        };
        (1..=repeats).flat_map(|repeat| crews.iter().map(move |crew| (crew, repeat))).map(|(a, b)| slot(a, b)).collect()
    }
}

impl Need {
    fn of(stored: Stored, grader: &str) -> Self {
        let record = &stored.record;
        let has_patch =
            || record.patch.iter().any(|name| stored.results.file(record, name).is_ok_and(|it| it.is_file()));
        match record.outcome {
            Outcome::Pass | Outcome::Fail if record.digests.grader.as_deref() == Some(grader) => Self::Nothing(stored),
            _ if !record.stop.is_void() && has_patch() => Self::Grade(stored),
            // Without its patch, a scored record stays as the evidence on its own grader.
            outcome => Self::Run((outcome == Outcome::Void).then_some(stored)),
        }
    }

    fn effort(&self) -> u8 {
        match self {
            Self::Nothing(_) => 0,
            Self::Grade(_) => 1,
            Self::Run(Some(_)) => 2,
            Self::Run(None) => 3,
        }
    }

    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Nothing(_) => "done",
            Self::Grade(_) => "regrade",
            Self::Run(_) => "run",
        }
    }
}
