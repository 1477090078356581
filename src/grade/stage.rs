//! Workspaces on one version and its setup, for commands that belong to no task.

use std::rc::Rc;

use anyhow::{Result, bail};

use super::hidden::{entries_of, without_tasks};
use super::secrets::Secrets;
use super::setups::{Instance, Order};
use super::trial::{Mishap, script};
use super::{Code, Finding, Lab, Supply, Trust};
use crate::config::{Environment, OverlayFile};
use crate::git::{Snapshot, Store, Version};
use crate::process::blocking;
use crate::sandbox::{Files, Spec, Workspace};

/// A version, and what its commands run in.
#[derive(Clone)]
pub struct Side {
    /// What results call it.
    pub name: String,
    pub store: Store,
    pub version: Version,
    pub environment: Environment,
    pub trust: Trust,
    pub supply: Supply,
}

/// A side without its `.orbi/`, set up.
pub struct Stage<'a> {
    lab: &'a Lab,
    side: &'a Side,
    snapshot: Snapshot,
    instance: Rc<Instance>,
    secrets: Secrets,
}

impl<'a> Stage<'a> {
    /// The setup is the side's own: one that copies the source would make any other tree behave like its donor.
    /// The finding is a setup that failed.
    pub async fn new(lab: &'a Lab, side: &'a Side) -> Result<Result<Self, Finding>> {
        let setup = side.environment.setup.as_ref();
        let secrets = setup.filter(|_| side.trust == Trust::Declared).map(|it| Secrets::from_caller(&it.pass_env));
        let secrets = secrets.unwrap_or_default();
        let (machine, given, Side { name, store, version, environment, supply, trust }) =
            (lab.machine, secrets.clone(), side.clone());
        let order = blocking(move || {
            let snapshot = store.snapshot(without_tasks(&store, version.tree)?, version.commit);
            Order::new(machine, &store, &environment, given, supply.given(trust), snapshot, name)
        });
        let order = order.await?;
        // An image has its tree in its `.git`, so under the seal only the base's can be shared: another's may hold the fix.
        let prepared = match (setup, &order.supply) {
            (None, Supply::Machine) => lab.setups.shared(lab, &order).await,
            (None, Supply::Stock(stock)) => {
                let base = Snapshot { tree: stock.image.tree, ..order.snapshot.clone() };
                lab.setups.own(lab, &order.moved_to(machine, base)?).await
            }
            _ => lab.setups.own(lab, &order).await,
        };
        match prepared {
            Ok(instance) => Ok(Ok(Self { lab, side, snapshot: order.snapshot, instance, secrets })),
            Err(Mishap::Machine(cause)) => bail!(cause),
            Err(Mishap::Setup { exit, log }) => {
                let message = format!("The setup of `{}` {exit}.", side.name);
                let finding = Finding::new(Code::Error, message, "Mend what its output shows, or change `setup.run`.");
                Ok(Err(Finding { log: Some(log), ..finding }))
            }
        }
    }

    /// Whether its setup fails without what no candidate is given: `pass_env`, and under the seal the network.
    pub async fn needs_trust(&self) -> Result<bool> {
        let without = Side { trust: Trust::Candidate, ..self.side.clone() };
        let has_more = !self.secrets.0.is_empty() || self.side.supply.is_sealed();
        Ok(has_more && Stage::new(self.lab, &without).await?.is_err())
    }

    /// `side` on this stage's setup.
    pub fn lent_to(&self, side: &'a Side) -> Result<Self> {
        let snapshot = side.store.snapshot(without_tasks(&side.store, side.version.tree)?, side.version.commit);
        Ok(Self { lab: self.lab, side, snapshot, instance: self.instance.clone(), secrets: self.secrets.clone() })
    }

    /// A user's script, as a check without the network would run it.
    pub fn script(&self, text: &str) -> Spec {
        script(text, &self.side.environment, &Secrets::default())
    }

    /// What setup was given may have stayed in its files, where a command can print it.
    pub fn redact(&self, text: String) -> String {
        self.secrets.redact_log(text)
    }

    /// Does `work` in a new workspace, which also has `files`, as one of the lab's jobs.
    pub async fn enter<T>(
        &self,
        files: Vec<OverlayFile>,
        work: impl AsyncFnOnce(&Workspace) -> Result<T>,
    ) -> Result<T> {
        let turn = (self.instance.reserve(self.lab).await?, self.lab.permit().await);
        let (sandbox, image) = (self.lab.sandbox.clone(), self.instance.image.clone());
        let (store, mut snapshot) = (self.side.store.clone(), self.snapshot.clone());
        let workspace = blocking(move || {
            snapshot.tree = store.edit(snapshot.tree, &entries_of(&store, &files)?)?;
            Workspace::open(&sandbox, &image, &store, &snapshot, Files::Layered)
        });
        let workspace = workspace.await?;
        let outcome = work(&workspace).await;
        drop(turn);
        tokio::task::spawn_blocking(move || drop(workspace)).await?;
        outcome
    }
}
