//! What `check` counts as weakening, and who can accept it.

use serde_json::json;

use crate::pull_request::PullRequest;
use crate::sample::CONFIG;
use crate::support::github::{Fault, MAINTAINER, Reply};
use crate::support::{Output, Repo};

const LABEL: &str = "orbi-accept-weaker";

#[track_caller]
fn weakened(run: Output, name: &str, words: &str) -> Output {
    assert_eq!(run.codes_of(name, "problems"), ["weakened"]);
    run.exits(1).says(words)
}

#[test]
fn each_loss_in_a_task_blocks_with_its_diff() {
    let repo = Repo::gated();
    let before =
        "base: base\ngood: [good, also]\nbad: [{rev: half, fails: [new], passes: [old]}]\ngrader: {protect: [a]}";
    repo.write("a", "").commit("also").task("fix", before).git(&["branch", "--force", "main"]);
    repo.start_topic();
    for (from, to, words) in [
        ("bad: [{rev: half, fails: [new], passes: [old]}]", "", "removes the known-bad `half`"),
        ("rev: half", "rev: base", "removes the known-bad `half`"),
        ("base: base", "base: half", "replaces the base `base`"),
        ("good, also", "good", "removes the known-good `also`"),
        ("fails: [new], ", "", "takes `new` out of `fails` of the known-bad `half`"),
        (", passes: [old]", "", "takes `old` out of `passes`"),
        ("[a]", "[]", "takes `a` out of `protect`"),
        ("[a]", "[a], hidden: [tests/run.sh]", "takes `tests/**` out of `hidden`"),
        ("[a]", "[a], ignore: [future]", "adds `future` to `ignore`"),
    ] {
        weakened(repo.task("fix", &before.replace(from, to)).check(), "fix", words).says("--- a/.orbi/tasks/fix.yml");
    }
    let run = repo.judge("check").args(&["--accept-weaker"]).run().exits(0);
    assert_eq!(run.codes("warnings"), ["weakened"]);
}

#[test]
fn each_loss_in_the_configuration_blocks_once() {
    let repo = Repo::gated();
    let before = CONFIG.replace("1, probes: off", "2, probes: warn").replace("tap}", "tap}, {run: test -f code.sh}");
    repo.config(&before).start_topic();
    for (from, to, words) in [
        ("repeat: 2", "repeat: 1", "lowers `calibration.repeat` from 2 to 1"),
        ("probes: warn", "probes: off", "lowers `calibration.probes` from warn to off"),
        ("grader:", "check: {existing: warn}\ngrader:", "lowers `check.existing` from block to warn"),
        ("grader:", "check: {budget: 1s}\ngrader:", "lowers `check.budget`"),
        ("grader:", "grader:\n  ignore: [future]", "adds `future` to `ignore`"),
        ("test -f code.sh", "'true'", "drops or rewrites the check `test -f code.sh`"),
    ] {
        let run = weakened(repo.config(&before.replace(from, to)).check(), "(config)", words);
        assert_eq!(run.task_named("fix")["problems"], json!([]));
    }
    weakened(repo.config(&before.replace(", report: tap", "")).check(), "(config)", "drops the `report`");
}

#[test]
fn a_required_test_that_a_new_command_no_longer_runs_is_lost() {
    let repo = Repo::gated();
    let checks = "[{run: 'bash tests/run.sh <(sed \"s/pass spare;//\" code.sh)', report: tap}]";
    weakened(
        repo.declare(&format!("bad: [half]\ngrader: {{checks: {checks}}}")).check(),
        "fix",
        "no longer requires `spare`",
    );
}

#[test]
fn a_known_bad_whose_patch_changed_is_a_removed_one() {
    let repo = Repo::gated();
    repo.declare("bad: [{patch: half.patch}]").write(".orbi/tasks/half.patch", repo.diff("base", "half")).start_topic();
    let run = repo.write(".orbi/tasks/half.patch", "").check();
    weakened(run, "fix", "replaces the known-bad `half.patch`").says("--- a/half.patch");
}

#[test]
fn renaming_respelling_and_strengthening_are_not_weakening() {
    let repo = Repo::gated();
    repo.remove(".orbi/tasks/fix.yml").task("renamed", "base: base\ngood: good\nbad: [half]").check().calibrated();
    repo.write(".orbi/tasks/half.patch", repo.diff("base", "half")).config(&CONFIG.replace("repeat: 1", "repeat: 2"));
    let task = format!("base: {}\ngood: good\nbad: [{{patch: half.patch, fails: [new]}}]", repo.id("base"));
    repo.task("renamed", &format!("{task}\ngrader: {{hidden: [tests, more]}}")).check().calibrated();
    weakened(repo.task("renamed", "base: base\ngood: good").check(), "renamed", "removes the known-bad `half`");
}

#[test]
fn deleting_the_folder_does_not_turn_the_gate_green() {
    let run = weakened(Repo::gated().remove(".orbi").commit_config().check(), "fix", "removes the task `fix`");
    weakened(run, "(config)", "the check `bash tests/run.sh`");
}

#[test]
fn an_unchanged_task_is_calibrated_once() {
    let repo = Repo::gated();
    assert_eq!(repo.judge("check").args(&["--no-cache"]).run().calibrated().trials(), 3);
    repo.check().calibrated();
    assert_eq!(repo.check().calibrated().trials(), 0);
}

#[test]
fn a_base_that_cannot_be_read_or_reached_is_no_pass() {
    let repo = Repo::gated();
    let clone = repo.shallow("topic");
    let mut proposal = repo.proposal();
    proposal["pull_request"]["base"]["sha"] = json!("1".repeat(40));
    let run = clone.check_on("pull_request", &proposal).run().exits(3).says("for want of a base");
    assert_eq!(run.task_named("fix")["calibrated"], true);
    clone.check_on("push", &json!({"before": "1".repeat(40)})).run().exits(0).says("for want of a base");

    repo.config("grader: [").start_topic().config(CONFIG);
    weakened(repo.check(), "(config)", "The base's `.orbi/config.yml` cannot be read");
}

#[test]
fn on_a_push_and_in_a_merge_queue_it_only_warns() {
    let repo = Repo::gated();
    let main = repo.declare("").commit_config().id("main");
    for (event, payload) in
        [("push", json!({"before": main})), ("merge_group", json!({"merge_group": {"base_sha": main}}))]
    {
        assert_eq!(repo.check_on(event, &payload).run().exits(0).codes("warnings"), ["weakened"]);
    }
}

fn weakening() -> PullRequest {
    let pull = PullRequest::open(Repo::gated());
    pull.repo.declare("");
    pull.push();
    pull
}

pub fn relabel(pull: &PullRequest, actor: &str) {
    let mut world = pull.github.world();
    world.unlabel(1, actor, LABEL);
    world.label(1, actor, LABEL);
}

#[test]
fn the_label_is_read_live_and_counts_only_from_a_writer() {
    let pull = weakening();
    let mut stale = pull.repo.proposal();
    stale["pull_request"]["labels"] = json!([{"name": LABEL}]);
    weakened(
        pull.repo.check_on("pull_request", &stale).on(&pull.github).run(),
        "fix",
        "have a maintainer add the label",
    );
    relabel(&pull, "author");
    weakened(pull.check(), "fix", "without write permission");
    relabel(&pull, MAINTAINER);
    pull.github.world().read_only = true;
    assert_eq!(pull.check().exits(0).says("Accepted by `maintainer`").codes("warnings"), ["weakened"]);
    pull.github.world().unlabel(1, MAINTAINER, LABEL);
    pull.check().exits(1);
}

/// Every commit here has the same date, long before the label's.
#[test]
fn the_label_outlives_other_commits_and_lapses_when_the_folder_changes_again() {
    let pull = weakening();
    pull.github.world().page_size = 1;
    relabel(&pull, MAINTAINER);
    pull.repo.write("README.md", "words\n");
    pull.push().check().exits(0);
    pull.repo.remove(".orbi/tasks/fix.yml");
    weakened(pull.push().check(), "fix", "It has lapsed");
    relabel(&pull, MAINTAINER);
    pull.check().exits(0);
}

#[test]
fn a_run_in_a_fork_with_the_same_branch_name_vouches_for_nothing() {
    let pull = weakening();
    let head = pull.repo.remove(".orbi/tasks/fix.yml").commit_config().id("topic");
    {
        let mut world = pull.github.world();
        let other = world.open_pull("stranger", "topic", &head, &head);
        world.pull(other).from_fork = true;
        world.run_workflow(other);
    }
    relabel(&pull, MAINTAINER);
    weakened(pull.check(), "fix", "It has lapsed");
}

#[test]
fn without_the_record_of_runs_only_the_labels_own_event_accepts() {
    let pull = weakening();
    relabel(&pull, MAINTAINER);
    let refusal = || Fault::Instead(Reply::error(403, "Resource not accessible by integration"));
    pull.github.before_each(move |request, _| (request.route() == "actions/runs").then(refusal));
    weakened(pull.check(), "fix", "`actions: read`");

    let mut event = pull.repo.proposal();
    (event["action"], event["label"]) = (json!("labeled"), json!({"name": LABEL}));
    event["sender"] = json!({"login": MAINTAINER});
    pull.repo.check_on("pull_request", &event).on(&pull.github).run().exits(0);
    pull.repo.remove(".orbi/tasks/fix.yml").commit_config();
    weakened(pull.repo.check_on("pull_request", &event).on(&pull.github).run(), "fix", "It has lapsed");
}
