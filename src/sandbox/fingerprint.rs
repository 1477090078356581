//! A digest of everything on this machine that can change a trial: orbi, toolchains, variables, settings.
//!
//! It rests on contents, not on paths or times, so that two runners from one image agree on it.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::host::Host;
use super::variables;

/// A program this large is known by its size and its two ends, which hold the linker's build id.
const LARGE: u64 = 64 * 1024;
const END: u64 = 4096;
/// A fresh runner has read none of its programs yet, so the wait is for its disk.
const READERS: usize = 8;

/// Version managers put the same shim on PATH whichever version it leads to: the variable that
/// names their folder, its default in HOME, the file that selects a version, and where versions are.
const VERSION_MANAGERS: &[(&str, &str, &str, &str)] = &[
    ("RUSTUP_HOME", ".rustup", "settings.toml", "toolchains"),
    ("PYENV_ROOT", ".pyenv", "version", "versions"),
    ("RBENV_ROOT", ".rbenv", "version", "versions"),
    ("NVM_DIR", ".nvm", "alias/default", "versions/node"),
    ("VOLTA_HOME", ".volta", "tools/user/platform.json", "tools/image/node"),
];

impl Host {
    /// `memo` is a file that spares reading the programs again while none of them has been touched.
    pub fn fingerprint(&self, memo: &Path) -> String {
        let mut program_folders = self.path.clone();
        let mut files: Vec<PathBuf> = Vec::new();
        for &(variable, default, selection, versions) in VERSION_MANAGERS {
            let root = std::env::var_os(variable).map_or_else(|| self.home.join(default), PathBuf::from);
            files.push(root.join(selection));
            program_folders.extend(listing(&root.join(versions)).iter().map(|version| version.join("bin")));
        }
        let mut seen = std::collections::HashSet::new();
        program_folders.retain(|folder| folder.canonicalize().is_ok_and(|real| seen.insert(real)));
        files.extend(program_folders.iter().flat_map(|folder| listing(folder)));
        files.extend(std::env::current_exe());

        let mut digest = Sha256::new();
        digest.update(contents_digest(&files, memo));
        for package in program_folders.iter().filter_map(|folder| folder.parent()).flat_map(installed_packages) {
            digest.update(package.file_name().unwrap_or_default().as_encoded_bytes());
        }
        let user = rustix::process::geteuid().as_raw();
        digest.update(format!("{:?}", (variables::inherited(), self.settings(), user, std::env::consts::ARCH)));
        hex::encode(digest.finalize())
    }
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}

/// A Python package's metadata folder has its version in its name.
fn installed_packages(prefix: &Path) -> Vec<PathBuf> {
    let lib = prefix.join("lib");
    let pythons = listing(&lib)
        .into_iter()
        .filter(|folder| folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python")));
    let folders = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
    let packages = folders.chain([lib.join("node_modules")]).flat_map(|folder| listing(&folder));
    packages.filter(|package| !package.ends_with("__pycache__")).collect()
}

fn contents_digest(files: &[PathBuf], memo: &Path) -> String {
    let files: Vec<_> =
        files.iter().filter_map(|path| Some((path, path.metadata().ok().filter(|file| file.is_file())?))).collect();
    let mut untouched = Sha256::new();
    for (path, file) in &files {
        untouched.update(path.as_os_str().as_encoded_bytes());
        untouched.update(
            [file.ino() as i64, file.size() as i64, file.ctime(), file.ctime_nsec()]
                .map(i64::to_le_bytes)
                .as_flattened(),
        );
    }
    let untouched = hex::encode(untouched.finalize());
    let remembered = fs::read_to_string(memo).unwrap_or_default();
    if let Some(digest) = remembered.strip_prefix(&untouched).filter(|digest| digest.len() == untouched.len()) {
        return digest.to_owned();
    }

    let of_share = |share: &[(&PathBuf, fs::Metadata)]| {
        let mut contents = Sha256::new();
        for (path, file) in share {
            contents.update(path.file_name().unwrap_or_default().as_encoded_bytes());
            contents.update(file.size().to_le_bytes());
            contents.update(sample(path, file.size()).unwrap_or_default());
        }
        contents.finalize()
    };
    let shares = std::thread::scope(|scope| {
        let shares = files.chunks(files.len() / READERS + 1);
        let readers: Vec<_> = shares.map(|share| scope.spawn(|| of_share(share))).collect();
        readers.into_iter().flat_map(|reader| reader.join().expect("no reader panics")).collect::<Vec<_>>()
    });
    let contents = hex::encode(Sha256::digest(shares));
    if let Err(error) = fs::write(memo, untouched + &contents) {
        tracing::debug!("cannot write {}: {error}", memo.display());
    }
    contents
}

fn sample(path: &Path, size: u64) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(END).read_to_end(&mut bytes)?;
    // A script has no build id, so all of it counts.
    if size > LARGE && !bytes.starts_with(b"#!") {
        file.seek(SeekFrom::Start(size - END))?;
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
