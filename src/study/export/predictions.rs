//! Stored runs as SWE-bench predictions: one for each task, chosen without a look at its outcome.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Serialize;

use super::json_line;
use crate::Unusable;
use crate::grade::some_of;
use crate::harness::record::Record;
use crate::study::predictions::Prediction;
use crate::study::selection::grouped;
use crate::study::{Archive, Selection, is_scored};

#[derive(Serialize)]
pub struct Predictions {
    #[serde(skip)]
    rows: Vec<Prediction>,
    pub exported: Vec<String>,
    /// Why each other task that the harness ran has no prediction.
    pub left_out: BTreeMap<String, &'static str>,
}

impl Predictions {
    /// `harness` may be left out when only one has runs.
    pub fn new(archive: &Archive, selection: &Selection, harness: Option<&str>, repeat: u32) -> Result<Self> {
        let names: Vec<_> = selection.harnesses.keys().copied().collect();
        let runs = match (harness, names.as_slice()) {
            (Some(name), _) | (None, &[name]) => selection.arm(name)?,
            _ => bail!(Unusable::new(
                "a file of predictions holds one harness",
                format!("Pass `--harness` one of {}.", some_of(names))
            )),
        };
        if runs.iter().all(|run| run.repeat != repeat) {
            let last = runs.iter().map(|run| run.repeat).max().unwrap_or(1);
            bail!(Unusable::new(format!("no run is repeat {repeat}"), format!("The last repeat is {last}.")));
        }
        let mut all = Self { rows: Vec::new(), exported: Vec::new(), left_out: BTreeMap::new() };
        for (task, mut runs) in grouped(&runs, |run| &run.task) {
            runs.retain(|run| run.repeat == repeat && selection.tasks.admits(run));
            let newest = runs.into_iter().max_by_key(|run| (is_scored(run), run.started));
            let prediction = match newest {
                None => Err("it has no run with this repeat on its present version"),
                Some(run) if !is_scored(run) => Err("its run is void"),
                Some(run) => prediction(archive, run)?,
            };
            match prediction {
                Ok(prediction) => {
                    all.exported.push(task.clone());
                    all.rows.push(prediction);
                }
                Err(why) => drop(all.left_out.insert(task.clone(), why)),
            }
        }
        Ok(all)
    }

    pub fn as_lines(&self) -> Result<String> {
        self.rows.iter().map(json_line).collect()
    }

    pub fn as_array(&self) -> Result<String> {
        json_line(&self.rows)
    }
}

fn prediction(archive: &Archive, record: &Record) -> Result<Result<Prediction, &'static str>> {
    let run = archive.run(&record.id).expect("the record is from this archive");
    let Some(patch) = record.patch.as_ref().map_or(Ok(Some(Vec::new())), |name| run.file(name))? else {
        return Ok(Err("its patch is not beside its record"));
    };
    let Ok(patch) = String::from_utf8(patch) else { return Ok(Err("its patch is not UTF-8, which JSON cannot hold")) };
    let model_name_or_path = Some(record.harness.clone());
    Ok(Ok(Prediction { instance_id: record.task.clone(), model_name_or_path, model_patch: Some(patch) }))
}
