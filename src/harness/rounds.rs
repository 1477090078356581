//! The loop: enrich and tester, then rounds of implement, verify, guard and review. It knows of no hidden test.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::agent::Ending;
use super::guarding::TesterRounds;
use super::record::{Finding, Severity, Stop, Verdict};
use super::session::{Halt, Shift, Turn};
use super::tester::Accepted;
use super::{Crew, Journal, Material, Role, vote};
use crate::config::Guard;
use crate::git::Tree;
use crate::grade::{Breakage, Desk, Workshop};
use crate::guard::GuardResult;

/// What a crew is asked to do.
pub struct Job<'a> {
    pub workshop: &'a Workshop,
    pub issue: &'a str,
    /// `Work::on(workshop.base.tree)`, or earlier work with the findings to answer, such as failed CI.
    /// Earlier work without findings is judged as it is, in a round 0, before any implementer runs.
    pub start: Work,
}

/// A tree, and what is known about it.
#[derive(Clone, Debug)]
pub struct Work {
    /// Whole, with the `.orbi/` of the tree that the job started from.
    pub tree: Tree,
    /// The files that the implementer wrote in `.orbi/`, in any round.
    pub left_out: BTreeSet<String>,
    pub plan: Option<String>,
    /// On this very tree.
    pub review: Option<Verdict>,
    pub findings: Vec<Finding>,
    /// A job that starts with one needs no tester, if it holds on the base.
    pub guard: Option<Guard>,
    /// The guard's table, on this very tree.
    pub guard_result: Option<GuardResult>,
    /// By class, the oracle that the reviewer believes on disputed inputs.
    pub believes: BTreeMap<String, String>,
    pub rounds: u32,
    /// Only [`Stop::Done`] says that every gate passed.
    pub stop: Stop,
    /// What the stop alone does not say.
    pub reason: Option<String>,
}

impl Work {
    pub fn on(tree: Tree) -> Self {
        Self {
            tree,
            left_out: BTreeSet::new(),
            plan: None,
            review: None,
            findings: Vec::new(),
            guard: None,
            guard_result: None,
            believes: BTreeMap::new(),
            rounds: 0,
            stop: Stop::Runner,
            reason: None,
        }
    }

    fn halted(self, Halt { stop, reason }: Halt) -> Self {
        Self { stop, reason: Some(reason), ..self }
    }
}

/// What every attempt starts from.
struct Brief {
    work: Work,
    material: Material,
    tester_rounds: TesterRounds,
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
        let start = Work { rounds: 0, guard: None, guard_result: None, believes: BTreeMap::new(), ..job.start.clone() };
        let work = match shift.prepare(&start).await? {
            Ok(brief) => shift.attempts(brief, &on_round).await?,
            Err(halt) => start.halted(halt),
        };
        journal.note_end(job.workshop, &work).await?;
        Ok(work)
    }
}

impl Shift<'_> {
    async fn prepare(&self, start: &Work) -> Result<Result<Brief, Halt>> {
        let material = match self.enrich().await? {
            Ok(analysis) => self.material(&analysis),
            Err(halt) => return Ok(Err(halt)),
        };
        let work = Work { stop: Stop::Rounds, reason: None, ..start.clone() };
        if !self.crew.harness.guard {
            return Ok(Ok(Brief { work, material, tester_rounds: 0..0 }));
        }
        Ok(self.accepted_guard().await?.map(|Accepted { guard, sessions }| {
            // A guard that was there before costs no token.
            let tester_rounds = if sessions == 0 { 0..0 } else { sessions + 1..self.crew.harness.tester_rounds() + 1 };
            Brief { work: Work { guard: Some(guard), ..work }, material, tester_rounds }
        }))
    }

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

    async fn attempts(&self, mut brief: Brief, on_round: &impl AsyncFn(&Work) -> Result<()>) -> Result<Work> {
        let Brief { work, material, tester_rounds } = &mut brief;
        if work.tree != self.job.workshop.base.tree && work.findings.is_empty() {
            if let Some(halt) = self.judge(Turn { attempt: 1, round: 0 }, material, tester_rounds, work).await? {
                return Ok(brief.work.halted(halt));
            }
            if work.stop != Stop::Rounds {
                return Ok(brief.work);
            }
        }
        let mut attempts = Vec::new();
        for attempt in 1..=self.crew.harness.attempts.get() {
            let work = self.attempt(attempt, &brief, on_round).await?;
            match work.stop {
                // A vote among fewer would be another harness's.
                stop if stop.is_void() => return Ok(work),
                Stop::Budget if work.rounds == 0 && attempt > 1 => break,
                _ => attempts.push(work),
            }
        }
        vote::winner(self.job.workshop, attempts)
    }

    async fn attempt(&self, attempt: u32, brief: &Brief, on_round: &impl AsyncFn(&Work) -> Result<()>) -> Result<Work> {
        let (workshop, material) = (self.job.workshop, &brief.material);
        let (mut work, mut tester_rounds) = (brief.work.clone(), brief.tester_rounds.clone());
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
                halt = self.judge(turn, material, &mut tester_rounds, &mut work).await?;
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
        let (guard, before) = (work.guard.take(), work.tree);
        let (tree, left_out) = desk.tree().await?;
        let left_out = work.left_out.iter().cloned().chain(left_out).collect();
        *work = Work { plan, guard, left_out, rounds: turn.round, stop: Stop::Rounds, ..Work::on(tree) };
        match outcome.ending {
            // Something did start, since the tree has changed.
            Ending::NotStarted(reason) if self.job.workshop.without_products(work.tree).await? != before => {
                Ok(Halt::after(&Ending::AgentFailed(reason)))
            }
            ending => Ok(Halt::after(&ending)),
        }
    }

    /// Takes the tree through each gate. It stays at [`Stop::Rounds`] while it has findings for the implementer.
    async fn judge(
        &self,
        turn: Turn,
        material: &Material,
        tester_rounds: &mut TesterRounds,
        work: &mut Work,
    ) -> Result<Option<Halt>> {
        let finding = |Breakage { summary, log }| Finding {
            severity: Severity::Blocker,
            text: format!("{summary}\n{log}").trim_end().to_owned(),
        };
        work.findings = self.job.workshop.verify(work.tree).await?.into_iter().map(finding).collect();
        if !work.findings.is_empty() {
            return Ok(None);
        }
        let halt = self.guard(turn, tester_rounds, work).await?;
        if halt.is_some() || !work.findings.is_empty() {
            return Ok(halt);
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
}
