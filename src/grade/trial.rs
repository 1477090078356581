//! One grader's checks on one tree. A trial observes, and judges nothing.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::readers::{self, Reader, TestReport};
use super::secrets::Secrets;
use super::setups::Instance;
use super::{Key, Lab, Plan};
use crate::config::{Check, Environment};
use crate::git::Snapshot;
use crate::process::{Exit, LogTail, Output, Stream, blocking};
use crate::sandbox::{Exchange, Files, Spec, Workspace};

pub(super) type Trial = Result<Arc<Observation>, Mishap>;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Observation {
    /// In the grader's order. After a timeout the rest are absent.
    pub checks: Vec<CheckRun>,
    pub seconds: f64,
    #[serde(skip, default = "read_from_cache")]
    pub cached: bool,
}

fn read_from_cache() -> bool {
    true
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CheckRun {
    pub exit: Exit,
    pub report: Option<TestReport>,
    /// The end of its output.
    pub log: String,
}

impl Observation {
    pub fn timed_out(&self) -> bool {
        self.checks.iter().any(|check| check.exit == Exit::TimedOut)
    }

    /// Whether a check tried to rename a folder of a lower layer, which overlayfs refuses.
    pub fn hit_layer_limit(&self) -> bool {
        self.checks.iter().any(|check| ["EXDEV", "ross-device link"].iter().any(|sign| check.log.contains(sign)))
    }
}

/// Why no check ran.
#[derive(Clone, Debug)]
pub(super) enum Mishap {
    Setup { exit: Exit, log: String },
    Machine(String),
}

impl From<anyhow::Error> for Mishap {
    fn from(error: anyhow::Error) -> Self {
        Self::Machine(format!("{error:#}"))
    }
}

/// A user's script, the way setup and checks run.
pub(super) fn script(text: &str, environment: &Environment, secrets: &Secrets) -> Spec {
    Spec {
        args: ["--noprofile", "--norc", "-eo", "pipefail", "-c", text].map(String::from).into(),
        cwd: environment.cwd.clone(),
        path: environment.path.clone(),
        env: environment.env.clone().into_iter().chain(secrets.0.clone()).collect(),
        ..Spec::default()
    }
}

/// Everything that one trial depends on, beside the grader.
pub(super) struct Conditions<'a> {
    pub instance: &'a Instance,
    pub snapshot: &'a Snapshot,
    /// The paths that differ from the base, one on a line.
    pub changed: &'a [u8],
    pub files: Files,
    pub repeat: u32,
    pub limit: Duration,
}

impl Conditions<'_> {
    pub fn key(&self, grader: Key) -> Key {
        let instance = self.instance.shelf.0.as_os_str().as_encoded_bytes();
        Key::of((grader, instance, self.snapshot, self.changed, self.files, self.repeat, self.limit))
    }

    /// Runs every check of the plan's grader.
    pub async fn observe(&self, lab: &Lab, plan: &Plan, label: &str) -> Trial {
        let run_checks = async |workspace: &Workspace| self.run_checks(workspace, lab, plan, label).await;
        Ok(Arc::new(self.in_workspace(lab, plan, run_checks).await?))
    }

    pub async fn run_checks(&self, workspace: &Workspace, lab: &Lab, plan: &Plan, label: &str) -> Result<Observation> {
        tracing::debug!("trial started for {label}");
        let _activity = (lab.activity)(label.to_owned());
        let (start, mut checks) = (Instant::now(), Vec::new());
        for check in &plan.task.grader.checks {
            let run = self.run(workspace, plan, check, self.limit.saturating_sub(start.elapsed())).await?;
            if !run.exit.success() {
                lab.sandbox.require_room(&run.log)?;
            }
            let timed_out = run.exit == Exit::TimedOut;
            checks.push(run);
            if timed_out {
                break;
            }
        }
        Ok(Observation { checks, seconds: start.elapsed().as_secs_f64(), cached: false })
    }

    /// Gives a person the workspace: bash with `args`, on orbi's own terminal.
    pub async fn enter(&self, lab: &Lab, plan: &Plan, args: Vec<String>) -> Result<Exit> {
        self.in_workspace(lab, plan, async |workspace| {
            let exchange = workspace.exchange()?;
            let mut spec = Spec { args, ..self.spec(plan, "", &exchange)? };
            spec.env.extend(crate::sandbox::from_caller(["TERM"]));
            workspace.run(&spec, &exchange, Output::Inherit).await
        })
        .await
    }

    pub async fn in_workspace<T>(
        &self,
        lab: &Lab,
        plan: &Plan,
        work: impl AsyncFnOnce(&Workspace) -> Result<T>,
    ) -> Result<T> {
        // The permit comes last, so that no job is spent on waiting.
        let serial = if plan.task.grader.serial { Some(lab.serial.lock().await) } else { None };
        let slot = self.instance.reserve(lab).await?;
        let permit = lab.permit().await;

        let (sandbox, image, store) = (lab.sandbox.clone(), self.instance.image.clone(), plan.store.clone());
        let (snapshot, files) = (self.snapshot.clone(), self.files);
        let workspace = blocking(move || Workspace::open(&sandbox, &image, &store, &snapshot, files)).await?;
        let outcome = work(&workspace).await;
        drop((permit, slot, serial));
        tokio::task::spawn_blocking(move || drop(workspace)).await?;
        outcome
    }

    fn spec(&self, plan: &Plan, text: &str, exchange: &Exchange) -> Result<Spec> {
        let grader = &plan.task.grader;
        let mut spec = script(text, &plan.task.environment, &Secrets::from_caller(&grader.pass_env));
        fs::write(exchange.outside.join(CHANGED), self.changed)?;
        let inside = |name| exchange.inside.join(name).display().to_string();
        let own = [
            ("ORBI_REPORT", inside(REPORT)),
            ("ORBI_CHANGED", inside(CHANGED)),
            ("ORBI_REPEAT", self.repeat.to_string()),
        ];
        spec.env.extend(own.map(|(name, value)| (name.to_owned(), value)));
        Ok(Spec { network: grader.network, ..spec })
    }

    async fn run(&self, workspace: &Workspace, plan: &Plan, check: &Check, limit: Duration) -> Result<CheckRun> {
        let exchange = workspace.exchange()?;
        let spec = Spec { limit: Some(limit), ..self.spec(plan, &check.run, &exchange)? };
        let (mut log, mut reader) = (LogTail::for_thinning(), check.report.map(Reader::new));
        let mut sink = |stream, chunk: &[u8]| {
            log.push(chunk);
            match (&mut reader, stream) {
                (Some(reader), Stream::Stdout) => reader.stdout(chunk),
                (Some(reader), Stream::Stderr) => reader.stderr(chunk),
                (None, _) => {}
            }
        };
        let exit = workspace.run(&spec, &exchange, Output::Capture(&mut sink)).await?;
        let mut report =
            blocking(move || Ok(reader.map(|reader| reader.finish(&exchange.outside.join(REPORT))))).await?;

        // What setup was given may have stayed in its files, where a check can print it.
        let setup_names = plan.task.environment.setup.iter().flat_map(|setup| &setup.pass_env);
        let secrets = Secrets::from_caller(&setup_names.chain(&plan.task.grader.pass_env).cloned().collect::<Vec<_>>());
        for test in report.iter_mut().flat_map(|report| &mut report.tests) {
            test.id = secrets.redact_id(std::mem::take(&mut test.id));
        }
        let format = check.report;
        let log =
            blocking(move || Ok(log.into_thinned(|text| secrets.redact_log(readers::legible(format, text))))).await?;
        Ok(CheckRun { exit, report, log })
    }
}

const REPORT: &str = "report.xml";
const CHANGED: &str = "changed";
