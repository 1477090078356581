//! Running a trusted tool, such as git, to its end.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// What the command printed. When it fails, the error is what it printed on stderr.
pub fn output_of(command: &mut Command, stdin: &[u8]) -> Result<Vec<u8>> {
    tracing::trace!("running {:?}", command.get_args().collect::<Vec<_>>());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {}; is it installed?", command.get_program().display()))?;
    let mut pipe = child.stdin.take().expect("stdin is piped");
    let output = std::thread::scope(|scope| {
        // A tool that stops reading says why in its exit status.
        scope.spawn(move || pipe.write_all(stdin));
        child.wait_with_output()
    })?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}
