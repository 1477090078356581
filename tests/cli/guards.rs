//! `orbi guard`, on a shell function that should double a number.

use crate::support::{Isolation, Output, Repo, in_both_modes, in_layers};

const GENERATE: &str = r#"for n in 1 2 3 4; do echo "{\"class\": \"small\", \"input\": $n}"; done
for n in 10 20 300; do echo "{\"class\": \"large\", \"input\": $n}"; done"#;
const OBSERVE: &str = r#". ./double.sh; while read -r n; do double "$n"; done"#;
const ORACLE: &str = r#"while read -r n; do echo "{\"expect\": $((n * 2))}"; done"#;
pub const GUARD: &str = r#"generate: . "$ORBI_GUARD/generate.sh"
observe: . "$ORBI_GUARD/observe.sh"
oracles:
  one: . "$ORBI_GUARD/one.sh"
  two: . "$ORBI_GUARD/two.sh"
"#;

/// Right but for the `cases`.
pub fn doubling(cases: &str) -> String {
    format!("double() {{ case $1 in {cases} *) echo $(($1 * 2)) ;; esac; }}\n")
}

/// The guard `g`, with `more` keys.
pub fn declare(repo: &Repo, more: &str) {
    for (name, script) in [("generate", GENERATE), ("observe", OBSERVE), ("one", ORACLE), ("two", ORACLE)] {
        script_of(repo, name, script);
    }
    repo.guard("g", &format!("{GUARD}{more}\n"));
}

fn script_of<'a>(repo: &'a Repo, name: &str, script: &str) -> &'a Repo {
    repo.write(format!(".orbi/guards/g/{name}.sh"), script)
}

/// The base is wrong for large numbers, and `good` is right.
fn project(mode: Isolation, more: &str) -> Repo {
    let repo = Repo::new(mode);
    repo.write("double.sh", doubling("??*) echo 0 ;;")).commit("base");
    repo.write("double.sh", doubling("")).commit("good");
    declare(&repo, more);
    repo
}

fn with_head(repo: &Repo, code: &str) -> Output {
    repo.write("double.sh", code).judge("guard").args(&["g", "--base", "base"]).run()
}

#[test]
fn a_regression_blocks_anywhere_and_an_old_bug_only_in_must_fix() {
    in_both_modes(|mode| {
        let repo = project(mode, "");
        let good = repo.compare("g", "good").exits(0);
        assert_eq!([good.standings("small"), good.standings("large")], ["4 right", "3 fixed"]);
        assert_eq!(good.json()["warnings"], serde_json::json!([]));
        assert_eq!(with_head(&repo, &doubling("3) echo 7 ;;")).exits(1).standings("small"), "3 right, 1 regressed");
        let partial = doubling("300) echo 0 ;;");
        assert_eq!(with_head(&repo, &partial).exits(0).standings("large"), "2 fixed, 1 still_wrong");
        declare(&repo, "must_fix: [large]");
        with_head(&repo, &partial).exits(1).says("still-wrong");
    });
}

#[test]
fn the_terminal_and_the_job_summary_show_the_table_and_the_shortest_examples() {
    let repo = project(Isolation::Auto, "must_fix: [large]");
    script_of(&repo, "generate", &format!("{GENERATE}\necho '{{\"class\": \"@a|b\", \"input\": 5}}'"));
    script_of(&repo, "two", &ORACLE.replace("n * 2", "n == 4 ? 9 : n * 2"));
    repo.write(
        "double.sh",
        doubling(r#"3) echo '"\u304b\u3099\u200b"' ;; 5) echo oops >&2; exit 4 ;; ??*) echo 0 ;;"#),
    );
    let summary = repo.outside("summary.md");
    let run = repo.orbi(&["guard", "g", "--base", "base", "--seed", "1"]).env("GITHUB_ACTIONS", "true");
    let output = run.env("GITHUB_STEP_SUMMARY", &summary).run().exits(1).says("title=orbi%3A regressed in g::");
    insta::assert_snapshot!(format!("{}\n{}", output.stdout, std::fs::read_to_string(summary).unwrap()));
}

#[test]
fn a_crash_is_pinned_to_its_input_however_the_output_comes() {
    let skips_and_goes_on =
        r#". ./double.sh; while read -r n; do (double "$n") || failed=$?; done; exit "${failed-0}""#;
    for observe in [OBSERVE, &format!("all=$({OBSERVE})\necho \"$all\""), skips_and_goes_on] {
        let repo = project(Isolation::Auto, "");
        let result = with_head(script_of(&repo, "observe", observe), &doubling("2|20) exit 3 ;;")).exits(1);
        assert_eq!(result.standings("small"), "3 right, 1 regressed", "{observe}");
        assert_eq!(result.standings("large"), "2 fixed, 1 regressed", "{observe}");
        assert_eq!(result.class("large")["examples"][0]["input"], "20");
        assert_eq!(result.class("large")["examples"][0]["head"]["crash"], "exited with 3");
    }
}

#[test]
fn a_hang_is_pinned_to_its_input() {
    let repo = project(Isolation::Auto, "input_timeout: 3s");
    let result = with_head(&repo, &doubling("3) sleep 600 ;;")).exits(1);
    assert_eq!([result.standings("small"), result.standings("large")], ["3 right, 1 regressed", "3 fixed"]);
    assert_eq!(result.class("small")["examples"][0]["head"]["crash"], "hung");
}

#[test]
fn a_crash_of_the_base_can_be_fixed_and_is_no_regression() {
    let repo = Repo::new(Isolation::Auto);
    declare(repo.write("double.sh", doubling("2|3) exit 1 ;;")).commit("base"), "");
    let result = with_head(&repo, &doubling("3) exit 1 ;;")).exits(0);
    assert_eq!(result.standings("small"), "2 right, 1 fixed, 1 still_wrong");
}

#[test]
fn a_head_that_does_not_start_is_not_tried_on_every_input() {
    let repo = project(Isolation::Auto, "");
    script_of(&repo, "generate", r#"seq -f '{"class": "n", "input": %g}' 500"#);
    assert_eq!(with_head(&repo, "exit 1").exits(1).standings("n"), "20 regressed, 480 skipped");
}

#[test]
fn a_guard_that_is_not_calibrated_decides_nothing_and_says_why() {
    let repo = project(Isolation::Auto, "");
    for (name, script, cause) in [
        ("generate", "true", "printed no inputs"),
        ("generate", &format!("{GENERATE}; exit 5"), "`generate` exited with 5"),
        ("generate", "echo 1", "printed a line that is not"),
        ("observe", "echo 1", "1 lines for 7 inputs"),
        ("observe", &format!("{OBSERVE}; echo 1"), "8 lines for 7 inputs"),
        ("observe", "sed s/^/x/", "not JSON"),
        ("observe", "no-such-program", "exited with 127 on every input"),
        ("observe", &format!("{OBSERVE} | sed '2q5'"), "on none of them alone"),
        ("observe", r#"sed "s/.*/\"$(mktemp -u | tr -d /)\"/""#, "varies between two runs on the base"),
        ("two", "echo {}", "The oracle `two` printed a stream of unequal length"),
        ("two", "exit 1", "The oracle `two` exited with 1 on every input"),
        ("two", &ORACLE.replace("expect", "expected"), "printed a line that is not"),
    ] {
        declare(&repo, "");
        script_of(&repo, name, script).compare("g", "good").exits(3).says(cause);
    }
    declare(&repo, "must_fix: [lagre]");
    repo.compare("g", "good").exits(3).says("`lagre` has no inputs");
}

#[test]
fn what_no_oracle_can_express_is_never_right() {
    let repo = project(Isolation::Auto, "");
    let silence = |more: &str| {
        declare(&repo, more);
        script_of(&repo, "one", &ORACLE.replace("do echo", "do ((n > 9)) && echo {} || echo"));
        script_of(&repo, "two", "sed s/.*/{}/").compare("g", "good")
    };
    let result = silence("").exits(0).says("one-oracle").says("No oracle can express `large`");
    assert_eq!(
        (result.standings("large"), &result.class("large")["uncovered"]),
        ("3 unexplained".into(), &true.into())
    );
    silence("must_fix: [large]").exits(3).says("is uncovered");
}

#[test]
fn unstable_inputs_are_left_out_and_the_others_count() {
    let repo = Repo::new(Isolation::Auto);
    let unstable = r#"1) echo "\"$(mktemp -u | tr -d /)\"" ;;"#;
    declare(repo.write("double.sh", doubling(unstable)).commit("base"), "");
    assert_eq!(
        with_head(&repo, &doubling(unstable)).exits(0).says("unstable-output").standings("small"),
        "3 right, 1 unstable"
    );
}

#[test]
fn the_recorded_seed_replays() {
    let repo = project(Isolation::Auto, "");
    script_of(&repo, "generate", r#"echo "{\"class\": \"$ORBI_SEED\", \"input\": 1}""#);
    let first = repo.judge("guard").args(&["g"]).run().exits(0).json();
    let seed = first["seed"].to_string();
    assert_eq!(first["classes"][0]["name"], seed);
    assert_eq!(repo.judge("guard").args(&["g", "--seed", &seed]).run().json(), first);
}

#[test]
fn a_setup_that_copies_the_source_keeps_the_trees_apart_and_oracles_see_the_base() {
    in_both_modes(|mode| {
        let repo = project(mode, "");
        repo.config("setup: {run: mkdir dist && cp double.sh dist/, inputs: []}");
        let installed = OBSERVE.replace("./", "./dist/");
        script_of(&repo, "observe", &installed);
        assert_eq!(repo.compare("g", "good").exits(0).standings("large"), "3 fixed");

        let itself = format!(r#"{installed} | sed 's/.*/{{"expect": &}}/'"#);
        script_of(script_of(&repo, "one", &itself), "two", &itself.replace("dist/", ""));
        assert_eq!(with_head(&repo, &doubling("3) echo 7 ;;")).exits(1).standings("small"), "3 right, 1 regressed");
    });
}

#[test]
fn the_code_under_test_finds_neither_the_oracles_nor_what_they_left() {
    in_layers(|mode| {
        let repo = project(mode, "setup: echo reference > \"$ORBI_GUARD/installed\"");
        let leaves_traces = format!("test -f \"$ORBI_GUARD/installed\"; {ORACLE} | tee answers /tmp/answers ~/answers");
        script_of(&repo, "one", &leaves_traces);
        let looks =
            r#"double() { echo "\"$(echo $(ls "$ORBI_GUARD" answers /tmp/answers ~/answers 2>/dev/null))\""; }"#;
        let seen = with_head(&repo, looks).exits(1).class("small")["examples"][0]["head"]["value"].clone();
        assert_eq!(seen, "\"/orbi/work/.orbi/guards/g: generate.sh observe.sh\"");
    });
}

#[test]
fn mistakes_in_guards_are_found_without_running_them() {
    let repo = project(Isolation::Auto, "");
    repo.orbi(&["validate"]).run().exits(0).says("and 1 guard");
    repo.compare("h", "good").exits(2).says("The guards are `g`");
    repo.guard("g", "generate: a\nobserv: b\nmust_fix: [a]\npaths: []\ntimeout: 5");
    repo.write(".orbi/guards/loose.yml", "").write(".orbi/guards/bare/inputs.py", "");
    let causes =
        ["`observe`", "without an oracle", "would never run", "has no unit", "loose/guard.yml", "bare/guard.yml"];
    causes.into_iter().fold(repo.orbi(&["validate"]).run().exits(2), Output::says);
}
