//! The parts of this machine that a sandbox may see: system folders, toolchains and package caches.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::confine::{Mount, Source};
use super::packages::LOCAL_REGISTRIES;
use super::variables::{CERTIFICATES, TOOLCHAIN_PLACES};

const SYSTEM: &[&str] =
    &["/bin", "/etc", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/sbin", "/snap", "/sys", "/usr"];

/// Readable by their owner alone, which is no protection when the user is root.
#[rustfmt::skip]
const SYSTEM_SECRETS: &[&str] = &[
    "/etc/apt/auth.conf", "/etc/apt/auth.conf.d", "/etc/gshadow", "/etc/gshadow-", "/etc/shadow", "/etc/shadow-",
    "/etc/ssh", "/etc/ssl/private",
    // The machine's settings for agents can hold keys, and would override those that orbi gives them.
    "/etc/claude-code", "/etc/codex",
];

#[rustfmt::skip]
const HOME_TOOLCHAINS: &[&str] = &[
    ".asdf", ".local/lib", ".local/share/mise", ".local/share/uv/python", ".nvm", ".pyenv", ".rbenv", ".rustup",
    ".sdkman", ".volta",
];

#[derive(Debug)]
pub struct Host {
    /// The same inside as outside, because toolchains hold absolute paths into it.
    pub(super) home: PathBuf,
    /// The caller's PATH, less what lies in the checkout: those tools would run the checkout's code.
    pub(super) path: Vec<PathBuf>,
    /// The checkout, its git folder and orbi's cache.
    private: Vec<PathBuf>,
}

/// A folder or file of the host, and where a sandbox sees it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Share {
    pub target: PathBuf,
    pub source: PathBuf,
    /// The user may write there, so a sandbox may too, into a layer.
    pub layered: bool,
}

impl Host {
    /// `private` lists folders that no sandbox may see.
    pub fn new(private: &[&Path]) -> Self {
        let home = std::env::home_dir().filter(|home| home.is_absolute() && home.parent().is_some());
        let home = home.unwrap_or_else(|| "/orbi/home".into());
        let private = private.iter().filter_map(|folder| folder.canonicalize().ok());
        let private = private.filter(|folder| !home.starts_with(folder)).collect();
        let mut host = Self { home, path: Vec::new(), private };
        for folder in std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()) {
            if folder.is_absolute() && !host.is_private(&folder) && !host.path.contains(&folder) {
                host.path.push(folder);
            }
        }
        host
    }

    fn is_private(&self, path: &Path) -> bool {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.private.iter().any(|folder| real.starts_with(folder))
    }

    /// Looked up here, so that no file in a tree can stand in for it.
    pub(super) fn bash(&self) -> Result<PathBuf> {
        self.program("bash").context("bash is not on PATH; install it")
    }

    /// The machine's own program of this name.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        self.path.iter().map(|folder| folder.join(name)).find(|program| program.is_file())
    }

    pub(super) fn shares(&self) -> Vec<Share> {
        let mut places: BTreeSet<PathBuf> = HOME_TOOLCHAINS.iter().map(|folder| self.home.join(folder)).collect();
        places.extend(
            [TOOLCHAIN_PLACES, CERTIFICATES, LOCAL_REGISTRIES]
                .concat()
                .into_iter()
                .filter_map(std::env::var_os)
                .map(PathBuf::from),
        );
        for folder in &self.path {
            places.insert(self.installation_of(folder));
            let links = fs::read_dir(folder).into_iter().flatten().flatten();
            let links = links.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            places.extend(links.flat_map(|link| self.places_behind(link.path())));
        }
        places.extend(fs::canonicalize("/etc/resolv.conf"));

        let mut shares: Vec<Share> = Vec::new();
        for place in places.into_iter().filter(|place| place.is_absolute() && !self.is_too_wide(place)) {
            let Some(share) = self.share(&place, &place) else { continue };
            let in_system = SYSTEM.iter().any(|system| place.starts_with(system));
            let writable_in_system = share.layered && place.starts_with("/usr/local");
            if (!in_system || writable_in_system) && !shares.iter().any(|outer| place.starts_with(&outer.target)) {
                shares.push(share);
            }
        }
        shares.extend(self.package_caches().filter_map(|(source, target)| self.share(&source, &target)));
        shares
    }

    fn share(&self, source: &Path, target: &Path) -> Option<Share> {
        let source = source.canonicalize().ok().filter(|source| !self.is_private(source))?;
        let metadata = source.metadata().ok()?;
        let mine = metadata.uid() == rustix::process::geteuid().as_raw() || metadata.mode() & 0o002 != 0;
        Some(Share { target: target.to_owned(), source, layered: metadata.is_dir() && mine })
    }

    /// A folder that holds far more than one toolchain.
    fn is_too_wide(&self, folder: &Path) -> bool {
        self.home.starts_with(folder)
            || folder == self.home.join(".local")
            || ["/opt", "/tmp"].map(Path::new).contains(&folder)
    }

    /// The prefix that a folder of programs belongs to, or else that folder alone.
    fn installation_of(&self, programs: &Path) -> PathBuf {
        let is_prefix = |prefix: &&Path| {
            ["bin", "sbin", "shims"].iter().any(|name| programs.ends_with(name))
                && ["lib", "libexec", "pkg/tool"].iter().any(|part| prefix.join(part).is_dir())
                && !self.is_too_wide(prefix)
        };
        programs.parent().filter(is_prefix).unwrap_or(programs).to_owned()
    }

    /// What has to be visible for a link on PATH to work: every step on the way to the program.
    fn places_behind(&self, link: PathBuf) -> Vec<PathBuf> {
        let follow = |link: &PathBuf| {
            let next = link.parent()?.join(fs::read_link(link).ok()?);
            Some(next.parent()?.canonicalize().ok()?.join(next.file_name()?))
        };
        let steps = std::iter::successors(follow(&link), follow).take(8);
        let outside_system = steps.filter(|step| !SYSTEM.iter().any(|system| step.starts_with(system)));
        let place = |step: PathBuf| match step.parent() {
            _ if step.starts_with("/opt") => step.components().take(3).collect(),
            // An npm package loads its dependencies from the folders above it.
            _ if let Some(modules) = step.ancestors().filter(|it| it.ends_with("node_modules")).last() => {
                modules.into()
            }
            Some(folder) if self.installation_of(folder) != folder => self.installation_of(folder),
            _ => step,
        };
        outside_system.map(place).collect()
    }

    /// The system's folders, and covers for what must not show through them or through `shares`, such as `withheld`.
    pub(super) fn system_mounts<'a>(
        &self,
        shares: impl Iterator<Item = &'a Share>,
        withheld: &[PathBuf],
    ) -> Vec<Mount> {
        let system = SYSTEM.iter().map(PathBuf::from).filter(|folder| folder.exists());
        let mut mounts: Vec<Mount> = system
            .map(|folder| Mount {
                source: fs::read_link(&folder).map_or(Source::ReadOnly(folder.clone()), Source::Symlink),
                target: folder,
            })
            .collect();

        let mut secrets = [&self.private, withheld].concat();
        secrets.extend(SYSTEM_SECRETS.iter().map(PathBuf::from));
        secrets.extend(std::env::var_os("RUNNER_TEMP").map(PathBuf::from));
        secrets.extend(std::env::var_os("CARGO_HOME").map(|home| Path::new(&home).join("credentials.toml")));
        let windows = SYSTEM.iter().map(|folder| (Path::new(folder), Path::new(folder)));
        let windows = windows.chain(shares.map(|share| (&*share.source, &*share.target)));
        for (source, target) in windows {
            for (secret, below) in secrets.iter().filter_map(|secret| Some((secret, secret.strip_prefix(source).ok()?)))
            {
                // HOME is replaced as a whole.
                let replaced = secret.starts_with(&self.home) && !source.starts_with(&self.home);
                if let (Ok(metadata), false) = (secret.metadata(), replaced) {
                    let cover = if metadata.is_dir() { Source::Empty } else { Source::ReadOnly("/dev/null".into()) };
                    mounts.push(Mount { target: target.join(below), source: cover });
                }
            }
        }
        mounts
    }
}
