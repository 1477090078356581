//! The parent's side of a supervised command.
//!
//! Each command runs under a second orbi process, its supervisor. One socket carries the request
//! and the reply, and is a lifeline: when it closes, even because orbi was killed, the supervisor
//! ends the command and all its descendants.

use std::os::fd::OwnedFd;
use std::pin::{Pin, pin};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use command_fds::{CommandFdExt, FdMapping};
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::time::timeout;

use super::Exit;
use super::supervisor::{ARGUMENT, CHANNEL_FD, EXTRA_FD, Reply};

/// How long a supervisor gets to end its command.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

type Sink<'a> = &'a mut dyn FnMut(Stream, &[u8]);

pub enum Output<'a> {
    /// The command shares orbi's stdin, stdout and stderr.
    Inherit,
    /// The command reads nothing, and each piece of its output goes here.
    Capture(Sink<'a>),
    /// The same, and the command times out when the future is ready.
    CaptureUntil(Sink<'a>, Pin<&'a mut dyn Future<Output = ()>>),
}

/// Has a supervisor carry out `request`. An error is the supervisor's own, never the command's.
///
/// The supervisor gets `extra` for its own use.
pub async fn launch(
    request: &impl Serialize,
    extra: Option<OwnedFd>,
    limit: Option<Duration>,
    output: Output<'_>,
) -> Result<Exit> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    let mut command = Command::new(own_program()?);
    command.arg0("orbi").arg(ARGUMENT).env_clear();
    let files = [(theirs.into(), CHANNEL_FD)].into_iter().chain(extra.map(|file| (file, EXTRA_FD)));
    command.fd_mappings(files.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd }).collect())?;
    let mut discard = |_, _: &[u8]| {};
    if !matches!(output, Output::Inherit) {
        // In a group of its own, a Ctrl-C reaches the supervisor only through the lifeline.
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    }
    let never = pin!(std::future::pending());
    let (sink, stop): (Sink, Pin<&mut dyn Future<Output = ()>>) = match output {
        Output::Inherit => (&mut discard, never),
        Output::Capture(sink) => (sink, never),
        Output::CaptureUntil(sink, stop) => (sink, stop),
    };
    let mut child = command.spawn().context("cannot start a supervisor process")?;
    drop(command);

    ours.set_nonblocking(true)?;
    let mut channel = UnixStream::from_std(ours)?;
    channel.write_all(&[serde_json::to_vec(request)?, b"\n".to_vec()].concat()).await?;

    let drained = drain(child.stdout.take(), child.stderr.take(), sink);
    let ended = async {
        let mut reply = Vec::new();
        let replied = tokio::select! {
            biased;
            read = timeout(limit.unwrap_or(Duration::MAX), channel.read_to_end(&mut reply)) => read.is_ok(),
            () = stop => false,
        };
        if replied {
            child.wait().await?;
            let reply: Reply = serde_json::from_slice(&reply).context("the command's supervisor was killed")?;
            return reply.map_err(|failure| anyhow!(failure));
        }
        channel.shutdown().await?;
        if timeout(GRACE, child.wait()).await.is_err() {
            child.kill().await?;
        }
        Ok(Exit::TimedOut)
    };
    tokio::pin!(drained, ended);
    tokio::select! {
        read = &mut drained => { read?; ended.await }
        exit = &mut ended => {
            // Only a process that escaped its supervisor can still hold the pipes.
            timeout(GRACE, drained).await.unwrap_or(Ok(()))?;
            exit
        }
    }
}

/// On Linux this is the running program even after its file was replaced.
fn own_program() -> std::io::Result<std::path::PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

async fn drain(
    mut stdout: Option<impl AsyncRead + Unpin>,
    mut stderr: Option<impl AsyncRead + Unpin>,
    sink: Sink<'_>,
) -> std::io::Result<()> {
    let (mut out, mut err) = (vec![0; 64 * 1024], vec![0; 64 * 1024]);
    while stdout.is_some() || stderr.is_some() {
        tokio::select! {
            read = read_open(&mut stdout, &mut out) => sink(Stream::Stdout, &out[..read?]),
            read = read_open(&mut stderr, &mut err) => sink(Stream::Stderr, &err[..read?]),
        }
    }
    Ok(())
}

/// Forgets the pipe at its end, and from then on never returns.
async fn read_open(pipe: &mut Option<impl AsyncRead + Unpin>, buffer: &mut [u8]) -> std::io::Result<usize> {
    let Some(open) = pipe else { return std::future::pending().await };
    let read = open.read(buffer).await?;
    if read == 0 {
        *pipe = None;
    }
    Ok(read)
}
