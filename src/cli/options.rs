//! The flags that several commands share.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use bytesize::ByteSize;

use super::console::Console;
use crate::config::{CalibrationSettings, Mode};
use crate::grade::{Cache, CachePlace, IsolationChoice, Lab, LabOptions, Sources};
pub use crate::study::Shard;

/// Sets them apart from a command's own flags in its help.
pub const SHARED: &str = "Shared flags";

#[derive(clap::Args)]
pub struct CacheOptions {
    /// Where trials, setups and fetched commits are kept [default: orbi in the user's cache folder]
    #[arg(long, global = true, env = "ORBI_CACHE_DIR", value_name = "DIR", help_heading = SHARED)]
    cache_dir: Option<PathBuf>,
    /// How large the cache may stay; what was used longest ago goes first
    #[arg(long, global = true, env = "ORBI_CACHE_SIZE", value_name = "SIZE", default_value = "10GiB", help_heading = SHARED)]
    cache_size: ByteSize,
    /// Read nothing from the cache and keep nothing
    #[arg(long, help_heading = SHARED)]
    no_cache: bool,
}

impl CacheOptions {
    pub fn place(&self) -> Result<Option<CachePlace>> {
        let folder = (!self.no_cache).then(|| self.cache_dir.clone().map_or_else(Cache::default_folder, Ok));
        Ok(folder.transpose()?.map(|folder| CachePlace { folder, cap: self.cache_size }))
    }
}

#[derive(clap::Args)]
pub struct RunOptions {
    /// How many setups and trials run at once [default: the cores; 1 without layers]
    #[arg(short, long, value_name = "N", help_heading = SHARED)]
    jobs: Option<NonZeroUsize>,
    /// How trials are kept apart from each other and from this machine
    #[arg(long, value_enum, value_name = "MODE", default_value = "auto", help_heading = SHARED)]
    isolation: IsolationChoice,
    #[command(flatten)]
    pub cache: CacheOptions,
}

impl RunOptions {
    pub async fn lab(&self, sources: Sources, console: &Console) -> Result<Rc<Lab>> {
        let lab = self.quiet_lab(sources, console).await?;
        if lab.fallback.is_some() {
            tracing::warn!(
                "namespaces are unavailable, so trials run in plain copies and can reach the network and your files; \
                 `orbi doctor` says how to get layers"
            );
        }
        Ok(Rc::new(lab))
    }

    /// Says nothing of a fall back to copies.
    pub async fn quiet_lab(&self, sources: Sources, console: &Console) -> Result<Lab> {
        Lab::new(sources, LabOptions { jobs: self.jobs, isolation: self.isolation, activity: console.activity() }).await
    }
}

#[derive(Default, clap::Args)]
pub struct CalibrationOptions {
    /// How often each revision is tried, to find unstable tests [default: calibration.repeat, or 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: Option<u32>,
    /// What a part of the fix that no test notices counts as [default: calibration.probes, or warn]
    #[arg(long, value_enum, value_name = "MODE")]
    probes: Option<Mode>,
}

impl CalibrationOptions {
    pub fn over(&self, configured: CalibrationSettings) -> CalibrationSettings {
        CalibrationSettings {
            repeat: self.repeat.and_then(NonZeroU32::new).unwrap_or(configured.repeat),
            probes: self.probes.unwrap_or(configured.probes),
        }
    }
}
