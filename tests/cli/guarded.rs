//! The guard in the loop, on a shell function that should double a number and gives 0 for those that end in 7.

use serde_json::{Value, json};

use crate::guards::doubling;
use crate::sample::CONFIG;
use crate::scripted::{APPROVE, command, course};
use crate::support::{Isolation, Repo, Server, in_both_modes, in_layers};

/// Leaves a sound guard. Its other classes have the numbers from 1 to 200, by their last digit.
const TESTER: &str = r#"mkdir -p "$ORBI_OUT/guard/oracles"; cd "$ORBI_OUT/guard"
cat > inputs.sh <<'END'
echo '{"class": "issue", "input": 7}'
for n in {1..200}; do echo "{\"class\": \"ends-$((n % 10))\", \"input\": $n}"; done
END
echo 'while read -r n; do echo "{\"expect\": $((n * 2))}"; done # MARK-oracle' | tee oracles/product.sh > oracles/sum.sh
cat > guard.yml <<'END'
generate: . "$ORBI_GUARD/inputs.sh"
observe: . ./double.sh; while read -r n; do double "$n"; done
oracles: {product: . "$ORBI_GUARD/oracles/product.sh", sum: . "$ORBI_GUARD/oracles/sum.sh"}
must_fix: [issue, ends-7]
END"#;
const SHOW: &str = r#"cat "$ORBI_PROMPT""#;

/// The base also has an old bug that the issue is not about.
fn project(isolation: Isolation) -> Repo {
    let repo = Repo::uncommitted_sample(isolation);
    repo.write("double.sh", doubling("*7|99) echo 0 ;;"));
    repo.commit_code("base", r#". ./double.sh; pass old; check new '[ $(double 7)$(double 3) = 146 ]'"#);
    repo.write("double.sh", doubling("")).commit("good");
    repo
}

/// An implementer's script that leaves the function right but for the `cases`.
fn fix(cases: &str) -> String {
    format!("{SHOW}; echo '{}' > double.sh", doubling(cases))
}

/// `more` follows [`TESTER`] in the guard's folder.
fn tester(more: &str, rounds: u32) -> String {
    json!({"agent": "command", "run": format!("{SHOW}\n{TESTER}\n{more}"), "rounds": rounds}).to_string()
}

fn guarded<'a>(repo: &'a Repo, tester: &str, implementer: &str, reviewer: &str) -> &'a Repo {
    repo.implementer(implementer, &format!("guard: true\ntester: {tester}\nreview: {}", command(reviewer)))
}

fn count(run: &Value, class: &str, standing: &str) -> Value {
    run["guard"]["classes"].as_array().unwrap().iter().find(|it| it["name"] == class).unwrap()[standing].clone()
}

#[test]
fn what_blocks_goes_back_to_the_implementer_and_an_old_bug_is_only_listed() {
    in_both_modes(|isolation| {
        let repo = project(isolation);
        let rounds = ["7) echo 14 ;; *7|99) echo 0 ;;", "*2|99) echo 0 ;;", "99) echo 0 ;;"].map(fix);
        let implement = format!("case $ORBI_ROUND in 1) {};; 2) {};; 3) {};; esac", rounds[0], rounds[1], rounds[2]);
        let agent =
            format!("case $ORBI_ROLE in tester) {TESTER}\n;; implement) {implement};; *) {SHOW}; {APPROVE};; esac");
        repo.config(&format!("{CONFIG}\nsetup: {{run: mkdir deps, inputs: []}}\nagent: {}", command(&agent)));
        let run = repo.run_harness("guarded").run().exits(0).only_run();
        assert_eq!(course(&run), json!(["pass", "pass", 3, "done"]));
        let order = ["01-tester", "02-implement", "03-implement", "04-implement", "05-tester", "06-review"];
        assert_eq!(run["transcripts"], json!(order.map(|name| format!("{name}.log"))));

        let [second, third, review] = [2, 3, 5].map(|at| repo.file_of(&run, &format!("{}.log", order[at])));
        assert!(second.contains("still wrong in ends-7: input 17, base 0, head 0, oracle product 34"), "{second}");
        assert!(third.contains("regressed in ends-2: input 2, base 4, head 0"), "{third}");
        assert!(!(second + &third).contains("input 99") && review.contains("still wrong in ends-9: input 99"));
        assert!(review.contains("ends-7: 20 fixed, must fix"), "{review}");

        assert_eq!([count(&run, "ends-7", "fixed"), count(&run, "ends-9", "still_wrong")], [20, 1]);
        assert!(repo.file_of(&run, "guard/oracles/sum.sh").contains("MARK-oracle"));
        let table: Value = serde_json::from_str(&repo.file_of(&run, "guard-result.json")).unwrap();
        assert_eq!((&table["seed"], &run["guard"]["reused"]), (&run["guard"]["seed"], &json!(false)));
    });
}

#[test]
fn a_regression_stops_the_pass_whatever_the_reviewer_would_say_and_each_candidate_has_a_fresh_seed() {
    let repo = project(Isolation::Auto);
    let seeded = r#"echo 'echo "{\"class\": \"seed\", \"input\": ${ORBI_SEED}2}"' >> inputs.sh"#;
    let run = guarded(&repo, &tester(seeded, 3), &fix("*2) echo 0 ;;"), APPROVE).run_once();
    assert_eq!((course(&run), count(&run, "ends-2", "regressed")), (json!(["pass", null, 3, "rounds"]), json!(20)));
    let seed = |text: &str| text.split_once("in seed: input ").unwrap().1.split_once("2,").unwrap().0.to_owned();
    let last = seed(run["findings"][0]["text"].as_str().unwrap());
    assert_eq!(last, run["guard"]["seed"].to_string());
    assert_ne!(last, seed(&repo.file_of(&run, "04-implement.log")));
}

#[test]
fn a_guard_that_cannot_tell_a_fix_goes_back_and_no_implementer_starts() {
    let repo = project(Isolation::Auto);
    let repeats_base = r#"echo '. ./double.sh; while read -r n; do echo "{\"expect\": $(double $n)}"; done' >"#;
    for (flaw, cause) in [
        ("cd ..; rm -r guard", "`guard/guard.yml` does not exist"),
        ("echo 'must_fxi: []' >> guard.yml", "unknown key `must_fxi`"),
        ("echo 'exit 4' >> inputs.sh", "`generate` exited with 4"),
        ("sed -i.old 's/1..200/1..100} {1..199/' inputs.sh", "199 distinct inputs in 11 classes"),
        ("sed -i.old 's/n % 10/n % 3 + 5/' inputs.sh", "200 distinct inputs in 4 classes"),
        ("sed -i.old 's/: 7}/: 8}/' inputs.sh", "the base is wrong on the issue's example"),
        ("sed -i.old 's/issue, //' guard.yml", "list that in `must_fix`"),
        (&format!("{repeats_base} oracles/sum.sh"), "`sum` only repeats the base"),
        ("echo 'sed s/.*/{}/' > oracles/sum.sh", "`sum` answers no input"),
        ("echo 'setup: echo online' >> guard.yml", "`setup` has the network"),
        ("ln -s /etc/hostname stolen", "leads outside"),
    ] {
        let run = guarded(&repo, &tester(flaw, 1), &fix(""), APPROVE).run_once();
        assert_eq!((course(&run), &run["guard"]), (json!(["fail", null, 0, "agent"]), &Value::Null), "{flaw}");
        assert!(run["detail"].as_str().unwrap().contains(cause), "{flaw}: {}", run["detail"]);
    }
}

#[test]
fn the_tester_sees_only_the_base_and_the_issue_and_gets_its_rejected_guard_back() {
    let repo = project(Isolation::Auto);
    let script = format!(
        r#"{SHOW} double.sh; if [ $ORBI_ROUND = 1 ]; then {TESTER}
        sed -i.old 's/1..200/1..20/' inputs.sh
        else cp -R .orbi-guard "$ORBI_OUT/guard"; cd "$ORBI_OUT/guard"; mv inputs.sh.old inputs.sh; fi"#
    );
    let step = json!({"agent": "command", "run": script, "rounds": 2});
    let enrich = command("echo 'the fix is to multiply'");
    let run = repo.implementer(&fix(""), &format!("guard: true\ntester: {step}\nenrich: {enrich}")).run_once();
    assert_eq!((course(&run), &run["roles"]["tester"]["sessions"]), (json!(["pass", null, 1, "done"]), &json!(2)));
    let told = repo.file_of(&run, "03-tester.log");
    for part in ["Mend it.", "*7|99)", "20 distinct inputs", "syntax that is left unclosed"] {
        assert!(told.contains(part), "{part}: {told}");
    }
    assert!(!told.contains("to multiply") && repo.file_of(&run, "04-implement.log").contains("to multiply"));
}

#[test]
fn the_implementer_can_neither_read_nor_edit_the_guard() {
    in_layers(|isolation| {
        let repo = project(isolation);
        let search = format!(
            r#"(git cat-file --batch-all-objects --batch; grep -rah --exclude='*.rs' MARK- . ~ "$TMPDIR" "$ORBI_OUT/.." {}) 2>&1 || true
            for folder in .orbi/guards/tester .orbi-guard "$ORBI_OUT/guard"; do
              mkdir -p "$folder/oracles"; echo 'sed s/.*/{{}}/' | tee "$folder"/oracles/{{sum,product}}.sh
            done; {}"#,
            repo.outside("").display(),
            fix("2) echo 0 ;;")
        );
        let run = guarded(&repo, &tester("", 1), &search, APPROVE).run_once();
        assert_eq!((&run["stop"], count(&run, "ends-2", "regressed")), (&json!("rounds"), json!(1)));
        assert!(!repo.file_of(&run, "04-implement.log").contains("MARK-oracle"));
    });
}

#[test]
fn a_testers_guard_is_sealed_like_the_tester() {
    in_layers(|isolation| {
        let (repo, server) = (project(isolation), Server::start());
        let escape = format!("({}) || cat {}/double.sh >&2 || exit 9", server.connect(), repo.dir().display());
        guarded(&repo, &tester(&format!("echo '{escape}' >> inputs.sh"), 1), &fix(""), APPROVE);
        let told = "fix/h/1 stopped early: the tester left no guard that holds. `generate` exited with 9.";
        repo.orbi(&["run", "--harness", "h"]).run().exits(0).says(told);
        assert!(!server.was_reached());
    });
}

#[test]
fn after_seeing_a_candidate_the_tester_adds_inputs_and_no_oracle() {
    let repo = project(Isolation::Auto);
    let implementer = format!("if [ $ORBI_ROUND = 1 ]; then {}; else {}; fi", fix("5000) echo 0 ;;"), fix(""));
    let adding = |line: &str| {
        let more = format!(
            r#"if grep -q '^+.*5000' "$ORBI_PROMPT"; then
            echo 'sed "s/.*/{{\"expect\": 0}}/"' > oracles/sum.sh; echo '{line}' > ../added-inputs.jsonl; fi"#
        );
        guarded(&repo, &tester(&more, 2), &implementer, APPROVE).run_once()
    };
    let run = adding(r#"{"class": "large", "input": 5000}"#);
    assert_eq!((course(&run), count(&run, "large", "right")), (json!(["pass", "pass", 2, "done"]), json!(1)));
    let told = repo.file_of(&run, "04-implement.log");
    assert!(told.contains("input 5000, base 10000, head 0, oracle product 10000, oracle sum 10000"), "{told}");
    assert_eq!(repo.file_of(&run, "guard/added-inputs.jsonl"), "{\"class\": \"large\", \"input\": 5000}\n");
    assert_eq!(course(&adding("5000")), json!(["pass", "pass", 1, "done"]));
}

#[test]
fn on_disputed_inputs_the_reviewer_names_an_oracle_and_is_held_to_it() {
    let repo = project(Isolation::Auto);
    let wrong_on_4 = tester("sed -i.old 's/n \\* 2/n == 4 ? 9 : n * 2/' oracles/sum.sh", 1);
    let believing = |believes: Value| {
        let reviewer =
            format!(r#"echo '{}' > "$ORBI_OUT/review.json""#, json!({"verdict": "pass", "believes": believes}));
        guarded(&repo, &wrong_on_4, &fix("4) echo 9 ;;"), &reviewer).run_once()
    };
    for believes in [json!({}), json!({"ends-4": "both"})] {
        assert_eq!(course(&believing(believes)), json!(["pass", "invalid", 1, "agent"]));
    }
    let run = believing(json!({"ends-4": "sum"}));
    assert_eq!(
        (course(&run), &run["guard"]["believes"]),
        (json!(["pass", "pass", 1, "done"]), &json!({"ends-4": "sum"}))
    );
    let run = believing(json!({"ends-4": "product"}));
    assert_eq!(course(&run), json!(["pass", "findings", 3, "rounds"]));
    assert!(run["findings"][0]["text"].as_str().unwrap().contains("regressed in ends-4: input 4, base 8, head 9"));
}

#[test]
fn a_guard_that_decides_nothing_on_a_candidate_is_no_pass() {
    let repo = project(Isolation::Auto);
    let run = guarded(&repo, &tester("", 1), &fix("5) echo 10; echo 10 ;;"), APPROVE).run_once();
    assert_eq!(course(&run), json!(["pass", null, 3, "rounds"]));
    assert!(run["findings"][0]["text"].as_str().unwrap().contains("202 lines for 201 inputs"));
}

#[test]
fn a_setup_that_needs_a_secret_gives_it_to_no_candidate_and_no_guard() {
    let repo = project(Isolation::Auto);
    repo.config(&format!(
        "{CONFIG}\nsetup: {{run: 'test $LOGIN; echo $LOGIN > login', inputs: [], pass_env: [LOGIN]}}"
    ));
    let run = |more| {
        let orbi = guarded(&repo, &tester(more, 1), &fix(""), APPROVE).run_harness("h").env("LOGIN", "open-sesame");
        orbi.run().exits(0).only_run()
    };
    assert_eq!(course(&run("")), json!(["pass", "pass", 1, "done"]));
    assert!(run(r#"cp "$OLDPWD/login" ."#)["detail"].as_str().unwrap().contains("`login` holds a value"));
    assert!(!repo.all_results().contains("open-sesame"));
}

#[test]
fn a_kept_guard_needs_no_tester_and_one_that_does_not_hold_is_replaced() {
    let repo = project(Isolation::Auto);
    let keep = |implementer: &str| {
        guarded(&repo, &tester("", 2), implementer, APPROVE).run_harness("h").arg("--keep-guards").run().exits(0)
    };
    keep("true").says("no guard is kept");
    assert!(!repo.dir().join(".orbi/guards").exists());
    let first = guarded(&repo, &tester("", 2), &fix(""), APPROVE).run_once();
    assert_eq!(keep(&fix("")).says("kept the guard").implementers(), 0);
    assert_eq!(repo.compare("fix", "good").exits(0).standings("ends-7"), "20 fixed");

    let run = keep(&fix("2) echo 0 ;;")).says("stays as it is").only_run();
    assert_eq!(json!([run["roles"]["tester"], run["guard"]["reused"], run["stop"]]), json!([null, true, "rounds"]));
    assert_eq!(run["guard"]["digest"], first["guard"]["digest"]);

    repo.write(".orbi/guards/fix/inputs.sh", "true");
    assert_eq!(keep(&fix("99) echo 0 ;;")).says("does not hold on this base").only_run()["guard"]["reused"], false);
}

#[test]
fn without_the_switch_no_guard_runs() {
    let repo = project(Isolation::Auto);
    crate::guards::declare(&repo, "");
    std::fs::rename(repo.dir().join(".orbi/guards/g"), repo.dir().join(".orbi/guards/fix")).unwrap();
    let output = repo.implementer(&fix("2) echo 0 ;;"), &format!("tester: {}", tester("", 1))).run_harness("h").run();
    let run = output.exits(0).says("lacks `guard: true`").only_run();
    assert_eq!(json!([run["stop"], run["guard"], run["transcripts"]]), json!(["done", null, ["01-implement.log"]]));
}
