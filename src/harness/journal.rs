//! The record of a run while it is made. Each step is saved as a draft, so a dead runner loses no count and no patch.

use std::cell::{Ref, RefCell};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::agent::Outcome as Session;
use super::record::{GuardRecord, Outcome, Record, RoleUsage, Stop, Tokens};
use super::results::Results;
use super::{Crew, Role, Work};
use crate::config::Guard;
use crate::grade::{Key, Workshop};
use crate::process::blocking;

const PATCH: &str = "patch.diff";
const PLAN: &str = "plan.md";
const GUARD: &str = "guard";
/// The name of the guard's table, among a record's files.
pub const GUARD_RESULT: &str = "guard-result.json";

pub struct Journal {
    results: Results,
    record: RefCell<Record>,
    opened: Instant,
}

impl Journal {
    pub fn new(results: Results, record: Record) -> Self {
        Self { results, record: RefCell::new(record), opened: Instant::now() }
    }

    /// With the tokens and the cost so far.
    pub fn record(&self) -> Ref<'_, Record> {
        self.record.borrow()
    }

    pub(super) async fn note_start(&self, workshop: &Workshop) -> Result<()> {
        let mut record = self.record().clone();
        record.base = workshop.base.commit.to_string();
        // The checks run the agent's code, and it reads their output.
        record.network |= workshop.checks().is_some_and(|checks| checks.network);
        self.save(record, Vec::new()).await
    }

    /// What a session that is under way has spent. `before` is the record as it was when the session began.
    pub(super) async fn note_spending(
        &self,
        before: &Record,
        crew: &Crew,
        role: Role,
        tokens: Tokens,
        partly_counted: bool,
    ) -> Result<()> {
        let record = self.with_session(before.clone(), crew, role, |usage| usage.tokens += tokens);
        self.save(Record { partly_counted, cost: record.cost.filter(|_| !partly_counted), ..record }, Vec::new()).await
    }

    /// Gives the path of the session's transcript.
    pub(super) async fn note_session(
        &self,
        before: Record,
        crew: &Crew,
        role: Role,
        session: &Session,
        took: Duration,
    ) -> Result<PathBuf> {
        let mut record = self.with_session(before, crew, role, |usage| {
            usage.calls += session.calls;
            usage.estimated_calls += session.estimated_calls;
            usage.seconds += took.as_secs_f64();
            usage.tokens += session.tokens;
        });
        let name = format!("{:02}-{}.log", record.transcripts.len() + 1, role.as_str());
        let path = self.results.file(&record, &name)?;
        record.transcripts.push(name.clone());
        self.save(record, vec![(name, session.transcript.clone().into_bytes())]).await?;
        Ok(path)
    }

    fn with_session(&self, mut record: Record, crew: &Crew, role: Role, add: impl FnOnce(&mut RoleUsage)) -> Record {
        let step = role.step(&crew.harness).expect("only the harness's own roles are called");
        let usage = record.roles.entry(role.as_str().to_owned()).or_insert_with(|| RoleUsage {
            agent: step.agent.as_str().to_owned(),
            agent_version: crew.versions[&role].clone(),
            model: step.model.as_ref().map(ToString::to_string),
            ..RoleUsage::default()
        });
        usage.sessions += 1;
        add(usage);
        // With the network and no gateway, a command may pay for a model of its own.
        let is_metered = step.model.is_some() || !step.network;
        usage.cost = usage.tokens.cost(usage.price(&crew.providers).unwrap_or_default()).filter(|_| is_metered);
        record.tokens = record.roles.values().map(|usage| usage.tokens).sum();
        record.cost = record.roles.values().map(|usage| usage.cost).sum();
        record.seconds = self.opened.elapsed().as_secs_f64();
        record
    }

    pub(super) async fn note_end(&self, workshop: &Workshop, work: &Work) -> Result<()> {
        let (store, base, tree) = (workshop.store.clone(), workshop.base.tree, work.tree);
        let mut files = vec![(PATCH.to_owned(), blocking(move || store.patch(base, tree)).await?)];
        files.extend(work.plan.clone().map(|plan| (PLAN.to_owned(), plan.into_bytes())));
        if let Some(result) = &work.guard_result {
            files.push((GUARD_RESULT.to_owned(), serde_json::to_vec_pretty(result)?));
        }
        if let Some(guard) = &work.guard {
            self.note_guard(guard, work).await?;
        }
        let Work { review, findings, rounds, stop, reason, .. } = work.clone();
        let (patch, seconds) = (Some(PATCH.to_owned()), self.opened.elapsed().as_secs_f64());
        let record = Record { review, findings, rounds, stop, detail: reason, patch, seconds, ..self.record().clone() };
        self.save(Record { reason: record.detail.clone().filter(|_| stop.is_void()), ..record }, files).await
    }

    async fn note_guard(&self, guard: &Guard, work: &Work) -> Result<()> {
        let (folder, files) = (self.results.file(&self.record(), GUARD)?, guard.clone());
        blocking(move || files.write_to(&folder).with_context(|| format!("cannot write {}", folder.display()))).await?;
        let (mut record, result) = (self.record.borrow_mut(), work.guard_result.as_ref());
        record.guard = Some(GuardRecord {
            folder: GUARD.to_owned(),
            digest: Key::of(&guard.files).to_string(),
            reused: !record.roles.contains_key(Role::Tester.as_str()),
            seed: result.map(|result| result.seed),
            classes: result.iter().flat_map(|result| &result.classes).map(|class| class.counts.clone()).collect(),
            believes: work.believes.clone(),
        });
        Ok(())
    }

    /// Writes the record for good, as `settle` leaves it.
    pub async fn close(self, settle: impl FnOnce(&mut Record)) -> Result<Record> {
        let mut record = self.record.into_inner();
        settle(&mut record);
        record.updated = jiff::Timestamp::now();
        blocking(move || self.results.write(&record).map(|()| record)).await
    }

    /// Closes a run that `error` has ended.
    pub async fn void(self, error: &anyhow::Error) -> Result<Record> {
        self.close(|record| {
            (record.outcome, record.stop, record.reason) = (Outcome::Void, Stop::Runner, Some(format!("{error:#}")));
        })
        .await
    }

    async fn save(&self, mut record: Record, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        record.updated = jiff::Timestamp::now();
        self.record.replace(record.clone());
        let results = self.results.clone();
        blocking(move || {
            files.iter().try_for_each(|(name, content)| results.attach(&record, name, content))?;
            results.write_draft(&record)
        })
        .await
    }
}
