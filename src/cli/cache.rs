//! `orbi cache`: show or clear the cache.

use std::process::ExitCode;

use anyhow::Result;
use bytesize::ByteSize;

use super::console::Console;
use super::options::CacheOptions;
use crate::grade::Cache;
use crate::report::count;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    cache: CacheOptions,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove every trial, setup and fetched commit
    Clear,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let cache = Cache::open(self.cache.place()?.as_ref())?;
        let usage = cache.usage();
        let size = ByteSize(usage.bytes);
        let contents = format!("{} and {} ({size})", count(usage.trials, "trial"), count(usage.setups, "setup"));
        let text = match self.action {
            None => format!("{} holds {contents}, of at most {}.\n", usage.folder.display(), ByteSize(usage.cap)),
            Some(Action::Clear) => {
                cache.clear()?;
                format!("Removed {contents} from {}.\n", usage.folder.display())
            }
        };
        console.tell(true, &usage, &text);
        Ok(ExitCode::SUCCESS)
    }
}
