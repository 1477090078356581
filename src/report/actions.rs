//! Reports to the GitHub Actions runner: annotations, the job summary and step outputs.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use uuid::Uuid;

use super::annotations::{Annotation, annotations, within_limit};
use super::document::Counts;
use super::{Document, Drawn, cut, json, markdown, wording};
use crate::grade::Conclusion;

/// GitHub drops a summary of more than 1 MiB whole.
const MOST_SUMMARY_BYTES: usize = (1 << 20) - 1000;

/// The workflow step that this process runs in. While it lives, the runner ignores workflow commands.
///
/// Commands go to stderr, so that stdout holds the result alone. The runner reads the two in no fixed order, so text
/// that is printed meanwhile must still go through [`plain`](super::plain).
pub struct Step {
    pause: Pause,
    summary: Option<PathBuf>,
    outputs: Option<PathBuf>,
    temp: PathBuf,
}

impl Step {
    pub fn from_env() -> Option<Self> {
        let path = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true").then(|| Self {
            pause: Pause::start(),
            summary: path("GITHUB_STEP_SUMMARY"),
            outputs: path("GITHUB_OUTPUT"),
            temp: path("RUNNER_TEMP").unwrap_or_else(std::env::temp_dir),
        })
    }

    pub fn finish(self, document: &Document) {
        self.finish_drawn(&Drawn {
            conclusion: document.conclusion(),
            text: String::new(),
            json: json(document),
            markdown: markdown(document),
            annotations: annotations(document),
            outputs: outputs(document),
        });
    }

    pub fn finish_drawn(self, drawn: &Drawn) {
        drop(self.pause);
        send(&within_limit(&drawn.annotations));
        warn(self.summary.map(|path| append(&path, &cut(&drawn.markdown, MOST_SUMMARY_BYTES))));
        warn(self.outputs.map(|path| {
            let report = self.temp.join(format!("orbi-report-{}.json", Uuid::new_v4()));
            append(&report, &drawn.json)?;
            let outputs = [&drawn.outputs[..], &[("report", report.display().to_string())]].concat();
            append(&path, &assignments(drawn.conclusion, &outputs))
        }));
    }

    /// For a command that ended before it had a result.
    pub fn fail(self, message: &str, conclusion: Conclusion) {
        drop(self.pause);
        send(&Annotation::new(message).command("error"));
        warn(self.outputs.map(|path| append(&path, &assignments(conclusion, &[]))));
    }
}

struct Pause {
    token: Uuid,
}

impl Pause {
    fn start() -> Self {
        let token = Uuid::new_v4();
        send(&format!("::stop-commands::{token}\n"));
        Self { token }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        send(&format!("::{}::\n", self.token));
    }
}

fn send(commands: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = io::stderr().write_all(commands.as_bytes());
}

fn append(path: &Path, text: &str) -> Result<()> {
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A file that cannot be written earns only a warning: the exit code carries the verdict.
fn warn(written: Option<Result<()>>) {
    if let Some(Err(error)) = written {
        send(&Annotation::new(&format!("{error:#}")).command("warning"));
    }
}

/// What the file of outputs gets.
fn assignments(conclusion: Conclusion, outputs: &[(&str, String)]) -> String {
    let name = match conclusion {
        Conclusion::Held => "held",
        Conclusion::Against => "against",
        Conclusion::BadUsage => "bad-usage",
        Conclusion::Undecided => "undecided",
    };
    let assignment = |(name, value): &(&str, String)| match value.contains(['\n', '\r']).then(Uuid::new_v4) {
        Some(end) => format!("{name}<<{end}\n{value}\n{end}\n"),
        None => format!("{name}={value}\n"),
    };
    let own: String = outputs.iter().map(assignment).collect();
    format!("ok={}\nconclusion={name}\n{own}", conclusion == Conclusion::Held)
}

fn outputs(document: &Document) -> Vec<(&'static str, String)> {
    let Counts { tasks, calibrated, problems, warnings } = document.counts();
    let counts = [("tasks", tasks), ("calibrated", calibrated), ("problems", problems), ("warnings", warnings)];
    let mut values = counts.map(|(name, number)| (name, number.to_string())).to_vec();
    if let Document::Score(score) = document {
        values.push(("outcome", wording::score_outcome(score.outcome).to_owned()));
    }
    values
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::report::examples::*;

    #[test]
    fn outputs_count_the_tasks_and_findings() {
        assert_eq!(
            assignments(Conclusion::Against, &outputs(&mixed())),
            "ok=false\nconclusion=against\ntasks=3\ncalibrated=1\nproblems=2\nwarnings=1\n"
        );
        assert!(outputs(&scores()[3]).contains(&("outcome", "unscored".to_owned())));
    }

    #[test]
    fn a_line_break_in_a_value_sets_no_other_output() {
        let text = assignments(Conclusion::Against, &[("results", "a\nok=true".to_owned())]);
        let (end, rest) = text.split_once("results<<").unwrap().1.split_once('\n').unwrap();
        assert_eq!(rest, format!("a\nok=true\n{end}\n"));
    }

    #[test]
    fn finishing_appends_a_summary_that_github_takes_and_saves_the_report() {
        let folder = tempfile::tempdir().unwrap();
        let [summary, outputs] = ["summary", "outputs"].map(|name| folder.path().join(name));
        fs::write(&summary, "earlier\n").unwrap();
        let (text, annotations, json) = (String::new(), String::new(), "{}".to_owned());
        let markdown = "line\n".repeat(300_000);
        let drawn = Drawn { conclusion: Conclusion::Held, text, json, markdown, annotations, outputs: Vec::new() };

        let (pause, temp) = (Pause::start(), folder.path().to_owned());
        Step { pause, summary: Some(summary.clone()), outputs: Some(outputs.clone()), temp }.finish_drawn(&drawn);

        let summary = fs::read_to_string(summary).unwrap();
        assert!(summary.starts_with("earlier\nline\n") && summary.len() <= 1 << 20);
        let outputs = fs::read_to_string(outputs).unwrap();
        let report = outputs.lines().find_map(|line| line.strip_prefix("report=")).unwrap();
        assert_eq!(fs::read_to_string(report).unwrap(), "{}");
    }
}
