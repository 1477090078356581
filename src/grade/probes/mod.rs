//! Probes: the fix with one part undone. A probe that passes shows a part that no test pins.

mod essence;
mod hunks;
mod parts;
mod runner;

use std::time::Duration;

use anyhow::Result;
pub use essence::{essence, is_documentation, is_housekeeping};
pub use hunks::Texts;

use self::parts::{FileFix, Part};
use self::runner::{Fate, Runner};
use super::{Calibration, Code, Finding, Key, Outcome, Plan, ProbeSummary, pasted};
use crate::Unusable;
use crate::config::Mode;
use crate::git::ByteSlice;
use crate::process::blocking;

/// For one task. A fix with more hunks is probed by file first.
const MOST_PROBES: usize = 40;

impl Calibration {
    /// Adds what probes find to the result, if the first known-good passes. Past `budget`, the rest are left untried.
    pub async fn probe(&mut self, mode: Mode, budget: Option<Duration>) -> Result<()> {
        if mode == Mode::Off || self.result.revisions[self.rig.plan.first_good()].outcome != Outcome::Pass {
            return Ok(());
        }
        let files = self.fix().await?;
        let mut summary = ProbeSummary::default();
        let mut unpinned = Vec::new();
        for (part, fate) in self.fates(&files, budget).await? {
            match fate {
                Fate::Noticed => summary.pinned += 1,
                Fate::Survived => unpinned.push(self.unpinned(part)),
                Fate::TimedOut => summary.timed_out.push(part.place()),
                Fate::Undecided => summary.undecided.push(part.place()),
                Fate::Untried => summary.untried.push(part.place()),
            }
        }
        summary.unpinned = unpinned.len();
        self.result.probes = Some(summary);
        if mode == Mode::Block {
            self.result.calibrated &= unpinned.is_empty();
            self.result.problems.extend(unpinned);
        } else {
            self.result.warnings.extend(unpinned);
        }
        Ok(())
    }

    /// Splitting takes a parse for each hunk, so it is cached like a trial.
    async fn fix(&self) -> Result<Vec<FileFix>> {
        let (plan, shelf) = (self.rig.plan.clone(), self.rig.lab.sources.cache.trials());
        let key = Key::of((self.rig.lab.machine, plan.base().tree, plan.good().tree));
        blocking(move || match shelf.get(key) {
            Some(files) => Ok(files),
            None => parts::split(&plan).inspect(|files| shelf.put(key, files)),
        })
        .await
    }

    async fn fates<'a>(&self, files: &'a [FileFix], budget: Option<Duration>) -> Result<Vec<(&'a Part, Fate)>> {
        let runner = Runner::new(self, budget);
        let try_first = async |most: usize, parts: Vec<&'a Part>| -> Result<Vec<_>> {
            let fates = runner.fates(&parts[..most.min(parts.len())]).await?;
            Ok(parts.into_iter().zip(fates.into_iter().chain(std::iter::repeat(Fate::Untried))).collect())
        };
        let hunks: Vec<_> = files.iter().flat_map(FileFix::finest).collect();
        // Without its only part, the fix is the base.
        match (&hunks[..], self.result.revisions[0].outcome) {
            (&[only], Outcome::Fail) => return Ok(vec![(only, Fate::Noticed)]),
            (&[only], Outcome::Pass) => return Ok(vec![(only, Fate::Survived)]),
            _ if hunks.len() <= MOST_PROBES => return try_first(MOST_PROBES, hunks).await,
            _ => {}
        }
        let by_file = try_first(MOST_PROBES, files.iter().map(|file| &file.whole).collect()).await?;
        let (split, whole): (Vec<_>, Vec<_>) =
            files.iter().zip(by_file).partition(|(file, (_, fate))| *fate == Fate::Noticed && !file.hunks.is_empty());
        let hunks = split.into_iter().flat_map(|(file, _)| &file.hunks).collect();
        let by_hunk = try_first(MOST_PROBES.saturating_sub(files.len()), hunks).await?;
        Ok(whole.into_iter().map(|(_, whole)| whole).chain(by_hunk).collect())
    }

    fn unpinned(&self, part: &Part) -> Finding {
        let task = &self.rig.plan.task.name;
        let message = format!("The grader does not notice when this is missing: `{}`.", part.place());
        // A name in brackets is that of a task that has no file.
        let save = match task.starts_with('(') {
            true => String::new(),
            false => format!(
                " `orbi pin {} {}` saves the fix without it as a known-bad.",
                pasted(task),
                pasted(&part.place())
            ),
        };
        Finding {
            path: Some(part.path.as_bstr().to_string()),
            line: Some(part.line),
            log: Some(part.diff.clone()).filter(|diff| !diff.is_empty()),
            ..Finding::new(Code::Unpinned, message, format!("Add a test that fails without it.{save}"))
        }
    }
}

impl Plan {
    /// A patch on the base with all of the fix but the part at `place`, which is `PATH:LINE` as a probe reports it.
    pub fn fix_without(&self, place: &str) -> Result<Vec<u8>> {
        let files = parts::split(self)?;
        let parts: Vec<_> = files.iter().flat_map(FileFix::finest).collect();
        let places: Vec<_> = parts.iter().map(|part| part.place()).collect();
        let Some(index) = places.iter().position(|known| known == place) else {
            let advice = match places.is_empty() {
                true => "The fix changes nothing that a test could notice.".to_owned(),
                false => format!("Its parts start at {}.", super::some_of(places.iter().map(String::as_str))),
            };
            anyhow::bail!(Unusable::new(format!("no part of the fix starts at `{place}`"), advice));
        };
        let undone = parts[index].undone(self)?;
        let mut edits = self.store.changes(self.base().own, undone.own)?;
        edits.retain(|change| !self.supplies(&change.path));
        let edits: Vec<_> = edits.into_iter().map(|change| (change.path, change.after)).collect();
        self.store.patch(self.base().own, self.store.edit(self.base().own, &edits)?)
    }
}
