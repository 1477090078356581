//! `orbi compare`: decide between two harnesses, and keep the record of it.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::archive::{OpenStudy, ReadOptions, no_results};
use super::console::Console;
use crate::config::Margin;
use crate::report;
use crate::study::{Question, REPEATS, Selection, Stamped, compare};

#[derive(clap::Args)]
pub struct Args {
    /// A and B, or B alone to compare it with its parent. NAME@DIGEST is an earlier version
    #[arg(value_name = "HARNESS", required = true, num_args = 1..=2)]
    harnesses: Vec<String>,
    #[command(flatten)]
    read: ReadOptions,
    /// The repeats that each task should have [default: 3]
    #[arg(short, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// The loss in pass rate that a cheaper harness may have [default: compare.margin, or none]
    #[arg(long, value_name = "POINTS")]
    margin: Option<Margin>,
    /// Declare that the difference in budgets is what is being tested
    #[arg(long)]
    budget_experiment: bool,
    /// Seeds the resampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let OpenStudy { root, archive, settings, scope } = self.read.open().await?;
        ensure!(!archive.runs.is_empty(), no_results());
        let (b, a) = self.harnesses.split_last().expect("one is required");
        let question = Question {
            a: a.first().map(String::as_str),
            b,
            k: self.k.map_or(REPEATS, usize::from),
            margin: self.margin.or(settings.margin),
            seed: self.seed,
            of_budgets: self.budget_experiment,
        };
        let mut experiment = compare(&Selection::new(&archive, &settings, &scope)?, &question)?;
        experiment.warnings.extend(archive.gap(None));
        if let Err(error) = experiment.save(&self.read.folders.first(&root)) {
            tracing::warn!("the experiment's record is not kept: {error:#}");
        }
        Ok(console.conclude_drawn(&report::draw_experiment(&experiment)))
    }
}
