//! `orbi plan`: the matrix of jobs that split the tasks.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::console::Console;
use super::options::CacheOptions;
use super::project::OpenProject;
use crate::grade::Conclusion;
use crate::report::{Drawn, json_of};
use crate::study::{MOST_SHARDS, Shard, fitting_count, shares};

#[derive(clap::Args)]
pub struct Args {
    /// The tasks to split [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// How many jobs; never more than the tasks, or 256 [default: one for each setup, and for every ten tasks of it]
    #[arg(long, value_name = "N")]
    shards: Option<NonZeroUsize>,
    #[command(flatten)]
    cache: CacheOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let tasks = OpenProject::here(&self.cache)?.select(&self.tasks).await?;
        let shares = shares(&tasks, self.shards.map_or_else(|| fitting_count(&tasks), usize::from).min(MOST_SHARDS));
        let count = shares.len();
        let shards = || (1..=count).map(|index| Shard { index, count });
        let include: Vec<_> = shards().map(|shard| json!({"shard": shard.to_string(), "index": shard.index})).collect();
        let matrix = json!({"include": include});
        let jobs = shards().zip(&shares).map(|(shard, tasks)| {
            json!({"shard": shard.to_string(), "tasks": tasks.iter().map(|task| &task.name).collect::<Vec<_>>()})
        });
        Ok(console.conclude_drawn(&Drawn {
            conclusion: Conclusion::Held,
            text: format!("{matrix}\n"),
            json: json_of(true, &json!({"shards": count, "matrix": matrix, "jobs": jobs.collect::<Vec<_>>()})),
            markdown: String::new(),
            annotations: String::new(),
            outputs: vec![("matrix", matrix.to_string()), ("shards", count.to_string())],
        }))
    }
}
