//! A calibrated task as one JSON document, which grades in any repository that has its base.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::author::import::{VERDICT, one_word};
use crate::config::{FOLDER, Memory, PathGlobs};
use crate::grade::{Calibration, Plan, ScoreOutcome, ScoreResult, some_of};

#[derive(Serialize, Deserialize)]
pub struct Portable {
    name: String,
    /// A task's file that inherits nothing.
    task: Value,
    /// The known-goods with the grader's files, as patches in base64.
    good: Vec<String>,
    pub(super) fail_to_pass: BTreeSet<String>,
    pub(super) pass_to_pass: BTreeSet<String>,
}

/// What calibration found.
pub(super) struct Tests {
    required: BTreeSet<String>,
    turned: BTreeSet<String>,
    unstable: Vec<String>,
}

impl Tests {
    pub fn of(calibration: &Calibration) -> Self {
        Self {
            required: calibration.required().map(str::to_owned).collect(),
            turned: calibration.result.fail_to_pass.iter().cloned().collect(),
            unstable: calibration.unstable().map(|id| id.replace('*', "?")).collect(),
        }
    }
}

impl Portable {
    /// `base` is the commit that has the base's files in the exported repository.
    pub(super) fn new(plan: &Plan, base: &str, tests: Tests) -> Result<Self> {
        let (task, environment, grader) = (&plan.task, &plan.task.environment, &plan.task.grader);
        let duration = |duration| humantime::format_duration(duration).to_string();
        let goods = &plan.subjects[1 + task.bad.len()..];
        let overlaid = grader.files.iter().map(|file| PathGlobs::literal(&file.path));
        let hidden = grader.hidden.iter().flat_map(|hidden| hidden.value.patterns()).cloned().chain(overlaid);
        let checks = grader.checks.iter().map(|check| json!({"run": check.run, "report": check.report}));
        let setup = environment.setup.as_ref().map(|setup| {
            let inputs = setup.inputs.as_ref().map(PathGlobs::patterns);
            json!({"run": setup.run, "inputs": inputs, "timeout": duration(setup.timeout)})
        });
        let mut written = json!({
            "issue": "Pass the hidden tests.",
            "base": {"rev": base, "expect": task.base.expect.timeout.then_some("timeout")},
            "good": (0..goods.len()).map(|index| json!({"patch": format!("{index}.patch")})).collect::<Value>(),
            "setup": setup,
            "path": environment.path,
            "env": environment.env,
            "cwd": Some(&environment.cwd).filter(|cwd| !cwd.is_empty()),
            "grader": {
                "hidden": hidden.collect::<Value>(),
                "protect": grader.protect.patterns(),
                "checks": checks.collect::<Value>(),
                "ignore": ([grader.ignore.patterns(), tests.unstable].concat()),
                "timeout": duration(grader.timeout),
                "network": grader.network,
                "serial": grader.serial,
            },
        });
        drop_nulls(&mut written);
        let patch =
            |good: &crate::grade::Subject| Ok(BASE64_STANDARD.encode(plan.store.patch(plan.base().own, good.tree)?));
        let (fail_to_pass, pass_to_pass) = tests.required.into_iter().partition(|id| tests.turned.contains(id));
        let good = goods.iter().map(patch).collect::<Result<_>>()?;
        Ok(Self { name: task.name.clone(), task: written, good, fail_to_pass, pass_to_pass })
    }

    /// The `.orbi/` that has this one task.
    pub fn files(&self) -> Result<Memory> {
        let task = self.task.as_object().context("the grader's `task` is not an object")?;
        let text: String = task.iter().map(|(key, value)| crate::config::yaml::entry(0, key, value)).collect();
        let mut files = Memory::default().with(&format!("{FOLDER}/tasks/{}.yml", self.name), text.as_bytes());
        for (index, patch) in self.good.iter().enumerate() {
            let patch = BASE64_STANDARD.decode(patch).ok().context("a patch of the grader is not base64")?;
            files = files.with(&format!("{FOLDER}/tasks/{index}.patch"), &patch);
        }
        Ok(files)
    }

    /// Refuses a calibration that asks for less than the exported one did, as when a test is skipped in the image.
    pub fn require_as_strict(&self, calibration: &Calibration) -> Result<()> {
        let required: BTreeSet<_> = calibration.required().collect();
        let lost: Vec<_> = self.tests().filter(|id| !required.contains(id)).collect();
        ensure!(lost.is_empty(), "the known-good passed {} when it was exported, and not here", some_of(lost));
        Ok(())
    }

    /// A line for each test and one for the verdict, as SWE-bench's `parse_log_pytest` reads them.
    pub fn statuses(&self, score: &ScoreResult) -> String {
        let line = |passed: bool, id: &str| format!("{} {}\n", if passed { "PASSED" } else { "FAILED" }, one_word(id));
        let unpassed: BTreeSet<_> = score.failed.iter().chain(&score.missing).map(String::as_str).collect();
        let each: String = self.tests().map(|id| line(!unpassed.contains(id), id)).collect();
        match score.outcome {
            ScoreOutcome::Error | ScoreOutcome::Unscored => String::new(),
            // It may have failed before any test ran.
            ScoreOutcome::Fail if unpassed.is_empty() => line(false, VERDICT),
            outcome => each + &line(outcome == ScoreOutcome::Pass, VERDICT),
        }
    }

    fn tests(&self) -> impl Iterator<Item = &str> {
        self.fail_to_pass.iter().chain(&self.pass_to_pass).map(String::as_str)
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
