//! The cache spares work that would come out the same, and nothing else.

use std::io::Write;
use std::{env, fs};

use crate::sample::{BROKEN, FIXED};
use crate::support::{BINARY, Isolation, Orbi, Output, Repo, in_both_modes};

#[track_caller]
fn assert_all_ran(run: Output) {
    let run = run.calibrated();
    assert_eq!(run.trials(), 2);
    assert!(run.revision("base")["cached"] == false && run.revision("good")["cached"] == false);
}

#[test]
fn an_unchanged_task_runs_nothing_and_gets_the_same_result() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        let cold = repo.declare("setup: {run: touch made}").calibrate().calibrated();
        let warm = repo.calibrate().calibrated();
        assert_eq!((warm.setups(), warm.trials()), (0, 0));
        for name in ["base", "good"] {
            assert_eq!(warm.revision(name)["cached"], true);
            assert_eq!(warm.revision(name)["failed"], cold.revision(name)["failed"]);
        }
    });
}

#[test]
fn identical_trials_run_once_even_without_the_cache() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.write("tests/run.sh", "replaced anyway").commit_code("same-as-base", BROKEN);
        repo.write(".orbi/tasks/same.patch", repo.diff("base", "same-as-base"));
        repo.declare("bad: [{patch: same.patch}]").task("twin", "base: base\ngood: good");
        assert_eq!(repo.judge("calibrate").arg("--no-cache").run().calibrated().trials(), 2);
    });
}

#[test]
fn verdicts_are_drawn_anew_from_cached_observations() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.calibrate().calibrated();
        assert_eq!(repo.declare("grader: {ignore: [new]}").calibrate().refused("bad-passes").trials(), 0);
    });
}

#[test]
fn a_change_to_the_tree_or_the_grader_misses() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.calibrate().calibrated();
        assert_eq!(repo.write("unrelated", "").score_worktree().scored("pass").trials(), 1);
        repo.remove("unrelated").write("tests/data", "").commit("later").write(".orbi/tasks/oracle/data", "1");
        for change in [
            "grader: {from: later}",
            "grader: {checks: [{run: bash ./tests/run.sh, report: tap}]}",
            "grader: {checks: [{run: bash tests/run.sh}]}",
            "grader: {network: true}",
            "env: {TZ: UTC}",
            "path: [bin]",
            "setup: {run: touch one}",
            "setup: {run: touch two}",
            "grader: {files: oracle}",
        ] {
            assert_all_ran(repo.declare(change).calibrate());
        }
        assert_all_ran(repo.write(".orbi/tasks/oracle/data", "2").calibrate());
    });
}

#[test]
fn a_change_to_a_passed_variable_misses() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, BROKEN, "pass old; check new '[ $DATABASE = first-database ]'");
        repo.declare("grader: {pass_env: [DATABASE]}");
        repo.judge("calibrate").env("DATABASE", "first-database").run().calibrated();
        repo.judge("calibrate").env("DATABASE", "other-database").run().refused("good-fails");
    });
}

#[test]
fn a_change_to_a_tool_on_path_misses() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, BROKEN, "pass old; check new compiler");
        let path = format!("{}:{}", repo.outside("tools").display(), env::var("PATH").unwrap());
        repo.write_executable("../tools/compiler", "#!/bin/sh\nexit 0\n");
        repo.judge("calibrate").env("PATH", &path).run().calibrated();
        repo.write_executable("../tools/compiler", "#!/bin/sh\nexit 1\n");
        repo.judge("calibrate").env("PATH", &path).run().refused("good-fails");
    });
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "a changed binary loses its signature")]
fn a_change_to_orbi_itself_misses() {
    let repo = Repo::sample(Isolation::Copy);
    let (copy, bytes) = (repo.outside("orbi"), repo.outside("bytes"));
    fs::copy(BINARY, &bytes).unwrap();
    for _ in 0..2 {
        fs::File::options().append(true).open(&bytes).unwrap().write_all(b"rebuilt").unwrap();
        // A file that this process wrote may still be open in a child of another test, and could not be started.
        assert!(repo.command("cp").args([&bytes, &copy]).status().unwrap().success());
        let orbi = Orbi::new(repo.command(copy.to_str().unwrap()));
        assert_all_ran(orbi.args(&["calibrate", "-v", "--format", "json", "--isolation", "copy"]).run());
    }
}

#[test]
fn errors_and_failures_of_a_known_good_are_not_kept() {
    in_both_modes(|mode| {
        for (base, good, problem, retried) in
            [("exit 127", FIXED, "error", "base"), (BROKEN, "fail old; pass new", "good-fails", "good")]
        {
            let repo = Repo::sample_of(mode, base, good);
            repo.calibrate().refused(problem);
            assert_eq!(repo.calibrate().refused(problem).revision(retried)["cached"], false);
        }
    });
}

#[test]
fn no_cache_another_folder_and_clearing_all_start_afresh() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.calibrate().calibrated();
        assert_all_ran(repo.judge("calibrate").arg("--no-cache").run());
        assert_all_ran(repo.judge("calibrate").arg("--cache-dir").arg(repo.outside("second")).run());
        assert_eq!(repo.judge("calibrate").env("ORBI_CACHE_DIR", repo.outside("second")).run().trials(), 0);
        repo.orbi(&["cache"]).run().exits(0).says(repo.cache().to_str().unwrap());
        repo.orbi(&["cache", "clear"]).run().exits(0);
        assert_all_ran(repo.calibrate());
    });
}

#[test]
fn clearing_removes_only_what_orbi_made() {
    let repo = Repo::sample(Isolation::Copy);
    repo.write("../cache/thesis.txt", "mine").calibrate();
    repo.orbi(&["cache", "clear"]).run();
    assert_eq!(repo.read("../cache/thesis.txt"), "mine");
}

#[test]
fn a_repository_cannot_plant_entries() {
    let repo = Repo::sample(Isolation::Copy);
    repo.write("planted/entry", "").commit("planted");
    repo.judge("calibrate").args(&["--cache-dir", "planted"]).run().exits(2).says("planted");
    repo.symlink("link", "planted").judge("calibrate").args(&["--cache-dir", "link"]).run().exits(2);
}

#[test]
fn two_runs_may_share_one_cache_at_once() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "").commit_both("sleep 0.1").declare("setup: {run: sleep 0.1, inputs: [deps]}");
        std::thread::scope(|scope| {
            scope.spawn(|| repo.score("fix", &["--rev", "good"]).scored("pass"));
            repo.score("fix", &["--rev", "base"]).scored("fail");
        });
    });
}

#[test]
fn a_change_of_the_nearest_tag_misses() {
    let repo = Repo::uncommitted_sample(crate::support::Isolation::Auto);
    repo.commit_code("base", "fail new").commit_code("good", "check new '[ $(git describe --tags) = good ]'");
    repo.task("fix", &format!("base: base\ngood: {}", repo.id("good"))).calibrate().calibrated();
    repo.git(&["tag", "--delete", "good"]);
    repo.calibrate().refused("good-fails");
}

#[test]
fn over_its_cap_the_cache_lets_go_of_the_oldest_setups_first() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        let calibrate = |setup: &str, repeat: &str| {
            repo.declare(&format!("setup: {{run: 'head -c 4M /dev/urandom > {setup}', inputs: []}}"));
            // Without layers, a setup is there twice.
            let cap = if mode == Isolation::Copy { "20MiB" } else { "10MiB" };
            let run =
                repo.judge("calibrate").args(&["--repeat", repeat]).env("ORBI_CACHE_SIZE", cap).run().calibrated();
            let usage = repo.orbi(&["cache", "--format", "json", "--cache-size", cap]).run().json();
            assert!(usage["bytes"].as_u64() <= usage["cap"].as_u64(), "{usage}");
            (run.setups(), run.trials())
        };
        assert_eq!(["a", "b", "c"].map(|setup| calibrate(setup, "1")), [(1, 2); 3]);
        assert_eq!(calibrate("a", "1"), (0, 0), "trials outlast their setup");
        assert_eq!(["c", "b", "a"].map(|setup| calibrate(setup, "2").0), [0, 0, 1]);
        assert_eq!(repo.orbi(&["cache", "--format", "json", "--cache-size", "1MiB"]).run().json()["setups"], 0);
    });
}
