//! A temporary git repository, with a home and a cache folder beside it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Isolation, Orbi, sealed};

pub struct Repo {
    root: TempDir,
    pub isolation: Isolation,
}

impl Repo {
    /// An empty repository on the branch `main`.
    pub fn new(isolation: Isolation) -> Self {
        let repo = Self::without_git(isolation);
        repo.git(&["init", "--quiet", "--initial-branch=main"]);
        repo
    }

    /// The same folders, with nothing in the checkout.
    pub fn without_git(isolation: Isolation) -> Self {
        let repo = Self { root: tempfile::Builder::new().prefix("orbi-test-").tempdir().unwrap(), isolation };
        fs::create_dir(repo.dir()).unwrap();
        fs::create_dir(repo.outside("home")).unwrap();
        repo
    }

    /// A clone of this repository, with a cache of its own.
    pub fn clone_with(&self, options: &[&str]) -> Self {
        let clone = Self::without_git(self.isolation);
        clone.git(&[&["clone", "--quiet"], options, &[&self.url(), "."]].concat());
        clone
    }

    /// The root of the checkout.
    pub fn dir(&self) -> PathBuf {
        self.outside("repo")
    }

    /// A path beside the checkout, removed with it.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.outside("cache")
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.dir().display())
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir().join(path)).unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.with_parents(path), content).unwrap();
        self
    }

    pub fn append(&self, path: &str, text: &str) -> &Self {
        self.write(path, self.read(path) + text)
    }

    pub fn write_executable(&self, path: impl AsRef<Path>, content: &str) -> &Self {
        self.write(&path, content);
        fs::set_permissions(self.dir().join(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn symlink(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        symlink(target, self.with_parents(path)).unwrap();
        self
    }

    /// Removes a file or a folder.
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.dir().join(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    /// Writes `.orbi/config.yml`, with its `version` line.
    pub fn config(&self, yaml: &str) -> &Self {
        self.write(".orbi/config.yml", format!("version: 1\n{yaml}\n"))
    }

    /// Writes `.orbi/tasks/<name>.yml`, with its `issue` line.
    pub fn task(&self, name: &str, yaml: &str) -> &Self {
        self.write(format!(".orbi/tasks/{name}.yml"), format!("issue: Mend it.\n{yaml}\n"))
    }

    /// Commits everything but `.orbi/`, which so stays in place across checkouts, and tags the commit.
    pub fn commit(&self, tag: &str) -> &Self {
        self.git(&["add", "--all", "--", ".", ":!.orbi"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", tag]);
        self.git(&["tag", tag]);
        self
    }

    /// Commits everything, `.orbi/` included, without a tag.
    pub fn commit_config(&self) -> &Self {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", "Declare tasks"]);
        self
    }

    pub fn checkout(&self, revision: &str) -> &Self {
        self.git(&["checkout", "--quiet", "--detach", revision]);
        self
    }

    /// The full id of a revision.
    pub fn id(&self, revision: &str) -> String {
        self.git(&["rev-parse", revision]).trim().to_owned()
    }

    pub fn diff(&self, from: &str, to: &str) -> String {
        self.git(&["diff", "--binary", from, to])
    }

    /// Runs git, which must succeed, and gives its stdout.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.command("git").args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Any program, in the checkout and the sealed environment.
    pub fn command(&self, program: &str) -> Command {
        let mut command = sealed(program, &self.outside("home"));
        command.current_dir(self.dir()).env("ORBI_CACHE_DIR", self.cache());
        command
    }

    /// `orbi ARGS`, exactly as given.
    pub fn orbi(&self, args: &[&str]) -> Orbi {
        Orbi::new(self.command(super::BINARY)).args(args)
    }

    /// `orbi ARGS`, which cannot get more than this much memory.
    pub fn orbi_within(&self, mib: u32, args: &[&str]) -> Orbi {
        let capped = format!("ulimit -d {}; exec \"$@\"", mib << 10);
        Orbi::new(self.command("bash")).args(&["-c", &capped, "-", super::BINARY]).args(args)
    }

    /// `orbi -v COMMAND` with JSON output and this repository's isolation.
    pub fn judge(&self, command: &str) -> Orbi {
        self.orbi(&[command, "-v", "--format", "json", "--isolation", self.isolation.as_str()])
    }

    pub fn calibrate(&self) -> super::Output {
        self.judge("calibrate").run()
    }

    /// Scores a candidate, such as `["--rev", "v1"]`, on a task.
    pub fn score(&self, task: &str, candidate: &[&str]) -> super::Output {
        self.judge("score").args(&[task]).args(candidate).run()
    }

    fn with_parents(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.dir().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

impl Repo {
    /// Every record and transcript that `orbi run` has left, as one text.
    pub fn all_results(&self) -> String {
        let entries = walkdir::WalkDir::new(self.dir().join(".orbi/results")).into_iter().map(Result::unwrap);
        entries.filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect()
    }
}
