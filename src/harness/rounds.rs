//! The loop: enrich, then rounds of implement, verify and review. It knows of no task and no hidden test.

use anyhow::Result;

use super::record::{Finding, Severity, Stop, Verdict};
use super::review::Review;
use super::session::{Halt, Shift, Turn};
use super::{Crew, Journal, Material, Role, vote};
use crate::git::Tree;
use crate::grade::{Breakage, Desk, Workshop};
use crate::process::blocking;

/// A reviewer that leaves no verdict is told why, and asked once more.
const REVIEW_TRIES: usize = 2;

/// What a crew is asked to do.
pub struct Job<'a> {
    pub workshop: &'a Workshop,
    pub issue: &'a str,
    /// `Work::on(workshop.base.tree)`, or earlier work with the findings to answer, such as failed CI.
    pub start: Work,
}

/// A tree, and what is known about it.
#[derive(Clone, Debug)]
pub struct Work {
    /// Whole, with the `.orbi/` of the tree that the job started from.
    pub tree: Tree,
    pub plan: Option<String>,
    /// On this very tree.
    pub review: Option<Verdict>,
    pub findings: Vec<Finding>,
    pub rounds: u32,
    /// Only [`Stop::Done`] says that every gate passed.
    pub stop: Stop,
    /// What the stop alone does not say.
    pub reason: Option<String>,
}

impl Work {
    pub fn on(tree: Tree) -> Self {
        Self { tree, plan: None, review: None, findings: Vec::new(), rounds: 0, stop: Stop::Runner, reason: None }
    }

    fn halted(self, Halt { stop, reason }: Halt) -> Self {
        Self { stop, reason: Some(reason), ..self }
    }
}

impl Crew {
    /// Runs the loop, and leaves its tokens, transcripts and patch in `journal`, for the caller to close.
    ///
    /// `on_round` gets each round's tree and plan as soon as the implementer has left them. An error is the
    /// machine's or that callback's, never an agent's.
    pub async fn work(
        &self,
        job: &Job<'_>,
        journal: &Journal,
        on_round: impl AsyncFn(&Work) -> Result<()>,
    ) -> Result<Work> {
        journal.note_start(job.workshop).await?;
        let shift = Shift::new(self, job, journal);
        let work = match shift.enrich().await? {
            Ok(analysis) => shift.attempts(&shift.material(&analysis), &on_round).await?,
            Err(halt) => job.start.clone().halted(halt),
        };
        journal.note_end(job.workshop, &work).await?;
        Ok(work)
    }
}

impl Shift<'_> {
    /// The analysis, which is empty when the harness has no such step or its agent failed.
    async fn enrich(&self) -> Result<Result<String, Halt>> {
        let Job { workshop, start, .. } = self.job;
        if self.crew.harness.enrich.is_none() || start.tree != workshop.base.tree {
            return Ok(Ok(String::new()));
        }
        let desk = workshop.open(start.tree).await?;
        let outcome = self.session(Role::Enrich, Turn { attempt: 1, round: 1 }, &desk, &self.material("")).await?;
        let analysis = self.output(&outcome, "analysis.md");
        desk.close().await?;
        Ok(match Halt::after(&outcome.ending) {
            None => Ok(analysis.unwrap_or(outcome.text)),
            Some(Halt { stop: Stop::Agent, .. }) => Ok(analysis.unwrap_or_default()),
            Some(halt) => Err(halt),
        })
    }

    async fn attempts(&self, material: &Material, on_round: &impl AsyncFn(&Work) -> Result<()>) -> Result<Work> {
        let mut attempts = Vec::new();
        for attempt in 1..=self.crew.harness.attempts.get() {
            let work = self.attempt(attempt, material, on_round).await?;
            match work.stop {
                // A vote among fewer would be another harness's.
                stop if stop.is_void() => return Ok(work),
                Stop::Budget if work.rounds == 0 && attempt > 1 => break,
                _ => attempts.push(work),
            }
        }
        vote::winner(self.job.workshop, attempts)
    }

    async fn attempt(
        &self,
        attempt: u32,
        material: &Material,
        on_round: &impl AsyncFn(&Work) -> Result<()>,
    ) -> Result<Work> {
        let workshop = self.job.workshop;
        let mut work = Work { rounds: 0, stop: Stop::Rounds, reason: None, ..self.job.start.clone() };
        let mut kept: Option<Desk> = None;
        for round in 1..=self.crew.harness.rounds() {
            let turn = Turn { attempt, round };
            let mut halt = self.spent_budget();
            if halt.is_none() {
                let desk = match kept.take() {
                    Some(desk) => desk,
                    None => workshop.open(work.tree).await?,
                };
                halt = self.implement(turn, &desk, material, &mut work).await?;
                kept = (!desk.is_exclusive()).then_some(desk);
                work.tree = workshop.without_products(work.tree).await?;
                on_round(&work).await?;
            }
            if halt.is_none() {
                halt = self.judge(turn, material, &mut work).await?;
            }
            if let Some(halt) = halt {
                work = work.halted(halt);
            }
            if work.stop != Stop::Rounds {
                break;
            }
        }
        if let Some(desk) = kept {
            desk.close().await?;
        }
        Ok(work)
    }

    /// Whatever ends the session, the tree that it leaves is the work.
    async fn implement(
        &self,
        turn: Turn,
        desk: &Desk<'_>,
        material: &Material,
        work: &mut Work,
    ) -> Result<Option<Halt>> {
        let material = material
            .clone()
            .with("The plan of the work so far, which `git diff HEAD` shows", work.plan.as_deref().unwrap_or_default())
            .with_findings("Findings against the work so far; answer each one", &work.findings);
        let outcome = self.session(Role::Implement, turn, desk, &material).await?;
        let plan = self.output(&outcome, "plan.md").or(work.plan.take());
        *work = Work { plan, rounds: turn.round, stop: Stop::Rounds, ..Work::on(desk.tree().await?) };
        Ok(Halt::after(&outcome.ending))
    }

    /// Takes the tree through each gate. It stays at [`Stop::Rounds`] while it has findings for the implementer.
    async fn judge(&self, turn: Turn, material: &Material, work: &mut Work) -> Result<Option<Halt>> {
        let finding = |Breakage { summary, log }| Finding {
            severity: Severity::Blocker,
            text: format!("{summary}\n{log}").trim_end().to_owned(),
        };
        work.findings = self.job.workshop.verify(work.tree).await?.into_iter().map(finding).collect();
        if !work.findings.is_empty() {
            return Ok(None);
        }
        if self.crew.harness.review.is_some()
            && let Some(halt) = self.review(turn, material, work).await?
        {
            return Ok(Some(halt));
        }
        work.stop = match work.review {
            None | Some(Verdict::Pass) => Stop::Done,
            Some(Verdict::Ask) => Stop::Ask,
            Some(Verdict::Findings | Verdict::Invalid) => Stop::Rounds,
        };
        Ok(None)
    }

    async fn review(&self, turn: Turn, material: &Material, work: &mut Work) -> Result<Option<Halt>> {
        let workshop = self.job.workshop;
        let (store, base, tree) = (workshop.store.clone(), workshop.base.tree, work.tree);
        let diff = blocking(move || store.patch(base, tree)).await?;
        let diff = if diff.is_empty() { "No file was changed.".into() } else { String::from_utf8_lossy(&diff) };
        let material = material
            .clone()
            .with_findings("Earlier findings, which the change has to answer", &self.job.start.findings)
            .with("The author's plan", work.plan.as_deref().unwrap_or_default())
            .with("The diff", &diff);
        let mut fault = String::new();
        for _ in 0..REVIEW_TRIES {
            if let Some(halt) = self.spent_budget() {
                return Ok(Some(halt));
            }
            let desk = workshop.open(tree).await?;
            let material = material.clone().with("Why the last review of this change did not count", &fault);
            let outcome = self.session(Role::Review, turn, &desk, &material).await?;
            let review = Review::read(self.output(&outcome, "review.json").as_deref());
            desk.close().await?;
            fault = match (Halt::after(&outcome.ending), review) {
                (None, Ok(Review { verdict, findings })) => {
                    (work.review, work.findings) = (Some(verdict), findings);
                    return Ok(None);
                }
                (None, Err(clause)) => format!("the reviewer {clause}"),
                (Some(Halt { stop: Stop::Agent, reason }), _) => format!("the reviewer failed: {reason}"),
                (halt, _) => return Ok(halt),
            };
            work.review = Some(Verdict::Invalid);
        }
        Ok(Some(Halt { stop: Stop::Agent, reason: fault }))
    }
}
