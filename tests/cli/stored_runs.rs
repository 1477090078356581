//! What becomes of stored runs when `.orbi/` or an agent's script changes, and where such a script can live.

use serde_json::{Value, json};

use crate::scripted::{APPROVE, FIX, command, course};
use crate::support::study::fields;
use crate::support::{Isolation, Repo, in_both_modes, in_layers};

fn sample() -> Repo {
    Repo::sample(Isolation::Auto)
}

fn reported(repo: &Repo) -> Value {
    repo.ask(&["report"]).run().exits(0).json()
}

fn passes(repo: &Repo) -> Value {
    fields(&reported(repo)["sets"][0]["harnesses"][0], "passes runs")
}

#[test]
fn a_harness_that_is_reverted_is_the_current_one_again() {
    let repo = sample();
    repo.harness("idle", &format!("implement: {}", command("true"))).run_harness("idle").run().exits(0);
    repo.implementer(FIX, "").run_once();
    repo.implementer("echo worse", "").run_once();
    let compare = || repo.ask(&["compare", "idle", "h"]).run().exits(0).says("other versions of these harnesses");
    assert_eq!(compare().json()["delta"], 0.0);
    repo.implementer(FIX, "");
    assert_eq!((passes(&repo), &compare().json()["delta"]), (json!([1, 1]), &json!(1.0)));
    repo.implementer("echo untried", "");
    compare().says("from before an edit to");
}

#[test]
fn an_issue_that_is_reverted_is_the_current_one_again() {
    let repo = sample();
    repo.implementer(&format!("if grep -q xyzzy $ORBI_PROMPT; then {FIX}; fi"), "");
    let issue = |text: &str| repo.write(".orbi/tasks/fix.yml", format!("issue: {text}\nbase: base\ngood: good"));
    issue("xyzzy").run_once();
    assert_eq!(issue("plugh").run_once()["outcome"], "fail");
    assert_eq!(passes(issue("xyzzy")), json!([1, 1]));
}

#[test]
fn a_program_on_path_counts_in_the_digest_and_the_last_run_names_its_version() {
    let repo = sample();
    let path = format!("{}:{}", repo.outside("home/bin").display(), std::env::var("PATH").unwrap());
    let run = |script: &str| {
        repo.write_executable("../home/bin/own-agent", &format!("#!/bin/sh\n{script}\n"));
        repo.orbi(&["run", "--unsealed", "--harness", "h"]).env("PATH", &path).run().exits(0)
    };
    repo.implementer("cd . && own-agent", "");
    run(FIX).says("1 of 1").says("  new\n");
    run("true").says("0 of 1").says("  new\n");
    run(FIX).says("1 of 1").says("  stored\n");
    assert_eq!(passes(&repo), json!([1, 1]));
}

#[test]
fn a_task_that_moves_to_another_set_takes_its_stored_runs_along() {
    let repo = sample();
    repo.implementer(FIX, "").run_once();
    assert_eq!(reported(repo.declare("set: fresh"))["sets"][0]["name"], "fresh");
    assert_eq!(repo.run_once()["set"], "fresh");
}

#[test]
fn a_command_that_cannot_be_started_voids_the_run_in_every_role() {
    let repo = sample();
    for script in ["./absent.sh", "./code.sh", "python3 ./absent.py"] {
        let run = repo.implementer(script, "").run_harness("h").run().exits(3).only_run();
        let reason = run["reason"].as_str().unwrap();
        let (cause, transcript) = reason.split_once("\nIts transcript is ").unwrap();
        assert!(
            cause.contains(script.rsplit(' ').next().unwrap()) && repo.dir().join(transcript).is_file(),
            "{reason}"
        );
    }
    for role in ["review", "enrich", "guard: true\ntester"] {
        repo.implementer(FIX, &format!("{role}: {}", command("./absent.sh")));
        assert_eq!(fields(&repo.run_harness("h").run().exits(3).only_run(), "outcome stop"), json!(["void", "runner"]));
    }
    let run = repo.implementer(&format!("{FIX}; ./absent.sh"), "").run_once();
    assert_eq!(course(&run), json!(["pass", null, 1, "agent"]));
}

#[test]
fn scripts_beside_a_harness_run_and_count_in_its_digest() {
    in_both_modes(|isolation| {
        let repo = Repo::sample(isolation);
        repo.write(".orbi/harnesses/review.sh", APPROVE).write(".orbi/fix.sh", r#". "$ORBI_FILES/lib/part.sh""#);
        let steps = "implement: {agent: command, run: bash .orbi/fix.sh, files: [lib]}\n\
                     review: {agent: command, run: ./review.sh}";
        repo.harness("h", steps).write(".orbi/harnesses/lib/part.sh", FIX);
        assert_eq!(course(&repo.run_once()), json!(["pass", "pass", 1, "done"]));
        assert_eq!(repo.write(".orbi/harnesses/lib/part.sh", "true").run_once()["outcome"], "fail");
        assert_eq!(repo.write(".orbi/fix.sh", FIX).run_once()["outcome"], "pass");
    });
}

#[test]
fn an_agent_can_only_read_its_files_and_gets_no_task_among_them() {
    in_layers(|isolation| {
        let repo = Repo::sample(isolation);
        let script = format!(r#"[ "$(ls -A $ORBI_FILES)" = own.sh ] && ! touch $ORBI_FILES/own.sh && {FIX}"#);
        assert_eq!(
            repo.write(".orbi/harnesses/own.sh", script).implementer("./own.sh", "").run_once()["outcome"],
            "pass"
        );
        repo.symlink(".orbi/harnesses/link", "../tasks");
        for path in ["../tasks/fix.yml", "..", "../../code.sh", "link"] {
            repo.harness("h", &format!("implement: {{agent: command, run: ls, files: ['{path}']}}"));
            repo.orbi(&["validate"]).run().exits(2).says("cannot be given to an agent");
        }
    });
}
