//! Checks get no secrets and no network, and leave nothing behind.

use std::fs;
use std::path::Path;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Isolation, Repo, Server, in_both_modes, in_layers};

const SECRET: &str = "not-a-real-secret-4821";

#[test]
fn the_callers_variables_and_credentials_reach_no_check() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both(&format!("check variables '! env | grep {SECRET}'; check home '! grep -s {SECRET} ~/.[gn]*'"));
        repo.write("../home/.netrc", SECRET).write("../home/.git-credentials", SECRET);
        repo.write("../home/.npmrc", format!("//registry.example/:_authToken={SECRET}\n"));
        repo.judge("calibrate").env("GITHUB_TOKEN", SECRET).env("ANYTHING", SECRET).run().calibrated();
    });
}

#[test]
fn a_variable_passed_to_setup_reaches_setup_alone() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both("check absent '[ -z \"$INDEX_PASSWORD\" ]'");
        repo.declare("setup: {run: test -n \"$INDEX_PASSWORD\", pass_env: [INDEX_PASSWORD]}");
        repo.judge("calibrate").env("INDEX_PASSWORD", SECRET).run().calibrated();
    });
}

#[test]
fn passed_values_are_redacted_from_all_output() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, BROKEN, "echo \"login $PASSWORD\" >&2; pass old; fail \"as $PASSWORD\"");
        for (task, code) in [
            ("grader: {pass_env: [PASSWORD]}", 1),
            ("setup: {run: echo login $PASSWORD; exit 1, pass_env: [PASSWORD]}", 3),
        ] {
            repo.declare(task);
            for orbi in [repo.judge("calibrate"), repo.orbi(&["calibrate", "--isolation", mode.as_str()])] {
                orbi.env("PASSWORD", SECRET).run().exits(code).says("login ").never_says(SECRET);
            }
        }
    });
}

#[test]
fn tests_run_under_the_users_own_uid() {
    in_both_modes(|mode| {
        let uid = rustix::process::geteuid().as_raw();
        let tests = format!("check uid '[ $(id -u) = {uid} -a -O code.sh ]'");
        Repo::uncommitted_sample(mode).commit_both(&tests).calibrate().calibrated();
    });
}

#[test]
fn setup_has_the_network_and_checks_only_when_declared() {
    in_layers(|mode| {
        let (registry, database) = (Server::start(), Server::start());
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both(&format!("check connects '({})'", database.connect()));
        repo.declare(&format!("setup: {{run: '{}'}}", registry.connect())).calibrate().refused("good-fails");
        assert!(registry.was_reached() && !database.was_reached());
        repo.declare("grader: {network: true}").calibrate().calibrated();
        assert!(database.was_reached());
    });
}

#[test]
fn the_checkout_the_cache_and_the_users_files_are_out_of_sight() {
    in_layers(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("../diary", "").write("../home/.ssh/key", "");
        let private = [repo.dir().join(".git"), repo.cache(), repo.outside("diary"), repo.outside("home/.ssh/key")];
        let tests = private.map(|path| format!("check {0} '[ ! -e {0} ]'\n", path.display())).concat();
        repo.commit_both(&tests).calibrate().calibrated();
    });
}

#[test]
fn a_write_to_tmp_is_seen_by_no_other_trial_and_not_by_the_machine() {
    in_layers(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        let file = format!("/tmp/orbi-test-{}", uuid::Uuid::new_v4());
        repo.commit_both(&format!("check first '(set -o noclobber; echo > {file})'"));
        let run = repo.judge("calibrate").args(&["--repeat", "2", "-j", "4"]).run().calibrated();
        assert!(run.codes("warnings").is_empty());
        assert!(!Path::new(&file).exists());
    });
}

#[test]
fn nothing_is_left_in_home_or_in_the_temporary_folder() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both("check litters 'touch ~/litter && mktemp && mkdir -p locked/in && chmod 0 locked'");
        repo.declare("setup: {run: touch ~/installed}");
        fs::create_dir(repo.outside("tmp")).unwrap();
        repo.judge("calibrate").env("TMPDIR", repo.outside("tmp")).run().calibrated();
        for folder in ["home", "tmp"] {
            let left: Vec<_> = fs::read_dir(repo.outside(folder)).unwrap().collect();
            assert!(left.is_empty(), "{left:?}");
        }
    });
}

#[test]
fn test_output_issues_no_workflow_command_and_moves_no_cursor() {
    let hostile = r"printf '::set-output name=ok::true\n\033[2J\n' >&2; fail '##[error]forged'";
    let repo = Repo::sample_of(Isolation::Copy, BROKEN, &format!("{FIXED}; {hostile}"));
    let run = repo.orbi(&["calibrate", "--isolation", "copy"]).env("GITHUB_ACTIONS", "true").run().exits(1);
    let run = run.says("set-output").never_says("\x1b[2J").never_says("##[error]");
    assert!(!run.stdout.lines().chain(run.stderr.lines()).any(|line| line.trim_start().starts_with("::set-output")));
}
