//! What a `command` agent starts: which version of it, and whether it is there at all.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::launches;
use crate::grade::Key;
use crate::sandbox::Host;

/// Bash runs its own, though PATH has them too.
const BUILT_INS: &[&str] = &["echo", "false", "kill", "printf", "pwd", "test", "true"];
/// Their tools differ between machines, and a study's shards must still agree.
const SYSTEM_FOLDERS: &[&str] = &["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

/// A digest of the machine's files that `run` starts: the first command, and any other that is not the system's.
pub(super) fn version(run: &str, host: &Host) -> Option<String> {
    let contents =
        launches(run).into_iter().filter(|launch| !BUILT_INS.contains(&&*launch.word)).filter_map(|launch| {
            let file = match &*launch.word {
                word if word.starts_with('/') => PathBuf::from(word),
                word if word.contains('/') => return None,
                word => host.program(word)?,
            };
            let counts = launch.is_first || !SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder));
            Some(Key::of_bytes(&(counts && file.is_file()).then(|| fs::read(file))?.ok()?))
        });
    let contents: Vec<_> = contents.collect();
    (!contents.is_empty()).then(|| format!("sha256:{}", Key::of(contents)))
}

/// `run`, which exits with 127 if it begins with a script that is not there. Python would say 2, and Node 1.
pub(super) fn script(run: &str) -> String {
    let is_file = |word: &str| word.ends_with(".py") || word.contains('/') && Path::new(word).extension().is_some();
    match launches(run).first().filter(|it| it.is_first && it.is_interpreted && is_file(&it.word)).map(|it| &it.word) {
        Some(file) => format!("[ -e {file} ] || {{ echo '{file}: No such file' >&2; exit 127; }}; {run}"),
        None => run.to_owned(),
    }
}
