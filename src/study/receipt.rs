//! What a job leaves when it has finished its share, so that a merge can tell when a share is missing.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::stored::{Stamped, VERSION};
use super::{Archive, Shard};
use crate::config::Task;
use crate::grade::{Key, TaskResult, some_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Calibrate,
    Run,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub version: u32,
    pub work: Work,
    /// The same in every shard of one command.
    pub batch: String,
    pub shard: Shard,
    pub updated: Timestamp,
    pub seconds: f64,
    pub calibration: Vec<TaskResult>,
    /// The ids of the records that the job left.
    pub runs: Vec<String>,
}

impl Stamped for Receipt {
    const SUFFIX: &str = ".job.json";
    const FOLDER: &str = "jobs";

    fn id(&self) -> String {
        format!("{}.{}-of-{}", self.batch, self.shard.index, self.shard.count)
    }

    fn updated(&self) -> Timestamp {
        self.updated
    }
}

impl Receipt {
    /// `tasks` are those of all shards. `settings` is whatever else the shards must agree on.
    pub fn begin(work: Work, tasks: &[Task], settings: impl Serialize, shard: Option<Shard>) -> Self {
        let files: Vec<_> = tasks.iter().map(|task| (&task.name, &task.at.file.text)).collect();
        Self {
            version: VERSION,
            work,
            batch: Key::of((work, files, settings)).to_string()[..16].to_owned(),
            shard: shard.unwrap_or(Shard::WHOLE),
            updated: Timestamp::now(),
            seconds: 0.0,
            calibration: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn finish(self, calibration: Vec<TaskResult>, runs: Vec<String>) -> Self {
        let updated = Timestamp::now();
        Self { seconds: updated.duration_since(self.updated).as_secs_f64(), updated, calibration, runs, ..self }
    }
}

impl Archive {
    /// The receipts of the command that finished last.
    pub fn last_batch(&self) -> Vec<&Receipt> {
        let key = |receipt: &Receipt| (receipt.batch.clone(), receipt.shard.count);
        let last = self.receipts.first().map(key);
        self.receipts.iter().filter(|receipt| Some(key(receipt)) == last).collect()
    }

    /// A sentence on what the last command lacks. `expected` is how many shards it is known to have had.
    pub fn gap(&self, expected: Option<usize>) -> Option<String> {
        let mut batch = self.last_batch();
        let count = expected.or(batch.first().map(|receipt| receipt.shard.count))?;
        batch.retain(|receipt| receipt.shard.count == count);
        let absent = (1..=count).filter(|&index| batch.iter().all(|receipt| receipt.shard.index != index));
        let absent: Vec<_> = absent.take(1000).map(|index| Shard { index, count }.to_string()).collect();
        if !absent.is_empty() {
            let shards = some_of(absent.iter().map(String::as_str));
            return Some(format!(
                "A shard is missing: {shards}. Run it again, with the same commit and arguments as the others."
            ));
        }
        let is_lost = |id: &&String| self.run(id).is_none();
        let lost: Vec<_> = batch.iter().flat_map(|receipt| &receipt.runs).filter(is_lost).collect();
        let ids = some_of(lost.iter().map(|id| id.as_str()));
        (!lost.is_empty()).then(|| format!("A shard is missing records: {ids}. Run it again, or copy all of it."))
    }
}

/// Each task's newest calibration, by name. `receipts` come newest first.
pub fn calibrations<'a>(receipts: impl IntoIterator<Item = &'a Receipt>) -> Vec<TaskResult> {
    let mut newest = BTreeMap::new();
    for task in receipts.into_iter().flat_map(|receipt| &receipt.calibration) {
        newest.entry(&task.name).or_insert(task);
    }
    newest.into_values().cloned().collect()
}
