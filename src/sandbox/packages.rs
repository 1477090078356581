//! Where package managers keep what they download. On the machine, that can be any release of any project.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Host, Variables};

/// A package cache's place in HOME, and the variable (with a folder below it) that moves it elsewhere.
const CACHES: &[(&str, &str, &str)] = &[
    (".cache/go-build", "GOCACHE", ""),
    (".cache/node/corepack", "COREPACK_HOME", ""),
    (".cache/pip", "PIP_CACHE_DIR", ""),
    (".cache/uv", "UV_CACHE_DIR", ""),
    (".cache/yarn", "YARN_CACHE_FOLDER", ""),
    (".cargo/git", "CARGO_HOME", "git"),
    (".cargo/registry", "CARGO_HOME", "registry"),
    (MAVEN_CACHE, "HOME", MAVEN_CACHE),
    (".npm/_cacache", "npm_config_cache", "_cacache"),
    ("Library/Caches/go-build", "HOME", "Library/Caches/go-build"),
    ("Library/Caches/pip", "HOME", "Library/Caches/pip"),
    ("go/pkg/mod", "GOMODCACHE", ""),
];

/// Maven installs the project's own build here, so two setups must never write to the same one.
pub(super) const MAVEN_CACHE: &str = ".m2/repository";

/// Variables that name a folder which stands in for a registry.
pub(super) const LOCAL_REGISTRIES: &[&str] = &["PIP_FIND_LINKS", "UV_FIND_LINKS"];

/// These have package managers make do with their caches, or give up at once.
const OFFLINE: &[(&str, &str)] = &[
    ("CARGO_NET_OFFLINE", "true"),
    ("GOPROXY", "off"),
    ("MAVEN_ARGS", "--offline"),
    ("PIP_RETRIES", "0"),
    ("UV_OFFLINE", "1"),
    ("npm_config_offline", "true"),
];

/// Whose package caches a workspace has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caches {
    Machine,
    /// They hold only what its setup put there. This takes layers.
    Own,
}

/// For a setup without the network.
pub fn offline_variables() -> Variables {
    OFFLINE.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub(super) fn cache_places() -> impl Iterator<Item = &'static str> {
    CACHES.iter().map(|&(place, ..)| place)
}

impl Host {
    /// Where each of the machine's caches is, and where a sandbox looks for it.
    pub(super) fn package_caches(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        CACHES.iter().map(|&(place, variable, below)| {
            let target = self.home.join(place);
            (std::env::var_os(variable).map_or(target.clone(), |moved| Path::new(&moved).join(below)), target)
        })
    }

    /// The machine's folders of packages that a command must not see. With the network, it may use a registry.
    pub(super) fn withheld(&self, caches: Caches, network: bool) -> Vec<PathBuf> {
        if caches == Caches::Machine {
            return Vec::new();
        }
        let registries = LOCAL_REGISTRIES.iter().filter(|_| !network).filter_map(std::env::var_os).map(PathBuf::from);
        let folders = self.package_caches().map(|(source, _)| source).chain(registries);
        folders.filter_map(|folder| folder.canonicalize().ok()).collect()
    }
}
