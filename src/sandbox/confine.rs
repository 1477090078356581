//! What a supervisor is asked to do: a job, and the namespaces and mounts to run it in.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::process::{Job, supervisor};

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub job: Job,
    /// `None` runs the job in the caller's own view of the machine.
    pub confinement: Option<Confinement>,
    /// Whether the supervisor has a socket over which to hand orbi a port.
    pub relay: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Confinement {
    /// An empty folder on which the new root is put together.
    pub stage: PathBuf,
    pub mounts: Vec<Mount>,
    pub host_network: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mount {
    pub target: PathBuf,
    pub source: Source,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Source {
    ReadOnly(PathBuf),
    Writable(PathBuf),
    Layers(Layers),
    /// Layers over a folder of the host, or that folder read-only where the kernel will not layer it.
    LayersOrReadOnly(Layers),
    /// An empty folder in memory.
    Empty,
    Symlink(PathBuf),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Layers {
    /// Topmost first.
    pub lower: Vec<PathBuf>,
    pub upper: PathBuf,
    pub work: PathBuf,
}

/// The whole life of a supervisor process.
pub fn supervise() -> ExitCode {
    supervisor::serve(|request: Request| {
        match request.confinement {
            #[cfg(target_os = "linux")]
            Some(confinement) => super::namespaces::enter(&confinement)?,
            #[cfg(not(target_os = "linux"))]
            Some(_) => anyhow::bail!("namespaces need Linux"),
            None => {}
        }
        if request.relay {
            super::port::hand_over(supervisor::take_extra()).context("cannot open a port to the gateway")?;
        }
        Ok(request.job)
    })
}
