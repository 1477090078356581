//! Entering new user, mount, PID, IPC and network namespaces, and giving up all privilege there.

#![allow(unsafe_code)]

use std::os::fd::AsRawFd;

use anyhow::{Context, Result};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{self, Pid, WaitOptions};
use rustix::thread::{self, CapabilitySet, CapabilitySets, UnshareFlags};

use super::confine::Confinement;

/// Returns in a new process, the first of its PID namespace. The caller's process only waits for that one.
pub(super) fn enter(confinement: &Confinement) -> Result<()> {
    let (uid, gid) = (process::geteuid().as_raw(), process::getegid().as_raw());
    let mut flags = UnshareFlags::NEWUSER | UnshareFlags::NEWNS | UnshareFlags::NEWPID | UnshareFlags::NEWIPC;
    flags.set(UnshareFlags::NEWNET, !confinement.host_network);
    // SAFETY: the danger of unshare is in FILES, which is not among the flags.
    unsafe { thread::unshare_unsafe(flags) }.context("cannot create a user namespace")?;
    // The user stays who they are, because permission tests behave differently as root.
    for (file, text) in
        [("setgroups", "deny".to_owned()), ("uid_map", format!("{uid} {uid} 1")), ("gid_map", format!("{gid} {gid} 1"))]
    {
        std::fs::write(format!("/proc/self/{file}"), text).with_context(|| format!("cannot write {file}"))?;
    }
    continue_in_child()?;
    if !confinement.host_network {
        raise_loopback().context("cannot bring up the loopback interface")?;
    }
    super::mounts::build_root(confinement)?;
    drop_privileges().context("cannot drop capabilities")
}

fn continue_in_child() -> Result<()> {
    // SAFETY: a supervisor has one thread at this point.
    match unsafe { libc::fork() } {
        0 => Ok(()),
        ..0 => Err(std::io::Error::last_os_error()).context("cannot start a PID namespace"),
        child => {
            process::waitpid(Pid::from_raw(child), WaitOptions::empty())?;
            std::process::exit(0)
        }
    }
}

fn raise_loopback() -> std::io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: ifreq is plain data, for which zero is a valid value.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: SIOCSIFFLAGS reads one ifreq, which outlives the call.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}

fn drop_privileges() -> rustix::io::Result<()> {
    thread::set_no_new_privs(true)?;
    // With an empty bounding set, not even uid 0 regains a capability when it starts a program.
    for bit in 0..u64::BITS {
        match thread::remove_capability_from_bounding_set(CapabilitySet::from_bits_retain(1 << bit)) {
            Err(rustix::io::Errno::INVAL) => break,
            result => result?,
        }
    }
    let none = CapabilitySet::empty();
    thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })
}
