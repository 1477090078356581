//! Tasks from a whole history, many commits at once.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::Serialize;

use super::duplicates::{Additions, Taken};
use super::history::History;
use super::screen::Manner;
use super::{Drafter, Dropped, Reason, TaskFile, init, issue};
use crate::config::ReportFormat;
use crate::grade::{Code, Finding, RevisionResult, TaskResult};
use crate::process::blocking;

/// How many commits are read in one go, and fetched by a shallow clone in one request.
const SIFTED_TOGETHER: usize = 32;
/// How many doubtful commits wait for another to show that setups can be shared, before each gets setups of its own.
const PATIENCE: usize = 8;
/// A trial's time limit is at least this, or the second where an older commit has to be compiled first.
const LEAST_LIMITS: [Duration; 2] = [Duration::from_secs(20), Duration::from_secs(120)];
/// And it is at least this many times what HEAD takes.
const SLOWEST: u32 = 5;

#[derive(Clone, Copy)]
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

impl Drafter {
    /// Writes each task as soon as it is calibrated.
    pub async fn mine(&self, mining: Mining) -> Result<Mined> {
        let reader = self.reader.clone();
        let (history, taken) = blocking(move || Ok((History::of(&reader)?, Taken::by_known_tasks(&reader)?))).await?;
        let (history, taken) = (Arc::new(history), &RefCell::new(taken));

        let (mut waiting, mut unread) = (VecDeque::new(), 0..history.ranked.len());
        let (mut running, mut mined, mut patience) = (FuturesUnordered::new(), Mined::default(), PATIENCE);
        while mined.tasks.len() < mining.limit {
            while waiting.len() < PATIENCE + self.lab.window() && !unread.is_empty() {
                let next = unread.start..unread.end.min(unread.start + SIFTED_TOGETHER);
                unread.start = next.end;
                let (history, reader) = (history.clone(), self.reader.clone());
                waiting.extend(blocking(move || Ok(history.sift(&reader, next))).await?);
            }
            // Enough to fill every job while some wait for a setup, and few to abandon at the limit.
            let wanted = (mining.limit - mined.tasks.len()).min(self.lab.jobs + 1);
            while running.len() < wanted + self.lab.jobs - 1
                && let Some((index, objection)) = waiting.pop_front()
            {
                let (history, may_wait) = (history.clone(), patience > 0);
                running.push(async move {
                    match objection {
                        Some(dropped) => (index, Ok(Tried::Dropped(dropped))),
                        None => (index, self.try_commit(history, index, taken, mining, may_wait).await),
                    }
                });
            }
            let Some((index, tried)) = running.next().await else { break };
            let logged = &history.ranked[index];
            let commit = logged.commit.to_string();
            let failed = |error| Tried::Dropped(Reason::Error.because(format!("cannot be tried: {error:#}")));
            match tried.unwrap_or_else(failed) {
                Tried::Calibrated(calibrated) => {
                    let (file, result) = *calibrated;
                    file.write(&self.lab.sources.root)?;
                    file.note_warning(&self.lab.sources.root, &result)?;
                    tracing::info!("wrote {}", file.path());
                    mined.tasks.push(Kept { commit, result });
                }
                Tried::Dropped(why) => {
                    tracing::debug!("{commit:.7} {}", why.message);
                    mined.dropped.push(Skipped { commit, subject: issue::subject(logged), why });
                }
                Tried::Doubtful => {
                    patience = patience.saturating_sub(1);
                    waiting.insert(waiting.len().min(PATIENCE), (index, None));
                }
            }
        }
        Ok(Mined { untried: unread.len() + waiting.len() + running.len(), ..mined })
    }

    /// For one trial, as far as is known now.
    fn time_limit(&self) -> Duration {
        let mut checks = self.reader.today.defaults.grader.iter().flat_map(|grader| &grader.checks);
        let compiles = checks.any(|it| matches!(it.report, Some(ReportFormat::Go | ReportFormat::Libtest)));
        LEAST_LIMITS[usize::from(compiles)].max(self.head_time.get().copied().unwrap_or_default() * SLOWEST)
    }

    async fn time_head(&self) -> Result<()> {
        let measure = async || {
            let head = init::glance_at(&self.lab, self.reader.head, &self.reader.today.defaults).await?;
            anyhow::Ok(Duration::from_secs(head.seconds.ceil() as u64))
        };
        self.head_time.get_or_try_init(measure).await.map(drop)
    }

    async fn try_commit(
        &self,
        history: Arc<History>,
        index: usize,
        taken: &RefCell<Taken>,
        mining: Mining,
        may_wait: bool,
    ) -> Result<Tried> {
        let reader = self.reader.clone();
        let candidate = match blocking(move || history.candidate(&reader, &history.ranked[index])).await? {
            Ok(candidate) => candidate,
            Err(dropped) => return Ok(Tried::Dropped(dropped)),
        };
        let (reader, base, head) = (self.reader.clone(), candidate.base, candidate.head);
        let additions = blocking(move || Additions::of(&reader, base, head)).await?;
        if let Some(duplicate) = taken.borrow().objection(additions.as_ref()) {
            return Ok(Tried::Dropped(duplicate));
        }
        let limit = mining.timeout.unwrap_or_else(|| self.time_limit());
        let mut manner = Manner { narrow: !mining.all_tests, limit };
        let mut screened = self.screen(&candidate, manner).await?;
        if screened.is(Reason::Timeout) && mining.timeout.is_none() {
            self.time_head().await?;
            if self.time_limit() > limit {
                manner.limit = self.time_limit();
                screened = self.screen(&candidate, manner).await?;
            }
        }
        match screened.objection {
            Some(dropped) if !screened.is_doubtful => return Ok(Tried::Dropped(dropped)),
            Some(_) if may_wait => return Ok(Tried::Doubtful),
            _ => {}
        }
        let rig = self.rig(&screened.task, manner).await?;
        let mut result = rig.calibrate(self.project.calibration.repeat).await?.result;
        if let Some(problem) = result.problems.first() {
            let has_timed_out =
                |it: &&RevisionResult| it.reason.as_ref().is_some_and(|it| it.contains(" timed out after "));
            let timeout = result.revisions.iter().find(has_timed_out).map(|it| manner.timeout(&screened.task, it.role));
            return Ok(Tried::Dropped(screened.objection.or(timeout).unwrap_or_else(|| uncalibrated(problem))));
        }
        let name = issue::task_name(&candidate.issue, &candidate.logged);
        TaskFile::require_free(&self.lab.sources.root, &name)?;
        let file = self.file(&candidate, &screened.task, name.clone(), candidate.issue.clone());
        result.warnings.extend(issue::gives_away(&self.reader.store, &candidate, &candidate.issue)?);
        for warning in &mut result.warnings {
            (warning.path, warning.line) = (Some(file.path()), Some(1));
        }
        // Its twin may have been tried at the same time.
        if let Some(duplicate) = taken.borrow().objection(additions.as_ref()) {
            return Ok(Tried::Dropped(duplicate));
        }
        taken.borrow_mut().insert(additions, &name);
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
