//! Building a small repository from text, for demonstrations.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::cli::Git;
use super::synthetic::SIGNATURE;

/// Makes a checkout in the empty `folder`, with one tagged commit for each tag and its files.
pub fn create_repository(folder: &Path, history: &[(&str, &[(&str, &str)])]) -> Result<()> {
    let git = || Git::new(&folder.join(".git")).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let mut stream = String::new();
    for (tag, files) in history {
        write!(stream, "commit refs/heads/main\ncommitter {SIGNATURE}\ndata {}\n{tag}\n", tag.len())?;
        for (path, text) in *files {
            write!(stream, "M 644 inline {path}\ndata {}\n{text}\n", text.len())?;
        }
        write!(stream, "reset refs/tags/{tag}\nfrom refs/heads/main\n\n")?;
    }
    git().args(["init", "--quiet", "--initial-branch=main", "--template="]).text()?;
    git().args(["fast-import", "--quiet"]).bytes(stream.as_bytes())?;
    git().args(["reset", "--quiet", "--hard"]).text().map(drop)
}
