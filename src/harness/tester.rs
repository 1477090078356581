//! The tester: it writes a guard before any fix exists, and later may add inputs to it, and nothing else.

use std::path::Path;

use anyhow::Result;

use super::agent::Outcome;
use super::record::Stop;
use super::session::{Halt, Shift, Turn};
use super::{Role, Work};
use crate::config::{Disk, FileKind, Guard, OverlayFile, render_mistakes};
use crate::git::Tree;
use crate::grade::entries_of;
use crate::guard::{self, ADDED_INPUTS, Seed, count_inputs};

/// In `ORBI_OUT`.
const FOLDER: &str = "guard";
/// Where the tester finds its guard again, in its own workspace.
const EARLIER: &str = ".orbi-guard";
/// A guard is stored with each record.
const MOST_BYTES: usize = 8 << 20;

/// A guard that may judge, and how often the tester ran for it.
pub(super) struct Accepted {
    pub guard: Guard,
    pub sessions: u32,
}

impl Shift<'_> {
    /// The guard that the job came with if it holds on this base, and else the tester's.
    pub(super) async fn accepted_guard(&self) -> Result<Result<Accepted, Halt>> {
        if let Some(guard) = &self.job.start.guard {
            let Some(faults) = self.shortcomings(guard).await? else {
                return Ok(Ok(Accepted { guard: guard.clone(), sessions: 0 }));
            };
            tracing::warn!("the guard `{}` does not hold on this base, so a new one is written: {faults}", guard.name);
        }
        let (workshop, mut faults, mut earlier) = (self.job.workshop, String::new(), Vec::new());
        for round in 1..=self.crew.harness.tester_rounds() {
            if let Some(halt) = self.spent_budget() {
                return Ok(Err(halt));
            }
            let desk = workshop.open(self.with_guard(workshop.base.tree, &earlier)?).await?;
            let place = if earlier.is_empty() { String::new() } else { format!("; it is in `{EARLIER}/`") };
            // Not the analysis: that outlines a fix, and no oracle may come from one.
            let material = self.material("").with(&format!("Why your last guard came back{place}"), &faults);
            let outcome = self.session(Role::Tester, Turn { attempt: 1, round }, &desk, &material).await?;
            let written = self.read_guard(&outcome);
            desk.close().await?;
            faults = match (Halt::after(&outcome.ending), written) {
                (Some(halt), _) if halt.stop != Stop::Agent => return Ok(Err(halt)),
                (_, Ok(guard)) => {
                    let Some(faults) = self.shortcomings(&guard).await? else {
                        return Ok(Ok(Accepted { guard, sessions: round }));
                    };
                    earlier = guard.files;
                    faults
                }
                (Some(Halt { reason, .. }), Err(_)) => format!("The tester failed: {reason}"),
                (None, Err(faults)) => faults,
            };
        }
        Ok(Err(Halt { stop: Stop::Agent, reason: format!("the tester left no guard that holds. {faults}") }))
    }

    /// `guard` with the inputs that the tester adds on seeing `work`, if it adds any.
    pub(super) async fn widen(&self, turn: Turn, guard: &Guard, work: &Work) -> Result<Result<Option<Guard>, Halt>> {
        if let Some(halt) = self.spent_budget() {
            return Ok(Err(halt));
        }
        let table = work.guard_result.as_ref().map(|result| result.briefing()).unwrap_or_default();
        let material = self
            .material("")
            .with("The change that your guard lets through", &self.diff(work.tree).await?)
            .with(&format!("What your guard, which is in `{EARLIER}/`, found"), &table);
        let desk = self.job.workshop.open(self.with_guard(work.tree, &guard.files)?).await?;
        let outcome = self.session(Role::Tester, turn, &desk, &material).await?;
        let added = self.output(&outcome, ADDED_INPUTS).unwrap_or_default();
        desk.close().await?;
        if let Some(halt) = Halt::after(&outcome.ending).filter(|halt| halt.stop != Stop::Agent) {
            return Ok(Err(halt));
        }
        let count = count_inputs(added.as_bytes()).unwrap_or_else(|line| {
            tracing::warn!("the tester's {ADDED_INPUTS} is left out: {line}");
            0
        });
        Ok(Ok((count > 0).then(|| with_inputs(guard.clone(), &added))))
    }

    async fn shortcomings(&self, guard: &Guard) -> Result<Option<String>> {
        let workshop = self.job.workshop;
        let result = guard::examine(&workshop.lab, guard, &workshop.base_side(), Seed::fresh()).await?;
        let faults = result.shortcomings();
        Ok((!faults.is_empty()).then(|| format!("{}\n{}", faults.join("\n"), result.briefing()).trim_end().to_owned()))
    }

    /// The error says why what the session left is no guard.
    fn read_guard(&self, outcome: &Outcome) -> Result<Guard, String> {
        let redact = |text: String| self.job.workshop.redact(text);
        let (out, mut mistakes) = (outcome.plain_out().ok_or("`ORBI_OUT` is no longer a folder.")?, Vec::new());
        let guard = Guard::load(&Disk::new(out), FOLDER, Role::Tester.as_str(), &mut mistakes);
        let mut guard = guard.ok_or_else(|| redact(render_mistakes(&mistakes)))?;
        guard.files.retain(|file| !Path::new(&file.path).iter().any(|name| name == "__pycache__"));

        let has_secret = |file: &&OverlayFile| {
            let text = String::from_utf8_lossy(&file.content);
            redact(text.to_string()) != text
        };
        if guard.setup.is_some() && !Role::Tester.step(&self.crew.harness).is_some_and(|step| step.network) {
            // It would be a way out of the seal.
            Err("`setup` has the network, and this tester does not. Remove it, and use what is installed.".into())
        } else if guard.files.iter().map(|file| file.content.len()).sum::<usize>() > MOST_BYTES {
            Err(format!("The guard is larger than {} MiB. Generate its data.", MOST_BYTES >> 20))
        } else if let Some(file) = guard.files.iter().find(has_secret) {
            Err(redact(format!("`{}` holds a value of `setup.pass_env`. Take it out.", file.path)))
        } else {
            Ok(guard)
        }
    }

    fn with_guard(&self, tree: Tree, files: &[OverlayFile]) -> Result<Tree> {
        let store = &self.job.workshop.store;
        let place = |file: &OverlayFile| OverlayFile { path: format!("{EARLIER}/{}", file.path), ..file.clone() };
        store.edit(tree, &entries_of(store, &files.iter().map(place).collect::<Vec<_>>())?)
    }
}

fn with_inputs(mut guard: Guard, lines: &str) -> Guard {
    let earlier = guard.files.extract_if(.., |file| Path::new(&file.path).starts_with(ADDED_INPUTS));
    let earlier = earlier.filter(|file| file.path == ADDED_INPUTS);
    let mut content: Vec<u8> = earlier.flat_map(|file| [file.content.trim_ascii_end(), b"\n"].concat()).collect();
    content.extend(lines.trim_end().bytes().chain([b'\n']));
    guard.files.push(OverlayFile { path: ADDED_INPUTS.into(), kind: FileKind::Plain, content: content.into() });
    guard.files.sort_by(|a, b| a.path.cmp(&b.path));
    guard
}
