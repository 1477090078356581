//! Trials run side by side, end completely, and cannot hang or flood orbi.

use std::io::Write;
use std::process::Stdio;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};

use crate::sample::FIXED;
use crate::support::{Repo, Server, assert_closed, in_both_modes, in_layers};

/// Starts descendants that leave the process group and the session, all holding one connection to `server`.
fn escaping(server: &Server) -> String {
    let escape = "(set -m; sleep 600 &); ($(command -v setsid) bash -c 'trap \"\" TERM; echo >&3; sleep 600' &)";
    format!("{}; {escape}", server.connect())
}

#[test]
fn a_timeout_fails_a_candidate_and_ends_every_descendant() {
    in_both_modes(|mode| {
        let (repo, server) = (Repo::sample(mode), Server::start());
        repo.declare("grader: {network: true, timeout: 2s}");
        repo.score_code(&format!("{FIXED}; echo 1..2; {}; sleep 600", escaping(&server))).scored("fail");
        assert_closed(server.greeted());
    });
}

#[test]
fn a_check_that_ends_leaves_no_descendant_and_waits_for_none() {
    in_both_modes(|mode| {
        let (repo, server) = (Repo::sample(mode), Server::start());
        repo.declare("grader: {network: true}").code(&format!("{}; read <&3; {FIXED}", escaping(&server)));
        let connection = thread::spawn(move || {
            let mut connection = server.greeted();
            connection.write_all(b"\n").unwrap();
            connection
        });
        repo.score_worktree().scored("pass");
        assert_closed(connection.join().unwrap());
    });
}

#[test]
fn a_cancel_ends_every_descendant_and_is_no_pass() {
    in_both_modes(|mode| {
        let (repo, server) = (Repo::sample(mode), Server::start());
        repo.declare("grader: {network: true}").code(&format!("{}; sleep 600", escaping(&server)));
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut score = repo.judge("score").args(&["fix", "--worktree"]).command;
            let mut orbi = score.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            let connection = server.greeted();
            kill_process(Pid::from_child(&orbi), signal).unwrap();
            assert!(!matches!(orbi.wait().unwrap().code(), Some(0 | 1)));
            assert_closed(connection);
        }
        repo.score_code(FIXED).scored("pass");
    });
}

#[test]
fn a_timeout_covers_all_checks_together() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        let dawdle = "{run: test ! -e slow || sleep 0.8}";
        let checks = format!("[{dawdle}, {dawdle}, {dawdle}, {{run: bash tests/run.sh, report: tap}}]");
        repo.declare(&format!("grader: {{timeout: 2s, checks: {checks}}}"));
        repo.write("slow", "").score_worktree().scored("fail");
    });
}

#[test]
fn endless_output_neither_fills_memory_nor_hangs() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.declare("grader: {timeout: 2s}").code("cat /dev/zero >&2 & yes 'ok - again'");
        let score = ["score", "fix", "--worktree", "--format", "json", "--isolation", mode.as_str()];
        let run = repo.orbi_within(256, &score).run().scored("fail");
        assert!(run.stdout.len() + run.stderr.len() < 1 << 20);
    });
}

#[test]
fn a_check_that_reads_stdin_finds_it_empty() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both("check empty '[ -z \"$(cat)\" ]'").declare("setup: {run: cat}\ngrader: {timeout: 1m}");
        let (never_ending, _writer) = std::io::pipe().unwrap();
        let mut orbi = repo.judge("calibrate");
        orbi.command.stdin(never_ending);
        orbi.run().calibrated();
    });
}

#[test]
fn trials_run_side_by_side() {
    in_layers(|mode| {
        let (repo, server) = (Repo::uncommitted_sample(mode), Server::start());
        repo.commit_both(&format!("{}; echo >&3; read <&3", server.connect())).declare("grader: {network: true}");
        let both_at_once = thread::spawn(move || drop([server.greeted(), server.greeted()]));
        repo.judge("calibrate").args(&["-j", "2"]).run().calibrated();
        both_at_once.join().unwrap();
    });
}

#[test]
fn serial_trials_run_one_at_a_time() {
    in_both_modes(|mode| {
        let (repo, server) = (Repo::uncommitted_sample(mode), Server::start());
        repo.commit_both(&format!("{}; echo >&3; sleep 0.2; echo >&3; read <&3", server.connect()));
        repo.declare("grader: {network: true, serial: true}");
        let overlaps = thread::spawn(move || {
            [(); 2].map(|()| {
                let mut connection = server.greeted();
                std::io::Read::read_exact(&mut connection, &mut [0]).unwrap();
                server.was_reached()
            })
        });
        repo.judge("calibrate").args(&["-j", "2"]).run().calibrated();
        assert_eq!(overlaps.join().unwrap(), [false, false]);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_check_may_use_huge_pages_though_orbi_does_not() {
    in_both_modes(|mode| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let outside = status.lines().find(|line| line.starts_with("THP_enabled")).unwrap();
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both(&format!("check same \"grep -x '{outside}' /proc/self/status\"")).calibrate().calibrated();
    });
}
