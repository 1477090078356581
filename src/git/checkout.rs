//! The user's own repository, which is only ever read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use gix::bstr::ByteSlice;

use super::Commit;
use super::cli::Git;

#[derive(Clone)]
pub struct Checkout(Arc<Opened>);

struct Opened {
    repo: gix::ThreadSafeRepository,
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    hash: gix::hash::Kind,
    partial: bool,
}

impl Checkout {
    /// The repository that `folder` is in.
    pub fn discover(folder: &Path) -> Result<Option<Self>> {
        match folder.ancestors().find(|folder| folder.join(".git").exists()) {
            Some(root) => Self::open(root).map(Some),
            None => Ok(None),
        }
    }

    /// The repository, bare or not, at exactly `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        // Nothing that its configuration names is ever run, so its owner does not matter.
        let options = gix::open::Options::isolated().with_trust(gix::sec::Trust::Full);
        let shared = gix::ThreadSafeRepository::open_opts(folder, options)
            .with_context(|| format!("cannot open the git repository in {}", folder.display()))?;
        let repo = shared.to_thread_local();
        let config = repo.config_snapshot();
        let mut remotes = config.sections_by_name("remote").into_iter().flatten();
        Ok(Self(Arc::new(Opened {
            root: folder.canonicalize()?,
            git_dir: repo.git_dir().canonicalize()?,
            common_dir: repo.common_dir().canonicalize()?,
            hash: repo.object_hash(),
            partial: config.string("extensions.partialClone").is_some()
                || remotes.any(|it| it.contains_value_name("promisor")),
            repo: shared,
        })))
    }

    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The folder with the objects, which linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<Commit> {
        self.find("HEAD")
    }

    /// Whether git tracks `path`, or a file in it.
    pub fn tracks(&self, path: &Path) -> Result<bool> {
        let listing = self.git().args(["--literal-pathspecs", "ls-files", "--"]).args([path]).text()?;
        Ok(!listing.is_empty())
    }

    pub(super) fn hash(&self) -> gix::hash::Kind {
        self.0.hash
    }

    pub(super) fn is_partial(&self) -> bool {
        self.0.partial
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.0.common_dir.join("shallow").exists()
    }

    pub(super) fn index_file(&self) -> PathBuf {
        self.0.git_dir.join("index")
    }

    pub(super) fn git(&self) -> Git {
        Git::new(&self.0.git_dir).current_dir(self.root()).env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0")
    }

    pub fn find(&self, name: &str) -> Option<Commit> {
        let spec = format!("{name}^{{commit}}");
        // gix cannot read references in the reftable format.
        if self.0.common_dir.join("reftable").exists() {
            return super::resolve::rev_parse(self.git(), &spec);
        }
        Some(Commit(self.0.repo.to_thread_local().rev_parse_single(spec.as_str()).ok()?.detach()))
    }

    /// The repository's own settings on remotes and how to reach them, in order.
    pub(super) fn network_settings(&self) -> Vec<(String, String)> {
        let pattern = r"^(remote\..*\.url$|http\.|credential\.|url\.|protocol\.|core\.sshcommand$)";
        // git fails when nothing matches.
        let listing = self.git().args(["config", "--local", "--includes", "-z", "--get-regexp", pattern]).bytes(b"");
        let listing = listing.unwrap_or_default();
        let settings = listing.split_str("\0").filter_map(|setting| setting.to_str().ok()?.split_once('\n'));
        settings.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }
}
