//! `orbi run` as a command: its records, resuming, regrading, shards and outputs.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sample::{CONFIG, FIXED};
use crate::scripted::{APPROVE, FIX, course};
use crate::support::{Isolation, Repo, Server, assert_closed};

fn sample() -> Repo {
    Repo::sample(Isolation::Auto)
}

fn needs(repo: &Repo, repeats: &str) -> Vec<Value> {
    let listed = repo.run_harness("h").args(&["--dry-run", "-k", repeats]).run().exits(0);
    assert_eq!((listed.implementers(), listed.trials()), (0, 0));
    listed.json()["runs"].as_array().unwrap().iter().map(|run| run["need"].clone()).collect()
}

#[test]
fn no_agent_starts_on_a_task_whose_grader_is_not_calibrated() {
    let repo = sample();
    repo.task("weak", "base: good\ngood: good").implementer(FIX, "");
    let output = repo.run_harness("h").run().exits(3);
    assert_eq!((output.implementers(), &output.only_run()["task"]), (1, &json!("fix")));
    assert_eq!(output.codes_of("weak", "problems"), ["bad-passes"]);
    repo.orbi(&["run", "--unsealed", "--harness", "h", "weak"])
        .run()
        .exits(3)
        .says("bad-passes")
        .says("Nothing was scored");
}

#[test]
fn a_record_fits_its_schema_and_names_its_harness() {
    let repo = sample();
    repo.declare("set: narrow").with_reviewer(FIX, APPROVE);
    repo.harness("child", "parent: h\nhypothesis: Less is more.\nprediction: +1\nbudget: {tokens: 50}");
    let run = repo.run_harness("child").run().exits(0).only_run();
    let fields = ["kind", "set", "base", "parent", "hypothesis", "prediction", "budget"].map(|key| &run[key]);
    let budget = json!({"tokens": 50, "minutes": null});
    assert_eq!(json!(fields), json!(["run", "narrow", repo.id("base"), "h", "Less is more.", "+1", budget]));

    let mut schemas = boon::Schemas::new();
    let schema =
        boon::Compiler::new().compile(concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/record.schema.json"), &mut schemas);
    schemas.validate(&repo.stored_records()[0], schema.unwrap()).unwrap();
}

#[test]
fn the_same_command_does_only_what_is_missing() {
    let repo = sample();
    repo.implementer(&format!("if [ $ORBI_REPEAT = 2 ]; then {FIX}; fi"), "");
    assert_eq!(needs(&repo, "1"), ["run"]);
    assert!(!repo.dir().join(".orbi/results").exists());
    let first = repo.run_once();
    assert_eq!(needs(&repo, "2"), ["done", "run"]);
    let more = repo.run_harness("h").args(&["-k", "2"]).run().exits(0);
    assert_eq!((more.implementers(), &more.json()["runs"][0]), (1, &first));
    assert_eq!(more.json()["runs"][1]["outcome"], "pass");

    repo.append(".orbi/harnesses/h.yml", "hypothesis: Notes change no run.\n");
    assert_eq!(needs(&repo, "2"), ["done", "done"]);
    repo.write(".orbi/tasks/fix.yml", "issue: Another text.\nbase: base\ngood: good");
    assert_eq!(needs(&repo, "1"), ["run"]);
}

/// Starts two repeats, one at a time, and kills orbi when a script greets `server`.
fn kill_at_greeting(repo: &Repo, server: &Server) {
    let mut orbi = repo.run_harness("h").args(&["-k", "2", "-j", "1"]).command.stderr(Stdio::null()).spawn().unwrap();
    let connection = server.greeted();
    orbi.kill().unwrap();
    orbi.wait().unwrap();
    assert_closed(connection);
}

#[test]
fn after_a_kill_the_run_that_was_cut_off_is_made_again() {
    let (repo, server) = (sample(), Server::start());
    let wait = format!("if [ $ORBI_REPEAT = 2 ] && {}; then echo >&3; sleep 1000; fi; {FIX}", server.connect());
    repo.harness("h", &format!("implement: {}", json!({"agent": "command", "run": wait, "network": true})));
    kill_at_greeting(&repo, &server);
    drop(server);
    assert_eq!(needs(&repo, "2"), ["done", "run"]);

    let resumed = repo.run_harness("h").args(&["-k", "2"]).run().exits(0);
    let run = &resumed.json()["runs"][1];
    assert_eq!((resumed.implementers(), &run["outcome"]), (1, &json!("pass")));
    assert_eq!(run["voided"][0]["reason"], "orbi was stopped before the run ended");
    assert_eq!(repo.stored_records().len(), 2);
}

#[test]
fn a_run_that_another_orbi_is_making_is_left_to_it() {
    let (repo, server) = (sample(), Server::start());
    let wait = format!("if {}; then echo >&3; read <&3 || touch slow; else {FIX}; fi", server.connect());
    repo.harness("h", &format!("implement: {}", json!({"agent": "command", "run": wait, "network": true})));
    let mut first = repo.run_harness("h").command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let connection = server.greeted();
    drop(server);
    let second = repo.run_once();
    drop(connection);
    assert!(first.wait().unwrap().success());
    assert_eq!((&second["voided"], repo.stored_records().len()), (&json!([]), 2));
    assert!(repo.file_of(&second, "patch.diff").contains("+pass old; pass new"));
}

#[test]
fn after_a_kill_during_scoring_the_work_is_only_graded() {
    let (repo, server) = (sample(), Server::start());
    let check = format!("if [ -e mine ] && {}; then echo >&3; sleep 1000; fi; bash tests/run.sh", server.connect());
    repo.declare(&format!("grader: {}", json!({"network": true, "checks": [{"run": check, "report": "tap"}]})));
    kill_at_greeting(repo.implementer(&format!("{FIX}; touch mine"), ""), &server);
    drop(server);
    let resumed = repo.run_harness("h").run().exits(0);
    assert_eq!((resumed.implementers(), course(&resumed.only_run())), (0, json!(["pass", null, 1, "done"])));
}

#[test]
fn a_changed_grader_regrades_stored_patches_and_starts_no_agent() {
    let repo = sample();
    let before = repo.implementer(&format!(r"{FIX}; printf '\0' > binary"), "").run_once();
    repo.write("strict", "").commit_code("stricter", FIXED).task("fix", "base: base\ngood: stricter");
    repo.config(&CONFIG.replace("tap}]", "tap}, {run: '[ -e strict ]'}]"));
    assert_eq!(needs(&repo, "1"), ["regrade"]);

    let output = repo.run_harness("h").run().exits(0);
    let after = output.only_run();
    assert_eq!((output.implementers(), &before["outcome"], &after["outcome"]), (0, &json!("pass"), &json!("fail")));
    assert_ne!(before["digests"]["grader"], after["digests"]["grader"]);
    assert_eq!((&before["id"], repo.stored_records()), (&after["id"], vec![after.clone()]));
}

#[test]
fn a_run_that_cannot_be_scored_is_void_and_keeps_its_patch() {
    let repo = sample();
    repo.implementer("echo 'exit 127' > code.sh", "");
    let run = repo.run_harness("h").run().exits(3).only_run();
    assert_eq!((&run["outcome"], needs(&repo, "1")), (&json!("void"), vec![json!("regrade")]));
}

#[test]
fn shards_split_the_tasks_and_merge_by_copying() {
    let repo = sample();
    repo.task("second", "base: base\ngood: good").implementer(FIX, "");
    for (shard, folder) in [("1/2", "all/one"), ("2/2", "all/two")] {
        let run = repo.run_harness("h").args(&["--shard", shard, "--results"]).arg(repo.outside(folder)).run();
        assert_eq!(run.exits(0).implementers(), 1);
    }
    let merged = repo.run_harness("h").arg("--results").arg(repo.outside("all")).run().exits(0);
    assert_eq!((merged.implementers(), merged.json()["runs"].as_array().unwrap().len()), (0, 2));
}

#[test]
fn a_workflow_gets_passes_tokens_and_cost() {
    let repo = sample();
    repo.implementer(&format!("if [ $ORBI_REPEAT = 2 ]; then {FIX}; fi"), "");
    let (outputs, summary) = (repo.outside("outputs"), repo.outside("summary"));
    let run = repo.orbi(&["run", "--unsealed", "--harness", "h", "-k", "2"]).env("GITHUB_ACTIONS", "true");
    let run = run
        .env("GITHUB_OUTPUT", &outputs)
        .env("GITHUB_STEP_SUMMARY", &summary)
        .env("RUNNER_TEMP", repo.outside("home"));
    run.run().exits(0).says("1 of 2 scored runs passed");
    let outputs = fs::read_to_string(outputs).unwrap();
    assert!(
        outputs.starts_with("ok=true\n") && outputs.contains("runs=2\npasses=1\nvoid=0\ntokens=0\ncost=0.0000\n"),
        "{outputs}"
    );
    assert!(fs::read_to_string(summary).unwrap().contains("| `fix` | `h` | 2 | pass |"));
}

#[test]
fn a_harness_that_cannot_be_had_is_bad_usage() {
    let repo = sample();
    repo.run_harness("reviewd").run().exits(2).says("Did you mean `reviewed`?");
    repo.run_harness("plain").run().exits(2).says("has no agent");
    repo.harness("h", "parent: plian").orbi(&["validate"]).run().exits(2).says("Did you mean `plain`?");
}
