//! The steps that change the branch: the loop, and merging the base in.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;

use super::branch::{self, Branch};
use super::delivery::Delivery;
use super::gate::Hold;
use super::kept_guard;
use super::notice::Notice;
use super::observe::Seen;
use super::progress::blocker;
use super::stage::Stage;
use crate::git::{Tree, Version};
use crate::grade::{Key, Supply, Workshop};
use crate::harness::record::{Kind, Outcome, Record, Stop};
use crate::harness::results::Stored;
use crate::harness::{Crew, Job, Journal, Work};
use crate::process::blocking;
use crate::study::{Archive, Transcripts, publish};

const REWRITTEN: &str = "The issue was rewritten after this work was done. Make the work fit it as it reads now.";

/// The branch while a loop works on it.
pub struct Bench {
    pub branch: RefCell<Branch>,
    /// The branch's `start`, as a workspace shows it.
    start: Tree,
    pub base: Version,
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
        let workshop = Workshop::new(
            Supply::Machine,
            site.lab.clone(),
            site.store.clone(),
            bench.base,
            environment,
            checks,
            &name,
        )
        .await?;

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
        let mut conflicts = BTreeSet::from_iter(self.unresolved(bench, bench.start).await?);
        conflicts.extend(bench.branch.borrow().conflicts.iter().cloned());
        if !conflicts.is_empty() {
            let files = Vec::from_iter(conflicts).join("\n");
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

    pub(super) async fn push(&self, bench: &Bench, tree: Tree) -> Result<()> {
        let (store, start, mut branch) = (self.site.store.clone(), bench.start, bench.branch.borrow().clone());
        let message = format!("Work on #{}\n", self.number);
        let pushed =
            blocking(move || branch.push(store.carry_over(branch.start, start, tree)?, &message).map(|()| branch));
        bench.branch.replace(pushed.await?);
        Ok(())
    }

    pub(super) async fn unresolved(&self, bench: &Bench, tree: Tree) -> Result<Vec<String>> {
        let (store, base) = (self.site.store.clone(), bench.base.tree);
        blocking(move || store.unresolved(base, tree)).await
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
