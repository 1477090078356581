//! Fetching from remotes into the store.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use gix::ObjectId;

use super::cli::Git;
use super::{Checkout, Origin, Store};

const FETCH: [&str; 6] =
    ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--stdin"];
const ALL_REFS: &str = "+refs/heads/*:refs/heads/*\n+refs/tags/*:refs/tags/*\n";

pub(super) struct Remote {
    pub url: String,
    settings: Vec<(String, String)>,
    /// What a relative URL starts from.
    folder: Option<PathBuf>,
    /// Each of these is asked for once in a process.
    refs: OnceLock<Result<HashMap<String, ObjectId>, String>>,
    history: OnceLock<Result<(), String>>,
}

impl Remote {
    /// A URL that a file in a repository named. It gets only the credentials that are set for its own host.
    pub fn foreign(url: &str, logins: Option<&Checkout>) -> Self {
        let mut settings = logins.map(Checkout::network_settings).unwrap_or_default();
        settings.retain(|(key, _)| key.contains("://") || key.starts_with("url."));
        Self::new(url, settings, logins)
    }

    fn new(url: &str, mut settings: Vec<(String, String)>, checkout: Option<&Checkout>) -> Self {
        settings.retain(|(key, _)| !key.starts_with("remote."));
        let own = [
            ("remote.origin.url", url),
            // A pack arrives whole or not at all, so a commit that is present has its files.
            ("fetch.unpackLimit", "1"),
            ("fetch.writeCommitGraph", "false"),
        ];
        settings.extend(own.map(|(key, value)| (key.to_owned(), value.to_owned())));
        let folder = checkout.map(|checkout| checkout.root().to_owned());
        Self { url: url.to_owned(), settings, folder, refs: OnceLock::new(), history: OnceLock::new() }
    }

    pub fn is_local(&self) -> bool {
        gix::url::parse(self.url.as_str()).is_ok_and(|url| url.scheme == gix::url::Scheme::File)
    }

    pub fn git(&self, store: &Store, repository: &str) -> Git {
        let git = Git::new(&store.path(repository)).settings(&self.settings);
        match &self.folder {
            Some(folder) => git.current_dir(folder),
            None => git,
        }
    }

    /// Branches and tags by their full names, tags peeled. An error means that the remote cannot be reached.
    pub fn refs(&self, store: &Store) -> Result<&HashMap<String, ObjectId>> {
        let list = || {
            let listing =
                self.git(store, "fetched.git").args(["ls-remote", "origin", "HEAD", "refs/heads/*", "refs/tags/*"]);
            let listing = listing.text().map_err(|error| self.unreachable(&error))?;
            let lines = listing.lines().filter_map(|line| line.split_once('\t'));
            // The peeled line comes second, and replaces the first.
            Ok(lines
                .filter_map(|(id, name)| Some((name.trim_end_matches("^{}").to_owned(), id.parse().ok()?)))
                .collect())
        };
        self.refs.get_or_init(list).as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// Fetches commits, trees or files by id, without history.
    pub fn fetch(&self, store: &Store, ids: &[ObjectId]) -> Result<()> {
        tracing::debug!("fetching {} objects", ids.len());
        let wanted: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let _lock = store.lock_fetches()?;
        let git = self.git(store, "fetched.git").args(FETCH).args(["--depth=1", "origin"]);
        git.bytes(wanted.as_bytes()).map(drop).map_err(|error| anyhow!(self.unreachable(&error)))
    }

    /// For servers that hand out only what a branch or tag names.
    pub fn fetch_everything(&self, store: &Store) -> Result<()> {
        let _lock = store.lock_fetches()?;
        let deepen = store.path("fetched.git/shallow").exists().then_some("--unshallow");
        let git = self.git(store, "fetched.git").args(FETCH).args(deepen).args(["origin"]);
        git.bytes(ALL_REFS.as_bytes()).map(drop).map_err(|error| anyhow!(self.unreachable(&error)))
    }

    /// Brings `history.git` up to date with every branch and tag.
    pub fn update_history(&self, store: &Store) -> Result<()> {
        let fetched =
            self.history.get_or_init(|| self.fetch_history(store, ALL_REFS).map_err(|error| error.to_string()));
        fetched.clone().map_err(|error| anyhow!(error))
    }

    pub fn fetch_history(&self, store: &Store, refspecs: &str) -> Result<()> {
        tracing::debug!("fetching the history");
        let _lock = store.lock_fetches()?;
        let git = self.git(store, "history.git").args(FETCH).args(["--filter=tree:0", "origin"]);
        git.bytes(refspecs.as_bytes()).map(drop).map_err(|error| anyhow!(self.unreachable(&error)))
    }

    fn unreachable(&self, error: &anyhow::Error) -> String {
        self.failure("fetch from", error)
    }

    /// Without the login that the URL may hold.
    pub fn failure(&self, action: &str, error: &anyhow::Error) -> String {
        let login = regex::Regex::new(r"://[^/\s]*@").expect("the pattern is fixed");
        login.replace_all(&format!("cannot {action} {}: {error}", self.url), "://").into_owned()
    }
}

impl Store {
    /// Makes `url` the only remote, with a GitHub token for it. Nothing may have been fetched before.
    pub fn log_in(&self, url: &str, token: &str) -> Result<()> {
        let mut settings = self.checkout().map(Checkout::network_settings).unwrap_or_default();
        let login = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
        // The empty value drops the header that the checkout may have left.
        let headers = [String::new(), format!("Authorization: Basic {login}")];
        settings.extend(headers.map(|header| (format!("http.{url}.extraheader"), header)));
        let remotes = vec![Remote::new(url, settings, self.checkout())];
        self.0.remotes.set(remotes).map_err(|_| anyhow!("the remotes are already in use"))
    }

    /// `origin` comes first.
    pub(super) fn remotes(&self) -> &[Remote] {
        self.0.remotes.get_or_init(|| match &self.0.origin {
            Origin::Url { url, logins } => vec![Remote::foreign(url, logins.as_ref())],
            Origin::Local(checkout) => {
                let settings = checkout.network_settings();
                let mut urls: Vec<_> = settings.iter().filter(|(key, _)| key.starts_with("remote.")).collect();
                urls.sort_by_key(|(key, _)| key != "remote.origin.url");
                urls.iter().map(|(_, url)| Remote::new(url, settings.clone(), Some(checkout))).collect()
            }
        })
    }

    /// The checkout whose credentials other URLs may use.
    pub(super) fn logins(&self) -> Option<&Checkout> {
        match &self.0.origin {
            Origin::Local(checkout) => Some(checkout),
            Origin::Url { logins, .. } => logins.as_ref(),
        }
    }
}
