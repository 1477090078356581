//! A sandbox's HOME: the user's package manager settings, and none of their credentials.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::host::{Host, Share};
use super::packages::MAVEN_CACHE;
use super::variables::holds_login;

const CARGO_SETTINGS: &str = ".cargo/config.toml";
const NPM_SETTINGS: &str = ".npmrc";

/// Setup needs these to find the user's mirrors.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    CARGO_SETTINGS, NPM_SETTINGS, ".config/go/env", ".config/mise/config.toml", ".config/pip/pip.conf",
    ".config/uv/uv.toml", ".m2/settings.xml", ".pip/pip.conf", ".tool-versions", ".yarnrc.yml",
];

impl Host {
    /// Each settings file that a sandbox gets, by its place in HOME.
    pub(super) fn settings(&self) -> Vec<(&'static str, String)> {
        let read =
            |place| Some((place, without_credentials(place, &fs::read_to_string(self.settings_file(place)).ok()?)?));
        SETTINGS.iter().copied().filter_map(read).collect()
    }

    fn settings_file(&self, place: &str) -> PathBuf {
        match std::env::var_os("CARGO_HOME") {
            Some(cargo_home) if place == CARGO_SETTINGS => Path::new(&cargo_home).join("config.toml"),
            _ => self.home.join(place),
        }
    }

    /// Whether the user's Cargo builds everything in one folder, where trials would find each other's binaries.
    pub(super) fn shares_cargo_builds(&self) -> bool {
        let settings = fs::read_to_string(self.settings_file(CARGO_SETTINGS)).unwrap_or_default();
        settings.contains("target-dir") || settings.contains("build-dir")
    }

    pub(super) fn furnish_home(&self, home: &Path) -> Result<()> {
        fs::create_dir_all(home)?;
        for (place, text) in self.settings() {
            fs::write(with_parent(home.join(place))?, text)?;
        }
        Ok(())
    }

    /// Without mounts, links lead from a sandbox's HOME to the toolchains and caches in the user's.
    pub(super) fn link_into_home(&self, home: &Path, shares: &[Share]) -> Result<()> {
        let mut linked: Vec<&Path> = Vec::new();
        for share in shares {
            let Ok(place) = share.target.strip_prefix(&self.home) else { continue };
            let taken = home.join(place).exists() || linked.iter().any(|outer| place.starts_with(outer));
            if !taken && place != Path::new(MAVEN_CACHE) {
                std::os::unix::fs::symlink(&share.source, with_parent(home.join(place))?)?;
                linked.push(place);
            }
        }
        Ok(())
    }
}

pub(super) fn with_parent(path: PathBuf) -> std::io::Result<PathBuf> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(path)
}

/// npm keeps one setting a line. In other formats a value may span lines, so such a file is left out whole.
fn without_credentials(place: &str, text: &str) -> Option<String> {
    let is_secret = |text: &str| {
        let lower = text.to_lowercase();
        holds_login(text)
            || ["auth", "token", "pass", "secret", "key", "header"].iter().any(|word| lower.contains(word))
    };
    match place {
        NPM_SETTINGS => Some(text.split_inclusive('\n').filter(|line| !is_secret(line)).collect()),
        _ => (!is_secret(text)).then(|| text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrors_are_kept_and_credentials_are_not() {
        let npmrc = "registry=https://mirror.example/\n//mirror.example/:_authToken=abc\n";
        assert_eq!(without_credentials(NPM_SETTINGS, npmrc).unwrap(), "registry=https://mirror.example/\n");
        let pip = "[global]\nindex-url = https://mirror.example/simple\n";
        assert_eq!(without_credentials(".pip/pip.conf", pip).unwrap(), pip);
        assert_eq!(without_credentials(".pip/pip.conf", &pip.replace("//", "//me:abc@")), None);
        assert_eq!(without_credentials(".m2/settings.xml", "<password>\nabc\n</password>"), None);
    }
}
