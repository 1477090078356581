//! What the end of a loop means for the delivery.

use anyhow::{Context, Result, bail};

use super::delivery::Delivery;
use super::kept_guard;
use super::notice::{Notice, left_out};
use super::observe::Seen;
use super::progress::{Passed, blocker};
use super::work::Bench;
use crate::git::Tree;
use crate::grade::some_of;
use crate::harness::Work;
use crate::harness::record::{Record, Stop, Verdict};
use crate::report::{guard_markdown, shorten};

const CUT_SHORT: &str = "The last session was cut short. Finish the work.";

impl Delivery<'_> {
    /// Pushes the work, and stores what came of it.
    pub(super) async fn settle(&self, seen: &Seen, bench: &Bench, work: Work, record: &Record) -> Result<()> {
        let (pushed, unresolved) = (self.push(bench, work.tree).await, self.unresolved(bench, work.tree).await?);
        let (reason, head) = (work.reason.clone().unwrap_or_default(), bench.branch.borrow().own_tip());
        let blocked = match pushed {
            Ok(()) => block(&work, bench.base.tree, &unresolved),
            Err(error) => {
                let why = format!("The work cannot be pushed. Its patch is in the record `{}`.", record.id);
                let notice = Notice::blocked(why, "Apply that yourself, or remove the cause.", &[]);
                Some(Notice { detail: format!("{error:#}"), ..notice })
            }
        };
        let is_done = work.stop == Stop::Done && blocked.is_none();
        {
            let mut progress = self.progress.borrow_mut();
            (progress.plan, progress.blocked) = (work.plan.clone(), blocked);
            progress.guard = kept_guard::store(&self.site.store, &work)?.or(progress.guard);
            if is_done {
                progress.findings.clear();
                // With no such head, someone has pushed meanwhile, and the verdict is not for their tree.
                progress.passed = head.map(|head| Passed {
                    head: head.to_string(),
                    base: bench.base.commit.to_string(),
                    wording: seen.facts.wording.clone(),
                    harness: record.harness.clone(),
                    is_reviewed: work.review == Some(Verdict::Pass),
                    remarks: work.findings,
                    guard_table: work.guard_result.as_ref().map(guard_markdown),
                    check: None,
                });
            } else {
                let left = if work.findings.is_empty() { vec![blocker(CUT_SHORT)] } else { work.findings };
                let new: Vec<_> = left.into_iter().filter(|finding| !progress.findings.contains(finding)).collect();
                progress.findings.extend(new);
            }
        }
        let patch = self.site.results.file(record, record.patch.as_deref().unwrap_or_default())?;
        self.save().await.with_context(|| format!("the loop's end is not stored; its patch is {}", patch.display()))?;
        if work.stop.is_void() && self.progress.borrow().blocked.is_none() {
            bail!("the loop could not go on: {reason}");
        }
        if is_done && head.is_some() { self.check().await } else { Ok(()) }
    }
}

/// Why work that is on the branch needs a person. `unresolved` are its files with conflict markers.
fn block(work: &Work, base: Tree, unresolved: &[String]) -> Option<Notice> {
    let stopped = |why: String, advice| Notice::blocked(why, advice, &work.findings);
    Some(match work.stop {
        Stop::Done if work.tree == base && !work.left_out.is_empty() => {
            stopped(left_out(&work.left_out), "It changed nothing else. Make that change yourself.")
        }
        Stop::Done if work.tree == base => {
            stopped("The agent changed nothing.".into(), "Close the issue, or say in a comment what is wanted.")
        }
        Stop::Done if !unresolved.is_empty() => stopped(
            format!("The agent left conflict markers in {}.", some_of(unresolved.iter().map(String::as_str))),
            "Resolve them on the branch.",
        ),
        Stop::Done | Stop::Provider | Stop::Runner => return None,
        Stop::Ask => stopped("The reviewer asks for a person.".into(), "Answer in a comment."),
        Stop::Rounds => stopped("Findings are left after the last round.".into(), "Add advice in a comment."),
        Stop::Budget | Stop::Agent => {
            let reason = work.reason.as_deref().unwrap_or_default();
            let (cause, last_words) = reason.split_once('\n').unwrap_or((reason, ""));
            let notice = stopped(format!("The loop stopped: {cause}."), "Remove that cause.");
            Notice { detail: format!("{}\n{}", shorten(last_words, 2000), notice.detail).trim().into(), ..notice }
        }
    })
}
