//! Putting the files of submodules into the tree that links to them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::submodule::config::Update;

use super::remote::Remote;
use super::{Entry, Kind, Store, Tree, as_path};

/// Where to look for the submodules of one repository.
struct Parent<'a> {
    /// Its git folder on this machine, in which initialised submodules keep theirs.
    git_dir: Option<&'a Path>,
    url: Option<&'a str>,
}

impl Store {
    /// `tree` as a workspace shows it, with the contents of submodules in place.
    pub fn with_submodules(&self, tree: Tree) -> Result<Tree> {
        if self.entry(tree, ".gitmodules")?.is_none() {
            return Ok(tree);
        }
        let own_path = self.checkout().and_then(|checkout| checkout.root().to_str());
        let url = self.remotes().first().map(|remote| remote.url.as_str()).or(own_path);
        self.expand(tree, &Parent { git_dir: self.checkout().map(|checkout| checkout.common_dir()), url })
    }

    fn expand(&self, tree: Tree, parent: &Parent) -> Result<Tree> {
        let Some(text) = self.read_file(tree, ".gitmodules")? else { return Ok(tree) };
        let modules =
            gix::submodule::File::from_bytes(&text, None, &Default::default()).context("cannot read .gitmodules")?;
        let mut edits = Vec::new();
        for name in modules.names() {
            let Ok(path) = modules.path(name) else { continue };
            let Some(link) = self.entry(tree, &path)?.filter(|entry| entry.kind == Kind::Commit) else { continue };
            if matches!(modules.update(name), Ok(Some(Update::None))) {
                continue;
            }
            gix::validate::submodule::name(name)?;
            let git_dir = parent.git_dir.map(|git_dir| git_dir.join("modules").join(as_path(name)));
            let url = modules.config().string_by("submodule", Some(name), "url");
            let url = url.map(|url| absolute(&url.to_str_lossy(), parent.url));
            let module = Parent { git_dir: git_dir.as_deref(), url: url.as_deref() };
            self.obtain_module(link.id, &module).with_context(|| {
                format!("cannot get the submodule {path} (orbi also takes it from `git submodule update --init`)")
            })?;
            let inner = self.expand(Tree(self.repo().find_commit(link.id)?.tree_id()?.detach()), &module)?;
            edits.push((path, Some(Entry { kind: Kind::Tree, id: inner.0 })));
        }
        self.edit(tree, &edits)
    }

    fn obtain_module(&self, id: ObjectId, module: &Parent) -> Result<()> {
        let initialised = module.git_dir.filter(|git_dir| git_dir.exists()).and_then(Path::to_str);
        let from_disk = |git_dir| self.obtain(&Remote::foreign(git_dir, None), id).unwrap_or(false);
        if self.has_commit(id) || initialised.is_some_and(from_disk) {
            return Ok(());
        }
        let Some(url) = module.url else { bail!(".gitmodules gives no URL for it") };
        let remote = Remote::foreign(url, self.logins());
        ensure!(
            !remote.is_local() || self.remotes().first().is_none_or(Remote::is_local),
            "a repository from the network may not name a folder of this machine; run `git submodule update --init`"
        );
        ensure!(self.obtain(&remote, id)?, "its remote does not have the commit {id}; push that commit");
        Ok(())
    }
}

/// A URL that starts with `./` or `../` is relative to that of the repository above.
fn absolute(url: &str, parent: Option<&str>) -> String {
    let Some(mut parent) = parent.filter(|_| url.starts_with("./") || url.starts_with("../")) else {
        return url.to_owned();
    };
    let (mut rest, mut separator) = (url.trim_start_matches("./"), "/");
    parent = parent.trim_end_matches('/');
    while let Some((below, cut)) = rest.strip_prefix("../").zip(parent.rfind(['/', ':'])) {
        (rest, separator, parent) = (below, &parent[cut..=cut], &parent[..cut]);
    }
    format!("{parent}{separator}{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_urls_follow_the_parent() {
        assert_eq!(absolute("../b.git", Some("https://example.com/x/a.git")), "https://example.com/x/b.git");
        assert_eq!(absolute("../../y/b", Some("git@example.com:x/a")), "git@example.com:y/b");
        assert_eq!(absolute("./b", Some("/srv/a/")), "/srv/a/b");
        assert_eq!(absolute("https://example.org/b", Some("/srv/a")), "https://example.org/b");
    }
}
