//! `orbi report`: its figures, what it keeps apart, and its files.

use std::fs;

use serde_json::{Value, json};

use crate::support::study::{LIVELY, fields};
use crate::support::{Repo, only_code_is_lively};

fn report(repo: &Repo, args: &[&str]) -> Value {
    repo.ask(&["report"]).args(args).run().exits(0).json()
}

fn small_study() -> Repo {
    let repo = Repo::for_records();
    let reviewed = json!({"review": "pass", "cost": 0.5, "rounds": 2, "parent": "plain"});
    repo.store_runs("a", "plain", "PFF", json!({})).store_runs("b", "plain", "FFF", json!({}));
    repo.store_runs("a", "reviewed", "PPP", reviewed.clone()).store_runs("b", "reviewed", "PFFV", reviewed);
    repo
}

#[test]
fn each_harness_has_its_figures_and_void_runs_count_in_no_other() {
    let json = report(&small_study(), &[]);
    let [plain, reviewed] = [0, 1].map(|at| &json["sets"][0]["harnesses"][at]);
    assert_eq!(fields(plain, "passes runs pass_at_k pass_all_k median_cost"), json!([1, 6, 0.5, 0.0, null]));
    assert_eq!(fields(reviewed, "passes runs void pass_at_k pass_all_k"), json!([4, 6, 1, 1.0, 0.5]));
    assert_eq!(fields(reviewed, "median_tokens median_rounds cost_per_pass"), json!([9700.0, 2.0, 0.75]));
    assert_eq!(fields(reviewed, "reviewed_failures approved_failures"), json!([2, 2]));
    let run = fields(&json["runs"][0], "task harness repeat outcome review rounds seconds");
    assert_eq!((run, &json["version"]), (json!(["a", "plain", 1, "pass", null, 1, 61.2]), &json!(1)));
}

#[test]
fn the_terminal_and_the_job_summary_show_the_same_figures() {
    let repo = small_study();
    let compared = repo.orbi(&["compare", "reviewed"]).run().exits(0).stdout;
    let reported = repo.orbi(&["report", "--markdown", "out.md"]).run().exits(0).stdout;
    insta::assert_snapshot!([compared, reported, repo.read("out.md")].join("\n=====\n"));

    let step = repo.orbi(&["report"]).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", repo.outside("summary"));
    step.run().exits(0);
    assert_eq!(fs::read_to_string(repo.outside("summary")).unwrap(), repo.read("out.md"));
}

#[test]
fn many_passes_of_one_task_leave_a_wide_interval() {
    let json = report(Repo::for_records().store_runs("a", "h", &"P".repeat(30), json!({})), &[]);
    assert!(json["sets"][0]["harnesses"][0]["low"].as_f64().unwrap() < 0.21);
}

#[test]
fn sets_are_pooled_only_when_asked() {
    let repo = Repo::for_records();
    repo.config("sets: {old: tuning, new: held-out}");
    repo.store_set("old", 2, "h", "P", json!({})).store_set("new", 3, "h", "F", json!({}));
    let sets = |args: &[&str]| -> Value {
        let json = report(&repo, args);
        let sets = json["sets"].as_array().unwrap().iter();
        sets.map(|set| json!([set["name"], set["use"], set["harnesses"][0]["runs"]])).collect()
    };
    assert_eq!(sets(&[]), json!([["new", "held-out", 3], ["old", "tuning", 2]]));
    assert_eq!(sets(&["--set", "new"]), json!([["new", "held-out", 3]]));
    assert_eq!(sets(&["--pool"]), json!([["(pooled)", "tuning", 5]]));
    repo.orbi(&["report", "--set", "nwe"]).run().exits(2).says("`new`");
}

#[test]
fn runs_of_another_grader_task_or_harness_are_never_mixed_in() {
    for digest in ["grader", "task", "harness"] {
        let repo = Repo::for_records();
        let earlier = "2027-01-01T00:00:00Z";
        let old = json!({"digests": {digest: "old"}, "started": earlier, "updated": earlier});
        let json = report(repo.store_runs("a", "h", "PPP", old).store_runs("a", "h", "F", json!({})), &[]);
        assert_eq!(fields(&json["sets"][0]["harnesses"][0], "passes runs"), json!([0, 1]), "{digest}");
        assert!(json["warnings"][0].as_str().unwrap().contains("an earlier version"), "{digest}");
        assert_eq!(json["history"].as_array().unwrap().len(), if digest == "harness" { 2 } else { 1 });
    }
}

#[test]
fn a_test_that_every_candidate_fails_is_listed() {
    let repo = Repo::for_records();
    repo.store_runs("a", "one", "F", json!({"failed": ["unfair", "hard"]}));
    repo.store_runs("a", "two", "FV", json!({"failed": ["unfair"]}));
    repo.store_runs("b", "one", "F", json!({"failed": ["hard"]})).store_runs("b", "two", "P", json!({}));
    assert_eq!(report(&repo, &[])["always_failing"], json!([{"task": "a", "candidates": 2, "tests": ["unfair"]}]));
}

#[test]
fn a_decision_stands_only_until_its_arms_have_new_runs() {
    let repo = small_study();
    repo.orbi(&["compare", "reviewed"]).run().exits(0);
    repo.orbi(&["report"]).run().says("Undecided");
    repo.store_runs("c", "plain", "P", json!({"updated": "2027-01-03T00:00:00Z"}));
    repo.orbi(&["report", "--html", "page.html"]).run().never_says("Undecided");
    assert!(repo.read("page.html").split_once(r#"id="history""#).unwrap().1.contains("Undecided"));
}

#[test]
fn what_users_wrote_stays_text_in_every_format() {
    let repo = Repo::for_records();
    repo.store_lively_runs().orbi(&["compare", LIVELY]).run().exits(0).says("onerror").never_says("\x1b");
    let files = ["report", "--html", "out/page.html", "--markdown", "out/page.md", "--csv", "out/page.csv"];
    repo.orbi(&files).run().exits(0).says("onerror").never_says("\x1b");

    let html = repo.read("out/page.html");
    assert!(html.contains("&lt;img src=x") && !html.contains("<img") && !html.contains("<script"));

    let markdown = repo.read("out/page.md");
    assert!(only_code_is_lively(&markdown).concat().contains("\"|@team"), "{markdown}");

    let rows = csv::Reader::from_path(repo.dir().join("out/page.csv")).unwrap().into_records();
    let rows: Vec<_> = rows.map(Result::unwrap).collect();
    assert!(rows.len() == 2 && rows[0][0].starts_with("'=1+1 <img") && rows[0][1] == rows[0][0], "{rows:?}");
}

#[test]
fn a_link_among_the_results_never_puts_a_file_on_the_page() {
    let repo = Repo::for_records();
    repo.store_runs("a", "h", "P", json!({"id": "run"})).write("private", "private");
    let patch = ".orbi/results/run.files/patch.diff";
    repo.remove(patch).symlink(patch, repo.dir().join("private"));
    repo.orbi(&["report", "--html", "page.html"]).run().exits(3).says("is a link");
}

#[test]
fn missing_or_damaged_results_are_bad_usage() {
    let repo = Repo::for_records();
    repo.orbi(&["report"]).run().exits(2).says("there are no results");
    repo.orbi(&["report", "--results", "nowhere"]).run().exits(2).says("there is no folder nowhere");
    repo.store_runs("a", "h", "P", json!({})).write(".orbi/results/cut.json", r#"{"version": 1, "id": "#);
    repo.orbi(&["report"]).run().exits(2).says("cut.json is not a whole record");
}

#[test]
fn the_demo_runs_a_study_that_says_it_is_scripted_and_writes_its_page() {
    let repo = Repo::for_records();
    let json = repo.ask(&["demo", "study"]).run().exits(0).json();
    let decision = |b: &str| {
        let mut experiments = json["experiments"].as_array().unwrap().iter();
        experiments.find(|experiment| experiment["b"]["harness"] == b).unwrap()["decision"].clone()
    };
    assert_eq!([decision("scripted-review"), decision("scripted-long")], ["adopt", "undecided"]);
    assert!(json["always_failing"].as_array().unwrap().iter().any(|it| it["task"] == "percent"));
    assert!(json["runs"].as_array().unwrap().iter().all(|run| run["cost"].as_f64() > Some(0.0)));
    assert!(repo.read("orbi-study.html").contains("These agents are scripts"));
}
