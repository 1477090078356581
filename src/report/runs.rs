//! What `orbi run` has to say: each run's outcome, and the tasks on which no agent started.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::inert::{plain, plain_line};
use super::markup::{code, prose, row};
use super::terminal::aligned;
use super::{Drawn, count, errors, json_of, shorten};
use crate::grade::{Conclusion, TaskResult, some_of};
use crate::harness::record::{Outcome, Record, Stop, Tokens};

const COLUMNS: [&str; 10] =
    ["task", "harness", "repeat", "outcome", "review", "rounds", "stop", "tokens", "seconds", "source"];
/// Keeps a job summary under GitHub's limit. The JSON has every run.
const MOST_ROWS_IN_SUMMARY: usize = 500;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunSource {
    New,
    Stored,
    Regraded,
}

pub struct RunReport {
    pub runs: Vec<Record>,
    /// By id, the runs for which no agent started.
    pub reused: BTreeMap<String, RunSource>,
    pub missing_prices: Option<String>,
    pub tasks: Vec<TaskResult>,
    pub results: String,
    pub isolation: String,
    pub seconds: f64,
}

impl RunReport {
    pub fn draw(&self) -> Drawn {
        let uncalibrated: Vec<_> = self.tasks.iter().filter(|task| !task.calibrated).collect();
        let void: Vec<_> = self.runs.iter().filter(|run| run.outcome == Outcome::Void).collect();
        let ok = uncalibrated.is_empty() && void.is_empty();
        let passes = self.runs.iter().filter(|run| run.outcome == Outcome::Pass).count();
        let tokens = self.runs.iter().map(|run| run.tokens).sum::<Tokens>().total();
        let cost = self.runs.iter().try_fold(0.0, |sum, run| Some(sum + run.cost?));

        let mut headline = match self.runs.len() - void.len() {
            0 => "Nothing was scored".to_owned(),
            scored => format!("{passes} of {} passed", count(scored, "scored run")),
        };
        headline += &format!(", for {}", count(tokens as usize, "token"));
        headline.extend(cost.filter(|_| tokens > 0).map(|cost| format!(" and {cost:.2} USD")));
        let notes = self.notes(&uncalibrated, &void);

        let outputs = vec![
            ("tasks", self.tasks.len().to_string()),
            ("calibrated", (self.tasks.len() - uncalibrated.len()).to_string()),
            ("problems", self.tasks.iter().map(|task| task.problems.len()).sum::<usize>().to_string()),
            ("warnings", self.tasks.iter().map(|task| task.warnings.len()).sum::<usize>().to_string()),
            ("runs", self.runs.len().to_string()),
            ("passes", passes.to_string()),
            ("void", void.len().to_string()),
            ("tokens", tokens.to_string()),
            ("cost", cost.map(|cost| format!("{cost:.4}")).unwrap_or_default()),
            ("results", self.results.clone()),
        ];
        let mark = if ok && !self.runs.is_empty() { "✅" } else { "⚠️" };
        let Self { runs, reused, tasks, results, seconds, .. } = self;
        let data = json!({"runs": runs, "reused": reused, "tasks": tasks, "results": results, "seconds": seconds});
        let drawn = Drawn {
            conclusion: if ok { Conclusion::Held } else { Conclusion::Undecided },
            text: format!("{}{headline}.\n{}\n", self.table(), plain(&notes.join("\n"))),
            json: json_of(ok, &data),
            markdown: format!("## {mark} orbi · {headline}\n\n{}", self.summary(&notes)),
            annotations: errors(void.iter().map(|run| void_note(run))),
            outputs,
        };
        drawn.with_refusals(tasks, Some(self.isolation.clone()), *seconds)
    }

    fn notes(&self, uncalibrated: &[&TaskResult], void: &[&Record]) -> Vec<String> {
        let mut notes = Vec::new();
        if !uncalibrated.is_empty() {
            let names = some_of(uncalibrated.iter().map(|task| task.name.as_str()));
            notes.push(format!("No agent started on {names}, for want of a calibrated grader."));
        }
        notes.extend(void.iter().take(10).map(|run| void_note(run)));
        if !void.is_empty() {
            notes.push(format!("The same command tries the {} again.", count(void.len(), "void run")));
        }
        let stopped = self.runs.iter().filter(|run| run.stop == Stop::Agent);
        let causes = stopped.filter_map(|run| Some((run.label(), run.detail.as_deref()?.lines().next()?)));
        notes.extend(causes.take(10).map(|(label, cause)| format!("{label} stopped early: {cause}")));
        if let reused @ 1.. = self.runs.iter().filter(|run| self.reused.contains_key(&run.id)).count() {
            notes.push(format!(
                "No agent started for {}. For fresh ones, raise `-k` or pass `--results` a new folder.",
                count(reused, "stored run")
            ));
        }
        notes.extend(self.missing_prices.clone());
        if self.runs.iter().any(|run| !run.sealed) {
            notes.push("These runs were unsealed: their agents could read the fix.".into());
        } else if self.runs.iter().any(|run| run.network) {
            notes.push("Agents had the network, where they could find the fix.".into());
        }
        notes.push(format!("The records are in {}", self.results));
        notes
    }

    fn table(&self) -> String {
        if self.runs.is_empty() {
            return String::new();
        }
        let rows = self.runs.iter().map(|run| self.cells(run, plain_line));
        let rows: Vec<_> = [COLUMNS.map(String::from)].into_iter().chain(rows).map(Vec::from).collect();
        aligned(&rows, 0..0).join("\n") + "\n\n"
    }

    fn summary(&self, notes: &[String]) -> String {
        let mut page: String = notes.iter().map(|note| prose(&shorten(note, 500)) + "\n\n").collect();
        if !self.runs.is_empty() {
            page += &(row(&COLUMNS) + &row(&["---"; COLUMNS.len()]));
        }
        let rows = self.runs.iter().take(MOST_ROWS_IN_SUMMARY).map(|run| self.cells(run, code));
        page.extend(rows.map(|cells| row(&cells)));
        if let Some(more @ 1..) = self.runs.len().checked_sub(MOST_ROWS_IN_SUMMARY) {
            page += &format!("\nThe JSON report has {more} more.\n");
        }
        page
    }

    fn cells(&self, run: &Record, name: fn(&str) -> String) -> [String; COLUMNS.len()] {
        let word = |value: serde_json::Value| value.as_str().unwrap_or("-").to_owned();
        [
            name(&run.task),
            name(&run.harness),
            run.repeat.to_string(),
            word(json!(run.outcome)),
            word(json!(run.review)),
            run.rounds.to_string(),
            word(json!(run.stop)),
            run.tokens.total().to_string(),
            format!("{:.1}", run.seconds),
            word(json!(self.reused.get(&run.id).unwrap_or(&RunSource::New))),
        ]
    }
}

fn void_note(run: &Record) -> String {
    format!("{} is void: {}", run.label(), run.reason.as_deref().unwrap_or("it has no grade"))
}
