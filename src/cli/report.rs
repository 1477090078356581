//! `orbi report`: what the stored results say. It is also what merges shards.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::archive::{OpenStudy, ReadOptions, no_results, write_output};
use super::console::Console;
use crate::report::{self, Document, Gate};
use crate::study::{Selection, Summary, Work, calibrations};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    read: ReadOptions,
    /// The k of pass@k and pass^k [default: 3, or the most repeats if that is fewer]
    #[arg(short, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// Fail unless all N shards have finished [default: as many as those that did finish say]
    #[arg(long, value_name = "N")]
    shards: Option<NonZeroUsize>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the figures of each set and harness as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write what the job summary gets
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the calibration as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let OpenStudy { archive, settings, scope, .. } = self.read.open().await?;
        ensure!(!archive.is_empty() || self.shards.is_some(), no_results());
        let selection = Selection::new(&archive, &settings, &scope)?;
        let mut summary = Summary::new(&archive, &selection, self.k.map(usize::from), self.shards.map(usize::from));

        // The shards of `calibrate` merge into what one job would have said.
        let batch = archive.last_batch();
        let is_gate = archive.runs.is_empty() && batch.first().is_some_and(|receipt| receipt.work == Work::Calibrate);
        let mut gate = None;
        if is_gate {
            if let Some(gap) = summary.gap {
                bail!(gap);
            }
            summary.calibration = calibrations(batch.iter().copied());
            let seconds = batch.iter().map(|receipt| receipt.seconds).fold(0.0, f64::max);
            let tasks = summary.calibration.clone();
            gate = Some(Document::Calibration(Gate {
                tasks,
                guards: Vec::new(),
                notes: Vec::new(),
                isolation: None,
                seconds,
            }));
        }

        if let Some(path) = &self.html {
            write_output(path, report::page(&summary, &archive)?)?;
        }
        if let Some(path) = &self.csv {
            write_output(path, report::csv(&summary)?)?;
        }
        if let Some(path) = &self.junit {
            write_output(path, report::junit(&summary.calibration)?)?;
        }
        let written = [&self.html, &self.csv, &self.junit, &self.markdown].map(Option::as_deref);
        let drawn = report::draw_summary(&summary, &written.into_iter().flatten().collect::<Vec<_>>());
        if let Some(path) = &self.markdown {
            write_output(path, gate.as_ref().map_or_else(|| drawn.markdown.clone(), report::markdown))?;
        }
        Ok(gate.map_or_else(|| console.conclude_drawn(&drawn), |gate| console.conclude(&gate)))
    }
}
