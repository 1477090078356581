//! Which of the caller's environment variables reach a sandbox.

use std::collections::BTreeMap;

use super::packages::LOCAL_REGISTRIES;

/// Variables that name toolchain folders or files, which have to be visible too.
#[rustfmt::skip]
pub(super) const TOOLCHAIN_PLACES: &[&str] = &[
    "ASDF_DATA_DIR", "ASDF_DIR", "DEVELOPER_DIR", "DOTNET_ROOT", "GOROOT", "JAVA_HOME", "M2_HOME", "MAVEN_HOME",
    "MISE_DATA_DIR", "NVM_DIR", "PYENV_ROOT", "RBENV_ROOT", "RUSTUP_HOME", "SDKROOT", "UV_PYTHON_INSTALL_DIR", "VOLTA_HOME",
];

/// Variables that choose a toolchain or change how it behaves.
#[rustfmt::skip]
const TOOLCHAIN_CHOICES: &[&str] = &[
    "AR", "CC", "CGO_ENABLED", "COREPACK_ENABLE_AUTO_PIN", "CXX", "GOTOOLCHAIN", "LANG", "LC_ALL", "LD_LIBRARY_PATH",
    "LOGNAME", "PKG_CONFIG_PATH", "PYENV_VERSION", "RBENV_VERSION", "RUSTUP_AUTO_INSTALL", "RUSTUP_TOOLCHAIN", "USER",
    "UV_PYTHON",
];

/// Variables that choose where packages come from, and how that source is verified.
#[rustfmt::skip]
const REGISTRIES: &[&str] = &[
    "COREPACK_INTEGRITY_KEYS", "COREPACK_NPM_REGISTRY", "GOINSECURE", "GONOPROXY", "GONOSUMDB", "GOPRIVATE", "GOPROXY",
    "GOSUMDB", "NPM_CONFIG_REGISTRY", "PIP_EXTRA_INDEX_URL", "PIP_INDEX_URL", "PIP_NO_INDEX", "PIP_TRUSTED_HOST",
    "RUSTUP_DIST_SERVER", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX", "UV_INDEX_URL", "UV_INSECURE_HOST",
    "UV_PYTHON_INSTALL_MIRROR", "YARN_NPM_REGISTRY_SERVER", "YARN_REGISTRY", "npm_config_registry",
];

/// Variables that name certificates, which have to be visible too.
#[rustfmt::skip]
pub(super) const CERTIFICATES: &[&str] = &[
    "CARGO_HTTP_CAINFO", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "NPM_CONFIG_CAFILE", "PIP_CERT",
    "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE", "npm_config_cafile",
];

/// Variables that say how to reach the network. They do not change what is found there.
#[rustfmt::skip]
const ROUTES: &[&str] = &[
    "ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "PIP_DEFAULT_TIMEOUT", "UV_HTTP_TIMEOUT", "UV_NATIVE_TLS",
    "all_proxy", "http_proxy", "https_proxy", "no_proxy",
];

pub type Variables = BTreeMap<String, String>;

/// Those of the named variables that the caller has set.
pub fn from_caller<'a>(names: impl IntoIterator<Item = &'a str>) -> Variables {
    names.into_iter().filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?))).collect()
}

/// The caller's variables that every command gets, and that can change a result.
pub(super) fn inherited() -> Variables {
    without_logins(&[TOOLCHAIN_PLACES, TOOLCHAIN_CHOICES, REGISTRIES])
}

/// The caller's variables that only a command with the network gets.
pub(super) fn for_network() -> Variables {
    without_logins(&[CERTIFICATES, LOCAL_REGISTRIES, ROUTES])
}

fn without_logins(lists: &[&[&str]]) -> Variables {
    let mut variables = from_caller(lists.concat());
    variables.retain(|_, value| !holds_login(value));
    variables
}

/// Whether the text has a URL with a user name or a password in it.
pub(super) fn holds_login(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| rest.split(['/', ' ', '\n']).next().is_some_and(|host| host.contains('@')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_in_a_url_is_recognised() {
        assert!(holds_login("https://user:secret@example.com/simple"));
        assert!(holds_login("https://a.example/x https://token@example.com"));
        assert!(!holds_login("https://example.com/@scope/package"));
    }
}
