//! What `add` and `mine` share while they turn commits into tasks.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::OnceCell;

use super::reader::Reader;
use super::{Candidate, Fixed, Overrides, TaskFile};
use crate::config::{Project, Source, Task};
use crate::grade::Lab;
use crate::process::blocking;

pub struct Drafter {
    pub(super) lab: Rc<Lab>,
    pub(super) project: Project,
    pub(super) reader: Arc<Reader>,
    /// Setup scripts that were seen not to copy the source: on one run of each, a base failed and its fix passed.
    pub(super) shareable: RefCell<HashSet<String>>,
    /// How long HEAD's tests take. Measured only once a commit's have run out of time.
    pub(super) head_time: OnceCell<Duration>,
}

impl Drafter {
    pub async fn new(lab: Rc<Lab>, project: Project) -> Result<Self> {
        let (store, declared, tasks) = (lab.sources.store(None)?, project.defaults.clone(), project.tasks.clone());
        let reader = blocking(move || Reader::new(store, declared, &tasks)).await?;
        Ok(Self { lab, project, reader: Arc::new(reader), shareable: RefCell::default(), head_time: OnceCell::new() })
    }

    /// The file that gives `task` when it is read under today's `config.yml`.
    pub(super) fn file(&self, candidate: &Candidate, task: &Task, name: String, issue: String) -> TaskFile {
        let good = match &task.good[0].source {
            Source::Commit => Fixed::Commit(task.good[0].name.clone()),
            Source::Patch(patch) => Fixed::Patch(patch.clone()),
        };
        let comment = match good {
            Fixed::Commit(_) => String::new(),
            Fixed::Patch(_) => format!("The fix is a patch, since a squash would orphan {}.", candidate.logged.commit),
        };
        let overrides = Overrides::between(&self.project.defaults, &task.environment, &task.grader);
        TaskFile { name, comment, issue, set: None, repo: None, base: task.base.revision.name.clone(), good, overrides }
    }
}
