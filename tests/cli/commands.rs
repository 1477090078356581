//! Choosing tasks, text output, and the commands `check`, `shell`, `doctor` and `demo`.

use std::fs;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Isolation, Output, Repo, in_both_modes, layers_available};

/// The sound task `fix` and the task `weak`, whose grader passes the known-bad `partial`.
fn with_weak_task(mode: Isolation) -> Repo {
    let repo = Repo::sample(mode);
    repo.commit_code("partial", "pass new; pass old").task("weak", "base: base\ngood: good\nbad: [partial]");
    repo
}

#[test]
fn one_weak_grader_fails_the_whole_run_unless_tasks_are_named() {
    let repo = with_weak_task(Isolation::Copy);
    let run = repo.calibrate().exits(1);
    assert_eq!(run.json()["ok"], false);
    assert_eq!(run.task_named("fix")["calibrated"], true);
    assert_eq!(run.codes_of("weak", "problems"), ["bad-passes"]);
    assert_eq!(repo.judge("calibrate").args(&["fix", "fix"]).run().calibrated().task_names(), ["fix"]);
    repo.judge("calibrate").args(&["fix", "waek"]).run().exits(2).says("waek").says("weak");
}

#[test]
fn shards_cover_every_task_once() {
    let repo = Repo::sample(Isolation::Copy);
    for name in ["a", "b", "c", "d"] {
        repo.task(name, "base: base\ngood: good");
    }
    let shard = |shard| repo.judge("calibrate").args(&["--shard", shard]).run();
    let mut names = ["1/3", "2/3", "3/3"].map(|part| shard(part).calibrated().task_names()).concat();
    names.sort();
    assert_eq!(names, ["a", "b", "c", "d", "fix"]);
    for wrong in ["0/3", "4/3", "1/0", "half"] {
        shard(wrong).exits(2);
    }
}

#[test]
fn text_shows_each_revision_and_a_problems_code_and_log() {
    let repo = Repo::sample_of(Isolation::Copy, BROKEN, "echo expected $((6 * 7)) >&2; fail rounding; pass new");
    let run = repo.orbi(&["calibrate", "--isolation", "copy"]).run().exits(1);
    for text in ["fix", "base", "new", "good", "rounding", "good-fails", "expected 42"] {
        assert!(run.stdout.contains(text), "{text:?} is not on stdout");
    }
    run.never_says("\x1b");
}

#[test]
fn check_blocks_a_change_that_adds_a_weak_grader() {
    in_both_modes(|mode| {
        let repo = with_weak_task(mode);
        let run = repo.commit_config().judge("check").run().exits(1);
        assert_eq!(run.codes_of("weak", "problems"), ["bad-passes"]);

        repo.git(&["reset", "--quiet", "HEAD^"]);
        let run = repo.remove(".orbi/tasks/weak.yml").commit_config().judge("check").run().exits(0);
        assert_eq!(run.json()["ok"], true);
        assert_eq!(run.task_named("fix")["calibrated"], true);
    });
}

#[test]
fn head_as_the_known_good_holds_todays_code_to_the_grader() {
    let repo = Repo::sample(Isolation::Copy);
    repo.task("fix", "base: base\ngood: HEAD").calibrate().calibrated();
    repo.commit_code("regresses", "fail old; pass new").calibrate().refused("good-fails");
}

#[test]
fn shell_opens_the_workspace_of_a_trial() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_code("v1", BROKEN).write("tests/added", "hidden\n").commit_code("v2", FIXED);
        repo.task("fix", "base: v1\ngood: v2\nenv: {GREETING: hello}\nsetup: {run: echo installed > made}");
        let shell = |rest: &[&str]| repo.orbi(&["shell", "--isolation", mode.as_str(), "fix"]).args(rest);
        for (revision, code) in [("base", BROKEN), ("good", FIXED), ("v1", BROKEN)] {
            let run = shell(&[revision, "--", "cat", "code.sh", "tests/added", "made"]).run().exits(0);
            assert_eq!(run.stdout, format!("{code}\nhidden\ninstalled\n"));
        }
        assert_eq!(shell(&["base", "--", "printf", "%s|", "a b", "$HOME"]).run().stdout, "a b|$HOME|");
        shell(&["nowhere", "--", "true"]).run().exits(2);

        let mut typed = shell(&["base"]);
        repo.write("../typed", "echo $GREETING; rm made code.sh; exit 7\n");
        typed.command.stdin(fs::File::open(repo.outside("typed")).unwrap());
        typed.run().exits(7).says("hello");
        shell(&["base", "--", "cat", "made", "code.sh"]).run().exits(0);
    });
}

#[test]
fn doctor_names_the_isolation_that_trials_get() {
    let repo = Repo::sample(Isolation::Auto);
    let isolation = if layers_available() { "layers" } else { "copy" };
    let run = repo.calibrate().calibrated();
    assert_eq!(run.json()["isolation"], isolation);
    assert_eq!(notices_of_copies(&run), usize::from(!layers_available()));
    Repo::without_git(Isolation::Auto).orbi(&["doctor"]).run().exits(0).says(isolation);
}

fn notices_of_copies(run: &Output) -> usize {
    run.stderr.lines().filter(|line| line.contains("copies")).count()
}

#[test]
fn demo_shows_one_sound_and_one_weak_grader_anywhere() {
    let nowhere = Repo::without_git(Isolation::Auto);
    nowhere.orbi(&["demo"]).run().exits(0).says("calibrated").says("bad-passes");
    assert_eq!(fs::read_dir(nowhere.dir()).unwrap().count(), 0);
}

#[test]
fn bash_completes_commands_and_flags() {
    let repo = Repo::without_git(Isolation::Auto);
    repo.write("orbi.bash", repo.orbi(&["completions", "bash"]).run().exits(0).stdout);
    let script = r#". orbi.bash; COMP_WORDS=(orbi "$@"); COMP_CWORD=$#; _orbi orbi "${!#}" "${COMP_WORDS[$#-1]}"; echo "${COMPREPLY[@]}""#;
    let complete = |words: &[&str]| {
        crate::support::Orbi::new(repo.command("bash")).args(&["-c", script, "-"]).args(words).run().stdout
    };
    assert_eq!(complete(&["cali"]), "calibrate\n");
    assert_eq!(complete(&["check", "--acc"]), "--accept-weaker\n");
}
