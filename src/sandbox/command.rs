//! Running one command in a workspace: its variables, its mounts and its ways out.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::confine::{Confinement, Layers, Mount, Request, Source};
use super::folders::Scratch;
use super::workspace::{HOME, WORK};
use super::{Files, Host, Isolation, Port, Relay, Variables, Workspace, variables};
use crate::process::{self, Exit, Job, Output};

// Test readers know these names, so that they can keep such paths out of test ids.
const TMP: &str = "orbi-tmp";
const CONFINED_WORK: &str = "/orbi/work";
const CONFINED_EXCHANGE: &str = "/orbi/exchange";
const CONFINED_ALIASES: &str = "/orbi/bin";

/// One run of bash.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub args: Vec<String>,
    /// From the tree's root.
    pub cwd: String,
    /// Folders to put first on PATH, from `cwd`.
    pub path: Vec<String>,
    /// Names under which orbi's own program is on PATH, before all others.
    pub aliases: Vec<&'static str>,
    /// A folder in the exchange that a confined command cannot write to.
    pub read_only: Option<&'static str>,
    pub env: Variables,
    /// The machine's network. Without it, the command has a loopback of its own.
    pub network: bool,
    /// Puts a [`Port`] of orbi's on that loopback.
    pub relay: Option<Relay>,
    pub limit: Option<Duration>,
}

/// A folder outside the tree that one command and orbi both see.
pub struct Exchange {
    pub outside: PathBuf,
    pub inside: PathBuf,
}

impl Workspace {
    /// A new, empty folder. Each command gets its own, so none reads what an earlier one left.
    pub fn exchange(&self) -> Result<Exchange> {
        let outside = Scratch::new_in(self.scratch.path())?.keep();
        let inside = if self.is_confined() { CONFINED_EXCHANGE.into() } else { outside.clone() };
        Ok(Exchange { outside, inside })
    }

    pub fn host(&self) -> &Host {
        &self.sandbox.host
    }

    /// A port on which one command, with or without the network, reaches orbi.
    pub async fn port(&self, network: bool) -> std::io::Result<Port> {
        if self.is_confined() && !network { Port::private() } else { Port::shared().await }
    }

    pub async fn run(&self, spec: &Spec, exchange: &Exchange, output: Output<'_>) -> Result<Exit> {
        fs::create_dir_all(self.scratch.path().join(TMP))?;
        let cwd: PathBuf = self.root().join(&spec.cwd).components().collect();
        let job = Job {
            program: self.sandbox.host.bash()?,
            args: spec.args.clone(),
            env: self.environment(spec, &cwd)?,
            cwd,
            interactive: matches!(output, Output::Inherit),
        };
        let confinement = self.is_confined().then(|| self.confinement(spec, exchange)).transpose()?;
        let relay = spec.relay.as_ref().map(|relay| relay.0.try_clone()).transpose()?;
        let request = Request { job, confinement, relay: relay.is_some() };
        let exit = process::launch(&request, relay, spec.limit, output).await;
        self.sandbox.require_room("").and(exit)
    }

    /// The tree's root, as commands see it.
    pub fn root(&self) -> PathBuf {
        if self.is_confined() { CONFINED_WORK.into() } else { self.top.join(WORK) }
    }

    fn is_confined(&self) -> bool {
        self.sandbox.isolation == Isolation::Layers
    }

    /// The folder that holds the command's aliases, if it has any. In a confined workspace they are mounts.
    fn aliases(&self, spec: &Spec) -> Result<Option<PathBuf>> {
        if spec.aliases.is_empty() || self.is_confined() {
            return Ok(spec.aliases.first().map(|_| CONFINED_ALIASES.into()));
        }
        let (folder, program) = (Scratch::new_in(self.scratch.path())?.keep(), std::env::current_exe()?);
        spec.aliases.iter().try_for_each(|name| std::os::unix::fs::symlink(&program, folder.join(name)))?;
        Ok(Some(folder))
    }

    fn environment(&self, spec: &Spec, cwd: &Path) -> Result<Variables> {
        let host = &self.sandbox.host;
        let path = spec.path.iter().map(|folder| cwd.join(folder)).chain(host.path.iter().cloned());
        let path = self.aliases(spec)?.into_iter().chain(path);
        let path = std::env::join_paths(path).context("a folder on PATH has a colon in its name")?;
        let (home, tmp) = match self.is_confined() {
            true => (host.home.clone(), "/tmp".into()),
            false => (self.top.join(HOME), self.scratch.path().join(TMP)),
        };
        let mut env = variables::inherited();
        let mut set =
            |name: &str, value: &dyn AsRef<Path>| env.insert(name.into(), value.as_ref().display().to_string());
        set("PATH", &path);
        set("HOME", &home);
        set("TMPDIR", &tmp);
        // Outside CI, snapshot tests write what is missing and pass.
        set("CI", &"true");
        // Go would answer a repeat from its cache of test results.
        set("GOFLAGS", &"-count=1");
        // Only one uid exists in the namespace, so root's tar cannot give files away.
        set("TAR_OPTIONS", &"--no-same-owner");
        if host.shares_cargo_builds() {
            set("CARGO_TARGET_DIR", &cwd.join("target"));
            set("CARGO_BUILD_BUILD_DIR", &cwd.join("target"));
        }
        if !self.is_confined() {
            // An install into the machine's own Python would carry one tree's code into another's trial.
            set("PIP_REQUIRE_VIRTUALENV", &"true");
        }
        if spec.network {
            env.extend(variables::for_network());
        }
        env.extend(spec.env.clone());
        Ok(env)
    }

    fn confinement(&self, spec: &Spec, exchange: &Exchange) -> Result<Confinement> {
        // Overlayfs accepts a work folder only once, so each command gets new ones.
        let stage = Scratch::new_in(self.scratch.path())?.keep();
        let layers = |part: &str, host: Option<&Path>| -> Result<Layers> {
            let lower = self.beneath.iter().map(|image| image.join(part));
            let layers = Layers { lower: lower.collect(), upper: self.top.join(part), work: stage.join(part) };
            layers.lower.iter().chain([&layers.upper, &layers.work]).try_for_each(fs::create_dir_all)?;
            Ok(Layers { lower: layers.lower.into_iter().chain(host.map(Path::to_owned)).collect(), ..layers })
        };
        let own = |part: &str, layered: bool| -> Result<Source> {
            Ok(if layered { Source::Layers(layers(part, None)?) } else { Source::Writable(self.top.join(part)) })
        };
        let mut mounts = vec![
            (CONFINED_WORK.into(), own(WORK, self.files == Files::Layered)?),
            (CONFINED_EXCHANGE.into(), Source::Writable(exchange.outside.clone())),
            ("/tmp".into(), Source::Writable(self.scratch.path().join(TMP))),
            ("/var/tmp".into(), Source::Empty),
            (self.sandbox.host.home.clone(), own(HOME, self.beneath.is_some())?),
        ];
        let withheld = self.sandbox.host.withheld(self.caches, spec.network);
        let shown = self.shares.iter().enumerate().filter(|(_, share)| !withheld.contains(&share.source));
        for (index, share) in shown.clone() {
            let source = match share.layered {
                true => Source::LayersOrReadOnly(layers(&format!("share-{index}"), Some(&share.source))?),
                false => Source::ReadOnly(share.source.clone()),
            };
            mounts.push((share.target.clone(), source));
        }
        mounts.extend(
            spec.read_only.map(|name| (exchange.inside.join(name), Source::ReadOnly(exchange.outside.join(name)))),
        );
        for name in &spec.aliases {
            mounts.push((Path::new(CONFINED_ALIASES).join(name), Source::ReadOnly(std::env::current_exe()?)));
        }
        let mounts = mounts.into_iter().map(|(target, source)| Mount { target, source });
        let mounts = mounts.chain(self.sandbox.host.system_mounts(shown.map(|(_, share)| share), &withheld)).collect();
        Ok(Confinement { stage, mounts, host_network: spec.network })
    }
}
