//! `orbi doctor`: what this machine offers, and how to get the better isolation.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::rc::Rc;

use anyhow::{Context, Result};
use serde_json::json;

use super::console::Console;
use super::options::RunOptions;
use super::project::OpenProject;
use crate::author::deliver_workflow;
use crate::deliver::Requirement;
use crate::github::Repository;
use crate::grade::Conclusion;
use crate::process::output_of;
use crate::sandbox::Isolation;

/// Kernel settings that forbid user namespaces, with the value that does and the one that allows them.
const SWITCHES: &[(&str, &str, &str)] = &[
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Check too that GITHUB_TOKEN and this repository allow `deliver` [default: GITHUB_REPOSITORY, if the project delivers]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<Repository>,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let git = output_of(Command::new("git").arg("--version"), b"")?;
        let git = String::from_utf8_lossy(&git).trim().trim_start_matches("git version ").to_owned();
        let OpenProject { sources, loaded } = OpenProject::here(&self.run.cache)?;
        // A workflow that only checks has a token too, which need not be able to write.
        let delivers = self.repo.is_some()
            || loaded.project.deliver.is_in_use()
            || sources.root.join(deliver_workflow::PATH).exists();
        let lab = Rc::new(self.run.quiet_lab(sources, console).await?);
        lab.sandbox.probe().await.context("no trial can run on this machine")?;

        let (isolation, cache) = (lab.sandbox.isolation, lab.sources.cache.root());
        let meaning = match isolation {
            Isolation::Layers => "Checks get no network and no secrets, see only toolchains, and leave nothing behind.",
            Isolation::Copy => {
                "Verdicts are the same as in layers, but trials are slower and can reach the network and your files."
            }
        };
        let mut text = format!("isolation: {}\n  {meaning}\n", isolation.as_str());
        let remedy = lab.fallback.as_deref().map(remedy);
        if let Some((cause, remedy)) = lab.fallback.as_ref().zip(remedy.as_ref()) {
            text += &format!("  Layers are unavailable: {cause}\n  {remedy}\n");
        }
        text += &format!("jobs: {}\ngit: {git}\ncache: {}\n", lab.jobs, cache.display());
        let deliver = if delivers { super::deliver::requirements(self.repo, lab.clone()).await? } else { None };
        text.extend(deliver.iter().flatten().map(Requirement::line));
        let data = json!({
            "deliver": deliver,
            "isolation": isolation, "cause": lab.fallback, "remedy": remedy, "jobs": lab.jobs, "git": git,
            "cache": cache.display().to_string(),
        });
        let is_ok = deliver.iter().flatten().all(|requirement| requirement.ok);
        console.tell(is_ok, &data, &text);
        Ok(if is_ok { Conclusion::Held } else { Conclusion::Against }.into())
    }
}

fn remedy(cause: &str) -> String {
    let value = |name: &str| std::fs::read_to_string(Path::new("/proc/sys").join(name.replace('.', "/")));
    let forbidding = SWITCHES.iter().find(|(name, forbids, _)| value(name).is_ok_and(|value| value.trim() == *forbids));
    match forbidding {
        _ if !cfg!(target_os = "linux") => "Layers need Linux: run orbi in a Linux virtual machine.".into(),
        _ if cause.contains("overlayfs") => {
            "Layers need Linux 5.12 or later, and a cache on ext4, XFS or Btrfs: pass `--cache-dir` such a folder."
                .into()
        }
        Some((name, _, allows)) => format!("Allow user namespaces with `sudo sysctl -w {name}={allows}`."),
        None => {
            "Allow user namespaces. Docker needs `--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
                 --security-opt systempaths=unconfined`, and a volume for the cache."
                .into()
        }
    }
}
