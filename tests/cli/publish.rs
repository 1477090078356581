//! `orbi publish`, and reading its branch.

use serde_json::{Value, json};

use crate::support::{Isolation, Repo};

fn origin() -> Repo {
    let origin = Repo::new(Isolation::Auto);
    origin.commit("first");
    origin
}

fn job(origin: &Repo) -> Repo {
    origin.clone_with(&["--depth=1"])
}

fn published(origin: &Repo) -> Value {
    job(origin).ask(&["report"]).run().exits(0).json()
}

#[test]
fn jobs_that_publish_at_once_lose_nothing() {
    let origin = origin();
    let jobs: Vec<_> = (0..6).map(|_| job(&origin)).collect();
    for (number, job) in jobs.iter().enumerate() {
        job.store_runs(&format!("task-{number}"), "h", "PF", json!({}));
    }
    std::thread::scope(|scope| {
        for job in &jobs {
            scope.spawn(|| job.orbi(&["publish"]).run().exits(0));
        }
    });
    assert_eq!(published(&origin)["runs"].as_array().unwrap().len(), 12);
}

#[test]
fn the_branch_gives_the_report_that_the_folder_gave_and_the_checkout_is_untouched() {
    let origin = origin();
    let job = job(&origin);
    job.store_set("set", 2, "a", "PF", json!({})).store_set("set", 2, "b", "PP", json!({}));
    job.orbi(&["compare", "a", "b"]).run().exits(0);
    let (before, refs) = (job.ask(&["report"]).run().json(), job.git(&["for-each-ref"]));
    assert_eq!(job.ask(&["publish"]).run().exits(0).json()["added"], 9);
    assert_eq!((published(&origin), job.git(&["for-each-ref"])), (before.clone(), refs));
    assert_eq!(job.ask(&["report"]).run().json(), before);
    job.orbi(&["publish"]).run().exits(0).says("already");
    assert_eq!(origin.git(&["rev-list", "--count", "orbi-results"]), "1\n");
}

#[test]
fn transcripts_stay_out_of_the_branch_unless_asked_for() {
    let origin = origin();
    let (writer, reader) = (job(&origin), job(&origin));
    writer.store_runs("a", "h", "P", json!({}));
    for (args, has_transcript) in [(&["publish"][..], false), (&["publish", "--transcripts"], true)] {
        writer.orbi(args).run().exits(0);
        reader.orbi(&["report", "--html", "page.html"]).run().exits(0);
        for text in [origin.git(&["log", "--patch", "orbi-results"]), reader.read("page.html")] {
            assert_eq!((text.contains("the patch"), text.contains("the transcript")), (true, has_transcript));
        }
    }
}

#[test]
fn an_older_copy_never_replaces_a_regraded_record() {
    let origin = origin();
    let copies = [("P", "2027-01-02T00:00:00Z"), ("F", "2027-01-03T00:00:00Z"), ("P", "2027-01-02T00:00:00Z")];
    for (outcome, updated) in copies {
        let record = json!({"id": "run", "updated": updated});
        job(&origin).store_runs("a", "h", outcome, record).orbi(&["publish"]).run().exits(0);
    }
    assert_eq!(outcomes(&published(&origin)), ["fail"]);
}

fn outcomes(report: &Value) -> Vec<&Value> {
    report["runs"].as_array().unwrap().iter().map(|run| &run["outcome"]).collect()
}

#[test]
fn a_named_folder_is_read_alone_unless_the_branch_is_asked_for() {
    let origin = origin();
    job(&origin).store_runs("a", "h", "P", json!({})).orbi(&["publish"]).run().exits(0);
    let job = job(&origin);
    let report = || job.ask(&["report", "--results", ".orbi/results"]);
    job.store_runs("b", "h", "F", json!({}));
    assert_eq!(outcomes(&report().run().json()), ["fail"]);
    assert_eq!(outcomes(&report().arg("--branch").run().json()), ["pass", "fail"]);
}

#[test]
fn a_missing_or_refusing_remote_is_an_error_with_its_cure() {
    let origin = origin();
    origin.store_runs("a", "h", "P", json!({})).orbi(&["publish"]).run().exits(2).says("git remote add");
    origin.write_executable(".git/hooks/pre-receive", "#!/bin/sh\nexit 1\n");
    job(&origin).store_runs("a", "h", "P", json!({})).orbi(&["publish"]).run().exits(3).says("contents: write");
}

#[test]
fn a_runs_guard_and_its_table_go_to_the_branch() {
    let origin = origin();
    let job = job(&origin);
    let guard = json!({"folder": "guard", "digest": "0", "reused": false, "classes": [], "believes": {"a": "one"}});
    job.store_runs("a", "h", "P", json!({"id": "run", "guard": guard}));
    let files = [
        ("guard-result.json", "{}"),
        ("guard/data/cut.json", "{"),
        ("guard/guard.yml", "generate: cat\nobserve: cat\noracles: {one: cat}\n"),
    ];
    for (name, content) in files {
        job.write(format!(".orbi/results/run.files/{name}"), content);
    }
    job.orbi(&["publish"]).run().exits(0);
    let listed = origin.git(&["ls-tree", "-r", "--name-only", "orbi-results"]);
    assert!(files.iter().all(|(name, _)| listed.contains(&format!("/run.files/{name}\n"))), "{listed}");
    assert_eq!(outcomes(&published(&origin)), ["pass"]);
}

#[test]
fn odd_names_reach_the_branch_as_they_are() {
    let origin = origin();
    let (job, id) = (job(&origin), "a \"b\" é\nD x");
    job.store_runs("a", "h", "P", json!({"id": id})).orbi(&["publish"]).run().exits(0);
    assert!(origin.git(&["ls-tree", "-rz", "--name-only", "orbi-results"]).contains(&format!("/{id}.json\0")));
    job.orbi(&["publish"]).run().exits(0).says("already").never_says("damaged");
}
