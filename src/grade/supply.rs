//! Where a setup gets its packages. Under the seal, no agent's code can get at a release that holds the fix.

use std::sync::Arc;

use anyhow::Result;

use super::setups::{self, Instance, Order, Prepared};
use super::trial::Mishap;
use super::{Lab, Trust};
use crate::git::{Kind, Snapshot, Tree};
use crate::process::blocking;
use crate::sandbox::{Caches, Image};

/// No shell, compiler or package manager accepts it.
const NOISE: &[u8] = b")]}>/<{[( \"\n";

#[derive(Clone, Default)]
pub enum Supply {
    /// The network, and the machine's package caches.
    #[default]
    Machine,
    /// The network alone, so the setup's caches hold only what it asked for.
    Network,
    /// No network, and the caches of another setup.
    Stock(Arc<Stock>),
}

pub struct Stock {
    pub(super) image: Image,
    /// The declared tree that candidates are told from.
    declared: Tree,
}

impl Supply {
    /// What `donor` has downloaded, for trees that differ from `declared` by an agent's work.
    pub(super) fn stock(donor: &Instance, declared: Tree) -> Self {
        Self::Stock(Arc::new(Stock { image: donor.image.clone(), declared }))
    }

    /// Only a candidate is kept from the network.
    pub(super) fn given(&self, trust: Trust) -> Self {
        match (self, trust) {
            (Self::Stock(_), Trust::Declared) => Self::Network,
            _ => self.clone(),
        }
    }

    pub(super) fn is_sealed(&self) -> bool {
        self.caches() == Caches::Own
    }

    pub(super) fn caches(&self) -> Caches {
        if matches!(self, Self::Machine) { Caches::Machine } else { Caches::Own }
    }

    pub(super) fn donor(&self) -> Option<&Image> {
        if let Self::Stock(stock) = self { Some(&stock.image) } else { None }
    }
}

/// Runs the ordered setup now, whatever has run before.
pub(super) async fn build(lab: &Lab, order: &Order) -> Prepared {
    let Supply::Stock(stock) = &order.supply else { return setups::run(lab, order, true).await };
    match setups::run(lab, order, false).await {
        Err(Mishap::Setup { .. }) if may_have_network(lab, order, stock.declared).await? => {
            setups::run(lab, order, true).await
        }
        prepared => prepared,
    }
}

/// Some setups, such as pip's, need the network every time. One gets it if the agent has left its `inputs` alone, and
/// it also succeeds with noise in every file that the agent changed, since then it runs and obeys none of them.
async fn may_have_network(lab: &Lab, order: &Order, declared: Tree) -> Result<bool> {
    if order.snapshot.tree == declared {
        return Ok(false);
    }
    let (machine, group, order) = (lab.machine, order.group, order.clone());
    let has_inputs = order.environment.setup.as_ref().is_some_and(|setup| setup.inputs.is_some());
    let (unchanged, noisy) = blocking(move || {
        let (store, tree) = (&order.store, order.snapshot.tree);
        let noise = store.write(Kind::BlobExecutable, NOISE)?;
        let edits: Vec<_> = store.changes(declared, tree)?.into_iter().map(|it| (it.path, Some(noise))).collect();
        let on = |tree| order.moved_to(machine, Snapshot { tree, ..order.snapshot.clone() });
        Ok((on(declared)?, on(store.edit(tree, &edits)?)?))
    })
    .await?;
    if has_inputs && unchanged.group != group {
        return Ok(false);
    }
    let works_offline = Box::pin(lab.setups.own(lab, &unchanged)).await.is_ok();
    Ok(!works_offline && setups::run(lab, &noisy, true).await.inspect(|used| used.discard()).is_ok())
}
