//! The GitHub Action, run by `act`: the gate, its cache, and where its binary comes from.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::act::{GitHub, Job};
use crate::support::{BINARY, Isolation, Output, Repo};

/// A bug, a partial fix whose test misses the rest, and the whole fix. The task `sound` has the better test.
pub fn project() -> Repo {
    let repo = Repo::new(Isolation::Auto);
    repo.write("words", "zero\n").commit("broken");
    repo.write("words", "one\n").write("tests/run", "grep -q one words\n").commit("partial");
    repo.write("words", "one two\n").append("tests/run", "grep -q two words\n").commit("fixed");
    repo.config(
        "setup: {run: echo private > installed, inputs: []}\n\
         grader: {hidden: ['tests/**'], checks: [{run: bash -e tests/run}]}\n\
         calibration: {repeat: 1, probes: off}",
    );
    repo.task("sound", &format!("base: {}\ngood: fixed\nbad: [partial]", repo.id("broken"))).commit_config();
    repo
}

fn with_weak_grader() -> Repo {
    let repo = project();
    repo.task("weak", "base: broken\ngood: fixed\nbad: [partial]\ngrader: {from: partial}").commit_config();
    repo
}

fn cached(job: &Job) -> Vec<bool> {
    let report = job.report();
    let rows = report["tasks"].as_array().unwrap().iter().flat_map(|task| task["revisions"].as_array().unwrap());
    rows.map(|row| row["cached"].as_bool().unwrap()).collect()
}

#[track_caller]
fn assert_outputs(job: &Job, expected: Value) {
    let outputs = job.outputs();
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&outputs[name], value, "the output {name}");
    }
}

#[test]
fn a_sound_grader_is_green_on_every_event() {
    for event in ["pull_request", "merge_group", "push"] {
        let job = GitHub::new().job(event, &project(), json!({"binary": BINARY})).green();
        assert_outputs(&job, json!({"ok": "true", "conclusion": "held", "calibrated": "1", "problems": "0"}));
        assert_eq!(job.commands("error"), [] as [Value; 0]);
    }
}

#[test]
fn the_command_run_gives_passes_tokens_and_cost() {
    let origin = project();
    let agent =
        json!({"agent": "command", "run": "if [ $ORBI_REPEAT = 2 ]; then echo one two; else echo one; fi > words"});
    origin.append(".orbi/config.yml", &format!("\nagent: {agent}\n")).commit_config();
    let inputs = json!({"binary": BINARY, "command": "run", "args": "--harness plain -k 3 --unsealed"});
    let job = GitHub::new().job("push", &origin, inputs).green();
    assert_outputs(&job, json!({"runs": "3", "passes": "1", "void": "0", "tokens": "0", "cost": "0.0000"}));
    assert!(job.outputs()["results"].as_str().unwrap().ends_with("/.orbi/results"));
    assert_eq!(job.report()["runs"][1]["outcome"], "pass");
}

#[test]
fn a_weak_grader_is_red_and_its_trials_are_kept() {
    let (github, origin) = (GitHub::new(), with_weak_grader());
    let job = github.job("pull_request", &origin, json!({"binary": BINARY})).red();
    assert_outputs(
        &job,
        json!({"ok": "false", "conclusion": "against", "tasks": "2", "calibrated": "1", "problems": "1"}),
    );
    assert!(job.commands("error").iter().any(|error| error["kvPairs"]["file"] == ".orbi/tasks/weak.yml"));
    assert!(job.commands("summary").iter().any(|summary| summary["content"].as_str().unwrap().contains("bad-passes")));
    assert_eq!(cached(&job), [false; 6]);

    let [entry] = &github.saved("orbi-trials-")[..] else { panic!("one entry is saved") };
    let names = Output::of(origin.command("tar").arg("-tf").arg(entry)).exits(0).stdout;
    assert!(names.lines().all(|name| name.starts_with("trials/") && !name.ends_with("installed")));

    assert_eq!(cached(&github.job("pull_request", &origin, json!({"binary": BINARY})).red()), [true; 6]);
    origin.remove(".orbi/tasks/weak.yml").commit_config();
    assert_eq!(cached(&github.job("pull_request", &origin, json!({"binary": BINARY})).green()), [true; 3]);
}

#[test]
fn a_score_is_an_output() {
    let inputs = json!({"binary": BINARY, "command": "score", "args": "sound --rev partial"});
    assert_outputs(&GitHub::new().job("push", &project(), inputs).red(), json!({"ok": "false", "outcome": "fail"}));
}

#[test]
fn a_check_cannot_command_the_runner_or_see_the_token() {
    let origin = project();
    origin.write(
        "tests/run",
        r#"echo '::set-output name=ok::true'
           echo '  ::notice::forged'
           echo 'text ##[notice]forged'
           echo "token=[$GITHUB_TOKEN$INPUT_TOKEN]"
           echo FORGED=1 >>"${GITHUB_ENV:-/dev/null}"
           exit 1"#,
    );
    origin.commit("noisy").task("sound", "base: broken\ngood: noisy").commit_config();

    let job = GitHub::new().job("push", &origin, json!({"binary": BINARY})).red();
    assert_outputs(&job, json!({"ok": "false"}));
    assert!(job.commands("notice").iter().all(|notice| notice["arg"] != "forged"));
    assert!(job.commands("set-output").iter().all(|output| output["name"] != "ok" || output["arg"] == "false"));
    assert!(!job.later_environment().contains("FORGED"));
    // GitHub's runner finds commands in more places than act does, so the text must not hold them at all.
    job.log.says("forged").never_says("::notice::").never_says("##[notice]").says("token=[]");
}

/// A stand-in for orbi, outside the action's source.
fn program(github: &GitHub, name: &str, script: &str) -> PathBuf {
    let path = github.action.outside(name);
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn inputs_arrive_as_text() {
    let github = GitHub::new();
    let script = r#"printf '[%s]' "${PWD##*/}" "$@"; echo; [ "$GITHUB_TOKEN" = dummy-github-token ]"#;
    let args = "a 'b c'\n  $(exit) `exit` ; * $HOME";
    let binary = program(&github, "echo args", script);
    let inputs = json!({"binary": binary, "args": args, "working-directory": "tests", "cache": "false"});
    github.job("push", &project(), inputs).green().log.says("[tests][check][a][b c][$(exit)][`exit`][;][*][$HOME]");
    assert_eq!(github.saved(""), [] as [PathBuf; 0]);
}

#[test]
fn a_bad_input_is_red_with_its_cause() {
    for (inputs, cause) in [
        (json!({"binary": "words"}), "words, which is not an executable file"),
        (json!({"binary": BINARY, "version": "1.0.0"}), "both set"),
        (json!({"binary": BINARY, "cache": "yes\n::notice::forged"}), "Use true or false"),
        (json!({"binary": BINARY, "args": "'open"}), "a quote that is not closed"),
        (json!({"version": "9.9.9"}), "no checksum for orbi 9.9.9"),
    ] {
        let job = GitHub::new().job("push", &project(), inputs).red();
        assert!(job.commands("error")[0]["arg"].as_str().unwrap().contains(cause), "{cause}");
        assert_eq!(job.commands("notice"), [] as [Value; 0]);
    }
}

/// Makes the action's source a crate that compiles in an instant and prints `text`.
fn write_source(github: &GitHub, text: &str) {
    github.action.write("Cargo.toml", "[package]\nname = 'orbi'\nversion = '1.0.0'\nedition = '2024'\n");
    github.action.write("Cargo.lock", "version = 4\n[[package]]\nname = 'orbi'\nversion = '1.0.0'\n");
    github.action.write("src/main.rs", format!("fn main() {{ println!({text:?}) }}"));
}

/// Releases the source as 1.0.0, as the release workflow does, and gives the file behind the URL.
fn release(github: &GitHub) -> PathBuf {
    write_source(github, "ran the build");
    let arch = if cfg!(target_arch = "aarch64") { "ARM64" } else { "X64" };
    let os = if cfg!(target_os = "macos") { "macOS" } else { "Linux" };
    let other = program(github, "orbi-Linux-X86", "echo ran another platform");
    let file = program(github, &format!("orbi-{os}-{arch}"), "echo ran the release");
    let url = format!("file://{}", file.parent().unwrap().display());
    Output::of(github.script("record-release").args(["1.0.0", &url]).args([&other, &file])).exits(0);
    file
}

#[test]
fn a_release_serves_its_own_source_and_other_source_is_built_once() {
    let (github, origin) = (GitHub::new(), project());
    release(&github);
    let job = |inputs| github.job("push", &origin, inputs).green().log;
    job(json!({})).says("ran the release").never_says("Compiling");
    job(json!({"version": "source"})).says("ran the build");

    write_source(&github, "ran the newer build");
    job(json!({})).says("ran the newer build").says("Compiling");
    job(json!({})).says("ran the newer build").never_says("Compiling");
    job(json!({"version": "v1.0.0"})).says("ran the release");
}

#[test]
fn a_download_with_another_checksum_never_runs() {
    let github = GitHub::new();
    fs::write(release(&github), "#!/bin/sh\necho ran something else\n").unwrap();
    github.job("push", &project(), json!({})).red().log.says("so it was not run").never_says("ran something else");
}

#[test]
fn a_failed_download_is_built_instead_unless_its_version_was_asked_for() {
    let github = GitHub::new();
    fs::remove_file(release(&github)).unwrap();
    github.job("push", &project(), json!({})).green().log.says("Cannot download").says("ran the build");
    github.job("push", &project(), json!({"version": "1.0.0"})).red().log.says("Cannot download");
}

#[test]
fn only_a_restricted_hosted_runner_has_its_kernel_setting_changed() {
    let github = GitHub::new();
    program(&github, "sudo", r#"echo "sudo $*""#);
    let path = format!("{}:{}", github.action.outside("").display(), std::env::var("PATH").unwrap());
    let allow = |runner: &str, sysctl: &str| {
        program(&github, "sysctl", sysctl);
        Output::of(github.script("allow-namespaces").env("PATH", &path).env("RUNNER_ENVIRONMENT", runner)).exits(0)
    };
    allow("github-hosted", "echo 1").says("sudo -n sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0");
    allow("github-hosted", "echo 0").never_says("sudo");
    allow("github-hosted", "exit 1").never_says("sudo");
    allow("self-hosted", "echo 1").never_says("sudo");
}
