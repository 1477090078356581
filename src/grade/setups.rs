//! Running each setup once, and finding one that a tree can borrow.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use tokio::sync::{Mutex, MutexGuard, OnceCell};

use super::cache::{SETUP_MANIFEST, Shelf, listing};
use super::secrets::Secrets;
use super::supply::build;
use super::trial::{Mishap, script};
use super::{Key, Lab, Supply};
use crate::config::Environment;
use crate::git::{Snapshot, Store};
use crate::process::{LogTail, Output, blocking};
use crate::sandbox::folders::Scratch;
use crate::sandbox::{Builder, Image, Spec, offline_variables};

/// After this many failed setups in a row, the trees that wait stop hoping for the next one.
const PATIENCE: usize = 2;

/// A request for a setup on one tree.
#[derive(Clone)]
pub(super) struct Order {
    pub store: Store,
    pub environment: Environment,
    secrets: Secrets,
    pub supply: Supply,
    pub snapshot: Snapshot,
    /// Equal for the trees that may share a setup.
    pub group: Key,
    label: String,
}

impl Order {
    /// Reads the tree, so it blocks.
    pub fn new(
        machine: Key,
        store: &Store,
        environment: &Environment,
        secrets: Secrets,
        supply: Supply,
        snapshot: Snapshot,
        label: String,
    ) -> Result<Self> {
        let mut recipe = None;
        if let Some(setup) = &environment.setup {
            let inputs = super::inputs::digest(store, snapshot.tree, setup, &environment.cwd)?;
            let donor = supply.donor().map(|donor| donor.folder().as_os_str());
            recipe = Some((&setup.run, &environment.env, &environment.path, &environment.cwd, &secrets, donor, inputs));
        }
        let group = Key::of((machine, store.identity(), supply.caches(), recipe));
        Ok(Self { store: store.clone(), environment: environment.clone(), secrets, supply, snapshot, group, label })
    }

    /// The same setup on another tree. Blocks.
    pub fn moved_to(&self, machine: Key, snapshot: Snapshot) -> Result<Self> {
        let Self { store, environment, secrets, supply, label, .. } = self.clone();
        Self::new(machine, &store, &environment, secrets, supply, snapshot, label)
    }
}

/// One finished setup.
pub(super) struct Instance {
    pub image: Image,
    /// Holds the observations that were made on it.
    pub shelf: Shelf,
    /// An earlier process made it.
    pub inherited: bool,
    /// Without layers, the right to its one slot.
    slot: Mutex<()>,
    discarded: Cell<bool>,
}

/// Keeps this process's other futures, and other processes, out of a setup's slot.
pub(super) type Reservation<'a> = (MutexGuard<'a, ()>, File);

impl Instance {
    fn new(folder: PathBuf, image: Image, inherited: bool) -> Rc<Self> {
        Rc::new(Self { image, shelf: Shelf(folder), inherited, slot: Mutex::new(()), discarded: Cell::new(false) })
    }

    /// Waits for the one place where it works. `None` when it works anywhere.
    pub async fn reserve(&self, lab: &Lab) -> Result<Option<Reservation<'_>>> {
        let Some(path) = self.image.slot_lock(lab.sandbox.isolation) else { return Ok(None) };
        let turn = self.slot.lock().await;
        Ok(Some((turn, blocking(move || Ok(File::create(path).and_then(|file| file.lock().map(|()| file))?)).await?)))
    }

    /// No tree gets it from now on. Its files stay for those who have it, until the cache is tidied.
    pub fn discard(&self) {
        self.discarded.set(true);
        let _already_gone = std::fs::remove_file(self.shelf.0.join(SETUP_MANIFEST));
    }

    /// Whether the ordered tree differs from this one's only where setup wrote nothing.
    pub async fn fits(&self, order: &Order) -> bool {
        let (store, image, tree) = (order.store.clone(), self.image.clone(), order.snapshot.tree);
        let fits =
            blocking(move || Ok(!store.changes(image.tree, tree)?.iter().any(|it| image.footprint.covers(&it.path))));
        // An error means that git has pruned the objects of the setup's tree.
        fits.await.unwrap_or(false)
    }
}

pub(super) type Prepared = Result<Rc<Instance>, Mishap>;

/// A setup that is finished, running or about to run.
struct Member {
    order: Order,
    outcome: OnceCell<Prepared>,
}

impl Member {
    async fn get(&self, lab: &Lab) -> Prepared {
        self.outcome.get_or_init(|| build(lab, &self.order)).await.clone()
    }

    fn is_discarded(&self) -> bool {
        matches!(self.outcome.get(), Some(Ok(instance)) if instance.discarded.get())
    }
}

#[derive(Default)]
pub(super) struct Setups(RefCell<HashMap<Key, Vec<Rc<Member>>>>);

impl Setups {
    /// A setup that ran on the ordered tree itself.
    pub async fn own(&self, lab: &Lab, order: &Order) -> Prepared {
        let member = self.with_group(lab, order, |members| {
            own_member(members, order).unwrap_or_else(|| {
                members.push(Rc::new(Member { order: order.clone(), outcome: OnceCell::new() }));
                members[members.len() - 1].clone()
            })
        });
        member.get(lab).await
    }

    /// A setup of any tree with the same inputs, or else the tree's own.
    pub async fn shared(&self, lab: &Lab, order: &Order) -> Prepared {
        let mut failures = 0;
        for index in 0.. {
            let next =
                |members: &mut Vec<_>| members.get(index).cloned().filter(|_| own_member(members, order).is_none());
            let Some(member) = self.with_group(lab, order, next).filter(|_| failures < PATIENCE) else { break };
            match member.get(lab).await {
                Ok(instance) if !instance.discarded.get() && instance.fits(order).await => return Ok(instance),
                Ok(_) => {}
                Err(_) => failures += 1,
            }
        }
        self.own(lab, order).await
    }

    fn with_group<T>(&self, lab: &Lab, order: &Order, action: impl FnOnce(&mut Vec<Rc<Member>>) -> T) -> T {
        action(self.0.borrow_mut().entry(order.group).or_insert_with(|| inherit(&group_folder(lab, order), order)))
    }
}

fn own_member(members: &[Rc<Member>], order: &Order) -> Option<Rc<Member>> {
    members.iter().find(|member| member.order.snapshot.tree == order.snapshot.tree && !member.is_discarded()).cloned()
}

/// Short, because some tools put the workspace's path into a `#!` line or a socket's name.
fn group_folder(lab: &Lab, order: &Order) -> PathBuf {
    lab.sources.cache.setups().join(&order.group.to_string()[..32])
}

/// The setups that earlier processes left.
fn inherit(group: &Path, like: &Order) -> Vec<Rc<Member>> {
    let member = |folder: PathBuf| {
        let image = Shelf(folder.clone()).read(SETUP_MANIFEST).filter(|image: &Image| image.is_intact_in(&folder))?;
        let order = Order { snapshot: Snapshot { tree: image.tree, tag: None }, ..like.clone() };
        Some(Rc::new(Member { order, outcome: Ok(Instance::new(folder, image, true)).into() }))
    };
    listing(group).into_iter().filter_map(member).collect()
}

/// One try at the ordered setup.
pub(super) async fn run(lab: &Lab, order: &Order, network: bool) -> Prepared {
    let _permit = lab.permit().await;
    let _activity = (lab.activity)(format!("setup for {}", order.label));
    let folder = Scratch::new_in(&group_folder(lab, order)).map_err(anyhow::Error::from)?;
    lab.sources.cache.note_growth();
    let (sandbox, place, for_builder) = (lab.sandbox.clone(), folder.path().to_owned(), order.clone());
    let builder = blocking(move || {
        let Order { store, snapshot, environment, supply, .. } = for_builder;
        let builder = Builder::new(&sandbox, &place, store, &snapshot, environment.setup.is_some(), supply.caches())?;
        supply.donor().map(|donor| builder.stock_from(donor)).transpose()?;
        Ok(builder)
    });
    let builder = builder.await?;

    if let Some(setup) = &order.environment.setup {
        tracing::debug!("setup started for {}", order.label);
        let spec = script(&setup.run, &order.environment, &order.secrets);
        let mut spec = Spec { network, limit: Some(setup.timeout), ..spec };
        if !network {
            spec.env.extend(offline_variables());
        }
        let mut log = LogTail::default();
        let mut sink = |_, chunk: &[u8]| log.push(chunk);
        let exit = builder.workspace.run(&spec, &builder.workspace.exchange()?, Output::Capture(&mut sink)).await?;
        if !exit.success() {
            let log = order.secrets.redact_log(log.into_text());
            lab.sandbox.require_room(&log)?;
            return Err(Mishap::Setup { exit, log });
        }
    }
    let image = blocking(move || builder.finish()).await?;
    Shelf(folder.path().to_owned()).write(SETUP_MANIFEST, &image)?;
    Ok(Instance::new(folder.keep(), image, false))
}
