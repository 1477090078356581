//! Reports to the GitHub Actions runner: annotations, the job summary and step outputs.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use uuid::Uuid;

use super::annotations::{Annotation, annotations};
use super::{Document, json, markdown, wording};
use crate::grade::Conclusion;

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

/// A result that is not a [`Document`], in every form.
pub struct Drawn {
    pub conclusion: Conclusion,
    /// Inert already.
    pub text: String,
    pub json: String,
    pub markdown: String,
    /// Workflow commands.
    pub annotations: String,
    /// Beside `ok`, `conclusion` and `report`. Each value is one line.
    pub outputs: Vec<(&'static str, String)>,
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

    /// A file that cannot be written earns a warning: the exit code carries the verdict.
    pub fn finish(self, document: &Document) {
        self.write(&annotations(document), &markdown(document), &json(document), |report| outputs(document, report));
    }

    pub fn finish_drawn(self, drawn: &Drawn) {
        self.write(&drawn.annotations, &drawn.markdown, &drawn.json, |report| {
            let (ok, conclusion) = (drawn.conclusion == Conclusion::Held, conclusion_name(drawn.conclusion));
            let own: String = drawn.outputs.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
            format!("ok={ok}\nconclusion={conclusion}\n{own}report={}\n", report.display())
        });
    }

    fn write(self, annotations: &str, markdown: &str, json: &str, outputs: impl FnOnce(&Path) -> String) {
        drop(self.pause);
        send(annotations);
        let summary = self.summary.map(|path| append(&path, markdown));
        let outputs = self.outputs.map(|path| append(&path, &outputs(&save_report(json, &self.temp)?)));
        for error in [summary, outputs].into_iter().flatten().filter_map(Result::err) {
            send(&Annotation::new(&format!("{error:#}")).command("warning"));
        }
    }

    /// For a command that ended before it had a result.
    pub fn fail(self, message: &str, conclusion: Conclusion) {
        drop(self.pause);
        send(&Annotation::new(message).command("error"));
        let outputs = format!("ok=false\nconclusion={}\n", conclusion_name(conclusion));
        if let Some(Err(error)) = self.outputs.map(|path| append(&path, &outputs)) {
            send(&Annotation::new(&format!("{error:#}")).command("warning"));
        }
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

fn save_report(json: &str, folder: &Path) -> Result<PathBuf> {
    let path = folder.join(format!("orbi-report-{}.json", Uuid::new_v4()));
    append(&path, json)?;
    Ok(path)
}

fn conclusion_name(conclusion: Conclusion) -> &'static str {
    match conclusion {
        Conclusion::Held => "held",
        Conclusion::Against => "against",
        Conclusion::BadUsage => "bad-usage",
        Conclusion::Undecided => "undecided",
    }
}

/// No value holds user text, so each fits the one-line form.
fn outputs(document: &Document, report: &Path) -> String {
    let counts = document.counts();
    let mut values = vec![
        ("ok", document.ok().to_string()),
        ("conclusion", conclusion_name(document.conclusion()).to_owned()),
        ("tasks", counts.tasks.to_string()),
        ("calibrated", counts.calibrated.to_string()),
        ("problems", counts.problems.to_string()),
        ("warnings", counts.warnings.to_string()),
        ("report", report.display().to_string()),
    ];
    if let Document::Score(score) = document {
        values.push(("outcome", wording::score_outcome(score.outcome).to_owned()));
    }
    values.iter().map(|(name, value)| format!("{name}={value}\n")).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::report::examples::*;

    #[test]
    fn outputs_count_the_tasks_and_findings() {
        assert_eq!(
            outputs(&mixed(), Path::new("/r.json")),
            "ok=false\nconclusion=against\ntasks=3\ncalibrated=1\nproblems=2\nwarnings=1\nreport=/r.json\n"
        );
        assert!(outputs(&scores()[3], Path::new("/r.json")).ends_with("outcome=unscored\n"));
    }

    #[test]
    fn finishing_appends_to_the_runners_files_and_saves_the_report() {
        let folder = tempfile::tempdir().unwrap();
        let [summary, outputs] = ["summary", "outputs"].map(|name| folder.path().join(name));
        fs::write(&summary, "earlier\n").unwrap();
        let document = gate(vec![calibrated("a")]);

        let (pause, temp) = (Pause::start(), folder.path().to_owned());
        Step { pause, summary: Some(summary.clone()), outputs: Some(outputs.clone()), temp }.finish(&document);

        assert_eq!(fs::read_to_string(summary).unwrap(), format!("earlier\n{}", markdown(&document)));
        let outputs = fs::read_to_string(outputs).unwrap();
        let report = outputs.lines().find_map(|line| line.strip_prefix("report=")).unwrap();
        assert_eq!(fs::read_to_string(report).unwrap(), json(&document));
    }
}
