//! A harness whose agents are known to start on this machine.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use futures_util::future::try_join_all;

use super::record::{Kind, Record};
use super::{Material, Role, agent};
use crate::Unusable;
use crate::config::{Harness, Providers, Step};
use crate::grade::{Key, Lab};
use crate::sandbox::Isolation;

pub struct Crew {
    pub harness: Harness,
    pub providers: Providers,
    /// Stands for all that decides how the harness works, and for neither its name nor its notes.
    pub digest: Key,
    pub(super) versions: BTreeMap<Role, Option<String>>,
    pub(super) sealed: bool,
}

/// Refuses a machine on which agents could read the fix and the user's credentials, unless the user allowed that.
pub fn require_seal(lab: &Lab, unsealed: bool) -> Result<()> {
    if lab.sandbox.isolation == Isolation::Copy && !unsealed {
        let cause = lab.fallback.as_deref().unwrap_or("`--isolation copy` uses no namespaces");
        bail!(Unusable::new(
            format!("agents cannot be sealed off from the fix, your files and the network: {cause}"),
            "`orbi doctor` says how to get layers. To run agents with your own access, pass `--unsealed`."
        ));
    }
    Ok(())
}

/// Refuses a harness that no machine could run. It needs neither the agents nor their keys.
pub fn require_able_agents(harness: &Harness, providers: &Providers) -> Result<()> {
    steps(harness).try_for_each(|(role, step)| {
        agent::check_abilities(step, providers, harness.options).with_context(|| place(role, harness))
    })
}

fn place(role: Role, harness: &Harness) -> String {
    format!("`{}` of `{}`", role.as_str(), harness.name)
}

impl Crew {
    /// Spends no token.
    pub async fn assemble(harness: Harness, providers: Providers, lab: &Lab) -> Result<Self> {
        let crew = Self::without_keys(harness, providers, lab).await?;
        crew.require_keys().map(|()| crew)
    }

    pub fn require_keys(&self) -> Result<()> {
        steps(&self.harness).try_for_each(|(role, step)| {
            agent::check_key(step, &self.providers).with_context(|| place(role, &self.harness))
        })
    }

    /// Enough to find the harness's stored runs, and to grade them.
    pub async fn without_keys(harness: Harness, providers: Providers, lab: &Lab) -> Result<Self> {
        if harness.tester.is_some() && !harness.guard {
            tracing::warn!("the `tester` of `{}` does not run, since the harness lacks `guard: true`", harness.name);
        }
        let version = async |(role, step): (Role, &Step)| {
            let version = agent::preflight(step, &providers, harness.options, &lab.sandbox).await;
            version.map(|version| (role, version)).with_context(|| place(role, &harness))
        };
        let versions = try_join_all(steps(&harness).map(version)).await?.into_iter().collect();
        Ok(Self::new(harness, providers, lab, versions))
    }

    /// For listing the runs of a harness whose agents would not start.
    pub fn unchecked(harness: Harness, providers: Providers, lab: &Lab) -> Self {
        let versions = steps(&harness).map(|(role, _)| (role, None)).collect();
        Self::new(harness, providers, lab, versions)
    }

    fn new(harness: Harness, providers: Providers, lab: &Lab, versions: BTreeMap<Role, Option<String>>) -> Self {
        let digest = digest(&harness, |role, _| versions[&role].clone());
        Self { harness, providers, digest, versions, sealed: lab.sandbox.isolation == Isolation::Layers }
    }

    /// Whether its work is kept from every package but the base's own. An implementer with the network can get any.
    pub(super) fn seals_packages(&self) -> bool {
        self.sealed && !self.harness.implement.network
    }

    /// Whether `record` is of exactly this harness, with the versions of the agents that it names.
    pub fn has_made(&self, record: &Record) -> bool {
        let version = |_, step: &Step| {
            record.roles.values().find(|usage| usage.agent == step.agent.as_str())?.agent_version.clone()
        };
        digest(&self.harness, version).to_string() == record.digests.harness
    }

    /// A record that begins now, with all that the harness decides. It is void until a loop ends in it.
    pub fn record(&self, kind: Kind, task: &str, repeat: u32) -> Record {
        let Harness { name, parent, hypothesis, prediction, budget, .. } = self.harness.clone();
        let network = !self.sealed || steps(&self.harness).any(|(_, step)| step.network);
        let mut record = Record::new(kind, task, &name, repeat);
        record.digests.harness = self.digest.to_string();
        let reason = Some("orbi was stopped before the run ended".to_owned());
        Record {
            parent,
            hypothesis,
            prediction,
            budget,
            sealed: self.sealed,
            network,
            reason,
            cost: Some(0.0),
            ..record
        }
    }
}

fn digest(harness: &Harness, version: impl Fn(Role, &Step) -> Option<String>) -> Key {
    let roles = steps(harness).map(|(role, step)| (Material::default().prompt(role, step), version(role, step)));
    Key::of((harness, agent::briefing(harness.options), roles.collect::<Vec<_>>()))
}

fn steps(harness: &Harness) -> impl Iterator<Item = (Role, &Step)> {
    Role::ALL.iter().filter_map(|&role| Some((role, role.step(harness)?)))
}
