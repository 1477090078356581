//! Runs on tasks: the loop under a calibrated grader, which scores what the loop leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use futures_util::future::join_all;
use tokio::sync::Semaphore;

use super::record::{Kind, Outcome, Record, Voided, Written};
use super::results::{Results, Stored};
use super::schedule::{History, Need, Slot};
use super::{Crew, Job, Journal, Work};
use crate::config::{Grader, Guard, Limit};
use crate::git::Version;
use crate::grade::{Attempted, Calibrated, Plan, ScoreOutcome, ScoreResult, TaskResult, Workshop};
use crate::process::blocking;

/// What all runs of one command share.
pub struct Runs<'a> {
    pub crews: &'a [Crew],
    pub repeats: u32,
    /// The checks of `config.yml`. A task's own may name hidden tests.
    pub checks: Option<&'a Grader>,
    /// A task's runs use the one of its name, in place of a tester's.
    pub guards: &'a [Guard],
    pub results: &'a Results,
    pub history: History,
    /// One for each loop that may be under way.
    pub seats: Semaphore,
    pub on_record: &'a dyn Fn(&Record),
}

/// One task in hand.
#[derive(Clone, Copy)]
struct Graded<'a> {
    plan: &'a Plan,
    calibrated: Calibrated<'a>,
}

impl Runs<'_> {
    /// The task's calibration, and its records. No agent starts unless that holds. An error is a record not written.
    pub async fn of_task(&self, attempted: Attempted) -> Result<(TaskResult, Vec<Record>)> {
        let Some((calibration, calibrated)) = attempted.as_ref().ok().and_then(|it| Some((it, it.calibrated()?)))
        else {
            return Ok((TaskResult::of(attempted), Vec::new()));
        };
        let task = Graded { plan: &calibration.rig().plan, calibrated };
        let slots = self.history.slots(task.plan, self.crews, self.repeats);
        let mut workshops = BTreeMap::new();
        let to_run = slots.iter().filter(|slot| matches!(slot.need, Need::Run(_)));
        for sealed in to_run.map(|slot| slot.crew.seals_packages()).collect::<BTreeSet<_>>() {
            let undecided = |error| Err(TaskResult::undecided(&task.plan.task, error));
            match calibrated.workshop(self.checks, sealed).await.unwrap_or_else(undecided) {
                Ok(ready) => workshops.insert(sealed, ready),
                Err(result) => return Ok((*result, Vec::new())),
            };
        }
        let kept = self.guards.iter().find(|guard| guard.name == task.plan.task.name);
        let fill = async |Slot { crew, repeat, need }| {
            let record = match need {
                Need::Nothing(stored) => stored.record,
                Need::Grade(stored) => task.regrade(crew, stored).await?,
                Need::Run(void) => {
                    let _seat = self.seats.acquire().await?;
                    let (journal, _claim) = self.begin(task.plan, crew, repeat, void)?;
                    task.run(crew, &workshops[&crew.seals_packages()], kept, journal).await?
                }
            };
            (self.on_record)(&record);
            anyhow::Ok(record)
        };
        let records = join_all(slots.into_iter().map(fill)).await.into_iter().collect::<Result<_>>()?;
        Ok((calibration.result.clone(), records))
    }

    /// A run leaves one record, so a new try takes the place of a `void` one and keeps what that spent.
    fn begin(
        &self,
        plan: &Plan,
        crew: &Crew,
        repeat: u32,
        void: Option<Stored>,
    ) -> Result<(Journal, Option<fs::File>)> {
        let mut record = crew.record(Kind::Run, &plan.task.name, repeat);
        record.set = plan.task.set.clone();
        record.repo = plan.task.repo.as_ref().map(|repo| repo.value.clone());
        record.written = Some(Written::of(&plan.task.issue, &crew.harness));
        record.digests.task = plan.task_digest().to_string();
        record.digests.grader = Some(plan.grader_digest().to_string());
        // The draft of a run that another orbi is making looks void too.
        let claim = void.as_ref().map(|void| void.results.claim(&void.record)).transpose()?.flatten();
        let Some(Stored { record: void, results }) = void.filter(|_| claim.is_some()) else {
            let claim = self.results.claim(&record)?;
            return Ok((Journal::new(self.results.clone(), record), claim));
        };
        results.write(&Record { patch: None, guard: None, transcripts: Vec::new(), ..void.clone() })?;
        for file in fs::read_dir(results.files_of(&void)?)? {
            crate::sandbox::folders::remove(&file?.path())?;
        }
        (record.id, record.voided) = (void.id, void.voided);
        let Record { reason, tokens, cost, partly_counted, roles, .. } = void;
        record.voided.push(Voided { reason, tokens, cost, partly_counted, roles });
        Ok((Journal::new(results, record), claim))
    }
}

impl Graded<'_> {
    async fn run(self, crew: &Crew, workshop: &Workshop, kept: Option<&Guard>, journal: Journal) -> Result<Record> {
        let start = Work { guard: kept.cloned(), ..Work::on(workshop.base.tree) };
        let job = Job { workshop, issue: &self.plan.task.issue, start };
        match crew.work(&job, &journal, async |_| Ok(())).await {
            Err(error) => journal.void(&error).await,
            Ok(work) if work.stop.is_void() => journal.close(|_| {}).await,
            Ok(work) => self.grade(crew, journal, Ok(Version { tree: work.tree, ..workshop.base })).await,
        }
    }

    async fn regrade(self, crew: &Crew, Stored { record, results }: Stored) -> Result<Record> {
        let file = results.file(&record, record.patch.as_deref().unwrap_or_default())?;
        let (store, base) = (self.plan.store.clone(), self.plan.base_version);
        let candidate = blocking(move || store.apply(base, &Limit::BULK.read(file)?)).await;
        self.grade(crew, Journal::new(results, record), candidate.context("its stored patch cannot be used")).await
    }

    /// Without a verdict the run is void, and its patch waits for the next command.
    async fn grade(self, crew: &Crew, journal: Journal, candidate: Result<Version>) -> Result<Record> {
        let label = journal.record().label();
        let score = async {
            match crew.seals_packages() {
                true => self.calibrated.score_sealed(&label, candidate?).await,
                false => self.calibrated.score(&label, candidate?).await,
            }
        };
        let (outcome, reason, failed, missing) = match score.await {
            Ok(ScoreResult { outcome, reason, failed, missing, .. }) => match outcome {
                ScoreOutcome::Pass => (Outcome::Pass, reason, failed, missing),
                ScoreOutcome::Fail => (Outcome::Fail, reason, failed, missing),
                ScoreOutcome::Error | ScoreOutcome::Unscored => (Outcome::Void, reason, Vec::new(), Vec::new()),
            },
            Err(error) => (Outcome::Void, Some(format!("{error:#}")), Vec::new(), Vec::new()),
        };
        journal
            .close(|record| {
                (record.outcome, record.reason, record.failed, record.missing) = (outcome, reason, failed, missing);
                record.digests.grader = Some(self.plan.grader_digest().to_string());
            })
            .await
    }
}
