//! The steps that change the branch: the loop, and merging the base in.

use std::cell::RefCell;

use anyhow::{Result, bail};

use super::branch::{self, Branch};
use super::delivery::Delivery;
use super::gate::Hold;
use super::kept_guard;
use super::notice::{Notice, left_out};
use super::observe::Seen;
use super::progress::{Passed, blocker};
use super::stage::Stage;
use crate::git::{Tree, Version};
use crate::grade::{Key, Workshop, some_of};
use crate::harness::record::{Kind, Outcome, Record, Stop, Verdict};
use crate::harness::results::Stored;
use crate::harness::{Crew, Job, Journal, Work};
use crate::process::blocking;
use crate::report::{guard_markdown, shorten};
use crate::study::{Archive, Transcripts, publish};

const REWRITTEN: &str = "The issue was rewritten after this work was done. Make the work fit it as it reads now.";
const CUT_SHORT: &str = "The last session was cut short. Finish the work.";

/// The branch while a loop works on it.
struct Bench {
    branch: RefCell<Branch>,
    /// The branch's `start`, as a workspace shows it.
    start: Tree,
    base: Version,
}

impl Delivery<'_> {
    /// A clean merge keeps the review. A conflict goes to the implementer.
    pub(super) async fn catch_up(&self, seen: &Seen) -> Result<()> {
        let mut branch = self.bench(seen).await?.branch.into_inner();
        if !branch.conflicts.is_empty() {
            self.progress.borrow_mut().passed = None;
            return Ok(());
        }
        let message = format!("Merge {}\n", self.site.settings.default_branch);
        let pushed = blocking(move || branch.push(branch.start, &message).map(|()| branch.own_tip())).await?;
        // The branch has this base already, so the default branch was rewound.
        if pushed == seen.head {
            self.progress.borrow_mut().passed = None;
        }
        Ok(())
    }

    pub(super) async fn work(&self, seen: &Seen) -> Result<()> {
        let (site, project, bench) = (self.site, &seen.project, self.bench(seen).await?);
        let unmarked = bench.branch.borrow().unmarked.clone();
        if !unmarked.is_empty() {
            self.progress.borrow_mut().blocked =
                Some(Notice::unmarked_conflicts(&unmarked, &site.settings.default_branch));
            return self.save().await;
        }
        let crew =
            Crew::assemble(project.harness(&project.deliver.harness)?, project.providers.clone(), &site.lab).await?;
        self.label(Some(if seen.pull.is_some() { Stage::FixNeeded } else { Stage::InProgress })).await?;
        self.say(&Hold::NotReviewed.notice()).await?;
        let issue = self.brief(seen).await?;
        let (name, environment) = (format!("issue-{}", self.number), project.defaults.environment.clone());
        let checks = project.defaults.grader.as_ref();
        let workshop =
            Workshop::new(site.lab.clone(), site.store.clone(), bench.base, environment, checks, &name).await?;

        let start = self.begin(seen, &bench).await?;
        let mut record = crew.record(Kind::Delivery, &name, self.progress.borrow().spent.len() as u32 + 1);
        record.digests.task = Key::of((&issue, bench.base.tree)).to_string();
        let journal = Journal::new(site.results.clone(), record);
        let keep_round = async |work: &Work| {
            // The loop goes on, and the push at its end has the last word.
            if let Err(error) = self.keep_round(&bench, work, &journal).await {
                tracing::warn!("this round is not on the branch yet: {error:#}");
            }
            Ok(())
        };
        let work = match crew.work(&Job { workshop: &workshop, issue: &issue, start }, &journal, keep_round).await {
            Ok(work) => work,
            Err(error) => {
                let record = journal.void(&error).await?;
                self.progress.borrow_mut().note(&record);
                return Err(error);
            }
        };
        let outcome = match work.stop {
            Stop::Done if work.tree != bench.base.tree => Outcome::Pass,
            stop if stop.is_void() => Outcome::Void,
            _ => Outcome::Fail,
        };
        let record = journal.close(|record| record.outcome = outcome).await?;
        self.progress.borrow_mut().note(&record);
        self.settle(seen, &bench, work, &record).await
    }

    async fn bench(&self, seen: &Seen) -> Result<Bench> {
        let (store, name, head, base) = (self.site.store.clone(), branch::name(self.number), seen.head, seen.base);
        let merged = self.progress.borrow().merged_head.clone();
        let (branch, start, base) = blocking(move || {
            let branch = Branch::open(&store, name, head, base, merged.as_deref())?;
            let start = store.with_submodules(branch.start)?;
            Ok((branch, start, store.resolve(&base.to_string())?))
        })
        .await?;
        Ok(Bench { branch: RefCell::new(branch), start, base })
    }

    /// Counts the loop and stores its findings before any agent starts, so that a crash loses neither.
    async fn begin(&self, seen: &Seen, bench: &Bench) -> Result<Work> {
        let mut findings = self.new_findings(seen).await;
        let has_failures = !findings.is_empty();
        let mut conflicts = self.unresolved(bench, bench.start).await?;
        conflicts.extend(
            bench.branch.borrow().conflicts.iter().filter(|it| !conflicts.contains(it)).cloned().collect::<Vec<_>>(),
        );
        if !conflicts.is_empty() {
            let files = conflicts.join("\n");
            findings.push(blocker(format!(
                "Other work was merged in. Resolve the conflicts, and leave no markers:\n{files}"
            )));
        }
        let start = {
            let mut progress = self.progress.borrow_mut();
            if progress.is_outdated(&seen.facts.wording) {
                findings.push(blocker(REWRITTEN));
                progress.guard = None;
            }
            findings.retain(|finding| !progress.findings.contains(finding));
            progress.findings.extend(findings);
            let requests = seen.facts.pull.iter().flat_map(|pull| &pull.requests);
            progress.answered_review = requests.copied().fold(progress.answered_review, u64::max);
            progress.answered_head = seen.facts.head.clone().filter(|_| has_failures).or(progress.answered_head.take());
            (progress.loops, progress.passed) = (progress.loops + 1, None);
            let guard = progress.guard.and_then(|tree| kept_guard::load(&self.site.store, tree));
            Work { guard, plan: progress.plan.clone(), findings: progress.findings.clone(), ..Work::on(bench.start) }
        };
        self.save().await.map(|()| start)
    }

    async fn keep_round(&self, bench: &Bench, work: &Work, journal: &Journal) -> Result<()> {
        {
            let mut progress = self.progress.borrow_mut();
            progress.note(&journal.record());
            progress.plan.clone_from(&work.plan);
            progress.left_out.extend(work.left_out.iter().cloned());
            progress.guard = kept_guard::store(&self.site.store, work)?.or(progress.guard);
        }
        self.push(bench, work.tree).await?;
        self.save().await
    }

    async fn push(&self, bench: &Bench, tree: Tree) -> Result<()> {
        let (store, start, mut branch) = (self.site.store.clone(), bench.start, bench.branch.borrow().clone());
        let message = format!("Work on #{}\n", self.number);
        let pushed =
            blocking(move || branch.push(store.carry_over(branch.start, start, tree)?, &message).map(|()| branch));
        bench.branch.replace(pushed.await?);
        Ok(())
    }

    async fn unresolved(&self, bench: &Bench, tree: Tree) -> Result<Vec<String>> {
        let (store, base) = (self.site.store.clone(), bench.base.tree);
        blocking(move || store.unresolved(base, tree)).await
    }

    /// Turns the loop's end into progress.
    async fn settle(&self, seen: &Seen, bench: &Bench, work: Work, record: &Record) -> Result<()> {
        let (pushed, unresolved) = (self.push(bench, work.tree).await, self.unresolved(bench, work.tree).await?);
        let (reason, head) = (work.reason.clone().unwrap_or_default(), bench.branch.borrow().own_tip());
        let stopped = |why: String, advice| Some(Notice::blocked(why, advice, &work.findings));
        let blocked = match (pushed, work.stop) {
            (Err(error), _) => Some(Notice {
                detail: format!("{error:#}"),
                ..Notice::blocked(
                    format!("The work cannot be pushed. Its patch is in the record `{}`.", record.id),
                    "Apply that yourself, or remove the cause.",
                    &[],
                )
            }),
            (_, Stop::Done) if work.tree == bench.base.tree && !work.left_out.is_empty() => {
                stopped(left_out(&work.left_out), "It changed nothing else. Make that change yourself.")
            }
            (_, Stop::Done) if work.tree == bench.base.tree => {
                stopped("The agent changed nothing.".into(), "Close the issue, or say in a comment what is wanted.")
            }
            (_, Stop::Done) if !unresolved.is_empty() => stopped(
                format!("The agent left conflict markers in {}.", some_of(unresolved.iter().map(String::as_str))),
                "Resolve them on the branch.",
            ),
            (_, Stop::Done | Stop::Provider | Stop::Runner) => None,
            (_, Stop::Ask) => stopped("The reviewer asks for a person.".into(), "Answer in a comment."),
            (_, Stop::Rounds) => stopped("Findings are left after the last round.".into(), "Add advice in a comment."),
            (_, Stop::Budget | Stop::Agent) => {
                let (cause, last_words) = reason.split_once('\n').unwrap_or((&reason, ""));
                let notice =
                    Notice::blocked(format!("The loop stopped: {cause}."), "Remove that cause.", &work.findings);
                Some(Notice {
                    detail: format!("{}\n{}", shorten(last_words, 2000), notice.detail).trim().into(),
                    ..notice
                })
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
        self.save().await?;
        if work.stop.is_void() && self.progress.borrow().blocked.is_none() {
            bail!("the loop could not go on: {reason}");
        }
        if is_done && head.is_some() { self.check().await } else { Ok(()) }
    }

    /// Adds the loops' records to the results branch. What fails is left for the next job.
    pub(super) async fn publish(&self) {
        let (results, store) = (self.site.results.clone(), self.site.store.clone());
        let stored = |record: &Record| Stored { record: record.clone(), results: results.clone() }.into();
        let archive =
            Archive { runs: self.progress.borrow().unpublished.values().map(stored).collect(), ..Archive::default() };
        if archive.is_empty() {
            return;
        }
        match blocking(move || publish(&store, &archive, Transcripts::Leave)).await {
            Ok(_) => self.progress.borrow_mut().unpublished.clear(),
            Err(error) => tracing::warn!("the record is not on the results branch yet: {error:#}"),
        }
    }
}
