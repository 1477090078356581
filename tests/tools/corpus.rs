//! Every verdict and count of `testdata/corpus`, on real releases and with their own test runners.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::support::{Output, Repo, in_both_modes};

const RECIPES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/corpus");

/// The case's repository, built once for each state of the recipes.
pub fn built(case: &str) -> PathBuf {
    static BUILDING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = BUILDING.lock();
    let mut recipes = Sha256::new();
    for entry in WalkDir::new(RECIPES).sort_by_file_name().into_iter().map(Result::unwrap) {
        recipes.update(entry.file_name().as_encoded_bytes());
        if entry.file_type().is_file() {
            recipes.update(fs::read(entry.path()).unwrap());
        }
    }
    let corpus = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("corpus-{}", hex::encode(recipes.finalize())));
    if !corpus.join(case).exists() {
        Output::of(Command::new(format!("{RECIPES}/make")).arg(&corpus).arg(case)).exits(0);
    }
    corpus.join(case)
}

fn expected(case: &str) -> Map<String, Value> {
    let all: Value = serde_json::from_slice(&fs::read(format!("{RECIPES}/expected.json")).unwrap()).unwrap();
    all[case].as_object().unwrap().clone()
}

/// A task of orbi's JSON in the form of `expected.json`, after checking that its verdicts agree with its counts.
fn found(task: &Value) -> (String, Value) {
    let mut problems: Vec<_> = task["problems"].as_array().unwrap().iter().map(|problem| &problem["code"]).collect();
    problems.dedup();
    assert_eq!(task["calibrated"], problems.is_empty());
    let mut failing = Map::new();
    for row in task["revisions"].as_array().unwrap() {
        let count = row["failed"].as_array().unwrap().len();
        assert_eq!(row["outcome"], if count == 0 { "pass" } else { "fail" }, "{row}");
        failing.insert(row["name"].as_str().unwrap().to_owned(), count.into());
    }
    (task["name"].as_str().unwrap().to_owned(), json!({"problems": problems, "failing": failing}))
}

fn calibrates_as_expected(case: &str) {
    let (origin, expected) = (built(case), expected(case));
    let refused = expected.values().any(|task| task["problems"] != json!([]));
    in_both_modes(|isolation| {
        let repo = Repo::without_git(isolation);
        repo.git(&["clone", "--quiet", origin.to_str().unwrap(), "."]);
        let output = repo.judge("calibrate").args(&["--repeat", "1", "--probes", "off"]).run();
        let tasks: Map<_, _> = output.json()["tasks"].as_array().unwrap().iter().map(found).collect();
        assert_eq!(tasks, expected, "with {isolation:?}");
        output.exits(refused.into());
    });
}

#[test]
fn dotenv() {
    calibrates_as_expected("dotenv");
}

#[test]
fn minimist() {
    calibrates_as_expected("minimist");
}

#[test]
fn pyjwt() {
    calibrates_as_expected("pyjwt");
}

#[test]
fn semver() {
    calibrates_as_expected("semver");
}
