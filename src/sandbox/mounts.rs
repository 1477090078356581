//! Building a sandbox's root from mounts.
//!
//! Every source is opened while the host is in view, and attached only after the host is gone.
//! So a symlink that an earlier command left on the way to a target cannot lead outside.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{CWD, FileType, Mode, OFlags};
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags, MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags,
    UnmountFlags,
};

use super::confine::{Confinement, Layers, Source};

const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/ptmx", "pts/ptmx"),
];
/// These let uid 0 change the host's kernel without any capability.
const KERNEL_CONTROLS: [&str; 5] = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs"];

enum Opened<'a> {
    Mount(OwnedFd),
    Symlink(&'a Path),
}

pub(super) fn build_root(confinement: &Confinement) -> Result<()> {
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .context("cannot change mounts in a user namespace")?;
    let mut opened = basics().context("cannot mount /proc and /dev")?;
    for mount in &confinement.mounts {
        let source = open(&mount.source).with_context(|| format!("cannot mount {}", mount.target.display()))?;
        opened.push((&mount.target, source));
    }
    opened.sort_by_key(|(target, _)| target.components().count());

    attach(&memory()?, &confinement.stage)?;
    std::env::set_current_dir(&confinement.stage)?;
    rustix::process::pivot_root(".", ".").context("cannot change the root folder")?;
    mount::unmount(".", UnmountFlags::DETACH)?;
    std::env::set_current_dir("/")?;

    for (target, source) in opened {
        place(source, target).with_context(|| format!("cannot mount {}", target.display()))?;
    }
    for control in KERNEL_CONTROLS.map(Path::new).into_iter().filter(|control| control.exists()) {
        attach(&read_only(control)?, control)?;
    }
    Ok(mount::mount_remount("/", MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID, "")?)
}

fn basics() -> Result<Vec<(&'static Path, Opened<'static>)>> {
    let mut basics = vec![
        ("/proc", Opened::Mount(filesystem("proc", &[])?)),
        ("/dev/pts", Opened::Mount(filesystem("devpts", &[("ptmxmode", "0666")])?)),
        ("/dev/shm", Opened::Mount(memory()?)),
    ];
    for device in DEVICES.into_iter().filter(|device| Path::new(device).exists()) {
        basics.push((device, Opened::Mount(bind(Path::new(device))?)));
    }
    basics.extend(DEVICE_LINKS.map(|(link, to)| (link, Opened::Symlink(Path::new(to)))));
    Ok(basics.into_iter().map(|(target, source)| (Path::new(target), source)).collect())
}

fn open(source: &Source) -> Result<Opened<'_>> {
    Ok(Opened::Mount(match source {
        Source::ReadOnly(path) => read_only(path)?,
        Source::Writable(path) => bind(path)?,
        Source::Layers(layers) => overlay(layers).context("overlayfs refused")?,
        Source::LayersOrReadOnly(layers) => {
            overlay(layers).or_else(|_| read_only(layers.lower.last().expect("the host's folder is the last layer")))?
        }
        Source::Empty => memory()?,
        Source::Symlink(to) => return Ok(Opened::Symlink(to)),
    }))
}

fn place(source: Opened, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    let mount = match source {
        Opened::Symlink(to) => return Ok(std::os::unix::fs::symlink(to, target)?),
        Opened::Mount(mount) => mount,
    };
    if FileType::from_raw_mode(rustix::fs::fstat(&mount)?.st_mode).is_dir() {
        fs::create_dir_all(target)?;
    } else if !target.exists() {
        fs::File::create(target)?;
    }
    attach(&mount, target)
}

fn attach(mount: &OwnedFd, target: &Path) -> Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_SYMLINKS;
    Ok(mount::move_mount(mount, "", CWD, target, flags)?)
}

fn bind(path: &Path) -> Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
    Ok(mount::open_tree(CWD, path, flags)?)
}

#[allow(unsafe_code)]
fn read_only(path: &Path) -> Result<OwnedFd> {
    let mount = bind(path)?;
    let attributes = libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let flags = libc::AT_EMPTY_PATH | libc::AT_RECURSIVE;
    // SAFETY: the pointers outlive the call, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount.as_raw_fd(),
            c"".as_ptr(),
            flags,
            &attributes,
            size_of_val(&attributes),
        )
    };
    if result == 0 { Ok(mount) } else { Err(std::io::Error::last_os_error().into()) }
}

fn memory() -> Result<OwnedFd> {
    filesystem("tmpfs", &[("mode", "0755")])
}

fn overlay(layers: &Layers) -> Result<OwnedFd> {
    // Named by descriptor, because overlayfs splits paths at commas and colons and limits their length.
    let folders = [&layers.upper, &layers.work].into_iter().chain(&layers.lower);
    let folders: Vec<OwnedFd> = folders
        .map(|folder| rustix::fs::open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()))
        .collect::<Result<_, _>>()?;
    let names: Vec<String> = folders.iter().map(|folder| format!("/proc/self/fd/{}", folder.as_raw_fd())).collect();
    let lower = names[2..].join(":");
    // Without `volatile`, every unmount would sync the whole disk.
    let options =
        [("userxattr", ""), ("volatile", ""), ("upperdir", &names[0]), ("workdir", &names[1]), ("lowerdir", &lower)];
    filesystem("overlay", &options)
}

/// An option with an empty value is a flag.
fn filesystem(kind: &str, options: &[(&str, &str)]) -> Result<OwnedFd> {
    let context = mount::fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for &(key, value) in options {
        match value {
            "" => mount::fsconfig_set_flag(&context, key)?,
            _ => mount::fsconfig_set_string(&context, key, value)?,
        }
    }
    mount::fsconfig_create(&context)?;
    Ok(mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::MOUNT_ATTR_NOSUID)?)
}
