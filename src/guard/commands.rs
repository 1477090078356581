//! Running a guard's commands in a workspace, and choosing which of its files they see.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use crate::config::{GUARD_FILE, Guard, OverlayFile};
use crate::grade::Stage;
use crate::process::{Exit, LogTail, Output, Stream};
use crate::sandbox::{Spec, Variables, Workspace};

/// A command that prints more is ended, so that it cannot fill the memory.
pub const MOST_BYTES: usize = 256 << 20;

/// The guard's files, by their paths in a workspace.
pub fn all_files(guard: &Guard) -> Vec<OverlayFile> {
    placed(guard, |_| true)
}

/// Those that the code under test may come across: not `guard.yml`, `oracles/` or a file that only an oracle names.
pub fn observer_files(guard: &Guard) -> Vec<OverlayFile> {
    placed(guard, |path| {
        let is_oracles = path == GUARD_FILE
            || path.starts_with("oracles/")
            || guard.oracles.iter().any(|oracle| names(&oracle.run.value, path));
        !is_oracles || names(&guard.observe.value, path)
    })
}

fn placed(guard: &Guard, wanted: impl Fn(&str) -> bool) -> Vec<OverlayFile> {
    let folder = Guard::folder_of(&guard.name);
    let place = |file: &OverlayFile| OverlayFile { path: format!("{folder}/{}", file.path), ..file.clone() };
    guard.files.iter().filter(|file| wanted(&file.path)).map(place).collect()
}

fn names(script: &str, path: &str) -> bool {
    let is_in_a_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
    script.match_indices(path).any(|(start, _)| {
        !script[..start].ends_with(is_in_a_name) && !script[start + path.len()..].starts_with(is_in_a_name)
    })
}

/// One start of a command.
pub struct Call<'a> {
    pub script: &'a str,
    pub stdin: &'a [u8],
    pub env: Variables,
    pub network: bool,
    pub limit: Duration,
    /// It is ended after printing nothing for this long.
    pub silence: Duration,
}

impl<'a> Call<'a> {
    pub fn new(script: &'a str, limit: Duration) -> Self {
        Self { script, stdin: &[], env: Variables::new(), network: false, limit, silence: limit }
    }
}

pub struct Printed {
    /// `TimedOut` whenever orbi ended it.
    pub exit: Exit,
    pub stdout: Vec<u8>,
    /// The end of its stderr.
    pub log: String,
    pub took: Duration,
}

/// A workspace with a guard's files in it.
pub struct Station<'a> {
    pub stage: &'a Stage<'a>,
    pub workspace: &'a Workspace,
    pub guard: &'a Guard,
}

impl Station<'_> {
    pub async fn call(&self, call: Call<'_>) -> Result<Printed> {
        let exchange = self.workspace.exchange()?;
        let stdin = exchange.outside.join("inputs");
        std::fs::write(&stdin, call.stdin)?;
        let inside = exchange.inside.join("inputs").display().to_string();
        let mut spec = self.stage.script(&format!("exec <{}; {}", shlex::try_quote(&inside)?, call.script));
        let folder = self.workspace.root().join(Guard::folder_of(&self.guard.name));
        spec.env.extend(call.env.into_iter().chain([("ORBI_GUARD".into(), folder.display().to_string())]));
        let spec = Spec { network: call.network, limit: Some(call.limit), ..spec };

        let (mut stdout, mut log) = (Vec::new(), LogTail::default());
        let (start, flood) = (Instant::now(), Notify::new());
        let heard = Cell::new(start);
        let mut sink = |stream, chunk: &[u8]| match stream {
            Stream::Stderr => log.push(chunk),
            Stream::Stdout if stdout.len() > MOST_BYTES => flood.notify_one(),
            Stream::Stdout => {
                stdout.extend_from_slice(chunk);
                if chunk.contains(&b'\n') {
                    heard.set(Instant::now());
                }
            }
        };
        let silent = async {
            while heard.get().elapsed() < call.silence {
                sleep_until(heard.get() + call.silence).await;
            }
        };
        let stop = pin!(async { _ = futures_util::future::select(pin!(silent), pin!(flood.notified())).await });
        let exit = self.workspace.run(&spec, &exchange, Output::CaptureUntil(&mut sink, stop)).await?;
        crate::sandbox::folders::remove(&stdin)?;
        let exit = if stdout.len() > MOST_BYTES { Exit::TimedOut } else { exit };
        Ok(Printed { exit, stdout, log: self.stage.redact(log.into_text()), took: start.elapsed() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_names_a_file_only_by_its_whole_name() {
        assert!(names(r#"python3 "$ORBI_GUARD/a.py" --all"#, "a.py"));
        assert!(names(r#"cd "$ORBI_GUARD" && node ref/a.js"#, "ref/a.js"));
        assert!(!names(r#"python3 "$ORBI_GUARD/data.py" a.pyi"#, "a.py"));
    }
}
