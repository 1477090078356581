//! Runs a copy of the action under `act`, with a folder in place of GitHub's cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::delivery::Project;
use crate::support::github::{FakeGitHub, TOKEN};
use crate::support::{Isolation, Output, Repo};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// One repository's view of GitHub: the action that its workflow uses, and the cache that its jobs share.
pub struct GitHub {
    pub action: Repo,
}

/// A finished job. Its files are the ones that [`LAST_STEP`] kept.
pub struct Job {
    pub log: Output,
    checkout: Repo,
}

const LAST_STEP: &str = r#"echo "$OUTPUTS" >"$KEPT/outputs"; env >"$KEPT/env"
if [[ -n $REPORT ]]; then cp "$REPORT" "$KEPT/report"; fi"#;

impl GitHub {
    pub fn new() -> Self {
        let action = Repo::without_git(Isolation::Auto);
        let source = ["action.yml", ".github"].map(|name| Path::new(ROOT).join(name));
        Output::of(action.command("cp").arg("-R").args(source).arg(".")).exits(0);
        action.write(".github/releases.txt", "");
        fs::create_dir(action.outside("store")).unwrap();
        Self { action }
    }

    /// Runs a job with the step and these inputs, in a new depth-1 clone of `origin`.
    pub fn job(&self, event: &str, origin: &Repo, inputs: Value) -> Job {
        let checkout = origin.clone_with(&["--depth=1", "--no-tags"]);
        let payload = payload(event, &checkout.id("HEAD"));
        self.run(without_network(&checkout), checkout, (event, payload), inputs)
    }

    /// Runs a job on the test merge of a pull request, fetched as `actions/checkout` does, with `api` for GitHub's.
    pub fn pull_request_job(&self, origin: &Repo, payload: Value, api: &FakeGitHub, inputs: Value) -> Job {
        let checkout = Repo::new(Isolation::Auto);
        checkout.git(&["remote", "add", "origin", &origin.url()]);
        let merge = "refs/pull/1/merge:refs/remotes/pull/1/merge";
        checkout.git(&["fetch", "--quiet", "--no-tags", "--depth=1", "origin", merge]);
        checkout.checkout("FETCH_HEAD");
        // The stand-in listens on this machine's loopback, which a network namespace would hide.
        let mut act = checkout.command("act");
        act.args(api.env().map(|(name, value)| format!("--env={name}={value}")));
        self.run(act, checkout, ("pull_request", payload), inputs)
    }

    fn run(&self, act: Command, checkout: Repo, (event, payload): (&str, Value), inputs: Value) -> Job {
        let kept =
            json!({"OUTPUTS": "${{ toJSON(steps.orbi.outputs) }}", "REPORT": "${{ steps.orbi.outputs.report }}"});
        let workflow = json!({"name": "gate", "on": event, "jobs": {"gate": {"runs-on": "ubuntu-latest", "steps": [
            {"uses": "actions/checkout@v7"},
            {"id": "orbi", "uses": "OWNER/orbi@v0", "with": inputs},
            {"if": "always()", "run": LAST_STEP, "env": kept},
        ]}}});
        self.start(act, checkout, (event, payload), &workflow)
    }

    /// Runs a workflow that calls the reusable one with these inputs.
    pub fn call_shards(&self, origin: &Repo, inputs: Value) -> Job {
        const CALLED: &str = ".github/workflows/shards.yml";
        let (checkout, called) = (origin.clone_with(&["--depth=1"]), self.action.read(CALLED));
        let mut act = without_network(checkout.write(CALLED, &called));
        for name in ["checkout", "upload-artifact", "download-artifact"] {
            let commit = pinned_commit(&called, &format!("actions/{name}"));
            act.arg(format!("--local-repository=actions/{name}@{commit}={ROOT}/testdata/actions/{name}"));
        }
        act.args(["--no-skip-checkout", &format!("--env=ORIGIN={}", origin.url())]);
        act.arg(format!("--env=ACTION_SOURCE={}", self.action.dir().display()));
        act.arg(format!("--env=ARTIFACTS={}", self.artifacts().display()));
        let jobs = json!({"call": {"uses": format!("./{CALLED}"), "with": inputs}});
        let event = ("push", payload("push", &checkout.id("HEAD")));
        self.start(act, checkout, event, &json!({"name": "study", "on": "push", "jobs": jobs}))
    }

    /// Runs a delivering workflow. It has to reach the fake GitHub on loopback, so it gets no namespace.
    pub fn deliver(&self, event: &str, project: &Project, workflow: &Value) -> Output {
        let checkout = project.runner();
        let mut act = checkout.command("act");
        act.args(project.github.env().map(|(name, value)| format!("--env={name}={value}")));
        // `act` wants even the actions of steps that it skips.
        for skipped in ["create-github-app-token@v2", "upload-artifact@v7"] {
            act.arg(format!("--local-repository=actions/{skipped}={ROOT}/testdata/actions/upload-artifact"));
        }
        let payload = payload(event, &checkout.id("HEAD"));
        self.start(act, checkout, (event, payload), workflow).log
    }

    /// Has a folder for each artifact.
    pub fn artifacts(&self) -> PathBuf {
        self.action.outside("artifacts")
    }

    fn start(&self, mut act: Command, checkout: Repo, (event, payload): (&str, Value), workflow: &Value) -> Job {
        fs::write(checkout.outside("workflow.yml"), workflow.to_string()).unwrap();
        fs::write(checkout.outside("event.json"), payload.to_string()).unwrap();

        act.env_remove("ORBI_CACHE_DIR").env("ACT_DISABLE_VERSION_CHECK", "1");
        act.args([event, "--json", "--workflows=../workflow.yml", "--eventpath=../event.json"]);
        act.args(["--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-", "--action-offline-mode"]);
        act.args(["--no-cache-server", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"]);
        act.args([&format!("--secret=GITHUB_TOKEN={TOKEN}"), "--env=RUNNER_ENVIRONMENT=self-hosted"]);
        act.arg(format!("--env=CACHE_STORE={}", self.action.outside("store").display()));
        act.arg(format!("--env=KEPT={}", checkout.outside("").display()));
        act.arg(format!("--local-repository=OWNER/orbi@v0={}", self.action.dir().display()));
        let cache = pinned_commit(&self.action.read("action.yml"), "actions/cache/restore");
        act.arg(format!("--local-repository=actions/cache@{cache}={ROOT}/testdata/actions/cache"));
        Job { log: Output::of(&mut act), checkout }
    }

    /// One of the action's scripts, as a step on Linux would start it.
    pub fn script(&self, name: &str) -> Command {
        let mut script = self.action.command(self.action.dir().join(".github/scripts").join(name).to_str().unwrap());
        script.env("RUNNER_OS", "Linux").env("RUNNER_ARCH", "X64");
        script
    }

    /// The cache entries whose keys have this prefix. Each is a tar file.
    pub fn saved(&self, prefix: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.action.outside("store")).unwrap().map(Result::unwrap);
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
            .map(|entry| entry.path())
            .collect()
    }
}

fn pinned_commit(yaml: &str, action: &str) -> String {
    yaml.split_once(&format!("{action}@")).unwrap().1[..40].to_owned()
}

impl Job {
    pub fn outputs(&self) -> Value {
        serde_json::from_str(&self.kept("outputs")).unwrap()
    }

    /// The file that the output `report` named.
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.kept("report")).unwrap()
    }

    /// The environment of the step after the action.
    pub fn later_environment(&self) -> String {
        self.kept("env")
    }

    /// The workflow commands of one name that the runner obeyed.
    pub fn commands(&self, name: &str) -> Vec<Value> {
        let lines = self.log.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line["command"] == name).collect()
    }

    #[track_caller]
    pub fn green(self) -> Self {
        Self { log: self.log.exits(0), ..self }
    }

    #[track_caller]
    pub fn red(self) -> Self {
        Self { log: self.log.exits(1).says("Job failed"), ..self }
    }

    fn kept(&self, name: &str) -> String {
        fs::read_to_string(self.checkout.outside(name)).unwrap()
    }
}

/// `act` is told to stay offline. A network namespace, where there is one, holds it to that.
fn without_network(checkout: &Repo) -> Command {
    let unshare = |program| {
        let mut unshare = checkout.command("unshare");
        unshare.args(["--map-current-user", "--net", program]);
        unshare
    };
    let works = unshare("true").output().is_ok_and(|output| output.status.success());
    if works { unshare("act") } else { checkout.command("act") }
}

/// An event that changes nothing: `commit` is both its base and its head.
fn payload(event: &str, commit: &str) -> Value {
    let side = |branch: &str| json!({"ref": branch, "sha": commit});
    match event {
        "pull_request" => {
            json!({"number": 1, "pull_request": {"number": 1, "base": side("main"), "head": side("topic")}})
        }
        "issues" => json!({"action": "labeled", "issue": {"number": 1}, "label": {"name": "ai-ready"}}),
        "merge_group" => {
            json!({"merge_group": {"base_ref": "refs/heads/main", "base_sha": commit, "head_sha": commit}})
        }
        _ => json!({"ref": "refs/heads/main", "before": commit, "after": commit}),
    }
}
