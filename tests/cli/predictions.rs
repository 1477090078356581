//! `orbi score --predictions` and `orbi export predictions`.

use serde_json::{Value, json};

use crate::scripted::FIX;
use crate::support::{Isolation, Output, Repo};

fn prediction(task: &str, model: &str, patch: impl Into<Value>) -> Value {
    json!({"instance_id": task, "model_name_or_path": model, "model_patch": patch.into()})
}

fn score(repo: &Repo, rows: &[Value]) -> Output {
    repo.write("rows", rows.iter().map(|row| format!("{row}\r\n")).collect::<String>());
    repo.judge("score").args(&["--predictions", "rows"]).run()
}

fn outcomes(output: &Output) -> Vec<String> {
    let describe = |it: &Value| ["task", "model", "outcome"].map(|key| it[key].as_str().unwrap()).join(" ");
    output.json()["predictions"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_prediction_gets_its_own_verdict() {
    let repo = Repo::sample(Isolation::Copy);
    repo.commit_code("worse", "fail old; pass new").task("idle", "base: base\ngood: good");
    let right = prediction("fix", "right", repo.diff("base", "good").trim_end());
    let rows = [
        right.clone(),
        prediction("fix", "wrong", repo.diff("base", "worse")),
        prediction("fix", "empty", ""),
        prediction("fix", "null", Value::Null),
        prediction("fix", "reversed", repo.diff("good", "base")),
        right.clone(),
    ];
    let output = score(&repo, &rows).exits(1).says("the patch is empty").says("does not apply");
    let expected = ["fix right pass", "fix wrong fail", "fix empty fail", "fix null fail", "fix reversed fail"];
    assert_eq!(outcomes(&output), expected);
    let json = output.json();
    assert_eq!(json!([json["predictions"][0]["lines"], json["predictions"][1]["failed"]]), json!([[1, 6], ["old"]]));
    assert_eq!(json["unpredicted"], json!(["idle"]));
    repo.orbi(&["score", "--predictions", "rows"]).run().says("1 of 5 predictions passed").says("counts once");
    score(&repo, &[right]).exits(0);
}

#[test]
fn what_cannot_be_judged_gets_no_score() {
    let repo = Repo::sample(Isolation::Copy);
    repo.task("weak", "base: good\ngood: good");
    let patch = repo.diff("base", "good");
    let rows = [
        prediction("fix", "m", ""),
        prediction("fix", "m", &*patch),
        prediction("fix", "n", ""),
        prediction("weak", "m", ""),
        prediction("unknown", "m", &*patch),
    ];
    let output =
        score(&repo, &rows).exits(3).says("lines 1 and 2 give different patches").says("no task has this name");
    assert_eq!(outcomes(&output), ["fix m unscored", "fix n fail", "weak m unscored", "unknown m unscored"]);
    assert_eq!(output.codes_of("weak", "problems"), ["bad-passes"]);
    score(&repo, &[json!({"instance_id": "fix", "patch": patch})]).exits(2).says("rows:1: missing field `model_patch`");
}

#[test]
fn exported_runs_score_as_they_did_one_repeat_at_a_time() {
    let repo = Repo::sample(Isolation::Copy);
    repo.implementer(&format!("if [ $ORBI_REPEAT = 2 ]; then {FIX}; echo 'é\u{2028}' > note; fi"), "");
    repo.run_harness("h").args(&["-k", "2"]).run().exits(0);
    let export = |args: &[&str]| repo.orbi(&["export", "predictions"]).args(args).run();
    for (file, repeat, expected) in [("p.jsonl", "1", "fix h fail"), ("p.json", "2", "fix h pass")] {
        export(&[file, "--repeat", repeat]).exits(0).says("Wrote 1 prediction");
        assert!(repo.read(file).is_ascii() && repo.read(file).starts_with('[') == (file == "p.json"));
        assert_eq!(outcomes(&repo.judge("score").args(&["--predictions", file]).run()), [expected]);
    }
    let written = repo.read("p.json");
    export(&["p.json"]).exits(2).says("p.json exists");
    assert_eq!(repo.read("p.json"), written);
    export(&["p.json", "--repeat", "3"]).exits(2).says("The last repeat is 2");

    let passed = repo.stored_records().into_iter().find(|record| record["repeat"] == 2).unwrap();
    repo.remove(&format!(".orbi/results/{}.files", passed["id"].as_str().unwrap()));
    export(&["lost.json", "--repeat", "2"]).exits(3).says("its patch is not beside its record");
    assert!(!repo.dir().join("lost.json").exists());

    repo.harness("other", "parent: h").run_harness("other").run().exits(0);
    export(&["p.json"]).exits(2).says("one of `h`, `other`");
}
