//! The one comment on a pull request.

use crate::pull_request::PullRequest;
use crate::support::Repo;
use crate::support::github::{BOT, Fault};

fn bodies(pull: &PullRequest) -> Vec<String> {
    pull.github.world().comments_on(1).into_iter().filter(|it| it.author == BOT).map(|it| it.body).collect()
}

fn with_a_problem() -> PullRequest {
    let pull = PullRequest::open(Repo::gated());
    pull.repo.declare("");
    pull.push();
    pull
}

#[test]
fn it_is_written_once_and_edited_until_all_is_well() {
    let pull = with_a_problem();
    pull.github.world().comment(1, "author", "<!-- orbi:check -->\nNot orbi's.");
    pull.check().exits(1);
    let [body] = &bodies(&pull)[..] else { panic!("one comment") };
    assert!(body.contains("-bad: [half]") && body.contains(&pull.repo.id("topic")), "{body}");

    pull.repo.declare("bad: [half]");
    pull.push().check().exits(0);
    let [body] = &bodies(&pull)[..] else { panic!("one comment") };
    assert!(body.contains("Passed") && !body.contains("weakened"), "{body}");
    assert_eq!(pull.github.writes().len(), 2);
}

#[test]
fn a_clean_change_and_a_refactor_get_none() {
    let pull = PullRequest::open(Repo::gated());
    pull.repo.write("README.md", "words\n");
    pull.push().check().exits(0);
    pull.repo.append("code.sh", "true\n").append("tests/run.sh", "true\n");
    pull.push().check().exits(0).says("no change in behaviour shown");
    assert_eq!(pull.github.writes(), [] as [&str; 0]);
}

#[test]
fn a_warning_about_the_change_and_a_mistake_each_get_one() {
    let pull = PullRequest::open(Repo::gated());
    pull.repo.append("code.sh", "fail broken\n").append("tests/run.sh", "true\n");
    pull.push().check().exits(0);
    assert!(bodies(&pull)[0].contains("`broken` failed"));
    pull.repo.declare("bda: [half]");
    pull.push().check().exits(2);
    assert!(bodies(&pull)[0].contains("`bda`"));
}

#[test]
fn a_read_only_token_or_none_changes_no_verdict() {
    let pull = with_a_problem();
    pull.github.world().read_only = true;
    pull.check().exits(1).says("no comment was left");
    pull.repo.declare("bad: [half]").append("code.sh", "fail broken\n").append("tests/run.sh", "true\n");
    pull.push().check().exits(0).says("no comment was left");
    pull.repo.check_on("pull_request", &pull.repo.proposal()).run().exits(0);
    assert_eq!(bodies(&pull), [] as [&str; 0]);
}

#[test]
fn a_lost_reply_makes_no_second_comment() {
    let pull = with_a_problem();
    pull.github.before_each(|request, _| request.is_write().then_some(Fault::LostReply));
    pull.check().exits(1).never_says("no comment was left");
    assert_eq!(bodies(&pull).len(), 1);
}
