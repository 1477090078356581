//! A workspace's `.git`: one commit, the nearest tag, and no way back to the real repository.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::ObjectId;
use gix::index::entry::Flags;
use gix::objs::Kind as ObjectKind;
use gix::zlib::Compression;
use serde::Serialize;

use super::{Commit, Difference, Kind, Store, Tree};

/// Fixed, so that equal snapshots make equal commits. Archive formats refuse dates before 1980.
pub(super) const SIGNATURE: &str = "orbi <orbi@localhost> 946684800 +0000";

/// What a workspace shows: its files, and the tag that `git describe` finds there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Snapshot {
    pub tree: Tree,
    pub tag: Option<String>,
}

impl Store {
    /// `tree`, as a descendant of `commit`.
    pub fn snapshot(&self, tree: Tree, commit: Commit) -> Snapshot {
        Snapshot { tree, tag: self.nearest_tag(commit) }
    }

    /// Writes the objects of `tree` into a workspace's new `.git` folder.
    pub fn pack_into(&self, tree: Tree, git_dir: &Path) -> Result<()> {
        ["refs/heads", "refs/tags", "objects/pack"]
            .iter()
            .try_for_each(|part| std::fs::create_dir_all(git_dir.join(part)))?;
        let pack = self.git().args(["pack-objects", "--quiet", "--revs", "--window=0", "--compression=1"]);
        pack.args([git_dir.join("objects/pack/pack")]).bytes(format!("{tree}\n").as_bytes()).map(drop)
    }

    /// The files, by path in `.git`, that make `snapshot` the one commit. With `difference`, they
    /// include the objects that the packed tree lacks.
    pub fn git_files(&self, snapshot: &Snapshot, difference: Option<&Difference>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let mut files = Vec::new();
        let mut add_object = |kind, data: &[u8]| -> Result<ObjectId> {
            let id = gix::objs::compute_hash(self.hash(), kind, data)?;
            let mut loose = gix::zlib::stream::deflate::Write::new(Vec::new(), Compression::NONE);
            loose.write_all(&gix::objs::encode::loose_header(kind, data.len() as u64))?;
            loose.write_all(data)?;
            loose.flush()?;
            let hex = id.to_string();
            files.push((Path::new("objects").join(&hex[..2]).join(&hex[2..]), loose.into_inner()));
            Ok(id)
        };
        if let Some(difference) = difference {
            let repo = self.repo();
            let entries =
                difference.written.values().chain(&difference.folders).filter(|entry| entry.kind != Kind::Commit);
            for id in entries.map(|entry| entry.id).chain([snapshot.tree.0]) {
                let object = repo.find_object(id)?;
                add_object(object.kind, &object.data)?;
            }
        }
        let commit = format!("tree {}\nauthor {SIGNATURE}\ncommitter {SIGNATURE}\n\nSnapshot\n", snapshot.tree);
        let commit = add_object(ObjectKind::Commit, commit.as_bytes())?;
        let mut tags = String::new();
        if let Some(name) = &snapshot.tag {
            let tag = format!("object {commit}\ntype commit\ntag {name}\ntagger {SIGNATURE}\n\n{name}\n");
            tags = format!("{} refs/tags/{name}\n", add_object(ObjectKind::Tag, tag.as_bytes())?);
        }
        if difference.is_none() {
            let identity = "[user]\nname = orbi\nemail = orbi@localhost\n";
            files.push((
                "config".into(),
                (super::store_folder::repository_config(self.hash(), false) + identity).into(),
            ));
        }
        let references = [
            ("HEAD", "ref: refs/heads/main\n".to_owned()),
            ("refs/heads/main", format!("{commit}\n")),
            ("packed-refs", tags),
        ];
        files.extend(references.map(|(path, text)| (path.into(), text.into())));
        files.push(("index".into(), self.index_of(snapshot.tree)?));
        Ok(files)
    }

    fn index_of(&self, tree: Tree) -> Result<Vec<u8>> {
        let mut index = gix::index::State::new(self.hash());
        self.select(tree, None, |files| {
            files
                .iter()
                .for_each(|(path, &entry)| super::lay_out::push(&mut index, path.as_ref(), entry, Flags::empty()));
        })?;
        let mut bytes = Vec::new();
        gix::index::File::from_state(index, "").write_to(&mut bytes, Default::default())?;
        Ok(bytes)
    }
}
