//! Tasks from a whole history, many commits at once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::Serialize;

use super::history::History;
use super::screen::Manner;
use super::{Dropped, Reason, TaskFile, Workshop, init, issue};
use crate::config::ReportFormat;
use crate::grade::{Code, Finding, TaskResult};
use crate::process::blocking;

/// How many commits a shallow clone fetches in one request.
const FETCHED_TOGETHER: usize = 32;
/// How many doubtful commits wait for another to show that setups can be shared, before each gets setups of its own.
const PATIENCE: usize = 8;

pub struct Mining {
    pub limit: usize,
    pub all_tests: bool,
    /// For one trial. `None` to derive it from HEAD's time.
    pub timeout: Option<Duration>,
}

#[derive(Default, Serialize)]
pub struct Mined {
    pub tasks: Vec<Kept>,
    pub dropped: Vec<Skipped>,
    /// How many commits were left when the limit was reached.
    pub untried: usize,
}

#[derive(Serialize)]
pub struct Kept {
    pub commit: String,
    #[serde(flatten)]
    pub result: TaskResult,
}

#[derive(Serialize)]
pub struct Skipped {
    pub commit: String,
    pub subject: String,
    #[serde(flatten)]
    pub why: Dropped,
}

enum Tried {
    Calibrated(Box<(TaskFile, TaskResult)>),
    Dropped(Dropped),
    Doubtful,
}

impl Workshop {
    /// Writes each task as soon as it is calibrated.
    pub async fn mine(&self, mining: Mining) -> Result<Mined> {
        let reader = self.reader.clone();
        let (history, limit) = tokio::try_join!(blocking(move || History::of(&reader)), self.time_limit(&mining))?;
        let (history, manner) = (Arc::new(history), Manner { narrow: !mining.all_tests, limit });

        let mut waiting: VecDeque<usize> = (0..history.ranked.len()).collect();
        let (mut running, mut mined, mut patience, mut fetched) =
            (FuturesUnordered::new(), Mined::default(), PATIENCE, 0);
        while mined.tasks.len() < mining.limit {
            // Enough to fill every job while some wait for a setup, and few to abandon at the limit.
            while running.len() < self.lab.jobs.saturating_mul(2)
                && let Some(index) = waiting.pop_front()
            {
                if index >= fetched {
                    fetched = index + FETCHED_TOGETHER;
                    self.prefetch(&history, index).await?;
                }
                let (history, may_wait) = (history.clone(), patience > 0);
                running.push(async move { (index, self.try_commit(history, index, manner, may_wait).await) });
            }
            let Some((index, tried)) = running.next().await else { break };
            let logged = &history.ranked[index];
            let commit = logged.commit.to_string();
            let failed = |error| Tried::Dropped(Reason::Error.because(format!("cannot be tried: {error:#}")));
            match tried.unwrap_or_else(failed) {
                Tried::Calibrated(calibrated) => {
                    let (file, result) = *calibrated;
                    file.write(&self.lab.sources.root)?;
                    tracing::info!("wrote {}", file.path());
                    mined.tasks.push(Kept { commit, result });
                }
                Tried::Dropped(why) => {
                    tracing::debug!("{commit:.7} {}", why.message);
                    mined.dropped.push(Skipped { commit, subject: issue::subject(logged), why });
                }
                Tried::Doubtful => {
                    patience = patience.saturating_sub(1);
                    waiting.insert(waiting.len().min(PATIENCE), index);
                }
            }
        }
        Ok(Mined { untried: waiting.len() + running.len(), ..mined })
    }

    /// A few times what HEAD takes. Its setup has compiled it, while an older commit still has to be.
    async fn time_limit(&self, mining: &Mining) -> Result<Duration> {
        if let Some(limit) = mining.timeout {
            return Ok(limit);
        }
        let defaults = &self.reader.today.defaults;
        let head = init::glance_at(&self.lab, self.reader.head, defaults).await?;
        let mut reports = defaults.grader.iter().flat_map(|grader| &grader.checks).filter_map(|check| check.report);
        let compiles = reports.any(|report| matches!(report, ReportFormat::Go | ReportFormat::Libtest));
        Ok(Duration::from_secs(4 * head.seconds.ceil() as u64 + if compiles { 60 } else { 15 }))
    }

    async fn prefetch(&self, history: &History, start: usize) -> Result<()> {
        let commits = history.ranked[start..].iter().take(FETCHED_TOGETHER);
        let ids = commits.flat_map(|logged| logged.parents.first().into_iter().chain([&logged.commit]));
        let (store, ids) = (self.reader.store.clone(), ids.map(ToString::to_string).collect());
        Ok(tokio::task::spawn_blocking(move || store.prefetch(ids)).await?)
    }

    async fn try_commit(&self, history: Arc<History>, index: usize, manner: Manner, may_wait: bool) -> Result<Tried> {
        let reader = self.reader.clone();
        let candidate = match blocking(move || history.candidate(&reader, &history.ranked[index])).await? {
            Ok(candidate) => candidate,
            Err(dropped) => return Ok(Tried::Dropped(dropped)),
        };
        let screened = self.screen(&candidate, manner).await?;
        match screened.objection {
            Some(dropped) if !screened.is_doubtful => return Ok(Tried::Dropped(dropped)),
            Some(_) if may_wait => return Ok(Tried::Doubtful),
            _ => {}
        }
        let rig = self.rig(&screened.task, manner).await?;
        let mut result = rig.calibrate(self.project.calibration.repeat).await?.result;
        if let Some(problem) = result.problems.first() {
            return Ok(Tried::Dropped(screened.objection.unwrap_or_else(|| uncalibrated(problem))));
        }
        let name = issue::task_name(&candidate.issue, &candidate.logged);
        TaskFile::require_free(&self.lab.sources.root, &name)?;
        let file = self.file(&candidate, &screened.task, name.clone(), candidate.issue.clone());
        result.warnings.extend(issue::gives_away(&self.reader.store, &candidate, &candidate.issue)?);
        for warning in &mut result.warnings {
            (warning.path, warning.line) = (Some(file.path()), Some(1));
        }
        (result.name, result.file) = (name, Some(file.path()));
        Ok(Tried::Calibrated(Box::new((file, result))))
    }
}

fn uncalibrated(problem: &Finding) -> Dropped {
    let reason = match problem.code {
        Code::BadPasses => Reason::BadPasses,
        Code::Flaky => Reason::Flaky,
        Code::Error => Reason::Error,
        _ => Reason::GoodFails,
    };
    reason.because(format!("does not calibrate. {}", problem.message.trim_end_matches('.')))
}
