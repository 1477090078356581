//! Harnesses whose agents are bash scripts, and what their runs leave.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Orbi, Output, Repo};

pub const FIX: &str = "echo 'pass old; pass new' > code.sh";
pub const APPROVE: &str = r#"echo '{"verdict": "pass", "findings": []}' > "$ORBI_OUT/review.json""#;

/// A step, as YAML on one line.
pub fn command(script: &str) -> String {
    json!({"agent": "command", "run": script}).to_string()
}

/// A reviewer's script that leaves `verdict` with one finding.
pub fn says(verdict: &str, severity: &str, text: &str) -> String {
    let review = json!({"verdict": verdict, "findings": [{"severity": severity, "text": text}]});
    format!(r#"echo '{review}' > "$ORBI_OUT/review.json""#)
}

impl Repo {
    pub fn harness(&self, name: &str, yaml: &str) -> &Self {
        self.write(format!(".orbi/harnesses/{name}.yml"), format!("{yaml}\n"))
    }

    /// Writes the harness `h`, with an implementer and more keys.
    pub fn implementer(&self, script: &str, more: &str) -> &Self {
        self.harness("h", &format!("implement: {}\n{more}", command(script)))
    }

    pub fn with_reviewer(&self, implementer: &str, reviewer: &str) -> &Self {
        self.implementer(implementer, &format!("review: {}", command(reviewer)))
    }

    pub fn run_harness(&self, name: &str) -> Orbi {
        self.judge("run").args(&["--unsealed", "--harness", name])
    }

    /// The record of the only run of `h`, which must not be void.
    #[track_caller]
    pub fn run_once(&self) -> Value {
        self.run_harness("h").run().exits(0).only_run()
    }

    /// A file that is kept beside a record.
    #[track_caller]
    pub fn file_of(&self, record: &Value, name: &str) -> String {
        self.read(&format!(".orbi/results/{}.files/{name}", record["id"].as_str().unwrap()))
    }

    pub fn stored_records(&self) -> Vec<Value> {
        let files = fs::read_dir(self.dir().join(".orbi/results")).unwrap().map(|entry| entry.unwrap().path());
        let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        files.map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap()).collect()
    }
}

impl Output {
    #[track_caller]
    pub fn only_run(&self) -> Value {
        assert_eq!(self.json()["runs"].as_array().unwrap().len(), 1, "number of runs");
        self.json()["runs"][0].clone()
    }

    /// How many times an implementer started.
    pub fn implementers(&self) -> usize {
        self.stderr.matches(": implement, round").count()
    }
}

/// The outcome, the review, the rounds and the stop of a run.
pub fn course(record: &Value) -> Value {
    json!([record["outcome"], record["review"], record["rounds"], record["stop"]])
}
