//! Telling a command that failed for want of disk from one that failed on its code.

use anyhow::{Result, ensure};

use super::Sandbox;

/// With less than this left, any write of the command may have failed.
const AS_GOOD_AS_FULL: u64 = 1 << 20;
/// A command that met a full disk may have removed its files since. With more than this left, its words are a test's.
const MAY_HAVE_BEEN_FULL: u64 = 2 << 30;
/// Some languages start it with a capital.
const COMPLAINT: &str = "o space left on device";

impl Sandbox {
    /// Fails when a command that has just ended says nothing about its code. `log` is the end of its output.
    pub fn require_room(&self, log: &str) -> Result<()> {
        let disk = rustix::fs::statvfs(&self.scratch)?;
        let blocks = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
        let wanted = if log.contains(COMPLAINT) { MAY_HAVE_BEEN_FULL } else { AS_GOOD_AS_FULL };
        // Some file systems report no size, or no count of files.
        let has_blocks = disk.f_blocks == 0 || blocks.saturating_mul(disk.f_frsize) >= wanted;
        let has_files = disk.f_files == 0 || disk.f_ffree > 0;
        ensure!(has_blocks && has_files, "the cache's disk is full; free some space, or pass another `--cache-dir`");
        Ok(())
    }
}
