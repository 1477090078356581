//! Where a command's words go: results to stdout, progress and logs to stderr, and both to the Actions runner.

use std::cell::RefCell;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::project::Mistakes;
use crate::Unusable;
use crate::grade::{Activity, Conclusion};
use crate::report::actions::Step;
use crate::report::{self, Document};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub struct Console {
    pub format: Format,
    /// Draws only on a terminal.
    progress: MultiProgress,
    step: RefCell<Option<Step>>,
}

impl Console {
    pub fn new(format: Format, level: Level) -> Self {
        let progress = MultiProgress::new();
        let for_log = progress.clone();
        let log = tracing_subscriber::fmt::layer()
            .without_time()
            .with_target(false)
            .with_writer(move || Log(for_log.clone()));
        tracing_subscriber::registry().with(log).with(Targets::new().with_target("orbi", level)).init();
        Self { format, progress, step: RefCell::new(Step::from_env()) }
    }

    /// A line with a spinner for each thing that is running. Without a terminal, a log line for each that takes long.
    pub fn activity(&self) -> Activity {
        let progress = self.progress.clone();
        Box::new(move |what| {
            if progress.is_hidden() {
                return Box::new(Reminder::start(what));
            }
            let line = progress.add(bar(None, "{spinner} {elapsed:>3} {wide_msg}").with_message(report::plain(&what)));
            line.enable_steady_tick(Duration::from_millis(120));
            Box::new(line)
        })
    }

    /// A count of finished things, such as "tasks".
    pub fn counter(&self, total: usize, things: &'static str) -> ProgressBar {
        let counter = self.progress.add(bar(Some(total as u64), "{pos} of {len} {msg}").with_message(things));
        counter.tick();
        counter
    }

    /// Prints the result of a command that judges.
    pub fn conclude(&self, document: &Document) -> ExitCode {
        self.print(&match self.format {
            Format::Text => report::terminal(document),
            Format::Json => report::json(document),
        });
        if let Some(step) = self.step.take() {
            step.finish(document);
        }
        document.conclusion().into()
    }

    pub fn conclude_drawn(&self, drawn: &report::Drawn) -> ExitCode {
        self.print(if self.format == Format::Json { &drawn.json } else { &drawn.text });
        if let Some(step) = self.step.take() {
            step.finish_drawn(drawn);
        }
        drawn.conclusion.into()
    }

    /// Prints any other result: `text`, or the fields of `data` beside the version.
    pub fn tell(&self, ok: bool, data: &impl Serialize, text: &str) {
        self.print(&match self.format {
            Format::Text => report::plain(text),
            Format::Json => report::json_of(ok, data),
        });
    }

    pub fn fail(&self, error: &anyhow::Error) -> ExitCode {
        if let Some(Mistakes(mistakes)) = error.downcast_ref() {
            return self.conclude(&Document::Mistakes(mistakes.clone()));
        }
        let conclusion = if error.is::<Unusable>() { Conclusion::BadUsage } else { Conclusion::Undecided };
        let message = format!("{error:#}");
        let _closed = Log(self.progress.clone()).write_all(format!("error: {message}\n").as_bytes());
        self.tell(false, &serde_json::json!({"error": message}), "");
        if let Some(step) = self.step.take() {
            step.fail(&message, conclusion);
        }
        conclusion.into()
    }

    fn print(&self, text: &str) {
        // When the reader has gone, the exit code still carries the verdict.
        let _closed = self.progress.suspend(|| anstream::stdout().write_all(text.as_bytes()));
    }
}

struct Reminder(tokio::task::JoinHandle<()>);

impl Reminder {
    fn start(what: String) -> Self {
        Self(tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(15)).await;
            tracing::info!("still running: {what}");
        }))
    }
}

impl Drop for Reminder {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn bar(length: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    ProgressBar::with_draw_target(length, indicatif::ProgressDrawTarget::hidden())
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

impl From<Conclusion> for ExitCode {
    fn from(conclusion: Conclusion) -> Self {
        Self::from(conclusion as u8)
    }
}

/// Log lines hold names and messages that users wrote.
struct Log(MultiProgress);

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        let text = report::plain(&String::from_utf8_lossy(line));
        self.0.suspend(|| std::io::stderr().write_all(text.as_bytes()))?;
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
