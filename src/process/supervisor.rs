//! The supervisor's side of a command: start it, wait, and leave no descendant alive.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use rustix::io::{Errno, FdFlags};
use rustix::process::{self, Pid, Signal, WaitOptions};
use serde::de::DeserializeOwned;

use super::{Exit, Job};

/// The first argument that makes orbi a supervisor.
pub const ARGUMENT: &str = "--supervise";
pub(super) const CHANNEL_FD: RawFd = 3;
pub(super) const EXTRA_FD: RawFd = 4;

/// How the command ended, or why it could not be run.
pub(super) type Reply = Result<Exit, String>;

/// Reads a request, lets `prepare` turn it into a job, and runs that. Call it before any thread starts.
pub fn serve<R: DeserializeOwned>(prepare: impl FnOnce(R) -> Result<Job>) -> ExitCode {
    #[allow(unsafe_code)]
    // SAFETY: `launch` passes the socket at this number, and nothing else in this process owns it.
    let channel = unsafe { UnixStream::from_raw_fd(CHANNEL_FD) };
    let outcome = (|| {
        rustix::io::fcntl_setfd(&channel, FdFlags::CLOEXEC)?;
        let mut request = String::new();
        BufReader::new(&channel).read_line(&mut request)?;
        run(&prepare(serde_json::from_str(&request)?)?, channel.try_clone()?)
    })();
    let reply: Reply = outcome.map_err(|error| format!("{error:#}"));
    match (&channel).write_all(&serde_json::to_vec(&reply).expect("a reply is plain data")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

/// The extra file that `launch` was given. Call it once, and only when the request says that there is one.
pub fn take_extra() -> OwnedFd {
    #[allow(unsafe_code)]
    // SAFETY: `launch` passes the file at this number, and nothing else in this process owns it.
    unsafe {
        OwnedFd::from_raw_fd(EXTRA_FD)
    }
}

fn run(job: &Job, mut lifeline: UnixStream) -> Result<Exit> {
    #[cfg(target_os = "linux")]
    {
        // Orphans come to this process, those that called setsid too.
        process::set_child_subreaper(Some(process::getpid()))?;
        // The command has the same uid, and must not reach the socket through ptrace or /proc.
        process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)?;
        // orbi's allocator turns them off, and the command would inherit that.
        let _only_slower = rustix::thread::disable_transparent_huge_pages(false);
    }
    let mut command = Command::new(&job.program);
    command.args(&job.args).current_dir(&job.cwd).env_clear().envs(&job.env);
    if !job.interactive {
        #[allow(unsafe_code)]
        // SAFETY: setsid is one system call, which is safe between fork and exec.
        unsafe {
            command.pre_exec(|| Ok(process::setsid().map(drop)?));
        }
    }
    let child = command
        .spawn()
        .with_context(|| format!("cannot start {} in the folder {}", job.program.display(), job.cwd.display()))?;
    let child = Pid::from_child(&child);
    std::thread::spawn(move || {
        let _closed = lifeline.read(&mut [0]);
        process::kill_process(child, Signal::KILL)
    });

    let status = loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == child => break status,
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    };
    end_descendants(child);
    Ok(status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal)).expect("it has ended"))
}

fn end_descendants(group: Pid) {
    // The end of a PID namespace's first process is the end of all the others.
    if process::getpid().is_init() {
        return;
    }
    let _already_gone = process::kill_process_group(group, Signal::KILL);
    while process::wait(WaitOptions::NOHANG).is_ok() {
        let killed = children().filter(|&child| process::kill_process(child, Signal::KILL).is_ok()).count();
        // What cannot be killed, such as a process that became root, cannot be waited for either.
        if killed == 0 || process::wait(WaitOptions::empty()).is_err() {
            break;
        }
    }
}

/// Empty where there is no /proc.
fn children() -> impl Iterator<Item = Pid> {
    let me = std::process::id().to_string();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (_, after_name) = stat.rsplit_once(')')?;
        (after_name.split_whitespace().nth(1)? == me).then_some(pid)
    })
}
