//! The repository's git remote: a real bare repository, reached as a folder or over HTTP.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bytes::Bytes;
use http_body_util::Full;

use crate::support::sealed;

#[derive(Clone)]
pub struct Remote(pub PathBuf);

impl Remote {
    pub fn create(folder: &Path) -> Self {
        fs::create_dir(folder).unwrap();
        let remote = Self(folder.to_owned());
        remote.git(&["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
        let settings =
            "[uploadpack]\nallowFilter\nallowAnySHA1InWant\n[http]\nreceivepack\n[receive]\nautogc = false\n";
        fs::OpenOptions::new()
            .append(true)
            .open(folder.join("config"))
            .unwrap()
            .write_all(settings.as_bytes())
            .unwrap();
        remote
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.0.display())
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        Some(fs::read_to_string(self.0.join("refs/heads").join(branch)).ok()?.trim().to_owned())
    }

    /// The text of a file, such as `main:code.sh`.
    pub fn file(&self, name: &str) -> Option<String> {
        self.run(&["cat-file", "blob", name], "")
    }

    /// Adds a commit with one file to a ref, as a person's push would.
    pub fn push(&self, branch: &str, path: &str, text: &str) -> String {
        let name = if branch.starts_with("refs/") { branch.to_owned() } else { format!("refs/heads/{branch}") };
        let stream = format!(
            "commit {name}\ncommitter Test <test@example.com> 1700000000 +0000\ndata 5\nEdit\nfrom {name}^0\n\
             M 100644 inline {path}\ndata {}\n{text}\n",
            text.len()
        );
        self.run(&["fast-import", "--quiet"], &stream).expect("the ref exists");
        self.git(&["rev-parse", &name])
    }

    /// The tree of a merge, unless it conflicts.
    pub fn merged_tree(&self, base: &str, head: &str) -> Option<String> {
        self.run(&["merge-tree", "--write-tree", base, head], "")
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run(args, "").unwrap_or_else(|| panic!("git {args:?} failed"))
    }

    /// Answers one request of git's own protocol. `path` is under the repository's address.
    pub(super) fn serve(&self, request: &http::request::Parts, path: &str, body: &[u8]) -> http::Response<Full<Bytes>> {
        let mut backend = self.command(&["http-backend"]);
        backend.env("GIT_PROJECT_ROOT", &self.0).env("GIT_HTTP_EXPORT_ALL", "1").env("PATH_INFO", path);
        backend.env("REQUEST_METHOD", request.method.as_str());
        backend.env("QUERY_STRING", request.uri.query().unwrap_or_default());
        let passed = [
            ("content-type", "CONTENT_TYPE"),
            ("git-protocol", "GIT_PROTOCOL"),
            ("content-encoding", "HTTP_CONTENT_ENCODING"),
        ];
        backend.envs(
            passed.iter().filter_map(|(header, name)| Some((name, request.headers.get(*header)?.to_str().ok()?))),
        );
        let output = feed(backend, body).stdout;
        let end = output.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
        let headers = str::from_utf8(&output[..end]).unwrap().lines().filter_map(|line| line.split_once(": "));
        let response = headers.fold(http::Response::builder(), |response, (name, value)| response.header(name, value));
        response.body(output[end + 4..].to_vec().into()).unwrap()
    }

    fn run(&self, args: &[&str], input: &str) -> Option<String> {
        let output = feed(self.command(args), input.as_bytes());
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim_end().to_owned())
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut git = sealed("git", &self.0);
        git.current_dir(&self.0).args(args);
        git
    }
}

fn feed(mut command: Command, input: &[u8]) -> std::process::Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}
