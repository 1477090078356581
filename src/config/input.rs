//! Reading a file whole, within a limit. `docs/limits.md` states each.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Unusable;

/// How large an input may be.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    mib: u64,
}

impl Limit {
    /// A YAML file, an issue or a prompt.
    pub const TEXT: Self = Self { mib: 4 };
    /// A patch, a folder of files as a whole, or a JSON document.
    pub const DATA: Self = Self { mib: 256 };
    /// A file of rows, or one that a run left.
    pub const BULK: Self = Self { mib: 2048 };

    pub fn admit(self, size: u64) -> io::Result<()> {
        match size > self.mib << 20 {
            true => Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MiB", self.mib))),
            false => Ok(()),
        }
    }

    /// A file that is too large is not read at all, and a pipe only up to the limit.
    pub fn read(self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        self.admit(size)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize)?;
        let mut start = file.take(self.mib << 20);
        start.read_to_end(&mut bytes)?;
        let beyond = if start.limit() == 0 { start.into_inner().read(&mut [0])? } else { 0 };
        self.admit((bytes.len() + beyond) as u64)?;
        Ok(bytes)
    }

    /// A file that the command line names, or stdin for `-`.
    pub fn read_named(self, path: &Path) -> Result<Vec<u8>, Unusable> {
        self.read(if path.as_os_str() == "-" { "/dev/stdin".as_ref() } else { path }).map_err(|error| {
            let advice =
                if error.kind() == io::ErrorKind::FileTooLarge { "Name a smaller one." } else { "Name a file." };
            Unusable::new(format!("cannot read {}: {error}", path.display()), advice)
        })
    }
}

/// Editors on Windows put a byte order mark before UTF-8.
pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
