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
        if !folder.exists() {
            create(&folder, &origin, hash).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        // The time of last use decides when the cache lets go of it.
        fs::File::open(&folder)?.set_modified(std::time::SystemTime::now())?;
        let options = gix::open::Options::isolated().with_trust(gix::sec::Trust::Full).open_path_as_is(true);
        let repo = gix::ThreadSafeRepository::open_opts(folder.join("made.git"), options)
            .with_context(|| format!("cannot open {}; `orbi cache clear` removes it", folder.display()))?;
        let (idle, remotes, versions, folders, local_tags, tags) = Default::default();
        Ok(Self(Arc::new(Shared { origin, folder, repo, idle, hash, remotes, versions, folders, local_tags, tags })))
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

    /// Keeps other threads and processes from fetching until the file is dropped.
    pub(super) fn lock_fetches(&self) -> Result<fs::File> {
        let lock = fs::File::create(self.path("fetch.lock"))?;
        lock.lock()?;
        // A git that was killed leaves these, and none is running now.
        for stale in ["fetched.git/shallow.lock", "history.git/packed-refs.lock", "history.git/config.lock"] {
            let _absent = fs::remove_file(self.path(stale));
        }
        Ok(lock)
    }
}

/// The `config` file of a new repository.
pub(super) fn repository_config(hash: Hash, bare: bool) -> String {
    let (version, format) = match hash {
        Hash::Sha256 => (1, "[extensions]\nobjectformat = sha256\n"),
        _ => (0, ""),
    };
    format!("[core]\nrepositoryformatversion = {version}\nbare = {bare}\n{format}")
}

fn create(folder: &Path, origin: &Origin, hash: Hash) -> Result<()> {
    let parent = folder.parent().expect("it was joined to one");
    fs::create_dir_all(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    for name in ["made.git", "fetched.git", "history.git"] {
        let repo = draft.path().join(name);
        ["refs", "objects/info", "objects/pack"].iter().try_for_each(|part| fs::create_dir_all(repo.join(part)))?;
        fs::write(repo.join("HEAD"), "ref: refs/heads/none\n")?;
        fs::write(repo.join("config"), repository_config(hash, true))?;
    }
    let mut alternates = b"../../fetched.git/objects\n".to_vec();
    if let Origin::Local(checkout) = origin {
        alternates.extend(checkout.common_dir().join("objects\n").as_os_str().as_encoded_bytes());
    }
    fs::write(draft.path().join("made.git/objects/info/alternates"), alternates)?;
    match fs::rename(draft.path(), folder) {
        // Another process was first.
        Err(_) if folder.exists() => Ok(()),
        result => Ok(result?),
    }
}
