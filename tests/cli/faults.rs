//! Signals, a full disk and a damaged cache give no wrong verdict, lose no record, and leave nothing behind.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::sample::{CONFIG, FIXED};
use crate::scripted::FIX;
use crate::support::{BINARY, Isolation, Orbi, Output, Repo, in_both_modes, in_layers, layers_available};

/// A sound task and a weak one on a setup. The weak one's known-bad is a patch, which orbi has to make a tree of.
fn project(mode: Isolation) -> Repo {
    let repo = Repo::sample(mode);
    let patch = repo.commit_code("also-fixed", &format!("{FIXED}; true")).diff("base", "also-fixed");
    let mark = json!({"MARK": repo.outside("")});
    repo.config(&format!("{CONFIG}\nenv: {mark}\nsetup: {{run: 'echo made > made', inputs: []}}"));
    repo.write(".orbi/tasks/weak.patch", patch).task("weak", "base: base\ngood: good\nbad: [{patch: weak.patch}]");
    repo
}

#[track_caller]
fn assert_right_verdicts(run: Output) {
    let outcomes =
        |task: &Value| task["revisions"].as_array().unwrap().iter().map(|it| it["outcome"].clone()).collect();
    let tasks: Vec<Vec<Value>> = run.json()["tasks"].as_array().unwrap().iter().map(outcomes).collect();
    assert_eq!(json!(tasks), json!([["fail", "pass"], ["fail", "pass", "pass"]]));
    assert_eq!(run.task_named("fix")["calibrated"], true);
    assert_eq!(run.exits(1).codes_of("weak", "problems"), ["bad-passes"]);
}

/// Signals `command` at a third of `ORBI_TEST_MOMENTS` seeded moments, each after `reset` and followed by `resume`.
fn interrupt(repo: &Repo, reset: impl Fn(), command: impl Fn() -> Orbi, resume: impl Fn(Output)) {
    reset();
    let started = Instant::now();
    let whole = command().run();
    let (duration, right_exit) = (started.elapsed(), whole.code);
    resume(whole);

    let moments: usize = std::env::var("ORBI_TEST_MOMENTS").map_or(18, |count| count.parse().unwrap());
    let modes = if layers_available() { 2 } else { 1 };
    let mut random = ChaCha8Rng::seed_from_u64(repo.isolation as u64);
    for signal in [Signal::KILL, Signal::INT, Signal::TERM].into_iter().cycle().take(moments.div_ceil(3 * modes)) {
        reset();
        let mut orbi = command().command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration.mul_f64(random.random()));
        kill_process(Pid::from_child(&orbi), signal).unwrap();
        let exit = orbi.wait().unwrap().code();
        assert!([None, Some(128 + signal.as_raw()), right_exit].contains(&exit), "{signal:?} gave {exit:?}");
        assert_nothing_is_left(repo);
        resume(command().run());
        let mut scratch = fs::read_dir(repo.cache().join("scratch")).unwrap();
        assert!(!scratch.any(|entry| entry.unwrap().path().is_dir()), "a scratch folder is left");
    }
}

/// Every process of the test has its folder in HOME or in MARK.
fn assert_nothing_is_left(repo: &Repo) {
    let mark = repo.outside("").display().to_string();
    let has_mark = |file: PathBuf| fs::read(file).is_ok_and(|text| String::from_utf8_lossy(&text).contains(&mark));
    let started = Instant::now();
    while fs::read_dir("/proc").unwrap().any(|process| has_mark(process.unwrap().path().join("environ"))) {
        assert!(started.elapsed() < Duration::from_secs(60), "a process lives on");
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(!has_mark("/proc/self/mountinfo".into()), "a mount is left");
}

fn outcomes(run: &Output) -> Vec<Value> {
    run.json()["runs"].as_array().unwrap().iter().map(|run| json!([run["repeat"], run["outcome"]])).collect()
}

#[test]
fn a_signal_at_any_moment_of_calibrate() {
    in_both_modes(|mode| {
        let repo = project(mode);
        let reset = || drop(repo.orbi(&["cache", "clear"]).run().exits(0));
        interrupt(&repo, reset, || repo.judge("calibrate"), assert_right_verdicts);
    });
}

#[test]
fn a_signal_at_any_moment_of_run() {
    in_both_modes(|mode| {
        let repo = project(mode);
        repo.implementer(&format!("[ $ORBI_REPEAT = 2 ] || {FIX}"), "");
        let runs = |repeats| repo.run_harness("h").args(&["fix", "-k", repeats]);
        let first = runs("1").run().exits(0).only_run();
        let reset = || {
            let entries =
                fs::read_dir(repo.dir().join(".orbi/results")).unwrap().map(|entry| entry.unwrap().file_name());
            let later = entries.filter_map(|name| name.into_string().ok()).filter(|name| name.starts_with("fix.h."));
            later
                .filter(|name| !name.starts_with("fix.h.1."))
                .for_each(|it| _ = repo.remove(&format!(".orbi/results/{it}")));
        };
        interrupt(
            &repo,
            reset,
            || runs("3"),
            |run| {
                assert_eq!(outcomes(&run), [json!([1, "pass"]), json!([2, "fail"]), json!([3, "pass"])]);
                assert_eq!(run.exits(0).json()["runs"][0]["started"], first["started"], "the first run was made again");
                assert_eq!(repo.stored_records().len(), 3);
            },
        );
    });
}

#[test]
fn a_signal_at_any_moment_of_publish() {
    in_both_modes(|mode| {
        let (repo, remote) = (project(mode), Repo::without_git(mode));
        remote.git(&["init", "--quiet", "--bare"]);
        repo.implementer(FIX, "").git(&["remote", "add", "origin", &remote.url()]);
        repo.run_harness("h").args(&["fix"]).run().exits(0);
        repo.orbi(&["publish"]).run().exits(0);
        let earlier = remote.id("orbi-results");
        repo.remove(".orbi/results").harness("other", "parent: h\nattempts: 2");
        repo.run_harness("other").args(&["fix", "-k", "2"]).run().exits(0);

        let reset = || drop(remote.git(&["update-ref", "refs/heads/orbi-results", &earlier]));
        interrupt(
            &repo,
            reset,
            || repo.orbi(&["publish"]),
            |run| {
                run.exits(0);
                let files = remote.git(&["ls-tree", "-r", "--name-only", "orbi-results", "runs"]);
                assert_eq!(files.lines().filter(|file| file.ends_with(".json")).count(), 3, "{files}");
            },
        );
    });
}

#[test]
fn a_damaged_file_anywhere_in_the_cache_costs_only_time() {
    let source = project(Isolation::Auto);
    let repo = source.commit_config().clone_with(&["--depth=1"]);
    repo.append(".orbi/config.yml", "# Tags are fetched, since the clone is shallow.\n");
    assert_right_verdicts(repo.calibrate());
    let files = |folder: &str| {
        let entries = walkdir::WalkDir::new(repo.cache().join(folder)).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect::<Vec<_>>()
    };
    let kinds =
        ["trials/", "/image", "orbi-work/tests/", "orbi-work/.git/objects", "/HEAD", "/config", "made.git/objects/"];
    let more = ["fetched.git/objects/", "history.git/objects/", "/shallow", "history.git/refs", "orbi.toolchains"];
    for (index, kind) in kinds.into_iter().chain(more).enumerate() {
        let mut damaged = files("");
        damaged.retain(|file| file.to_str().unwrap().contains(kind) && !file.ends_with("alternates"));
        assert!(!damaged.is_empty(), "the cache has no {kind}");
        for file in damaged {
            let content = fs::read(&file).unwrap();
            fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
            fs::write(&file, [&content[..content.len() / 2], &b"\0\xff("[..index % 2 * 3]].concat()).unwrap();
        }
        if kind != "trials/" {
            files("trials").iter().for_each(|trial| fs::remove_file(trial).unwrap());
            // Another grader, so that no observation that is kept with a setup answers.
            let grader = format!("grader: {{timeout: {}m}}", index + 1);
            repo.declare(&grader);
        }
        println!("damaged: {kind}");
        assert_right_verdicts(repo.calibrate());
    }
}

#[test]
fn a_known_bad_that_fails_on_a_full_disk_proves_nothing() {
    const ON_A_SMALL_DISK: &str = r#"mount -t tmpfs -o size="$1" none "$ORBI_CACHE_DIR"; shift
        "$@" > ../first || echo $? > ../first-exit
        mount -o remount,size=64m "$ORBI_CACHE_DIR"; exec "$@""#;
    in_layers(|_| {
        let repo = project(Isolation::Copy);
        let greedy = "check room 'head -c 8M /dev/zero > big || { rm big; false; }'";
        repo.write(
            ".orbi/tasks/weak.patch",
            repo.commit_code("greedy", &format!("{FIXED}; {greedy}")).diff("base", "greedy"),
        );
        fs::create_dir(repo.cache()).unwrap();
        for size in ["8k", "40k", "100k", "1100k", "1300k", "4m"] {
            let unshare = Orbi::new(repo.command("unshare")).args(&["-Urm", "bash", "-ec", ON_A_SMALL_DISK, "-", size]);
            assert_right_verdicts(unshare.args(&[BINARY, "calibrate", "--format=json", "--isolation=copy"]).run());
            assert_eq!(repo.read("../first-exit"), "3\n", "{size}: {}", repo.read("../first"));
            repo.remove("../first-exit");
        }
    });
}
