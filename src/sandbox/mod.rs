//! Running a command on a tree, cut off from the machine.
//!
//! A setup runs in a [`Builder`] and leaves an [`Image`]. Any number of [`Workspace`]s start from
//! that image, each with its own tree, and leave nothing.

mod command;
mod confine;
mod disk;
mod fingerprint;
pub mod folders;
mod harvest;
mod home;
mod host;
mod image;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod namespaces;
mod packages;
mod port;
mod variables;
mod workspace;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
pub use command::{Exchange, Spec};
pub use confine::supervise;
pub use harvest::Harvest;
pub use host::Host;
pub use image::{Builder, Footprint, Image};
pub use packages::{Caches, offline_variables};
pub use port::{Port, Relay};
use serde::Serialize;
pub use variables::{Variables, from_caller};
pub use workspace::{Files, Workspace};

use crate::process::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Namespaces and overlay layers.
    Layers,
    /// Plain copies, with only the environment filtered.
    Copy,
}

impl Isolation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Layers => "layers",
            Self::Copy => "copy",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sandbox {
    pub isolation: Isolation,
    pub host: Arc<Host>,
    /// Where workspaces keep what they write.
    scratch: PathBuf,
    /// Found on first use, which a fully cached run never gets to.
    shares: Arc<OnceLock<Vec<host::Share>>>,
}

impl Sandbox {
    pub fn new(isolation: Isolation, host: Arc<Host>, scratch: PathBuf) -> Self {
        Self { isolation, host, scratch, shares: Arc::default() }
    }

    pub fn scratch(&self) -> &std::path::Path {
        &self.scratch
    }

    fn shares(&self) -> &[host::Share] {
        self.shares.get_or_init(|| self.host.shares())
    }

    /// Runs an empty command the way trials run. The error says what this machine refused.
    pub async fn probe(&self) -> Result<()> {
        let folder = folders::Scratch::new_in(&self.scratch)?;
        let workspace = Workspace::probe(self, folder.path())?;
        let spec = Spec { args: vec!["-c".into(), "true".into()], ..Spec::default() };
        let mut complaint = Vec::new();
        let mut sink = |_, chunk: &[u8]| complaint.extend(chunk);
        let exit = workspace.run(&spec, &workspace.exchange()?, Output::Capture(&mut sink)).await?;
        ensure!(exit.success(), "bash {exit}: {}", String::from_utf8_lossy(&complaint));
        Ok(())
    }
}
