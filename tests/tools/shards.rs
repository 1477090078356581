//! The reusable workflow under `act`: plan, a matrix of shards, and the merge.

use std::fs;

use serde_json::json;

use crate::act::GitHub;
use crate::support::{BINARY, Isolation, Repo};

/// Three tasks, a harness that fails them and one that passes them.
fn project() -> Repo {
    let repo = Repo::new(Isolation::Auto);
    repo.write("tests/run.sh", "test -e fixed\n").commit("base").write("fixed", "").commit("good");
    repo.config(
        "calibration: {repeat: 1, probes: off}\ngrader: {hidden: ['tests/**'], checks: [{run: sh tests/run.sh}]}",
    );
    ["a", "b", "c"].iter().fold(&repo, |repo, name| repo.task(name, "base: base\ngood: good"));
    repo.write(".orbi/harnesses/idle.yml", "implement: {agent: command, run: touch other}");
    repo.write(".orbi/harnesses/able.yml", "implement: {agent: command, run: touch fixed}").commit_config();
    repo
}

/// A file of the merged report.
fn reported(github: &GitHub, name: &str) -> String {
    let mut artifacts = fs::read_dir(github.artifacts()).unwrap().map(|entry| entry.unwrap().path());
    fs::read_to_string(artifacts.find(|it| it.to_str().unwrap().ends_with("-report")).unwrap().join(name)).unwrap()
}

#[test]
fn a_study_is_split_merged_compared_and_published() {
    let (github, origin) = (GitHub::new(), project());
    let inputs = json!({
        "command": "run", "args": "--unsealed --harness idle able", "shards": 2, "compare": "idle able",
        "publish": true, "binary": BINARY,
    });
    github.call_shards(&origin, inputs).green();
    let page = reported(&github, "report.html");
    assert!(page.contains("6 runs of 2 harnesses on 3 tasks") && page.contains("Undecided"));
    let published = origin.clone_with(&[]).ask(&["report"]).run().exits(0).json();
    assert_eq!(["runs", "experiments"].map(|key| published[key].as_array().unwrap().len()), [6, 1]);
}

#[test]
fn a_shard_that_never_ran_fails_the_merge() {
    let (github, origin) = (GitHub::new(), project());
    let only_one_starts = format!("mkdir '{}'", origin.outside("started").display());
    let job = github.call_shards(&origin, json!({"shards": 2, "prepare": only_one_starts, "binary": BINARY})).red();
    job.log.says("A shard is missing");
}
