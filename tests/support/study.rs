//! Records of runs that never ran, for the commands that only read them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Isolation, Orbi, Repo};

const SAMPLE: &str = include_str!("../../testdata/records/backslash.reviewed.1.8c1f04d27be3a956.json");

/// Would act in a page, a job summary, a spreadsheet or a terminal if it were not kept as text.
pub const LIVELY: &str = "=1+1 <img src=x onerror=alert(1)> </pre><script>alert(1)</script> [a](b) \"|@team \x1b[31m";

impl Repo {
    /// No repository and no configuration: only a place for records.
    pub fn for_records() -> Self {
        Self::without_git(Isolation::Auto)
    }

    pub fn results(&self) -> PathBuf {
        self.dir().join(".orbi/results")
    }

    /// Stores one run for each letter of `outcomes` (`P`ass, `F`ail, `V`oid), with the fields of `more` laid over it.
    pub fn store_runs(&self, task: &str, harness: &str, outcomes: &str, more: Value) -> &Self {
        fs::create_dir_all(self.results()).unwrap();
        for (repeat, letter) in (1..).zip(outcomes.chars()) {
            let mut record: Value = serde_json::from_str(SAMPLE).unwrap();
            let (outcome, failed) = match letter {
                'P' => ("pass", vec![]),
                'F' => ("fail", vec![format!("test {harness} {repeat}")]),
                _ => ("void", vec![]),
            };
            let own = json!({
                "id": uuid::Uuid::new_v4().to_string(), "task": task, "harness": harness, "repeat": repeat,
                "outcome": outcome, "failed": failed, "review": null, "parent": null, "digests": {"harness": harness},
                "transcripts": ["01-implement.log"],
            });
            lay_over(&mut record, &own);
            lay_over(&mut record, &more);
            write_record(&self.results(), &record, more["text"].as_str());
        }
        self
    }

    /// The same outcomes on each of `count` tasks, which are named after `set`.
    pub fn store_set(&self, set: &str, count: usize, harness: &str, outcomes: &str, mut more: Value) -> &Self {
        more["set"] = set.into();
        (0..count).fold(self, |repo, task| repo.store_runs(&format!("{set}-{task}"), harness, outcomes, more.clone()))
    }

    /// Every name, test, finding, patch and transcript is [`LIVELY`].
    pub fn store_lively_runs(&self) -> &Self {
        let more = json!({
            "set": LIVELY, "failed": [LIVELY], "missing": [LIVELY], "reason": LIVELY, "text": LIVELY, "parent": "a",
            "hypothesis": LIVELY, "prediction": LIVELY, "findings": [{"severity": "major", "text": LIVELY}],
        });
        self.store_runs(LIVELY, "a", "FF", more.clone()).store_runs(LIVELY, LIVELY, "FF", more)
    }

    /// `orbi ARGS` with JSON output.
    pub fn ask(&self, args: &[&str]) -> Orbi {
        self.orbi(args).args(&["--format", "json"])
    }
}

fn write_record(folder: &Path, record: &Value, text: Option<&str>) {
    let id = record["id"].as_str().unwrap();
    let files = folder.join(format!("{id}.files"));
    fs::create_dir_all(&files).unwrap();
    fs::write(files.join("patch.diff"), text.unwrap_or("@@ -1 +1 @@\n-before\n+the patch\n")).unwrap();
    fs::write(files.join("01-implement.log"), text.unwrap_or("the transcript\n")).unwrap();
    fs::write(folder.join(format!("{id}.json")), record.to_string()).unwrap();
}

fn lay_over(value: &mut Value, more: &Value) {
    match more {
        Value::Object(fields) => fields.iter().for_each(|(key, field)| lay_over(&mut value[key], field)),
        _ => *value = more.clone(),
    }
}

/// These fields of an object, as an array.
pub fn fields(value: &Value, names: &str) -> Value {
    names.split(' ').map(|name| value.get(name).unwrap_or_else(|| panic!("no {name} in {value}")).clone()).collect()
}
