//! Making a tree of many new files as one pack, which git can push as it is.

use std::io::{BufWriter, Seek, Write};

use anyhow::{Context, Result, ensure};

use super::cli::Git;
use super::{Commit, Kind, Store, Tree};

/// It is reset before git would write it.
const BRANCH: &str = "refs/orbi/bulk";

pub struct Bulk {
    store: Store,
    /// What `git fast-import` will read.
    stream: BufWriter<std::fs::File>,
}

impl Store {
    pub fn bulk(&self) -> Result<Bulk> {
        let mut stream = BufWriter::new(tempfile::tempfile_in(self.path(""))?);
        writeln!(stream, "commit {BRANCH}\nmark :1\ncommitter {}\ndata 0", super::synthetic::SIGNATURE)?;
        Ok(Bulk { store: self.clone(), stream })
    }
}

impl Bulk {
    /// Each file is stored as a delta on the one before, so those that are alike should follow each other.
    pub fn add(&mut self, path: &str, kind: Kind, content: &[u8]) -> Result<()> {
        let escaped = path.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
        writeln!(self.stream, "M {} inline \"{escaped}\"\ndata {}", kind.as_octal_str(), content.len())?;
        Ok(self.stream.write_all(content)?)
    }

    pub fn finish(mut self) -> Result<Tree> {
        writeln!(self.stream, "\nget-mark :1\nreset {BRANCH}\ndone")?;
        let mut stream = self.stream.into_inner()?;
        stream.rewind()?;
        // Packs go where fetched ones do, since only there are they checked for damage.
        let _lock = self.store.lock_fetches()?;
        let options = ["-c", "core.ignoreCase=false", "-c", "pack.compression=1", "fast-import", "--quiet", "--done"];
        // Otherwise glibc hands zlib's memory back to the kernel after each file, which doubles the time.
        let git = Git::new(&self.store.path("fetched.git")).env("MALLOC_TRIM_THRESHOLD_", "16777216");
        let Git(mut git) = git.args(options);
        let output = git.stdin(stream).output().context("cannot start git; is it installed?")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        let commit = Commit(str::from_utf8(&output.stdout)?.trim().parse()?);
        Ok(Tree(self.store.repo().find_commit(commit.0)?.tree_id()?.detach()))
    }
}
