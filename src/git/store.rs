//! orbi's private repositories for one origin.
//!
//! `made.git` takes the objects that orbi writes, and reads through to the user's objects and to
//! `fetched.git`. Fetches go to a repository of their own, so that they never depend on objects
//! that the user may prune. `history.git` holds commits only, to look up names and tags.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};
use gix::hash::Kind as Hash;
use sha2::{Digest, Sha256};

use super::cli::Git;
use super::remote::Remote;
use super::selection::Selections;
use super::store_folder::{FetchLock, ensure_sound};
use super::tags::LocalTags;
use super::{BString, Checkout, Commit, Entry, Tree, Version};

/// Where a task's code lives.
#[derive(Clone)]
pub enum Origin {
    Local(Checkout),
    /// `logins` is a checkout whose credentials apply where they are set for this URL.
    Url {
        url: String,
        logins: Option<Checkout>,
    },
}

#[derive(Clone)]
pub struct Store(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub origin: Origin,
    folder: PathBuf,
    pub repo: gix::ThreadSafeRepository,
    pub idle: Mutex<Vec<gix::Repository>>,
    hash: Hash,
    pub remotes: OnceLock<Vec<Remote>>,
    pub versions: Mutex<HashMap<String, Version>>,
    /// The folders that configuration has been read from.
    pub folders: Mutex<HashMap<Tree, Arc<HashMap<BString, Entry>>>>,
    pub selections: Selections,
    pub local_tags: Mutex<Option<LocalTags>>,
    /// Those that a remote gave.
    pub tags: Mutex<HashMap<Commit, Option<String>>>,
}

impl Store {
    /// `parent` is the folder that holds the stores of all origins.
    pub fn open(parent: &Path, origin: Origin) -> Result<Self> {
        let (identity, hash) = match &origin {
            Origin::Local(checkout) => (checkout.common_dir().as_os_str().as_encoded_bytes(), checkout.hash()),
            Origin::Url { url, .. } => (url.as_bytes(), Hash::Sha1),
        };
        let folder = parent.join(&hex::encode(Sha256::digest([identity, &[hash as u8]].concat()))[..32]);
        ensure_sound(&folder, &origin, hash).with_context(|| format!("cannot create {}", folder.display()))?;
        // The time of last use decides when the cache lets go of it.
        fs::File::open(&folder)?.set_modified(std::time::SystemTime::now())?;
        let options = gix::open::Options::isolated().with_trust(gix::sec::Trust::Full).open_path_as_is(true);
        let repo = gix::ThreadSafeRepository::open_opts(folder.join("made.git"), options)
            .with_context(|| format!("cannot open {}; `orbi cache clear` removes it", folder.display()))?;
        let (idle, remotes, versions, folders, selections, local_tags, tags) = Default::default();
        Ok(Self(Arc::new(Shared {
            origin,
            folder,
            repo,
            idle,
            hash,
            remotes,
            versions,
            folders,
            selections,
            local_tags,
            tags,
        })))
    }

    /// The same for every store of one origin on this machine.
    pub fn identity(&self) -> String {
        self.0.folder.file_name().unwrap_or_default().display().to_string()
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        match &self.0.origin {
            Origin::Local(checkout) => Some(checkout),
            Origin::Url { .. } => None,
        }
    }

    pub(super) fn hash(&self) -> Hash {
        self.0.hash
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.folder.join(name)
    }

    pub(super) fn git(&self) -> Git {
        Git::new(&self.path("made.git")).current_dir(&self.0.folder)
    }

    pub(super) fn lock_fetches(&self) -> Result<FetchLock> {
        FetchLock::take(&self.0.folder)
    }
}
