//! `orbi guard`: compare two revisions on generated inputs.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::console::Console;
use super::options::RunOptions;
use super::project::{Mistakes, OpenProject};
use crate::Unusable;
use crate::config::{GUARD_FILE, Guard};
use crate::grade::{Side, Trust, some_of};
use crate::guard::{self, Seed};
use crate::report::Document;

#[derive(clap::Args)]
pub struct Args {
    /// The guard's folder in .orbi/guards/
    name: String,
    /// The revision before the change; the oracles run on it
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    base: String,
    /// The revision with the change [default: the checkout as it is, uncommitted and new files included]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Generate the inputs of an earlier run again [default: a new seed]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let OpenProject { sources, loaded } = OpenProject::here(&self.run.cache)?;
        if !loaded.mistakes.is_empty() {
            bail!(Mistakes(loaded.mistakes));
        }
        let guard = find(&loaded.project.guards, &self.name)?;
        let store = sources.store(None)?;
        let side = |name: &str, version| Side {
            name: name.to_owned(),
            store: store.clone(),
            version,
            environment: loaded.project.defaults.environment.clone(),
            trust: Trust::Declared,
            supply: Default::default(),
        };
        let base = side(&self.base, store.resolve(&self.base)?);
        let head = match &self.head {
            Some(name) => side(name, store.resolve(name)?),
            None => side("(working tree)", store.working_tree()?),
        };
        let lab = self.run.lab(sources, console).await?;
        let result = guard::compare(&lab, guard, &base, &head, self.seed.map_or_else(Seed::fresh, Seed)).await?;
        Ok(console.conclude(&Document::Guard(result)))
    }
}

fn find<'a>(guards: &'a [Guard], name: &str) -> Result<&'a Guard, Unusable> {
    let known = || guards.iter().map(|guard| guard.name.as_str());
    let advice = match guards {
        [] => format!("Write {}/{GUARD_FILE}.", Guard::folder_of(name)),
        _ => format!("The guards are {}.", some_of(known())),
    };
    guards.iter().find(|guard| guard.name == name).ok_or_else(|| Unusable::unknown("guard", name, known(), &advice))
}
