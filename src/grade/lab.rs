//! What all tasks of one command share: repositories, the sandbox, the cache, and the right to run.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tokio::sync::{Mutex, OnceCell, Semaphore, SemaphorePermit};

use super::setups::Setups;
use super::trial::Trial;
use super::{Cache, CachePlace, Key};
use crate::Unusable;
use crate::git::{Checkout, Origin, Store};
use crate::process::blocking;
use crate::sandbox::{Host, Isolation, Sandbox};

/// The repositories that a project's tasks name, and the cache that holds their stores.
pub struct Sources {
    /// The folder that has `.orbi/`.
    pub root: PathBuf,
    pub checkout: Option<Checkout>,
    stores: RefCell<HashMap<Option<String>, Store>>,
    pub cache: Cache,
    /// More folders that no sandbox may see.
    pub private: Vec<PathBuf>,
}

impl Sources {
    /// `cache` is `None` to keep nothing.
    pub fn new(root: &Path, checkout: Option<Checkout>, cache: Option<&CachePlace>) -> Result<Self> {
        if let Some((checkout, place)) = checkout.as_ref().zip(cache) {
            refuse_tracked(checkout, &place.folder)?;
        }
        let cache = Cache::open(cache)?;
        Ok(Self { root: root.to_owned(), checkout, stores: RefCell::default(), cache, private: Vec::new() })
    }

    /// The store for a task's `repo`, or for the project's own repository.
    pub fn store(&self, repo: Option<&str>) -> Result<Store> {
        Ok(match self.stores.borrow_mut().entry(repo.map(str::to_owned)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Store::open(&self.cache.repos(), self.origin(repo)?)?).clone(),
        })
    }

    fn origin(&self, repo: Option<&str>) -> Result<Origin> {
        let Some(repo) = repo else {
            let message = format!("{} is not in a git repository", self.root.display());
            let outside = || Unusable::new(message, "Run orbi in the repository, or name it with `repo:` in the task.");
            return Ok(Origin::Local(self.checkout.clone().ok_or_else(outside)?));
        };
        let folder = self.root.join(repo);
        match folder.is_dir() {
            true => Ok(Origin::Local(Checkout::open(&folder)?)),
            false => Ok(Origin::Url { url: repo.to_owned(), logins: self.checkout.clone() }),
        }
    }
}

/// Otherwise a commit could bring its own results.
fn refuse_tracked(checkout: &Checkout, cache_dir: &Path) -> Result<()> {
    let spellings = [std::path::absolute(cache_dir).ok(), cache_dir.canonicalize().ok()];
    for inside in spellings.iter().flatten().filter_map(|folder| folder.strip_prefix(checkout.root()).ok()) {
        if !inside.starts_with("..") && checkout.tracks(&Path::new(".").join(inside))? {
            let message = format!("git tracks files in the cache folder {}", cache_dir.display());
            bail!(Unusable::new(message, "Name a folder outside the repository."));
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum IsolationChoice {
    /// Layers where this machine allows them, else copies.
    Auto,
    /// Namespaces and overlay layers, or an error.
    Layers,
    /// Plain copies, with only the environment filtered.
    Copy,
}

/// Shows that something is being done, until what it returns is dropped.
pub type Activity = Box<dyn Fn(String) -> Box<dyn Any>>;

pub struct LabOptions {
    pub jobs: Option<NonZeroUsize>,
    pub isolation: IsolationChoice,
    pub activity: Activity,
}

pub struct Lab {
    pub sources: Sources,
    pub sandbox: Sandbox,
    /// Why `auto` chose copies.
    pub fallback: Option<String>,
    pub jobs: usize,
    pub activity: Activity,
    /// Stands for all on this machine that can change a trial.
    pub machine: Key,
    permits: Semaphore,
    /// Held by the one trial of a `serial` grader that is running.
    pub(super) serial: Mutex<()>,
    pub(super) setups: Setups,
    /// Identical trials run once.
    pub(super) trials: RefCell<HashMap<Key, Rc<OnceCell<Trial>>>>,
}

impl Lab {
    pub async fn new(sources: Sources, options: LabOptions) -> Result<Self> {
        let mut private = vec![sources.root.as_path(), sources.cache.root()];
        private.extend(sources.checkout.iter().map(Checkout::common_dir));
        private.extend(sources.private.iter().map(PathBuf::as_path));
        let host = Arc::new(Host::new(&private));
        let sandbox = |isolation| Sandbox::new(isolation, host.clone(), sources.cache.scratch().to_owned());

        let (for_fingerprint, memo) = (host.clone(), sources.cache.root().join("orbi.toolchains"));
        let fingerprint = blocking(move || Ok(for_fingerprint.fingerprint(&memo)));
        let layers = sandbox(Isolation::Layers);
        let choice = async {
            match options.isolation {
                IsolationChoice::Copy => Ok((Isolation::Copy, None)),
                IsolationChoice::Layers => layers.probe().await.map(|()| (Isolation::Layers, None)),
                IsolationChoice::Auto => Ok(match layers.probe().await {
                    Ok(()) => (Isolation::Layers, None),
                    Err(refusal) => (Isolation::Copy, Some(format!("{refusal:#}"))),
                }),
            }
        };
        let (fingerprint, choice) = tokio::join!(fingerprint, choice);
        let (isolation, fallback) =
            choice.context("this machine cannot isolate trials in layers (see `orbi doctor`)")?;

        // Without namespaces, trials share ports.
        let usual =
            if isolation == Isolation::Layers { std::thread::available_parallelism()? } else { NonZeroUsize::MIN };
        let jobs = options.jobs.unwrap_or(usual).get().min(Semaphore::MAX_PERMITS);
        Ok(Self {
            sandbox: sandbox(isolation),
            fallback,
            jobs,
            activity: options.activity,
            machine: Key::of((fingerprint?, isolation)),
            permits: Semaphore::new(jobs),
            serial: Mutex::new(()),
            setups: Setups::default(),
            trials: RefCell::default(),
            sources,
        })
    }

    /// The right to be one of the `-j` things that run. Granted in the order asked for.
    pub async fn permit(&self) -> SemaphorePermit<'_> {
        self.permits.acquire().await.expect("the semaphore is never closed")
    }

    /// How many tasks to have in hand at once: enough to fill every job while some wait for a setup.
    pub fn window(&self) -> usize {
        self.jobs.saturating_mul(4).max(16)
    }
}
