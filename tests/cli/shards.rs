//! `orbi plan`, and the shards of `calibrate` and `run` merged by `orbi report`.

use std::fs;

use serde_json::{Value, json};

use crate::scripted::FIX;
use crate::support::{Isolation, Output, Repo};

const RUN: &[&str] = &["run", "--unsealed", "--harness", "h", "-k", "2"];

/// Five tasks in two sets.
fn project() -> Repo {
    let repo = Repo::sample(Isolation::Auto);
    for (name, set) in [("a", "one"), ("b", "one"), ("c", "two"), ("d", "two")] {
        repo.task(name, &format!("base: base\ngood: good\nset: {set}"));
    }
    repo.implementer(&format!("if [ $ORBI_REPEAT = 2 ]; then {FIX}; fi"), "");
    repo
}

fn shard(repo: &Repo, command: &[&str], index: usize, count: usize) {
    let (shard, folder) = (format!("{index}/{count}"), format!("../shards/{index}"));
    repo.orbi(command).args(&["--shard", &shard, "--results", &folder]).run();
}

fn merge(repo: &Repo, args: &[&str]) -> Output {
    repo.ask(&["report", "--results", "../shards"]).args(args).run()
}

/// Without what differs whenever a command is repeated.
fn timeless(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields
                .retain(|key, _| !["id", "date", "seconds", "median_minutes", "cached", "isolation"].contains(&&**key));
            fields.values_mut().for_each(|field| *field = timeless(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = timeless(item.take())),
        _ => {}
    }
    value
}

#[test]
fn four_shards_of_run_merge_into_the_report_of_one_job_and_none_may_be_missing() {
    let repo = project();
    repo.orbi(RUN).run().exits(0);
    let whole = repo.ask(&["report"]).run().exits(0).json();
    assert_eq!((whole["runs"].as_array().unwrap().len(), whole["calibration"].as_array().unwrap().len()), (10, 5));

    [1, 2, 4].into_iter().for_each(|index| shard(&repo, RUN, index, 4));
    merge(&repo, &[]).exits(3).says("A shard is missing: `3/4`");
    shard(&repo, RUN, 3, 4);
    assert_eq!(timeless(merge(&repo, &["--shards", "4"]).exits(0).json()), timeless(whole));

    let files = fs::read_dir(repo.outside("shards/2")).unwrap().map(|entry| entry.unwrap().path());
    let record = files.filter(|path| path.extension() == Some("json".as_ref())).min().unwrap();
    fs::remove_file(record).unwrap();
    merge(&repo, &[]).exits(3).says("A shard is missing records");
}

#[test]
fn four_shards_of_calibrate_merge_into_the_verdict_of_one_job_and_none_may_be_missing() {
    let repo = project();
    let whole = repo.task("weak", "base: good\ngood: good").calibrate().exits(1).json();
    (1..=3).for_each(|index| shard(&repo, &["calibrate"], index, 4));
    merge(&repo, &[]).exits(3).says("A shard is missing: `4/4`");
    shard(&repo, &["calibrate"], 4, 4);
    let merged = merge(&repo, &["--junit", "junit.xml", "--html", "page.html"]).exits(1).json();
    assert_eq!(timeless(merged), timeless(whole));
    assert!(repo.read("junit.xml").contains(r#"tests="6" failures="1" errors="0""#));
    assert!(repo.read("page.html").contains("bad-passes"));
}

#[test]
fn a_shard_of_another_commit_or_configuration_stands_in_for_none() {
    let repo = Repo::sample(Isolation::Auto);
    (1..=2).for_each(|index| shard(&repo, &["calibrate"], index, 2));
    merge(&repo, &[]).exits(0);
    shard(repo.commit("later"), &["calibrate"], 1, 2);
    merge(&repo, &[]).exits(3).says("`2/2`");
    shard(repo.append(".orbi/config.yml", "env: {A: b}\n"), &["calibrate"], 2, 2);
    merge(&repo, &[]).exits(3).says("`1/2`");
}

#[test]
fn a_merge_fails_when_no_shard_arrived() {
    let repo = Repo::for_records();
    fs::create_dir(repo.outside("shards")).unwrap();
    merge(&repo, &["--shards", "2"]).exits(3).says("A shard is missing: `1/2`, `2/2`");
}

#[test]
fn the_plan_keeps_tasks_that_share_a_setup_together() {
    let repo = Repo::sample(Isolation::Auto);
    for (name, setup) in [("a", "one"), ("b", "two"), ("c", "one"), ("fix", "two")] {
        repo.task(name, &format!("base: base\ngood: good\nsetup: {{run: echo {setup}}}"));
    }
    let matrix = json!({"include": [{"shard": "1/2", "index": 1}, {"shard": "2/2", "index": 2}]});
    assert_eq!(repo.orbi(&["plan"]).run().exits(0).json(), matrix);
    for job in repo.ask(&["plan"]).run().json()["jobs"].as_array().unwrap() {
        assert!([json!(["a", "c"]), json!(["b", "fix"])].contains(&job["tasks"]), "{job}");
        let shard = repo.judge("calibrate").args(&["--shard", job["shard"].as_str().unwrap()]).run();
        assert_eq!(json!(shard.task_names()), job["tasks"]);
    }
}

#[test]
fn a_plan_has_no_more_jobs_than_tasks_or_than_a_matrix_may() {
    let repo = Repo::sample(Isolation::Auto);
    let shards = || repo.ask(&["plan", "--shards", "1000"]).run().exits(0).json()["shards"].clone();
    assert_eq!(shards(), 1);
    (0..300).fold(&repo, |repo, number| repo.task(&format!("task-{number}"), "base: base\ngood: good"));
    assert_eq!(shards(), 256);
}
