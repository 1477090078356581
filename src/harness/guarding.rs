//! The guard as a gate of the loop. A program compares, so no agent's word gets a candidate through it.

use anyhow::Result;

use super::Work;
use super::record::{Finding, Severity, Stop};
use super::session::{Halt, Shift, Turn};
use crate::config::Guard;
use crate::git::Tree;
use crate::grade::Conclusion;
use crate::guard::{self, GuardResult, Seed};

/// The rounds that the tester has left in one attempt.
pub(super) type TesterRounds = std::ops::Range<u32>;

impl Shift<'_> {
    /// Leaves the result in `work`, and a finding if it blocks.
    pub(super) async fn guard(&self, turn: Turn, rounds: &mut TesterRounds, work: &mut Work) -> Result<Option<Halt>> {
        let Some(guard) = work.guard.clone() else { return Ok(None) };
        let result = self.compare(turn, &guard, work.tree).await?;
        let doubt = doubt(&result);
        work.note(result);
        if let Some(cause) = doubt {
            return Ok(Some(Halt { stop: Stop::Agent, reason: format!("the guard could not decide. {cause}") }));
        }
        let Some(round) = work.findings.is_empty().then(|| rounds.next()).flatten() else { return Ok(None) };
        let wider = match self.widen(Turn { round, ..turn }, &guard, work).await? {
            Ok(Some(wider)) => wider,
            Ok(None) => return Ok(None),
            Err(halt) => return Ok(Some(halt)),
        };
        let result = self.compare(turn, &wider, work.tree).await?;
        match self::doubt(&result) {
            Some(cause) => tracing::warn!("the tester's added inputs are left out, as they decide nothing: {cause}"),
            None => {
                work.guard = Some(wider);
                work.note(result);
            }
        }
        Ok(None)
    }

    /// On a fresh seed, so that a fix for the last round's examples alone does not pass.
    async fn compare(&self, turn: Turn, guard: &Guard, tree: Tree) -> Result<GuardResult> {
        tracing::info!("{}: guard, round {}", self.journal.record().label(), turn.round);
        let workshop = self.job.workshop;
        guard::compare_fix(&workshop.lab, guard, &workshop.base_side(), &workshop.side_of(tree), Seed::fresh()).await
    }
}

/// Why the guard cannot decide, when that is not the candidate's doing.
fn doubt(result: &GuardResult) -> Option<String> {
    (result.conclusion() == Conclusion::Undecided && !result.head_is_broken)
        .then(|| result.errors_in_words().collect::<Vec<_>>().join("\n"))
}

impl Work {
    fn note(&mut self, result: GuardResult) {
        if result.conclusion() == Conclusion::Against || result.head_is_broken {
            let text = format!(
                "A program compared the base with your change, the head, on generated inputs. Mend the cause: the \
                 next comparison has other inputs.\n{}",
                result.objection()
            );
            self.findings.push(Finding { severity: Severity::Blocker, text });
        }
        self.guard_result = Some(result);
    }
}
