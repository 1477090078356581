//! Having one role work at a desk, within what is left of the run's budget.

use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::maybe_done;

use super::agent::{self, Ending, Meter, Outcome, Session};
use super::record::{Record, Stop};
use super::{Crew, Job, Journal, Material, Role};
use crate::git::Tree;
use crate::grade::Desk;
use crate::process::blocking;

/// For a plan, an analysis or a review.
const LONGEST_OUTPUT: u64 = 1 << 20;
const WHERE_SCRIPTS_LIVE: &str =
    "A script can be beside the harness's file as `./NAME`, on PATH, or in the task's base.";

/// One loop under way.
pub(super) struct Shift<'a> {
    pub crew: &'a Crew,
    pub job: &'a Job<'a>,
    pub journal: &'a Journal,
    meter: Meter,
    /// Only the agents' time counts, so that a busy machine spends no budget.
    time_left: Cell<Option<Duration>>,
}

/// Where in the loop a session is. Both count from 1.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub attempt: u32,
    pub round: u32,
}

/// Why the loop cannot go on.
pub(super) struct Halt {
    pub stop: Stop,
    pub reason: String,
}

impl<'a> Shift<'a> {
    pub fn new(crew: &'a Crew, job: &'a Job, journal: &'a Journal) -> Self {
        let budget = crew.harness.budget;
        let time_left = Cell::new(budget.minutes.map(|minutes| Duration::from_secs_f64(minutes * 60.0)));
        Self { crew, job, journal, meter: Meter::new(budget.tokens), time_left }
    }

    /// Ask before each session: none starts on a spent budget.
    pub fn spent_budget(&self) -> Option<Halt> {
        match self.time_left.get() {
            Some(Duration::ZERO) => Halt::after(&Ending::TimedOut),
            _ => Halt::after(&Ending::BudgetSpent).filter(|_| self.meter.is_spent()),
        }
    }

    /// What every role is told first.
    pub fn material(&self, analysis: &str) -> Material {
        let checks = self.job.workshop.checks().into_iter().flat_map(|grader| &grader.checks);
        Material::default()
            .with("The issue", self.job.issue)
            .with("An analysis of the issue, which may be wrong", analysis)
            .with(
                "The checks that a change has to pass; `ORBI_REPORT` may be any scratch path",
                &checks.map(|check| check.run.trim_end()).collect::<Vec<_>>().join("\n"),
            )
    }

    /// What `tree` changes, for a prompt.
    pub async fn diff(&self, tree: Tree) -> Result<String> {
        let (store, base) = (self.job.workshop.store.clone(), self.job.workshop.base.tree);
        let diff = blocking(move || store.patch(base, tree)).await?;
        Ok(if diff.is_empty() { "No file was changed.".into() } else { String::from_utf8_lossy(&diff).into() })
    }

    pub async fn session(&self, role: Role, turn: Turn, desk: &Desk<'_>, material: &Material) -> Result<Outcome> {
        let (Crew { harness, providers, .. }, workshop) = (self.crew, self.job.workshop);
        let step = role.step(harness).expect("only the harness's own roles are called");
        let before = self.journal.record().clone();
        let label = format!("{}: {}, round {}", before.label(), role.as_str(), turn.round);
        tracing::info!("{label}");
        let _activity = (workshop.lab.activity)(label);
        let mut spec = workshop.spec();
        spec.env.insert("ORBI_ATTEMPT".into(), turn.attempt.to_string());

        self.meter.begin_session();
        if step.model.is_some() {
            // A kill may come between the first call and its note.
            self.note_spending(&before, role, true).await?;
        }
        let (start, prompt) = (Instant::now(), material.prompt(role, step));
        let session = agent::run(Session {
            step,
            providers,
            options: harness.options,
            role,
            round: turn.round,
            repeat: before.repeat,
            prompt: &prompt,
            workspace: &desk.workspace,
            spec: &spec,
            limit: self.time_left.get(),
            meter: &self.meter,
        });
        let outcome = self.noting_spending(&before, role, session).await?;
        let took = start.elapsed();
        self.time_left.update(|left| left.map(|left| left.saturating_sub(took)));
        let (text, transcript) = (workshop.redact(outcome.text), workshop.redact(outcome.transcript));
        let mut outcome = Outcome { text, transcript, ..outcome };
        if let Ending::AgentFailed(reason) | Ending::NotStarted(reason) = &mut outcome.ending {
            *reason = workshop.redact(reason.clone());
        }
        let transcript = self.journal.note_session(before, self.crew, role, &outcome, took).await?;
        if let Ending::NotStarted(reason) = &mut outcome.ending {
            *reason += &format!("\n{WHERE_SCRIPTS_LIVE}\nIts transcript is {}", transcript.display());
        }
        Ok(outcome)
    }

    /// Keeps the draft up with the meter while `session` runs. No model call waits for the disk.
    async fn noting_spending(
        &self,
        before: &Record,
        role: Role,
        session: impl Future<Output = Result<Outcome>>,
    ) -> Result<Outcome> {
        let mut session = pin!(maybe_done(session));
        loop {
            tokio::select! {
                biased;
                () = &mut session => break,
                () = self.meter.moved() => {}
            }
            // A note is never abandoned, or it could land on a later one.
            let mut note = pin!(self.note_spending(before, role, self.meter.has_open_calls()));
            tokio::select! {
                noted = &mut note => noted?,
                () = &mut session => note.await?,
            }
        }
        let outcome = session.take_output().expect("it has ended");
        if outcome.is_err() {
            self.note_spending(before, role, self.meter.has_open_calls()).await?;
        }
        outcome
    }

    fn note_spending(&self, before: &Record, role: Role, partly_counted: bool) -> impl Future<Output = Result<()>> {
        self.journal.note_spending(before, self.crew, role, self.meter.session_tokens(), partly_counted)
    }

    /// The text of a plain file that the agent left in `ORBI_OUT`. A link there could lead to any file of the machine.
    pub fn output(&self, outcome: &Outcome, name: &str) -> Option<String> {
        let path = outcome.plain_out()?.join(name);
        let is_plain = path.symlink_metadata().ok()?.is_file();
        let mut bytes = Vec::new();
        is_plain.then(|| File::open(path).ok())??.take(LONGEST_OUTPUT).read_to_end(&mut bytes).ok()?;
        Some(self.job.workshop.redact(String::from_utf8_lossy(&bytes).into_owned()))
    }
}

impl Outcome {
    /// `ORBI_OUT`, unless the agent put something else in its place.
    pub(super) fn plain_out(&self) -> Option<&Path> {
        self.out.symlink_metadata().ok()?.is_dir().then_some(&self.out)
    }
}

impl Halt {
    /// `None` for a session that finished.
    pub fn after(ending: &Ending) -> Option<Self> {
        let (stop, reason) = match ending {
            Ending::Finished => return None,
            Ending::AgentFailed(reason) => (Stop::Agent, reason.as_str()),
            Ending::ProviderFailed(reason) => (Stop::Provider, reason.as_str()),
            Ending::NotStarted(reason) => (Stop::Runner, reason.as_str()),
            Ending::BudgetSpent => (Stop::Budget, "the budget of tokens is spent"),
            Ending::TimedOut => (Stop::Budget, "the budget of minutes is spent"),
        };
        Some(Self { stop, reason: reason.to_owned() })
    }
}
